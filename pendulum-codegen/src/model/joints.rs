//! A joint moves one way: a hinge turns, and the cart or an extension slides.

use super::scope::{Scope, Site};
use super::uses::Uses;
use super::{Cart, Contact, Link, Model, Spring};
use crate::description::{Coordinate, CoordinateKind};
use crate::graph::{Member, Node};
use crate::syntax::{Fields, Form};

#[derive(Clone, Copy)]
pub struct Joint {
    pub motion: Motion,
    pub spring: Option<Spring>,
    /// Where the spring is relaxed.
    pub rest: Node,
    pub damper: Node,
    /// The force or the torque that raises it.
    pub force: Node,
    pub contact: Option<Contact>,
}

#[derive(Clone, Copy)]
pub enum Motion {
    /// The index of its coordinate.
    Free(usize),
    /// In terms of the time and the parameters.
    Prescribed(Node),
}

impl Joint {
    pub fn coordinate(&self) -> Option<usize> {
        if let Motion::Free(i) = self.motion { Some(i) } else { None }
    }

    pub fn prescribed(&self) -> Option<Node> {
        if let Motion::Prescribed(node) = self.motion { Some(node) } else { None }
    }
}

/// A joint that has a contact.
pub struct Contacted {
    pub coordinate: usize,
    pub member: Member,
    pub contact: Contact,
}

/// What coordinates and errors call the extension of this link.
pub fn extension_name(link: &str) -> String {
    format!("{link}.extension")
}

impl Link {
    /// Its hinge, and its extension if it has one, with the members that they move.
    pub fn joints(&self, index: usize) -> impl Iterator<Item = (Member, &Joint)> {
        let extension = self.extension.iter().map(move |joint| (Member::Extension(index), joint));
        [(Member::Bend(index), &self.hinge)].into_iter().chain(extension)
    }
}

impl Model {
    /// Every joint, with the member that it moves. The free ones are in the order of the coordinates.
    pub fn joints(&self) -> impl Iterator<Item = (Member, &Joint)> {
        let links = self.links.iter().enumerate().flat_map(|(index, link)| link.joints(index));
        self.cart.iter().map(|cart| (Member::Cart, &cart.slide)).chain(links)
    }

    /// The member that each coordinate's joint moves.
    pub fn free_joints(&self) -> impl Iterator<Item = Member> {
        self.joints().filter(|(_, joint)| joint.coordinate().is_some()).map(|(member, _)| member)
    }

    pub fn coordinates(&self) -> Vec<Coordinate> {
        let angle = if self.relative_angles { CoordinateKind::Bend } else { CoordinateKind::Angle };
        let coordinate = |member: Member| {
            let link = member.link().map(|index| &self.links[index]);
            let (name, suffix) = link.map_or(("cart", "_cart"), |link| (&link.name, &link.suffix));
            let (name, kind) = match member {
                Member::Cart => (name.into(), CoordinateKind::Position),
                Member::Extension(_) => (extension_name(name), CoordinateKind::Extension),
                _ => (name.into(), angle),
            };
            Coordinate { name, kind, suffix: suffix.into() }
        };
        self.free_joints().map(coordinate).collect()
    }

    /// The suffix of each coordinate's row in a matrix.
    pub fn suffixes(&self) -> Vec<String> {
        let suffix = |Coordinate { kind, suffix, .. }| {
            if kind == CoordinateKind::Extension { suffix + "_s" } else { suffix }
        };
        self.coordinates().into_iter().map(suffix).collect()
    }

    /// In the order of the coordinates.
    pub fn contacts(&self) -> impl Iterator<Item = Contacted> {
        self.joints().filter_map(|(member, joint)| {
            Some(Contacted { coordinate: joint.coordinate()?, member, contact: joint.contact? })
        })
    }

    /// For each coordinate, the one that turns with it while its joint is held: in absolute angles,
    /// its parent's.
    pub fn bases(&self) -> Vec<Option<usize>> {
        let base = |member| match member {
            Member::Bend(link) if !self.relative_angles => {
                self.links[self.links[link].parent?].hinge.coordinate()
            }
            _ => None,
        };
        self.free_joints().map(base).collect()
    }
}

impl Scope<'_> {
    /// The joint that `fields` describe, which takes the next coordinate unless it is `prescribed`.
    /// `force` is the key of its force.
    pub fn joint(
        &mut self,
        fields: &Fields,
        site: Site,
        owner: &str,
        force: &str,
        prescribed: Option<Node>,
    ) -> Joint {
        let motion = prescribed.map_or(Motion::Free(self.coordinates), Motion::Prescribed);
        self.coordinates += usize::from(prescribed.is_none());
        let [rest, damper, force] = ["rest", "damper", force]
            .map(|key| self.optional(fields.get(key), site, Uses::Rates, "a joint", 0));
        let spring = self.spring(fields, site, owner);
        Joint { motion, spring, rest, damper, force, contact: self.contact(fields, site, owner) }
    }

    pub fn cart(&mut self, fields: &Fields, site: Site) -> Cart {
        let mass = fields.get("mass").and_then(|mass| self.inertial(mass, site, "cart", "mass"));
        let slide = self.joint(fields, site, "cart", "force", None);
        Cart { mass: mass.unwrap_or(self.graph.zero().node), slide }
    }

    /// The `extension` of the link with this name, unless it has none or that is the number 0.
    pub fn extension(&mut self, properties: &Fields, site: Site, name: &str) -> Option<Joint> {
        let (value, owner) = (properties.get("extension")?, extension_name(name));
        if let Form::Block(fields) = &value.form {
            return Some(self.joint(fields, site, &owner, "force", None));
        }
        let what = format!("the prescribed `extension` of `{name}`");
        let node = self.restricted(value, site, Uses::Time, &what);
        let node = node.unwrap_or(self.graph.integer(1).node);
        let joint = self.joint(&Fields::default(), site, &owner, "force", Some(node));
        (!self.graph.expr(node).is_zero()).then_some(joint)
    }
}
