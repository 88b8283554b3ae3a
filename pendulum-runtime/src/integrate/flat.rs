//! Runs of a model whose size is known at run time.

use super::samples::Sampled;
use super::{Direction, Method};
use crate::Error;
use crate::compiled::links;
use crate::model::{Dynamic, Instance, Kernels};
use crate::ode::run::{Ending, Integration, Observer, Plan, Record, replay};
use crate::ode::{Integrator, Step};
use crate::plot::{Animation, Figure};
use crate::progress::Progress;
use crate::settings::Steps;
use crate::table::Table;

type Replay = Box<dyn Fn(&[f64], Step<'_, f64>, f64) -> Vec<f64> + Send + Sync>;

/// A run that is about to start.
pub struct Runner<'a, E> {
    kernels: E,
    integrator: Box<dyn Integration<f64>>,
    replay: Replay,
    plan: Plan<'a, f64>,
}

/// What [`Trajectory`](super::Trajectory) is for a size that is known at compile time.
pub struct Run<E> {
    kernels: E,
    record: Record<f64, Dynamic, Replay>,
    pub ending: Ending<f64>,
}

impl<'a, E: Kernels<Real = f64, Size = Dynamic>> Runner<'a, E> {
    pub fn new<K: Method<f64> + 'static>(
        model: &Instance<E>,
        method: K,
        (t, y): (f64, &[f64]),
        settings: Steps<f64>,
        plan: Plan<'a, f64>,
    ) -> Self {
        let (mut integrator, kernels) =
            (Integrator::of(model, method, t, y, settings), model.kernels.clone());
        integrator.shift_clock(plan.to);
        let replay: Replay = Box::new(move |p, step, tolerance| {
            replay::<_, _, K>(kernels.clone(), p, step, tolerance)
        });
        Self { kernels: model.kernels.clone(), integrator: Box::new(integrator), replay, plan }
    }

    /// Shows a bar on a terminal.
    pub fn with_progress(mut self) -> Self {
        const PARTS: usize = 1000;
        let (from, progress) = (self.integrator.last_step().to, Progress::new("run", PARTS));
        let (part, mut shown) = ((self.plan.to - from) / PARTS as f64, 0.0);
        self.plan.report = Some(Box::new(move |t| {
            while shown + 1.0 <= (t - from) / part && shown < PARTS as f64 {
                shown += 1.0;
                progress.advance(1);
            }
        }));
        self
    }

    pub fn run(mut self) -> Run<E> {
        let (record, ending) = self.plan.record(&mut *self.integrator, self.replay);
        Run { kernels: self.kernels, record, ending }
    }

    pub fn stream(mut self, interval: Option<f64>, observer: Observer<'_, f64>) -> Ending<f64> {
        self.plan.stream(&mut *self.integrator, interval, observer)
    }
}

impl<E: Kernels<Real = f64, Size = Dynamic>> Run<E> {
    pub fn times(&self) -> &[f64] {
        &self.record.times
    }

    pub fn states(&self) -> &[Vec<f64>] {
        &self.record.states
    }

    /// The time, the event, the direction and the state of each crossing.
    pub fn events(&self) -> impl Iterator<Item = (f64, usize, Direction, &[f64])> {
        self.record.events.iter().map(|(one, y)| (one.t, one.event, one.direction, y.as_slice()))
    }

    pub fn at(&self, t: f64) -> Result<Vec<f64>, Error> {
        self.record.at(t)
    }

    /// With a row for each step, or else for each `interval`.
    pub fn table(&self, interval: Option<f64>, with_links: bool) -> Result<Table, Error> {
        let steps = || Ok((self.times().to_vec(), self.states().to_vec()));
        let rows = interval.map_or_else(steps, |interval| self.record.sample(interval))?;
        table(&self.kernels, &Sampled::new(&self.record, rows), with_links)
    }

    pub fn plot(&self) -> Figure {
        self.record.plot()
    }

    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        self.record.plot_phase(coordinate)
    }

    pub fn plot_energy(&self) -> Result<Figure, Error> {
        self.record.plot_energy(&self.kernels)
    }

    pub fn animate(&self) -> Animation<'_> {
        self.record.animate(self.kernels.clone())
    }
}

impl<E: Kernels<Real = f64, Size = Dynamic>> Instance<E> {
    /// The rows of a run's table for these states.
    pub fn table(
        &self,
        times: Vec<f64>,
        states: Vec<Vec<f64>>,
        with_links: bool,
    ) -> Result<Table, Error> {
        table(&self.kernels, &Sampled::of(self, times, states), with_links)
    }

    /// These three write an `[x, y]` for each link.
    pub fn positions(&self, t: f64, y: &[f64], out: &mut [f64]) {
        links::positions(&self.kernels, self.at(t, y), out.as_chunks_mut().0);
    }

    pub fn velocities(&self, t: f64, y: &[f64], out: &mut [f64]) {
        links::velocities(&self.kernels, self.at(t, y), out.as_chunks_mut().0);
    }

    pub fn hinge_forces(&self, t: f64, y: &[f64], out: &mut [f64]) {
        let free = |a: &mut [f64]| self.accelerations(t, y, a);
        links::hinge_forces(&self.kernels, (self.parameters(), t, y), free, out.as_chunks_mut().0);
    }
}

fn table(
    kernels: &impl Kernels<Real = f64, Size = Dynamic>,
    rows: &Sampled<f64, Vec<f64>>,
    with_links: bool,
) -> Result<Table, Error> {
    if with_links { rows.table_with_links(kernels) } else { Ok(rows.table::<Dynamic>()) }
}
