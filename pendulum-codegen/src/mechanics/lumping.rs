//! Replaces each rod by point masses at its two ends and an inertia of its own, with the same energy.
//!
//! If the centre of mass is a share `r` of the way along, and the ends move at `u` and `v`, then
//! `m |(1 − r) u + r v|² = m (1 − r) |u|² + m r |v|² − m r (1 − r) l² θ̇²`. The last term leaves the
//! rod `J = I − m r (1 − r) l²` to turn with. For a uniform rod that is negative, `−m l² / 6`.
//!
//! Any part of the chain still has a positive energy, if every `I` is positive and no share is
//! negative. So the rods can be eliminated in any order.

use super::tree::Tree;
use crate::graph::{Binary, Expr, Function};

/// The route divides by each point mass, `I / l²` and `J / l²`, and loses digits as the least of them
/// falls below the total. Within this ratio, a uniform rope can carry the mass of 400 links.
const LARGEST_MASS_RATIO: i64 = 8192;
/// The elimination cubes the inverse masses. From 1 over this up to it, that cannot overflow.
const LARGEST_MASS: i64 = 1 << 60;
/// The margin is gathered in so many parts, which fill a SIMD register.
const LANES: usize = 4;

pub struct Lumping<'g> {
    /// 1 over the point mass at each tip, which holds the share of the next rod too.
    pub mobilities: Vec<Expr<'g>>,
    /// `1 / J`, or 0 where the angle is prescribed.
    pub compliances: Vec<Expr<'g>>,
    /// The cart, with the share of the first rod.
    pub support_mass: Expr<'g>,
    /// Where this is positive, no pivot comes near 0.
    pub margin: Expr<'g>,
}

/// Takes a chain.
pub fn lump<'g>(tree: &Tree<'g>) -> Lumping<'g> {
    let (graph, links) = (tree.graph, &tree.model.links);
    // The support, and then each tip.
    let mut masses = vec![tree.cart_mass];
    let (mut mobilities, mut compliances, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
    for (i, link) in links.iter().enumerate() {
        graph.step("lump");
        let (body, suffix) = (&tree.bodies[i], &link.suffix);
        let inverse_length = body.length.recip().named("inverse_length", suffix);
        // A rod is mostly written with `com: l / 2, inertia: m * l^2 / 12`, where the length cancels.
        let per_length = |x: Expr<'g>| x.cancelled(body.length).unwrap_or(x * inverse_length);
        let ratio = if body.is_centred_at_tip {
            graph.integer(1)
        } else {
            per_length(body.com.x).named("ratio", suffix)
        };
        let at_tip = (body.own_mass * ratio).named("tip_share", suffix);
        let at_hinge = (body.own_mass - at_tip).named("hinge_share", suffix);
        masses[i] += at_hinge;
        masses.push(at_tip + body.weights);
        let spread = (at_hinge * ratio).named("spread", suffix);
        let central = per_length(per_length(body.own_inertia)).named("central", suffix);

        let (mut least, mut compliance) = (body.mass, graph.zero());
        if tree.turns[i].prescribed.is_none() {
            let left = central - spread;
            compliance = (body.length.squared() * left).recip().named("compliance", suffix);
            least = lesser(central, left.call(Function::Abs));
        }
        compliances.push(compliance);
        // A centre beyond either end makes a share negative, and the spread with it. This admits
        // only what is small beside the lightest mass.
        least = lesser(least, least + graph.integer(4 * LARGEST_MASS_RATIO) * spread);

        // The parent's tip is now complete, and at the end so is the link's own.
        let mut bulk = central;
        for owner in link.parent.into_iter().chain((i + 1 == links.len()).then_some(i)) {
            let mass = masses[owner + 1].named("point_mass", &links[owner].suffix);
            mobilities.push(mass.recip().named("mobility", &links[owner].suffix));
            least = lesser(least, mass);
            bulk += mass;
        }
        ranges.push((least.named("least", suffix), bulk.named("bulk", suffix)));
    }
    if tree.model.cart.is_some() {
        ranges.push((masses[0], graph.zero()));
    }
    Lumping { mobilities, compliances, support_mass: masses[0], margin: margin(&ranges) }
}

fn lesser<'g>(a: Expr<'g>, b: Expr<'g>) -> Expr<'g> {
    a.binary(Binary::Lesser, b)
}

/// From each link's least mass and its part of the total. Unlike a maximum, that sum keeps the
/// infinity or the NaN of a rod without length.
fn margin<'g>(ranges: &[(Expr<'g>, Expr<'g>)]) -> Expr<'g> {
    let graph = ranges[0].0.graph;
    let merged = |a: (Expr<'g>, Expr<'g>), b: (Expr<'g>, Expr<'g>)| (lesser(a.0, b.0), a.1 + b.1);
    let (first, rest) = ranges.split_at(LANES.min(ranges.len()));
    let mut lanes = first.to_vec();
    for group in rest.chunks(LANES) {
        graph.step("mass_range");
        lanes.iter_mut().zip(group).for_each(|(lane, &range)| *lane = merged(*lane, range));
    }
    graph.step("margin");
    let (lightest, total) = lanes[1..].iter().copied().fold(lanes[0], merged);
    let largest = graph.integer(LARGEST_MASS);
    let needed = total.named("total", "") / graph.integer(LARGEST_MASS_RATIO) + largest.recip();
    lesser(lightest.named("lightest", "") - needed, largest - total).named("mass_margin", "")
}
