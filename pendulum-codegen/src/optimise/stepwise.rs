//! Schedules a large program as one block for each step, ready to be rolled into loops.
//!
//! Steps talk to each other through arrays: one for each quantity of a stage, with an entry for
//! each of its steps. Steps that do the same to different links then differ only in their indices.

use rustc_hash::FxHashMap;

use super::naming::quantity;
use super::plan::Plan;
use super::sink;
use crate::graph::{Node, NodeMap};
use crate::module::program::{Array, Index, Program, Results, Statement, Value};

/// A longer step is cut up, so that no block is huge.
const LONGEST_STEP: usize = 200;

/// If there are `sweeps`, other work sinks into those stages. The pairs of arrays are those in which
/// a sweep keeps one quantity twice in a step.
pub fn schedule(
    mut plan: Plan,
    results: &[Node],
    sweeps: Option<&[&str]>,
) -> (Program, Vec<[usize; 2]>) {
    let (early, angles, mut late) = (
        std::mem::take(&mut plan.early),
        std::mem::take(&mut plan.angles),
        std::mem::take(&mut plan.late),
    );
    let graph = plan.graph;
    let mut homes = NodeMap::new();
    if let Some(sweeps) = sweeps {
        homes = sink::homes(graph, &late, results, sweeps);
        late.sort_by_key(|&node| homes[node]);
    }
    let home = |node| homes.get(node).copied().unwrap_or_else(|| graph.step_of(node).serial);
    let steps = |nodes| -> Vec<&[Node]> {
        let whole = <[Node]>::chunk_by(nodes, |&a, &b| home(a) == home(b));
        whole.flat_map(|step| step.chunks(LONGEST_STEP)).collect()
    };
    let (early, late) = (steps(&early), steps(&late));
    let mut writer = Writer {
        plan,
        program: Program::default(),
        stored: NodeMap::new(),
        sinks: FxHashMap::default(),
        columns: FxHashMap::default(),
        locals: FxHashMap::default(),
        rows: FxHashMap::default(),
    };

    let result = writer.sink("result", results);
    let angle_nodes: Vec<Node> = angles.iter().map(|angle| angle.0).collect();
    let angle_array = (!angles.is_empty()).then(|| writer.sink("angle", &angle_nodes));
    early.into_iter().for_each(|step| writer.step(step));
    if let Some(angle_array) = angle_array {
        writer.copy_rest(angle_array, &angle_nodes);
        let [sines, cosines] =
            ["sin", "cos"].map(|name| writer.array(name.to_owned(), angles.len()));
        for (index, (_, pair)) in angles.iter().enumerate() {
            for (node, array) in pair.iter().zip([sines, cosines]) {
                node.iter().for_each(|&node| {
                    writer.stored.insert(node, Value::Entry(array, Index::Fixed(index)));
                });
            }
        }
        writer.program.statements.push(Statement::SinCosArrays {
            angles: angle_array,
            sines,
            cosines,
        });
    }
    late.into_iter().for_each(|step| writer.step(step));
    writer.copy_rest(result, results);
    let twins = writer.twins(sweeps.unwrap_or_default());
    (Program { result: Results::Array(result), ..writer.program }, twins)
}

struct Writer<'a> {
    plan: Plan<'a>,
    program: Program,
    /// Where each finished node can be read from.
    stored: NodeMap<Value>,
    /// The entries of the result and of the angles that still wait for each node.
    sinks: FxHashMap<Node, Vec<(usize, usize)>>,
    /// The array of each stage's quantity.
    columns: FxHashMap<(&'static str, String), usize>,
    locals: FxHashMap<String, usize>,
    /// The number of steps so far in each stage.
    rows: FxHashMap<&'static str, usize>,
}

impl Writer<'_> {
    fn array(&mut self, name: String, length: usize) -> usize {
        self.program.arrays.push(Array { name, length });
        self.program.arrays.len() - 1
    }

    fn sink(&mut self, name: &str, nodes: &[Node]) -> usize {
        let array = self.array(name.to_owned(), nodes.len());
        nodes
            .iter()
            .enumerate()
            .for_each(|(index, &node)| self.sinks.entry(node).or_default().push((array, index)));
        array
    }

    /// Fills the entries of a sink that no step has computed, such as plain inputs.
    fn copy_rest(&mut self, array: usize, nodes: &[Node]) {
        for (index, &node) in
            nodes.iter().enumerate().filter(|(_, node)| self.sinks.contains_key(node))
        {
            let value = self.plan.operand(node, &|operand| self.stored.get(operand).cloned()).0;
            self.program.statements.push(Statement::Block(
                1,
                vec![Statement::Store(array, Index::Fixed(index), value)],
            ));
        }
    }

    fn step(&mut self, nodes: &[Node]) {
        let graph = self.plan.graph;
        // Those that have sunk into the step come first.
        let stage = graph.step_of(nodes[nodes.len() - 1]).stage;
        let row = *self.rows.entry(stage).and_modify(|row| *row += 1).or_insert(0);
        let mut local_uses = vec![0; nodes.len()];
        for &node in nodes {
            for operand in graph.op(node).operands().into_iter().flatten() {
                nodes.binary_search(&operand).into_iter().for_each(|place| local_uses[place] += 1);
            }
        }

        let (mut body, mut taken, mut exported) = (Vec::new(), Vec::new(), Vec::new());
        for (&node, local_uses) in nodes.iter().zip(local_uses) {
            let stays = local_uses == self.plan.uses(node);
            let Some(mut value) =
                self.plan.formula(node, stays, &|operand| self.stored.get(operand).cloned())
            else {
                continue;
            };
            let mut targets =
                if stays { Vec::new() } else { self.sinks.remove(&node).unwrap_or_default() };
            let is_exported = self.plan.uses(node) > local_uses + targets.len();
            let name = graph.name(node).map_or_else(
                || format!("{}_{}", graph.stage(node), if is_exported { "term" } else { "part" }),
                |name| quantity(&name),
            );
            let name = numbered(name, &mut taken);
            if is_exported {
                if targets.is_empty() {
                    targets.push((self.column(stage, &name, row), row));
                }
                exported.push((node, Value::Entry(targets[0].0, Index::Fixed(targets[0].1))));
            }
            if local_uses > 0 || targets.len() > 1 {
                let local = self.local(name);
                body.push(Statement::Let(local, value));
                value = Value::Local(local);
                self.stored.insert(node, value.clone());
            }
            body.extend(
                targets.into_iter().map(|(array, index)| {
                    Statement::Store(array, Index::Fixed(index), value.clone())
                }),
            );
        }
        exported.into_iter().for_each(|(node, entry)| self.stored.insert(node, entry));
        self.program.statements.push(Statement::Block(1, body));
    }

    fn column(&mut self, stage: &'static str, name: &str, row: usize) -> usize {
        let key = (stage, name.to_owned());
        let column = self
            .columns
            .get(&key)
            .copied()
            .unwrap_or_else(|| self.array(format!("each_{name}"), 0));
        self.columns.insert(key, column);
        self.program.arrays[column].length = row + 1;
        column
    }

    /// Each column of these stages that has a second, with that.
    fn twins(&self, stages: &[&str]) -> Vec<[usize; 2]> {
        let twin = |((stage, name), &first): (&(&'static str, String), &usize)| {
            let second = *self.columns.get(&(*stage, format!("{name}_2")))?;
            stages.contains(stage).then_some([first.min(second), first.max(second)])
        };
        self.columns.iter().filter_map(twin).collect()
    }

    fn local(&mut self, name: String) -> usize {
        *self.locals.entry(name).or_insert_with_key(|name| {
            self.program.locals.push(name.clone());
            self.program.locals.len() - 1
        })
    }
}

/// `name`, with a number if the step has used it before.
fn numbered(name: String, taken: &mut Vec<(String, usize)>) -> String {
    if let Some((_, count)) = taken.iter_mut().find(|earlier| earlier.0 == name) {
        *count += 1;
        return format!("{name}_{count}");
    }
    taken.push((name.clone(), 1));
    name
}
