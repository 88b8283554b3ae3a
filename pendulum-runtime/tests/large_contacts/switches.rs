//! Pulses, kinks and jolts.

use std::f64::consts::{PI, TAU};

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::{assert_close, flat, for_each_method};

const REST: State<f64, 1> = State::new([0.0], [0.0]);

pendulum! {
    /// An oscillator under a train of pulses, and under one from t = 5 on.
    struct Pulsed;
    params: { train: 0, f: 10, level: 0.95, single: 0, width: 1, bell: 0, b: 0 };
    taylor: true;
    gravity: 0;
    root: l1 {
        spring: 1,
        damper: b,
        torque: train * sign(sin(2 * pi * f * t) - level)
            + single * (sign(t - 5) - sign(t - 5 - width)) / 2
            + bell * (1 + sign(exp(-((t - 5) / width)^2) - 0.5)) / 2,
    }
}

/// The response of `q″ + q` at `t` to a unit torque between two times.
fn pulse_response(from: f64, to: f64, t: f64) -> f64 {
    2.0 * (t - from.midpoint(to)).sin() * ((to - from) / 2.0).sin()
}

#[test]
fn every_pulse_of_a_train_counts() {
    for (f, level, expected) in [(10.0, 0.95, -0.467_625_177), (50.0, 0.6, -0.239_792_682)] {
        let run = || Pulsed { train: 1.0, f, level, ..Pulsed::default() }.simulate(REST, 0.0, 20.0);
        assert_close(&run().method(Taylor).run().unwrap().last().q, &[expected], 1e-9);
        for_each_method!(method, 0.005, {
            assert_close(&run().method(method).run().unwrap().last().q, &[expected], 1e-9);
        });
    }
}

#[test]
fn a_pulse_after_a_calm_counts() {
    let model = Pulsed { single: 1.0, b: 0.2, ..Pulsed::default() };
    for_each_method!(method, 0.007, {
        let run = model.simulate(REST, 0.0, 10.0).method(method).run().unwrap();
        assert_close(&run.last().q, &[-0.596_876_269_8], 1e-9);
        let back = model.simulate(run.last(), 10.0, 0.0).method(method).run().unwrap();
        assert_close(&flat(back.last()), &[0.0; 2], 1e-8);
        let mut stepper = model.stepper(REST, 0.0).method(method);
        assert_close(&stepper.advance(&model, 10.0).unwrap().q, &[-0.596_876_269_8], 1e-9);
    });
}

#[test]
fn a_pulse_counts_however_brief() {
    for width in [1e-2, 1e-5, 1e-8] {
        let half = width * 2_f64.ln().sqrt();
        let edged = Pulsed { single: 1.0 / width, width, ..Pulsed::default() };
        let belled = Pulsed { bell: 1.0 / width, width, ..Pulsed::default() };
        for (model, [from, to]) in [(edged, [5.0, 5.0 + width]), (belled, [5.0 - half, 5.0 + half])]
        {
            let end = model.simulate(REST, 0.0, 100.0).run().unwrap().last();
            let expected = pulse_response(from, to, 100.0) / width;
            assert_close(&end.q, &[expected], 1e-8 + 1e-14 / width);
        }
    }
}

pendulum! {
    /// Its support stops at t = 1.
    struct Braked;
    params: { gap: 0 };
    taylor: true;
    gravity: 1;
    pivot: { x: min(t, 1) + gap * sign(t - 2) };
    root: l1
}

#[test]
fn a_support_that_stops_gives_a_jolt() {
    for_each_method!(method, 0.003, {
        let run = Braked::default().simulate(REST, 0.0, 3.0).method(method).track_energy();
        let run = run.run().unwrap();
        assert_close(&flat(run.at(0.999).unwrap()), &[0.0; 2], 1e-12);
        assert_close(&flat(run.at(1.0 + 1e-12).unwrap()), &[0.0, 1.0], 1e-9);
        let State { q: [q], v: [v] } = run.last();
        assert_close(&[0.5 * v * v - q.cos()], &[-0.5], 1e-9);
        let balance = run.energy_balance().unwrap();
        assert_close(&[balance.support_work, balance.residual()], &[0.0; 2], 1e-9);

        let back = Braked::default().simulate(run.last(), 3.0, 0.0).method(method).run().unwrap();
        assert_close(&flat(back.last()), &[0.0; 2], 1e-8);
    });
}

#[test]
fn a_stepper_gives_a_jolt_once_wherever_its_calls_end() {
    let model = Braked::default();
    for calls in [1, 2, 7, 20, 300] {
        let mut stepper = model.stepper(REST, 0.0).method(Taylor);
        for _ in 0..calls {
            stepper.advance(&model, 2.0 / f64::from(calls)).unwrap();
        }
        let State { q: [q], v: [v] } = stepper.state();
        assert_close(&[0.5 * v * v - q.cos()], &[-0.5], 1e-9);
    }
}

#[test]
fn a_support_that_jumps_is_an_error() {
    let failure =
        Braked { gap: 0.05, ..Braked::default() }.simulate(REST, 0.0, 3.0).run().unwrap_err();
    let Error::PositionJump { link: None, distance, t, .. } = failure.cause else {
        panic!("{failure}")
    };
    assert_close(&[distance, t, failure.partial.end_time()], &[0.1, 2.0, 2.0], 1e-9);
}

#[test]
fn a_prescribed_angle_that_stops_throws_the_next_link() {
    pendulum! { struct Whip; gravity: 0; root: arm { angle: min(t, 1) }; children: [l2] }
    // Both turn as one. Then the bob keeps its speed of 2 on a circle of radius 1.
    let run = Whip::default().simulate(State::new([0.0], [1.0]), 0.0, 3.0).run().unwrap();
    assert_close(&flat(run.last()), &[5.0, 2.0], 1e-9);
}

#[test]
fn a_series_passes_the_zeros_of_a_root() {
    pendulum! {
        struct Dragged;
        taylor: true;
        gravity: 1;
        root: l1 { damper: 0.1 * sqrt(l1.vx^2 + l1.vy^2) }
    }
    for (rate, expected) in [(0.1, -0.327_646_109), (0.0, -0.286_866_643)] {
        let run = || Dragged::default().simulate(State::new([1.0], [rate]), 0.0, 30.0);
        assert_close(&run().method(Taylor).run().unwrap().last().q, &[expected], 2e-9);
        assert_close(&run().method(Dop853).run().unwrap().last().q, &[expected], 2e-9);
    }
}

#[test]
fn a_series_passes_the_cut_of_atan2() {
    pendulum! { struct Saw; taylor: true; gravity: 0; root: l1 { torque: atan2(sin(t), cos(t)) } }
    let run = || Saw::default().simulate(REST, 0.0, 10.0);
    let expected = [(10.0 - 4.0 * PI).powi(2) / 2.0];
    assert_close(&run().method(Taylor).run().unwrap().last().v, &expected, 1e-9);
    assert_close(&run().method(Dop853).run().unwrap().last().v, &expected, 1e-9);
}

#[test]
fn a_series_passes_kinks_in_the_state() {
    pendulum! {
        /// Its stiffness is 1 to the left and 4 to the right, in three spellings.
        struct Bilinear;
        taylor: true;
        gravity: 0;
        root: l1 { torque: -min(l1.angle, 0) - 4 * max(l1.angle, 0) };
        root: l2 { torque: -2.5 * l2.angle - 1.5 * abs(l2.angle) };
        root: l3 { torque: -l3.angle * (2.5 + 1.5 * sign(l3.angle)) }
    }
    let start = State::new([0.0; 3], [1.0, 2.0, 0.5]);
    let run = || Bilinear::default().simulate(start, 0.0, 10.0 * 0.75 * TAU);
    assert_close(&flat(run().method(Taylor).run().unwrap().last()), &flat(start), 1e-8);
    for_each_method!(method, 0.004, {
        assert_close(&flat(run().method(method).run().unwrap().last()), &flat(start), 2e-8);
    });
}

pendulum! {
    /// Its support moves at a steady speed, and its length changes at one.
    struct Steered;
    params: { x0: 0, v: 0, t0: 0, l: 1, m: 1, a: 0, g: 1 };
    pivot: { x: x0 + v * (t - t0) + a * (1 - cos(3 * t)) };
    root: l1 { length: l, mass: m }
}

#[test]
fn a_controller_that_makes_a_position_jump_is_shown_the_way() {
    pendulum! { struct Turned; params: { a: 0 }; root: arm { angle: a }; children: [l2] }
    let wave = |t: f64| 0.1 * (1.0 - (3.0 * t).cos());
    let (mut moved, mut hoisted) = (Steered::default(), Steered::default());
    let mut turned = Turned::default();
    let start = || Steered::default().simulate(REST, 0.0, 10.0);
    let failures = [
        start().control(&mut moved, 1e-3, |model, t, _| model.x0 = wave(t)).run(),
        start().control(&mut hoisted, 1e-3, |model, t, _| model.l = 1.0 - wave(t)).run(),
        (Turned::default().simulate(REST, 0.0, 10.0))
            .control(&mut turned, 1e-3, |model, t, _| model.a = wave(t))
            .run(),
    ];
    let expected = [(None, "x0"), (Some("l1"), "l"), (Some("arm"), "a")];
    for (failure, (moves, name)) in failures.into_iter().zip(expected) {
        let cause = failure.unwrap_err().cause;
        let Error::PositionJump { link, parameter, t, .. } = cause else { panic!("{cause}") };
        assert_eq!((link, parameter, t), (moves, Some(name), 1e-3));
        assert!(cause.to_string().contains("in terms of `t`"), "{cause}");
    }

    let run =
        Steered { a: 0.1, g: 9.81, ..Steered::default() }.simulate(REST, 0.0, 10.0).run().unwrap();
    assert_close(&run.last().q, &[1.392_359], 1e-6);
}

#[test]
fn a_controller_may_steer_a_support_along_a_broken_line() {
    let wave = |t: f64| 0.1 * (1.0 - (3.0 * t).cos());
    let mut model = Steered { g: 9.81, ..Steered::default() };
    // The bob is at rest, and the support starts at the speed of the first chord.
    let start = State::new([0.0], [-wave(1e-3) / 1e-3]);
    let run =
        model.simulate(start, 0.0, 10.0).track_energy().control(&mut model, 1e-3, |model, t, _| {
            (model.x0, model.t0, model.v) = (wave(t), t, (wave(t + 1e-3) - wave(t)) / 1e-3);
        });
    let run = run.run().unwrap();
    // The chords are within 1e-7 of the wave.
    assert_close(&run.last().q, &[1.392_359], 2e-6);
    assert_close(&[run.energy_balance().unwrap().residual()], &[0.0], 1e-9);
}

#[test]
fn a_change_of_mass_keeps_the_rates() {
    let (mut model, start) = (Steered { v: 2.0, ..Steered::default() }, State::at_rest([1.0]));
    let run = model.simulate(start, 0.0, crate::runs::PERIOD);
    let run = run.control(&mut model, 0.1, |model, t, _| model.m = 1.0 + t).run().unwrap();
    assert_close(&flat(run.last()), &flat(start), 1e-9);
}

#[test]
fn a_stepper_moves_a_link_only_on_purpose() {
    let mut model = Steered::default();
    let mut stepper = model.stepper(REST, 0.0);
    stepper.advance(&model, 1.0).unwrap();
    model.l = 2.0;
    assert!(matches!(stepper.advance(&model, 1.0), Err(Error::PositionJump { .. })));
    assert_eq!(stepper.time(), 1.0);
    stepper.set_state(State::at_rest([1.0]));
    let end = stepper.advance(&model, crate::runs::PERIOD * 2_f64.sqrt()).unwrap();
    assert_close(&flat(end), &[1.0, 0.0], 1e-8);
}

#[test]
fn a_stiff_model_keeps_its_long_steps_between_switches() {
    pendulum! { gravity: 0; root: l1 { length: 1, mass: 1, damper: 1e6, torque: 1e6 * abs(sin(t)) } }
    let run = Pendulum::default().simulate(REST, 0.0, 10.5 * PI).max_steps(2000).run().unwrap();
    // Integrating once gives v + 1e6 q = 1e6 ∫ |sin t| dt.
    assert_close(&[run.last().q[0] + 1e-6 * run.last().v[0]], &[21.0], 1e-8);
}
