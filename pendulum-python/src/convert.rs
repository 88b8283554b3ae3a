//! NumPy's arrays, in and out.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pendulum_loaded::Model;
use pendulum_loaded::runtime::nalgebra::DMatrix;
use pendulum_loaded::runtime::table::Table;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::{Fallible, bad_argument};

pub type Object = Py<PyAny>;
pub type Given<'py> = Bound<'py, PyAny>;
/// A parameter's name, and the ends of its range.
pub type Axis = (String, f64, f64);

pub fn axis((name, from, to): &Axis) -> (&str, f64, f64) {
    (name, *from, *to)
}

/// An array of any shape, with its last axis varying fastest.
pub struct Numbers {
    pub shape: Vec<usize>,
    pub values: Vec<f64>,
}

impl Numbers {
    pub fn of(given: &Given<'_>) -> PyResult<Self> {
        static CONVERT: PyOnceLock<Object> = PyOnceLock::new();
        if let Ok(value) = given.cast_exact::<pyo3::types::PyFloat>() {
            return Ok(Self { shape: Vec::new(), values: vec![value.value()] });
        }
        let read = |array: &Given<'_>| {
            let array =
                array.cast::<PyArrayDyn<f64>>().ok().filter(|array| array.is_c_contiguous())?;
            Some(Self { shape: array.shape().to_vec(), values: array.to_vec().ok()? })
        };
        if let Some(numbers) = read(given) {
            return Ok(numbers);
        }
        let converted =
            CONVERT.import(given.py(), "pendulum_dynamics._arrays", "real")?.call1((given,))?;
        read(&converted).ok_or_else(|| PyTypeError::new_err("expected an array of real numbers"))
    }

    /// As Python writes it.
    pub fn shown_shape(&self) -> String {
        let sizes: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        format!("({}{})", sizes.join(", "), if sizes.len() == 1 { "," } else { "" })
    }

    /// Its first axis runs over the coordinates. A lone coordinate may be a plain number.
    pub fn per_coordinate(model: &Model, name: &str, given: &Given<'_>) -> Fallible<Self> {
        let mut numbers = Self::of(given)?;
        if numbers.shape.is_empty() && model.size() == 1 {
            numbers.shape.push(1);
        }
        if numbers.shape.first() == Some(&model.size()) {
            return Ok(numbers);
        }
        let (shape, count) = (numbers.shown_shape(), model.size());
        Err(bad_argument(format!(
            "`{name}` has the shape {shape}, but its first axis must run over the {count} coordinates"
        )))
    }
}

/// One number for each coordinate, which is 0 if none is given.
pub fn column(model: &Model, name: &str, given: Option<&Given<'_>>) -> Fallible<Vec<f64>> {
    let Some(given) = given else { return Ok(vec![0.0; model.size()]) };
    let numbers = Numbers::per_coordinate(model, name, given)?;
    if numbers.shape.len() > 1 {
        return Err(bad_argument(format!(
            "`{name}` has the shape {}, but must be one state",
            numbers.shown_shape()
        )));
    }
    Ok(numbers.values)
}

pub fn state(model: &Model, q: Option<Given<'_>>, v: Option<Given<'_>>) -> Fallible<Vec<f64>> {
    Ok([column(model, "q", q.as_ref())?, column(model, "v", v.as_ref())?].concat())
}

pub fn vector<T: Element>(py: Python<'_>, values: impl IntoIterator<Item = T>) -> Object {
    PyArray1::from_iter(py, values).into_any().unbind()
}

/// Without an axis it is a plain number.
pub fn shaped<T: Element>(py: Python<'_>, shape: &[usize], values: Vec<T>) -> PyResult<Object> {
    let flat = PyArray1::from_vec(py, values);
    let array = match shape {
        [] => flat.get_item(0)?,
        [_] => flat.into_any(),
        _ => flat.call_method1("reshape", (shape,))?,
    };
    Ok(array.unbind())
}

pub fn matrix(py: Python<'_>, matrix: &DMatrix<f64>) -> PyResult<Object> {
    shaped(py, &[matrix.nrows(), matrix.ncols()], matrix.transpose().as_slice().to_vec())
}

/// `q` and `v`, each with the coordinates along its first axis and then this `shape`.
pub fn halves(
    py: Python<'_>,
    n: usize,
    shape: &[usize],
    states: &[Vec<f64>],
) -> PyResult<(Object, Object)> {
    let half = |first: usize| {
        let values = (first..first + n).flat_map(|i| states.iter().map(move |y| y[i]));
        shaped(py, &[&[n], shape].concat(), values.collect())
    };
    Ok((half(0)?, half(n)?))
}

/// The coordinates in each row of a table, or with 2 `halves` the whole state.
pub fn rows(model: &Model, table: &Table, halves: usize) -> Fallible<Vec<Vec<f64>>> {
    let names: Vec<_> = model.description().columns().take(halves * model.size()).collect();
    let columns = names.iter().filter(|_| table.rows() > 0).map(|name| table.numbers(name));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    Ok((0..table.rows()).map(|row| columns.iter().map(|column| column[row]).collect()).collect())
}

/// Each of these as an object of Python's.
pub fn objects<T: pyo3::PyClass + Into<PyClassInitializer<T>>>(
    py: Python<'_>,
    all: impl IntoIterator<Item = T>,
) -> PyResult<Vec<Py<T>>> {
    all.into_iter().map(|one| Py::new(py, one)).collect()
}

/// A class whose `repr` lists these fields.
pub trait Shown {
    const FIELDS: &[&str];
}

pub fn repr(object: &Given<'_>, fields: &[&str]) -> PyResult<String> {
    object
        .py()
        .import("pendulum_dynamics._arrays")?
        .call_method1("summary", (object, fields))?
        .extract()
}
