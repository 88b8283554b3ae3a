//! Runs, with their events and their control laws.

use std::sync::Arc;

use pendulum_loaded::runtime::__evaluate::Steps;
use pendulum_loaded::runtime::integrate::Direction;
use pendulum_loaded::{Control, Expression, Method, Reset, Run, Simulation, directed, direction};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{Given, Numbers, Object, halves, objects, state, vector};
use crate::error::{Fallible, bad_argument, finish};
use crate::figure::{Animation, Figure, figure};
use crate::model::Model;
use crate::table::Table;
use crate::work::{call_back, long};

#[pymethods]
impl Model {
    /// Integrates from `q` and `v` over `span = (start, end)`.
    ///
    /// Each of the `events` is an expression or an `Event`. `method` is "auto", "dop853", "radau" or
    /// "taylor", or with a `step` "rk4" or "gauss_legendre". With `control=(period, law)`, `law(t, q, v)`
    /// gives a dict of parameters that hold until its next call.
    #[pyo3(signature = (
        q, v, span, *, events=None, control=None, track_energy=false, method=None, step=None, tolerance=None,
        absolute_tolerance=None, first_step=None, max_step=None, max_steps=None
    ))]
    fn simulate(
        &self,
        py: Python<'_>,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        span: [f64; 2],
        events: Option<Vec<GivenEvent>>,
        control: Option<(f64, Object)>,
        track_energy: bool,
        method: Option<&str>,
        step: Option<f64>,
        tolerance: Option<f64>,
        absolute_tolerance: Option<f64>,
        first_step: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Py<Trajectory>> {
        let (model, start) = (&self.0, state(&self.0, q, v)?);
        let run = long(py, || {
            let simulation = Simulation {
                start,
                span,
                method: Method::named(method, step)?,
                steps: steps(tolerance, absolute_tolerance, first_step, max_step, max_steps),
                events: events
                    .iter()
                    .flatten()
                    .map(|event| event.compile(model))
                    .collect::<Fallible<_>>()?,
                control: control.as_ref().map(|control| controlling(model, control)),
                track_energy,
            };
            Ok(model.simulate(simulation)?.with_progress().run())
        })?;
        let failure = run.ending.failure.clone();
        finish(py, Trajectory::new(py, model.size(), run)?, failure)
    }
}

record! {
    /// The zeros of an expression in the model's language, such as "l1.angle - 1".
    ///
    /// `direction` is "either", "rising" or "falling". With `stop` the run ends at the first zero.
    /// `reset(t, q, v)` gives the `(q, v)` from which the run goes on.
    Event {
        expression: String,
        direction: String,
        stop: bool,
        reset: Option<Object>,
    }
}

record! {
    /// One crossing of an event.
    Hit {
        t: f64,
        q: Object,
        v: Object,
        /// Its index among the run's events.
        event: usize,
        /// "rising" or "falling".
        direction: &'static str,
    }
}

record! {
    /// The work that a run did.
    Statistics {
        steps: usize,
        rejected_steps: usize,
        stiff_steps: usize,
        switches: usize,
        evaluations: usize,
        jacobians: usize,
        factorizations: usize,
    }
}

record! {
    /// Where the energy of a run went. `residual` is what the works leave unexplained.
    EnergyBalance {
        start: f64,
        end: f64,
        load_work: f64,
        support_work: f64,
        parameter_work: f64,
        impact_work: f64,
        reset_work: f64,
        residual: f64,
    }
}

record! {
    /// A finished run.
    Trajectory {
        /// The start, and the end of each step. The time of a jump stands twice.
        t: Object,
        /// The coordinates, with the shape (coordinates, times).
        q: Object,
        /// Their rates.
        v: Object,
        /// The crossings of all events, in order.
        events: Vec<Py<Hit>>,
        /// The index of the event that ended it, if one did.
        stopped_by: Option<usize>,
        statistics: Py<Statistics>,
        /// There is one with `track_energy=True`.
        energy_balance: Option<Py<EnergyBalance>>,
        ; run: Arc<Run>, size: usize,
    }
}

methods! {
    Hit {}
    Statistics {}
    EnergyBalance {}
    Event {
        #[new]
        #[pyo3(signature = (expression, direction="either", *, stop=false, reset=None))]
        fn new(expression: String, direction: &str, stop: bool, reset: Option<Object>) -> Fallible<Self> {
            self::direction(direction)?;
            if stop && reset.is_some() {
                return Err(bad_argument("an event either stops the run or resets it"));
            }
            Ok(Self { expression, direction: direction.into(), stop, reset })
        }
    }
    Trajectory {
        /// `(q, v)` at a time or an array of times, about as accurate as the steps.
        fn at(&self, py: Python<'_>, t: Given<'_>) -> Fallible<(Object, Object)> {
            let Numbers { shape, values } = Numbers::of(&t)?;
            let work = || Ok(values.iter().map(|&t| self.run.at(t)).collect::<Result<Vec<_>, _>>()?);
            let states = if values.len() > 100 { long(py, work) } else { work() }?;
            Ok(halves(py, self.size, &shape, &states)?)
        }

        /// `t`, the coordinates, their rates and each controlled parameter, at the steps or at even times.
        ///
        /// `links` adds each link's tip, its velocity and its hinge force.
        #[pyo3(signature = (every=None, *, links=false))]
        fn table(&self, py: Python<'_>, every: Option<f64>, links: bool) -> Fallible<Table> {
            long(py, || Ok(Table(self.run.table(every, links)?)))
        }

        /// The coordinates over time.
        fn plot(&self, py: Python<'_>) -> Fallible<Figure> {
            figure(py, || Ok(self.run.plot()))
        }

        /// The rate of one coordinate against its value.
        fn plot_phase(&self, py: Python<'_>, coordinate: &str) -> Fallible<Figure> {
            figure(py, || self.run.plot_phase(coordinate))
        }

        /// The energies over time.
        fn plot_energy(&self, py: Python<'_>) -> Fallible<Figure> {
            figure(py, || self.run.plot_energy())
        }

        /// A film that lasts `duration` seconds. The free ends leave trails of `trail` in the model's time.
        #[pyo3(signature = (*, title=None, frames=None, duration=None, trail=None, size=None, forces=true))]
        fn animate(
            &self,
            title: Option<String>,
            frames: Option<usize>,
            duration: Option<f64>,
            trail: Option<f64>,
            size: Option<(u32, u32)>,
            forces: bool,
        ) -> Animation {
            Animation { run: Arc::clone(&self.run), title, frames, duration, trail, size, forces }
        }
    }
}

impl Trajectory {
    pub fn new(py: Python<'_>, size: usize, run: Run) -> Fallible<Self> {
        let (q, v) = halves(py, size, &[run.times().len()], run.states())?;
        let hit = |(t, event, direction, y): (f64, usize, Direction, &[f64])| {
            let [q, v] = [&y[..size], &y[size..]].map(|half| vector(py, half.iter().copied()));
            Hit {
                t,
                q,
                v,
                event,
                direction: if direction == Direction::Rising { "rising" } else { "falling" },
            }
        };
        let work = run.ending.statistics;
        let statistics = Statistics {
            steps: work.steps,
            rejected_steps: work.rejected_steps,
            stiff_steps: work.stiff_steps,
            switches: work.switches,
            evaluations: work.evaluations,
            jacobians: work.jacobians,
            factorizations: work.factorizations,
        };
        let balance = run.ending.energy_balance.map(|balance| EnergyBalance {
            start: balance.start,
            end: balance.end,
            load_work: balance.load_work,
            support_work: balance.support_work,
            parameter_work: balance.parameter_work,
            impact_work: balance.impact_work,
            reset_work: balance.reset_work,
            residual: balance.residual(),
        });
        Ok(Self {
            t: vector(py, run.times().iter().copied()),
            q,
            v,
            events: objects(py, run.events().map(hit))?,
            stopped_by: run.ending.stopped_by,
            statistics: Py::new(py, statistics)?,
            energy_balance: objects(py, balance)?.pop(),
            run: Arc::new(run),
            size,
        })
    }
}

/// An event, or only its expression.
#[derive(FromPyObject)]
pub enum GivenEvent {
    Expression(String),
    Event(Py<Event>),
}

impl GivenEvent {
    pub fn compile<'a>(
        &'a self,
        model: &'a pendulum_loaded::Model,
    ) -> Fallible<pendulum_loaded::Event<'a>> {
        let (text, way, stops, reset) = match self {
            Self::Expression(text) => (text, "either", false, None),
            Self::Event(event) => {
                let Event { expression, direction, stop, reset } = event.get();
                (expression, direction.as_str(), *stop, reset.as_ref())
            }
        };
        let (direction, text) = directed(text, way)?;
        let (expression, reset) =
            (model.expression("event", text)?, reset.map(|reset| resetting(model, reset)));
        Ok(pendulum_loaded::Event { expression, direction, stops, reset })
    }

    /// As the place of a section, which may have an interval instead.
    pub fn cut(
        given: Option<&Self>,
        every: Option<f64>,
        model: &pendulum_loaded::Model,
    ) -> Fallible<Option<(Direction, Expression)>> {
        let Some(event) = given.map(|event| event.compile(model)).transpose()? else {
            return Ok(None);
        };
        if every.is_some() {
            return Err(bad_argument(
                "a section takes its points either at an `event` or `every` interval",
            ));
        }
        if event.stops || event.reset.is_some() {
            return Err(bad_argument("the event of a section neither stops nor resets"));
        }
        Ok(Some((event.direction, event.expression)))
    }
}

fn call<'py>(py: Python<'py>, function: &Object, t: f64, y: &[f64]) -> PyResult<Given<'py>> {
    let (q, v) = y.split_at(y.len() / 2);
    function.bind(py).call1((t, vector(py, q.iter().copied()), vector(py, v.iter().copied())))
}

fn resetting<'a>(model: &'a pendulum_loaded::Model, function: &'a Object) -> Reset<'a> {
    Box::new(move |t, y| {
        let next = call_back(|py| {
            let pair = call(py, function, t, y)?.extract::<[Given<'_>; 2]>();
            let [q, v] = pair.map_err(|_| bad_argument("`reset` must return the pair (q, v)"))?;
            state(model, Some(q), Some(v))
        });
        y.copy_from_slice(&next);
    })
}

pub fn controlling<'a>(
    model: &'a pendulum_loaded::Model,
    (period, law): &'a (f64, Object),
) -> Control<'a> {
    let law = move |t, y: &[f64], parameters: &mut [f64]| {
        call_back(|py| {
            let values = call(py, law, t, y)?.cast_into::<PyDict>();
            for (name, value) in values
                .map_err(|_| bad_argument("a control law must return a dict of parameters"))?
            {
                let name = name.extract::<String>()?;
                let [value] = Numbers::of(&value)?.values[..] else {
                    return Err(bad_argument(format!(
                        "a control law must give one number for `{name}`"
                    )));
                };
                parameters[model.description().parameter_index(&name)?] = value;
            }
            Ok(())
        });
    };
    (*period, Box::new(law))
}

pub fn steps(
    tolerance: Option<f64>,
    absolute_tolerance: Option<f64>,
    first_step: Option<f64>,
    max_step: Option<f64>,
    max_steps: Option<usize>,
) -> Steps<f64> {
    let tolerance = tolerance.unwrap_or(Steps::default().tolerance);
    Steps { tolerance, absolute_tolerance, first_step, max_step, max_steps }
}
