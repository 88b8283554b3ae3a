//! The inertia, damping and stiffness of each body and joint, from which an implicit step builds
//! its Newton matrix in O(n).
//!
//! A body moves by the x and y of its tip and by its angle. If every load feels only the body or
//! the joint that it pushes, `M`, `C` and `K` are sums over those. Left out are the terms that turn
//! the bodies' own momenta, which the runtime adds from the rates.

use super::loads::Action;
use super::tree::Tree;
use super::vector::Vector;
use crate::graph::{Depends, Derivative, Expr, Glossary, Graph, Member, Node, Op, Symbol};

/// A dense matrix is as quick for a smaller model. With these two limits the runtime's factors
/// also fit in the workspace of a dense one.
const FEWEST_COORDINATES: usize = 16;
const MOST_DRIVEN_LINKS: usize = 8;

/// Where each quantity starts among a body's. The runtime's `Body` has the same order.
const ARM: usize = 0;
const SWING: usize = 2;
const SLIDE: usize = 4;
const MASS: usize = 6;
const JOINTS: usize = 10;
const STIFFNESS: usize = 14;
const DAMPING: usize = 23;
const RATE: usize = 32;
const QUANTITIES: usize = 33;

pub static GLOSSARY: Glossary = Glossary {
    equations: "\
Each quantity comes for the support and then for each link, unless it is 0 for all. They are: how
the tip moves for a radian of the parent, for one of the hinge, and for a metre of the slide; the
mass and its two moments about the tip; k and c of the hinge and of the slide; the matrices K and
C of the loads on the body, by x and y of its tip and its angle; and its rate of turning. K holds
the tension's part.",
    extended: "",
    meanings: &[],
    parts: &[&super::glossary::NEWTON_EULER],
};

/// The values, and a bit for each quantity that is among them. `forces` are those at the hinges.
/// `None` if the model is small, has contacts or `kinetic` terms, or has a load that couples parts.
pub fn impedances<'g>(
    tree: &Tree<'g>,
    steps: &[Vec<Action>],
    forces: &[Vector<'g>],
) -> Option<(Vec<Node>, u64)> {
    let (model, actions) = (tree.model, || steps.iter().flatten());
    let driven = model.links.iter().filter(|link| link.hinge.prescribed().is_some()).count();
    let is_local = |&(member, force): &(Member, Node)| feels_only(&model.graph, force, member);
    if tree.q.len() < FEWEST_COORDINATES
        || driven > MOST_DRIVEN_LINKS
        || model.contacts().next().is_some()
        || actions().any(|action| action.kinetic.is_some())
        || !actions().flat_map(|action| &action.pushes).all(is_local)
    {
        return None;
    }
    tree.graph.enter(&GLOSSARY);
    let mut rows = vec![[tree.graph.zero(); QUANTITIES]; model.links.len() + 1];
    if tree.cart.prescribed.is_none() {
        (rows[0][SLIDE], rows[0][MASS]) = (tree.graph.integer(1), tree.cart_mass);
    }
    add_bodies(tree, forces, &mut rows[1..]);
    add_loads(tree, steps, &mut rows);

    let (mut values, mut present) = (Vec::new(), 0);
    for quantity in (0..QUANTITIES).filter(|&k| rows.iter().any(|row| !row[k].is_zero())) {
        values.extend(rows.iter().map(|row| row[quantity].node));
        present |= 1 << quantity;
    }
    Some((values, present))
}

/// Which of a body's three motions this is, or `None` for a joint.
fn axis(member: Member) -> Option<usize> {
    match member {
        Member::X(_) => Some(0),
        Member::Y(_) => Some(1),
        Member::Angle(_) => Some(2),
        Member::Cart | Member::Bend(_) | Member::Extension(_) => None,
    }
}

/// Whether all that `force` knows of the state is the joint or the body of `member`.
fn feels_only(graph: &Graph, force: Node, member: Member) -> bool {
    let is_still = |node| !graph.depends(node).on(Depends::POSITION | Depends::RATE);
    graph.cone(&[force], is_still).into_iter().all(|node| match graph.op(node) {
        Op::Symbol(Symbol::Member(felt) | Symbol::MemberRate(felt)) => {
            felt == member || felt.link() == member.link() && axis(felt).and(axis(member)).is_some()
        }
        _ => true,
    })
}

fn add_bodies<'g>(tree: &Tree<'g>, forces: &[Vector<'g>], rows: &mut [[Expr<'g>; QUANTITIES]]) {
    const TURNING: usize = STIFFNESS + 8;
    let (links, zero) = (&tree.model.links, tree.graph.zero());
    // Leaves first, so that a step finishes its own link.
    for (index, link) in links.iter().enumerate().rev() {
        tree.graph.step("impedance");
        let (body, turn, reach) = (&tree.bodies[index], &tree.turns[index], tree.reach(index));
        let swing = reach * turn.across;
        let mut arm = swing;
        // A force F that acts at r from the tip resists the body's turning with the stiffness F·r.
        if let Some(parent) = link.parent {
            let offset = body.attach - Vector::new(tree.bodies[parent].length, zero);
            arm = arm + tree.turns[parent].fixed(offset.quarter_turned());
            rows[parent][TURNING] -= forces[index].dot(tree.turns[parent].fixed(offset));
        }
        let moment = body.moment - Vector::new(body.mass * body.length, zero);
        let coupling = turn.fixed(moment.quarter_turned());
        let inertia = body.inertia - body.length * (body.moment.x + moment.x);
        let row = &mut rows[index];
        row[TURNING] -= reach * forces[index].dot(turn.along) + tree.lift().dot(turn.fixed(moment));
        row[RATE] = turn.rate;
        row[ARM..][..2].copy_from_slice(&arm.parts());
        row[SWING..][..2].copy_from_slice(&swing.parts());
        if tree.extensions[index].prescribed.is_none() {
            row[SLIDE..][..2].copy_from_slice(&turn.along.parts());
        }
        row[MASS..][..4].copy_from_slice(&[body.mass, coupling.x, coupling.y, inertia]);
    }
}

/// Since each load is local, one derivative can move the same member of every link at once.
fn add_loads<'g>(tree: &Tree<'g>, steps: &[Vec<Action>], rows: &mut [[Expr<'g>; QUANTITIES]]) {
    let (graph, links) = (&tree.model.graph, 0..tree.model.links.len());
    let mut slopes = [Symbol::Member, Symbol::MemberRate].map(|symbol| {
        let along = |members: Vec<Member>| {
            Derivative::along(members.into_iter().map(|x| (symbol(x), graph.integer(1))).collect())
        };
        let of_joints = along(tree.model.joints().map(|joint| joint.0).collect());
        let of_bodies = [Member::X, Member::Y, Member::Angle]
            .map(|member| along(links.clone().map(member).collect()));
        (of_joints, of_bodies)
    });
    for actions in steps {
        tree.graph.step("resistance");
        for &(member, force) in actions.iter().flat_map(|action| &action.pushes) {
            let force = graph.expr(tree.piece.map_or(force, |piece| piece.locked(force)));
            let row = &mut rows[member.link().map_or(0, |link| link + 1)];
            let mut add = |place: usize, slope: &mut Derivative<'g>| {
                row[place] -= tree.as_written(slope.of(force).node);
            };
            for (order, (of_joints, of_bodies)) in slopes.iter_mut().enumerate() {
                let Some(pushed) = axis(member) else {
                    let is_slide = !matches!(member, Member::Bend(_));
                    add(JOINTS + 2 * usize::from(is_slide) + order, of_joints);
                    continue;
                };
                for (moved, slope) in of_bodies.iter_mut().enumerate() {
                    add([STIFFNESS, DAMPING][order] + 3 * pushed + moved, slope);
                }
            }
        }
    }
}
