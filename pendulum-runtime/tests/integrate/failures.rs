use pendulum_runtime::Error;
use pendulum_runtime::integrate::Simulation;
use pendulum_runtime::prelude::*;

use crate::models::*;
use crate::{assert_close, flat, for_each_method};

#[test]
fn a_start_that_is_not_finite_is_named() {
    let start = State::new([0.0; 2], [0.0, f64::NAN]);
    let failure = Double::default().simulate(start, 2.0, 3.0).run().unwrap_err();
    assert_eq!(failure.to_string(), "the rate of `l2` is NaN at t = 2");
    assert!(failure.partial.times().is_empty() && failure.partial.at(2.0).is_err());
    assert_eq!(failure.partial.table().rows(), 0);
}

#[test]
fn senseless_settings_are_refused() {
    let run = || One::default().simulate(RELEASED, 0.0, 1.0);
    let mut results = vec![
        run().tolerance(1e-17).run(),
        run().tolerance(1.0).run(),
        One::default().simulate(RELEASED, f64::NAN, 1.0).run(),
        One::default().simulate(RELEASED, 0.0, f64::INFINITY).run(),
        One::default().simulate(RELEASED, 1e20, 2e20).method(Rk4::new(0.1)).run(),
    ];
    for bad in [0.0, -0.1, f64::NAN] {
        results.extend(
            [run().tolerance(bad), run().first_step(bad), run().max_step(bad)].map(Simulation::run),
        );
        results.push(run().method(Rk4::new(bad)).run());
        results.push(run().method(GaussLegendre::new(bad)).run());
    }
    for result in results {
        let failure = result.unwrap_err();
        assert!(matches!(failure.cause, Error::InvalidSetting { .. }), "{failure}");
    }
}

#[test]
fn a_spent_budget_keeps_the_run_so_far() {
    for_each_method!(method, 1e-3, {
        let run = forced().simulate(forced_motion(0.0), 0.0, 100.0).method(method).max_steps(7);
        let failure = run.run().unwrap_err();
        let t = failure.partial.end_time();
        assert!(
            matches!(failure.cause, Error::StepBudget { steps: 7, reached, .. } if reached == t)
        );
        assert_eq!(failure.partial.times().len(), 8);
        assert_close(
            &flat(failure.partial.at(0.9 * t).unwrap()),
            &flat(forced_motion(0.9 * t)),
            1e-9,
        );
    });
}

#[test]
fn a_singular_mass_matrix_is_named_at_the_start_and_on_the_way() {
    let model = Double { m1: 0.0, ..Double::default() };
    let failure = model.simulate(State::default(), 0.0, 1.0).run().unwrap_err();
    assert!(matches!(failure.cause, Error::SingularMassMatrix { t: 0.0, .. }), "{failure}");

    // Two massless rods leave the bob in free fall, from y = −2 cos 1 until they are straight.
    let expected = (4.0 * (1.0 - 1_f64.cos()) / model.g).sqrt();
    let run = || model.simulate(State::at_rest([1.0, -1.0]), 0.0, 1.0);
    for failure in [run().run().unwrap_err(), run().method(Radau).run().unwrap_err()] {
        let Error::SingularMassMatrix { t, .. } = failure.cause else { panic!("{failure}") };
        assert_close(&[t, failure.partial.end_time()], &[expected; 2], 1e-7);
    }
}

#[test]
fn no_method_steps_over_a_hard_springs_limit() {
    let failure = Hard::default().simulate(RELEASED, 0.0, 1.0).run().unwrap_err();
    assert!(matches!(failure.cause, Error::SpringLimit { link: "l1", t: 0.0, .. }), "{failure}");
    for_each_method!(method, 0.003, {
        // The barrier grows only as a logarithm: this bob would turn within e⁻⁴⁰⁰⁰ of it.
        let run = Hard::default().simulate(State::new([0.0], [30.0]), 0.0, 1.0).method(method);
        let failure = run.run().unwrap_err();
        let Error::SpringLimit { t, .. } = failure.cause else { panic!("{failure}") };
        assert_close(&[t], &[0.5 / 30.0], 0.003);
        assert!(failure.partial.last().q[0] < 0.5);
    });
}

#[test]
fn chatter_is_an_underflow_soon_after_the_motion_sticks() {
    // Friction takes 0.6 from each swing's amplitude: it turns at −0.4, and sticks at −0.2.
    let model = Signed { friction: 0.3, b: 0.0 };
    for tolerance in [1e-6, 1e-8, 1e-10, 1e-13] {
        let run = || model.simulate(RELEASED, 0.0, 100.0).tolerance(tolerance).max_steps(20_000);
        for result in [run().run(), run().method(Dop853).run(), run().method(Radau).run()] {
            let failure = result.unwrap_err();
            let Error::StepUnderflow { t, .. } = failure.cause else {
                panic!("{tolerance}: {failure}")
            };
            assert!(failure.to_string().contains("sticks to a jump in the forces"), "{failure}");
            assert_close(&[t], &[std::f64::consts::TAU], 1e6 * tolerance);
            assert_close(&flat(failure.partial.last()), &[-0.2, 0.0], 1e4 * tolerance);
        }
    }
}

#[test]
fn friction_that_never_sticks_is_no_failure() {
    let model = Signed { friction: 1e-3, b: 0.0 };
    let run = model.simulate(RELEASED, 0.0, 400.0 * std::f64::consts::PI).run().unwrap();
    assert_close(&flat(run.last()), &[1.0 - 400.0 * 2e-3, 0.0], 1e-4);
}

#[test]
fn switches_do_not_hide_an_unstable_fixed_step() {
    for b in [40.0, 100.0, 1e4] {
        let run = Signed { b, friction: 0.01 }.simulate(RELEASED, 0.0, 100.0).method(Rk4::new(0.1));
        let cause = run.run().unwrap_err().cause;
        assert!(matches!(cause, Error::StepTooLong { .. } | Error::NotFinite { .. }), "{cause}");
    }
}

#[test]
fn a_fixed_step_that_is_unstable_is_an_error_and_not_nan() {
    let run = || One { b: 1e4, ..One::default() }.simulate(RELEASED, 0.0, 100.0);
    let failure = run().method(Rk4::new(0.1)).run().unwrap_err();
    assert!(matches!(failure.cause, Error::NotFinite { .. }), "{failure}");
    assert!(failure.partial.states().iter().all(|s| s.q[0].is_finite() && s.v[0].is_finite()));
    let failure = run().method(GaussLegendre::new(0.1)).run().unwrap_err();
    assert!(matches!(failure.cause, Error::StepTooLong { step: 0.1, t: 0.0, .. }), "{failure}");
    let model = One { b: 1e4, ..One::default() };
    let error = model.stepper(RELEASED, 7.0).method(GaussLegendre::new(0.1)).advance(&model, 1.0);
    assert!(matches!(error, Err(Error::StepTooLong { t: 7.0, .. })), "{error:?}");
}

#[test]
fn a_square_wave_is_no_chatter() {
    for tolerance in [1e-3, 1e-10] {
        let run = Square::default().simulate(RELEASED, 0.0, 20.0).tolerance(tolerance).run();
        assert_eq!(run.unwrap().end_time(), 20.0);
    }
}

#[test]
fn a_force_without_a_value_is_named_at_its_time() {
    let failure = Square { end: 0.1, ..Square::default() }.simulate(RELEASED, 0.0, 1.0).run();
    let failure = failure.unwrap_err();
    let Error::NotFinite { quantity: "acceleration", t, .. } = failure.cause else {
        panic!("{failure}")
    };
    assert_close(&[t], &[0.1], 1e-12);
}

#[test]
fn messages_show_numbers_as_they_were_typed() {
    let failure = One::default().simulate(RELEASED, 0.0, 1.0).tolerance(1e-30).run().unwrap_err();
    assert!(failure.to_string().starts_with("the tolerance is 1e-30,"), "{failure}");
    let run = Single::default().simulate(State::default(), 0.0, 0.1).run().unwrap();
    let error = run.at(0.3).unwrap_err();
    assert_eq!(error.to_string(), "t = 0.3 is outside the range from 0 to 0.1");
}
