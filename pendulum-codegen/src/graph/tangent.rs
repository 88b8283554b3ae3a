//! Forward mode for a whole function, in a direction that is given only when the code runs.
//!
//! The slopes are those of the runtime's dual numbers, also at kinks, and where a derivative is
//! infinite along a direction that does not move its argument.

use super::{Binary, Depends, Expr, Function, Graph, Node, NodeMap, Op, Symbol, Term};

/// The slopes of `roots` while the symbols of one `kind` move, each by its [`Term`].
pub fn tangent(graph: &Graph, roots: &[Node], kind: Depends) -> Vec<Node> {
    let (mut slopes, zero) = (NodeMap::<Expr>::new(), graph.zero());
    graph.retrace(&graph.cone(roots, |node| !graph.depends(node).on(kind)), "_slope", &mut |y| {
        let of = |node: Node| slopes.get(node).copied().unwrap_or(zero);
        let slope = match wave_of_difference(y) {
            Some(([a, b], derivative)) => derivative * (of(a) - of(b)),
            None => slope(y, y.op().operands().map(|operand| operand.map_or(zero, of))),
        };
        slopes.insert(y.node, slope);
        slope
    });
    roots.iter().map(|&root| slopes.get(root).unwrap_or(&zero).node).collect()
}

/// If `y` is the sine or the cosine of `a − b`, written out: those two, and its derivative by their
/// difference. That takes two operations where the product rule takes eleven.
fn wave_of_difference(y: Expr<'_>) -> Option<([Node; 2], Expr<'_>)> {
    use Function::{Cos, Sin};
    let graph = y.graph;
    let Op::Binary(sign @ (Binary::Add | Binary::Sub), first, second) = y.op() else { return None };
    // The arguments of a product of these two functions.
    let arguments = |product, functions| {
        let Op::Binary(Binary::Mul, a, b) = graph.op(product) else { return None };
        let (Op::Call(f, a), Op::Call(g, b)) = (graph.op(a), graph.op(b)) else { return None };
        [([f, g], [a, b]), ([g, f], [b, a])]
            .into_iter()
            .find(|order| order.0 == functions)
            .map(|order| order.1)
    };
    let functions =
        if sign == Binary::Add { [[Cos, Cos], [Sin, Sin]] } else { [[Sin, Cos], [Cos, Sin]] };
    let (angles, others) = (arguments(first, functions[0])?, arguments(second, functions[1])?);
    let [a, b] = angles.map(|angle| graph.expr(angle));
    if sign == Binary::Sub {
        return (others == angles).then(|| (angles, a.cos() * b.cos() + a.sin() * b.sin()));
    }
    let is_same = others == angles || others == [b.node, a.node];
    is_same.then(|| (angles, -(a.sin() * b.cos() - a.cos() * b.sin())))
}

/// The slope of `y`, given those of its operands.
fn slope<'g>(y: Expr<'g>, slopes: [Expr<'g>; 2]) -> Expr<'g> {
    use Binary::{Atan2, Greater, Lesser, Max, Min, Pow};
    use Function::{Acos, Asin, Ln, Sqrt};
    let graph = y.graph;
    let chained = |term: &dyn Fn(usize) -> Expr<'g>| {
        graph.sum((0..2).filter(|&place| !slopes[place].is_zero()).map(term))
    };
    match y.op() {
        Op::Symbol(Symbol::Position(i)) => graph.symbol(Symbol::Term(Term::Position(i))),
        Op::Symbol(Symbol::Rate(i)) => graph.symbol(Symbol::Term(Term::Rate(i))),
        Op::Symbol(Symbol::Parameter(i)) => graph.symbol(Symbol::Term(Term::Parameter(i))),
        // The operand that is passed over may be NaN. At a tie the slopes are averaged.
        Op::Binary(Min | Max | Lesser | Greater, a, b) => {
            let is_taken = [a, b].map(|x| {
                let differs = (y - graph.expr(x)).call(Function::Sign).call(Function::Abs);
                (graph.integer(1) - differs).binary(Max, graph.zero())
            });
            let share = (is_taken[0] + is_taken[1]).recip();
            share * chained(&|place| slopes[place].times_or_zero(is_taken[place]))
        }
        Op::Binary(Pow, base, _) => chained(&|place| {
            // 0^x is 0 for every positive x, although ln 0 is infinite.
            let by_exponent = || graph.expr(base).call(Ln).times_or_zero(y);
            (if place == 0 { y.partial(0) } else { by_exponent() }).times_or_zero(slopes[place])
        }),
        Op::Binary(Atan2, ..) | Op::Call(Acos | Asin | Ln | Sqrt, _) => {
            chained(&|place| y.partial(place).times_or_zero(slopes[place]))
        }
        Op::Binary(Binary::Mul, a, b) if a == b => (graph.expr(a) + graph.expr(a)) * slopes[0],
        _ => chained(&|place| y.partial(place) * slopes[place]),
    }
}

impl Expr<'_> {
    fn times_or_zero(self, factor: Self) -> Self {
        self.binary(Binary::TimesOrZero, factor)
    }
}
