//! Which row names the columns, and where the data start.

use alloc::{format, string::String, string::ToString, vec::Vec};

use super::rows::{Cell, Row, Rows, UNCLOSED, Width, from_line, lines, split_line};
use super::{Reader, guard, write};
use crate::numerics::sort;

/// Only these mark a row of units. Any other word, such as `n/a`, may stand for a missing sample.
const UNITS: [&str; 26] = [
    "s", "ms", "µs", "μs", "us", "sec", "min", "Hz", "rpm", "m", "cm", "mm", "px", "rad", "mrad",
    "deg", "°", "kg", "g", "N", "Nm", "mN", "J", "W", "V", "mV",
];

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub separator: u8,
    pub names: Vec<String>,
    pub width: Width,
    pub line: usize,
    pub data_line: usize,
    /// A row of words above the first numbers, which is taken as data for want of evidence.
    pub doubtful_line: Option<usize>,
    /// The first column starts with a number.
    pub above_number: bool,
    /// Why it cannot serve, should its separator be the right one.
    pub flaw: Option<&'static str>,
    /// Every name is in quotes, so that quotes do not mark text.
    pub quoted: bool,
}

/// The first rows of a file, with comments apart and empty rows left out.
pub struct Sample<'a> {
    text: &'a str,
    separator: u8,
    pub rows: Vec<Row<'a>>,
    comments: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str, first_line: usize, separator: u8) -> Self {
        const BYTES: usize = 16_000;
        const LINES: usize = 20;
        let start = from_line(text, first_line);
        let mut ends = lines(start).filter(|rest| !rest.starts_with(['#', '\r', '\n'])).skip(LINES);
        let rest = ends.find(|rest| start.len() - rest.len() > BYTES).unwrap_or("");
        let mut rows = Rows::new(&start[..start.len() - rest.len()], first_line, separator);
        let mut sample = Self { text, separator, rows: Vec::new(), comments: Vec::new() };
        while let Some(row) = rows.next() {
            if row.comment().is_some() {
                rows.resume_below(&row);
                sample.comments.push(row);
            } else if row.width().most > 0 || row.unclosed {
                sample.rows.push(row);
            }
        }
        sample
    }

    /// `None` if there is no row where the header should be.
    pub fn header(&self, options: &Reader) -> Option<Header> {
        let first_data = self.rows.iter().position(|row| row.cells.iter().any(Cell::is_number));
        let (words, rest) = self.rows.split_at(first_data.unwrap_or(self.rows.len()));
        let data = rest.first();
        let mut header = match options.header_line {
            Some(0) => self.numbered(data.or(words.first())?),
            Some(line) => self.named_by(&self.row_at(line)?),
            None => self.find(words, data)?,
        };
        let below: Vec<_> = words.iter().filter(|row| row.line >= header.data_line).collect();
        match (options.data_line, &below[..], data) {
            (Some(line), ..) => header.data_line = line,
            (_, [row], Some(data)) if row.line == header.data_line && holds_units(row, data) => {
                header.data_line = row.next_line;
            }
            (_, [.., row], Some(_)) => header.doubtful_line = Some(row.line),
            _ => {}
        }
        let first = self.rows.iter().find(|row| row.line >= header.data_line);
        header.above_number = first.is_some_and(|row| row.cells[0].is_number());
        Some(header)
    }

    /// `words` are the rows above `data`, the first with a number.
    fn find(&self, words: &[Row<'a>], data: Option<&Row<'a>>) -> Option<Header> {
        let titles = (0..words.len()).take_while(|&i| is_title(&words[i], &words[i + 1..], data));
        let row = words.get(titles.count());
        if let Some(data) = data.filter(|data| row.is_none_or(|row| !data.fits(row.width())))
            && let Some(comment) = self.names_in_a_comment(data)
        {
            return Some(self.named_by(&comment));
        }
        let row = row.or(data)?;
        let is_bare_number = |cell: &Cell<'_>| !cell.quoted && cell.is_number();
        let mut header = self.named_by(row);
        if !row.unclosed && row.cells[..header.width.most].iter().all(is_bare_number) {
            header.flaw = Some(
                "the first row must name the columns, but holds numbers; state the `header_line`, \
                 or 0 for none",
            );
        }
        Some(header)
    }

    /// As `NumPy` writes them.
    fn names_in_a_comment(&self, data: &Row<'a>) -> Option<Row<'a>> {
        if data.cells.iter().any(|cell| cell.quoted || cell.is_word()) {
            return None;
        }
        let above = self.comments.iter().rev().filter(|row| row.line < data.line);
        let splits = above.flat_map(|row| self.splits_of_comment(row));
        let mut fitting =
            splits.filter(|row| data.fits(row.width()) && row.cells.iter().any(Cell::is_word));
        let last = fitting.next()?;
        let names =
            fitting.find(|row| row.line + 1 == last.line).filter(|_| holds_units(&last, data));
        names.or(Some(last))
    }

    /// `NumPy` puts spaces between the numbers, whatever its user has put between the names.
    fn splits_of_comment(&self, row: &Row<'a>) -> impl Iterator<Item = Row<'a>> {
        let separators =
            if self.separator == b' ' { b",\t " } else { core::slice::from_ref(&self.separator) };
        let (text, line) = (row.comment().unwrap_or(""), row.line);
        let splits = separators.iter().filter_map(move |&x| Rows::new(text, line, x).next());
        splits.filter(|row| !row.cells.iter().any(|cell| cell.stray_quote))
    }

    fn row_at(&self, line: usize) -> Option<Row<'a>> {
        let text = from_line(self.text, line);
        let text = text.strip_prefix("# ").map_or(text, |comment| split_line(comment).0);
        Rows::new(text, line, self.separator).next().filter(|row| row.filled() > 0)
    }

    fn named_by(&self, row: &Row<'a>) -> Header {
        let width = row.width();
        let cells = &row.cells[..width.most];
        let mut names: Vec<_> = cells.iter().map(|cell| guard::removed(cell).into()).collect();
        if row.line > 1
            && let Some(above) = self.row_at(row.line - 1)
        {
            qualify(&mut names, &above);
        }
        Header {
            separator: self.separator,
            names,
            width,
            line: row.line,
            data_line: row.next_line,
            doubtful_line: None,
            above_number: false,
            flaw: row.unclosed.then_some(UNCLOSED),
            quoted: cells.iter().all(|cell| cell.quoted),
        }
    }

    fn numbered(&self, first: &Row<'a>) -> Header {
        let width = Width { most: first.cells.len(), ..first.width() };
        let names = (1..=width.most).map(|number| number.to_string()).collect();
        Header { names, width, data_line: first.line, ..self.named_by(first) }
    }
}

/// Whether a row of words, with more of them `below`, stands above the names.
fn is_title(row: &Row<'_>, below: &[Row<'_>], data: Option<&Row<'_>>) -> bool {
    if row.filled() <= 1 && below.iter().any(|next| next.filled() > row.filled()) {
        return true;
    }
    let Some(data) = data else { return false };
    let Some(names) = below.iter().rfind(|row| !holds_units(row, data)) else { return false };
    let sparser = row.filled() < names.filled() && labels(names, data).next().is_some();
    let set_apart = below[0].line > row.next_line && names.filled() >= data.filled();
    data.fits(names.width()) && (sparser || set_apart || !data.fits(row.width()))
}

/// The words of `row` that stand above numbers. A number in quotes is text, unless the word shows
/// that the file quotes everything.
fn labels<'a>(row: &'a Row<'_>, data: &'a Row<'_>) -> impl Iterator<Item = &'a str> {
    let is_label = |(word, below): &(&Cell<'_>, &Cell<'_>)| {
        let quotes_all = word.quoted && !write::needs_quotes(&word.text);
        // Version 0.1.0 left text such as `−2` bare.
        word.is_word()
            && below.is_number()
            && below.text.is_ascii()
            && (quotes_all || !below.quoted)
    };
    row.cells.iter().zip(&data.cells).filter(is_label).map(|(word, _)| &*word.text)
}

fn holds_units(row: &Row<'_>, data: &Row<'_>) -> bool {
    let is_text = |(cell, below): (&Cell<'_>, &Cell<'_>)| {
        below.is_word() && cell.text.contains(char::is_alphanumeric)
    };
    labels(row, data).any(is_unit) && !row.cells.iter().zip(&data.cells).any(is_text)
}

/// Such as `s`, `[rad]`, `m/s^2` or `1/s`, but not `2 s`.
fn is_unit(label: &str) -> bool {
    let label = label.strip_prefix("1/").unwrap_or(label);
    let pieces = label.split(|c: char| !c.is_alphabetic() && c != '°');
    let symbols: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
    let is_quantity = label.trim_start_matches(['-', '+', '−', '.']).starts_with(char::is_numeric);
    !is_quantity && !symbols.is_empty() && symbols.iter().all(|symbol| UNITS.contains(symbol))
}

/// Tracker repeats `x` and `y` under each track's name. They become `mass A.x` and so on.
fn qualify(names: &mut [String], tracks: &Row<'_>) {
    if tracks.filled() < 2 {
        return;
    }
    let mut sorted = names.to_vec();
    sort(&mut sorted, Ord::cmp);
    let mut track = "";
    for (index, name) in names.iter_mut().enumerate() {
        if let Some(cell) = tracks.cells.get(index).filter(|cell| !cell.is_blank()) {
            track = &cell.text;
        }
        let repeated = sorted.get(sorted.partition_point(|other| other < name) + 1) == Some(name);
        if repeated && !track.is_empty() && !name.is_empty() {
            *name = format!("{track}.{name}");
        }
    }
}
