//! Sine and cosine by polynomials, for one angle or a register of them.
//!
//! The angle is reduced to `x = k·π/2 + r` with `|r| ≤ π/4`, by subtracting π/2 in pieces
//! (Cody and Waite). Then `sin r = r + r³ S(r²)` and `cos r = 1 + r² C(r²)`, where `S` and `C` are
//! Chebyshev fits, and the two low bits of `k` swap and negate the results.
//!
//! Source of the reduction: Julia's `rem_pio2.jl`, after FDLIBM. Here `r` is one float, not a pair,
//! and `f32` never computes in `f64`. A large angle takes Payne and Hanek's reduction in `f32`, and
//! goes to `libm` in `f64`.

use fearless_simd::prelude::*;

use super::{Isa, Lanes, Real, Scalar};

/// The constants of one float's sine and cosine.
pub trait Polynomials: Copy + 'static {
    const TWO_OVER_PI: Self;
    /// Adding this rounds to an integer, which then stands in the low bits.
    const ROUNDER: Self;
    /// π/2 in pieces short enough that their products with `k` are exact.
    const HALF_PI: &'static [Self];
    /// π/2 in pieces for a fused multiply-add, which needs no exact product.
    const HALF_PI_FUSED: &'static [Self];
    /// The largest angle that those pieces reduce accurately.
    const LIMIT: Self;
    const SINE: &'static [Self];
    /// Without the leading −1/2.
    const COSINE: &'static [Self];
    const WIDTH: u32;

    fn low_bits(self) -> u32;

    /// Sine and cosine beyond [`LIMIT`](Self::LIMIT).
    fn far_sin_cos(self) -> (Self, Self);
}

#[allow(clippy::unreadable_literal)]
impl Polynomials for f64 {
    const TWO_OVER_PI: f64 = core::f64::consts::FRAC_2_PI;
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64;
    const HALF_PI: &[f64] = &[1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21];
    const HALF_PI_FUSED: &[f64] =
        &[core::f64::consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
    const LIMIT: f64 = 1e5;
    const SINE: &[f64] = &[
        -0.16666666666666666,
        0.008333333333330946,
        -0.0001984126983675497,
        2.755731610068303e-6,
        -2.5051131455427946e-8,
        1.591810123027412e-10,
    ];
    const COSINE: &[f64] = &[
        0.041666666666666664,
        -0.0013888888888887395,
        2.4801587298763433e-5,
        -2.7557317270560326e-7,
        2.0876146024689747e-9,
        -1.1382614868556325e-11,
    ];
    const WIDTH: u32 = 64;

    #[inline(always)]
    fn low_bits(self) -> u32 {
        (self.to_bits() & 3) as u32
    }

    #[cold]
    fn far_sin_cos(self) -> (f64, f64) {
        libm::sincos(self)
    }
}

#[allow(clippy::unreadable_literal)]
impl Polynomials for f32 {
    const TWO_OVER_PI: f32 = core::f32::consts::FRAC_2_PI;
    const ROUNDER: f32 = 1.5 * (1_u32 << 23) as f32;
    const HALF_PI: &[f32] = &[1.5703125, 0.0004837513, 7.5495336e-8, 2.563344e-12];
    const HALF_PI_FUSED: &[f32] = &[core::f32::consts::FRAC_PI_2, -4.371139e-8, -1.7151245e-15];
    const LIMIT: f32 = 200.0;
    const SINE: &[f32] = &[-0.16666664, 0.008332748, -0.0001958784];
    const COSINE: &[f32] = &[0.041666664, -0.0013888302, 2.4547891e-5];
    const WIDTH: u32 = 32;

    #[inline(always)]
    fn low_bits(self) -> u32 {
        self.to_bits() & 3
    }

    /// Payne and Hanek's reduction in integers, since that of `libm` computes in `f64`.
    #[cold]
    #[allow(clippy::cast_possible_truncation, clippy::cast_possible_wrap)]
    fn far_sin_cos(self) -> (f32, f32) {
        /// The binary fraction of 2/π, after 64 zeros.
        const TWO_OVER_PI: [u64; 5] =
            [0, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561];
        /// π/2 · 2⁶².
        const HALF_PI: i128 = 0x6487ED5110B4611A;

        if !self.is_finite() {
            return (f32::NAN, f32::NAN);
        }
        // |x| = mantissa · 2^(exponent − 150). Earlier bits of 2/π only add multiples of 4 to k.
        let mantissa = u128::from(self.to_bits() & 0x7F_FFFF | 0x80_0000);
        let skip = (self.to_bits() >> 23 & 0xFF) as usize + 64 - 152;
        let (word, shift) = (skip / 64, skip % 64);
        let pair = u128::from(TWO_OVER_PI[word]) << 64 | u128::from(TWO_OVER_PI[word + 1]);
        let window = pair << shift | u128::from(TWO_OVER_PI[word + 2]) << shift >> 64;
        // |x| · 2/π modulo 4, with 126 bits after the point.
        let quarters = mantissa.wrapping_mul(window);
        let quadrant = (quarters.wrapping_add(1 << 125) >> 126) as u32;
        let fraction = (quarters << 2) as i128 >> 64;
        let reduced = ((fraction * HALF_PI) >> 63) as i64 as f32 / (1_u64 << 63) as f32;
        let (sine, cosine) = turn(near_zero(reduced), quadrant);
        (if self < 0.0 { -sine } else { sine }, cosine)
    }
}

/// Returns `r`, and a number whose low bits are those of `k`.
#[inline(always)]
fn reduce<T: Scalar>(x: T) -> (T, T) {
    let rounder = x.splat(T::Real::ROUNDER);
    let marked = x.mul_add(x.splat(T::Real::TWO_OVER_PI), rounder);
    let minus_k = rounder - marked;
    let mut r = x;
    for &piece in if T::FUSED { T::Real::HALF_PI_FUSED } else { T::Real::HALF_PI } {
        r = minus_k.mul_add(x.splat(piece), r);
    }
    (r, marked)
}

/// Horner's rule in `z²` over pairs of coefficients, which halves its latency.
#[inline(always)]
fn polynomial<T: Scalar>(coefficients: &[T::Real], z: T, z2: T) -> T {
    let mut next = coefficients.len() - 1;
    let mut sum = z.splat(coefficients[next]);
    if next % 2 == 1 {
        next -= 1;
        sum = sum.mul_add(z, z.splat(coefficients[next]));
    }
    while next > 0 {
        next -= 2;
        let pair = z.splat(coefficients[next + 1]).mul_add(z, z.splat(coefficients[next]));
        sum = sum.mul_add(z2, pair);
    }
    sum
}

#[inline(always)]
fn near_zero<T: Scalar>(r: T) -> (T, T) {
    let z = r * r;
    let z2 = z * z;
    let sine = polynomial(T::Real::SINE, z, z2).mul_add(r * z, r);
    let parabola = z.mul_add(r.constant_f32(-0.5), r.constant_f32(1.0));
    (sine, polynomial(T::Real::COSINE, z, z2).mul_add(z2, parabola))
}

/// Adds `quadrant` right angles.
#[inline(always)]
fn turn<R: Real>((sine, cosine): (R, R), quadrant: u32) -> (R, R) {
    let (sine, cosine) = if quadrant & 1 == 0 { (sine, cosine) } else { (cosine, -sine) };
    if quadrant & 2 == 0 { (sine, cosine) } else { (-sine, -cosine) }
}

#[inline]
pub fn sin_cos<R: Real>(x: R) -> (R, R) {
    if x.abs() > R::LIMIT {
        return x.far_sin_cos();
    }
    let (r, marked) = reduce(x);
    turn(near_zero(r), marked.low_bits())
}

#[inline(always)]
pub fn sin_cos_lanes<R: Real, I: Isa>(x: Lanes<R, I>) -> (Lanes<R, I>, Lanes<R, I>) {
    let (sine, cosine) = finish(reduce(x));
    // Only the far lanes are replaced, so that no lane's result depends on its neighbours.
    let far = x.splat(R::LIMIT).less(x.abs());
    if Lanes::<R, I>::any(far) {
        let (far_sine, far_cosine) = far_lanes(x);
        return (Scalar::select(far, far_sine, sine), Scalar::select(far, far_cosine, cosine));
    }
    (sine, cosine)
}

/// For whole registers of angles, with the bits of [`sin_cos_lanes`].
///
/// One loop would be a chain too long for the processor to overlap its turns, so there are two.
#[inline(always)]
pub fn sin_cos_slice<R: Real, I: Isa>(isa: I, angles: &[R], sines: &mut [R], cosines: &mut [R]) {
    let (width, mut sum) = (Lanes::<R, I>::COUNT, Lanes::new(isa, R::ZERO));
    let (sines, cosines) = (&mut sines[..angles.len()], &mut cosines[..angles.len()]);
    for register in 0..angles.len() / width {
        let at = register * width;
        let x = Lanes::load(isa, &angles[at..]);
        let (r, marked) = reduce(x);
        sum = sum + x.abs();
        r.store(&mut sines[at..]);
        marked.store(&mut cosines[at..]);
    }
    for register in 0..angles.len() / width {
        let at = register * width;
        let (sine, cosine) =
            finish((Lanes::load(isa, &sines[at..]), Lanes::load(isa, &cosines[at..])));
        sine.store(&mut sines[at..]);
        cosine.store(&mut cosines[at..]);
    }
    if !Lanes::<R, I>::all(sum.less(sum.splat(R::LIMIT))) {
        mend_far(angles, sines, cosines);
    }
}

#[cold]
#[inline(never)]
fn mend_far<R: Real>(angles: &[R], sines: &mut [R], cosines: &mut [R]) {
    for (i, angle) in angles.iter().enumerate().filter(|(_, angle)| angle.abs() > R::LIMIT) {
        (sines[i], cosines[i]) = angle.far_sin_cos();
    }
}

/// The sine and the cosine in each lane, from what [`reduce`] gave.
#[inline(always)]
fn finish<R: Real, I: Isa>((r, marked): (Lanes<R, I>, Lanes<R, I>)) -> (Lanes<R, I>, Lanes<R, I>) {
    let (sine, cosine) = near_zero(r);
    let (sine, cosine, k) = (sine.vector, cosine.vector, marked.vector.to_bits());

    // Bits 0 and 1 of k, moved to where the sign is.
    let odd = k << (R::WIDTH - 1);
    let half_turn = (k >> 1) << (R::WIDTH - 1);
    let even = odd.simd_eq(r.splat(R::ZERO).vector.to_bits());
    let sine_bits = even.select(sine, cosine).to_bits() ^ half_turn;
    // The other one of the two. A second selection would compete with the multiplications.
    let cosine_bits = sine.to_bits() ^ cosine.to_bits() ^ odd ^ sine_bits;
    (Lanes::from_bits(sine_bits), Lanes::from_bits(cosine_bits))
}

#[cold]
#[inline(never)]
fn far_lanes<R: Real, I: Isa>(x: Lanes<R, I>) -> (Lanes<R, I>, Lanes<R, I>) {
    let (mut sine, mut cosine) = (x, x);
    mend_far(x.as_slice(), sine.as_mut_slice(), cosine.as_mut_slice());
    (sine, cosine)
}

#[cfg(test)]
mod tests {
    use super::super::{Job, Single, dispatch, with_each_instruction_set};
    use super::*;

    struct InLanes<R>(R);

    impl<R: Real> Job for InLanes<R> {
        type Output = (R, R);

        fn run<I: Isa>(self, isa: I) -> (R, R) {
            let (sine, cosine) = Single::new(isa, self.0).sin_cos();
            (sine.value, cosine.value)
        }
    }

    /// Without lanes, and in those of each instruction set.
    fn every_way<R: Real>(x: R) -> Vec<(R, R)> {
        let mut results = vec![x.sin_cos()];
        with_each_instruction_set(|| results.push(dispatch(InLanes(x))));
        results
    }

    /// Angles of every size, and the neighbours of multiples of π/2, where reduction cancels.
    fn angles(largest_exponent: i32) -> impl Iterator<Item = f64> {
        let spread = |i: i32| (f64::from(i) * 0.618_033_988_749_895).fract();
        let ordinary = (0..40_000).map(move |i| 40.0 * spread(i) - 20.0);
        let sized = (0..20_000).map(move |i| (1.0 + spread(i)) * 2_f64.powi(i % largest_exponent));
        let hard = (0..70_000).map(|k| f64::from(k) * core::f64::consts::FRAC_PI_2);
        ordinary.chain(sized.flat_map(|x| [x, -x, 1.0 / x])).chain(hard)
    }

    #[test]
    fn f64_stays_within_two_ulp_of_the_system_library() {
        // The system's functions are within 0.55 ulp, so this bounds our error by about 2.5.
        for x in angles(1000) {
            for (sine, cosine) in every_way(x) {
                for (found, expected) in [(sine, x.sin()), (cosine, x.cos())] {
                    let ulp = expected.abs().next_up() - expected.abs();
                    assert!((found - expected).abs() <= 2.0 * ulp, "{x:e}: {found} for {expected}");
                }
            }
        }
    }

    #[test]
    #[allow(clippy::cast_possible_truncation)]
    fn f32_stays_within_two_and_a_half_ulp() {
        for x in angles(127).map(|x| x as f32) {
            let exact = f64::from(x).sin_cos();
            for (sine, cosine) in every_way(x) {
                for (found, expected) in [(sine, exact.0), (cosine, exact.1)] {
                    let size = expected.abs() as f32;
                    let error = (f64::from(found) - expected) / f64::from(size.next_up() - size);
                    assert!(error.abs() <= 2.5, "{x:e}: {found} for {expected}, {error} ulp");
                }
            }
        }
    }

    struct Together([f64; 35]);

    impl Job for Together {
        type Output = [(f64, f64); 35];

        fn run<I: Isa>(self, isa: I) -> Self::Output {
            let (sines, cosines) = Single::sin_cos_all(&self.0.map(|x| Single::new(isa, x)));
            core::array::from_fn(|i| (sines[i].value, cosines[i].value))
        }
    }

    #[test]
    fn many_angles_get_the_bits_of_each_alone_even_beside_far_ones() {
        let mut angles = core::array::from_fn(|i| 1.7 * i as f64 - 20.0);
        (angles[1], angles[5], angles[18], angles[34]) = (f64::NAN, 3e9, -1e300, 2e5);
        let bits = |(sine, cosine): (f64, f64)| sine.is_finite().then_some((sine, cosine));
        with_each_instruction_set(|| {
            let alone = angles.map(|x| bits(dispatch(InLanes(x))));
            assert_eq!(dispatch(Together(angles)).map(bits), alone);
        });
    }

    #[test]
    fn non_finite_angles_give_nan() {
        for x in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert!(sin_cos(x).0.is_nan() && dispatch(InLanes(x)).1.is_nan());
            assert!(sin_cos(f64::from(x)).1.is_nan() && dispatch(InLanes(f64::from(x))).0.is_nan());
        }
    }
}
