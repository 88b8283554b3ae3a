//! Newton's method, safeguarded by a step limit, backtracking and Levenberg-Marquardt steps.
//!
//! Source of the last: the `basin` crate, after Madsen, Nielsen and Tingleff, Methods for
//! Non-Linear Least Squares Problems, 3.2. Here they are tried only where Newton's step fails, and
//! the damping rises through a fixed list, with no gain ratio to adapt it.

use super::{Matrix, Vector, null_space};
use crate::Error;

/// Equations to first order about one point.
#[derive(Clone, Debug)]
pub struct Linear {
    pub residual: Vector,
    pub jacobian: Matrix,
}

impl Linear {
    pub fn is_finite(&self) -> bool {
        self.residual.iter().chain(&self.jacobian).all(|entry| entry.is_finite())
    }
}

/// The equations. An error at a trial point only shortens the step.
type Equations<'a> = dyn FnMut(&Vector) -> Result<Linear, Error> + 'a;

/// The size of a step from a point, which a limit applies to.
type Measure<'a> = dyn Fn(&Vector, &Vector) -> f64 + 'a;

/// The settings of a solve. The unknowns should be scaled to about 1.
#[derive(Clone, Copy, Debug)]
pub struct Newton {
    /// What the error says did not converge.
    pub task: &'static str,
    /// The largest last correction, relative to 1 + |x|.
    pub tolerance: f64,
    /// The size of the longest step, which keeps the root near the guess.
    pub max_step: f64,
    pub max_iterations: usize,
    /// Whether the equations are square and hold to rounding, so that a stall can be looked into.
    pub is_exact: bool,
}

impl Newton {
    pub fn new(task: &'static str) -> Self {
        Self { task, tolerance: 1e-10, max_step: 0.5, max_iterations: 100, is_exact: false }
    }

    /// A root near `x`. The Jacobian may be singular, or have more rows or columns.
    pub fn solve(
        &self,
        equations: &mut Equations,
        measure: &Measure,
        mut x: Vector,
    ) -> Result<Vector, Error> {
        let mut here = equations(&x)?;
        let (mut iterations, mut steepest) = (0, 0.0_f64);
        while here.is_finite() && iterations < self.max_iterations {
            if here.residual.amax() == 0.0 {
                return Ok(x);
            }
            iterations += 1;
            steepest = steepest.max(here.jacobian.amax());
            let small = self.tolerance * (1.0 + x.amax());
            let newton = newton_step(&here);
            if let Some(step) = newton.as_ref().filter(|step| step.amax() <= small) {
                return Ok(x + step);
            }
            match self.descend(equations, measure, &x, &here, newton) {
                Some(next) => (x, here) = next,
                // Only rounding is left, at a root where the Jacobian is singular.
                None if here.residual.amax() <= 1e-3 * small * steepest
                    && (!self.is_exact || is_root(equations, &x, &here, small.max(1e-6))) =>
                {
                    return Ok(x);
                }
                None => break,
            }
        }
        Err(Error::NoConvergence { task: self.task, iterations, residual: here.residual.norm() })
    }

    /// A point with a smaller residual.
    fn descend(
        &self,
        equations: &mut Equations,
        measure: &Measure,
        x: &Vector,
        here: &Linear,
        newton: Option<Vector>,
    ) -> Option<(Vector, Linear)> {
        let mut attempt = |step: &Vector, share: f64| {
            let next = x + step * (share * (self.max_step / measure(x, step)).min(1.0));
            let there = equations(&next).ok().filter(Linear::is_finite)?;
            (there.residual.norm() < (1.0 - 1e-6) * here.residual.norm()).then_some((next, there))
        };
        let along = |step: Vector| (0..8).find_map(|k| attempt(&step, 0.5_f64.powi(k)));
        if let Some(next) = newton.and_then(along) {
            return Some(next);
        }
        (-6..=2).find_map(|k| attempt(&damped_step(here, 100_f64.powi(k))?, 1.0))
    }
}

/// Whether the softest direction has a root within `reach`. Beside one very steep equation, what
/// is left of the others would pass for rounding.
fn is_root(equations: &mut Equations, x: &Vector, here: &Linear, reach: f64) -> bool {
    let [softest, weights] =
        [&here.jacobian, &here.jacobian.transpose()].map(|matrix| null_space(matrix, 1).remove(0));
    let left = weights.dot(&here.residual);
    // The long probes allow for the rounding of a function that is flat at its root.
    [(reach, 1.0), (-reach, 1.0), (0.5, 1e-12), (-0.5, 1e-12)].into_iter().any(|(step, share)| {
        equations(&(x + &softest * step))
            .is_ok_and(|there| left.abs() <= share * (weights.dot(&there.residual) - left).abs())
    }) || left == 0.0
}

/// Levenberg and Marquardt's step, with a damping relative to the size of the normal matrix.
/// More of it turns the step from the shortest least-squares one to steepest descent.
pub fn damped_step(here: &Linear, damping: f64) -> Option<Vector> {
    let transposed = here.jacobian.transpose();
    let (normal, gradient) = (&transposed * &here.jacobian, &transposed * &here.residual);
    let damping = Matrix::identity(gradient.len(), gradient.len()) * (normal.amax() * damping);
    Some(-(normal + damping).lu().solve(&gradient)?)
}

/// The full step, unless the Jacobian is singular to working precision.
pub fn newton_step(here: &Linear) -> Option<Vector> {
    let factors = here.jacobian.is_square().then(|| here.jacobian.clone().lu())?;
    let pivots = factors.u().diagonal();
    let step = -factors.solve(&here.residual)?;
    (pivots.amin() > 1e-15 * pivots.amax() && step.norm().is_finite()).then_some(step)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(f: fn(f64) -> (f64, f64), guess: f64) -> Result<f64, Error> {
        let mut equations = |x: &Vector| {
            let (value, slope) = f(x[0]);
            Ok(Linear { residual: Vector::repeat(1, value), jacobian: Matrix::repeat(1, 1, slope) })
        };
        let (newton, guess) = (Newton::new("the test"), Vector::repeat(1, guess));
        newton.solve(&mut equations, &|_, step| step.amax(), guess).map(|x| x[0])
    }

    #[test]
    fn finds_the_near_root_where_plain_newton_flies_off() {
        assert!(solve(|x| (x.atan(), 1.0 / (1.0 + x * x)), 5.0).unwrap().abs() < 1e-14);
        assert!(solve(f64::sin_cos, 1.55).unwrap().abs() < 1e-14);
    }

    #[test]
    fn a_minimum_is_not_a_root() {
        let result = solve(|x| (x * x + 1e-3, 2.0 * x), 1.0);
        assert!(matches!(result, Err(Error::NoConvergence { .. })), "{result:?}");
    }
}
