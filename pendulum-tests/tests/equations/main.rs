//! The generated equations, from a user's side.

mod accuracy;
mod allocation;
mod checks;
mod closed_forms;
mod contacts;
mod derivatives;
mod extensions;
mod forms;
mod instructions;
mod limits;
mod not_a_number;
mod printed;
mod reference;
mod scalars;
mod serde;
mod taylor;

#[path = "../support/mod.rs"]
pub mod support;

use support::{assert_close, models, uneven_state};

/// Calls the generic function `$check` with the default of each model in `models/`.
macro_rules! for_each_model {
    ($check:ident) => {
        for_each_model!($check: Bungee CartDouble Coupled Crane Pendulum Elastic Fan FlyLine Kapitza Lobas Pipe Reut Rope Tree Ziegler)
    };
    ($check:ident: $($model:ident)*) => {{
        $($check(&crate::models::$model::default());)*
    }};
}
use for_each_model;
