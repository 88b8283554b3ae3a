//! One float that may use the instructions chosen at run time.

use core::marker::PhantomData;

use bytemuck::TransparentWrapper;

use super::{Function, Isa, Lanes, Real, Scalar, forward_arithmetic, sealed::Sealed, trig};
use crate::Array;

/// From so many angles on, their sines take less time in two passes.
const MANY: usize = 32;

/// A float with fused multiply-adds, whose sines and cosines are computed across links.
#[derive(Clone, Copy, Debug, TransparentWrapper)]
#[repr(transparent)]
#[transparent(R)]
pub struct Single<R, I> {
    pub value: R,
    isa: PhantomData<I>,
}

impl<R: Real, I: Isa> Single<R, I> {
    #[inline(always)]
    pub fn new(_: I, value: R) -> Self {
        Self::wrap(value)
    }

    /// The same numbers, in place. A copy would have to be spilled and loaded again.
    #[inline(always)]
    pub fn view<Numbers: Array<Self>>(values: &[R]) -> &Numbers {
        Numbers::of(Self::wrap_slice(values))
    }

    /// Fills `sines` and `cosines` for at most one register of angles.
    #[inline(always)]
    fn sin_cos_register(isa: I, angles: &[Self], sines: &mut [Self], cosines: &mut [Self]) {
        let mut register = Lanes::new(isa, R::ZERO);
        for i in 0..angles.len() {
            register.as_mut_slice()[i] = angles[i].value;
        }
        let (sine, cosine) = register.sin_cos();
        for i in 0..angles.len() {
            (sines[i].value, cosines[i].value) = (sine.as_slice()[i], cosine.as_slice()[i]);
        }
    }
}

forward_arithmetic!(Single, value);

impl<R: Real, I: Isa> Sealed for Single<R, I> {}

impl<R: Real, I: Isa> Scalar for Single<R, I> {
    type Real = R;
    type Mask = bool;

    const FUSED: bool = I::FUSED;

    #[inline(always)]
    fn splat(self, value: R) -> Self {
        Self::wrap(value)
    }

    #[inline(always)]
    fn mul_add(self, a: Self, b: Self) -> Self {
        if I::FUSED { self.splat(self.value.fused_mul_add(a.value, b.value)) } else { self * a + b }
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        self.splat(self.value.sqrt())
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.splat(self.value.abs())
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let ([sine], [cosine]) = Self::sin_cos_all(&[self]);
        (sine, cosine)
    }

    #[inline(always)]
    fn sin_cos_into<const N: usize>(
        angles: &[Self; N],
        sines: &mut [Self; N],
        cosines: &mut [Self; N],
    ) {
        if !I::WIDE {
            for i in 0..N {
                (sines[i].value, cosines[i].value) = angles[i].value.sin_cos();
            }
            return;
        }
        let (isa, width) = (I::proof(), Lanes::<R, I>::COUNT);
        let rest = N - N % width;
        if N >= MANY {
            let [sines, cosines] =
                [&mut sines[..rest], &mut cosines[..rest]].map(Self::peel_slice_mut);
            trig::sin_cos_slice(isa, Self::peel_slice(&angles[..rest]), sines, cosines);
        } else {
            for register in 0..N / width {
                let (from, to) = (register * width, (register + 1) * width);
                let (sines, cosines) = (&mut sines[from..to], &mut cosines[from..to]);
                Self::sin_cos_register(isa, &angles[from..to], sines, cosines);
            }
        }
        if rest < N {
            Self::sin_cos_register(isa, &angles[rest..], &mut sines[rest..], &mut cosines[rest..]);
        }
    }

    #[inline(always)]
    fn apply(self, function: Function) -> Self {
        self.splat(self.value.apply(function))
    }

    #[inline(always)]
    fn atan2(self, x: Self) -> Self {
        self.splat(self.value.atan2(x.value))
    }

    #[inline(always)]
    fn powf(self, exponent: Self) -> Self {
        self.splat(self.value.powf(exponent.value))
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self.value < other.value
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn all(mask: bool) -> bool {
        mask
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }

    #[inline(never)]
    fn outlined<Output>(self, work: impl FnOnce() -> Output) -> Output {
        I::proof().vectorize(work)
    }
}
