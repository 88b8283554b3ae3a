//! Cuts a simulation at even times or at an event.

use crate::model::{Instance, Kernels, widened};
use crate::numerics::Vector;
use crate::ode::run::{Action, Direction, Integration, Plan};
use crate::ode::{Integrator, Method};
use crate::settings::{Steps, require, require_positive};
use crate::variations::{Motion, TangentField, Variational, VectorField};
use crate::{Error, Real, threads};

const TASK: &str = "take a Poincaré section";
/// The most points at even times in one run.
const MOST_POINTS: f64 = 1e7;
/// The tolerance of `simulate` is partly absolute, and so too loose for natural scales below this.
const SMALL: f64 = 0.03;

/// A function of the parameters, the time and the state.
pub type Function<'a, R> = dyn Fn(&[R], R, &[R]) -> R + Sync + 'a;

/// Where a run is sampled.
pub enum Cut<'a, R> {
    /// Once in each `period` of the model.
    Period,
    Every(f64),
    Event(Direction, Box<Function<'a, R>>),
}

/// One run to sample. Times between `from` and `begin` are left out.
pub struct Run<'a> {
    pub field: &'a VectorField,
    pub start: &'a [f64],
    pub from: f64,
    pub begin: f64,
    pub to: f64,
    /// Is told each time that the run reaches.
    pub report: &'a dyn Fn(f64),
}

impl Run<'_> {
    /// Reports a time that the run has reached, and says whether it gives a point.
    fn takes(&self, t: f64, is_on_cut: bool) -> bool {
        (self.report)(t);
        is_on_cut && (t >= self.begin) == (self.to >= self.from)
    }
}

/// What one run gave.
#[derive(Default)]
pub struct Sampled {
    /// A time and a state for each point.
    pub rows: Vec<f64>,
    /// The last state.
    pub end: Vec<f64>,
    pub failure: Option<Error>,
}

/// Starts the model's default method, from the parameters, the time and the state.
type Launch<R> = dyn Fn(&[R], R, &[R], Steps<R>) -> Box<dyn Integration<R>> + Sync;

/// Runs a model in its own float, as `simulate` does, unless its scales are too small for that.
pub struct Sampler<'a, R> {
    pub tangent: TangentField,
    pub cut: Cut<'a, R>,
    pub steps: Steps<R>,
    pub threads: Option<usize>,
    launch: Box<Launch<R>>,
}

impl<R: Real> Sampler<'_, R> {
    pub fn new<K: Method<R> + Default + 'static>(model: &Instance<impl Kernels<Real = R>>) -> Self {
        let (tangent, kernels) = (TangentField::new(model), model.kernels.clone());
        let launch: Box<Launch<R>> = Box::new(move |parameters, t, y, steps| {
            let model = Instance::new(kernels.clone(), parameters);
            Box::new(Integrator::of(&model, K::default(), t, y, steps))
        });
        Self { tangent, cut: Cut::Period, steps: Steps::default(), threads: None, launch }
    }

    /// Checks the settings, and gives the number of threads for so many independent runs.
    pub fn check(&self, runs: usize) -> Result<usize, Error> {
        let threads = threads::count(self.threads, runs)?;
        if matches!(self.cut, Cut::Period) && self.tangent.field.period().is_none() {
            let reason = "the model states no `period`, so say where with an event or `every`";
            return Err(Error::cannot(TASK, reason));
        }
        Ok(threads)
    }

    /// The time between points, unless they come from an event.
    pub fn interval(&self, field: &VectorField) -> Result<Option<f64>, Error> {
        let (setting, interval) = match self.cut {
            Cut::Period => ("the model's `period`", field.period()),
            Cut::Every(interval) => ("the interval", Some(interval)),
            Cut::Event(..) => return Ok(None),
        };
        interval.map(|interval| require_positive(setting, interval)).transpose()
    }

    pub fn sample(&self, run: Run) -> Sampled {
        let mut rows = Vec::new();
        match self.fill(run, &mut rows) {
            Ok(end) => Sampled { rows, end, failure: None },
            Err(error) => Sampled { rows, end: Vec::new(), failure: Some(error) },
        }
    }

    fn fill(&self, mut run: Run, rows: &mut Vec<f64>) -> Result<Vec<f64>, Error> {
        run.field.check(run.from, run.start)?;
        let interval = self.interval(run.field)?;
        if let Some(interval) = interval {
            let step = interval.copysign(run.to - run.from);
            // A time that misses the grid only by rounding, in `f32` too, is on it.
            let [first, last] = [run.begin, run.to].map(|t| (t - run.from) / step);
            let (first, last) = ((first * (1.0 - 2e-7)).ceil(), (last * (1.0 + 2e-7)).floor());
            let count = last - first;
            require(count <= MOST_POINTS, "the number of points", count, "1e7 at most")?;
            (run.begin, run.to) = (run.from + (first - 0.5) * step, run.from + last * step);
        }
        let units = run.field.units(run.field.rate(run.from, run.start));
        if units.min() < SMALL && !run.field.system.description.may_jump() {
            return self.fill_in_natural_units(&run, interval, &units, rows);
        }
        let [parameters, start] = [&run.field.system.parameters, run.start].map(narrowed);
        let mut source = (self.launch)(&parameters, R::from_f64(run.from), &start, self.steps);
        let mut plan = Plan::new(R::from_f64(run.to));
        if let Cut::Event(direction, function) = &self.cut {
            plan.watch(*direction, Action::Record, |t, y| function(&parameters, t, y));
        }
        let ending = plan.stream(&mut *source, interval.map(R::from_f64), &mut |t, y, event| {
            if run.takes(t.to_f64(), interval.is_some() || event.is_some()) {
                rows.extend([t].iter().chain(y).map(|value| value.to_f64()));
            }
        });
        ending.failure.map_or(Ok(widened(&ending.y)), Err)
    }

    /// As a Lyapunov run is integrated, in `f64`.
    fn fill_in_natural_units(
        &self,
        run: &Run,
        interval: Option<f64>,
        units: &Vector,
        rows: &mut Vec<f64>,
    ) -> Result<Vec<f64>, Error> {
        self.steps.check(None)?;
        let Steps { tolerance, max_step, max_steps, .. } = self.steps;
        let steps = Steps {
            max_step: max_step.map(R::to_f64),
            max_steps,
            ..Steps::new(tolerance.to_f64())
        };
        let mut tangent = self.tangent.clone();
        tangent.field.clone_from(run.field);
        let system = Variational::new(&tangent, units, 0);
        let units = system.units.clone();
        let physical =
            |y: &[f64]| y.iter().zip(&units).map(|(x, unit)| x * unit).collect::<Vec<_>>();
        let parameters = narrowed(&run.field.system.parameters);
        let mut plan = Plan::new(run.to);
        if let Cut::Event(direction, function) = &self.cut {
            let function = |t, y: &[f64]| {
                function(&parameters, R::from_f64(t), &narrowed(&physical(y))).to_f64()
            };
            plan.watch(*direction, Action::Record, function);
        }
        let source = &mut Motion::new(system, run.from, run.start, steps);
        let ending = plan.stream(source, interval, &mut |t, y, event| {
            if run.takes(t, interval.is_some() || event.is_some()) {
                rows.extend([t].into_iter().chain(physical(y)));
            }
        });
        ending.failure.map_or(Ok(physical(&ending.y)), Err)
    }
}

fn narrowed<R: Real>(values: &[f64]) -> Vec<R> {
    values.iter().copied().map(R::from_f64).collect()
}

/// The options that sections and orbit diagrams share, for a builder with a `sampler`.
macro_rules! sampling_options {
    () => {
        crate::settings::options! {
            /// Takes a point each time that `function` crosses zero in this direction.
            event_when(direction: Direction, function: impl Fn(R, &State<R, N>) -> R + Sync + 'a) =>
                sampler.cut = Cut::Event(direction, Box::new(move |_, t, y| function(t, &Fixed::state(y))));
            /// Takes a point at the start and after each `interval`, in place of the model's `period`.
            every(interval: R) => sampler.cut = Cut::Every(interval.to_f64());
            /// Sets the [tolerance](crate::integrate::Simulation::tolerance) of each run.
            tolerance(tolerance: R) => sampler.steps.tolerance = tolerance;
            /// Sets the longest step of the integration.
            max_step(length: R) => sampler.steps.max_step = Some(length);
            /// Sets the most steps in each run, 100 million by default.
            max_steps(steps: usize) => sampler.steps.max_steps = Some(steps);
            /// Sets the most threads that share the runs, which does not change the result. By
            /// default all cores work. Without the `parallel` feature there is one.
            threads(count: usize) => sampler.threads = Some(count);
        }
    };
}
pub(super) use sampling_options;
