//! Takes the starts of the pieces out of the linear problem, one after another.
//!
//! A start meets only its own samples, the parameters, and through a tie the next start. So the
//! work grows with the number of pieces, and not with its cube. Householder reflections keep the
//! digits that normal equations would lose.

use super::problem::Problem;
use super::shot::Shot;
use crate::numerics::{Matrix, RowMatrix, dot};

/// The shots, with the weight of the defect after each. It is 0 where the next piece is on its own.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub problem: &'a Problem,
    pub shots: &'a [Shot],
    pub ties: &'a [f64],
}

pub struct Elimination {
    /// For each piece, the rows that give its start. Their columns are that start, the next, the
    /// parameters and the residual.
    rows: Vec<RowMatrix>,
    /// `[R | r]` of what is left for the parameters.
    pub reduced: Matrix,
}

impl Chain<'_> {
    /// `ridge` times the change of each start counts as a residual.
    pub fn eliminate(self, ridge: f64) -> Elimination {
        let (d, count) = (self.problem.states(), self.problem.free.len());
        let (own, width) = (d + count + 1, 2 * d + count + 1);
        let spread = |target: &mut [f64], row: &[f64]| {
            target[..d].copy_from_slice(&row[..d]);
            target[2 * d..width].copy_from_slice(&row[d..own]);
        };
        let (mut rows, mut carried) = (Vec::new(), RowMatrix::zeros(own - 1, own));
        for (k, (shot, &tie)) in self.shots.iter().zip(self.ties).enumerate() {
            // The ties come first, since they may be far the heaviest.
            let mut all = RowMatrix::zeros(2 * (d + own - 1), width);
            for i in (0..d).filter(|_| tie > 0.0) {
                let row: Vec<_> = shot.end.row(i).iter().map(|entry| tie * entry).collect();
                spread(&mut all[i], &row);
                all[i][d + i] = -tie;
                all[i][width - 1] = tie * shot.defect(self.problem, &self.shots[k + 1], i);
            }
            for i in 0..own - 1 {
                spread(&mut all[d + i], &carried[i]);
                spread(&mut all[d + own - 1 + i], &shot.triangle[i]);
            }
            (0..d).for_each(|i| all[d + 2 * (own - 1) + i][i] = ridge);
            all.triangularize(width - 1);
            carried = RowMatrix::from_fn(own - 1, own, |i, j| all[d + i][d + j]);
            rows.push(RowMatrix::from_fn(d, width, |i, j| all[i][j]));
        }
        // The rows of the start after the last have nothing for it, but may have for the parameters.
        let mut rest = RowMatrix::from_fn(own - 1, count + 1, |i, j| carried[i][d + j]);
        rest.triangularize(count);
        Elimination { rows, reduced: Matrix::from_fn(count, count + 1, |i, j| rest[i][j]) }
    }

    /// The sum of squares that the first order predicts after these changes.
    pub fn cost_after(self, starts: &[Vec<f64>], parameters: &[f64]) -> f64 {
        let mut cost = 0.0;
        for (k, (shot, &tie)) in self.shots.iter().zip(self.ties).enumerate() {
            let change = [&starts[k], parameters, &[1.0]].concat();
            cost += (0..change.len()).map(|i| dot(&change, &shot.triangle[i]).powi(2)).sum::<f64>();
            for i in (0..starts[k].len()).filter(|_| tie > 0.0) {
                let moved: f64 = (0..change.len() - 1).map(|j| shot.end[(i, j)] * change[j]).sum();
                let defect = shot.defect(self.problem, &self.shots[k + 1], i);
                cost += (tie * (defect + moved - starts[k + 1][i])).powi(2);
            }
        }
        cost
    }

    pub fn cost(self) -> f64 {
        let starts = vec![vec![0.0; self.problem.states()]; self.shots.len()];
        self.cost_after(&starts, &vec![0.0; self.problem.free.len()])
    }
}

impl Elimination {
    /// The best change of each start, for this change of the parameters.
    pub fn starts(&self, parameters: &[f64]) -> Vec<Vec<f64>> {
        let mut starts = vec![Vec::new(); self.rows.len()];
        for (k, rows) in self.rows.iter().enumerate().rev() {
            let (d, none) = (rows.rows(), vec![0.0; rows.rows()]);
            let mut change =
                [&none, starts.get(k + 1).unwrap_or(&none), parameters, &[1.0]].concat();
            for i in (0..d).rev() {
                change[i] = -dot(&change, &rows[i]) / rows[i][i];
            }
            change.truncate(d);
            starts[k] = change;
        }
        starts
    }
}
