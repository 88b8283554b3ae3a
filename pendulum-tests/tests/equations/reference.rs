//! Each file in `models/`, against values that `SymPy` computed from its Lagrangian with 40 digits.

use pendulum_runtime::__private::with_each_instruction_set;
use pendulum_runtime::prelude::*;
use serde_json::Value;

use crate::{assert_close, models};

pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

fn matches_reference<M: Model<N, Real = f64> + Default, const N: usize>(json: &str) {
    let reference: Value = serde_json::from_str(json).unwrap();
    for (index, sample) in reference["samples"].as_array().unwrap().iter().enumerate() {
        let mut model = M::default();
        let names = model.parameter_names();
        let values: Vec<f64> =
            names.iter().map(|name| sample["params"][name].as_f64().unwrap()).collect();
        assert_eq!(names.len(), sample["params"].as_object().unwrap().len());
        let mut parameters = model.parameters();
        if index == 0 {
            assert_eq!(parameters.as_ref(), values, "the defaults");
        }
        parameters.as_mut().copy_from_slice(&values);
        model.set_parameters(parameters);

        let [q, v] = ["q", "v"].map(|key| numbers(&sample[key]).try_into().unwrap());
        let (t, state) = (sample["t"].as_f64().unwrap(), State::new(q, v));
        let expect =
            |key: &str, found: &[f64]| assert_close(key, found, &numbers(&sample[key]), 1e-11);
        let mass = model.mass_matrix(t, &state);
        expect("energy", &[model.energy(t, &state)]);
        expect("mass_matrix", mass.as_slice());
        expect("accelerations", &model.accelerations(t, &state));
        expect("accelerations", &model.prepare().accelerations(t, &state));

        let a = numbers(&sample["accelerations"]);
        let forcing: Vec<f64> = (0..N).map(|i| (0..N).map(|j| mass[(i, j)] * a[j]).sum()).collect();
        assert_close("forcing", &model.forcing(t, &state), &forcing, 1e-11);
        model.check(t, &state).unwrap();
        if index == 1 {
            has_the_derivatives(&model, t, &state, sample);
        }
    }
}

fn has_the_derivatives<M: Model<N, Real = f64>, const N: usize>(
    model: &M,
    t: f64,
    state: &State<f64, N>,
    sample: &Value,
) {
    const STEP: f64 = 1.0 / 128.0;
    let expect = |key: &str, found: &[f64]| assert_close(key, found, &numbers(&sample[key]), 1e-11);
    let jacobians = model.jacobians(t, state);
    expect("by_q", jacobians.by_q.as_flattened());
    expect("by_v", jacobians.by_v.as_flattened());
    expect("by_p", &model.parameter_jacobian(t, state).map(|row| row.as_ref().to_vec()).concat());

    let (names, values) = (model.parameter_names(), model.parameters());
    let mut by_p = vec![0.0; 2 * N * names.len()];
    for (k, &name) in names.iter().enumerate() {
        let (plant, input) = (model.plant([name]).unwrap(), [values.as_ref()[k]]);
        let step = plant.step_jacobians(t, state, input, STEP);
        for State { q, v } in [step.next(), plant.step(t, state, input, STEP)] {
            expect("step", [q, v].as_flattened());
        }
        let by_y = (0..4 * N * N).map(|at| step.by_state(at / (2 * N), at % (2 * N)));
        expect("step_by_y", &by_y.collect::<Vec<_>>());
        (0..2 * N).for_each(|i| by_p[i * names.len() + k] = step.by_input(i, 0));
    }
    expect("step_by_p", &by_p);
}

macro_rules! reference_tests {
    ($($file:ident: $model:ident,)*) => {$(
        #[test]
        fn $file() {
            let json = include_str!(concat!("../../reference/", stringify!($file), ".json"));
            with_each_instruction_set(|| matches_reference::<models::$model, _>(json));
        }
    )*};
}

reference_tests! {
    bungee: Bungee,
    cart_double: CartDouble,
    coupled: Coupled,
    crane: Crane,
    dual_double: Pendulum,
    elastic: Elastic,
    fan: Fan,
    fly_line: FlyLine,
    kapitza: Kapitza,
    lobas: Lobas,
    pipe: Pipe,
    reut: Reut,
    rope: Rope,
    tree: Tree,
    ziegler: Ziegler,
}
