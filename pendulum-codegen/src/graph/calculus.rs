//! Substitution, and automatic differentiation in forward and reverse mode.
//!
//! [`Import`] and [`Derivative`] remember what they have done and work on demand, so each new
//! node belongs to the step that first needs it.
//!
//! As in `CasADi`, a derivative is more nodes of the same graph. Here every node is a scalar.

use super::{Binary, Depends, Expr, Function, Graph, Node, NodeMap, Op, Symbol};

/// Copies expressions from one graph to another, replacing their symbols.
pub struct Import<'from, 'to> {
    from: &'from Graph,
    to: &'to Graph,
    copies: NodeMap<Expr<'to>>,
}

impl<'from, 'to> Import<'from, 'to> {
    pub fn new(from: &'from Graph, to: &'to Graph) -> Self {
        Self { from, to, copies: NodeMap::new() }
    }

    pub fn copy(&mut self, root: Node, replace: impl Fn(Symbol) -> Expr<'to>) -> Expr<'to> {
        if let Some(&copy) = self.copies.get(root) {
            return copy;
        }
        for node in self.from.cone(&[root], |node| self.copies.contains(node)) {
            let copy = match self.from.op(node) {
                Op::Number(number) => self.to.number(number),
                Op::Pi => self.to.pi(),
                Op::Symbol(symbol) => replace(symbol),
                Op::Neg(x) => -self.copies[x],
                Op::Binary(binary, a, b) => self.copies[a].binary(binary, self.copies[b]),
                Op::Call(function, x) => self.copies[x].call(function),
            };
            self.copies.insert(node, copy);
        }
        self.copies[root]
    }

    /// Makes `copy` stand for `node`, in all that is copied from now on.
    #[cfg(feature = "files")]
    pub fn assume(&mut self, node: Node, copy: Expr<'to>) {
        self.copies.insert(node, copy);
    }

    /// Each node copied so far, with its copy.
    pub fn copies(&self) -> impl Iterator<Item = (Node, Expr<'to>)> {
        self.copies.iter().map(|(node, &copy)| (node, copy))
    }
}

/// The derivative in one direction, by a forward sweep.
pub struct Derivative<'g> {
    /// The slope of each symbol that moves.
    seeds: Vec<(Symbol, Expr<'g>)>,
    moving: Depends,
    slopes: NodeMap<Expr<'g>>,
}

impl<'g> Derivative<'g> {
    pub fn along(mut seeds: Vec<(Symbol, Expr<'g>)>) -> Self {
        seeds.sort_by_key(|seed| seed.0);
        let moving = seeds.iter().fold(Depends::NOTHING, |all, seed| all | seed.0.depends());
        Self { seeds, moving, slopes: NodeMap::new() }
    }

    /// The partial derivative by one symbol.
    pub fn by(graph: &'g Graph, symbol: Symbol) -> Self {
        Self::along(vec![(symbol, graph.integer(1))])
    }

    pub fn of(&mut self, expr: Expr<'g>) -> Expr<'g> {
        let (graph, zero) = (expr.graph, expr.graph.zero());
        let settled = |node| self.slopes.contains(node) || !graph.depends(node).on(self.moving);
        for node in graph.cone(&[expr.node], settled) {
            let slope = if let Op::Symbol(symbol) = graph.op(node) {
                let found = self.seeds.binary_search_by_key(&symbol, |seed| seed.0);
                found.map_or(zero, |index| self.seeds[index].1)
            } else {
                let mut sum = zero;
                for (place, operand) in graph.op(node).operands().into_iter().enumerate() {
                    match operand.and_then(|operand| self.slopes.get(operand)) {
                        Some(&slope) if !slope.is_zero() => {
                            sum += graph.expr(node).partial(place) * slope;
                        }
                        _ => {}
                    }
                }
                sum
            };
            self.slopes.insert(node, slope);
        }
        self.slopes.get(expr.node).copied().unwrap_or(zero)
    }
}

/// The derivatives of `expr` by all its symbols of the given kinds, in one reverse sweep.
pub fn gradient(expr: Expr<'_>, kinds: Depends) -> Vec<(Symbol, Expr<'_>)> {
    let graph = expr.graph;
    let mut adjoints = NodeMap::new();
    adjoints.insert(expr.node, graph.integer(1));
    let mut found = Vec::new();
    for node in graph.cone(&[expr.node], |node| !graph.depends(node).on(kinds)).into_iter().rev() {
        let adjoint = adjoints[node];
        if let Op::Symbol(symbol) = graph.op(node) {
            found.push((symbol, adjoint));
        }
        for (place, operand) in graph.op(node).operands().into_iter().enumerate() {
            if let Some(operand) = operand.filter(|&operand| graph.depends(operand).on(kinds)) {
                let share = adjoint * graph.expr(node).partial(place);
                let total = adjoints.get(operand).map_or(share, |&earlier| earlier + share);
                adjoints.insert(operand, total);
            }
        }
    }
    found.sort_by_key(|entry| entry.0);
    found
}

impl Expr<'_> {
    /// The derivative of this node by its first (0) or second (1) operand.
    pub fn partial(self, place: usize) -> Self {
        let (graph, y) = (self.graph, self);
        let one = graph.integer(1);
        match self.op() {
            Op::Number(_) | Op::Pi | Op::Symbol(_) => graph.zero(),
            Op::Neg(_) => -one,
            Op::Binary(binary, a, b) => {
                let (a, b) = (graph.expr(a), graph.expr(b));
                match (binary, place) {
                    (Binary::Add, _) | (Binary::Sub, 0) => one,
                    (Binary::Sub, _) => -one,
                    (Binary::Mul | Binary::TimesOrZero, 0) => b,
                    (Binary::Mul | Binary::TimesOrZero, _) => a,
                    (Binary::Div, 0) => b.recip(),
                    (Binary::Div, _) => -y * b.recip(),
                    (Binary::Pow, 0) => b * a.pow(b - one),
                    (Binary::Pow, _) => y * a.call(Function::Ln),
                    (Binary::Atan2, 0) => b / (a.squared() + b.squared()),
                    (Binary::Atan2, _) => -a / (a.squared() + b.squared()),
                    (Binary::Max | Binary::Greater, 0) | (Binary::Min | Binary::Lesser, 1) => {
                        (one + (a - b).call(Function::Sign)).halved()
                    }
                    (Binary::Max | Binary::Greater | Binary::Min | Binary::Lesser, _) => {
                        (one - (a - b).call(Function::Sign)).halved()
                    }
                }
            }
            Op::Call(function, x) => {
                let x = graph.expr(x);
                match function {
                    Function::Sin => x.cos(),
                    Function::Cos => -x.sin(),
                    Function::Tan => one + y.squared(),
                    Function::Asin => (one - x.squared()).call(Function::Sqrt).recip(),
                    Function::Acos => -(one - x.squared()).call(Function::Sqrt).recip(),
                    Function::Atan => (one + x.squared()).recip(),
                    Function::Sinh => x.call(Function::Cosh),
                    Function::Cosh => x.call(Function::Sinh),
                    Function::Tanh => one - y.squared(),
                    Function::Exp => y,
                    Function::Ln => x.recip(),
                    Function::Sqrt => y.recip().halved(),
                    Function::Abs => x.call(Function::Sign),
                    Function::Sign => graph.zero(),
                }
            }
        }
    }
}
