use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::models::*;
use crate::{assert_close, flat, for_each_method};

/// A unit inertia under the constant torque `u` for the time `t`.
fn pushed(State { q: [q], v: [v] }: State<f64, 1>, u: f64, t: f64) -> State<f64, 1> {
    State::new([q + t * (v + 0.5 * u * t)], [v + u * t])
}

#[test]
fn feedback_is_held_between_samples_that_no_step_straddles() {
    let law = |s: &State<f64, 1>| -2.0 * s.q[0] - s.v[0];
    for sign in [1.0, -1.0] {
        for_each_method!(method, 0.03, {
            let (mut model, mut calls) = (One { g: 0.0, ..One::default() }, Vec::new());
            let run = model.simulate(RELEASED, 0.0, 2.05 * sign).method(method);
            let run = run.control(&mut model, 0.1, |model, t, state| {
                model.u = law(state);
                calls.push(t);
            });
            let run = run.run().unwrap();
            assert!(calls.iter().copied().eq((0..=20).map(|k| f64::from(k) * 0.1 * sign)));
            let mut state = RELEASED;
            for t in calls {
                assert!(run.times().contains(&t));
                let between = run.at(t + 0.04 * sign).unwrap();
                assert_close(&flat(between), &flat(pushed(state, law(&state), 0.04 * sign)), 1e-11);
                state = pushed(state, law(&state), 0.1 * sign);
            }
        });
    }
}

#[test]
fn a_parameter_follows_a_recorded_series_into_the_table() {
    let series = [1.0, -2.0, -2.0, 0.5];
    let (mut model, mut values) = (One { g: 0.0, ..One::default() }, series.iter());
    let run = model.simulate(RELEASED, 0.0, 1.0);
    let run = run.control(&mut model, 0.25, |model, _, _| model.u = *values.next().unwrap());
    let run = run.run().unwrap();
    let expected = series.iter().fold(RELEASED, |state, &u| pushed(state, u, 0.25));
    assert_close(&flat(run.last()), &flat(expected), 1e-13);

    let index = model.parameter_names().iter().position(|&name| name == "u").unwrap();
    assert_eq!(run.parameters_at(0.3).unwrap()[index], -2.0);
    let table = run.sample(0.25).unwrap().table();
    assert!(table.names().eq(["t", "l1.angle", "l1.rate", "u"]));
    assert_eq!(table.numbers("u").unwrap(), [1.0, -2.0, -2.0, 0.5, 0.5]);
}

#[test]
fn stiffening_a_spring_counts_as_work() {
    let mut model = oscillator();
    let run = model.simulate(RELEASED, 0.0, 2.0).track_energy();
    let run = run.control(&mut model, 1.0, |model, t, _| model.c = 1.0 + 3.0 * t).run().unwrap();
    let balance = run.energy_balance().unwrap();
    let expected = [1.5 * 1_f64.cos().powi(2), 0.0];
    assert_close(&[balance.parameter_work, balance.residual()], &expected, 1e-9);
}

#[test]
fn a_controller_that_sets_nonsense_ends_the_run_there() {
    let mut model = One::default();
    let run = model.simulate(RELEASED, 0.0, 2.0);
    let failure = run.control(&mut model, 0.5, |model, t, _| model.u = (0.7 - t).sqrt()).run();
    let failure = failure.unwrap_err();
    assert!(matches!(failure.cause, Error::InvalidParameter { name: "u", .. }), "{failure}");
    assert_eq!(failure.partial.end_time(), 1.0);

    for period in [0.0, -1.0, f64::NAN, 1e-300] {
        let run =
            One::default().simulate(RELEASED, 0.0, 2.0).control(&mut model, period, |_, _, _| {});
        assert!(matches!(run.run().unwrap_err().cause, Error::InvalidSetting { .. }));
    }
}

#[test]
fn each_row_holds_the_input_of_its_own_sample() {
    let mut model = One::default();
    let run = model.simulate(RELEASED, 0.0, 3.0);
    let run =
        run.control(&mut model, 0.01, |model, t, _| model.u = (100.0 * t).round()).run().unwrap();
    let table = run.sample(0.03).unwrap().table();
    let expected: Vec<_> = (0..100).map(|row| f64::from(3 * row)).collect();
    assert_eq!(table.numbers("u").unwrap()[..100], expected);
    let index = model.parameter_names().iter().position(|&name| name == "u").unwrap();
    assert_eq!(run.parameters_at(0.35).unwrap()[index], 35.0);
}
