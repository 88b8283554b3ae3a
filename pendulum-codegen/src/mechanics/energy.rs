//! Energies and powers, in the fixed frame.

use super::loads::{Action, Work};
use super::newton_euler::Reactions;
use super::tree::Tree;
use crate::graph::{Expr, Node};

/// `T = Σ ½ m |v|² + ½ I θ̇²`, over the cart, the links and the weights, plus the `kinetic` terms.
pub fn kinetic<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Expr<'g> {
    tree.graph.step("energy");
    let mut twice = tree.cart_mass * tree.support.velocity.dot(tree.support.velocity);
    for (index, body) in tree.bodies.iter().enumerate() {
        tree.graph.step("kinetic");
        let (turn, tip) = (&tree.turns[index], tree.tips[index].velocity);
        let centre = if body.is_centred_at_tip {
            tip
        } else {
            let spin = tree.arm(index, body.com).quarter_turned().map(|part| part * turn.rate);
            let sliding = tree.extensions[index].rate * turn.along;
            tree.hinges[index].velocity + turn.fixed(spin) + sliding
        };
        twice += body.own_mass * centre.dot(centre)
            + body.own_inertia * turn.rate.squared()
            + body.weights * tip.dot(tip);
    }
    tree.graph.step("energy");
    (twice.halved() + total(tree, steps, |action| action.kinetic)).named("kinetic", "")
}

/// `g Σ m y`.
pub fn gravitational<'g>(tree: &Tree<'g>) -> Expr<'g> {
    tree.graph.step("energy");
    let mut mass_height = tree.cart_mass * tree.support.position.y;
    for (index, body) in tree.bodies.iter().enumerate() {
        tree.graph.step("height");
        mass_height += if body.is_centred_at_tip {
            body.mass * tree.tips[index].position.y
        } else {
            let (turn, arm) = (&tree.turns[index], tree.arm(index, body.com));
            let along = body.own_mass * arm.x + body.weights * tree.reach(index);
            body.mass * tree.hinges[index].position.y
                + along * turn.along.y
                + body.moment.y * turn.across.y
        };
    }
    tree.graph.step("energy");
    tree.gravity * mass_height
}

/// `V`: gravity, the springs and the `potential` terms.
pub fn potential<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Expr<'g> {
    let (gravitational, elastic) = (gravitational(tree), stored(tree, steps));
    tree.graph.step("energy");
    (gravitational + elastic).named("potential", "")
}

/// The energy of the springs and the `potential` terms.
pub fn stored<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Expr<'g> {
    total(tree, steps, |action| action.potential)
}

fn total<'g>(
    tree: &Tree<'g>,
    steps: &[Vec<Action>],
    part: impl Fn(&Action) -> Option<Node>,
) -> Expr<'g> {
    tree.graph.sum(steps.iter().map(|actions| {
        tree.graph.step("stored");
        tree.graph.sum(actions.iter().filter_map(&part).map(|node| tree.value(node)))
    }))
}

/// The power of the loads that `T + V` does not account for: their work, plus the change in
/// whatever energy they hold.
pub fn applied_power<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Expr<'g> {
    let mut power = tree.graph.zero();
    for actions in steps {
        tree.graph.step("power");
        for action in actions.iter().filter(|action| action.work != Work::Stored) {
            for (member, force) in action.forces(tree) {
                power += force * tree.member(member).1;
            }
            for energy in action.potential.into_iter().chain(action.kinetic) {
                power += tree.rate_of(tree.value(energy));
            }
        }
    }
    power.named("applied", "")
}

/// The power of what moves the pivot and the prescribed joints.
pub fn support_power<'g>(tree: &Tree<'g>, reactions: &Reactions<'g>) -> Expr<'g> {
    tree.graph.step("energy");
    // A held joint passes a couple on to the drive, which no load accounts for.
    let moments = if tree.can_hold() { &reactions.torques } else { &reactions.moments };
    let driven = tree.turns.iter().zip(moments).filter(|(turn, _)| turn.prescribed.is_some());
    let drives = tree.graph.sum(driven.map(|(turn, &moment)| moment * turn.rate));
    let hoisted = tree.extensions.iter().zip(&reactions.thrusts);
    let hoists = hoisted.filter(|(slide, _)| slide.prescribed.is_some()).map(|(slide, &thrust)| {
        tree.graph.step("hoist");
        thrust * slide.rate
    });
    (reactions.support.dot(tree.pivot.velocity) + drives + tree.graph.sum(hoists))
        .named("support", "")
}
