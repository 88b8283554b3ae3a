//! From a guess to the periodic orbit near it, by a damped Newton's method.

use core::f64::consts::TAU;

use super::collocation::{Collocation, Converged, Linearization, Profile, Resolved};
use super::cycle::REST;
use super::guess::Shape;
use crate::Error;
use crate::numerics::{Linear, Matrix, Vector, largest, newton_step};

pub const TASK: &str = "find a periodic orbit";

/// An orbit this near the guess, in natural scales, is the one that was meant. One that is farther
/// gives way to another that is nearer by this factor.
const NEAR: f64 = 0.25;
/// The longest step of Newton's method, which keeps the orbit near the guess.
const LONGEST_STEP: f64 = 0.5;
const MOST_ITERATIONS: usize = 50;
/// The relative error of a period that is returned, unless the tolerance is loose.
const PERIOD_ERROR: f64 = 1e-8;

/// The search for an orbit through a state at `t = 0`.
pub struct Search<'a> {
    pub collocation: &'a Collocation,
    pub state: &'a [f64],
    pub period: f64,
    pub turns: Option<&'a [i32]>,
}

type Found = (Collocation, Resolved);

impl Search<'_> {
    /// Where nothing is found, the error is that of the first shape.
    pub fn run(&self) -> Result<Found, Error> {
        let mut best =
            self.attempt(if self.is_at_rest() { Shape::Simple } else { Shape::Forward }, None);
        for shape in [Shape::Simple, Shape::BothWays] {
            let distance =
                best.as_ref().ok().map(|(by, orbit)| self.distance(by, &orbit.converged.profile));
            if distance.is_some_and(|distance| distance <= NEAR) {
                break;
            }
            best = match (best, self.attempt(shape, distance.map(|distance| NEAR * distance))) {
                (_, Ok(found)) => Ok(found),
                (
                    Err(Error::NotApplicable { task: TASK, .. }),
                    collapse @ Err(Error::OrbitCollapsed { .. }),
                ) if shape == Shape::Simple => collapse,
                (best, _) => best,
            };
        }
        best
    }

    /// How far the state is from the orbit: at `t = 0` if it is forced, and else at any time.
    fn distance(&self, collocation: &Collocation, profile: &Profile) -> f64 {
        let (d, units) = (self.state.len(), &collocation.units);
        let gap = |state: &[f64]| largest((0..d).map(|i| state[i] - self.state[i] / units[i]));
        let count = if collocation.is_forced() { 1 } else { usize::MAX };
        profile.states.chunks_exact(d).take(count).map(gap).fold(f64::INFINITY, f64::min)
    }

    /// Gives up on leaving the `reach` of the state. Tells a collapse from other failures.
    fn attempt(&self, shape: Shape, reach: Option<f64>) -> Result<Found, Error> {
        let (mut collocation, guess) = self.guess(shape)?;
        let (is_forced, first_spread) = (collocation.is_forced(), guess.spread());
        let (first_period, mut spread) = (collocation.period(&guess), first_spread);
        let mut watch = |collocation: &Collocation, profile: &Profile| {
            spread = profile.spread();
            if !is_forced && spread < REST {
                return Err(Error::OrbitCollapsed { amplitude: spread });
            }
            // Every state is an orbit of period 0.
            let period = collocation.period(profile);
            if (period / first_period).ln().abs() > 2.0 {
                let refusal = Error::cannot(TASK, "the period runs away");
                return Err(refusal.shown_by("the last guess", None, period));
            }
            match reach.filter(|&reach| self.distance(collocation, profile) > reach) {
                Some(_) => Err(Error::cannot(TASK, "none is nearer")),
                None => Ok(()),
            }
        };
        let mut newton = |by: &mut Collocation, guess| newton(by, guess, &mut watch);
        let outcome = collocation.resolve(guess, &mut newton).and_then(|orbit| {
            if is_forced || period_error(&orbit).is_none_or(|error| error <= PERIOD_ERROR) {
                return Ok(orbit);
            }
            let tolerance = collocation.steps.tolerance;
            collocation.steps.tolerance = (1e-3 * tolerance).max(1e-14);
            let finer = collocation.resolve(orbit.converged.profile.clone(), &mut newton);
            collocation.steps.tolerance = tolerance;
            Ok(finer.unwrap_or(orbit))
        });
        let orbit = match outcome {
            Err(error @ (Error::NoConvergence { .. } | Error::NotApplicable { .. }))
                if !is_forced =>
            {
                let shrunk = Some(spread).filter(|&spread| spread < 1e-3 * first_spread);
                let amplitude =
                    shrunk.or_else(|| self.final_swing().filter(|_| shape == Shape::Forward));
                return Err(
                    amplitude.map_or(error, |amplitude| Error::OrbitCollapsed { amplitude })
                );
            }
            outcome => outcome?,
        };
        if !is_forced {
            require_settled(&collocation, &orbit, first_spread)?;
        }
        Ok((collocation, orbit))
    }

    /// What is left of the motion after 20 periods, if it has come to rest by then.
    ///
    /// A motion that creeps to rest has no phase, so Newton's method cannot follow it there.
    fn final_swing(&self) -> Option<f64> {
        let Collocation { tangent, units, .. } = self.collocation;
        let mut motion = self.collocation.motion(0.0, self.state, self.period);
        let end = motion.advance(20.0 * self.period).ok()?;
        let swing = tangent.field.at(0.0, &end).component_div(units).amax() * self.period / TAU;
        (swing < REST).then_some(swing)
    }
}

/// Refuses an autonomous orbit that closes, but is not pinned down by that.
fn require_settled(
    collocation: &Collocation,
    orbit: &Resolved,
    first_spread: f64,
) -> Result<(), Error> {
    let Converged { profile, linearization, .. } = &orbit.converged;
    // Where damping vanishes at rest, a tiny swing closes within the tolerance. But Newton's
    // method would go on shrinking it, by a third at each step if the damping is cubic.
    let amplitude = profile.spread();
    let step = newton_step(&linearization.equations(&[]));
    let next = step.map(|z| collocation.change(profile, linearization, z.as_slice(), 1.0).spread());
    if amplitude < 0.2 * first_spread && next.is_some_and(|next| next > 0.05 * amplitude) {
        return Err(Error::OrbitCollapsed { amplitude });
    }
    let allowed = PERIOD_ERROR.max(1e2 * collocation.steps.tolerance);
    let Some(error) = period_error(orbit).filter(|&error| error > allowed) else { return Ok(()) };
    let reason =
        "rounding leaves its period open, as beside a saddle; a looser `tolerance` accepts that";
    Err(Error::cannot(TASK, reason).shown_by("its relative error", None, error))
}

/// How far the errors of the equations could move `ln T`.
fn period_error(orbit: &Resolved) -> Option<f64> {
    let Converged { profile, linearization, .. } = &orbit.converged;
    let Linear { residual, jacobian } = linearization.equations(&[]);
    let axis = Vector::from_fn(residual.len(), |i, _| f64::from(i == profile.dimension));
    let sensitivity = jacobian.transpose().lu().solve(&axis)?;
    let rounding = f64::EPSILON * largest(profile.states.iter().copied());
    Some(sensitivity.norm() * (orbit.gap + rounding) + sensitivity.dot(&residual).abs())
}

/// Sees each iterate, and may end the search.
type Watch<'a> = dyn FnMut(&Collocation, &Profile) -> Result<(), Error> + 'a;

/// Each step is normal to the flow.
fn newton(
    collocation: &mut Collocation,
    mut profile: Profile,
    watch: &mut Watch,
) -> Result<Converged, Error> {
    watch(collocation, &profile)?;
    let (mut linearization, tolerance) =
        (collocation.linearize(&profile, None)?, collocation.steps.tolerance);
    let mut iterations = 0;
    while iterations < MOST_ITERATIONS {
        if linearization.defect() <= collocation.noise(&profile) {
            return Ok(Converged { profile, linearization, offset: 0.0 });
        }
        iterations += 1;
        let equations = linearization.equations(&[]);
        let change = |z: Vector| collocation.change(&profile, &linearization, z.as_slice(), 1.0);
        let step = newton_step(&equations).map(change);
        if let Some(step) = step.as_ref().filter(|step| collocation.size(step) <= 10.0 * tolerance)
        {
            profile.add(1.0, step);
            return Ok(Converged { profile, linearization, offset: collocation.size(step) });
        }
        // Within the tolerance, a step that does not help at once is only noise.
        let is_met = linearization.defect() <= tolerance;
        match descend(collocation, (&profile, &linearization), &equations, step, is_met) {
            Some(next) => (profile, linearization) = next,
            None if is_met => return Ok(Converged { profile, linearization, offset: 0.0 }),
            None => break,
        }
        watch(collocation, &profile)?;
    }
    let task = "the search for a periodic orbit";
    Err(Error::NoConvergence { task, iterations, residual: linearization.defect() })
}

/// A profile with smaller defects: along Newton's step, or else by Levenberg and Marquardt.
fn descend(
    collocation: &mut Collocation,
    (profile, here): (&Profile, &Linearization),
    equations: &Linear,
    newton: Option<Profile>,
    is_met: bool,
) -> Option<(Profile, Linearization)> {
    let merit = |at: &Linearization| at.defects.iter().map(|defect| defect * defect).sum::<f64>();
    let goal = merit(here) * if is_met { 0.25 } else { 1.0 - 1e-6 };
    let attempt = |collocation: &mut Collocation, step: &Profile, share: f64| {
        let next = profile.plus(share * (LONGEST_STEP / collocation.size(step)).min(1.0), step);
        let there = collocation.linearize(&next, None).ok()?;
        (merit(&there) < goal).then_some((next, there))
    };
    let shares = [1.0, 0.5, 0.2, 0.05].into_iter().take(if is_met { 1 } else { usize::MAX });
    let found = newton
        .and_then(|step| shares.into_iter().find_map(|share| attempt(collocation, &step, share)));
    if found.is_some() || is_met {
        return found;
    }
    let transposed = equations.jacobian.transpose();
    let (normal, gradient) = (&transposed * &equations.jacobian, &transposed * &equations.residual);
    [1e-12, 1e-6, 1e-3, 0.1, 10.0].into_iter().find_map(|damping| {
        let identity = Matrix::identity(gradient.len(), gradient.len());
        let z = -(&normal + identity * (damping * normal.amax())).lu().solve(&gradient)?;
        let step = collocation.change(profile, here, z.as_slice(), 1.0);
        attempt(collocation, &step, 1.0)
    })
}
