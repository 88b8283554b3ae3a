//! How a tree gives way to a push at each joint, while any of its joints may be held.
//!
//! A joint is the cart's slide, or the hinge between a link and its parent. Its input `u` is a force
//! while it is free, and its own acceleration while it is held. Being linear, the same map takes
//! impulses to jumps in the rates.
//!
//! Source: hybrid dynamics in Featherstone, Rigid Body Dynamics Algorithms, 9.2. There each joint is
//! of one kind or the other. Here a factor of 1 or 0 chooses at run time, so one program serves all.

use super::dense::{self, Triangle};
use super::newton_euler;
use super::tree::Tree;
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::Expr;
use crate::model::Joint;

/// The accelerations of the coordinates, where the held joints have none.
pub fn accelerations<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Vec<Expr<'g>> {
    let (graph, free) = (tree.graph, tree.freedoms());
    let rigid = tree.rigid_accelerations();
    let (missing, mass) = if loads.resist_acceleration() {
        let (mass, forcing) = equations(tree, loads);
        let row = |i: usize| {
            graph.sum((0..rigid.len()).map(|j| mass[i.max(j)][i.min(j)] * rigid[j])) - forcing[i]
        };
        (at_joints(tree, (0..rigid.len()).map(row).collect()), Some(mass))
    } else {
        (newton_euler::at_joints(tree, loads, &rigid), None)
    };
    let push = |(&free, missing): (&Expr<'g>, Expr<'g>)| {
        graph.step("push");
        -(free * missing)
    };
    let pushes: Vec<_> = free.iter().zip(missing).map(push).collect();
    let sum = |(given, rigid): (Expr<'g>, Expr<'g>)| {
        graph.step("total");
        given + rigid
    };
    solve(tree, mass.as_ref(), &pushes).into_iter().zip(rigid).map(sum).collect()
}

/// The response to the inputs `tree.a`.
pub fn response<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Vec<Expr<'g>> {
    let mass = loads.resist_acceleration().then(|| equations(tree, loads).0);
    solve(tree, mass.as_ref(), &tree.a)
}

fn equations<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> (Triangle<'g>, Vec<Expr<'g>>) {
    dense::split(tree, &newton_euler::inverse_dynamics(tree, loads).generalised)
}

fn solve<'g>(tree: &Tree<'g>, mass: Option<&Triangle<'g>>, u: &[Expr<'g>]) -> Vec<Expr<'g>> {
    mass.map_or_else(|| by_articulated_bodies(tree, u), |mass| by_factorisation(tree, mass, u))
}

/// Forces on the coordinates, as forces at the joints.
fn at_joints<'g>(tree: &Tree<'g>, mut forces: Vec<Expr<'g>>) -> Vec<Expr<'g>> {
    for (i, base) in tree.model.bases().into_iter().enumerate().rev() {
        if let Some(base) = base {
            forces[base] = forces[base] + forces[i];
        }
    }
    forces
}

/// For a mass matrix with `kinetic` terms. A held joint's row and column become the identity's.
fn by_factorisation<'g>(tree: &Tree<'g>, mass: &Triangle<'g>, u: &[Expr<'g>]) -> Vec<Expr<'g>> {
    let (graph, n, free) = (tree.graph, u.len(), tree.freedoms());
    graph.step("joint_mass");
    let row = |i: usize| at_joints(tree, (0..n).map(|j| mass[i.max(j)][i.min(j)]).collect());
    let half: Vec<_> = (0..n).map(row).collect();
    let row = |j: usize| at_joints(tree, half.iter().map(|row| row[j]).collect());
    let mass: Vec<_> = (0..n).map(row).collect();
    let held: Vec<_> = free.iter().map(|&free| graph.integer(1) - free).collect();
    let entry = |i: usize, j: usize| {
        if i == j { free[i] * mass[i][i] + held[i] } else { free[i] * free[j] * mass[i][j] }
    };
    let masked = (0..n).map(|i| (0..=i).map(|j| entry(i, j)).collect()).collect();
    let right =
        |i: usize| u[i] - free[i] * graph.sum((0..n).map(|j| mass[i][j] * (held[j] * u[j])));
    let mut motion = dense::solve(tree, &masked, (0..n).map(right).collect()).accelerations;
    for (i, base) in tree.model.bases().into_iter().enumerate() {
        motion[i] = base.map_or(motion[i], |base| motion[base] + motion[i]);
    }
    motion
}

/// What a link and all beyond it need at its hinge, for the hinge's acceleration `h` and the link's
/// angular one `α`: the force `A h + b α + force`, and the moment `b·h + J α + moment`.
#[derive(Clone, Copy)]
struct Articulated<'g> {
    /// The rows of `A`.
    rows: [Vector<'g>; 2],
    b: Vector<'g>,
    inertia: Expr<'g>,
    force: Vector<'g>,
    moment: Expr<'g>,
}

impl<'g> Articulated<'g> {
    /// Takes in a child whose hinge moves by `arm` for each radian that this link turns.
    fn carry(&mut self, child: &Self, arm: Vector<'g>) {
        let swing = Vector::new(child.rows[0].dot(arm), child.rows[1].dot(arm)) + child.b;
        self.rows = [0, 1].map(|axis| self.rows[axis] + child.rows[axis]);
        self.b = self.b + swing;
        self.inertia += arm.dot(swing + child.b) + child.inertia;
        self.force = self.force + child.force;
        self.moment += child.moment + arm.dot(child.force);
    }
}

fn by_articulated_bodies<'g>(tree: &Tree<'g>, u: &[Expr<'g>]) -> Vec<Expr<'g>> {
    let (graph, links, free) = (tree.graph, &tree.model.links, tree.freedoms());
    let (zero, one, still) = (graph.zero(), graph.integer(1), Vector::zero(graph));
    let own = |index: usize| {
        graph.step("own_inertia");
        let body = &tree.bodies[index];
        let rows = [Vector::new(body.mass, zero), Vector::new(zero, body.mass)];
        let b = body.moment * tree.turns[index].across;
        Articulated { rows, b, inertia: body.inertia, force: still, moment: zero }
    };
    let mut bodies: Vec<_> = (0..links.len()).map(own).collect();
    let arm = |index: usize, parent: usize| tree.bodies[index].attach * tree.turns[parent].across;

    // A hinge opens by `opening − compliance · (b·h + J α)`, with the `α` of the parent.
    let mut hinges = vec![(zero, zero); links.len()];
    let (mut cart_mass, mut cart_force) = (tree.cart_mass, zero);
    for (index, link) in links.iter().enumerate().rev() {
        graph.step("yield");
        let Articulated { rows, b, inertia, force, moment } = bodies[index];
        let (free, u) =
            if let Joint::Free(i) = link.joint { (free[i], u[i]) } else { (zero, zero) };
        let (held, compliance) = (one - free, (free / inertia).named("compliance", &link.suffix));
        let opening = (compliance * (u - moment) + held * u).named("opening", &link.suffix);
        hinges[index] = (opening, compliance);
        let relief = compliance * b;
        let coupling = rows[0].y - relief.x * b.y;
        let passed = Articulated {
            rows: [
                Vector::new(rows[0].x - relief.x * b.x, coupling),
                Vector::new(coupling, rows[1].y - relief.y * b.y),
            ],
            b: held * b,
            inertia: held * inertia,
            force: force + opening * b,
            moment: moment + opening * inertia,
        };
        if let Some(parent) = link.parent {
            bodies[parent].carry(&passed, arm(index, parent));
        } else {
            cart_mass += passed.rows[0].x;
            cart_force += passed.force.x;
        }
    }

    graph.step("support");
    let slide = |_| free[0] * (u[0] - cart_force) / cart_mass + (one - free[0]) * u[0];
    let mut motion = Vec::from_iter(tree.model.cart.as_ref().map(slide));
    let support = tree.slide(&motion);
    let mut moves: Vec<(Vector, Expr)> = Vec::new();
    for (index, link) in links.iter().enumerate() {
        graph.step("give");
        let on_parent = |parent: usize| {
            let (hinge, angular) = moves[parent];
            (hinge + angular * arm(index, parent), angular)
        };
        let (hinge, carried) = link.parent.map_or((support, zero), on_parent);
        let (Articulated { b, inertia, .. }, (opening, compliance)) =
            (bodies[index], hinges[index]);
        let bend = opening - compliance * (b.dot(hinge) + inertia * carried);
        moves.push((hinge, carried + bend));
        if matches!(link.joint, Joint::Free(_)) {
            motion.push(if tree.model.relative_angles { bend } else { carried + bend });
        }
    }
    motion
}
