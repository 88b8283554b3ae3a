//! The methods that run in lanes.

use super::block::Block;
use super::kernel::accelerate;
use super::runge_kutta::RungeKutta;
use super::series::{BlockStep, Control, SeriesKernels};
use crate::model::Kernels;

/// A method as the user chose it.
pub enum Choice<E: Kernels> {
    Rk4(E::Real),
    Dop853,
    Taylor(SeriesKernels<E>),
}

/// A method with the settings of one run.
pub enum Scheme<E: Kernels> {
    Stages(RungeKutta<E::Real>),
    Series(BlockStep<E>, Control<E::Real>),
}

impl<E: Kernels> Scheme<E> {
    /// Readies a lane for a new member.
    pub fn open(&self, block: &mut Block<E::Real>, lane: usize, from: E::Real) {
        match self {
            Self::Stages(method) => method.open(block, lane, from),
            Self::Series(_, control) => control.open(block, lane, from),
        }
    }

    /// Tries one step for each member, and returns whether any has arrived or failed.
    pub fn step(&self, kernels: &E, block: &mut Block<E::Real>) -> bool {
        match self {
            Self::Stages(method) => {
                method.step(block, &|block, stage, share| accelerate(kernels, block, stage, share))
            }
            Self::Series(step, control) => step(kernels, block, control),
        }
    }
}
