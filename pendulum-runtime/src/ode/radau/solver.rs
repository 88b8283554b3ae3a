//! One Radau IIA step.
//!
//! The unknowns `z[i]` are the changes from the start to each stage. Simplified Newton iterations
//! make the slope of the polynomial through them match the equations at each node.
//!
//! Source: `SciPy`'s `_ivp/radau.py`, after Hairer and Wanner, Solving ODEs II, IV.8. Unlike there,
//! the next step's length follows the last error with no prediction from the one before, and the
//! factorised matrices are reused for any step within 10% of their own. Each step also tests that
//! they still fit the model.

mod nudge;

use super::matrices::Matrices;
use super::tableau::{BUTCHER_INVERSE, FROM_MODES, INTO_MODES, MODES, NODES, POWERS, STAGES};
use crate::Real;
use crate::numerics::all_finite;
use crate::numerics::coefficient::Coefficient;
use crate::ode::{SecondOrder, Statistics, shortest_step, step_end};
use crate::settings::Steps;

const MOST_ITERATIONS: usize = 10;

/// The room for the vectors, for each coordinate, as `workspace_len` counts it.
pub const VECTORS: usize = 48;

/// From the time, a state and accelerations.
type Function<'a, R> = &'a dyn Fn(R, &[R], &[R], &mut [R]);

/// What a `dyn` [`SecondOrder`] leaves out, so that explicit methods do not compile it.
pub struct Model<'a, R> {
    pub shortfall: Function<'a, R>,
    pub linearize: Function<'a, R>,
}

impl<R: Real> Model<'_, R> {
    /// Writes by how much the rates and accelerations in `slope` fall short of those at `y`.
    fn defect(&self, t: R, y: &[R], slope: &[R], out: &mut [R]) {
        let n = y.len() / 2;
        (0..n).for_each(|i| out[i] = y[n + i] - slope[i]);
        (self.shortfall)(t, y, &slope[n..], &mut out[n..]);
    }
}

/// What lasts from step to step, besides the workspace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory<R> {
    /// The length to try next.
    pub length: R,
    /// The last step, whose polynomial predicts the next, or 0.
    pub last_step: R,
    /// The step for which the matrices were factorised, or 0.
    factorized_step: R,
    has_jacobians: bool,
    /// Whether some of their slopes were not finite, and count as 0.
    lacks_slopes: bool,
}

impl<R: Real> Memory<R> {
    pub fn new(length: R) -> Self {
        Self { length, ..Self::default() }
    }
}

/// One call's view of the model and the workspace.
pub struct Solver<'a, R> {
    system: &'a dyn SecondOrder<R>,
    memory: &'a mut Memory<R>,
    pub statistics: &'a mut Statistics,
    /// The coordinates of the system.
    n: usize,
    matrices: Matrices<'a, R>,
    /// The state, and after a step the new one.
    pub y: &'a mut [R],
    /// The last step's coefficients of θ¹ to θ⁵.
    pub powers: &'a mut [R],
    z: &'a mut [R],
    residuals: &'a mut [R],
    slope: &'a mut [R],
    /// The reciprocal of each component's tolerance.
    weights: &'a mut [R],
    point: &'a mut [R],
    mode: &'a mut [R],
}

/// Adds `Σ factor · weights[i] · vectors[i]` to `sum`.
fn add_rows<R: Real>(sum: &mut [R], factor: R, weights: &[Coefficient], vectors: &[R]) {
    for (weight, vector) in weights.iter().zip(vectors.chunks_exact(sum.len())) {
        add(sum, factor * weight.get::<R>(), vector);
    }
}

fn add<R: Real>(sum: &mut [R], factor: R, vector: &[R]) {
    sum.iter_mut().zip(vector).for_each(|(sum, &x)| *sum += factor * x);
}

/// The mean square of the weighted components.
fn mean_square<R: Real>(vector: &[R], weights: &[R]) -> R {
    let squares = vector.iter().zip(weights).map(|(&x, &weight)| (x * weight) * (x * weight));
    squares.sum::<R>() / R::from_usize(weights.len())
}

impl<'a, R: Real> Solver<'a, R> {
    pub fn new(
        system: &'a dyn SecondOrder<R>,
        memory: &'a mut Memory<R>,
        statistics: &'a mut Statistics,
        pivots: &'a mut [usize],
        workspace: &'a mut [R],
    ) -> Self {
        let n = pivots.len() / MODES;
        let (share, mut workspace) = workspace.split_at_mut(Matrices::length(system));
        let mut take = |len: usize| {
            let taken;
            (taken, workspace) = core::mem::take(&mut workspace).split_at_mut(2 * len);
            taken
        };
        Self {
            system,
            memory,
            statistics,
            n,
            matrices: Matrices::new(system, share, pivots),
            y: take(n),
            powers: take(STAGES * n),
            z: take(STAGES * n),
            residuals: take(STAGES * n),
            slope: take(n),
            weights: take(n),
            point: take(n),
            mode: take(2 * n),
        }
    }

    /// Takes a step from `t`, and returns its end, or else the length at which it gave up.
    pub fn step(
        &mut self,
        model: &Model<'_, R>,
        t: R,
        limit: R,
        settings: &Steps<R>,
    ) -> Result<R, R> {
        let n = R::from_f32;
        // Any tighter, and rounding would keep Newton's method from converging.
        let tolerance = settings.tolerance.max(n(64.0) * R::EPSILON);
        let absolute = tolerance * settings.unit();
        for (i, (weight, y)) in self.weights.iter_mut().zip(&*self.y).enumerate() {
            let relative = if i < self.n { n(16.0) * R::EPSILON } else { tolerance };
            *weight = R::ONE / (absolute + relative * y.abs());
        }
        let (mut jacobians_are_new, mut rejected) = (false, false);
        loop {
            if !self.memory.has_jacobians {
                self.update_jacobians(model, t);
                jacobians_are_new = true;
            }
            let length = self.memory.length.min(settings.longest());
            if length < shortest_step(t) {
                *self.memory = Memory::default();
                return Err(length);
            }
            let to = step_end(t, length, limit);
            let h = to - t;
            // The matrices only steer the iteration, so those of a similar step will do.
            if (self.memory.factorized_step / h - R::ONE).abs() > n(0.1) {
                self.factorize(h);
            }
            self.predict(h);
            let goal = (n(16.0) * R::EPSILON / tolerance).max(n(1e-3));
            let converged = self.iterate(model, t, h, goal);
            if let Some(iterations) =
                converged.filter(|_| self.matrices_hold(model, t, h, jacobians_are_new))
            {
                let error = self.error(model, t, h, rejected || self.memory.last_step == R::ZERO);
                // The estimate grows as h⁶, and its square as h¹².
                let root = error.powf(n(1.0 / 12.0)).min(n(4.0)).max(n(0.1));
                let safety = if iterations > 6 { n(0.65) } else { n(0.85) };
                let ideal = h.abs() * safety / root;
                if error < R::ONE {
                    self.accept(h, if rejected { ideal.min(h.abs()) } else { ideal }, iterations);
                    return Ok(to);
                }
                self.memory.length = ideal;
            } else if jacobians_are_new {
                self.memory.length = h.abs() * n(0.4);
            } else {
                self.memory.has_jacobians = false;
                continue;
            }
            rejected = true;
            Statistics::count(&mut self.statistics.rejected_steps, 1);
        }
    }

    fn accept(&mut self, h: R, ideal: R, iterations: usize) {
        let size = 2 * self.n;
        self.powers.fill(R::ZERO);
        for (power, weights) in self.powers.chunks_exact_mut(size).zip(&POWERS) {
            add_rows(power, R::ONE, weights, self.z);
        }
        add(self.y, R::ONE, &self.z[(STAGES - 1) * size..]);
        let memory = &mut *self.memory;
        (memory.last_step, memory.has_jacobians) = (h, iterations <= 4);
        // A small gain is not worth new matrices, and a step cut short by a limit proves little.
        let cut = h.abs() < memory.length * R::from_f32(0.99) && ideal > h.abs();
        let gain = ideal / memory.length;
        if gain > R::from_f32(1.3) || gain < R::ONE && !cut {
            memory.length = ideal;
        }
    }

    fn update_jacobians(&mut self, model: &Model<'_, R>, t: R) {
        let a = &mut self.slope[..self.n];
        if self.system.is_articulated() && self.memory.last_step != R::ZERO {
            // In the model's own accelerations, a stiff joint would magnify the state's error.
            a.fill(R::ZERO);
            for (order, power) in (1..).zip(self.powers.chunks_exact(2 * self.n)) {
                add(a, R::from_usize(order) / self.memory.last_step, &power[self.n..]);
            }
        } else if self.system.is_articulated() {
            self.system.accelerations(t, self.y, a);
            Statistics::count(&mut self.statistics.evaluations, 1);
        }
        (model.linearize)(t, self.y, a, self.matrices.slopes);
        self.matrices.complete();
        self.memory.lacks_slopes = !all_finite(self.matrices.slopes);
        // An infinite slope, as of `sqrt` at 0, would stop a step that needs no slope at all.
        self.matrices.slopes.iter_mut().filter(|x| !x.is_finite()).for_each(|x| *x = R::ZERO);
        (self.memory.has_jacobians, self.memory.factorized_step) = (true, R::ZERO);
        Statistics::count(&mut self.statistics.jacobians, 1);
    }

    fn factorize(&mut self, h: R) {
        self.memory.factorized_step = h;
        self.matrices.factorize(h);
        Statistics::count(&mut self.statistics.factorizations, MODES);
    }

    fn solve(&mut self, mode: usize) {
        self.matrices.solve(mode, self.memory.factorized_step, self.mode);
    }

    /// Starts `z` on the last step's polynomial, unless that would reach too far beyond it.
    fn predict(&mut self, h: R) {
        self.z.fill(R::ZERO);
        let ratio = h / self.memory.last_step;
        if ratio.abs() > R::from_f32(4.0) {
            return;
        }
        for (z, node) in self.z.chunks_exact_mut(2 * self.n).zip(&NODES) {
            let (theta, mut raised) = (R::ONE + ratio * node.get::<R>(), R::ONE);
            for power in self.powers.chunks_exact(2 * self.n) {
                raised *= theta;
                add(z, raised - R::ONE, power);
            }
        }
    }

    /// Sets `point` and `slope` to the polynomial's at a stage, and returns its node.
    fn go_to_stage(&mut self, stage: usize, h: R) -> R {
        self.point.copy_from_slice(self.y);
        add(self.point, R::ONE, &self.z[stage * 2 * self.n..]);
        self.slope.fill(R::ZERO);
        add_rows(self.slope, R::ONE / h, &BUTCHER_INVERSE[stage], self.z);
        NODES[stage].get()
    }

    /// Sets them to the polynomial's at the start.
    fn go_to_start(&mut self, h: R) {
        self.point.copy_from_slice(self.y);
        self.slope.fill(R::ZERO);
        add_rows(self.slope, R::ONE / h, &POWERS[0], self.z);
    }

    /// Improves `z` until it is within `goal` tolerances, and returns the number of iterations.
    fn iterate(&mut self, model: &Model<'_, R>, t: R, h: R, goal: R) -> Option<usize> {
        let (size, mut previous) = (2 * self.n, R::ZERO);
        for iteration in 1..=MOST_ITERATIONS {
            for stage in 0..STAGES {
                let time = t + h * self.go_to_stage(stage, h);
                let residual = &mut self.residuals[stage * size..][..size];
                model.defect(time, self.point, self.slope, residual);
            }
            Statistics::count(&mut self.statistics.evaluations, STAGES);
            if !all_finite(self.residuals) {
                return None;
            }
            let change = self.correct();
            let rate = change / previous;
            let left =
                if rate < R::from_f32(0.5) { change * rate / (R::ONE - rate) } else { change };
            // A stiff part can vanish in one iteration, and its rate says nothing of the rest.
            if change == R::ZERO || iteration > 1 && left <= goal && change <= R::ONE {
                return Some(iteration);
            }
            if iteration > 1 && rate > R::from_f32(0.8) {
                return None;
            }
            previous = change;
        }
        None
    }

    /// Applies one Newton correction, and returns its size in tolerances.
    fn correct(&mut self) -> R {
        let (size, mut square) = (2 * self.n, R::ZERO);
        for mode in 0..MODES {
            self.mode.fill(R::ZERO);
            for (part, weights) in self.mode.chunks_exact_mut(size).zip(&INTO_MODES[2 * mode..]) {
                add_rows(part, R::ONE, weights, self.residuals);
            }
            self.solve(mode);
            for (part, weights) in self.mode.chunks_exact(size).zip(&FROM_MODES[2 * mode..]) {
                square += mean_square(part, self.weights);
                for (z, weight) in self.z.chunks_exact_mut(size).zip(weights) {
                    add(z, weight.get(), part);
                }
            }
        }
        square.sqrt()
    }

    /// The squared error in tolerances: the polynomial's defect at θ = 0, with its stiff part
    /// damped by the real mode's matrix. After a jolt a second pass damps it fully.
    fn error(&mut self, model: &Model<'_, R>, t: R, h: R, first_or_rejected: bool) -> R {
        let size = 2 * self.n;
        self.go_to_start(h);
        let filtered = |solver: &mut Self| {
            model.defect(t, solver.point, solver.slope, &mut solver.mode[..size]);
            Statistics::count(&mut solver.statistics.evaluations, 1);
            solver.mode[size..].fill(R::ZERO);
            solver.solve(0);
            mean_square(solver.mode, solver.weights)
        };
        let error = filtered(self);
        if error < R::ONE || !first_or_rejected {
            return error;
        }
        add(self.point, R::ONE, self.mode);
        filtered(self)
    }

    pub fn spectral_radius(&mut self) -> R {
        if self.system.is_articulated() {
            self.memory.factorized_step = R::ZERO;
        }
        self.matrices.spectral_radius(self.mode)
    }
}
