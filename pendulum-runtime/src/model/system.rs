//! A model without its type, in `f64`, so that the studies are compiled once.

use std::ops::Range;
use std::sync::Arc;

use super::instance::plain_accelerations;
use super::{Arguments, Description, Instance, Kernels, Pose, Scope, check};
use crate::numerics::{Matrix, Vector};
use crate::{Dual, Error, Real, Scalar};

/// A value with its slope in one direction.
pub type First = Dual<f64>;
/// A value with its mixed derivatives in three directions.
pub type Third = Dual<Dual<First>>;

type Function<T> = dyn Fn(Arguments<'_, T>, &mut Vec<T>) + Send + Sync;
type Check = dyn Fn(Arguments<'_, f64>, Scope) -> Result<(), Error> + Send + Sync;

/// One of the [`Kernels`] for one scalar. A study takes only those that it calls.
#[derive(Clone)]
pub struct Kernel<T>(Arc<Function<T>>);

macro_rules! kernels {
    ($($name:ident = $function:expr;)*) => {$(
        pub fn $name<E: Kernels>(model: &Instance<E>) -> Self {
            let kernels = model.kernels.clone();
            Self(Arc::new(move |at, out| out.extend_from_slice($function(&kernels, at).as_ref())))
        }
    )*};
}

impl<T: Scalar> Kernel<T> {
    kernels! {
        constants = E::constants;
        accelerations = plain_accelerations;
        inverse_dynamics = E::inverse_dynamics;
        energies = E::energies;
        momenta = E::momenta;
        period = E::period;
        pose = E::pose;
        switches = E::switches;
    }

    /// Replaces what `out` holds.
    pub fn write(&self, at: Arguments<'_, T>, out: &mut Vec<T>) {
        out.clear();
        self.0(at, out);
    }

    pub fn call(&self, at: Arguments<'_, T>) -> Vec<T> {
        let mut out = Vec::new();
        self.0(at, &mut out);
        out
    }
}

/// The parameters, the checks, and the first derivatives of `R(q, v, a) = M a − f`.
///
/// A motion is one vector: the coordinates, then the rates, then the accelerations.
#[derive(Clone)]
pub struct System {
    pub description: &'static Description,
    pub parameters: Vec<f64>,
    check: Arc<Check>,
    /// The share by which the model's own float may miss a stop.
    rounding: f64,
    inverse_dynamics: Kernel<First>,
    pub pose: Kernel<f64>,
}

/// The part of a motion that a derivative is taken by.
#[derive(Clone, Copy)]
pub enum By {
    Position,
    Rate,
    Acceleration,
}

impl System {
    pub fn new<E: Kernels>(model: &Instance<E>) -> Self {
        let kernels = model.kernels.clone();
        Self {
            description: model.description(),
            parameters: widened(model.parameters()),
            check: Arc::new(move |at, scope| check(&kernels, at, scope)),
            rounding: 256.0 * E::Real::EPSILON.to_f64(),
            inverse_dynamics: Kernel::inverse_dynamics(model),
            pose: Kernel::pose(model),
        }
    }

    /// The number of coordinates.
    pub fn size(&self) -> usize {
        self.description.size()
    }

    /// The parameters as dual numbers, with slope 1 in the one that `varied` names.
    pub fn seeded(&self, varied: Option<usize>) -> Vec<First> {
        let seed = |(index, &value)| Dual::new(value, f64::from(Some(index) == varied));
        self.parameters.iter().enumerate().map(seed).collect()
    }

    /// Checks the state at the start of `motion`.
    pub fn check(&self, t: f64, motion: &[f64], scope: Scope) -> Result<(), Error> {
        let at = Arguments::new(&self.parameters, t, &motion[..2 * self.size()]);
        (self.check)(at, scope)?;
        if scope == Scope::Parameters || self.description.contacts.is_empty() {
            return Ok(());
        }
        let pose = self.pose.call(at);
        let limits = Pose::new(&pose, self.description).limits;
        for (contact, &[to_min, to_max]) in self.description.contacts.iter().zip(limits) {
            let overshoot = to_min.max(-to_max);
            if overshoot > self.rounding * at.q[contact.coordinate].abs().max(1.0) {
                return Err(self.description.beyond_stop(contact.coordinate, overshoot));
            }
        }
        Ok(())
    }

    pub fn require_autonomous(&self, task: &'static str) -> Result<(), Error> {
        if self.description.time_dependent { Err(Error::TimeDependent { task }) } else { Ok(()) }
    }

    /// `R`, and its derivative by a parameter if one is named.
    pub fn forces(&self, t: f64, motion: &[f64], parameter: Option<usize>) -> (Vector, Vector) {
        let (p, motion) = (self.seeded(parameter), fixed(motion));
        let forces = self.inverse_dynamics.call(along(&p, Dual::fixed(t), &motion));
        let part =
            |part: fn(&First) -> f64| Vector::from_iterator(forces.len(), forces.iter().map(part));
        (part(|force| force.value), part(|force| force.slope))
    }

    /// The derivative of `R` along a change of the motion.
    pub fn slope(&self, t: f64, motion: &[f64], change: &[f64]) -> Vector {
        let motion: Vec<_> = motion.iter().zip(change).map(|(&x, &dx)| Dual::new(x, dx)).collect();
        let forces = self.inverse_dynamics.call(along(&self.seeded(None), Dual::fixed(t), &motion));
        Vector::from_iterator(forces.len(), forces.iter().map(|force| force.slope))
    }

    /// `K = ∂R/∂q`, `C = ∂R/∂v` or `M = ∂R/∂a`.
    pub fn block(&self, t: f64, motion: &[f64], by: By) -> Matrix {
        self.slopes(t, motion, by as usize * self.size()..(by as usize + 1) * self.size())
    }

    /// The derivatives of `R` by these entries of the motion, a column for each.
    pub fn slopes(&self, t: f64, motion: &[f64], entries: Range<usize>) -> Matrix {
        let (n, count, p, mut motion) =
            (self.size(), entries.len(), self.seeded(None), fixed(motion));
        let (mut forces, mut block) = (Vec::new(), Vec::with_capacity(n * count));
        for j in entries {
            motion[j].slope = 1.0;
            self.inverse_dynamics.write(along(&p, Dual::fixed(t), &motion), &mut forces);
            motion[j].slope = 0.0;
            block.extend(forces.iter().map(|force| force.slope));
        }
        Matrix::from_vec(n, count, block)
    }
}

/// The arguments for a whole motion.
pub fn along<'a, T>(p: &'a [T], t: T, motion: &'a [T]) -> Arguments<'a, T> {
    let (y, a) = motion.split_at(motion.len() / 3 * 2);
    Arguments { a, ..Arguments::new(p, t, y) }
}

/// The motion that stays at `q`.
pub fn at_rest(q: &[f64]) -> Vec<f64> {
    [q, &vec![0.0; 2 * q.len()]].concat()
}

pub fn fixed(values: &[f64]) -> Vec<First> {
    values.iter().map(|&value| Dual::fixed(value)).collect()
}

pub fn widened<R: Real>(values: &[R]) -> Vec<f64> {
    values.iter().map(|value| value.to_f64()).collect()
}
