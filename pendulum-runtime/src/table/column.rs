//! A column of numbers from a file, in which a blank cell keeps its place.

use alloc::{format, string::String, vec::Vec};

use super::number::{Mark, Refusal};
use super::problem;
use super::rows::Row;
use crate::Error;

/// A NaN that no arithmetic makes, so that a blank cell is written as one again.
pub const GAP: f64 = f64::from_bits(0x7FF8_0000_6A70_0001);

pub fn is_gap(value: f64) -> bool {
    value.to_bits() == GAP.to_bits()
}

#[derive(Clone, Debug)]
pub struct Numbers {
    values: Vec<f64>,
    /// The rows up to the last number.
    used: usize,
    /// The index and the line of the first blank cell that is not just a late start.
    first_gap: Option<(usize, usize)>,
}

/// The first cell that is not a number.
#[derive(Clone, Debug)]
pub struct Fault {
    pub line: usize,
    cell: String,
    refusal: Refusal,
}

impl Numbers {
    pub fn with_capacity(rows: usize) -> Self {
        Self { values: Vec::with_capacity(rows), used: 0, first_gap: None }
    }

    pub fn push(&mut self, row: &Row<'_>, column: usize, mark: Mark) -> Result<(), Fault> {
        if let Some(cell) = row.cells.get(column).filter(|cell| !cell.is_blank()) {
            let fault = |refusal| Fault { line: row.line, cell: (*cell.text).into(), refusal };
            self.values.push(mark.parse(&cell.text).map_err(fault)?);
            self.used = self.values.len();
        } else {
            if self.used > 0 || row.filled() == 0 {
                self.first_gap.get_or_insert((self.values.len(), row.line));
            }
            self.values.push(GAP);
        }
        Ok(())
    }

    pub fn with_gaps(&self) -> &[f64] {
        &self.values
    }

    /// A column that only ends early is shorter. One that starts late, as a velocity does, has
    /// NaN at its ends.
    pub fn unbroken(&self, name: &str) -> Result<&[f64], Error> {
        if let Some((_, line)) = self.first_gap.filter(|&(index, _)| index < self.used) {
            let message = format!(
                "the column `{name}` has an empty cell in place of a number; \
                 `numbers_with_gaps` gives NaN for it"
            );
            return Err(problem(line, message));
        }
        let starts_late = self.used > 0 && is_gap(self.values[0]);
        Ok(if starts_late { &self.values } else { &self.values[..self.used] })
    }
}

impl Fault {
    pub fn message(&self, name: &str) -> String {
        let place = format!("{:?} in the column `{name}`", self.cell);
        match self.refusal {
            Refusal::Word => format!("{place} is not a number such as -1234.5"),
            Refusal::TwoReadings => {
                format!("{place} may have decimals or thousands; state the `decimal_mark`")
            }
        }
    }
}
