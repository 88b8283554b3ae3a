//! Accelerations of a chain of rigid rods, through the force `F` that each bears.
//!
//! The mass of the rods is [lumped](super::lumping) at their ends. Seen from a frame that falls
//! freely, the point at the tip of rod `i` then accelerates by `aᵢ = bᵢ + wᵢ (Fᵢ₊₁ − Fᵢ)`, where `b`
//! is due to the loads. The rod turns by `J θ̈ = l F·n + couple`, and both points stay on it:
//! `aᵢ − aᵢ₋₁ = l θ̈ n − l θ̇² e`. That is a tridiagonal system of 2×2 blocks.
//!
//! The forces are Lagrange multipliers; compare Baraff, Linear-Time Dynamics using Lagrange
//! Multipliers (1996). Here the lumping makes each block off the diagonal a multiple of the identity.
//! A branch would spoil that, and trees were slower this way than by articulated bodies.

use super::lumping::{Lumping, lump};
use super::movement::Movement;
use super::tension::Solution;
use super::tree::{Purpose, Tree};
use super::tridiagonal::{self, Block, Row, Rows};
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::Expr;

/// The stages that are loops of their own. The work of the others can fill their waits.
pub const SWEEPS: &[&str] = &["lump", "mass_range", "factorise", "back"];
/// With fewer, the lumping costs more than it saves.
const FEWEST_LINKS: usize = 8;

/// Returns `None` unless every link is a rod with an inertia, and hangs from the tip of the one before.
pub fn solve<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Option<Solution<'g>> {
    let (graph, links) = (tree.graph, &tree.model.links);
    if !is_worthwhile(tree) || !(0..links.len()).all(|i| is_chained_rod(tree, i)) {
        return None;
    }
    let Lumping { mobilities, compliances, support_mass, margin } = lump(tree);
    if margin.constant().is_some_and(|margin| margin <= 0.0 || margin.is_nan()) {
        return None;
    }

    graph.step("support");
    let lift = upright(tree, tree.lift());
    let mut support = Point { mobility: Vector::zero(graph), drift: lift };
    if tree.model.cart.is_some() {
        support.mobility.y = support_mass.recip().named("mobility", "_cart");
        support.drift.y = support.mobility.y * loads.cart;
    }
    let tip = |i: usize| {
        graph.step("drift");
        let drift = mobilities[i] * upright(tree, loads.forces[i]);
        let drift = drift.named(["drift_x", "drift_y"], &links[i].suffix);
        Point { mobility: Vector::new(mobilities[i], mobilities[i]), drift }
    };
    let mut chain = Chain {
        tree,
        points: [support].into_iter().chain((0..links.len()).map(tip)).collect(),
        compliances,
        couples: &loads.couples,
        angular: vec![graph.zero(); links.len()],
        gives: vec![Vector::zero(graph); links.len()],
        on_support: Vector::zero(graph),
    };
    let suffixes: Vec<&str> = links.iter().map(|link| link.suffix.as_str()).collect();
    tridiagonal::solve(graph, &mut chain, &mobilities, &suffixes);

    graph.step("support");
    let cart = support.drift.y + support.mobility.y * chain.on_support.y - lift.y;
    let movement = Movement { cart, angular: chain.angular, extensions: Vec::new() };
    Some(Solution { accelerations: tree.coordinates(&movement), margin })
}

fn is_worthwhile(tree: &Tree) -> bool {
    // A taut rope loses up to three digits more than by articulated bodies. An `f32` has none to
    // spare, and exported code may be compiled for one.
    let has_digits = !tree.model.single_precision && !tree.model.is_exported;
    // Where joints can be held, the one fallback is the slow route that holds them.
    let has_fallback = !tree.can_hold();
    let is_long = tree.model.links.len() >= FEWEST_LINKS;
    has_digits && has_fallback && is_long && tree.purpose == Purpose::Values
}

fn is_chained_rod(tree: &Tree, index: usize) -> bool {
    let (link, body) = (&tree.model.links[index], &tree.bodies[index]);
    let is_at_tip =
        |parent: usize| body.attach.x == tree.bodies[parent].length && body.attach.y.is_zero();
    link.parent == index.checked_sub(1)
        && link.parent.is_none_or(is_at_tip)
        && link.extension.is_none()
        && !body.length.is_zero()
        && body.com.y.is_zero()
        && (tree.turns[index].prescribed.is_some() || !body.own_inertia.is_zero())
}

/// A vector in the axes of a link at angle 0. In them both ends of the chain get the same signs, and
/// so the same instructions.
fn upright<'g>(tree: &Tree, Vector { x, y }: Vector<'g>) -> Vector<'g> {
    Vector::new(if tree.model.zero_up { y } else { -y }, x)
}

/// Along each axis, a point accelerates by its drift, plus its mobility times the rods' force on it.
#[derive(Clone, Copy)]
struct Point<'g> {
    mobility: Vector<'g>,
    drift: Vector<'g>,
}

struct Chain<'t, 'g> {
    tree: &'t Tree<'g>,
    /// The support, and then each tip.
    points: Vec<Point<'g>>,
    compliances: Vec<Expr<'g>>,
    couples: &'t [Expr<'g>],
    /// Each rod's angular acceleration. Until the rod is solved, it lacks the part of the force.
    angular: Vec<Expr<'g>>,
    /// `l n / J`, which gives that part.
    gives: Vec<Vector<'g>>,
    on_support: Vector<'g>,
}

impl<'g> Rows<'g> for Chain<'_, 'g> {
    fn row(&mut self, i: usize) -> Row<'g> {
        let (tree, hinge, tip) = (self.tree, self.points[i], self.points[i + 1]);
        let (turn, suffix) = (&tree.turns[i], &tree.model.links[i].suffix);
        let arm =
            (tree.bodies[i].length * upright(tree, turn.along)).named(["arm_x", "arm_y"], suffix);
        let lever = arm.quarter_turned();
        let give = (self.compliances[i] * lever).named(["give_x", "give_y"], suffix);
        let spin = turn.prescribed.unwrap_or(self.compliances[i] * self.couples[i]);
        (self.angular[i], self.gives[i]) = (spin.named("spin", suffix), give);

        // The sum of the two mobilities alone would be one more constant to work out and store.
        let block = Block {
            xx: tip.mobility.x + give.x * lever.x + hinge.mobility.x,
            xy: give.x * lever.y,
            yy: tip.mobility.y + give.y * lever.y + hinge.mobility.y,
        };
        let gap = tip.drift - hinge.drift + turn.rate.squared() * arm - spin * lever;
        Row {
            block: block.named(["block_xx", "block_xy", "block_yy"], suffix),
            right: gap.named(["gap_x", "gap_y"], suffix),
        }
    }

    fn solved(&mut self, i: usize, force: Vector<'g>) {
        let (suffix, give) = (&self.tree.model.links[i].suffix, self.gives[i]);
        force.named(["force_x", "force_y"], suffix);
        self.angular[i] =
            (self.angular[i] + give.x * force.x + give.y * force.y).named("alpha", suffix);
        if i == 0 {
            self.on_support = force;
        }
    }
}
