//! The test that Newton's matrices still fit the model.
//!
//! Where they are far too stiff, as after a damper has faded, they shrink the corrections and the
//! error estimate to nothing. The iteration's own rate need not show it, since other motions hide
//! it. So the state is nudged by a known amount, which Newton's method has to take back.

use super::super::tableau::{EIGENVALUES, STAGES};
use super::{MOST_ITERATIONS, Model, Solver, add};
use crate::Real;
use crate::numerics::largest;
use crate::ode::Statistics;

const LAST: usize = STAGES - 1;
/// A nudge is at least this many times the rounding of the rates.
const CLEARANCE: f32 = 256.0;

impl<R: Real> Solver<'_, R> {
    /// Whether they fit the step that `iterate` has just solved. It spoils the residuals.
    pub(super) fn matrices_hold(
        &mut self,
        model: &Model<'_, R>,
        t: R,
        h: R,
        are_new: bool,
    ) -> bool {
        let forces = |stage: usize| &self.residuals[(2 * stage + 1) * self.n..][..self.n];
        let left: [R; STAGES] = core::array::from_fn(|i| largest(forces(i).iter().copied()));
        let worst = (0..LAST).fold(LAST, |worst, i| if left[i] > left[worst] { i } else { worst });
        // They fit worst at the end, unless the stiffness dips. That leaves a larger residual.
        let hold = self.nudge(model, t + h, are_new).is_some_and(|iterations| {
            let margin = R::from_f32(if iterations > 1 { 1.0 } else { 4.0 });
            left[worst] <= margin * left[LAST] || {
                let time = t + h * self.go_to_stage(worst, h);
                self.hold_here(model, time, are_new)
            }
        });
        // If they fail even where they were made, as at a kink, no shorter step would pass. But
        // articulated ones are only approximate there, and a shorter step does mend that.
        hold || are_new && {
            let is_approximate = self.system.is_articulated() && !self.memory.lacks_slopes;
            self.go_to_start(h);
            !self.hold_here(model, t, are_new) && (!is_approximate || self.is_rough(model, t))
        }
    }

    fn hold_here(&mut self, model: &Model<'_, R>, t: R, are_new: bool) -> bool {
        model.defect(t, self.point, self.slope, &mut self.residuals[LAST * 2 * self.n..]);
        Statistics::count(&mut self.statistics.evaluations, 1);
        self.nudge(model, t, are_new).is_some()
    }

    /// Nudges `point` and `slope`, whose defect is the last of the residuals. Returns the number of
    /// iterations that took it back.
    fn nudge(&mut self, model: &Model<'_, R>, t: R, are_new: bool) -> Option<usize> {
        let n = R::from_f32;
        let (size, rounding) = self.size_and_rounding();
        // Old matrices can be renewed, so they get no benefit of the doubt.
        let noise = if are_new { n(4.0) * rounding } else { R::ZERO };
        self.take_back(model, t, size, noise).or_else(|| {
            // A sharp load is linear only over less than the tolerance.
            let sizes = [1e-3, 1e-6, 1e-9].into_iter().map(|part| size * n(part));
            let mut sizes = sizes.filter(|&size| size > n(CLEARANCE) * rounding);
            sizes.find_map(|size| self.take_back(model, t, size, R::ZERO))
        })
    }

    /// That of the real mode, in which alone the test iterates.
    fn shift(&self) -> R {
        EIGENVALUES[0][0].get::<R>() / self.memory.factorized_step
    }

    /// The size of the first nudge, which is about the tolerance, and the rounding of the rates.
    fn size_and_rounding(&self) -> (R, R) {
        let (shift, block) = (self.shift().abs(), self.system.description().size());
        let rounding = |i: usize| R::EPSILON * largest(self.point[i..][..block].iter().copied());
        let (q, v) = (rounding(0), rounding(self.n));
        let tolerance = shift.min(R::ONE) / largest(self.weights.iter().copied());
        (tolerance.max(R::from_f32(CLEARANCE) * (shift * q + v)), v)
    }

    /// What is left of the nudge is scaled back to its `size` after each iteration. It also passes
    /// once that is lost in the rates' `noise`.
    fn take_back(&mut self, model: &Model<'_, R>, t: R, size: R, noise: R) -> Option<usize> {
        let (mut left, mut gain, mut previous) = (R::ONE, R::ONE, R::ONE);
        self.start_nudge(size);
        for iteration in 1..=MOST_ITERATIONS {
            let nudge = self.correct_nudge(model, t);
            let (rate, slow) = (largest(nudge.iter().copied()) / size, R::from_f32(0.7));
            left *= rate;
            // A stiff joint's error can come back vastly larger in a soft one, and so can noise.
            let is_noise = rate > slow && previous < slow && rate * previous * size < gain * noise;
            if left < R::from_f32(0.03) || is_noise {
                return Some(iteration);
            }
            if !rate.is_finite() || iteration > 2 && rate.min(previous) > slow {
                return None;
            }
            (gain, previous) = (gain.max(rate), rate);
            nudge.iter_mut().for_each(|x| *x /= rate);
        }
        None
    }

    /// Whether two opposite nudges of unlike sizes are not corrected in proportion.
    fn is_rough(&mut self, model: &Model<'_, R>, t: R) -> bool {
        let (n, size, factor) = (self.n, self.size_and_rounding().0, R::from_f32(-4.0));
        self.start_nudge(size);
        let scale = size.max(largest(self.correct_nudge(model, t).iter().copied()));
        self.residuals.copy_within(..n, n);
        self.start_nudge(factor * size);
        self.correct_nudge(model, t);
        let gap = largest((0..n).map(|i| self.residuals[i] / factor - self.residuals[n + i]));
        !gap.is_finite() || gap > R::from_f32(0.1) * scale
    }

    /// Puts a nudge to the first block's rates at the start of the residuals.
    fn start_nudge(&mut self, size: R) {
        let block = self.system.description().size();
        self.residuals[..self.n].fill(R::ZERO);
        // Neighbours differ, so it opens every joint, and its mean moves the model as a whole.
        for (i, x) in self.residuals[..block].iter_mut().enumerate() {
            let irregular = R::from_usize(i * 7 % 11) / R::from_f32(40.0);
            *x = size * if i % 2 == 0 { R::ONE - irregular } else { -irregular };
        }
    }

    /// Applies one Newton correction to the nudge, and returns what is left of it.
    fn correct_nudge(&mut self, model: &Model<'_, R>, t: R) -> &mut [R] {
        let (n, block, shift) = (self.n, self.system.description().size(), self.shift());
        let (nudge, rest) = self.residuals.split_at_mut(2 * n);
        let (point, rest) = rest.split_at_mut(2 * n);
        let (slope, rest) = rest.split_at_mut(2 * n);
        let nudge = &mut nudge[..block];
        point.copy_from_slice(self.point);
        slope.copy_from_slice(self.slope);
        add(point, R::ONE / shift, nudge);
        add(&mut point[n..], R::ONE, nudge);
        add(slope, R::ONE, nudge);
        add(&mut slope[n..], shift, nudge);
        self.mode.fill(R::ZERO);
        model.defect(t, point, slope, &mut self.mode[..2 * n]);
        Statistics::count(&mut self.statistics.evaluations, 1);
        add(self.mode, -R::ONE, &rest[rest.len() - 2 * n..]);
        self.matrices.solve(0, self.memory.factorized_step, self.mode);
        add(nudge, R::ONE, &self.mode[n..]);
        nudge
    }
}
