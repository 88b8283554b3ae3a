//! Schedules a small program as one run of `let`s.

use super::naming::Vocabulary;
use super::plan::{Plan, negated};
use crate::graph::{Name, Node, NodeMap};
use crate::module::program::{Program, Results, Statement, Value};

pub fn schedule(plan: Plan, results: &[Node], vocabulary: &Vocabulary) -> Program {
    let mut writer =
        Writer { plan, vocabulary, program: Program::default(), locals: NodeMap::new() };
    let early = std::mem::take(&mut writer.plan.early);
    writer.define(&early);
    let angles = std::mem::take(&mut writer.plan.angles);
    if !angles.is_empty() {
        let batch = angles.into_iter().map(|(angle, pair)| {
            (writer.value(angle), pair.map(|node| node.map(|node| writer.wave(node))))
        });
        let batch = Statement::SinCos(batch.collect());
        writer.program.statements.push(batch);
    }
    let late = std::mem::take(&mut writer.plan.late);
    writer.define(&late);
    let values = results.iter().map(|&node| writer.value(node)).collect();
    Program { result: Results::Values(values), ..writer.program }
}

struct Writer<'a> {
    plan: Plan<'a>,
    vocabulary: &'a Vocabulary,
    program: Program,
    locals: NodeMap<Value>,
}

impl Writer<'_> {
    /// A node that mechanics has named gets a line of its own, even if it is used only once. Its
    /// local holds the named quantity, also where the node is minus that.
    fn define(&mut self, nodes: &[Node]) {
        for &node in nodes {
            let name = self.plan.graph.name(node);
            let stored = |operand| self.locals.get(operand).cloned();
            let Some(value) = self.plan.formula(node, name.is_none(), &stored) else { continue };
            let value = match (name, value) {
                (Some(Name { quantity, suffix, negated: true, .. }), value) => {
                    let local = self.local(format!("{quantity}{suffix}"));
                    self.program.statements.push(Statement::Let(local, negated(value)));
                    negated(Value::Local(local))
                }
                (None, alias @ Value::Local(_)) => alias,
                (_, value) => {
                    let local = self.local(self.vocabulary.name(self.plan.graph, node));
                    self.program.statements.push(Statement::Let(local, value));
                    Value::Local(local)
                }
            };
            self.locals.insert(node, value);
        }
    }

    fn local(&mut self, name: String) -> usize {
        self.program.locals.push(name);
        self.program.locals.len() - 1
    }

    /// The local for a sine or a cosine.
    fn wave(&mut self, node: Node) -> usize {
        let local = self.local(self.vocabulary.name(self.plan.graph, node));
        self.locals.insert(node, Value::Local(local));
        local
    }

    fn value(&mut self, node: Node) -> Value {
        self.plan.operand(node, &|operand| self.locals.get(operand).cloned()).0
    }
}
