//! Collocation at the Radau points of one interval, in its share θ from 0 to 1.
//!
//! This is the Radau IIA method. With m points its polynomial has the order m, and its end the order
//! 2m − 1. Unlike Gauss points, these let a stiff mode die out, so its multiplier is near 0.

use core::array::from_fn;
use core::f64::consts::TAU;
use std::sync::LazyLock;

use crate::numerics::Matrix;

/// The points of an interval of an orbit, which is also the degree of its polynomial.
pub const DEGREE: usize = 12;

/// The degree of a lesser scheme, whose results differ by more than the error of the main one's.
pub const LESSER: usize = DEGREE - 1;

pub static MAIN: LazyLock<Scheme<DEGREE>> = LazyLock::new(Scheme::new);
pub static CHECK: LazyLock<Scheme<LESSER>> = LazyLock::new(Scheme::new);

/// Its *nodes* are 0 and then the `M` points.
pub struct Scheme<const M: usize> {
    /// The last is 1.
    pub points: [f64; M],
    /// For each node, 1 over the product of its distances from the others.
    barycentric: Vec<f64>,
    /// Gives the polynomial's slope at each node from its rise to each point.
    pub derivative: Vec<[f64; M]>,
    /// The sum of the row of each point.
    pub derivative_sums: [f64; M],
    /// Gives its rise to each point from its slope at each point.
    pub butcher: [[f64; M]; M],
    /// `c`, where one interval gets `eᶻ` wrong by a share of `c z²ᵐ`.
    pub error_constant: f64,
}

impl<const M: usize> Scheme<M> {
    #[cold]
    fn new() -> Self {
        let points = from_fn(|i| point(M, M - 1 - i));
        let nodes = [&[0.0], &points[..]].concat();
        let others = |i: usize| (0..=M).filter(move |&j| j != i);
        let barycentric: Vec<_> = (0..=M)
            .map(|i| others(i).map(|j| nodes[i] - nodes[j]).product::<f64>().recip())
            .collect();
        let entry = |i: usize, j: usize| barycentric[j] / barycentric[i] / (nodes[i] - nodes[j]);
        let row = |i: usize| {
            from_fn(|j| {
                if i == j + 1 {
                    -others(i).map(|j| entry(i, j)).sum::<f64>()
                } else {
                    entry(i, j + 1)
                }
            })
        };
        let derivative: Vec<[f64; M]> = (0..=M).map(row).collect();
        let inner = Matrix::from_fn(M, M, |i, j| derivative[i + 1][j]);
        let inverse = inner.lu().try_inverse().expect("the nodes are distinct");
        let butcher = from_fn(|i| from_fn(|j| inverse[(i, j)]));
        let factorial = |k: usize| (1..=k).map(|i| i as f64).product::<f64>();
        let error_constant =
            factorial(M) * factorial(M - 1) / factorial(2 * M) / factorial(2 * M - 1);
        let derivative_sums = from_fn(|i| derivative[i + 1].iter().sum());
        Self { points, barycentric, derivative, derivative_sums, butcher, error_constant }
    }

    pub fn node(&self, index: usize) -> f64 {
        if index == 0 { 0.0 } else { self.points[index - 1] }
    }

    /// The weights of the quadrature at the points.
    pub fn weights(&self) -> &[f64; M] {
        &self.butcher[M - 1]
    }
}

/// The weight of each node of [`MAIN`] in the polynomial's value at θ.
pub fn basis(theta: f64) -> [f64; DEGREE + 1] {
    let scheme = &*MAIN;
    let (mut weights, mut before, mut after) = ([1.0; DEGREE + 1], 1.0, 1.0);
    for (i, barycentric) in scheme.barycentric[..=DEGREE].iter().enumerate() {
        let j = DEGREE - i;
        weights[i] *= before * barycentric;
        weights[j] *= after;
        (before, after) = (before * (theta - scheme.node(i)), after * (theta - scheme.node(j)));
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
        for (weights, points) in
            [(&MAIN.weights()[..], &MAIN.points[..]), (CHECK.weights(), &CHECK.points)]
        {
            for power in (0..).take(2 * points.len() - 1) {
                let terms = weights.iter().zip(points);
                let sum: f64 = terms.map(|(weight, node)| weight * node.powi(power)).sum();
                assert!((sum * f64::from(power + 1) - 1.0).abs() < 1e-14, "{power}: {sum}");
            }
        }
    }
}
