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
use crate::graph::{Binary, Collector, Derivative, Graph, Node, Op, Series, Symbol};
use crate::model::Model;

/// A closed form has O(n³) terms in absolute angles and O(n⁵) in relative ones. Beyond these
/// sizes nobody could read it.
const MOST_ABSOLUTE_COORDINATES: usize = 10;
const MOST_RELATIVE_COORDINATES: usize = 5;
/// In terms. It keeps the time linear where a model's own expressions are huge.
const BUDGET: usize = 60_000;
/// In nodes.
const LONGEST_UNNAMED_DRIVE: usize = 6;

/// `M a + bias = loads`, collected. Its nodes are in its own graph.
pub struct ClosedForm {
    pub graph: Graph,
    /// The lower triangle, row by row.
    pub mass: Vec<Vec<Rc<Series>>>,
    /// The terms of `T` and of gravity that hold no acceleration.
    pub bias: Vec<Rc<Series>>,
    /// Not expanded, since that could cancel digits.
    pub loads: Vec<Node>,
    pub derivation: Derivation,
}

/// `written` is the end of the user's own nodes in the model's graph.
pub fn derive(model: &Model, steps: &[Vec<Action>], written: Node) -> Option<ClosedForm> {
    let most =
        if model.relative_angles { MOST_RELATIVE_COORDINATES } else { MOST_ABSOLUTE_COORDINATES };
    if model.coordinates().len() > most || model.links.len() > 2 * most {
        return None;
    }
    let graph = Graph::new();
    let tree = Tree::new(&graph, model, None, Purpose::Values);
    let (kinetic, potential) = (energy::kinetic(&tree, steps), energy::potential(&tree, steps));
    let loads = steps.iter().flatten().filter(|action| action.work != Work::Inertial);
    let forces: Vec<_> = loads.map(|action| (action.work, action.forces(&tree))).collect();
    let mut collector = collector(&tree, written);

    let kinetic = collector.collect(kinetic)?.to_expr(&graph);
    let free_lagrangian =
        kinetic - collector.collect(energy::gravitational(&tree))?.to_expr(&graph);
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

        let row = (0..=i)
            .map(|j| collector.collect(Derivative::by(&graph, Symbol::Rate(j)).of(momentum)));
        mass.push(row.collect::<Option<_>>()?);
        bias.push(collector.collect(coasting.of(momentum) - free_slope)?);
        loads.push((conservative + applied).node);
        let slope = free_slope + conservative;
        lines.push([momentum, slope, tree.rate_of(momentum) - slope, applied]);
    }

    let masses =
        tree.bodies.iter().flat_map(|body| [body.own_mass, body.weights]).chain([tree.cart_mass]);
    let masses = graph.cone(&masses.map(|mass| mass.node).collect::<Vec<_>>(), |_| false);
    let derivation =
        Writer::new(&graph, collector, masses).derivation(kinetic, potential, &lines)?;
    drop(tree);
    Some(ClosedForm { graph, mass, bias, loads, derivation })
}

/// A collector that leaves the user's own sums as they were written.
fn collector<'g>(tree: &Tree<'g>, written: Node) -> Collector<'g> {
    let mut collector = Collector::new(tree.graph, BUDGET);
    for (original, copy) in tree.import.borrow().copies() {
        if original < written
            && matches!(tree.model.graph.op(original), Op::Binary(Binary::Add | Binary::Sub, ..))
        {
            collector.seal(if let Op::Neg(sum) = copy.op() { sum } else { copy.node });
        }
    }
    for turn in &tree.turns {
        let Some(acceleration) = turn.prescribed else { continue };
        // A prescribed angle and its derivatives stand in most terms, so long ones get names.
        for expr in [turn.angle, turn.rate, acceleration] {
            if tree.graph.cone(&[expr.node], |_| false).len() > LONGEST_UNNAMED_DRIVE {
                collector.keep_whole(expr);
            }
        }
        collector.treat_as_angle(turn.angle);
    }
    collector
}
