//! The settings of the search for one periodic orbit, and their checks.

use std::sync::Arc;

use super::Orbit;
use super::collocation::{Collocation, OrbitModel, Regime, checked};
use super::cycle::{Cycle, REST};
use super::guess::Lap;
use super::search::Search;
use crate::model::{Instance, Kernels};
use crate::numerics::Vector;
use crate::progress::Progress;
use crate::settings::{builder, options, require, require_count, require_positive};
use crate::variations::VectorField;
use crate::{Error, Real};

builder! {
    /// The settings of [`Orbits::periodic_orbit`](super::Orbits::periodic_orbit).
    OrbitSolver<R, N>(OrbitSearch)
}

/// The settings of the search for one orbit.
pub struct OrbitSearch {
    collocation: Collocation,
    guess: Vec<f64>,
    period: f64,
    segments: usize,
    pub settle: usize,
    pub turns: Option<Vec<i32>>,
}

impl<R: Real, const N: usize> OrbitSolver<R, N> {
    options! {
        /// First simulates this many periods, which takes a rough guess close to a stable orbit.
        settle(periods: usize) => study.settle = periods;
        /// Sets the whole turns of each coordinate in one period. By default they are those that
        /// the motion from the guess comes nearest to.
        turns(turns: [i32; N]) => study.turns = Some(turns.into());
        /// Sets the least number of intervals in the mesh, 4 by default. Raise it where the forcing
        /// has a brief pulse.
        segments(count: usize) => study.segments = count;
        /// Sets the error allowed anywhere along the orbit, in natural scales: 1e-12 by default.
        tolerance(tolerance: f64) => study.collocation.steps.tolerance = tolerance;
        /// Sets the most intervals in the mesh, and the most steps in simulating one period: 200,000
        /// by default.
        max_steps(steps: usize) => study.collocation.steps.max_steps = Some(steps);
    }

    /// Finds the orbit.
    ///
    /// # Errors
    ///
    /// [`Error::OrbitCollapsed`] if the search ends on an equilibrium, unless the model is forced
    /// and the guess is that equilibrium. Also if a setting or the guess makes no sense, a forced
    /// model does not repeat after the period, no orbit is near, or the period cannot be
    /// told to eight digits.
    pub fn run(self) -> Result<Orbit<R, N>, Error> {
        self.study.run().map(|cycle| Orbit::new(Arc::new(cycle)))
    }
}

/// The multiple of the model's own period that `period` is, if its equations repeat after that.
pub fn forced(field: &VectorField, near: &[f64], period: f64) -> Result<f64, Error> {
    let stated = require_positive("the model's `period`", field.period().unwrap_or(1.0))?;
    let (ratio, whole) = (period / stated, (period / stated).round());
    let rounded = field.period().is_some() && (ratio - whole).abs() <= 1e-6 * whole;
    let multiple = if rounded { whole } else { ratio };
    let repeats = field.repeats(near, multiple * stated, &Vector::zeros(near.len()));
    require(repeats, "the period", period, "a time after which the forcing repeats")?;
    Ok(multiple)
}

impl OrbitSearch {
    pub fn new(model: &Instance<impl Kernels>, guess: &[f64], period: f64) -> Self {
        let collocation =
            Collocation::new(OrbitModel::new(model), Regime::Autonomous, guess, period);
        Self { collocation, guess: guess.to_vec(), period, segments: 4, settle: 0, turns: None }
    }

    pub fn run(mut self) -> Result<Cycle, Error> {
        self.prepare()?;
        let origin = self.guess.clone();
        self.settle()?;
        let Self { collocation, guess, period, turns, .. } = &self;
        let search = Search { collocation, state: guess, period: *period, turns: turns.as_deref() };
        let (collocation, orbit) = search.run()?;
        let cycle = Cycle::new(collocation, orbit.converged.profile, orbit.floquet)?;
        let amplitude = cycle.largest_swing();
        let offset = (cycle.start() - Vector::from(origin)).component_div(&cycle.collocation.units);
        if amplitude < REST && !(cycle.collocation.is_forced() && offset.amax() < REST) {
            return Err(Error::OrbitCollapsed { amplitude });
        }
        Ok(cycle)
    }

    /// Checks the settings, and chooses the regime.
    fn prepare(&mut self) -> Result<(), Error> {
        let (collocation, guess) = (&mut self.collocation, self.guess.as_slice());
        let field = &collocation.tangent.field;
        field.system.description.require_no_contacts()?;
        field.check(0.0, guess)?;
        require_positive("the period", self.period)?;
        collocation.steps = checked(collocation.steps)?;
        require_count("the number of segments", self.segments, 2..=256, "from 2 to 256")?;
        collocation.resolution.longest = 1.0 / self.segments as f64;
        require_count("the number of periods to settle", self.settle, ..=1_000_000, "1e6 at most")?;
        if field.system.description.time_dependent {
            let multiple = forced(field, guess, self.period)?;
            self.period = multiple * field.period().unwrap_or(1.0);
            collocation.regime = Regime::Forced(multiple);
        } else if collocation.tangent.is_conservative(guess) {
            collocation.regime =
                Regime::Conservative(collocation.tangent.energy(guess, None).value);
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Error> {
        let (progress, origin) = (Progress::new("settling", self.settle), self.guess.clone());
        let mut motion = self.collocation.motion(0.0, &self.guess, self.period);
        for _ in 0..self.settle {
            self.guess = motion.advance(self.period)?;
            motion.restart(0.0, &self.guess);
            motion.integrator.taken = 0;
            progress.advance(1);
        }
        if self.settle > 0 {
            self.take_back_turns(&origin);
        }
        Ok(())
    }

    /// Takes back the laps of a rotation, since large angles have few digits.
    fn take_back_turns(&mut self, origin: &[f64]) {
        let Self { collocation, guess, period, turns, .. } = &*self;
        let search = Search { collocation, state: guess, period: *period, turns: turns.as_deref() };
        let Ok(Lap { shift, .. }) = search.lap() else { return };
        if let Some(i) = shift.iter().position(|&turn| turn != 0.0) {
            let laps = ((guess[i] - origin[i]) / shift[i]).round();
            self.guess.iter_mut().zip(&shift).for_each(|(x, turn)| *x -= laps * turn);
        }
    }
}
