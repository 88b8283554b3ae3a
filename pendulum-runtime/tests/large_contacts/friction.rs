//! Dry friction at the joints.

use std::f64::consts::PI;

use pendulum_runtime::Error;
use pendulum_runtime::integrate::Trajectory;
use pendulum_runtime::prelude::*;

use crate::runs::RELEASED;
use crate::{assert_close, flat, for_each_method};

pendulum! {
    /// `θ″ + c θ = u + ramp t`, with dry friction.
    struct Rubbing;
    params: { c: 1, f: 0.09, u: 0, ramp: 0 };
    taylor: true;
    gravity: 0;
    root: l1 { spring: c, friction: f, torque: u + ramp * t }
}

#[test]
fn an_oscillator_loses_a_fixed_amplitude_in_each_swing_and_then_sticks() {
    let run = || Rubbing::default().simulate(RELEASED, 0.0, 1000.0).track_energy();
    let check = |run: Trajectory<f64, 1>| {
        assert_close(&run.at(3.0 * PI).unwrap().q, &[-0.46], 1e-8);
        assert!(run.at(6.0 * PI - 1e-5).unwrap().v[0] > 0.0);
        let stuck = run.at(6.0 * PI + 1e-5).unwrap();
        assert_close(&stuck.q, &[-0.08], 1e-8);
        assert_eq!([stuck, run.last()], [State::at_rest(stuck.q); 2]);
        // It slides 1.82 + 1.46 + 1.10 + 0.74 + 0.38 + 0.02.
        let balance = run.energy_balance().unwrap();
        assert_close(&[balance.load_work, balance.residual()], &[-0.09 * 5.52, 0.0], 1e-8);
    };
    check(run().method(Taylor).run().unwrap());
    for_each_method!(method, 0.01, { check(run().method(method).run().unwrap()) });
}

#[test]
fn a_link_that_friction_holds_does_not_creep() {
    pendulum! { struct Held; taylor: true; root: l1 { length: 0.3, mass: 0.6, friction: 0.5 } }
    let (model, start) = (Held::default(), State::at_rest([0.2]));
    assert_eq!(model.simulate(start, 0.0, 60.0).method(Taylor).run().unwrap().last(), start);
    for_each_method!(method, 0.005, {
        assert_eq!(model.simulate(start, 0.0, 60.0).method(method).run().unwrap().last(), start);
        assert_eq!(model.stepper(start, 0.0).method(method).advance(&model, 60.0).unwrap(), start);
    });
}

#[test]
fn a_joint_breaks_away_when_the_load_reaches_the_friction() {
    for side in [1.0, -1.0] {
        let model = Rubbing { c: 0.0, f: 2.0, u: 0.0, ramp: side, ..Rubbing::default() };
        for_each_method!(method, 0.3, {
            let run = model.simulate(State::at_rest([0.0]), 0.0, 5.0).method(method).run().unwrap();
            assert_eq!(run.at(2.0 - 1e-9).unwrap(), State::at_rest([0.0]));
            assert_close(&flat(run.last()), &[side * 27.0 / 6.0, side * 4.5], 1e-9);
        });
    }
}

#[test]
fn a_controller_breaks_a_joint_away_and_lets_it_stick() {
    let mut model = Rubbing { c: 0.0, f: 1.0, u: 0.0, ramp: 0.0, ..Rubbing::default() };
    let run = model.simulate(State::at_rest([0.0]), 0.0, 5.0);
    let mut torques = [1.0, 3.0, 0.0, 0.0, -1.0].into_iter();
    let run = run.control(&mut model, 1.0, |model, _, _| model.u = torques.next().unwrap());
    let run = run.run().unwrap();
    assert_eq!(run.at(1.0).unwrap(), State::at_rest([0.0]));
    assert_close(&flat(run.last()), &[3.0, 0.0], 1e-10);
}

#[test]
fn coupled_joints_stick_and_slip_together() {
    pendulum! {
        struct Chain;
        params: { u: 0 };
        gravity: 0;
        angles: relative;
        root: l1 { friction: 1, torque: u };
        children: [l2 { friction: 2 }]
    }
    // The mass matrix is [[5, 2], [2, 1]]. As one body, the links need 2/5 (u − 1) at the second hinge.
    let h = 1e-4;
    for (u, expected) in [(0.99, [0.0, 0.0]), (5.9, [0.98, 0.0]), (7.0, [2.0, -2.0])] {
        let run = Chain { u, ..Chain::default() }
            .simulate(State::at_rest([0.0; 2]), 0.0, h)
            .run()
            .unwrap();
        assert_close(&run.last().v.map(|v| v / h), &expected, 1e-9);
    }
}

#[test]
fn a_cart_sticks_until_the_swing_pulls_it_free() {
    pendulum! {
        struct Crane;
        params: { f: 0 };
        gravity: 1;
        cart: { mass: 1, friction: f };
        root: l1
    }
    // From the horizontal, the rod pulls sideways with 3 sin θ cos θ, which is 1.5 at most.
    let start = State::at_rest([0.0, PI / 2.0]);
    let held = Crane { f: 1.501, ..Crane::default() }.simulate(start, 0.0, 20.0).run().unwrap();
    assert!(held.states().iter().all(|state| state.q[0] == 0.0));

    let run = Crane { f: 1.2, ..Crane::default() }.simulate(start, 0.0, 1.5).run().unwrap();
    let last_at_rest = run.states().iter().rfind(|state| state.q[0] == 0.0).unwrap();
    assert_close(&[1.5 * (2.0 * last_at_rest.q[1]).sin()], &[1.2], 1e-9);
}

#[test]
fn a_link_sticks_to_a_driven_parent_which_does_the_work() {
    pendulum! {
        struct Carried;
        gravity: 1;
        root: arm { angle: 0.3 * sin(t) };
        children: [l2 { friction: 50 }]
    }
    let model = Carried::default();
    for_each_method!(method, 0.01, {
        let run = model.simulate(State::new([0.4], [0.3]), 0.0, 10.0).method(method);
        let run = run.track_energy().run().unwrap();
        assert_close(&flat(run.last()), &[0.4 + 0.3 * 10_f64.sin(), 0.3 * 10_f64.cos()], 1e-12);
        let balance = run.energy_balance().unwrap();
        assert_close(&[balance.load_work, balance.residual()], &[0.0; 2], 1e-8);
    });
}

#[test]
fn the_hinge_of_a_link_that_sticks_bears_its_weight() {
    pendulum! { struct Arm; gravity: 10; root: l1 { mass: 2, friction: 50 } }
    let forces = Arm::default().hinge_forces(0.0, &State::at_rest([1.0]));
    assert_close(&forces[0], &[0.0, 20.0], 1e-12);
}

#[test]
fn friction_may_depend_on_the_state_and_the_time() {
    pendulum! {
        struct Brake;
        gravity: 0;
        root: l1 { friction: 1 + abs(l1.rate) };
        root: l2 { friction: max(2 - t, 0), torque: 1 }
    }
    let run = Brake::default().simulate(State::new([0.0; 2], [1.0, 0.0]), 0.0, 3.0).run().unwrap();
    // The first stops at t = ln 2. The second starts at t = 1, and is free from t = 2.
    let expected = [1.0 - 2_f64.ln(), 1.0 / 6.0 + 1.0, 0.0, 1.5];
    assert_close(&flat(run.last()), &expected, 1e-9);
}

#[test]
fn friction_below_zero_and_a_backward_run_are_errors() {
    pendulum! { struct Worn; gravity: 0; root: l1 { friction: 1 - t } }
    let failure = Worn::default().simulate(RELEASED, 0.0, 2.0).run().unwrap_err();
    assert!(
        matches!(failure.cause, Error::InvalidProperty { property: "friction", .. }),
        "{failure}"
    );
    assert_close(&[failure.partial.end_time()], &[1.0], 1e-6);

    let negative = Rubbing { f: -1.0, ..Rubbing::default() }.simulate(RELEASED, 0.0, 1.0).run();
    assert!(matches!(negative.unwrap_err().cause, Error::InvalidParameter { name: "f", .. }));
    let backward = Rubbing::default().simulate(RELEASED, 0.0, -1.0).run().unwrap_err();
    assert!(backward.to_string().contains("backward"), "{backward}");
}

#[test]
fn a_narrow_stribeck_peak_is_not_stepped_over() {
    pendulum! {
        struct Coasting;
        params: { width: 0.05 };
        taylor: true;
        gravity: 0;
        root: l1 { friction: 0.2 + 0.1 * exp(-(l1.bend_rate / width)^2) }
    }
    for (width, rate) in [(0.05, 1.0), (0.05, 3.0), (0.05, 7.8), (0.01, 3.1), (1e-3, 5.0_f64)] {
        // It slides for ∫ v dv / f(v).
        let expected = 2.5 * (rate * rate - width * width * 1.5_f64.ln());
        let model = Coasting { width, ..Coasting::default() };
        let run = || model.simulate(State::new([0.0], [rate]), 0.0, 60.0);
        for run in [run().run(), run().method(Auto).run(), run().method(Radau).run()] {
            assert_close(&run.unwrap().last().q, &[expected], 1e-8);
        }
    }
}

#[test]
fn a_joint_breaks_away_in_single_precision_however_often_its_load_is_set() {
    pendulum! {
        scalar: f32;
        params: { u: 0 };
        gravity: 0;
        root: wheel { com: 0, inertia: 1 };
        root: l1 { friction: 1, torque: u };
    }
    for (u, calls, spin) in [(2.0, 1000_u16, 300.0), (1.05, 10_000, 0.0), (1.005, 1000, 0.0)] {
        let mut model = Pendulum::default();
        let mut stepper =
            model.stepper(State::new([0.0; 2], [spin, 0.0]), 0.0).method(Rk4::new(1.0));
        for call in 0..calls {
            model.u = u + 1e-6 * f32::from(call % 2);
            stepper.advance(&model, 1.0 / f32::from(calls)).unwrap();
        }
        assert_close(&[f64::from(stepper.state().v[1] / (u - 1.0))], &[1.0], 1e-3);
    }
}

#[test]
fn a_chain_with_no_friction_swings_as_a_smooth_one() {
    pendulum! { struct Oiled; params: { f: 0 }; chain: [l[1..=8] { length: 0.1, mass: 0.1, friction: f }] }
    pendulum! { struct Smooth; chain: [l[1..=8] { length: 0.1, mass: 0.1 }] }
    for tenths in 1..=30 {
        let start = State::at_rest([0.1 * f64::from(tenths); 8]);
        let end = Oiled::default().simulate(start, 0.0, 0.2).run().unwrap().last();
        assert_close(
            &end.q,
            &Smooth::default().simulate(start, 0.0, 0.2).run().unwrap().last().q,
            1e-7,
        );
    }
}

#[test]
fn friction_that_grows_as_soon_as_it_slides_is_an_error() {
    pendulum! { gravity: 0; root: l1 { friction: 1 + 0.5 * sign(l1.rate), torque: t } }
    for_each_method!(method, 0.01, {
        let run = Pendulum::default().simulate(State::default(), 0.0, 2.0).max_steps(1000);
        let cause = run.method(method).run().unwrap_err().cause;
        assert!(
            matches!(cause, Error::StepUnderflow { t, .. } if (t - 1.0).abs() < 0.02),
            "{cause}"
        );
    });
}
