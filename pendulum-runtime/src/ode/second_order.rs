//! What the methods integrate: `q̈ = a(t, q, q̇)`.

use crate::model::{Description, Instance, Kernels, Scope, Size};
use crate::{Error, Real};

/// A model's equations, or those and their variations.
///
/// The coordinates come in blocks of the model's size, and the first block is the model's own.
/// Methods call it as `dyn` where they can, so that each is compiled once for all models of a size.
pub trait SecondOrder<R> {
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

    /// Names the reason why the model has no answer here, if it has none.
    fn check(&self, t: R, y: &[R], scope: Scope) -> Result<(), Error>;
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
