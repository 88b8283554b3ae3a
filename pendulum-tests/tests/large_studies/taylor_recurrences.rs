//! The Taylor recurrences of every kind of model, against `Dop853` on its plain accelerations.
//!
//! The models are evaluated, which gives the bits of generated code and takes no time to compile.

use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::{Plan, Runner, Steps};
use pendulum_runtime::integrate::Method;
use pendulum_runtime::prelude::*;

use crate::assert_close;

fn end_of(text: &str, method: impl Method<f64> + 'static) -> Vec<f64> {
    let file = ModelFile::parse("model", &format!("{text}; taylor: true")).unwrap();
    let model = Evaluated::load(&file.into_module());
    let start: Vec<_> =
        (0..2 * model.description().size()).map(|i| 0.2 * (1.0 + 2.3 * i as f64).sin()).collect();
    let steps = Steps { tolerance: 1e-13, ..Steps::default() };
    let run = Runner::new(&model, method, (0.1, &start), steps, Plan::new(0.7)).run();
    assert!(run.ending.failure.is_none(), "{text}: {:?}", run.ending.failure);
    run.at(0.7).unwrap()
}

fn check(text: &str) {
    assert_close(text, &end_of(text, Taylor), &end_of(text, Dop853), 1e-9);
}

#[test]
fn each_reference_model_has_its_recurrence() {
    for entry in std::fs::read_dir("../models").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "pendulum") {
            check(std::fs::read_to_string(path).unwrap().trim_end().trim_end_matches(';'));
        }
    }
}

/// The sizes lie on both sides of the change of solver, and of that from unrolled code to loops.
#[test]
fn each_kind_of_link_has_it_at_every_size() {
    let links = [
        "{}",
        "{ com: (0.4, 0.1), inertia: 0.1, spring: 2, damper: 0.1 }",
        "{ extension: { spring: 200 } }",
        "{ com: 0.5, inertia: 0.1, extension: 0.1 * sin(t) }",
        "{ com: 0.5, inertia: 0.1, friction: 0.3, stops: { max: 0.41, restitution: 0.5 } }",
    ];
    let frames = [
        "zero: up; gravity: 0.5",
        "angles: relative; cart: { mass: 2, force: cos(t) }",
        "pivot: { x: sin(t) }; root: arm { angle: t^2 }",
        "kinetic: 0.3 * (l1.rate - l2.rate)^2 * (2 + cos(l1.angle))",
    ];
    for count in [2, 9, 11] {
        for link in links {
            for frame in frames {
                // A `kinetic` term allows 20 coordinates.
                let count = if frame.starts_with("kinetic") { count.min(10) } else { count };
                check(&format!("{frame}; chain: [l[1..={count}] {link}]"));
            }
        }
    }
}

/// Its series end at the first order, but those of the link's direction do not.
#[test]
fn a_steady_spin_gathers_no_noise() {
    pendulum! { taylor: true; gravity: 0; chain: [l1, l2] }
    let run = Pendulum::default().simulate(State::new([0.3; 2], [50.0; 2]), 0.0, 20.0);
    let end = run.tolerance(1e-13).run().unwrap().last();
    assert_close("state", &[end.q, end.v].concat(), &[1000.3, 1000.3, 50.0, 50.0], 1e-12);
}
