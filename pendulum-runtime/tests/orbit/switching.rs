//! From one branch of orbits to those that split from it.

use pendulum_runtime::Error;
use pendulum_runtime::orbit::{Branch, End, Kind};
use pendulum_runtime::prelude::*;

use crate::failures::assert_says;
use crate::models::{Circles, Driven, STIFFNESS, Ziegler};
use crate::{assert_bifurcations, assert_near};

#[test]
fn each_doubled_branch_starts_before_its_own_doubling() {
    let column = Ziegler { p: 12.25, b: 0.1, k: 1.0 };
    let orbit =
        column.periodic_orbit(State::new([1.926, 1.311], [0.0504, -0.681]), 6.7).run().unwrap();
    let loads = [12.297_133_934, 12.315_489_473, 12.317_723_917, 12.318_024_383];
    for (from, to) in [(12.2, 12.4), (12.25, 12.32)] {
        let diagram = orbit.continuation("p", from, to).switch_branches().run().unwrap();
        assert_bifurcations(
            diagram.bifurcations(),
            &loads.map(|p| (Kind::PeriodDoubling, p)),
            2e-9,
        );
        assert!(
            diagram.branches().iter().all(|branch| branch.points()[0].verdict == Verdict::Stable)
        );
    }
}

#[test]
fn mirror_images_are_orbits_too_and_cost_no_steps() {
    let model = Driven::pendulum(0.9);
    let orbit = model.periodic_orbit(State::default(), 1.0).settle(10).run().unwrap();
    let diagram = || orbit.continuation("f", 0.9 * STIFFNESS, 1.08 * STIFFNESS).switch_branches();
    let whole = diagram().run().unwrap();
    // The symmetric orbit, and a pair with each of the periods 1, 2 and 4.
    assert_eq!((whole.branches().len(), whole.bifurcations().len()), (7, 5));
    for point in whole.branches().iter().flat_map(Branch::points).step_by(3) {
        let (model, period) = (Driven { f: point.parameter, ..model }, point.orbit.period());
        let run = model.simulate(point.state, 0.0, period).tolerance(1e-12).run().unwrap();
        for t in [0.3 * period, period] {
            assert_near(run.at(t).unwrap().q[0], point.orbit.at(t).unwrap().q[0], 1e-8);
        }
    }
    let followed = [0, 1, 3, 5].map(|k| whole.branches()[k].points().len()).iter().sum();
    assert_eq!(diagram().total_steps(followed).run().unwrap().table(), whole.table());

    let short = diagram().total_steps(followed - 20).run().unwrap_err();
    assert!(matches!(short.cause, Error::StepBudget { .. }));
    assert_says(Err::<(), _>(&short.cause), "raise it with `total_steps`");
    assert_eq!(short.partial.branches()[1].table(), whole.branches()[1].table());
}

#[test]
fn a_branch_between_two_broken_symmetries_is_followed_once_and_ends_on_its_parent() {
    pendulum! {
        // A circle, and a second link that rests at 0 or where y² = 1 − p².
        params: { p: -2 };
        gravity: 0;
        root: x { length: 1, mass: 1, spring: 1, damper: x.angle^2 + x.rate^2 - 1 };
        root: y { length: 1, mass: 1, spring: cubic(p^2 - 1, 1), damper: 3 };
    }
    let orbit = Pendulum::default().periodic_orbit(State::at_rest([1.0, 0.0]), 6.0).run().unwrap();
    let diagram = orbit.continuation("p", -2.0, 2.0).switch_branches().run().unwrap();
    let expected = [(Kind::BranchPoint, -1.0), (Kind::BranchPoint, 1.0)];
    assert_bifurcations(diagram.bifurcations(), &expected, 1e-9);
    let [_, up, down] = diagram.branches() else { panic!("{}", diagram.branches().len()) };
    for (branch, sign) in [(up, 1.0), (down, -1.0)] {
        assert_eq!(branch.ends(), [End::Parent; 2]);
        for point in branch.points() {
            assert_near(sign * point.state.q[1], (1.0 - point.parameter.powi(2)).sqrt(), 1e-8);
        }
    }
}

#[test]
fn one_chosen_point_gives_one_branch() {
    // The second link rests at 0, and where stiffness + lean · y + y² = 0.
    for (lean, ends) in [(0.0, [End::Parent, End::Range]), (2.0, [End::Range; 2])] {
        let model = Circles { lean, ..Circles::default() };
        let parent = model.circle(0.5).continuation("stiffness", -0.2, 0.2).run().unwrap();
        assert_bifurcations(parent.bifurcations(), &[(Kind::BranchPoint, 0.0)], 1e-9);
        let branch = parent.bifurcations()[0].branch_off(-0.1, 0.1).run().unwrap();
        assert_eq!(branch.ends(), ends);
        let one_side = parent.bifurcations()[0].branch_off(-0.1, 1e-9).run().unwrap();
        assert_eq!(one_side.ends(), [End::Parent, End::Range]);
        for point in branch.points() {
            let y = point.state.q[1];
            assert!(y != 0.0);
            assert_near(point.parameter + lean * y + y * y, 0.0, 1e-9);
        }
    }
}

#[test]
fn a_fold_has_no_branch_to_switch_to() {
    let orbit = Circles { p: -0.16, a: 1.0, quartic: 1.0, ..Circles::default() }.circle(0.8);
    let fold = orbit.continuation("p", -0.3, -0.1).run().unwrap().bifurcations()[0].clone();
    assert_says(fold.branch_off(-0.3, 0.0).run(), "no other orbits start at a fold");
    assert_says(fold.branch_off(0.0, 0.0).run(), "the length of the range");
}

/// Where the driven pendulum's swing turns lopsided: by `SciPy`'s shooting, with `det(M − I) = 0`.
const PITCHFORK: f64 = 1.004_319_477_426 * STIFFNESS;

#[test]
fn a_branch_goes_straight_through_a_pitchfork_at_any_tolerance_and_in_any_range() {
    let symmetric = |drive| {
        Driven::pendulum(drive).periodic_orbit(State::default(), 1.0).settle(10).run().unwrap()
    };
    let wide = (4..14).map(|digits| (0.9, 1.05 + 0.003 * f64::from(digits), 0.1_f64.powi(digits)));
    for (from, to, tolerance) in wide.chain([(1.004_309_5, 1.004_332_5, 1e-11)]) {
        let near = symmetric(0.9)
            .continuation("f", 0.8 * STIFFNESS, from * STIFFNESS)
            .max_step(10.0)
            .run()
            .unwrap();
        let orbit = &near.points().last().unwrap().orbit;
        let branch = orbit
            .continuation("f", from * STIFFNESS, to * STIFFNESS)
            .tolerance(tolerance)
            .run()
            .unwrap();
        let error = (10.0 * tolerance).clamp(1e-9, 1e-7) * STIFFNESS;
        assert_bifurcations(branch.bifurcations(), &[(Kind::BranchPoint, PITCHFORK)], error);
        let last = &branch.points().last().unwrap().orbit;
        assert_near(last.maxima()[0], -last.minima()[0], 1e-5);
    }
}

#[test]
fn a_pitchfork_is_found_from_its_side_too() {
    let orbit =
        Driven::pendulum(1.03).periodic_orbit(Driven::RELEASE, 1.0).settle(40).run().unwrap();
    for from in [0.5, 0.9, 1.0] {
        let diagram = orbit
            .continuation("f", from * STIFFNESS, 1.06 * STIFFNESS)
            .switch_branches()
            .run()
            .unwrap();
        assert_bifurcations(
            diagram.bifurcations(),
            &[(Kind::BranchPoint, PITCHFORK)],
            1e-9 * STIFFNESS,
        );
        assert_eq!(diagram.branches().len(), 3);
    }
}

#[test]
fn a_symmetry_that_a_far_stop_breaks_makes_no_false_image() {
    pendulum! {
        params: { drive: 0.9 };
        gravity: 9 * pi^2;
        period: 1;
        root: l1 { damper: 1.5 * pi, torque: drive * 9 * pi^2 * cos(2 * pi * t) - 3000 * max(l1.angle - 2.9, 0)^3 };
    }
    let orbit = Pendulum::default().periodic_orbit(State::default(), 1.0).settle(10).run().unwrap();
    let diagram =
        orbit.continuation("drive", 0.9, 1.07).switch_branches().doublings(0).run().unwrap();
    assert_eq!(diagram.branches().len(), 3);
    for last in diagram.branches().iter().filter_map(|branch| branch.points().last()) {
        let model = Pendulum { drive: last.parameter, ..Pendulum::default() };
        let run = model.simulate(last.state, 0.0, 1.0).tolerance(1e-12).run().unwrap();
        assert_near(run.last().q[0], last.state.q[0], 1e-8);
    }
}

#[test]
fn a_loop_of_images_in_reversed_time_is_followed_once() {
    pendulum! { gravity: 1; root: l1; children: [l2, l3] }
    let orbit =
        Pendulum::default().periodic_orbit(State::at_rest([0.0, 0.1, -0.1]), 6.3).run().unwrap();
    let diagram = orbit.family(-8.0, -4.0).max_step(0.2).switch_branches().run().unwrap();
    assert!(diagram.branches().iter().any(Branch::is_closed));
    assert!(diagram.branches().iter().all(|branch| branch.bifurcations().len() <= 3));
}
