//! Radau IIA collocation, the implicit adaptive method for stiff models.
//!
//! Source: `SciPy`'s `_ivp/radau.py`, after Hairer and Wanner, Solving ODEs II, IV.8. That has
//! three stages and order 5. This has five stages and order 9, and its Jacobians come from
//! automatic differentiation, never from finite differences.

mod articulated;
mod complex;
mod dense;
mod matrices;
mod solver;
mod tableau;

use core::any::Any;

pub use self::articulated::unpack;
use self::matrices::Matrices;
use self::solver::{Memory, Model, Solver, VECTORS};
use self::tableau::{MODES, STAGES};
use super::dop853::initial_step;
use super::{Context, Engine, Method, SecondOrder, Statistics, underflow};
use crate::model::{Kernels, Rows, Size};
use crate::settings::Steps;
use crate::{Error, Real};

/// The implicit Radau IIA method of order 9: adaptive, L-stable, and with exact Jacobians.
///
/// Its steps follow the motion however stiff the springs and dampers are, as in a fine rope.
/// Its dense output has degree 5. A step costs in proportion to N³ for N coordinates, or only to N
/// in a long model whose loads each act on one link or joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct Radau;

impl<R: Real> Method<R> for Radau {
    type Engine<E: Kernels<Real = R>> = Implicit<R, E::Size>;

    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E> {
        Implicit::new(size)
    }
}

type Advance<R> = fn(&mut Solver<'_, R>, &Model<'_, R>, [R; 2], &Steps<R>) -> Result<R, R>;

/// The solver's entry points. Every default run needs them, so this crate compiles them for both
/// floats, which spares each program that uses it the time.
struct EntryPoints<R> {
    step: Advance<R>,
    spectral_radius: fn(&mut Solver<'_, R>) -> R,
}

#[allow(clippy::redundant_closure_for_method_calls, reason = "a method's path fixes the lifetime")]
impl<R: Real> EntryPoints<R> {
    const NEW: Self = Self {
        step: |solver, model, [t, limit], settings| solver.step(model, t, limit, settings),
        spectral_radius: |solver| solver.spectral_radius(),
    };

    fn get() -> &'static Self {
        static SINGLE: EntryPoints<f32> = EntryPoints::NEW;
        static DOUBLE: EntryPoints<f64> = EntryPoints::NEW;
        let table: &dyn Any = if const { size_of::<R>() == 4 } { &SINGLE } else { &DOUBLE };
        table.downcast_ref().expect("`Real` is sealed to f32 and f64")
    }
}

#[derive(Clone)]
pub struct Implicit<R, S: Size> {
    memory: Memory<R>,
    pivots: Rows<usize, S, MODES>,
}

impl<R: Real, S: Size> Implicit<R, S> {
    pub fn new(size: S) -> Self {
        Self { memory: Memory::default(), pivots: Rows::filled(size, 0) }
    }

    /// Forgets its matrices, and tries a step of this length next.
    pub fn restart(&mut self, length: R) {
        self.memory = Memory::new(length);
    }

    /// The length that it will try next.
    pub fn length(&self) -> R {
        self.memory.length
    }

    fn solver<'a>(
        &'a mut self,
        system: &'a dyn SecondOrder<R>,
        statistics: &'a mut Statistics,
        workspace: &'a mut [R],
    ) -> Solver<'a, R> {
        Solver::new(system, &mut self.memory, statistics, &mut self.pivots, workspace)
    }

    /// The fastest rate of decay or oscillation, as of the last Jacobian.
    pub fn spectral_radius(&mut self, system: &dyn SecondOrder<R>, workspace: &mut [R]) -> R {
        let unused = &mut Statistics::default();
        (EntryPoints::get().spectral_radius)(&mut self.solver(system, unused, workspace))
    }
}

impl<R: Real, Y: SecondOrder<R>> Engine<R, Y> for Implicit<R, Y::Size> {
    const TERMS: usize = STAGES + 1;

    /// The matrices are those of one block, and the vectors span all coordinates.
    fn workspace(system: &Y) -> usize {
        Matrices::length(system) + VECTORS * system.size().get()
    }

    #[inline(never)]
    fn step(&mut self, context: Context<'_, R, Y>, limit: R) -> Result<(), Error> {
        let Context { system, cursor, workspace } = context;
        if !cursor.continues {
            self.memory.last_step = R::ZERO;
        }
        let (workspace, n) = (workspace.take(Self::workspace(system))?, cursor.size.get());
        if self.memory.length == R::ZERO {
            system.accelerations(cursor.t, &cursor.state, &mut workspace[..n]);
            cursor.evaluated(1);
            self.restart(initial_step(cursor, &workspace[..n]));
        }
        let mut statistics = cursor.statistics;
        let mut solver = self.solver(system, &mut statistics, workspace);
        solver.y.copy_from_slice(&cursor.state);
        let model = Model {
            shortfall: &|t, y, a, out| system.shortfall(t, y, a, out),
            linearize: &|t, y, a, out| system.linearize(t, y, a, out),
        };
        let end =
            (EntryPoints::get().step)(&mut solver, &model, [cursor.t, limit], &cursor.settings);
        let Solver { y, .. } = solver;
        cursor.statistics = *solver.statistics;
        cursor.accept(end.map_err(|step| underflow(step, cursor.t))?, y);
        Statistics::count(&mut cursor.statistics.stiff_steps, 1);
        Ok(())
    }

    fn polynomial(&mut self, context: Context<'_, R, Y>, terms: &mut [R]) -> usize {
        let Context { system, cursor, workspace } = context;
        let (start, powers) = terms.split_at_mut(cursor.previous.len());
        start.copy_from_slice(&cursor.previous);
        let Ok(workspace) = workspace.take(Self::workspace(system)) else { return 1 };
        let solver = self.solver(system, &mut cursor.statistics, workspace);
        powers[..solver.powers.len()].copy_from_slice(solver.powers);
        STAGES + 1
    }

    fn can_replay(&self) -> bool {
        false
    }
}
