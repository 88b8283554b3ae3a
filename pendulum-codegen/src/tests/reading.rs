//! What a reader finds in the generated code and on its page of equations.

use fastrand::Rng;

use super::check;
use super::random::{Features, body};
use crate::emit::page::equations;
use crate::graph::Op;
use crate::mechanics::glossary::SHARED;
use crate::module::{Function, Role};
use crate::{expand, mechanics};

fn page(body: &str) -> String {
    equations(&check(body).module()).replace("\n    ", " ")
}

#[test]
fn the_glossary_of_each_algorithm_holds_all_its_names() {
    for seed in 0..110 {
        let rng = &mut Rng::with_seed(seed);
        let features = match seed {
            ..60 => [Features::Bobs, Features::LoadedBobs, Features::All],
            60..90 => [Features::ExtendingBobs, Features::Extending, Features::Extending],
            _ => [Features::Rods; 3],
        }[rng.usize(..3)];
        let held = if seed % 2 == 0 { "root: held { friction: 1 };" } else { "" };
        let text = format!("{held} {}", body(rng.usize(1..=12), features, rng));
        let whole = mechanics::derive(&check(&text).model);
        for m in [&whole].into_iter().chain(whole.piece.as_deref()) {
            let routes = m
                .routes
                .candidates
                .iter()
                .map(|route| (route.method.glossary(), &route.accelerations));
            let others = m.quantities.iter().map(|(role, results)| (m.glossary(*role), results));
            for (glossary, results) in routes.chain(others) {
                m.graph.enter(glossary);
                let nodes = m.graph.cone(results, |node| {
                    matches!(m.graph.op(node), Op::Number(_) | Op::Symbol(_))
                });
                for name in nodes.into_iter().filter_map(|node| m.graph.name(node)) {
                    let meaning = glossary.meaning(name.quantity).or(SHARED.meaning(name.quantity));
                    assert!(meaning.is_some(), "{name:?} in\n{text}");
                }
            }
        }
    }
}

#[test]
fn the_docs_of_an_algorithm_speak_of_extensions_only_if_the_model_has_one() {
    for (properties, expected) in [("", false), ("extension: { spring: 1 }", true)] {
        let module = check(&format!("chain: [l[1..=12] {{ inertia: 1, {properties} }}]")).module();
        for role in [Role::Accelerations, Role::InverseDynamics, Role::Momenta] {
            let docs = module[role].docs().join("\n");
            assert_eq!(docs.contains("A link that extends by s"), expected, "{docs}");
        }
    }
}

#[test]
fn names_belong_to_their_own_function() {
    let module = check("root: l1; children: [l2, l3]").module();
    let has =
        |function: &Function, name: &str| function.program().locals.iter().any(|own| own == name);
    let (accelerations, momenta) = (&module[Role::Accelerations], &module[Role::Momenta]);
    assert!(has(accelerations, "centripetal2") && !has(accelerations, "stretch2"));
    assert!(has(momenta, "momentum_x3") && !has(momenta, "force_x3"));
    assert!(accelerations.docs().iter().any(|line| line.starts_with("gain: ")));
    let sprung = check("chain: [l1, l2 { spring: 2, damper: 1 }]").module();
    assert!(has(&sprung[Role::AlongRates], "bend_rate2_slope"));
    let pose = module[Role::Pose].program();
    assert_eq!((pose.notes.labels.len(), &*pose.notes.labels[13]), (pose.length(), "tip_y_l2"));
}

#[test]
fn the_size_of_the_equations_decides_on_closed_forms() {
    assert!(page("root: l1; children: [l[2..=13]]").contains("m13 l1 l13 cos(θ1 − θ13) θ̇1 θ̇13"));
    for long in ["chain: [l[1..=11]]", "angles: relative; chain: [l[1..=6]]"] {
        assert!(page(long).contains("recursion"), "{long}");
    }
}

#[test]
fn a_spring_s_energy_is_printed_as_written() {
    for (spring, energy) in [
        ("chain: [l1, l2 { spring: c }]", "½ c (θ2 − θ1)²"),
        ("root: l1 { spring: c, rest: 2 }", "½ c (θ1 − 2)²"),
        ("chain: [l1, l2]; restraint: { on: l2, spring: c }", "½ c (l1 sin(θ1) + l2 sin(θ2))²"),
        ("chain: [l1, l2]; potential: c * l2.bend^4", "c (θ2 − θ1)⁴"),
    ] {
        let page = page(&format!("gravity: 0; params: {{ c: 1 }}; {spring}"));
        assert!(page.contains(&format!("\nV = {energy}\n")), "{page}");
    }
}

#[test]
fn the_derivation_stands_once_outside_rustdoc() {
    let code = expand::expand_macro("root: l1".parse().unwrap(), "runtime").to_string();
    let (before, after) = code.split_once("cfg_attr (doc").unwrap();
    let after = after.split_once(")]").unwrap().1;
    assert_eq!([before, after].concat().matches("L = T − V").count(), 1);
}

#[cfg(feature = "files")]
#[test]
fn a_linearisation_is_given_only_at_a_smooth_equilibrium() {
    let linearisation = |torque: &str| {
        let mut checked =
            check(&format!("params: {{ u: 0, c: 1 }}; root: l1 {{ torque: {torque} }}"));
        checked.model.is_exported = true;
        checked.module().derivation.unwrap().linearisation.map(|linear| linear.conditions.len())
    };
    assert_eq!(linearisation("-c * l1.rate * abs(l1.rate)"), Some(0));
    assert_eq!(linearisation("u"), Some(1));
    for torque in [
        "c",
        "sin(t)",
        "abs(l1.angle)",
        "sign(l1.rate)",
        "max(l1.angle, 0)",
        "sqrt(l1.angle^2)",
        "max(l1.angle - u, 0)",
        "l1.angle * sqrt(u + l1.angle^2)",
    ] {
        assert_eq!(linearisation(torque), None, "{torque}");
    }
}
