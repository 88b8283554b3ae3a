//! Accelerations in O(n) for any tree, by the articulated-body method.
//!
//! To give its hinge the acceleration `a`, a link and all beyond it need the force `A a + b`. A
//! sweep from the leaves builds `A` and `b` by eliminating each link's angular acceleration, and
//! a sweep back substitutes. Vectors are in the link's own axes: x along it and y across.
//!
//! A link that extends first eliminates its body's acceleration along it, unless that is prescribed,
//! and then refers what is left from the body's origin to its hinge.
//!
//! Each division is by a pivot of the mass matrix, so the method holds wherever that is regular.
//!
//! Source: `ForwardDynamics` in RBDL, after Featherstone, Rigid Body Dynamics Algorithms. Here
//! planar vectors replace the spatial ones, and a link's unknown is its absolute angular
//! acceleration, not its joint's. For a bob it is the acceleration across the rod.

use super::articulated_inertia::{ArticulatedInertia, Response, Rule};
use super::movement::Movement;
use super::tree::{Slide, Tree};
use super::vector::Vector;
use super::wrenches::Wrenches;
use crate::graph::Expr;

pub struct Solution<'g> {
    pub accelerations: Vec<Expr<'g>>,
    /// Each coordinate's pivot, as a share of its entry on the diagonal of the mass matrix.
    pub pivots: Vec<Expr<'g>>,
}

/// Those of a link's hinge and of its extension, if that is free.
type Rules<'g> = (Rule<'g>, Option<Rule<'g>>);

/// One link's entries of the [`Wrenches`], in its own axes.
#[derive(Clone, Copy)]
struct Wrench<'g> {
    force: Vector<'g>,
    couple: Expr<'g>,
    thrust: Expr<'g>,
}

pub fn solve<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>) -> Solution<'g> {
    let (graph, links) = (tree.graph, &tree.model.links);
    let bends: Vec<_> = (0..links.len()).map(|index| tree.bend(index)).collect();
    let (mut inertias, mut on_support) =
        (vec![ArticulatedInertia::none(graph); links.len()], ArticulatedInertia::none(graph));
    let mut rules = Vec::new();
    for (index, link) in links.iter().enumerate().rev() {
        graph.step("eliminate");
        let (body, turn, carried) = (&tree.bodies[index], &tree.turns[index], inertias[index]);
        let force =
            Vector::new(loads.forces[index].dot(turn.along), loads.forces[index].dot(turn.across));
        let load = Wrench { force, couple: loads.couples[index], thrust: loads.thrusts[index] };
        let eliminate = if body.is_bob { eliminate_bob } else { eliminate_body };
        let (response, rule) = eliminate(tree, index, &carried, load);
        rules.push(rule);

        let (response, mass) =
            (response.named(&link.suffix).turned(bends[index]), body.mass + carried.mass);
        match link.parent {
            Some(parent) if !tree.bodies[parent].is_bob => {
                inertias[parent].add_at(body.attach, tree.turns[parent].rate, response, mass);
            }
            Some(parent) => inertias[parent].add(response, mass),
            None => on_support.add(response, mass),
        }
    }
    rules.reverse();

    // The support's axes are those of a link at angle 0.
    graph.step("support");
    let lift = tree.lift();
    let mut support = Vector::new(if tree.model.zero_up { lift.y } else { -lift.y }, lift.x);
    let mut pivots = Vec::new();
    let cart = tree.cart.prescribed.unwrap_or_else(|| {
        let Response { xy, yy, bias, .. } = on_support.force;
        let mass = (tree.cart_mass + yy).named("pivot", "_cart");
        pivots.push(mass / (tree.cart_mass + on_support.mass));
        support.y = ((loads.cart - bias.y - xy * support.x) / mass).named("support_ax", "");
        support.y - lift.x
    });
    for (turn, (hinge, extension)) in tree.turns.iter().zip(&rules) {
        pivots.extend(turn.prescribed.is_none().then_some(hinge.pivot));
        pivots.extend(extension.map(|rule| rule.pivot));
    }
    let movement = Movement { cart, ..substitute(tree, support, &bends, &rules) };
    Solution { accelerations: tree.coordinates(&movement), pivots }
}

/// The unknown is the bob's acceleration across its rod, which passes on only the couple's force.
/// If it extends freely, it passes on only the thrust along it, so all that the hinge feels is known.
fn eliminate_bob<'g>(
    tree: &Tree<'g>,
    index: usize,
    carried: &ArticulatedInertia<'g>,
    load: Wrench<'g>,
) -> (Response<'g>, Rules<'g>) {
    let (body, suffix, zero) =
        (&tree.bodies[index], &tree.model.links[index].suffix, tree.graph.zero());
    let (slide, reach) = (tree.extensions[index], tree.reach(index));
    let Response { xx, xy, yy, bias } = carried.force;
    let (across, bias) = ((body.mass + yy).named("pivot", suffix), bias - load.force);
    let (shear, inverse) = (load.couple / reach, across.recip().named("inverse_pivot", suffix));
    let gain = (xy * inverse).named("gain", suffix);
    let offset = ((bias.y - shear) * inverse).named("offset", suffix);
    let axial = body.mass + xx - xy * gain;
    let (xx, pull, extension) = if let Some(sliding) = slide.prescribed {
        (axial, bias.x - axial * (inward(tree, index) - sliding) - xy * offset, None)
    } else {
        let offset = ((bias.x - xy * offset - load.thrust) / axial).named("slide_offset", suffix);
        let pivot = axial / (body.mass + carried.mass);
        (zero, load.thrust, Some(Rule { gain: Vector::zero(tree.graph), offset, pivot }))
    };
    // Against the parts of the reach, a bob that is hoisted up to its hinge shows as singular.
    let arm = body.length.squared() + slide.position.squared();
    let pivot = reach.squared() * across / (arm * (body.mass + carried.mass));
    let response = Response { xx, xy: zero, yy: zero, bias: Vector::new(pull, shear) };
    (response, (Rule { gain: Vector::new(gain, zero), offset, pivot }, extension))
}

/// The unknown is the angular acceleration.
fn eliminate_body<'g>(
    tree: &Tree<'g>,
    index: usize,
    carried: &ArticulatedInertia<'g>,
    load: Wrench<'g>,
) -> (Response<'g>, Rules<'g>) {
    let (body, turn, suffix) =
        (&tree.bodies[index], &tree.turns[index], &tree.model.links[index].suffix);
    let slide = tree.extensions[index];
    let Response { xx, xy, yy, bias } = carried.force;
    let (xx, yy) = (body.mass + xx, body.mass + yy);
    let bias = bias - load.force - body.moment.map(|moment| moment * turn.rate.squared());
    let mut whole = ArticulatedInertia {
        force: Response { xx, xy, yy, bias },
        coupling: body.moment.quarter_turned() + carried.coupling,
        inertia: body.inertia + carried.inertia,
        moment: carried.moment - (load.couple + body.length * load.force.y),
        mass: body.mass + carried.mass,
        locked_inertia: body.inertia + carried.locked_inertia,
    };
    let extension = slide.prescribed.is_none().then(|| whole.release(load.thrust, suffix));
    if tree.model.links[index].extension.is_some() {
        whole.refer_to_hinge(slide.position, sliding(slide, turn.rate));
    }

    let Response { xx, xy, yy, bias } = whole.force;
    let coupling = whole.coupling.named(["coupling_along", "coupling_across"], suffix);
    if let Some(angular) = turn.prescribed {
        let rule =
            Rule { gain: Vector::zero(tree.graph), offset: -angular, pivot: tree.graph.integer(1) };
        return (Response { xx, xy, yy, bias: bias + angular * coupling }, (rule, extension));
    }
    let inertia = whole.inertia.named("pivot", suffix);
    let inverse = inertia.recip().named("inverse_pivot", suffix);
    let gain = (inverse * coupling).named(["gain_along", "gain_across"], suffix);
    let offset = (whole.moment * inverse).named("offset", suffix);
    let response = Response {
        xx: xx - coupling.x * gain.x,
        xy: xy - coupling.x * gain.y,
        yy: yy - coupling.y * gain.y,
        bias: bias - offset * coupling,
    };
    (response, (Rule { gain, offset, pivot: inertia / whole.locked_inertia }, extension))
}

/// `l θ̇²`, the tip's acceleration toward the hinge.
fn inward<'g>(tree: &Tree<'g>, index: usize) -> Expr<'g> {
    (tree.reach(index) * tree.turns[index].rate.squared())
        .named("centripetal", &tree.model.links[index].suffix)
}

/// The acceleration of a body's origin relative to the hinge, while no unknown adds to it.
fn sliding<'g>(slide: Slide<'g>, rate: Expr<'g>) -> Vector<'g> {
    let along = slide.prescribed.map(|given| given - slide.position * rate.squared());
    Vector::new(along.unwrap_or(rate.graph.zero()), slide.coriolis(rate))
}

/// The accelerations of the links' joints.
fn substitute<'g>(
    tree: &Tree<'g>,
    support: Vector<'g>,
    bends: &[(Expr<'g>, Expr<'g>)],
    rules: &[Rules<'g>],
) -> Movement<'g> {
    // Each bob's acceleration, or else that of the body's origin.
    let mut linear: Vec<Vector> = Vec::new();
    let (mut angular, mut extensions) = (Vec::<Expr>::new(), Vec::new());
    for (index, link) in tree.model.links.iter().enumerate() {
        tree.graph.step("substitute");
        let (body, (Rule { gain, offset, .. }, extension), (cos, sin)) =
            (&tree.bodies[index], rules[index], bends[index]);
        let (slide, rate) = (tree.extensions[index], tree.turns[index].rate);
        let base = match link.parent {
            None => support,
            Some(parent) if tree.bodies[parent].is_bob => linear[parent],
            Some(parent) => {
                let swing = Vector::new(-tree.turns[parent].rate.squared(), angular[parent]);
                linear[parent] + body.attach.x * swing + body.attach.y * swing.quarter_turned()
            }
        };
        let hinge = Vector::new(cos * base.x + sin * base.y, cos * base.y - sin * base.x);
        let (own, alpha, centripetal) = if body.is_bob {
            let centripetal = inward(tree, index);
            let given = slide.prescribed.unwrap_or(tree.graph.zero());
            let along =
                extension.map_or_else(|| hinge.x - (centripetal - given), |rule| -rule.offset);
            let own = Vector::new(along, -(offset + gain.x * along));
            (own, (own.y - hinge.y - slide.coriolis(rate)) / tree.reach(index), centripetal)
        } else {
            let alpha = -(offset + gain.x * hinge.x + gain.y * hinge.y);
            let mut own = hinge + sliding(slide, rate);
            own.y += slide.position * alpha;
            if let Some(Rule { gain, offset, .. }) = extension {
                own.x = -(offset + gain.y * own.y + gain.x * alpha);
            }
            (own, alpha, slide.position * rate.squared())
        };
        linear.push(own.named(["along", "across"], &link.suffix));
        angular.push(alpha.named("alpha", &link.suffix));
        extensions.push(slide.prescribed.unwrap_or_else(|| {
            (own.x - hinge.x + centripetal).named("extension_acceleration", &link.suffix)
        }));
    }
    Movement { cart: tree.graph.zero(), angular, extensions }
}
