//! Which character separates the cells.

use alloc::{format, vec::Vec};
use core::cmp::Reverse;

use super::header::{Header, Sample};
use super::rows::{Cell, split_line};
use super::{Reader, problem};
use crate::Error;
use crate::numerics::sort;

/// Those that are found without being stated, from the most usual on.
const SEPARATORS: [u8; 5] = *b",;\t| ";

/// How the first rows read with one separator.
struct Reading {
    header: Header,
    fitting_rows: usize,
    /// Every row has the header's width, and no quote is out of place.
    tidy: bool,
    has_numbers: bool,
    has_words: bool,
}

impl Reading {
    fn new(text: &str, first_line: usize, separator: u8, options: &Reader) -> Option<Self> {
        let sample = Sample::new(text, first_line, separator);
        let header = sample.header(options)?;
        // The sample may end inside a quote.
        let whole = sample.rows.iter().filter(|row| !row.unclosed && row.line >= header.line);
        let data = whole.clone().filter(|row| row.line >= header.data_line);
        let fitting_rows = data.clone().filter(|row| row.fits(header.width)).count();
        let stray_quotes = whole.flat_map(|row| &row.cells).any(|cell| cell.stray_quote);
        let mut cells = data.clone().flat_map(|row| &row.cells);
        Some(Self {
            tidy: fitting_rows == data.count() && !stray_quotes,
            fitting_rows,
            has_numbers: cells.clone().any(Cell::is_number),
            has_words: cells.any(Cell::is_word),
            header,
        })
    }

    fn is_plausible(&self) -> bool {
        self.tidy && self.has_numbers
    }

    fn is_all_numbers(&self) -> bool {
        self.is_plausible() && !self.has_words
    }

    fn is_split(&self) -> bool {
        self.header.width.most > 1
    }
}

/// The header, as the stated separator gives it, or else the only one that makes sense.
pub fn header(text: &str, options: &Reader) -> Result<Header, Error> {
    let hint = match split_line(text).0.as_bytes() {
        &[b's', b'e', b'p', b'=', separator] => Some(separator),
        _ => None,
    };
    let first_line = options.header_line.filter(|&line| line > 0);
    let first_line = first_line.unwrap_or(1 + usize::from(hint.is_some()));
    let reading = |separator| Reading::new(text, first_line, separator, options);
    let chosen = match options.separator_byte()?.or(hint) {
        Some(separator) => reading(separator),
        None => choose(SEPARATORS.into_iter().filter_map(reading).collect(), options)?,
    };
    let missing = match options.header_line {
        Some(1..) => "this line should name the columns, but is empty or past the end",
        _ => "the file is empty, but it must start with the columns' names",
    };
    let header = chosen.ok_or_else(|| problem(first_line, missing))?.header;
    match header.flaw {
        Some(flaw) => Err(problem(header.line, flaw)),
        None => Ok(header),
    }
}

fn choose(mut readings: Vec<Reading>, options: &Reader) -> Result<Option<Reading>, Error> {
    // Text is full of spaces, so they separate only numbers.
    let splits_numbers =
        |it: &Reading| it.is_split() && it.fitting_rows > 0 && it.has_numbers && !it.has_words;
    readings.retain(|it| it.header.separator != b' ' || splits_numbers(it));
    let decimal_commas = options.decimal_mark == Some(',');
    if decimal_commas {
        sort(&mut readings, |a, b| (a.header.separator == b',').cmp(&(b.header.separator == b',')));
    }
    let split = readings.iter().any(Reading::is_split);
    readings.retain(|it| it.is_split() == split || decimal_commas && it.is_all_numbers());

    if let Some(index) = readings.iter().position(Reading::is_all_numbers) {
        return Ok(Some(readings.swap_remove(index)));
    }
    let mut plausible = readings.iter().filter(|it| split && it.is_plausible());
    if let (Some(one), Some(other)) = (plausible.next(), plausible.next()) {
        let [first, second] = [one, other].map(|it| char::from(it.header.separator));
        let message = format!(
            "the cells may be separated by {first:?} or by {second:?}; state the `separator`"
        );
        return Err(problem(one.header.line, message));
    }
    Ok(readings.into_iter().min_by_key(|it| (!it.is_plausible(), Reverse(it.fitting_rows))))
}
