//! Shortens a recurrence, which is linear in order `k` with factors of order 0.
//!
//! Those factors are multiplied out once for the whole series, and like terms are gathered. A sum
//! that serves twice stays as it is, so no order takes more operations than before.

use crate::graph::{Binary, Depends, Expr, Graph, Node, NodeMap, Op};

/// A longer sum is added up in two halves, which do not wait for each other.
const LONGEST_CHAIN: usize = 4;

/// `Σ factor · term`, where only the terms are of order `k`.
#[derive(Clone)]
struct Sum<'g>(Vec<(Node, Expr<'g>)>);

impl<'g> Sum<'g> {
    fn of(term: Expr<'g>) -> Self {
        Self(vec![(term.node, term.graph.integer(1))])
    }

    fn times(mut self, factor: Expr<'g>) -> Self {
        self.0.iter_mut().for_each(|entry| entry.1 = entry.1 * factor);
        self
    }

    fn plus(mut self, other: Self) -> Self {
        for (term, factor) in other.0 {
            match self.0.iter_mut().find(|entry| entry.0 == term) {
                Some(entry) => entry.1 += factor,
                None => self.0.push((term, factor)),
            }
        }
        self
    }

    /// The terms that are known first come first.
    fn total(mut self, graph: &'g Graph) -> Expr<'g> {
        self.0.sort_by_key(|&(term, factor)| match graph.op(term) {
            Op::Symbol(_) => (factor.constant().is_none(), None),
            _ => (true, Some(term)),
        });
        let chains = if self.0.len() > LONGEST_CHAIN { 2 } else { 1 };
        let chain = |first: usize| {
            let terms = self.0.iter().skip(first).step_by(chains);
            graph.sum(terms.map(|&(term, factor)| factor * graph.expr(term)))
        };
        graph.sum((0..chains).map(chain))
    }
}

/// Replaces each of the `results` by one of equal value.
pub fn gather(graph: &Graph, results: &mut [Node]) {
    let is_factor = |node| !graph.depends(node).on(Depends::TERM);
    let nodes = graph.cone(results, is_factor);
    let mut is_shared = NodeMap::new();
    let operands = nodes.iter().flat_map(|&node| graph.op(node).operands()).flatten();
    operands.for_each(|node| is_shared.insert(node, is_shared.contains(node)));
    results.iter().for_each(|&node| is_shared.insert(node, true));

    let (mut sums, mut totals) = (NodeMap::<Sum>::new(), NodeMap::new());
    let minus_one = graph.integer(-1);
    graph.retrace(&nodes, "", &mut |y| {
        let of = |node| sums[node].clone();
        let whole = |node| if is_factor(node) { graph.expr(node) } else { of(node).total(graph) };
        let sum = match y.op() {
            Op::Neg(x) => of(x).times(minus_one),
            Op::Binary(Binary::Mul, c, x) if is_factor(c) => of(x).times(graph.expr(c)),
            Op::Binary(Binary::Mul, x, c) if is_factor(c) => of(x).times(graph.expr(c)),
            Op::Binary(Binary::Div, x, c) if is_factor(c) => of(x).times(graph.expr(c).recip()),
            Op::Binary(binary, a, b) if is_factor(a) || is_factor(b) => {
                Sum::of(whole(a).binary(binary, whole(b)))
            }
            Op::Binary(Binary::Add, a, b) => of(a).plus(of(b)),
            Op::Binary(Binary::Sub, a, b) => of(a).plus(of(b).times(minus_one)),
            Op::Binary(binary, a, b) => Sum::of(whole(a).binary(binary, whole(b))),
            _ => Sum::of(y),
        };
        if !is_shared[y.node] {
            sums.insert(y.node, sum);
            return y;
        }
        let total = sum.clone().total(graph);
        totals.insert(y.node, total.node);
        sums.insert(y.node, if sum.0.len() > 1 { Sum::of(total) } else { sum });
        total
    });
    results.iter_mut().for_each(|node| *node = totals.get(*node).copied().unwrap_or(*node));
}
