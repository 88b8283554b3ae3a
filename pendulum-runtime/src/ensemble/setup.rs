//! Checks an ensemble's settings, and shares its members between threads.

use super::report::{Failure, Report};
use super::runge_kutta::RungeKutta;
use super::scheme::{Choice, Scheme};
use super::series::Control;
use super::task::{Batch, Observer, Task};
use super::worker::Worker;
use crate::model::{Instance, Kernels, Size};
use crate::numerics::sort;
use crate::ode::taylor::{length::order_for, require_series};
use crate::ode::{Grid, shortest_step};
use crate::progress::Progress;
use crate::scalar::WIDTH;
use crate::settings::{Steps, require_count, require_times};
use crate::{Error, Interrupted, Outcome, Real, finished, threads};

const ADAPTIVE_BUDGET: usize = 1_000_000;
const FIXED_BUDGET: usize = 100_000_000;
/// Lanes stand idle at the end of each batch, and threads at the end of the last, so batches
/// are many blocks long, and each thread gets many.
const BATCHES_PER_THREAD: usize = 32;
const LONGEST_BATCH: usize = 64 * WIDTH;

/// A member's state, as the user holds it.
pub type Member<E> = <<E as Kernels>::Size as Size>::State<<E as Kernels>::Real>;
/// Like a reduction, it is also given the index of the member among all.
pub type Condition<'a, E> = dyn Fn(usize, <E as Kernels>::Real, &Member<E>) -> bool + Sync + 'a;
pub type Reduction<'a, A, E> = dyn Fn(&mut A, usize, <E as Kernels>::Real, &Member<E>) + Sync + 'a;

pub struct Setup<'a, E: Kernels> {
    model: Instance<E>,
    pub method: Choice<E>,
    pub settings: Steps<E::Real>,
    pub threads: Option<usize>,
    pub varied: Vec<(&'a str, &'a [E::Real])>,
    pub until: Option<Box<Condition<'a, E>>>,
}

impl<R: Real, E: Kernels<Real = R>> Setup<'_, E> {
    pub fn new(model: Instance<E>) -> Self {
        let (method, settings) = (Choice::Dop853, Steps::default());
        Self { model, method, settings, threads: None, varied: Vec::new(), until: None }
    }

    #[cfg(feature = "_evaluate")]
    pub fn set_method(&mut self, method: impl super::EnsembleMethod<R>) {
        self.method = method.choice();
    }

    pub fn advance<A: Clone + Send>(
        &self,
        states: &mut [Member<E>],
        [from, to]: [R; 2],
        initial: A,
        reduction: Option<&Reduction<'_, A, E>>,
    ) -> Outcome<Report<R, A>>
    where
        Member<E>: Send,
    {
        let count = states.len();
        let checked = self
            .task(from, to, count)
            .and_then(|task| Ok((task, threads::count(self.threads, count)?)));
        let (task, threads) = checked.map_err(|cause| Interrupted::new(cause, Report::empty()))?;
        let (mut times, mut stopped, mut values) =
            (vec![from; count], vec![false; count], vec![initial; count]);
        let size =
            (count / threads / BATCHES_PER_THREAD).clamp(1, LONGEST_BATCH).next_multiple_of(WIDTH);
        let results = times.chunks_mut(size).zip(stopped.chunks_mut(size));
        let batches = states.chunks_mut(size).zip(results).zip(values.chunks_mut(size));
        let progress = Progress::new("ensemble", count);
        let failures = threads::map(threads, batches.enumerate(), &|(index, batch)| {
            let ((states, (times, stopped)), values) = batch;
            let mut observer = reduction.map(|update| {
                move |member: usize, t, state: &Member<E>| {
                    update(&mut values[member], index * size + member, t, state);
                }
            });
            let observer = observer.as_mut().map(|observer| observer as &mut Observer<'_, E>);
            let done = states.len();
            let batch = Batch { first: index * size, states, times, stopped, observer };
            let failures = task.panic.watch(|| {
                if task.needs_events() { task.run_singly(batch) } else { Worker::run(&task, batch) }
            });
            progress.advance(done);
            failures
        });
        let mut failures = failures.concat();
        sort(&mut failures, |a, b| a.member.cmp(&b.member));
        let cause = failures.first().map(|Failure { member, cause }| Error::MemberFailed {
            member: *member,
            count: failures.len(),
            cause: Box::new(cause.clone()),
        });
        finished(Report { times, stopped, values, failures }, cause)
    }

    fn task(&self, from: R, to: R, members: usize) -> Result<Task<'_, E>, Error> {
        require_times(from, to)?;
        let Steps { tolerance, first_step, max_steps, .. } = self.settings;
        let first_step = first_step.unwrap_or(R::from_f32(0.01)).max(shortest_step(from));
        let max_step = self.settings.longest();
        let (scheme, budget) = match self.method {
            Choice::Rk4(step) => {
                self.settings.check(Some(step))?;
                let grid = Grid::checked("the step", from, to, step.min(max_step))?;
                (Scheme::Stages(RungeKutta::Rk4 { to, grid }), FIXED_BUDGET)
            }
            Choice::Dop853 => {
                self.settings.check(None)?;
                let tolerances = [tolerance, self.settings.absolute()];
                let method = RungeKutta::Dop853 { to, tolerances, first_step, max_step };
                (Scheme::Stages(method), ADAPTIVE_BUDGET)
            }
            Choice::Taylor(ref series) => {
                self.settings.check(None)?;
                require_series(&self.model.kernels.piece())?;
                let (order, unit) = (order_for(tolerance), self.settings.unit());
                let control = Control { from, to, order, tolerance, unit, first_step, max_step };
                (Scheme::Series(series.step, control), ADAPTIVE_BUDGET)
            }
        };
        let mut varied = Vec::new();
        for &(name, values) in &self.varied {
            varied.push((self.model.description().parameter_index(name)?, values));
            let setting = "the number of values to `vary`";
            require_count(setting, values.len(), members..=members, "that of the states")?;
        }
        if varied.is_empty() {
            self.model.check_parameters()?;
        }
        let (budget, until) = (max_steps.unwrap_or(budget), self.until.as_deref());
        Ok(Task {
            model: &self.model,
            varied,
            method: &self.method,
            scheme,
            from,
            to,
            settings: self.settings,
            budget,
            until,
            panic: threads::PanicFlag::default(),
        })
    }
}
