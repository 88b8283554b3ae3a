//! Orbit diagrams: the settled motion's section against a parameter.

use super::sampling::{Cut, Run, Sampled, Sampler, sampling_options};
use super::section::SectionPoints;
use crate::continuation::Range;
use crate::model::{Fixed, Size};
use crate::ode::run::Direction;
use crate::progress::Progress;
use crate::settings::{debug_summary, options, require_count, require_positive, require_transient};
use crate::table::Table;
use crate::{Error, Interrupted, Real, State, finished, threads};

/// The settings of [`Orbits::orbit_diagram`](super::Orbits::orbit_diagram).
///
/// Each run starts at `t = 0`. By default it takes a point in each `period` of the model.
#[must_use = "nothing is computed until `run`"]
pub struct OrbitSweep<'a, R, const N: usize> {
    pub(super) sampler: Sampler<'a, R>,
    range: Result<Range, Error>,
    pub(super) start: Vec<f64>,
    samples: usize,
    transient: Option<f64>,
    duration: Option<f64>,
    carry: bool,
}

debug_summary!([R, const N: usize] OrbitSweep<'_, R, N>);

/// The points of a section for each value of a parameter, in order from `from` to `to`.
#[derive(Clone, Debug)]
pub struct OrbitDiagram<R, const N: usize> {
    pub(super) points: SectionPoints,
    pub(super) name: &'static str,
    /// The parameter of each run.
    pub(super) values: Vec<f64>,
    parameters: Vec<R>,
    states: Vec<State<R, N>>,
}

impl<'a, R: Real, const N: usize> OrbitSweep<'a, R, N> {
    pub(super) fn new(sampler: Sampler<'a, R>, range: Result<Range, Error>) -> Self {
        let (start, transient, duration) =
            (vec![0.0; 2 * sampler.tangent.field.system.size()], None, None);
        Self { sampler, range, start, samples: 401, transient, duration, carry: false }
    }

    options! {
        /// Sets the start of each run. By default it is at rest, with every coordinate 0.
        start(state: State<R, N>) => start = state.widened();
        /// Starts each run where the one before ended, as when a knob is turned slowly.
        ///
        /// This keeps to one attractor while it lasts, and shows hysteresis. It uses one thread.
        carry_state() => carry = true;
        /// Sets the number of values of the parameter, ends included, 401 by default.
        samples(count: usize) => samples = count;
        /// Sets the time that each run has to settle: by default 200 periods or intervals, and with
        /// an event 200 units of time.
        transient(duration: R) => transient = Some(duration.to_f64());
        /// Sets the time after the transient in which points are taken: by default 100 periods or
        /// intervals, and with an event 100 units of time.
        duration(duration: R) => duration = Some(duration.to_f64());
    }

    sampling_options!();

    /// Computes the diagram.
    ///
    /// # Errors
    ///
    /// If the parameter is unknown, there is neither a period nor an event, a setting makes no
    /// sense, or a run fails. The other runs still finish, and the error holds every point.
    pub fn run(self) -> Result<OrbitDiagram<R, N>, Interrupted<OrbitDiagram<R, N>>> {
        let (name, mut values) = (self.range.as_ref().map_or("", |range| range.name), Vec::new());
        let outcome = self.range.clone().and_then(|range| self.sample(&range, &mut values));
        let (points, failure) = SectionPoints::new(&self.sampler.tangent.field, outcome);
        let parameters = points.iter().map(|(run, _, _)| R::from_f64(values[run])).collect();
        let states = points.iter().map(|(_, _, x)| State::narrowed(x)).collect();
        finished(OrbitDiagram { points, name, values, parameters, states }, failure)
    }

    fn sample(&self, range: &Range, values: &mut Vec<f64>) -> Result<Vec<Sampled>, Error> {
        let count =
            require_count("the number of samples", self.samples, 2..=100_000, "from 2 to 1e5")?;
        require_transient(self.transient.unwrap_or(0.0), f64::INFINITY)?;
        require_positive("the duration", self.duration.unwrap_or(1.0))?;
        let threads = self.sampler.check(if self.carry { 1 } else { count })?;
        *values = range.values(count);
        let progress = Progress::new("orbit diagram", count);
        let run = |index: usize, start: &[f64]| {
            let field = &mut self.sampler.tangent.field.clone();
            field.set(range.parameter, values[index]);
            // A bad period is reported by the run.
            let unit = self.sampler.interval(field).ok().flatten().unwrap_or(1.0);
            let begin = self.transient.unwrap_or(200.0 * unit);
            let to = begin + self.duration.unwrap_or(100.0 * unit);
            let samples =
                self.sampler.sample(Run { field, start, from: 0.0, begin, to, report: &|_| {} });
            progress.advance(1);
            samples
        };
        if !self.carry {
            return Ok(threads::map(threads, 0..count, &|index| run(index, &self.start)));
        }
        let mut start = self.start.clone();
        let carried = |index| {
            let samples = run(index, &start);
            if samples.failure.is_none() {
                start.clone_from(&samples.end);
            }
            samples
        };
        Ok((0..count).map(carried).collect())
    }
}

impl<R: Real, const N: usize> OrbitDiagram<R, N> {
    /// The value of the parameter at each point.
    pub fn parameters(&self) -> &[R] {
        &self.parameters
    }

    /// The state at each point. Angles are not wrapped.
    pub fn states(&self) -> &[State<R, N>] {
        &self.states
    }

    /// A row for each point: `parameter`, `t`, the coordinates and their rates.
    pub fn table(&self) -> Table {
        self.points.table("parameter", &|run| self.values[run])
    }
}
