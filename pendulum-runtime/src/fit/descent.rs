//! Levenberg–Marquardt steps on one set of pieces.
//!
//! The damping is a share of the cost, so it vanishes with the residuals. It is the same for all
//! unknowns, since each is measured in its natural unit.

use core::sync::atomic::{AtomicBool, Ordering};

use super::calibration::{Calibration, Stage};
use super::elimination::Chain;
use super::problem::{Free, Problem};
use super::search::Search;
use super::shot::{Piece, Shot};
use super::step::bounded_step;
use super::uncertainty::ROUNDING;
use crate::{Error, threads};

/// A stage on the way ends when a step could gain less than this share of the cost, or after so many.
const ROUGH: f64 = 0.05;
const ROUGH_STEPS: usize = 40;
/// The last one ends when a step would be shorter than this many standard errors. The more steps it
/// takes, the nearer to the second figure.
const PRECISE: [f64; 2] = [0.01, 0.3];
/// Where no step gains anything, as on a kink, this many standard errors count as converged.
const STALLED: f64 = 3.0;
/// No step follows a direction in which the standard error is more than this many units.
const UNSEEN: f64 = 10.0;
/// The most that a step multiplies or divides a positive parameter by.
const STRIDE: f64 = 2.0;
/// The damping is a share of the cost.
pub const FIRST_DAMPING: f64 = 0.1;
const MOST_DAMPING: f64 = 1e9;
/// The bar has so many parts for each stage.
pub const PARTS: usize = 64;

struct Step {
    starts: Vec<Vec<f64>>,
    parameters: Vec<f64>,
    gain: f64,
    /// Whether it is within the [`STRIDE`].
    is_modest: bool,
}

impl Search<'_> {
    fn ties(&self) -> Vec<f64> {
        self.shots
            .windows(2)
            .map(|pair| if self.is_tied(&pair[0].piece) { self.tie } else { 0.0 })
            .chain([0.0])
            .collect()
    }

    /// Takes steps until this stage has converged. Only the last stage has to.
    pub fn descend(&mut self) -> Result<(), Error> {
        let (ties, is_last, mut parts) =
            (self.ties(), self.tie == 0.0, PARTS * usize::from(!self.is_frozen));
        let mut precision = PRECISE[0];
        for taken in 0.. {
            let stage = if is_last { Stage::Shared } else { Stage::Rough };
            let is_coarse = self.calibration.tighten(self.problem, &self.shots, stage);
            let chain = Chain { problem: self.problem, shots: &self.shots, ties: &ties };
            let (cost, noise) = (chain.cost(), self.noise());
            let boldest = self.step(chain, 0.0, f64::INFINITY);
            self.leftover = boldest.gain.max(0.0);
            let enough = match (is_last, &self.problem.contacts) {
                (true, _) => precision * precision * noise.total(),
                // Where a motion halts depends on the parameters in zigzags, one for each swing.
                (false, Some(_)) => noise.total(),
                (false, None) => ROUGH * cost,
            };
            // Records without noise leave nothing but the drift.
            let is_done = boldest.gain <= enough || cost <= noise.drift;
            if is_coarse && (is_done && is_last || !is_done && boldest.gain <= noise.blur()) {
                self.shoot_again()?;
                continue;
            }
            if is_done || !is_last && taken == ROUGH_STEPS {
                break;
            }
            if !self.take_step(&ties, cost, boldest)? {
                if is_coarse {
                    self.shoot_again()?;
                    self.damping = 0.0;
                    continue;
                }
                if is_last && self.leftover > STALLED * STALLED * noise.total() {
                    return Err(self.no_convergence());
                }
                self.damping = FIRST_DAMPING;
                break;
            }
            if taken >= 6 {
                precision = (1.3 * precision).min(PRECISE[1]);
            }
            self.progress.advance(parts / 4);
            parts -= parts / 4;
        }
        self.progress.advance(parts);
        Ok(())
    }

    /// Damps the step until it lowers the cost. Returns false if none does.
    fn take_step(&mut self, ties: &[f64], cost: f64, boldest: Step) -> Result<bool, Error> {
        let (problem, noise) = (self.problem, self.noise());
        let blur = noise.blur();
        let least = noise.total() / (UNSEEN * UNSEEN * cost);
        let (mut boldest, mut factor) =
            (Some(boldest).filter(|step| self.damping <= least && step.is_modest), 4.0);
        while self.damping < MOST_DAMPING {
            if self.iterations >= self.limits.iterations {
                return Err(self.no_convergence());
            }
            self.iterations += 1;
            let chain = Chain { problem, shots: &self.shots, ties };
            let step =
                boldest.take().unwrap_or_else(|| self.step(chain, self.damping * cost, STRIDE));
            if let Ok((values, shots)) = self.moved(&step) {
                let gain = cost - Chain { shots: &shots, ..chain }.cost();
                if gain > 0.0 || step.gain <= blur && gain >= -blur {
                    (self.values, self.shots) = (values, shots);
                    let ratio = if step.gain <= blur { 1.0 } else { gain / step.gain };
                    self.damping = match ratio {
                        0.75.. => 0.1 * self.damping,
                        ..0.25 => (3.0 * self.damping).max(1e-3),
                        _ => self.damping,
                    };
                    return Ok(true);
                }
            }
            self.damping = (factor * self.damping).max(1e-2);
            factor *= 2.0;
        }
        Ok(false)
    }

    /// `damping` times the squared length of the step adds to the cost. No positive parameter grows
    /// by more than the factor `stride`, or shrinks by more than [`STRIDE`].
    fn step(&self, chain: Chain<'_>, damping: f64, stride: f64) -> Step {
        let unseen = self.noise().total().sqrt() / UNSEEN;
        let ridge = damping.sqrt().max(unseen);
        let limits = |stride: f64| -> Vec<_> {
            let each = self.problem.free.iter().zip(&self.values).zip(&self.calibration.changes);
            each.map(|((one, &value), change)| {
                let [least, most] = one.bounds;
                let bounds = match (self.is_frozen, one.is_positive) {
                    (true, _) => [value; 2],
                    (_, true) => [least.max(value / STRIDE), most.min(value * stride)],
                    _ => one.bounds,
                };
                bounds.map(|bound| (bound - value) / change)
            })
            .collect()
        };
        let elimination = chain.eliminate(ridge);
        let cutoff = unseen.max(ROUNDING * elimination.reduced.amax());
        let parameters = bounded_step(&elimination.reduced, &limits(stride), ridge, cutoff);
        let starts = elimination.starts(&parameters);
        let is_modest =
            parameters.iter().zip(limits(STRIDE)).all(|(&step, [_, most])| step <= most);
        Step {
            is_modest,
            gain: chain.cost() - chain.cost_after(&starts, &parameters),
            starts,
            parameters,
        }
    }

    fn moved(&self, step: &Step) -> Result<(Vec<f64>, Vec<Shot>), Error> {
        let value = |(k, one): (usize, &Free)| {
            let (value, change) = (self.values[k], self.calibration.changes[k]);
            // A step to a bound lands on it exactly.
            let reached =
                one.bounds.into_iter().find(|bound| (bound - value) / change == step.parameters[k]);
            reached.unwrap_or(
                (value + change * step.parameters[k]).clamp(one.bounds[0], one.bounds[1]),
            )
        };
        let values: Vec<_> = self.problem.free.iter().enumerate().map(value).collect();
        let mut pieces: Vec<_> = self.pieces().collect();
        for (piece, change) in pieces.iter_mut().zip(&step.starts) {
            piece.start.iter_mut().zip(change).for_each(|(x, change)| *x += change);
        }
        shoot(self.problem, pieces, &values, &self.calibration).map(|shots| (values, shots))
    }

    /// Takes every shot with the present calibration.
    pub fn shoot_again(&mut self) -> Result<(), Error> {
        self.shots = shoot(self.problem, self.pieces().collect(), &self.values, &self.calibration)?;
        Ok(())
    }

    /// The caller fills in the residual, in the records' units.
    fn no_convergence(&self) -> Error {
        Error::NoConvergence { task: "the fit", iterations: self.iterations, residual: f64::NAN }
    }
}

/// Every shot, or the failure of the first that has one.
pub fn shoot(
    problem: &Problem,
    pieces: Vec<Piece>,
    values: &[f64],
    calibration: &Calibration,
) -> Result<Vec<Shot>, Error> {
    let has_failed = AtomicBool::new(false);
    let shot = |piece| {
        let shot = (!has_failed.load(Ordering::Relaxed))
            .then(|| Shot::new(problem, piece, values, calibration))?;
        has_failed.fetch_or(shot.is_err(), Ordering::Relaxed);
        Some(shot)
    };
    threads::map(problem.threads, pieces.into_iter(), &shot).into_iter().flatten().collect()
}
