//! Code sinking: moves a node out of its own step, into the one later step that uses it.
//!
//! A sweep mostly waits for its own last result, so other work in its loop costs little. That work
//! then needs no loop and no array of its own.

use crate::graph::{Graph, Node, NodeMap};

/// The serial of the step in which each of `nodes` is computed. Those of the `sweeps` stay.
pub fn homes(graph: &Graph, nodes: &[Node], results: &[Node], sweeps: &[&str]) -> NodeMap<usize> {
    // The one step that uses a node, or `None` if it has to be stored anyway.
    let mut users: NodeMap<Option<usize>> = NodeMap::new();
    results.iter().for_each(|&node| users.insert(node, None));
    let mut homes = NodeMap::new();
    for &node in nodes.iter().rev() {
        let step = graph.step_of(node);
        let home = users[node].filter(|_| !sweeps.contains(&step.stage)).unwrap_or(step.serial);
        homes.insert(node, home);
        for operand in graph.op(node).operands().into_iter().flatten() {
            let is_only_user = users.get(operand).is_none_or(|&user| user == Some(home));
            users.insert(operand, is_only_user.then_some(home));
        }
    }
    homes
}
