//! A system, a method and a cursor together: what runs, steppers and orbits all drive.

use super::chatter::{Chatter, jump_ahead};
use super::{
    Context, Cursor, Dynamics, Engine, Method, SecondOrder, Workspace, extrapolate, shortest_step,
};
use crate::model::{Instance, Kernels, Rows, Scope, Size};
use crate::settings::Steps;
use crate::{Error, Real};

#[derive(Clone)]
pub struct Integrator<R: Real, Y: SecondOrder<R>, G> {
    pub system: Y,
    pub engine: G,
    pub cursor: Cursor<R, Y::Size>,
    /// The steps that count against `max_steps`.
    pub taken: usize,
    chatter: Chatter<R>,
}

/// The integrator of the model `E` by the method `K`.
pub type ModelIntegrator<E, K> =
    Integrator<<E as Kernels>::Real, Dynamics<E>, <K as Method<<E as Kernels>::Real>>::Engine<E>>;

impl<R: Real, E: Kernels<Real = R>, G: Engine<R, Dynamics<E>>> Integrator<R, Dynamics<E>, G> {
    pub fn of<K>(model: Instance<E>, method: K, t: R, y: &[R], settings: Steps<R>) -> Self
    where
        K: Method<R, Engine<E> = G>,
    {
        let size = model.kernels.size();
        Self::new(Dynamics::new(model), method.engine::<E>(size), Cursor::new(size, t, y, settings))
    }

    /// Takes up these parameters, and returns whether they are new.
    pub fn set_parameters(&mut self, values: &[R]) -> Result<bool, Error> {
        if self.system.model.parameters() == values {
            return Ok(false);
        }
        let model = Instance::new(self.system.model.kernels.clone(), values);
        model.check_parameters()?;
        (self.system.model, self.cursor.continues) = (model, false);
        Ok(true)
    }
}

impl<R: Real, Y: SecondOrder<R>, G: Engine<R, Y>> Integrator<R, Y, G> {
    pub fn new(system: Y, engine: G, cursor: Cursor<R, Y::Size>) -> Self {
        Self { system, engine, cursor, taken: 0, chatter: Chatter::default() }
    }

    /// Checks the settings, the parameters and the present state.
    pub fn check(&self) -> Result<(), Error> {
        self.cursor.settings.check(self.engine.fixed_step())?;
        self.system.check(self.cursor.t, &self.cursor.state, Scope::Mass)
    }

    /// Takes one step toward `limit`. On failure the time and the state stay as they were.
    #[inline]
    pub fn step(&mut self, limit: R, workspace: &mut dyn Workspace<R>) -> Result<(), Error> {
        let Self { system, engine, cursor, taken, chatter } = self;
        if cursor.settings.max_steps.is_some_and(|most| *taken >= most) {
            return Err(out_of_steps(*taken, system.time(cursor.t)));
        }
        *taken += 1;
        if engine.fixed_step().is_none() && cursor.continues {
            chatter.watch(system, cursor)?;
        }
        let outcome = engine.step(Context { system, cursor, workspace }, limit);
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

    /// Replaces `terms` with the dense output of the last step.
    #[cfg(feature = "alloc")]
    pub fn polynomial(&mut self, workspace: &mut dyn Workspace<R>, terms: &mut alloc::vec::Vec<R>) {
        terms.resize(G::TERMS * self.cursor.state.len(), R::ZERO);
        let context = Context { system: &self.system, cursor: &mut self.cursor, workspace };
        let count = self.engine.polynomial(context, terms);
        terms.truncate(count * self.cursor.state.len());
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
