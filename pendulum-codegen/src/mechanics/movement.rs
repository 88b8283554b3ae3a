//! From the coordinates' rates or accelerations to those of the joints, and back.

use super::piece::contact_parameter;
use super::tree::Tree;
use crate::graph::{Expr, Member};

/// The rate or the acceleration of every joint, whether free or prescribed.
pub struct Movement<'g> {
    pub cart: Expr<'g>,
    /// Absolute.
    pub angular: Vec<Expr<'g>>,
    pub extensions: Vec<Expr<'g>>,
}

impl<'g> Tree<'g> {
    /// The coordinates' rates or accelerations, from those of the joints.
    pub fn coordinates(&self, movement: &Movement<'g>) -> Vec<Expr<'g>> {
        let Movement { cart, angular, extensions } = movement;
        let of = |member| match member {
            Member::Bend(link) => {
                self.graph.step("relative");
                let base = self.model.links[link].parent.filter(|_| self.model.relative_angles);
                base.map_or(angular[link], |parent| angular[link] - angular[parent])
            }
            Member::Extension(link) => extensions[link],
            _ => *cart,
        };
        self.model.free_joints().map(of).collect()
    }

    /// The joints' rates or accelerations, from the coordinates'. `prescribed` is given the rate and
    /// the acceleration of a joint that has no coordinate.
    pub fn movement(
        &self,
        coordinates: &[Expr<'g>],
        prescribed: impl Fn(Expr<'g>, Expr<'g>) -> Expr<'g>,
    ) -> Movement<'g> {
        let (zero, links) = (self.graph.zero(), self.model.links.len());
        let mut movement =
            Movement { cart: zero, angular: vec![zero; links], extensions: vec![zero; links] };
        for (member, joint) in self.model.joints() {
            self.graph.step("angular");
            let own = joint.coordinate().map_or_else(
                || prescribed(self.member(member).1, self.rate_of(self.member(member).1)),
                |i| coordinates[i],
            );
            match member {
                Member::Bend(index) => {
                    let link = &self.model.links[index];
                    let base = link.parent.filter(|_| self.model.relative_angles);
                    let sum = |parent: usize| movement.angular[parent] + own;
                    movement.angular[index] =
                        base.map_or(own, |parent| sum(parent).named("angular", &link.suffix));
                }
                Member::Extension(index) => movement.extensions[index] = own,
                _ => movement.cart = own,
            }
        }
        movement
    }

    /// Whether parameters may say that a joint is held.
    pub fn can_hold(&self) -> bool {
        self.piece.is_some() && self.model.contacts().next().is_some()
    }

    /// For each coordinate, 1 while its joint is free and 0 while it is held.
    pub fn freedoms(&self) -> Vec<Expr<'g>> {
        let mut free = vec![self.graph.integer(1); self.q.len()];
        for (index, joint) in self.model.contacts().enumerate() {
            free[joint.coordinate] = self.graph.symbol(contact_parameter(self.model, index, 0));
        }
        free
    }

    /// The coordinates' accelerations while no joint has any.
    pub fn rigid_accelerations(&self) -> Vec<Expr<'g>> {
        let (zero, mut angular) = (self.graph.zero(), Vec::new());
        for (link, turn) in self.model.links.iter().zip(&self.turns) {
            angular.push(
                turn.prescribed.or(link.parent.map(|parent| angular[parent])).unwrap_or(zero),
            );
        }
        self.coordinates(&Movement { cart: zero, extensions: vec![zero; angular.len()], angular })
    }
}
