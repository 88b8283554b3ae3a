//! A damped Gauss–Newton step of the parameters, within bounds.
//!
//! An active-set method: a parameter that meets a bound stays there until the gradient turns it back.
//! The others take the shortest least-squares step, so that what the records cannot tell stays put.

use crate::numerics::{Matrix, Vector};

/// The singular values of a matrix `A`, with their right vectors.
pub struct Directions {
    pub strengths: Vector,
    /// One in each row.
    pub vectors: Matrix,
}

impl Directions {
    /// Every strength is 0 if the matrix is not finite.
    pub fn new(matrix: Matrix) -> Self {
        let count = matrix.ncols();
        let is_usable = count > 0 && matrix.norm().is_finite();
        let factors =
            is_usable.then(|| matrix.try_svd_unordered(false, true, f64::EPSILON, 10_000));
        let found = factors.flatten().and_then(|svd| Some((svd.singular_values, svd.v_t?)));
        let (strengths, vectors) =
            found.unwrap_or_else(|| (Vector::zeros(count), Matrix::identity(count, count)));
        Self { strengths, vectors }
    }
}

/// Minimises `|R z + r|² + ridge² |z|²` for `reduced = [R | r]`, with `z` between the `limits`.
/// It does not move along a direction whose strength is below `cutoff`.
pub fn bounded_step(reduced: &Matrix, limits: &[[f64; 2]], ridge: f64, cutoff: f64) -> Vec<f64> {
    let count = limits.len();
    let (mut z, mut is_held) = (vec![0.0; count], vec![false; count]);
    let gradient = |z: &[f64]| -> Vec<f64> {
        let row = |i| (0..count).fold(reduced[(i, count)], |sum, j| sum + reduced[(i, j)] * z[j]);
        let residuals: Vec<_> = (0..count).map(row).collect();
        let entry = |j: usize| {
            (0..count).fold(ridge * ridge * z[j], |sum, i| sum + reduced[(i, j)] * residuals[i])
        };
        (0..count).map(entry).collect()
    };
    for _ in 0..=4 * count {
        let loose =
            Matrix::from_fn(count, count, |i, j| if is_held[j] { 0.0 } else { reduced[(i, j)] });
        let (Directions { strengths, vectors }, slopes) = (Directions::new(loose), gradient(&z));
        let mut step = vec![0.0; count];
        for k in (0..count).filter(|&k| strengths[k] > cutoff) {
            let loose = || (0..count).filter(|&j| !is_held[j]);
            let along: f64 = loose().map(|j| vectors[(k, j)] * slopes[j]).sum();
            loose().for_each(|j| {
                step[j] -= vectors[(k, j)] * along / (strengths[k].powi(2) + ridge * ridge);
            });
        }
        let limit = |j: usize| limits[j][usize::from(step[j] > 0.0)];
        let shares =
            (0..count).filter(|&j| step[j] != 0.0).map(|j| ((limit(j) - z[j]) / step[j], j));
        let blocked = shares.filter(|share| share.0 < 1.0).min_by(|a, b| a.0.total_cmp(&b.0));
        (0..count).for_each(|j| z[j] += blocked.map_or(1.0, |share| share.0) * step[j]);
        if let Some((_, j)) = blocked {
            (z[j], is_held[j]) = (limit(j), true);
            continue;
        }
        let slopes = gradient(&z);
        let leaves = |&j: &usize| is_held[j] && z[j] != limits[j][usize::from(slopes[j] < 0.0)];
        let Some(j) = (0..count).find(leaves) else { break };
        is_held[j] = false;
    }
    z
}
