//! Jacobians and steps, beyond the reference models.

use pendulum_runtime::__private::with_each_instruction_set;
use pendulum_runtime::prelude::*;

use crate::{assert_close, uneven_state};

/// Hanging at rest, unit bobs on unit rods have `θ̈ᵢ = g ((n − i + 1) θᵢ₋₁ − 2 (n − i) θᵢ + (n − i − 1) θᵢ₊₁)`,
/// with `i` from 0, apart from the first, which lacks the first term and half of the second.
fn hangs_as_a_chain_does<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let entry = |i: usize, j: usize| match (i.abs_diff(j), (N - j) as f64) {
        (0, below) if i == 0 => -below,
        (0, below) => -2.0 * below,
        (1, below) => below,
        _ => 0.0,
    };
    let expected: Vec<_> = (0..N * N).map(|at| 9.81 * entry(at / N, at % N)).collect();
    let found = model.jacobians(0.0, &State::default());
    assert_close("by_q", found.by_q.as_flattened(), &expected, 1e-13);
}

/// The errors of central differences are about 1e-9.
fn steps_have_their_difference_quotients<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let (plant, state, inputs) = (model.plant(["m2", "g"]).unwrap(), uneven_state(), [1.5, 7.0]);
    let found = plant.step_jacobians(0.0, &state, inputs, 0.01);
    for j in 0..2 * N + 2 {
        let [ahead, behind] = [1e-5, -1e-5].map(|change| {
            let (mut state, mut inputs) = (state, inputs);
            *state.q.iter_mut().chain(&mut state.v).chain(&mut inputs).nth(j).unwrap() += change;
            let State { q, v } = plant.step(0.0, &state, inputs, 0.01);
            [q, v].concat()
        });
        let expected: Vec<_> = ahead.iter().zip(behind).map(|(a, b)| (a - b) / 2e-5).collect();
        let entry = |i| if j < 2 * N { found.by_state(i, j) } else { found.by_input(i, j - 2 * N) };
        assert_close("column", &(0..2 * N).map(entry).collect::<Vec<_>>(), &expected, 1e-7);
    }
}

#[test]
fn tangents_in_loops_and_dual_numbers_are_right() {
    pendulum! { struct Rolled; chain: [l[1..=13]] }
    pendulum! { struct Long; chain: [l[1..=33]] }
    with_each_instruction_set(|| {
        hangs_as_a_chain_does(&Rolled::default());
        hangs_as_a_chain_does(&Long::default());
        steps_have_their_difference_quotients(&Rolled::default());
        steps_have_their_difference_quotients(&Long::default());
    });
}

#[test]
fn slopes_are_finite_where_a_root_or_a_power_is_not_smooth() {
    pendulum! {
        gravity: 0;
        params: { c: 2.5 };
        root: l1 {
            length: 1,
            mass: 1,
            torque: -c * l1.rate * sqrt(l1.rate^2) + abs(l1.angle)^c + 3 * max(l1.angle, 0),
        }
    }
    let (model, rest) = (Pendulum::default(), State::default());
    let found = model.jacobians(0.0, &rest);
    // At the kink of `max`, the slopes of its two sides are averaged.
    assert_eq!(
        [found.by_q, found.by_v, model.parameter_jacobian(0.0, &rest)],
        [[[1.5]], [[0.0]], [[0.0]]]
    );
}

#[test]
fn a_plant_names_an_input_that_is_unknown_or_repeated() {
    pendulum! { root: l1 }
    let problem = |inputs| Pendulum::default().plant::<2>(inputs).unwrap_err().to_string();
    assert!(problem(["g", "u"]).contains("no parameter `u`"));
    assert!(problem(["g", "g"]).contains("named twice"));
}
