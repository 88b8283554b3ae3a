//! The eigenvalues of a product of matrices, each to its own relative accuracy.
//!
//! Multiplying the factors out would drown the small values in the rounding of the large. Here
//! orthogonal iteration goes twice round the product, which leaves every factor triangular but for
//! one that is orthogonal: the first stage of a periodic Schur form. That one falls into blocks
//! wherever the magnitudes have a wide gap, and only within a block is the product formed.

use super::{Complex, Eigen, Matrix, RowMatrix, scattered};
use crate::Error;

/// A coupling between two blocks that moves their values by no more than rounding does.
const NEGLIGIBLE: f64 = 1e-15;

/// The logarithm of each eigenvalue of `factors[last] ⋯ factors[0]`, since a value may overflow.
/// The imaginary part of a real value's is exactly 0 or π.
pub fn product_logarithms(mut factors: Vec<RowMatrix>) -> Result<Vec<Complex>, Error> {
    let n = factors[0].rows();
    // A basis in general position, which no invariant subspace can trap.
    let mut turn = RowMatrix::from_fn(n, 1, |i, _| 1.5 + scattered(i)).qr().0;
    if let Some(last) = factors.last_mut() {
        // One reflection is its own inverse.
        *last = turn.times(last);
    }
    for _ in 0..if n > 1 { 2 } else { 0 } {
        for factor in &mut factors {
            (turn, *factor) = factor.times(&turn).qr();
        }
    }
    let (mut logarithms, mut start) = (Vec::with_capacity(n), 0);
    for end in 1..=n {
        if (end..n).all(|i| turn[i][start..end].iter().all(|x| x.abs() <= NEGLIGIBLE)) {
            let block = |matrix: &RowMatrix| {
                RowMatrix::from_fn(end - start, end - start, |i, j| matrix[start + i][start + j])
            };
            let (product, scale) = scaled_product(block(&turn), factors.iter().map(block));
            let values = Eigen::new(&product)?.values.into_iter();
            // Adding 0 turns an imaginary part of −0, whose logarithm has −π, into +0.
            logarithms.extend(values.map(|value| (value + Complex::ZERO).ln() + scale));
            start = end;
        }
    }
    Ok(logarithms)
}

/// The product divided by its largest entry, and the logarithm of that.
fn scaled_product(
    mut product: RowMatrix,
    factors: impl Iterator<Item = RowMatrix>,
) -> (Matrix, f64) {
    let mut scale = 0.0;
    for factor in factors {
        product = factor.times(&product);
        let rows = 0..product.rows();
        let largest = super::largest(rows.clone().flat_map(|i| product[i].iter().copied()));
        if largest.is_normal() && !(1e-30..1e30).contains(&largest) {
            rows.for_each(|i| product[i].iter_mut().for_each(|x| *x /= largest));
            scale += largest.ln();
        }
    }
    (product.to_matrix(), scale)
}

#[cfg(test)]
mod tests {
    use core::f64::consts::PI;

    use super::*;

    #[test]
    fn values_of_any_sizes_keep_their_digits() {
        // Each factor is triangular but for one rotation, between bases that change.
        let (count, angle) = (41, 0.05_f64);
        let diagonal = [1e-4, 0.7, 0.7, -30.0, 1.1, 0.6, 1e4];
        let basis = |k: usize| {
            RowMatrix::from_fn(7, 7, |i, j| scattered(i * i * 31 + j * j * j + i * j * (k % count)))
        };
        let inner = Matrix::from_fn(7, 7, |i, j| match (i, j) {
            (1, 2) | (2, 1) => 0.7 * angle.sin() * (j as f64 - i as f64),
            (1, 1) | (2, 2) => 0.7 * angle.cos(),
            _ if i == j => diagonal[i],
            _ => 0.0,
        });
        let factor = |k: usize| {
            let [from, to] = [k, k + 1].map(|k| basis(k).qr().0.to_matrix());
            let factor = to * &inner * from.transpose();
            RowMatrix::from_fn(7, 7, |i, j| factor[(i, j)])
        };
        let found = product_logarithms((0..count).map(factor).collect()).unwrap();
        let turn = angle * count as f64;
        for (size, phase) in
            [(1e-4, 0.0), (0.7, turn), (0.7, -turn), (30.0, PI), (1.1, 0.0), (0.6, 0.0), (1e4, 0.0)]
        {
            // Each factor holds its least value to 1e8 roundings.
            let expected = Complex::new(count as f64 * f64::ln(size), phase);
            let allowed = if size < 0.1 { 1e-6 } else { 1e-9 };
            assert!(found.iter().any(|z| (z - expected).norm() < allowed), "{expected}: {found:?}");
        }
    }
}
