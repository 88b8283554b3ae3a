//! Large times, many turns and small motions.

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::models::*;
use crate::{assert_close, flat};

#[test]
fn a_switch_is_found_on_a_clock_that_counts_from_1970() {
    let model = Signed { friction: 0.09, b: 0.0 };
    let run = model.simulate(RELEASED, 1.7e9, 1.7e9 + 10.0).run().unwrap();
    assert_close(&run.last().q, &[-0.400_456_466], 1e-8);
    assert_eq!(run.end_time(), 1.7e9 + 10.0);
    let end = model.stepper(RELEASED, 1.7e9).advance(&model, 10.0).unwrap();
    assert_close(&end.q, &[-0.400_456_466], 1e-8);
}

#[test]
fn a_late_forcing_takes_no_more_steps_or_names_the_time() {
    pendulum! { struct Forced; gravity: 1; root: l1 { damper: 0.002, torque: 0.5 * cos(2 * pi * t) } }
    let from = |t: f64| Forced::default().simulate(RELEASED, t, t + 10.0).run();
    let (early, late) = (from(0.0).unwrap(), from(1.7e9).unwrap());
    assert!(late.statistics().steps <= early.statistics().steps + 10, "{:?}", late.statistics());
    let implicit = |t: f64| Forced::default().simulate(RELEASED, t, t + 10.0).method(Radau).run();
    let [first, second] = [0.0, 1.7e9].map(|t| implicit(t).unwrap().statistics().steps);
    assert!(second <= first, "{second}");
    // The phase is known to 2e-6 there.
    assert_close(&flat(late.last()), &flat(early.last()), 1e-5);

    let cause = from(1.7e12).unwrap_err().cause;
    assert!(matches!(cause, Error::CoarseClock { t, .. } if t >= 1.7e12), "{cause}");
}

#[test]
fn a_rotor_in_single_precision_keeps_turning() {
    pendulum! { struct Rotor; scalar: f32; gravity: 1; root: l1 { torque: 3, damper: 1 } }
    pendulum! { struct Exact; gravity: 1; root: l1 { torque: 3, damper: 1 } }
    let mut stepper = Rotor::default().stepper(State::at_rest([0.0]), 0.0).method(Rk4::new(0.001));
    for _ in 0..2000 {
        stepper.advance(&Rotor::default(), 10.0).unwrap();
    }
    let exact = Exact::default().simulate(State::at_rest([0.0]), 0.0, 2e4).stream(|_| {}).unwrap();
    assert_close(&exact.state.q, &[59_660.0], 1.0);
    assert_close(&[f64::from(stepper.state().q[0])], &exact.state.q, 0.1);
}

#[test]
fn a_tiny_swing_is_right_with_an_absolute_tolerance() {
    for amplitude in [1e-9, 1e-12] {
        let run = One::default().simulate(State::at_rest([amplitude]), 0.0, 100.0);
        let end = run.absolute_tolerance(1e-10 * amplitude).run().unwrap().last();
        assert_close(&[end.q[0] / amplitude], &[100_f64.cos()], 1e-8);
    }
}
