//! One SIMD register as a scalar: each lane is a pendulum of its own.

use fearless_simd::prelude::*;

use super::{Function, Isa, Real, Scalar, forward_arithmetic, sealed::Sealed, trig};

#[cfg(not(emulate_512))]
type Vector<R, I> = <R as SimdFloatElement>::Native<I>;
/// Lets the ensembles' tests run on the lanes of AVX-512 without it. Nothing else is laid out for them.
#[cfg(emulate_512)]
type Vector<R, I> = <R as Real>::Wide<I>;

/// As many floats as one register holds.
#[derive(Clone, Copy, Debug)]
pub struct Lanes<R: Real, I: Isa> {
    pub vector: Vector<R, I>,
}

impl<R: Real, I: Isa> Lanes<R, I> {
    pub const COUNT: usize = Vector::<R, I>::LEN;

    /// `value` in every lane.
    #[inline(always)]
    pub fn new(isa: I, value: R) -> Self {
        Self { vector: SimdBase::splat(isa, value) }
    }

    /// The first [`COUNT`](Self::COUNT) of `values`.
    #[inline(always)]
    pub fn load(isa: I, values: &[R]) -> Self {
        Self { vector: SimdBase::from_slice(isa, &values[..Self::COUNT]) }
    }

    /// Overwrites the first [`COUNT`](Self::COUNT) of `values`.
    #[inline(always)]
    pub fn store(self, values: &mut [R]) {
        values[..Self::COUNT].copy_from_slice(self.as_slice());
    }

    #[inline(always)]
    pub fn from_bits(bits: <Vector<R, I> as SimdFloat<I>>::Bits) -> Self {
        Self { vector: SimdFloat::from_bits(bits) }
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[R] {
        self.vector.as_slice()
    }

    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [R] {
        self.vector.as_mut_slice()
    }

    #[inline(always)]
    fn lane_by_lane(mut self, other: Self, function: impl Fn(R, R) -> R) -> Self {
        for (lane, &second) in self.as_mut_slice().iter_mut().zip(other.as_slice()) {
            *lane = function(*lane, second);
        }
        self
    }
}

forward_arithmetic!(Lanes, vector);

impl<R: Real, I: Isa> Sealed for Lanes<R, I> {}

impl<R: Real, I: Isa> Scalar for Lanes<R, I> {
    type Real = R;
    type Mask = <Vector<R, I> as SimdBase<I>>::Mask;

    const FUSED: bool = I::FUSED;

    #[inline(always)]
    fn splat(self, value: R) -> Self {
        Self::new(self.vector.token(), value)
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        if I::FUSED {
            Self { vector: self.vector.mul_add(a.vector, b.vector) }
        } else {
            self * a + b
        }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self { vector: self.vector.sqrt() }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self { vector: self.vector.abs() }
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        trig::sin_cos_lanes(self)
    }

    #[inline(always)]
    fn apply(self, function: Function) -> Self {
        self.lane_by_lane(self, |x, _| x.apply(function))
    }

    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        self.lane_by_lane(x, R::atan2)
    }

    #[inline(always)]
    fn powf(self, exponent: Self) -> Self {
        self.lane_by_lane(exponent, R::powf)
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        self.vector.simd_lt(other.vector)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self { vector: mask.select(yes.vector, no.vector) }
    }

    #[inline(always)]
    fn all(mask: Self::Mask) -> bool {
        mask.all_true()
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.any_true()
    }

    #[inline(never)]
    fn outlined<Output>(self, work: impl FnOnce() -> Output) -> Output {
        self.vector.token().vectorize(work)
    }
}
