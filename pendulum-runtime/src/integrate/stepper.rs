//! Integration a piece at a time, for a game or a control loop.

use super::{Method, Statistics};
use crate::compiled::{Compiled, instance};
use crate::model::{Fixed, Rows, Size};
#[cfg(feature = "alloc")]
use crate::ode::Engine;
use crate::ode::{Integrator, ModelIntegrator, Turns, add_turns};
use crate::settings::{Steps, debug_summary, options, require_finite};
use crate::{Equations, Error, Model, Real, State};

/// The steps that one call may take, unless the user says otherwise.
const DEFAULT_BUDGET: usize = 1_000_000;

type DefaultMethod<M, const N: usize> = <<M as Model<N>>::Equations as Equations<N>>::Method;

/// A state that moves when told to. It keeps no history, and advancing never allocates.
///
/// Made by [`Simulate::stepper`](super::Simulate::stepper). `K` is its method, and `W` its
/// [`workspace`](Self::workspace).
///
/// ```
/// use pendulum_runtime::prelude::*;
///
/// pendulum! { params: { u: 0 }; root: l1 { torque: u } }
///
/// let mut model = Pendulum::default();
/// let mut stepper = model.stepper(State::at_rest([1.0]), 0.0).method(Rk4::new(0.005));
/// for _frame in 0..600 {
///     model.u = -2.0 * stepper.state().v[0];
///     stepper.advance(&model, 1.0 / 60.0)?;
/// }
/// assert!(stepper.state().q[0].abs() < 1e-3);
/// # Ok::<(), pendulum_runtime::Error>(())
/// ```
#[must_use]
pub struct Stepper<M, const N: usize, K = DefaultMethod<M, N>, W = [<M as Model<N>>::Real; 0]>
where
    M: Model<N>,
    K: Method<M::Real>,
{
    /// Its time starts from 0 in each call, and the origin of its system is the clock.
    integrator: ModelIntegrator<Compiled<M::Equations, N>, K>,
    /// What rounding has dropped from the clock.
    lost_time: M::Real,
    /// The whole turns that were taken out of each angle, so that it keeps its digits.
    turns: [Turns<M::Real>; N],
    checked: bool,
    workspace: Option<W>,
    #[cfg(feature = "alloc")]
    heap: alloc::vec::Vec<M::Real>,
}

impl<M: Model<N>, const N: usize> Stepper<M, N> {
    pub(super) fn new(model: &M, start: State<M::Real, N>, t: M::Real) -> Self {
        let (method, y) = (DefaultMethod::<M, N>::default(), [start.q, start.v]);
        let (model, zero) = (instance(model), M::Real::ZERO);
        let settings = Steps { max_steps: Some(DEFAULT_BUDGET), ..Steps::default() };
        let mut integrator = Integrator::of(&model, method, zero, y.as_flattened(), settings);
        integrator.system.origin = t;
        Self::assemble(integrator, [Turns::default(); N], None)
    }
}

impl<M: Model<N>, const N: usize, K: Method<M::Real>, W: AsMut<[M::Real]>> Stepper<M, N, K, W> {
    fn assemble(
        mut integrator: ModelIntegrator<Compiled<M::Equations, N>, K>,
        turns: [Turns<M::Real>; N],
        workspace: Option<W>,
    ) -> Self {
        integrator.cursor.continues = false;
        Self {
            #[cfg(feature = "alloc")]
            heap: {
                let needed = K::Engine::workspace(&integrator.system);
                let len = if workspace.is_none() { needed } else { 0 };
                alloc::vec![M::Real::ZERO; len]
            },
            integrator,
            lost_time: M::Real::ZERO,
            turns,
            checked: false,
            workspace,
        }
    }

    /// Uses this method in place of the default, [`Auto`](super::Auto).
    pub fn method<Other: Method<M::Real>>(self, method: Other) -> Stepper<M, N, Other, W> {
        let Integrator { system, cursor, .. } = self.integrator;
        Stepper::assemble(
            Integrator::new(system, method.engine(Fixed), cursor),
            self.turns,
            self.workspace,
        )
    }

    /// Gives implicit methods at least [`workspace_len(N)`](super::workspace_len) numbers to work
    /// in, as an array or a `&mut` slice.
    ///
    /// [`Taylor`](super::Taylor) needs one too, and its error says how long.
    ///
    /// With the `alloc` feature the stepper has its own. With neither, [`Auto`](super::Auto) stays explicit
    /// and the implicit methods fail.
    pub fn workspace<Other: AsMut<[M::Real]>>(self, workspace: Other) -> Stepper<M, N, K, Other> {
        Stepper::assemble(self.integrator, self.turns, Some(workspace))
    }

    /// For a change, which the next call then checks.
    fn settings(&mut self) -> &mut Steps<M::Real> {
        self.checked = false;
        &mut self.integrator.cursor.settings
    }

    options! {
        /// The error allowed in one adaptive step. The default is 1e-10, or 1e-5 in `f32`.
        tolerance(tolerance: M::Real) => settings().tolerance = tolerance;
        /// The error allowed in a number near 0. The default is the `tolerance`.
        absolute_tolerance(tolerance: M::Real) => settings().absolute_tolerance = Some(tolerance);
        /// The length of an adaptive method's first trial.
        first_step(length: M::Real) => settings().first_step = Some(length);
        /// The longest step.
        max_step(length: M::Real) => settings().max_step = Some(length);
        /// The most steps in one call, which bounds its time. The default is a million.
        max_steps(steps: usize) => settings().max_steps = Some(steps);
    }

    /// Moves on by `duration`, which may be negative, with the parameters that `model` has now.
    ///
    /// # Errors
    ///
    /// If a setting, a parameter or the state makes no sense, or a step fails. The stepper then
    /// stands at the end of its last good step, and can go on once the cause is gone.
    ///
    /// New parameters must not make the support or a link jump. To move one on purpose, call
    /// [`set_state`](Self::set_state) first.
    pub fn advance(&mut self, model: &M, duration: M::Real) -> Result<State<M::Real, N>, Error> {
        require_finite("the duration", duration)?;
        self.integrator.set_parameters(model.parameters().as_ref())?;
        if !self.checked {
            self.integrator.check()?;
            self.checked = true;
        }
        let result = self.step_until(duration);
        let Integrator { system, cursor, .. } = &mut self.integrator;
        // Kahan's sum keeps the clock true over millions of calls.
        let (before, more) = (system.origin, cursor.t + self.lost_time);
        system.origin = before + more;
        self.lost_time = more - (system.origin - before);
        cursor.previous_t -= cursor.t;
        (cursor.t, cursor.grid) = (M::Real::ZERO, None);
        result.map(|()| self.state())
    }

    /// Like [`advance`](Self::advance), until the time is exactly `t`.
    ///
    /// # Errors
    ///
    /// As for [`advance`](Self::advance).
    pub fn advance_to(&mut self, model: &M, t: M::Real) -> Result<State<M::Real, N>, Error> {
        require_finite("the end time", t)?;
        let state = self.advance(model, t - self.time())?;
        (self.integrator.system.origin, self.lost_time) = (t, M::Real::ZERO);
        Ok(state)
    }

    fn step_until(&mut self, limit: M::Real) -> Result<(), Error> {
        #[cfg(feature = "alloc")]
        let own = self.heap.as_mut_slice();
        #[cfg(not(feature = "alloc"))]
        let own = &mut [][..];
        self.integrator.taken = 0;
        let workspace = &mut self.workspace.as_mut().map_or(own, W::as_mut);
        while self.integrator.cursor.t != limit {
            self.integrator.take_turns(&mut self.turns);
            self.integrator.step(limit, workspace)?;
        }
        Ok(())
    }

    /// The present time.
    pub fn time(&self) -> M::Real {
        self.integrator.system.origin
    }

    /// The present state.
    pub fn state(&self) -> State<M::Real, N> {
        whole_state(&self.integrator.cursor.state, &self.turns)
    }

    /// Jumps to another state, as after an impact or when a player drags a bob.
    pub fn set_state(&mut self, state: State<M::Real, N>) {
        self.integrator.restart(M::Real::ZERO, &Rows::of(Fixed, &state));
        (self.turns, self.checked) = ([Turns::default(); N], false);
    }

    /// The work done so far.
    pub fn statistics(&self) -> Statistics {
        self.integrator.cursor.statistics
    }
}

fn whole_state<R: Real, const N: usize>(y: &[R], turns: &[Turns<R>; N]) -> State<R, N> {
    let mut state = Fixed::state(y);
    add_turns(turns, &mut state.q);
    state
}

/// The copy goes on exactly as the original would, so it serves to rewind or to look ahead.
impl<M: Model<N>, const N: usize, K: Method<M::Real>, W: Clone> Clone for Stepper<M, N, K, W> {
    fn clone(&self) -> Self {
        Self {
            integrator: self.integrator.clone(),
            workspace: self.workspace.clone(),
            #[cfg(feature = "alloc")]
            heap: self.heap.clone(),
            ..*self
        }
    }
}

debug_summary!([M: Model<N>, const N: usize, K: Method<M::Real>, W] Stepper<M, N, K, W> |stepper|
    time: stepper.integrator.system.origin,
    state: whole_state(&stepper.integrator.cursor.state, &stepper.turns));
