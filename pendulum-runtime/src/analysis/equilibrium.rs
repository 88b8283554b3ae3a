//! One equilibrium, from a guess.

use super::statics::{Judgement, Statics};
use crate::model::System;
use crate::numerics::{Complex, Newton, Verdict};
use crate::settings::{builder, options, require_positive};
use crate::{Error, Real, State};

/// A state of rest, and its stability.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Equilibrium<R, const N: usize> {
    /// The state, whose rates are 0.
    pub state: State<R, N>,
    /// What small disturbances do.
    pub verdict: Verdict,
    /// As [`Linearization::eigenvalues`](super::Linearization::eigenvalues) gives them.
    pub eigenvalues: Vec<Complex>,
}

impl<R: Real, const N: usize> Equilibrium<R, N> {
    pub(super) fn new(q: &[f64], (verdict, eigenvalues): Judgement) -> Self {
        Self { state: State::narrowed(q), verdict, eigenvalues }
    }
}

builder! {
    /// The settings of [`Analysis::equilibrium`](super::Analysis::equilibrium).
    ///
    /// Newton's method goes first. If it stalls, or ends more than half a radian from the guess, a
    /// damped motion and a homotopy are followed too, and the nearest result is kept. A still nearer
    /// equilibrium may exist. A free cart stays where the guess puts it.
    EquilibriumSolver<R, N>(EquilibriumStudy)
}

pub struct EquilibriumStudy {
    pub system: System,
    pub guess: Vec<f64>,
    pub newton: Newton,
}

impl<R: Real, const N: usize> EquilibriumSolver<R, N> {
    options! {
        /// Sets the size of Newton's last correction in radians, 1e-10 by default. The error is far smaller.
        tolerance(tolerance: f64) => study.newton.tolerance = tolerance;
        /// Sets the most iterations of each method, 1000 by default.
        max_steps(steps: usize) => study.newton.max_iterations = steps;
    }

    /// Solves for the equilibrium.
    ///
    /// # Errors
    ///
    /// If the model depends on `t`, has no answer at the guess, or no method reaches an equilibrium.
    pub fn run(self) -> Result<Equilibrium<R, N>, Error> {
        let (q, judgement) = solve(self.study)?;
        Ok(Equilibrium::new(&q, judgement))
    }
}

pub fn solve(study: EquilibriumStudy) -> Result<(Vec<f64>, Judgement), Error> {
    let EquilibriumStudy { system, ref guess, newton } = study;
    // Any positive tolerance serves here, since Newton's method also stops where only rounding is left.
    require_positive("the tolerance", newton.tolerance)?;
    let statics = Statics::new(system, guess, &[])?;
    let q = statics.reach(&statics.units.measured(guess), newton)?;
    Ok((statics.units.physical(&q), statics.judge(&q)?))
}
