//! The Euler–Lagrange equations in closed form: `d/dt ∂L/∂q̇ − ∂L/∂q = Q`, with `L = T − V`.
//!
//! Compare `LagrangesMethod` in `SymPy`, which also gives a mass matrix and a forcing. Here there
//! are no constraints, like terms are collected as Poisson series, and a large model gets no closed
//! form.

use std::rc::Rc;

use super::energy;
use super::formula::{Derivation, Writer};
use super::loads::{Action, Work};
use super::tree::{Purpose, Tree};
use super::vector::Vector;
use crate::graph::{
    Binary, Collector, Depends, Derivative, Graph, Member, Node, Op, Series, Symbol,
};
use crate::model::Model;

/// A link that `d` coordinates move adds about `d²` terms to `T` in absolute angles, and `d⁴` in
/// relative ones. Beyond these sums, as with chains of 11 and 6 links, nobody could read the result.
const MOST_ABSOLUTE_TERMS: usize = 400;
const MOST_RELATIVE_TERMS: usize = 1000;
/// With more coordinates, a recursion always makes better code than the full mass matrix.
const LARGEST_MASS_MATRIX: usize = 10;
/// In terms. It keeps the time linear where a model's own expressions are huge.
const BUDGET: usize = 60_000;
/// In nodes.
const LONGEST_UNNAMED_DRIVE: usize = 6;
const LONGEST_UNNAMED_TIP: usize = 16;

/// `M a + bias = loads`, collected. Its nodes are in its own graph.
pub struct ClosedForm {
    pub graph: Graph,
    /// The lower triangle, row by row.
    pub mass: Vec<Vec<Rc<Series>>>,
    /// The terms of `T` and of gravity that hold no acceleration.
    pub bias: Vec<Rc<Series>>,
    /// Not expanded, since that could cancel digits.
    pub loads: Vec<Node>,
}

/// `written` is the end of the user's own nodes in the model's graph.
pub fn derive(
    model: &Model,
    steps: &[Vec<Action>],
    written: Node,
) -> Option<(Derivation, Option<ClosedForm>)> {
    is_short(model).then_some(())?;
    let graph = Graph::new();
    let tree = Tree::new(&graph, model, None, Purpose::Formulas);
    let (kinetic, stored) = (energy::kinetic(&tree, steps), energy::stored(&tree, steps));
    let loads = steps.iter().flatten().filter(|action| action.work != Work::Inertial);
    let forces: Vec<_> = loads.map(|action| (action.work, action.forces(&tree))).collect();
    let mut collector = collector(&tree, written);

    let kinetic = collector.collect(kinetic)?.to_expr(&graph);
    let gravitational = collector.collect(energy::gravitational(&tree))?.to_expr(&graph);
    let (free_lagrangian, potential) = (kinetic - gravitational, gravitational + stored);
    let is_for_code = tree.q.len() <= LARGEST_MASS_MATRIX;
    let coasting = (0..tree.q.len()).map(|i| (Symbol::Position(i), tree.v[i]));
    let mut coasting =
        Derivative::along(coasting.chain([(Symbol::Time, graph.integer(1))]).collect());

    let (mut mass, mut bias, mut loads, mut lines) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for i in 0..tree.q.len() {
        let mut by_position = Derivative::by(&graph, Symbol::Position(i));
        let momentum =
            collector.collect(Derivative::by(&graph, Symbol::Rate(i)).of(kinetic))?.to_expr(&graph);
        let free_slope = by_position.of(free_lagrangian);

        // Virtual work: Q = Σ force · ∂member/∂q.
        let (mut conservative, mut applied) = (graph.zero(), graph.zero());
        for (work, pushes) in &forces {
            let sum = if *work == Work::Lost { &mut applied } else { &mut conservative };
            pushes
                .iter()
                .for_each(|&(member, force)| *sum += force * by_position.of(tree.member(member).0));
        }

        if is_for_code {
            let row = (0..=i)
                .map(|j| collector.collect(Derivative::by(&graph, Symbol::Rate(j)).of(momentum)));
            mass.push(row.collect::<Option<_>>()?);
            bias.push(collector.collect(coasting.of(momentum) - free_slope)?);
            loads.push((conservative + applied).node);
        }
        let slope = free_slope + conservative;
        lines.push([momentum, slope, tree.rate_of(momentum) - slope, applied]);
    }

    let masses =
        tree.bodies.iter().flat_map(|body| [body.own_mass, body.weights]).chain([tree.cart_mass]);
    let masses = graph.cone(&masses.map(|mass| mass.node).collect::<Vec<_>>(), |_| false);
    let mut writer = Writer::new(&graph, page_collector(&tree, steps, written), masses);
    #[allow(unused_mut, reason = "only the exports add to it")]
    let mut derivation = writer.derivation(kinetic, potential, &lines)?;
    #[cfg(feature = "files")]
    if model.is_exported {
        let residuals: Vec<_> = lines.iter().map(|&[.., left, applied]| left - applied).collect();
        derivation.linearisation = super::linearisation::derive(model, &residuals, &mut writer);
    }
    drop((writer, tree));
    Some((derivation, is_for_code.then_some(ClosedForm { graph, mass, bias, loads })))
}

fn is_short(model: &Model) -> bool {
    let mut depths: Vec<usize> = Vec::new();
    for (index, link) in model.links.iter().enumerate() {
        let above = link.parent.map_or(usize::from(model.cart.is_some()), |parent| depths[parent]);
        depths.push(above + link.joints(index).filter_map(|(_, joint)| joint.coordinate()).count());
    }
    let (power, most) =
        if model.relative_angles { (4, MOST_RELATIVE_TERMS) } else { (2, MOST_ABSOLUTE_TERMS) };
    let terms = depths.iter().map(|&depth| depth.max(1).saturating_pow(power));
    terms.fold(0, usize::saturating_add) <= most
}

/// A collector that also leaves whole what each spring and each `potential` is a function of.
fn page_collector<'g>(tree: &Tree<'g>, steps: &[Vec<Action>], written: Node) -> Collector<'g> {
    let (mut collector, own) = (collector(tree, written), &tree.model.graph);
    let actions = || steps.iter().flatten();
    let potentials: Vec<_> = actions().filter_map(|action| action.potential).collect();
    for node in own.cone(&potentials, |_| false) {
        let Op::Symbol(Symbol::Member(member)) = own.op(node) else { continue };
        let (value, is_tip) = (tree.value(node), matches!(member, Member::X(_) | Member::Y(_)));
        if is_tip && tree.graph.cone(&[value.node], |_| false).len() > LONGEST_UNNAMED_TIP {
            collector.keep_whole(value);
        } else {
            collector.seal(value);
        }
    }
    for stretch in actions().filter_map(|action| action.stretch) {
        collector.seal(tree.value(stretch));
    }
    // Multiplied out, a force along x alone would have two waves for each pair of links.
    for action in actions() {
        if let [(Member::X(_), force)] = action.pushes[..]
            && tree.value(force).depends().on(Depends::RATE)
        {
            collector.keep_whole(tree.value(force));
        }
    }
    collector
}

/// A collector that leaves the user's own sums as they were written.
fn collector<'g>(tree: &Tree<'g>, written: Node) -> Collector<'g> {
    let mut collector = Collector::new(tree.graph, BUDGET);
    for (original, copy) in tree.import.borrow().copies() {
        if original < written
            && matches!(tree.model.graph.op(original), Op::Binary(Binary::Add | Binary::Sub, ..))
        {
            collector.seal(copy);
        }
    }
    // A prescribed motion and its derivatives stand in most terms, so long ones get names.
    for (member, _) in tree.model.joints().filter(|(_, joint)| joint.prescribed().is_some()) {
        let (position, rate) = tree.member(member);
        for expr in [position, rate, tree.rate_of(rate)] {
            if tree.graph.cone(&[expr.node], |_| false).len() > LONGEST_UNNAMED_DRIVE {
                collector.keep_whole(expr);
            }
        }
        if let Member::Bend(_) = member {
            collector.treat_as_angle(position);
        }
    }
    // A distance from a hinge reads best as `l + s`, and multiplied out it would cancel digits.
    for (index, (link, body)) in tree.model.links.iter().zip(&tree.bodies).enumerate() {
        let tip = Vector::new(body.length, tree.graph.zero());
        let points = [(index, tip), (index, body.com)].into_iter();
        for (owner, point) in points.chain(link.parent.map(|parent| (parent, body.attach))) {
            if tree.model.links[owner].extension.is_some() {
                collector.seal(tree.arm(owner, point).x);
            }
        }
    }
    collector
}
