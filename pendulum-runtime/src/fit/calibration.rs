//! The scales of a fit, which follow its progress: of the parameters, the noise and the tolerance.

use super::problem::Problem;
use super::shot::{Piece, Shot};
use crate::numerics::{largest, sort};

/// The tolerance of the integration lies between these.
const TOLERANCES: [f64; 2] = [1e-13, 1e-5];
/// The integration is taken to be off by so many tolerances, and what grows from that.
const DRIFT: f64 = 10.0;
/// The share of a standard error that all of that together may come to.
const NEGLIGIBLE: f64 = 0.1;
/// Columns of one unit share a level of noise while theirs are within this factor.
const ALIKE: f64 = 2.0;
/// The pieces at whose starts a parameter's effect is probed.
const PROBES: usize = 16;

/// How far a fit has come.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The pieces are still growing.
    Rough,
    /// They are final, and columns of one unit share their weight.
    Shared,
    /// That fit has converged, so its residuals can tell whether they should, whatever the start was.
    Weighed,
}

#[derive(Clone)]
pub struct Calibration {
    /// The unit of each free parameter: a change that alters the accelerations by their own unit.
    pub changes: Vec<f64>,
    /// Of a residual in each entry of the state. The largest is 1.
    pub weights: Vec<f64>,
    pub tolerance: f64,
}

/// The squared size of the residuals, in the units of the weights.
#[derive(Clone, Copy)]
pub struct Noise {
    /// Of one sample.
    pub variance: f64,
    /// What the integration may have put into all of them together.
    pub drift: f64,
}

impl Noise {
    pub fn of(problem: &Problem, shots: &[Shot]) -> Self {
        let (d, samples) = (problem.states(), shots.iter().map(Shot::samples).sum::<usize>());
        let freedom = samples.saturating_sub(unknowns(problem, shots)).max(1);
        let variance = shots.iter().map(Shot::cost).sum::<f64>() / freedom as f64;
        let drift = |shot: &Shot| {
            let grown: f64 = (0..d).map(|j| shot.column_square(j)).sum();
            (DRIFT * shot.tolerance * problem.amplitude).powi(2) * (shot.samples() as f64 + grown)
        };
        Self { variance, drift: shots.iter().map(drift).sum() }
    }

    /// By how much the costs of two integrations with other steps may differ.
    pub fn blur(self) -> f64 {
        2.0 * (self.drift * self.variance).sqrt()
    }

    /// The variance behind the standard errors. The drift counts in full, since it does not average out.
    pub fn total(self) -> f64 {
        self.variance + self.drift
    }
}

pub fn unknowns(problem: &Problem, shots: &[Shot]) -> usize {
    problem.free.len()
        + shots.iter().map(|shot| shot.samples().min(problem.states())).sum::<usize>()
}

impl Calibration {
    pub fn new(problem: &Problem, pieces: &[&Piece], values: &[f64]) -> Self {
        let weights = vec![1.0; problem.states()];
        Self { changes: changes(problem, pieces, values), weights, tolerance: TOLERANCES[1] }
    }

    /// Lowers the tolerance until these shots' would not show in the residuals, and in the last stage
    /// not in the standard errors either. Returns whether they have to be taken again.
    pub fn tighten(&mut self, problem: &Problem, shots: &[Shot], stage: Stage) -> bool {
        let Noise { variance, drift } = Noise::of(problem, shots);
        let samples = if stage == Stage::Rough { shots.iter().map(Shot::samples).sum() } else { 1 };
        let allowed = NEGLIGIBLE * (variance * samples as f64).sqrt();
        let loosest = largest(shots.iter().map(|shot| shot.tolerance));
        let wanted = (loosest * allowed / drift.sqrt()).max(TOLERANCES[0]);
        if 2.0 * wanted < self.tolerance {
            self.tolerance = wanted;
        }
        loosest > 2.0 * wanted
    }

    /// The units and the weights that suit these shots, or `None` if these are near enough.
    pub fn revised(
        &self,
        problem: &Problem,
        shots: &[Shot],
        values: &[f64],
        stage: Stage,
    ) -> Option<Self> {
        let pieces: Vec<_> = shots.iter().map(|shot| &shot.piece).collect();
        let next = Self {
            changes: changes(problem, &pieces, values),
            weights: weights(problem, shots, stage),
            ..*self
        };
        let differ = |old: &[f64], new: &[f64], factor: f64| {
            old.iter().zip(new).any(|(old, new)| (old / new).max(new / old) > factor)
        };
        let is_stale = differ(&self.changes, &next.changes, 4.0)
            || differ(&self.weights, &next.weights, if stage == Stage::Rough { 2.0 } else { 1.05 });
        is_stale.then_some(next)
    }
}

fn changes(problem: &Problem, pieces: &[&Piece], values: &[f64]) -> Vec<f64> {
    let (mut field, units, n) =
        (problem.tangent.field.clone(), &problem.units, problem.states() / 2);
    let mut accelerations = |values: &[f64]| {
        let mut all = Vec::new();
        for piece in pieces.iter().step_by(pieces.len().div_ceil(PROBES)) {
            let (record, row) = (&problem.records[piece.record], piece.rows(problem)[0]);
            field.set_all(problem.parameters(values, record, row));
            let x: Vec<_> = piece.start.iter().zip(units).map(|(x, unit)| x * unit).collect();
            let slope = field.at(record.times[row], &x);
            all.extend((0..n).map(|i| slope[n + i] * units[i] / units[n + i].powi(2)));
        }
        all
    };
    let here = accelerations(values);
    let mut change = |k: usize| {
        let (size, mut probe) = (values[k].abs(), values.to_vec());
        let steps =
            core::iter::successors(Some(if size > 0.0 { 1e-3 * size } else { 1e-27 }), |step| {
                Some(1e4 * step)
            });
        // A difference, unlike a slope, tells a weak effect from the rounding of none.
        let found = steps.take(16).find_map(|step| {
            probe[k] = values[k] + step;
            let squares =
                accelerations(&probe).into_iter().zip(&here).map(|(a, b)| (a - b).powi(2));
            let effect = (squares.filter(|x| x.is_finite()).sum::<f64>() * n as f64
                / here.len() as f64)
                .sqrt();
            (effect > 1e-9).then_some(step / effect)
        });
        // A stop and its restitution do not show in the accelerations.
        found.unwrap_or(if size == 0.0 || problem.contacts.is_some() {
            size.max(1.0)
        } else {
            size
        })
    };
    (0..values.len()).map(&mut change).collect()
}

/// The inverse of the noise in each entry, as the residuals show it.
fn weights(problem: &Problem, shots: &[Shot], stage: Stage) -> Vec<f64> {
    let (d, description) = (problem.states(), problem.description());
    let variance = |entries: &[usize]| {
        let squares = shots.iter().flat_map(|shot| entries.iter().map(|&i| shot.squares[i]));
        let (sum, count) = squares.fold((0.0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
        // A few samples can be met exactly, which would make them outweigh all others.
        (count > 2 * unknowns(problem, shots))
            .then(|| (sum / count as f64).max(TOLERANCES[0].powi(2)))
    };
    let all: Vec<_> = (0..d).collect();
    let unit = |i: usize| description.coordinate(i % (d / 2)).units()[i / (d / 2)];
    let own: Vec<_> = (0..d).map(|i| variance(&[i])).collect();
    let level = |i: usize| {
        let kin: Vec<_> = (0..d).filter(|&j| unit(j) == unit(i)).collect();
        let mut levels: Vec<_> = kin.iter().filter_map(|&j| own[j]).collect();
        sort(&mut levels, f64::total_cmp);
        let differ = levels.last().is_some_and(|most| *most > ALIKE * ALIKE * levels[0]);
        own[i]
            .filter(|_| differ && stage == Stage::Weighed)
            .or_else(|| variance(&kin))
            .or_else(|| variance(&all))
            .unwrap_or(1.0)
    };
    let is_measured = |i: usize| shots.iter().any(|shot| shot.squares[i].1 > 0);
    let levels: Vec<_> = (0..d).map(|i| is_measured(i).then(|| level(i))).collect();
    let least = levels.iter().flatten().fold(f64::INFINITY, |least, &level| least.min(level));
    levels.iter().map(|level| level.map_or(1.0, |level| (least / level).sqrt())).collect()
}
