//! Condenses a linear recurrence whose end is tied to its start, however fast it grows or decays.
//!
//! The recurrence is `y[k+1] = A[k] y[k] + B[k] w`. Running it forward would lose all digits along
//! a growing mode, and Gaussian elimination can too. So the inner `y` are eliminated by
//! reflections, and then found again from both ends.

use super::{RowMatrix, padded};

/// The recurrence in terms of `z = (y[0], w)`.
pub struct Condensed {
    /// The equations that are left: this matrix times `z` is 0.
    pub closure: RowMatrix,
    /// For each step, the matrix that gives `(y[k], w)` from such a `z`.
    pub starts: Vec<RowMatrix>,
    /// The sign of the determinant of what was eliminated.
    pub sign: f64,
}

impl Condensed {
    /// `steps` holds each `[A | B]`, and the last `y` is `end · z`.
    pub fn new(steps: &[RowMatrix], end: &RowMatrix) -> Self {
        let (d, width) = (end.rows(), end.columns());
        // The columns are those of y[k], y[k+1] and z.
        let (next, rest) = (padded(d), 2 * padded(d));
        let mut pair = RowMatrix::zeros(2 * d, rest + width);
        for i in 0..d {
            pair[d + i][next + i] = -1.0;
            pair[d + i][rest..].copy_from_slice(&steps[0][i]);
        }
        let (mut pivots, mut sign) = (Vec::with_capacity(steps.len()), 1.0);
        for step in &steps[1..] {
            let last = core::mem::replace(&mut pair, RowMatrix::zeros(2 * d, rest + width));
            for i in 0..d {
                pair[i][..next].copy_from_slice(&last[d + i][next..rest]);
                pair[i][rest..].copy_from_slice(&last[d + i][rest..]);
                pair[d + i][..d].copy_from_slice(&step[i][..d]);
                pair[d + i][next + i] = -1.0;
                pair[d + i][rest + d..].copy_from_slice(&step[i][d..]);
            }
            sign *= pair.triangularize(d);
            sign *= (0..d).map(|i| pair[i][i].signum()).product::<f64>();
            pivots.push(pair.clone());
        }
        // What these rows of a pair come to, once its later y is known.
        let known = |pair: &RowMatrix, first: usize, later: &RowMatrix| {
            let by_later = |i: usize, j: usize| if j < d { pair[first + i][next + j] } else { 0.0 };
            let mut sum = RowMatrix::from_fn(d, later.rows(), by_later).times(later);
            for i in 0..d {
                sum[i].iter_mut().zip(&pair[first + i][rest..]).for_each(|(x, y)| *x += y);
            }
            sum
        };
        let identity = RowMatrix::from_fn(width, width, |i, j| f64::from(i == j));
        let mut starts: Vec<RowMatrix> = Vec::with_capacity(steps.len());
        for pair in pivots.iter().rev() {
            let (mut sums, mut start) =
                (known(pair, 0, starts.last().unwrap_or(end)), identity.clone());
            for i in (0..d).rev() {
                for j in i + 1..d {
                    let factor = pair[i][j];
                    sums[i].iter_mut().zip(&start[j]).for_each(|(x, y)| *x += factor * y);
                }
                let factor = -1.0 / pair[i][i];
                start[i].iter_mut().zip(&sums[i]).for_each(|(x, y)| *x = factor * y);
            }
            starts.push(start);
        }
        starts.push(identity);
        starts.reverse();
        Self { closure: known(&pair, d, end), starts, sign }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::Vector;

    #[test]
    fn a_fixed_point_is_found_beside_modes_that_grow_and_decay_beyond_all_digits() {
        // y ↦ A y + b has the fixed point (1, 2), and A has the eigenvalues 3 and 1/2.
        let step = [[1.75, 1.25, -3.25], [1.25, 1.75, -2.75]];
        let steps = vec![RowMatrix::from_fn(2, 3, |i, j| step[i][j]); 200];
        let condensed = Condensed::new(&steps, &RowMatrix::from_fn(2, 3, |i, j| f64::from(i == j)));
        let closure = condensed.closure.to_matrix();
        let factors = closure.columns(0, 2).into_owned().lu();
        let z = factors.solve(&-closure.column(2)).unwrap().push(1.0);
        for start in &condensed.starts {
            assert!(
                (start.to_matrix() * &z - Vector::from_vec(vec![1.0, 2.0, 1.0])).amax() < 1e-14
            );
        }
        // That of det(A²⁰⁰ − I).
        assert!(condensed.sign * factors.determinant() < 0.0);
    }
}
