//! Links that extend, and points off their axes, against closed forms.

use std::f64::consts::{FRAC_PI_2, PI};

use pendulum_runtime::Error;
use pendulum_runtime::analysis::Kind;
use pendulum_runtime::prelude::*;

use crate::models::{Crane, Elastic};
use crate::{assert_close, for_each_model, uneven_state};

const G: f64 = 9.81;

#[test]
fn the_elastic_pendulum_has_the_textbook_equations() {
    let (k, l, m) = (17.0, 0.7, 1.3);
    let model = Elastic { k, l1: l, m1: m, g: G };
    let state @ State { q: [angle, s], v: [rate, s_rate] } = uneven_state();
    let r = l + s;
    let expected = [
        -(G * angle.sin() + 2.0 * s_rate * rate) / r,
        r * rate * rate + G * angle.cos() - k * s / m,
    ];
    assert_close("accelerations", &model.accelerations(0.0, &state), &expected, 1e-14);
    // The massless spring passes its own force on to the hinge.
    let pull = [-k * s * angle.sin(), k * s * angle.cos()];
    assert_close("hinge force", &model.hinge_forces(0.0, &state)[0], &pull, 1e-13);
    assert_eq!(model.coordinate_names(), ["l1", "l1.extension"]);
    assert!(model.equations().contains("m1 (s1 + l1)² θ̈1"), "{}", model.equations());
}

/// `SciPy` gave the expected value from the oracle's equations.
#[test]
fn a_hoisted_load_swings_wider() {
    pendulum! { root: l1 { length: 2, extension: -min(t, 20) / 20 } }
    let run = Pendulum::default().simulate(State::at_rest([0.1]), 0.0, 25.0);
    let run = run.event(|_, s| s.v[0]).tolerance(1e-11).track_energy().run().unwrap();
    let amplitude = run.events().last().unwrap().state.q[0].abs();
    assert!((amplitude - 0.168_283).abs() < 5e-7, "{amplitude}");
    let balance = run.energy_balance().unwrap();
    assert!(balance.residual().abs() < 1e-8, "{balance:?}");
}

#[test]
fn a_load_that_is_hoisted_into_its_hinge_is_an_error_that_names_it() {
    pendulum! { root: cable { length: 1, extension: -t / 2 } }
    let failure = Pendulum::default().simulate(State::at_rest([0.1]), 0.0, 3.0).run().unwrap_err();
    let is_named = matches!(
        failure.cause,
        Error::BobAtHinge { link: "cable", t, .. } if (t - 2.0).abs() < 1e-3
    );
    assert!(is_named, "{failure}");
}

#[test]
fn a_bob_cannot_fall_straight_through_its_hinge() {
    pendulum! { root: l1 { extension: { stops: { max: 0 } } } }
    pendulum! { struct Hoist; root: l1 { extension: -t / 2 } }
    let start = State::at_rest([PI, 0.0]);
    let failure = Pendulum::default().simulate(start, 0.0, 2.0).run().unwrap_err();
    let fall = (2.0 / G).sqrt();
    assert!(
        matches!(failure.cause, Error::BobAtHinge { t, .. } if (t - fall).abs() < 1e-6),
        "{failure}"
    );
    let mut members = [State::default(); 3];
    let report = Hoist::default().ensemble(&mut members).advance(0.0, 3.0).unwrap_err();
    assert!(report.to_string().contains("(and 2 more): the bob of `l1`"), "{report}");
}

#[test]
fn a_soft_spring_has_no_rest_with_its_bob_at_the_hinge() {
    pendulum! { params: { k: 1 }; root: l1 { extension: { spring: k } }; force: { on: l1, x: 2 } }
    for k in [1.0, 2.0, 3.0, 5.0, 9.0] {
        let (model, expected) =
            (Pendulum { k, ..Pendulum::default() }, [2_f64.atan2(G), G.hypot(2.0) / k]);
        for angle in [0.0, 0.01, 0.3, 1.0] {
            let rest = model.equilibrium(State::at_rest([angle, 0.0])).run().unwrap();
            assert_close("the rest", &rest.state.q, &expected, 1e-10);
        }
        let all = model.equilibria([-2.0, -1.5], [2.0, 12.0]).run().unwrap();
        assert_eq!(all.points().len(), 1, "{all:?}");
        assert_close("the only rest", &all.points()[0].state.q, &expected, 1e-10);
    }
    let branch = Pendulum::default().continuation("k", 2.0, 30.0).run().unwrap();
    assert_close(
        "the end",
        &branch.points().last().unwrap().state.q[1..],
        &[G.hypot(2.0) / 30.0],
        1e-10,
    );
}

#[test]
fn a_cord_that_is_slack_in_the_middle_of_the_box_still_has_its_rest() {
    pendulum! { root: l1 { angle: 0, extension: { force: -100 * max(l1.extension, 0) } } }
    let all = Pendulum::default().equilibria([-0.9], [0.5]).run().unwrap();
    let rests: Vec<_> = all.points().iter().map(|point| point.state.q[0]).collect();
    assert_close("the rests", &rests, &[G / 100.0], 1e-12);
}

#[test]
fn a_search_that_pulls_on_a_tether_names_the_stop() {
    pendulum! { root: l1 { extension: { stops: { max: 0 } } } }
    let error = Pendulum::default().equilibrium(State::default()).run().unwrap_err();
    assert!(error.to_string().contains("beyond its stop"), "{error}");
}

#[test]
fn a_prescribed_step_is_a_gap() {
    pendulum! { struct Swing; root: l1 { extension: 0.1 * sign(t - 0.5) } }
    pendulum! { struct Shifted; pivot: { x: sign(t - 0.5) }; root: l1 }
    let start = State::at_rest([0.5]);
    let swing = Swing::default().simulate(start, 0.0, 1.0).run().unwrap_err().cause;
    for error in [swing, Shifted::default().simulate(start, 0.0, 1.0).run().unwrap_err().cause] {
        assert!(matches!(error, Error::PositionJump { .. }), "{error}");
    }
}

#[test]
fn a_jolt_that_only_the_variations_feel_is_refused_too() {
    pendulum! { struct Hoisted; period: 1; root: l1 { extension: 0.1 * abs(sin(pi * t)) }; children: [l2] }
    pendulum! { struct Bounced; period: 1; pivot: { y: 0.1 * abs(sin(pi * t)) }; root: l1 { damper: 0.1 } }
    for error in [
        Hoisted::default().periodic_orbit(State::default(), 1.0).run().unwrap_err().to_string(),
        Bounced::default().periodic_orbit(State::default(), 1.0).run().unwrap_err().to_string(),
        Bounced::default().lyapunov(State::default(), 0.0, 9.0).run().unwrap_err().to_string(),
    ] {
        assert!(error.contains("makes the rates jump"), "{error}");
    }
}

#[test]
fn the_rows_at_a_jolt_have_the_velocities_of_their_own_sides() {
    pendulum! {
        params: { u: 0.2, t0: 1 };
        root: l1 { extension: -u * max(t - t0, 0) };
        children: [l2 { extension: { spring: 50 } }];
    }
    let start = State::at_rest([0.0, 0.0, G / 50.0]);
    let mut model = Pendulum { u: 0.0, ..Pendulum::default() };
    let controlled = model.simulate(start, 0.0, 2.0).control(&mut model, 1.0, |model, t, _| {
        (model.u, model.t0) = (0.2 * t.min(1.0), 1.0);
    });
    for run in
        [Pendulum::default().simulate(start, 0.0, 2.0).run().unwrap(), controlled.run().unwrap()]
    {
        // The spring passes no impulse on to the lower bob.
        let row = run.times().windows(2).position(|pair| pair[0] == pair[1]).unwrap();
        let table = run.table_with_links(&model).unwrap();
        let speeds = ["l1.vy", "l2.vy"].map(|name| &table.numbers(name).unwrap()[row..=row + 1]);
        assert_close("speeds", &speeds.concat(), &[0.0, 0.2, 0.0, 0.0], 1e-9);
        let table = run.sample(0.5).unwrap().table_with_links(&model).unwrap();
        assert!(table.numbers("l2.vy").unwrap()[2].abs() < 1e-9, "{table:?}");
    }
}

#[test]
fn a_bead_flies_off_a_turning_wire_by_every_method() {
    pendulum! { taylor: true; gravity: 0; root: wire { length: 0, angle: 2 * t, extension: {} } }
    let model = Pendulum::default();
    let run = || model.simulate(State::at_rest([0.5]), 0.0, 1.0).tolerance(1e-12);
    let mut members = [State::at_rest([0.5]); 9];
    model.ensemble(&mut members).tolerance(1e-12).advance(0.0, 1.0).unwrap();
    for State { q, v } in [
        run().run().unwrap().last(),
        run().method(Dop853).run().unwrap().last(),
        run().method(Radau).run().unwrap().last(),
        members[8],
    ] {
        assert_close("s = s0 cosh 2t", &[q[0], v[0]], &[0.5 * 2_f64.cosh(), 2_f64.sinh()], 1e-10);
    }
}

#[test]
fn the_series_of_an_elastic_rope_follow_the_same_motion() {
    pendulum! {
        taylor: true;
        root: top { com: (0.5, 0.1), inertia: 0.1, extension: 0.1 * sin(3 * t) };
        chain: [l[1..=12] { length: 2, extension: { spring: 40 * (14 - i) } }];
    }
    let run = || Pendulum::default().simulate(uneven_state(), 0.0, 0.3).tolerance(1e-13);
    let [series, explicit] =
        [run().run().unwrap().last(), run().method(Dop853).run().unwrap().last()];
    assert_close("rates", &series.v, &explicit.v, 1e-10);
}

#[test]
fn across_is_the_way_that_the_angle_grows() {
    pendulum! { struct Down; root: a { com: (0.5, 0.2), extension: 0.1 }; children: [b { attach: (0.3, -0.4) }] }
    pendulum! { struct Up; zero: up; root: a { com: (0.5, 0.2), extension: 0.1 }; children: [b { attach: (0.3, -0.4) }] }
    fn check<M: Model<2, Real = f64> + Default>(up: f64) {
        // `a` points to the right, so across it is up for a hanging model and down for a standing one.
        let (model, state) = (M::default(), State::at_rest([FRAC_PI_2; 2]));
        let tips = model.positions(0.0, &state);
        assert_close("tips", tips.as_ref().as_flattened(), &[1.1, 0.0, 1.4, -0.4 * up], 1e-15);
        assert_close("V", &[model.potential_energy(0.0, &state)], &[-0.2 * up * G], 1e-14);
    }
    check::<Down>(1.0);
    check::<Up>(-1.0);
}

#[test]
fn an_unbalanced_body_hangs_with_its_centre_under_its_hinge() {
    pendulum! { root: l1 { mass: 2, com: (0.8, 0.3), inertia: 0.1, extension: { spring: 50 } } }
    let rest = Pendulum::default().equilibrium(State::default()).run().unwrap().state;
    let [angle, s] = rest.q;
    assert_close(
        "balance",
        &[angle.tan() * (0.8 + s), 50.0 * s],
        &[-0.3, 2.0 * G * angle.cos()],
        1e-12,
    );
}

#[test]
fn a_column_that_shortens_buckles_and_straightens_again() {
    pendulum! {
        params: { p: 0 };
        gravity: 0;
        zero: up;
        root: l1 { spring: 1, damper: 0.1, extension: { spring: 5, damper: 0.1 } };
        force: { on: l1, y: -p };
    }
    // It is critical where p (1 − p/5) = 1.
    let branch = Pendulum::default().continuation("p", 0.0, 4.5).run().unwrap();
    let loads: Vec<_> = branch.bifurcations().iter().map(|point| point.parameter).collect();
    assert_close("loads", &loads, &[-1.0, 1.0].map(|side| 2.5 + side * 1.25_f64.sqrt()), 1e-9);
    assert!(branch.bifurcations().iter().all(|point| point.kind == Kind::Pitchfork));
    assert!(branch.table().numbers("l1.extension").is_ok());
}

#[test]
fn a_swing_that_is_pumped_twice_a_period_grows() {
    pendulum! { params: { a: 1e-3 }; gravity: 1; period: pi; root: l1 { extension: a * cos(2 * t) } }
    let model = Pendulum::default();
    let orbit = model.periodic_orbit(State::default(), PI).run().unwrap();
    // Averaging gives the rate 3 a / 4, to within a share of about a.
    let rate = orbit.multipliers()[0].norm().ln() / PI;
    assert_close("growth", &[rate], &[0.75 * model.a], model.a);
}

#[test]
fn a_block_on_a_slope_sticks_or_slides_to_a_halt() {
    pendulum! { root: slope { angle: pi / 3, extension: { friction: 7 } } }
    let run =
        |speed| Pendulum::default().simulate(State::new([0.0], [speed]), 0.0, 3.0).run().unwrap();
    assert_eq!(run(0.0).last(), State::default());
    assert_close("the way", &run(2.0).last().q, &[2.0 / (7.0 - G / 2.0)], 1e-9);
    assert_eq!(run(2.0).last().v, [0.0]);
}

#[test]
fn a_bob_that_falls_into_its_tether_keeps_its_angular_momentum() {
    pendulum! { gravity: 0; root: l1 { extension: { stops: { max: 1, restitution: 0.5 } } } }
    // It flies along y = −1 at unit speed, until it is 2 from the hinge.
    let start = State::new([0.0, 0.0], [1.0, 0.0]);
    let run = Pendulum::default().simulate(start, 0.0, 2.0).tolerance(1e-12).run().unwrap();
    let impact = run.times().windows(2).position(|pair| pair[0] == pair[1]).unwrap() + 1;
    let (t, State { q, v }) = (run.times()[impact], run.states()[impact]);
    let root = 3_f64.sqrt();
    assert_close(
        "after",
        &[t, q[0], q[1], v[0], v[1]],
        &[root, PI / 3.0, 1.0, 0.25, -root / 4.0],
        1e-10,
    );
}

#[test]
fn a_hoist_that_starts_at_once_jolts_what_hangs_from_it() {
    pendulum! { gravity: 0; root: rope { angle: 0, extension: -max(t - 1, 0) }; children: [arm] }
    // Nothing pushes the bob across its rod, so it stays where it is for that instant.
    let run = Pendulum::default().simulate(State::at_rest([FRAC_PI_2]), 0.0, 1.5).run().unwrap();
    assert_close("rate", &run.at(1.0 + 1e-9).unwrap().v, &[-1.0], 1e-7);
}

#[test]
fn errors_name_the_extension() {
    pendulum! { params: { f: 1 }; root: l1 { extension: { spring: hard(1, 0.5), friction: f } } }
    let message =
        |model: Pendulum, s| model.check(0.0, &State::at_rest([0.0, s])).unwrap_err().to_string();
    for s in [0.6, f64::NAN] {
        assert!(message(Pendulum::default(), s).contains("of `l1.extension` is"));
    }
    assert!(message(Pendulum { m1: 0.0, ..Pendulum::default() }, 0.0).contains("`l1.extension`"));
}

#[test]
fn the_new_words_are_still_free_as_names() {
    pendulum! { params: { extension: 2, s1: 3 }; root: l1 { extension: { spring: extension * s1 } }; children: [extension] }
    let model = Pendulum::default();
    assert_eq!(model.coordinate_names(), ["l1", "l1.extension", "extension"]);
    assert!(model.equations().contains("ξ̈1"), "{}", model.equations());
}

fn moves_as_its_positions_do<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let (state, h) = (uneven_state::<N>(), 1e-5);
    let [before, after] = [-h, h].map(|step| {
        let q = std::array::from_fn(|i| state.q[i] + step * state.v[i]);
        model.positions(0.4 + step, &State::new(q, state.v)).as_ref().concat()
    });
    let slopes: Vec<_> = before.iter().zip(after).map(|(a, b)| (b - a) / (2.0 * h)).collect();
    // The difference is good to (h ω)² / 6, and the fastest drive has ω = 120.
    assert_close("velocities", &model.velocities(0.4, &state).as_ref().concat(), &slopes, 3e-7);
}

#[test]
fn velocities_are_the_rates_of_the_positions() {
    for_each_model!(moves_as_its_positions_do);
}

#[test]
fn a_table_has_the_tips_and_the_hinge_forces_for_the_parameters_of_each_time() {
    pendulum! { params: { u: 0 }; root: l1 { mass: 2, extension: { force: u } } }
    // The bob falls freely for a second, and is then carried at the speed that it has.
    let mut model = Pendulum::default();
    let run = model.simulate(State::default(), 0.0, 2.0);
    let run =
        run.control(&mut model, 1.0, |model, t, _| model.u = -2.0 * G * t.min(1.0)).run().unwrap();
    let table = run.sample(0.8).unwrap().table_with_links(&model).unwrap();
    let names = "t l1.angle l1.extension l1.rate l1.extension_rate u \
        l1.x l1.y l1.vx l1.vy l1.speed l1.hinge_force_x l1.hinge_force_y";
    assert!(table.names().eq(names.split(' ')), "{table:?}");
    for (name, expected) in [
        ("l1.y", [0.0, 0.32, 1.1, 1.5].map(|fall| -1.0 - G * fall)),
        ("l1.vy", [0.0, -0.8 * G, -G, -G]),
        ("l1.speed", [0.0, 0.8 * G, G, G]),
        ("l1.hinge_force_y", [0.0, 0.0, 2.0 * G, 2.0 * G]),
    ] {
        assert_close(name, table.numbers(name).unwrap(), &expected, 1e-9);
    }
    assert_eq!(run.table_with_links(&model).unwrap().rows(), run.times().len());
    let other = run.table_with_links(&Elastic::default()).unwrap_err();
    assert!(other.to_string().contains("another model"), "{other}");
}

#[test]
fn a_crane_s_trolley_is_held_by_its_friction_while_it_hoists() {
    let model = Crane { u: 5.0, ..Crane::default() };
    let hanging = State::at_rest([0.0, 0.0, (-0.1_f64).atan2(0.8)]);
    let run = model.simulate(hanging, 0.0, 5.0).run().unwrap();
    let [x, y] = model.hinge_forces(5.0, &run.last())[0];
    assert_close("the cable's pull", &[x, y, run.last().q[0]], &[0.0, 85.0 * G, 0.0], 1e-10);
}

#[test]
fn a_pipe_of_many_links_has_the_gyroscopic_forces_of_its_fluid() {
    pendulum! {
        params: { u: 0 };
        chain: [l[1..=40] { length: 1, mass: 1, com: 1/2, inertia: 1/12 }];
        for i in 1..=40 { kinetic: u * (l[i].vx * sin(l[i].angle) - l[i].vy * cos(l[i].angle)) }
    }
    let state @ State { q, v } = uneven_state();
    let [still, flowing] = [0.0, 3.0].map(|u| Pendulum { u, ..Pendulum::default() });
    // The term is u Σ θ̇j sin(θi − θj), over j < i.
    let force = |k: usize| {
        let term = |j: usize| f64::from(j.cmp(&k) as i8) * v[j] * (q[k] - q[j]).cos();
        -flowing.u * (0..40).map(term).sum::<f64>()
    };
    let found = still.inverse_dynamics(0.0, &state, &flowing.accelerations(0.0, &state));
    assert_close("forces", &found, &(0..40).map(force).collect::<Vec<_>>(), 1e-10);
}

#[test]
fn a_flow_that_starts_at_once_keeps_the_momenta() {
    pendulum! { gravity: 0; root: l1; kinetic: (1 + sign(t - 1)) * l1.rate }
    let run = Pendulum::default().simulate(State::default(), 0.0, 2.0).run().unwrap();
    assert_close("rate", &run.last().v, &[-2.0], 1e-12);
}
