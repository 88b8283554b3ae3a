//! Branch switching: steps from a branch point onto the curves that cross there.
//!
//! The manual of `BifurcationKit.jl` predicts the new branch from a normal form. Here the guess
//! lies along a null vector normal to the old branch, and is tried at up to four distances.

use super::dense::Dense;
use super::{Guess, Locus, Node, Problem, Settings, Start, diverged};
use crate::Error;
use crate::numerics::{Vector, null_space};

/// A start on each half of the curve that crosses at the branch point `point`.
///
/// Where symmetry makes several eigenvalues vanish at once, `multiplicity` is their number, and
/// the search is along a basis of the null space, which may miss some of the curves.
pub fn branches_at(
    problem: &mut impl Problem,
    point: &Node,
    multiplicity: usize,
    settings: &Settings,
) -> Result<Vec<Start>, Error> {
    let bordered = Dense { problem, settings }.bordered(&point.x, &point.tangent)?;
    let directions = null_space(&bordered.jacobian, multiplicity).into_iter().flat_map(|vector| {
        // The half on which the largest component grows comes first.
        let vector = &vector * vector[vector.iamax()].signum();
        [vector.clone(), -vector]
    });
    let starts =
        directions.map(|direction| branches_along(problem, &point.x, &direction, settings));
    let (found, mut failed): (Vec<_>, Vec<_>) = starts.partition(Result::is_ok);
    match failed.pop() {
        Some(Err(error)) if found.is_empty() => Err(error),
        _ => found.into_iter().collect(),
    }
}

/// A start on the curve that leaves the singular point `x` on the side of `direction`.
///
/// `direction` is in scaled unknowns, and normal to the curve that is not wanted. The start lies
/// a little way out, where the Jacobian is regular again.
fn branches_along(
    locus: &mut dyn Locus,
    x: &Vector,
    direction: &Vector,
    settings: &Settings,
) -> Result<Start, Error> {
    let normal = &direction.normalize();
    let mut attempt = |distance: f64| {
        let guess =
            Guess { x: settings.moved(x, &(normal * distance)), normal, beside: &[], most: 20 };
        let (point, iterations) = locus.correct(settings, guess)?;
        let reached = settings.distance(x, &point.x);
        if reached > 0.05 {
            return Err(diverged(iterations, reached));
        }
        Ok(Start { x: point.x, direction: point.tangent })
    };
    attempt(1e-3).or_else(|_| attempt(1e-4)).or_else(|_| attempt(1e-2)).or_else(|_| attempt(1e-5))
}
