//! The factor `R` of a tall matrix `Q R`, whose rows come one at a time and are not kept.

use super::{RowMatrix, dot};

/// The rows that are folded in together.
const BATCH: usize = 128;

pub struct Triangle {
    factor: RowMatrix,
    /// The rows that wait, column by column.
    columns: Vec<[f64; BATCH]>,
    waiting: usize,
}

impl Triangle {
    pub fn new(columns: usize) -> Self {
        Self {
            factor: RowMatrix::zeros(columns, columns),
            columns: vec![[0.0; BATCH]; columns],
            waiting: 0,
        }
    }

    #[inline]
    pub fn add_row(&mut self, row: impl Iterator<Item = f64>) {
        self.columns.iter_mut().zip(row).for_each(|(column, entry)| column[self.waiting] = entry);
        self.waiting += 1;
        if self.waiting == BATCH {
            self.fold();
        }
    }

    pub fn finish(mut self) -> RowMatrix {
        self.fold();
        self.factor
    }

    /// One Householder reflection for each column takes its waiting entries into the diagonal.
    fn fold(&mut self) {
        let count = core::mem::take(&mut self.waiting);
        for k in 0..self.columns.len() {
            let (done, later) = self.columns.split_at_mut(k + 1);
            let (normal, row) = (&done[k][..count], &mut self.factor[k][k..]);
            let square = dot(normal, normal);
            if square == 0.0 {
                continue;
            }
            let length = (square + row[0] * row[0]).sqrt().copysign(row[0]);
            let first = row[0] + length;
            row[0] = -length;
            for (column, top) in later.iter_mut().zip(&mut row[1..]) {
                let along = (first * *top + dot(normal, column)) / first / length;
                *top -= along * first;
                column.iter_mut().zip(normal).for_each(|(entry, normal)| *entry -= along * normal);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::{Matrix, scattered};

    #[test]
    fn its_square_is_that_of_the_whole_matrix() {
        for rows in [1, 5, BATCH, 3 * BATCH + 7] {
            // The third column is 0.
            let whole = Matrix::from_fn(rows, 6, |i, j| {
                f64::from(j != 2) * scattered(i * i + 7 * i * j + j)
            });
            let mut triangle = Triangle::new(6);
            whole.row_iter().for_each(|row| triangle.add_row(row.iter().copied()));
            let factor = triangle.finish().to_matrix();
            let error = (factor.transpose() * &factor - whole.transpose() * &whole).amax();
            assert!(error < 1e-14 * rows as f64 && factor == factor.upper_triangle(), "{error}");
        }
    }
}
