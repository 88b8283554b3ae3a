//! From a guess to the periodic orbit near it.

use core::f64::consts::TAU;

use super::collocation::{Collocation, Converged, Profile, Regime, Resolved};
use super::cycle::REST;
use super::guess::Shape;
use crate::Error;
use crate::numerics::{Linear, Vector, largest, newton_step};

pub const TASK: &str = "find a periodic orbit";

/// An orbit this near the guess, in natural scales, is the one that was meant. One that is farther
/// gives way to another that is nearer by this factor.
const NEAR: f64 = 0.25;
/// The tolerance of the last resort, and its most steps in one go.
const SHOT: f64 = 1e-7;
const SHOT_STEPS: usize = 2000;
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
        match best {
            Err(error @ Error::NoConvergence { .. }) => self.shoot().map_err(|_| error),
            Err(error @ Error::OrbitCollapsed { .. }) => self.of_same_energy().ok_or(error),
            best => best.map(|found| self.once_round(found)),
        }
    }

    /// Cuts down an orbit that runs round several times, where the guess did not ask for that.
    fn once_round(&self, found: Found) -> Found {
        let (by, profile) = (&found.0, &found.1.converged.profile);
        let laps = (by.period(profile) / self.period).round();
        if laps < 2.0 {
            return found;
        }
        let (state, period) = (by.physical(profile.corner(0)), by.period(profile) / laps);
        let once =
            Search { state: state.as_slice(), period, ..*self }.attempt(Shape::Forward, None);
        let is_same =
            |(by, orbit): &Found| (by.period(&orbit.converged.profile) / period - 1.0).abs() < 1e-6;
        once.ok().filter(is_same).unwrap_or(found)
    }

    /// The last resort. A sudden stroke that comes at the wrong time in the guess has to creep across
    /// the mesh, while in an integrated interval it is free to move.
    fn shoot(&self) -> Result<Found, Error> {
        let mut collocation = self.collocation.clone();
        collocation.resolution.is_rough = true;
        collocation.steps.tolerance = collocation.steps.tolerance.max(SHOT);
        collocation.steps.max_steps = collocation.steps.max_steps.map(|most| most.min(SHOT_STEPS));
        let (by, rough) =
            Search { collocation: &collocation, ..*self }.attempt(Shape::Forward, None)?;
        let profile = &rough.converged.profile;
        let (state, period) = (by.physical(profile.corner(0)), by.period(profile));
        Search { state: state.as_slice(), period, ..*self }.attempt(Shape::Forward, None)
    }

    /// An undamped model that is not conservative, as under a follower force, has families of orbits
    /// too, and Newton's method may slide down one to rest. The energy of the guess picks a member.
    fn of_same_energy(&self) -> Option<Found> {
        let mut collocation = self.collocation.clone();
        if !matches!(collocation.regime, Regime::Autonomous) || self.is_at_rest() {
            return None;
        }
        collocation.regime =
            Regime::Conservative(collocation.tangent.energy(self.state, None).value);
        collocation.energy_varies = true;
        let found = Search { collocation: &collocation, ..*self }.attempt(Shape::Forward, None);
        found.ok().filter(|(by, member)| by.drag(&member.converged.profile).abs() < PERIOD_ERROR)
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
        let mut newton = |by: &mut Collocation, guess| by.search(guess, &mut watch);
        let outcome = collocation.resolve(guess, &mut newton).map(|orbit| {
            if is_forced || period_error(&orbit).is_none_or(|error| error <= PERIOD_ERROR) {
                return orbit;
            }
            let tolerance = collocation.steps.tolerance;
            collocation.steps.tolerance = (1e-3 * tolerance).max(1e-14);
            let finer = collocation.resolve(orbit.converged.profile.clone(), &mut newton);
            collocation.steps.tolerance = tolerance;
            finer.unwrap_or(orbit)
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
    let reason = "rounding leaves its period open, as beside a saddle";
    Err(Error::cannot(TASK, reason).shown_by("its relative error, at most,", None, error))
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
