//! Order `k` of any expression, from order `k` of its symbols.
//!
//! Coefficient `k` of a product is `a₀ bₖ + aₖ b₀ + Σ aⱼ bₖ₋ⱼ`, with `0 < j < k`. The sum needs
//! only earlier orders, so the runtime forms it for all products at once, in SIMD lanes, and
//! hands it back as that product's *history*. What is left is the same short program for every
//! order. Quotients and functions reduce to such products too.
//!
//! Source: the manual of `TaylorSeries.jl`, after Tucker, Validated Numerics. That has a recurrence
//! for each function. Here one chain rule serves them all, and the histories are split off.

use std::collections::BTreeMap;

use crate::graph::{Binary, Depends, Expr, Graph, Node, NodeMap, Op, Symbol, Term};

/// What order `j` of a product's first series is multiplied by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    One,
    Order,
    /// `1/(j + 1)`.
    Integral,
}

pub struct Expander<'g> {
    graph: &'g Graph,
    coefficients: NodeMap<Expr<'g>>,
    /// Order 0 of the nodes that hold an acceleration. Any other node is its own.
    values: NodeMap<Expr<'g>>,
    products: Vec<(Weight, [Node; 2])>,
    /// Where each is among those.
    places: BTreeMap<(Weight, [Node; 2]), usize>,
}

impl<'g> Expander<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        let (coefficients, values) = (NodeMap::new(), NodeMap::new());
        Self { graph, coefficients, values, products: Vec::new(), places: BTreeMap::new() }
    }

    /// Finds order `k` of the `roots`, which hold no acceleration.
    pub fn expand(&mut self, roots: &[Node]) {
        let graph = self.graph;
        let is_settled = |node| self.coefficients.contains(node) || graph.depends(node).is_fixed();
        self.revise(&graph.cone(roots, is_settled), "_k", |_, _| None);
    }

    /// Finds order `k` of these `nodes` anew. It is `given` for the accelerations.
    pub fn revise(
        &mut self,
        nodes: &[Node],
        ending: &str,
        given: impl Fn(&mut Self, Expr<'g>) -> Option<Expr<'g>>,
    ) {
        self.graph.retrace(nodes, ending, &mut |y| {
            let coefficient = given(self, y).unwrap_or_else(|| self.coefficient(y));
            self.coefficients.insert(y.node, coefficient);
            coefficient
        });
    }

    /// Makes `coefficient` stand for order `k` of `y`.
    pub fn assume(&mut self, y: Expr<'g>, coefficient: Expr<'g>) {
        match y.op() {
            Op::Neg(magnitude) => self.coefficients.insert(magnitude, -coefficient),
            _ => self.coefficients.insert(y.node, coefficient),
        }
    }

    /// Finds order 0 of these `nodes`, from that of each acceleration by its index.
    pub fn evaluate(&mut self, nodes: &[Node], acceleration: impl Fn(&Self, usize) -> Expr<'g>) {
        self.graph.retrace(nodes, "", &mut |y| {
            let value = match y.op() {
                Op::Symbol(Symbol::Acceleration(i)) => acceleration(self, i),
                Op::Neg(x) => -self.value(x),
                Op::Binary(binary, a, b) => self.value(a).binary(binary, self.value(b)),
                Op::Call(function, x) => self.value(x).call(function),
                Op::Symbol(_) | Op::Number(_) | Op::Pi => y,
            };
            self.values.insert(y.node, value);
            value
        });
    }

    /// Order `k` of the two series behind each history.
    pub fn products(mut self) -> Vec<[Node; 2]> {
        // A function's history needs the series of its derivative, which may hold further functions.
        let mut known = 0;
        while known < self.products.len() {
            let wanted: Vec<_> = self.products[known..].iter().map(|entry| entry.1[1]).collect();
            known = self.products.len();
            self.expand(&wanted);
        }
        let product = |&(weight, [left, right]): &(Weight, [Node; 2])| {
            [self.weighted(weight, left).node, self.of(right).node]
        };
        self.products.iter().map(product).collect()
    }

    /// Order `k`.
    pub fn of(&self, node: Node) -> Expr<'g> {
        self.coefficients.get(node).copied().unwrap_or(self.graph.zero())
    }

    /// Order 0.
    pub fn value(&self, node: Node) -> Expr<'g> {
        self.values.get(node).copied().unwrap_or(self.graph.expr(node))
    }

    pub fn term(&self, term: Term) -> Expr<'g> {
        self.graph.symbol(Symbol::Term(term))
    }

    fn weighted(&self, weight: Weight, node: Node) -> Expr<'g> {
        match weight {
            Weight::One => self.of(node),
            Weight::Order => self.term(Term::Order) * self.of(node),
            Weight::Integral => self.term(Term::InverseNextOrder) * self.of(node),
        }
    }

    /// A fixed factor, and the node whose series it scales to that of `node`, beyond order 0.
    fn shape(&self, node: Node) -> (Expr<'g>, Node) {
        let graph = self.graph;
        let (one, is_fixed) = (graph.integer(1), |node| graph.depends(node).is_fixed());
        let (factor, inner) = match graph.op(node) {
            Op::Neg(x) => (-one, x),
            Op::Binary(Binary::Add, c, x) if is_fixed(c) => (one, x),
            Op::Binary(Binary::Sub, c, x) if is_fixed(c) => (-one, x),
            Op::Binary(Binary::Add | Binary::Sub, x, c) if is_fixed(c) => (one, x),
            Op::Binary(Binary::Mul, c, x) if is_fixed(c) => (graph.expr(c), x),
            Op::Binary(Binary::Mul, x, c) if is_fixed(c) => (graph.expr(c), x),
            _ => return (one, node),
        };
        let (more, shape) = self.shape(inner);
        (factor * more, shape)
    }

    /// `Σ weightⱼ leftⱼ rightₖ₋ⱼ`, for `0 < j < k`.
    ///
    /// Fixed factors stay outside the sum, so that series which differ by no more are kept once.
    pub fn history(&mut self, weight: Weight, left: Node, right: Node) -> Expr<'g> {
        let graph = self.graph;
        let is_still = self.of(left).is_zero() && !graph.depends(left).on(Depends::ACCELERATION);
        if is_still || graph.depends(right).is_fixed() {
            return graph.zero();
        }
        let [(a, left), (b, right)] = [left, right].map(|node| self.shape(node));
        let is_swapped = weight == Weight::One && right < left;
        let key = (weight, if is_swapped { [right, left] } else { [left, right] });
        let index = *self.places.entry(key).or_insert_with(|| {
            self.products.push((weight, [left, right]));
            self.products.len() - 1
        });
        a * b * self.term(Term::History(index))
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
                let (history, a0, b0) =
                    (self.history(Weight::One, a, b), self.value(a), self.value(b));
                if a == b {
                    history + (a0 + a0) * self.of(a)
                } else {
                    history + b0 * self.of(a) + a0 * self.of(b)
                }
            }
            // From y b = a.
            Op::Binary(Binary::Div, a, b) => {
                (self.of(a)
                    - self.history(Weight::One, b, y.node)
                    - self.value(y.node) * self.of(b))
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
        let history = self.history(Weight::Order, x, g.node);
        g * self.of(x) + self.term(Term::InverseOrder) * history
    }
}
