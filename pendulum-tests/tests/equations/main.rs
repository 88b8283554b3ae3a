//! The generated equations, from a user's side.

mod accuracy;
mod allocation;
mod checks;
mod closed_forms;
mod contacts;
mod derivatives;
mod forms;
mod limits;
mod not_a_number;
mod printed;
mod reference;
mod scalars;
mod serde;

#[path = "../support/mod.rs"]
pub mod support;

use support::{assert_close, for_each_model, models, uneven_state};
