//! Poincaré sections.

use core::cell::Cell;

use super::sampling::{Cut, Run, Sampled, Sampler, sampling_options};
use crate::model::{Description, Fixed, Size};
use crate::ode::run::Direction;
use crate::progress::Progress;
use crate::settings::{debug_summary, options, require_times, require_transient};
use crate::table::Table;
use crate::variations::VectorField;
use crate::{Error, Interrupted, Real, State, finished, threads};

/// The settings of [`Orbits::poincare_section`](super::Orbits::poincare_section).
#[must_use = "nothing is computed until `run`"]
pub struct Poincare<'a, R, const N: usize> {
    pub(super) sampler: Sampler<'a, R>,
    pub(super) starts: Vec<Vec<f64>>,
    from: f64,
    to: f64,
    transient: f64,
}

debug_summary!([R, const N: usize] Poincare<'_, R, N>);

/// The points of some runs, apart from the model's type.
#[derive(Clone, Debug)]
pub struct SectionPoints {
    pub description: &'static Description,
    /// For each run, a time and a state for each point.
    runs: Vec<Vec<f64>>,
    /// For each coordinate, whether a whole turn makes no difference.
    pub wraps: Vec<bool>,
    /// The natural scale of each coordinate.
    #[cfg(feature = "plot")]
    pub scales: crate::numerics::Vector,
}

/// The points at which one or more runs cross a section, run by run and in order of time.
#[derive(Clone, Debug)]
pub struct Section<R, const N: usize> {
    pub(super) points: SectionPoints,
    runs: Vec<usize>,
    times: Vec<R>,
    states: Vec<State<R, N>>,
}

impl<'a, R: Real, const N: usize> Poincare<'a, R, N> {
    pub(super) fn new(sampler: Sampler<'a, R>, start: Vec<f64>, from: f64, to: f64) -> Self {
        Self { sampler, starts: vec![start], from, to, transient: 0.0 }
    }

    /// Adds a run from each of these starts.
    pub fn also_from(mut self, starts: impl IntoIterator<Item = State<R, N>>) -> Self {
        self.starts.extend(starts.into_iter().map(|start| start.widened()));
        self
    }

    options! {
        /// Sets the time at the start of each run that gives no points, 0 by default.
        transient(duration: R) => transient = duration.to_f64();
    }

    sampling_options!();

    /// Takes the section.
    ///
    /// # Errors
    ///
    /// If there is neither a period nor an event, a setting makes no sense, or a run fails. The
    /// other runs still finish, and the error holds every point.
    pub fn run(self) -> Result<Section<R, N>, Interrupted<Section<R, N>>> {
        let (points, failure) = SectionPoints::new(&self.sampler.tangent.field, self.sample());
        finished(Section::new(points), failure)
    }

    fn sample(&self) -> Result<Vec<Sampled>, Error> {
        let Self { sampler, starts, from, to, .. } = self;
        let length = require_times(*from, *to)?;
        let begin = from + require_transient(self.transient, length)?.copysign(to - from);
        let threads = sampler.check(starts.len())?;
        let progress = Progress::new("Poincaré section", 100 * starts.len());
        let run = |index: usize| {
            let percent = Cell::new(1.0);
            let report = &|t: f64| {
                while percent.get() <= 100.0 * (t - from).abs() / length {
                    percent.set(percent.get() + 1.0);
                    progress.advance(1);
                }
            };
            let (field, start) = (&sampler.tangent.field, &starts[index]);
            sampler.sample(Run { field, start, from: *from, begin, to: *to, report })
        };
        Ok(threads::map(threads, 0..starts.len(), &run))
    }
}

impl SectionPoints {
    /// The points, and the first failure.
    pub fn new(field: &VectorField, outcome: Result<Vec<Sampled>, Error>) -> (Self, Option<Error>) {
        let (runs, failure) = match outcome {
            Ok(mut runs) => {
                let failure = runs.iter_mut().find_map(|run| run.failure.take());
                (runs.into_iter().map(|run| run.rows).collect(), failure)
            }
            Err(error) => (Vec::new(), Some(error)),
        };
        let mut points = Self {
            description: field.system.description,
            runs,
            wraps: Vec::new(),
            #[cfg(feature = "plot")]
            scales: field.system.natural_scales(),
        };
        let near = points.iter().next().map(|(_, _, x)| x);
        let wraps = |i| near.is_some_and(|near| field.wraps(near, i));
        points.wraps = (0..field.system.size()).map(wraps).collect();
        (points, failure)
    }

    /// The run, the time and the state of each point.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64, &[f64])> {
        let width = 1 + 2 * self.description.size();
        self.runs.iter().enumerate().flat_map(move |(run, rows)| {
            rows.chunks_exact(width).map(move |row| (run, row[0], &row[1..]))
        })
    }

    /// A first column that tells the runs apart, then `t` and the state.
    pub fn table(&self, name: &str, label: &dyn Fn(usize) -> f64) -> Table {
        let table = Table::new()
            .with_numbers(name, self.iter().map(|(run, _, _)| label(run)))
            .with_numbers("t", self.iter().map(|(_, t, _)| t));
        let points: Vec<_> = self.iter().collect();
        table.with_entries(self.description.columns(), &points, |point, i| point.2[i])
    }
}

impl<R: Real, const N: usize> Section<R, N> {
    fn new(points: SectionPoints) -> Self {
        Self {
            runs: points.iter().map(|(run, _, _)| run).collect(),
            times: points.iter().map(|(_, t, _)| R::from_f64(t)).collect(),
            states: points.iter().map(|(_, _, x)| State::narrowed(x)).collect(),
            points,
        }
    }

    /// The state at each point. Angles are not wrapped.
    pub fn states(&self) -> &[State<R, N>] {
        &self.states
    }

    /// The time of each point.
    pub fn times(&self) -> &[R] {
        &self.times
    }

    /// The run of each point, counting the starts from 0.
    pub fn runs(&self) -> &[usize] {
        &self.runs
    }

    /// A row for each point: `run`, `t`, the coordinates and their rates.
    pub fn table(&self) -> Table {
        self.points.table("run", &|run| run as f64)
    }
}
