//! Which angles the equations know only up to whole turns.

use crate::graph::{Binary, Depends, Function, Graph, Node, NodeMap, Op, Symbol};

/// Those of `count` coordinates that reach `results` only through sines and cosines of sums in which
/// each has a whole coefficient.
pub fn periodic_coordinates(graph: &Graph, results: &[Node], count: usize) -> Vec<usize> {
    let mut is_periodic = vec![true; count];
    // The nodes that are used where a whole turn, added to them, makes a difference.
    let mut exposed = NodeMap::new();
    results.iter().for_each(|&node| exposed.insert(node, ()));
    let is_whole = |node| graph.constant(node).is_some_and(|factor| factor.fract() == 0.0);
    let cone = graph.cone(results, |node| !graph.depends(node).on(Depends::POSITION));
    for &node in cone.iter().rev() {
        let exposes = match graph.op(node) {
            Op::Symbol(Symbol::Position(i)) => {
                is_periodic[i] = !exposed.contains(node);
                false
            }
            Op::Call(Function::Sin | Function::Cos, _) => false,
            Op::Neg(_) | Op::Binary(Binary::Add | Binary::Sub, ..) => exposed.contains(node),
            Op::Binary(Binary::Mul, factor, _) if is_whole(factor) => exposed.contains(node),
            _ => true,
        };
        if exposes {
            graph.op(node).operands().into_iter().flatten().for_each(|x| exposed.insert(x, ()));
        }
    }
    (0..count).filter(|&i| is_periodic[i]).collect()
}
