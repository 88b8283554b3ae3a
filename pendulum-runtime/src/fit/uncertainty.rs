//! The standard errors and the correlations, and the parameters that have none.

use super::elimination::Chain;
use super::search::Search;
use super::step::Directions;
use crate::numerics::{Matrix, largest};

/// A direction that changes the residuals by less than this share of what its parameters do, each
/// alone, changes nothing.
pub const ROUNDING: f64 = 1e-10;
/// A parameter with more than this share in such a direction is not determined.
const INVOLVED: f64 = 1e-5;
/// Nor is one whose error is more than this share of both its value and its unit. The first order
/// then says nothing.
const VAGUE: f64 = 0.5;
/// Smooth residuals below this share of the motion are the error of a simulated record's integrator.
/// They count in full, since they do not average out.
const SIMULATED: f64 = 1e-7;

pub struct Uncertainty {
    pub errors: Vec<f64>,
    pub correlations: Matrix,
}

impl Uncertainty {
    /// That of a fit which says nothing.
    pub fn unknown(count: usize) -> Self {
        let correlation = |i, j| if i == j { 1.0 } else { f64::NAN };
        Self {
            errors: vec![f64::INFINITY; count],
            correlations: Matrix::from_fn(count, count, correlation),
        }
    }

    /// From `σ² (JᵀJ)⁻¹`, once the starts have taken up what they can.
    pub fn new(search: &Search<'_>, is_correlated: bool) -> Self {
        let Search { problem, shots, values, calibration, .. } = search;
        let (d, count) = (problem.states(), values.len());
        let length = |j: usize| shots.iter().map(|shot| shot.column_square(j)).sum::<f64>().sqrt();
        let typical = largest((0..d).map(length));
        // The column of a parameter without any effect is rounding, and must not be scaled up.
        let lengths: Vec<_> = (0..count).map(|j| length(d + j).max(1e-4 * typical)).collect();
        let chain = Chain { problem, shots, ties: &vec![0.0; shots.len()] };
        let reduced = chain.eliminate(1e-3 * ROUNDING * typical).reduced;
        let Directions { strengths, vectors } =
            Directions::new(Matrix::from_fn(count, count, |i, j| reduced[(i, j)] / lengths[j]));
        let noise = search.noise();
        let is_simulated = is_correlated && noise.variance.sqrt() < SIMULATED * problem.amplitude;
        let systematic = if is_simulated { chain.cost() } else { 0.0 };
        let variance = noise.variance + noise.drift.max(systematic) + search.leftover;
        let covariance = Matrix::from_fn(count, count, |i, j| {
            let seen = (0..count).filter(|&k| strengths[k] > ROUNDING);
            let sum: f64 =
                seen.map(|k| vectors[(k, i)] * vectors[(k, j)] / strengths[k].powi(2)).sum();
            variance * sum / (lengths[i] * lengths[j])
        });
        let error = |j: usize| {
            let (change, size) = (calibration.changes[j], values[j].abs());
            let error = change * covariance[(j, j)].sqrt();
            let is_unseen =
                (0..count).any(|k| strengths[k] <= ROUNDING && vectors[(k, j)].abs() > INVOLVED);
            let is_vague =
                error > VAGUE * if problem.free[j].is_positive { size } else { size.max(change) };
            if is_unseen || is_vague || error.is_nan() { f64::INFINITY } else { error }
        };
        let mut found = Self { errors: (0..count).map(error).collect(), ..Self::unknown(count) };
        let known = || (0..count).filter(|&j| found.errors[j].is_finite());
        for (i, j) in known().flat_map(|i| known().map(move |j| (i, j))).filter(|(i, j)| i != j) {
            found.correlations[(i, j)] =
                covariance[(i, j)] / (covariance[(i, i)] * covariance[(j, j)]).sqrt();
        }
        found
    }
}
