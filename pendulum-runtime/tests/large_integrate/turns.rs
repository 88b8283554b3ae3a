//! Angles so large that their rounding would swallow a step. Whole turns change nothing, so the
//! expected motion is that from the same angle without them, in `f64`.

use pendulum_runtime::Real;
use pendulum_runtime::prelude::*;

pendulum! { struct Swing; taylor: true; root: l1 }
pendulum! { struct Swing32; scalar: f32; taylor: true; root: l1 }

fn without_turns(angle: f64) -> f64 {
    angle.sin().atan2(angle.cos())
}

/// The state at t = 5 after a release at `angle`, by each method and each kind of call.
fn ends<R: Real>(model: &impl Model<1, Real = R>, angle: R, step: R) -> Vec<State<R, 1>> {
    let [from, to, later] = [0.0, 5.0, 6.0].map(R::from_f64);
    let start = State::at_rest([angle]);
    let run = || model.simulate(start, from, to);
    let runs = [
        run().method(Auto).run(),
        run().method(Radau).run(),
        run().method(Taylor).run(),
        run().method(Rk4::new(step)).run(),
        run().method(GaussLegendre::new(step)).run(),
    ];
    let mut ends: Vec<_> = runs.into_iter().map(|run| run.unwrap().last()).collect();
    ends.push(model.stepper(start, from).advance(model, to).unwrap());
    let watched = model.simulate(start, from, later).method(Dop853).event(|t, _| t - to);
    ends.push(watched.run().unwrap().events()[0].state);

    let mut members = [[start]; 4];
    let [a, b, c, d] = members.each_mut().map(|member| model.ensemble(member));
    a.advance(from, to).unwrap();
    b.method(Taylor).advance(from, to).unwrap();
    c.method(Rk4::new(step)).advance(from, to).unwrap();
    d.until(|t, _| t >= to).advance(from, later).unwrap();
    ends.extend(members.as_flattened());
    ends
}

fn assert_swings<R: Real>(model: &impl Model<1, Real = R>, angle: f64, step: f64, error: f64) {
    let small = without_turns(angle);
    let exact = Swing::default().simulate(State::at_rest([small]), 0.0, 5.0).tolerance(1e-14);
    let State { q: [q], v: [v] } = exact.run().unwrap().last();
    let rounding = 2.0 * angle.abs() * R::EPSILON.to_f64();
    for (call, end) in ends(model, R::from_f64(angle), R::from_f64(step)).into_iter().enumerate() {
        let misses = [end.q[0].to_f64() - angle - (q - small), end.v[0].to_f64() - v];
        let is_close = misses[0].abs() < error + rounding && misses[1].abs() < error;
        assert!(is_close, "call {call} from {angle:e} misses by {misses:?}");
    }
}

#[test]
fn a_swing_is_the_same_after_any_number_of_turns() {
    for angle in [2e3, -1e10, 1e12, 1e15] {
        assert_swings(&Swing::default(), angle, 1e-3, 1e-8);
    }
    for angle in [20.0, 1e4, -100_001.0, 3e7] {
        assert_swings(&Swing32::default(), angle, 1e-2, 1e-3);
    }
}

/// A run keeps only the rounded angle, which is 5e-4 off at most. Gravity turns that into a rate.
#[test]
fn the_motion_between_steps_is_as_good_as_the_rounded_angle() {
    let exact = Swing::default().simulate(State::at_rest([without_turns(1e4)]), 0.0, 5.0);
    let exact = exact.run().unwrap();
    let model = Swing32::default();
    let run = || model.simulate(State::at_rest([1e4]), 0.0, 5.0);
    for run in [run().run().unwrap(), run().method(Auto).run().unwrap()] {
        for t in (1..500_u16).map(|k| f32::from(k) / 100.0) {
            let (found, expected) = (run.at(t).unwrap(), exact.at(t.into()).unwrap());
            let swung = [f64::from(found.q[0] - 1e4), expected.q[0] - without_turns(1e4)];
            assert!((swung[0] - swung[1]).abs() < 3e-3, "{t}: {swung:?}");
            assert!((f64::from(found.v[0]) - expected.v[0]).abs() < 5e-3, "{t}: {found:?}");
        }
    }
}

/// A steady torque of 1 against a friction of 1/2, and from t = 20 on the friction alone. The rotor
/// covers 100 rad, and then as much again.
#[test]
fn a_controller_events_and_friction_see_every_turn() {
    pendulum! { scalar: f32; params: { u: 0 }; gravity: 0; root: l1 { torque: u, friction: 0.5 } }
    let mut model = Pendulum::default();
    let run = model
        .simulate(State::default(), 0.0, 50.0)
        .control(&mut model, 0.25, |model, _, s| model.u = if s.q[0] < 99.0 { 1.0 } else { 0.0 })
        .event(|_, s| s.q[0] - 64.0)
        .reset_when(Direction::Rising, |_, s| s.q[0] - 150.0, |_, s| s.q[0] += 1000.0)
        .track_energy()
        .run()
        .unwrap();
    assert_eq!(run.events().len(), 2);
    assert!((run.events()[0].t - 16.0).abs() < 1e-4, "{:?}", run.events());
    assert!((run.at(18.1).unwrap().q[0] - 0.25 * 18.1 * 18.1).abs() < 1e-3);
    assert!((run.last().q[0] - 1200.0).abs() < 1e-2 && run.last().v == [0.0], "{:?}", run.last());
    assert!(run.energy_balance().unwrap().residual().abs() < 1e-3);
    // Only the reset is a jump.
    assert_eq!(run.times().windows(2).filter(|pair| pair[0] == pair[1]).count(), 1);
}

/// The torque switches at each multiple of π, so steps end on the event.
#[test]
fn each_half_turn_is_one_event() {
    pendulum! { scalar: f32; gravity: 0; root: l1 { torque: -sign(sin(l1.angle)) } }
    let model = Pendulum::default();
    for rate in [-3.0, 3.0, 5.0, 30.0_f32] {
        let run =
            || model.simulate(State::new([0.5], [rate]), 0.0, 300.0).event(|_, s| s.q[0].sin());
        for run in [run().run().unwrap(), run().method(Rk4::new(0.01)).run().unwrap()] {
            let crossed = (f64::from(run.last().q[0]) / std::f64::consts::PI).floor().abs();
            assert!(crossed > 200.0 && run.events().len() as f64 == crossed, "{rate}: {crossed}");
        }
    }
}

#[test]
fn a_level_next_to_the_end_of_any_step_is_met() {
    pendulum! { scalar: f32; gravity: 0; root: l1 }
    let model = Pendulum::default();
    for rate in (0..40_u8).map(|k| 3.0 + 0.01 * f32::from(k)) {
        let run = || model.simulate(State::new([0.0], [rate]), 0.0, 20.0).method(Rk4::new(0.2));
        let ends = run().run().unwrap().states().iter().map(|s| s.q[0]).collect::<Vec<_>>();
        for level in ends[1..ends.len() - 1].iter().flat_map(|q| [q.next_down(), *q, q.next_up()]) {
            let events = run().event(move |_, s| s.q[0] - level).run().unwrap().events().len();
            assert_eq!(events, 1, "{rate}, {level}");
        }
    }
}

#[test]
fn a_member_whose_dense_output_overflows_stops_at_a_finite_state() {
    pendulum! { scalar: f32; root: l1; children: [l2] }
    let mut members = [State::new([2.1, 1.0], [1e18, 9.0])];
    let model = Pendulum::default();
    model.ensemble(&mut members).until(|_, s| s.q[0] > 60.0).advance(0.0, 4.0).unwrap();
    let [State { q, v }] = members;
    assert!(q[0] > 60.0 && [q, v].as_flattened().iter().all(|x| x.is_finite()), "{members:?}");
}

/// Each step adds 0.003 rad, which an `f32` above 65,536 would drop.
#[test]
fn a_rotor_in_single_precision_keeps_turning_for_a_million_steps() {
    pendulum! { scalar: f32; gravity: 0; root: l1 }
    let (model, mut members) = (Pendulum::default(), [State::new([7e4], [3.0])]);
    let run = model.simulate(members[0], 0.0, 1e3).method(Rk4::new(0.001)).stream(|_| {}).unwrap();
    model.ensemble(&mut members).method(Rk4::new(0.001)).advance(0.0, 1e3).unwrap();
    for end in [run.state, members[0]] {
        // Every step may lose half a rounding of the part within 8 rad, 2.4e-7.
        assert!((end.q[0] - 73e3).abs() < 0.25, "{end:?}");
    }
}
