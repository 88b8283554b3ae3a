//! Verdicts and the sides of bifurcations where a force has its kink at the equilibrium.

use pendulum_runtime::analysis::Criticality::{Subcritical, Supercritical};
use pendulum_runtime::analysis::{Bifurcation, Kind};
use pendulum_runtime::prelude::*;

use crate::assert_near;

pendulum! {
    struct Column;
    params: { p: 0, quadratic: 0 };
    gravity: 0;
    zero: up;
    root: l1 { length: 1, mass: 2, spring: 1, damper: 0.1 };
    children: [l2 { length: 1, mass: 1, spring: 1, damper: 0.1 + quadratic * abs(l2.bend_rate) }];
    follower: { on: l2, force: p };
}

pendulum! {
    /// It buckles at p = 1, and loses its damping at b = 0.
    struct Strut;
    params: { p: 0, b: 0.1, soft: 0, onesided: 0, cubic: 0, drag: 0, pump: 0, friction: 0 };
    gravity: 0;
    zero: up;
    let x = rod.bend;
    root: rod {
        length: 1, mass: 1, spring: 1,
        damper: b + drag * abs(rod.rate) - pump * x^2,
        torque: soft * x * abs(x) + onesided * max(x, 0)^2 + cubic * max(x, 0)^3
            - friction * (tanh(1000 * rod.rate) - 1000 * rod.rate),
    };
    force: { on: rod, y: -p };
}

fn only<const N: usize>(
    model: &impl Model<N, Real = f64>,
    (name, from, to): (&str, f64, f64),
) -> Bifurcation<f64, N> {
    let branch = model.continuation(name, from, to).run().unwrap();
    let [point] = branch.bifurcations() else { panic!("{:?}", branch.bifurcations()) };
    *point
}

#[test]
fn quadratic_damping_makes_zieglers_flutter_dangerous() {
    let [smooth, kinked] =
        [0.0, 1.0].map(|quadratic| only(&Column { p: 0.0, quadratic }, ("p", 0.0, 2.0)));
    assert_eq!((smooth.criticality, smooth.is_smooth), (Some(Supercritical), true));
    assert_eq!(
        (kinked.criticality, kinked.is_smooth, kinked.coefficient),
        (Some(Subcritical), false, None)
    );
    assert_near(kinked.parameter, 41.0 / 28.0 + 0.005, 1e-9);

    let cycles = Column { p: 0.0, quadratic: 1.0 }.orbit_continuation(&kinked, 1.0, 1.5);
    let cycles = cycles.tolerance(1e-9).run().unwrap();
    assert_near(cycles.bifurcations()[0].parameter, 1.128_844_35, 1e-6);

    // Below the critical load, a push sets off a large swing.
    let run = Column { p: 1.4, quadratic: 1.0 }
        .simulate(State::at_rest([0.2, 0.3]), 0.0, 2000.0)
        .run()
        .unwrap();
    let late = (0..10_000).map(|k| run.at(2000.0 - 0.002 * f64::from(k)).unwrap().q[1].abs());
    assert_near(late.fold(0.0, f64::max), 2.418, 1e-3);
}

#[test]
fn quadratic_drag_outweighs_any_cubic_term_at_a_hopf_point() {
    // The amplitude obeys ȧ = −b a/2 − 4 drag a²/3π + pump a³/8.
    for (drag, pump, side) in [(0.01, 5.0, Supercritical), (-0.01, -5.0, Subcritical)] {
        let point = only(&Strut { drag, pump, ..Strut::default() }, ("b", 0.3, -0.2));
        assert_eq!((point.kind, point.criticality), (Kind::Hopf, Some(side)));
    }
}

#[test]
fn a_kinked_spring_decides_the_side_of_a_pitchfork() {
    // The side branches are p = (x − soft x |x|) / sin x.
    for (soft, side) in [(0.5, Subcritical), (1e-3, Subcritical), (-0.5, Supercritical)] {
        let point = only(&Strut { soft, ..Strut::default() }, ("p", 0.0, 2.1));
        assert_eq!(
            (point.kind, point.criticality, point.coefficient),
            (Kind::Pitchfork, Some(side), None)
        );
        assert_near(point.parameter, 1.0, 1e-9);
    }
}

#[test]
fn a_side_that_a_kink_hides_is_withheld_with_the_reason() {
    // One half of the new branch bends forward, and the other back.
    for model in
        [Strut { cubic: 1.0, ..Strut::default() }, Strut { onesided: 1.0, ..Strut::default() }]
    {
        let point = only(&model, ("p", 0.0, 2.1));
        assert_eq!((point.criticality, point.coefficient), (None, None));
        assert!(point.to_string().ends_with("(a kink in the forces hides its side)"), "{point}");
    }
}

#[test]
fn a_kink_in_the_damping_leaves_buckling_smooth() {
    let point = only(&Strut { drag: 1.0, ..Strut::default() }, ("p", 0.0, 2.1));
    // p = x / sin x = 1 + x²/6 + …
    assert_near(point.coefficient.unwrap(), 1.0 / 6.0, 1e-9);
}

#[test]
fn a_steep_force_is_no_kink() {
    let point = only(&Strut { friction: 1e-3, ..Strut::default() }, ("b", 0.3, -0.2));
    assert_eq!((point.is_smooth, point.criticality), (true, Some(Subcritical)));
}

pendulum! {
    /// Dual numbers give each of its kinked terms no derivative at rest.
    struct Powers;
    params: { p: 0, b: 0.1, odd: 0, both: 0, n: 3, drag: 0, m: 2, pump: 0, stop: 0, dry: 0 };
    gravity: 0;
    zero: up;
    let x = rod.bend;
    root: rod {
        length: 1, mass: 1, spring: 1,
        damper: b + drag * abs(rod.rate)^m + pump * x^2,
        torque: odd * sign(x) * abs(x)^n + both * (max(x, 0)^3 + min(x, 0)^3) - stop * max(x, 0)
            - dry * sign(rod.rate),
    };
    force: { on: rod, y: -p };
}

#[test]
fn a_kink_that_is_alike_on_both_sides_never_gives_the_smooth_side() {
    // Each is subcritical, and would be supercritical without its kinked term.
    let springs = [2.5, 2.8, 3.0].map(|n| Powers { odd: 0.5, n, ..Powers::default() });
    let springs = springs.into_iter().chain([Powers { both: 0.5, ..Powers::default() }]);
    let dampers = [1.5, 1.8, 2.0].map(|m| Powers { drag: -1.0, m, pump: 1.0, ..Powers::default() });
    let points = springs.map(|model| only(&model, ("p", 0.0, 2.1)));
    for point in points.chain(dampers.map(|model| only(&model, ("b", 0.3, -0.2)))) {
        assert_eq!((point.is_smooth, point.coefficient), (false, None), "{point}");
        assert_ne!(point.criticality, Some(Supercritical));
    }
}

#[test]
fn a_linear_spring_that_is_written_with_kinks_keeps_its_stiffness() {
    let model = Powers { odd: 0.5, n: 1.0, ..Powers::default() };
    assert_near(only(&model, ("p", 0.0, 2.1)).parameter, 0.5, 1e-9);

    pendulum! {
        gravity: 0;
        root: rod { length: 1, mass: 1, spring: 1, damper: 0.1 };
        potential: -abs(rod.angle)^2;
    }
    let linear = Pendulum::default().linearize(0.0, &State::default());
    assert_near(linear.stiffness().unwrap()[0], -1.0, 1e-12);
    assert_eq!(linear.verdict().unwrap(), Verdict::Divergence);
}

#[test]
fn a_kink_in_the_cone_of_the_critical_mode_decides_its_side() {
    pendulum! {
        params: { p: 0 };
        gravity: 0;
        zero: up;
        chain: [l[1..=2] { length: 1, mass: 1, spring: 1, damper: 0.1 }];
        force: { on: l2, y: -p };
        let a = l1.angle;
        let b = l2.angle;
        force: { on: l1, moment: max(a, 0) * max(b, 0) - min(a, 0) * min(b, 0) };
    }
    // The moment is of second order, and drives the mode on both sides.
    let point = only(&Pendulum::default(), ("p", 0.0, 1.0));
    assert_near(point.parameter, (3.0 - 5.0_f64.sqrt()) / 2.0, 1e-9);
    assert_eq!((point.criticality, point.is_smooth), (Some(Subcritical), false));
}

#[test]
fn sides_that_disagree_leave_the_verdict_undecided() {
    // The stiffness is 1 − p on one side, and 3 − p on the other.
    let expected = |p: f64| match p {
        ..1.0 => Verdict::Stable,
        ..3.0 => Verdict::Undecided,
        _ => Verdict::Divergence,
    };
    let model = Powers { stop: 2.0, ..Powers::default() };
    for p in [0.5, 1.5, 2.5, 3.5] {
        let model = Powers { p, ..model };
        assert_eq!(model.equilibrium(State::default()).run().unwrap().verdict, expected(p));
        assert_eq!(model.linearize(0.0, &State::default()).verdict().unwrap(), expected(p));
    }
    let branch = model.continuation("p", 0.0, 3.7).run().unwrap();
    branch.points().iter().for_each(|point| assert_eq!(point.verdict, expected(point.parameter)));
    let map = model.stability_map(("p", 0.5, 3.5), ("b", 0.1, 0.2)).samples(4).run().unwrap();
    assert_eq!(map.verdicts()[..4], [0.5, 1.5, 2.5, 3.5].map(|p| Some(expected(p))));
}

#[test]
fn dry_friction_confirms_a_stable_verdict_and_puts_flutter_in_doubt() {
    for (b, dry, verdict) in [
        (0.1, 0.01, Verdict::Stable),
        (-0.1, 0.01, Verdict::Undecided),
        (0.1, -0.01, Verdict::Undecided),
        (-0.1, -0.01, Verdict::Flutter),
    ] {
        let model = Powers { b, dry, ..Powers::default() };
        assert_eq!(model.equilibrium(State::default()).run().unwrap().verdict, verdict);
    }
}

#[test]
fn a_branch_turns_the_corner_at_an_elastic_stop() {
    pendulum! {
        params: { u: 0, k: 1 };
        gravity: 1;
        root: rod { length: 1, mass: 1, damper: 0.1, torque: u - k * max(rod.bend - 0.5, 0) };
    }
    for (k, to) in [(10.0, 0.9), (1e4, 0.9), (1e4, 100.0)] {
        for (from, to) in [(0.0, to), (to, 0.0)] {
            let branch = Pendulum { u: 0.0, k }.continuation("u", from, to).run().unwrap();
            assert_eq!(branch.points().last().unwrap().parameter, to);
            assert!(branch.bifurcations().is_empty());
            for point in branch.points() {
                let x = point.state.q[0];
                assert_near(x.sin() + k * (x - 0.5).max(0.0), point.parameter, 1e-9 * k);
            }
        }
    }
    // A stop that gives way makes the corner a fold.
    let error = Pendulum { u: 0.0, k: -10.0 }.continuation("u", 0.0, 0.9).run().unwrap_err();
    assert!(error.to_string().contains("at a corner"), "{error}");
}

#[test]
fn no_equilibrium_lies_beyond_a_stop() {
    pendulum! {
        struct Walled;
        params: { u: 0 };
        gravity: 0;
        root: l1 { spring: 1, torque: u, stops: { max: 1 } }
    }
    let rest = |u| Walled { u, ..Walled::default() }.equilibrium(State::default()).run();
    assert_near(rest(0.5).unwrap().state.q[0], 0.5, 1e-12);
    let error = rest(2.0).unwrap_err();
    assert!(error.to_string().contains("beyond its stop"), "{error}");
    let failure = Walled::default().continuation("u", 0.0, 2.0).run().unwrap_err();
    assert!(failure.to_string().contains("beyond its stop"), "{failure}");
    assert_near(failure.partial.points().last().unwrap().parameter, 1.0, 1e-3);
}
