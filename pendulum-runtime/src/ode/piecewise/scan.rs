//! Looks along a step for the first point at which its piece ends.

use core::ops::ControlFlow;

use super::Piecewise;
use crate::Real;
use crate::model::{Rows, Switch};
use crate::numerics::chebyshev::{DEGREE, Interpolant, node, root};
use crate::numerics::crossings::{Search, descend, is_clear};
use crate::ode::{DenseStep, shortest_step};

/// The guards are first looked at on every second node of an interpolant.
const SAMPLES: usize = DEGREE / 2 + 1;
/// The bounds that the search for a hidden pulse may work out, for one switch in one step.
const BOUNDS: usize = 512;
/// A radicand touches 0 where it has a minimum below this share of its greatest value.
const TOUCH: f32 = 1e-3;
/// A touch within this share of an end of the step is at that end.
const AT_END: f32 = 1e-6;

/// Where a guard falls below 0.
#[derive(Clone, Copy)]
pub struct Cut<R> {
    pub share: R,
    pub guard: usize,
}

/// Where a step meets the zeros of radicands.
pub struct Touches<R> {
    pub at_start: bool,
    /// The first one inside the step, as a share of it.
    pub inside: Option<R>,
}

pub struct Scan<'a, R: Real, Y: Piecewise<R>> {
    system: &'a Y,
    step: DenseStep<'a, R>,
    /// How far each guard may fall below 0.
    bands: &'a [R],
    /// The least share that advances the time.
    least: R,
    samples: [Y::Guards; SAMPLES],
}

/// The argument of each switch, and then the guards of the contacts.
pub fn guards<R: Real, Y: Piecewise<R>>(system: &Y, t: R, y: &[R]) -> Y::Guards {
    let mut values = system.per_guard(R::ZERO);
    let (switches, contacts) = values.as_mut().split_at_mut(system.sides().len());
    system.switches(system.sides(), t, y, switches);
    system.contact_guards(t, y, contacts);
    values
}

impl<'a, R: Real, Y: Piecewise<R>> Scan<'a, R, Y> {
    pub fn new(system: &'a Y, step: DenseStep<'a, R>, bands: &'a [R]) -> Self {
        let (from, to) = (step.ends.from, step.ends.to);
        let least = (shortest_step(from) / (to - from).abs()).min(R::ONE);
        let mut y = Rows::<R, _, 2>::zeros(system.size());
        let samples = core::array::from_fn(|k| {
            let share = R::ONE - (R::ONE - least) * (R::ONE - node::<R>(2 * k)) * R::from_f32(0.5);
            guards(system, step.at_share(share, &mut y), &y)
        });
        Self { system, step, bands, least, samples }
    }

    /// The first point at which a guard fails. Switches that move with the state may be ignored.
    pub fn first_cut(&self, ignores_moving: bool) -> Option<Cut<R>> {
        let (kinds, mut first) = (self.system.description().switches, None::<Cut<R>>);
        for guard in 0..self.bands.len() {
            let end = first.map_or(R::ONE, |cut| cut.share);
            let share = match kinds.get(guard) {
                Some(Switch::Touch) => None,
                Some(Switch::Moving) if ignores_moving => None,
                Some(Switch::Timed) => self.timed_crossing(guard, end),
                _ if self.stays_positive(guard, |value| self.margin(guard, value)) => None,
                _ => self.crossing(guard, [self.least, end]),
            };
            first = share.filter(|&share| share <= end).map(|share| Cut { share, guard }).or(first);
        }
        first
    }

    /// The touches before the share `end`.
    pub fn touches(&self, end: R) -> Touches<R> {
        let (mut touches, near) = (Touches { at_start: false, inside: None }, R::from_f32(AT_END));
        let kinds = self.system.description().switches.iter().enumerate();
        for (guard, _) in kinds.filter(|entry| *entry.1 == Switch::Touch) {
            let highest =
                self.samples.iter().fold(R::ZERO, |most, all| most.max(all.as_ref()[guard]));
            let level = R::from_f32(TOUCH) * highest;
            if self.stays_positive(guard, |value| value - level) {
                continue;
            }
            let (mut from, end) = (R::ZERO, touches.inside.unwrap_or(end));
            while let Some([left, right]) = self.dip(guard, level, [from, end]) {
                let (value, middle) =
                    (&mut |share| self.value(guard, share), (left + right) * R::from_f32(0.5));
                let best = (middle, value(middle));
                let (lowest, _) = descend(value, [left, right], best);
                touches.at_start |= lowest <= near;
                if lowest > near.max(self.least) && lowest < end - near {
                    touches.inside = Some(lowest);
                    break;
                }
                from = right + near;
            }
        }
        touches
    }

    /// The argument of a switch, or the guard of a contact.
    pub fn value(&self, guard: usize, share: R) -> R {
        let (system, mut y) = (self.system, Rows::<R, _, 2>::zeros(self.system.size()));
        let (t, mut values) = (self.step.at_share(share, &mut y), system.per_guard(R::ZERO));
        let (switches, contacts) = values.as_mut().split_at_mut(system.sides().len());
        if guard < switches.len() {
            system.switches(system.sides(), t, &y, switches);
        } else {
            system.contact_guards(t, &y, contacts);
        }
        values.as_ref()[guard]
    }

    /// Positive while a guard with this value holds, and negative otherwise.
    fn margin(&self, guard: usize, value: R) -> R {
        let is_number = |x: R| x.abs() >= R::ZERO;
        let margin = match self.system.sides().get(guard) {
            None => value + self.bands[guard],
            Some(&side) if side == R::ZERO => self.bands[guard] - value.abs(),
            Some(&side) if is_number(side) => side * value + self.bands[guard],
            Some(_) => R::from_f32(if is_number(value) { -1.0 } else { 1.0 }),
        };
        match margin {
            _ if margin == R::ZERO => R::from_f32(f32::MIN_POSITIVE),
            _ if is_number(margin) => margin,
            _ => -R::ONE,
        }
    }

    /// Whether the samples show that a function of this guard keeps clear of 0.
    fn stays_positive(&self, guard: usize, f: impl Fn(R) -> R) -> bool {
        let values = core::array::from_fn(|k| f(self.samples[k / 2].as_ref()[guard]));
        let series = Interpolant::through::<2>(&values);
        let is_constant = series.swing() <= R::EPSILON.sqrt() * series.mean();
        series.mean() > R::ZERO && (is_constant || is_clear(&series))
    }

    fn finest(&self) -> R {
        R::from_f32(64.0) * self.least
    }

    /// The first share in this stretch at which a guard fails.
    fn crossing(&self, guard: usize, [start, end]: [R; 2]) -> Option<R> {
        let function = &mut |share| self.margin(guard, self.value(guard, share));
        let (last, mut first) = ((start, function(start)), None);
        if last.1 < R::ZERO || start >= end {
            return (last.1 < R::ZERO).then_some(start);
        }
        let found = &mut |share, _| {
            first = Some(share);
            ControlFlow::Break(())
        };
        Search { function, found, last, finest: self.finest() }.sweep(end);
        first
    }

    /// The state's polynomial knows nothing of a switch in time, so bounds on its argument say where
    /// the samples may have missed a pulse.
    fn timed_crossing(&self, guard: usize, end: R) -> Option<R> {
        let ends = self.step.ends;
        // Its side is the one that it has a tick after the start.
        let start = (self.system.tick(ends.from) / (ends.to - ends.from).abs()).min(R::ONE);
        if start > end || self.is_bounded_away(guard, [start, end]) {
            return None;
        }
        let seen = self.crossing(guard, [start, end]);
        let Some(inside) = self.hidden_pulse(guard, [start, seen.unwrap_or(end)], &mut { BOUNDS })
        else {
            return seen;
        };
        let margin = &mut |share| self.margin(guard, self.value(guard, share));
        let [near, far] = inside.map(|share| (share, margin(share)));
        Some(root(margin, near, far, R::EPSILON))
    }

    fn is_bounded_away(&self, guard: usize, stretch: [R; 2]) -> bool {
        let bounds = self.system.enclosure(guard, stretch.map(|share| self.step.time(share)));
        self.margin(guard, bounds.low) > R::ZERO && self.margin(guard, bounds.high) > R::ZERO
    }

    /// A share before the first pulse in this stretch, and one within it.
    fn hidden_pulse(
        &self,
        guard: usize,
        [start, end]: [R; 2],
        budget: &mut usize,
    ) -> Option<[R; 2]> {
        let middle = (start + end) * R::from_f32(0.5);
        *budget = budget.checked_sub(1)?;
        if end - start < self.least.max(R::from_f32(4.0) * R::EPSILON)
            || self.is_bounded_away(guard, [start, end])
        {
            return None;
        }
        let values = [start, middle, end].map(|share| self.value(guard, share));
        if self.margin(guard, values[1]) < R::ZERO {
            return self.hidden_pulse(guard, [start, middle], budget).or(Some([start, middle]));
        }
        // Next to a zero the bounds always hold 0. There they need only be as narrow as the samples.
        let bounds = self.system.enclosure(guard, [start, end].map(|share| self.step.time(share)));
        let seen = (values[1] - values[0]).abs() + (values[2] - values[1]).abs();
        if end - start < R::from_f32(1e-3) && bounds.high - bounds.low <= R::from_f32(8.0) * seen {
            return None;
        }
        self.hidden_pulse(guard, [start, middle], budget)
            .or_else(|| self.hidden_pulse(guard, [middle, end], budget))
    }

    /// The first part of this stretch in which a guard's value is below `level`.
    fn dip(&self, guard: usize, level: R, [start, end]: [R; 2]) -> Option<[R; 2]> {
        if start >= end {
            return None;
        }
        let function = &mut |share| self.value(guard, share) - level;
        let last = (start, function(start));
        let (mut left, mut right) = ((last.1 < R::ZERO).then_some(start), end);
        let found = &mut |share, rises| {
            if rises {
                right = share;
                return ControlFlow::Break(());
            }
            left = Some(share);
            ControlFlow::Continue(())
        };
        Search { function, found, last, finest: self.finest() }.sweep(end);
        left.map(|left| [left, right])
    }
}
