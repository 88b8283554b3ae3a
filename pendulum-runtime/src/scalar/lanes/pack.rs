//! Several registers as one scalar.
//!
//! A small kernel is one long chain of operations that wait for each other, and the processor
//! does not look far enough ahead to start the next. Interleaving a few chains keeps it busy.
//!
//! A branch would make the compiler spill every register, so sines have no fallback here: beyond
//! the range of their polynomials they are NaN, and so is a route for whose masses it does not hold.
//! Where a result is NaN, repeat it with [`Lanes`].

use core::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use super::Lanes;
use crate::scalar::{Function, Isa, Real, Scalar, sealed::Sealed};

#[derive(Clone, Copy, Debug)]
pub struct Pack<R: Real, I: Isa, const K: usize> {
    pub registers: [Lanes<R, I>; K],
}

/// An array with the expression's value for each `k`. A closure would lose the instructions.
macro_rules! each {
    ($k:ident => $value:expr) => {{
        let $k = 0;
        let mut values = [$value; K];
        for $k in 1..K {
            values[$k] = $value;
        }
        values
    }};
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<R: Real, I: Isa, const K: usize> $operator for Pack<R, I, K> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self { registers: each!(k => self.registers[k].$method(other.registers[k])) }
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

macro_rules! forward {
    ($($method:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: Self),*) -> Self {
            Self { registers: each!(k => self.registers[k].$method($($argument.registers[k]),*)) }
        }
    )*};
}

impl<R: Real, I: Isa, const K: usize> Neg for Pack<R, I, K> {
    type Output = Self;

    forward!(neg());
}

impl<R: Real, I: Isa, const K: usize> Sealed for Pack<R, I, K> {}

impl<R: Real, I: Isa, const K: usize> Scalar for Pack<R, I, K> {
    type Real = R;
    type Mask = [<Lanes<R, I> as Scalar>::Mask; K];

    const FUSED: bool = I::FUSED;
    const DEFERS: bool = true;

    forward!(mul_add(a, b), sqrt(), abs(), atan2(x), powf(exponent));

    #[inline(always)]
    fn splat(self, value: R) -> Self {
        Self { registers: [self.registers[0].splat(value); K] }
    }

    /// The method of `trig`, arranged for throughput and not for latency.
    #[inline(always)]
    fn sin_cos(self) -> (Self, Self) {
        let (one, rounder) = (self.splat(R::ONE), self.splat(R::ROUNDER));
        let marked = self.mul_add(self.splat(R::TWO_OVER_PI), rounder);
        let (minus_k, mut r) = (rounder - marked, self);
        for &piece in if I::FUSED { R::HALF_PI_FUSED } else { R::HALF_PI } {
            r = minus_k.mul_add(self.splat(piece), r);
        }
        let far = self.splat(R::LIMIT).less(self.abs());
        let bits = one.registers[0].vector.to_bits();
        let nan = Self { registers: [Lanes::from_bits(bits | !bits); K] };
        let z = Self::select(far, nan, r * r);
        const { assert!(R::SINE.len() == R::COSINE.len(), "one loop runs both polynomials") };
        let last = R::SINE.len() - 1;
        let (mut sine, mut cosine) = (z.splat(R::SINE[last]), z.splat(R::COSINE[last]));
        for i in (0..last).rev() {
            sine = sine.mul_add(z, z.splat(R::SINE[i]));
            cosine = cosine.mul_add(z, z.splat(R::COSINE[i]));
        }
        sine = sine.mul_add(r * z, r);
        cosine = cosine.mul_add(z, z.constant_f32(-0.5)).mul_add(z, one);
        for k in 0..K {
            let (s, c) = (sine.registers[k].vector, cosine.registers[k].vector);
            let quadrant = marked.registers[k].vector.to_bits();
            // Bit 0 of the quadrant swaps the two and negates the cosine; bit 1 negates both.
            let odd = quadrant << (R::WIDTH - 1);
            let is_even = odd.simd_eq(bits ^ bits);
            let half_turn = (quadrant >> 1) << (R::WIDTH - 1);
            sine.registers[k] = Lanes::from_bits(is_even.select(s, c).to_bits() ^ half_turn);
            cosine.registers[k] =
                Lanes::from_bits(is_even.select(c, s).to_bits() ^ (half_turn ^ odd));
        }
        (sine, cosine)
    }

    /// Four registers at a time, written out, since a loop would pass them through memory.
    #[inline(always)]
    fn sin_cos_all<const N: usize>(angles: &[Self; N]) -> ([Self; N], [Self; N]) {
        let (mut sines, mut cosines) = (*angles, *angles);
        macro_rules! pairs {
            ($($first:literal)*) => {$(
                if const { K == 2 && $first + 1 < N } {
                    let [a, b] = [angles[$first].registers, angles[$first + 1].registers];
                    let (sine, cosine) = Lanes::pack([a[0], a[1], b[0], b[1]]).sin_cos();
                    for j in 0..4 {
                        sines[$first + j / 2].registers[j % 2] = sine.registers[j];
                        cosines[$first + j / 2].registers[j % 2] = cosine.registers[j];
                    }
                } else if const { $first + 1 < N } {
                    (sines[$first], cosines[$first]) = angles[$first].sin_cos();
                    (sines[$first + 1], cosines[$first + 1]) = angles[$first + 1].sin_cos();
                }
            )*};
        }
        pairs!(0 2 4);
        for i in N.min(6) & !1..N {
            (sines[i], cosines[i]) = angles[i].sin_cos();
        }
        (sines, cosines)
    }

    /// The product keeps a NaN, which may be a far sine's. The repeat with [`Lanes`] ignores others.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.less(other), self, self.mul_add(self.splat(R::ZERO), other))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        -(-self).min(-other)
    }

    #[inline(always)]
    fn apply(self, function: Function) -> Self {
        Self { registers: each!(k => self.registers[k].apply(function)) }
    }

    #[inline(always)]
    fn less(self, other: Self) -> Self::Mask {
        each!(k => self.registers[k].less(other.registers[k]))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self { registers: each!(k => Lanes::select(mask[k], yes.registers[k], no.registers[k])) }
    }

    #[inline(always)]
    fn all(mut mask: Self::Mask) -> bool {
        for k in 1..K {
            mask[0] &= mask[k];
        }
        mask[0].all_true()
    }

    #[inline(always)]
    fn any(mut mask: Self::Mask) -> bool {
        for k in 1..K {
            mask[0] |= mask[k];
        }
        mask[0].any_true()
    }

    #[inline(always)]
    fn outlined<Output>(self, work: impl FnOnce() -> Output) -> Output {
        self.registers[0].outlined(work)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scalar::{Job, dispatch};

    struct Packed<R>(R);

    impl<R: Real> Job for Packed<R> {
        type Output = [R; 2];

        fn run<I: Isa>(self, isa: I) -> [R; 2] {
            let (sine, cosine) = Lanes::pack([Lanes::new(isa, self.0)]).sin_cos();
            [sine, cosine].map(|pack| pack.registers[0].as_slice()[0])
        }
    }

    #[test]
    #[allow(clippy::cast_possible_truncation)]
    fn sines_stay_within_two_and_a_half_ulp_or_are_nan() {
        let spread = (-30_000..30_000).map(|i| f64::from(i) * 0.000_618_033_988_749_895);
        let hard = (0..60_000).map(|k| f64::from(k) * core::f64::consts::FRAC_PI_2);
        for x in spread.chain(hard) {
            // The system's functions are within 0.55 ulp.
            for (found, expected) in dispatch(Packed(x)).into_iter().zip([x.sin(), x.cos()]) {
                let ulp = expected.abs().next_up() - expected.abs();
                assert!((found - expected).abs() <= 2.0 * ulp, "{x}: {found} for {expected}");
            }
            let x = f64::from(x as f32);
            for (found, expected) in dispatch(Packed(x as f32)).into_iter().zip([x.sin(), x.cos()])
            {
                let size = expected.abs() as f32;
                let error = (f64::from(found) - expected).abs() / f64::from(size.next_up() - size);
                assert!(if x > 200.0 { found.is_nan() } else { error <= 2.5 }, "{x}: {error} ulp");
            }
        }
    }
}
