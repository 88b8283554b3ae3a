//! Two registers as one scalar.
//!
//! A small kernel is one long chain of operations that wait for each other, and the processor
//! does not look far enough ahead to start the next. Interleaving a few chains keeps it busy.
//!
//! A branch between two routes would make the compiler spill every register, so it always takes
//! the usual one. Its caller makes sure that this holds.

use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use super::{Function, Isa, Lanes, Real, Scalar, sealed::Sealed, written_out};

/// The registers in a pack.
pub const PACK: usize = 2;

#[derive(Clone, Copy, Debug)]
pub struct Pack<R: Real, I: Isa> {
    pub registers: [Lanes<R, I>; PACK],
    /// Its sine and cosine, if they were found beforehand. The compiler always knows whether.
    pub waves: Option<[[Lanes<R, I>; PACK]; 2]>,
}

impl<R: Real, I: Isa> Pack<R, I> {
    #[inline(always)]
    pub fn new(registers: [Lanes<R, I>; PACK]) -> Self {
        Self { registers, waves: None }
    }
}

/// An array with the expression's value for each `k`. A closure would lose the instructions.
macro_rules! each {
    ($k:ident => $value:expr) => {{
        let $k = 0;
        let mut values = [$value; PACK];
        for $k in 1..PACK {
            values[$k] = $value;
        }
        values
    }};
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<R: Real, I: Isa> $operator for Pack<R, I> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(each!(k => self.registers[k].$method(other.registers[k])))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! forward {
    ($($method:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: Self),*) -> Self {
            Self::new(each!(k => self.registers[k].$method($($argument.registers[k]),*)))
        }
    )*};
}

impl<R: Real, I: Isa> Neg for Pack<R, I> {
    type Output = Self;

    forward!(neg());
}

impl<R: Real, I: Isa> Sealed for Pack<R, I> {}

impl<R: Real, I: Isa> Scalar for Pack<R, I> {
    type Real = R;
    type Mask = [<Lanes<R, I> as Scalar>::Mask; PACK];

    const FUSED: bool = I::FUSED;
    const UNGUARDED: bool = true;

    forward!(mul_add(a, b), sqrt(), abs(), atan2(x), powf(exponent));

    #[inline(always)]
    fn splat(self, value: R) -> Self {
        Self::new([self.registers[0].splat(value); PACK])
    }

    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        if let Some([sine, cosine]) = self.waves {
            return (Self::new(sine), Self::new(cosine));
        }
        let both = each!(k => self.registers[k].sin_cos());
        (Self::new(each!(k => both[k].0)), Self::new(each!(k => both[k].1)))
    }

    /// Written out, since a loop would keep the packs in memory, and hide which have their waves.
    #[inline(always)]
    fn sin_cos_into<const N: usize>(
        angles: &[Self; N],
        sines: &mut [Self; N],
        cosines: &mut [Self; N],
    ) {
        written_out!(i in ..N, {
            (sines[i], cosines[i]) = angles[i].sin_cos();
        }, 0 1 2 3 4 5 6 7);
    }

    #[inline(always)]
    fn apply(self, function: Function) -> Self {
        Self::new(each!(k => self.registers[k].apply(function)))
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        each!(k => self.registers[k].less(other.registers[k]))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self::new(each!(k => Lanes::select(mask[k], yes.registers[k], no.registers[k])))
    }

    #[inline(always)]
    fn all(mut mask: Self::Mask) -> bool {
        for k in 1..PACK {
            mask[0] &= mask[k];
        }
        mask[0].all_true()
    }

    #[inline(always)]
    fn any(mut mask: Self::Mask) -> bool {
        for k in 1..PACK {
            mask[0] |= mask[k];
        }
        mask[0].any_true()
    }

    #[inline(always)]
    fn outlined<Output>(self, work: impl FnOnce() -> Output) -> Output {
        self.registers[0].outlined(work)
    }
}
