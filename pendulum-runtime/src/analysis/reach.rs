//! Reaches an equilibrium where Newton's method stalls or leaps, in two further ways.
//!
//! The Newton homotopy `R(q) = (1 − τ) R(guess)` takes away the forces that would hold the guess. It
//! is followed both ways and around folds to `τ = 1`, and so reaches unstable equilibria too.
//!
//! Pseudo-transient continuation takes linearly implicit Euler steps `(K + σM) Δq = −R` along the
//! creeping motion `M q̇ = −R`, which turn into Newton's as `σ` falls. The usual rule lowers `σ` with
//! the residual. Here it is as low as a short step allows, since a stiff constraint makes the
//! residual rise at every step along it. A few steps with a far larger `σ` then let just that
//! constraint settle, for its false tension would shorten the next step to a crawl.
//!
//! Source of the second method and its usual rule: the manual of `TSPSEUDO` in `PETSc`.

use super::statics::{Statics, barred};
use crate::Error;
use crate::continuation::End;
use crate::continuation::arclength::{Limit, Next, Node, Problem, Scale, Settings, Start, trace};
use crate::model::By;
use crate::numerics::{Linear, Matrix, Newton, Vector};

/// A root that is no farther from its guess than one step of Newton's method is the guess's own.
pub const NEAR: f64 = 0.5;
/// The longest step of the motion, in radians.
const STEP: f64 = 0.2;
/// After a step this short with the least `σ`, Newton's method can finish.
const STOPPED: f64 = 1e-12;
/// A move that is well beyond the rounding of a stop.
const PRESS: f64 = 1e-5;
/// The factor by which `σ` rises and falls.
const FACTOR: f64 = 4.0;
/// The steps in which a stiff constraint settles.
const SETTLING: usize = 6;
/// The most steps each way along the homotopy, which may run on for ever.
const MOST_STEPS: usize = 200;

/// Its unknowns are the coordinates and `τ`.
struct Homotopy<'a> {
    statics: &'a Statics,
    guess: &'a [f64],
    /// `R(guess)`.
    holding: Vector,
    /// The distance of the nearest equilibrium so far.
    radius: f64,
}

impl Problem for Homotopy<'_> {
    fn evaluate(&mut self, x: &Vector) -> Result<Linear, Error> {
        let n = self.guess.len();
        let Linear { residual, jacobian } = self.statics.linear(&x.as_slice()[..n], &[])?;
        let mut jacobian = jacobian.insert_column(n, 0.0);
        jacobian.set_column(n, &self.holding);
        Ok(Linear { residual: residual - &self.holding * (1.0 - x[n]), jacobian })
    }

    fn accept(&mut self, point: &Node) -> Result<Next, Error> {
        let distance = self.statics.distance(self.guess, point.x.as_slice());
        Ok(if distance < self.radius { Next::Continue } else { Next::Stop(End::Range) })
    }
}

impl Statics {
    /// The equilibrium near `guess`, if there is one. Otherwise it is the nearest of those that
    /// Newton's method, a damped motion and the homotopy reach.
    pub fn reach(&self, guess: &[f64], newton: Newton) -> Result<Vec<f64>, Error> {
        let mut best = self.solve(guess, newton);
        let mut distance = match &best {
            Ok(q) => self.distance(guess, q),
            Err(Error::NoConvergence { .. }) => f64::INFINITY,
            Err(_) => return best,
        };
        for sign in [None, Some(1.0), Some(-1.0)] {
            if distance <= NEAR {
                break;
            }
            let end = match sign {
                None => self.relax(guess, newton.max_iterations),
                Some(sign) => self.release(guess, sign, distance, newton.max_iterations),
            };
            if sign.is_none()
                && best.is_err()
                && self.is_stopped(end.as_ref().map_or(guess, Vector::as_slice))
            {
                best = Err(barred());
            }
            let found = end.and_then(|q| self.solve(q.as_slice(), newton).ok());
            // A mirror image is no nearer, whatever rounding says.
            if let Some(q) = found.filter(|q| self.distance(guess, q) < 0.999 * distance) {
                (distance, best) = (self.distance(guess, &q), Ok(q));
            }
        }
        best
    }

    /// Whether the forces at `q` press a joint against its stop.
    fn is_stopped(&self, q: &[f64]) -> bool {
        self.linear(q, &[]).is_ok_and(|Linear { residual, .. }| {
            let pressed = Vector::from_column_slice(q) - &residual * (PRESS / residual.amax());
            matches!(self.linear(pressed.as_slice(), &[]), Err(Error::NotApplicable { .. }))
        })
    }

    /// The end of the homotopy that starts with `τ` of this sign, unless it strays beyond `radius`.
    fn release(&self, guess: &[f64], sign: f64, radius: f64, most: usize) -> Option<Vector> {
        let (n, holding) = (guess.len(), self.linear(guess, &[]).ok()?.residual);
        let mut scales = self.coordinate_scales(guess, &[]);
        scales.push(Scale::growing(4.0, 4.0, 0.0));
        let settings = Settings {
            angles: self.angles(),
            tolerance: 1e-6,
            max_step: 0.1,
            min_step: 1e-4,
            max_steps: most.min(MOST_STEPS),
            depth: 0,
            singular_points: false,
            ..Settings::new("τ", scales, vec![Limit::new(n, f64::NEG_INFINITY, 1.0)])
        };
        let start = Start::along_parameter(Vector::from_column_slice(guess).push(0.0), sign);
        let mut homotopy = Homotopy { statics: self, guess, holding, radius };
        let last = trace(&mut homotopy, &start, &settings).nodes.pop()?;
        (last.parameter() == 1.0).then(|| last.x.remove_row(n))
    }

    /// Where the motion stops, or is after the `most` steps.
    fn relax(&self, guess: &[f64], most: usize) -> Option<Vector> {
        let mut inertia = self.at_rest(guess).block(By::Acceleration);
        for &(i, _) in &self.held {
            inertia.row_mut(i).fill(0.0);
            inertia.column_mut(i).fill(0.0);
        }
        inertia /= inertia.amax();
        let (q, here) = (Vector::from_column_slice(guess), self.linear(guess, &[]).ok()?);
        let (mut creep, mut shift) = (Creep { statics: self, inertia, q, here }, 1.0_f64);
        for _ in 0..most {
            let residual = creep.here.residual.norm();
            let (found, length) = creep.advance((shift / FACTOR).max(f64::EPSILON))?;
            if found >= shift && length <= STOPPED {
                break;
            }
            shift = found;
            if creep.here.residual.norm() > FACTOR * residual {
                for _ in 0..SETTLING {
                    creep.advance(shift.cbrt().max(shift))?;
                }
            }
        }
        Some(creep.q)
    }
}

/// The damped motion. In these units the stiffness and the inertia are about 1.
struct Creep<'a> {
    statics: &'a Statics,
    inertia: Matrix,
    q: Vector,
    here: Linear,
}

impl Creep<'_> {
    /// Takes a step with the least `σ` from `shift` on that keeps it short. Gives both.
    fn advance(&mut self, shift: f64) -> Option<(f64, f64)> {
        (0..64).map(|k| shift * FACTOR.powi(k)).find_map(|shift| {
            let matrix = &self.inertia * shift + &self.here.jacobian;
            // Otherwise the step would run against the force, toward an unstable equilibrium.
            (&matrix + matrix.transpose()).cholesky()?;
            let step = -matrix.lu().solve(&self.here.residual)?;
            let length = Some(self.statics.size(self.q.as_slice(), &step));
            let length = length.filter(|&length| length <= STEP && step.norm().is_finite())?;
            let q = &self.q + step;
            (self.here, self.q) = (self.statics.linear(q.as_slice(), &[]).ok()?, q);
            Some((shift, length))
        })
    }
}
