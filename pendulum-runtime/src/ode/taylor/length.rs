//! How far a series may be followed, for one pendulum or for one in each lane.
//!
//! Source: `stepsize` in `TaylorIntegration.jl`, which bounds the step by the last two terms. Here
//! the order follows the tolerance, and the error of a rate is relative as well as absolute.
//!
//! Those terms can both vanish while later ones do not, as where a purely cubic spring passes its
//! rest. So a step much longer than those before it must also meet the equations at its end.

use crate::ode::{MOST_TERMS, polynomial};
use crate::{Real, Scalar};

/// A series whose last terms vanish sets no bound on the step, but this does.
const MOST_GROWTH: f32 = 8.0;
/// A step is checked if it exceeds the trusted length by this factor.
const DOUBTFUL_GROWTH: f32 = 1.5;
/// What a step that fails its check still gets, since rounding alone can fail it.
const SURE_GROWTH: f32 = 1.25;
/// The error, in tolerances, that fails the check. That of a usual step is below 1.
const MOST_DEFECT: f32 = 4.0;
/// Terms may overflow only because the scale was far too long, so it is tried this much shorter.
pub const AFTER_OVERFLOW: f32 = 1e-3;

/// Steps grow as `tolerance^(1/order)`, and their cost a little faster than the order.
pub fn order_for<R: Real>(tolerance: R) -> usize {
    let wanted = R::from_f32(-0.7) * tolerance.ln() + R::from_f32(2.0);
    (6..MOST_TERMS).find(|&order| R::from_usize(order) >= wanted).unwrap_or(MOST_TERMS - 1)
}

/// The motion `Σ terms[k] θᵏ` at `θ · scale` after the start, and the error that it may have.
#[derive(Clone, Copy)]
pub struct Truncated<'a, T> {
    pub terms: &'a [T],
    pub coordinates: usize,
    pub scale: T,
    pub tolerance: T,
    pub unit: T,
}

impl<T: Scalar> Truncated<'_, T> {
    #[inline(always)]
    fn order(self) -> usize {
        self.terms.len() / (2 * self.coordinates) - 1
    }

    /// The time over which the last two terms stay within the tolerance. One alone often vanishes
    /// by symmetry.
    #[inline(always)]
    pub fn reach(self) -> T {
        let Self { terms, coordinates: n, scale, tolerance, unit } = self;
        let mut rates = [unit.constant_f32(0.0); 2];
        for (k, rate) in rates.iter_mut().enumerate() {
            let term = &terms[2 * n * (self.order() - k)..][..2 * n];
            for i in 0..n {
                let of_rate = term[n + i].abs() / (unit + terms[n + i].abs());
                *rate = rate.greater(term[i].abs() / unit).greater(of_rate);
            }
            *rate = (*rate / tolerance).ln() / unit.splat(T::Real::from_usize(self.order() - k));
        }
        let share = unit.constant_f32(0.9) * (-rates[0].max(rates[1])).exp();
        scale * share.min(unit.constant_f32(MOST_GROWTH))
    }

    /// Writes the state after the step `h`. `roundoff` is what rounding dropped from the start, and
    /// then from the end (Kahan).
    #[inline(always)]
    pub fn sum(self, h: T, end: &mut [T], roundoff: &mut [T]) {
        let (theta, (starts, changes)) = (h / self.scale, self.terms.split_at(end.len()));
        polynomial::evaluate(changes, theta, end);
        for i in 0..end.len() {
            let (start, change) = (starts[i], end[i].mul_add(theta, roundoff[i]));
            (end[i], roundoff[i]) = (start + change, change - ((start + change) - start));
        }
    }

    /// Whether the slope of the rates after the step `h` matches the accelerations `a` there.
    ///
    /// What the series lacks grows at least as `h^order`, so the error of a rate is at most
    /// `h/order` times the mismatch, and that of its coordinate `h/order` times as much again.
    #[inline(always)]
    pub fn meets(self, h: T, a: &[T]) -> T::Mask {
        let Self { terms, coordinates: n, scale, tolerance, unit } = self;
        let (theta, zero) = (h / scale, h.constant_f32(0.0));
        let (span, mut defect) = (h.abs() / h.splat(T::Real::from_usize(self.order())), zero);
        for i in 0..n {
            let (mut rate, mut slope) = (zero, zero);
            for term in terms.rchunks_exact(2 * n) {
                (rate, slope) = (rate.mul_add(theta, term[n + i]), slope.mul_add(theta, rate));
            }
            let error = span * (slope / scale - a[i]).abs();
            let error = (error / (unit + rate.abs())).greater(error * span / unit);
            // The product keeps a NaN.
            defect = error.greater(defect) + zero * error;
        }
        defect.less(tolerance * h.constant_f32(MOST_DEFECT))
    }
}

/// The length of recent steps, which is 0 before the first.
#[derive(Clone, Copy)]
pub struct Trusted<T>(pub T);

impl<T: Scalar> Trusted<T> {
    #[inline(always)]
    pub fn doubts(self, tried: T) -> T::Mask {
        (self.0 * tried.constant_f32(DOUBTFUL_GROWTH)).less(tried)
    }

    /// The length to try after one that failed its check.
    #[inline(always)]
    pub fn shorten(self, tried: T) -> T {
        (tried * tried.constant_f32(0.5)).greater(self.0 * tried.constant_f32(SURE_GROWTH))
    }

    /// A step that a limit cut short of its `length` says nothing against longer ones.
    #[inline(always)]
    pub fn after(self, tried: T, length: T) -> Self {
        Self(tried.greater(self.0.lesser(length)))
    }
}
