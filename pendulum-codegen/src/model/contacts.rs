//! Dry friction and hard stops, at any joint.

use super::scope::{Scope, Site};
use super::uses::Uses;
use super::{Bound, Contact};
use crate::diagnostic::Place;
use crate::graph::{Expr, Node};
use crate::syntax::{Expression, Fields, Form};

impl Scope<'_> {
    /// The fields `friction` and `stops` of `owner`, unless they come to nothing.
    pub fn contact(&mut self, fields: &Fields, site: Site, owner: &str) -> Option<Contact> {
        let zero = self.graph.zero().node;
        let friction = fields.get("friction").and_then(|value| {
            let node = self.restricted(value, site, Uses::Rates, "friction")?;
            self.not_negative(self.graph.expr(node), owner, "friction", value.place)
        });
        let mut contact =
            Contact { friction: friction.unwrap_or(zero), limits: [None; 2], restitution: zero };
        if let Some(Expression { form: Form::Block(stops), place }) = fields.get("stops") {
            self.stops(stops, *place, site, owner, &mut contact);
        }
        (contact.friction != zero || contact.limits != [None; 2]).then_some(contact)
    }

    fn stops(&mut self, stops: &Fields, place: Place, site: Site, owner: &str, into: &mut Contact) {
        let graph = self.graph;
        let [min, max, restitution] = ["min", "max", "restitution"].map(|key| {
            let what = format!("the `{key}` of the stops of `{owner}`");
            self.restricted(stops.get(key)?, site, Uses::Parameters, &what)
        });
        if stops.get("min").or(stops.get("max")).is_none() && self.lost.is_empty() {
            self.diagnostics.report(place, "`stops` needs a `min`, a `max` or both");
        }
        if let Some((min, max)) = min.zip(max) {
            let travel = graph.expr(max) - graph.expr(min);
            self.not_negative(travel, owner, "travel from `min` to `max`", place);
        }
        if let Some((node, written)) = restitution.zip(stops.get("restitution")) {
            let (share, place) = (graph.expr(node), written.place);
            self.not_negative(share, owner, "restitution", place);
            self.not_negative(graph.integer(1) - share, owner, "loss `1 - restitution`", place);
            into.restitution = node;
        }
        into.limits = [min, max];
    }

    fn not_negative(
        &mut self,
        value: Expr,
        owner: &str,
        property: &'static str,
        place: Place,
    ) -> Option<Node> {
        self.bound(Bound { owner: owner.into(), property, value: value.node, strict: false }, place)
    }
}
