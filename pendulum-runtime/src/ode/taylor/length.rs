//! How far a series may be followed, for one pendulum or for one in each lane.
//!
//! Source: `stepsize` in `TaylorIntegration.jl`, which bounds the step by the last two terms. Here
//! the order follows the tolerance, and the error of a rate is relative as well as absolute.
//!
//! Those terms can both be tiny while later ones are not, as where a purely cubic spring passes its
//! rest or a `tanh` is saturated. So a step is halved until it also meets the equations at its end.

use crate::model::{Rows, Size};
use crate::ode::{MOST_TERMS, polynomial};
use crate::{Real, Scalar};

/// A series whose last terms vanish sets no bound on the step, but this does.
const MOST_GROWTH: f32 = 8.0;
/// Nor does a series see a pulse from afar. So where the forces hold the time, steps grow to at most
/// this share of the run so far, which is about the widest gap that the stages of `Dop853` leave.
const MOST_SHARE: f32 = 0.25;
/// The error, in tolerances, that fails the check. That of a usual step is below 1.
const MOST_DEFECT: f32 = 4.0;
/// The error, in roundings, that passes it at any tolerance. The terms may be far larger than their sum.
const LEAST_DEFECT: f32 = 256.0;
/// How often, and by how many roundings, the end is moved to find the noise of its accelerations.
const PROBES: usize = 2;
const NUDGE: f32 = 8.0;
/// Terms may overflow only because the scale was far too long, so it is tried this much shorter.
pub const AFTER_OVERFLOW: f32 = 1e-3;

/// Steps grow as `tolerance^(1/order)`, and their cost a little faster than the order.
pub fn order_for<R: Real>(tolerance: R) -> usize {
    let wanted = R::from_f32(-0.7) * tolerance.ln() + R::from_f32(2.0);
    (6..MOST_TERMS).find(|&order| R::from_usize(order) >= wanted).unwrap_or(MOST_TERMS - 1)
}

/// The motion `Σ terms[k] θᵏ` at `θ · scale` after the start, and the error that it may have.
#[derive(Clone, Copy)]
pub struct Truncated<'a, T, S> {
    pub terms: &'a [T],
    pub size: S,
    pub scale: T,
    pub tolerance: T,
    pub unit: T,
}

impl<T: Scalar, S: Size> Truncated<'_, T, S> {
    #[inline(always)]
    fn order(self) -> usize {
        self.terms.len() / (2 * self.size.get()) - 1
    }

    /// The time over which the last two terms stay within the tolerance. One alone often vanishes
    /// by symmetry.
    #[inline(always)]
    fn reach(self) -> T {
        let (Self { terms, scale, tolerance, unit, .. }, n) = (self, self.size.get());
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

    /// The step to try first. `elapsed` is the run so far, if its forces hold the time.
    #[inline(always)]
    pub fn longest(self, max_step: T, elapsed: Option<T>) -> T {
        let length = self.reach().lesser(max_step);
        let Some(elapsed) = elapsed else { return length };
        length.lesser((elapsed * elapsed.constant_f32(MOST_SHARE)).greater(self.scale))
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

    /// Whether the slope of the rates matches the `accelerations` at the `end` of the step `from`–`to`.
    ///
    /// Rounding alone can part the two, and no shorter step would mend that. So a mismatch is forgiven
    /// as much as the accelerations move when the time and the state do in their last bits.
    #[inline(always)]
    pub fn meets(
        self,
        [from, to]: [T; 2],
        end: &[T],
        mut accelerations: impl FnMut(T, &[T], &mut [T]),
    ) -> T::Mask {
        let (size, n, h) = (self.size, self.size.get(), to - from);
        let (one, zero) = (h.constant_f32(1.0), h.constant_f32(0.0));
        let (mut y, mut a) = (Rows::<T, S, 2>::filled(size, h), Rows::<T, S, 1>::filled(size, h));
        let (mut exact, mut mismatch, mut defect) = (a.clone(), a.clone(), one + one);
        y.copy_from_slice(end);
        self.slopes(h, &mut mismatch);
        let (mut t, nudge) = (to, h.splat(T::Real::EPSILON) * h.constant_f32(NUDGE));
        for probe in 0..=PROBES {
            accelerations(t, &y, &mut a);
            for i in 0..n {
                if probe == 0 {
                    (exact[i], mismatch[i]) = (a[i], (mismatch[i] - a[i]).abs());
                } else {
                    mismatch[i] = zero.greater(mismatch[i] - (a[i] - exact[i]).abs());
                }
            }
            // A NaN never passes, and undoes no pass.
            defect = self.defect(h, &end[n..], &mismatch).lesser(defect);
            if T::all(defect.less(one)) {
                break;
            }
            // Neighbours move apart, and then together.
            for i in 0..2 * n {
                let is_up = if probe == 0 { (i % n) % 2 == 0 } else { i >= n };
                y[i] = end[i].mul_add(if is_up { nudge } else { -nudge }, end[i]);
            }
            t = to.mul_add(if probe == 0 { nudge } else { -nudge }, to);
        }
        defect.less(one)
    }

    /// Writes the slopes of the rates after the step `h`.
    #[inline(always)]
    fn slopes(self, h: T, slopes: &mut [T]) {
        let (n, theta) = (slopes.len(), h / self.scale);
        let mut k = h.splat(T::Real::from_usize(self.order()));
        slopes.fill(h.constant_f32(0.0));
        for term in self.terms[2 * n..].rchunks_exact(2 * n) {
            for i in 0..n {
                slopes[i] = slopes[i].mul_add(theta, k * term[n + i]);
            }
            k = k - h.constant_f32(1.0);
        }
        for slope in slopes {
            *slope = *slope / self.scale;
        }
    }

    /// The error of the step `h` over the most that it may have, from the `mismatch` of its slopes.
    ///
    /// What the series lacks grows at least as `h^order`, so the error of a rate is at most
    /// `h/order` times the mismatch, and that of its coordinate `h/order` times as much again.
    #[inline(always)]
    fn defect(self, h: T, rates: &[T], mismatch: &[T]) -> T {
        let Self { tolerance, unit, .. } = self;
        let zero = h.constant_f32(0.0);
        let (span, mut defect) = (h.abs() / h.splat(T::Real::from_usize(self.order())), zero);
        for i in 0..rates.len() {
            let error = span * mismatch[i];
            let error = (error / (unit + rates[i].abs())).greater(error * span / unit);
            // The product keeps a NaN.
            defect = error.greater(defect) + zero * error;
        }
        let rounding = h.splat(T::Real::EPSILON) * h.constant_f32(LEAST_DEFECT);
        defect / (tolerance * h.constant_f32(MOST_DEFECT)).greater(rounding)
    }
}
