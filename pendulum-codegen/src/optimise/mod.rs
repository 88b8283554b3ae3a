//! Expressions to programs: the cheapest route, parameter-only terms hoisted, repeats rolled.

mod contract;
mod interleave;
mod legend;
mod naming;
mod plan;
mod roll;
mod sink;
mod stepwise;
mod tangent;
mod taylor;
mod unrolled;

use std::sync::Arc;

use crate::graph::{Depends, Glossary, Graph, Node, NodeMap, Op, Symbol};
use crate::mechanics::{Mechanics, Method, Route};
use crate::module::program::{Input, Notes, Program};
use crate::module::{Body, Cost, Function, Module, Role};
use naming::Vocabulary;
use plan::{Given, Plan};

/// The accelerations are unrolled up to this many links, and the other programs up to the next.
const MOST_UNROLLED_LINKS: usize = 20;
const MOST_UNROLLED_LINKS_ELSEWHERE: usize = 10;
/// A debug build of rustc overflows its stack at about 3,000 `let`s in one scope.
const MOST_LETS: usize = 1000;

const AT_STATE: &[Input] = &[Input::Parameters, Input::Positions, Input::Rates];
const IN_MOTION: &[Input] =
    &[Input::Parameters, Input::Positions, Input::Rates, Input::Accelerations];
const FIXED: &[Input] = &[Input::Parameters];

pub fn optimise(mechanics: Mechanics) -> Module {
    let m = &mechanics;
    let (vocabulary, links) = (&Vocabulary::new(&m.description), m.description.links.len());
    let unroll = links <= MOST_UNROLLED_LINKS_ELSEWHERE;
    let is_extended = m.description.has("extending") || m.description.off_axis;
    let scheduler = Scheduler { graph: &m.graph, vocabulary, unroll, is_extended, sweeps: None };
    let [constants, accelerations] = scheduler.solver(&m.routes.candidates, links);
    let mut functions = vec![(Role::Constants, constants), (Role::Accelerations, accelerations)];
    for (role, results) in &m.quantities {
        let (name, inputs, summary) = signature(*role);
        m.graph.enter(m.glossary(*role));
        let mut function = if *role == Role::MassMatrix && !m.has_mass_matrix {
            let how = "`M a`, by the Newton–Euler recursion at rest and without loads or gravity.";
            let product = Box::new(scheduler.function("mass_times", how, IN_MOTION, results));
            Function {
                name,
                summary,
                inputs: vocabulary.inputs(inputs),
                body: Body::Products(product),
            }
        } else {
            scheduler.function(name, summary, inputs, results)
        };
        if let (Role::Pose, Body::Program(program)) = (role, &mut function.body) {
            legend::label_pose(program, &m.description);
        }
        functions.push((*role, function));
    }
    // The rod forces gain by waiting less, and a tangent, with a column in each lane, hardly waits.
    let for_tangents: Vec<&Route> =
        m.routes.candidates.iter().filter(|route| route.method != Method::RodForces).collect();
    let (route, safe) = cheapest(&m.graph, for_tangents);
    functions.extend(tangent::functions(m, safe.unwrap_or(route), scheduler));
    let series = m.taylor.as_ref().map(|taylor| {
        let lanes = if m.description.single_precision { 8 } else { 4 };
        taylor::series(taylor, Scheduler { graph: &taylor.graph, ..scheduler }, lanes)
    });
    let Mechanics { description, derivation, piece, .. } = mechanics;
    let piece = piece.map(|piece| Box::new(optimise(*piece)));
    Module { description, functions, series, derivation, piece }
}

/// The function that gives one node from the parameters and the state.
#[cfg(feature = "files")]
pub fn probe(graph: &Graph, node: Node, description: &crate::description::Description) -> Function {
    let vocabulary = &Vocabulary::new(description);
    let scheduler = Scheduler { graph, vocabulary, unroll: true, is_extended: false, sweeps: None };
    scheduler.function("probe", "An expression.", AT_STATE, &[node])
}

/// The name of a role's function, its inputs and its summary.
#[rustfmt::skip]
fn signature(role: Role) -> (&'static str, &'static [Input], &'static str) {
    match role {
        Role::Constants => ("constants", FIXED, "The terms that depend on the parameters alone."),
        Role::Accelerations => ("accelerations", AT_STATE,
            "Solves `M a = f` by the faster route, unless the masses are too far apart for it."),
        Role::Energies => ("energies", AT_STATE, "The kinetic and the potential energy."),
        Role::MassMatrix => ("mass_matrix", AT_STATE, "The mass matrix `M`."),
        Role::InverseDynamics => ("inverse_dynamics", IN_MOTION, "`M a − f`, by the Newton–Euler recursion."),
        Role::HingeForces => ("hinge_forces", IN_MOTION, "x and y of the force on each link at its hinge."),
        Role::Momenta => ("momenta", AT_STATE, "`∂L/∂v`."),
        Role::Powers => ("powers", IN_MOTION, "The power of the non-conservative loads, and of the support."),
        Role::Pose => ("pose", AT_STATE, "The pivot, support, hinges, tips, centres of mass, masses and forces."),
        Role::Pivots => ("pivots", AT_STATE, "The pivots of the mass matrix over its diagonal: 0 if it is singular."),
        Role::Margins => ("margins", AT_STATE, "How far each hard spring is from its limit, and each bob that extends from its hinge."),
        Role::Bounds => ("bounds", FIXED, "The quantities that may not be negative."),
        Role::Period => ("period", FIXED, "The period of the drive."),
        Role::Switches => ("switches", AT_STATE, "The functions at whose zeros the equations are not smooth."),
        Role::Contacts => ("contacts", IN_MOTION,
            "Of each joint with friction or stops: its position, rate, acceleration, friction, `min`, `max` and restitution."),
        Role::Response => ("response", IN_MOTION,
            "The jump in the rates, given the impulse at each free joint and the jump at each held one."),
        Role::Impedances => ("impedances", IN_MOTION, "The inertia, damping and stiffness of each body and joint, for implicit steps."),
        Role::Intermediates => ("intermediates", AT_STATE, "The accelerations, then the values on the way that their slopes need."),
        Role::AlongPositions => ("along_positions", &[],
            "The slopes of the accelerations as `q` moves in a direction. The constants are the intermediates, and all else is a slope."),
        Role::AlongRates => ("along_rates", &[], "The same as `v` moves."),
        Role::AlongParameters => ("along_parameters", &[], "The same as the parameters move."),
    }
}

/// The name of a route's function, and how it works.
fn describe(method: Method) -> (&'static str, &'static str) {
    match method {
        Method::Factorisation => {
            ("by_factorisation", "Solves `M a = f` by factorising the mass matrix, leaves first.")
        }
        Method::Tensions => ("by_tensions", "Solves `M a = f` through the tension in each rod."),
        Method::RodForces => ("by_rod_forces", "Solves `M a = f` through the force in each rod."),
        Method::Articulated => (
            "by_articulated_bodies",
            "Solves `M a = f` by eliminating articulated bodies, leaves first.",
        ),
        Method::Holding => {
            ("by_holding", "Solves `M a = f` for the free joints, while the others are held.")
        }
    }
}

/// The cheapest candidate, and if its route has a margin, the cheapest whose route has none.
fn cheapest<'a>(
    graph: &Graph,
    candidates: impl IntoIterator<Item = &'a Route>,
) -> (&'a Route, Option<&'a Route>) {
    let mut ranked: Vec<_> = candidates.into_iter().collect();
    ranked.sort_by_cached_key(|route| weight(graph, route));
    let safe = ranked.iter().copied().find(|route| route.margin.is_none());
    (ranked[0], safe.filter(|_| ranked[0].margin.is_some()))
}

/// Some callers hoist the parameter-only terms and some do not, so those count half.
fn weight(graph: &Graph, route: &Route) -> usize {
    let results = [&route.accelerations[..], route.margin.as_slice()].concat();
    let all = graph.cone(&results, |node| graph.constant(node).is_some());
    let (fixed, moving): (Vec<Node>, Vec<Node>) =
        all.into_iter().partition(|&node| graph.depends(node).is_fixed());
    let weight = 2 * Cost::of(graph, &moving).weight() + Cost::of(graph, &fixed).weight();
    // Its two ends share each instruction, and hardly wait, which a count does not show.
    if route.method == Method::RodForces { weight / 2 } else { weight }
}

/// What the accelerations read in place of the parameters.
fn hoisted_terms(graph: &Graph, route: &Route, fallback: Option<&Route>) -> Vec<Node> {
    let mut needed = [&route.accelerations[..], route.margin.as_slice()].concat();
    let otherwise = fallback.map_or(&[][..], |route| &route.accelerations);
    if route.method != Method::RodForces {
        needed.extend(otherwise);
        return frontier(graph, &needed, Depends::is_fixed);
    }
    // This route shares no terms with its fallback, so a plain call would work out those for nothing.
    let is_parameter = |node| matches!(graph.op(node), Op::Symbol(Symbol::Parameter(_)));
    needed.extend(graph.cone(otherwise, |_| false).into_iter().filter(|&node| is_parameter(node)));
    let mut terms = frontier(graph, &needed, Depends::is_fixed);
    // One loop makes several quantities. In columns of their own, they are stored without shuffles.
    graph.enter(route.method.glossary());
    let quantity =
        |node| graph.name(node).filter(|_| !is_parameter(node)).map(|name| name.quantity);
    terms.sort_by_cached_key(|&node| quantity(node));
    terms
}

/// The nodes that are `known_ahead`, and that the rest of the way to `results` uses. Numbers aside.
fn frontier(graph: &Graph, results: &[Node], known_ahead: impl Fn(Depends) -> bool) -> Vec<Node> {
    let is_ahead = |node| known_ahead(graph.depends(node));
    let rest = graph.cone(results, is_ahead);
    let operands =
        rest.into_iter().flat_map(|node| graph.op(node).operands().into_iter().flatten());
    let mut found = NodeMap::new();
    for node in operands.chain(results.iter().copied()) {
        if is_ahead(node) && graph.constant(node).is_none() {
            found.insert(node, ());
        }
    }
    // Parameters come first and in their own order, so that passing them on is one plain copy.
    let mut found: Vec<Node> = found.iter().map(|entry| entry.0).collect();
    found.sort_by_cached_key(|&node| {
        if let Op::Symbol(Symbol::Parameter(index)) = graph.op(node) { index } else { usize::MAX }
    });
    found
}

#[derive(Clone, Copy)]
struct Scheduler<'a> {
    graph: &'a Graph,
    vocabulary: &'a Vocabulary,
    unroll: bool,
    /// Whether the docs need what a glossary has in `extended`.
    is_extended: bool,
    /// The stages into whose loops other work sinks.
    sweeps: Option<&'static [&'static str]>,
}

impl Scheduler<'_> {
    /// The terms that depend on the parameters alone, and the accelerations, which read only those.
    fn solver(self, candidates: &[Route], links: usize) -> [Function; 2] {
        let (route, fallback) = cheapest(self.graph, candidates);
        let constants = hoisted_terms(self.graph, route, fallback);
        let mut hoisted = Given::new();
        for (index, &node) in constants.iter().enumerate() {
            hoisted.insert(node, (Input::Constants, index));
        }
        let solver = |scheduler: Self, route: &Route| {
            let (name, summary) = describe(route.method);
            self.graph.enter(route.method.glossary());
            let body = Body::Program(scheduler.program(&route.accelerations, &hoisted, true));
            Function { name, summary, inputs: self.inputs_after(&constants), body }
        };
        let hot =
            Self { unroll: links <= MOST_UNROLLED_LINKS, sweeps: route.method.sweeps(), ..self };
        let ((name, _, summary), usual) = (signature(Role::Accelerations), solver(hot, route));
        let accelerations = match route.margin.zip(fallback) {
            Some((margin, fallback)) => {
                let holding = "Solves `M a = f` by the faster route while no joint is held.";
                let summary = if fallback.method == Method::Holding { holding } else { summary };
                let inputs = usual.inputs.clone();
                let (margin, routes) =
                    (hoisted[margin].1, Box::new([usual, solver(self, fallback)]));
                Function { name, summary, inputs, body: Body::Guarded { margin, routes } }
            }
            None => Function { name, ..usual },
        };
        let (name, inputs, summary) = signature(Role::Constants);
        self.graph.enter(route.method.glossary());
        let mut constants = hot.function(name, summary, inputs, &constants);
        if let Body::Program(program) = &mut constants.body {
            program.notes.equations.clear();
        }
        [constants, accelerations]
    }

    /// The inputs of a function that is given these nodes in place of the parameters.
    fn inputs_after(self, known: &[Node]) -> Vec<(Input, Arc<[String]>)> {
        let mut inputs = self.vocabulary.inputs(AT_STATE);
        let names = known.iter().map(|&node| self.vocabulary.name(self.graph, node));
        inputs[0] = (Input::Constants, names.collect());
        inputs
    }

    fn function(
        self,
        name: &'static str,
        summary: &'static str,
        inputs: &[Input],
        results: &[Node],
    ) -> Function {
        let body = Body::Program(self.program(results, &Given::new(), false));
        Function { name, summary, inputs: self.vocabulary.inputs(inputs), body }
    }

    fn program(self, results: &[Node], given: &Given, fuse: bool) -> Program {
        let plan = || Plan::new(self.graph, results, given, fuse);
        let rolled = |plan| {
            let (program, twins) = stepwise::schedule(plan, results, self.sweeps);
            roll::roll(interleave::interleave(contract::contract(program), &twins))
        };
        let first = plan();
        let cost = Cost::of(self.graph, &first.live);
        let legend = legend::legend(self.graph, &first.live);
        let program = if self.unroll || results.is_empty() {
            let program = unrolled::schedule(first, results, self.vocabulary);
            if program.statements.len() <= MOST_LETS { program } else { rolled(plan()) }
        } else {
            rolled(first)
        };
        let glossary = self.graph.scope().unwrap_or(&Glossary::EMPTY);
        let extended = if self.is_extended { glossary.extended } else { "" };
        let equations = [glossary.equations, extended].join("\n").trim_end().to_owned();
        Program {
            cost,
            notes: Box::new(Notes { equations, legend, labels: Vec::new() }),
            ..program
        }
    }
}
