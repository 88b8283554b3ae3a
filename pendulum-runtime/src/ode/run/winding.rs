//! Keeps the whole turns of a run's rotors apart from the integrator, and puts them back for all others.

use alloc::{borrow::ToOwned, vec, vec::Vec};

use super::Integration;
use crate::model::Description;
use crate::ode::{Jump, Statistics, Step, Turns, Workspace, add_turns};
use crate::settings::Steps;
use crate::{Error, Real};

/// An angle with its turns is rounded, but still moves without a gap and never the wrong way.
/// Otherwise events would be lost or repeated.
pub struct Winding<'a, R> {
    source: &'a mut dyn Integration<R>,
    turns: Vec<Turns<R>>,
    /// The ends of the last step with their turns, and the source's own end. All are empty until
    /// there are turns.
    start: Vec<R>,
    end: Vec<R>,
    rest: Vec<R>,
}

impl<'a, R: Real> Winding<'a, R> {
    pub fn new(source: &'a mut dyn Integration<R>) -> Self {
        let turns = vec![Turns::default(); source.description().size()];
        Self { source, turns, start: Vec::new(), end: Vec::new(), rest: Vec::new() }
    }

    #[inline]
    fn is_wound(&self) -> bool {
        !self.end.is_empty()
    }

    #[inline]
    fn unwind(&mut self) {
        if self.source.take_turns(&mut self.turns) {
            self.source.last_step().end.clone_into(&mut self.rest);
            if !self.is_wound() {
                self.end.clone_from(&self.rest);
                add_turns(&self.turns, &mut self.end);
            }
        }
    }

    /// Takes in that the source may have moved.
    #[inline]
    fn follow(&mut self) {
        if !self.is_wound() {
            return;
        }
        let now = self.source.last_step().end;
        self.start.clone_from(&self.end);
        self.end.copy_from_slice(now);
        add_turns(&self.turns, &mut self.end);
        for i in 0..self.turns.len() {
            if self.end[i].partial_cmp(&self.start[i]) != now[i].partial_cmp(&self.rest[i]) {
                self.end[i] = self.start[i];
            }
        }
        self.rest.copy_from_slice(now);
    }

    /// Makes the source's polynomial, if there is one, run from `start` to `end`.
    #[inline]
    fn wind(&self, terms: &mut [R]) {
        if self.is_wound() && terms.len() > self.end.len() {
            let Step { start, end, .. } = self.source.last_step();
            let n = self.turns.len();
            terms[..n].copy_from_slice(&self.start[..n]);
            for i in 0..n {
                terms[end.len() + i] += (self.end[i] - self.start[i]) - (end[i] - start[i]);
            }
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
        if self.is_wound() { Step { start: &self.start, end: &self.end, ..step } } else { step }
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
        self.unwind();
        let outcome = self.source.step(limit, workspace, terms);
        self.follow();
        self.wind(terms);
        outcome
    }

    fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut Vec<R>) {
        if terms.is_empty() {
            self.source.polynomial(workspace, terms);
            self.wind(terms);
        }
    }

    fn parameters(&self) -> &[R] {
        self.source.parameters()
    }

    fn set_parameters(&mut self, values: &[R]) -> Result<bool, Error> {
        let outcome = self.source.set_parameters(values);
        self.follow();
        outcome
    }

    fn next_jump(&mut self, limit: R) -> Result<Option<Jump>, Error> {
        self.unwind();
        let outcome = self.source.next_jump(limit);
        self.follow();
        outcome
    }

    fn restart(&mut self, t: R, y: &[R]) {
        self.turns.fill(Turns::default());
        self.end.clear();
        self.source.restart(t, y);
    }

    fn accelerations(&self, t: R, y: &[R], out: &mut [R]) {
        self.source.accelerations(t, y, out);
    }
}
