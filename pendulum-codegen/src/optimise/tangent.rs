//! The derivatives of the accelerations.
//!
//! One function works out the values on the way to the accelerations. Each of three others is linear
//! in a direction, and takes as many operations as the route does, give or take a factor: with an O(n)
//! route, a whole Jacobian takes O(n²).

use super::plan::Given;
use super::{MOST_UNROLLED_LINKS, Scheduler, frontier, signature};
use crate::graph::{Depends, Symbol, Term, tangent};
use crate::mechanics::{Audience, Mechanics, Route};
use crate::module::program::Input;
use crate::module::{Body, Function, Role};

/// Rust can put dual numbers through the accelerations instead. That is several times slower, but adds
/// nothing to the macro's time, so it serves the parameters, and models with more operations or links than this.
const MOST_OPERATIONS_IN_RUST: usize = 2500;
const MOST_LINKS_IN_RUST: usize = 32;

/// The `route` must hold for all parameters.
pub fn functions(
    mechanics: &Mechanics,
    route: &Route,
    mut scheduler: Scheduler,
) -> Vec<(Role, Function)> {
    let (graph, links) = (scheduler.graph, mechanics.description.links.len());
    let operations =
        || graph.cone(&route.accelerations, |node| graph.depends(node).is_fixed()).len();
    let count = match mechanics.audience {
        Audience::Export => {
            scheduler.unroll = links <= MOST_UNROLLED_LINKS;
            3
        }
        Audience::Rust
            if links <= MOST_LINKS_IN_RUST && operations() <= MOST_OPERATIONS_IN_RUST =>
        {
            2
        }
        Audience::Rust | Audience::Runs => return Vec::new(),
    };
    graph.enter(route.method.glossary());
    let kinds = [
        (Role::AlongPositions, Input::Positions, Depends::POSITION),
        (Role::AlongRates, Input::Rates, Depends::RATE),
        (Role::AlongParameters, Input::Parameters, Depends::PARAMETER),
    ];
    let along = |&(role, input, kind)| (role, input, tangent(graph, &route.accelerations, kind));
    let slopes: Vec<_> = kinds[..count].iter().map(along).collect();
    let all: Vec<_> = slopes.iter().flat_map(|slopes| slopes.2.iter().copied()).collect();
    let needed = frontier(graph, &all, |depends| !depends.on(Depends::TERM));
    let values = [&route.accelerations[..], &needed].concat();
    let mut given = Given::new();
    for (index, &node) in values.iter().enumerate() {
        given.insert(node, (Input::Constants, index));
    }

    let (name, inputs, summary) = signature(Role::Intermediates);
    let body = Body::Program(scheduler.program(&values, &Given::new(), true));
    let inputs = scheduler.vocabulary.inputs(inputs);
    let mut functions = vec![(Role::Intermediates, Function { name, summary, inputs, body })];
    for (role, input, results) in slopes {
        let moving = &scheduler.vocabulary.inputs(&[input])[0].1;
        for index in 0..moving.len() {
            let term = match input {
                Input::Positions => Term::Position(index),
                Input::Rates => Term::Rate(index),
                _ => Term::Parameter(index),
            };
            given.insert(graph.symbol(Symbol::Term(term)).node, (Input::Direction, index));
        }
        let direction =
            (Input::Direction, moving.iter().map(|name| format!("{name}_slope")).collect());
        let inputs = vec![scheduler.inputs_after(&values).swap_remove(0), direction];
        let mut program = scheduler.program(&results, &given, true);
        program.notes.equations.clear();
        let (name, _, summary) = signature(role);
        functions.push((role, Function { name, summary, inputs, body: Body::Program(program) }));
    }
    functions
}
