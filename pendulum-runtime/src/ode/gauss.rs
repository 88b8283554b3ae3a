//! The symplectic Gauss–Legendre method, in coordinates and momenta.
//!
//! The unknowns are the rates `V` at three stages. With `Q = q + h A V`, they must satisfy
//! `∂L/∂v (Q, V) = p + h A ṗ(Q, V)`. This is the Runge–Kutta method for Hamilton's equations,
//! without the Hamiltonian. Each iteration corrects `V` by the inverse mass matrix.
//!
//! Source: the variational partitioned Runge–Kutta scheme in the manual of
//! `GeometricIntegrators.jl`, after Marsden and West (2001). Here `ṗ` also holds the
//! non-conservative loads, and the steps are added up by compensated summation.

use super::{Context, Cursor, Dynamics, Engine, Method, SecondOrder, Statistics, workspace_len};
use crate::model::{Column, Kernels, Mode, Rows, Scope, Size};
use crate::numerics::coefficient::{Coefficient, matrix, vector};
use crate::numerics::largest;
use crate::{Error, Real};

/// The implicit Gauss–Legendre method of order 6, with a fixed step, in canonical coordinates.
///
/// It is symplectic: a conservative model's energy error stays bounded however long the run is.
/// Its stages are solved to rounding, by an iteration that needs a step short enough to resolve
/// the fastest motion, so it does not suit stiff models.
#[derive(Clone, Copy, Debug)]
pub struct GaussLegendre<R = f64> {
    step: R,
}

impl<R: Real> GaussLegendre<R> {
    /// Steps of this length, which is positive in backward runs too. The last may be shorter.
    pub const fn new(step: R) -> Self {
        Self { step }
    }
}

impl<R: Real> Method<R> for GaussLegendre<R> {
    type Engine<E: Kernels<Real = R>> = Symplectic<R, E::Size>;

    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E> {
        let (p, roundoff, rates) = (Rows::zeros(size), Rows::zeros(size), Rows::zeros(size));
        Symplectic { length: self.step, last_step: R::ZERO, p, roundoff, rates }
    }
}

const ROOT_15: f64 = 3.872_983_346_207_417;
const C: [f64; 3] = [0.5 - ROOT_15 / 10.0, 0.5, 0.5 + ROOT_15 / 10.0];
const NODES: [Coefficient; 3] = vector(C);
const WEIGHTS: [Coefficient; 3] = vector([5.0 / 18.0, 4.0 / 9.0, 5.0 / 18.0]);
const BUTCHER: [[Coefficient; 3]; 3] = matrix([
    [5.0 / 36.0, 2.0 / 9.0 - ROOT_15 / 15.0, 5.0 / 36.0 - ROOT_15 / 30.0],
    [5.0 / 36.0 + ROOT_15 / 24.0, 2.0 / 9.0, 5.0 / 36.0 - ROOT_15 / 24.0],
    [5.0 / 36.0 + ROOT_15 / 30.0, 2.0 / 9.0 + ROOT_15 / 15.0, 5.0 / 36.0],
]);
/// The parabola through the stages, at the end of the step and at the next step's nodes.
const AT_END: [Coefficient; 3] = vector(parabola(1.0));
const AT_NEXT: [[Coefficient; 3]; 3] =
    matrix([parabola(1.0 + C[0]), parabola(1.0 + C[1]), parabola(1.0 + C[2])]);
const MOST_ITERATIONS: usize = 100;

const fn parabola(theta: f64) -> [f64; 3] {
    let x = (theta - 0.5) / (C[2] - 0.5);
    [0.5 * x * (x - 1.0), 1.0 - x * x, 0.5 * x * (x + 1.0)]
}

#[derive(Clone)]
pub struct Symplectic<R: Real, S: Size> {
    length: R,
    last_step: R,
    /// The momenta, which are carried along so that solving for the rates cannot disturb them.
    p: Rows<R, S, 1>,
    /// What rounding has dropped from the coordinates and the momenta.
    roundoff: Rows<R, S, 2>,
    /// The rates at the stages.
    rates: Rows<R, S, 3>,
}

fn weighted<R: Real, S: Size>(weights: &[Coefficient; 3], x: &Rows<R, S, 3>, i: usize) -> R {
    let term = |stage: usize| weights[stage].get::<R>() * x.row(stage)[i];
    term(0) + term(1) + term(2)
}

impl<R: Real, E: Kernels<Real = R>> Engine<R, Dynamics<E>> for Symplectic<R, E::Size> {
    fn workspace(system: &Dynamics<E>) -> usize {
        workspace_len(system.size().get())
    }

    fn fixed_step(&self) -> Option<R> {
        Some(self.length)
    }

    fn step(&mut self, context: Context<'_, R, Dynamics<E>>, limit: R) -> Result<(), Error> {
        let Context { system, cursor, workspace } = context;
        let (factors, n) = (workspace.take(Self::workspace(system))?, cursor.size.get());
        let (h, to) = cursor.fixed_step(self.length, limit)?;
        if !cursor.continues {
            (self.p, self.roundoff) =
                (momenta(system, cursor.t, &cursor.state), Rows::zeros(cursor.size));
        }
        let is_alike = cursor.continues && (h - self.last_step).abs() < h.abs() * R::from_f32(0.1);
        for i in 0..n {
            let guess = |weights| {
                if is_alike { weighted(weights, &self.rates, i) } else { cursor.state[n + i] }
            };
            [self.rates[i], self.rates[n + i], self.rates[2 * n + i]] =
                AT_NEXT.each_ref().map(guess);
        }
        let forces = self.solve_stages(system, cursor, h, factors)?;
        let mut end = Rows::<R, _, 2>::zeros(cursor.size);
        end.copy_from_slice(&cursor.state);
        for i in 0..n {
            let changes = [weighted(&WEIGHTS, &self.rates, i), weighted(&WEIGHTS, &forces, i)];
            for (half, sum) in [&mut end[i], &mut self.p[i]].into_iter().enumerate() {
                // Kahan's sum, since rounding would otherwise make the energy wander.
                let (before, more) = (*sum, h * changes[half] + self.roundoff[half * n + i]);
                *sum = before + more;
                self.roundoff[half * n + i] = more - (*sum - before);
            }
            end[n + i] = weighted(&AT_END, &self.rates, i);
        }
        factorize(system, to, &end, &mut factors[..n * n]);
        Statistics::count(&mut cursor.statistics.factorizations, 1);
        let mut progress = Convergence::new(cursor.t, h);
        loop {
            let change = correction(system, to, &end, factors, |i| self.p[i]);
            let change = add(end.row_mut(1), &change);
            let done = progress.is_done(change, largest(end.row(1).iter().copied()));
            let cause = |failure| system.check(to, &end, Scope::Mass).err().unwrap_or(failure);
            if done.map_err(cause)? {
                break;
            }
        }
        self.last_step = h;
        cursor.accept(to, &end);
        Ok(())
    }
}

impl<R: Real, S: Size> Symplectic<R, S> {
    /// Solves for the rates at the stages, and returns the rates of the momenta there.
    fn solve_stages<E: Kernels<Real = R, Size = S>>(
        &mut self,
        system: &Dynamics<E>,
        cursor: &mut Cursor<R, S>,
        h: R,
        factors: &mut [R],
    ) -> Result<Rows<R, S, 3>, Error> {
        let (times, n) = (NODES.map(|node| cursor.t + h * node.get::<R>()), cursor.size.get());
        let (mut stages, mut forces) =
            (times.map(|_| Rows::<R, S, 2>::zeros(cursor.size)), Rows::zeros(cursor.size));
        let mut progress = Convergence::new(cursor.t, h);
        loop {
            for (s, stage) in stages.iter_mut().enumerate() {
                for i in 0..n {
                    stage[i] = cursor.state[i]
                        + (h * weighted(&BUTCHER[s], &self.rates, i) + self.roundoff[i]);
                }
                stage.row_mut(1).copy_from_slice(self.rates.row(s));
                system.model.momentum_rates(system.time(times[s]), stage, forces.row_mut(s));
                if progress.iterations.is_multiple_of(16) {
                    factorize(system, times[s], stage, &mut factors[s * n * n..][..n * n]);
                    Statistics::count(&mut cursor.statistics.factorizations, 1);
                }
            }
            cursor.evaluated(3);
            let changes = [0, 1, 2].map(|s| {
                let wanted = |i| self.p[i] + h * weighted(&BUTCHER[s], &forces, i);
                let change =
                    correction(system, times[s], &stages[s], &factors[s * n * n..], wanted);
                add(self.rates.row_mut(s), &change)
            });
            match progress.is_done(largest(changes), largest(self.rates.iter().copied())) {
                Ok(false) => {}
                Ok(true) => return Ok(forces),
                // Later iterates may have run far from the motion, where faults mean nothing.
                Err(failure) if progress.iterations > 2 => return Err(failure),
                Err(failure) => {
                    (0..3).try_for_each(|s| system.check(times[s], &stages[s], Scope::Mass))?;
                    return Err(failure);
                }
            }
        }
    }
}

/// Not finite past a `Barrier`.
fn momenta<E: Kernels>(
    system: &Dynamics<E>,
    t: E::Real,
    y: &[E::Real],
) -> Rows<E::Real, E::Size, 1> {
    let (model, mut p) = (&system.model, Rows::filled(system.size(), E::Real::from_f32(f32::NAN)));
    if !system.is_past_limit(t, y) {
        p.copy_from_slice(model.kernels.momenta(model.at(system.time(t), y)).as_ref());
    }
    p
}

/// Decides when an iteration has reached rounding.
struct Convergence<R> {
    /// The start of the step.
    t: R,
    iterations: usize,
    smallest: R,
    stalls: usize,
    /// The step. Rounding in the forces moves the rates by about ε times this, even at rest.
    length: R,
}

impl<R: Real> Convergence<R> {
    fn new(t: R, h: R) -> Self {
        Self { t, iterations: 0, smallest: R::INFINITY, stalls: 0, length: h.abs() }
    }

    fn is_done(&mut self, change: R, size: R) -> Result<bool, Error> {
        self.iterations += 1;
        self.stalls = if change < self.smallest { 0 } else { self.stalls + 1 };
        self.smallest = change.min(self.smallest);
        let stalled = self.stalls >= 2 && change <= R::EPSILON.sqrt() * (size + self.length);
        if size.is_finite() && (change <= R::EPSILON * size || stalled) {
            return Ok(true);
        }
        if change.is_finite() && self.iterations < MOST_ITERATIONS {
            return Ok(false);
        }
        Err(Error::StepTooLong { step: self.length.to_f64(), t: self.t.to_f64() })
    }
}

/// Writes Cholesky's factor of the mass matrix, with reciprocals on its diagonal.
fn factorize<R: Real>(system: &Dynamics<impl Kernels<Real = R>>, t: R, y: &[R], factor: &mut [R]) {
    let (model, n) = (&system.model, system.size().get());
    if system.has_contacts() {
        return;
    }
    model.kernels.mass_matrix(model.at(system.time(t), y), factor);
    for i in 0..n {
        for j in 0..=i {
            let known: R =
                factor[i * n..][..j].iter().zip(&factor[j * n..]).map(|(&x, &y)| x * y).sum();
            let rest = factor[i * n + j] - known;
            factor[i * n + j] = if j < i { rest * factor[j * n + j] } else { R::ONE / rest.sqrt() };
        }
    }
}

/// Adds a change to the rates, and returns its size.
#[inline(always)]
fn add<R: Real>(rates: &mut [R], change: &[R]) -> R {
    rates.iter_mut().zip(change).for_each(|(rate, &change)| *rate += change);
    largest(change.iter().copied())
}

/// The change in the rates that gives the `wanted` momenta: `M⁻¹ (wanted − ∂L/∂v)`.
///
/// A joint that is held keeps still instead, whatever its momentum.
#[inline(always)]
fn correction<R: Real, E: Kernels<Real = R>>(
    system: &Dynamics<E>,
    t: R,
    y: &[R],
    factor: &[R],
    wanted: impl Fn(usize) -> R,
) -> Column<E> {
    let (mut x, n) = (momenta(system, t, y), system.size().get());
    if system.has_contacts() {
        let (model, t) = (&system.model, system.time(t));
        let mut inputs = model.at_joints(|i| wanted(i) - x[i]);
        let joints = model.joints_at(t, y);
        for (k, joint) in joints.as_ref()[..model.description().contacts.len()].iter().enumerate() {
            if matches!(model.mode(k), Mode::Held(_)) {
                inputs[joint.coordinate] = -joint.rate;
            }
        }
        return model.response(model.parameters(), t, y, &inputs);
    }
    for i in 0..n {
        let known: R = factor[i * n..][..i].iter().zip(&*x).map(|(&l, &x)| l * x).sum();
        x[i] = (wanted(i) - x[i] - known) * factor[i * n + i];
    }
    for i in (0..n).rev() {
        x[i] *= factor[i * n + i];
        for j in 0..i {
            x[j] = x[j] - factor[i * n + j] * x[i];
        }
    }
    x
}
