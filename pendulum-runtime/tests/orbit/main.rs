//! Periodic orbits and chaos, against closed forms and independent computations.

mod chaos;
mod continuation;
mod curves;
#[cfg(feature = "plot")]
#[path = "../support/drawn.rs"]
mod drawn;
mod failures;
mod kinks;
mod models;
mod multipliers;
mod output;
#[cfg(feature = "plot")]
mod plots;
mod resonance;
mod saddles;
mod single;
mod stiffness;
mod strokes;
mod switching;
mod units;

use std::f64::consts::FRAC_PI_2;

use pendulum_runtime::orbit::{Bifurcation, Kind};

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    assert!(error <= tolerance, "found {found}, expected {expected} (error {error:.1e})");
}

/// Asserts the kinds of the bifurcations, and their places.
#[track_caller]
fn assert_bifurcations<const N: usize>(
    found: &[Bifurcation<f64, N>],
    expected: &[(Kind, f64)],
    tolerance: f64,
) {
    let found: Vec<_> = found.iter().map(|point| (point.kind, point.parameter)).collect();
    let same =
        found.iter().zip(expected).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= tolerance);
    assert!(same && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}

/// The squared radius at which a `pump` of 0.1 excites the second link of `Circles`, by `SciPy`.
const MATHIEU: f64 = 1.002_184_881_484 * 1.002_184_881_484;

/// The complete elliptic integral K(m), by the arithmetic-geometric mean.
fn elliptic(m: f64) -> f64 {
    let means =
        (0..10).fold((1.0, (1.0 - m).sqrt()), |(a, b), _| (f64::midpoint(a, b), f64::sqrt(a * b)));
    FRAC_PI_2 / means.0
}

/// The period of a unit pendulum that swings to this angle.
fn swing_period(amplitude: f64) -> f64 {
    4.0 * elliptic((amplitude / 2.0).sin().powi(2))
}
