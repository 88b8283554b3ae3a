//! The Taylor recurrence of the inverse dynamics, which takes four products of series for a link.
//!
//! Order `k` of `M a − f` is `M₀ aₖ` plus what it would be without `aₖ`. So each order finds that
//! rest and solves with the mass matrix of the start, whose factorisation needs no series at all.
//!
//! The inertial forces are linear in each link's swing `ë`, where `e` is the unit vector along it
//! and `n` that across. Integrating `ë` twice gives `e`, and with `α` the angular acceleration,
//! `ė = θ̇ n` gives
//!
//! `ëₖ = ṅₖ θ̇₀ + (k + 1) Σ nₖ₋ⱼ αⱼ/(j + 1)`, with `0 ≤ j ≤ k`.
//!
//! That is two products, and the moment of a force about the hinge is two more.

use super::expander::{Expander, Weight};
use super::{Companion, Recurrence};
use crate::graph::{Depends, Expr, Node, Op, Symbol, Term};
use crate::mechanics::dense::{self, Triangle};
use crate::mechanics::newton_euler::{self, Reactions};
use crate::mechanics::tree::Tree;
use crate::mechanics::vector::Vector;
use crate::mechanics::wrenches::Wrenches;
use crate::mechanics::{glossary, nodes, response};

/// Up to this many coordinates, the factors of `M` solve quicker than articulated bodies do.
const MOST_DENSE: usize = 8;

/// A swing's x or y, which is a companion's acceleration.
#[derive(Clone, Copy)]
struct Part {
    link: usize,
    axis: usize,
}

/// The inverse dynamics, with a symbol for each part of a swing.
struct Residual<'t, 'g> {
    tree: &'t Tree<'g>,
    /// Each link's angular acceleration.
    angular: Vec<Expr<'g>>,
    /// The links whose swing matters, in ascending order.
    swinging: Vec<usize>,
}

pub fn recurrence<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Recurrence {
    let (graph, n) = (tree.graph, tree.q.len());
    graph.enter(&glossary::INVERSE_SERIES);
    let (solver, start) = Solver::new(tree, loads);
    let movement = tree.movement(&tree.a, |_, acceleration| acceleration);
    let reactions = newton_euler::with_swings(tree, loads, &movement, &|link| {
        let symbol = |axis| graph.symbol(Symbol::Acceleration(n + 2 * link + axis));
        let is_fixed = tree.turns[link].angle.depends().is_fixed();
        if is_fixed { Vector::zero(graph) } else { Vector::new(symbol(0), symbol(1)) }
    });
    let missing = nodes(solver.missing(tree, reactions));
    let is_known = |node| !graph.depends(node).on(Depends::ACCELERATION);
    let parts = graph.cone(&missing, is_known).into_iter().filter_map(|node| part(tree, node));
    let mut swinging: Vec<_> = parts.map(|part| part.link).collect();
    swinging.dedup();
    let residual = Residual { tree, angular: movement.angular, swinging };

    let (mut expander, mut roots) = (Expander::new(graph), missing.clone());
    let mut unknowns = nodes(tree.a.clone());
    let companions = residual.follow(&mut expander, &mut unknowns);
    let trial = solver.trial(tree);
    roots.extend(unknowns.iter().copied().chain(trial.iter().map(|a| a.node)));
    for &link in &residual.swinging {
        roots.push(residual.angular[link].node);
        roots.extend(tree.turns[link].across.parts().map(|part| part.node));
    }
    let all = graph.cone(&roots, |node| graph.depends(node).is_fixed());
    let (known, open): (Vec<_>, Vec<_>) = all.into_iter().partition(|&node| is_known(node));
    expander.expand(&known);
    expander.evaluate(&open, |expander, i| match i.checked_sub(n) {
        None => start[i],
        Some(place) => residual.swing_value(expander, Part { link: place / 2, axis: place % 2 }),
    });

    let trial: Vec<_> = trial.iter().map(|a| expander.of(a.node)).collect();
    expander.revise(&open, "_trial", |expander, y| residual.given(expander, y, &trial));
    let missing: Vec<_> = missing.iter().map(|&node| expander.of(node)).collect();
    let solution = solver.solve(tree, &missing, &trial);
    expander.revise(&open, "_k", |expander, y| residual.given(expander, y, &solution));
    Recurrence {
        glossary: &glossary::INVERSE_SERIES,
        companions,
        start: unknowns.iter().map(|&node| expander.value(node).node).collect(),
        accelerations: unknowns.iter().map(|&node| expander.of(node).node).collect(),
        products: expander.products(),
    }
}

/// Which part of a swing a node is the symbol of.
fn part(tree: &Tree, node: Node) -> Option<Part> {
    let Op::Symbol(Symbol::Acceleration(i)) = tree.graph.op(node) else { return None };
    i.checked_sub(tree.q.len()).map(|place| Part { link: place / 2, axis: place % 2 })
}

impl<'g> Residual<'_, 'g> {
    /// Makes companions of each swinging link's `e`, and adds their accelerations to the `unknowns`.
    fn follow(&self, expander: &mut Expander<'g>, unknowns: &mut Vec<Node>) -> Vec<Companion> {
        let (tree, mut companions) = (self.tree, Vec::new());
        for &link in &self.swinging {
            tree.graph.step("direction");
            let (turn, suffix) = (&tree.turns[link], &tree.model.links[link].suffix);
            let rates = (turn.rate * turn.across).named(["spin_x", "spin_y"], suffix).parts();
            for (axis, value) in turn.along.parts().into_iter().enumerate() {
                expander.assume(value, expander.term(Term::Position(unknowns.len())));
                let names =
                    ["along", "spin"].map(|name| format!("{name}_{}{suffix}_k", ["x", "y"][axis]));
                companions.push(Companion { value: value.node, rate: rates[axis].node, names });
                let symbol = Symbol::Acceleration(tree.q.len() + 2 * link + axis);
                unknowns.push(tree.graph.symbol(symbol).node);
            }
        }
        companions
    }

    fn swing_value(&self, expander: &Expander<'g>, Part { link, axis }: Part) -> Expr<'g> {
        let swing = self.tree.turns[link].swing(expander.value(self.angular[link].node));
        swing.named(["swing_x", "swing_y"], &self.tree.model.links[link].suffix).parts()[axis]
    }

    /// Order `k` of an acceleration's symbol, if `a` is that of the coordinates'.
    fn given(&self, expander: &mut Expander<'g>, y: Expr<'g>, a: &[Expr<'g>]) -> Option<Expr<'g>> {
        let (tree, graph) = (self.tree, self.tree.graph);
        let Op::Symbol(Symbol::Acceleration(i)) = y.op() else { return None };
        let Some(Part { link, axis }) = part(tree, y.node) else { return Some(a[i]) };
        let first = a.len() + 2 * self.swinging.partition_point(|&other| other < link);
        let spin =
            Vector::new(expander.term(Term::Rate(first)), expander.term(Term::Rate(first + 1)));
        let (turn, angular) = (&tree.turns[link], self.angular[link].node);
        let (across, next) =
            (turn.across.parts()[axis], expander.term(Term::Order) + graph.integer(1));
        let earlier = expander.history(Weight::Integral, angular, across.node)
            + expander.of(across.node) * expander.value(angular);
        let known = tree.turned(spin).parts()[axis] * turn.rate + next * earlier;
        Some(known + across * expander.of(angular))
    }
}

/// Solves with the mass matrix of the start.
enum Solver<'g> {
    Dense(Triangle<'g>),
    /// It may hold joints. It has the mass matrix if there are `kinetic` terms.
    Joints(Option<Triangle<'g>>),
}

impl<'g> Solver<'g> {
    /// Also gives the accelerations at the start.
    fn new(tree: &Tree<'g>, loads: &Wrenches<'g>) -> (Self, Vec<Expr<'g>>) {
        if !tree.can_hold() && (tree.q.len() <= MOST_DENSE || loads.resist_acceleration()) {
            let (mass, forcing) = response::equations(tree, loads);
            let start = dense::solve(tree, &mass, forcing).accelerations;
            return (Self::Dense(mass), start);
        }
        let mass = loads.resist_acceleration().then(|| response::equations(tree, loads).0);
        (Self::Joints(mass), response::accelerations(tree, loads))
    }

    /// The accelerations that it corrects.
    fn trial(&self, tree: &Tree<'g>) -> Vec<Expr<'g>> {
        match self {
            Self::Dense(_) => vec![tree.graph.zero(); tree.q.len()],
            Self::Joints(_) => tree.rigid_accelerations(),
        }
    }

    fn missing(&self, tree: &Tree<'g>, reactions: Reactions<'g>) -> Vec<Expr<'g>> {
        match self {
            Self::Dense(_) => reactions.generalised,
            Self::Joints(_) => reactions.at_joints(tree),
        }
    }

    /// The accelerations, from what is `missing` at the `trial`.
    fn solve(&self, tree: &Tree<'g>, missing: &[Expr<'g>], trial: &[Expr<'g>]) -> Vec<Expr<'g>> {
        match self {
            Self::Dense(mass) => {
                dense::solve(tree, mass, missing.iter().map(|&force| -force).collect())
                    .accelerations
            }
            Self::Joints(mass) => response::corrected(tree, mass.as_ref(), missing, trial),
        }
    }
}
