//! The library's errors as Python's exceptions.

use pendulum_loaded::runtime::{self, Interrupted};
use pendulum_loaded::{Error as Loaded, bare, explain};
use pyo3::prelude::*;
use pyo3::{PyClass, import_exception};

import_exception!(pendulum_dynamics._errors, Error);
import_exception!(pendulum_dynamics._errors, ArgumentError);
import_exception!(pendulum_dynamics._errors, ModelError);

/// What `?` makes of any of our errors.
pub struct Failure(pub PyErr);

pub type Fallible<T> = Result<T, Failure>;

pub fn bad_argument(message: impl Into<String>) -> Failure {
    Failure(ArgumentError::new_err(message.into()))
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<runtime::Error> for Failure {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error as E;
        let message = explain(&error);
        match error {
            E::File { cause, .. } => Self(std::io::Error::new(cause.kind(), message).into()),
            _ if error.is_misuse() => bad_argument(message),
            E::InvalidParameter { .. }
            | E::InvalidProperty { .. }
            | E::InvalidRecord { .. }
            | E::TimeRunsBackward { .. }
            | E::TooFewSamples { .. }
            | E::OutOfRange { .. }
            | E::Format { .. } => bad_argument(message),
            _ => Self(Error::new_err(message)),
        }
    }
}

impl From<Loaded> for Failure {
    fn from(error: Loaded) -> Self {
        match error {
            Loaded::Study(error) => error.into(),
            Loaded::Argument(message) => bad_argument(message),
            Loaded::Mistake(report) => {
                let cause = std::error::Error::source(&report)
                    .and_then(|cause| cause.downcast_ref::<std::io::Error>());
                let message = bare(&report);
                match cause {
                    Some(cause) => Self(std::io::Error::new(cause.kind(), message).into()),
                    None => Self(ModelError::new_err(message)),
                }
            }
        }
    }
}

/// The result, or else an exception that holds it as `partial`.
pub fn finish<T: PyClass + Into<PyClassInitializer<T>>>(
    py: Python<'_>,
    result: T,
    failure: Option<runtime::Error>,
) -> Fallible<Py<T>> {
    let result = Py::new(py, result)?;
    let Some(cause) = failure else { return Ok(result) };
    let failure = Failure::from(cause);
    failure.0.value(py).setattr("partial", result)?;
    Err(failure)
}

/// The same for an outcome, whose result `convert` makes Python's.
pub fn salvage<T, Class: PyClass + Into<PyClassInitializer<Class>>>(
    py: Python<'_>,
    outcome: Result<T, Interrupted<T>>,
    convert: impl FnOnce(Python<'_>, T) -> Fallible<Class>,
) -> Fallible<Py<Class>> {
    match outcome {
        Ok(result) => finish(py, convert(py, result)?, None),
        Err(Interrupted { cause, partial, .. }) => finish(py, convert(py, *partial)?, Some(cause)),
    }
}
