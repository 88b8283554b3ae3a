//! What a system has to provide so that it can be integrated piece by piece.

use crate::model::Switch;
use crate::ode::{SecondOrder, shortest_step};
use crate::scalar::Interval;
use crate::{Error, Real};

/// Why the rates have jumped.
#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    /// A prescribed motion has a kink.
    Kink,
    /// A joint has struck its stop.
    Impact,
    /// The user has changed the state.
    Reset,
}

/// The instant at which a system has to settle.
#[derive(Clone, Copy)]
pub struct Arrival<R> {
    pub t: R,
    /// One tick in the direction of the run.
    pub ahead: R,
    /// The guard that the motion has just carried below 0, if no jump has followed yet.
    pub crossed: Option<usize>,
    /// The share of the state's size, or else of `unit`, below which a motion is not followed.
    pub resolution: R,
    pub unit: R,
}

pub trait Piecewise<R: Real>: SecondOrder<R> + Sized {
    /// False if it is known at compile time to be smooth.
    const MAY_SWITCH: bool = true;
    /// A number for each switch, and then three for each contact.
    type Guards: AsRef<[R]> + AsMut<[R]> + Clone;

    fn per_guard(&self, value: R) -> Self::Guards;

    /// The shortest time that the model's own clock tells apart, at the integrator's time `t`.
    fn tick(&self, t: R) -> R {
        shortest_step(t)
    }

    /// The side to which each switch is locked.
    fn sides(&self) -> &[R];
    fn set_sides(&mut self, sides: &[R]);

    /// Writes the argument of each switch, with those inside it locked to `sides`.
    fn switches(&self, sides: &[R], t: R, y: &[R], out: &mut [R]);
    /// Bounds on the argument of a switch that depends on the time alone.
    fn enclosure(&self, switch: usize, times: [R; 2]) -> Interval<R>;

    /// Writes the guards of the contacts.
    fn contact_guards(&self, _t: R, _y: &[R], _out: &mut [R]) {}
    /// Takes the drift of a step out of the joints that are held.
    fn project(&self, _t: R, _y: &mut [R]) {}
    /// Fails if a joint is beyond a stop.
    fn check_stops(&self, _t: R, _y: &[R], _unit: R) -> Result<(), Error> {
        Ok(())
    }

    /// Moves on to the piece that holds from here. After a jump it has to be called again.
    fn settle(&mut self, arrival: Arrival<R>, y: &mut [R]) -> Result<Option<Jump>, Error>;

    #[inline(always)]
    fn is_piecewise(&self) -> bool {
        Self::MAY_SWITCH && self.description().guards() > 0
    }

    /// The present sides, with those of this `kind` taken anew at `t`. `None` if nothing changes.
    fn new_sides(&self, kind: Switch, t: R, y: &[R]) -> Option<Self::Guards> {
        let (kinds, mut all) = (self.description().switches, self.per_guard(R::ZERO));
        let mut arguments = all.clone();
        let (sides, arguments) =
            (&mut all.as_mut()[..kinds.len()], &mut arguments.as_mut()[..kinds.len()]);
        sides.copy_from_slice(self.sides());
        let (mut is_stale, mut has_changed) = (true, false);
        for i in (0..kinds.len()).filter(|&i| kinds[i] == kind) {
            if is_stale {
                self.switches(sides, t, y, arguments);
            }
            is_stale = !is_same_side(arguments[i].sign(), sides[i]);
            has_changed |= is_stale;
            sides[i] = arguments[i].sign();
        }
        has_changed.then_some(all)
    }

    /// Locks the switches of this `kind` to the sides that they have at `t`. Returns whether any changed.
    fn lock(&mut self, kind: Switch, t: R, y: &[R]) -> bool {
        let (sides, count) = (self.new_sides(kind, t, y), self.description().switches.len());
        sides.map(|sides| self.set_sides(&sides.as_ref()[..count])).is_some()
    }
}

pub fn is_same_side<R: Real>(a: R, b: R) -> bool {
    a == b || !a.is_finite() && !b.is_finite()
}
