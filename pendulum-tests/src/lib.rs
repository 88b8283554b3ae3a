//! Compiles and runs every Rust snippet in the README and in `docs/`, but for the gallery's copies.

/// For the test of the macros behind a re-export.
pub use pendulum_runtime as runtime;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
