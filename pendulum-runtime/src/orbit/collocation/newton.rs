//! Newton's method from a rough guess, with each step normal to the flow.
//!
//! As in [`Newton`](crate::numerics::Newton), a step is limited, then shortened, and at last turned
//! by Levenberg and Marquardt's damping.

use super::{Collocation, Converged, Linearization, Profile};
use crate::Error;
use crate::numerics::{Linear, damped_step, newton_step};

/// The longest step, in natural scales, which keeps the orbit near the guess.
const LONGEST_STEP: f64 = 0.5;
const MOST_ITERATIONS: usize = 50;
/// How many short steps may raise the defects. A tiny defect beside a saddle shifts the whole orbit
/// in time, and that leaves larger ones, which are easier to mend.
const BOLD_STEPS: usize = 4;

/// Sees each iterate, and may end the search.
type Watch<'a> = dyn FnMut(&Collocation, &Profile) -> Result<(), Error> + 'a;

type Iterate = (Profile, Linearization);

impl Collocation {
    pub fn search(&mut self, guess: Profile, watch: &mut Watch) -> Result<Converged, Error> {
        watch(self, &guess)?;
        let (linearization, tolerance) = (self.linearize(&guess, None)?, self.steps.tolerance);
        let (mut here, mut iterations, mut bold_steps) = ((guess, linearization), 0, 0);
        let done =
            |(profile, linearization), offset| Ok(Converged { profile, linearization, offset });
        while iterations < MOST_ITERATIONS {
            let (profile, linearization) = &here;
            if linearization.defect() <= self.noise(profile) {
                return done(here, 0.0);
            }
            iterations += 1;
            let equations = linearization.equations(&[]);
            let step = newton_step(&equations)
                .map(|z| self.change(profile, linearization, z.as_slice(), 1.0));
            let length = step.as_ref().map_or(f64::INFINITY, |step| self.size(step));
            if let Some(step) = step.as_ref().filter(|_| length <= 10.0 * tolerance) {
                here.0.add(1.0, step);
                return done(here, length);
            }
            // Within the tolerance, a step that does not help at once is only noise.
            let is_met = linearization.defect() <= tolerance;
            let goal = linearization.merit * if is_met { 0.25 } else { 0.999 };
            let full = step.as_ref().and_then(|step| self.attempt(profile, step, 1.0));
            here = match full {
                Some(next) if next.1.merit < goal => next,
                _ if is_met
                    && (length <= 1e4 * tolerance
                        || bold_steps >= BOLD_STEPS
                        || full.is_none()) =>
                {
                    return done(here, 0.0);
                }
                Some(next) if length <= 0.5 * LONGEST_STEP && bold_steps < BOLD_STEPS => {
                    bold_steps += 1;
                    next
                }
                _ if is_met => return done(here, 0.0),
                _ => match self.descend(&here, &equations, step.as_ref(), goal) {
                    Some(next) => next,
                    None => break,
                },
            };
            watch(self, &here.0)?;
        }
        let task = "the search for a periodic orbit";
        Err(Error::NoConvergence { task, iterations, residual: here.1.defect() })
    }

    fn attempt(&mut self, from: &Profile, step: &Profile, share: f64) -> Option<Iterate> {
        let next = from.plus(share * (LONGEST_STEP / self.size(step)).min(1.0), step);
        let there = self.linearize(&next, None).ok()?;
        Some((next, there))
    }

    /// A profile whose merit is below the goal, where the full step fails.
    fn descend(
        &mut self,
        (profile, here): &Iterate,
        equations: &Linear,
        step: Option<&Profile>,
        goal: f64,
    ) -> Option<Iterate> {
        let helps = |next: &Iterate| next.1.merit < goal;
        let mut shares = [0.5, 0.2, 0.05].into_iter();
        let shorter = shares.find_map(|share| self.attempt(profile, step?, share).filter(helps));
        shorter.or_else(|| {
            [1e-12, 1e-6, 1e-3, 0.1, 10.0].into_iter().find_map(|damping| {
                let step =
                    self.change(profile, here, damped_step(equations, damping)?.as_slice(), 1.0);
                self.attempt(profile, &step, 1.0).filter(helps)
            })
        })
    }
}
