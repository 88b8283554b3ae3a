//! What happens between two pieces: the jumps, the new sides, and how near to 0 each guard may come.

use super::scan::guards;
use super::{Arrival, Jump, Piecewise};
use crate::model::{Rows, Size, Switch};
use crate::numerics::largest;
use crate::ode::chatter::ForceJump;
use crate::ode::{Cursor, Engine, Integrator, extrapolate};
use crate::{Error, Real};

/// A cut is futile if the motion has not left the guard's zero since the cut before. After so many
/// in a row, the guards are resolved only to the tolerance.
pub(super) const FUTILE_FOR_ROUNDING: usize = 8;
/// After so many faint impacts in a row, bounces are followed only to the tolerance.
const FAINT_IMPACTS: usize = 64;
/// The jumps that may follow each other at one instant.
const JUMPS: usize = 64;

/// What an integrator remembers between pieces.
#[derive(Clone)]
pub struct Watch<R, Guards> {
    /// Whether the piece is the right one for the present state.
    pub is_settled: bool,
    pub is_forward: bool,
    /// The guard at which the last step ended.
    pub(super) fired: Option<usize>,
    /// The guard of the last cut.
    pub(super) last_fired: usize,
    /// How far each guard may fall below 0: what rounding the state could explain.
    pub(super) bands: Guards,
    /// The longest trial. Little of one is of use where events come thick and fast.
    pub(super) reach: R,
    pub(super) futile: usize,
    faint_impacts: usize,
    pub(super) stalls: usize,
    jumps: usize,
    pub(super) sticks_to: Option<ForceJump<R>>,
}

impl<R: Real, Guards> Watch<R, Guards> {
    pub fn new(bands: Guards) -> Self {
        Self {
            is_settled: false,
            is_forward: true,
            fired: None,
            last_fired: 0,
            bands,
            reach: R::INFINITY,
            futile: 0,
            faint_impacts: 0,
            stalls: 0,
            jumps: 0,
            sticks_to: None,
        }
    }
}

/// The share of the state below which a motion is not followed: finest first, and then coarsest.
pub(super) fn resolutions<R: Real, S: Size>(cursor: &Cursor<R, S>) -> [R; 2] {
    let rounding = R::from_f32(4.0) * R::EPSILON;
    [rounding, cursor.settings.tolerance.min(R::EPSILON.sqrt()).max(rounding)]
}

impl<R: Real, Y: Piecewise<R>, G: Engine<R, Y>> Integrator<R, Y, G> {
    /// Takes the sides of the state, and for switches in time those at `timed`.
    pub(crate) fn lock(&mut self, timed: R) {
        self.system.lock(Switch::Timed, timed, &self.cursor.state);
        self.system.lock(Switch::Moving, self.cursor.t, &self.cursor.state);
    }

    /// One tick in the direction of the run.
    pub(crate) fn ahead(&self) -> R {
        let tick = self.system.tick(self.cursor.t);
        if self.watch.is_forward { tick } else { -tick }
    }

    /// Makes the next jump that is due before a step toward `limit`, if there is one.
    #[inline]
    pub fn next_jump(&mut self, limit: R) -> Result<Option<Jump>, Error> {
        let is_forward = limit > self.cursor.t;
        if !self.system.is_piecewise()
            || self.watch.is_settled && self.watch.is_forward == is_forward
        {
            return Ok(None);
        }
        (self.watch.is_settled, self.watch.is_forward) = (false, is_forward);
        self.settle()
    }

    fn settle(&mut self) -> Result<Option<Jump>, Error> {
        let (t, ahead, futile) = (self.cursor.t, self.ahead(), self.watch.futile);
        if core::mem::take(&mut self.cursor.is_fresh) {
            // A state that is given at a kink is the one before it.
            self.lock(t - ahead);
            self.watch =
                Watch { is_forward: self.watch.is_forward, ..Watch::new(self.watch.bands.clone()) };
        }
        (self.cursor.continues, self.watch.jumps) = (false, self.watch.jumps + 1);
        if self.watch.jumps > JUMPS {
            return Err(Error::PileUp { what: "impacts", t: self.system.time(t).to_f64() });
        }
        let [fine, coarse] = resolutions(&self.cursor);
        let resolution = if self.watch.futile >= FUTILE_FOR_ROUNDING { coarse } else { fine };
        let (crossed, unit) = (self.watch.fired, self.cursor.settings.unit());
        let before = (futile == FUTILE_FOR_ROUNDING / 2 && crossed.is_some()).then(|| {
            let flips = self.system.new_sides(Switch::Moving, t, &self.cursor.state).is_some();
            (flips || self.fired_is_moving()).then(|| self.accelerations())
        });
        let least = if self.watch.faint_impacts >= FAINT_IMPACTS { coarse } else { resolution };
        let (arrival, old) =
            (Arrival { t, ahead, crossed, resolution: least, unit }, self.cursor.state.clone());
        let jump = self.system.settle(arrival, &mut self.cursor.state)?;
        if jump == Some(Jump::Impact) {
            let change = largest(old.iter().zip(&*self.cursor.state).map(|(&old, &new)| new - old));
            let faint = R::from_f32(64.0) * coarse.sqrt() * unit;
            self.watch.faint_impacts =
                if change <= faint { self.watch.faint_impacts.saturating_add(1) } else { 0 };
        }
        if let Some(before) = before {
            self.watch.sticks_to = before.and_then(|before| self.force_jump(&before));
        }
        if jump.is_none() {
            self.leave_zeros(ahead);
            (self.watch.bands, self.watch.is_settled, self.watch.jumps) =
                (self.bands(resolution), true, 0);
        } else {
            self.watch.fired = None;
        }
        Ok(jump)
    }

    /// A switch that is exactly at its zero, as `sign` of a rate at rest, takes the side that it heads for.
    fn leave_zeros(&mut self, ahead: R) {
        let (kinds, sides) = (self.system.description().switches, self.system.sides());
        let is_at_zero = |&i: &usize| kinds[i] == Switch::Moving && sides[i] == R::ZERO;
        if !(0..kinds.len()).any(|i| is_at_zero(&i)) {
            return;
        }
        let mut y = self.cursor.state.clone();
        extrapolate(&self.cursor.state, &self.accelerations(), ahead, &mut y);
        let Some(mut next) = self.system.new_sides(Switch::Moving, self.cursor.t, &y) else {
            return;
        };
        let next = &mut next.as_mut()[..kinds.len()];
        (0..kinds.len()).filter(|i| !is_at_zero(i)).for_each(|i| next[i] = sides[i]);
        self.system.set_sides(next);
    }

    pub(super) fn fired_is_moving(&self) -> bool {
        let kinds = self.system.description().switches;
        self.watch.fired.is_some_and(|guard| kinds.get(guard) == Some(&Switch::Moving))
    }

    fn accelerations(&self) -> Rows<R, Y::Size, 1> {
        let mut a = Rows::zeros(self.cursor.size);
        self.system.accelerations(self.cursor.t, &self.cursor.state, &mut a);
        a
    }

    /// The jump from the accelerations `before`, unless even a root of the rounding could explain it.
    fn force_jump(&self, before: &[R]) -> Option<ForceJump<R>> {
        let (n, after) = (self.system.description().size(), self.accelerations());
        let least = R::from_f32(64.0) * R::EPSILON.sqrt() * self.cursor.settings.unit();
        ForceJump::between(&before[..n], &after[..n]).filter(|jump| jump.size > least)
    }

    /// How far each guard moves when the model's own state changes by the share `resolution`.
    fn bands(&self, resolution: R) -> Y::Guards {
        let (Self { system, cursor, .. }, description) = (self, self.system.description());
        let (here, mut bands) =
            (guards(system, cursor.t, &cursor.state), system.per_guard(R::ZERO));
        let (n, half) = (description.size(), cursor.size.get());
        for i in (0..n).chain(half..half + n) {
            let mut y = cursor.state.clone();
            y[i] = y[i] + resolution * y[i].abs().max(cursor.settings.unit());
            let there = guards(system, cursor.t, &y);
            for ((band, &here), &there) in
                bands.as_mut().iter_mut().zip(here.as_ref()).zip(there.as_ref())
            {
                *band += if (there - here).is_finite() { (there - here).abs() } else { R::ZERO };
            }
        }
        bands
    }
}
