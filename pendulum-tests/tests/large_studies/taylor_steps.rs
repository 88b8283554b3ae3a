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

/// At this angle the rounding of the state is far above the tolerance, and fails every check.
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
