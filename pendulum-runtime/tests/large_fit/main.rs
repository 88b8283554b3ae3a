//! Fits that take long: through contacts, from far off, and by the hundred to test their errors.

mod contacts;
mod errors;
#[path = "../support/fits.rs"]
mod fits;
mod reach;

use fits::{Double, Single, assert_recovers, motion, noisy};
