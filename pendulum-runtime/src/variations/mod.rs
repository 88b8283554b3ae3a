//! A motion with its variations, by its start and by parameters, as one system for the integrator.

mod contacts;
mod equations;
mod field;
mod motion;
mod saltation;
mod tangent;

pub use contacts::{Contacts, contacts};
pub use equations::Variational;
pub use field::VectorField;
pub use motion::Motion;
pub use tangent::TangentField;
