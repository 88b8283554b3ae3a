//! Keeps the whole turns of a run's rotors apart from the integrator, and puts them back for all others.

use alloc::{vec, vec::Vec};

use super::Integration;
use crate::model::Description;
use crate::ode::{Jump, Statistics, Step, Turns, Workspace, add_turns};
use crate::settings::Steps;
use crate::{Error, Real};

pub struct Winding<'a, R> {
    source: &'a mut dyn Integration<R>,
    turns: Vec<Turns<R>>,
    is_wound: bool,
    /// The start and the end of the last step with their turns, if it is wound.
    ends: Vec<R>,
}

impl<'a, R: Real> Winding<'a, R> {
    pub fn new(source: &'a mut dyn Integration<R>) -> Self {
        let turns = vec![Turns::default(); source.description().size()];
        Self { source, turns, is_wound: false, ends: Vec::new() }
    }

    /// Does `work` on small angles, and returns its result.
    #[inline(always)]
    fn unwound<T>(&mut self, work: impl FnOnce(&mut dyn Integration<R>) -> T) -> T {
        self.is_wound |= self.source.take_turns(&mut self.turns);
        let result = work(self.source);
        self.update_ends();
        result
    }

    #[inline]
    fn update_ends(&mut self) {
        if self.is_wound {
            let Step { start, end, .. } = self.source.last_step();
            self.ends.clear();
            self.ends.extend(start.iter().chain(end));
            self.ends.chunks_mut(end.len()).for_each(|y| add_turns(&self.turns, y));
        }
    }
}

impl<R: Real> Integration<R> for Winding<'_, R> {
    fn description(&self) -> &'static Description {
        self.source.description()
    }

    #[inline]
    fn last_step(&self) -> Step<'_, R> {
        let step = self.source.last_step();
        if !self.is_wound {
            return step;
        }
        let (start, end) = self.ends.split_at(step.end.len());
        Step { start, end, ..step }
    }

    fn statistics(&self) -> Statistics {
        self.source.statistics()
    }

    fn settings(&mut self) -> &mut Steps<R> {
        self.source.settings()
    }

    fn check(&mut self) -> Result<(), Error> {
        self.source.check()
    }

    #[inline]
    fn step(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        terms: &mut Vec<R>,
    ) -> Result<bool, Error> {
        let outcome = self.unwound(|source| source.step(limit, workspace, terms));
        add_turns(&self.turns, terms);
        outcome
    }

    fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut Vec<R>) {
        if terms.is_empty() {
            self.source.polynomial(workspace, terms);
            add_turns(&self.turns, terms);
        }
    }

    fn parameters(&self) -> &[R] {
        self.source.parameters()
    }

    /// It takes no turns, so that the state changes only if the rates jump.
    fn set_parameters(&mut self, values: &[R]) -> Result<bool, Error> {
        let outcome = self.source.set_parameters(values);
        self.update_ends();
        outcome
    }

    fn next_jump(&mut self, limit: R) -> Result<Option<Jump>, Error> {
        self.unwound(|source| source.next_jump(limit))
    }

    fn restart(&mut self, t: R, y: &[R]) {
        self.turns.fill(Turns::default());
        self.is_wound = false;
        self.source.restart(t, y);
    }

    fn accelerations(&self, t: R, y: &[R], out: &mut [R]) {
        self.source.accelerations(t, y, out);
    }
}
