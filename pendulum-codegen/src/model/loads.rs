//! Loads and springs.

use super::scope::{Scope, Site, function_names};
use super::uses::Uses;
use super::{Bound, Load, Spring};
use crate::diagnostic::closest;
use crate::graph::Node;
use crate::syntax::{self, Expression, FieldKind, Fields, Form};

impl Scope<'_> {
    /// The field `spring` of `owner`, if it is there.
    pub fn spring(&mut self, fields: &Fields, site: Site, owner: &str) -> Option<Spring> {
        let value = fields.get("spring")?;
        let laws = ["cubic", "hard", "soft"];
        let coefficient =
            |scope: &mut Self, value| scope.restricted(value, site, Uses::Rates, "a spring");
        let (law, word, arguments) = match &value.form {
            Form::Call(word, arguments)
                if closest(&word.text, laws).is_some()
                    && !function_names().contains(&word.text.as_str()) =>
            {
                (closest(&word.text, laws)?, word, arguments)
            }
            _ => return Some(Spring::Linear(coefficient(self, value)?)),
        };
        if law != word.text {
            let message = format!("no spring law is called `{}`; did you mean `{law}`?", word.text);
            self.diagnostics.report(word.place, message);
        }
        let nodes: Vec<_> = arguments.iter().map(|argument| coefficient(self, argument)).collect();
        let [stiffness, second] = nodes[..] else {
            let form = if law == "cubic" { "c, d" } else { "c, a" };
            let message = format!("`{law}({form})` takes two arguments, but has {}", nodes.len());
            return self.fail(word.place, message);
        };
        if law == "cubic" {
            return Some(Spring::Cubic(stiffness?, second?));
        }
        let (owner, property) = (owner.to_owned(), "spring's scale `a`");
        let bound = Bound { owner, property, value: second?, strict: true };
        let scale = self.bound(bound, arguments[1].place)?;
        Some(if law == "hard" { Spring::Hard } else { Spring::Soft }(stiffness?, scale))
    }

    /// The value of a field that is `default` when it is left out, or has a mistake.
    pub fn optional(
        &mut self,
        value: Option<&Expression>,
        site: Site,
        allowed: Uses,
        what: &str,
        default: i64,
    ) -> Node {
        value
            .and_then(|value| self.restricted(value, site, allowed, what))
            .unwrap_or(self.graph.integer(default).node)
    }

    pub fn load(&mut self, load: &syntax::Load, site: Site) -> Option<Load> {
        let (what, fields) = load.kind.describe();
        let (mut link, mut spring, mut values, mut owner) =
            (Some(0), None, Vec::new(), String::new());
        for &(key, kind) in fields {
            let value = load.fields.get(key);
            match kind {
                FieldKind::Link => {
                    link = self.target(load, what, site);
                    owner = link.map_or("?".to_owned(), |link| self.link_names[link].clone());
                }
                FieldKind::Spring => spring = self.spring(&load.fields, site, &owner),
                FieldKind::Mass => {
                    let mass = value.map(|mass| self.inertial(mass, site, &owner, "weight's mass"));
                    let [missing, mistaken] = [0, 1].map(|mass| self.graph.integer(mass).node);
                    values.push((key, mass.map_or(missing, |mass| mass.unwrap_or(mistaken))));
                }
                FieldKind::Coefficient(default) => {
                    values.push((key, self.optional(value, site, Uses::Rates, what, default)));
                }
                FieldKind::Potential => {
                    values.push((key, self.optional(value, site, Uses::Positions, what, 0)));
                }
            }
        }
        Some(Load { kind: load.kind, link: link?, spring, values })
    }

    fn target(&mut self, load: &syntax::Load, what: &str, site: Site) -> Option<usize> {
        let example = self.link_names.last().map_or("l1", String::as_str);
        let place = match load.fields.get("on") {
            Some(Expression { form: Form::Name(name), .. }) => {
                return self.link(name, site, &format!("{what} acts on"));
            }
            Some(Expression { form: Form::Invalid, .. }) => return None,
            Some(other) => other.place,
            None if !self.lost.is_empty() => return None,
            None => load.place,
        };
        let need = "the name of the link that it acts on";
        self.fail(place, format!("{what} needs {need}, as in `on: {example}`"))
    }
}
