//! How a tree gives way to a push at each joint, while any of its joints may be held.
//!
//! A joint is the cart's slide, a hinge or an extension. Its input `u` is a force while it is free,
//! and its own acceleration while it is held. Being linear, the same map takes impulses to jumps in
//! the rates.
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
    let (graph, rigid) = (tree.graph, tree.rigid_accelerations());
    let (missing, mass) = if loads.resist_acceleration() {
        let (mass, forcing) = equations(tree, loads);
        let row = |i: usize| {
            graph.sum((0..rigid.len()).map(|j| mass[i.max(j)][i.min(j)] * rigid[j])) - forcing[i]
        };
        (at_joints(tree, (0..rigid.len()).map(row).collect()), Some(mass))
    } else {
        (newton_euler::in_motion(tree, loads, &rigid).at_joints(tree), None)
    };
    corrected(tree, mass.as_ref(), &missing, &rigid)
}

/// The accelerations, from what is `missing` at each joint if they are the `rigid` ones.
pub fn corrected<'g>(
    tree: &Tree<'g>,
    mass: Option<&Triangle<'g>>,
    missing: &[Expr<'g>],
    rigid: &[Expr<'g>],
) -> Vec<Expr<'g>> {
    let (graph, free) = (tree.graph, tree.freedoms());
    let push = |(&free, &missing): (&Expr<'g>, &Expr<'g>)| {
        graph.step("push");
        -(free * missing)
    };
    let pushes: Vec<_> = free.iter().zip(missing).map(push).collect();
    let sum = |(given, &rigid): (Expr<'g>, &Expr<'g>)| {
        graph.step("total");
        given + rigid
    };
    solve(tree, mass, &pushes).into_iter().zip(rigid).map(sum).collect()
}

/// The response to the inputs `tree.a`.
pub fn response<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Vec<Expr<'g>> {
    let mass = loads.resist_acceleration().then(|| equations(tree, loads).0);
    solve(tree, mass.as_ref(), &tree.a)
}

/// `M` and `f`.
pub fn equations<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> (Triangle<'g>, Vec<Expr<'g>>) {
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

    fn none(zero: Expr<'g>) -> Self {
        let still = Vector::new(zero, zero);
        Self { rows: [still; 2], b: still, inertia: zero, force: still, moment: zero }
    }

    /// Lets it slide along `axis`, by the factor `free` and with the input `u`.
    fn release(&mut self, axis: Vector<'g>, (free, u): (Expr<'g>, Expr<'g>)) -> Sliding<'g> {
        let push = Vector::new(self.rows[0].dot(axis), self.rows[1].dot(axis));
        let (turn, mass) = (self.b.dot(axis), push.dot(axis));
        let (compliance, held) = (free / mass, free.graph.integer(1) - free);
        let opening = free * (u - self.force.dot(axis)) / mass + held * u;
        let (relief, turn_relief) = (compliance * push, compliance * turn);
        self.rows = [self.rows[0] - relief.x * push, self.rows[1] - relief.y * push];
        self.b = self.b - turn * relief;
        self.inertia -= turn * turn_relief;
        self.force = self.force + opening * push;
        self.moment += opening * turn;
        Sliding { opening, relief, turn_relief }
    }
}

/// A slide accelerates by `opening − relief·h − turn_relief α`, where its body would have `h` and `α`
/// if it did not.
#[derive(Clone, Copy)]
struct Sliding<'g> {
    opening: Expr<'g>,
    relief: Vector<'g>,
    turn_relief: Expr<'g>,
}

fn by_articulated_bodies<'g>(tree: &Tree<'g>, u: &[Expr<'g>]) -> Vec<Expr<'g>> {
    let (graph, links, free) = (tree.graph, &tree.model.links, tree.freedoms());
    let (zero, one, still) = (graph.zero(), graph.integer(1), Vector::zero(graph));
    let own = |index: usize| {
        graph.step("own_inertia");
        let body = &tree.bodies[index];
        let rows = [Vector::new(body.mass, zero), Vector::new(zero, body.mass)];
        let b = tree.turns[index].fixed(body.moment.quarter_turned());
        Articulated { rows, b, inertia: body.inertia, force: still, moment: zero }
    };
    let mut bodies: Vec<_> = (0..links.len()).map(own).collect();
    let arm = |index: usize, parent: usize| {
        tree.turns[parent].fixed(tree.bodies[index].attach.quarter_turned())
    };
    let shift = |index: usize| tree.extensions[index].position * tree.turns[index].across;
    let input = |joint: &Joint| joint.coordinate().map(|i| (free[i], u[i]));

    // A hinge opens by `opening − compliance · (b·h + J α)`, with the `α` of the parent.
    let mut hinges = vec![(zero, zero); links.len()];
    let (mut slides, mut on_support) = (vec![None; links.len()], Articulated::none(zero));
    on_support.rows[0].x = tree.cart_mass;
    for (index, link) in links.iter().enumerate().rev() {
        graph.step("yield");
        if let Some(joint) = &link.extension {
            let mut body = std::mem::replace(&mut bodies[index], Articulated::none(zero));
            slides[index] = input(joint).map(|input| body.release(tree.turns[index].along, input));
            bodies[index].carry(&body, shift(index));
        }
        let Articulated { rows, b, inertia, force, moment } = bodies[index];
        let (free, u) = input(&link.hinge).unwrap_or((zero, zero));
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
            on_support.carry(&passed, still);
        }
    }

    graph.step("support");
    let cart = tree.model.cart.as_ref().and_then(|cart| input(&cart.slide));
    let cart = cart.map(|input| on_support.release(Vector::new(one, zero), input).opening);
    let (mut motion, support) = (Vec::from_iter(cart), Vector::new(cart.unwrap_or(zero), zero));
    // The acceleration of each body's origin, and its angular one.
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
        let angular = carried + bend;
        let mut origin = hinge + angular * shift(index);
        if link.hinge.coordinate().is_some() {
            motion.push(if tree.model.relative_angles { bend } else { angular });
        }
        if let Some(Sliding { opening, relief, turn_relief }) = slides[index] {
            let sliding = opening - relief.dot(origin) - turn_relief * angular;
            origin = origin + sliding * tree.turns[index].along;
            motion.push(sliding);
        }
        moves.push((origin, angular));
    }
    motion
}
