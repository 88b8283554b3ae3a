//! Events that change the state.

use pendulum_runtime::prelude::*;
use pendulum_runtime::{Error, Interrupted};

use crate::models::*;
use crate::{assert_close, flat, for_each_method};

pendulum! { struct Twins; gravity: 1; root: l1; root: l2 }

#[test]
fn all_events_of_one_instant_are_reported() {
    let start = || Twins::default().simulate(State::at_rest([1.0; 2]), 0.0, 3.0);
    let wall = |i: usize| move |_: f64, state: &State<f64, 2>| state.q[i] - 0.2;
    let run = start().stop_when(Direction::Falling, wall(0)).stop_when(Direction::Falling, wall(1));
    let times: Vec<_> = run.run().unwrap().events().iter().map(|hit| hit.t).collect();
    assert_close(&times, &[1.464_871_255; 2], 1e-9);

    let run = start().reset_when(Direction::Falling, wall(0), |_, state| state.v[0] *= -1.0);
    let run = run.reset_when(Direction::Either, wall(1), |_, state| state.v[1] *= -1.0);
    let run = run.run().unwrap();
    assert_eq!(run.events().len(), 2);
    assert_close(&run.last().q, &[0.997_923_663; 2], 1e-9);
}

#[test]
fn resets_that_pile_up_are_an_error() {
    for (direction, e) in
        [(Direction::Falling, 0.5), (Direction::Either, 0.5), (Direction::Falling, 0.0)]
    {
        for_each_method!(method, 0.005, {
            let run = One::default().simulate(RELEASED, 0.0, 20.0).method(method).track_energy();
            let run =
                run.reset_when(direction, |_, state| state.q[0] - 0.2, |_, state| state.v[0] *= -e);
            let Interrupted { cause, partial, .. } = run.run().unwrap_err();
            assert!(matches!(cause, Error::PileUp { .. }), "{cause}");
            let end = if e == 0.0 { 1.464_871_255 } else { 7.830_177 };
            assert_close(&[partial.end_time()], &[end], 1e-5);
            assert!(partial.states().iter().all(|state| state.q[0] > 0.2 - 1e-12));
            let balance = partial.energy_balance().unwrap();
            let lost = 1_f64.cos() - 0.2_f64.cos();
            assert_close(&[balance.reset_work, balance.residual()], &[lost, 0.0], 1e-9);
        });
    }
}

#[test]
fn a_reset_keeps_the_clock_of_the_controller() {
    let (mut model, mut calls) = (One { g: 0.0, ..One::default() }, Vec::new());
    let run = model.simulate(State::new([0.0], [1.0]), 0.0, 1.0);
    let run =
        run.reset_when(Direction::Rising, |_, state| state.q[0] - 0.3, |_, state| state.q[0] = 0.0);
    let run = run.control(&mut model, 0.25, |_, t, _| calls.push(t)).run().unwrap();
    assert_eq!(calls, [0.0, 0.25, 0.5, 0.75]);
    let angles: Vec<_> =
        run.sample(0.25).unwrap().states().iter().map(|state| state.q[0]).collect();
    assert_close(&angles, &[0.0, 0.25, 0.2, 0.15, 0.1], 1e-12);
    assert_close(&flat(run.at(0.29).unwrap()), &[0.29, 1.0], 1e-12);
}

#[test]
fn a_kick_that_lets_the_motion_pass_comes_once_at_each_crossing() {
    let run = oscillator().simulate(RELEASED, 0.0, 10.0 * std::f64::consts::PI);
    let kick = |_: f64, state: &mut State<f64, 1>| state.v[0] += 0.1 * state.v[0].signum();
    let run = run.reset_when(Direction::Either, |_, state| state.q[0], kick).run().unwrap();
    assert_eq!(run.events().len(), 10);
    assert_close(&flat(run.last()), &[2.0, 0.0], 1e-8);
}

#[test]
fn a_reset_to_nonsense_ends_the_run_before_it() {
    let run = One::default().simulate(RELEASED, 0.0, 3.0);
    let run = run.reset_when(Direction::Rising, |t, _| t - 1.0, |_, state| state.v[0] = f64::NAN);
    let failure = run.run().unwrap_err();
    assert!(failure.to_string().contains("l1"), "{failure}");
    assert_close(&[failure.partial.end_time()], &[1.0], 1e-12);
    assert!(failure.partial.last().v[0].is_finite());
}

#[test]
fn a_noisy_event_takes_few_calls() {
    let (mut calls, mut random) = (0, fastrand::Rng::with_seed(1));
    let run = One::default().simulate(RELEASED, 0.0, 1.0).event(|_, state| {
        calls += 1;
        state.q[0] - 0.8 + 1e-3 * (2.0 * random.f64() - 1.0)
    });
    let run = run.run().unwrap();
    assert!(!run.events().is_empty());
    assert!(run.events().iter().all(|hit| (hit.state.q[0] - 0.8).abs() < 1.001e-3));
    assert!(calls < 100_000, "{calls}");
}
