//! Ensembles, against closed forms and against runs of one member.

mod switches;

use std::f64::consts::PI;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

pendulum! { struct Double; root: l1; children: [l2] }

pendulum! {
    /// `θ″ + c θ = drive sin 2t + rectified max(sin 2t, 0)`.
    struct Spring;
    params: { c: 1, drive: 0, rectified: 0 };
    gravity: 0;
    root: l1 { spring: c, torque: drive * sin(2 * t) + rectified * max(sin(2 * t), 0) }
}

pendulum! { struct Hard; scalar: f32; params: { a: 0.5 }; gravity: 0; root: l1 { spring: hard(1, a) } }

fn scattered(count: usize) -> Vec<State<f64, 2>> {
    let value = |i: usize| 3.0 * (i as f64 * 12.9898).sin();
    (0..count)
        .map(|i| State::new([value(4 * i + 1), value(4 * i + 2)], [value(4 * i + 3), 0.0]))
        .collect()
}

#[track_caller]
fn assert_close<const N: usize>(found: State<f64, N>, expected: State<f64, N>, tolerance: f64) {
    let mut pairs = found.q.iter().chain(&found.v).zip(expected.q.iter().chain(&expected.v));
    assert!(pairs.all(|(a, b)| (a - b).abs() <= tolerance), "{found:?}, expected {expected:?}");
}

#[test]
fn any_number_of_members_ends_where_single_runs_do() {
    let model = Double::default();
    for count in [0, 1, 3, 128, 261] {
        let starts = scattered(count);
        let (mut fixed, mut adaptive) = (starts.clone(), starts.clone());
        model.ensemble(&mut fixed).method(Rk4::new(0.01)).threads(1).advance(0.0, 1.005).unwrap();
        let report = model.ensemble(&mut adaptive).tolerance(1e-12).advance(0.0, 1.005).unwrap();
        assert_eq!(report.end_times(), vec![1.005; count]);
        for (i, start) in starts.into_iter().enumerate() {
            let run = || model.simulate(start, 0.0, 1.005);
            // The same steps, so only rounding separates these.
            assert_close(fixed[i], run().method(Rk4::new(0.01)).run().unwrap().last(), 1e-11);
            assert_close(adaptive[i], run().tolerance(1e-14).run().unwrap().last(), 1e-8);
        }
    }
}

#[test]
fn a_time_dependent_model_follows_its_closed_form_in_both_directions() {
    let model = Spring { drive: -3.0, ..Spring::default() };
    let exact = |a: f64, t: f64| {
        State::new([a * t.cos() + (2.0 * t).sin()], [2.0 * (2.0 * t).cos() - a * t.sin()])
    };
    for to in [4.0, -2.0, 1.0] {
        let mut fixed: Vec<_> = (0..70).map(|a| exact(f64::from(a) / 20.0, 1.0)).collect();
        let mut adaptive = fixed.clone();
        model.ensemble(&mut fixed).method(Rk4::new(0.002)).advance(1.0, to).unwrap();
        model.ensemble(&mut adaptive).advance(1.0, to).unwrap();
        for (a, states) in (0..).zip(fixed.into_iter().zip(adaptive)) {
            assert_close(states.0, exact(f64::from(a) / 20.0, to), 1e-9);
            assert_close(states.1, exact(f64::from(a) / 20.0, to), 1e-9);
        }
    }
}

#[test]
fn each_parameter_set_stops_at_its_own_quarter_period() {
    let stiffness: Vec<_> = (0..300).map(|i| f64::from(i) / 10.0).collect();
    for fixed in [false, true] {
        let mut states = vec![State::at_rest([1.0]); 300];
        states[7].q = [-1.0];
        let ensemble = Spring::default().ensemble(&mut states).vary("c", &stiffness);
        let ensemble = if fixed { ensemble.method(Rk4::new(1e-3)) } else { ensemble };
        let report = ensemble.until(|_, s| s.q[0] <= 0.0).advance(0.0, 6.0).unwrap();
        for (i, c) in stiffness.iter().enumerate() {
            let expected = if i == 7 { 0.0 } else { (PI / 2.0 / c.sqrt()).min(6.0) };
            assert!((report.end_times()[i] - expected).abs() < 1e-9, "member {i}");
            assert_eq!((report.stopped()[i], states[i].q[0] <= 0.0), (i > 0, i > 0));
        }
    }
}

#[test]
fn a_reduction_sees_the_start_and_each_step_in_order() {
    let mut states: Vec<_> = (0..100).map(|a| State::at_rest([f64::from(a)])).collect();
    let ensemble = Spring::default().ensemble(&mut states).method(Rk4::new(0.125));
    let ensemble = ensemble.reduce(Vec::new(), |seen, t, state| seen.push((t, state.q[0])));
    let report = ensemble.advance(0.0, 1.0).unwrap();
    for (a, seen) in (0..).zip(report.values()) {
        assert!(seen.iter().map(|point| point.0).eq((0..=8).map(|k| f64::from(k) / 8.0)));
        assert!(seen.iter().all(|(t, q)| (q - f64::from(a) * t.cos()).abs() < 1e-3));
    }
}

#[test]
fn results_depend_on_neither_threads_nor_neighbours() {
    let advance = |mut states: Vec<_>, threads| {
        let ensemble = Double::default().ensemble(&mut states).threads(threads).tolerance(1e-6);
        let ensemble =
            ensemble.until(|_, s| s.q[1].abs() > PI).reduce(0, |steps, _, _| *steps += 1);
        let report = ensemble.advance(0.0, 2.0).unwrap();
        let member = |i: usize| (states[i], report.end_times()[i], report.values()[i]);
        (0..states.len()).map(member).collect::<Vec<_>>()
    };
    let expected = advance(scattered(5000), 1);
    assert_eq!(advance(scattered(5000), 2), expected);
    assert_eq!(advance(scattered(5000), 1000), expected);
    assert_eq!(advance(scattered(5000)[4321..4323].into(), 1), expected[4321..4323]);
}

#[test]
fn members_that_fail_are_reported_and_disturb_no_other() {
    for fixed in [false, true] {
        let advance = |states: &mut [_], masses: &[f64]| {
            let ensemble = Double::default().ensemble(states).vary("m1", masses).max_steps(2000);
            if fixed { ensemble.method(Rk4::new(0.01)) } else { ensemble }.advance(0.0, 1.0)
        };
        let (mut healthy, mut masses) = (scattered(90), [1.0; 90]);
        let mut states = healthy.clone();
        advance(&mut healthy, &masses).unwrap();
        states[1].v[0] = f64::NAN;
        masses[2] = -1.0;
        (states[3], masses[3]) = (State::default(), 0.0);
        states[70].v = [1e6, -1e6];

        let failure = advance(&mut states, &masses).unwrap_err();
        assert_eq!(
            failure.to_string(),
            "member 1 failed (and 3 more): the rate of `l1` is NaN at t = 0"
        );
        let failures = failure.partial.failures();
        assert!(failures.iter().map(|failure| failure.member).eq([1, 2, 3, 70]), "{failures:?}");
        assert!(matches!(failures[1].cause, Error::InvalidParameter { name: "m1", .. }));
        assert!(matches!(failures[2].cause, Error::SingularMassMatrix { .. }), "{failures:?}");
        assert!(states[70].v[0].is_finite() && failure.partial.end_times()[70] < 1.0);
        assert!((0..90).all(|i| [1, 2, 3, 70].contains(&i) || states[i] == healthy[i]));
        let table = failure.partial.table();
        assert_eq!(
            table.text("outcome").unwrap()[..2],
            ["finished", "failed: the rate of `l1` is NaN at t = 0"]
        );
    }
}

#[test]
fn f32_members_keep_to_their_own_hard_limits() {
    for fixed in [false, true] {
        let mut states = [State::new([0.0], [30.0]); 9];
        let mut limits = [1e4; 9];
        limits[4] = 0.5;
        let ensemble = Hard::default().ensemble(&mut states).vary("a", &limits);
        let ensemble = if fixed { ensemble.method(Rk4::new(0.01)) } else { ensemble };
        let failure = ensemble.advance(0.0, 1.0).unwrap_err();
        let Error::MemberFailed { member: 4, count: 1, cause, .. } = &failure.cause else {
            panic!("{failure}")
        };
        assert!(matches!(**cause, Error::SpringLimit { link: "l1", .. }), "{failure}");
        assert!(failure.partial.failures().iter().map(|failure| failure.member).eq([4]));
        // So far from its limit the spring is linear.
        assert!((states[8].q[0] - 30.0 * 1_f32.sin()).abs() < 1e-3, "{states:?}");
    }
}

#[test]
fn senseless_settings_change_no_state() {
    let mut states = scattered(3);
    let model = Double::default();
    let results = [
        model.ensemble(&mut states).threads(0).advance(0.0, 1.0),
        model.ensemble(&mut states).method(Rk4::new(0.0)).advance(0.0, 1.0),
        model.ensemble(&mut states).tolerance(-1.0).advance(0.0, 1.0),
        model.ensemble(&mut states).advance(0.0, f64::NAN),
        model.ensemble(&mut states).vary("m1", &[1.0]).advance(0.0, 1.0),
        model.ensemble(&mut states).vary("mass", &[1.0; 3]).advance(0.0, 1.0),
        Double { g: f64::NAN, ..model }.ensemble(&mut states).advance(0.0, 1.0),
    ];
    let expected = ["threads", "step", "tolerance", "end time", "`vary`", "`mass`", "`g`"];
    for (result, expected) in results.into_iter().zip(expected) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(states, scattered(3));
}

#[test]
fn memory_does_not_grow_with_the_length_of_the_run() {
    let bytes = |to| {
        let mut states = scattered(100);
        let ensemble =
            Double::default().ensemble(&mut states).threads(1).until(|_, s| s.q[1] > 9.0);
        allocation_counter::measure(|| _ = ensemble.advance(0.0, to).unwrap()).bytes_total
    };
    // The first call also sets up what the progress bar shares.
    bytes(0.1);
    assert_eq!(bytes(0.1), bytes(2.0));
}

#[test]
fn a_member_far_from_angle_zero_is_exact_and_changes_no_neighbour() {
    let advance = |mut states: Vec<_>| {
        Double::default().ensemble(&mut states).method(Rk4::new(0.01)).advance(0.0, 0.1).unwrap();
        states
    };
    let mut starts = scattered(9);
    starts[2].q[1] = 3e6;
    let (ends, mut expected) = (advance(starts.clone()), advance(scattered(9)));
    let alone = Double::default().simulate(starts[2], 0.0, 0.1).method(Rk4::new(0.01));
    // Such an angle is itself rounded to 5e-10.
    assert_close(ends[2], alone.run().unwrap().last(), 1e-8);
    expected[2] = ends[2];
    assert_eq!(ends, expected);
}

#[test]
fn a_rectified_drive_keeps_its_phase_on_a_late_clock() {
    // The torque is sin 2t while that is positive, so each half-wave adds 1 to the rate.
    let (from, mut states) = (1e5 * PI, [State::default()]);
    let model = Spring { c: 0.0, rectified: 1.0, ..Spring::default() };
    model.ensemble(&mut states).advance(from, from + PI / 2.0).unwrap();
    assert_close(states[0], State::new([PI / 4.0], [1.0]), 1e-8);
}

#[test]
fn a_member_that_sticks_is_not_told_to_take_more_steps() {
    pendulum! { struct Dry; gravity: 0; root: l1 { spring: 1, torque: -0.1 * sign(l1.rate) } }

    // Each half swing loses 0.2, so the first member sticks at 0.05 after two.
    let mut states = [0.45, 1e6].map(|angle| State::at_rest([angle]));
    let failure = Dry::default().ensemble(&mut states).max_steps(20_000).advance(0.0, 1e6);
    let report = failure.unwrap_err().partial;
    let [stuck, swinging] = report.failures() else { panic!("{report:?}") };
    let at_the_stop = |t: f64| (t - 2.0 * PI).abs() < 1e-2;
    assert!(matches!(stuck.cause, Error::StepUnderflow { t, .. } if at_the_stop(t)), "{stuck:?}");
    assert!(matches!(swinging.cause, Error::StepBudget { .. }), "{swinging:?}");
}

#[test]
fn a_panic_in_one_closure_stops_the_other_threads() {
    const STEPS: u32 = 1_000_000;
    let mut states = vec![State::at_rest([1.0]); 256];
    states[0].v = [100.0];
    let calls = AtomicUsize::new(0);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let ensemble =
            Spring::default().ensemble(&mut states).method(Rk4::new(1.0 / f64::from(STEPS)));
        let condition = |_, state: &State<f64, 1>| {
            calls.fetch_add(1, Ordering::Relaxed);
            if state.v[0] > 99.0 { resume_unwind(Box::new("in the closure")) } else { false }
        };
        ensemble.threads(2).until(condition).advance(0.0, 1.0).is_ok()
    }));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"in the closure"));
    // The other thread's first batch alone is many times this.
    assert!(calls.into_inner() < 8 * STEPS as usize);
}
