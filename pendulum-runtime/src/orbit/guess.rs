//! From one state and a period to a guess for the whole orbit.

use core::f64::consts::TAU;

use super::collocation::{Collocation, Profile};
use super::search::{Search, TASK};
use crate::Error;
use crate::numerics::{Vector, scattered};

/// The most steps backward in time, where damping makes a motion blow up.
const STEPS_BACK: usize = 2000;

/// The most new meshes for a guess.
const ROUNDS: usize = 8;

/// The most laps to skip, the gap that makes it needless, and the share to which each must shrink that.
const LATER_LAPS: usize = 3;
const CLOSED: f64 = 1e-5;
const DRAWN: f64 = 0.1;

/// One period of the motion from a state.
pub struct Lap {
    period: f64,
    /// Its whole turns, where it ends without them, and how far that is from the start.
    pub shift: Vector,
    end: Vec<f64>,
    gap: f64,
}

/// A motion to begin with.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// That from the state, which stays near an orbit that is not too unstable.
    Forward,
    /// Half a period each way from the state, which halves the exponent by which it strays.
    BothWays,
    /// Rest under a forcing, and else a harmonic swing or an even rotation. It knows no instability.
    Simple,
}

impl Search<'_> {
    /// Whether the state is an equilibrium, at as many times as a simulation would look at.
    pub fn is_at_rest(&self) -> bool {
        let (field, mut accelerations) = (&self.collocation.tangent.field, Vec::new());
        let spacing = self.collocation.resolution.longest / 16.0;
        let mut shares =
            (0..).map(|k| (f64::from(k) + scattered(0)) * spacing).take_while(|&x| x < 1.0);
        self.state[self.state.len() / 2..].iter().all(|&rate| rate == 0.0)
            && shares.all(|share| {
                field.accelerations(share * self.period, self.state, &mut accelerations);
                accelerations.iter().all(|&a| a == 0.0)
            })
    }

    /// The equations with their turns and units, and a profile of this shape on a mesh that fits it.
    pub fn guess(&self, shape: Shape) -> Result<(Collocation, Profile), Error> {
        if shape != Shape::Forward {
            return self.fitted(shape, self.period, self.shift(&Vector::zeros(self.state.len()))?);
        }
        // A later lap is the better guess where the motion is strongly drawn to the orbit.
        let (mut state, mut lap) = (self.state.to_vec(), self.lap()?);
        for _ in 0..LATER_LAPS {
            let later = (lap.gap > CLOSED)
                .then(|| Search { state: &lap.end, period: lap.period, ..*self }.lap());
            let Some(Ok(later)) = later else { break };
            if later.gap > DRAWN * lap.gap || later.shift != lap.shift {
                break;
            }
            state = core::mem::replace(&mut lap, later).end;
        }
        Search { state: &state, ..*self }.fitted(shape, lap.period, lap.shift)
    }

    fn fitted(
        &self,
        shape: Shape,
        period: f64,
        shift: Vector,
    ) -> Result<(Collocation, Profile), Error> {
        let (mut collocation, n) =
            (Collocation { shift, ..self.collocation.clone() }, self.state.len() / 2);
        let mut profile = self.sample(shape, &collocation, period, collocation.first_mesh())?;
        let speeds = profile.states.chunks(n).skip(1).step_by(2).flatten();
        let fastest = speeds.fold(0.0, |most, v| v.abs().max(most)) * collocation.frequency();
        let frequency = (TAU / period).max(fastest / 2.0);
        let factor = collocation.frequency() / frequency;
        profile.states.chunks_mut(n).skip(1).step_by(2).flatten().for_each(|v| *v *= factor);
        collocation.units.rows_mut(n, n).unscale_mut(factor);
        for _ in 0..ROUNDS {
            let needs = collocation.needs(&profile, true)?;
            if needs.worst() <= 1.0 {
                break;
            }
            profile =
                self.sample(shape, &collocation, period, collocation.mesh(&profile, &needs)?)?;
        }
        collocation.held =
            collocation.held.map(|(i, _)| (i, profile.mean()[i] * collocation.units[i]));
        Ok((collocation, profile))
    }

    fn sample(
        &self,
        shape: Shape,
        collocation: &Collocation,
        period: f64,
        mesh: std::sync::Arc<[f64]>,
    ) -> Result<Profile, Error> {
        collocation.sampled(mesh, period, |times| match shape {
            Shape::Forward => self.simulate(times),
            Shape::BothWays => {
                let (early, late) = times.split_at(times.partition_point(|&t| t < 0.5 * period));
                let back: Vec<_> =
                    late.iter().rev().map(|t| t - period).chain([-0.5 * period]).collect();
                let mut states = self.simulate(&[early, &[0.5 * period]].concat())?;
                let mut later = self.simulate(&back)?;
                later.iter_mut().for_each(|state| *state += &collocation.shift);
                // The two halves miss each other. Each bends to meet the other halfway.
                let gap = later.remove(late.len()) - states.remove(early.len());
                states.extend(later.into_iter().rev());
                let bend =
                    |t: f64| (2.0 * (t / period - f64::from(t >= 0.5 * period))).powi(3) / 2.0;
                Ok(states
                    .into_iter()
                    .zip(times)
                    .map(|(state, &t)| state + &gap * bend(t))
                    .collect())
            }
            Shape::Simple => {
                Ok(times.iter().map(|&t| self.simple(collocation, t / period)).collect())
            }
        })
    }

    /// [`Shape::Simple`], at a share of the period.
    fn simple(&self, collocation: &Collocation, share: f64) -> Vector {
        let (n, frequency) = (self.state.len() / 2, TAU / self.period);
        let mut state = Vector::from_column_slice(self.state);
        let slope = collocation.tangent.field.at(0.0, self.state);
        for i in 0..n {
            let drift = collocation.shift[i] / self.period;
            let swings = !collocation.is_forced() || self.state[n + i] != 0.0;
            let [v, a] = if swings { [slope[i] - drift, slope[n + i]] } else { [0.0; 2] };
            let (sine, cosine) = (TAU * share).sin_cos();
            state[i] += drift * share * self.period
                + (v * sine + a * (1.0 - cosine) / frequency) / frequency;
            state[n + i] = drift + v * cosine + a * sine / frequency;
        }
        state
    }

    /// The motion from the state at these times, which lead away from 0.
    fn simulate(&self, times: &[f64]) -> Result<Vec<Vector>, Error> {
        let mut motion = self.collocation.motion(
            0.0,
            self.state,
            self.period * self.collocation.resolution.longest,
        );
        if times[times.len() - 1] < 0.0 {
            motion.integrator.cursor.settings.max_steps = Some(STEPS_BACK);
        }
        motion.states_at(times)
    }

    pub fn lap(&self) -> Result<Lap, Error> {
        let (period, end) = if self.collocation.is_forced() {
            (self.period, self.simulate(&[self.period])?.remove(0))
        } else {
            self.closest_return()?
        };
        let start = Vector::from_column_slice(self.state);
        let shift = self.shift(&(&end - &start))?;
        let gap = (&end - &shift - start).component_div(&self.collocation.units).amax();
        Ok(Lap { period, end: (end - &shift).data.into(), shift, gap })
    }

    /// When and where the motion passes closest to the state again, if that is near the period.
    fn closest_return(&self) -> Result<(f64, Vector), Error> {
        let start = Vector::from_column_slice(self.state);
        let times: Vec<_> = (120..=300).map(|i| f64::from(i) / 200.0 * self.period).collect();
        let travels: Vec<_> = self.simulate(&times)?.into_iter().map(|x| x - &start).collect();
        let gap = |travel: &Vector| {
            let shift = self.shift(travel).unwrap_or_else(|_| travel.scale(0.0));
            (travel - shift).component_div(&self.collocation.units).norm()
        };
        let gaps: Vec<_> = travels.iter().map(gap).collect();
        let dips = (1..gaps.len() - 1).filter(|&k| gaps[k] < gaps[k - 1].min(gaps[k + 1]));
        let guessed = times.partition_point(|&t| t < self.period);
        let closest = dips.clone().min_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(guessed);
        let shift = self.shift(&travels[closest])?;
        if dips.count() == 0 {
            return Ok((self.period, &start + &travels[closest]));
        }
        // Beside a saddle the time has to be exact. So step along the flow, to where it is nearest.
        let Collocation { tangent, units, .. } = self.collocation;
        let (earlier, spacing) = (&start + &travels[closest - 1], times[1] - times[0]);
        let (mut delay, mut best) = (spacing, (times[closest], &start + &travels[closest]));
        for _ in 0..4 {
            let state =
                self.collocation.motion(0.0, earlier.as_slice(), self.period).advance(delay)?;
            let velocity = tangent.field.at(0.0, &state).component_div(units);
            best = (times[closest - 1] + delay, state.into());
            let gap = (&start + &shift - &best.1).component_div(units);
            let next = delay + gap.dot(&velocity) / velocity.norm_squared();
            delay = if (0.0..2.0 * spacing).contains(&next) { next } else { delay };
        }
        Ok(best)
    }

    /// The turns that were asked for, or else those nearest to `travel` that the model allows.
    fn shift(&self, travel: &Vector) -> Result<Vector, Error> {
        let (field, n) = (&self.collocation.tangent.field, travel.len() / 2);
        let is_angle = |i: usize| field.system.description.coordinate(i).is_angle();
        let turns = |i: usize| match self.turns {
            Some(turns) => f64::from(turns[i]),
            None if is_angle(i) => (travel[i] / TAU).round(),
            None => 0.0,
        };
        let shift = Vector::from_fn(2 * n, |i, _| if i < n { TAU * turns(i) } else { 0.0 });
        let reason = if (0..n).any(|i| !is_angle(i) && shift[i] != 0.0) {
            "a cart or an extension cannot make turns"
        } else if shift.amax() == 0.0 || field.repeats(self.state, 0.0, &shift) {
            return Ok(shift);
        } else if self.turns.is_some() {
            "those turns wind up a spring, so the motion cannot repeat"
        } else {
            return Ok(Vector::zeros(2 * n));
        };
        Err(Error::cannot(TASK, reason))
    }
}
