//! Pictures, judged by what the saved files show.

#![cfg(feature = "plot")]

mod animations;
mod bad_input;
mod drawings;
mod figures;
mod large;
mod models;
mod own_motion;
mod picture;
mod runs;
