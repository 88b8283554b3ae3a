//! Bifurcations of orbits in two parameters.

use std::f64::consts::TAU;

use pendulum_runtime::Error;
use pendulum_runtime::orbit::{Bifurcation, End, Kind};
use pendulum_runtime::prelude::*;

use crate::failures::assert_says;
use crate::models::{Circles, Driven};
use crate::{MATHIEU, assert_near};

fn first_bifurcation(model: &Circles, s: f64, from: f64, to: f64) -> Bifurcation<f64, 2> {
    model.circle(s).continuation("p", from, to).run().unwrap().bifurcations()[0].clone()
}

pub fn fold() -> Bifurcation<f64, 2> {
    first_bifurcation(
        &Circles { p: -0.16, a: 1.0, quartic: 1.0, ..Circles::default() },
        0.8,
        -0.3,
        -0.1,
    )
}

#[test]
fn a_fold_of_circles_follows_its_parabola_to_the_bautin_point() {
    let curve = fold().curve(("a", -1.0, 1.5), ("p", -1.0, 1.0)).run().unwrap();
    assert_eq!(curve.ends(), [End::Equilibrium, End::Range]);
    for point in curve.points() {
        assert_near(point.y, -point.x * point.x / 4.0, 1e-9);
        assert_near(point.orbit.amplitudes()[0].powi(2), point.x / 2.0, 1e-8);
    }
    let [bautin] = curve.bifurcations() else { panic!("{:?}", curve.bifurcations()) };
    assert!(bautin.kind == Kind::Bautin && bautin.orbit.is_equilibrium());
    assert_near(bautin.orbit.period(), TAU, 1e-8);

    let swapped = fold().curve(("p", -1.0, 1.0), ("a", -1.0, 1.5)).run().unwrap();
    assert_near(swapped.points().last().unwrap().x, -1.5 * 1.5 / 4.0, 1e-9);
    let columns = "x,y,period,x.angle,y.angle,x.rate,y.rate,x.angle.min,x.angle.max,y.angle.min,\
        y.angle.max,bifurcation,re,im,p,a";
    assert_eq!(swapped.table().names().collect::<Vec<_>>().join(","), columns);
}

#[test]
fn the_fold_of_a_soft_column_ends_where_its_hopf_point_changes_side() {
    pendulum! {
        params: { p: 0, a: 0.5 };
        gravity: 0;
        zero: up;
        chain: [l[1..=2] { length: 1, mass: 3 - i, spring: soft(1, a), damper: 1 }];
        follower: { on: l2, force: p };
    }
    let column = Pendulum::default();
    let hopf = column.continuation("p", 0.0, 3.0).run().unwrap().bifurcations()[0];
    let cycles = column.orbit_continuation(&hopf, 1.5, 2.0).run().unwrap();
    let curve = cycles.bifurcations()[0].curve(("a", 0.4, 1.0), ("p", 0.0, 3.0)).run().unwrap();
    let bautin = curve.points().last().unwrap();
    assert_eq!(bautin.kind, Kind::Bautin);
    assert_near(bautin.x, 0.623_702_395_3, 1e-8);
    assert_near(bautin.y, 55.0 / 28.0, 1e-8);
}

#[test]
fn a_period_doubling_keeps_the_strength_of_its_pumping() {
    let model = Circles { stiffness: 0.25, pump: 0.1, ..Circles::default() };
    let doubling = first_bifurcation(&model, 0.5, 0.3, 2.0);
    let curve = doubling.curve(("pump", 0.07, 0.3), ("p", 0.0, 3.0)).run().unwrap();
    assert_eq!(curve.ends(), [End::Range; 2]);
    for point in curve.points() {
        assert_near(point.y * (point.x / 0.1).powi(2), MATHIEU, 1e-8);
        assert_near(point.multiplier.re, -1.0, 1e-8);
    }
}

#[test]
fn a_torus_point_keeps_its_damping_at_zero_until_a_resonance() {
    let model = Circles { feed: 0.125, pump: 0.1, ..Circles::default() };
    let torus = first_bifurcation(&model, 0.5, 0.3, 1.0);
    for point in torus.curve(("feed", 0.1, 0.5), ("p", 0.0, 2.0)).run().unwrap().points() {
        assert_near(point.x * point.y, 0.1, 1e-9);
        assert_near(point.multiplier.norm(), 1.0, 1e-8);
    }
    // The edge of the first tongue of Mathieu's equation, to the fifth power of q.
    let curve = torus.curve(("stiffness", 0.05, 0.5), ("p", 0.0, 2.0)).run().unwrap();
    let q = 0.2 * f64::sqrt(0.8);
    let edge =
        1.0 - q - q * q / 8.0 + q.powi(3) / 64.0 - q.powi(4) / 1536.0 - 11.0 * q.powi(5) / 36864.0;
    assert_eq!(curve.ends(), [End::Range, End::Resonance]);
    assert_near(curve.points().last().unwrap().x, edge / 4.0, 1e-8);
}

#[test]
fn duffings_two_folds_lie_on_one_curve_through_their_cusp() {
    let model = Driven { d: 0.5, omega: 0.8, ..Driven::default() };
    let orbit = model.periodic_orbit(State::default(), TAU / 0.8).run().unwrap();
    let branch = orbit.continuation("omega", 0.8, 2.0).run().unwrap();
    let curve = branch.bifurcations()[0].curve(("omega", 0.8, 2.0), ("f", 0.0, 0.2)).run().unwrap();
    let [first, .., last] = curve.points() else { panic!() };
    // SciPy.
    assert_near(first.x, 1.200_968_524_526, 1e-9);
    assert_near(last.x, 1.354_339_776_387, 1e-9);
}

#[test]
fn a_curve_checks_its_start_and_keeps_what_it_has() {
    let curve = |x, y| fold().curve(x, y);
    assert_says(curve(("a", 0.0, 2.0), ("q", -1.0, 1.0)).run(), "no parameter `q`");
    assert_says(curve(("a", 0.0, 2.0), ("feed", -1.0, 1.0)).run(), "neither axis");
    assert_says(curve(("a", 2.0, 3.0), ("p", -1.0, 1.0)).run(), "a = 1 is outside");
    assert_says(curve(("a", 0.0, 2.0), ("p", -1.0, 1.0)).tolerance(0.0).run(), "the tolerance");
    let short = curve(("a", 0.0, 2.0), ("p", -1.0, 1.0)).max_steps(3).run().unwrap_err();
    assert!(matches!(short.cause, Error::StepBudget { .. }) && short.partial.points().len() > 6);

    let branch = Circles::default().circle(0.5).continuation("stiffness", -0.2, 0.2).run().unwrap();
    let refusal = branch.bifurcations()[0].curve(("stiffness", -1.0, 1.0), ("p", 0.0, 1.0)).run();
    assert_eq!(refusal.as_ref().unwrap_err().partial.table().rows(), 0);
    assert_says(refusal, "a branch point has no curve");
}
