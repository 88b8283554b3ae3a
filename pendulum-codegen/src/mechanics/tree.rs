//! Kinematics: where each link is and how it moves, in terms of the coordinates.

use std::cell::RefCell;

use super::piece::Piece;
use super::vector::Vector;
use crate::graph::{Derivative, Expr, Graph, Import, Member, Node, Symbol};
use crate::model::{Joint, Link, Model, Motion};
use crate::syntax::LoadKind;

/// A model in one graph.
pub struct Tree<'g> {
    pub graph: &'g Graph,
    pub model: &'g Model,
    /// Present if its switches are locked.
    pub piece: Option<&'g Piece>,
    pub purpose: Purpose,
    /// The coordinates, their rates and their accelerations.
    pub q: Vec<Expr<'g>>,
    pub v: Vec<Expr<'g>>,
    pub a: Vec<Expr<'g>>,
    pub gravity: Expr<'g>,
    /// 0 without a cart.
    pub cart_mass: Expr<'g>,
    pub cart: Slide<'g>,
    pub pivot: Point<'g>,
    pub pivot_acceleration: Vector<'g>,
    /// The pivot plus the cart's displacement.
    pub support: Point<'g>,
    /// These have one entry for each link.
    pub bodies: Vec<Body<'g>>,
    pub turns: Vec<Turn<'g>>,
    pub extensions: Vec<Slide<'g>>,
    pub hinges: Vec<Point<'g>>,
    pub tips: Vec<Point<'g>>,
    pub import: RefCell<Import<'g, 'g>>,
    time: RefCell<Derivative<'g>>,
}

/// What the expressions are for, which decides what is cheap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Sines of differences come from identities, which are exact however large the angles are,
    /// and quotients share one reciprocal.
    Values,
    /// Every product of two Taylor series is dear, so both are computed directly.
    Series,
    /// A tip that an expression names is set apart from equal terms elsewhere, so that it can be
    /// printed whole.
    Formulas,
}

#[derive(Clone, Copy)]
pub struct Point<'g> {
    pub position: Vector<'g>,
    pub velocity: Vector<'g>,
}

/// A link's mass, with the weights at its tip.
///
/// Its vectors are along the link and across it, from the body's origin. That is the hinge, moved by
/// the extension.
pub struct Body<'g> {
    pub length: Expr<'g>,
    /// Its hinge, on the parent's body.
    pub attach: Vector<'g>,
    pub com: Vector<'g>,
    pub own_mass: Expr<'g>,
    pub own_inertia: Expr<'g>,
    pub weights: Expr<'g>,
    /// `Σ m`, `Σ m r` and `Σ m r²`.
    pub mass: Expr<'g>,
    pub moment: Vector<'g>,
    pub inertia: Expr<'g>,
    pub is_centred_at_tip: bool,
    /// It is a free, massless rod with a bob, and its children hang from the bob.
    pub is_bob: bool,
}

pub struct Turn<'g> {
    pub angle: Expr<'g>,
    pub rate: Expr<'g>,
    pub bend: Expr<'g>,
    pub bend_rate: Expr<'g>,
    /// The angular acceleration of a link whose angle is prescribed.
    pub prescribed: Option<Expr<'g>>,
    pub along: Vector<'g>,
    pub across: Vector<'g>,
}

impl<'g> Turn<'g> {
    /// A vector in the link's own axes, in the fixed ones.
    pub fn fixed(&self, own: Vector<'g>) -> Vector<'g> {
        own.x * self.along + own.y * self.across
    }

    /// `θ̈ n − θ̇² e`: the acceleration of the link's points, per metre from its hinge.
    pub fn swing(&self, angular: Expr<'g>) -> Vector<'g> {
        let inward = self.rate.squared();
        angular * self.across - inward * self.along
    }
}

/// The motion of a sliding joint. Where there is none, it is prescribed to be 0.
#[derive(Clone, Copy)]
pub struct Slide<'g> {
    pub position: Expr<'g>,
    pub rate: Expr<'g>,
    /// Its acceleration, if that is prescribed.
    pub prescribed: Option<Expr<'g>>,
}

impl<'g> Slide<'g> {
    /// `2 ṡ θ̇`, across a link that turns at `rate`.
    pub fn coriolis(self, rate: Expr<'g>) -> Expr<'g> {
        (self.rate + self.rate) * rate
    }
}

impl<'g> Tree<'g> {
    pub fn new(
        graph: &'g Graph,
        model: &'g Model,
        piece: Option<&'g Piece>,
        purpose: Purpose,
    ) -> Self {
        let count = model.free_joints().count();
        let symbols =
            |kind: fn(usize) -> Symbol| (0..count).map(|i| graph.symbol(kind(i))).collect();
        let [q, v, a]: [Vec<_>; 3] =
            [Symbol::Position, Symbol::Rate, Symbol::Acceleration].map(symbols);
        let mut seeds = vec![(Symbol::Time, graph.integer(1))];
        let rates = |i| [(Symbol::Position(i), v[i]), (Symbol::Rate(i), a[i])];
        seeds.extend((0..count).flat_map(rates));
        let (zero, origin) =
            (graph.zero(), Point { position: Vector::zero(graph), velocity: Vector::zero(graph) });
        let mut tree = Self {
            graph,
            model,
            piece,
            purpose,
            q,
            v,
            a,
            gravity: zero,
            cart_mass: zero,
            cart: Slide { position: zero, rate: zero, prescribed: Some(zero) },
            pivot: origin,
            pivot_acceleration: origin.position,
            support: origin,
            bodies: Vec::new(),
            turns: Vec::new(),
            extensions: Vec::new(),
            hinges: Vec::new(),
            tips: Vec::new(),
            import: RefCell::new(Import::new(&model.graph, graph)),
            time: RefCell::new(Derivative::along(seeds)),
        };
        tree.place_support();
        tree.bodies = (0..model.links.len()).map(|link| tree.body(link)).collect();
        model.links.iter().for_each(|link| tree.add_turn(link));
        tree.extensions = model.links.iter().map(|link| tree.extension(link)).collect();
        (0..model.links.len()).for_each(|link| tree.place_link(link));
        tree
    }

    fn place_support(&mut self) {
        self.graph.step("support");
        self.gravity = self.value(self.model.gravity);
        let [x, y] = self.model.pivot.map(|node| self.value(node));
        self.pivot =
            self.point(Vector::new(x, y), ["pivot_x", "pivot_y", "pivot_vx", "pivot_vy"], "");
        self.pivot_acceleration =
            self.pivot.velocity.map(|part| self.rate_of(part)).named(["pivot_ax", "pivot_ay"], "");
        self.support = self.pivot;
        if let Some(cart) = &self.model.cart {
            self.cart_mass = self.value(cart.mass);
            self.cart = self.slide(Some(&cart.slide));
            let names = ["support_x", "support_y", "support_vx", "support_vy"];
            self.support = self.point(Vector::new(x + self.cart.position, y), names, "");
        }
    }

    fn body(&self, index: usize) -> Body<'g> {
        self.graph.step("body");
        let link = &self.model.links[index];
        let [own_mass, length] = [link.mass, link.length].map(|node| self.value(node));
        let [attach, com] =
            [link.attach, link.com].map(|[x, y]| Vector::new(self.value(x), self.value(y)));
        let own_inertia = self.value(link.inertia);
        let is_centred_at_tip = com.x == length && com.y.is_zero();
        let tip = [link.length, self.model.graph.zero().node];
        let weights =
            self.model.loads_on(index, LoadKind::Weight).map(|load| self.value(load.value("mass")));
        let weights = self.graph.sum(weights);
        let mut children = self.model.links.iter().filter(|child| child.parent == Some(index));
        Body {
            length,
            attach,
            com,
            own_mass,
            own_inertia,
            weights,
            mass: (own_mass + weights).named("mass", &link.suffix),
            moment: Vector::new(own_mass * com.x + weights * length, own_mass * com.y)
                .named(["first_moment", "first_moment_across"], &link.suffix),
            inertia: (own_inertia + (own_mass * com).dot(com) + weights * length * length)
                .named("hinge_inertia", &link.suffix),
            is_centred_at_tip,
            is_bob: is_centred_at_tip
                && own_inertia.is_zero()
                && link.hinge.coordinate().is_some()
                && children.all(|child| child.attach == tip),
        }
    }

    fn slide(&self, joint: Option<&Joint>) -> Slide<'g> {
        let position = match joint.map(|joint| joint.motion) {
            Some(Motion::Free(i)) => {
                return Slide { position: self.q[i], rate: self.v[i], prescribed: None };
            }
            Some(Motion::Prescribed(node)) => self.value(node),
            None => self.graph.zero(),
        };
        let rate = self.rate_of(position);
        Slide { position, rate, prescribed: Some(self.rate_of(rate)) }
    }

    fn extension(&self, link: &Link) -> Slide<'g> {
        self.graph.step("extension");
        let slide = self.slide(link.extension.as_ref());
        if let (Some(acceleration), Some(_)) = (slide.prescribed, link.extension) {
            slide.position.named("extension", &link.suffix);
            slide.rate.named("extension_rate", &link.suffix);
            acceleration.named("extension_drive", &link.suffix);
        }
        slide
    }

    fn add_turn(&mut self, link: &Link) {
        self.graph.step("turn");
        let base = link.parent.map_or(self.graph.zero(), |parent| self.turns[parent].angle);
        let (angle, bend) = match link.hinge.motion {
            Motion::Prescribed(angle) => (self.value(angle), self.value(angle)),
            Motion::Free(i) if self.model.relative_angles => (base + self.q[i], self.q[i]),
            Motion::Free(i) => (self.q[i], self.q[i] - base),
        };
        let rate = self.rate_of(angle.named("angle", &link.suffix)).named("rate", &link.suffix);
        self.turns.push(Turn {
            angle,
            rate,
            bend: bend.named("bend", &link.suffix),
            bend_rate: self.rate_of(bend).named("bend_rate", &link.suffix),
            prescribed: link
                .hinge
                .prescribed()
                .map(|_| self.rate_of(rate).named("drive", &link.suffix)),
            along: Vector::along(angle, self.model.zero_up),
            across: Vector::across(angle, self.model.zero_up),
        });
        angle.sin().named("sin", &link.suffix);
        angle.cos().named("cos", &link.suffix);
    }

    fn place_link(&mut self, index: usize) {
        self.graph.step("place");
        let (link, body) = (&self.model.links[index], &self.bodies[index]);
        let hinge = match link.parent {
            Some(parent) => self.position_on(parent, body.attach),
            None => {
                self.support.position + Vector::new(self.value(link.at[0]), self.value(link.at[1]))
            }
        };
        let tip = hinge + self.reach(index) * self.turns[index].along;
        let names = ["hinge_x", "hinge_y", "hinge_vx", "hinge_vy"];
        self.hinges.push(self.point(hinge, names, &link.suffix));
        self.tips.push(self.point(tip, ["tip_x", "tip_y", "tip_vx", "tip_vy"], &link.suffix));
    }

    /// From a link's hinge to its tip.
    pub fn reach(&self, index: usize) -> Expr<'g> {
        let link = &self.model.links[index];
        let reach = self.bodies[index].length + self.extensions[index].position;
        if link.extension.is_some() { reach.named("reach", &link.suffix) } else { reach }
    }

    /// From a link's hinge to a point of its body, in its own axes.
    pub fn arm(&self, index: usize, point: Vector<'g>) -> Vector<'g> {
        Vector::new(point.x + self.extensions[index].position, point.y)
    }

    /// Where a point of a link's body is.
    pub fn position_on(&self, index: usize, point: Vector<'g>) -> Vector<'g> {
        self.hinges[index].position + self.turns[index].fixed(self.arm(index, point))
    }

    fn point(&self, position: Vector<'g>, names: [&'static str; 4], suffix: &str) -> Point<'g> {
        let ([x, y, vx, vy], velocity) = (names, position.map(|part| self.rate_of(part)));
        let position = position.named([x, y], suffix);
        Point { position, velocity: velocity.named([vx, vy], suffix) }
    }

    /// One of the model's expressions, in terms of the coordinates.
    pub fn value(&self, node: Node) -> Expr<'g> {
        self.as_written(self.piece.map_or(node, |piece| piece.locked(node)))
    }

    /// The same, without locking its switches.
    pub fn as_written(&self, node: Node) -> Expr<'g> {
        self.import.borrow_mut().copy(node, |symbol| match symbol {
            Symbol::Member(tip @ (Member::X(_) | Member::Y(_)))
                if self.purpose == Purpose::Formulas =>
            {
                self.member(tip).0.bracketed()
            }
            Symbol::Member(member) => self.member(member).0,
            Symbol::MemberRate(member) => self.member(member).1,
            _ => self.graph.symbol(symbol),
        })
    }

    /// A member's value and its rate.
    pub fn member(&self, member: Member) -> (Expr<'g>, Expr<'g>) {
        match member {
            Member::Cart => (self.cart.position, self.cart.rate),
            Member::Extension(link) => (self.extensions[link].position, self.extensions[link].rate),
            Member::Angle(link) => (self.turns[link].angle, self.turns[link].rate),
            Member::Bend(link) => (self.turns[link].bend, self.turns[link].bend_rate),
            Member::X(link) => (self.tips[link].position.x, self.tips[link].velocity.x),
            Member::Y(link) => (self.tips[link].position.y, self.tips[link].velocity.y),
        }
    }

    /// The total derivative by time.
    pub fn rate_of(&self, expr: Expr<'g>) -> Expr<'g> {
        self.time.borrow_mut().of(expr)
    }

    /// The acceleration of the pivot, plus the upward one that stands in for gravity.
    pub fn lift(&self) -> Vector<'g> {
        let Vector { x, y } = self.pivot_acceleration;
        Vector::new(x, (y + self.gravity).named("lift", ""))
    }

    /// A quarter turn the way that angles grow. The axes of a model with `zero: up` are mirrored.
    pub fn turned(&self, vector: Vector<'g>) -> Vector<'g> {
        let turned = vector.quarter_turned();
        if self.model.zero_up { turned.map(|part| -part) } else { turned }
    }

    /// The cosine and the sine of `to − from`.
    pub fn between(&self, from: Expr<'g>, to: Expr<'g>) -> (Expr<'g>, Expr<'g>) {
        match self.purpose {
            Purpose::Series => ((to - from).cos(), (to - from).sin()),
            Purpose::Values | Purpose::Formulas => (
                to.cos() * from.cos() + to.sin() * from.sin(),
                to.sin() * from.cos() - to.cos() * from.sin(),
            ),
        }
    }

    /// The cosine and the sine of a link's bend, which begin a new step.
    pub fn bend(&self, index: usize) -> (Expr<'g>, Expr<'g>) {
        self.graph.step("bend");
        let (link, turn) = (&self.model.links[index], &self.turns[index]);
        let (cos, sin) = match link.parent.filter(|_| !self.model.relative_angles) {
            Some(parent) => self.between(self.turns[parent].angle, turn.angle),
            None => (turn.bend.cos(), turn.bend.sin()),
        };
        (cos.named("cos_bend", &link.suffix), sin.named("sin_bend", &link.suffix))
    }
}
