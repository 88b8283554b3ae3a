//! What nodes are called. Algorithms share nodes, and each has its own word for them.

use super::{Expr, Graph, Node};

/// What a reader needs to follow the code of one algorithm. It is plain ASCII, as C comments are.
#[derive(Debug)]
pub struct Glossary {
    pub equations: &'static str,
    /// What they gain if a link extends, or has a point off its axis.
    pub extended: &'static str,
    /// Quantities, with spaces between them, and what they mean.
    pub meanings: &'static [(&'static str, &'static str)],
    /// Those of the algorithms that it calls.
    pub parts: &'static [&'static Glossary],
}

impl Glossary {
    pub const EMPTY: Self = Self { equations: "", extended: "", meanings: &[], parts: &[] };

    pub fn meaning(&self, quantity: &str) -> Option<&'static str> {
        let own = self.meanings.iter().find(|entry| entry.0.split(' ').any(|q| q == quantity));
        let in_parts = || self.parts.iter().find_map(|part| part.meaning(quantity));
        own.map(|entry| entry.1).or_else(in_parts)
    }
}

/// The algorithm that is at work. `None` stands for what all of them share, such as the kinematics.
pub type Scope = Option<&'static Glossary>;

/// What a node means, such as `tension` of the link whose suffix is `2`.
#[derive(Clone, Debug)]
pub struct Name {
    pub quantity: &'static str,
    pub suffix: String,
    /// The node holds minus the quantity.
    pub negated: bool,
    pub scope: Scope,
}

impl Graph {
    /// From now on, names are given and looked up for this algorithm. It must be a `static`.
    pub fn enter(&self, glossary: &'static Glossary) {
        self.arena.borrow_mut().step.scope = Some(glossary);
    }

    pub fn scope(&self) -> Scope {
        self.arena.borrow().step.scope
    }

    fn is_visible(&self, scope: Scope) -> bool {
        scope.is_none_or(|own| self.scope().is_some_and(|current| std::ptr::eq(own, current)))
    }

    pub fn name(&self, node: Node) -> Option<Name> {
        let arena = self.arena.borrow();
        arena.names.get(node)?.iter().find(|name| self.is_visible(name.scope)).cloned()
    }

    /// The stage that built a node, unless that belongs to another algorithm.
    pub fn stage(&self, node: Node) -> &'static str {
        let step = self.step_of(node);
        if self.is_visible(step.scope) { step.stage } else { "partial" }
    }

    /// Makes a counterpart of each node, in steps like the nodes' own, so that it rolls into the same
    /// loops. It gets the node's name with this `ending`.
    pub fn retrace<'g>(
        &'g self,
        nodes: &[Node],
        ending: &str,
        make: &mut dyn FnMut(Expr<'g>) -> Expr<'g>,
    ) {
        let mut serial = None;
        for &node in nodes {
            let step = self.step_of(node);
            if serial.replace(step.serial) != Some(step.serial) {
                self.step(self.stage(node));
            }
            let made = make(self.expr(node));
            if let Some(Name { quantity, suffix, negated, .. }) = self.name(node) {
                (if negated { -made } else { made }).named(quantity, &(suffix + ending));
            }
        }
    }

    /// The first name that a node gets in a scope is the one that it keeps there.
    pub(super) fn set_name(&self, node: Node, name: Name) {
        let names = &mut self.arena.borrow_mut().names;
        let mut all = names.take(node).unwrap_or_default();
        all.push(name);
        names.insert(node, all);
    }
}
