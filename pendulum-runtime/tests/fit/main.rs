//! Fits to seeded records of known models, against the truth and against closed forms.

#[cfg(feature = "plot")]
#[allow(dead_code, reason = "it has more kinds than these tests draw")]
#[path = "../support/drawn.rs"]
mod drawn;
mod failures;
#[path = "../support/fits.rs"]
mod fits;
mod minima;
mod output;
mod records;

use fits::{Double, Single, assert_recovers, motion, noisy};
use pendulum_runtime::table::Table;

/// Gives `change` the name, the row and the value of each cell.
fn edited(table: &Table, change: impl Fn(&str, usize, f64) -> f64) -> Table {
    table.names().fold(Table::new(), |all, name| {
        let values = table.numbers_with_gaps(name).unwrap().iter().enumerate();
        all.with_numbers(name, values.map(|(row, &value)| change(name, row, value)))
    })
}
