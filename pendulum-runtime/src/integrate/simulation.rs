//! The builder of a run.

use alloc::boxed::Box;
use core::marker::PhantomData;

use super::trajectory::Replay;
use super::{Direction, Method, Point, Summary, Trajectory};
use crate::compiled::Compiled;
use crate::model::{Fixed, Instance, Kernels, Rows, Size};
use crate::ode::Integrator;
use crate::ode::run::{Action, Ending, Integration, Plan, replay};
use crate::settings::{Steps, debug_summary, options};
use crate::{Equations, Model, Outcome, Real, State, finished};

/// A run that is being set up. Made by [`Simulate::simulate`](crate::integrate::Simulate::simulate).
#[must_use = "nothing happens until `run` or `stream` is called"]
pub struct Simulation<'a, E: Equations<N>, const N: usize, K = <E as Equations<N>>::Method> {
    model: Instance<Compiled<E, N>>,
    start: (E::Real, State<E::Real, N>),
    method: K,
    settings: Steps<E::Real>,
    plan: Plan<'a, E::Real>,
}

debug_summary!([E: Equations<N>, const N: usize, K] Simulation<'_, E, N, K>);

impl<E: Equations<N>, const N: usize> Simulation<'_, E, N> {
    pub(super) fn new(
        model: Instance<Compiled<E, N>>,
        start: (E::Real, State<E::Real, N>),
        to: E::Real,
    ) -> Self {
        let (method, settings) = Default::default();
        Self { model, start, method, settings, plan: Plan::new(to) }
    }
}

impl<'a, E: Equations<N>, const N: usize, K: Method<E::Real>> Simulation<'a, E, N, K> {
    /// Uses this method in place of the default, [`Auto`](crate::integrate::Auto).
    pub fn method<Other: Method<E::Real>>(self, method: Other) -> Simulation<'a, E, N, Other> {
        let Self { model, start, settings, plan, .. } = self;
        Simulation { model, start, method, settings, plan }
    }

    options! {
        /// The error allowed in one adaptive step. The default is 1e-10, or 1e-5 in `f32`.
        ///
        /// A rate `v` is held to `tolerance · (1 + |v|)`, and a coordinate to `tolerance` times 1
        /// plus its change over the step, so that a pendulum that has spun loses no accuracy.
        tolerance(tolerance: E::Real) => settings.tolerance = tolerance;
        /// The error allowed in a number near 0, which is the `tolerance` by default. It takes the
        /// place of `tolerance · 1` above. Lower it for a motion much smaller than 1.
        absolute_tolerance(tolerance: E::Real) => settings.absolute_tolerance = Some(tolerance);
        /// The length of an adaptive method's first trial.
        first_step(length: E::Real) => settings.first_step = Some(length);
        /// The longest step. Set it where a brief, smooth pulse follows a long calm.
        max_step(length: E::Real) => settings.max_step = Some(length);
        /// The most steps. By default [`run`](Self::run) allows 10 million or 1 GiB, whichever comes
        /// first, and a stream 100 million.
        max_steps(steps: usize) => settings.max_steps = Some(steps);
    }

    /// Records each time that `function` crosses zero, either way. The start never counts.
    ///
    /// It is called at many trial points, in no order.
    pub fn event(self, function: impl FnMut(E::Real, &State<E::Real, N>) -> E::Real + 'a) -> Self {
        self.event_when(Direction::Either, function)
    }

    /// Like [`event`](Self::event), for crossings in one direction.
    pub fn event_when(
        mut self,
        direction: Direction,
        mut function: impl FnMut(E::Real, &State<E::Real, N>) -> E::Real + 'a,
    ) -> Self {
        self.plan.watch(direction, Action::Record, move |t, y| function(t, &Fixed::state(y)));
        self
    }

    /// Like [`event_when`](Self::event_when), and ends the run at the first crossing.
    ///
    /// Every event that crosses at that instant is recorded.
    pub fn stop_when(
        mut self,
        direction: Direction,
        mut function: impl FnMut(E::Real, &State<E::Real, N>) -> E::Real + 'a,
    ) -> Self {
        self.plan.watch(direction, Action::Stop, move |t, y| function(t, &Fixed::state(y)));
        self
    }

    /// Like [`event_when`](Self::event_when), and lets `reset` change the state at each crossing.
    ///
    /// The run goes on from the new state, and its trajectory holds that time twice. Resets of one
    /// instant are applied in turn. If they come ever faster, as bounces do, the run ends with
    /// [`PileUp`](crate::Error::PileUp): a joint that is to come to rest on a wall needs `stops`.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { root: l1 { damper: 0.1 } }
    ///
    /// // An escapement, which pushes the bob each time that it passes the bottom to the right.
    /// let run = Pendulum::default()
    ///     .simulate(State::at_rest([0.2]), 0.0, 100.0)
    ///     .reset_when(Direction::Rising, |_t, s| s.q[0], |_t, s| s.v[0] += 0.05)
    ///     .run()?;
    /// assert!(run.events().last().is_some_and(|hit| hit.state.v[0] > 0.3));
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    pub fn reset_when(
        mut self,
        direction: Direction,
        mut function: impl FnMut(E::Real, &State<E::Real, N>) -> E::Real + 'a,
        mut reset: impl FnMut(E::Real, &mut State<E::Real, N>) + 'a,
    ) -> Self {
        let action = Action::Reset(Box::new(move |t, y| {
            let mut state = Fixed::state(y);
            reset(t, &mut state);
            y.copy_from_slice(&Rows::of(Fixed, &state));
        }));
        self.plan.watch(direction, action, move |t, y| function(t, &Fixed::state(y)));
        self
    }

    /// Calls `law` at the start and then every `period`, to set the fields of `model`.
    ///
    /// They hold until the next sample, and no step straddles one. The model is left as the law
    /// last set it. A later call of `control` replaces this one.
    ///
    /// A sample that makes the support or a link jump ends the run with
    /// [`PositionJump`](crate::Error::PositionJump). One that changes only its rate gives a jolt.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { params: { u: 0 }; zero: up; root: l1 { torque: u } }
    ///
    /// let mut model = Pendulum::default();
    /// let run = model
    ///     .simulate(State::at_rest([0.3]), 0.0, 5.0)
    ///     .control(&mut model, 0.01, |model, _t, s| model.u = -30.0 * s.q[0] - 8.0 * s.v[0])
    ///     .run()?;
    /// assert!(run.last().q[0].abs() < 1e-6);
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    pub fn control<M: Model<N, Real = E::Real, Equations = E>>(
        mut self,
        model: &'a mut M,
        period: E::Real,
        mut law: impl FnMut(&mut M, E::Real, &State<E::Real, N>) + 'a,
    ) -> Self {
        let law = move |t, y: &[E::Real], parameters: &mut [E::Real]| {
            law(model, t, &Fixed::state(y));
            parameters.copy_from_slice(model.parameters().as_ref());
        };
        self.plan.control = Some((period, Box::new(law)));
        self
    }

    /// Also integrates the work of the loads and the support, for
    /// [`Trajectory::energy_balance`]. The steps stay the same.
    pub fn track_energy(mut self) -> Self {
        self.plan.track_energy(self.model.kernels.piece());
        self
    }

    /// Integrates, and keeps every step.
    ///
    /// # Errors
    ///
    /// If a setting, a parameter or the start makes no sense, the mass matrix turns singular, a
    /// hard spring reaches its limit, or the steps grow too short or too many. The error holds
    /// the trajectory so far.
    pub fn run(self) -> Outcome<Trajectory<E::Real, N>> {
        let replay: Replay<E::Real> = |parameters, step, tolerance| {
            replay::<_, _, K>(Compiled::<E, N>(PhantomData), parameters, step, tolerance)
        };
        let (record, ending) = self.launch(|plan, integrator| plan.record(integrator, replay));
        finished(Trajectory::new(record, summary(&ending)), ending.failure)
    }

    /// Integrates in constant memory, and shows `observer` the start, each step's end and each
    /// event, in order.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run). The error says how far the run came.
    pub fn stream(self, observer: impl FnMut(&Point<E::Real, N>)) -> Outcome<Summary<E::Real, N>> {
        self.stream_to(None, observer)
    }

    /// Like [`stream`](Self::stream), with the grid of [`Trajectory::sample`] in place of the steps.
    ///
    /// # Errors
    ///
    /// As for [`stream`](Self::stream), or if `interval` is not positive.
    pub fn stream_every(
        self,
        interval: E::Real,
        observer: impl FnMut(&Point<E::Real, N>),
    ) -> Outcome<Summary<E::Real, N>> {
        self.stream_to(Some(interval), observer)
    }

    fn stream_to(
        self,
        interval: Option<E::Real>,
        mut observer: impl FnMut(&Point<E::Real, N>),
    ) -> Outcome<Summary<E::Real, N>> {
        let mut observer =
            |t, y: &[E::Real], event| observer(&Point { t, state: Fixed::state(y), event });
        let ending =
            self.launch(|plan, integrator| plan.stream(integrator, interval, &mut observer));
        finished(summary(&ending), ending.failure)
    }

    /// A frame of its own keeps a small model's integrator within 4 KiB of its kernels' stack. At that
    /// distance the processor takes loads from one for stores to the other, and steps take 15% longer.
    #[inline(never)]
    fn launch<T>(
        self,
        run: impl FnOnce(Plan<'a, E::Real>, &mut dyn Integration<E::Real>) -> T,
    ) -> T {
        let Self { model, start: (t, State { q, v }), method, settings, plan } = self;
        let mut integrator = Integrator::of(&model, method, t, [q, v].as_flattened(), settings);
        integrator.shift_clock(plan.to);
        run(plan, &mut integrator)
    }
}

fn summary<R: Real, const N: usize>(ending: &Ending<R>) -> Summary<R, N> {
    let &Ending { t, stopped_by, statistics, energy_balance, .. } = ending;
    Summary { t, state: Fixed::state(&ending.y), stopped_by, statistics, energy_balance }
}
