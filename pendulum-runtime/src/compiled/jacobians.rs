//! The exact derivatives of the accelerations. A column costs a few times what they do.

use super::tangents::{self, Directions, Passes, first_directions, store, units};
use super::{Equations, Model, Parameters, instance};
use crate::scalar::{Isa, Job, Single};
use crate::{Real, State};

/// The exact derivatives of the accelerations `a` by the state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Jacobians<R, const N: usize> {
    /// `by_q[i][j]` is `∂aᵢ/∂qⱼ`.
    pub by_q: [[R; N]; N],
    /// `by_v[i][j]` is `∂aᵢ/∂vⱼ`.
    pub by_v: [[R; N]; N],
}

impl<R: Real, const N: usize> Jacobians<R, N> {
    // Without optimisation, each part of a value that is not constant is built and then copied.
    const ZERO: Self = Self { by_q: [[R::ZERO; N]; N], by_v: [[R::ZERO; N]; N] };
}

#[inline]
pub fn by_tangents<M: Model<N>, const N: usize>(
    model: &M,
    t: M::Real,
    state: &State<M::Real, N>,
) -> Jacobians<M::Real, N> {
    let mut jacobians = Jacobians::ZERO;
    model.jacobians_into(t, state, &mut jacobians.by_q, &mut jacobians.by_v);
    jacobians
}

/// A result that is never borrowed is built in the caller's memory, and not copied there.
pub fn by_duals<M: Model<N>, const N: usize>(
    model: &M,
    t: M::Real,
    state: &State<M::Real, N>,
) -> Jacobians<M::Real, N> {
    let mut jacobians = Jacobians::ZERO;
    let (model, y) = (instance(model), [state.q, state.v]);
    for (j, column) in model.jacobian_columns(t, y.as_flattened()).enumerate() {
        for i in 0..N {
            if j < N {
                jacobians.by_q[i][j] = column[i];
            } else {
                jacobians.by_v[i][j - N] = column[i];
            }
        }
    }
    jacobians
}

pub fn by_parameters<M: Model<N>, const N: usize>(
    model: &M,
    t: M::Real,
    state: &State<M::Real, N>,
) -> [Parameters<M, N>; N] {
    let mut rows = [model.parameters(); N];
    let store = |i: usize, k: usize, slope| rows[i].as_mut()[k] = slope;
    instance(model).parameter_jacobian(t, [state.q, state.v].as_flattened(), store);
    rows
}

/// Both matrices, from the generated tangents.
pub struct ByState<'a, M: Model<N>, const N: usize> {
    pub model: &'a M,
    pub t: M::Real,
    pub state: &'a State<M::Real, N>,
    pub by_q: &'a mut [[M::Real; N]; N],
    pub by_v: &'a mut [[M::Real; N]; N],
}

impl<M: Model<N>, const N: usize> Job for ByState<'_, M, N> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let state = State::new(*Single::view(&self.state.q), *Single::view(&self.state.v));
        let t = Single::new(isa, self.t);
        let values =
            tangents::intermediates::<M::Equations, I, N>(&self.model.parameters(), t, &state);
        tangents::run(isa, (self, &values));
    }
}

impl<M: Model<N>, const N: usize> Passes<M::Real>
    for (ByState<'_, M, N>, &<M::Equations as Equations<N>>::Intermediates<M::Real>)
{
    #[inline(always)]
    fn run<T: Directions<Real = M::Real>>(self, like: T) {
        let (ByState { by_q, by_v, .. }, values) = self;
        for first in first_directions::<T>(N) {
            let units = units(like, first);
            store(&M::Equations::along_positions(values, like, &units), by_q, first);
            store(&M::Equations::along_rates(values, like, &units), by_v, first);
        }
    }
}
