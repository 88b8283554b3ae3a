//! Chatter detection: notices a motion that sticks to a jump in its forces that is no switch,
//! such as `x / sqrt(x^2 + y^2)` has.
//!
//! Steps there shrink to about the tolerance, far above the resolution of the time, so the run would
//! crawl on for days. `OpenModelica` looks for tightly spaced events. A jump has no event here, so
//! bisection finds it in the accelerations.

use super::{Cursor, SecondOrder, extrapolate};
use crate::error::Evidence;
use crate::model::{Rows, Size};
use crate::numerics::largest;
use crate::{Error, Real};

/// The steps between two looks for a jump, while there is no sign of one. It is a prime, so that
/// regular restarts, after which there is no look, cannot hide them all.
const INTERVAL: usize = 509;
/// By how many the steps at a jump must outnumber the others.
const THRESHOLD: u32 = 300;
/// The rejections among them, without which it was not the jump that kept them short.
const REJECTIONS: usize = 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct Chatter<R> {
    score: u32,
    jump: ForceJump<R>,
    /// The count of rejected steps when the score left 0.
    rejected_before: usize,
}

/// A jump in the acceleration of a coordinate.
#[derive(Clone, Copy, Debug, Default)]
pub struct ForceJump<R> {
    coordinate: usize,
    pub size: R,
}

impl<R: Real> ForceJump<R> {
    /// The largest change between two sets of accelerations.
    pub fn between(before: &[R], after: &[R]) -> Option<Self> {
        let changes = || before.iter().zip(after).map(|(&before, &after)| (after - before).abs());
        let size = largest(changes());
        changes().position(|change| change == size).map(|coordinate| Self { coordinate, size })
    }

    /// The failure of a motion that sticks to it, at the model's time `t`.
    pub fn error(self, system: &dyn SecondOrder<R>, step: R, t: R) -> Error {
        Error::StepUnderflow {
            step: step.to_f64(),
            t: t.to_f64(),
            jump: Some(self.evidence(system)),
        }
    }

    pub fn evidence(self, system: &dyn SecondOrder<R>) -> Evidence {
        let owner = system.description().coordinate_names.get(self.coordinate).copied();
        Evidence { quantity: "the jump in the acceleration of", owner, value: self.size.to_f64() }
    }
}

impl<R: Real> Chatter<R> {
    /// Call this between the steps of an adaptive method. It fails once the motion has stuck.
    #[inline]
    pub fn watch<S: Size>(
        &mut self,
        system: &dyn SecondOrder<R>,
        cursor: &mut Cursor<R, S>,
    ) -> Result<(), Error> {
        let is_due = self.score > 0 || cursor.statistics.steps.is_multiple_of(INTERVAL);
        if is_due && self.stuck(system, cursor) {
            cursor.continues = false;
            let step = (cursor.t - cursor.previous_t).abs();
            return Err(self.jump.error(system, step, system.time(cursor.t)));
        }
        Ok(())
    }

    #[cold]
    fn stuck<S: Size>(&mut self, system: &dyn SecondOrder<R>, cursor: &mut Cursor<R, S>) -> bool {
        let h = cursor.t - cursor.previous_t;
        let allowed =
            cursor.settings.tolerance * (R::ONE + largest(cursor.state.row(1).iter().copied()));
        if self.score == 0 {
            self.rejected_before = cursor.statistics.rejected_steps;
        }
        // A smaller jump is rounding: it could not even have upset Newton's method.
        let matters = |jump: &ForceJump<R>| jump.size * h.abs() > allowed * R::from_f32(1e-5);
        match jump_ahead(system, cursor, h).filter(matters) {
            Some(jump) => (self.score, self.jump) = (self.score + 2, jump),
            None => self.score = self.score.saturating_sub(1),
        }
        if self.jump.size * h.abs() > allowed * R::from_f32(3e3) {
            // So long a step has left the jump behind.
            self.score = 0;
        }
        if self.score <= THRESHOLD {
            return false;
        }
        self.score = 0;
        cursor.statistics.rejected_steps.wrapping_sub(self.rejected_before) >= REJECTIONS
    }
}

/// A jump in the model's accelerations within a few steps of length `h`, along the tangent of the motion.
///
/// Halving the stretch halves a smooth change, and leaves a jump as it is. The time stands
/// still, since nothing can stick to a jump in time, such as a square wave's.
pub fn jump_ahead<R: Real, S: Size>(
    system: &dyn SecondOrder<R>,
    cursor: &mut Cursor<R, S>,
    h: R,
) -> Option<ForceJump<R>> {
    let (size, n) = (cursor.size, system.description().size());
    let (mut here, mut state) = (Rows::<R, S, 1>::zeros(size), Rows::<R, S, 2>::zeros(size));
    system.accelerations(cursor.t, &cursor.state, &mut here);
    let mut probe = |reach: R| {
        let mut a = Rows::<R, S, 1>::zeros(size);
        extrapolate(&cursor.state, &here, reach, &mut state);
        system.accelerations(cursor.t, &state, &mut a);
        cursor.evaluated(1);
        (reach, a)
    };
    let change = |a: &[R], b: &[R]| largest((0..n).map(|i| a[i] - b[i]));
    let (mut near, mut far) = (probe(R::ZERO), probe(h * R::from_f32(4.0)));
    let whole = change(&near.1, &far.1);
    for _ in 0..12 {
        let middle = probe((near.0 + far.0) * R::from_f32(0.5));
        let (first, second) = (change(&near.1, &middle.1), change(&middle.1, &far.1));
        if first.max(second) <= whole * R::from_f32(0.5) {
            return None;
        }
        *(if first > second { &mut far } else { &mut near }) = middle;
    }
    ForceJump::between(&near.1[..n], &far.1[..n])
}
