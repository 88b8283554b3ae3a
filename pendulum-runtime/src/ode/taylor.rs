//! An adaptive Taylor method, on the recurrences that `taylor: true` emits.
//!
//! Source: `stepsize` in `TaylorIntegration.jl`, which bounds the step by the last two terms. Here
//! the order follows the tolerance, the error of a rate is relative as well as absolute, and a
//! series whose last terms vanish lets the step grow eightfold at most.

use super::dop853::Explicit;
use super::{
    Context, Dynamics, Engine, MOST_TERMS, Method, Piecewise, SecondOrder, StepController,
    first_step, shortest_step, step_end, underflow,
};
use crate::model::{Kernels, Rows, Size};
use crate::numerics::{all_finite, largest};
use crate::{Error, Real, Scalar};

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
/// Terms may overflow only because the scale was far too long, so it is tried this much shorter.
pub const AFTER_OVERFLOW: f32 = 1e-3;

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
pub fn order_for<R: Real>(tolerance: R) -> usize {
    let wanted = R::from_f32(-0.7) * tolerance.ln() + R::from_f32(2.0);
    (6..TERMS).find(|&order| R::from_usize(order) >= wanted).unwrap_or(TERMS - 1)
}

/// Writes the state after the share `theta` of the series' scale. `roundoff` is what rounding
/// dropped from the start, and then from the end (Kahan).
#[inline(always)]
pub fn sum<T: Scalar>(terms: &[T], theta: T, end: &mut [T], roundoff: &mut [T]) {
    let width = end.len();
    let (lower, highest) = terms.split_at(terms.len() - width);
    end.copy_from_slice(highest);
    for term in lower[width..].chunks_exact(width).rev() {
        for i in 0..width {
            end[i] = end[i].mul_add(theta, term[i]);
        }
    }
    for i in 0..width {
        let (start, change) = (terms[i], end[i].mul_add(theta, roundoff[i]));
        (end[i], roundoff[i]) = (start + change, change - ((start + change) - start));
    }
}

/// The share of the scale over which the last two terms stay within the tolerance. One term alone
/// may vanish by symmetry. There are `n` coordinates.
#[inline(always)]
pub fn reach<T: Scalar>(terms: &[T], n: usize, tolerance: T, unit: T) -> T {
    let order = terms.len() / (2 * n) - 1;
    let mut rates = [unit.constant_f32(0.0); 2];
    for (k, rate) in rates.iter_mut().enumerate() {
        let term = &terms[2 * n * (order - k)..][..2 * n];
        for i in 0..n {
            let of_rate = term[n + i].abs() / (unit + terms[n + i].abs());
            *rate = rate.greater(term[i].abs() / unit).greater(of_rate);
        }
        *rate = (*rate / tolerance).ln() / unit.splat(T::Real::from_usize(order - k));
    }
    (unit.constant_f32(0.9) * (-rates[0].max(rates[1])).exp()).min(unit.constant_f32(MOST_GROWTH))
}

/// Fails for a model that has no recurrences.
pub fn require_series(kernels: &impl Kernels) -> Result<(), Error> {
    let refusal = || Error::cannot("use the Taylor method", "the model needs `taylor: true`");
    (kernels.taylor_row() > 0).then_some(()).ok_or_else(refusal)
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
            let length = (self.scale * reach(terms, size.get(), self.tolerance, settings.unit()))
                .min(settings.longest());
            let end = step_end(t, length, limit);
            let (mut state, mut roundoff) = (Rows::<R, _, 2>::zeros(size), self.roundoff.clone());
            sum(terms, (end - t) / self.scale, &mut state, &mut roundoff);
            if !all_finite(&state) {
                self.scale *= R::from_f32(AFTER_OVERFLOW);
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
