//! The record of a run.

use alloc::vec::Vec;

use super::samples::{Sampled, Samples, table};
use super::{EnergyBalance, Hit, Statistics, Summary};
use crate::model::{Description, Fixed};
use crate::ode::Step;
use crate::ode::run::{Crossing, Record, Sink};
use crate::settings::{debug_summary, require, require_finite};
use crate::table::Table;
use crate::{Equations, Error, Model, Real, State};

pub type Replay<R> = fn(&[R], Step<'_, R>, R) -> Vec<R>;

/// A finished run: its steps, the motion between them, and its events.
///
/// It holds a copy of the parameters, and does not borrow the model.
#[derive(Clone)]
pub struct Trajectory<R, const N: usize> {
    pub(crate) record: Record<R, Fixed<N>, Replay<R>>,
    hits: Vec<Hit<R, N>>,
    summary: Summary<R, N>,
}

impl<R: Real, const N: usize> Trajectory<R, N> {
    pub(super) fn new(mut record: Record<R, Fixed<N>, Replay<R>>, summary: Summary<R, N>) -> Self {
        let events = core::mem::take(&mut record.events).into_iter();
        let hit =
            |(Crossing { t, event, direction, .. }, state)| Hit { t, state, event, direction };
        Self { record, hits: events.map(hit).collect(), summary }
    }

    /// A motion of your own, such as a plan or a measurement, to plot, animate or tabulate like a run.
    ///
    /// Between two times the state is interpolated linearly. The parameters are those of `model`.
    ///
    /// # Errors
    ///
    /// Unless there is one state for each of one or more times, all numbers are finite, and the
    /// times rise or fall throughout. A time may stand twice, where the state jumps.
    pub fn from_states<M: Model<N, Real = R>>(
        model: &M,
        times: &[R],
        states: &[State<R, N>],
    ) -> Result<Self, Error> {
        let count = R::from_usize(states.len());
        require(times.len() == states.len(), "the number of states", count, "that of the times")?;
        let (Some(&t), Some(&state)) = (times.last(), states.last()) else {
            return Err(Error::cannot("make a trajectory", "there are no states"));
        };
        let line: Replay<R> = |_, Step { start, end, .. }, _| {
            start
                .iter()
                .copied()
                .chain(start.iter().zip(end).map(|(&from, &to)| to - from))
                .collect()
        };
        let (description, mut before) = (M::Equations::DESCRIPTION, times[0]);
        times.iter().try_for_each(|&time| require_finite("a time", time).map(drop))?;
        for (&time, state) in times.iter().zip(states) {
            let is_in_order = if times[0] <= t { before <= time } else { time <= before };
            require(is_in_order, "a time", time, "in order with those before it")?;
            description.check_finite("position", time, &state.q)?;
            description.check_finite("rate", time, &state.v)?;
            before = time;
        }
        let mut record = Record::new(description, line);
        (record.times, record.states) = (times.to_vec(), states.to_vec());
        record.parameters(times[0], model.parameters().as_ref());
        let statistics = Statistics::default();
        Ok(Self::new(
            record,
            Summary { t, state, stopped_by: None, statistics, energy_balance: None },
        ))
    }

    /// Gives a parameter of [such a motion](Self::from_states) a value from each of its times on.
    /// That for the last time may be left out. A force is then drawn as it was applied.
    ///
    /// # Errors
    ///
    /// If the model has no such parameter, a value is not finite, there are too many or too few, or
    /// this is the record of a run, whose steps depend on the parameters that it had.
    pub fn with_input(mut self, name: &str, values: &[R]) -> Result<Self, Error> {
        if self.summary.statistics != Statistics::default() {
            return Err(Error::cannot("set the input", "a run keeps the parameters that it had"));
        }
        let (index, times) = (self.description().parameter_index(name)?, self.times().len());
        let fits = !values.is_empty() && (values.len() == times || values.len() + 1 == times);
        require(
            fits,
            "the number of values",
            R::from_usize(values.len()),
            "that of the times, or one less",
        )?;
        values.iter().try_for_each(|&value| require_finite("an input", value).map(drop))?;
        self.record.hold(index, values);
        Ok(self)
    }

    /// The time at which the run started.
    pub fn start_time(&self) -> R {
        self.times().first().copied().unwrap_or(self.summary.t)
    }

    /// The time that the run reached: the one asked for, or that of a stop or a failure.
    pub fn end_time(&self) -> R {
        self.summary.t
    }

    /// The state at [`start_time`](Self::start_time).
    pub fn first(&self) -> State<R, N> {
        self.states().first().copied().unwrap_or(self.summary.state)
    }

    /// The state at [`end_time`](Self::end_time).
    pub fn last(&self) -> State<R, N> {
        self.summary.state
    }

    /// The start time and the end of each step. Empty if the run could not start.
    ///
    /// Where the state jumps, at an impact, a jolt or a reset, the time stands once more.
    pub fn times(&self) -> &[R] {
        &self.record.times
    }

    /// The state at each of the [`times`](Self::times).
    pub fn states(&self) -> &[State<R, N>] {
        &self.record.states
    }

    /// The crossings of all events, in the order that the run met them.
    pub fn events(&self) -> &[Hit<R, N>] {
        &self.hits
    }

    /// The event that stopped the run, as in [`Hit::event`], if one did.
    pub fn stopped_by(&self) -> Option<usize> {
        self.summary.stopped_by
    }

    /// The work that the run did.
    pub fn statistics(&self) -> Statistics {
        self.summary.statistics
    }

    /// The energy balance, if [`track_energy`](super::Simulation::track_energy) asked for it.
    pub fn energy_balance(&self) -> Option<EnergyBalance<R>> {
        self.summary.energy_balance
    }

    /// The names of the coordinates.
    pub fn coordinate_names(&self) -> &'static [&'static str] {
        self.description().coordinate_names
    }

    /// The names and the shape of the model.
    pub(crate) fn description(&self) -> &'static Description {
        self.record.description
    }

    /// The state at any time of the run, about as accurate as the steps. At a jump it is the one after.
    ///
    /// # Errors
    ///
    /// If `t` is outside the run.
    pub fn at(&self, t: R) -> Result<State<R, N>, Error> {
        self.record.at(t)
    }

    /// The parameters in force at `t`, in the order of the model's `parameter_names`.
    ///
    /// At a controller's sample, they are those that it has just set.
    ///
    /// # Errors
    ///
    /// If `t` is outside the run.
    pub fn parameters_at(&self, t: R) -> Result<&[R], Error> {
        self.record.parameters_at(t)
    }

    /// The motion at every `interval` from the start, and last exactly at the end.
    ///
    /// # Errors
    ///
    /// If `interval` is not positive, or so short that the samples would fill over 1 GiB.
    /// [`stream_every`](super::Simulation::stream_every) has no such limit.
    pub fn sample(&self, interval: R) -> Result<Samples<R, N>, Error> {
        Ok(Samples(Sampled::new(&self.record, self.record.sample(interval)?)))
    }

    /// One row for each of the [`times`](Self::times).
    ///
    /// The columns are `t`, the coordinates, their rates, and each parameter that a controller
    /// changed. They are named as in a model: `l1.angle` and `l1.rate`, `l1.bend` and
    /// `l1.bend_rate` with relative angles, `l1.extension` and `l1.extension_rate`, and `cart.x`
    /// and `cart.vx`.
    pub fn table(&self) -> Table {
        table::<R, Fixed<N>>(
            self.description(),
            self.times(),
            self.states(),
            &self.record.controls(self.times()),
        )
    }

    /// The [`table`](Self::table), and then seven columns for each link: its tip's `l1.x`, `l1.y`,
    /// `l1.vx`, `l1.vy` and `l1.speed`, and `l1.hinge_force_x` and `l1.hinge_force_y`.
    ///
    /// `model` gives only the equations: the parameters are those that the run had at each time.
    ///
    /// # Errors
    ///
    /// If the run is of another model, or has no finite hinge forces at one of its states.
    pub fn table_with_links<M: Model<N, Real = R>>(&self, model: &M) -> Result<Table, Error> {
        let rows = (self.times().to_vec(), self.states().to_vec());
        Samples(Sampled::new(&self.record, rows)).table_with_links(model)
    }
}

debug_summary!([R: Real, const N: usize] Trajectory<R, N>
    |run| start_time: run.start_time(), events: run.hits.len(), end: run.summary);
