//! A debug build as users make it, without the features of the other tests.

use pendulum_runtime::prelude::*;

pendulum! {
    angles: relative;
    chain: [l[1..=10] {
        com: l[i] / 2,
        inertia: 0.1,
        spring: hard(1, 3),
        drag: sqrt(1 + l[i].vx^2 + l[i].vy^2),
    }];
    for i in 2..=10 { potential: sqrt(1 + (l[i].x - l[i - 1].y)^2) }
}

#[test]
fn the_longest_unrolled_tangents_fit_in_half_the_main_stack_of_windows() {
    let test = || {
        let (model, state, h) = (Pendulum::default(), State::new([0.1; 10], [0.2; 10]), 1e-9);
        let slope = model.jacobians(0.0, &state).by_q[0][0];
        // So short a step changes the rates by the accelerations times its length.
        let step = model.plant([]).unwrap().step_jacobians(0.0, &state, [], h);
        assert!((step.by_state(10, 0) / (h * slope) - 1.0).abs() < 1e-5);
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}
