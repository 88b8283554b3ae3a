//! Collocation at the Radau points of one interval, in its share θ from 0 to 1.
//!
//! This is the Radau IIA method. With m points its polynomial has the order m, and its end the order
//! 2m − 1. Unlike Gauss points, these let a stiff mode die out, so its multiplier is near 0.

use core::f64::consts::TAU;
use std::sync::LazyLock;

use crate::numerics::{Matrix, RowMatrix};

/// The points of an interval of an orbit, which is also the degree of its polynomial.
pub const DEGREE: usize = 10;

/// The scheme of orbits.
pub static MAIN: LazyLock<Scheme> = LazyLock::new(|| Scheme::new(DEGREE));
/// A lesser one, whose results differ from those of [`MAIN`] by more than their error.
pub static CHECK: LazyLock<Scheme> = LazyLock::new(|| Scheme::new(DEGREE - 1));

pub struct Scheme {
    /// 0 and then the points, the last of which is 1.
    pub nodes: Vec<f64>,
    /// `1 / Π (nodes[i] − nodes[j])` over all other `j`.
    barycentric: Vec<f64>,
    /// Gives the polynomial's slope at each node from its values at the nodes.
    pub derivative: RowMatrix,
    /// Gives its rise to each point from its slopes at the points.
    pub butcher: RowMatrix,
    /// `c`, where one interval gets `eᶻ` wrong by a share of `c z²ᵐ`.
    pub error_constant: f64,
}

impl Scheme {
    fn new(m: usize) -> Self {
        let nodes: Vec<_> = (0..=m).map(|i| if i == 0 { 0.0 } else { point(m, m - i) }).collect();
        let others = |i: usize| (0..=m).filter(move |&j| j != i);
        let barycentric: Vec<_> = (0..=m)
            .map(|i| others(i).map(|j| nodes[i] - nodes[j]).product::<f64>().recip())
            .collect();
        let entry = |i: usize, j: usize| barycentric[j] / barycentric[i] / (nodes[i] - nodes[j]);
        let derivative = RowMatrix::from_fn(m + 1, m + 1, |i, j| {
            if i == j { -others(i).map(|j| entry(i, j)).sum::<f64>() } else { entry(i, j) }
        });
        let inner = Matrix::from_fn(m, m, |i, j| derivative[i + 1][j + 1]);
        let inverse = inner.lu().try_inverse().expect("the nodes are distinct");
        let butcher = RowMatrix::from_fn(m, m, |i, j| inverse[(i, j)]);
        let factorial = |k: usize| (1..=k).map(|i| i as f64).product::<f64>();
        let error_constant =
            factorial(m) * factorial(m - 1) / factorial(2 * m) / factorial(2 * m - 1);
        Self { nodes, barycentric, derivative, butcher, error_constant }
    }

    pub fn points(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The weights of the quadrature at the points.
    pub fn weights(&self) -> &[f64] {
        &self.butcher[self.points() - 1][..self.points()]
    }
}

/// The weight of each node of [`MAIN`] in the polynomial's value at θ.
pub fn basis(theta: f64) -> [f64; DEGREE + 1] {
    let Scheme { nodes, barycentric, .. } = &*MAIN;
    let (mut weights, mut before, mut after) = ([1.0; DEGREE + 1], 1.0, 1.0);
    for i in 0..=DEGREE {
        let j = DEGREE - i;
        weights[i] *= before * barycentric[i];
        weights[j] *= after;
        (before, after) = (before * (theta - nodes[i]), after * (theta - nodes[j]));
    }
    weights
}

/// Root `k`, counted down from 1, of `Pₘ(2θ − 1) − Pₘ₋₁(2θ − 1)` for the Legendre polynomials `P`.
fn point(m: usize, k: usize) -> f64 {
    // Newton's method, from the like point of the Chebyshev polynomials.
    let mut x = (TAU * k as f64 / (2 * m - 1) as f64).cos();
    for _ in 0..if k == 0 { 0 } else { 12 } {
        let (mut lower, mut upper) = (1.0, x);
        for n in (1..m).map(|n| n as f64) {
            (lower, upper) = (upper, ((2.0 * n + 1.0) * x * upper - n * lower) / (n + 1.0));
        }
        x -= (upper - lower) * (1.0 + x) / (m as f64 * (upper + lower));
    }
    x.midpoint(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quadrature_is_exact_up_to_twice_the_degree_less_two() {
        for scheme in [&*MAIN, &*CHECK] {
            for power in (0..).take(2 * scheme.points() - 1) {
                let terms = scheme.weights().iter().zip(&scheme.nodes[1..]);
                let sum: f64 = terms.map(|(weight, node)| weight * node.powi(power)).sum();
                assert!((sum * f64::from(power + 1) - 1.0).abs() < 1e-14, "{power}: {sum}");
            }
        }
    }
}
