//! An integrator without its types, so that the loop of a run is compiled once.

use alloc::vec::Vec;

use crate::model::{Description, Kernels};
use crate::ode::{
    Dynamics, Engine, Integrator, Jump, Piecewise, SecondOrder, Statistics, Step, Turns, Workspace,
};
use crate::settings::Steps;
use crate::{Error, Real};

/// Its times are the model's. [`Integrator`] says what each call does.
pub trait Integration<R> {
    fn description(&self) -> &'static Description;
    fn last_step(&self) -> Step<'_, R>;
    fn statistics(&self) -> Statistics;
    fn settings(&mut self) -> &mut Steps<R>;
    fn check(&mut self) -> Result<(), Error>;
    /// Takes a step, and returns whether it can be replayed.
    fn step(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        terms: &mut Vec<R>,
    ) -> Result<bool, Error>;
    fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut Vec<R>);

    // The rest serves rotors, control laws, resets and the energy balance, in a model's own run alone.

    fn take_turns(&mut self, _turns: &mut [Turns<R>]) -> bool {
        false
    }

    /// Those of the present piece, which start with the user's.
    fn parameters(&self) -> &[R] {
        &[]
    }

    fn set_parameters(&mut self, _values: &[R]) -> Result<bool, Error> {
        Ok(false)
    }

    fn next_jump(&mut self, _limit: R) -> Result<Option<Jump>, Error> {
        Ok(None)
    }

    fn restart(&mut self, _t: R, _y: &[R]) {}

    fn accelerations(&self, _t: R, _y: &[R], _out: &mut [R]) {}
}

impl<R: Real, E: Kernels<Real = R>, G: Engine<R, Dynamics<E>>> Integration<R>
    for Integrator<R, Dynamics<E>, G>
{
    fn description(&self) -> &'static Description {
        self.system.description()
    }

    fn last_step(&self) -> Step<'_, R> {
        let (system, step) = (&self.system, self.cursor.step());
        if system.origin == R::ZERO {
            // The sums would load both times at once, which stalls on the stores that have just set them.
            return step;
        }
        Step { from: system.time(step.from), to: system.time(step.to), ..step }
    }

    fn statistics(&self) -> Statistics {
        self.cursor.statistics
    }

    fn settings(&mut self) -> &mut Steps<R> {
        &mut self.cursor.settings
    }

    fn check(&mut self) -> Result<(), Error> {
        self.check()
    }

    fn step(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        terms: &mut Vec<R>,
    ) -> Result<bool, Error> {
        self.dense_step(limit - self.system.origin, workspace, terms)?;
        // The order of a series follows the tolerance, and a replay knows only the run's.
        let is_of_lower_order = G::IS_SERIES && self.was_loosened();
        Ok(self.engine.can_replay() && !self.system.is_piecewise() && !is_of_lower_order)
    }

    fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut Vec<R>) {
        self.polynomial(workspace, terms);
    }

    fn take_turns(&mut self, turns: &mut [Turns<R>]) -> bool {
        self.take_turns(turns)
    }

    fn parameters(&self) -> &[R] {
        self.system.model.parameters()
    }

    fn set_parameters(&mut self, values: &[R]) -> Result<bool, Error> {
        self.set_parameters(values)
    }

    fn next_jump(&mut self, limit: R) -> Result<Option<Jump>, Error> {
        self.next_jump(limit - self.system.origin)
    }

    fn restart(&mut self, t: R, y: &[R]) {
        self.restart(t - self.system.origin, y);
    }

    fn accelerations(&self, t: R, y: &[R], out: &mut [R]) {
        self.system.model.accelerations(t, y, out);
    }
}
