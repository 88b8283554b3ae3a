//! Where an integration stands, what it was asked to do, and what it has cost.

use super::{Grid, require_advance};
use crate::model::{Rows, Size};
use crate::settings::Steps;
use crate::{Error, Real};

/// The work that an integration has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistics {
    /// The accepted steps.
    pub steps: usize,
    /// The trials that were repeated with a shorter step.
    pub rejected_steps: usize,
    /// The accepted steps that [`Radau`](super::Radau) took.
    pub stiff_steps: usize,
    /// How often [`Auto`](super::Auto) changed its method, in either direction.
    pub switches: usize,
    /// The evaluations of the equations of motion, apart from those for Jacobians.
    pub evaluations: usize,
    /// The evaluations of the Jacobians.
    pub jacobians: usize,
    /// The matrices that were factorised.
    pub factorizations: usize,
}

impl Statistics {
    /// Counts wrap, since a 32-bit controller may run for years.
    #[inline]
    pub(crate) fn count(counter: &mut usize, more: usize) {
        *counter = counter.wrapping_add(more);
    }
}

#[cold]
pub fn underflow<R: Real>(step: R, t: R) -> Error {
    Error::StepUnderflow { step: step.to_f64(), t: t.to_f64(), jump: None }
}

/// The ends of one step.
#[derive(Clone, Copy)]
pub struct Step<'a, R> {
    pub from: R,
    pub to: R,
    pub start: &'a [R],
    pub end: &'a [R],
}

/// The last step of an integration.
#[derive(Clone)]
pub struct Cursor<R: Real, S: Size> {
    pub size: S,
    pub t: R,
    pub state: Rows<R, S, 2>,
    pub previous_t: R,
    pub previous: Rows<R, S, 2>,
    /// Whether what a method remembers of the last step still holds.
    pub continues: bool,
    /// Whether the state was given, and nothing has happened to it since.
    pub is_fresh: bool,
    pub settings: Steps<R>,
    pub statistics: Statistics,
    /// The ends of the fixed steps up to the present limit.
    pub grid: Option<Grid<R>>,
}

impl<R: Real, S: Size> Cursor<R, S> {
    pub fn new(size: S, t: R, y: &[R], settings: Steps<R>) -> Self {
        let (state, previous) = (Rows::copied(size, y), Rows::zeros(size));
        let (previous_t, continues, statistics) = (t, false, Statistics::default());
        Self {
            size,
            t,
            state,
            previous_t,
            previous,
            continues,
            is_fresh: true,
            settings,
            statistics,
            grid: None,
        }
    }

    /// Jumps to another time and state. The next step starts with the length of the last.
    pub fn restart(&mut self, t: R, y: &[R]) {
        self.state.copy_from_slice(y);
        (self.t, self.previous_t, self.continues, self.is_fresh) = (t, t, false, true);
        self.grid = None;
    }

    #[inline]
    pub fn accept(&mut self, t: R, y: &[R]) {
        self.previous.copy_from_slice(&self.state);
        self.state.copy_from_slice(y);
        (self.previous_t, self.t, self.continues, self.is_fresh) = (self.t, t, true, false);
        Statistics::count(&mut self.statistics.steps, 1);
    }

    /// Ends the last step early. Fixed steps keep their times.
    pub fn cut(&mut self, t: R, y: &[R]) {
        if let Some(grid) = self.grid.as_mut().filter(|_| t != self.t) {
            grid.retreat();
        }
        self.state.copy_from_slice(y);
        (self.t, self.continues) = (t, false);
    }

    /// Rejects the last step after all.
    pub fn undo(&mut self) {
        self.state.copy_from_slice(&self.previous);
        (self.t, self.continues, self.grid) = (self.previous_t, false, None);
        self.statistics.steps = self.statistics.steps.wrapping_sub(1);
        Statistics::count(&mut self.statistics.rejected_steps, 1);
    }

    #[inline]
    pub fn evaluated(&mut self, times: usize) {
        Statistics::count(&mut self.statistics.evaluations, times);
    }

    #[inline]
    pub fn step(&self) -> Step<'_, R> {
        Step { from: self.previous_t, to: self.t, start: &self.previous, end: &self.state }
    }

    /// The next fixed step toward `limit`, with its sign, and the time at which it ends.
    #[inline]
    pub fn fixed_step(&mut self, length: R, limit: R) -> Result<(R, R), Error> {
        let length = length.min(self.settings.longest());
        require_advance("the step", length, self.t)?;
        let grid = self.grid.get_or_insert_with(|| Grid::new(self.t, limit, length));
        let (step, end) = grid.step_from(self.t);
        if end == limit {
            self.grid = None;
        }
        Ok((step, end))
    }
}
