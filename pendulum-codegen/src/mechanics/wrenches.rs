//! All loads, reduced to one force and one couple for each link, and a force for each slide.

use super::loads::Action;
use super::tree::Tree;
use super::vector::Vector;
use crate::graph::{Depends, Expr, Member};

pub struct Wrenches<'g> {
    /// At each link's tip.
    pub forces: Vec<Vector<'g>>,
    /// In the sense that raises the link's angle.
    pub couples: Vec<Expr<'g>>,
    /// Between each link's hinge and its body, in the sense that extends it.
    pub thrusts: Vec<Expr<'g>>,
    /// Between the pivot and the cart.
    pub cart: Expr<'g>,
}

impl<'g> Wrenches<'g> {
    pub fn none(tree: &Tree<'g>) -> Self {
        let (links, zero) = (tree.bodies.len(), tree.graph.zero());
        let forces = vec![Vector::zero(tree.graph); links];
        Self { forces, couples: vec![zero; links], thrusts: vec![zero; links], cart: zero }
    }

    /// Sums what `pushes` gives for each action.
    pub fn gather(
        tree: &Tree<'g>,
        steps: &[Vec<Action>],
        pushes: impl Fn(&Action) -> Vec<(Member, Expr<'g>)>,
    ) -> Self {
        let mut wrenches = Self::none(tree);
        for actions in steps {
            tree.graph.step("load");
            // Merging first gives a hinge one torque, and so its parent one reaction.
            let mut merged: Vec<(Member, Expr)> = Vec::new();
            for (member, force) in actions.iter().flat_map(&pushes) {
                match merged.iter_mut().find(|earlier| earlier.0 == member) {
                    Some(earlier) => earlier.1 += force,
                    None => merged.push((member, force)),
                }
            }
            for (member, force) in merged {
                wrenches.push(tree, member, force);
            }
        }
        for (index, link) in tree.model.links.iter().enumerate() {
            wrenches.forces[index].named(["load_x", "load_y"], &link.suffix);
            wrenches.couples[index].named("couple", &link.suffix);
            wrenches.thrusts[index].named("thrust", &link.suffix);
        }
        wrenches.cart.named("load", "_cart");
        wrenches
    }

    fn push(&mut self, tree: &Tree<'g>, member: Member, force: Expr<'g>) {
        match member {
            Member::Cart => self.cart += force,
            Member::Extension(link) => self.thrusts[link] += force,
            Member::X(link) => self.forces[link].x += force,
            Member::Y(link) => self.forces[link].y += force,
            Member::Angle(link) => self.couples[link] += force,
            Member::Bend(link) => {
                self.couples[link] += force.named("torque", &tree.model.links[link].suffix);
                if let Some(parent) = tree.model.links[link].parent {
                    self.couples[parent] -= force;
                }
            }
        }
    }

    /// Whether a `kinetic` term adds to the mass matrix, which only the dense route can carry.
    pub fn resist_acceleration(&self) -> bool {
        let forces = self.forces.iter().flat_map(|force| force.parts());
        let mut all =
            forces.chain(self.couples.iter().chain(&self.thrusts).copied()).chain([self.cart]);
        all.any(|part| part.depends().on(Depends::ACCELERATION))
    }
}

impl Action {
    /// The action's forces in terms of the coordinates.
    pub fn forces<'g>(&self, tree: &Tree<'g>) -> Vec<(Member, Expr<'g>)> {
        let direct = self.pushes.iter().map(|&(member, force)| (member, tree.value(force)));
        let reaction = |&(member, momentum): &_| (member, -tree.rate_of(tree.value(momentum)));
        let inertial = self.momenta.iter().map(reaction);
        direct.chain(inertial).collect()
    }
}
