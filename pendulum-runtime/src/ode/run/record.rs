//! What a run keeps: its steps, and enough to give the motion between them.

use alloc::{vec, vec::Vec};
use core::marker::PhantomData;
use core::ops::Range;

use super::Integration;
use super::driver::{Ending, Plan, Sink, StepReport};
use super::events::Crossing;
use crate::model::{Description, Instance, Kernels, Size};
use crate::ode::{
    DenseStep, Dynamics, Engine, Grid, Method, Step, Turns, out_of_steps, shortest_step,
};
use crate::settings::require;
use crate::{Error, Real};

const BUDGET: usize = 10_000_000;
/// The memory that a run or its samples may fill, unless `max_steps` allows more.
const MOST_BYTES: usize = 1 << 30;

/// Works out a step's polynomial again, from the parameters, the step's ends and the tolerance.
pub fn replay<R: Real, E: Kernels<Real = R>, K: Method<R>>(
    kernels: E,
    parameters: &[R],
    step: Step<'_, R>,
    tolerance: R,
) -> Vec<R> {
    let (mut start, mut end) = (step.start.to_vec(), step.end.to_vec());
    // The step was taken without the whole turns, whose rounding its stages would magnify.
    for &i in kernels.description().periodic {
        if Turns::default().take(&mut start[i]) {
            end[i] = start[i] + (step.end[i] - step.start[i]);
        }
    }
    let mut terms = vec![R::ZERO; K::Engine::<E>::TERMS * start.len()];
    let system = Dynamics::new(Instance::new(kernels, parameters));
    let count = K::Engine::replay(
        &system,
        Step { start: &start, end: &end, ..step },
        tolerance,
        &mut terms,
    );
    terms.truncate(count * start.len());
    terms[..start.len()].copy_from_slice(step.start);
    terms
}

/// The polynomial of a step that cannot be replayed.
#[derive(Clone)]
struct Kept<R> {
    step: usize,
    /// The time at θ = 1, which a step that an event ended does not reach.
    to: R,
    terms: Range<usize>,
}

/// `F` is the run's [`replay`], with its kernels and its method.
#[derive(Clone)]
pub struct Record<R, S, F, State = <S as Size>::State<R>> {
    pub description: &'static Description,
    /// The start and the end of each step, with the time of a jump twice, or nothing if the run could not start.
    pub times: Vec<R>,
    pub states: Vec<State>,
    pub events: Vec<(Crossing<R>, State)>,
    size: PhantomData<S>,
    replay: F,
    tolerance: R,
    kept: Vec<Kept<R>>,
    terms: Vec<R>,
    /// The times from which each set of parameters holds, and those sets one after another.
    changes: Vec<R>,
    parameters: Vec<R>,
    most_bytes: usize,
}

impl<R: Real> Plan<'_, R> {
    /// Runs, and keeps every step.
    pub fn record<S: Size, F>(
        self,
        source: &mut dyn Integration<R>,
        replay: F,
    ) -> (Record<R, S, F>, Ending<R>) {
        let most_bytes =
            if source.settings().max_steps.is_none() { MOST_BYTES } else { usize::MAX };
        source.settings().max_steps.get_or_insert(BUDGET);
        let tolerance = source.settings().tolerance;
        let mut record =
            Record { tolerance, most_bytes, ..Record::new(source.description(), replay) };
        let ending = self.run(source, &mut record);
        (record, ending)
    }
}

impl<R: Real, S: Size, F> Record<R, S, F> {
    pub fn new(description: &'static Description, replay: F) -> Self {
        Self {
            description,
            times: Vec::with_capacity(256),
            states: Vec::with_capacity(256),
            events: Vec::new(),
            size: PhantomData,
            replay,
            tolerance: R::ZERO,
            kept: Vec::new(),
            terms: Vec::new(),
            changes: Vec::new(),
            parameters: Vec::new(),
            most_bytes: usize::MAX,
        }
    }

    /// Gives one parameter each of the `values` from the time with the same index on.
    pub fn hold(&mut self, parameter: usize, values: &[R]) {
        let (mut changes, mut parameters) = (Vec::new(), Vec::new());
        for (index, &t) in self.times.iter().enumerate() {
            let place = parameters.len() + parameter;
            changes.push(t);
            parameters.extend_from_slice(self.parameters_inside(t));
            parameters[place] = values[index.min(values.len() - 1)];
        }
        (self.changes, self.parameters) = (changes, parameters);
    }

    /// The parameters in force at `t`, which is inside the run.
    fn parameters_inside(&self, t: R) -> &[R] {
        let count = self.description.parameters.len();
        &self.parameters[self.reached(&self.changes, t) * count..][..count]
    }

    /// The same, where a time that misses a sample only by rounding is that sample's.
    fn parameters_near(&self, t: R) -> &[R] {
        let (from, to) = self.ends().unwrap_or((t, t));
        let slack = shortest_step(from.abs().max(t.abs())) * R::from_f32(0.5);
        self.parameters_inside(if to < from { t - slack } else { t + slack })
    }

    pub fn parameters_at(&self, t: R) -> Result<&[R], Error> {
        self.require_inside(t).map(|()| self.parameters_near(t))
    }

    fn ends(&self) -> Result<(R, R), Error> {
        let ends = self.times.first().copied().zip(self.times.last().copied());
        ends.ok_or(Error::cannot("read the run", "it never started"))
    }

    fn require_inside(&self, t: R) -> Result<(), Error> {
        let (from, to) = self.ends()?;
        if from <= t && t <= to || to <= t && t <= from {
            return Ok(());
        }
        let [value, from, to] = [t, from, to].map(R::to_f64);
        Err(Error::OutOfRange { variable: "t", value, from, to })
    }

    /// The index of the last of `times` that the run has reached by `t`.
    fn reached(&self, times: &[R], t: R) -> usize {
        let forward = self.times.first() <= self.times.last();
        times.partition_point(|&time| if forward { time <= t } else { time >= t }) - 1
    }

    fn bytes_per_state(&self) -> usize {
        (1 + 2 * self.description.size()) * size_of::<R>()
    }

    /// The parameters that a controller changed, with their values at `times`.
    pub fn controls(&self, times: &[R]) -> Vec<(&'static str, Vec<R>)> {
        let names = self.description.parameters;
        let changed = |&index: &usize| {
            let mut values = self.parameters.iter().skip(index).step_by(names.len());
            values.any(|&value| value != self.parameters[index])
        };
        let values = |index: usize| times.iter().map(|&t| self.parameters_near(t)[index]).collect();
        (0..names.len()).filter(changed).map(|index| (names[index], values(index))).collect()
    }
}

impl<R: Real, S: Size, F: Fn(&[R], Step<'_, R>, R) -> Vec<R>> Record<R, S, F> {
    pub fn at(&self, t: R) -> Result<S::State<R>, Error> {
        self.require_inside(t).map(|()| self.interpolate(t, &mut None))
    }

    /// The times at every `interval` from the start and last at the end, and their states.
    #[allow(clippy::type_complexity)]
    pub fn sample(&self, interval: R) -> Result<(Vec<R>, Vec<S::State<R>>), Error> {
        let (setting, (from, to)) = ("the sample interval", self.ends()?);
        let mut grid = Grid::checked(setting, from, to, interval)?;
        let most = R::from_usize(MOST_BYTES / self.bytes_per_state());
        let requirement = "long enough for the samples to fit in 1 GiB";
        require((to - from).abs() <= interval * most, setting, interval, requirement)?;
        let (mut times, mut cache) = (vec![from], None);
        while times.last() != Some(&to) {
            times.push(grid.advance());
        }
        let states = times.iter().map(|&t| self.interpolate(t, &mut cache)).collect();
        Ok((times, states))
    }

    /// `cache` holds the last step that was replayed, with its polynomial.
    fn interpolate(&self, t: R, cache: &mut Option<(usize, Vec<R>)>) -> S::State<R> {
        let step = self.reached(&self.times, t);
        if t == self.times[step] {
            return S::state(&S::halves(&self.states[step]).concat());
        }
        let halves = [step, step + 1, step].map(|index| S::halves(&self.states[index]));
        let mut numbers = halves.as_flattened().concat();
        let (ends, y) = numbers.split_at_mut(4 * self.description.size());
        let (start, end) = ends.split_at(y.len());
        let ends = Step { from: self.times[step], to: self.times[step + 1], start, end };
        if let Ok(index) = self.kept.binary_search_by_key(&step, |kept| kept.step) {
            let Kept { to, terms, .. } = self.kept[index].clone();
            DenseStep { ends: Step { to, ..ends }, terms: &self.terms[terms] }.at(t, y);
        } else {
            cache.take_if(|(cached, _)| *cached != step);
            let parameters = || self.parameters_inside(ends.from);
            let replay = || (step, (self.replay)(parameters(), ends, self.tolerance));
            DenseStep { ends, terms: &cache.get_or_insert_with(replay).1 }.at(t, y);
        }
        S::state(y)
    }
}

impl<R: Real, S: Size, F> Sink<R> for Record<R, S, F> {
    fn start(&mut self, t: R, y: &[R]) -> Result<(), Error> {
        self.times.push(t);
        self.states.push(S::state(y));
        Ok(())
    }

    fn parameters(&mut self, t: R, values: &[R]) {
        self.changes.push(t);
        self.parameters.extend_from_slice(values);
    }

    fn needs_polynomial(&self, _: R, can_replay: bool) -> bool {
        !can_replay
    }

    fn step(&mut self, report: &StepReport<'_, R>) -> Result<(), Error> {
        let &StepReport { step, crossings, stops, share, end: (t, y), can_replay, .. } = report;
        if share < R::ONE || !can_replay {
            let terms = self.terms.len()..self.terms.len() + step.terms.len();
            self.terms.extend_from_slice(step.terms);
            self.kept.push(Kept { step: self.times.len() - 1, to: step.ends.to, terms });
        }
        for &crossing in crossings {
            let mut there = y.to_vec();
            step.at_share(crossing.share, &mut there);
            self.events.push((crossing, S::state(&there)));
        }
        self.start(t, y)?;
        let numbers = self.terms.len() + self.parameters.len();
        let bytes = (self.states.len() + self.events.len()) * self.bytes_per_state()
            + numbers * size_of::<R>();
        if bytes > self.most_bytes && !stops {
            return Err(out_of_steps(self.times.len() - 1, t));
        }
        Ok(())
    }
}
