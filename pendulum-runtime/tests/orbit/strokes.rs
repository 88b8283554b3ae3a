//! Orbits that strike a hard spring, at times that drift along the branch.

use std::f64::consts::{FRAC_PI_2, TAU};

use pendulum_runtime::orbit::{Continuation, Kind};
use pendulum_runtime::prelude::*;

use crate::{assert_bifurcations, assert_near};

pendulum! {
    /// At the top of its resonance it comes within 2e-6 rad of the spring's limit.
    struct Rattle;
    params: { w: 6, phase: 0 };
    gravity: 0;
    period: 2 * pi / w;
    root: rod { length: 1, mass: 1, spring: hard(1, 1), damper: 0.2, torque: cos(w * t + phase) };
}

pendulum! {
    /// It drives itself, and leans to one side, so that its two strokes move against each other.
    struct Clapper;
    params: { p: 0.1, lean: 3 };
    gravity: 0;
    root: rod { length: 1, mass: 1, spring: hard(1, 1), damper: 0.2 * rod.rate^2 - p, torque: lean };
}

/// By shooting in `SciPy`, in `u = artanh sin(πθ/2)`, which keeps its digits at the limit.
const FOLDS: [(Kind, f64); 2] = [(Kind::Fold, 5.073_669_592), (Kind::Fold, 1.705_070_949)];

fn assert_resonance_curve(phase: f64) {
    let model = Rattle { phase, ..Rattle::default() };
    let orbit = model.periodic_orbit(State::default(), TAU / 6.0).run().unwrap();
    let branch = orbit.continuation("w", 0.8, 6.0).max_steps(500).run().unwrap();
    assert_bifurcations(branch.bifurcations(), &FOLDS, 1e-8);
    for point in branch.points() {
        // Liouville's formula.
        let product: Complex<f64> = point.orbit.multipliers().iter().product();
        let errors = point.orbit.multiplier_errors().iter().zip(point.orbit.multipliers());
        let allowed: f64 = errors.map(|(error, value)| error / value.norm()).sum();
        let error = (product.ln() + 0.2 * point.orbit.period()).norm();
        assert!(error <= allowed, "at {}: {error:e} for {allowed:e}", point.parameter);
    }
}

#[test]
fn a_resonance_curve_against_a_hard_spring_has_both_folds() {
    assert_resonance_curve(0.0);
}

#[test]
fn a_stroke_may_drift_through_the_end_of_the_period() {
    assert_resonance_curve(FRAC_PI_2);
}

fn driven_up_to(p: f64) -> Continuation<f64, 1> {
    let search = Clapper::default().periodic_orbit(State::at_rest([0.93]), 1.3);
    search.settle(100).run().unwrap().continuation("p", 0.1, p).max_steps(200)
}

#[test]
fn strokes_that_move_against_each_other_are_followed_to_4e_9_of_the_limit() {
    let branch = driven_up_to(2.2).run().unwrap();
    let last = branch.points().iter().find(|point| point.parameter == 2.2).unwrap();
    // By simulation in the same variable.
    assert_near(last.orbit.period(), 1.269_840_625_706, 1e-9);
}

#[test]
fn a_stroke_that_is_lost_in_rounding_ends_the_branch_with_that_reason() {
    let error = driven_up_to(5.0).run().unwrap_err().to_string();
    assert!(error.contains("rounding blurs it"), "{error}");
}
