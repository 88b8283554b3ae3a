//! Generated functions never touch the heap.

use std::hint::black_box;

use pendulum_runtime::prelude::*;

use crate::{for_each_model, uneven_state};

fn allocates_nothing<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let state = uneven_state();
    let counted = allocation_counter::measure(|| {
        let a = model.accelerations(0.3, &state);
        black_box((model.prepare().accelerations(0.3, &state), model.energy(0.3, &state)));
        black_box((model.mass_matrix(0.3, &state), model.inverse_dynamics(0.3, &state, &a)));
        black_box((model.hinge_forces(0.3, &state), model.positions(0.3, &state)));
        black_box((model.forcing(0.3, &state), model.check(0.3, &state).is_ok()));
        black_box((model.jacobians(0.3, &state), model.parameter_jacobian(0.3, &state)));
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn no_generated_function_allocates() {
    for_each_model!(allocates_nothing);
}
