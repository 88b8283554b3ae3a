//! Accelerations of bobs on massless rods, through the tension `T` in each rod.
//!
//! Seen from a frame that falls freely, bob `i` with inverse mass `w` accelerates by
//! `aᵢ = bᵢ + wᵢ (Σ T_child e_child − Tᵢ eᵢ)`, where `b` is due to the loads. Each rod keeps its
//! length, `(aᵢ − a_parent)·eᵢ = −lᵢ θ̇ᵢ²`, which couples only rods that meet: in a chain, a
//! tridiagonal system. Then `lᵢ θ̈ᵢ = (aᵢ − a_parent)·nᵢ`.
//!
//! The tensions are Lagrange multipliers; compare Baraff, Linear-Time Dynamics using Lagrange
//! Multipliers (1996), which takes any bodies and constraints. This takes only bobs, with four
//! children at most, and returns angular accelerations, so no rod's length can drift.

use super::elimination::System;
use super::movement::Movement;
use super::tree::{Purpose, Tree};
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::{Binary, Expr};

/// This route divides by each mass, and loses digits as the masses grow apart.
const LARGEST_MASS_RATIO: i64 = 1024;
/// The rods that meet at a bob are all coupled, so a wide fan is cheaper by another route.
const MOST_CHILDREN: usize = 4;
/// A shorter chain has too few divisions in a row for fractions to pay.
const FEWEST_LINKS_FOR_FRACTIONS: usize = 8;

pub struct Solution<'g> {
    pub accelerations: Vec<Expr<'g>>,
    /// The solution can be trusted where this is positive.
    pub margin: Expr<'g>,
}

/// Returns `None` unless every link is a bob that does not extend, on a support that has no coordinate.
pub fn solve<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Option<Solution<'g>> {
    let (graph, links) = (tree.graph, &tree.model.links);
    let mut children = vec![Vec::new(); links.len()];
    for (i, link) in links.iter().enumerate() {
        link.parent.into_iter().for_each(|parent| children[parent].push(i));
    }
    let fits = |i: usize| {
        tree.bodies[i].is_bob && links[i].extension.is_none() && children[i].len() <= MOST_CHILDREN
    };
    if tree.model.cart.is_some() || !(0..links.len()).all(fits) {
        return None;
    }
    let (lightest, margin) = mass_range(tree);
    if margin.constant().is_some_and(|margin| margin <= 0.0)
        || tree.bodies.iter().any(|body| body.mass.is_zero())
    {
        return None;
    }

    // Each column is a loop of its own in a large model, which the compiler can vectorise.
    let column = |name: &'static str, entry: &dyn Fn(usize) -> Expr<'g>| -> Vec<Expr<'g>> {
        let named = |i: usize| {
            graph.step(name);
            entry(i).named(name, &links[i].suffix)
        };
        (0..links.len()).map(named).collect()
    };
    // In this unit of mass every pivot is between 1/32 and 64, so that products of 128 of them
    // fit in an `f64`, and of 16 in an `f32`.
    let uses_fractions =
        links.len() >= FEWEST_LINKS_FOR_FRACTIONS && tree.purpose == Purpose::Values;
    let unit = if uses_fractions {
        (graph.integer(32) * lightest).named("unit_mass", "")
    } else {
        graph.integer(1)
    };
    let inverse_mass = column("inverse_mass", &|i| unit / tree.bodies[i].mass);
    let inverse_length = column("inverse_length", &|i| tree.bodies[i].length.recip());
    let of_parent = |i: usize| links[i].parent.map_or(graph.zero(), |parent| inverse_mass[parent]);
    let diagonal = column("mobility", &|i| inverse_mass[i] + of_parent(i));
    // How a rod's tension moves its hinge, along and across its parent.
    let pull = |i: usize| {
        let ((cos, sin), suffix) = (tree.bend(i), &links[i].suffix);
        ((of_parent(i) * cos).named("coupling", suffix), (of_parent(i) * sin).named("sway", suffix))
    };
    let (coupling, sway): (Vec<_>, Vec<_>) = (0..links.len()).map(pull).unzip();
    let drifts = drifts(tree, loads, &children);
    let right = column("stretch", &|i| {
        drifts[i].dot(tree.turns[i].along) + tree.bodies[i].length * tree.turns[i].rate.squared()
    });
    let siblings = |i: usize| {
        let family = links[i].parent.iter().flat_map(|&parent| &children[parent]);
        family.copied().filter(move |&j| j != i)
    };
    let between = |i: usize, j: usize| tree.between(tree.turns[i].angle, tree.turns[j].angle);

    let mut system = System::new(tree, diagonal, right);
    if uses_fractions {
        system.longest_fraction =
            if tree.model.single_precision || tree.model.is_exported { 16 } else { 128 };
    }
    for (i, link) in links.iter().enumerate() {
        graph.step("siblings");
        link.parent.into_iter().for_each(|parent| system.set(i, parent, -coupling[i]));
        siblings(i)
            .filter(|&j| j < i)
            .for_each(|j| system.set(i, j, of_parent(i) * between(j, i).0));
    }
    let suffixes: Vec<&str> = links.iter().map(|link| link.suffix.as_str()).collect();
    let tensions = system.solve(&system.independent_rounds(), "tension", &suffixes);

    let angular = column("alpha", &|i| {
        let below = graph.sum(children[i].iter().map(|&child| sway[child] * tensions[child]));
        let above = links[i].parent.map_or(graph.zero(), |parent| sway[i] * tensions[parent]);
        let beside = graph.sum(siblings(i).map(|j| of_parent(i) * between(i, j).1 * tensions[j]));
        let across = drifts[i].dot(tree.turns[i].across) - above - beside + below;
        across * inverse_length[i]
    });
    let movement = Movement { cart: graph.zero(), angular, extensions: Vec::new() };
    Some(Solution { accelerations: tree.coordinates(&movement), margin })
}

/// The lightest mass, and by how much it is heavy enough.
fn mass_range<'g>(tree: &Tree<'g>) -> (Expr<'g>, Expr<'g>) {
    let (mut lightest, mut heaviest) = (tree.bodies[0].mass, tree.bodies[0].mass);
    for body in &tree.bodies {
        tree.graph.step("mass_range");
        (lightest, heaviest) = (
            lightest.binary(Binary::Lesser, body.mass),
            heaviest.binary(Binary::Greater, body.mass),
        );
    }
    tree.graph.step("margin");
    let heaviest = heaviest.named("heaviest", "") / tree.graph.integer(LARGEST_MASS_RATIO);
    (lightest, (lightest.named("lightest", "") - heaviest).named("mass_margin", ""))
}

/// `bᵢ − b_parent`. A couple on a rod acts as opposite forces at its two ends.
fn drifts<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>, children: &[Vec<usize>]) -> Vec<Vector<'g>> {
    let shear = |i: usize| loads.couples[i] / tree.bodies[i].length * tree.turns[i].across;
    let (mut own, mut drifts): (Vec<Vector>, _) = (Vec::new(), Vec::new());
    for (i, link) in tree.model.links.iter().enumerate() {
        tree.graph.step("drift");
        let force = children[i]
            .iter()
            .fold(loads.forces[i] + shear(i), |force, &child| force - shear(child));
        own.push((tree.bodies[i].mass.recip() * force).named(["drift_x", "drift_y"], &link.suffix));
        drifts.push(own[i] - link.parent.map_or_else(|| tree.lift(), |parent| own[parent]));
    }
    drifts
}
