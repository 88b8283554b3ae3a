//! A model to its equations, as expressions of the coordinates. Nothing here knows of tokens.

mod articulated;
mod articulated_inertia;
mod dense;
mod elimination;
mod energy;
pub mod formula;
pub mod glossary;
mod impedance;
mod lagrange;
#[cfg(feature = "files")]
mod linearisation;
mod loads;
mod lumping;
mod movement;
mod newton_euler;
mod piece;
mod response;
mod rod_forces;
mod routes;
mod symmetry;
mod taylor;
mod tension;
mod tree;
mod tridiagonal;
mod vector;
mod wrenches;

pub use routes::{Method, Route, Routes};
pub use taylor::Taylor;

use crate::description::{Barrier, Description, Parameter, PoseLayout, Switch};
use crate::graph::{
    Binary, Depends, Derivative, Expr, Function, Glossary, Graph, Node, Op, Symbol,
};
use crate::model::{Contacted, Model};
use crate::module::Role;
use formula::Derivation;
use lagrange::ClosedForm;
use loads::{Action, Work};
use piece::{CONTACT_PARAMETERS, Piece};
use tree::{Purpose, Tree};
use wrenches::Wrenches;

/// Every quantity of a model, as nodes of one graph.
pub struct Mechanics {
    pub graph: Graph,
    pub routes: Routes,
    /// All but the constants and the accelerations. A large mass matrix is there
    /// as the product `M a`, which gives a column for each unit vector.
    pub quantities: Vec<(Role, Vec<Node>)>,
    /// Whether the mass matrix is there in full.
    pub has_mass_matrix: bool,
    pub audience: Audience,
    pub taylor: Option<Taylor>,
    pub description: Description,
    /// `None` if the model is too large for closed forms.
    pub derivation: Option<Derivation>,
    /// The same with the switches locked, if there are switches or contacts.
    pub piece: Option<Box<Mechanics>>,
}

/// Who calls the functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// A program in Rust.
    Rust,
    /// Only the integrators, since this is a piece.
    Runs,
    /// Another language.
    Export,
}

impl Mechanics {
    /// The words of the algorithm behind one of the `quantities`.
    pub fn glossary(&self, role: Role) -> &'static Glossary {
        match role {
            Role::Pivots => self.routes.source_of_pivots.glossary(),
            _ => glossary_of(role, self.has_mass_matrix),
        }
    }
}

fn glossary_of(role: Role, has_mass_matrix: bool) -> &'static Glossary {
    match role {
        Role::MassMatrix if has_mass_matrix => &glossary::MASS_MATRIX,
        Role::MassMatrix | Role::InverseDynamics | Role::HingeForces | Role::Powers => {
            &glossary::NEWTON_EULER
        }
        Role::Momenta => &glossary::MOMENTA,
        Role::Energies => &glossary::ENERGIES,
        Role::Pose => &glossary::POSE,
        Role::Response => &glossary::HOLDING,
        Role::Impedances => &impedance::GLOSSARY,
        _ => &glossary::AS_WRITTEN,
    }
}

pub fn derive(model: &Model) -> Mechanics {
    let written = model.graph.next_node();
    let mut steps = loads::actions(model);
    let mut locked_steps = steps.clone();
    steps.extend(loads::friction(model, false));
    locked_steps.extend(loads::friction(model, true));
    let (derivation, closed_form) = lagrange::derive(model, &steps, written).unzip();
    let piece = if model.is_exported { None } else { Piece::new(model, &locked_steps) };
    let is_integrated = piece.is_none() && !model.is_exported;
    let whole = equations(model, None, &steps, closed_form.flatten().as_ref(), is_integrated);
    let mut whole = Mechanics { derivation, ..whole };
    let Some(piece) = piece else { return whole };
    let mut locked = equations(model, Some(&piece), &locked_steps, None, true);
    whole.description.switches.clone_from(&locked.description.switches);
    whole.description.bases.clone_from(&locked.description.bases);
    whole.description.periodic.clone_from(&locked.description.periodic);
    whole.description.impedances = locked.description.impedances;
    let modes = (1..=whole.description.contacts.len())
        .flat_map(|number| CONTACT_PARAMETERS.map(|name| format!("{name}{number}")));
    let sides = (1..=piece.switches.len()).map(|number| format!("side{number}"));
    let parameter = |name| Parameter { name, default: 0.0, meaning: String::new() };
    locked.description.parameters.extend(modes.chain(sides).map(parameter));
    Mechanics { piece: Some(Box::new(locked)), ..whole }
}

/// A value that the model's text could hold, as a function of the coordinates.
#[cfg(feature = "files")]
pub fn probe(model: &Model, value: Node) -> (Graph, Node) {
    let graph = Graph::new();
    let tree = Tree::new(&graph, model, None, Purpose::Values);
    graph.enter(&glossary::AS_WRITTEN);
    graph.step("probe");
    let node = tree.value(value).node;
    drop(tree);
    (graph, node)
}

/// What only runs need is left out unless this `is_integrated`.
fn equations(
    model: &Model,
    piece: Option<&Piece>,
    steps: &[Vec<Action>],
    closed_form: Option<&ClosedForm>,
    is_integrated: bool,
) -> Mechanics {
    let taylor =
        (model.taylor && is_integrated).then(|| taylor::derive(model, piece, steps, closed_form));
    let graph = Graph::new();
    let tree = Tree::new(&graph, model, piece, Purpose::Values);

    // The routes come first, so that no other sweep takes over nodes from their steps.
    let wrenches = Wrenches::gather(&tree, steps, |action| action.forces(&tree));
    let routes = routes::all(&tree, &wrenches, closed_form);
    let has_mass_matrix = closed_form.is_some();
    let enter = |role| graph.enter(glossary_of(role, has_mass_matrix));
    enter(Role::InverseDynamics);
    let reactions = newton_euler::inverse_dynamics(&tree, &wrenches);
    enter(Role::Momenta);
    let momenta = newton_euler::momenta(&tree, steps);
    enter(Role::MassMatrix);
    let mass = match closed_form {
        Some(form) => nodes(full(&dense::ClosedFormImport::new(&tree, form).mass())),
        None if wrenches.resist_acceleration() => {
            let seeds = tree.a.iter().enumerate().map(|(i, &a)| (Symbol::Rate(i), a));
            let mut along = Derivative::along(seeds.collect());
            nodes(momenta.iter().map(|&momentum| along.of(momentum)))
        }
        None => nodes(newton_euler::mass_times(&tree)),
    };
    enter(Role::Energies);
    let energies = [energy::kinetic(&tree, steps), energy::potential(&tree, steps)];
    let each = |stage, node| {
        enter(Role::Bounds);
        graph.step(stage);
        tree.value(node).node
    };
    let holds_time = |expr: &Expr| expr.depends().on(Depends::TIME);
    // A motion that is made of steps has no rate.
    let driven = drives(&tree).any(|(position, _)| holds_time(&position));
    let mut description = Description {
        time_dependent: reactions.generalised.iter().any(holds_time),
        kinked: graph.has_kink(),
        conservative: steps.iter().flatten().all(|action| action.work == Work::Stored)
            && !energies.iter().any(holds_time)
            && !driven,
        abrupt: has_step(&graph, &nodes(reactions.generalised.iter().copied())),
        driven,
        shaping: shaping_parameters(&tree),
        ..model.description()
    };
    enter(Role::Powers);
    let powers = [energy::applied_power(&tree, steps), energy::support_power(&tree, &reactions)];
    enter(Role::Pose);
    let mut quantities = vec![
        (Role::Energies, nodes(energies)),
        (Role::MassMatrix, mass),
        (Role::InverseDynamics, nodes(reactions.generalised)),
        (Role::HingeForces, nodes(reactions.forces.iter().flat_map(|force| force.parts()))),
        (Role::Momenta, nodes(momenta)),
        (Role::Powers, nodes(powers)),
        (Role::Pose, pose(&tree, steps, &mut description.pose)),
        (Role::Pivots, routes.pivots.clone()),
        (Role::Margins, margins(&tree, steps, &wrenches, &mut description.barriers)),
        (Role::Bounds, model.bounds.iter().map(|bound| each("bound", bound.value)).collect()),
        (Role::Period, model.period.iter().map(|&period| each("period", period)).collect()),
    ];
    if is_integrated {
        add_for_runs(&tree, steps, &wrenches, &mut quantities, &mut description);
        if let Some((values, present)) = impedance::impedances(&tree, steps, &reactions.forces) {
            quantities.push((Role::Impedances, values));
            description.impedances = present;
        }
    }
    quantities.retain(|(_, results)| !results.is_empty());
    drop(tree);
    let (derivation, piece, audience) = (
        None,
        None,
        match piece {
            Some(_) => Audience::Runs,
            None if model.is_exported => Audience::Export,
            None => Audience::Rust,
        },
    );
    Mechanics {
        graph,
        routes,
        quantities,
        has_mass_matrix,
        audience,
        taylor,
        description,
        derivation,
        piece,
    }
}

/// Each prescribed position, and its rate.
fn drives<'g>(tree: &Tree<'g>) -> impl Iterator<Item = (Expr<'g>, Expr<'g>)> {
    let prescribed = tree.model.joints().filter(|(_, joint)| joint.prescribed().is_some());
    let pivot = tree.pivot.position.parts().into_iter().zip(tree.pivot.velocity.parts());
    prescribed.map(|(member, _)| tree.member(member)).chain(pivot)
}

/// What must stay positive. `barriers` is told what each is.
fn margins<'g>(
    tree: &Tree<'g>,
    steps: &[Vec<Action>],
    wrenches: &Wrenches<'g>,
    barriers: &mut Vec<(String, Barrier)>,
) -> Vec<Node> {
    tree.graph.enter(&glossary::AS_WRITTEN);
    let mut margins = Vec::new();
    for margin in steps.iter().flatten().filter_map(|action| action.limit.as_ref()) {
        tree.graph.step("limit");
        barriers.push((margin.owner.clone(), margin.kind));
        margins.push(tree.value(margin.value));
    }
    // A bob's pivot only touches 0 at its hinge, so a step could pass it unawares. This is the
    // same share, with a sign. A `kinetic` term may give the bob an inertia of its own.
    let has_plain_bobs = !wrenches.resist_acceleration();
    for (index, (link, body)) in tree.model.links.iter().zip(&tree.bodies).enumerate() {
        if has_plain_bobs && body.is_bob && link.extension.is_some() {
            tree.graph.step("reach");
            let (reach, extension) = (tree.reach(index), tree.extensions[index].position);
            barriers.push((link.name.clone(), Barrier::Reach));
            margins.push(
                reach * reach.call(Function::Abs) / (body.length.squared() + extension.squared()),
            );
        }
    }
    nodes(margins)
}

fn shaping_parameters(tree: &Tree) -> Vec<usize> {
    let points = tree.hinges.iter().chain(&tree.tips).chain([&tree.support]);
    let places = nodes(points.flat_map(|point| point.position.parts()));
    let cone = tree.graph.cone(&places, |node| !tree.graph.depends(node).on(Depends::PARAMETER));
    let parameter = |node| match tree.graph.op(node) {
        Op::Symbol(Symbol::Parameter(index)) => Some(index),
        _ => None,
    };
    cone.into_iter().filter_map(parameter).collect()
}

/// Whether any of these holds a `sign` or an `atan2` that may change along a motion.
fn has_step(graph: &Graph, roots: &[Node]) -> bool {
    let steps = |node| {
        matches!(graph.op(node), Op::Call(Function::Sign, _) | Op::Binary(Binary::Atan2, ..))
            && !graph.depends(node).is_fixed()
    };
    graph.cone(roots, |_| false).into_iter().any(steps)
}

/// Adds what a run needs to find its switches and to cross them.
fn add_for_runs<'g>(
    tree: &Tree<'g>,
    steps: &[Vec<Action>],
    wrenches: &Wrenches<'g>,
    quantities: &mut Vec<(Role, Vec<Node>)>,
    description: &mut Description,
) {
    let (graph, zero) = (tree.graph, tree.graph.zero());
    graph.enter(&glossary::AS_WRITTEN);
    let mut switches = Vec::new();
    for found in tree.piece.iter().flat_map(|piece| &piece.switches) {
        graph.step("switch");
        switches.push(tree.as_written(found.argument).node);
        let moves = tree.as_written(found.written).depends().on(Depends::POSITION | Depends::RATE);
        let is_timed = found.kind == Switch::Moving && !moves;
        description.switches.push(if is_timed { Switch::Timed } else { found.kind });
    }
    let (mut contacts, mut felt) = (Vec::new(), switches.clone());
    for Contacted { member, contact, .. } in tree.model.contacts() {
        graph.step("contact");
        let (position, rate) = tree.member(member);
        let [min, max] = contact.limits.map(|limit| limit.map_or(zero, |node| tree.value(node)));
        let [friction, restitution] =
            [contact.friction, contact.restitution].map(|x| tree.value(x));
        contacts.extend(nodes([
            position,
            rate,
            tree.rate_of(rate),
            friction,
            min,
            max,
            restitution,
        ]));
        felt.push(friction.node);
        felt.extend(contact.limits.iter().flatten().map(|_| position.node));
    }
    // The side of a switch can make a momentum jump, and it or a parameter a prescribed rate.
    let mut momenta = steps.iter().flatten().flat_map(|action| &action.momenta);
    let momenta_jump = tree.piece.is_some_and(|piece| {
        wrenches.resist_acceleration() || momenta.any(|&(_, node)| piece.locked(node) != node)
    });
    let has_kinks =
        momenta_jump || drives(tree).any(|(_, rate)| rate.depends().on(Depends::PARAMETER));
    if has_kinks || !contacts.is_empty() {
        graph.enter(&glossary::HOLDING);
        quantities.push((Role::Response, nodes(response::response(tree, wrenches))));
        description.bases = tree.model.bases();
    }
    let forces = quantities.iter().filter(|entry| entry.0 == Role::InverseDynamics);
    felt.extend(forces.flat_map(|entry| &entry.1));
    description.periodic = symmetry::periodic_coordinates(graph, &felt, tree.q.len());
    description.periodic.retain(|&i| description.coordinates[i].kind.is_angle());
    quantities.extend([(Role::Switches, switches), (Role::Contacts, contacts)]);
}

fn nodes<'g>(exprs: impl IntoIterator<Item = Expr<'g>>) -> Vec<Node> {
    exprs.into_iter().map(|expr| expr.node).collect()
}

fn full<'g>(triangle: &dense::Triangle<'g>) -> Vec<Expr<'g>> {
    let size = triangle.len();
    (0..size).flat_map(|i| (0..size).map(move |j| triangle[i.max(j)][i.min(j)])).collect()
}

fn pose(tree: &Tree, steps: &[Vec<Action>], layout: &mut PoseLayout) -> Vec<Node> {
    let mut values = Vec::new();
    for (start, points) in [
        (&mut layout.pivot, std::slice::from_ref(&tree.pivot)),
        (&mut layout.support, std::slice::from_ref(&tree.support)),
        (&mut layout.hinges, &tree.hinges),
        (&mut layout.tips, &tree.tips),
    ] {
        *start = values.len();
        values.extend(nodes(points.iter().flat_map(|point| point.position.parts())));
    }
    layout.centres = values.len();
    for (index, body) in tree.bodies.iter().enumerate() {
        tree.graph.step("centre");
        let centre = tree.position_on(index, body.com);
        let suffix = &tree.model.links[index].suffix;
        values.extend(nodes(centre.named(["centre_x", "centre_y"], suffix).parts()));
    }
    layout.masses = values.len();
    values.extend(tree.bodies.iter().map(|body| body.own_mass.node));
    layout.slides = values.len();
    if tree.model.links.iter().any(|link| link.extension.is_some()) {
        for (turn, slide) in tree.turns.iter().zip(&tree.extensions) {
            values.extend(nodes([turn.along.x, turn.along.y, slide.position]));
        }
    }
    layout.limits = values.len();
    for Contacted { member, contact, .. } in tree.model.contacts() {
        tree.graph.step("limit");
        let way = |limit| tree.value(limit) - tree.member(member).0;
        values.extend(nodes(contact.limits.map(|limit| limit.map_or(tree.graph.zero(), way))));
    }
    layout.arrows = values.len();
    for arrow in steps.iter().flatten().filter_map(|action| action.arrow) {
        tree.graph.step("arrow");
        values.extend(arrow.map(|node| tree.value(node).node));
    }
    values
}
