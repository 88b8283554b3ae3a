//! The ways to solve `M a = f` that apply to a model.

use super::lagrange::ClosedForm;
use super::tree::Tree;
use super::wrenches::Wrenches;
use super::{articulated, dense, glossary, newton_euler, nodes, response, rod_forces, tension};
use crate::graph::{Glossary, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Factorisation,
    Tensions,
    RodForces,
    Articulated,
    /// The only one that can hold a joint.
    Holding,
}

impl Method {
    pub fn glossary(self) -> &'static Glossary {
        match self {
            Self::Factorisation => &glossary::FACTORISATION,
            Self::Tensions => &glossary::TENSIONS,
            Self::RodForces => &glossary::ROD_FORCES,
            Self::Articulated => &glossary::ARTICULATED,
            Self::Holding => &glossary::HOLDING,
        }
    }

    /// The stages whose loops should take in the work of the others, if it was made for that.
    pub fn sweeps(self) -> Option<&'static [&'static str]> {
        (self == Self::RodForces).then_some(rod_forces::SWEEPS)
    }
}

pub struct Route {
    pub method: Method,
    pub accelerations: Vec<Node>,
    /// Depends on the parameters alone. Unless it is positive, another route must take over.
    pub margin: Option<Node>,
}

pub struct Routes {
    /// At least one has no margin.
    pub candidates: Vec<Route>,
    /// Each coordinate's pivot, as a share of its entry on the diagonal of the mass matrix.
    pub pivots: Vec<Node>,
    pub source_of_pivots: Method,
}

pub fn all<'g>(tree: &Tree<'g>, loads: &Wrenches<'g>, closed_form: Option<&ClosedForm>) -> Routes {
    let route =
        |method, accelerations| Route { method, accelerations: nodes(accelerations), margin: None };
    let (mut candidates, mut pivots) = (Vec::new(), None);
    let is_recursive = !loads.resist_acceleration();
    let enter = |method: Method| tree.graph.enter(method.glossary());
    if is_recursive {
        let guarded = |method, tension::Solution { accelerations, margin }| Route {
            margin: margin.constant().is_none().then_some(margin.node),
            ..route(method, accelerations)
        };
        enter(Method::Tensions);
        candidates.extend(tension::solve(tree, loads).map(|it| guarded(Method::Tensions, it)));
        enter(Method::Articulated);
        let solution = articulated::solve(tree, loads);
        candidates.push(route(Method::Articulated, solution.accelerations));
        pivots = Some(solution.pivots);
        // Its steps take both ends at once. A sweep that took nodes from them would roll badly.
        enter(Method::RodForces);
        candidates.extend(rod_forces::solve(tree, loads).map(|it| guarded(Method::RodForces, it)));
    }
    enter(Method::Factorisation);
    let equations = match closed_form {
        Some(form) => {
            let mut realiser = dense::ClosedFormImport::new(tree, form);
            Some((realiser.mass(), realiser.forcing()))
        }
        None if is_recursive => None,
        None => Some(dense::split(tree, &newton_euler::inverse_dynamics(tree, loads).generalised)),
    };
    if let Some((mass, forcing)) = equations {
        let solution = dense::solve(tree, &mass, forcing);
        candidates.push(route(Method::Factorisation, solution.accelerations));
        pivots.get_or_insert(solution.pivots);
    }
    if tree.can_hold() {
        let graph = tree.graph;
        enter(Method::Holding);
        graph.step("freedom");
        let all_free = tree.freedoms().into_iter().fold(graph.integer(1), |all, free| all * free);
        for Route { margin, .. } in &mut candidates {
            *margin = Some(margin.map_or(all_free, |margin| all_free * graph.expr(margin)).node);
        }
        candidates.push(route(Method::Holding, response::accelerations(tree, loads)));
    }
    let source_of_pivots = if is_recursive { Method::Articulated } else { Method::Factorisation };
    Routes { candidates, pivots: nodes(pivots.unwrap_or_default()), source_of_pivots }
}
