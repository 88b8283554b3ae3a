//! Equilibria, stability and bifurcations, against closed forms and published values.

mod continuation;
#[cfg(feature = "plot")]
#[path = "../support/drawn.rs"]
mod drawn;
mod equilibria;
mod failures;
mod kinks;
mod linear;
mod models;
mod output;
mod plane;
#[cfg(feature = "plot")]
mod plots;
mod reach;
mod response;
mod rounding;
mod sides;
mod switching;
mod through;
mod units;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    assert!(error <= tolerance, "found {found}, expected {expected} (error {error:.1e})");
}

/// Asserts the kinds of the bifurcations, and their places.
#[track_caller]
fn assert_bifurcations<const N: usize>(
    found: &[pendulum_runtime::analysis::Bifurcation<f64, N>],
    expected: &[(pendulum_runtime::analysis::Kind, f64)],
    tolerance: f64,
) {
    let found: Vec<_> = found.iter().map(|point| (point.kind, point.parameter)).collect();
    let same =
        found.iter().zip(expected).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= tolerance);
    assert!(same && found.len() == expected.len(), "found {found:?}, expected {expected:?}");
}
