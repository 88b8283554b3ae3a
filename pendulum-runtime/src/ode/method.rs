//! The trait of all methods, and what a method has to provide.

use super::{Cursor, Dynamics, HERMITE_TERMS, SecondOrder, Step, hermite};
use crate::model::Kernels;
use crate::{Error, Real};

/// A way to integrate: [`Auto`](super::Auto), [`Dop853`](super::Dop853),
/// [`Radau`](super::Radau), [`Taylor`](super::Taylor), [`Rk4`](super::Rk4) or
/// [`GaussLegendre`](super::GaussLegendre).
///
/// Only this crate implements it.
pub trait Method<R: Real>: Copy {
    #[doc(hidden)]
    type Engine<E: Kernels<Real = R>>: Engine<R, Dynamics<E>> + Clone;

    #[doc(hidden)]
    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E>;
}

/// What a step works on.
pub struct Context<'a, R: Real, Y: SecondOrder<R>> {
    pub system: &'a Y,
    pub cursor: &'a mut Cursor<R, Y::Size>,
    pub workspace: &'a mut dyn Workspace<R>,
}

/// The most terms that any dense output has.
pub const MOST_TERMS: usize = 25;

/// The working state of a method, for the system `Y`.
pub trait Engine<R: Real, Y: SecondOrder<R>> {
    /// The most terms that its dense output has.
    const TERMS: usize = HERMITE_TERMS;
    /// Whether a step rests on the model at its start alone.
    const IS_SERIES: bool = false;

    /// The length of the workspace that it may ask for.
    fn workspace(_system: &Y) -> usize {
        0
    }

    /// The step, unless the method chooses its own.
    fn fixed_step(&self) -> Option<R> {
        None
    }

    /// Takes one step toward `limit`, never past it, and ends with [`Cursor::accept`].
    ///
    /// On failure the cursor's time and state are untouched. The caller looks for the cause
    /// behind an [`Error::StepUnderflow`].
    fn step(&mut self, context: Context<'_, R, Y>, limit: R) -> Result<(), Error>;

    /// Writes the last step as a polynomial in the share θ of the step, a state for each power,
    /// and returns their number. A method with no dense output of its own gets `hermite`.
    fn polynomial(&mut self, context: Context<'_, R, Y>, terms: &mut [R]) -> usize {
        context.cursor.evaluated(HERMITE_TERMS);
        hermite(context.system, context.system.size(), context.cursor.step(), terms)
    }

    /// Whether [`replay`](Self::replay) gives the last step's polynomial, so that a run need
    /// neither compute nor store it.
    fn can_replay(&self) -> bool {
        true
    }

    /// The last step began at the zero of a radicand. If it rested on a series about that point,
    /// this returns true, and the next step does without.
    fn distrust_series(&mut self) -> bool {
        false
    }

    /// Like [`polynomial`](Self::polynomial), from the ends of the step and its tolerance alone.
    fn replay(system: &Y, step: Step<'_, R>, _tolerance: R, terms: &mut [R]) -> usize {
        hermite(system, system.size(), step, terms)
    }
}

/// The length of a workspace that serves the implicit methods for so many coordinates.
///
/// See [`Stepper::workspace`](crate::integrate::Stepper::workspace).
pub const fn workspace_len(coordinates: usize) -> usize {
    (8 * coordinates + 48) * coordinates
}

/// Where implicit methods keep their matrices, and the Taylor method its series.
pub trait Workspace<R> {
    fn take(&mut self, len: usize) -> Result<&mut [R], Error>;
}

impl<R> Workspace<R> for &mut [R] {
    fn take(&mut self, len: usize) -> Result<&mut [R], Error> {
        self.get_mut(..len).ok_or(Error::WorkspaceTooShort { needed: len })
    }
}

#[cfg(feature = "alloc")]
impl<R: Real> Workspace<R> for alloc::vec::Vec<R> {
    fn take(&mut self, len: usize) -> Result<&mut [R], Error> {
        self.resize(len, R::ZERO);
        Ok(self)
    }
}
