//! The order in which a model's statements are understood: first all names, then all values.

use std::collections::BTreeMap;

use proc_macro2::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use syn::ext::IdentExt;

use super::scope::{Meaning, Scope, Site};
use super::size::is_linear_in_rates;
use super::uses::Uses;
use super::{Bound, Link, Load, MOST_COORDINATES, MOST_DENSE_COORDINATES, MOST_REPEATS, Model};
use crate::diagnostic::{Diagnostics, Place};
use crate::graph::{Graph, Symbol};
use crate::syntax::{self, Body, Expression, Host, LoadKind, Statement};

/// The first statement of a kind, with where it stands.
macro_rules! find {
    ($statements:expr, $kind:ident) => {
        $statements.iter().enumerate().find_map(|(index, statement)| match statement {
            Statement::$kind(value) => Some((value, Site::of(index, None))),
            _ => None,
        })
    };
}

/// Always returns a model. If there are mistakes, only its names and sizes mean anything.
pub fn lower(
    Body { statements, lost }: Body,
    host: Option<&Host>,
    diagnostics: &mut Diagnostics,
) -> Model {
    let is_set = |found: Option<(&bool, Site)>| found.is_some_and(|(value, _)| *value);
    let graph = Graph::new();
    let mut scope = Scope {
        graph: &graph,
        diagnostics,
        lost,
        host,
        names: FxHashMap::default(),
        definitions: FxHashMap::default(),
        undeclared: FxHashSet::default(),
        parameters: Vec::new(),
        unused: BTreeMap::new(),
        properties: Vec::new(),
        size: 0,
        link_names: Vec::new(),
        link_indices: FxHashMap::default(),
        lets: Vec::new(),
        let_values: FxHashMap::default(),
        bounds: Vec::new(),
        coordinates: 0,
        has_cart: find!(statements, Cart).is_some(),
        single_precision: is_set(find!(statements, SinglePrecision)),
    };
    let header = find!(statements, Struct).map(|found| found.0);
    if let (Some(header), Some(_)) = (header, host) {
        let message = "the derive stands on a struct already; remove this `struct` statement";
        scope.diagnostics.report(header.place, message);
    }
    let whole = Place::outside(host.map_or(Span::call_site(), |host| host.name.span()));

    let defaults = scope.declare_values(&statements);
    let mut placed = scope.declare_links(&statements);
    let gravity = find!(statements, Gravity);
    let implied_gravity = (gravity.is_none() && !placed.is_empty())
        .then(|| scope.imply_parameter("g", 9.81, "acceleration of gravity"));
    placed.iter_mut().for_each(|link| scope.imply_link_parameters(link));

    scope.lower_plain_lets();
    for (index, value, site) in defaults {
        let node = scope.optional(Some(value), site, Uses::Constants, "a parameter's default", 0);
        if let Some(index) = index {
            scope.parameters[index].default = graph.constant(node).unwrap_or_default();
        }
    }
    let gravity = match (gravity, implied_gravity.flatten()) {
        (Some((value, site)), _) => {
            scope.optional(Some(value), site, Uses::Parameters, "gravity", 0)
        }
        (None, index) => {
            index.map_or(graph.zero(), |index| graph.symbol(Symbol::Parameter(index))).node
        }
    };
    let pivot = ["x", "y"].map(|axis| match find!(statements, Pivot) {
        Some((fields, site)) => scope.optional(fields.get(axis), site, Uses::Time, "the pivot", 0),
        None => graph.zero().node,
    });
    let name = host.map(|host| &host.name).or(header.map(|header| &header.name));
    let name = name.map_or("Pendulum".to_owned(), |name| name.unraw().to_string());
    let period = find!(statements, Period).and_then(|(value, site)| {
        let node = scope.restricted(value, site, Uses::Parameters, "the period")?;
        let bound = Bound { owner: name.clone(), property: "period", value: node, strict: true };
        // A model may be simulated with a drive of frequency 0, so only a literal period is checked.
        if graph.constant(node).is_some() { scope.bound(bound, value.place) } else { Some(node) }
    });
    let cart = find!(statements, Cart).map(|(fields, site)| scope.cart(fields, site));
    let links = scope.lower_links(&placed);
    let (loads, all_loads_read) = scope.lower_loads(&statements);
    if scope.lost.is_empty() {
        if all_loads_read {
            scope.check_last_links(&placed, &links, &loads);
        }
        scope.check_size(&statements, &links, &loads, whole);
    }

    #[cfg(feature = "files")]
    let probe = find!(statements, Probe)
        .and_then(|(value, site)| scope.restricted(value, site, Uses::Rates, "it"));
    let warnings = scope.unused_parameters();
    let Scope { parameters, bounds, single_precision, .. } = scope;
    Model {
        name,
        parameters,
        links,
        cart,
        loads,
        gravity,
        pivot,
        period,
        #[cfg(feature = "files")]
        probe,
        bounds,
        warnings,
        zero_up: is_set(find!(statements, ZeroUp)),
        relative_angles: is_set(find!(statements, RelativeAngles)),
        single_precision,
        taylor: is_set(find!(statements, Taylor)),
        is_exported: false,
        graph,
    }
}

impl<'a> Scope<'a> {
    /// Declares `const`s, `let`s and `params`. Returns each parameter's default.
    fn declare_values(
        &mut self,
        statements: &'a [Statement],
    ) -> Vec<(Option<usize>, &'a Expression, Site)> {
        for (index, statement) in statements.iter().enumerate() {
            if let Statement::Const(word, value) = statement {
                let value = self.integer(value, Site::of(index, None));
                self.define(&word.text, word.place, Meaning::Const(value, index));
            }
        }
        let limit = format!("a model has at most {MOST_REPEATS} parameters in `params`");
        let mut defaults = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Let(word, value) => self.declare_let(word, value, index),
                Statement::Params(entries) => {
                    for (declaration, value) in entries {
                        let room = MOST_REPEATS - defaults.len();
                        for (name, i) in self.declared(declaration, index, room, &limit) {
                            let parameter = self.declare_parameter(&name, declaration.word());
                            defaults.push((parameter, value, Site::of(index, i)));
                        }
                    }
                }
                _ => {}
            }
        }
        defaults
    }

    fn declare_links(&mut self, statements: &'a [Statement]) -> Vec<super::links::Placed<'a>> {
        let (mut placed, mut root) = (Vec::new(), None);
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Root(link) => {
                    let links = std::slice::from_ref(link);
                    root = self.place_links(links, false, None, index, &mut placed);
                }
                Statement::Links(syntax::Links { links, in_series }) => {
                    self.place_links(links, *in_series, root, index, &mut placed);
                }
                _ => {}
            }
        }
        placed
    }

    /// Returns the loads, and whether none was dropped for a mistake.
    fn lower_loads(&mut self, statements: &[Statement]) -> (Vec<Load>, bool) {
        let limit = format!("a model has at most {MOST_REPEATS} loads");
        let (mut loads, mut all_read) = (Vec::new(), true);
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Load(load) if loads.len() >= MOST_REPEATS => {
                    self.diagnostics
                        .report_once(load.place, format!("this is one too many: {limit}"));
                    all_read = false;
                }
                Statement::Load(load) => loads.push(self.load(load, Site::of(index, None))),
                Statement::For(range, body) => {
                    let room = MOST_REPEATS.saturating_sub(loads.len()) / body.len().max(1);
                    let numbers = self.numbers(range, Site::of(index, None), room, &limit);
                    all_read &= numbers.is_some();
                    for i in numbers.filter(|_| !body.is_empty()).unwrap_or_default() {
                        let site = Site::of(index, Some(i));
                        loads.extend(body.iter().map(|load| self.load(load, site)));
                    }
                }
                _ => {}
            }
        }
        all_read &= loads.iter().all(Option::is_some);
        (loads.into_iter().flatten().collect(), all_read)
    }

    fn check_size(
        &mut self,
        statements: &[Statement],
        links: &[Link],
        loads: &[Load],
        whole: Place,
    ) {
        let coordinates = self.coordinates;
        if links.is_empty() {
            let example = if self.host.is_some() { "#[pendulum(root: l1)]" } else { "root: l1" };
            self.diagnostics
                .report(whole, format!("a pendulum needs at least one link, as in `{example}`"));
        } else if coordinates == 0 {
            self.diagnostics.report(whole, "every link has a prescribed `angle`, so nothing is free to move; add a link or a cart");
        } else if coordinates > MOST_COORDINATES {
            let message = format!(
                "a model has at most {MOST_COORDINATES} coordinates, but this one has {coordinates}, \
                 since each free `extension` is one too; use fewer links"
            );
            self.diagnostics.report(whole, message);
        }
        let mut written = statements.iter().flat_map(|statement| match statement {
            Statement::Load(load) => std::slice::from_ref(load),
            Statement::For(_, loads) => loads,
            _ => &[],
        });
        let Some(load) = written.find(|load| load.kind == LoadKind::Kinetic) else { return };
        let kinetic = loads.iter().filter(|load| load.kind == LoadKind::Kinetic);
        let terms: Vec<_> = kinetic.map(|load| load.value("value")).collect();
        if is_linear_in_rates(self.graph, &terms) {
            return;
        }
        if coordinates > MOST_DENSE_COORDINATES {
            let message = format!(
                "a `kinetic` term that is not linear in the rates allows at most \
                 {MOST_DENSE_COORDINATES} coordinates, but this model has {coordinates}; use fewer \
                 links, or an `inertia` or a `weight` in its place"
            );
            self.diagnostics.report(load.place, message);
        } else {
            self.count_kinetic(&terms, coordinates, load.place);
        }
    }
}
