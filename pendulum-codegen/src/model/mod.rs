//! A syntax tree to a model: ranges unrolled, names resolved, expressions in a graph, all checked.

mod contacts;
mod expression;
mod integer;
mod links;
mod loads;
mod lower;
mod scope;
mod size;
mod unused;
mod uses;

pub use lower::lower;
pub use scope::is_rust_keyword;

use crate::description::{self, Coordinate, CoordinateKind, Description, Parameter};
use crate::diagnostic::Diagnostic;
use crate::graph::{Graph, Member, Node, Op, Symbol};
use crate::syntax::LoadKind;

pub const MOST_LINKS: usize = 256;
/// The most declared parameters, and the most loads.
pub const MOST_REPEATS: usize = 4096;
/// The most coordinates of a model with `kinetic`, whose mass matrix may be full.
pub const MOST_DENSE_COORDINATES: usize = 20;
/// The most numbers, names and operations in all expressions, with their ranges counted out.
pub const LARGEST_SIZE: usize = 500_000;
/// In characters. A range makes a copy of its name for each member.
pub const LONGEST_NAME: usize = 1000;

/// Expressions are nodes of `graph`. They know the state only through members, such as `l2.x`.
#[allow(clippy::struct_excessive_bools)]
pub struct Model {
    pub name: String,
    pub graph: Graph,
    pub parameters: Vec<Parameter>,
    /// Depth first, so each comes after its parent.
    pub links: Vec<Link>,
    pub cart: Option<Cart>,
    pub loads: Vec<Load>,
    pub gravity: Node,
    pub pivot: [Node; 2],
    pub period: Option<Node>,
    /// What must be checked once the parameters have values.
    pub bounds: Vec<Bound>,
    /// What is allowed, but is probably a slip. A macro has no way to warn.
    #[cfg_attr(not(feature = "files"), allow(dead_code))]
    pub warnings: Vec<Diagnostic>,
    pub zero_up: bool,
    pub relative_angles: bool,
    pub single_precision: bool,
    pub taylor: bool,
    /// It is to leave Rust. Nothing there makes runs, the caller may choose the float, and
    /// derivatives must be written out.
    pub is_exported: bool,
}

pub struct Link {
    pub name: String,
    /// `2` for `l2` and `_arm` for `arm`: what follows `l`, `m` or `θ` in this link's names.
    pub suffix: String,
    pub parent: Option<usize>,
    pub joint: Joint,
    pub length: Node,
    pub mass: Node,
    pub com: Node,
    pub inertia: Node,
    /// The hinge's distance along the parent. A root's is 0.
    pub attach: Node,
    /// A root's hinge, relative to the support.
    pub at: [Node; 2],
    pub spring: Option<Spring>,
    pub rest: Node,
    pub damper: Node,
    pub drag: Node,
    pub torque: Node,
    pub contact: Option<Contact>,
}

#[derive(Clone, Copy)]
pub enum Joint {
    /// The index of the link's coordinate.
    Free(usize),
    /// The link's prescribed angle.
    Driven(Node),
}

pub struct Cart {
    pub mass: Node,
    pub force: Node,
    pub spring: Option<Spring>,
    pub damper: Node,
    pub contact: Option<Contact>,
}

/// What can hold a joint still: dry friction, and stops.
#[derive(Clone, Copy)]
pub struct Contact {
    pub friction: Node,
    /// The `min` and the `max`.
    pub limits: [Option<Node>; 2],
    pub restitution: Node,
}

/// A joint that has a contact.
pub struct Contacted {
    pub coordinate: usize,
    /// The cart's position or the link's bend.
    pub member: Member,
    pub contact: Contact,
}

/// A spring's law, with its stiffness `c` first.
#[derive(Clone, Copy)]
pub enum Spring {
    Linear(Node),
    Cubic(Node, Node),
    Hard(Node, Node),
    Soft(Node, Node),
}

pub struct Load {
    pub kind: LoadKind,
    /// The link that it acts on, or 0 for a kind that has no `on`.
    pub link: usize,
    pub spring: Option<Spring>,
    values: Vec<(&'static str, Node)>,
}

impl Load {
    /// The value of one of the fields that [`LoadKind::describe`] lists.
    pub fn value(&self, key: &str) -> Node {
        self.values.iter().find(|value| value.0 == key).expect("the kind has this field").1
    }
}

/// A property that may not be negative.
pub struct Bound {
    pub owner: String,
    pub property: &'static str,
    pub value: Node,
    /// It may not be 0 either.
    pub strict: bool,
}

impl Model {
    /// The name, kind and suffix of the cart's coordinate, then of each link whose angle is free.
    fn joints(&self) -> impl Iterator<Item = (&str, CoordinateKind, &str)> {
        let angle = if self.relative_angles { CoordinateKind::Bend } else { CoordinateKind::Angle };
        let cart = self.cart.iter().map(|_| ("cart", CoordinateKind::Position, "_cart"));
        let free = self.links.iter().filter(|link| matches!(link.joint, Joint::Free(_)));
        cart.chain(free.map(move |link| (&link.name[..], angle, &link.suffix[..])))
    }

    pub fn coordinates(&self) -> Vec<Coordinate> {
        let owned = |(name, kind, suffix): (&str, _, &str)| Coordinate {
            name: name.into(),
            kind,
            suffix: suffix.into(),
        };
        self.joints().map(owned).collect()
    }

    /// The suffix of each coordinate's names.
    pub fn suffixes(&self) -> Vec<&str> {
        self.joints().map(|joint| joint.2).collect()
    }

    /// In the order of the coordinates.
    pub fn contacts(&self) -> impl Iterator<Item = Contacted> {
        let cart = self.cart.iter().map(|cart| (0, Member::Cart, cart.contact));
        let links = self.links.iter().enumerate().filter_map(|(index, link)| match link.joint {
            Joint::Free(i) => Some((i, Member::Bend(index), link.contact)),
            Joint::Driven(_) => None,
        });
        cart.chain(links).filter_map(|(coordinate, member, contact)| {
            Some(Contacted { coordinate, member, contact: contact? })
        })
    }

    /// For each coordinate, the one that turns with it while its joint is held: in absolute angles,
    /// its parent's.
    pub fn bases(&self) -> Vec<Option<usize>> {
        let coordinate = |link: &Link| if let Joint::Free(i) = link.joint { Some(i) } else { None };
        let base =
            |link: &Link| coordinate(&self.links[link.parent.filter(|_| !self.relative_angles)?]);
        let links = self.links.iter().filter(|link| coordinate(link).is_some()).map(base);
        self.cart.iter().map(|_| None).chain(links).collect()
    }

    /// The description, without what only the mechanics can tell.
    pub fn description(&self) -> Description {
        let link = |(index, link): (usize, &Link)| {
            let has = |kind| self.loads_on(index, kind).next().is_some();
            let parts = [
                ("driven", matches!(link.joint, Joint::Driven(_))),
                ("rigid", link.com != link.length || !self.graph.expr(link.inertia).is_zero()),
                ("sprung", link.spring.is_some()),
                ("restrained", has(LoadKind::Restraint)),
                ("weighted", has(LoadKind::Weight)),
            ];
            let parts = parts.iter().filter(|part| part.1).map(|part| part.0).collect();
            description::Link { name: link.name.clone(), parent: link.parent, parts }
        };
        let bound = |&Bound { ref owner, property, value, strict }| {
            let (owner, name) = match self.graph.op(value) {
                Op::Symbol(Symbol::Parameter(index)) if !strict => {
                    (None, &self.parameters[index].name[..])
                }
                _ => (Some(owner.clone()), property),
            };
            description::Bound { owner, name: name.into(), strict }
        };
        let contact = |Contacted { coordinate, contact, .. }| description::Contact {
            coordinate,
            has_friction: !self.graph.expr(contact.friction).is_zero(),
            has_limits: contact.limits.map(|limit| limit.is_some()),
        };
        Description {
            contacts: self.contacts().map(contact).collect(),
            name: self.name.clone(),
            parameters: self.parameters.clone(),
            coordinates: self.coordinates(),
            links: self.links.iter().enumerate().map(link).collect(),
            sprung_cart: self.cart.as_ref().map(|cart| cart.spring.is_some()),
            relative_angles: self.relative_angles,
            zero_up: self.zero_up,
            single_precision: self.single_precision,
            bounds: self.bounds.iter().map(bound).collect(),
            ..Description::default()
        }
    }

    pub fn loads_on(&self, link: usize, kind: LoadKind) -> impl Iterator<Item = &Load> {
        self.loads.iter().filter(move |load| load.link == link && load.kind == kind)
    }
}
