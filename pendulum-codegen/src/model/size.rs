//! The limit on a model's expanded size, which bounds the compiler's time and memory.

use super::LARGEST_SIZE;
use super::scope::{Scope, Site};
use crate::diagnostic::Place;
use crate::graph::{Binary, Depends, Graph, Node, Op};
use crate::syntax::{Expression, Form};

/// What a function or a power counts, since its derivative is several operations.
const FUNCTION_SIZE: usize = 5;

/// Such `kinetic` terms add nothing to the mass matrix, so the O(n) routes carry them.
pub fn is_linear_in_rates(graph: &Graph, terms: &[Node]) -> bool {
    let has_rate = |node| graph.depends(node).on(Depends::RATE);
    let is_linear = |node| match graph.op(node) {
        Op::Symbol(_) | Op::Neg(_) | Op::Binary(Binary::Add | Binary::Sub, ..) => true,
        Op::Binary(Binary::Mul, a, b) => !(has_rate(a) && has_rate(b)),
        Op::Binary(Binary::Div, _, below) => !has_rate(below),
        _ => false,
    };
    graph.cone(terms, |node| !has_rate(node)).into_iter().all(is_linear)
}

impl Scope<'_> {
    /// Counts an expression, but not its parts. It is called before they are lowered, so a model
    /// that is too large costs no more than the largest one that is not.
    pub fn count(&mut self, expression: &Expression, site: Site) -> Option<()> {
        let operations = match &expression.form {
            Form::Sum(parts) | Form::Product(parts) => parts.len() - 1,
            Form::Call(..) | Form::Power(..) => FUNCTION_SIZE,
            _ => 1,
        };
        self.grow(operations, expression.place, || match site.index {
            Some(i) => format!(" where i = {i}; use a shorter range, or fewer terms in it"),
            None => "; use fewer terms".to_owned(),
        })
    }

    /// The `kinetic` terms are differentiated once for each column of the mass matrix.
    pub fn count_kinetic(&mut self, terms: &[Node], coordinates: usize, place: Place) {
        let graph = self.graph;
        let moving = graph.cone(terms, |node| !graph.depends(node).on(Depends::RATE));
        self.grow(moving.len() * coordinates.saturating_sub(1), place, || {
            format!(", since `kinetic` counts for each of its {coordinates} coordinates; use fewer terms")
        });
    }

    fn grow(&mut self, by: usize, place: Place, help: impl Fn() -> String) -> Option<()> {
        if self.size > LARGEST_SIZE {
            return None;
        }
        self.size += by;
        if self.size <= LARGEST_SIZE {
            return Some(());
        }
        self.lost.everything = true;
        self.fail(
            place,
            format!("the model's expanded size passes the limit of {LARGEST_SIZE}{}", help()),
        )
    }
}
