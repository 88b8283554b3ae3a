//! Evenly spaced times that end exactly on the end time.

use super::shortest_step;
use crate::settings::{require, require_positive};
use crate::{Error, Real, Scalar};

pub fn require_advance<R: Real>(setting: &'static str, length: R, t: R) -> Result<R, Error> {
    require(length >= shortest_step(t), setting, length, "long enough to advance the time")
}

/// The times `from + k · interval`, and last `to`. Multiplying keeps rounding from piling up.
#[derive(Clone, Copy, Debug)]
pub struct Grid<R> {
    from: R,
    to: R,
    interval: R,
    /// A time this near to the end is the end, but for rounding.
    slack: R,
    passed: usize,
    /// Whether the last step was cut short of its time.
    is_between: bool,
}

impl<R: Real> Grid<R> {
    /// `length` is positive whichever way the grid runs.
    pub fn new(from: R, to: R, length: R) -> Self {
        let slack = shortest_step(from.abs().max(to.abs())).min(length * R::from_f32(0.5));
        Self {
            from,
            to,
            interval: if to < from { -length } else { length },
            slack,
            passed: 0,
            is_between: false,
        }
    }

    /// Like [`new`](Self::new), for a length that the user chose.
    pub fn checked(setting: &'static str, from: R, to: R, length: R) -> Result<Self, Error> {
        require_advance(setting, require_positive(setting, length)?, from.abs().max(to.abs()))?;
        Ok(Self::new(from, to, length))
    }

    /// The spacing, which is negative on a backward grid.
    pub fn interval(&self) -> R {
        self.interval
    }

    /// The next time after `from`. Once at `to`, it stays there.
    #[inline]
    pub fn advance(&mut self) -> R {
        self.passed += 1;
        self.time(R::from_usize(self.passed))
    }

    /// Takes back the last [`advance`](Self::advance), whose step was cut short.
    pub fn retreat(&mut self) {
        (self.passed, self.is_between) = (self.passed - 1, true);
    }

    /// The next time, and the step to it from `t`.
    #[inline]
    pub fn step_from(&mut self, t: R) -> (R, R) {
        let end = self.advance();
        let is_whole = !core::mem::take(&mut self.is_between) && end != self.to;
        (if is_whole { self.interval } else { end - t }, end)
    }

    /// The time after so many intervals.
    #[inline(always)]
    pub fn time<T: Scalar<Real = R>>(&self, intervals: T) -> T {
        let (t, to) = (intervals.splat(self.from), intervals.splat(self.to));
        let t = t + intervals * t.splat(self.interval);
        let left = if self.interval < R::ZERO { t - to } else { to - t };
        T::select(t.splat(self.slack).less(left), t, to)
    }
}
