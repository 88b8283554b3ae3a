//! An adaptive Taylor method, on the recurrences that `taylor: true` emits.
//!
//! Source: `stepsize` in `TaylorIntegration.jl`, which bounds the step by the last two terms. Here
//! the order follows the tolerance, the error of a rate is relative as well as absolute, and a
//! series whose last terms vanish lets the step grow eightfold at most.

use super::dop853::Explicit;
use super::{
    Context, Dynamics, Engine, MOST_TERMS, Method, Piecewise, SecondOrder, StepController,
    evaluate, first_step, shortest_step, step_end, underflow,
};
use crate::model::{Kernels, Rows, Size};
use crate::numerics::{all_finite, largest};
use crate::{Error, Real};

/// A Taylor series whose order, up to 24, follows the tolerance. The model needs `taylor: true`,
/// which also makes this its default method.
///
/// The fastest choice for a smooth model that is not stiff, and the more so the tighter the
/// tolerance. It never rejects a step, and its dense output is the series itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Taylor;

const TERMS: usize = MOST_TERMS;
/// A series whose last terms vanish sets no bound on the step, but this does.
const MOST_GROWTH: f32 = 8.0;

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

/// Steps grow as `tolerance^(1/order)`, and their cost a little faster than the order.
fn order_for<R: Real>(tolerance: R) -> usize {
    let wanted = R::from_f32(-0.7) * tolerance.ln() + R::from_f32(2.0);
    (6..TERMS).find(|&order| R::from_usize(order) >= wanted).unwrap_or(TERMS - 1)
}

impl<R: Real, S: Size> Series<R, S> {
    /// The state after the share `theta` of `scale`, and what its rounding drops.
    fn sum(&self, size: S, theta: R) -> [Rows<R, S, 2>; 2] {
        let (mut end, mut roundoff, width) = (Rows::zeros(size), Rows::zeros(size), 2 * size.get());
        evaluate(&self.terms[width..(self.order + 1) * width], theta, &mut end);
        for i in 0..width {
            let (start, change) = (self.terms[i], end[i] * theta + self.roundoff[i]);
            (end[i], roundoff[i]) = (start + change, change - ((start + change) - start));
        }
        [end, roundoff]
    }

    /// The share of `scale` over which the last two terms stay within the tolerance. One term
    /// alone may vanish by symmetry.
    fn reach(&self, unit: R) -> R {
        let rate = |order: usize| {
            let [q, v, start] = [2 * order, 2 * order + 1, 1].map(|row| self.terms.row(row));
            let sizes =
                (0..q.len()).map(|i| (q[i].abs() / unit).max(v[i].abs() / (unit + start[i].abs())));
            (largest(sizes) / self.tolerance).ln() / R::from_usize(order)
        };
        (R::from_f32(0.9) * (-rate(self.order).max(rate(self.order - 1))).exp())
            .min(R::from_f32(MOST_GROWTH))
    }
}

impl<R: Real, E: Kernels<Real = R>> Engine<R, Dynamics<E>> for Series<R, E::Size> {
    const TERMS: usize = TERMS;
    const IS_SERIES: bool = true;

    fn workspace(system: &Dynamics<E>) -> usize {
        system.model.kernels.taylor_row() * TERMS
    }

    fn step(&mut self, context: Context<'_, R, Dynamics<E>>, limit: R) -> Result<(), Error> {
        let Context { system, cursor, workspace } = context;
        if Self::workspace(system) == 0 {
            return Err(Error::cannot("use the Taylor method", "the model needs `taylor: true`"));
        }
        let rows = workspace.take(Self::workspace(system))?;
        let (t, settings, size, width) =
            (cursor.t, cursor.settings, cursor.size, cursor.state.len());
        if self.tolerance != settings.tolerance {
            (self.tolerance, self.order) = (settings.tolerance, order_for(settings.tolerance));
        }
        if self.length == R::ZERO {
            let mut a = Rows::<R, _, 1>::zeros(size);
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
            let length = (self.scale * self.reach(settings.unit())).min(settings.longest());
            let end = step_end(t, length, limit);
            let [state, roundoff] = self.sum(size, (end - t) / self.scale);
            if !all_finite(&state) {
                // The terms may have overflowed only because the scale was far too long.
                self.scale *= R::from_f32(1e-3);
            } else if length < shortest_step(t) || system.is_past_limit(end, &state) {
                break;
            } else {
                (self.length, self.roundoff) = (length, roundoff);
                cursor.accept(end, &state);
                return Ok(());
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

    #[cfg(feature = "alloc")]
    fn replay(system: &Dynamics<E>, step: super::Step<'_, R>, terms: &mut [R]) -> usize {
        let mut rows = alloc::vec![R::ZERO; Self::workspace(system)];
        terms[..step.start.len()].copy_from_slice(step.start);
        system.model.expand(system.time(step.from), step.to - step.from, terms, &mut rows);
        TERMS
    }
}
