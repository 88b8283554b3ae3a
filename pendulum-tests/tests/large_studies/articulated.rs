//! Implicit steps of long models, which are solved body by body.
//!
//! A load that couples two links, however faintly, gives a model dense Jacobians from dual numbers.
//! Those share no code with the articulated matrix, so they are the reference.

use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::{Plan, Runner, Steps};
use pendulum_runtime::__private::CoordinateKind;
use pendulum_runtime::integrate::{Statistics, workspace_len};
use pendulum_runtime::prelude::*;

use crate::assert_close;

const COUPLING: &str = "potential: 1e-200 * l2.angle * l4.angle";
const ROD: &str = "length: 0.1, mass: 0.1, com: 0.05, inertia: 1e-4";

/// From a nearly straight line, in which every coordinate has the given rate.
fn run(text: &str, is_articulated: bool, rate: f64, to: f64) -> (Vec<f64>, Statistics) {
    let file = ModelFile::parse("model", &text.replace("ROD", ROD))
        .unwrap_or_else(|error| panic!("{error}"));
    let model = Evaluated::load(&file.into_module());
    assert_eq!(model.description().impedances != 0, is_articulated, "{text}");
    let kinds = model.description().coordinate_kinds.iter();
    let mut start: Vec<_> =
        kinds.map(|&kind| if kind == CoordinateKind::Angle { 0.3 } else { 0.001 }).collect();
    start.resize(2 * start.len(), rate);
    let steps = Steps { tolerance: 1e-7, ..Steps::default() };
    let run = Runner::new(&model, Radau, (0.0, &start), steps, Plan::new(to)).run();
    assert!(run.ending.failure.is_none(), "{text}: {:?}", run.ending.failure);
    (run.at(to).unwrap(), run.ending.statistics)
}

/// Each is stiff in another part of the matrix, where a mistake would keep the steps short.
#[test]
fn every_local_load_takes_as_few_evaluations_as_with_exact_jacobians() {
    for text in [
        "chain: [l[1..=16] { ROD, spring: cubic(1, 50), damper: 10 }]",
        "angles: relative; zero: up; chain: [l[1..=16] { ROD, spring: 1e4, damper: 100 }];
         follower: { on: l16, force: 500, offset: 0.01 }",
        "cart: { mass: 1, spring: 1e8, damper: 1e7 }; chain: [l[1..=15] { ROD, drag: 1e5 }]",
        "chain: [l[1..=8] { length: 0.1, mass: 0.1, damper: 1, extension: { spring: 1e7, damper: 1e4 } }]",
        "root: base { angle: 0.3 * sin(t), ROD, extension: { spring: 1e6, damper: 1e4 },
           children: [side { ROD, attach: (0.05, 0.02), spring: 10, damper: 10 }],
           chain: [l[1..=14] { length: 0.1, com: (0.04, 0.01), inertia: 1e-3, damper: 50, extension: 0.01 * t }] }",
        "chain: [l[1..=16] { ROD, damper: 1 }]; potential: 1e5 * max(-1.4 - l16.y, 0)^2;
         restraint: { on: l8, spring: 1e5, damper: 1e7 }",
    ] {
        let (found, work) = run(text, true, 0.0, 0.5);
        let (expected, exact) = run(&format!("{text}; {COUPLING}"), false, 0.0, 0.5);
        assert_close(text, &found, &expected, 1e-6);
        assert!(work.evaluations < exact.evaluations * 3 / 2, "{text}: {work:?} for {exact:?}");
    }
}

/// Only the tension holds this chain, so the steps grow without bound only if the matrix has that.
#[test]
fn a_chain_that_creeps_to_rest_takes_ever_longer_steps() {
    let (state, work) = run("chain: [l[1..=16] { ROD, damper: 10 }]", true, 0.0, 1e9);
    assert!(state.iter().all(|x| x.abs() < 1e-7) && work.steps < 200, "{state:?}, {work:?}");
}

#[test]
fn a_prescribed_rotor_does_not_shorten_the_steps() {
    let chain = "chain: [l[1..=16] { ROD, spring: 10, damper: 1 }]";
    let (expected, alone) = run(chain, true, 0.0, 1.0);
    let (found, work) = run(&format!("{chain}; root: r {{ angle: 1e4 * t }}"), true, 0.0, 1.0);
    assert_close("state", &found, &expected, 1e-6);
    assert!(work.steps < 2 * alone.steps, "{work:?} for {alone:?}");
}

/// It turns as one body, so its rate decays as `exp(−b t/J)`. The whole run stays within the
/// tolerance of one step.
#[test]
fn a_chain_that_spins_for_long_keeps_its_accuracy() {
    let text = "gravity: 0; root: l1 { ROD, damper: 0.01 };
        chain: [l[2..=16] { ROD, spring: 1e8, damper: 1e7 }]";
    let (found, _) = run(text, true, 5.0, 200.0);
    let inertia = (0..16).map(|i| 0.1 * (0.1 * f64::from(i) + 0.05).powi(2) + 1e-4).sum::<f64>();
    let decay = (-0.01 * 200.0 / inertia).exp();
    assert_close("angle", &found[..1], &[0.3 + 5.0 * inertia / 0.01 * (1.0 - decay)], 1e-7);
    assert_close("rate", &found[16..17], &[5.0 * decay], 1e-7);
}

#[test]
fn a_stepper_needs_no_more_workspace_than_for_dense_matrices() {
    pendulum! { scalar: f32; chain: [l[1..=16] { length: 1, mass: 1, damper: 1e6 }] }
    let stepper = Pendulum::default().stepper(State::at_rest([1.0; 16]), 0.0);
    let mut stepper = stepper.method(Radau).workspace([0.0; workspace_len(16)]);
    stepper.advance(&Pendulum::default(), 10.0).unwrap();
    // It creeps, and the first hinge bears the moment g sin θ Σ i.
    let expected = 1.0 - 10.0 * 9.81 * 136.0 * 1_f32.sin() / 1e6;
    assert!((stepper.state().q[0] - expected).abs() < 3e-4, "{:?}", stepper.state());
}
