//! The numbers that generated code computes with: `f64`, `f32`, SIMD lanes and dual numbers.

mod array;
mod dual;
mod float;
#[cfg(feature = "analysis")]
mod gradient;
mod interval;
mod isa;
mod lanes;
#[cfg(feature = "std")]
mod pack;
#[cfg(feature = "std")]
mod row;
mod single;
mod trig;

use core::ops::{Add, Div, Mul, Neg, Sub};

pub use array::Array;
pub(crate) use array::{converted, written_out};
pub use dual::Dual;
pub use float::Real;
#[cfg(feature = "analysis")]
pub(crate) use gradient::Gradient;
pub(crate) use interval::Interval;
#[cfg(feature = "std")]
pub use isa::dispatch_widest;
pub use isa::{Isa, Job, dispatch};
#[cfg(any(test, feature = "_testing"))]
pub use isa::{with_each_instruction_set, with_registers_of};
pub use lanes::Lanes;
#[cfg(feature = "std")]
pub(crate) use pack::{PACK, Pack};
#[cfg(feature = "std")]
pub use row::{Register, Row, WIDTH};
pub use single::Single;

/// Without optimisation a kernel in wide scalars can take megabytes of the stack. So a debug build
/// takes the narrowest that serve, except in our own tests.
pub(crate) const SPARES_STACK: bool = cfg!(debug_assertions) && !cfg!(feature = "_testing");

/// A function of one argument that has no instruction of its own.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Function {
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Ln,
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident => $function:ident,)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[must_use]
        fn $name(self) -> Self {
            self.apply(Function::$function)
        }
    )*};
}

/// A number that the generated equations accept. Only this crate implements it.
///
/// SIMD lanes can only be made where their instructions are known to exist, so a constant is
/// made from a value that is already at hand: `t.constant(0.5)`. Lanes cannot branch either,
/// so a comparison gives a mask to select with.
pub trait Scalar:
    sealed::Sealed
    + Copy
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The float that this number is made of.
    type Real: Real;
    /// The result of a comparison.
    #[doc(hidden)]
    type Mask: Copy;

    /// Whether [`mul_add`](Self::mul_add) rounds once.
    #[doc(hidden)]
    const FUSED: bool = false;
    /// Whether it is only used where a model's usual route holds, and so needs no fallback.
    #[doc(hidden)]
    const UNGUARDED: bool = false;

    /// `value` as a number of the same kind as `self`, whose own value is not used.
    #[must_use]
    fn splat(self, value: Self::Real) -> Self;

    /// Like [`splat`](Self::splat), rounding `value` if this number is made of `f32`.
    #[inline(always)]
    #[must_use]
    fn constant(self, value: f64) -> Self {
        self.splat(Self::Real::from_f64(value))
    }

    /// The constants of a `scalar: f32` model, which never pass through `f64`.
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    fn constant_f32(self, value: f32) -> Self {
        self.splat(Self::Real::from_f32(value))
    }

    /// `self · a + b`, in one instruction where the processor has it.
    #[inline(always)]
    #[must_use]
    fn mul_add(self, a: Self, b: Self) -> Self {
        self * a + b
    }

    /// The square root.
    #[must_use]
    fn sqrt(self) -> Self;

    /// The magnitude, whose slope is [`sign`](Self::sign).
    #[must_use]
    fn abs(self) -> Self;

    /// The sine and the cosine, each within 2.5 ulp at any angle.
    fn sin_cos(self) -> (Self, Self);

    /// The sine.
    #[inline(always)]
    #[must_use]
    fn sin(self) -> Self {
        self.sin_cos().0
    }

    /// The cosine.
    #[inline(always)]
    #[must_use]
    fn cos(self) -> Self {
        self.sin_cos().1
    }

    /// The sines and the cosines of many angles, side by side in SIMD lanes where possible.
    #[inline(always)]
    fn sin_cos_all<const N: usize>(angles: &[Self; N]) -> ([Self; N], [Self; N]) {
        let (mut sines, mut cosines) = (*angles, *angles);
        Self::sin_cos_into(angles, &mut sines, &mut cosines);
        (sines, cosines)
    }

    /// The same into arrays that exist, since long ones would be copied twice on their way back.
    #[doc(hidden)]
    #[inline(always)]
    fn sin_cos_into<const N: usize>(
        angles: &[Self; N],
        sines: &mut [Self; N],
        cosines: &mut [Self; N],
    ) {
        for i in 0..N {
            (sines[i], cosines[i]) = angles[i].sin_cos();
        }
    }

    #[doc(hidden)]
    #[must_use]
    fn apply(self, function: Function) -> Self;

    functions! {
        /// The tangent.
        tan => Tan,
        /// The inverse sine.
        asin => Asin,
        /// The inverse cosine.
        acos => Acos,
        /// The inverse tangent.
        atan => Atan,
        /// The hyperbolic sine.
        sinh => Sinh,
        /// The hyperbolic cosine.
        cosh => Cosh,
        /// The hyperbolic tangent.
        tanh => Tanh,
        /// The exponential.
        exp => Exp,
        /// The natural logarithm.
        ln => Ln,
    }

    /// The angle of the point (`x`, `self`).
    #[must_use]
    fn atan2(self, x: Self) -> Self;

    /// `self` to a real power.
    #[must_use]
    fn powf(self, exponent: Self) -> Self;

    /// −1, 0 or 1, with slope 0.
    #[inline(always)]
    #[must_use]
    fn sign(self) -> Self {
        let (zero, one) = (self.constant_f32(0.0), self.constant_f32(1.0));
        // The product keeps a NaN.
        Self::select(zero.less(self), one, Self::select(self.less(zero), -one, self * zero))
    }

    /// The smaller number, or the other one if one is NaN. At a tie, the slopes are averaged.
    #[inline(always)]
    #[must_use]
    fn min(self, other: Self) -> Self {
        Self::select(is_number(other), self.lesser(other), self)
    }

    /// The larger number, or the other one if one is NaN. At a tie, the slopes are averaged.
    #[inline(always)]
    #[must_use]
    fn max(self, other: Self) -> Self {
        Self::select(is_number(other), self.greater(other), self)
    }

    /// [`min`](Self::min) in one instruction. It gives `other` at a tie, and if either is NaN.
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    fn lesser(self, other: Self) -> Self {
        Self::select(self.less(other), self, other)
    }

    /// The same for [`max`](Self::max).
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    fn greater(self, other: Self) -> Self {
        Self::select(other.less(self), self, other)
    }

    /// The product, which is 0 where `factor` is, even if `self` is not finite.
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    fn times_or_zero(self, factor: Self) -> Self {
        Self::select(self.constant_f32(0.0).less(factor.abs()), self * factor, factor)
    }

    #[doc(hidden)]
    fn less(self, other: Self) -> Self::Mask;

    #[doc(hidden)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    #[doc(hidden)]
    fn all(mask: Self::Mask) -> bool;

    #[doc(hidden)]
    fn any(mask: Self::Mask) -> bool;

    /// Runs `work` in a function of its own, with the instructions that `self` needs.
    ///
    /// The closure must be `#[inline(always)]`, or it loses those instructions.
    #[doc(hidden)]
    #[inline(never)]
    fn outlined<Output>(self, work: impl FnOnce() -> Output) -> Output {
        work()
    }
}

/// Whether `x` is not NaN.
#[inline(always)]
fn is_number<T: Scalar>(x: T) -> T::Mask {
    x.constant_f32(-1.0).less(x.abs())
}

mod sealed {
    pub trait Sealed {}
}

/// Implements the arithmetic operators of a wrapper whose number is the field `$field`.
macro_rules! forward_arithmetic {
    ($wrapper:ident, $field:ident) => {
        forward_arithmetic!($wrapper, $field, Add add +, Sub sub -, Mul mul *, Div div /);

        impl<R: Real, I: Isa> core::ops::Neg for $wrapper<R, I> {
            type Output = Self;

            #[inline(always)]
            fn neg(mut self) -> Self {
                self.$field = -self.$field;
                self
            }
        }
    };
    ($wrapper:ident, $field:ident, $($operator:ident $method:ident $sign:tt),*) => {$(
        impl<R: Real, I: Isa> core::ops::$operator for $wrapper<R, I> {
            type Output = Self;

            #[inline(always)]
            #[allow(clippy::assign_op_pattern, reason = "the macro is given only the plain operator")]
            fn $method(mut self, other: Self) -> Self {
                self.$field = self.$field $sign other.$field;
                self
            }
        }
    )*};
}
use forward_arithmetic;
