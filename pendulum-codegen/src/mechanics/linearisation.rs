//! The equations of motion, linearised in symbols about the zero state.

use super::formula::{Factor, Formula, Linearisation, Writer};
use super::nodes;
use crate::graph::{
    Binary, Collector, Depends, Derivative, Expr, Function, Graph, Import, Node, Number, Op,
    Symbol, Term,
};
use crate::model::Model;

/// Beyond these, a matrix does not fit on a page. The size of an entry counts its factors.
const MOST_COORDINATES: usize = 12;
const LARGEST_ENTRY: usize = 48;
/// In terms.
const BUDGET: usize = 20_000;

/// `residuals` are `M a − f`. Returns `None` unless the zero state is an equilibrium for the
/// default parameters, the residuals have derivatives there, and those are short.
pub fn derive<'g>(
    model: &Model,
    residuals: &[Expr<'g>],
    writer: &mut Writer<'g>,
) -> Option<Linearisation> {
    let (graph, n) = (residuals[0].graph, residuals.len());
    (n <= MOST_COORDINATES).then_some(())?;
    let mut all = residuals.to_vec();
    for kind in [Symbol::Acceleration, Symbol::Rate, Symbol::Position] {
        let mut by: Vec<_> = (0..n).map(|j| Derivative::by(graph, kind(j))).collect();
        for &residual in residuals {
            all.extend(by.iter_mut().map(|by| by.of(residual)));
        }
    }
    let all = at_zero(model, graph, &nodes(all))?;
    let (forces, entries) = all.split_at(n);
    forces.iter().all(|&force| vanishes_by_default(model, force)).then_some(())?;

    let mut write =
        |&expr: &Expr<'g>| writer.write(expr).filter(is_short).map(Formula::positive_first);
    let mut conditions = forces.iter().map(|&force| write(&-force)).collect::<Option<Vec<_>>>()?;
    conditions.retain(|force| !force.0.is_empty());
    let entries = entries.iter().map(write).collect::<Option<Vec<_>>>()?;
    let matrix =
        |index: usize| entries[index * n * n..][..n * n].chunks(n).map(<[_]>::to_vec).collect();
    Some(Linearisation { matrices: [0, 1, 2].map(matrix), conditions })
}

/// The values of `roots` in the zero state, or `None` if, for the default parameters, one is not
/// finite or depends on the side of a kink there.
fn at_zero<'g>(model: &Model, graph: &'g Graph, roots: &[Node]) -> Option<Vec<Expr<'g>>> {
    let state = Depends::POSITION | Depends::RATE | Depends::ACCELERATION;
    let zeroed = |symbol: Expr<'g>| if symbol.depends().on(state) { graph.zero() } else { symbol };
    let mut defaults = Import::new(graph, graph);
    let mut number =
        |node| defaults.copy(node, |symbol| zeroed(by_default(model, graph, symbol))).constant();
    // It stands for the sign of 0. In the slope of `v |v|` a factor of 0 takes it away again.
    let undecided = graph.symbol(Symbol::Term(Term::Order));
    let mut import = Import::new(graph, graph);
    for node in graph.cone(roots, |node| !graph.depends(node).on(state)) {
        let op = graph.op(node);
        let is_at_zero = op.operands()[0].is_some_and(|first| number(first) == Some(0.0));
        match op {
            Op::Call(Function::Sign, _) if is_at_zero => import.assume(node, undecided),
            Op::Call(Function::Sqrt, _) | Op::Binary(Binary::Pow, ..) if is_at_zero => return None,
            _ if number(node).is_some_and(|x| !x.is_finite()) => return None,
            _ => {}
        }
    }
    let value = |&root| import.copy(root, |symbol| zeroed(graph.symbol(symbol)));
    let values: Vec<_> = roots.iter().map(value).collect();
    values.iter().all(|value| !value.depends().on(Depends::TERM)).then_some(values)
}

fn by_default<'g>(model: &Model, graph: &'g Graph, symbol: Symbol) -> Expr<'g> {
    match symbol {
        Symbol::Parameter(index) => graph.number(Number::float(model.parameters[index].default)),
        _ => graph.symbol(symbol),
    }
}

fn vanishes_by_default(model: &Model, force: Expr) -> bool {
    let graph = force.graph;
    let numbers =
        Import::new(graph, graph).copy(force.node, |symbol| by_default(model, graph, symbol));
    [force, numbers].into_iter().any(|expr| {
        let collected = Collector::new(graph, BUDGET).collect(expr);
        collected.is_some_and(|series| series.to_expr(graph).constant() == Some(0.0))
    })
}

/// It needs no abbreviation either, since only those of the derivation are printed.
fn is_short(formula: &Formula) -> bool {
    fn is_whole(formula: &Formula) -> bool {
        formula.0.iter().flat_map(|term| &term.factors).all(|(factor, _)| match factor {
            Factor::Pi | Factor::Symbol(_) => true,
            Factor::Defined(_) => false,
            Factor::Bracket(inside) => is_whole(inside),
            Factor::Call(_, arguments) => arguments.iter().all(is_whole),
            Factor::Power(base, exponent) => is_whole(base) && is_whole(exponent),
        })
    }
    formula.size() <= LARGEST_ENTRY && is_whole(formula)
}
