//! A syntax tree to a model: ranges unrolled, names resolved, expressions in a graph, all checked.

mod contacts;
mod expression;
mod integer;
mod joints;
mod links;
mod loads;
mod lower;
mod scope;
mod size;
mod unused;
mod uses;

pub use joints::{Contacted, Joint, Motion, extension_name};
pub use lower::lower;
pub use scope::is_rust_keyword;

use crate::description::{self, Description, Parameter};
use crate::diagnostic::Diagnostic;
use crate::graph::{Graph, Node, Op, Symbol};
use crate::syntax::LoadKind;

pub const MOST_LINKS: usize = 256;
/// As many as that many rigid links have on a cart. A matrix of a model is returned on the stack.
pub const MOST_COORDINATES: usize = MOST_LINKS + 1;
/// The most declared parameters, and the most loads.
pub const MOST_REPEATS: usize = 4096;
/// The most coordinates of a model whose `kinetic` terms add inertia, so that its mass matrix may be full.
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
    /// The value of a `Statement::Probe`.
    #[cfg(feature = "files")]
    pub probe: Option<Node>,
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
    /// Its `rest` and its limits are those of the bend, and its prescribed motion is the angle.
    pub hinge: Joint,
    /// Slides the body, with its tip and the hinges on it, along the link.
    pub extension: Option<Joint>,
    pub length: Node,
    pub mass: Node,
    /// Along the body and across it.
    pub com: [Node; 2],
    pub inertia: Node,
    /// The hinge's place on the parent's body, likewise. A root's is 0.
    pub attach: [Node; 2],
    /// A root's hinge, relative to the support.
    pub at: [Node; 2],
    pub drag: Node,
}

pub struct Cart {
    pub mass: Node,
    pub slide: Joint,
}

/// What can hold a joint still: dry friction, and stops.
#[derive(Clone, Copy)]
pub struct Contact {
    pub friction: Node,
    /// The `min` and the `max`.
    pub limits: [Option<Node>; 2],
    pub restitution: Node,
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
    /// The description, without what only the mechanics can tell.
    pub fn description(&self) -> Description {
        let zero = self.graph.zero().node;
        let link = |(index, link): (usize, &Link)| {
            let has = |kind| self.loads_on(index, kind).next().is_some();
            let parts = [
                ("driven", link.hinge.prescribed().is_some()),
                ("rigid", link.com != [link.length, zero] || link.inertia != zero),
                ("sprung", link.hinge.spring.is_some()),
                ("extending", link.extension.is_some()),
                ("sliding", link.extension.is_some_and(|joint| joint.coordinate().is_some())),
                ("elastic", link.extension.is_some_and(|joint| joint.spring.is_some())),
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
            sprung_cart: self.cart.as_ref().map(|cart| cart.slide.spring.is_some()),
            off_axis: self.links.iter().any(|link| [link.com[1], link.attach[1]] != [zero; 2]),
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
