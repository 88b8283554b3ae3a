//! Taylor-mode automatic differentiation: recurrences for the coefficients of the accelerations.
//!
//! Any route to the accelerations can be expanded as it stands. The inverse dynamics usually needs
//! far fewer products of series.

mod expander;
mod inverse;
mod linear;

use self::expander::Expander;
use super::lagrange::ClosedForm;
use super::loads::Action;
use super::piece::Piece;
use super::routes::{self, Route};
use super::tree::{Purpose, Tree};
use super::wrenches::Wrenches;
use crate::graph::{Depends, Glossary, Graph, Node};
use crate::model::Model;

pub struct Taylor {
    pub graph: Graph,
    pub recurrence: Recurrence,
}

pub struct Recurrence {
    pub glossary: &'static Glossary,
    /// What the runtime integrates twice, as it does the coordinates, and after them.
    pub companions: Vec<Companion>,
    /// Order 0 of the accelerations, first of the coordinates and then of the companions.
    pub start: Vec<Node>,
    /// Their order `k`, in terms of order 0 and of [`Term`](crate::graph::Term)s.
    pub accelerations: Vec<Node>,
    /// Order `k` of the two series behind each history.
    pub products: Vec<[Node; 2]>,
}

/// A function of the state, with the names of its order `k` and of that of its rate.
pub struct Companion {
    pub value: Node,
    pub rate: Node,
    pub names: [String; 2],
}

pub fn derive(
    model: &Model,
    piece: Option<&Piece>,
    steps: &[Vec<Action>],
    closed_form: Option<&ClosedForm>,
) -> Taylor {
    let graph = Graph::new();
    let [direct, shared] =
        [Purpose::Series, Purpose::Values].map(|purpose| Tree::new(&graph, model, piece, purpose));
    let wrenches = Wrenches::gather(&direct, steps, |action| action.forces(&direct));
    let mut recurrences = vec![inverse::recurrence(&shared, &wrenches)];
    let routes = routes::all(&direct, &wrenches, closed_form).candidates.into_iter();
    let safe = routes.filter(|route| route.margin.is_none());
    recurrences.extend(safe.map(|route| expanded(&graph, route)));
    drop((direct, shared));
    // The products take most of the time, and all of the workspace.
    let cost = |recurrence: &Recurrence| {
        let is_known = |node| !graph.depends(node).on(Depends::TERM);
        (recurrence.products.len(), graph.cone(&recurrence.accelerations, is_known).len())
    };
    let cheapest = recurrences.into_iter().min_by_key(cost);
    let mut recurrence = cheapest.expect("the inverse dynamics always serves");
    recurrence.shorten(&graph);
    Taylor { graph, recurrence }
}

impl Recurrence {
    fn shorten(&mut self, graph: &Graph) {
        graph.enter(self.glossary);
        let mut results = [&self.accelerations, self.products.as_flattened()].concat();
        linear::gather(graph, &mut results);
        let (accelerations, products) = results.split_at(self.accelerations.len());
        self.accelerations.copy_from_slice(accelerations);
        self.products.as_flattened_mut().copy_from_slice(products);
    }
}

fn expanded(graph: &Graph, route: Route) -> Recurrence {
    let (glossary, mut expander) = (route.method.glossary(), Expander::new(graph));
    graph.enter(glossary);
    expander.expand(&route.accelerations);
    Recurrence {
        glossary,
        companions: Vec::new(),
        accelerations: route.accelerations.iter().map(|&node| expander.of(node).node).collect(),
        start: route.accelerations,
        products: expander.products(),
    }
}
