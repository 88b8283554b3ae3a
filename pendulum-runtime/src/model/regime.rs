//! The parameters that say which smooth piece of a model holds.
//!
//! They follow the user's own: a [`Mode`] for each contact, then the side of each switch.

use super::{Description, Instance, Kernels};
use crate::Real;

/// What a joint with friction or stops is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode<R> {
    /// It moves, and friction opposes this sign of its rate.
    Free(R),
    /// Friction or a stop holds it at this position.
    Held(R),
}

/// How many parameters stand for a [`Mode`]: 1 unless it is held, the sign, and the position.
const MODE: usize = 3;

impl Description {
    /// The index of the parameter that is the side of the first switch.
    pub fn first_side(&self) -> usize {
        self.parameters.len() + MODE * self.contacts.len()
    }

    pub(crate) fn write_mode<R: Real>(&self, parameters: &mut [R], contact: usize, mode: Mode<R>) {
        let numbers = match mode {
            Mode::Free(sign) => [R::ONE, sign, R::ZERO],
            Mode::Held(position) => [R::ZERO, R::ZERO, position],
        };
        parameters[self.parameters.len() + MODE * contact..][..MODE].copy_from_slice(&numbers);
    }

    /// The parameters between the user's and the sides, with every joint free.
    #[cfg(feature = "analysis")]
    pub fn free_modes(&self) -> Vec<f64> {
        let mut parameters = vec![0.0; self.first_side()];
        self.free_joints(&mut parameters);
        parameters.split_off(self.parameters.len())
    }

    pub(super) fn free_joints<R: Real>(&self, parameters: &mut [R]) {
        for contact in 0..self.contacts.len() {
            self.write_mode(parameters, contact, Mode::Free(R::ZERO));
        }
    }
}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    /// Its piece, with every joint free and every side 0.
    pub fn piece(&self) -> Instance<E::Piece> {
        let kernels = self.kernels.piece();
        let mut parameters = kernels.filled_parameters(R::ZERO);
        parameters.as_mut()[..self.parameters().len()].copy_from_slice(self.parameters());
        self.description().free_joints(parameters.as_mut());
        Instance::owning(kernels, parameters)
    }

    /// The parameters that the user knows.
    #[inline(always)]
    pub fn own_parameters(&self) -> &[R] {
        &self.parameters()[..self.description().parameters.len()]
    }

    pub fn mode(&self, contact: usize) -> Mode<R> {
        let numbers = &self.parameters()[self.description().parameters.len() + MODE * contact..];
        if numbers[0] == R::ZERO { Mode::Held(numbers[2]) } else { Mode::Free(numbers[1]) }
    }

    /// The sign that stands for the argument of each switch: −1, 0, 1 or NaN.
    pub fn sides(&self) -> &[R] {
        &self.parameters()[self.description().first_side()..]
    }

    /// A copy of the parameters, with these from the index `first` on.
    #[inline]
    pub fn parameters_with(&self, first: usize, values: &[R]) -> E::Parameters<R> {
        let mut parameters = self.copy_parameters();
        parameters.as_mut()[first..][..values.len()].copy_from_slice(values);
        parameters
    }

    pub fn set_sides(&mut self, sides: &[R]) {
        self.adopt(self.parameters_with(self.description().first_side(), sides));
    }
}
