//! Records that invite a false minimum, false errors, or a false alarm.

use std::f64::consts::TAU;

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::{Single, assert_recovers, edited, motion, noisy};

pendulum! { struct Dry; params: { mu: 0.2, b: 0.05 }; root: l1 { friction: mu, damper: b } }

#[test]
fn a_long_rest_does_not_pin_the_last_swing_on_the_wrong_side() {
    let exact = motion(&Dry::default(), State::at_rest([1.0]), 60.0, 0.02);
    for (seed, mu) in (0..6).zip([0.1, 1.0].into_iter().cycle()) {
        let table = noisy(&exact, &[("l1.angle", 0.005)], seed);
        let start = Dry { mu, b: 0.1, l1: 1.2, ..Dry::default() };
        let fit = start.fit(&table, &["mu", "b", "l1"]).run().unwrap();
        assert_recovers(&fit, &[0.2, 0.05, 1.0], 0.02);
    }
}

#[test]
fn an_encoder_at_rest_gives_one_sample() {
    let exact = motion(&Dry::default(), State::at_rest([0.554]), 60.0, 0.01);
    for count in [TAU / 1024.0, TAU / 4096.0] {
        let table = edited(&noisy(&exact, &[("l1.angle", 0.0)], 0), |name, _, x| {
            if name == "t" { x } else { (x / count).round() * count }
        });
        let fit = Dry::default().fit(&table, &["mu", "b", "l1"]).run().unwrap();
        assert_recovers(&fit, &[0.2, 0.05, 1.0], 0.02);
    }
}

#[test]
fn samples_may_come_in_bursts() {
    let exact = motion(&Single::default(), State::at_rest([0.5]), 30.0, 0.001);
    for (seed, (length, period)) in (3..).zip([(5, 100), (3, 100), (10, 300), (50, 500)]) {
        let table = edited(&noisy(&exact, &[("l1.angle", 0.003)], seed), |name, row, x| {
            if name == "t" || row % period < length { x } else { f64::NAN }
        });
        let start = Single { l1: 1.1, b: 0.1, ..Single::default() };
        assert_recovers(&start.fit(&table, &["l1", "b"]).run().unwrap(), &[1.0, 0.05], 0.01);
    }
}

#[test]
fn a_false_minimum_of_a_driving_frequency_is_no_answer() {
    pendulum! { params: { f: 1, w: 2, b: 0.3 }; root: l1 { torque: f * sin(w * t), damper: b } }
    let exact = motion(&Pendulum::default(), State::default(), 100.0, 0.02);
    let table = noisy(&exact, &[("l1.angle", 0.005)], 1);
    for w in [2.02, 2.1, 2.4] {
        match (Pendulum { w, ..Pendulum::default() }).fit(&table, &["f", "w", "l1", "b"]).run() {
            Ok(fit) => assert_recovers(&fit, &[1.0, 2.0, 1.0, 0.3], 0.02),
            Err(failure) => assert!(w > 2.05 && failure.partial.rms() > 0.01, "{failure}"),
        }
    }
}

#[test]
fn a_small_record_of_another_rig_is_noticed() {
    let record = |l1, amplitude| {
        let rig = Single { l1, ..Single::default() };
        noisy(&motion(&rig, State::at_rest([amplitude]), 20.0, 0.02), &[("l1.angle", 0.003)], 1)
    };
    let (own, other) = (record(1.0, 1.5), record(0.5, 0.2));
    let failure = Single::default().fit(&own, &["l1", "b"]).record(&other).run().unwrap_err();
    assert!(matches!(failure.cause, Error::PoorFit { .. } | Error::BrokenFit { .. }), "{failure}");
}

#[test]
fn loud_white_noise_is_no_misfit() {
    let exact = motion(&Single::default(), State::at_rest([0.3]), 60.0, 0.01);
    for columns in [&[("l1.angle", 0.003), ("l1.rate", 3.0)][..], &[("l1.angle", 0.3)]] {
        let table = noisy(&exact, columns, 1);
        let fit = Single { l1: 1.02, ..Single::default() }.fit(&table, &["l1"]).run().unwrap();
        assert_recovers(&fit, &[1.0], 0.01);
        assert!(!fit.to_string().contains("not white"), "{fit}");
    }
}

#[test]
fn a_restitution_may_start_at_zero() {
    pendulum! { params: { e: 0.8 }; root: l1 { damper: 0.02, stops: { min: 0.2, restitution: e } } }
    let exact = motion(&Pendulum::default(), State::at_rest([1.0]), 6.0, 0.02);
    let table = noisy(&exact, &[("l1.angle", 0.005)], 0);
    let start = Pendulum { e: 0.0, l1: 1.2, ..Pendulum::default() };
    assert_recovers(&start.fit(&table, &["e", "l1"]).run().unwrap(), &[0.8, 1.0], 0.01);
}
