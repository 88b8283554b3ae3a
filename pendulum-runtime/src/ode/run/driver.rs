//! The loop of a run. It sees the model and the method only through [`Integration`].

use alloc::{borrow::ToOwned, boxed::Box, vec::Vec};

use super::balance::{EnergyBalance, Meter};
use super::events::{Action, Crossing, Direction, EventSearch, Events, Halt, Halts};
use super::{Integration, Winding};
use crate::ode::{DenseStep, Grid, Jump, Statistics, Step};
use crate::settings::require_times;
use crate::{Error, Real};

/// What a step has brought.
pub struct StepReport<'a, R> {
    pub step: DenseStep<'a, R>,
    /// Why the state has jumped, if that is all.
    pub jump: Option<Jump>,
    /// Its events in order.
    pub crossings: &'a [Crossing<R>],
    pub stops: bool,
    /// The share of it that holds, which a stop or a reset makes less than 1, and the time and the state there.
    pub share: R,
    pub end: (R, &'a [R]),
    pub can_replay: bool,
}

/// Where the motion goes.
pub trait Sink<R> {
    /// Called once all checks have passed.
    fn start(&mut self, t: R, y: &[R]) -> Result<(), Error>;

    /// These parameters hold from `t` on.
    fn parameters(&mut self, _t: R, _values: &[R]) {}

    /// Whether it needs the polynomial of the step that ends at `to`.
    fn needs_polynomial(&self, to: R, can_replay: bool) -> bool;

    fn step(&mut self, report: &StepReport<'_, R>) -> Result<(), Error>;
}

/// Sets the parameters from the time and the state.
type Law<'a, R> = Box<dyn FnMut(R, &[R], &mut [R]) + 'a>;

/// All that a run does besides stepping.
pub struct Plan<'a, R> {
    pub to: R,
    events: Option<Box<dyn EventSearch<'a, R> + 'a>>,
    /// The sample period and the law.
    pub control: Option<(R, Law<'a, R>)>,
    pub(super) meter: Option<Box<Meter<R>>>,
    /// Is told each time that the run has reached.
    #[cfg(feature = "_evaluate")]
    pub report: Option<Box<dyn FnMut(R) + 'a>>,
}

/// How far a run came.
pub struct Ending<R> {
    pub t: R,
    pub y: Vec<R>,
    pub stopped_by: Option<usize>,
    pub statistics: Statistics,
    pub energy_balance: Option<EnergyBalance<R>>,
    pub failure: Option<Error>,
}

impl<'a, R: Real> Plan<'a, R> {
    pub fn new(to: R) -> Self {
        Self {
            to,
            events: None,
            control: None,
            meter: None,
            #[cfg(feature = "_evaluate")]
            report: None,
        }
    }

    /// Adds an event: the zeros of `f`, a function of the time and the state.
    pub fn watch(
        &mut self,
        direction: Direction,
        action: Action<'a, R>,
        f: impl FnMut(R, &[R]) -> R + 'a,
    ) {
        self.events.get_or_insert_with(|| Box::new(Events::default())).add(
            direction,
            action,
            Box::new(f),
        );
    }

    /// Runs to the end, a stop or a failure.
    pub fn run(self, source: &mut dyn Integration<R>, sink: &mut dyn Sink<R>) -> Ending<R> {
        let source = &mut Winding::new(source);
        let last = source.last_step();
        let (t, y) = (last.to, last.end.to_vec());
        let mut run =
            Run { plan: self, sink, balance: None, crossings: Vec::new(), t, y, stopped_by: None };
        let failure = run.drive(source).err();
        let Run { t, y, stopped_by, balance, .. } = run;
        Ending {
            t,
            y,
            stopped_by,
            statistics: source.statistics(),
            energy_balance: balance,
            failure,
        }
    }
}

/// A plan that is being carried out.
struct Run<'a, 'b, R> {
    plan: Plan<'a, R>,
    sink: &'b mut dyn Sink<R>,
    balance: Option<EnergyBalance<R>>,
    crossings: Vec<Crossing<R>>,
    /// What the sink has last been shown.
    t: R,
    y: Vec<R>,
    stopped_by: Option<usize>,
}

impl<R: Real> Run<'_, '_, R> {
    /// Checks everything, and returns the times of the controller's samples.
    #[inline(never)]
    fn start(&mut self, source: &mut dyn Integration<R>) -> Result<Option<Grid<R>>, Error> {
        let (from, to) = (self.t, self.plan.to);
        require_times(from, to)?;
        source.check()?;
        let period = self.plan.control.as_ref().map(|control| control.0);
        let samples = period.map(|period| Grid::checked("the control period", from, to, period));
        let samples = samples.transpose()?;
        if let Some(events) = &mut self.plan.events {
            events.start(from, &self.y, to)?;
        }
        self.sink.start(from, &self.y)?;
        self.announce_parameters(source);
        Ok(samples)
    }

    fn drive(&mut self, source: &mut Winding<'_, R>) -> Result<(), Error> {
        let (mut samples, to) = (self.start(source)?, self.plan.to);
        let (workspace, mut terms, mut parameters) = (&mut Vec::new(), Vec::new(), Vec::new());
        let (mut limit, is_piecewise) = (self.t, source.description().guards() > 0);
        while self.t != to && self.stopped_by.is_none() {
            let halt = if self.t == limit {
                limit = samples.as_mut().map_or(to, Grid::advance);
                self.control(source, &mut parameters)?
            } else if is_piecewise && let Some(jump) = source.next_jump(limit)? {
                self.jump(source, jump)?
            } else {
                let can_replay = source.step(limit, workspace, &mut terms)?;
                let is_watched = self.plan.events.is_some() || self.plan.meter.is_some();
                let mut ends = source.last_step();
                if is_watched || self.sink.needs_polynomial(ends.to, can_replay) {
                    source.polynomial(workspace, &mut terms);
                    ends = source.last_step();
                }
                let step = DenseStep { ends, terms: &terms };
                self.show(source, step, None, can_replay)?
            };
            #[cfg(feature = "_evaluate")]
            self.plan.report.iter_mut().for_each(|report| report(self.t));
            match halt {
                Some(Halt { stopped_by: None, .. }) => self.reset(source)?,
                halt => self.stopped_by = halt.and_then(|halt| halt.stopped_by),
            }
        }
        Ok(())
    }

    /// Lets the law set the parameters, for which `parameters` is the room.
    fn control(&mut self, source: &mut dyn Integration<R>, parameters: &mut Vec<R>) -> Halts<R> {
        let Some((_, law)) = &mut self.plan.control else { return Ok(None) };
        own_parameters(source).clone_into(parameters);
        law(self.t, &self.y, parameters);
        if source.set_parameters(parameters)? {
            self.announce_parameters(source);
        }
        if source.last_step().end == self.y { Ok(None) } else { self.jump(source, Jump::Kink) }
    }

    fn announce_parameters(&mut self, source: &dyn Integration<R>) {
        self.sink.parameters(self.t, own_parameters(source));
        self.plan.meter.iter().for_each(|meter| meter(&mut self.balance, source, None));
    }

    #[inline(never)]
    fn reset(&mut self, source: &mut dyn Integration<R>) -> Result<(), Error> {
        let mut y = self.y.clone();
        if let Some(events) = &mut self.plan.events {
            events.reset(&self.crossings, self.t, &mut y)?;
        }
        source.restart(self.t, &y);
        source.check()?;
        self.jump(source, Jump::Reset).map(drop)
    }

    /// Shows the jump to the state that `source` has now, as a step that takes no time.
    #[inline(never)]
    fn jump(&mut self, source: &dyn Integration<R>, jump: Jump) -> Halts<R> {
        let (start, end) = (&self.y.clone(), source.last_step().end);
        let ends = Step { from: self.t, to: self.t, start, end };
        self.show(source, DenseStep { ends, terms: &[] }, Some(jump), true)
    }

    /// Shows a step to the events, and then to the meter and the sink as far as it holds.
    #[inline(always)]
    fn show(
        &mut self,
        source: &dyn Integration<R>,
        step: DenseStep<'_, R>,
        jump: Option<Jump>,
        can_replay: bool,
    ) -> Halts<R> {
        let Self { plan, sink, balance, crossings, t, y, .. } = self;
        crossings.clear();
        let halt = plan.events.as_mut().map_or(Ok(None), |events| events.scan(step, y, crossings));
        if matches!(halt, Err(Error::PileUp { .. })) {
            // This step has passed through the wall.
            return halt;
        }
        let halted = halt.as_ref().ok().copied().flatten();
        let share = halted.map_or(R::ONE, |halt| halt.share);
        *t = step.at_share(share, y);
        let stops = halted.is_some_and(|halt| halt.stopped_by.is_some());
        let report = StepReport { step, jump, crossings, stops, share, end: (*t, y), can_replay };
        plan.meter.iter().for_each(|meter| meter(balance, source, Some(&report)));
        sink.step(&report)?;
        halt
    }
}

fn own_parameters<R>(source: &dyn Integration<R>) -> &[R] {
    source.parameters().get(..source.description().parameters.len()).unwrap_or_default()
}
