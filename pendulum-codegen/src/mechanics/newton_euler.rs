//! The forces that a given motion needs, in O(n): the recursive Newton–Euler method.
//!
//! With `e` along a link and `n` across it, a sweep from the support gives each hinge's
//! acceleration `a`. A sweep back gives the force at the hinge and the couple that is missing:
//!
//! `f = m a + S (θ̈ n − θ̇² e) − F + Σ f_child`, and
//! `τ = S a·n + J θ̈ − (l F − Σ d f_child)·n − C`.
//!
//! `S` and `J` are the first and second moments of mass about the hinge, `F` and `C` the loads,
//! and `d` is where a child is attached.
//!
//! Source: `InverseDynamics` in RBDL, after Featherstone, Rigid Body Dynamics Algorithms. Here the
//! vectors are planar and in fixed axes, not spatial, and the sweeps take absolute angles.

use super::loads::Action;
use super::tree::Tree;
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::Expr;
use crate::model::Joint;

pub struct Reactions<'g> {
    /// One for each coordinate.
    pub generalised: Vec<Expr<'g>>,
    /// On each link, at its hinge.
    pub forces: Vec<Vector<'g>>,
    /// The missing torque at each link's hinge.
    pub torques: Vec<Expr<'g>>,
    /// The missing couple on each link.
    pub moments: Vec<Expr<'g>>,
    /// On the whole model, from the pivot.
    pub support: Vector<'g>,
}

/// `M a − f`, for the accelerations `tree.a`.
pub fn inverse_dynamics<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Reactions<'g> {
    in_motion(tree, loads, &tree.a)
}

/// What is missing at each coordinate's joint, for the accelerations `a`.
pub fn at_joints<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>, a: &[Expr<'g>]) -> Vec<Expr<'g>> {
    let Reactions { mut generalised, torques, .. } = in_motion(tree, loads, a);
    for (link, torque) in tree.model.links.iter().zip(torques) {
        if let Joint::Free(i) = link.joint {
            generalised[i] = torque;
        }
    }
    generalised
}

fn in_motion<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>, a: &[Expr<'g>]) -> Reactions<'g> {
    tree.graph.step("support");
    let support = tree.lift() + tree.slide(a);
    let angular = tree.angular(a, |turn| turn.prescribed.unwrap_or(tree.graph.zero()));
    sweep(tree, support, &angular, Swept::Motion, loads)
}

/// `∂T/∂v`. The sweeps are linear, so velocities in give momenta out.
pub fn momenta<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Vec<Expr<'g>> {
    let extra = Wrenches::gather(tree, steps, |action| {
        action.momenta.iter().map(|&(member, momentum)| (member, -tree.value(momentum))).collect()
    });
    let rates = tree.angular(&tree.v, |turn| turn.rate);
    sweep(tree, tree.support.velocity, &rates, Swept::Velocities, &extra).generalised
}

/// `M a` for the accelerations `tree.a`, without the `kinetic` terms.
pub fn mass_times<'g>(tree: &Tree<'g>) -> Vec<Expr<'g>> {
    let angular = tree.angular(&tree.a, |_| tree.graph.zero());
    sweep(tree, tree.slide(&tree.a), &angular, Swept::Accelerations, &Wrenches::none(tree))
        .generalised
}

/// What a sweep is given.
#[derive(Clone, Copy, PartialEq)]
enum Swept {
    Velocities,
    /// From rest.
    Accelerations,
    /// Accelerations, with the centripetal ones.
    Motion,
}

fn sweep<'g>(
    tree: &Tree<'g>,
    support: Vector<'g>,
    angular: &[Expr<'g>],
    swept: Swept,
    loads: &Wrenches<'g>,
) -> Reactions<'g> {
    let (graph, links) = (tree.graph, &tree.model.links);
    let (hinge_names, swing_names, force_names, moment_name) = if swept == Swept::Velocities {
        let momentum = ["momentum_x", "momentum_y"];
        (["velocity_x", "velocity_y"], ["spin_x", "spin_y"], momentum, "angular_momentum")
    } else {
        (["motion_x", "motion_y"], ["swing_x", "swing_y"], ["force_x", "force_y"], "moment")
    };
    // Each hinge's acceleration, and that of a point on the link per unit distance from the hinge.
    let (mut hinges, mut swings): (Vec<Vector>, Vec<Vector>) = (Vec::new(), Vec::new());
    for (index, link) in links.iter().enumerate() {
        graph.step("outward");
        let turn = &tree.turns[index];
        let inward = if swept == Swept::Motion { turn.rate.squared() } else { graph.zero() };
        let on_parent = |parent: usize| hinges[parent] + tree.bodies[index].attach * swings[parent];
        let hinge = link.parent.map_or(support, on_parent);
        hinges.push(hinge.named(hinge_names, &link.suffix));
        let swing = angular[index] * turn.across - inward * turn.along;
        swings.push(swing.named(swing_names, &link.suffix));
    }

    // Until a link's turn, these hold the sums over its children.
    let (mut forces, mut levers) =
        (vec![Vector::zero(graph); links.len()], vec![Vector::zero(graph); links.len()]);
    let (mut moments, mut totals) =
        (vec![graph.zero(); links.len()], vec![graph.zero(); links.len()]);
    let mut on_roots = Vector::zero(graph);
    for (index, link) in links.iter().enumerate().rev() {
        graph.step("inward");
        let (body, load, hinge) = (&tree.bodies[index], loads.forces[index], hinges[index]);
        let force = forces[index] - load + body.mass * hinge + body.moment * swings[index];
        let lever = levers[index] - body.length * load + body.moment * hinge;
        let moment = lever.dot(tree.turns[index].across) - loads.couples[index]
            + body.inertia * angular[index];
        forces[index] = force.named(force_names, &link.suffix);
        moments[index] = moment.named(moment_name, &link.suffix);
        // A relative angle turns all the links beyond it too.
        totals[index] += moment;
        match link.parent {
            Some(parent) => {
                forces[parent] = forces[parent] + force;
                levers[parent] = levers[parent] + body.attach * force;
                totals[parent] = totals[parent] + totals[index];
            }
            None => on_roots = on_roots + force,
        }
    }

    graph.step("support");
    let support = on_roots + tree.cart_mass * support;
    let mut generalised = Vec::from_iter(tree.model.cart.as_ref().map(|_| support.x - loads.cart));
    let per_link = if tree.model.relative_angles { &totals } else { &moments };
    let free = links.iter().zip(per_link).filter(|(link, _)| matches!(link.joint, Joint::Free(_)));
    generalised.extend(free.map(|(_, &moment)| moment));
    Reactions { generalised, forces, torques: totals, moments, support }
}
