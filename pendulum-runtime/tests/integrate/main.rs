//! Integration in time, against closed forms and independent solutions.

mod clocks;
mod control;
mod events;
mod failures;
mod methods;
mod models;
mod output;
mod prelude;
mod resets;
#[path = "../support/runs.rs"]
mod runs;
mod stepper;
mod stiffness;

use runs::{assert_close, distance, flat, for_each_method};
