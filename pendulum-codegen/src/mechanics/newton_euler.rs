//! The forces that a given motion needs, in O(n): the recursive Newton–Euler method.
//!
//! With `e` along a link and `n` across it, a sweep from the support gives each hinge's
//! acceleration `a`. A sweep back gives the force at the hinge and the couple that is missing:
//!
//! `f = m a + S (θ̈ n − θ̇² e) − F + Σ f_child`, and
//! `τ = S a·n + J θ̈ − (l F − Σ d f_child)·n − C`.
//!
//! `S` and `J` are the first and second moments of mass about the hinge, `F` and `C` the loads,
//! and `d` is where a child is attached. A point off the axis adds the same terms a quarter turn on.
//! An extension `s` moves the body's origin: `a` gains `(s̈ − s θ̇²) e + (s θ̈ + 2 ṡ θ̇) n`, and `τ` gains `s f·n`.
//!
//! Source: `InverseDynamics` in RBDL, after Featherstone, Rigid Body Dynamics Algorithms. Here the
//! vectors are planar and in fixed axes, not spatial, and the sweeps take absolute angles.

use super::loads::Action;
use super::movement::Movement;
use super::tree::Tree;
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::{Expr, Member};

pub struct Reactions<'g> {
    /// One for each coordinate.
    pub generalised: Vec<Expr<'g>>,
    /// On each link, at its hinge.
    pub forces: Vec<Vector<'g>>,
    /// The missing torque at each link's hinge.
    pub torques: Vec<Expr<'g>>,
    /// The missing couple on each link.
    pub moments: Vec<Expr<'g>>,
    /// The missing force along each link that extends.
    pub thrusts: Vec<Expr<'g>>,
    /// On the whole model, from the pivot.
    pub support: Vector<'g>,
}

/// `M a − f`, for the accelerations `tree.a`.
pub fn inverse_dynamics<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Reactions<'g> {
    in_motion(tree, loads, &tree.a)
}

impl<'g> Reactions<'g> {
    /// What is missing at each coordinate's joint.
    pub fn at_joints(self, tree: &Tree<'g>) -> Vec<Expr<'g>> {
        let Self { mut generalised, torques, .. } = self;
        for (link, torque) in tree.model.links.iter().zip(torques) {
            if let Some(i) = link.hinge.coordinate() {
                generalised[i] = torque;
            }
        }
        generalised
    }
}

pub fn in_motion<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>, a: &[Expr<'g>]) -> Reactions<'g> {
    let movement = tree.movement(a, |_, acceleration| acceleration);
    with_swings(tree, loads, &movement, &|link| tree.turns[link].swing(movement.angular[link]))
}

/// `swing` gives `θ̈ n − θ̇² e` of a link.
pub fn with_swings<'g>(
    tree: &Tree<'g>,
    loads: &Wrenches<'g>,
    movement: &Movement<'g>,
    swing: &dyn Fn(usize) -> Vector<'g>,
) -> Reactions<'g> {
    tree.graph.step("support");
    let lift = tree.lift();
    let support = Vector::new(lift.x + movement.cart, lift.y);
    sweep(tree, support, movement, Swept::Motion(swing), loads)
}

/// `∂T/∂v`. The sweeps are linear, so velocities in give momenta out.
pub fn momenta<'g>(tree: &Tree<'g>, steps: &[Vec<Action>]) -> Vec<Expr<'g>> {
    let extra = Wrenches::gather(tree, steps, |action| {
        action.momenta.iter().map(|&(member, momentum)| (member, -tree.value(momentum))).collect()
    });
    let rates = tree.movement(&tree.v, |rate, _| rate);
    sweep(tree, tree.support.velocity, &rates, Swept::Velocities, &extra).generalised
}

/// `M a` for the accelerations `tree.a`, without the `kinetic` terms.
pub fn mass_times<'g>(tree: &Tree<'g>) -> Vec<Expr<'g>> {
    let movement = tree.movement(&tree.a, |_, _| tree.graph.zero());
    let support = Vector::new(movement.cart, tree.graph.zero());
    sweep(tree, support, &movement, Swept::Accelerations, &Wrenches::none(tree)).generalised
}

/// What a sweep is given.
#[derive(Clone, Copy)]
enum Swept<'a, 'g> {
    Velocities,
    /// From rest.
    Accelerations,
    /// Accelerations, with the centripetal ones, and each link's swing.
    Motion(&'a dyn Fn(usize) -> Vector<'g>),
}

fn sweep<'g>(
    tree: &Tree<'g>,
    support: Vector<'g>,
    Movement { angular, extensions, .. }: &Movement<'g>,
    swept: Swept<'_, 'g>,
    loads: &Wrenches<'g>,
) -> Reactions<'g> {
    let (graph, links) = (tree.graph, &tree.model.links);
    let (hinge_names, swing_names, force_names, moment_name) = if matches!(swept, Swept::Velocities)
    {
        let momentum = ["momentum_x", "momentum_y"];
        (["velocity_x", "velocity_y"], ["spin_x", "spin_y"], momentum, "angular_momentum")
    } else {
        (["motion_x", "motion_y"], ["swing_x", "swing_y"], ["force_x", "force_y"], "moment")
    };
    // The acceleration of each body's origin, and of its points per metre along and across from there.
    let (mut origins, mut swings): (Vec<Vector>, Vec<[Vector; 2]>) = (Vec::new(), Vec::new());
    let at =
        |point: Vector<'g>, [along, across]: [Vector<'g>; 2]| point.x * along + point.y * across;
    for (index, link) in links.iter().enumerate() {
        graph.step("outward");
        let (turn, slide) = (&tree.turns[index], tree.extensions[index]);
        let on_parent =
            |parent: usize| origins[parent] + at(tree.bodies[index].attach, swings[parent]);
        let hinge = link.parent.map_or(support, on_parent).named(hinge_names, &link.suffix);
        let (swing, rate) = match swept {
            Swept::Motion(swing) => (swing(index), turn.rate),
            Swept::Velocities | Swept::Accelerations => {
                (angular[index] * turn.across, graph.zero())
            }
        };
        let swing = swing.named(swing_names, &link.suffix);
        let sliding = Vector::new(extensions[index], slide.coriolis(rate));
        origins.push(hinge + slide.position * swing + turn.fixed(sliding));
        swings.push([swing, tree.turned(swing)]);
    }

    // Until a link's turn, these hold the sums over its children.
    let (zeros, still) = (vec![graph.zero(); links.len()], Vector::zero(graph));
    let (mut forces, mut levers) = (vec![still; links.len()], vec![[still; 2]; links.len()]);
    let [mut moments, mut totals, mut thrusts] = [(); 3].map(|()| zeros.clone());
    let mut on_roots = still;
    for (index, link) in links.iter().enumerate().rev() {
        graph.step("inward");
        let (body, turn) = (&tree.bodies[index], &tree.turns[index]);
        let (load, origin) = (loads.forces[index], origins[index]);
        let force = forces[index] - load + body.mass * origin + at(body.moment, swings[index]);
        let lever = levers[index][0] - body.length * load
            + body.moment.x * origin
            + tree.extensions[index].position * force;
        let lever_across = levers[index][1] + body.moment.y * origin;
        let moment = lever.dot(turn.across) - lever_across.dot(turn.along) - loads.couples[index]
            + body.inertia * angular[index];
        forces[index] = force.named(force_names, &link.suffix);
        moments[index] = moment.named(moment_name, &link.suffix);
        if link.extension.is_some() {
            thrusts[index] = force.dot(turn.along) - loads.thrusts[index];
        }
        // A relative angle turns all the links beyond it too.
        totals[index] += moment;
        match link.parent {
            Some(parent) => {
                forces[parent] = forces[parent] + force;
                for (lever, distance) in levers[parent].iter_mut().zip(body.attach.parts()) {
                    *lever = *lever + distance * force;
                }
                totals[parent] = totals[parent] + totals[index];
            }
            None => on_roots = on_roots + force,
        }
    }

    graph.step("support");
    let support = on_roots + tree.cart_mass * support;
    let missing = |member| match member {
        Member::Bend(link) if tree.model.relative_angles => totals[link],
        Member::Bend(link) => moments[link],
        Member::Extension(link) => thrusts[link],
        _ => support.x - loads.cart,
    };
    let generalised = tree.model.free_joints().map(missing).collect();
    Reactions { generalised, forces, torques: totals, moments, thrusts, support }
}
