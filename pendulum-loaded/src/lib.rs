//! A model that is read at run time, for the `pendulum` command and the Python package.
//!
//! It is private to them, and may change in any release. The compiler's `Module` is evaluated, and
//! the studies are those of `pendulum-runtime`, so the results have the very bits of the macro's.

#![allow(missing_docs, clippy::missing_errors_doc, reason = "it has no users outside this project")]

mod description;
mod ensemble;
mod error;
mod evaluated;
mod expression;
mod machine;
mod model;
mod simulation;

pub use ensemble::{Ensemble, Extremes, Failures};
pub use error::{Error, bare, explain};
pub use evaluated::Evaluated;
pub use expression::{Expression, directed, direction};
pub use model::Model;
pub use pendulum_codegen::__private::{Source, suggest};
pub use pendulum_runtime as runtime;
pub use simulation::{Control, Event, Method, Reset, Simulation};

pub type Run = runtime::__evaluate::Run<Evaluated>;
