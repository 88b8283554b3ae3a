//! A motion and its variations on the integrator, which changes its method with their stiffness.
//!
//! Studies think in columns: the state, then each variation, each as coordinates and rates. Those
//! and the times are in the model's units here, and in natural ones inside the integrator.

use super::Variational;
use crate::Error;
use crate::model::{Description, Dynamic};
use crate::numerics::{Vector, largest};
use crate::ode::run::Integration;
use crate::ode::{
    Cursor, DenseStep, Integrator, Piecewise, SecondOrder, Statistics, Step, Switching, Workspace,
};
use crate::settings::Steps;

pub type Visitor<'a> = dyn FnMut(DenseStep<'_, f64>) + 'a;

pub struct Motion<'a> {
    pub integrator: Integrator<f64, Variational<'a>, Switching<f64, Dynamic>>,
    workspace: Vec<f64>,
}

impl<'a> Motion<'a> {
    /// The settings are checked, and have a budget. Columns that are left off start as 0.
    pub fn new(system: Variational<'a>, t: f64, columns: &[f64], settings: Steps<f64>) -> Self {
        let (size, n) = (system.size(), system.description().size());
        let cursor = Cursor::new(size, t, &vec![0.0; 2 * size.0], settings);
        let integrator = Integrator::new(system, Switching::new(size, n), cursor);
        let mut motion = Self { integrator, workspace: Vec::new() };
        motion.restart(t, columns);
        motion.limit_steps(settings.longest());
        motion
    }

    pub fn limit_steps(&mut self, longest: f64) {
        self.integrator.cursor.settings.max_step = Some(longest * self.integrator.system.frequency);
    }

    pub fn time(&self) -> f64 {
        self.integrator.system.time(self.integrator.cursor.t)
    }

    pub fn columns(&self) -> Vec<f64> {
        let (state, n) =
            (&self.integrator.cursor.state, self.integrator.system.description().size());
        let blocks = state.row(0).chunks(n).zip(state.row(1).chunks(n));
        self.physical(blocks.flat_map(|(q, v)| q.iter().chain(v)))
    }

    /// States, one after another, in the model's units.
    fn physical<'b>(&self, states: impl IntoIterator<Item = &'b f64>) -> Vec<f64> {
        let units = self.integrator.system.units.iter().cycle();
        states.into_iter().zip(units).map(|(entry, unit)| entry * unit).collect()
    }

    /// Jumps to another time and other columns.
    pub fn restart(&mut self, t: f64, columns: &[f64]) {
        let Integrator { system, cursor, .. } = &mut self.integrator;
        let (n, mut y) = (system.description().size(), vec![0.0; cursor.state.len()]);
        for (k, part) in columns.chunks(n).enumerate() {
            let place = &mut y[k % 2 * cursor.size.0 + k / 2 * n..];
            (0..n).for_each(|i| place[i] = part[i] / system.units[k % 2 * n + i]);
        }
        let t = t * system.frequency;
        self.integrator.restart(t, &y);
    }

    /// Goes on with other variations of the same motion. A switch that it has just reached still counts.
    pub fn resume(&mut self, columns: &[f64]) {
        let is_fresh = self.integrator.cursor.is_fresh;
        self.restart(self.time(), columns);
        self.integrator.cursor.is_fresh = is_fresh;
    }

    /// Gives each parameter with these indices its value from now on. None of them places a link.
    pub fn set_parameters(&mut self, values: impl IntoIterator<Item = (usize, f64)>) {
        self.integrator.system.set_parameters(values);
        (self.integrator.cursor.continues, self.integrator.watch.is_settled) = (false, false);
    }

    /// The rate of change of the state, in the piece that it has come along.
    pub fn velocity(&mut self) -> Vector {
        if self.integrator.cursor.is_fresh && self.integrator.system.is_piecewise() {
            self.integrator.lock(self.integrator.cursor.t - self.integrator.ahead());
        }
        let Integrator { system, cursor, .. } = &self.integrator;
        let (n, mut a) = (system.description().size(), vec![0.0; cursor.size.0]);
        system.accelerations(cursor.t, &cursor.state, &mut a);
        Vector::from(self.physical(cursor.state.row(1)[..n].iter().chain(&a[..n])))
            * system.frequency
    }

    /// Where the next stretch starts from `state`, makes sure that a switch between the two counts once.
    pub fn hand_over(&mut self, state: &[f64]) {
        let Integrator { system, cursor, .. } = &mut self.integrator;
        let gaps = system.state(&cursor.state).into_iter().zip(state).zip(&system.units);
        let gap = largest(gaps.map(|((own, other), unit)| (own - other) / unit));
        if system.is_piecewise() && gap < 1e-6 {
            system.take_sides_of(state, cursor.t, &mut cursor.state);
        }
    }

    /// Takes one step toward `to`.
    pub fn step(&mut self, to: f64) -> Result<(), Error> {
        self.dense_step(to, &mut Vec::new())
    }

    /// Writes the integrator's state at a time within the last step, whose `terms` these are.
    pub fn interpolate(&mut self, t: f64, terms: &mut Vec<f64>, y: &mut [f64]) {
        if t == self.time() {
            return y.copy_from_slice(&self.integrator.cursor.state);
        }
        self.integrator.polynomial(&mut self.workspace, terms);
        let ends = self.integrator.cursor.step();
        DenseStep { ends, terms }.at(t * self.integrator.system.frequency, y);
    }

    /// Like [`step`](Self::step), and leaves in `terms` what it has of the dense output.
    pub fn dense_step(&mut self, to: f64, terms: &mut Vec<f64>) -> Result<(), Error> {
        let frequency = self.integrator.system.frequency;
        self.integrator.dense_step(to * frequency, &mut self.workspace, terms).map_err(
            |mut error| {
                if let Error::StepUnderflow { step, jump, .. } = &mut error {
                    *step /= frequency;
                    jump.iter_mut()
                        .for_each(|jump| jump.value *= self.acceleration_unit(jump.owner));
                }
                error
            },
        )
    }

    fn acceleration_unit(&self, coordinate: Option<&str>) -> f64 {
        let system = &self.integrator.system;
        let index = coordinate.and_then(|name| system.description().coordinate_index(name).ok());
        system.units[index.unwrap_or(0)] * system.frequency * system.frequency
    }

    /// Integrates to `to`, and gives the columns there.
    pub fn advance(&mut self, to: f64) -> Result<Vec<f64>, Error> {
        while self.time() != to {
            self.step(to)?;
        }
        Ok(self.columns())
    }

    /// The states of a motion without variations at these times, which lead away from 0.
    pub fn states_at(&mut self, times: &[f64]) -> Result<Vec<Vector>, Error> {
        let end = times[times.len() - 1];
        let (mut states, mut times) = (Vec::new(), times.iter().peekable());
        self.follow(end, &mut |step| {
            while let Some(&t) = times.next_if(|t| t.abs() <= step.ends.to.abs()) {
                let mut state = Vector::zeros(step.ends.end.len());
                step.at(t, state.as_mut_slice());
                states.push(state);
            }
        })?;
        Ok(states)
    }

    /// Integrates a motion without variations to `to`, and shows each step to `visit`.
    pub fn follow(&mut self, to: f64, visit: &mut Visitor<'_>) -> Result<(), Error> {
        let mut terms = Vec::new();
        while self.time() != to {
            let from = self.time();
            self.dense_step(to, &mut terms)?;
            self.integrator.polynomial(&mut self.workspace, &mut terms);
            let Step { start, end, .. } = self.integrator.cursor.step();
            let [start, end, terms] = &[start, end, &terms].map(|states| self.physical(states));
            visit(DenseStep { ends: Step { from, to: self.time(), start, end }, terms });
        }
        Ok(())
    }
}

/// A run whose times are the model's, and whose states are in natural units.
impl Integration<f64> for Motion<'_> {
    fn last_step(&self) -> Step<'_, f64> {
        let (system, step) = (&self.integrator.system, self.integrator.cursor.step());
        Step { from: system.time(step.from), to: system.time(step.to), ..step }
    }

    fn statistics(&self) -> Statistics {
        self.integrator.cursor.statistics
    }

    fn settings(&mut self) -> &mut Steps<f64> {
        &mut self.integrator.cursor.settings
    }

    fn description(&self) -> &'static Description {
        self.integrator.system.description()
    }

    fn check(&mut self) -> Result<(), Error> {
        self.integrator.check()
    }

    fn step(
        &mut self,
        limit: f64,
        _: &mut dyn Workspace<f64>,
        terms: &mut Vec<f64>,
    ) -> Result<bool, Error> {
        self.dense_step(limit, terms).map(|()| false)
    }

    fn polynomial(&mut self, _: &mut dyn Workspace<f64>, terms: &mut Vec<f64>) {
        self.integrator.polynomial(&mut self.workspace, terms);
    }
}
