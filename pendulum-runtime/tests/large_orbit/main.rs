//! Orbits and exponents of models with many links, and diagrams with many branches.

use std::f64::consts::TAU;

use pendulum_runtime::Error;
use pendulum_runtime::orbit::{Diagram, End, Kind};
use pendulum_runtime::prelude::*;

pendulum! { struct Chain; gravity: 1; chain: [l[1..=20] { length: 1, mass: 1 }] }

#[test]
fn the_slowest_mode_of_twenty_links_has_the_laguerre_frequencies() {
    // The squared frequencies are the roots of L₂₀, and the angles from the tip are L₀, L₁, …
    let (slowest, fastest) = (0.265_593_466_960_f64, 8.156_250_150_996);
    let (mut shape, x) = ([1.0; 20], slowest * slowest);
    shape[1] = 1.0 - x;
    for k in 1..19 {
        let n = k as f64;
        shape[k + 1] = ((2.0 * n + 1.0 - x) * shape[k] - n * shape[k - 1]) / (n + 1.0);
    }
    // Those are the displacements of the bobs, whose differences are the angles.
    let angle = |i: usize| 1e-3 * (shape[19 - i] - shape.get(20 - i).unwrap_or(&0.0));
    let guess = State::at_rest(std::array::from_fn(angle));
    let orbit = Chain::default().periodic_orbit(guess, 23.0).run().unwrap();
    assert!((orbit.period() - TAU / slowest).abs() < 1e-6, "{}", orbit.period());
    let expected = Complex::cis(TAU * fastest / slowest);
    assert!(orbit.multipliers().iter().any(|value| (value - expected).norm() < 1e-5), "{orbit:?}");
    assert_eq!(orbit.verdict(), Verdict::Marginal);
}

#[test]
fn the_forty_exponents_of_a_falling_chain_sum_to_zero() {
    let start = State::at_rest([1.5; 20]);
    let spectrum = Chain::default().lyapunov(start, 0.0, 60.0).run().unwrap();
    let exponents = spectrum.exponents();
    assert!(exponents[0] > 0.1 && exponents.iter().sum::<f64>().abs() < 1e-5, "{exponents:?}");
}

#[test]
fn the_cycles_of_becks_column_end_on_the_period_that_auto_finds() {
    pendulum! {
        const n = 10;
        params: { p: 0 };
        gravity: 0;
        zero: up;
        let h = 1/n;
        root: l1 { length: h, mass: h, com: h/2, inertia: h^3/12, spring: 2*n, damper: 0.02*n };
        chain: [l[2..=n] { length: h, mass: h, com: h/2, inertia: h^3/12, spring: n, damper: 0.01*n }];
        follower: { on: l[n], force: p };
    }
    let column = Pendulum::default();
    let hopf = column.continuation("p", 0.0, 20.0).run().unwrap().bifurcations()[0];
    let cycles = column.orbit_continuation(&hopf, 0.0, 20.0).run().unwrap();
    // AUTO-07p's mesh gives it to 1e-7.
    let period = cycles.points().last().unwrap().orbit.period();
    assert!((period - 0.882_296_026).abs() < 1e-7, "{period}");
    assert!(cycles.points().iter().all(|point| point.verdict == Verdict::Stable));
}

pendulum! {
    struct Ziegler;
    params: { p: 0, k: 1 };
    gravity: 0;
    zero: up;
    chain: [l[1..=2] { length: 1, mass: 3 - i, spring: 1, damper: 0.1 }];
    follower: { on: l2, force: p, tracking: k };
}

/// The diagram so far. The whole one has hundreds of branches.
fn tangled_diagram(k: f64, highest: f64) -> Diagram<f64, 2> {
    let column = Ziegler { p: 0.0, k };
    let hopf = column.continuation("p", 0.0, highest).run().unwrap().bifurcations()[0];
    let short = column.orbit_continuation(&hopf, 0.0, highest).switch_branches().run().unwrap_err();
    assert!(matches!(short.cause, Error::StepBudget { steps: 4000, .. }), "{}", short.cause);
    let (first, pairs) = short.partial.branches().split_first().unwrap();
    let (pairs, odd) = pairs.as_chunks::<2>();
    assert!(odd.is_empty() && first.ends() == [End::Equilibrium, End::Range]);
    // A step may hold a few more points, at which the tests were looked into.
    let followed = pairs.iter().map(|[one, _]| one.points().len()).sum::<usize>();
    assert!(first.points().len() + followed < 4400, "{followed}");
    for point in short.partial.bifurcations() {
        // Beside a saddle, a multiplier races through the circle within the width of a bracket.
        let miss = if point.orbit.multipliers()[0].norm() < 1e6 { 1e-4 } else { 0.05 };
        assert!((point.multiplier.norm() - 1.0).abs() < miss, "{point:?}");
    }
    *short.partial
}

#[test]
fn the_tangle_of_zieglers_cycles_ends_with_its_budget() {
    let diagram = tangled_diagram(1.0, 30.0);
    let first = &diagram.bifurcations()[0];
    assert!(
        first.kind == Kind::BranchPoint && (first.parameter - 16.899_97).abs() < 5e-6,
        "{first:?}"
    );
}

#[test]
fn so_does_that_of_a_partly_following_force() {
    assert!(tangled_diagram(0.8, 4.0).branches().len() > 10);
}

#[test]
fn a_canard_explosion_is_no_homoclinic_loop() {
    // The cycles grow while the parameter all but stands still, beside an equilibrium that is no saddle.
    pendulum! {
        params: { a: 1.1 };
        gravity: 0;
        root: x { length: 1, mass: 1, spring: 1, damper: -15 * (1 - x.angle^2), torque: a };
    }
    let model = Pendulum::default();
    let hopf = model.continuation("a", 1.1, 0.5).run().unwrap().bifurcations()[0];
    let cycles = model.orbit_continuation(&hopf, 0.9, 1.1).max_period(1e3).run().unwrap();
    assert_eq!(cycles.ends(), [End::Equilibrium, End::Range]);
}
