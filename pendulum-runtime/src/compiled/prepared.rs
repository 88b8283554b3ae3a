//! A model with its parameter-only terms worked out.

use core::fmt;

use super::Equations;
use crate::scalar::{Isa, Job, Single, converted, dispatch};
use crate::{Real, State};

/// A copy of a model's parameters, with every term that depends only on them computed once.
///
/// Made by [`Model::prepare`](super::Model::prepare). Later changes to the model do not reach it.
pub struct Prepared<E: Equations<N>, const N: usize> {
    parameters: E::Parameters<E::Real>,
    constants: E::Constants<E::Real>,
}

impl<E: Equations<N>, const N: usize> Prepared<E, N> {
    pub(crate) fn new(parameters: E::Parameters<E::Real>) -> Self {
        Self { constants: E::constants(&parameters, E::Real::ZERO), parameters }
    }

    /// Like [`Model::accelerations`](super::Model::accelerations), and faster.
    #[inline]
    pub fn accelerations(&self, t: E::Real, state: &State<E::Real, N>) -> [E::Real; N] {
        launch(Hoisted::<E, N> { constants: &self.constants, t, state })
    }
}

impl<E: Equations<N>, const N: usize> Clone for Prepared<E, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Equations<N>, const N: usize> Copy for Prepared<E, N> {}

#[allow(clippy::missing_fields_in_debug, reason = "the constants follow from the parameters")]
impl<E: Equations<N>, const N: usize> fmt::Debug for Prepared<E, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct(E::DESCRIPTION.name);
        for (name, value) in E::DESCRIPTION.parameters.iter().zip(self.parameters.as_ref()) {
            fields.field(name, value);
        }
        fields.finish()
    }
}

#[inline(always)]
fn evaluate<E: Equations<N>, I: Isa, const N: usize>(
    constants: &E::Constants<Single<E::Real, I>>,
    t: Single<E::Real, I>,
    state: &State<E::Real, N>,
) -> [E::Real; N] {
    let a = E::accelerations(constants, t, Single::view(&state.q), Single::view(&state.v));
    converted(&a, E::Real::ZERO, |a| a.value)
}

/// Runs a job for the accelerations.
///
/// Two of them come back as a tuple, which travels in registers. An array is stored entry by entry,
/// and a caller that loads it whole must wait for those stores: a tenth of a double pendulum's time.
#[inline(always)]
pub(super) fn launch<R: Real, const N: usize>(job: impl Job<Output = [R; N]>) -> [R; N] {
    if N != 2 {
        return dispatch(job);
    }
    let (first, second) = dispatch(Pair(job));
    converted(&[first, second], R::ZERO, |a| a)
}

/// A job for two accelerations, which returns them as a tuple.
struct Pair<J>(J);

impl<R: Real, J: Job<Output = [R; N]>, const N: usize> Job for Pair<J> {
    type Output = (R, R);

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> (R, R) {
        let a = self.0.run(isa);
        (a[0], a[N - 1])
    }
}

/// The accelerations from the constants.
struct Hoisted<'a, E: Equations<N>, const N: usize> {
    constants: &'a E::Constants<E::Real>,
    t: E::Real,
    state: &'a State<E::Real, N>,
}

impl<E: Equations<N>, const N: usize> Job for Hoisted<'_, E, N> {
    type Output = [E::Real; N];

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        let t = Single::new(isa, self.t);
        evaluate::<E, I, N>(Single::view(self.constants.as_ref()), t, self.state)
    }
}

/// The accelerations from the model's fields.
pub(super) struct Plain<'a, M: super::Model<N>, const N: usize> {
    pub model: &'a M,
    pub t: M::Real,
    pub state: &'a State<M::Real, N>,
}

impl<M: super::Model<N>, const N: usize> Job for Plain<'_, M, N> {
    type Output = [M::Real; N];

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        let t = Single::new(isa, self.t);
        let constants = M::Equations::constants(Single::view(self.model.parameters().as_ref()), t);
        evaluate::<M::Equations, I, N>(&constants, t, self.state)
    }
}
