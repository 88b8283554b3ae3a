//! Feeds members through a block: loads each, watches it, and takes it out when it is done.

use super::block::{Block, gather};
use super::report::Failure;
use super::scheme::Choice;
use super::setup::{Condition, Member};
use super::task::{Batch, Task};
use crate::model::{Instance, Kernels, Rows, Scope, Size};
use crate::ode::{
    DenseStep, Dop853, Dynamics, Engine, Integrator, MOST_TERMS, Method, ModelIntegrator, Rk4,
    Step, explain, out_of_steps, underflow,
};
use crate::scalar::WIDTH;
use crate::settings::Steps;
use crate::{Error, Real};

/// The steps that a member takes alone, to find out why it failed.
const TRIAL: usize = 2000;

#[derive(Clone, Copy)]
struct Occupant {
    /// Its index in the batch.
    member: usize,
    /// The round in which its budget runs out.
    deadline: usize,
}

/// One batch on its way through a block. Members are counted within the batch.
pub struct Worker<'a, 'b, E: Kernels> {
    task: &'a Task<'a, E>,
    batch: Batch<'b, E>,
    block: Block<E::Real>,
    failures: Vec<Failure>,
    /// Room for one step's polynomial, if there is a condition to locate.
    terms: Vec<E::Real>,
}

impl<'a, 'b, R: Real, E: Kernels<Real = R>> Worker<'a, 'b, E> {
    pub fn run(task: &'a Task<'a, E>, batch: Batch<'b, E>) -> Vec<Failure> {
        let (model, description) = (task.model, task.model.description());
        let is_read = !description.barriers.is_empty() || matches!(task.method, Choice::Taylor(_));
        let parameters = if is_read { model.parameters() } else { &[] };
        let rows = [model.constants(), parameters];
        let block = Block::new(description, rows);
        let watched = task.until.is_some() || batch.observer.is_some();
        let (mut lanes, mut waiting) = ([None::<Occupant>; WIDTH], 0..batch.states.len());
        let terms = vec![R::ZERO; task.until.map_or(0, |_| MOST_TERMS * 2 * description.size())];
        let (mut worker, mut round) =
            (Self { task, batch, block, failures: Vec::new(), terms }, 0_usize);
        loop {
            let mut next_deadline = usize::MAX;
            worker.block.width = 0;
            for (lane, occupant) in lanes.iter_mut().enumerate() {
                occupant.take_if(|&mut occupant| worker.leaves(lane, occupant, round));
                if occupant.is_none() {
                    let member = waiting.find(|&member| {
                        let entered = worker.enters(lane, member);
                        entered.unwrap_or_else(|cause| worker.fails(member, cause))
                    });
                    let deadline = round.saturating_add(task.budget);
                    *occupant = member.map(|member| Occupant { member, deadline });
                }
                match occupant {
                    Some(occupant) => {
                        next_deadline = next_deadline.min(occupant.deadline);
                        worker.block.width = lane + 1;
                    }
                    None => task.scheme.open(&mut worker.block, lane, task.to),
                }
            }
            if worker.block.width == 0 || task.panic.is_raised() {
                return worker.failures;
            }
            round += 1;
            while !task.scheme.step(&model.kernels, &mut worker.block)
                && !watched
                && round < next_deadline
            {
                round += 1;
            }
        }
    }

    /// Puts a member in a lane, unless it is done before its first step.
    fn enters(&mut self, lane: usize, member: usize) -> Result<bool, Error> {
        if !self.task.varied.is_empty() {
            let model = self.model(member);
            model.check_parameters()?;
            let constants = self.block.constants.iter_mut().zip(model.constants());
            let parameters = self.block.parameters.iter_mut().zip(model.parameters());
            constants.chain(parameters).for_each(|(row, &value)| row.0[lane] = value);
        }
        if !self.task.starts(&mut self.batch, member)? {
            return Ok(false);
        }
        self.block.set_state(lane, E::Size::halves(&self.batch.states[member]));
        self.task.scheme.open(&mut self.block, lane, self.task.from);
        Ok(true)
    }

    /// Notes the failure, and returns that the member does not go on.
    fn fails(&mut self, member: usize, cause: Error) -> bool {
        self.failures.push(Failure { member: self.batch.first + member, cause });
        false
    }

    fn model(&self, member: usize) -> Instance<E> {
        self.task.member_model(self.batch.first + member)
    }

    fn state(&self, lane: usize) -> Rows<R, E::Size, 2> {
        gather(self.task.model.kernels.size(), &self.block.now, lane)
    }

    fn whole_state(&self, lane: usize) -> Rows<R, E::Size, 2> {
        let mut y = self.state(lane);
        self.block.add_turns(lane, &mut y);
        y
    }

    /// Looks at a member after a trial, and takes it out if it is done.
    #[inline]
    fn leaves(&mut self, lane: usize, occupant: Occupant, round: usize) -> bool {
        let Occupant { member, deadline } = occupant;
        let (verdict, mut t) = (self.block.verdict.0[lane], self.block.t.0[lane]);
        let is_watched = self.task.until.is_some() || self.batch.observer.is_some();
        if !is_watched && verdict >= R::ZERO && t != self.task.to && round < deadline {
            return false;
        }
        let (mut state, mut stops) = (E::Size::state(&self.whole_state(lane)), false);
        if verdict > R::ZERO {
            if let Some(until) =
                self.task.until.filter(|until| until(self.batch.first + member, t, &state))
            {
                (t, state) = self.locate(member, lane, until);
                stops = true;
            }
            if let Some(observer) = &mut self.batch.observer {
                observer(member, t, &state);
            }
        }
        let failure = if verdict < R::ZERO {
            Some(self.explain(member, lane))
        } else if stops || t == self.task.to {
            // No later step will notice that this one ended past a `Barrier`.
            let (model, y) = (self.task.model, || Rows::of(self.task.model.kernels.size(), &state));
            let check = || self.model(member).check(t, &y(), Scope::Mass).err();
            if model.description().barriers.is_empty() { None } else { check() }
        } else if round >= deadline {
            Some(self.explain_budget(member, lane))
        } else {
            return false;
        };
        (self.batch.times[member], self.batch.states[member]) = (t, state);
        self.batch.stopped[member] = failure.map_or(stops, |cause| self.fails(member, cause));
        true
    }

    /// Where in the last step the condition came true, by bisection on the dense output.
    #[inline(never)]
    fn locate(&mut self, member: usize, lane: usize, until: &Condition<'_, E>) -> (R, Member<E>) {
        let (model, from, to) =
            (self.model(member), self.block.previous_t.0[lane], self.block.t.0[lane]);
        let (start, end) =
            (&gather(model.kernels.size(), &self.block.stage, lane), &self.state(lane));
        let ends = Step { from, to, start, end };
        let replay = match self.task.method {
            Choice::Rk4(_) => <Rk4<R> as Method<R>>::Engine::<E>::replay,
            Choice::Dop853 => <Dop853 as Method<R>>::Engine::<E>::replay,
            Choice::Taylor(series) => series.replay,
        };
        let tolerance = self.task.settings.tolerance;
        let count = replay(&Dynamics::new(model), ends, tolerance, &mut self.terms);
        self.block.add_turns(lane, &mut self.terms);
        let ends = Step { start: &self.terms[..start.len()], end: &self.whole_state(lane), ..ends };
        self.task.locate(
            self.batch.first + member,
            DenseStep { ends, terms: &self.terms[..count * start.len()] },
            until,
        )
    }

    /// A member on its own, where it stands.
    fn alone<K: Method<R>>(&self, member: usize, lane: usize, method: K) -> ModelIntegrator<E, K> {
        let (t, settings) =
            (self.block.t.0[lane], Steps { max_steps: Some(TRIAL), ..self.task.settings });
        Integrator::of(&self.model(member), method, t, &self.state(lane), settings)
    }

    /// Why the steps ran out. More would not help a member that sticks to a jump in its forces,
    /// which lanes do not notice, and a few steps alone do.
    #[cold]
    #[inline(never)]
    fn explain_budget(&self, member: usize, lane: usize) -> Error {
        let trial = || self.alone(member, lane, Dop853).advance(self.task.to, &mut Vec::new());
        if matches!(self.task.method, Choice::Dop853)
            && self.task.budget >= 10 * TRIAL
            && let Err(cause @ Error::StepUnderflow { .. }) = trial()
        {
            return cause;
        }
        out_of_steps(self.task.budget, self.block.t.0[lane])
    }

    /// Why the last trial failed.
    #[cold]
    fn explain(&self, member: usize, lane: usize) -> Error {
        let (length, to) = (self.block.h.0[lane].abs(), self.task.to);
        let alone = || self.alone(member, lane, Rk4::new(length));
        if matches!(self.task.method, Choice::Rk4(_))
            && let Err(cause) = alone().step(to, &mut Vec::new())
        {
            return cause;
        }
        let Integrator { mut cursor, .. } = alone();
        explain(&Dynamics::new(self.model(member)), &mut cursor, underflow(length, to), to)
    }
}
