//! The class `Model`, to which each study's file adds its methods.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pendulum_loaded::{Error, Source};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::convert::Given;
use crate::error::Fallible;
use crate::work::long;

type Consts = Option<BTreeMap<String, i64>>;

/// A planar pendulum tree, from the text that a `.pendulum` file holds.
///
/// `consts` gives its `const`s other values. A model never changes, and it pickles as its text. The
/// first axis of `q` and `v` runs over its coordinates, and a state that is left out is 0.
#[pyclass(frozen, module = "pendulum_dynamics")]
pub struct Model(pub pendulum_loaded::Model);

impl Model {
    fn of(
        py: Python<'_>,
        consts: Consts,
        read: impl FnOnce() -> Result<Source, Error> + Send,
    ) -> Fallible<Self> {
        let consts = consts.into_iter().flatten().collect();
        long(py, || Ok(Self(pendulum_loaded::Model::load(Source { consts, ..read()? })?)))
    }
}

#[pymethods]
impl Model {
    #[new]
    #[pyo3(signature = (text, consts=None))]
    fn new(py: Python<'_>, text: &str, consts: Consts) -> Fallible<Self> {
        Self::of(py, consts, || Ok(Source::from_reader("model", text.as_bytes())?))
    }

    /// Reads a `.pendulum` file.
    #[staticmethod]
    #[pyo3(signature = (path, consts=None))]
    fn load(py: Python<'_>, path: PathBuf, consts: Consts) -> Fallible<Self> {
        Self::of(py, consts, || Ok(Source::read(&path)?))
    }

    /// A copy with other values of some parameters.
    #[pyo3(signature = (**values))]
    fn replace(&self, values: Option<&Bound<'_, PyDict>>) -> Fallible<Self> {
        let values: BTreeMap<String, f64> =
            values.map(|values| values.extract()).transpose()?.unwrap_or_default();
        Ok(Self(self.0.replace(&Vec::from_iter(values))?))
    }

    /// The name after `struct`, or else "Pendulum".
    #[getter]
    fn name(&self) -> &'static str {
        self.0.description().name
    }

    /// The value of each parameter.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.description().parameters.iter().zip(self.0.instance.parameters()).into_py_dict(py)
    }

    /// The names of the coordinates, in the order of `q`.
    #[getter]
    fn coordinate_names(&self) -> Vec<&'static str> {
        self.0.description().coordinate_names.to_vec()
    }

    /// The energies and the equations of motion, as text.
    #[getter]
    fn equations(&self) -> &'static str {
        self.0.description().equations
    }

    /// The code in "c", "python", "rust", "text" or "latex", with this model's values as its defaults.
    #[pyo3(signature = (language="c"))]
    fn emit(&self, py: Python<'_>, language: &str) -> Fallible<String> {
        long(py, || Ok(self.0.emit(language)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Given<'py>> {
        let (Source { text, consts, .. }, restore) =
            (self.0.source(), py.import("pendulum_dynamics._cluster")?.getattr("restore")?);
        Ok((restore, (text, consts, self.parameters(py)?)).into_pyobject(py)?.into_any())
    }

    fn __eq__(&self, other: &Self) -> bool {
        let identity = |model: &'_ Self| {
            (
                model.0.source().text.clone(),
                model.0.source().consts.clone(),
                model.0.instance.copy_parameters(),
            )
        };
        identity(self) == identity(other)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (&self.0.source().text, pyo3::types::PyTuple::new(py, self.0.instance.parameters())?)
            .into_pyobject(py)?
            .hash()
    }

    fn __repr__(&self) -> String {
        let (description, count) = (self.0.description(), self.0.instance.parameters().len());
        let values = description.parameters.iter().zip(self.0.instance.parameters()).take(12);
        let listed: Vec<_> = values
            .map(|(name, value)| format!("{name}={value}"))
            .chain((count > 12).then(|| "…".into()))
            .collect();
        format!(
            "<Model {} with {} coordinates: {}>",
            description.name,
            self.0.size(),
            listed.join(", ")
        )
    }

    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        let text = format!("{}\n\n{}", self.__repr__(), self.equations());
        Ok(format!("<pre>{}</pre>", py.import("html")?.call_method1("escape", (text,))?))
    }
}
