//! Interval arithmetic, which bounds a function over a stretch where samples could miss a pulse.
//!
//! Source: the natural interval extension in Moore, Interval Analysis (1966). Here nothing is rounded
//! outward, since the bounds only say where to look.

use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{Function, Real, Scalar, sealed::Sealed};

/// A bound is NaN where the function may have no value.
#[derive(Clone, Copy)]
pub struct Interval<R> {
    pub low: R,
    pub high: R,
}

impl<R: Real> Interval<R> {
    pub fn point(value: R) -> Self {
        Self { low: value, high: value }
    }

    pub fn between(a: R, b: R) -> Self {
        if a <= b { Self { low: a, high: b } } else { Self { low: b, high: a } }
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn monotonic(self, f: impl Fn(R) -> R) -> Self {
        Self::between(f(self.low), f(self.high))
    }

    /// For a function that is monotonic in each of two arguments.
    fn corners(self, other: Self, f: impl Fn(R, R) -> R) -> Self {
        self.monotonic(|x| f(x, other.low)).hull(self.monotonic(|x| f(x, other.high)))
    }

    fn holds_zero(self) -> bool {
        self.low <= R::ZERO && self.high >= R::ZERO
    }

    /// Whether it is shorter than the distance between two extrema of a sine.
    fn is_short(self) -> bool {
        self.high - self.low < R::from_f32(3.0)
    }

    /// A sine over a short interval, from its `values` and its `slopes` at both ends.
    fn wave(values: [R; 2], slopes: [R; 2]) -> Self {
        let ends = Self::between(values[0], values[1]);
        if slopes[0] * slopes[1] < R::ZERO {
            ends.hull(Self::point(slopes[0].sign()))
        } else {
            ends
        }
    }
}

impl<R: Real> Add for Interval<R> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

impl<R: Real> Neg for Interval<R> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl<R: Real> Sub for Interval<R> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }
}

impl<R: Real> Mul for Interval<R> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.corners(other, |a, b| a * b)
    }
}

impl<R: Real> Div for Interval<R> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if other.holds_zero() {
            return Self::between(-R::INFINITY, R::INFINITY);
        }
        self.corners(other, |a, b| a / b)
    }
}

impl<R> Sealed for Interval<R> {}

impl<R: Real> Scalar for Interval<R> {
    type Real = R;
    /// `None` where it is true for some of the values.
    type Mask = Option<bool>;

    fn splat(self, value: R) -> Self {
        Self::point(value)
    }

    fn sqrt(self) -> Self {
        self.monotonic(R::sqrt)
    }

    fn abs(self) -> Self {
        let ends = self.monotonic(R::abs);
        if self.holds_zero() { Self { low: R::ZERO, ..ends } } else { ends }
    }

    fn sin_cos(self) -> (Self, Self) {
        if !self.is_short() {
            return (Self::between(-R::ONE, R::ONE), Self::between(-R::ONE, R::ONE));
        }
        let (low, high) = (self.low.sin_cos(), self.high.sin_cos());
        let (sines, cosines) = ([low.0, high.0], [low.1, high.1]);
        (Self::wave(sines, cosines), Self::wave(cosines, sines.map(R::neg)))
    }

    fn apply(self, function: Function) -> Self {
        match function {
            Function::Tan => self.sin() / self.cos(),
            Function::Cosh => self.abs().monotonic(R::cosh),
            _ => self.monotonic(|x| x.apply(function)),
        }
    }

    fn atan2(self, x: Self) -> Self {
        let half_turn = R::ZERO.atan2(-R::ONE);
        if self.holds_zero() && x.low <= R::ZERO {
            return Self::between(-half_turn, half_turn);
        }
        self.corners(x, R::atan2)
    }

    fn powf(self, exponent: Self) -> Self {
        let ends = self.corners(exponent, R::powf);
        if self.holds_zero() { ends.hull(exponent.monotonic(|x| R::ZERO.powf(x))) } else { ends }
    }

    fn less(self, other: Self) -> Option<bool> {
        if self.high < other.low { Some(true) } else { (self.low >= other.high).then_some(false) }
    }

    fn select(mask: Option<bool>, yes: Self, no: Self) -> Self {
        mask.map_or_else(|| yes.hull(no), |is_true| if is_true { yes } else { no })
    }

    fn all(mask: Option<bool>) -> bool {
        mask == Some(true)
    }

    fn any(mask: Option<bool>) -> bool {
        mask != Some(false)
    }
}
