//! Ensembles with the Taylor method, against closed forms and runs of one member.

use pendulum_runtime::Error;
use pendulum_runtime::prelude::*;

use crate::{assert_close, uneven_state};

pendulum! {
    /// `θ″ + c θ = −3 sin 2t`.
    struct Spring;
    taylor: true;
    params: { c: 1 };
    gravity: 0;
    root: l1 { spring: c, torque: -3 * sin(2 * t) }
}

#[test]
fn each_member_stops_where_its_closed_form_does() {
    // With c = 1 the motion is a cos t + sin 2t, whose first zero is at π/2 either way.
    for (to, amplitude) in [(10.0, 0.5), (-10.0, 2.5)] {
        let mut states: Vec<_> =
            (0..150).map(|i| State::new([amplitude + f64::from(i)], [2.0])).collect();
        let ensemble = Spring::default().ensemble(&mut states).method(Taylor).tolerance(1e-13);
        let report = ensemble.until(|_, s| s.q[0] <= 0.0).advance(0.0, to).unwrap();
        let quarter = std::f64::consts::FRAC_PI_2.copysign(to);
        assert_close("times", report.end_times(), &[quarter; 150], 1e-11);
    }
}

#[test]
fn members_that_fail_leave_the_others_alone() {
    let mut states = [State::new([1.0], [2.0]); 3];
    let ensemble = Spring::default().ensemble(&mut states).method(Taylor);
    let failure =
        ensemble.vary("c", &[-1e8, 1.0, 1e12]).max_steps(5000).advance(0.0, 1.0).unwrap_err();
    let failed: Vec<_> = failure.partial.failures().iter().map(|one| one.member).collect();
    assert_eq!(failed, [0, 2]);
    assert!(states[0].q[0].is_finite());
    assert_close("q", &states[1].q, &[1_f64.cos() + 2_f64.sin()], 1e-9);
}

#[test]
fn a_very_light_bob_is_right_and_changes_no_neighbour() {
    pendulum! { taylor: true; chain: [l1, l2] }
    let masses = [1.0, 1e-7, 0.5, 2.0, 1e-5];
    let ends = |masses: &[f64]| {
        let mut states = vec![uneven_state::<2>(); masses.len()];
        let ensemble = Pendulum::default().ensemble(&mut states).method(Taylor).tolerance(1e-13);
        ensemble.vary("m2", masses).advance(0.0, 1.0).unwrap();
        states
    };
    for (together, m2) in ends(&masses).into_iter().zip(masses) {
        assert_eq!([together], ends(&[m2])[..]);
        let run = Pendulum { m2, ..Pendulum::default() }.simulate(uneven_state(), 0.0, 1.0);
        let alone = run.method(Dop853).tolerance(1e-13).run().unwrap().last();
        assert_close("q", &together.q, &alone.q, 1e-10);
    }
}

#[test]
fn f32_members_fill_registers_of_sixteen() {
    pendulum! { taylor: true; scalar: f32; gravity: 0; root: l1 { spring: 1 } }
    let mut states: Vec<_> = (1..=37_u8).map(|i| State::at_rest([f32::from(i) / 37.0])).collect();
    let starts = states.clone();
    Pendulum::default().ensemble(&mut states).method(Taylor).advance(0.0, 2.0).unwrap();
    for (end, start) in states.iter().zip(starts) {
        assert!((end.q[0] - start.q[0] * 2_f32.cos()).abs() < 1e-5, "{end:?}");
    }
}

#[test]
fn a_member_with_a_stop_bounces() {
    pendulum! { taylor: true; gravity: 0; root: l1 { stops: { max: 1, restitution: 0.5 } } }
    let mut states = [State::new([0.0], [1.0])];
    Pendulum::default().ensemble(&mut states).method(Taylor).advance(0.0, 2.0).unwrap();
    assert_close("state", &[states[0].q[0], states[0].v[0]], &[0.5, -0.5], 1e-9);
}

#[test]
fn a_model_without_recurrences_is_refused() {
    let mut states = [uneven_state()];
    let ensemble = crate::models::Pendulum::default().ensemble(&mut states).method(Taylor);
    let cause: Error = ensemble.advance(0.0, 1.0).unwrap_err().cause;
    assert!(cause.to_string().contains("`taylor: true`"), "{cause}");
    assert_eq!(states, [uneven_state()]);
}
