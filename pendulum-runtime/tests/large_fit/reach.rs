//! Starts that are far off, and models that are stiff, tiny, forced or partly hidden.

use pendulum_runtime::prelude::*;

use crate::{Double, Single, assert_recovers, motion, noisy};

#[test]
fn a_hundred_swings_are_fitted_from_ten_times_off() {
    let rig = Single { b: 0.004, ..Single::default() };
    let table = noisy(&motion(&rig, State::at_rest([1.5]), 200.0, 0.05), &[("l1.angle", 0.02)], 1);
    for (l1, b) in [(0.1, 0.0), (10.0, 1.0), (0.5, 5.0)] {
        let fit = Single { b, l1, ..rig }.fit(&table, &["l1", "b"]).run().unwrap();
        assert_recovers(&fit, &[1.0, 0.004], 0.01);
        assert_eq!(fit.pieces(), 1);
    }
}

#[test]
fn a_tumbling_double_pendulum_is_fitted_from_half_and_twice_its_values() {
    let rig = Double { b1: 0.002, b2: 0.001, ..Double::default() };
    let exact = motion(&rig, State::at_rest([3.0, 2.5]), 30.0, 0.01);
    let table = noisy(&exact, &[("l1.angle", 0.01), ("l2.angle", 0.01)], 2);
    for signs in 0..8 {
        let factor = |k: u32| if signs >> k & 1 == 1 { 2.0 } else { 0.5 };
        let start = Double {
            m2: 0.7 * factor(0),
            l1: 0.5 * factor(1),
            l2: 0.4 * factor(2),
            b1: 0.0,
            ..rig
        };
        let fit = start.fit(&table, &["m2", "l1", "l2", "b1"]).run().unwrap();
        assert_recovers(&fit, &[0.7, 0.5, 0.4, 0.002], 0.05);
    }
}

#[test]
fn one_column_is_enough() {
    let start = Double { m2: 0.9, l2: 0.3, b1: 0.03, ..Double::default() };
    for state in [[0.3, -0.2], [1.0, 0.3], [1.2, -1.0]] {
        let exact = motion(&Double::default(), State::at_rest(state), 8.0, 0.02);
        for column in ["l1.angle", "l2.angle", "l1.rate", "l2.rate"] {
            let table = noisy(&exact, &[(column, 0.005)], 4);
            let fit = start.fit(&table, &["m2", "l2", "b1"]).run();
            let fit = fit.unwrap_or_else(|error| panic!("{column} from {state:?}: {error}"));
            assert_recovers(&fit, &[0.7, 0.4, 0.02], 0.2);
            assert!((fit.starts()[0].q[1] - state[1]).abs() < 0.05, "{column}: {:?}", fit.starts());
        }
    }
}

#[test]
fn a_cart_that_is_not_measured_does_not_spoil_its_pole() {
    pendulum! { params: { mc: 2, b: 0.02 }; cart: { mass: mc }; root: l1 { damper: b } }
    let exact = motion(&Pendulum::default(), State::new([3.0, 1.2], [0.5, 0.0]), 10.0, 0.02);
    let start = Pendulum { mc: 3.0, b: 0.0, ..Pendulum::default() };
    let table = noisy(&exact, &[("l1.angle", 0.01)], 1);
    assert_recovers(&start.fit(&table, &["mc", "b"]).run().unwrap(), &[2.0, 0.02], 0.05);
}

#[test]
fn a_stiff_joint_is_no_obstacle() {
    pendulum! {
        params: { k: 2, b: 0.05, l1: 0.5 };
        root: l1 { damper: b, spring: k };
        children: [l2 { length: 0.3, mass: 0.2, spring: 1e6, damper: 1e4 }];
    }
    let run = Pendulum::default().simulate(State::at_rest([1.0, 1.0]), 0.0, 10.0).run().unwrap();
    assert!(run.statistics().stiff_steps > 0);
    let table =
        noisy(&run.sample(0.02).unwrap().table(), &[("l1.angle", 0.01), ("l2.angle", 0.01)], 1);
    let start = Pendulum { k: 4.0, b: 0.01, ..Pendulum::default() };
    assert_recovers(&start.fit(&table, &["k", "b"]).run().unwrap(), &[2.0, 0.05], 0.02);
}

#[test]
fn the_units_and_the_size_of_the_motion_do_not_matter() {
    for (length, amplitude) in [(1e-6, 1.0), (1e4, 1.0), (1.0, 1e-5)] {
        let (time, mass) = (f64::sqrt(length), length.powi(3));
        let b = 0.05 * mass * length * length / time;
        let rig = Single { l1: length, m1: mass, b, ..Single::default() };
        let run =
            rig.simulate(State::at_rest([amplitude]), 0.0, 20.0 * time).absolute_tolerance(1e-16);
        let exact = run.run().unwrap().sample(0.05 * time).unwrap().table();
        let table = noisy(&exact, &[("l1.angle", 0.01 * amplitude)], 1);
        let fit =
            Single { l1: 1.4 * length, b: 0.0, ..rig }.fit(&table, &["l1", "b"]).run().unwrap();
        assert_recovers(&fit, &[length, b], 0.01);
    }
}

#[test]
fn a_forcing_is_fitted_with_the_time_of_its_pulse() {
    pendulum! {
        params: { a: 0.05, w: 2, push: 2, onset: 4 };
        pivot: { x: a * sin(w * t) };
        root: l1 { damper: 0.2, torque: push * (sign(t - onset) - sign(t - 5)) / 2 };
    }
    let exact = motion(&Pendulum::default(), State::at_rest([0.3]), 12.0, 0.02);
    let table = noisy(&exact, &[("l1.angle", 0.003)], 1);
    let start = Pendulum { a: 0.03, w: 2.1, push: 1.5, onset: 4.2, ..Pendulum::default() };
    let fit = start.fit(&table, &["a", "w", "push", "onset"]).run().unwrap();
    assert_recovers(&fit, &[0.05, 2.0, 2.0, 4.0], 0.02);
}

#[test]
fn a_model_in_f32_is_fitted_in_f64() {
    pendulum! { scalar: f32; params: { b: 0.1 }; root: l1 { damper: b } }
    let table = motion(&Single { g: 9.75, ..Single::default() }, State::at_rest([1.0]), 10.0, 0.05);
    let mut model = Pendulum { g: 9.75, l1: 1.3, ..Pendulum::default() };
    let fit = model.fit(&table, &["l1", "b"]).run().unwrap();
    assert_recovers(&fit, &[1.0, 0.05], 1e-9);
    fit.apply(&mut model);
    assert_eq!((model.l1, model.b), (1.0, 0.05));
}

#[test]
fn a_rough_model_is_fitted_in_pieces_if_asked() {
    pendulum! { root: l1 { torque: -0.3 * l1.rate * abs(l1.rate) } }
    let table = noisy(
        &motion(&Pendulum::default(), State::at_rest([2.0]), 30.0, 0.02),
        &[("l1.angle", 0.002)],
        1,
    );
    let whole =
        Single::default().fit(&table, &["l1", "b"]).run().unwrap_or_else(|error| *error.partial);
    let parts = Single::default().fit(&table, &["l1", "b"]).longest_piece(2.0).run().unwrap();
    assert!(parts.pieces() >= 15 && parts.rms() < 0.5 * whole.rms(), "{whole}\n{parts}");
    assert!(parts.residuals()[0].autocorrelation > 0.5 && parts.to_string().contains("not white"));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let exact = motion(&Double::default(), State::at_rest([2.5, 2.0]), 8.0, 0.02);
    let table = noisy(&exact, &[("l1.angle", 0.01), ("l2.angle", 0.01)], 1);
    let start = Double { m2: 0.9, ..Double::default() };
    let [one, three] =
        [1, 3].map(|count| start.fit(&table, &["m2", "b1"]).threads(count).run().unwrap());
    assert_eq!((one.values(), one.errors()), (three.values(), three.errors()));
}
