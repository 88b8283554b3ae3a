//! Implicit steps of long models, which are solved body by body.
//!
//! A load that couples two links, however faintly, gives a model dense Jacobians from dual numbers.
//! Those share no code with the articulated matrix, so they are the reference.

use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::{Action, Instance, Plan, Runner, Steps};
use pendulum_runtime::__private::CoordinateKind;
use pendulum_runtime::integrate::{Auto, Statistics, workspace_len};
use pendulum_runtime::prelude::*;

use crate::assert_close;

const COUPLING: &str = "potential: 1e-200 * l2.angle * l4.angle";
const ROD: &str = "length: 0.1, mass: 0.1, com: 0.05, inertia: 1e-4";

fn load(text: &str, is_articulated: bool) -> Instance<Evaluated> {
    let file = ModelFile::parse("model", &text.replace("ROD", ROD))
        .unwrap_or_else(|error| panic!("{error}"));
    let model = Evaluated::load(&file.into_module());
    assert_eq!(model.description().impedances != 0, is_articulated, "{text}");
    model
}

/// From a nearly straight line, in which every coordinate has the given rate.
fn run(text: &str, is_articulated: bool, rate: f64, to: f64) -> (Vec<f64>, Statistics) {
    let model = load(text, is_articulated);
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

#[test]
fn a_balanced_flywheel_does_not_shorten_the_steps() {
    let text = "chain: [l[1..=16] { ROD, spring: 10, damper: 1 },
        wheel { length: 0.1, mass: 1, com: 0, inertia: 0.01 }]";
    let model = load(text, true);
    let [(expected, still), (found, work)] = [0.0, 1e4].map(|rate| {
        let start = [&[0.3; 17][..], &[0.0; 16], &[rate]].concat();
        let run = Runner::new(&model, Radau, (0.0, &start), Steps::new(1e-7), Plan::new(1.0)).run();
        (run.at(1.0).unwrap(), run.ending.statistics)
    });
    assert_close("angles", &found[..16], &expected[..16], 1e-6);
    assert!(work.steps < 2 * still.steps, "{work:?} for {still:?}");
}

/// The matrix needs the centrifugal and Coriolis terms for that, in either sense of the angles.
#[test]
fn a_spinning_chain_takes_as_few_evaluations_as_with_exact_jacobians() {
    for text in [
        "root: l1 { ROD, damper: 0.001, chain: [l[2..=16] { ROD, damper: 1 }] }",
        "zero: up; root: l1 { ROD, damper: 0.001,
           chain: [l[2..=16] { length: 0.1, mass: 0.1, com: (0.04, 0.03), damper: 1 }] }",
        "root: hub { length: 0.5, angle: 5 * t, chain: [l[1..=16] { ROD, damper: 1 }] }",
    ] {
        let (found, work) = run(&format!("gravity: 0; {text}"), true, 5.0, 200.0);
        let (expected, exact) = run(&format!("gravity: 0; {text}; {COUPLING}"), false, 5.0, 200.0);
        assert_close(text, &found, &expected, 1e-8);
        assert!(work.evaluations < exact.evaluations * 3 / 2, "{text}: {work:?} for {exact:?}");
    }
}

/// It turns as one body, so its rate decays as `exp(−b t/J)`. The whole run stays within the
/// tolerance of one step.
#[test]
fn a_chain_that_spins_for_long_keeps_its_accuracy() {
    let text = "gravity: 0; root: l1 { ROD, damper: 0.01 };
        chain: [l[2..=16] { ROD, spring: 1e8, damper: 1e7 }]";
    let (found, work) = run(text, true, 5.0, 200.0);
    let inertia = (0..16).map(|i| 0.1 * (0.1 * f64::from(i) + 0.05).powi(2) + 1e-4).sum::<f64>();
    let decay = (-0.01 * 200.0 / inertia).exp();
    assert_close("angle", &found[..1], &[0.3 + 5.0 * inertia / 0.01 * (1.0 - decay)], 1e-7);
    assert_close("rate", &found[16..17], &[5.0 * decay], 1e-7);
    assert!(work.steps < 30, "{work:?}");
}

#[test]
fn events_come_as_with_dense_matrices() {
    let text = "chain: [l[1..=16] { ROD, spring: 10, damper: 1 }]";
    let models = [load(text, true), load(&format!("{text}; {COUPLING}"), false)];
    let [found, expected] = models.map(|model| {
        let mut plan = Plan::new(10.0);
        let kick = Box::new(|_, y: &mut [f64]| y[31] += 5.0);
        plan.watch(Direction::Rising, Action::Record, |_, y| y[31] - 0.1);
        plan.watch(Direction::Falling, Action::Reset(kick), |_, y| y[15]);
        plan.watch(Direction::Rising, Action::Stop, |t, y| y[15] - (3.0 - t).max(0.05));
        let start = [[0.3; 16], [0.0; 16]].concat();
        let run = Runner::new(&model, Radau, (0.0, &start), Steps::new(1e-9), plan).run();
        assert_eq!(run.ending.stopped_by, Some(2));
        assert!((0..3).all(|kind| run.events().any(|event| event.1 == kind)));
        run.events().flat_map(|(t, _, _, y)| [&[t], y].concat()).collect::<Vec<_>>()
    });
    assert_close("times and states", &found, &expected, 1e-7);
}

/// The last angles of 3 and of 16 links are from `SciPy`'s Radau at 1e-11, restarted 200 times, on
/// equations in the joints' rates. The wheel's angle is the time.
#[test]
#[allow(clippy::unreadable_literal)]
fn a_chain_falls_once_its_dampers_have_faded() {
    const WHEEL: &str = "root: wheel { length: 1, mass: 1, com: 0, inertia: 1 }";
    for (second, others, to, angles) in [
        ("1e12 * exp(-40 * t)", None, 1.5, [0.27331682994, -1.42852889692]),
        ("1e12 * exp(-40 * wheel.angle)", None, 1.5, [0.27331682994, -1.42852889692]),
        ("1e15 * exp(-60 * t)", None, 1.2, [-0.46330595916, -0.61872106031]),
        ("1e12 / (1 + exp(200 * (t - 1)))", Some("1e3"), 1.5, [0.08916568811, 0.01192314624]),
        ("1e10 * exp(-30 * exp(-(2 * t - 4)^4))", None, 4.0, [-0.10060435464, -1.23518490057]),
    ] {
        let second = format!("{second} + 0.01");
        let others = others.unwrap_or(&second);
        for (n, angle) in [3, 16].into_iter().zip(angles) {
            let text = format!(
                "chain: [l1 {{ ROD, damper: {others} }}, l2 {{ ROD, damper: {second} }},
                   l[3..={n}] {{ ROD, damper: {others} }}]; {WHEEL}"
            );
            // A damper that feels the wheel couples two links.
            let model = load(&text, n == 16 && !second.contains("wheel"));
            let start = [&[1.0, 0.5].repeat(8)[..n], &vec![0.0; n + 1], &[1.0]].concat();
            for tolerance in [1e-3, 1e-4, 1e-5, 1e-8] {
                let (start, steps) = ((0.0, &start[..]), Steps::new(tolerance));
                for runner in [
                    Runner::new(&model, Radau, start, steps, Plan::new(to)),
                    Runner::new(&model, Auto, start, steps, Plan::new(to)),
                ] {
                    let error = runner.run().at(to).unwrap()[n - 1] - angle;
                    assert!(error.abs() < tolerance, "{text}: {error:e} at {tolerance:e}");
                }
            }
        }
    }
}

/// The slightest slip of the stiff joint means vast accelerations, which must not enter the matrix.
/// The tip's angle and rate are from `SciPy`'s Radau at 1e-8, with the damper kept below 1e7.
#[test]
fn a_damper_may_fade_in_a_moving_chain() {
    let rod = "length: 0.1, mass: 0.1, com: 0.05, inertia: 0.001 / 12";
    let text = format!(
        "chain: [l[1..=8] {{ {rod}, spring: 10, damper: 0.1 }},
           l9 {{ {rod}, damper: 1e15 * exp(-60 * t) + 0.01 }},
           l[10..=16] {{ {rod}, spring: 10, damper: 0.1 }}]"
    );
    let (model, start) = (load(&text, true), [[1.0, 0.5].repeat(8), vec![0.0; 16]].concat());
    for tolerance in [1e-3, 1e-4] {
        let run = Runner::new(&model, Radau, (0.0, &start), Steps::new(tolerance), Plan::new(0.3));
        let end = run.run().at(0.3).unwrap();
        assert_close("tip", &[end[15], end[31]], &[1.493_935, -5.545_968], tolerance);
    }
}

#[test]
fn an_infinite_slope_at_rest_does_not_shorten_the_steps() {
    let text = "chain: [l[1..=15] { ROD, damper: 1 },
        tip { ROD, damper: 1, torque: -1e3 * sign(tip.bend_rate) * sqrt(abs(tip.bend_rate)) }]";
    let (model, start) = (load(text, true), [0.0; 32]);
    let run = Runner::new(&model, Radau, (0.0, &start), Steps::new(1e-6), Plan::new(100.0)).run();
    assert_eq!(run.at(100.0).unwrap(), start);
    assert!(run.ending.statistics.steps < 10, "{:?}", run.ending.statistics);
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
