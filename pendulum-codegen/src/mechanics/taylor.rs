//! Taylor-mode automatic differentiation: recurrences for the coefficients of the accelerations.
//!
//! Coefficient `k` of a product is `a₀ bₖ + aₖ b₀ + Σ aⱼ bₖ₋ⱼ`, with `0 < j < k`. The sum needs
//! only earlier orders, so the runtime forms it for all products at once, in SIMD lanes, and
//! hands it back as that product's *history*. What is left is the same short program for every
//! order. Quotients and functions reduce to such products too.
//!
//! Source: the manual of `TaylorSeries.jl`, after Tucker, Validated Numerics. That has a recurrence
//! for each function. Here one chain rule serves them all, and the histories are split off.

use super::lagrange::ClosedForm;
use super::loads::Action;
use super::piece::Piece;
use super::routes::{self, Route};
use super::tree::{Purpose, Tree};
use super::wrenches::Wrenches;
use crate::graph::{Binary, Expr, Graph, Node, NodeMap, Op, Symbol, Term};
use crate::model::Model;

pub struct Taylor {
    pub graph: Graph,
    /// One for each route.
    pub recurrences: Vec<Recurrence>,
}

pub struct Recurrence {
    /// Order 0.
    pub route: Route,
    /// Order `k` of the accelerations, in terms of order 0 and of [`Term`]s.
    pub accelerations: Vec<Node>,
    /// Order `k` of the two series behind each history.
    pub products: Vec<[Node; 2]>,
}

pub fn derive(
    model: &Model,
    piece: Option<&Piece>,
    steps: &[Vec<Action>],
    closed_form: Option<&ClosedForm>,
) -> Taylor {
    let graph = Graph::new();
    let tree = Tree::new(&graph, model, piece, Purpose::Series);
    let wrenches = Wrenches::gather(&tree, steps, |action| action.forces(&tree));
    let routes = routes::all(&tree, &wrenches, closed_form).candidates;
    let recurrences = routes.into_iter().map(|route| recurrence(&graph, route)).collect();
    drop(tree);
    Taylor { graph, recurrences }
}

fn recurrence(graph: &Graph, route: Route) -> Recurrence {
    graph.enter(route.method.glossary());
    let mut expander = Expander { graph, coefficients: NodeMap::new(), products: Vec::new() };
    // A function's history needs the series of its derivative, which may hold further functions.
    let mut wanted = route.accelerations.clone();
    while !wanted.is_empty() {
        let known = expander.products.len();
        expander.expand(&wanted);
        wanted = expander.products[known..].iter().map(|product| product.1).collect();
    }
    let accelerations = route.accelerations.iter().map(|&node| expander.of(node).node).collect();
    let product = |&(left, right): &(Expr, Node)| [left.node, expander.of(right).node];
    let products = expander.products.iter().map(product).collect();
    Recurrence { route, accelerations, products }
}

struct Expander<'g> {
    graph: &'g Graph,
    coefficients: NodeMap<Expr<'g>>,
    /// The first series' coefficient, and the node whose series is the second.
    products: Vec<(Expr<'g>, Node)>,
}

impl<'g> Expander<'g> {
    fn expand(&mut self, roots: &[Node]) {
        let graph = self.graph;
        let is_settled = |node| self.coefficients.contains(node) || graph.depends(node).is_fixed();
        graph.retrace(&graph.cone(roots, is_settled), "_k", &mut |y| {
            let coefficient = self.coefficient(y);
            self.coefficients.insert(y.node, coefficient);
            coefficient
        });
    }

    fn of(&self, node: Node) -> Expr<'g> {
        self.coefficients.get(node).copied().unwrap_or(self.graph.zero())
    }

    fn term(&self, term: Term) -> Expr<'g> {
        self.graph.symbol(Symbol::Term(term))
    }

    fn history(&mut self, left: Expr<'g>, right: Node) -> Expr<'g> {
        if left.is_zero() || self.graph.depends(right).is_fixed() {
            return self.graph.zero();
        }
        self.products.push((left, right));
        self.term(Term::History(self.products.len() - 1))
    }

    fn coefficient(&mut self, y: Expr<'g>) -> Expr<'g> {
        let graph = self.graph;
        match y.op() {
            Op::Symbol(Symbol::Position(i)) => self.term(Term::Position(i)),
            Op::Symbol(Symbol::Rate(i)) => self.term(Term::Rate(i)),
            Op::Symbol(_) => self.term(Term::Time),
            Op::Number(_) | Op::Pi => graph.zero(),
            Op::Neg(x) => -self.of(x),
            Op::Binary(binary @ (Binary::Add | Binary::Sub), a, b) => {
                self.of(a).binary(binary, self.of(b))
            }
            Op::Binary(Binary::Mul, a, b) => {
                let (history, a0, b0) = (self.history(self.of(a), b), graph.expr(a), graph.expr(b));
                if a == b {
                    history + (a0 + a0) * self.of(a)
                } else {
                    history + b0 * self.of(a) + a0 * self.of(b)
                }
            }
            // From y b = a.
            Op::Binary(Binary::Div, a, b) => {
                (self.of(a) - self.history(self.of(b), y.node) - y * self.of(b))
                    * graph.expr(b).recip()
            }
            // This form of the derivative holds no new power, whose series would need yet another.
            Op::Binary(Binary::Pow, a, b) => {
                self.chain_rule(a, graph.expr(b) * y / graph.expr(a))
                    + self.chain_rule(b, y.partial(1))
            }
            Op::Binary(_, a, b) => {
                self.chain_rule(a, y.partial(0)) + self.chain_rule(b, y.partial(1))
            }
            Op::Call(_, x) => self.chain_rule(x, y.partial(0)),
        }
    }

    /// From `y′ = g x′`: `yₖ = g₀ xₖ + (Σ j xⱼ gₖ₋ⱼ) / k`.
    fn chain_rule(&mut self, x: Node, g: Expr<'g>) -> Expr<'g> {
        if let Op::Neg(magnitude) = g.op() {
            return -self.chain_rule(x, self.graph.expr(magnitude));
        }
        let history = self.history(self.term(Term::Order) * self.of(x), g.node);
        g * self.of(x) + self.term(Term::InverseOrder) * history
    }
}
