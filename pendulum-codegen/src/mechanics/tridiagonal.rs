//! Solves `Bᵢ xᵢ − wᵢ₋₁ xᵢ₋₁ − wᵢ xᵢ₊₁ = rᵢ` symbolically, for symmetric 2×2 blocks `B` and scalars `w`.
//!
//! This is the block Thomas algorithm, from both ends at once. A pivot is inverted as its adjugate
//! over its determinant. That quotient is applied last, so the next pivot waits for just one more
//! operation after the division.

use super::vector::Vector;
use crate::graph::{Expr, Graph};

/// A symmetric 2×2 matrix.
#[derive(Clone, Copy)]
pub struct Block<'g> {
    pub xx: Expr<'g>,
    pub xy: Expr<'g>,
    pub yy: Expr<'g>,
}

impl<'g> Block<'g> {
    pub fn named(self, [xx, xy, yy]: [&'static str; 3], suffix: &str) -> Self {
        self.xx.named(xx, suffix);
        self.xy.named(xy, suffix);
        self.yy.named(yy, suffix);
        self
    }

    fn scaled(self, factor: Expr<'g>) -> Self {
        Self { xx: factor * self.xx, xy: factor * self.xy, yy: factor * self.yy }
    }

    /// `start + self · vector`, in an order that lets each product be fused.
    fn added_to(self, start: Vector<'g>, vector: Vector<'g>) -> Vector<'g> {
        start + vector.x * Vector::new(self.xx, self.xy) + vector.y * Vector::new(self.xy, self.yy)
    }
}

/// One `B` and its `r`.
#[derive(Clone, Copy)]
pub struct Row<'g> {
    pub block: Block<'g>,
    pub right: Vector<'g>,
}

/// What the caller does within the steps of the two sweeps, so that little has to be stored.
pub trait Rows<'g> {
    /// It is asked for each row once.
    fn row(&mut self, index: usize) -> Row<'g>;
    fn solved(&mut self, index: usize, unknown: Vector<'g>);
}

/// `couplings[i]` is the `w` between the rows `i` and `i + 1`. There is one suffix for each row.
pub fn solve<'g>(
    graph: &'g Graph,
    system: &mut impl Rows<'g>,
    couplings: &[Expr<'g>],
    suffixes: &[&str],
) {
    let rounds = rounds(suffixes.len());
    let mut rows = vec![None; suffixes.len()];
    let mut unknowns = vec![Vector::zero(graph); suffixes.len()];
    let mut gains = vec![None; suffixes.len()];
    for round in &rounds {
        graph.step("factorise");
        for &(k, next) in round {
            let (Row { block, right }, suffix) =
                (rows[k].unwrap_or_else(|| system.row(k)), suffixes[k]);
            let Block { xx, xy, yy } = block.named(["pivot_xx", "pivot_xy", "pivot_yy"], suffix);
            let adjugate = Block { xx: yy, xy: -xy, yy: xx };
            let scale = (xx * yy - xy.squared()).recip().named("inverse_determinant", suffix);
            let reduced = right.named(["reduced_x", "reduced_y"], suffix);
            let free = scale * adjugate.added_to(Vector::zero(graph), reduced);
            unknowns[k] = free.named(["free_x", "free_y"], suffix);

            let Some(next) = next else { continue };
            let coupling = couplings[k.min(next)];
            let share = adjugate.scaled(coupling);
            let gain = share.scaled(scale).named(["gain_xx", "gain_xy", "gain_yy"], suffix);
            gains[k] = Some((next, gain));
            let Row { block, right } = rows[next].unwrap_or_else(|| system.row(next));
            let loss = share.scaled(coupling).scaled(scale);
            let block =
                Block { xx: block.xx - loss.xx, xy: block.xy - loss.xy, yy: block.yy - loss.yy };
            rows[next] = Some(Row { block, right: right + coupling * free });
        }
    }
    for round in rounds.iter().rev() {
        graph.step("back");
        for &(k, _) in round {
            if let Some((next, gain)) = gains[k] {
                unknowns[k] = gain.added_to(unknowns[k], unknowns[next]);
            }
            system.solved(k, unknowns[k]);
        }
    }
}

/// The rows that do not wait for each other, each with the row that it is eliminated from.
fn rounds(count: usize) -> Vec<Vec<(usize, Option<usize>)>> {
    let (last, middle) = (count - 1, count / 2);
    let round = |k: usize| {
        let from_below = (last - k > middle).then(|| (last - k, Some(last - k - 1)));
        [(k, Some(k + 1))].into_iter().chain(from_below).collect()
    };
    (0..middle).map(round).chain([vec![(middle, None)]]).collect()
}
