//! What the methods integrate: `q̈ = a(t, q, q̇)`.

use super::radau::unpack;
use crate::model::{Arguments, Description, Instance, Kernels, Scope, Size};
use crate::{Error, Real};

/// A model's equations, or those and their variations.
///
/// The coordinates come in blocks of the model's size, and the first block is the model's own.
/// Methods call it as `dyn` where they can, so that each is compiled once for all models of a size.
pub trait SecondOrder<R: Real> {
    type Size: Size
    where
        Self: Sized;

    fn size(&self) -> Self::Size
    where
        Self: Sized;

    fn description(&self) -> &'static Description;

    /// The model's time where the integrator's is `t`.
    fn time(&self, t: R) -> R {
        t
    }

    /// Writes the accelerations, which are not finite where the model has no answer.
    fn accelerations(&self, t: R, y: &[R], out: &mut [R]);

    /// Writes `∂a/∂q` and `∂a/∂v` of the first block, by rows. They must hold for every block.
    fn jacobians(&self, t: R, y: &[R], matrices: [&mut [R]; 2])
    where
        Self: Sized;

    /// Whether Radau's linear systems are solved body by body, and not as dense matrices.
    fn is_articulated(&self) -> bool {
        false
    }

    /// Writes by how much the accelerations `a` fall short: the true ones less those, or the force
    /// `f − M a` if it is articulated.
    fn shortfall(&self, t: R, y: &[R], a: &[R], out: &mut [R])
    where
        Self: Sized,
    {
        acceleration_shortfall(self, t, y, a, out);
    }

    /// Writes what Radau's matrices are made from: the Jacobians, or the impedances if it is
    /// articulated. `a` are the accelerations.
    fn linearize(&self, t: R, y: &[R], _a: &[R], out: &mut [R])
    where
        Self: Sized,
    {
        self.jacobians(t, y, out.split_at_mut(out.len() / 2).into());
    }

    /// Names the reason why the model has no answer here, if it has none.
    fn check(&self, t: R, y: &[R], scope: Scope) -> Result<(), Error>;
}

fn acceleration_shortfall<R: Real>(
    system: &dyn SecondOrder<R>,
    t: R,
    y: &[R],
    a: &[R],
    out: &mut [R],
) {
    system.accelerations(t, y, out);
    out.iter_mut().zip(a).for_each(|(out, &a)| *out -= a);
}

/// A model whose clock is offset.
#[derive(Clone)]
pub struct Dynamics<E: Kernels> {
    pub model: Instance<E>,
    /// The model's time where the integrator's is 0. It keeps steps exact on a clock that has run long.
    pub origin: E::Real,
}

impl<R: Real, E: Kernels<Real = R>> Dynamics<E> {
    pub fn new(model: Instance<E>) -> Self {
        Self { model, origin: R::ZERO }
    }

    /// Whether the state is past a `Barrier`, where the equations are finite again but meaningless.
    #[inline(always)]
    pub fn is_past_limit(&self, t: R, y: &[R]) -> bool {
        !self.model.description().barriers.is_empty() && {
            let margins = self.model.kernels.margins(self.model.at(self.time(t), y));
            margins.as_ref().iter().any(|&margin| margin <= R::ZERO)
        }
    }
}

impl<R: Real, E: Kernels<Real = R>> SecondOrder<R> for Dynamics<E> {
    type Size = E::Size;

    #[inline(always)]
    fn size(&self) -> E::Size {
        self.model.kernels.size()
    }

    fn description(&self) -> &'static Description {
        self.model.description()
    }

    #[inline(always)]
    fn time(&self, t: R) -> R {
        self.origin + t
    }

    #[inline(never)]
    fn accelerations(&self, t: R, y: &[R], out: &mut [R]) {
        self.model.accelerations(self.time(t), y, out);
        if self.is_past_limit(t, y) {
            out.fill(R::from_f32(f32::NAN));
        }
    }

    fn jacobians(&self, t: R, y: &[R], matrices: [&mut [R]; 2]) {
        self.model.jacobians(self.time(t), y, matrices);
    }

    #[inline(always)]
    fn is_articulated(&self) -> bool {
        self.description().impedances != 0
    }

    fn shortfall(&self, t: R, y: &[R], a: &[R], out: &mut [R]) {
        if const { E::MAY_BE_ARTICULATED } && self.is_articulated() {
            let at = Arguments { a, ..self.model.at(self.time(t), y) };
            let missing = self.model.kernels.inverse_dynamics(at);
            let sign = if self.is_past_limit(t, y) { R::from_f32(f32::NAN) } else { -R::ONE };
            out.iter_mut().zip(missing.as_ref()).for_each(|(out, &force)| *out = sign * force);
        } else {
            acceleration_shortfall(self, t, y, a, out);
        }
    }

    fn linearize(&self, t: R, y: &[R], a: &[R], out: &mut [R]) {
        if const { E::MAY_BE_ARTICULATED } && self.is_articulated() {
            let at = Arguments { a, ..self.model.at(self.time(t), y) };
            unpack(self.description().impedances, self.model.kernels.impedances(at).as_ref(), out);
        } else if const { E::MAY_BE_DENSE } {
            self.jacobians(t, y, out.split_at_mut(out.len() / 2).into());
        }
    }

    #[inline(never)]
    fn check(&self, t: R, y: &[R], scope: Scope) -> Result<(), Error> {
        self.model.check(self.time(t), y, scope)
    }
}

/// Writes the state that lies a time `reach` along the tangent of the motion, whose accelerations are `a`.
pub fn extrapolate<R: Real>(y: &[R], a: &[R], reach: R, out: &mut [R]) {
    let slopes = y[a.len()..].iter().chain(a);
    for ((out, &value), &slope) in out.iter_mut().zip(y).zip(slopes) {
        *out = value + reach * slope;
    }
}
