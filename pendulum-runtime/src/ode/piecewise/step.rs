//! The steps of a piecewise system: each is taken, scanned, and cut where its piece ends.

use super::scan::{Cut, Scan};
use super::watch::{FUTILE_FOR_ROUNDING, resolutions};
use super::{Piecewise, Watch};
use crate::model::{Rows, Size, Switch};
use crate::ode::{
    DenseStep, Engine, Integrator, MOST_TERMS, Step, Workspace, shortest_step, underflow,
};
use crate::{Error, Real};

/// After so many futile cuts in a row, a fixed step ignores the switch.
const FUTILE_FOR_FIXED: usize = 3;
/// After so many, a motion at a jump in the forces has stuck to it.
const FUTILE_FOR_STICKING: usize = 40;
/// The cuts in a row that may leave the time all but unchanged.
const STALLS: usize = 1000;
/// How often a step may be taken again to end at the zero of a radicand.
const RETAKES: usize = 4;
/// The same, while its polynomial strays from the equations, and by how many tolerances it may.
const RETAKES_IF_ASTRAY: usize = 40;
const DEFECT: f32 = 300.0;

impl<R: Real, Y: Piecewise<R>, G: Engine<R, Y>> Integrator<R, Y, G> {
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
