//! The multipliers are within their errors of closed forms.

use std::f64::consts::TAU;

use pendulum_runtime::orbit::Orbit;
use pendulum_runtime::prelude::*;

use crate::assert_near;
use crate::models::Circles;

/// Those of a circle of `Circles` with h = p − s.
fn exact(model: &Circles) -> [Complex<f64>; 4] {
    let half = (0.1 - model.feed * model.p) / 2.0;
    let root = Complex::from(half * half - model.stiffness).sqrt();
    [Complex::ZERO, (-model.p).into(), root - half, -root - half].map(|rate| (rate * TAU).exp())
}

#[track_caller]
fn assert_bounded(orbit: &Orbit<f64, 2>, model: &Circles, widest: f64) {
    for (found, &error) in orbit.multipliers().iter().zip(orbit.multiplier_errors()) {
        let miss = exact(model).map(|value| (value - found).norm()).into_iter().fold(1.0, f64::min);
        assert!(
            miss <= error && error <= widest,
            "{found} is {miss:e} off, with the error {error:e}"
        );
    }
}

#[test]
fn the_errors_hold_at_every_tolerance_and_all_along_a_branch() {
    // A swinging mode, a creeping one, a double multiplier, and a fast mode.
    for (stiffness, loss) in [(0.09, 1e3), (0.001, 1e3), (0.0025, 1e8), (400.0, 1e6)] {
        let model = Circles { stiffness, ..Circles::default() };
        for tolerance in [1e-13, 1e-10, 1e-7, 1e-4] {
            let search = model.periodic_orbit(State::at_rest([0.7, 0.0]), 6.0);
            assert_bounded(&search.tolerance(tolerance).run().unwrap(), &model, loss * tolerance);
        }
        for point in model.circle(0.5).continuation("p", 0.1, 3.0).run().unwrap().points() {
            // A double multiplier has the square root of the error.
            let widest = if stiffness == 0.0025 { 1e-3 } else { 1e-4 };
            assert_bounded(&point.orbit, &Circles { p: point.parameter, ..model }, widest);
        }
    }
}

#[test]
fn a_fast_mode_that_the_orbit_does_not_show_still_decides_the_verdict() {
    // It swings 300 times in a period, and collocation on the orbit's own mesh would damp it.
    for (feed, verdict, rate) in [(0.0, Verdict::Stable, -0.05), (0.3, Verdict::Flutter, 0.025)] {
        let orbit = Circles { stiffness: 9.1e4, feed, ..Circles::default() }.circle(0.5);
        assert_eq!(orbit.verdict(), verdict);
        assert_near(orbit.growth_rate(), rate, 1e-8);
    }
}

#[test]
fn a_mode_too_fast_to_resolve_leaves_the_orbit_right_and_the_verdict_open() {
    let orbit = Circles { stiffness: 1e16, ..Circles::default() }.circle(0.5);
    assert_near(orbit.period(), TAU, 1e-10);
    assert_eq!(orbit.verdict(), Verdict::Undecided);
    assert!(orbit.multiplier_errors()[1..].iter().all(|error| error.is_infinite()));
}

#[test]
fn a_pair_that_stays_on_the_circle_makes_no_torus_points() {
    // The second link is undamped on the circle s = 1/2, whatever its stiffness.
    let orbit = Circles { feed: 0.2, ..Circles::default() }.circle(0.5);
    let branch = orbit.continuation("stiffness", 0.01, 3.0).run().unwrap();
    assert!(branch.bifurcations().is_empty(), "{:?}", branch.bifurcations());
    assert!(branch.points().iter().all(|point| point.verdict == Verdict::Marginal));
}
