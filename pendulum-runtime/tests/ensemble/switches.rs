//! Members that meet switches, friction and stops.

use std::f64::consts::PI;

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::assert_close;

#[test]
fn each_member_gets_its_own_brief_pulse() {
    pendulum! {
        params: { width: 1 };
        gravity: 0;
        root: l1 { spring: 1, torque: (sign(t - 5) - sign(t - 5 - width)) / (2 * width) }
    }
    let widths: Vec<_> = (0..40).map(|i| 0.7_f64.powi(i)).collect();
    for fixed in [false, true] {
        let mut states = vec![State::default(); widths.len()];
        let ensemble = Pendulum::default().ensemble(&mut states).vary("width", &widths);
        let ensemble = if fixed { ensemble.method(Rk4::new(0.007)) } else { ensemble };
        ensemble.advance(0.0, 10.0).unwrap();
        for (state, width) in states.into_iter().zip(&widths) {
            let (size, phase) = (2.0 * (width / 2.0).sin() / width, 5.0 - width / 2.0);
            assert_close(state, State::new([size * phase.sin()], [size * phase.cos()]), 1e-8);
        }
    }
}

#[test]
fn each_member_sticks_where_its_own_friction_holds_it() {
    pendulum! { params: { f: 0 }; gravity: 0; root: l1 { spring: 1, friction: f } }
    let frictions = [0.09, 0.3, 0.6, 1.5];
    for fixed in [false, true] {
        let mut states = [State::at_rest([1.0]); 4];
        let ensemble = Pendulum::default().ensemble(&mut states).vary("f", &frictions);
        let ensemble = if fixed { ensemble.method(Rk4::new(0.005)) } else { ensemble };
        ensemble.advance(0.0, 7.0 * PI).unwrap();
        for (state, rest) in states.into_iter().zip([-0.08, -0.2, 0.2, 1.0]) {
            assert_close(state, State::at_rest([rest]), 1e-9);
        }
    }
}

#[test]
fn members_bounce_and_one_beyond_the_stop_is_an_error() {
    pendulum! { gravity: 0; root: l1 { stops: { max: 1, restitution: 0.5 } } }
    let mut states = [0.25, 1.0, 2.0].map(|rate| State::new([0.0], [rate]));
    let ensemble = Pendulum::default().ensemble(&mut states);
    let report = ensemble.until(|_, state| state.q[0] < -0.25).advance(0.0, 2.0).unwrap();
    for (state, (q, v)) in states.into_iter().zip([(0.5, 0.25), (0.5, -0.5), (-0.25, -1.0)]) {
        assert_close(state, State::new([q], [v]), 1e-9);
    }
    assert!((report.end_times()[2] - 1.75).abs() < 1e-9);

    let error = Pendulum::default().ensemble(&mut [State::at_rest([1.1])]).advance(0.0, 1.0);
    let error: Error = error.unwrap_err().into();
    assert!(error.to_string().contains("beyond its stop"), "{error}");
}

#[test]
fn a_support_that_stops_jolts_every_member() {
    pendulum! { gravity: 0; pivot: { x: min(t, 1) }; root: l1 }
    for fixed in [false, true] {
        let mut states = [0.0, 0.5, 2.0].map(|angle| State::at_rest([angle]));
        let ensemble = Pendulum::default().ensemble(&mut states);
        let ensemble = if fixed { ensemble.method(Rk4::new(0.3)) } else { ensemble };
        ensemble.advance(0.0, 2.0).unwrap();
        for (state, angle) in states.into_iter().zip([0.0, 0.5, 2.0_f64]) {
            assert_close(state, State::new([angle + angle.cos()], [angle.cos()]), 1e-9);
        }
    }
}
