//! A model that a macro has declared, and what it can compute at one state.

mod declare;
mod equations;
mod jacobians;
mod kernels;
pub mod links;
mod plant;
mod prepared;
mod tangents;
mod unfinished;

pub use equations::{Equations, Expander, from_products, guarded};
pub use jacobians::Jacobians;
pub use kernels::{Compiled, instance};
pub use plant::{Plant, StepJacobians};
pub use prepared::Prepared;
pub use unfinished::Unfinished;

use core::marker::PhantomData;

use crate::model::{Arguments, Scope};
use crate::scalar::dispatch;
use crate::{Array, Error, Real, State};

/// An array with one `[x, y]` for each link.
type Points<E, const N: usize> = <E as Equations<N>>::PerLink<[<E as Equations<N>>::Real; 2]>;

/// The array of a model's parameters.
type Parameters<M, const N: usize> =
    <<M as Model<N>>::Equations as Equations<N>>::Parameters<<M as Model<N>>::Real>;

/// A pendulum with `N` coordinates, whose equations of motion are `M(q) a = f(t, q, v)`.
///
/// [`pendulum!`](crate::pendulum) and [`#[derive(Pendulum)]`](crate::Pendulum) implement it.
/// No call here panics, and only the error for an unknown name allocates. Where the model has no answer, as with a singular mass
/// matrix, results are not finite or not meaningful, and [`check`](Self::check) says why.
pub trait Model<const N: usize>: Sized {
    /// The float of the fields and states: `f64`, or `f32` with `scalar: f32`.
    type Real: Real;
    /// The generated equations, for any scalar.
    type Equations: Equations<N, Real = Self::Real>;

    /// The parameters, in the order of [`parameter_names`](Self::parameter_names).
    fn parameters(&self) -> Parameters<Self, N>;

    /// Sets every parameter, in the order of [`parameter_names`](Self::parameter_names).
    fn set_parameters(&mut self, values: Parameters<Self, N>);

    /// The value of the parameter with this name.
    ///
    /// # Errors
    ///
    /// If the model has no parameter of that name.
    #[cfg(feature = "alloc")]
    fn parameter(&self, name: &str) -> Result<Self::Real, Error> {
        Ok(self.parameters().as_ref()[Self::Equations::DESCRIPTION.parameter_index(name)?])
    }

    /// Sets the parameter with this name. Like a field, it takes any value, which later calls check.
    ///
    /// # Errors
    ///
    /// If the model has no parameter of that name.
    #[cfg(feature = "alloc")]
    fn set_parameter(&mut self, name: &str, value: Self::Real) -> Result<(), Error> {
        let mut values = self.parameters();
        values.as_mut()[Self::Equations::DESCRIPTION.parameter_index(name)?] = value;
        self.set_parameters(values);
        Ok(())
    }

    /// The names of the parameters: those in `params`, then the implied ones.
    fn parameter_names(&self) -> &'static [&'static str] {
        Self::Equations::DESCRIPTION.parameters
    }

    /// The names of the coordinates: `cart`, then each link that has no prescribed angle, with
    /// its free extension after it, as in `l1.extension`.
    fn coordinate_names(&self) -> &'static [&'static str] {
        Self::Equations::DESCRIPTION.coordinate_names
    }

    /// The energies, the Lagrangian and the equations of motion, as text to print.
    fn equations(&self) -> &'static str {
        Self::Equations::DESCRIPTION.equations
    }

    /// The accelerations of the coordinates.
    ///
    /// Here `friction` slides, and is 0 at rest, and `stops` do nothing. Only a run holds a joint.
    #[inline]
    fn accelerations(&self, t: Self::Real, state: &State<Self::Real, N>) -> [Self::Real; N] {
        prepared::launch(prepared::Plain { model: self, t, state })
    }

    /// Works out all that depends only on the parameters, for many calls of `accelerations`.
    fn prepare(&self) -> Prepared<Self::Equations, N> {
        Prepared::new(self.parameters())
    }

    /// Checks that the model has an answer at this state.
    ///
    /// # Errors
    ///
    /// If a number is not finite, a mass or inertia is negative, a hard spring is past its limit,
    /// a bob is at or past its hinge, or the mass matrix is singular. The error names the parameter or the link.
    fn check(&self, t: Self::Real, state: &State<Self::Real, N>) -> Result<(), Error> {
        instance(self).check(t, [state.q, state.v].as_flattened(), Scope::Mass)
    }

    /// Kinetic plus potential energy, in the fixed frame.
    fn energy(&self, t: Self::Real, state: &State<Self::Real, N>) -> Self::Real {
        let [kinetic, potential] = energies(self, t, state);
        kinetic + potential
    }

    /// The kinetic energy, in the fixed frame.
    fn kinetic_energy(&self, t: Self::Real, state: &State<Self::Real, N>) -> Self::Real {
        energies(self, t, state)[0]
    }

    /// The energy of gravity, with heights from y = 0, of the springs and of each `potential`.
    fn potential_energy(&self, t: Self::Real, state: &State<Self::Real, N>) -> Self::Real {
        energies(self, t, state)[1]
    }

    /// The symmetric matrix `M` in `M a = f`. It takes 8 N² bytes of the stack in `f64`, and up to
    /// twice that during the call.
    #[cfg(feature = "matrices")]
    fn mass_matrix(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
    ) -> nalgebra::SMatrix<Self::Real, N, N> {
        let mut matrix = const {
            nalgebra::SMatrix::from_array_storage(nalgebra::ArrayStorage(
                [[Self::Real::ZERO; N]; N],
            ))
        };
        Self::Equations::mass_matrix(&self.parameters(), t, &state.q, &state.v, &mut matrix.data.0);
        matrix
    }

    /// The vector `f` in `M a = f`: the loads, gravity, and the centrifugal and Coriolis terms.
    fn forcing(&self, t: Self::Real, state: &State<Self::Real, N>) -> [Self::Real; N] {
        self.inverse_dynamics(t, state, &[Self::Real::ZERO; N]).map(|residual| -residual)
    }

    /// `M a − f`: the generalised forces to add so that the accelerations are `a`.
    ///
    /// With `angles: relative` they are the torques at the hinges, and with `angles: absolute`
    /// the couples on the links. Those of the cart and of an extension are forces.
    fn inverse_dynamics(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
        a: &[Self::Real; N],
    ) -> [Self::Real; N] {
        Self::Equations::inverse_dynamics(&self.parameters(), t, &state.q, &state.v, a)
    }

    /// The force `[x, y]` that each link takes from its parent, or the support, at its hinge.
    ///
    /// The part that points from the link's tip to its hinge is a rope's tension. A joint at rest
    /// is held by its `friction` or its stop if they can hold it, as in a run. The impulse of an impact
    /// is left out.
    fn hinge_forces(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
    ) -> Points<Self::Equations, N> {
        let free = |a: &mut [_]| a.copy_from_slice(&self.accelerations(t, state));
        of_links(self, state, |kernels, p, y, out| {
            links::hinge_forces(kernels, (p, t, y), free, out);
        })
    }

    /// The position `[x, y]` of each link's tip, in the fixed frame.
    fn positions(&self, t: Self::Real, state: &State<Self::Real, N>) -> Points<Self::Equations, N> {
        of_links(self, state, |kernels, p, y, out| {
            links::positions(kernels, Arguments::new(p, t, y), out);
        })
    }

    /// The velocity `[x, y]` of each link's tip, in the fixed frame.
    fn velocities(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
    ) -> Points<Self::Equations, N> {
        of_links(self, state, |kernels, p, y, out| {
            links::velocities(kernels, Arguments::new(p, t, y), out);
        })
    }

    /// The exact derivatives of the accelerations by the state, as arrays on the stack.
    ///
    /// They take 16 N² bytes in `f64`, which is 1 MiB for 256 coordinates.
    /// [`jacobians_into`](Self::jacobians_into) needs no such room.
    fn jacobians(&self, t: Self::Real, state: &State<Self::Real, N>) -> Jacobians<Self::Real, N> {
        if const { tangents::exist::<Self::Equations, N>() } {
            jacobians::by_tangents(self, t, state)
        } else {
            jacobians::by_duals(self, t, state)
        }
    }

    /// Writes the two matrices of [`jacobians`](Self::jacobians) to memory of yours.
    ///
    /// ```
    /// # use pendulum_runtime::prelude::*;
    /// pendulum! { chain: [l[1..=30]] }
    ///
    /// // A `Vec` is made on the heap, while the argument of `Box::new` passes through the stack.
    /// let matrix = || Box::<[_; 30]>::try_from(vec![[0.0; 30]; 30]).unwrap();
    /// let (mut by_q, mut by_v) = (matrix(), matrix());
    /// Pendulum::default().jacobians_into(0.0, &State::default(), &mut by_q, &mut by_v);
    /// assert!(by_q[0][0] < 0.0);
    /// ```
    fn jacobians_into(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
        by_q: &mut [[Self::Real; N]; N],
        by_v: &mut [[Self::Real; N]; N],
    ) {
        if const { tangents::exist::<Self::Equations, N>() } {
            dispatch(jacobians::ByState { model: self, t, state, by_q, by_v });
        } else {
            let matrices = [by_q.as_flattened_mut(), by_v.as_flattened_mut()];
            instance(self).jacobians(t, [state.q, state.v].as_flattened(), matrices);
        }
    }

    /// The exact derivatives of the accelerations by the parameters. Row `i` holds those of `aᵢ`,
    /// in the order of [`parameter_names`](Self::parameter_names).
    ///
    /// For P parameters in `f64` it takes 8 N P bytes of the stack, and up to twice that during the call.
    fn parameter_jacobian(
        &self,
        t: Self::Real,
        state: &State<Self::Real, N>,
    ) -> [Parameters<Self, N>; N] {
        jacobians::by_parameters(self, t, state)
    }

    /// The model in discrete time, with the parameters of these names as its inputs.
    ///
    /// # Errors
    ///
    /// If the model has no parameter of such a name, or one is named twice.
    fn plant<const K: usize>(
        &self,
        inputs: [&str; K],
    ) -> Result<Plant<Self::Equations, N, K>, Error> {
        Plant::new(self.parameters(), inputs)
    }
}

/// What `write` makes of the kernels, the parameters and the state.
#[inline]
fn of_links<M: Model<N>, const N: usize>(
    model: &M,
    state: &State<M::Real, N>,
    write: impl FnOnce(&Compiled<M::Equations, N>, &[M::Real], &[M::Real], &mut [[M::Real; 2]]),
) -> Points<M::Equations, N> {
    let mut points: Points<M::Equations, N> = Array::filled([M::Real::ZERO; 2]);
    let y = [state.q, state.v];
    write(&Compiled(PhantomData), model.parameters().as_ref(), y.as_flattened(), points.as_mut());
    points
}

fn energies<M: Model<N>, const N: usize>(
    model: &M,
    t: M::Real,
    state: &State<M::Real, N>,
) -> [M::Real; 2] {
    M::Equations::energies(&model.parameters(), t, &state.q, &state.v)
}
