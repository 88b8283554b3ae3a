//! `min` and `max` ignore an argument that is NaN, whichever it is and whatever computes them.

use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::Instance;
use pendulum_runtime::__private::with_each_instruction_set;
use pendulum_runtime::prelude::*;
use pendulum_runtime::{Dual, Scalar};

use crate::assert_close;

macro_rules! with_text {
    ($($body:tt)*) => {
        pendulum! { $($body)* }
        const TEXT: &str = stringify!($($body)*);
    };
}

// Below 0, the torque is 15 (−1 − θ).
with_text! {
    gravity: 0;
    let none = l1.angle^1.5;
    let pull = -1 - l1.angle;
    root: l1 { torque: max(none, pull) + 2 * max(pull, none) + 4 * min(none, pull) + 8 * min(pull, none) };
}

const START: State<f64, 1> = State::at_rest([-1.5]);

#[test]
fn scalars_agree_with_the_floats_of_std() {
    let values = [f64::NAN, f64::NEG_INFINITY, -1.0, 2.0, f64::INFINITY];
    for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
        let (x, y) = (Dual::fixed(Dual::fixed(a)), Dual::fixed(Dual::fixed(b)));
        let expected = format!("{:?}", [f64::min(a, b), f64::max(a, b)]);
        assert_eq!(format!("{:?}", [Scalar::min(a, b), Scalar::max(a, b)]), expected);
        assert_eq!(format!("{:?}", [x.min(y), x.max(y)].map(|z| z.value.value)), expected);
    }
}

#[test]
fn compiled_and_evaluated_models_take_the_value_and_the_slope_of_the_number() {
    let model = Pendulum::default();
    with_each_instruction_set(|| assert_eq!(model.accelerations(0.0, &START), [7.5]));
    assert_eq!(model.jacobians(0.0, &START).by_q, [[-15.0]]);

    let loaded = Evaluated::load(&ModelFile::parse("text", TEXT).unwrap().into_module());
    let mut found = [0.0];
    Instance::accelerations(&loaded, 0.0, &[-1.5, 0.0], &mut found);
    assert_eq!(found, [7.5]);
}

#[test]
fn runs_and_ensembles_oscillate_as_if_the_nan_were_not_there() {
    let (model, expected) = (Pendulum::default(), [-1.0 - 0.5 * 15_f64.sqrt().cos()]);
    with_each_instruction_set(|| {
        let mut states = [START; 9];
        model.ensemble(&mut states).tolerance(1e-12).threads(1).advance(0.0, 1.0).unwrap();
        let run = model.simulate(START, 0.0, 1.0).tolerance(1e-12).run().unwrap();
        for state in states.iter().chain([&run.last()]) {
            // A hundred times the tolerance of one step.
            assert_close("angle", &state.q, &expected, 1e-10);
        }
    });
}

#[test]
fn folding_follows_the_same_rule() {
    pendulum! {
        gravity: 0;
        root: held { angle: -1 };
        let none = sqrt(held.angle);
        root: l1 { torque: max(none, 1) + max(2, none) + min(none, 4) + min(8, none) };
    }
    assert_eq!(Pendulum::default().accelerations(0.0, &State::default()), [15.0]);
}
