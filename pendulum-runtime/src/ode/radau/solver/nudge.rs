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
        // If they fail even where they were made, as at a kink, no shorter step would pass.
        hold || are_new && {
            self.go_to_start(h);
            !self.hold_here(model, t, are_new)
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
        let (shift, block) = (self.shift().abs(), self.system.description().size());
        let [q, v] = [0, self.n].map(|i| largest(self.point[i..][..block].iter().copied()));
        let tolerance = shift.min(R::ONE) / largest(self.weights.iter().copied());
        let clear_of_rounding = n(256.0) * R::EPSILON;
        let size = tolerance.max(clear_of_rounding * (shift * q + v));
        // Old matrices can be renewed, so they get no benefit of the doubt.
        let noise = if are_new { n(4.0) * R::EPSILON * v } else { R::ZERO };
        self.take_back(model, t, size, noise).or_else(|| {
            // A sharp load is linear only over less than the tolerance.
            let sizes = [1e-3, 1e-6, 1e-9].into_iter().map(|part| size * n(part));
            let mut sizes = sizes.filter(|&size| size > clear_of_rounding * v);
            sizes.find_map(|size| self.take_back(model, t, size, R::ZERO))
        })
    }

    /// That of the real mode, in which alone the test iterates.
    fn shift(&self) -> R {
        EIGENVALUES[0][0].get::<R>() / self.memory.factorized_step
    }

    /// The nudge is to the first block's rates, by up to `size`. What is left of it is scaled back
    /// to that size after each iteration. It also passes once that is lost in the rates' `noise`.
    fn take_back(&mut self, model: &Model<'_, R>, t: R, size: R, noise: R) -> Option<usize> {
        let (n, block, shift) = (self.n, self.system.description().size(), self.shift());
        let (nudge, rest) = self.residuals.split_at_mut(2 * n);
        let (point, rest) = rest.split_at_mut(2 * n);
        let (slope, rest) = rest.split_at_mut(2 * n);
        let defect = &rest[rest.len() - 2 * n..];
        // Neighbours differ, so it opens every joint, and its mean moves the model as a whole.
        nudge.fill(R::ZERO);
        for (i, x) in nudge[n..][..block].iter_mut().enumerate() {
            let irregular = R::from_usize(i * 7 % 11) / R::from_f32(40.0);
            *x = size * if i % 2 == 0 { R::ONE - irregular } else { -irregular };
        }
        let (mut left, mut gain, mut previous) = (R::ONE, R::ONE, R::ONE);
        for iteration in 1..=MOST_ITERATIONS {
            (0..block).for_each(|i| nudge[i] = nudge[n + i] / shift);
            for i in 0..2 * n {
                (point[i], slope[i]) = (self.point[i] + nudge[i], self.slope[i] + shift * nudge[i]);
            }
            self.mode.fill(R::ZERO);
            model.defect(t, point, slope, &mut self.mode[..2 * n]);
            Statistics::count(&mut self.statistics.evaluations, 1);
            add(self.mode, -R::ONE, defect);
            self.matrices.solve(0, self.memory.factorized_step, self.mode);
            add(&mut nudge[n..][..block], R::ONE, &self.mode[n..]);
            let (rate, slow) = (largest(nudge[n..].iter().copied()) / size, R::from_f32(0.7));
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
}
