//! Named columns of numbers or text, kept as CSV that reads back to the same bits.

mod column;
mod guard;
mod header;
mod number;
mod reader;
mod records;
mod rows;
mod separator;
mod source;
mod write;

use alloc::{format, string::String, vec::Vec};

#[cfg(feature = "analysis")]
#[doc(hidden)]
pub use column::GAP;
pub use reader::Reader;

use crate::{Error, Real};
use source::Source;

/// Named columns of numbers or text.
///
/// ```
/// use pendulum_runtime::table::Table;
///
/// let table = Table::new().with_numbers("t", [0.0, 0.1]).with_text("verdict", ["up", "down"]);
/// assert_eq!(table.to_csv(), "t,verdict\n0,up\n0.1,down\n");
/// assert_eq!(Table::from_csv(&table.to_csv())?.numbers("t")?, [0.0, 0.1]);
/// # Ok::<(), pendulum_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<(String, Cells)>,
    /// Empty unless the table was read.
    source: Source,
}

#[derive(Clone, Debug)]
enum Cells {
    Numbers(Vec<f64>),
    Text(Vec<String>),
    /// The source's column with this index.
    Read(usize),
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of numbers. An `f32` is kept as the `f64` of the same value.
    ///
    /// A column that is shorter than the others ends in empty cells.
    #[must_use]
    pub fn with_numbers<R: Real>(
        mut self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = R>,
    ) -> Self {
        self.columns
            .push((name.into(), Cells::Numbers(values.into_iter().map(R::to_f64).collect())));
        self
    }

    /// Adds a column for each name, with `entry(row, index of the name)` in it.
    pub(crate) fn with_entries<Row, R: Real>(
        self,
        names: impl Iterator<Item = String>,
        rows: &[Row],
        entry: impl Fn(&Row, usize) -> R,
    ) -> Self {
        let column =
            |table: Self, (i, name)| table.with_numbers(name, rows.iter().map(|row| entry(row, i)));
        names.enumerate().fold(self, column)
    }

    /// Adds a column of text.
    #[must_use]
    pub fn with_text(
        mut self,
        name: impl Into<String>,
        cells: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        self.columns.push((name.into(), Cells::Text(cells.into_iter().map(Into::into).collect())));
        self
    }

    /// The names of the columns, from left to right.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// The number of rows, without the header.
    pub fn rows(&self) -> usize {
        let lengths = self.columns.iter().map(|(_, cells)| match cells {
            Cells::Numbers(values) => values.len(),
            Cells::Text(cells) => cells.len(),
            Cells::Read(_) => self.source.rows,
        });
        lengths.max().unwrap_or(0)
    }

    /// The column of numbers called `name`, or else that name in other capitals.
    ///
    /// Every number keeps its row. A column that ends early in its file is shorter than the
    /// table. One that starts late, as a velocity does, has NaN for the blank cells at its ends.
    ///
    /// # Errors
    ///
    /// If not exactly one column has that name, a cell in it is not a number or could be two, or
    /// there is a gap between its numbers.
    pub fn numbers(&self, name: &str) -> Result<&[f64], Error> {
        match self.column(name)? {
            &Cells::Read(index) => self.source.numbers(index)?.unbroken(name),
            _ => self.numbers_with_gaps(name),
        }
    }

    /// Like [`numbers`](Self::numbers), with NaN for every blank cell of a file.
    ///
    /// # Errors
    ///
    /// If not exactly one column has that name, or a cell in it is not a number or could be two.
    pub fn numbers_with_gaps(&self, name: &str) -> Result<&[f64], Error> {
        match self.column(name)? {
            Cells::Numbers(values) => Ok(values),
            Cells::Text(_) => {
                Err(self.in_header(format!("the column `{name}` holds text, not numbers")))
            }
            &Cells::Read(index) => Ok(self.source.numbers(index)?.with_gaps()),
        }
    }

    /// The column of text called `name`.
    ///
    /// # Errors
    ///
    /// If not exactly one column has that name, it was added as numbers, or its file had it in
    /// another encoding than UTF-8 or UTF-16.
    pub fn text(&self, name: &str) -> Result<&[String], Error> {
        match self.column(name)? {
            Cells::Numbers(_) => {
                Err(self.in_header(format!("the column `{name}` holds numbers, not text")))
            }
            Cells::Text(cells) => Ok(cells),
            &Cells::Read(index) => self.source.text(index),
        }
    }

    /// The table as CSV: a header, commas, `\n`, and the fewest digits that read back exactly.
    ///
    /// Text that a spreadsheet would run as a formula gets a leading `'`, which reading removes.
    pub fn to_csv(&self) -> String {
        write::csv(self)
    }

    /// Reads CSV from this library, a spreadsheet, a script or an instrument.
    ///
    /// Cells may be separated by commas, semicolons, tabs, bars or spaces, and numbers may have
    /// decimal commas. Titles, comments and a row of units are skipped.
    ///
    /// # Errors
    ///
    /// If the header is missing, a quote is not closed, or a row does not match the header. Also
    /// if the text could be read in two ways, which a [`reader`](Self::reader) can settle.
    pub fn from_csv(text: &str) -> Result<Self, Error> {
        Self::reader().parse(text)
    }

    /// Reads with a stated separator, decimal mark or header.
    pub fn reader() -> Reader {
        Reader::default()
    }

    /// Writes [`to_csv`](Self::to_csv) to a file. A failure leaves any old file whole.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    #[cfg(feature = "std")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        let path = path.as_ref();
        pendulum_files::save(path, self.to_csv().as_bytes())
            .map_err(|cause| Error::file("write", path, cause))
    }

    /// Reads a file in UTF-8 or UTF-16, as [`from_csv`](Self::from_csv) does.
    ///
    /// A file in an older encoding gives its numbers, and any text that is plain ASCII.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is not a table.
    #[cfg(feature = "std")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        Self::reader().load(path)
    }

    fn of(source: Source) -> Self {
        let names = source.header.names.iter().enumerate();
        let used = names.filter(|&(index, name)| !name.is_empty() || !source.is_blank(index));
        let columns = used.map(|(index, name)| (name.clone(), Cells::Read(index))).collect();
        Self { columns, source }
    }

    /// The rows of all these tables. A column is blank in the rows of a table that lacks it.
    #[cfg(feature = "_evaluate")]
    #[doc(hidden)]
    pub fn stacked(tables: &[Self]) -> Self {
        let mut all = Self::new();
        for (name, first) in tables.iter().flat_map(|table| &table.columns) {
            if all.names().any(|known| known == name) {
                continue;
            }
            let rows = || {
                tables.iter().flat_map(|table| {
                    let cells = table
                        .columns
                        .iter()
                        .find(|column| column.0 == *name)
                        .map(|column| &column.1);
                    (0..table.rows()).map(move |row| (cells, row))
                })
            };
            all = match first {
                Cells::Text(_) => all.with_text(
                    name,
                    rows().map(|(cells, row)| match cells {
                        Some(Cells::Text(cells)) => cells.get(row).map_or("", String::as_str),
                        _ => "",
                    }),
                ),
                _ => all.with_numbers(
                    name,
                    rows().map(|(cells, row)| match cells {
                        Some(Cells::Numbers(values)) => values.get(row).copied().unwrap_or(GAP),
                        _ => GAP,
                    }),
                ),
            };
        }
        all
    }

    /// Whether any column answers to this name.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.names().any(|known| is_alike(known, name))
    }

    fn column(&self, name: &str) -> Result<&Cells, Error> {
        let exact = self.names().any(|known| known == name);
        let fits = |known: &str| known == name || !exact && is_alike(known, name);
        let mut matches = self.columns.iter().filter(|(known, _)| fits(known));
        Err(self.in_header(match (matches.next(), matches.next()) {
            (Some((_, cells)), None) => return Ok(cells),
            (Some(_), Some(_)) => format!("more than one column is called `{name}`"),
            (None, _) => {
                let known = self.names().collect::<Vec<_>>().join("`, `");
                let doubt = self.source.doubt_about_names();
                format!("there is no column `{name}`; the columns are `{known}`{doubt}")
            }
        }))
    }

    fn in_header(&self, message: String) -> Error {
        problem(self.source.header.line.max(1), message)
    }
}

/// Tables are equal if they give the same CSV.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.to_csv() == other.to_csv()
    }
}

/// Capitals do not count, and some scripts start the header with `#`.
fn is_alike(known: &str, name: &str) -> bool {
    [known, known.trim_start_matches('#')].iter().any(|x| x.eq_ignore_ascii_case(name))
}

fn problem(line: usize, problem: impl Into<String>) -> Error {
    Error::Format { line, problem: problem.into() }
}
