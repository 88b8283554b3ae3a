//! Branches of orbits. Values marked `SciPy` come from single shooting with its DOP853 at 1e-12,
//! solved together with `det(M ∓ I) = 0`.

use std::f64::consts::TAU;

use pendulum_runtime::orbit::{Branch, End, Kind};
use pendulum_runtime::prelude::*;

use crate::models::{Cart, Circles, Double, Driven, STIFFNESS, Simple, Ziegler};
use crate::{MATHIEU, assert_bifurcations, assert_near, swing_period};

fn from_hopf(model: &Circles, from: f64, to: f64) -> Branch<f64, 2> {
    let rest = model.continuation("p", from, to).run().unwrap();
    model.orbit_continuation(&rest.bifurcations()[0], from, to).run().unwrap()
}

#[test]
fn the_cycles_from_zieglers_hopf_point_reach_the_reference_cycle() {
    let column = Ziegler::default();
    let upright = column.continuation("p", 0.0, 2.2).run().unwrap();
    let branch = column.orbit_continuation(&upright.bifurcations()[0], 0.0, 2.2).run().unwrap();
    let [first, .., last] = branch.points() else { panic!() };
    // The first cycle is 3e-3 from the equilibrium, and these change by the square of that.
    assert_near(first.parameter, 41.0 / 28.0 + 0.5, 1e-4);
    assert_near(first.orbit.period(), TAU / 0.534_522_483_825, 1e-4);
    assert_eq!(last.parameter, 2.2);
    assert_near(last.orbit.period(), 11.290_716_17, 5e-9);
    assert_near(last.orbit.maxima()[1], 1.066_163_5, 5e-8);
    assert!(branch.points().iter().all(|point| point.verdict == Verdict::Stable));
    assert!(branch.bifurcations().is_empty());
    assert_eq!(branch.ends(), [End::Equilibrium, End::Range]);
}

#[test]
fn a_subcritical_branch_folds_and_turns_stable() {
    let branch = from_hopf(&Circles { a: 1.0, quartic: 1.0, ..Circles::default() }, -1.0, 0.5);
    assert_bifurcations(branch.bifurcations(), &[(Kind::Fold, -0.25)], 1e-10);
    for point in branch.points() {
        let s = point.orbit.amplitudes()[0].powi(2);
        assert_near(point.parameter, s * s - s, 1e-8);
        if (s - 0.5).abs() > 1e-3 {
            assert_eq!(point.verdict, if s < 0.5 { Verdict::Divergence } else { Verdict::Stable });
        }
    }
}

#[test]
fn a_branch_between_two_hopf_points_ends_on_the_equilibrium() {
    let branch = from_hopf(&Circles { bend: 1.0, ..Circles::default() }, -0.5, 1.5);
    assert_eq!(branch.ends(), [End::Equilibrium; 2]);
    assert_near(branch.points().last().unwrap().parameter, 1.0, 1e-5);
    assert!(branch.bifurcations().is_empty());
}

#[test]
fn an_isolated_loop_of_cycles_closes() {
    // h = 1/4 − (p − 1/2)² − (s − 1)².
    let model = Circles { shift: -1.0, a: 2.0, quartic: 1.0, bend: 1.0, ..Circles::default() };
    let branch = model.circle(1.5).continuation("p", -1.0, 2.0).run().unwrap();
    assert!(branch.is_closed());
    assert_bifurcations(branch.bifurcations(), &[(Kind::Fold, 1.0), (Kind::Fold, 0.0)], 1e-10);
}

#[test]
fn a_second_oscillator_that_loses_its_damping_makes_a_torus_point() {
    let model = Circles { feed: 0.125, ..Circles::default() };
    let branch = model.circle(0.5).continuation("p", 0.3, 1.0).run().unwrap();
    assert_bifurcations(branch.bifurcations(), &[(Kind::Torus, 0.8)], 1e-8);
    assert_near(branch.bifurcations()[0].multiplier.arg(), TAU * 0.3, 1e-8);
    assert_eq!(branch.points().last().unwrap().verdict, Verdict::Flutter);
}

#[test]
fn an_autonomous_cycle_doubles_and_the_doubled_one_is_followed() {
    let model = Circles { stiffness: 0.25, pump: 0.1, ..Circles::default() };
    let diagram = model.circle(0.5).continuation("p", 0.3, 2.0).switch_branches().run().unwrap();
    assert_bifurcations(diagram.bifurcations(), &[(Kind::PeriodDoubling, MATHIEU)], 1e-8);
    let [_, doubled] = diagram.branches() else { panic!("{:?}", diagram.bifurcations()) };
    let last = &doubled.points().last().unwrap().orbit;
    assert_near(last.period(), 2.0 * TAU, 1e-9);
    assert!(last.amplitudes()[1] > 0.1 && last.verdict() == Verdict::Stable, "{last:?}");
}

#[test]
fn a_doubled_branch_across_a_tongue_is_followed_once() {
    let model = Circles { p: 1.5, stiffness: 0.1, pump: 0.1, ..Circles::default() };
    let continuation = model.circle(1.5).continuation("stiffness", 0.1, 0.4);
    let diagram = continuation.switch_branches().run().unwrap();
    assert_eq!(diagram.branches()[0].bifurcations().len(), 2);
    // With a hardening spring both halves lean to lower stiffness, and leave the range there.
    assert_eq!(diagram.branches().len(), 3);

    // As the circle grows and shrinks again, the doubled orbit comes back to it.
    let model = Circles { p: 0.5, bend: 0.2, stiffness: 0.25, pump: 0.1, ..Circles::default() };
    let diagram = model.circle(0.45).continuation("p", 0.5, 4.5).switch_branches().run().unwrap();
    let [_, doubled] = diagram.branches() else { panic!("{:?}", diagram.bifurcations()) };
    assert_eq!(doubled.ends(), [End::Parent; 2]);
    assert_near(
        doubled.points().last().unwrap().parameter,
        2.5 + f64::sqrt(6.25 - 5.0 * MATHIEU),
        1e-3,
    );
}

#[test]
fn a_sweep_of_the_frequency_follows_the_period_and_the_linear_response() {
    let orbit = Driven::default().periodic_orbit(State::default(), 2.0 * TAU).run().unwrap();
    let branch = orbit.continuation("omega", 0.4, 2.0).run().unwrap();
    for point in branch.points() {
        let omega = point.parameter;
        assert_near(point.orbit.period(), TAU / omega, 1e-13);
        assert_near(
            point.orbit.amplitudes()[0],
            0.2 / (1.0 - omega * omega).hypot(0.1 * omega),
            1e-9,
        );
    }
    let [first, .., last] = branch.points() else { panic!() };
    assert_eq!((first.parameter, last.parameter, branch.bifurcations().len()), (0.4, 2.0, 0));
}

#[test]
fn duffings_resonance_folds_twice() {
    let model = Driven { d: 0.5, omega: 0.8, ..Driven::default() };
    let orbit = model.periodic_orbit(State::default(), TAU / 0.8).run().unwrap();
    let branch = orbit.continuation("omega", 0.8, 2.0).run().unwrap();
    // SciPy.
    assert_bifurcations(
        branch.bifurcations(),
        &[(Kind::Fold, 1.354_339_776_387), (Kind::Fold, 1.200_968_524_526)],
        1e-9,
    );
}

#[test]
fn the_driven_pendulum_doubles_its_period_again_and_again() {
    let orbit =
        Driven::pendulum(1.06).periodic_orbit(Driven::RELEASE, 1.0).settle(30).run().unwrap();
    let continuation = orbit.continuation("f", 1.06 * STIFFNESS, 1.083 * STIFFNESS);
    let diagram = continuation.max_step(0.2).switch_branches().doublings(2).run().unwrap();
    // SciPy.
    let drives = [1.066_372_862_455, 1.079_313_905_904, 1.082_084_384_294];
    let expected = drives.map(|drive| (Kind::PeriodDoubling, drive * STIFFNESS));
    assert_bifurcations(diagram.bifurcations(), &expected, 1e-9 * STIFFNESS);
    let periods: Vec<_> = diagram.bifurcations().iter().map(|point| point.orbit.period()).collect();
    assert_eq!(periods, [1.0, 2.0, 4.0]);
}

#[test]
fn a_broken_symmetry_gives_two_branches_that_mirror_each_other() {
    let orbit =
        Driven::pendulum(0.9).periodic_orbit(State::default(), 1.0).settle(10).run().unwrap();
    let continuation = orbit.continuation("f", 0.9 * STIFFNESS, 1.05 * STIFFNESS);
    let diagram = continuation.switch_branches().run().unwrap();
    let [point] = diagram.bifurcations() else { panic!("{:?}", diagram.bifurcations()) };
    assert_eq!(point.kind, Kind::BranchPoint);
    let [_, left, right] = diagram.branches() else { panic!() };
    let [left, right] = [left, right].map(|branch| &branch.points().last().unwrap().orbit);
    assert_near(left.maxima()[0], -right.minima()[0], 1e-8);
    assert!((left.maxima()[0] + left.minima()[0]).abs() > 0.1 && left.verdict() == Verdict::Stable);
}

#[test]
fn the_pendulums_family_follows_the_elliptic_integral_from_rest_to_three_radians() {
    let orbit = Simple::default().periodic_orbit(State::at_rest([1.0]), 6.0).run().unwrap();
    let family = orbit.family(-2.0, -f64::cos(3.0)).run().unwrap();
    for point in family.points() {
        assert_near(point.orbit.period(), swing_period(point.orbit.amplitudes()[0]), 1e-7);
    }
    assert_near(family.points().last().unwrap().orbit.amplitudes()[0], 3.0, 1e-9);
    assert_eq!(family.ends(), [End::Equilibrium, End::Range]);
    assert!(family.bifurcations().is_empty());
}

#[test]
fn a_conservative_orbit_keeps_its_energy_while_a_parameter_changes() {
    let orbit = Simple::default().periodic_orbit(State::at_rest([1.0]), 6.0).run().unwrap();
    for point in orbit.continuation("g", 1.0, 3.0).run().unwrap().points() {
        let amplitude = (f64::cos(1.0) / point.parameter).acos();
        assert_near(point.orbit.period(), swing_period(amplitude) / point.parameter.sqrt(), 1e-9);
    }
}

#[test]
fn a_rotation_that_nears_a_saddle_ends_at_the_longest_period() {
    let model = Simple { b: 0.5, torque: 1.2, ..Simple::default() };
    let orbit = model.periodic_orbit(State::default(), 3.0).settle(20).run().unwrap();
    let branch = orbit.continuation("torque", 0.0, 1.2).max_period(15.0).run().unwrap();
    assert_eq!(branch.ends(), [End::LongPeriod, End::Range]);
    assert_near(branch.points()[0].orbit.period(), 15.0, 1e-12);
}

#[test]
fn a_pendulum_on_a_free_cart_swings_about_their_centre_of_mass() {
    let orbit = Cart::default().periodic_orbit(State::at_rest([5.0, 0.5]), 5.0).run().unwrap();
    let family = orbit.family(-2.0, 0.0).run().unwrap();
    for point in family.points() {
        let [cart, angle] = point.orbit.amplitudes();
        assert_near(cart, angle.sin() / 3.0, 1e-9);
        assert_eq!(point.verdict, Verdict::Marginal);
    }
    assert_near(family.points()[0].orbit.period(), TAU / f64::sqrt(1.5), 1e-5);
    assert_eq!((family.ends(), family.bifurcations().len()), ([End::Equilibrium, End::Range], 0));
    let pushed = Cart { u: 0.1, ..Cart::default() }.periodic_orbit(orbit.state(), 5.0).run();
    assert!(pushed.is_err(), "{pushed:?}");
}

#[test]
fn a_family_may_begin_at_the_orbits_own_energy() {
    for angle in [0.1, 0.2, 0.3, 0.4] {
        let model = Double { l1: 100.0, l2: 100.0, m1: 1e5, m2: 1e5, ..Double::default() };
        let orbit = model.periodic_orbit(State::at_rest([angle, 1.4 * angle]), 26.0).run().unwrap();
        let own = model.energy(0.0, &orbit.state());
        for (edge, sign) in [(own.next_up().next_up(), 1.0), (own.next_down().next_down(), -1.0)] {
            let family = orbit.family(edge, edge + sign * 1e5).max_step(5e4).run().unwrap();
            assert_near(family.points()[0].orbit.period(), orbit.period(), 1e-9);
        }
    }
}
