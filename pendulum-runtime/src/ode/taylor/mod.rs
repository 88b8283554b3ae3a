//! An adaptive Taylor method, on the recurrences that `taylor: true` emits.

pub mod length;

use self::length::{AFTER_OVERFLOW, Truncated, order_for};
use super::dop853::Explicit;
use super::{
    Context, Cursor, Dynamics, Engine, MOST_TERMS, Method, Piecewise, SecondOrder, Statistics,
    StepController, first_step, shortest_step, step_end, underflow,
};
use crate::model::{Kernels, Rows, Size};
use crate::numerics::{all_finite, largest};
use crate::{Error, Real};

/// A Taylor series whose order, up to 24, follows the tolerance. The model needs `taylor: true`,
/// which also makes this its default method.
///
/// The fastest choice for a smooth model that is not stiff, and the more so the tighter the
/// tolerance. Its dense output is the series itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Taylor;

const TERMS: usize = MOST_TERMS;

impl<R: Real> Method<R> for Taylor {
    type Engine<E: Kernels<Real = R>> = Series<R, E::Size>;

    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E> {
        let (terms, roundoff) = (Rows::zeros(size), Rows::zeros(size));
        let (zero, explicit, turn) = (R::ZERO, Explicit::new(size), Turn::Series);
        Series {
            terms,
            order: 0,
            tolerance: zero,
            scale: zero,
            length: zero,
            elapsed: zero,
            roundoff,
            explicit,
            turn,
        }
    }
}

#[derive(Clone)]
pub struct Series<R: Real, S: Size> {
    /// A state for each power of the time over `scale`, which keeps them far from overflow.
    terms: Rows<R, S, { 2 * TERMS }>,
    scale: R,
    order: usize,
    /// The tolerance that `order` was chosen for.
    tolerance: R,
    /// The longest step that the last series allowed.
    length: R,
    /// The time that its series have covered.
    elapsed: R,
    /// What rounding dropped from the state in the last step, to be added in the next (Kahan).
    roundoff: Rows<R, S, 2>,
    /// Takes the steps that start where a root has no series, as that of a speed has none at rest.
    explicit: Explicit<R, S>,
    turn: Turn,
}

/// Which of the two methods took the last step, or is to take the next.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Series,
    ExplicitNext,
    Explicit,
}

/// How the search for a step along one series ended.
enum Ending {
    Accepted,
    Overflow,
    Underflow,
}

impl<R: Real, S: Size> Series<R, S> {
    /// Takes the longest step for which the `terms` hold, and that ends short of every barrier.
    #[inline(always)]
    fn follow<E: Kernels<Real = R, Size = S>>(
        &mut self,
        system: &Dynamics<E>,
        cursor: &mut Cursor<R, S>,
        limit: R,
    ) -> Ending {
        let (t, size, n) = (cursor.t, cursor.size, cursor.size.get());
        let series = Truncated {
            terms: &self.terms[..(self.order + 1) * 2 * n],
            size,
            scale: self.scale,
            tolerance: self.tolerance,
            unit: cursor.settings.unit(),
        };
        let elapsed = system.model.description().time_dependent.then_some(self.elapsed);
        let mut length = series.longest(cursor.settings.longest(), elapsed);
        loop {
            let end = step_end(t, length, limit);
            let (mut state, mut roundoff) = (Rows::<R, _, 2>::zeros(size), self.roundoff.clone());
            series.sum(end - t, &mut state, &mut roundoff);
            if !all_finite(&state) {
                return Ending::Overflow;
            }
            if length < shortest_step(t) {
                return Ending::Underflow;
            }
            let accelerations = |t: R, y: &[R], a: &mut [R]| {
                system.accelerations(t, y, a);
                cursor.evaluated(1);
            };
            if !system.is_past_limit(end, &state) && series.meets([t, end], &state, accelerations) {
                (self.length, self.roundoff) = (length, roundoff);
                self.elapsed += (end - t).abs();
                cursor.accept(end, &state);
                return Ending::Accepted;
            }
            length = length.min((end - t).abs()) * R::from_f32(0.5);
            Statistics::count(&mut cursor.statistics.rejected_steps, 1);
        }
    }
}

/// Fails for a model that has no recurrences.
pub fn require_series(kernels: &impl Kernels) -> Result<(), Error> {
    (kernels.taylor_row() > 0).then_some(()).ok_or_else(Error::no_series)
}

impl<R: Real, E: Kernels<Real = R>> Engine<R, Dynamics<E>> for Series<R, E::Size> {
    const TERMS: usize = TERMS;
    const IS_SERIES: bool = true;

    fn workspace(system: &Dynamics<E>) -> usize {
        system.model.kernels.taylor_row() * TERMS
    }

    fn step(&mut self, context: Context<'_, R, Dynamics<E>>, limit: R) -> Result<(), Error> {
        let Context { system, cursor, workspace } = context;
        require_series(&system.model.kernels)?;
        let rows = workspace.take(Self::workspace(system))?;
        let (t, settings, width) = (cursor.t, cursor.settings, cursor.state.len());
        if self.tolerance != settings.tolerance {
            (self.tolerance, self.order) = (settings.tolerance, order_for(settings.tolerance));
        }
        if self.length == R::ZERO {
            let mut a = Rows::<R, _, 1>::zeros(cursor.size);
            system.accelerations(t, &cursor.state, &mut a);
            let [v, a] = [cursor.state.row(1), &a].map(|values| largest(values.iter().copied()));
            self.length = settings.first_step.unwrap_or_else(|| first_step(v.max(a.sqrt())));
        }
        if !cursor.continues {
            self.roundoff.fill(R::ZERO);
        }
        self.terms[..width].copy_from_slice(&cursor.state);
        self.scale = self.length;
        let is_distrusted = core::mem::replace(&mut self.turn, Turn::Series) == Turn::ExplicitNext;
        while self.scale >= shortest_step(t) && !is_distrusted {
            let terms = &mut self.terms[..(self.order + 1) * width];
            system.model.expand(system.time(t), self.scale, terms, rows);
            cursor.evaluated(self.order);
            match self.follow(system, cursor, limit) {
                Ending::Accepted => return Ok(()),
                Ending::Overflow => self.scale *= R::from_f32(AFTER_OVERFLOW),
                Ending::Underflow => break,
            }
        }
        let length = core::mem::take(&mut self.length);
        if !(E::MAY_SWITCH && system.is_piecewise()) {
            return Err(underflow(length, t));
        }
        (self.explicit.controller, cursor.continues) = (StepController::new(length), false);
        self.explicit.advance(system, cursor, limit)?;
        self.roundoff.fill(R::ZERO);
        (self.length, self.turn) = (self.explicit.controller.length, Turn::Explicit);
        Ok(())
    }

    fn distrust_series(&mut self) -> bool {
        core::mem::replace(&mut self.turn, Turn::ExplicitNext) == Turn::Series
    }

    fn polynomial(&mut self, context: Context<'_, R, Dynamics<E>>, terms: &mut [R]) -> usize {
        if E::MAY_SWITCH && self.turn == Turn::Explicit {
            return self.explicit.polynomial(context, terms);
        }
        let cursor = context.cursor;
        let (ratio, width) = ((cursor.t - cursor.previous_t) / self.scale, cursor.state.len());
        let mut power = R::ONE;
        for order in 0..=self.order {
            (order * width..(order + 1) * width).for_each(|i| terms[i] = self.terms[i] * power);
            power *= ratio;
        }
        self.order + 1
    }

    /// Only the step's own order was checked. More terms may diverge.
    #[cfg(feature = "alloc")]
    fn replay(
        system: &Dynamics<E>,
        step: super::Step<'_, R>,
        tolerance: R,
        terms: &mut [R],
    ) -> usize {
        let count = order_for(tolerance) + 1;
        let terms = &mut terms[..count * step.start.len()];
        let mut rows = alloc::vec![R::ZERO; Self::workspace(system)];
        terms[..step.start.len()].copy_from_slice(step.start);
        system.model.expand(system.time(step.from), step.to - step.from, terms, &mut rows);
        count
    }
}
