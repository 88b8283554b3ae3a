//! A dual number with several slopes, so that one pass gives as many columns of a Jacobian.
//!
//! The value, with its sines, is then computed once. Each slope is that of a [`Dual`].

use core::array::from_fn;
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Dual, Function, Scalar, sealed::Sealed};

type First = Dual<f64>;

#[derive(Clone, Copy, Debug)]
pub struct Gradient {
    pub slopes: [f64; Self::SLOPES],
    pub value: f64,
}

impl Gradient {
    pub const SLOPES: usize = 8;

    #[inline]
    pub fn fixed(value: f64) -> Self {
        Self { value, slopes: [0.0; Self::SLOPES] }
    }

    /// The chain rule. A slope of 0 stays 0 where the derivative is infinite.
    fn through(self, Dual { value, slope }: First) -> Self {
        Self { value, slopes: self.slopes.map(|own| if own == 0.0 { 0.0 } else { slope * own }) }
    }

    fn unary(self, function: impl Fn(First) -> First) -> Self {
        self.through(function(Dual::new(self.value, 1.0)))
    }

    fn binary(self, other: Self, function: fn(First, First) -> First) -> Self {
        let first = self.unary(|x| function(x, Dual::fixed(other.value)));
        let second = other.unary(|y| function(Dual::fixed(self.value), y));
        Self { value: first.value, ..first + second }
    }
}

/// Each operator, with slope `i` of `a ∘ b`, whose value is `y`.
macro_rules! operators {
    ($($operator:ident $method:ident |$a:ident, $b:ident, $y:pat_param, $i:ident| $slope:expr;)*) => {$(
        impl $operator for Gradient {
            type Output = Self;

            #[inline]
            fn $method(self, $b: Self) -> Self {
                let (value, $a, mut slopes) = (self.value.$method($b.value), self, self.slopes);
                let $y = value;
                for $i in 0..Self::SLOPES {
                    slopes[$i] = $slope;
                }
                Self { value, slopes }
            }
        }
    )*};
}

operators! {
    Add add |a, b, _, i| a.slopes[i] + b.slopes[i];
    Sub sub |a, b, _, i| a.slopes[i] - b.slopes[i];
    Mul mul |a, b, _, i| a.value * b.slopes[i] + a.slopes[i] * b.value;
    Div div |a, b, y, i| (a.slopes[i] - y * b.slopes[i]) / b.value;
}

impl Neg for Gradient {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { value: -self.value, slopes: from_fn(|i| -self.slopes[i]) }
    }
}

impl Sealed for Gradient {}

impl Scalar for Gradient {
    type Real = f64;
    type Mask = bool;

    #[inline]
    fn splat(self, value: f64) -> Self {
        Self::fixed(value)
    }

    fn sqrt(self) -> Self {
        self.unary(Scalar::sqrt)
    }

    fn abs(self) -> Self {
        self.unary(Scalar::abs)
    }

    #[inline]
    fn sin_cos(self) -> (Self, Self) {
        let (sine, cosine) = Scalar::sin_cos(self.value);
        let scaled =
            |value: f64, slope: f64| Self { value, slopes: from_fn(|i| slope * self.slopes[i]) };
        (scaled(sine, cosine), scaled(cosine, -sine))
    }

    fn apply(self, function: Function) -> Self {
        self.unary(|x| x.apply(function))
    }

    fn atan2(self, x: Self) -> Self {
        self.binary(x, Scalar::atan2)
    }

    fn powf(self, exponent: Self) -> Self {
        self.binary(exponent, Scalar::powf)
    }

    fn min(self, other: Self) -> Self {
        // The one that is passed over may have slopes that are NaN.
        let tied = (self + other) * Self::fixed(0.5);
        let is_first = self.value < other.value || other.value.is_nan();
        if self.value == other.value { tied } else { Self::select(is_first, self, other) }
    }

    fn max(self, other: Self) -> Self {
        -(-self).min(-other)
    }

    #[inline]
    fn less(self, other: Self) -> bool {
        self.value < other.value
    }

    #[inline]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline]
    fn all(mask: bool) -> bool {
        mask
    }

    #[inline]
    fn any(mask: bool) -> bool {
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn functions<T: Scalar>(x: T, y: T) -> [T; 9] {
        let rest = x - x.constant(0.37);
        [
            x.sin() / y.cos() - x * y,
            (x * y).sqrt() + (-x).abs() + y.tanh(),
            x.atan2(y),
            x.powf(y),
            x.max(y) + x.min(y * y),
            x.min(x + rest) * y.sign(),
            rest * (rest * rest).sqrt(),
            (-x).sqrt().max(y),
            y.max((-x).sqrt()),
        ]
    }

    #[test]
    fn each_slope_is_that_of_a_dual_number() {
        let seeded = |value: f64, first: usize| Gradient {
            value,
            slopes: from_fn(|i| ((i + first) % 3) as f64),
        };
        let (x, y) = (seeded(0.37, 0), seeded(1.2, 1));
        for i in 0..Gradient::SLOPES {
            let duals = functions(Dual::new(x.value, x.slopes[i]), Dual::new(y.value, y.slopes[i]));
            for (found, expected) in functions(x, y).into_iter().zip(duals) {
                let error = (found.slopes[i] - expected.slope).abs();
                assert!(
                    found.value == expected.value && error < 1e-14,
                    "{found:?} for {expected:?}"
                );
            }
        }
    }
}
