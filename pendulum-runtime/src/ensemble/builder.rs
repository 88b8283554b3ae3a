//! The builder of an ensemble.

use super::setup::{Reduction, Setup};
use super::{EnsembleMethod, Report};
use crate::compiled::Compiled;
use crate::settings::{debug_summary, options};
use crate::{Equations, Outcome, State};

/// An ensemble that is being set up. Made by [`Ensembles::ensemble`](super::Ensembles::ensemble).
///
/// `A` is the type of its [reduction](Self::reduce).
#[must_use = "nothing happens until `advance` is called"]
pub struct Ensemble<'a, E: Equations<N>, const N: usize, A = ()> {
    setup: Setup<'a, Compiled<E, N>>,
    states: &'a mut [State<E::Real, N>],
    initial: A,
    reduction: Option<Box<Reduction<'a, A, Compiled<E, N>>>>,
}

debug_summary!([E: Equations<N>, const N: usize, A] Ensemble<'_, E, N, A>);

impl<'a, E: Equations<N>, const N: usize> Ensemble<'a, E, N> {
    pub(super) fn new(
        setup: Setup<'a, Compiled<E, N>>,
        states: &'a mut [State<E::Real, N>],
    ) -> Self {
        Self { setup, states, initial: (), reduction: None }
    }

    /// Folds each member's motion into a value that starts as `initial`, for [`Report::values`].
    ///
    /// `update` sees the member's start and the end of each of its steps, in order.
    pub fn reduce<A: Clone + Send>(
        self,
        initial: A,
        update: impl Fn(&mut A, E::Real, &State<E::Real, N>) + Sync + 'a,
    ) -> Ensemble<'a, E, N, A> {
        let Self { setup, states, .. } = self;
        Ensemble {
            setup,
            states,
            initial,
            reduction: Some(Box::new(move |value, _, t, state| update(value, t, state))),
        }
    }
}

impl<'a, E: Equations<N>, const N: usize, A: Clone + Send> Ensemble<'a, E, N, A> {
    options! {
        /// Uses this method. The default is [`Dop853`](crate::integrate::Dop853), with which each
        /// member has steps of its own.
        method(method: impl EnsembleMethod<E::Real>) => setup.method = method.choice();
        /// The error allowed in one adaptive step. The default is 1e-10, or 1e-5 in `f32`.
        tolerance(tolerance: E::Real) => setup.settings.tolerance = tolerance;
        /// The error allowed in a number near 0. The default is the `tolerance`.
        absolute_tolerance(tolerance: E::Real) => setup.settings.absolute_tolerance = Some(tolerance);
        /// The length of each member's first adaptive trial. The default is 0.01.
        first_step(length: E::Real) => setup.settings.first_step = Some(length);
        /// The longest step.
        max_step(length: E::Real) => setup.settings.max_step = Some(length);
        /// The most steps of each member, rejected ones included, though `Taylor` shortens a step
        /// without a new trial. The default is a million adaptive steps, or 100 million fixed ones.
        max_steps(steps: usize) => setup.settings.max_steps = Some(steps);
        /// The most threads to use. The default is one for each core, with the `parallel` feature.
        /// Results do not depend on it.
        threads(threads: usize) => setup.threads = Some(threads);
    }

    /// Gives each member its own value of a parameter. Call it once for each that varies.
    pub fn vary(mut self, parameter: &'a str, values: &'a [E::Real]) -> Self {
        self.setup.varied.push((parameter, values));
        self
    }

    /// Stops each member once `condition` holds, which may be at its start.
    ///
    /// It is tested at the end of each step, and its onset is then located within that step.
    /// [`max_step`](Self::max_step) bounds how brief a spell can go unseen.
    pub fn until(
        mut self,
        condition: impl Fn(E::Real, &State<E::Real, N>) -> bool + Sync + 'a,
    ) -> Self {
        self.setup.until = Some(Box::new(move |_, t, state| condition(t, state)));
        self
    }

    /// Moves every state from the time `from` to `to`, which may be the earlier.
    ///
    /// # Errors
    ///
    /// If a setting or a shared parameter makes no sense, no state changes. If members fail, all
    /// others still finish: the error names the first and its cause, and holds the whole report.
    pub fn advance(self, from: E::Real, to: E::Real) -> Outcome<Report<E::Real, A>> {
        self.setup.advance(self.states, [from, to], self.initial, self.reduction.as_deref())
    }
}
