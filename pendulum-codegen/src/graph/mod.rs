//! The expression graph: an arena of unique (hash-consed) nodes, simplified as they are built.
//!
//! A node's operands come before it, so ascending order is an order of evaluation, and no walk
//! over the graph needs recursion.
//!
//! Source: Filliâtre and Conchon, Type-Safe Modular Hash-Consing (2006). Here each graph has its
//! own table, a node is an index and lives as long as its graph, and `a + b` is the node `b + a`.

mod calculus;
mod expr;
mod names;
mod number;
mod op;
mod series;
mod tangent;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

pub use calculus::{Derivative, Import, gradient};
pub use expr::Expr;
pub use names::{Glossary, Name, Scope};
pub use number::Number;
pub use op::{Binary, Depends, Function, Member, Op, Symbol, Term};
pub use series::{Collector, Group, Harmonic, Powers, Series};
pub use tangent::tangent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(usize);

/// A run of nodes that were built together, typically one link's turn in one sweep over the tree.
/// Steps that come out alike are later rolled into a loop.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub stage: &'static str,
    /// Counts the steps of the whole graph.
    pub serial: usize,
    scope: Scope,
}

struct Entry {
    op: Op,
    depends: Depends,
    /// Meaningful where the node depends on nothing.
    value: f64,
    step: Step,
}

pub struct Graph {
    arena: RefCell<Arena>,
}

struct Arena {
    entries: Vec<Entry>,
    unique: FxHashMap<Op, Node>,
    names: NodeMap<Vec<Name>>,
    step: Step,
}

impl Graph {
    pub fn new() -> Self {
        let step = Step { stage: "term", serial: 0, scope: None };
        let (entries, unique) = Default::default();
        let arena = Arena { entries, unique, names: NodeMap::new(), step };
        Self { arena: RefCell::new(arena) }
    }

    /// The node that will be made next. All existing nodes are less than it.
    pub fn next_node(&self) -> Node {
        Node(self.arena.borrow().entries.len())
    }

    #[cfg(test)]
    pub fn node_count(&self) -> usize {
        self.next_node().0
    }

    /// Begins a new [`Step`].
    pub fn step(&self, stage: &'static str) {
        let step = &mut self.arena.borrow_mut().step;
        *step = Step { stage, serial: step.serial + 1, ..*step };
    }

    pub fn step_of(&self, node: Node) -> Step {
        self.arena.borrow().entries[node.0].step
    }

    pub fn op(&self, node: Node) -> Op {
        self.arena.borrow().entries[node.0].op
    }

    pub fn depends(&self, node: Node) -> Depends {
        self.arena.borrow().entries[node.0].depends
    }

    /// Whether any node is a function of the state that is not smooth everywhere.
    pub fn has_kink(&self) -> bool {
        let entries = &self.arena.borrow().entries;
        let moves = |entry: &Entry| entry.depends.on(Depends::POSITION | Depends::RATE);
        entries.iter().any(|entry| entry.op.has_kink() && moves(entry))
    }

    /// The value of a node that holds no symbol.
    pub fn constant(&self, node: Node) -> Option<f64> {
        let entry = &self.arena.borrow().entries[node.0];
        (entry.depends == Depends::NOTHING).then_some(entry.value)
    }

    pub fn expr(&self, node: Node) -> Expr<'_> {
        Expr { graph: self, node }
    }

    pub fn number(&self, number: Number) -> Expr<'_> {
        self.intern(Op::Number(number))
    }

    pub fn integer(&self, value: i64) -> Expr<'_> {
        self.number(Number::integer(value))
    }

    pub fn zero(&self) -> Expr<'_> {
        self.number(Number::ZERO)
    }

    pub fn pi(&self) -> Expr<'_> {
        self.intern(Op::Pi)
    }

    pub fn symbol(&self, symbol: Symbol) -> Expr<'_> {
        self.intern(Op::Symbol(symbol))
    }

    pub fn sum<'g>(&'g self, terms: impl IntoIterator<Item = Expr<'g>>) -> Expr<'g> {
        terms.into_iter().fold(self.zero(), |sum, term| sum + term)
    }

    fn find(&self, op: Op) -> Option<Node> {
        self.arena.borrow().unique.get(&op).copied()
    }

    fn intern(&self, op: Op) -> Expr<'_> {
        // `a + b` and `b + a` are one node, which keeps the order in which it was first written.
        let key = match op {
            Op::Binary(binary @ (Binary::Add | Binary::Mul), a, b) if b.0 < a.0 => {
                Op::Binary(binary, b, a)
            }
            _ => op,
        };
        let Arena { entries, unique, step, .. } = &mut *self.arena.borrow_mut();
        let node = *unique.entry(key).or_insert_with(|| {
            let depends = match op {
                Op::Number(_) | Op::Pi => Depends::NOTHING,
                Op::Symbol(symbol) => symbol.depends(),
                Op::Neg(x) | Op::Call(_, x) => entries[x.0].depends,
                Op::Binary(_, a, b) => entries[a.0].depends | entries[b.0].depends,
            };
            let value = op.evaluate(|operand| entries[operand.0].value);
            entries.push(Entry { op, depends, value, step: *step });
            Node(entries.len() - 1)
        });
        self.expr(node)
    }

    /// The nodes that `roots` need, in ascending order. It stops at, and leaves out, those that
    /// are `settled`.
    pub fn cone(&self, roots: &[Node], settled: impl Fn(Node) -> bool) -> Vec<Node> {
        // A sparse bit set leaves little to sort, which is slow in a macro that is not optimised.
        let mut seen = FxHashMap::<usize, u64>::default();
        let (mut stack, mut found) = (roots.to_vec(), Vec::new());
        while let Some(node) = stack.pop() {
            if settled(node) {
                continue;
            }
            let (word, bit) = (seen.entry(node.0 / 64).or_default(), 1 << (node.0 % 64));
            if *word & bit == 0 {
                *word |= bit;
                if let [Some(first), second] = self.op(node).operands() {
                    stack.push(first);
                    if let Some(second) = second {
                        stack.push(second);
                    }
                }
            }
        }
        let mut words: Vec<_> = seen.into_iter().collect();
        words.sort_unstable_by_key(|word| word.0);
        for (index, mut word) in words {
            while word != 0 {
                found.push(Node(64 * index + word.trailing_zeros() as usize));
                word &= word - 1;
            }
        }
        found
    }

    /// The values of `roots`, given those of the symbols.
    #[cfg(test)]
    pub fn evaluate(&self, roots: &[Node], symbol: impl Fn(Symbol) -> f64) -> Vec<f64> {
        let mut values = NodeMap::new();
        for node in self.cone(roots, |_| false) {
            let value = match self.op(node) {
                Op::Symbol(name) => symbol(name),
                op => op.evaluate(|operand| values[operand]),
            };
            values.insert(node, value);
        }
        roots.iter().map(|&root| values[root]).collect()
    }
}

/// A table with a place for each node. The macro runs unoptimised, where hashing is slow.
pub struct NodeMap<T>(Vec<Option<T>>);

impl<T> NodeMap<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn get(&self, node: Node) -> Option<&T> {
        if node.0 < self.0.len() { self.0[node.0].as_ref() } else { None }
    }

    pub fn contains(&self, node: Node) -> bool {
        self.get(node).is_some()
    }

    pub fn take(&mut self, node: Node) -> Option<T> {
        self.0.get_mut(node.0)?.take()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Node, &T)> {
        self.0.iter().enumerate().filter_map(|(index, value)| Some((Node(index), value.as_ref()?)))
    }

    pub fn insert(&mut self, node: Node, value: T) {
        while self.0.len() <= node.0 {
            self.0.push(None);
        }
        self.0[node.0] = Some(value);
    }
}

impl<T> std::ops::Index<Node> for NodeMap<T> {
    type Output = T;

    fn index(&self, node: Node) -> &T {
        self.get(node).expect("operands are visited before the nodes that use them")
    }
}
