//! What each spring, damper and load does, in the terms that users write: forces on members.
//!
//! Every route and every back end works from these actions, so a new load needs only its entry in
//! `syntax::load` and its arm in [`Actions::load`].

use super::piece::contact_parameter;
use super::vector::Vector;
use crate::description::Barrier;
use crate::graph::{Depends, Expr, Function, Graph, Member, Node, Symbol, gradient};
use crate::model::{Contacted, Joint, Link, Load, Model, Spring, extension_name};
use crate::syntax::LoadKind;

/// Its nodes are in the model's graph.
#[derive(Clone, Default)]
pub struct Action {
    /// Generalised forces, each on the member that it does work through.
    pub pushes: Vec<(Member, Node)>,
    pub potential: Option<Node>,
    /// How far a spring is from its rest.
    pub stretch: Option<Node>,
    pub kinetic: Option<Node>,
    /// `∂K/∂(member's rate)` for a `kinetic` term `K`, which pushes with minus its rate of change.
    pub momenta: Vec<(Member, Node)>,
    pub work: Work,
    pub limit: Option<Margin>,
    /// The point that a drawn force acts on, and its x and y.
    pub arrow: Option<[Node; 4]>,
}

/// Where the work of an action goes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Work {
    /// Into a potential that depends on positions alone.
    Stored,
    /// Into a potential that also depends on the time.
    Pumped,
    /// Into a `kinetic` term.
    Inertial,
    #[default]
    Lost,
}

/// A hard spring's `1 − |x|/a`, and whose spring it is.
#[derive(Clone)]
pub struct Margin {
    pub value: Node,
    pub owner: String,
    pub kind: Barrier,
}

/// Dry friction at each contact. It slides the way that its rate says, or in a `piece` the way
/// that a parameter does.
pub fn friction(model: &Model, is_piece: bool) -> Vec<Vec<Action>> {
    let graph = &model.graph;
    let action = |(index, Contacted { member, contact, .. })| {
        let slip = if is_piece {
            graph.symbol(contact_parameter(model, index, 1))
        } else {
            graph.symbol(Symbol::MemberRate(member)).call(Function::Sign)
        };
        let friction = graph.expr(contact.friction);
        (!friction.is_zero()).then(|| vec![push(member, -(friction * slip))])
    };
    model.contacts().enumerate().filter_map(action).collect()
}

/// All other actions, in groups that each make one step of the generated code.
pub fn actions(model: &Model) -> Vec<Vec<Action>> {
    let builder = Actions { model, graph: &model.graph };
    let mut steps = Vec::from_iter(model.cart.as_ref().map(|cart| builder.cart(&cart.slide)));
    steps.extend(model.links.iter().enumerate().map(|(index, link)| builder.link(index, link)));
    steps.extend(model.loads.iter().map(|load| builder.load(load)));
    steps.extend(builder.gradients().into_iter().map(|action| vec![action]));
    for actions in &mut steps {
        for action in &mut *actions {
            action.pushes.retain(|push| !model.graph.expr(push.1).is_zero());
        }
        actions.retain(|action| {
            !(action.pushes.is_empty() && action.momenta.is_empty())
                || action.potential.or(action.kinetic).is_some()
        });
    }
    steps.retain(|actions| !actions.is_empty());
    steps
}

struct Actions<'m> {
    model: &'m Model,
    graph: &'m Graph,
}

impl<'m> Actions<'m> {
    fn position(&self, member: Member) -> Expr<'m> {
        self.graph.symbol(Symbol::Member(member))
    }

    fn rate(&self, member: Member) -> Expr<'m> {
        self.graph.symbol(Symbol::MemberRate(member))
    }

    fn tip(&self, link: usize) -> Vector<'m> {
        Vector::new(self.position(Member::X(link)), self.position(Member::Y(link)))
    }

    fn across(&self, link: usize) -> Vector<'m> {
        Vector::across(self.position(Member::Angle(link)), self.model.zero_up)
    }

    /// A joint's spring, and last its force and its damper.
    fn joint(&self, member: Member, joint: &Joint, owner: &str) -> Vec<Action> {
        let [rest, damper, force] =
            [joint.rest, joint.damper, joint.force].map(|node| self.graph.expr(node));
        let spring = joint.spring.map(|law| self.spring(member, rest, law, owner, Barrier::Spring));
        spring.into_iter().chain([push(member, force - damper * self.rate(member))]).collect()
    }

    fn cart(&self, slide: &Joint) -> Vec<Action> {
        let (mut actions, zero) = (self.joint(Member::Cart, slide, "cart"), self.graph.zero().node);
        if let Some(action) = actions.last_mut().filter(|_| slide.force != zero) {
            let x = self.graph.expr(self.model.pivot[0]) + self.position(Member::Cart);
            action.arrow = Some([x.node, self.model.pivot[1], slide.force, zero]);
        }
        actions
    }

    fn link(&self, index: usize, link: &Link) -> Vec<Action> {
        let mut actions = self.joint(Member::Bend(index), &link.hinge, &link.name);
        if let Some(joint) = &link.extension {
            let owner = extension_name(&link.name);
            actions.extend(self.joint(Member::Extension(index), joint, &owner));
        }
        let [drag, along, across, length] =
            [link.drag, link.com[0], link.com[1], link.length].map(|node| self.graph.expr(node));
        if !drag.is_zero() {
            // The centre of mass moves by `arm n − across e` beside the tip for each radian.
            let (arm, n) = (along - length, self.across(index));
            let e = Vector::along(self.position(Member::Angle(index)), self.model.zero_up);
            let tip_velocity =
                Vector::new(self.rate(Member::X(index)), self.rate(Member::Y(index)));
            let rate = self.rate(Member::Angle(index));
            let force = -drag * (tip_velocity + arm * rate * n - across * rate * e);
            actions.push(wrench(index, force, arm * force.dot(n) - force.dot(across * e), None));
        }
        actions
    }

    fn load(&self, load: &Load) -> Vec<Action> {
        let (link, value) = (load.link, |key| self.graph.expr(load.value(key)));
        let stored = Action { work: work_of(load, self.graph), ..Action::default() };
        let action = match load.kind {
            LoadKind::Follower => {
                let (angle, one) = (self.position(Member::Angle(link)), self.graph.integer(1));
                let direction =
                    Vector::along(value("tracking") * angle + value("skew"), self.model.zero_up);
                let slant = (value("tracking") - one) * angle + value("skew");
                let point = self.tip(link) + value("offset") * self.across(link);
                let force = -value("force") * direction;
                wrench(link, force, value("force") * value("offset") * slant.cos(), Some(point))
            }
            LoadKind::Force => {
                let force = Vector::new(value("x"), value("y"));
                wrench(link, force, value("moment"), Some(self.tip(link)))
            }
            LoadKind::Restraint => {
                let (owner, x) = (&self.model.links[link].name, Member::X(link));
                let damping = push(x, -value("damper") * self.rate(x));
                let spring =
                    |law| self.spring(x, self.graph.zero(), law, owner, Barrier::Restraint);
                return load.spring.map(spring).into_iter().chain([damping]).collect();
            }
            // The forces of these three come from `gradients`.
            LoadKind::Potential => Action { potential: Some(load.value("value")), ..stored },
            LoadKind::Kinetic => Action { kinetic: Some(load.value("value")), ..stored },
            // A weight is part of its link's body.
            LoadKind::Dissipation | LoadKind::Weight => Action::default(),
        };
        vec![action]
    }

    /// The forces of all `potential`, `dissipation` and `kinetic` terms, in one sweep for each sum.
    fn gradients(&self) -> Vec<Action> {
        let mut actions = Vec::new();
        for (kind, work, by) in [
            (LoadKind::Potential, Work::Stored, Depends::POSITION),
            (LoadKind::Potential, Work::Pumped, Depends::POSITION),
            (LoadKind::Dissipation, Work::Lost, Depends::RATE),
            (LoadKind::Kinetic, Work::Inertial, Depends::POSITION | Depends::RATE),
        ] {
            let belongs = |load: &&Load| load.kind == kind && work_of(load, self.graph) == work;
            let loads = self.model.loads.iter().filter(belongs);
            let total = self.graph.sum(loads.map(|load| self.graph.expr(load.value("value"))));
            for (symbol, slope) in gradient(total, by) {
                let mut action = Action { work, ..Action::default() };
                match (symbol, work) {
                    (Symbol::MemberRate(member), Work::Inertial) => {
                        action.momenta.push((member, slope.node));
                    }
                    (Symbol::Member(member), Work::Inertial) => {
                        action.pushes.push((member, slope.node));
                    }
                    (Symbol::Member(member) | Symbol::MemberRate(member), _) => {
                        action.pushes.push((member, (-slope).node));
                    }
                    _ => {}
                }
                actions.push(action);
            }
        }
        actions
    }

    fn spring(
        &self,
        member: Member,
        rest: Expr<'m>,
        law: Spring,
        owner: &str,
        kind: Barrier,
    ) -> Action {
        let (graph, x) = (self.graph, self.position(member) - rest);
        let (c, second) = match law {
            Spring::Linear(c) => (graph.expr(c), graph.zero()),
            Spring::Cubic(c, second) | Spring::Hard(c, second) | Spring::Soft(c, second) => {
                (graph.expr(c), graph.expr(second))
            }
        };
        let (one, scale) = (graph.integer(1), graph.integer(2) * second / graph.pi());
        let (force, energy) = match law {
            Spring::Linear(_) | Spring::Cubic(..) => {
                let square = x.squared();
                let force = c * x + second * (square * x);
                (force, c.halved() * square + second.halved().halved() * square.squared())
            }
            Spring::Hard(..) => {
                let z = x / scale;
                let force = c * scale * z.call(Function::Tan);
                (force, -(c * scale.squared()) * z.cos().call(Function::Ln))
            }
            Spring::Soft(..) => {
                let z = x / scale;
                let shape =
                    z * z.call(Function::Atan) - (one + z.squared()).call(Function::Ln).halved();
                (c * scale * z.call(Function::Atan), c * scale.squared() * shape)
            }
        };
        let is_fixed = (c.depends() | second.depends() | rest.depends()).is_fixed();
        Action {
            pushes: vec![(member, (-force).node)],
            potential: Some(energy.node),
            stretch: Some(x.node),
            // A coefficient that moves is not differentiated, so its spring is not conservative.
            work: if is_fixed { Work::Stored } else { Work::Lost },
            limit: matches!(law, Spring::Hard(..)).then(|| Margin {
                value: (one - x.call(Function::Abs) / second).node,
                owner: owner.to_owned(),
                kind,
            }),
            ..Action::default()
        }
    }
}

fn work_of(load: &Load, graph: &Graph) -> Work {
    match load.kind {
        LoadKind::Potential if graph.depends(load.value("value")).on(Depends::TIME) => Work::Pumped,
        LoadKind::Potential => Work::Stored,
        LoadKind::Kinetic => Work::Inertial,
        _ => Work::Lost,
    }
}

fn push(member: Member, force: Expr) -> Action {
    Action { pushes: vec![(member, force.node)], ..Action::default() }
}

/// A force at a link's tip and a couple, drawn as an arrow at `point`.
fn wrench(link: usize, force: Vector, couple: Expr, point: Option<Vector>) -> Action {
    let is_drawn = !(force.x.is_zero() && force.y.is_zero());
    let [x, y, couple] = [force.x, force.y, couple].map(|part| part.node);
    let pushes = vec![(Member::X(link), x), (Member::Y(link), y), (Member::Angle(link), couple)];
    let arrow = point.filter(|_| is_drawn).map(|point| [point.x.node, point.y.node, x, y]);
    Action { pushes, arrow, ..Action::default() }
}
