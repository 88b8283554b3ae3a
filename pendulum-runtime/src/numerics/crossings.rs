//! Finds every zero crossing of a function on [0, 1].
//!
//! The function is interpolated, on halves of the interval if need be. Between two extrema it
//! crosses zero once at most, so its signs at the extrema show every crossing.
//!
//! Compare the event detection of `heyoka`, which finds the roots of each event's Taylor series.
//! Here the function is any closure, so the polynomial is a Chebyshev interpolant of its values, and
//! the root is refined on the closure itself.

use core::ops::ControlFlow;

use super::chebyshev::{DEGREE, Interpolant, node, root};
use crate::Real;

/// How often a step may be halved. It ends the search at a kink or a jump.
const DEEPEST: usize = 20;
/// The same for a ripple so faint that it may be rounding, which no halving smooths.
const DEEPEST_IF_FAINT: usize = 8;
/// The depth at which a function that is still rough is tested for noise.
const NOISE_TEST: usize = 3;

/// Whether the values at the even nodes show a smooth function that keeps clear of 0.
pub fn is_clear<R: Real>(coarse: &Interpolant<R>) -> bool {
    let clearance = coarse.mean().abs() - coarse.swing();
    clearance > R::from_f32(100.0) * coarse.tail()
        && coarse.tail() <= R::from_f32(0.01) * coarse.swing()
}

/// A sweep over one step, whose share θ runs from 0 to 1.
pub struct Search<'a, R> {
    pub function: &'a mut dyn FnMut(R) -> R,
    /// Takes θ, and whether the function rises with it. It may end the sweep.
    pub found: &'a mut dyn FnMut(R, bool) -> ControlFlow<()>,
    /// How far the sweep has come, and the value there.
    pub last: (R, R),
    /// The shortest stretch in which the time has enough digits to be worth halving.
    pub finest: R,
}

impl<R: Real> Search<'_, R> {
    /// Sweeps on to `end`, and returns the value there.
    pub fn sweep(&mut self, end: R) -> R {
        let value = (self.function)(end);
        let _ = self.stretch((end, value), 0);
        value
    }

    fn stretch(&mut self, end: (R, R), depth: usize) -> ControlFlow<()> {
        let (n, start) = (R::from_f32, self.last);
        let place = |x: R| start.0 + (end.0 - start.0) * (x + R::ONE) * n(0.5);
        let mut values = [start.1; DEGREE + 1];
        values[DEGREE] = end.1;
        for k in (2..DEGREE).step_by(2) {
            values[k] = (self.function)(place(node(k)));
        }
        if is_clear(&Interpolant::through::<2>(&values)) {
            return self.visit(end);
        }
        for k in (1..DEGREE).step_by(2) {
            values[k] = (self.function)(place(node(k)));
        }
        let series = Interpolant::through::<1>(&values);
        // Halving does not help against rounding, or against the integration's own error.
        let noise = n(64.0) * R::EPSILON * series.mean().abs().max(R::ONE);
        let rough = series.tail() > n(1e-5) * series.swing() + noise;
        let clear = series.mean().abs() - series.swing() > n(1e3) * series.tail();
        let deepest = if series.tail() < R::EPSILON.sqrt() { DEEPEST_IF_FAINT } else { DEEPEST };
        let halves = rough && !clear && depth < deepest && end.0 - start.0 > self.finest;
        let is_noisy =
            |&k: &usize| self.jitter((place(node(k)), values[k])) > n(0.05) * series.tail();
        if halves
            && (depth < NOISE_TEST || [3, 5, 7, 10, 12].into_iter().filter(is_noisy).count() < 3)
        {
            self.stretch((place(R::ZERO), values[DEGREE / 2]), depth + 1)?;
            return self.stretch(end, depth + 1);
        }
        let extrema = series.extrema();
        let mut extrema = extrema.as_slice().iter().copied().peekable();
        for k in 1..=DEGREE {
            let next = if k == DEGREE { end } else { (place(node(k)), values[k]) };
            while let Some(x) = extrema.next_if(|&x| x < node(k)) {
                let mut point = (place(x), (self.function)(place(x)));
                if point.1.abs() < n(10.0) * series.tail() {
                    point = self.refine(point, next.0);
                }
                // The rounding of a start on an event must not pass for a way back across it.
                if self.last.1 != R::ZERO || point.1.abs() > noise {
                    self.visit(point)?;
                }
            }
            self.visit(next)?;
        }
        ControlFlow::Continue(())
    }

    /// The second difference at a point, over less than the deepest halving could resolve.
    fn jitter(&mut self, (theta, value): (R, R)) -> R {
        let spacing =
            R::from_f32(1.0 / (16 << DEEPEST) as f32).max(self.finest / R::from_f32(64.0));
        ((self.function)(theta - spacing) + (self.function)(theta + spacing) - value - value).abs()
    }

    /// Moves an extremum of the interpolant to that of the function, where the difference may
    /// decide whether it reaches zero.
    fn refine(&mut self, (theta, value): (R, R), right: R) -> (R, R) {
        let (left, side) = (self.last.0, self.last.1.sign());
        if side == R::ZERO {
            return (theta, value);
        }
        let height = &mut |theta| side * (self.function)(theta);
        let (theta, lowest) = descend(height, [left, right], (theta, side * value));
        (theta, side * lowest)
    }

    /// Sweeps on to a point, up to which the function is monotonic.
    fn visit(&mut self, point: (R, R)) -> ControlFlow<()> {
        let rises = self.last.1 < R::ZERO && point.1 >= R::ZERO;
        if rises || self.last.1 > R::ZERO && point.1 <= R::ZERO {
            (self.found)(root(self.function, self.last, point, R::EPSILON), rises)?;
        }
        self.last = point;
        ControlFlow::Continue(())
    }
}

/// Golden section search from the point `best`, for a minimum or any value that is not positive.
pub fn descend<R: Real>(
    f: &mut dyn FnMut(R) -> R,
    [mut left, mut right]: [R; 2],
    mut best: (R, R),
) -> (R, R) {
    for _ in 0..40 {
        if best.1 <= R::ZERO {
            break;
        }
        let wider = if right - best.0 > best.0 - left { right } else { left };
        let x = best.0 + (wider - best.0) * R::from_f32(0.382);
        let mut worse = (x, f(x));
        if worse.1 < best.1 {
            core::mem::swap(&mut best, &mut worse);
        }
        *(if worse.0 < best.0 { &mut left } else { &mut right }) = worse.0;
    }
    best
}
