//! Runs through friction, stops and switches. Each model is compiled for every method, piece by piece.

mod friction;
#[path = "../support/runs.rs"]
mod runs;
mod stops;
mod switches;

use runs::{assert_close, flat, for_each_method};
