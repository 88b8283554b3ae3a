//! Newton's method from a guess to a point of the curve, for equations with a dense Jacobian.
//!
//! Source: pseudo-arclength continuation in the manual of `BifurcationKit.jl`, after Keller. That
//! stops on a small residual. This stops on a small correction, or on a residual at rounding level.

use super::{Corrected, Guess, Locus, Next, Node, Reading, Settings, diverged};
use crate::Error;
use crate::numerics::{Linear, Matrix, Vector, determinant_sign, null_space};

/// The equations of a curve, and what to watch along it.
pub trait Problem {
    /// The `n` residuals and their `n × (n + 1)` Jacobian. An error shortens the step.
    fn evaluate(&mut self, x: &Vector) -> Result<Linear, Error>;

    /// The tests at a point of the curve. The last call of `evaluate` was at this same `x`.
    fn read(&mut self, _x: &Vector) -> Result<Reading, Error> {
        Ok(Reading::default())
    }

    /// See [`Locus::accept`].
    fn accept(&mut self, _point: &Node) -> Result<Next, Error> {
        Ok(Next::Continue)
    }
}

impl<P: Problem> Locus for P {
    fn correct(&mut self, settings: &Settings, guess: Guess<'_>) -> Result<Corrected, Error> {
        Dense { problem: self, settings }.correct(guess)
    }

    fn accept(&mut self, point: &Node) -> Result<Next, Error> {
        Problem::accept(self, point)
    }
}

pub(super) struct Dense<'a> {
    pub problem: &'a mut dyn Problem,
    pub settings: &'a Settings,
}

/// The tangent and the [regularity](Node::regularity), from a Jacobian whose last row is a normal.
/// The tangent is on the side of that normal. There is none where the matrix is singular.
pub fn tangent(bordered: &Matrix) -> Option<(Vector, f64)> {
    let (factors, n) = (bordered.clone().lu(), bordered.nrows() - 1);
    let inverse = factors.try_inverse().filter(|inverse| inverse.norm().is_finite())?;
    let tangent = inverse.column(n).normalize();
    // Without their parts along the tangent, the other columns are the pseudo-inverse.
    let columns = inverse.columns(0, n).into_owned();
    let pseudo_inverse = &columns - &tangent * (tangent.transpose() * &columns);
    Some((tangent, determinant_sign(&factors) / pseudo_inverse.norm()))
}

impl Dense<'_> {
    /// The equations in scaled unknowns, bordered by `normal · step = 0`.
    pub fn bordered(&mut self, x: &Vector, normal: &Vector) -> Result<Linear, Error> {
        let linear = self.problem.evaluate(x)?;
        if !linear.is_finite() {
            return Err(diverged(0, f64::NAN));
        }
        let (n, scales) = (linear.residual.len(), self.settings.scales_at(x));
        let entry = |i, j| if i < n { linear.jacobian[(i, j)] * scales[j] } else { normal[j] };
        let jacobian = Matrix::from_fn(n + 1, n + 1, entry);
        Ok(Linear { residual: linear.residual.push(0.0), jacobian })
    }

    fn correct(
        &mut self,
        Guess { mut x, normal, most, .. }: Guess<'_>,
    ) -> Result<Corrected, Error> {
        let (mut previous, mut iterations) = (f64::INFINITY, 0);
        loop {
            let linear = self.bordered(&x, normal)?;
            let residual = linear.residual.norm();
            if most == 0 || residual == 0.0 || previous <= self.settings.tolerance {
                return Ok((self.point(x, &linear.jacobian, normal)?, iterations));
            }
            let step = linear.jacobian.clone().lu().solve(&linear.residual);
            let length = step.as_ref().map_or(f64::INFINITY, Vector::norm);
            let Some(mut step) = step.filter(|_| length < previous && iterations < most) else {
                // Near a branch point, rounding alone makes large corrections.
                let rounding = 4.0 * f64::EPSILON * linear.jacobian.rows(0, x.len() - 1).amax();
                if residual <= rounding {
                    return Ok((self.point(x, &linear.jacobian, normal)?, iterations));
                }
                return Err(diverged(iterations, residual));
            };
            if length <= 1e-3 * self.settings.tolerance {
                return Ok((self.point(x, &linear.jacobian, normal)?, iterations));
            }
            // Keeps an unknown that sits on its limit exactly there.
            step -= normal * normal.dot(&step);
            x = self.settings.moved(&x, &-step);
            (previous, iterations) = (length, iterations + 1);
        }
    }

    fn point(&mut self, x: Vector, bordered: &Matrix, direction: &Vector) -> Result<Node, Error> {
        let reading = self.problem.read(&x)?;
        let (tangent, regularity) = tangent(bordered).unwrap_or_else(|| {
            // Exactly on a branch point, or on a fold with the direction normal to the curve.
            let jacobian = bordered.rows(0, x.len() - 1).into_owned();
            if (&jacobian * direction).amax() <= 1e-8 * jacobian.amax() {
                return (direction.clone(), 0.0);
            }
            let tangent = null_space(&jacobian, 1).swap_remove(0);
            (&tangent * tangent.dot(direction).signum(), 0.0)
        });
        Ok(Node { x, tangent, reading, regularity })
    }
}
