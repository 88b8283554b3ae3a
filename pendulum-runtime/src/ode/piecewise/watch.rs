//! The steps of a piecewise system: each is taken, scanned, and cut where its piece ends.

use super::scan::{Cut, Scan, guards};
use super::{Arrival, Jump, Piecewise};
use crate::model::{Rows, Size, Switch};
use crate::numerics::largest;
use crate::ode::chatter::ForceJump;
use crate::ode::{
    Cursor, DenseStep, Engine, Integrator, MOST_TERMS, Step, Workspace, extrapolate, shortest_step,
    underflow,
};
use crate::{Error, Real};

/// A cut is futile if the motion has not left the guard's zero since the cut before. After so many
/// in a row, a fixed step ignores the switch.
const FUTILE_FOR_FIXED: usize = 3;
/// After so many, the guards are resolved only to the tolerance.
const FUTILE_FOR_ROUNDING: usize = 8;
/// After so many, a motion at a jump in the forces has stuck to it.
const FUTILE_FOR_STICKING: usize = 40;
/// After so many faint impacts in a row, bounces are followed only to the tolerance.
const FAINT_IMPACTS: usize = 64;
/// The cuts in a row that may leave the time all but unchanged.
const STALLS: usize = 1000;
/// The jumps that may follow each other at one instant.
const JUMPS: usize = 64;
/// How often a step may be taken again to end at the zero of a radicand.
const RETAKES: usize = 4;
/// The same, while its polynomial strays from the equations, and by how many tolerances it may.
const RETAKES_IF_ASTRAY: usize = 40;
const DEFECT: f32 = 300.0;

/// What an integrator remembers between pieces.
#[derive(Clone)]
pub struct Watch<R, Guards> {
    /// Whether the piece is the right one for the present state.
    pub is_settled: bool,
    pub is_forward: bool,
    /// The guard at which the last step ended.
    fired: Option<usize>,
    /// The guard of the last cut.
    last_fired: usize,
    /// How far each guard may fall below 0: what rounding the state could explain.
    bands: Guards,
    /// The longest trial. Little of one is of use where events come thick and fast.
    reach: R,
    futile: usize,
    faint_impacts: usize,
    stalls: usize,
    jumps: usize,
    sticks_to: Option<ForceJump<R>>,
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
fn resolutions<R: Real, S: Size>(cursor: &Cursor<R, S>) -> [R; 2] {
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
        let (has_crossed, unit) = (self.watch.fired.is_some(), self.cursor.settings.unit());
        let before = (futile == FUTILE_FOR_ROUNDING / 2 && has_crossed).then(|| {
            let flips = self.system.new_sides(Switch::Moving, t, &self.cursor.state).is_some();
            (flips || self.fired_is_moving()).then(|| self.accelerations())
        });
        let least = if self.watch.faint_impacts >= FAINT_IMPACTS { coarse } else { resolution };
        let (arrival, old) =
            (Arrival { t, ahead, has_crossed, resolution: least, unit }, self.cursor.state.clone());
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

    fn fired_is_moving(&self) -> bool {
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

    /// Takes one step within a piece, and shows its polynomial to `keep`.
    pub(crate) fn step_in_piece(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        keep: &mut dyn FnMut(&[R]),
    ) -> Result<(), Error> {
        while self.next_jump(limit)?.is_some() {}
        self.require_progress()?;
        let (from, is_fixed) = (self.cursor.t, self.engine.fixed_step().is_some());
        let ignores_moving =
            is_fixed && self.watch.futile >= FUTILE_FOR_FIXED && self.fired_is_moving();
        let reach = self.watch.reach.max(R::from_f32(64.0) * shortest_step(from));
        let is_near = is_fixed || (limit - from).abs() < reach + reach;
        let mut goal = if is_near { limit } else { from + reach * (limit - from).sign() };
        let mut room = Rows::<R, _, { 2 * MOST_TERMS }>::zeros(self.cursor.size);
        for retakes in 0.. {
            self.step_smoothly(goal, workspace)?;
            let count = self.write_polynomial(workspace, &mut room);
            let terms = &mut room[..count * self.cursor.state.len()];
            let step = DenseStep { ends: self.cursor.step(), terms };
            let scan = Scan::new(&self.system, step, self.watch.bands.as_ref());
            let cut = scan.first_cut(ignores_moving);
            if is_fixed && cut.is_some() && !step.is_coherent(self.cursor.settings.unit()) {
                let step = (self.cursor.t - from).abs().to_f64();
                self.cursor.undo();
                return Err(Error::StepTooLong { step, t: self.system.time(from).to_f64() });
            }
            let share = cut.map_or(R::ONE, |cut| cut.share);
            if !is_fixed && retakes < RETAKES {
                let touches = scan.touches(share);
                if touches.at_start && self.engine.distrust_series() || touches.inside.is_some() {
                    goal = step.time(touches.inside.unwrap_or(R::ONE));
                    self.cursor.undo();
                    continue;
                }
            }
            // A step that ends at the cut has its error estimated there. A series needs a nearer start.
            let is_inside = share < R::from_f32(0.99);
            let is_unchecked = !is_fixed && (is_inside || G::IS_SERIES);
            if is_unchecked && retakes < RETAKES_IF_ASTRAY && self.strays(step, share) {
                goal = step.time(if is_inside { share } else { R::from_f32(0.5) });
                self.cursor.undo();
                continue;
            }
            self.watch.futile = self.count_futile(&scan, cut);
            self.end_step(cut, limit, terms);
            self.watch.is_settled = cut.is_none() && !ignores_moving;
            keep(terms);
            break;
        }
        Ok(())
    }

    /// Whether a step's polynomial misses the equations at this share. Forces often have their finest
    /// detail at a switch, as Stribeck's peak at rest, and the method's own estimate may never see it.
    fn strays(&self, step: DenseStep<'_, R>, share: R) -> bool {
        let (Step { from, to, .. }, size) = (step.ends, self.cursor.size);
        let (mut y, mut a) = (Rows::<R, _, 2>::zeros(size), Rows::<R, _, 1>::zeros(size));
        let t = step.at_share(share, &mut y);
        self.system.accelerations(t, &y, &mut a);
        let tolerance = self.cursor.settings.tolerance.max(R::from_f32(64.0) * R::EPSILON);
        let misses = |i: usize| {
            let (rate, change) = (size.get() + i, (to - from) * a[i]);
            let scale = self.cursor.settings.unit() + y[rate].abs() + share * change.abs();
            share * (step.slope(rate, share) - change).abs()
                > R::from_f32(DEFECT) * tolerance * scale
        };
        (t - from).abs() > R::from_f32(256.0) * self.system.tick(from)
            && (0..size.get()).any(misses)
    }

    /// Fails once the cuts have ceased to get anywhere.
    fn require_progress(&mut self) -> Result<(), Error> {
        let Watch { futile, stalls, sticks_to, .. } = self.watch;
        let jump = sticks_to.filter(|_| futile >= FUTILE_FOR_STICKING);
        if jump.is_none() && stalls < STALLS {
            return Ok(());
        }
        (self.watch.futile, self.watch.stalls) = (0, 0);
        let (step, t) =
            ((self.cursor.t - self.cursor.previous_t).abs(), self.system.time(self.cursor.t));
        Err(match jump {
            Some(jump) => jump.error(&self.system, step, t),
            None => underflow(step, t),
        })
    }

    /// The futile cuts in a row, after this step. One that is too short to reach a cut breaks no row.
    fn count_futile(&self, scan: &Scan<'_, R, Y>, cut: Option<Cut<R>>) -> usize {
        let (Watch { futile, fired, last_fired, .. }, cursor) = (&self.watch, &self.cursor);
        let [fine, coarse] = resolutions(cursor);
        let ratio = if *futile >= FUTILE_FOR_ROUNDING { R::ONE } else { coarse / fine };
        let is_at_zero = |guard: usize, share: R| {
            let band = R::from_f32(8.0) * ratio * self.watch.bands.as_ref()[guard];
            scan.value(guard, share).abs() <= band
        };
        let Some(Cut { share, guard }) = cut else {
            return if *futile > 0 && is_at_zero(*last_fired, R::ONE) { *futile } else { 0 };
        };
        let is_futile = (fired.is_some() || *futile > 0)
            && (is_stall(share * (cursor.t - cursor.previous_t).abs(), cursor.t)
                || is_at_zero(guard, share * R::from_f32(0.5)));
        if is_futile { futile + 1 } else { 0 }
    }

    /// Cuts the step and its polynomial, and sets the reach of the next.
    fn end_step(&mut self, cut: Option<Cut<R>>, limit: R, terms: &mut [R]) {
        let Self { system, cursor, watch, .. } = self;
        let (step, mut y) = (DenseStep { ends: cursor.step(), terms }, cursor.state.clone());
        let trial = (cursor.t - cursor.previous_t).abs();
        watch.fired = cut.map(|cut| cut.guard);
        watch.last_fired = watch.fired.unwrap_or(watch.last_fired);
        // A switch in time that falls on the limit belongs to what follows, however it rounds.
        let is_inside = |cut: &Cut<R>| {
            let is_timed = system.description().switches.get(cut.guard) == Some(&Switch::Timed);
            let is_at_limit =
                cursor.t == limit && (R::ONE - cut.share) * trial <= system.tick(limit);
            cut.share < R::ONE && !(is_timed && is_at_limit)
        };
        if let Some(Cut { share, .. }) = cut.filter(is_inside) {
            let t = step.at_share(share, &mut y);
            cursor.cut(t, &y);
            let mut power = R::ONE;
            for term in terms.chunks_exact_mut(y.len()) {
                term.iter_mut().for_each(|entry| *entry *= power);
                power *= share;
            }
            watch.reach = trial * (R::from_f32(64.0) * share).max(R::from_f32(0.125));
            watch.stalls = if is_stall(share * trial, t) { watch.stalls + 1 } else { 0 };
        } else {
            (watch.reach, watch.stalls) = (R::from_f32(8.0) * watch.reach, 0);
        }
        system.project(cursor.t, &mut cursor.state);
    }
}

fn is_stall<R: Real>(taken: R, t: R) -> bool {
    taken <= R::from_f32(16.0) * shortest_step(t)
}
