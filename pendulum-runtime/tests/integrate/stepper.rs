use pendulum_runtime::Error;
use pendulum_runtime::integrate::{Stepper, workspace_len};
use pendulum_runtime::prelude::*;

use crate::models::*;
use crate::{assert_close, flat, for_each_method};

#[test]
fn a_stepper_follows_the_closed_form_there_and_back_without_allocating() {
    for_each_method!(method, 1e-3, {
        let model = forced();
        let mut stepper = model.stepper(forced_motion(1.0), 1.0).method(method);
        let mut there = stepper.state();
        let allocations = allocation_counter::measure(|| {
            (0..120).for_each(|_| there = stepper.advance(&model, 1.0 / 60.0).unwrap());
            stepper.advance_to(&model, 0.1).unwrap();
        });
        assert_eq!((allocations.count_total, stepper.time()), (0, 0.1));
        assert_close(&flat(there), &flat(forced_motion(3.0)), 1e-9);
        assert_close(&flat(stepper.state()), &flat(forced_motion(0.1)), 1e-9);
    });
}

#[test]
fn a_stepper_takes_up_new_parameters_and_states() {
    for_each_method!(method, 0.1, {
        let mut model = One { g: 0.0, u: 2.0, ..One::default() };
        let mut stepper = model.stepper(State::default(), 0.0).method(method);
        stepper.advance(&model, 1.0).unwrap();
        model.u = -4.0;
        assert_close(&flat(stepper.advance(&model, 1.0).unwrap()), &[1.0, -2.0], 1e-12);
        stepper.set_state(RELEASED);
        assert_close(&flat(stepper.advance(&model, 1.0).unwrap()), &[-1.0, -4.0], 1e-12);
    });
}

#[test]
fn a_stepper_goes_on_once_the_cause_of_a_failure_is_gone() {
    let mut model = oscillator();
    let mut stepper: Stepper<One, 1> = model.stepper(RELEASED, 0.0).max_steps(20);
    assert!(matches!(stepper.advance(&model, 100.0), Err(Error::StepBudget { .. })));
    assert!(matches!(stepper.advance(&model, f64::NAN), Err(Error::InvalidSetting { .. })));
    model.m1 = -1.0;
    assert!(matches!(stepper.advance(&model, 1.0), Err(Error::InvalidParameter { .. })));
    model.m1 = 1.0;
    let end = stepper.advance(&model, 1.0).unwrap();
    assert_close(&end.q, &[stepper.time().cos()], 1e-9);
    stepper.set_state(State::at_rest([f64::INFINITY]));
    assert!(matches!(stepper.advance(&model, 1.0), Err(Error::NotFinite { .. })));
}

#[test]
fn a_setting_that_is_changed_on_the_way_is_checked() {
    let model = oscillator();
    let mut stepper = model.stepper(RELEASED, 0.0);
    stepper.advance(&model, 1.0).unwrap();
    stepper = stepper.tolerance(-1.0);
    for _ in 0..2 {
        assert!(matches!(stepper.advance(&model, 1.0), Err(Error::InvalidSetting { .. })));
    }
    let end = stepper.tolerance(1e-10).advance(&model, 1.0).unwrap();
    assert_close(&end.q, &[2.0_f64.cos()], 1e-9);
}

#[test]
fn an_f32_clock_that_has_run_for_a_day_still_takes_exact_steps() {
    // The clock's own resolution is 8 ms by then.
    let model = Single::default();
    let mut stepper = model.stepper(State::at_rest([1.0]), 86_400.0).method(Rk4::new(1e-3));
    (0..1000).for_each(|_| _ = stepper.advance(&model, 1e-3).unwrap());
    assert_eq!(stepper.time(), 86_401.0);
    assert_close(&[stepper.state().q[0].into()], &[0.600_085_366], 1e-5);
}

#[test]
fn implicit_methods_work_in_a_borrowed_workspace() {
    let (model, mut numbers) = (forced(), [f64::NAN; workspace_len(1)]);
    let stepper = || model.stepper(forced_motion(0.0), 0.0).method(Radau);
    let end = stepper().workspace(&mut numbers[..]).advance(&model, 2.0).unwrap();
    assert_close(&flat(end), &flat(forced_motion(2.0)), 1e-9);
    let failure = stepper().workspace(&mut numbers[1..]).advance(&model, 2.0).unwrap_err();
    assert!(failure.to_string().contains("`workspace` of at least 56 numbers"), "{failure}");
}

#[test]
fn a_clone_goes_on_exactly_as_its_original_and_leaves_it_alone() {
    for_each_method!(method, 1e-2, {
        let model = forced();
        let mut stepper = model.stepper(forced_motion(0.0), 0.0).method(method);
        stepper.advance(&model, 0.7).unwrap();
        let mut clone = stepper.clone();
        let ahead = clone.advance(&model, 1.3).unwrap();
        assert_eq!(stepper.time(), 0.7);
        assert_eq!(stepper.advance(&model, 1.3).unwrap(), ahead);
        assert_eq!(stepper.statistics(), clone.statistics());
    });
}

#[test]
fn friction_stops_and_pulses_need_no_allocation() {
    pendulum! {
        gravity: 0;
        root: l1 { friction: 1, torque: 1.5 * (1 + sign(t - 1)), stops: { max: 1, restitution: 0.5 } }
    }
    for_each_method!(method, 0.01, {
        let model = Pendulum::default();
        let (mut stepper, mut states) =
            (model.stepper(State::default(), 0.0).method(method), [State::default(); 8]);
        let allocations = allocation_counter::measure(|| {
            states.iter_mut().for_each(|state| *state = stepper.advance(&model, 0.75).unwrap());
        });
        assert_eq!(allocations.count_total, 0);
        // It breaks away at t = 1, hits at t = 2 with the rate 2, and turns under a torque of 4.
        let expected = [0.0, 0.0, 0.25, 1.0, 0.875, 0.0];
        assert_close(
            &states[..3].iter().flat_map(|&s| flat(s)).collect::<Vec<_>>(),
            &expected,
            1e-9,
        );
        assert_eq!(states[7], State::at_rest([1.0]));
    });
}
