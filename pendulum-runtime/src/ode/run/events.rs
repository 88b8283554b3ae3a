//! Events: the zeros of functions of time and state, which are recorded, stop a run or reset it.
//!
//! A zero at the very start of a run is not reported, and neither is one that a reset leaves behind.

use alloc::{borrow::ToOwned, boxed::Box, vec::Vec};
use core::ops::ControlFlow;

use crate::numerics::crossings::Search;
use crate::ode::{DenseStep, Step, shortest_step};
use crate::{Error, Real};

/// Which way a function crosses zero as time increases, in a backward run too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// From negative to positive.
    Rising,
    /// From positive to negative.
    Falling,
    /// Both ways.
    Either,
}

/// Where an event's function crosses zero, or has just changed its sign.
#[derive(Clone, Copy)]
pub struct Crossing<R> {
    pub t: R,
    /// The share of its step.
    pub share: R,
    pub event: usize,
    pub direction: Direction,
}

type Hits<R> = Vec<Crossing<R>>;
pub type Halts<R> = Result<Option<Halt<R>>, Error>;
type Function<'a, R> = Box<dyn FnMut(R, &[R]) -> R + 'a>;
type Change<'a, R> = Box<dyn FnMut(R, &mut [R]) + 'a>;

/// A value within this many times its rounding has not left 0.
const NEAR: f32 = 64.0;
/// The resets in a row that may leave the time all but unchanged.
const STALLS: usize = 100;

/// What follows a crossing.
pub enum Action<'a, R> {
    Record,
    Stop,
    /// Changes the state at this time.
    Reset(Change<'a, R>),
}

pub struct Event<'a, R> {
    function: Function<'a, R>,
    direction: Direction,
    action: Action<'a, R>,
    /// The value at the end of the last step. A crossing starts from a value that is not 0.
    value: R,
    /// After a reset that left it at 0, the sign that it had before. Otherwise 0.
    came_from: R,
}

/// The instant at which events end a step.
#[derive(Clone, Copy)]
pub struct Halt<R> {
    pub share: R,
    /// The event that stops the run. Without one, the state is reset.
    pub stopped_by: Option<usize>,
}

/// The events of a run. Behind this trait, the search is compiled only for runs that have some.
pub trait EventSearch<'a, R> {
    fn add(&mut self, direction: Direction, action: Action<'a, R>, function: Function<'a, R>);
    fn start(&mut self, t: R, state: &[R], to: R) -> Result<(), Error>;
    /// Adds the step's crossings in order, up to a halt. A step without terms is a jump. `y` is room
    /// for a state.
    fn scan(&mut self, step: DenseStep<'_, R>, y: &mut [R], hits: &mut Hits<R>) -> Halts<R>;
    /// Applies the resets among the `hits` of a halt.
    fn reset(&mut self, hits: &[Crossing<R>], t: R, y: &mut [R]) -> Result<(), Error>;
}

#[derive(Default)]
pub struct Events<'a, R> {
    all: Vec<Event<'a, R>>,
    is_forward: bool,
    /// The state that the values belong to.
    state: Vec<R>,
    /// The time of the last reset, and how many came hard on each other before it.
    last_reset: (R, usize),
}

impl<R: Real> Event<'_, R> {
    /// How far rounding the time and the state could move its `value` there.
    fn noise(&mut self, t: R, state: &[R], value: R) -> R {
        let nudge = |x: &mut R| *x += R::from_f32(4.0) * R::EPSILON * x.abs().max(R::ONE);
        let change = |index| {
            let (mut t, mut nearby) = (t, state.to_vec());
            nudge(nearby.get_mut(index).unwrap_or(&mut t));
            ((self.function)(t, &nearby) - value).abs()
        };
        (0..=state.len()).map(change).sum()
    }

    /// Takes its value anew, and returns the noise. A value that rounding could explain counts as 0.
    /// So a run that starts on an event does not meet it again, whichever way it leaves.
    fn restart(&mut self, t: R, state: &[R]) -> Result<R, Error> {
        let value = (self.function)(t, state);
        if !value.is_finite() {
            return Err(not_finite(t, value));
        }
        let noise = self.noise(t, state, value);
        self.value = if value.abs() <= noise { R::ZERO } else { value };
        Ok(noise)
    }

    /// Follows a jump of the state, and returns whether it rose, if the jump took it to 0 or across.
    fn jump(&mut self, t: R, state: &[R]) -> Result<Option<bool>, Error> {
        let before = self.value;
        if (self.function)(t, state) == before {
            return Ok(None);
        }
        let was_clear = before.abs() > R::from_f32(NEAR) * self.restart(t, state)?;
        Ok((was_clear && before.sign() * self.value <= R::ZERO).then_some(before < R::ZERO))
    }

    fn is_near_zero(&mut self, step: DenseStep<'_, R>, share: R, y: &mut [R]) -> bool {
        let t = step.at_share(share, y);
        let value = (self.function)(t, y);
        value.abs() <= R::from_f32(NEAR) * self.noise(t, y, value)
    }

    /// Whether the step leaves its zero toward the side that it did not come from.
    fn passes_on(&mut self, step: DenseStep<'_, R>, y: &mut [R]) -> bool {
        let (Step { from, to, start, .. }, half) = (step.ends, y.len() / 2);
        let share = R::EPSILON.sqrt().sqrt();
        let [behind, ahead] = [-share, share].map(|share| {
            for i in 0..half {
                y[i] = start[i] + share * (to - from) * start[half + i];
                y[half + i] = start[half + i] + share * step.terms[3 * half + i];
            }
            (self.function)(from + share * (to - from), y)
        });
        let value = (self.function)(from, start);
        self.came_from * (behind - ahead) > self.noise(from, start, value)
    }
}

impl<R: Real> Events<'_, R> {
    /// The crossing of an event whose function `rises` along the run, if it is of the wanted kind.
    fn crossing(is_forward: bool, wanted: Direction, rises: bool) -> Option<Direction> {
        let direction = if rises == is_forward { Direction::Rising } else { Direction::Falling };
        (wanted == direction || wanted == Direction::Either).then_some(direction)
    }

    /// Adds the crossings of all events, and returns the earliest failure with its share.
    fn search(
        &mut self,
        step: DenseStep<'_, R>,
        y: &mut [R],
        hits: &mut Hits<R>,
    ) -> Option<(R, Error)> {
        let (Step { from, to, .. }, is_forward) = (step.ends, self.is_forward);
        let finest = R::from_f32(256.0) * R::EPSILON * (to / (to - from)).abs();
        let mut failure: Option<(R, Error)> = None;
        for (index, event) in self.all.iter_mut().enumerate() {
            // A reset that turned it back, or stopped it, has left it on the side that it came from.
            let is_held_back = event.came_from != R::ZERO && !event.passes_on(step, y);
            let side = core::mem::take(&mut event.came_from);
            let value =
                if is_held_back { side * R::from_f32(f32::MIN_POSITIVE) } else { event.value };
            let (Event { function, direction: wanted, .. }, mut first) = (&mut *event, None);
            let mut search = Search {
                function: &mut |share| {
                    let t = step.at_share(share, y);
                    let value = function(t, y);
                    if !value.is_finite() && failure.as_ref().is_none_or(|first| share < first.0) {
                        failure = Some((share, not_finite(t, value)));
                    }
                    value
                },
                found: &mut |share, rises| {
                    first.get_or_insert(share);
                    if let Some(direction) = Self::crossing(is_forward, *wanted, rises) {
                        hits.push(Crossing { t: step.time(share), share, event: index, direction });
                    }
                    ControlFlow::Continue(())
                },
                last: (R::ZERO, value),
                finest,
            };
            event.value = search.sweep(R::ONE);
            if let Some(share) = first.filter(|_| is_held_back)
                && event.is_near_zero(step, share * R::from_f32(0.5), y)
            {
                failure = Some((R::ZERO, pile_up(from)));
            }
        }
        failure
    }

    /// Drops the hits after the first instant that stops or resets the run.
    fn halt(&mut self, step: DenseStep<'_, R>, y: &mut [R], hits: &mut Hits<R>) -> Option<Halt<R>> {
        let first =
            hits.iter().position(|hit| !matches!(self.all[hit.event].action, Action::Record))?;
        let (Crossing { t, share, .. }, length) = (hits[first], step.ends.to - step.ends.from);
        let is_simultaneous = |hit: &&Crossing<R>| {
            let event = &mut self.all[hit.event];
            (hit.t - t).abs() <= shortest_step(t.abs().max(length.abs()))
                || [share, (share + hit.share) * R::from_f32(0.5)]
                    .into_iter()
                    .all(|share| event.is_near_zero(step, share, y))
        };
        let count = first + hits[first..].iter().take_while(is_simultaneous).count();
        hits.truncate(count);
        let Crossing { t, share, .. } = *hits.last()?;
        // The hit that stops the run comes last, and is at its end.
        let stops = |hit: &Crossing<R>| matches!(self.all[hit.event].action, Action::Stop);
        let stop = hits.iter().position(stops).map(|place| hits.remove(place));
        hits.extend(stop.map(|stop| Crossing { t, share, ..stop }));
        Some(Halt { share, stopped_by: stop.map(|stop| stop.event) })
    }
}

impl<'a, R: Real> EventSearch<'a, R> for Events<'a, R> {
    fn add(&mut self, direction: Direction, action: Action<'a, R>, function: Function<'a, R>) {
        self.all.push(Event { function, direction, action, value: R::ZERO, came_from: R::ZERO });
    }

    fn start(&mut self, t: R, state: &[R], to: R) -> Result<(), Error> {
        self.is_forward = t <= to;
        state.clone_into(&mut self.state);
        self.all.iter_mut().try_for_each(|event| event.restart(t, state).map(drop))
    }

    fn scan(&mut self, step: DenseStep<'_, R>, y: &mut [R], hits: &mut Hits<R>) -> Halts<R> {
        let Step { from, start, end, .. } = step.ends;
        let is_jump = step.terms.is_empty();
        // Between two steps, a joint may also have been put exactly at rest or on its stop.
        let after = if is_jump { end } else { start };
        if self.state != after {
            for (event, one) in self.all.iter_mut().enumerate() {
                let (rises, share) = (one.jump(from, after)?, R::from_f32(f32::from(is_jump)));
                let direction =
                    rises.and_then(|rises| Self::crossing(self.is_forward, one.direction, rises));
                hits.extend(direction.map(|direction| Crossing {
                    t: from,
                    share,
                    event,
                    direction,
                }));
            }
        }
        end.clone_into(&mut self.state);
        let failure = if is_jump { None } else { self.search(step, y, hits) };
        for next in 1..hits.len() {
            let place = hits[..next].partition_point(|other| other.share <= hits[next].share);
            hits[place..=next].rotate_right(1);
        }
        hits.retain(|hit| failure.as_ref().is_none_or(|failure| hit.share < failure.0));
        match (self.halt(step, y, hits), failure) {
            (None, Some((_, error))) => Err(error),
            (halt, _) => Ok(halt),
        }
    }

    fn reset(&mut self, hits: &[Crossing<R>], t: R, y: &mut [R]) -> Result<(), Error> {
        let (before, stalls) = self.last_reset;
        let is_stall = (t - before).abs() <= R::from_f32(NEAR) * shortest_step(t);
        self.last_reset = (t, if is_stall { stalls + 1 } else { 0 });
        if stalls >= STALLS {
            return Err(pile_up(t));
        }
        for hit in hits {
            if let Action::Reset(change) = &mut self.all[hit.event].action {
                change(t, y);
            }
        }
        y.clone_into(&mut self.state);
        if !crate::numerics::all_finite(y) {
            // The check of the state names the coordinate.
            return Ok(());
        }
        self.all.iter_mut().try_for_each(|event| event.restart(t, y).map(drop))?;
        for hit in hits {
            let event = &mut self.all[hit.event];
            if matches!(event.action, Action::Reset(_)) {
                let rose = (hit.direction == Direction::Rising) == self.is_forward;
                let value = (event.function)(t, y);
                // The root was found to the rounding of its share, which may be more than the noise.
                if value.abs() <= R::from_f32(NEAR) * event.noise(t, y, value) {
                    (event.value, event.came_from) = (R::ZERO, if rose { -R::ONE } else { R::ONE });
                }
            }
        }
        Ok(())
    }
}

fn not_finite<R: Real>(t: R, value: R) -> Error {
    let [value, t] = [value, t].map(R::to_f64);
    Error::NotFinite { quantity: "value", coordinate: "event", value, t }
}

fn pile_up<R: Real>(t: R) -> Error {
    Error::PileUp { what: "resets", t: t.to_f64() }
}
