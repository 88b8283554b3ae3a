//! Runs the members of an ensemble one by one, since lanes cannot stop at events of their own.

use super::report::Failure;
use super::scheme::Choice;
use super::task::{Batch, Task};
use crate::model::{Kernels, Rows, Size};
use crate::ode::run::{Integration, Winding};
use crate::ode::{DenseStep, Dop853, Integrator, Method, Rk4};
use crate::settings::Steps;
use crate::{Error, Real};

impl<R: Real, E: Kernels<Real = R>> Task<'_, E> {
    /// Whether lanes would miss something. Fixed steps may straddle a mere kink in a force.
    #[inline(always)]
    pub fn needs_events(&self) -> bool {
        let description = self.model.description();
        if matches!(self.method, Choice::Taylor(_)) {
            // A series does not notice that it has passed a barrier.
            return description.guards() > 0 || !description.barriers.is_empty();
        }
        E::MAY_SWITCH
            && description.guards() > 0
            && (description.abrupt
                || description.may_jump()
                || matches!(self.method, Choice::Dop853))
    }

    pub fn run_singly(&self, mut batch: Batch<'_, E>) -> Vec<Failure> {
        let mut failures = Vec::new();
        for member in (0..batch.states.len()).take_while(|_| !self.panic.is_raised()) {
            let outcome = match *self.method {
                Choice::Taylor(ref series) => (series.run_member)(self, &mut batch, member),
                _ if !E::MAY_SWITCH => break,
                Choice::Rk4(step) => self.run_member(&mut batch, member, Rk4::new(step)),
                Choice::Dop853 => self.run_member(&mut batch, member, Dop853),
            };
            failures
                .extend(outcome.err().map(|cause| Failure { member: batch.first + member, cause }));
        }
        failures
    }

    pub(super) fn run_member(
        &self,
        batch: &mut Batch<'_, E>,
        member: usize,
        method: impl Method<R>,
    ) -> Result<(), Error> {
        let model = self.member_model(batch.first + member);
        model.check_parameters()?;
        if !self.starts(batch, member)? {
            return Ok(());
        }
        let start = Rows::of(model.kernels.size(), &batch.states[member]);
        let settings = Steps { max_steps: Some(self.budget), ..self.settings };
        let mut integrator = Integrator::of(&model, method, self.from, &start, settings);
        integrator.shift_clock(self.to);
        self.follow(&mut integrator, batch, member)
    }

    fn follow(
        &self,
        source: &mut dyn Integration<R>,
        batch: &mut Batch<'_, E>,
        member: usize,
    ) -> Result<(), Error> {
        let mut source = Winding::new(source);
        source.check()?;
        let (workspace, mut terms) = (&mut Vec::new(), Vec::new());
        while batch.times[member] != self.to && !batch.stopped[member] && !self.panic.is_raised() {
            let has_jumped = source.next_jump(self.to)?.is_some();
            if !has_jumped {
                source.step(self.to, workspace, &mut terms)?;
            }
            let ends = source.last_step();
            let (mut t, mut state) = (ends.to, E::Size::state(ends.end));
            if let Some(until) = self.until.filter(|until| until(batch.first + member, t, &state)) {
                batch.stopped[member] = true;
                if !has_jumped {
                    (t, state) =
                        self.locate(batch.first + member, DenseStep { ends, terms: &terms }, until);
                }
            }
            if let Some(observer) = &mut batch.observer {
                observer(member, t, &state);
            }
            (batch.times[member], batch.states[member]) = (t, state);
        }
        Ok(())
    }
}
