//! A system, a method and a cursor together: what runs, steppers and orbits all drive.

use super::chatter::{Chatter, jump_ahead};
use super::clock::ClockNoise;
use super::{
    Context, Cursor, Dynamics, Engine, Method, Piecewise, SecondOrder, Watch, Workspace,
    extrapolate, shortest_step,
};
use crate::model::{Instance, Kernels, Rows, Scope, Size};
use crate::settings::Steps;
use crate::{Error, Real};

#[derive(Clone)]
pub struct Integrator<R: Real, Y: Piecewise<R>, G> {
    pub system: Y,
    pub engine: G,
    pub cursor: Cursor<R, Y::Size>,
    /// The steps that count against `max_steps`.
    pub taken: usize,
    pub watch: Watch<R, Y::Guards>,
    chatter: Chatter<R>,
    clock_noise: ClockNoise<R>,
}

/// The integrator of the model `E` by the method `K`.
pub type ModelIntegrator<E, K> = Integrator<
    <E as Kernels>::Real,
    Dynamics<<E as Kernels>::Piece>,
    <K as Method<<E as Kernels>::Real>>::Engine<<E as Kernels>::Piece>,
>;

impl<R: Real, E: Kernels<Real = R>, G: Engine<R, Dynamics<E>>> Integrator<R, Dynamics<E>, G> {
    pub fn of<K>(
        model: &Instance<impl Kernels<Real = R, Piece = E>>,
        method: K,
        t: R,
        y: &[R],
        settings: Steps<R>,
    ) -> Self
    where
        K: Method<R, Engine<E> = G>,
    {
        let piece = model.piece();
        let size = piece.kernels.size();
        Self::new(Dynamics::new(piece), method.engine::<E>(size), Cursor::new(size, t, y, settings))
    }

    /// Counts its time from the present one, if a run to `to` is short beside the reading of the
    /// clock. Its steps and its events then keep their digits. Times within the run shift exactly.
    pub fn shift_clock(&mut self, to: R) {
        let from = self.cursor.t;
        if from.abs() > R::from_f32(64.0) * (to - from).abs() {
            (self.system.origin, self.cursor.t, self.cursor.previous_t) = (from, R::ZERO, R::ZERO);
        }
    }

    /// Takes up these values of the user's parameters, and returns whether they are new. The rates may jump.
    #[inline]
    pub fn set_parameters(&mut self, values: &[R]) -> Result<bool, Error> {
        if self.system.model.own_parameters() == values {
            return Ok(false);
        }
        let (old, ahead) = (&self.system.model, self.ahead());
        let model = Instance::owning(old.kernels.clone(), old.parameters_with(0, values));
        model.check_parameters()?;
        let Self { system, cursor, .. } = self;
        if system.has_contacts() {
            let moved = Dynamics { model: model.clone(), origin: system.origin };
            let check = |system: &Dynamics<E>| {
                system.check_stops(cursor.t, &cursor.state, cursor.settings.unit())
            };
            // A step on a coarse clock may itself have ended a little beyond a stop.
            check(&moved).or_else(|cause| {
                if cursor.is_fresh || check(system).is_ok() { Err(cause) } else { Ok(()) }
            })?;
        }
        if cursor.is_fresh {
            system.model = model;
        } else {
            system.continue_with(model, cursor.t, ahead, &mut cursor.state)?;
        }
        (cursor.continues, self.watch.is_settled) = (false, false);
        Ok(true)
    }
}

impl<R: Real, Y: Piecewise<R>, G: Engine<R, Y>> Integrator<R, Y, G> {
    pub fn new(system: Y, engine: G, cursor: Cursor<R, Y::Size>) -> Self {
        let (watch, (chatter, clock_noise)) =
            (Watch::new(system.per_guard(R::ZERO)), Default::default());
        Self { system, engine, cursor, taken: 0, watch, chatter, clock_noise }
    }

    /// Jumps to another time and state.
    pub fn restart(&mut self, t: R, y: &[R]) {
        self.cursor.restart(t, y);
        self.watch.is_settled = false;
    }

    /// Checks the settings, the parameters and the present state.
    pub fn check(&mut self) -> Result<(), Error> {
        self.cursor.settings.check(self.engine.fixed_step())?;
        let is_new = self.system.is_piecewise() && self.cursor.is_fresh;
        if is_new {
            self.lock(self.cursor.t);
        }
        let Self { system, cursor, .. } = self;
        system.check(cursor.t, &cursor.state, Scope::Mass)?;
        if is_new {
            system.check_stops(cursor.t, &cursor.state, cursor.settings.unit())
        } else {
            Ok(())
        }
    }

    /// Takes one step toward `limit`. On failure the time and the state stay as they were, but for a jump.
    #[inline]
    pub fn step(&mut self, limit: R, workspace: &mut dyn Workspace<R>) -> Result<(), Error> {
        self.step_keeping(limit, workspace, &mut |_| {})
    }

    /// Shows `keep` the polynomial of a step within a piece, which cannot be had later.
    #[inline]
    fn step_keeping(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        keep: &mut dyn FnMut(&[R]),
    ) -> Result<(), Error> {
        if self.cursor.settings.max_steps.is_some_and(|most| self.taken >= most) {
            return Err(out_of_steps(self.taken, self.system.time(self.cursor.t)));
        }
        self.taken += 1;
        if Y::MAY_SWITCH && self.system.is_piecewise() {
            return self.step_in_piece(limit, workspace, keep);
        }
        self.step_smoothly(limit, workspace)
    }

    #[inline]
    pub(super) fn step_smoothly(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
    ) -> Result<(), Error> {
        let Self { system, engine, cursor, chatter, clock_noise, .. } = self;
        let is_adaptive = engine.fixed_step().is_none();
        if is_adaptive && cursor.continues {
            chatter.watch(system, cursor)?;
        }
        let is_timed = is_adaptive && system.description().time_dependent;
        let noise = if is_timed { clock_noise.tolerance(system, cursor, limit)? } else { None };
        let wanted = noise.map(|noise| cursor.settings.loosen(noise));
        let outcome = engine.step(Context { system, cursor, workspace }, limit);
        if let Some(wanted) = wanted {
            cursor.settings = wanted;
        }
        outcome.map_err(|error| explain(system, cursor, error, limit))
    }

    /// Steps all the way to `limit`.
    #[inline]
    pub fn advance(&mut self, limit: R, workspace: &mut dyn Workspace<R>) -> Result<(), Error> {
        while self.cursor.t != limit {
            self.step(limit, workspace)?;
        }
        Ok(())
    }

    /// Writes the dense output of the method's last step, and returns its number of terms.
    pub(super) fn write_polynomial(
        &mut self,
        workspace: &mut dyn Workspace<R>,
        terms: &mut [R],
    ) -> usize {
        let context = Context { system: &self.system, cursor: &mut self.cursor, workspace };
        self.engine.polynomial(context, terms)
    }
}

#[cfg(feature = "alloc")]
impl<R: Real, Y: Piecewise<R>, G: Engine<R, Y>> Integrator<R, Y, G> {
    /// Like [`step`](Self::step). `terms` then holds the dense output, or is left to [`polynomial`](Self::polynomial).
    #[inline]
    pub fn dense_step(
        &mut self,
        limit: R,
        workspace: &mut dyn Workspace<R>,
        terms: &mut alloc::vec::Vec<R>,
    ) -> Result<(), Error> {
        terms.clear();
        self.step_keeping(limit, workspace, &mut |kept| terms.extend_from_slice(kept))
    }

    /// Whether the tolerance gave way to the clock in the last step.
    pub fn was_loosened(&self) -> bool {
        self.clock_noise.above(self.cursor.settings.tolerance).is_some()
    }

    /// Completes the `terms` of [`dense_step`](Self::dense_step).
    pub fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut alloc::vec::Vec<R>) {
        if terms.is_empty() {
            terms.resize(G::TERMS * self.cursor.state.len(), R::ZERO);
            let count = self.write_polynomial(workspace, terms);
            terms.truncate(count * self.cursor.state.len());
        }
    }
}

/// The cause behind the failure of a step toward `limit`, at the model's time.
#[cold]
pub fn explain<R: Real, S: Size>(
    system: &dyn SecondOrder<R>,
    cursor: &mut Cursor<R, S>,
    error: Error,
    limit: R,
) -> Error {
    (cursor.continues, cursor.grid) = (false, None);
    let (t, y) = (cursor.t, &*cursor.state);
    let step = match error {
        Error::StepUnderflow { step, .. } => step,
        Error::StepTooLong { step, .. } => {
            return Error::StepTooLong { step, t: system.time(t).to_f64() };
        }
        other => return other,
    };
    // The model may lose its answer within the rounding of the time.
    let reach = (limit - t).sign() * R::from_f32(16.0) * shortest_step(t.abs().max(R::ONE));
    let (mut a, mut ahead) =
        (Rows::<R, S, 1>::zeros(cursor.size), Rows::<R, S, 2>::zeros(cursor.size));
    system.accelerations(t, y, &mut a);
    extrapolate(y, &a, reach, &mut ahead);
    let checks =
        [(t, y, Scope::Mass), (t, y, Scope::Neighbourhood), (t + reach, &ahead, Scope::Mass)];
    let cause = checks.into_iter().find_map(|(t, y, scope)| system.check(t, y, scope).err());
    cause.unwrap_or_else(|| {
        let jump = jump_ahead(system, cursor, reach).map(|jump| jump.evidence(system));
        Error::StepUnderflow { step, t: system.time(t).to_f64(), jump }
    })
}

#[cold]
pub fn out_of_steps<R: Real>(steps: usize, t: R) -> Error {
    Error::StepBudget { steps, variable: "t", reached: t.to_f64(), option: "max_steps" }
}
