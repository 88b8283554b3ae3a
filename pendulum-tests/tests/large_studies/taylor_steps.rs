//! Steps on which the last terms of a Taylor series say nothing of its error.

use pendulum_runtime::prelude::*;

use crate::assert_close;

/// The order follows the tolerance, and these meet every remainder of it by 4 and by 6.
const TOLERANCES: [f64; 7] = [1e-6, 3e-7, 1e-7, 2e-8, 3e-9, 1e-10, 1e-13];

/// The last state of a run, and that of the same member in an ensemble.
fn ends<const N: usize>(
    model: &impl Model<N, Real = f64>,
    start: State<f64, N>,
    [from, to]: [f64; 2],
    tolerance: f64,
) -> [State<f64, N>; 2] {
    let run = model.simulate(start, from, to).method(Taylor).tolerance(tolerance).run().unwrap();
    let mut members = [start];
    model.ensemble(&mut members).method(Taylor).tolerance(tolerance).advance(from, to).unwrap();
    [run.last(), members[0]]
}

/// From its rest, `θ″ = −c θ³` has only every fourth power of the time, and `−c θ⁵` every sixth.
/// The ordinary pendulum beside them has all the odd ones.
#[test]
fn springs_with_no_linear_part_swing_out_as_far_as_their_energy_takes_them() {
    pendulum! {
        taylor: true;
        params: { cubic: 0, quintic: 0 };
        gravity: 0;
        root: l1 { torque: -cubic * l1.angle^3 - quintic * l1.angle^5 };
        root: l2 { spring: 1 };
    }
    // ∫ dx/√(1 − xᵖ) from 0 to 1 is B(1/p, 1/2)/p.
    for (power, integral) in [(4.0, 1.311_028_777_146_06), (6.0, 1.214_325_323_943_791)] {
        for (c, v, beside) in [(1e6, 1.0, 0.0), (1.0, 1e3, 0.0), (1e9, 1.0, 3.0), (1.0, 1.0, 0.0)] {
            let (cubic, quintic) = if power == 4.0 { (c, 0.0) } else { (0.0, c) };
            let model = Pendulum { cubic, quintic, ..Pendulum::default() };
            let amplitude = (power * v * v / (2.0 * c)).powf(1.0 / power);
            let (start, quarter) = (State::new([0.0; 2], [v, beside]), integral * amplitude / v);
            for tolerance in TOLERANCES {
                for end in ends(&model, start, [0.0, 5.0 * quarter], tolerance) {
                    // The tolerance of the rate is relative, and the amplitude follows from it.
                    let error = (end.q[0] - amplitude).abs() / (1.0 + amplitude);
                    let error = error.max(end.v[0].abs() / (1.0 + v));
                    assert!(error < 30.0 * tolerance, "{model:?}, {tolerance}: {end:?}");
                }
            }
        }
    }
}

/// No term up to the highest order sees this torque at t = 0.
#[test]
fn a_torque_of_higher_degree_than_the_series_is_felt() {
    pendulum! { taylor: true; gravity: 0; root: l1 { torque: 32 * 31 * 1e4 * (100 * t)^30 } }
    for to in [0.01, -0.01] {
        for end in ends(&Pendulum::default(), State::default(), [0.0, to], 1e-11) {
            assert_close("state", &[end.q[0], end.v[0] * to / 32.0], &[1.0; 2], 1e-9);
        }
    }
}

/// While `tanh` is saturated its terms are 0. The rate obeys `sinh(g v) = sinh(g v₀) exp(−g t)`.
#[test]
fn smoothed_friction_stops_a_rotor_and_does_not_reverse_it() {
    pendulum! { taylor: true; params: { gain: 1 }; gravity: 0; root: l1 { torque: -tanh(gain * l1.rate) } }
    for gain in [10.0, 20.0, 100.0, 230.0] {
        let rate = |t: f64| (f64::sinh(3.0 * gain) * (-gain * t).exp()).asinh() / gain;
        let model = Pendulum { gain, ..Pendulum::default() };
        for tolerance in TOLERANCES {
            for to in [2.9, 3.02, 3.2] {
                for end in ends(&model, State::new([0.0], [3.0]), [0.0, to], tolerance) {
                    let error = (end.v[0] - rate(to)).abs();
                    assert!(error < 30.0 * tolerance, "{gain}, {tolerance}, {to}: {end:?}");
                }
            }
        }
    }
}

/// Gravity keeps the steps even, so none stands out by its length. `Dop853` gives the expected values.
#[test]
fn smoothed_friction_turns_with_each_swing() {
    pendulum! { taylor: true; params: { gain: 1 }; root: l1 { torque: -0.1 * tanh(gain * l1.rate) } }
    for gain in [20.0, 1e3] {
        let (model, start) = (Pendulum { gain, ..Pendulum::default() }, State::at_rest([1.0]));
        let run = model.simulate(start, 0.0, 10.0).method(Dop853).tolerance(1e-13).run().unwrap();
        for end in ends(&model, start, [0.0, 10.0], 1e-11) {
            assert_close("state", &[end.q[0], end.v[0]], &[run.last().q[0], run.last().v[0]], 1e-9);
        }
    }
}

/// In the potential `exp(g (θ − 5))/g` a rotor from far off with rate 1 comes back `2 ln(2g)/g` further out.
#[test]
fn a_steep_wall_is_felt_after_a_long_calm() {
    pendulum! { taylor: true; gravity: 0; root: l1 { torque: -exp(50 * (l1.angle - 5)) } }
    for tolerance in TOLERANCES {
        for end in ends(&Pendulum::default(), State::new([0.0], [1.0]), [0.0, 8.0], tolerance) {
            let expected = [2.0 + 2.0 * 100_f64.ln() / 50.0, -1.0];
            assert_close("state", &[end.q[0], end.v[0]], &expected, 30.0 * tolerance);
        }
    }
}

/// The pulse gives the impulse `√(π/10)`.
#[test]
fn a_broad_pulse_reaches_a_rotor_at_rest() {
    pendulum! { taylor: true; params: { at: 1 }; gravity: 0; root: l1 { torque: exp(-10 * (t - at)^2) } }
    for at in (4..18).map(|k| f64::from(k) / 2.0) {
        let model = Pendulum { at, ..Pendulum::default() };
        for end in ends(&model, State::default(), [0.0, 12.0], 1e-11) {
            assert_close("rate", &end.v, &[(std::f64::consts::PI / 10.0).sqrt()], 1e-9);
        }
    }
}

/// The bob falls along its rod as `s = g (cos t − 1)`, and would reach its hinge in the same step.
#[test]
fn a_run_stops_short_of_a_barrier_that_its_series_overshoots() {
    pendulum! { taylor: true; zero: up; root: l1 { extension: { spring: 1 } } }
    let fall = || Pendulum::default().simulate(State::default(), 0.0, 2.0);
    let run = fall().stop_when(Direction::Either, |_, s| s.q[1] + 0.5).run().unwrap();
    assert_close("time", &[run.events()[0].t], &[(1.0 - 0.5 / 9.81_f64).acos()], 1e-9);

    let cause = fall().run().unwrap_err().cause;
    assert!(matches!(cause, pendulum_runtime::Error::BobAtHinge { .. }), "{cause}");
}

/// At this angle the rounding of the state is far above the tolerance.
#[test]
fn rounding_costs_few_steps() {
    pendulum! { taylor: true; root: l1 }
    let steps = |turns: f64| {
        let start = State::at_rest([1.0 + turns * std::f64::consts::TAU]);
        let run = Pendulum::default().simulate(start, 0.0, 100.0).tolerance(1e-15);
        run.run().unwrap().statistics().steps
    };
    assert!(steps(1e6) < steps(0.0) * 5 / 4, "{} for {}", steps(1e6), steps(0.0));
}

#[test]
fn so_does_that_of_a_late_clock() {
    pendulum! { taylor: true; chain: [l1 { spring: 9, torque: sin(t) }, l2 { spring: 9 }] }
    let steps = |from: f64| {
        let run = Pendulum::default().simulate(State::default(), from, from + 100.0);
        run.tolerance(1e-15).run().unwrap().statistics().steps
    };
    let late = steps(1e4 * std::f64::consts::TAU);
    assert!(late < steps(0.0) * 5 / 4, "{late} for {}", steps(0.0));
}

/// On these steps the terms beyond the order diverge. `Dop853` gives the expected values.
#[test]
fn the_motion_between_steps_has_only_the_terms_that_were_checked() {
    pendulum! {
        taylor: true;
        params: { drive: 0 };
        root: l1 { torque: drive * sin(t) - 0.1 * tanh(20 * l1.rate) }
    }
    let start = State::at_rest([1.0]);
    // On the late clock the tolerance gives way, and the order with it.
    let cases = [(0.0, 0.0, 1e-4, 3e-2), (0.0, 0.0, 1e-6, 3e-4), (1.0, 1e10, 1e-10, 1e-3)];
    for (drive, from, tolerance, error) in cases {
        let model = Pendulum { drive, ..Pendulum::default() };
        let run = model.simulate(start, from, from + 10.0).tolerance(tolerance).run().unwrap();
        let early = f64::atan2(from.sin(), from.cos());
        let exact = model.simulate(start, early, early + 10.0).method(Dop853).tolerance(1e-12);
        let exact = exact.run().unwrap();
        for t in (1..640).map(|k| f64::from(k) / 64.0) {
            let mut members = [start, run.at(from + t).unwrap()];
            let first = model.ensemble(&mut members[..1]).method(Taylor).tolerance(tolerance);
            first.until(|now, _| now >= early + t).advance(early, early + 10.0).unwrap();
            let expected = exact.at(early + t).unwrap();
            for found in members {
                let miss = (found.q[0] - expected.q[0]).hypot(found.v[0] - expected.v[0]);
                assert!(miss < error, "{tolerance}, {from} + {t}: {found:?} for {expected:?}");
            }
        }
    }
}
