//! `f64` and `f32` as scalars, on any processor and without std.

use fearless_simd::SimdFloatElement;

use super::trig::{self, Polynomials};
use super::{Function, Scalar, sealed::Sealed};

/// The float of a model's fields and states: `f64` or `f32`.
///
/// It also compares, prints, parses, and has the assigning operators.
pub trait Real: Scalar<Real = Self, Mask = bool> + Polynomials + SimdFloatElement {
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The distance from 1 to the next larger number.
    const EPSILON: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// A register of zeros, and one that starts with a 1. Each window on them is a unit vector or 0.
    #[doc(hidden)]
    const SPIKE: &'static [Self; 16];
    /// 512 bits of them, in as many registers as that takes.
    #[cfg(emulate_512)]
    type Wide<I: super::Isa>: fearless_simd::SimdFloat<I, Element = Self>;

    /// The nearest number to `value`.
    fn from_f64(value: f64) -> Self;
    /// The same number as `value`.
    fn from_f32(value: f32) -> Self;
    /// The nearest number to `count`.
    fn from_usize(count: usize) -> Self;
    /// The same number, as an `f64`.
    fn to_f64(self) -> f64;
    /// Whether this is neither infinite nor NaN.
    fn is_finite(self) -> bool;

    /// `self · a + b` rounded once, which is slow without the instruction.
    #[doc(hidden)]
    #[must_use]
    fn fused_mul_add(self, a: Self, b: Self) -> Self;
}

/// Calls std's function, which is the faster, or else that of `libm`.
macro_rules! math {
    ($float:ident :: $std:ident | $libm:ident ($($argument:expr),*)) => {{
        #[cfg(feature = "std")]
        { $float::$std($($argument),*) }
        #[cfg(not(feature = "std"))]
        { libm::Libm::<$float>::$libm($($argument),*) }
    }};
}

macro_rules! float {
    ($float:ident, $wide:ident, $sin_cos:expr, $tan:expr, $asin:expr) => {
        impl Sealed for $float {}

        impl Scalar for $float {
            type Real = Self;
            type Mask = bool;

            #[inline(always)]
            fn splat(self, value: Self) -> Self {
                value
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                math!($float::sqrt | sqrt(self))
            }

            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }

            #[inline]
            fn sin_cos(self) -> (Self, Self) {
                $sin_cos(self)
            }

            #[inline]
            fn apply(self, function: Function) -> Self {
                match function {
                    Function::Tan => $tan(self),
                    Function::Asin => $asin(self),
                    Function::Acos => math!($float::acos | acos(self)),
                    Function::Atan => math!($float::atan | atan(self)),
                    Function::Sinh => math!($float::sinh | sinh(self)),
                    Function::Cosh => math!($float::cosh | cosh(self)),
                    Function::Tanh => math!($float::tanh | tanh(self)),
                    Function::Exp => math!($float::exp | exp(self)),
                    Function::Ln => math!($float::ln | log(self)),
                }
            }

            #[inline]
            fn atan2(self, x: Self) -> Self {
                math!($float::atan2 | atan2(self, x))
            }

            #[inline]
            fn powf(self, exponent: Self) -> Self {
                math!($float::powf | pow(self, exponent))
            }

            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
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
        }

        #[allow(clippy::cast_possible_truncation, clippy::cast_lossless)]
        impl Real for $float {
            #[cfg(emulate_512)]
            type Wide<I: super::Isa> = fearless_simd::$wide<I>;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: Self = $float::EPSILON;
            const INFINITY: Self = $float::INFINITY;
            const SPIKE: &'static [Self; 16] = &{
                let mut spike = [0.0; 16];
                spike[8] = 1.0;
                spike
            };

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn from_f32(value: f32) -> Self {
                value as $float
            }

            #[inline(always)]
            fn from_usize(count: usize) -> Self {
                count as $float
            }

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                $float::is_finite(self)
            }

            #[inline(always)]
            fn fused_mul_add(self, a: Self, b: Self) -> Self {
                math!($float::mul_add | fma(self, a, b))
            }
        }
    };
}

float!(f64, f64x8, trig::sin_cos, |x| math!(f64::tan | tan(x)), |x| math!(f64::asin | asin(x)));
// `libm` computes the tangent and the inverse sine of an `f32` in `f64`, which a microcontroller
// would have to emulate.
float!(f32, f32x16, trig::sin_cos, tan_f32, asin_f32);

fn tan_f32(x: f32) -> f32 {
    let (sine, cosine) = trig::sin_cos(x);
    sine / cosine
}

fn asin_f32(x: f32) -> f32 {
    Scalar::atan2(x, Scalar::sqrt((1.0 - x) * (1.0 + x)))
}
