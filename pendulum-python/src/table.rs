//! Tables.

use std::path::PathBuf;

use pendulum_loaded::runtime::table;
use pendulum_loaded::suggest;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList};

use crate::convert::{Given, Numbers, Object, vector};
use crate::error::{Fallible, bad_argument};
use crate::work::long;

/// Named columns of numbers or text. `dict(table)` suits `pandas.DataFrame`.
///
/// It is made from any mapping of names to columns, or by `Table.load`.
#[pyclass(frozen, mapping, module = "pendulum_dynamics")]
pub struct Table(pub table::Table);

#[pymethods]
impl Table {
    #[new]
    pub fn new(columns: &Given<'_>) -> Fallible<Self> {
        let mut table = table::Table::new();
        for key in columns.call_method0("keys")?.try_iter()? {
            let key = key?;
            let (name, cells) = (key.str()?.to_string(), columns.get_item(&key)?);
            let (length, rows) = (cells.len().unwrap_or(1), table.rows());
            if length > 1 && rows > 1 && length != rows {
                return Err(bad_argument(format!(
                    "the column `{name}` has {length} rows, and those before it {rows}"
                )));
            }
            table = match Numbers::of(&cells) {
                Ok(Numbers { shape, values }) if shape.len() <= 1 => {
                    table.with_numbers(name, values)
                }
                Ok(numbers) => {
                    return Err(bad_argument(format!(
                        "the column `{name}` has the shape {}",
                        numbers.shown_shape()
                    )));
                }
                Err(_) => {
                    let texts = cells.try_iter()?.map(|cell| Ok(cell?.str()?.to_string()));
                    table.with_text(name, texts.collect::<PyResult<Vec<_>>>()?)
                }
            };
        }
        Ok(Self(table))
    }

    /// Reads CSV from a spreadsheet, a script or an instrument. The options settle what a file leaves in doubt.
    #[staticmethod]
    #[pyo3(signature = (path, *, separator=None, decimal_mark=None, header_line=None, data_line=None))]
    pub fn load(
        py: Python<'_>,
        path: PathBuf,
        separator: Option<char>,
        decimal_mark: Option<char>,
        header_line: Option<usize>,
        data_line: Option<usize>,
    ) -> Fallible<Self> {
        let reader =
            with_options!(table::Table::reader(), separator, decimal_mark, header_line, data_line);
        long(py, || Ok(Self(reader.load(path)?)))
    }

    /// The number of rows.
    #[getter]
    fn rows(&self) -> usize {
        self.0.rows()
    }

    /// The names of the columns.
    fn keys(&self) -> Vec<&str> {
        self.0.names().collect()
    }

    /// The table as CSV, with the fewest digits that read back exactly.
    fn to_csv(&self) -> String {
        self.0.to_csv()
    }

    /// Writes the CSV. A failure leaves any old file whole.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Fallible<()> {
        long(py, || Ok(self.0.save(path)?))
    }

    fn __getitem__(&self, py: Python<'_>, key: &str) -> Fallible<Object> {
        if !self.__contains__(key) {
            return Err(PyKeyError::new_err(format!(
                "there is no column `{key}`; {}",
                suggest(key, &self.keys(), "columns")
            ))
            .into());
        }
        match self.0.numbers_with_gaps(key) {
            Ok(values) => Ok(vector(
                py,
                values.iter().copied().chain(std::iter::repeat(f64::NAN)).take(self.rows()),
            )),
            // Numbers that could be read in two ways are no text.
            Err(doubt) if doubt.to_string().contains("`decimal_mark`") => Err(doubt.into()),
            Err(_) => Ok(PyList::new(py, self.0.text(key)?)?.into_any().unbind()),
        }
    }

    fn __contains__(&self, key: &str) -> bool {
        self.0.names().any(|name| name == key)
    }

    fn __len__(&self) -> usize {
        self.0.names().len()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyList::new(py, self.keys())?.try_iter()
    }

    fn __repr__(&self) -> String {
        format!("Table({} rows of {})", self.rows(), self.keys().join(", "))
    }
}
