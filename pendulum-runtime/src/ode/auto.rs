//! Automatic stiffness switching: the default method, which moves between DOP853 and Radau IIA.
//!
//! Source: `AutoSwitch` in `OrdinaryDiffEq.jl`, which counts the steps whose length times the
//! largest eigenvalue is near the limit of stability. Here that test only leads to Radau. The way
//! back compares the two methods' costs, and a switch that did not pay doubles the next wait.

use super::dop853::Explicit;
use super::radau::Implicit;
use super::{Context, Cursor, Engine, Method, SecondOrder, Statistics, Step, StepController};
use crate::model::{Kernels, Size};
use crate::{Error, Real};

/// The default: [`Dop853`](super::Dop853), and [`Radau`](super::Radau) while the model is stiff.
///
/// It switches when stability, and not accuracy, keeps the explicit steps short, and back when
/// they would be the cheaper again. [`Statistics`] counts the switches and the stiff steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Auto;

impl<R: Real> Method<R> for Auto {
    type Engine<E: Kernels<Real = R>> = Switching<R, E::Size>;

    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E> {
        Switching::new(size, size.get())
    }
}

/// DOP853 is stable while the step times the fastest rate is below about 6. At tight tolerances
/// a stiff mode already holds it at half of that.
const STIFF: f32 = 2.5;
const STABLE: f32 = 4.0;
/// The explicit steps between two looks at the stiffness, while there is no sign of it.
const INTERVAL: usize = 8;
/// The implicit steps between two comparisons of cost.
const WINDOW: usize = 24;

/// Rough costs in evaluations of a system with so many `blocks` of `n` coordinates. One block's
/// takes about 30 n + 100 operations.
#[derive(Clone)]
struct Cost {
    jacobian: usize,
    factorization: usize,
    /// An implicit stage with its share of the linear solves.
    stage: usize,
}

impl Cost {
    fn new(n: usize, blocks: usize) -> Self {
        let factorization = 1 + 3 * n * n / 30 * n / (n + 3) / blocks;
        Self { jacobian: 6 * n / blocks, factorization, stage: 3 + 7 * n * n / (30 * n + 100) }
    }

    /// Every part of an articulated step is linear in `n`, as an evaluation is.
    const ARTICULATED: Self = Self { jacobian: 2, factorization: 3, stage: 3 };

    fn between(&self, before: &Statistics, after: &Statistics) -> usize {
        after.evaluations.wrapping_sub(before.evaluations) * self.stage
            + after.jacobians.wrapping_sub(before.jacobians) * self.jacobian
            + after.factorizations.wrapping_sub(before.factorizations) * self.factorization
    }
}

/// A window of implicit steps.
#[derive(Clone)]
struct Trial<R> {
    before: Statistics,
    covered: R,
    is_first: bool,
}

#[derive(Clone)]
pub struct Switching<R: Real, S: Size> {
    explicit: Explicit<R, S>,
    implicit: Implicit<R, S>,
    cost: Cost,
    /// Present while the steps are implicit.
    trial: Option<Trial<R>>,
    /// By how many the stiff explicit steps have lately outnumbered the others.
    stiff_steps: usize,
    /// How many switches did not pay.
    regrets: u32,
}

impl<R: Real, S: Size> Switching<R, S> {
    /// For a system of this size, in blocks of `n` coordinates.
    pub fn new(size: S, n: usize) -> Self {
        let (explicit, implicit) = (Explicit::new(size), Implicit::new(size));
        let cost = Cost::new(n, size.get() / n);
        Self { explicit, implicit, cost, trial: None, stiff_steps: 0, regrets: 0 }
    }

    fn cost(&self, system: &impl SecondOrder<R>) -> &Cost {
        if system.is_articulated() { &Cost::ARTICULATED } else { &self.cost }
    }

    /// The count of stiff steps at which it switches. Waiting costs about as much as a wrong switch would.
    #[inline]
    fn threshold(&self, system: &impl SecondOrder<R>) -> usize {
        let cost = self.cost(system);
        (15 + cost.jacobian + cost.factorization)
            .saturating_mul(2_usize.saturating_pow(self.regrets))
    }

    #[inline]
    fn watch_stiffness(&mut self, cursor: &Cursor<R, S>) {
        if self.stiff_steps > 0 || cursor.statistics.steps.is_multiple_of(INTERVAL) {
            let squared = self.explicit.squared_stiffness(cursor.t - cursor.previous_t);
            let stiff = squared > R::from_f32(STIFF * STIFF);
            self.stiff_steps = self.stiff_steps.saturating_add_signed(if stiff { 1 } else { -1 });
        }
    }

    /// Switches if the other method promises to be the cheaper.
    #[inline(never)]
    fn reconsider<Y: SecondOrder<R, Size = S>>(&mut self, context: &mut Context<'_, R, Y>) {
        let (system, cursor) = (context.system, &mut *context.cursor);
        self.stiff_steps = 0;
        let Ok(workspace) = context.workspace.take(Implicit::workspace(system)) else { return };
        let next = |is_first| Some(Trial { before: cursor.statistics, covered: R::ZERO, is_first });
        if let Some(trial) = &self.trial {
            if cursor.statistics.steps.wrapping_sub(trial.before.steps) < WINDOW {
                return;
            }
            let rate = self.implicit.spectral_radius(system, workspace);
            let explicit = R::from_f32(12.0 / STABLE) * rate * trial.covered;
            if explicit
                > R::from_usize(self.cost(system).between(&trial.before, &cursor.statistics))
            {
                self.trial = next(false);
                return;
            }
            if trial.is_first {
                self.regrets += 1;
            }
            self.explicit.controller = StepController::new(self.implicit.length());
            self.trial = None;
        } else {
            self.implicit.restart(self.explicit.controller.length);
            self.trial = next(true);
        }
        cursor.continues = false;
        Statistics::count(&mut cursor.statistics.switches, 1);
    }
}

impl<R: Real, Y: SecondOrder<R>> Engine<R, Y> for Switching<R, Y::Size> {
    const TERMS: usize = 8;

    fn workspace(system: &Y) -> usize {
        Implicit::workspace(system)
    }

    #[inline]
    fn step(&mut self, mut context: Context<'_, R, Y>, limit: R) -> Result<(), Error> {
        if self.trial.is_some()
            || self.stiff_steps > 0 && self.stiff_steps >= self.threshold(context.system)
        {
            self.reconsider(&mut context);
        }
        let Context { system, cursor, workspace } = context;
        if let Some(trial) = &mut self.trial {
            self.implicit.step(Context { system, cursor, workspace }, limit)?;
            trial.covered += (cursor.t - cursor.previous_t).abs();
        } else {
            self.explicit.advance(system, cursor, limit)?;
            self.watch_stiffness(cursor);
        }
        Ok(())
    }

    fn polynomial(&mut self, context: Context<'_, R, Y>, terms: &mut [R]) -> usize {
        match self.trial {
            Some(_) => self.implicit.polynomial(context, terms),
            None => self.explicit.polynomial(context, terms),
        }
    }

    fn can_replay(&self) -> bool {
        self.trial.is_none()
    }

    fn replay(system: &Y, step: Step<'_, R>, tolerance: R, terms: &mut [R]) -> usize {
        Explicit::replay(system, step, tolerance, terms)
    }
}
