//! Mathematics with no knowledge of mechanics.

pub mod chebyshev;
pub mod coefficient;
pub mod crossings;
#[cfg(feature = "analysis")]
mod cyclic;
#[cfg(feature = "analysis")]
mod dense;
#[cfg(feature = "analysis")]
mod eigen;
#[cfg(feature = "analysis")]
mod newton;
#[cfg(feature = "analysis")]
mod product;
#[cfg(feature = "analysis")]
mod row_matrix;
#[cfg(feature = "analysis")]
mod schur;
#[cfg(feature = "alloc")]
mod sort;
#[cfg(feature = "analysis")]
mod triangle;
#[cfg(feature = "analysis")]
mod verdict;

#[cfg(feature = "alloc")]
pub use sort::sort;
#[cfg(feature = "analysis")]
pub use {
    cyclic::*, dense::*, eigen::Eigen, newton::*, product::*, row_matrix::*, triangle::Triangle,
    verdict::*,
};

use crate::Real;

#[inline]
pub fn all_finite<R: Real>(values: &[R]) -> bool {
    values.iter().fold(true, |finite, value| finite & value.is_finite())
}

/// The largest magnitude, or NaN if there is one.
#[inline]
pub fn largest<R: Real>(values: impl IntoIterator<Item = R>) -> R {
    let larger = |most: R, x: R| if x.abs() > most || !x.is_finite() { x.abs() } else { most };
    values.into_iter().fold(R::ZERO, larger)
}

pub fn dot<R: Real>(left: &[R], right: &[R]) -> R {
    // Four partial sums, so that no addition waits for the one before.
    let mut sums = [R::ZERO; 4];
    let (left, right) = (left.as_chunks::<4>(), right[..left.len()].as_chunks::<4>());
    for (x, y) in left.0.iter().zip(right.0) {
        for i in 0..4 {
            sums[i] += x[i] * y[i];
        }
    }
    let rest: R = left.1.iter().zip(right.1).map(|(&x, &y)| x * y).sum();
    (sums[0] + sums[1]) + (sums[2] + sums[3]) + rest
}
