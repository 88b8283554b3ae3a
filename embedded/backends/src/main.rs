//! Does for the emitted Rust what `driver.c` does for the emitted C.

#![deny(warnings)]

use std::{env, io, thread};

use pendulum_runtime::prelude::*;
use pendulum_runtime::{Equations, Real};

include!(concat!(env!("OUT_DIR"), "/models.rs"));

fn main() -> io::Result<()> {
    let (name, input) = (env::args().nth(1).unwrap_or_default(), io::read_to_string(io::stdin())?);
    // The Jacobians of a step of 256 links take 2 MiB, and a debug build copies them a few times.
    let driver = thread::Builder::new().stack_size(32 << 20).spawn(move || run(&name, &input))?;
    driver.join().expect("the driver does not panic");
    Ok(())
}

fn show<R: Real>(name: &str, values: &[R]) {
    let values: Vec<_> = values.iter().map(|value| value.to_f64().to_string()).collect();
    println!("{name} {}", values.join(" "));
}

fn drive<M: Model<N>, const N: usize>(mut model: M, input: &str) {
    println!("names {}", model.parameter_names().join(" "));
    let mut parameters = model.parameters();
    show("defaults", parameters.as_ref());
    if input.is_empty() {
        return;
    }
    let mut numbers = input.split_whitespace().map(|word| word.parse().expect("a number"));
    let mut next = || M::Real::from_f64(numbers.next().expect("enough numbers"));
    parameters.as_mut().fill_with(&mut next);
    model.set_parameters(parameters);
    let t = next();
    let [q, v, a] = [(); 3].map(|()| [(); N].map(|()| next()));
    let state = State::new(q, v);

    // `Model::mass_matrix` would bring in `nalgebra`.
    let mut mass = vec![[t; N]; N];
    M::Equations::mass_matrix(&parameters, t, &q, &v, &mut mass);
    let prepared = model.prepare().accelerations(t, &state);
    show("accelerations", &model.accelerations(t, &state));
    show("prepared", &prepared);
    show("rhs", &[v, prepared].concat());
    show("energy", &[model.energy(t, &state)]);
    show("energies", &[model.kinetic_energy(t, &state), model.potential_energy(t, &state)]);
    show("mass_matrix", mass.as_flattened());
    show("inverse_dynamics", &model.inverse_dynamics(t, &state, &a));
    show("hinge_forces", model.hinge_forces(t, &state).as_ref().as_flattened());
    show("positions", model.positions(t, &state).as_ref().as_flattened());
    let jacobians = model.jacobians(t, &state);
    show("by_q", jacobians.by_q.as_flattened());
    show("by_v", jacobians.by_v.as_flattened());
    show("by_p", &model.parameter_jacobian(t, &state).map(|row| row.as_ref().to_vec()).concat());
    println!(
        "check {}",
        model.check(t, &state).err().map(|error| error.to_string()).unwrap_or_default()
    );
    match model.parameter_names().len() {
        0 => step(&model, t, &state, []),
        1 => step(&model, t, &state, [0]),
        count => step(&model, t, &state, [count - 1, 0]),
    }
}

fn step<M: Model<N>, const N: usize, const K: usize>(
    model: &M,
    t: M::Real,
    state: &State<M::Real, N>,
    inputs: [usize; K],
) {
    let plant =
        model.plant(inputs.map(|index| model.parameter_names()[index])).expect("they exist");
    let (values, h) =
        (inputs.map(|index| model.parameters().as_ref()[index]), M::Real::from_f64(1.0 / 128.0));
    let (next, step) = (plant.step(t, state, values, h), plant.step_jacobians(t, state, values, h));
    let matrix = |columns: usize, entry: &dyn Fn(usize, usize) -> M::Real| -> Vec<_> {
        (0..2 * N * columns).map(|at| entry(at / columns, at % columns)).collect()
    };
    show("step", &[next.q, next.v].concat());
    show("step_next", &[step.next().q, step.next().v].concat());
    show("step_by_y", &matrix(2 * N, &|i, j| step.by_state(i, j)));
    show("step_by_inputs", &matrix(K, &|i, k| step.by_input(i, k)));
}
