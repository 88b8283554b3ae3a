//! Impacts at the stops of joints.

use pendulum_runtime::integrate::Trajectory;
use pendulum_runtime::prelude::*;

use crate::runs::RELEASED;
use crate::{assert_close, flat, for_each_method};

pendulum! {
    struct Walled;
    params: { wall: 0.2, e: 0.5 };
    taylor: true;
    gravity: 1;
    root: l1 { stops: { min: wall, restitution: e } }
}

#[test]
fn bounces_come_ever_faster_and_end_in_rest() {
    let run = || Walled::default().simulate(RELEASED, 0.0, 20.0).track_energy();
    let check = |run: Trajectory<f64, 1>| {
        let twice = run.times().windows(2).filter(|pair| pair[0] == pair[1]);
        let bounces: Vec<_> = twice.map(|pair| pair[0]).collect();
        assert_close(&bounces[..3], &[1.464_871_255, 3.852_938_769, 5.600_026_109], 2e-9);
        assert_close(&[*bounces.last().unwrap()], &[7.830_177], 1e-5);
        assert_eq!(run.last(), State::at_rest([0.2]));
        assert!(run.sample(1e-3).unwrap().states().iter().all(|state| state.q[0] >= 0.2 - 1e-14));
        let balance = run.energy_balance().unwrap();
        let lost = 1_f64.cos() - 0.2_f64.cos();
        assert_close(&[balance.impact_work, balance.residual()], &[lost, 0.0], 1e-9);
    };
    check(run().method(Taylor).run().unwrap());
    for_each_method!(method, 0.005, {
        check(run().method(method).run().unwrap());
        let mut stepper = Walled::default().stepper(RELEASED, 0.0).method(method);
        for _ in 0..600 {
            assert!(stepper.advance(&Walled::default(), 1.0 / 60.0).unwrap().q[0] >= 0.2 - 1e-14);
        }
        assert_eq!(stepper.state(), State::at_rest([0.2]));
    });
}

#[test]
fn every_restitution_comes_to_its_end() {
    for e in [0.0, 0.1, 0.9, 0.99] {
        let run = Walled { e, wall: 0.9, ..Walled::default() }
            .simulate(RELEASED, 0.0, 200.0)
            .run()
            .unwrap();
        assert_eq!(run.last(), State::at_rest([0.9]));
    }
    let run = Walled { e: 1.0, wall: 0.2, ..Walled::default() }.simulate(
        RELEASED,
        0.0,
        200.0 * 1.464_871_255,
    );
    assert_close(&flat(run.run().unwrap().last()), &flat(RELEASED), 1e-6);
}

#[test]
fn single_precision_comes_to_rest_too() {
    pendulum! {
        struct Small;
        scalar: f32;
        gravity: 1;
        root: l1 { stops: { min: 0.2, restitution: 0.5 } }
    }
    let model = Small::default();
    for_each_method!(method, 0.01, {
        let mut stepper = model.stepper(State::at_rest([1.0]), 0.0).method(method);
        for _ in 0..1000 {
            assert!(stepper.advance(&model, 0.01).unwrap().q[0] > 0.199_99);
        }
        assert_eq!(stepper.state(), State::at_rest([0.2]));
    });
}

#[test]
fn a_link_leaves_its_stop_when_the_force_turns() {
    pendulum! { struct Lifted; gravity: 0; root: l1 { torque: t - 2, stops: { min: 0 } } }
    for_each_method!(method, 0.3, {
        let run = Lifted::default().simulate(State::at_rest([0.0]), 0.0, 5.0).method(method);
        let run = run.run().unwrap();
        assert_eq!(run.at(2.0 - 1e-9).unwrap(), State::at_rest([0.0]));
        assert_close(&flat(run.last()), &[27.0 / 6.0, 4.5], 1e-9);
    });
}

#[test]
fn a_cart_that_strikes_its_stop_throws_its_pendulum() {
    pendulum! {
        struct Buffered;
        gravity: 0;
        cart: { mass: 3, stops: { max: 1, restitution: 0.5 } };
        root: l1 { length: 2 }
    }
    let run = Buffered::default().simulate(State::new([0.0; 2], [1.0, 0.0]), 0.0, 1.0 + 1e-10);
    // The bob keeps its speed of 1.
    assert_close(&run.run().unwrap().last().v, &[-0.5, 0.75], 1e-9);
}

#[test]
fn a_knee_that_locks_keeps_the_momentum_about_the_hip() {
    pendulum! { struct Leg; gravity: 0; angles: relative; root: l1; children: [l2 { stops: { max: 0 } }] }
    // The mass matrix is [[5, 2], [2, 1]].
    let run = Leg::default().simulate(State::new([0.0; 2], [1.0, 5.0]), 0.0, 2.0).run().unwrap();
    assert_close(&flat(run.last()), &[6.0, 0.0, 3.0, 0.0], 1e-9);
}

#[test]
fn simultaneous_impacts_all_count() {
    pendulum! {
        struct Twins;
        gravity: 1;
        root: l1 { stops: { min: 0.2, restitution: 1 } };
        root: l2 { stops: { min: 0.2, restitution: 1 } }
    }
    let run = Twins::default().simulate(State::at_rest([1.0; 2]), 0.0, 3.0).run().unwrap();
    assert_close(&run.last().q, &[0.997_923_663; 2], 1e-9);

    pendulum! {
        struct Folded;
        gravity: 0;
        angles: relative;
        root: l1 { stops: { max: 0, restitution: 0.5 } };
        children: [l2 { stops: { max: 0, restitution: 0.5 } }]
    }
    let run = Folded::default().simulate(State::new([0.0; 2], [1.0, 2.0]), 0.0, 1e-12).run();
    assert_close(&run.unwrap().last().v, &[-0.5, -1.0], 1e-9);
}

#[test]
fn a_graze_is_not_stepped_over() {
    // It would pass the wall by 1e-8, for 3e-4 s.
    let (wall, lost) = (-1.0 + 1e-8, 1e-8 * 1_f64.sin());
    let run = Walled { wall, e: 0.0, ..Walled::default() }
        .simulate(RELEASED, 0.0, 5.0)
        .tolerance(1e-13)
        .track_energy();
    assert_close(&[run.run().unwrap().energy_balance().unwrap().impact_work], &[-lost], 1e-11);
}

#[test]
fn a_stop_bears_the_link_that_rests_on_it() {
    let forces = Walled::default().hinge_forces(0.0, &State::at_rest([0.2]));
    assert_close(&forces[0], &[0.0, 1.0], 1e-12);
}

#[test]
fn an_impact_is_seen_by_events() {
    let run = Walled::default().simulate(RELEASED, 0.0, 20.0);
    let run = run.stop_when(Direction::Rising, |_, state| state.v[0]).run().unwrap();
    assert_close(&[run.end_time()], &[1.464_871_255], 1e-9);
}

#[test]
fn nonsense_about_a_stop_is_an_error() {
    let message = |model: Walled| model.simulate(RELEASED, 0.0, 1.0).run().unwrap_err().to_string();
    assert!(message(Walled { wall: 1.1, e: 0.5, ..Walled::default() }).contains("beyond its stop"));
    for (e, cause) in [(-0.1, "`e`"), (1.1, "restitution")] {
        assert!(message(Walled { wall: 0.2, e, ..Walled::default() }).contains(cause));
    }
    let mut model = Walled::default();
    let run = model
        .simulate(RELEASED, 0.0, 1.0)
        .control(&mut model, 0.5, |model, t, _| model.wall = 4.0 * t);
    assert!(run.run().unwrap_err().to_string().contains("beyond its stop"));
}

#[test]
fn a_rotor_that_has_turned_far_does_not_blur_the_stop_of_another_link() {
    pendulum! {
        scalar: f32;
        gravity: 1;
        root: wheel { com: 0, inertia: 1 };
        root: l1 { stops: { min: 0.2, restitution: 0.5 } };
    }
    let run = |start, to| Pendulum::default().simulate(start, 0.0, to).run();
    let end = run(State::new([1e4, 0.25], [1000.0, 0.0]), 0.1).unwrap().last();
    assert_close(&[f64::from(end.q[1])], &[0.25 - 0.005 * 0.25_f64.sin()], 1e-5);
    assert!(run(State::at_rest([1000.0, 0.0]), 1.0).is_err());
}

#[test]
fn a_stream_shows_the_bounces_of_a_recorded_run() {
    let start = || Walled::default().simulate(RELEASED, 0.0, 9.0);
    let (run, mut steps, mut samples) = (start().run().unwrap(), Vec::new(), Vec::new());
    start().stream(|point| steps.push(point.state)).unwrap();
    start().stream_every(0.01, |point| samples.push(point.state)).unwrap();
    assert_eq!(steps, run.states());
    assert_eq!(samples, run.sample(0.01).unwrap().states());
    assert_eq!(samples[784..], [State::at_rest([0.2]); 117]);
}
