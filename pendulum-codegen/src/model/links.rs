//! The tree of links, and each link's properties.

use super::scope::{Scope, Site};
use super::uses::Uses;
use super::{Bound, Link, Load, MOST_LINKS};
use crate::diagnostic::Place;
use crate::graph::{Depends, Node, Op, Symbol};
use crate::syntax::{self, Fields, Form, LoadKind};

/// A link whose name and parent are known, but whose expressions have yet to be lowered.
pub struct Placed<'a> {
    name: String,
    suffix: String,
    parent: Option<usize>,
    properties: &'a Fields,
    site: Site,
    place: Place,
    /// The implied parameters for its length and its mass.
    implied: [Option<usize>; 2],
}

impl<'a> Scope<'a> {
    /// Appends `links` and all below them, depth first. Returns the last of `links` itself.
    pub fn place_links(
        &mut self,
        links: &'a [syntax::Link],
        in_series: bool,
        mut parent: Option<usize>,
        statement: usize,
        placed: &mut Vec<Placed<'a>>,
    ) -> Option<usize> {
        let limit = format!("a model has at most {MOST_LINKS} links");
        let mut last = None;
        for link in links {
            let place = link.declaration.word().place;
            let names =
                self.declared(&link.declaration, statement, MOST_LINKS - placed.len(), &limit);
            if names.is_empty() && !link.below.is_empty() {
                self.lost.everything = true;
            }
            for (name, i) in names {
                let index = placed.len();
                self.check_unreserved(&name, place, "link");
                if *self.link_indices.entry(name.clone()).or_insert(index) != index {
                    self.diagnostics
                        .report(place, format!("two links are called `{name}`; rename one"));
                }
                self.link_names.push(name.clone());
                let number = name
                    .strip_prefix('l')
                    .filter(|rest| !rest.is_empty() && rest.bytes().all(|c| c.is_ascii_digit()));
                let suffix = number.map_or_else(|| format!("_{name}"), str::to_owned);
                let (properties, site) = (&link.properties, Site::of(statement, i));
                placed.push(Placed {
                    name,
                    suffix,
                    parent,
                    properties,
                    site,
                    place,
                    implied: [None; 2],
                });
                for below in &link.below {
                    self.place_links(&below.links, below.in_series, Some(index), statement, placed);
                }
                last = Some(index);
                parent = if in_series { last } else { parent };
            }
        }
        last
    }

    pub fn imply_link_parameters(&mut self, link: &mut Placed) {
        for (slot, (letter, key)) in [("l", "length"), ("m", "mass")].into_iter().enumerate() {
            if link.properties.get(key).is_none() {
                let (name, role) =
                    (format!("{letter}{}", link.suffix), format!("{key} of `{}`", link.name));
                link.implied[slot] = self.imply_parameter(&name, 1.0, &role);
            }
        }
    }

    pub fn lower_links(&mut self, placed: &[Placed]) -> Vec<Link> {
        let mut links = Vec::<Link>::new();
        for link in placed {
            self.check_kind(link);
            let parent_length = link.parent.map(|parent| links[parent].length);
            links.push(self.lower_link(link, parent_length));
        }
        links
    }

    /// Some properties are for roots only, and one is for the others.
    fn check_kind(&mut self, Placed { name, parent, properties, .. }: &Placed) {
        for field in &properties.0 {
            let message = match (field.key, parent) {
                ("attach", None) if self.lost.is_empty() => format!(
                    "`{name}` is hinged to the support, so it has no parent to `attach` to; place it with `at: (x, y)`"
                ),
                ("at", Some(_)) => format!(
                    "`at` places a root, but `{name}` is hinged to another link; use `attach`"
                ),
                ("angle", Some(_)) => format!(
                    "only a root can have a prescribed `angle`, but `{name}` is hinged to another link; drive it with a `torque`"
                ),
                ("friction" | "stops", None) if properties.get("angle").is_some() => format!(
                    "`{name}` has a prescribed `angle`, which `{}` cannot change; remove one",
                    field.key
                ),
                _ => continue,
            };
            self.diagnostics.report(field.place, message);
        }
    }

    /// A property with a mistake becomes 1, which raises no further one.
    fn lower_link(&mut self, link: &Placed, parent_length: Option<Node>) -> Link {
        let Placed { ref name, properties, site, .. } = *link;
        let graph = self.graph;
        let (zero, one) = (graph.zero().node, graph.integer(1).node);
        let mut property = |key: &str, allowed: Uses| {
            let value = properties.get(key)?;
            Some(
                self.restricted(value, site, allowed, &format!("the `{key}` of `{name}`"))
                    .unwrap_or(one),
            )
        };
        let [implied_length, implied_mass] = link
            .implied
            .map(|index| index.map(|index| graph.symbol(Symbol::Parameter(index)).node));
        let length = property("length", Uses::Parameters).or(implied_length).unwrap_or(one);
        let (angle, drag) = (property("angle", Uses::Time), property("drag", Uses::Rates));
        let com = self.body_point(link, "com").unwrap_or([length, zero]);
        let attach = self.body_point(link, "attach");

        if let Some(value) = implied_mass {
            self.bound(
                Bound { owner: name.clone(), property: "mass", value, strict: false },
                link.place,
            );
        }
        let [mass, inertia] = ["mass", "inertia"].map(|key| {
            properties.get(key).map(|value| self.inertial(value, site, name, key).unwrap_or(one))
        });
        Link {
            name: name.clone(),
            suffix: link.suffix.clone(),
            parent: link.parent,
            hinge: self.joint(properties, site, name, "torque", angle),
            extension: self.extension(properties, site, name),
            length,
            mass: mass.or(implied_mass).unwrap_or(one),
            com,
            inertia: inertia.unwrap_or(zero),
            attach: attach.unwrap_or([parent_length.unwrap_or(zero), zero]),
            at: self.hinge_position(link).unwrap_or([zero; 2]),
            drag: drag.unwrap_or(zero),
        }
    }

    /// The property `key`, which is `along` or `(along, across)`.
    fn body_point(&mut self, link: &Placed, key: &str) -> Option<[Node; 2]> {
        let (value, what) = (link.properties.get(key)?, format!("the `{key}` of `{}`", link.name));
        let (zero, one) = (self.graph.zero().node, self.graph.integer(1).node);
        let mut part =
            |part| self.restricted(part, link.site, Uses::Parameters, &what).unwrap_or(one);
        Some(match &value.form {
            Form::Tuple(parts) if parts.len() == 2 => [part(&parts[0]), part(&parts[1])],
            Form::Tuple(_) => {
                let message = format!("`{key}` is one distance, or `(along, across)`");
                self.diagnostics.report(value.place, message);
                [one, zero]
            }
            _ => [part(value), zero],
        })
    }

    fn hinge_position(&mut self, link: &Placed) -> Option<[Node; 2]> {
        let value = link.properties.get("at")?;
        match &value.form {
            Form::Tuple(parts) if parts.len() == 2 => {
                let what = format!("the hinge of `{}`", link.name);
                let [x, y] = [0, 1]
                    .map(|axis| self.restricted(&parts[axis], link.site, Uses::Parameters, &what));
                Some([x?, y?])
            }
            Form::Invalid => None,
            _ => self.fail(value.place, "`at` is a point; write `at: (x, y)`"),
        }
    }

    /// A link that carries nothing needs inertia of its own, or nothing would set its acceleration.
    pub fn check_last_links(&mut self, placed: &[Placed], links: &[Link], loads: &[Load]) {
        let graph = self.graph;
        let is_zero = |node| graph.constant(node) == Some(0.0);
        // Whether something else resists each link's turning, and its sliding.
        let mut carries = vec![[false; 2]; links.len()];
        links.iter().filter_map(|link| link.parent).for_each(|parent| carries[parent] = [true; 2]);
        let has_arm = |link: &Link, arm: Node| !is_zero(arm) || link.extension.is_some();
        let mut kinetic = Vec::new();
        for load in loads {
            match load.kind {
                LoadKind::Weight if !is_zero(load.value("mass")) => {
                    let (link, [turning, sliding]) = (&links[load.link], &mut carries[load.link]);
                    *turning |= has_arm(link, link.length);
                    *sliding = true;
                }
                LoadKind::Kinetic => kinetic.push(load.value("value")),
                _ => {}
            }
        }
        for node in graph.cone(&kinetic, |node| !graph.depends(node).on(Depends::RATE)) {
            if let Op::Symbol(Symbol::MemberRate(member)) = graph.op(node) {
                member.link().into_iter().for_each(|link| carries[link] = [true; 2]);
            }
        }
        for ((link, placed), [turning, sliding]) in links.iter().zip(placed).zip(carries) {
            let is_massless = is_zero(link.mass);
            let turns = link.hinge.coordinate().is_some() && !turning && is_zero(link.inertia);
            let slides = link.extension.is_some_and(|joint| joint.coordinate().is_some());
            let (has, motion, fix) = if slides && !sliding && is_massless {
                ("has no mass", "extension", "a `mass` or a `weight`")
            } else if turns && is_massless {
                ("has neither mass nor inertia", "turning", "a `mass`, an `inertia` or a `weight`")
            } else if turns && !link.com.iter().any(|&arm| has_arm(link, arm)) {
                ("has all its mass at its hinge", "turning", "a `length`, a `com` or an `inertia`")
            } else {
                continue;
            };
            let message = format!(
                "the last link `{}` {has}, so nothing resists its {motion}; give it {fix}",
                link.name
            );
            self.diagnostics.report(placed.place, message);
        }
    }
}
