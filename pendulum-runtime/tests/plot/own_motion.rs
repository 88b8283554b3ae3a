//! Trajectories from a user's own times and states.

use pendulum_runtime::integrate::Trajectory;
use pendulum_runtime::prelude::*;

pendulum! { params: { u: 5 }; root: l1 { torque: u } }

const STATES: [State<f64, 1>; 3] =
    [State::new([0.0], [1.0]), State::new([2.0], [3.0]), State::new([1.0], [0.0])];

#[test]
fn states_are_joined_by_lines_and_inputs_are_held() {
    for sign in [1.0, -1.0] {
        let times = [0.0, 2.0 * sign, 6.0 * sign];
        let motion = Trajectory::from_states(&Pendulum::default(), &times, &STATES).unwrap();
        assert_eq!(motion.at(0.5 * sign).unwrap(), State::new([0.5], [1.5]));
        assert_eq!(motion.at(4.0 * sign).unwrap(), State::new([1.5], [1.5]));
        assert_eq!(motion.parameters_at(sign).unwrap(), [5.0, 9.81, 1.0, 1.0]);

        let motion =
            motion.with_input("u", &[7.0, 8.0]).unwrap().with_input("g", &[1.0, 2.0, 3.0]).unwrap();
        let held = [1.0, 2.0, 6.0].map(|t| motion.parameters_at(t * sign).unwrap()[..2].to_vec());
        assert_eq!(held, [[7.0, 1.0], [8.0, 2.0], [8.0, 3.0]]);
        assert_eq!(motion.table().numbers("u").unwrap(), [7.0, 8.0, 8.0]);
    }
}

#[test]
fn a_motion_that_makes_no_sense_is_refused_with_its_cause() {
    let model = Pendulum::default();
    let of = |times: &[f64], states| Trajectory::from_states(&model, times, states);
    let good = || of(&[0.0, 1.0, 2.0], &STATES).unwrap();
    let run = model.simulate(STATES[0], 0.0, 1.0).run().unwrap();
    let values = vec![0.0; run.times().len()];
    for (result, cause) in [
        (of(&[], &[]), "no states"),
        (of(&[0.0, 1.0], &STATES), "the number of states is 3"),
        (of(&[0.0, 3.0, 2.0], &STATES), "a time is 2"),
        (of(&[0.0, 1.0, f64::NAN], &STATES), "a time is NaN"),
        (of(&[4.0], &[const { State::at_rest([f64::NAN]) }]), "`l1` is NaN at t = 4"),
        (good().with_input("w", &[0.0; 3]), "no parameter `w`"),
        (good().with_input("u", &[0.0]), "the number of values is 1"),
        (good().with_input("u", &[f64::INFINITY; 3]), "an input is inf"),
        (run.with_input("u", &values), "a run keeps"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
