//! Where the links are, how they move and what their hinges carry, for any values of the parameters.

use core::marker::PhantomData;

use super::{Compiled, Equations};
use crate::model::{Instance, Pose};
use crate::ode::Dynamics;
use crate::scalar::converted;
use crate::{Array, Dual, Real, State};

/// An array with one `[x, y]` for each link.
pub type Points<E, const N: usize> = <E as Equations<N>>::PerLink<[<E as Equations<N>>::Real; 2]>;

pub fn positions<E: Equations<N>, const N: usize>(
    p: &E::Parameters<E::Real>,
    t: E::Real,
    state: &State<E::Real, N>,
) -> Points<E, N> {
    let values = E::pose(p, t, &state.q, &state.v);
    converted(Pose::new(values.as_ref(), E::DESCRIPTION).tips, [t; 2], |tip| tip)
}

/// The slopes of the positions along the motion, so that they need no generated code.
pub fn velocities<E: Equations<N>, const N: usize>(
    p: &E::Parameters<E::Real>,
    t: E::Real,
    state: &State<E::Real, N>,
) -> Points<E, N> {
    let time = Dual::new(t, E::Real::ONE);
    let q = core::array::from_fn(|i| Dual::new(state.q[i], state.v[i]));
    let p = converted(p.as_ref(), time, Dual::fixed);
    let v = state.v.map(Dual::fixed);
    let values = E::pose(&p, time, &q, &v);
    let tips = Pose::new(values.as_ref(), E::DESCRIPTION).tips;
    converted(tips, [t; 2], |tip| tip.map(|part| part.slope))
}

/// `free` gives the accelerations, and is called only if nothing can hold a joint.
pub fn hinge_forces<E: Equations<N>, const N: usize>(
    p: &E::Parameters<E::Real>,
    t: E::Real,
    state: &State<E::Real, N>,
    free: impl FnOnce() -> [E::Real; N],
) -> Points<E, N> {
    let a = if const { E::DESCRIPTION.contacts.is_empty() } {
        free()
    } else {
        let (model, y) =
            (Instance::new(Compiled::<E, N>(PhantomData), p.as_ref()), [state.q, state.v]);
        *Array::of(&Dynamics::held_accelerations(&model, t, y.as_flattened()))
    };
    let forces = E::hinge_forces(p, t, &state.q, &state.v, &a);
    converted(forces.as_ref().as_chunks().0, [t; 2], |force| force)
}
