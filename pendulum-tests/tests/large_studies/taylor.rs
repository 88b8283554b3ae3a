//! The Taylor method, on the recurrences that the macro emits.

use std::f64::consts::PI;

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::{assert_close, models, uneven_state};

pendulum! { struct Dual; taylor: true; params: { g: 9.8 }; root: l1; children: [l2, l3] }
pendulum! { struct Simple; taylor: true; gravity: 1; root: l1 }

fn flat<const N: usize>(state: State<f64, N>) -> Vec<f64> {
    [state.q, state.v].concat()
}

/// A Taylor method with 22 digits gave the expected values.
#[test]
fn the_dual_double_pendulum_follows_its_reference() {
    let start = State::new([PI; 3], [-0.1, 0.0, 0.1]);
    let run = Dual::default().simulate(start, 0.0, 3.0).tolerance(1e-14).run().unwrap();
    let middle = [
        1.905_942_871_049,
        4.336_652_970_986,
        4.591_717_002_696,
        -3.017_745_424_385,
        2.405_963_055_348,
        2.978_737_924_048,
    ];
    let end = [
        -4.383_946_439_402,
        4.467_983_776_307,
        16.967_921_554_134,
        -2.368_284_939_762,
        -3.969_774_729_436,
        5.525_267_309_664,
    ];
    assert_close("t = 1", &flat(run.at(1.0).unwrap()), &middle, 1e-12);
    assert_close("t = 3", &flat(run.last()), &end, 1e-11);
    // DOP853 takes some 400 steps here, so this shows which method is the default.
    assert!(run.statistics().steps < 120, "{:?}", run.statistics());
}

#[test]
fn two_crossings_within_one_step_are_found_in_both_directions() {
    for direction in [1.0, -1.0] {
        let simulation = Simple::default().simulate(State::at_rest([1.0]), 0.0, 7.0 * direction);
        let run = simulation.event(|_, s| s.q[0] - 0.9999).run().unwrap();
        let times: Vec<_> = run.events().iter().map(|hit| hit.t * direction).collect();
        assert_close("events", &times, &[0.015_416_92, 6.684_558_74, 6.715_392_59], 1e-7 / 6.7);
    }
}

fn agrees_with_dop853<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let simulation = || model.simulate(uneven_state(), 0.2, 1.2).tolerance(1e-13);
    let (series, explicit) =
        (simulation().method(Taylor).run().unwrap(), simulation().method(Dop853).run().unwrap());
    assert_close("end", &flat(series.last()), &flat(explicit.last()), 1e-10);
}

#[test]
fn every_smooth_function_and_load_has_its_recurrence() {
    pendulum! {
        taylor: true;
        params: { w: 1.3 };
        angles: relative;
        pivot: { x: 0.1 * sin(3 * t), y: t^2 };
        cart: { mass: 2, spring: hard(3, 4), damper: 0.1 };
        root: rod { angle: atan(t), com: 0.4, inertia: 0.1 };
        chain: [
            a { spring: soft(2, 1), torque: asin(a.bend / 9) - acos(t / 3) + sinh(a.rate / 9) / cosh(b.x) },
            b { drag: 0.1 * sqrt(1 + b.vx^2), torque: (2 + cos(b.angle))^w + 2^t - tanh(b.bend_rate) },
        ];
        potential: exp(-b.y^2) + ln(3 + a.x^2) + atan2(a.x, 9 + b.y) + (3 + sin(a.angle))^cos(b.bend);
        follower: { on: b, force: 2, tracking: 0.5, skew: 0.1, offset: 0.1 };
    }
    agrees_with_dop853(&Pendulum::default());
}

#[test]
fn a_long_chain_is_right_even_with_a_very_light_bob() {
    pendulum! { taylor: true; chain: [l[1..=12]] }
    agrees_with_dop853(&Pendulum::default());
    agrees_with_dop853(&Pendulum { m12: 1e-4, ..Pendulum::default() });
}

#[test]
fn an_equilibrium_and_a_fast_oscillator_neither_stall_nor_overflow() {
    pendulum! { taylor: true; scalar: f32; gravity: 0; root: l1 { spring: 1e12 } }
    let run = Simple::default().simulate(State::default(), 0.0, 1e9).run().unwrap();
    assert!(run.last() == State::default() && run.statistics().steps < 20);
    let run = Pendulum::default().simulate(State::at_rest([1.0]), 0.0, 1e-5).run().unwrap();
    assert!((run.last().q[0] - 10_f32.cos()).abs() < 1e-4, "{:?}", run.last());
}

#[test]
fn failures_are_typed() {
    pendulum! { taylor: true; gravity: 0; root: l1 { torque: l1.rate^2 } }
    // The rate is 1 / (1 − t).
    let failure =
        Pendulum::default().simulate(State::new([0.0], [1.0]), 0.0, 2.0).run().unwrap_err();
    assert!(
        matches!(failure.cause, Error::StepUnderflow { t, .. } if (t - 1.0).abs() < 1e-8),
        "{failure}"
    );
    let failure = models::Ziegler::default()
        .simulate(uneven_state(), 0.0, 1.0)
        .method(Taylor)
        .run()
        .unwrap_err();
    assert!(failure.to_string().contains("`taylor: true`"), "{failure}");
}

#[test]
fn a_stepper_advances_without_allocating() {
    let model = Simple::default();
    let mut stepper = model.stepper(State::at_rest([1.0]), 0.0);
    let counted = allocation_counter::measure(|| drop(stepper.advance(&model, 1.0)));
    assert_eq!(counted.count_total, 0);
    assert_close("state", &flat(stepper.state()), &[0.600_085_366_128, -0.754_963_713_953], 1e-9);
}
