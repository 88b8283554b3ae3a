//! Runs the generated tangents, with one column of a Jacobian in each SIMD lane.

use bytemuck::TransparentWrapper;
use fearless_simd::prelude::*;

use super::Equations;
use crate::scalar::{Isa, Lanes, SPARES_STACK, Single};
use crate::{Array, Real, Scalar, State};

/// A large model has none, and takes dual numbers instead.
pub const fn exist<E: Equations<N>, const N: usize>() -> bool {
    <E::Intermediates<E::Real> as Array<E::Real>>::LEN > 0
}

#[inline(always)]
pub fn intermediates<E: Equations<N>, I: Isa, const N: usize>(
    parameters: &E::Parameters<E::Real>,
    t: Single<E::Real, I>,
    state: &State<Single<E::Real, I>, N>,
) -> E::Intermediates<E::Real> {
    let values = E::intermediates(Single::view(parameters.as_ref()), t, &state.q, &state.v);
    *Array::of(Single::peel_slice(values.as_ref()))
}

/// The slopes of a number in [`COUNT`](Self::COUNT) directions.
pub trait Directions: Scalar {
    const COUNT: usize;

    /// 1 in this direction, which may be out of range, and 0 in the others.
    fn unit(self, direction: usize) -> Self;
    fn slopes(&self) -> &[Self::Real];
}

impl<R: Real, I: Isa> Directions for Single<R, I> {
    const COUNT: usize = 1;

    #[inline(always)]
    fn unit(self, direction: usize) -> Self {
        self.splat(if direction == 0 { R::ONE } else { R::ZERO })
    }

    #[inline(always)]
    fn slopes(&self) -> &[R] {
        core::slice::from_ref(&self.value)
    }
}

impl<R: Real, I: Isa> Directions for Lanes<R, I> {
    const COUNT: usize = Self::COUNT;

    #[inline(always)]
    fn unit(self, direction: usize) -> Self {
        const { assert!(2 * Self::COUNT <= R::SPIKE.len(), "a register fits in each half") };
        let middle = R::SPIKE.len() / 2;
        Self::load(self.vector.token(), &R::SPIKE[middle - direction.min(middle)..])
    }

    #[inline(always)]
    fn slopes(&self) -> &[R] {
        self.as_slice()
    }
}

/// Work that takes any number of directions at a time.
pub trait Passes<R: Real> {
    /// Implementations are `#[inline(always)]`.
    fn run<T: Directions<Real = R>>(self, like: T);
}

/// Without SIMD registers, lanes would only make the code longer.
#[inline(always)]
pub fn run<R: Real, I: Isa>(isa: I, passes: impl Passes<R>) {
    if const { I::WIDE && !SPARES_STACK } {
        passes.run(Lanes::new(isa, R::ZERO));
    } else {
        passes.run(Single::new(isa, R::ZERO));
    }
}

/// For each pass over so many columns, the direction that column 0 would have. It wraps below 0.
#[inline(always)]
pub fn first_directions<T: Directions>(columns: usize) -> impl Iterator<Item = usize> {
    (0..columns.div_ceil(T::COUNT)).map(|pass| (pass * T::COUNT).wrapping_neg())
}

/// The slopes of numbers that each move in a direction of their own, from `first` on.
#[inline(always)]
pub fn units<T: Directions, const N: usize>(like: T, first: usize) -> [T; N] {
    let mut units = [like; N];
    for i in 0..N {
        units[i] = like.unit(first.wrapping_add(i));
    }
    units
}

/// Writes the slopes of each result to its row, whose column 0 has the direction `first`.
#[inline(always)]
pub fn store<T: Directions, const N: usize>(
    results: &[T; N],
    rows: &mut [[T::Real; N]; N],
    first: usize,
) {
    let start = first.wrapping_neg();
    if start < N && start + T::COUNT <= N {
        for i in 0..N {
            rows[i][start..start + T::COUNT].copy_from_slice(results[i].slopes());
        }
        return;
    }
    for lane in 0..T::COUNT {
        let column = start.wrapping_add(lane);
        if column < N {
            for i in 0..N {
                rows[i][column] = results[i].slopes()[lane];
            }
        }
    }
}
