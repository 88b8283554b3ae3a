//! A matrix stored by rows, for the operations on which collocation spends its time.
//!
//! The general routines of `nalgebra` work a column at a time in the baseline instructions. These
//! add four rows at a time to a fifth, with the best instructions that the processor has.

use core::array::from_fn;
use core::ops::{Index, IndexMut};

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::Matrix;
use crate::scalar::{Isa, Job, dispatch};

type Quad = [f64; 4];

/// Both sizes are padded with zeros to a multiple of four.
#[derive(Clone, Debug)]
pub struct RowMatrix {
    rows: usize,
    columns: usize,
    /// The length of a row in quads.
    width: usize,
    quads: Vec<Quad>,
}

/// The room that so many rows or columns take.
pub fn padded(count: usize) -> usize {
    count.next_multiple_of(4)
}

/// `vec!` would ask for zeroed memory, which is slow for small sizes.
fn zero_quads(count: usize) -> Vec<Quad> {
    core::iter::repeat_n([0.0; 4], count).collect()
}

impl RowMatrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(4);
        Self { rows, columns, width, quads: zero_quads(padded(rows) * width) }
    }

    pub fn from_fn(
        rows: usize,
        columns: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for i in 0..rows {
            matrix[i][..columns].iter_mut().enumerate().for_each(|(j, x)| *x = entry(i, j));
        }
        matrix
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Four entries of a row.
    #[inline(always)]
    pub fn quad(&mut self, row: usize, index: usize) -> &mut Quad {
        &mut self.quads[row * self.width + index]
    }

    pub fn to_matrix(&self) -> Matrix {
        Matrix::from_fn(self.rows, self.columns, |i, j| self[i][j])
    }

    /// `self · other`.
    pub fn times(&self, other: &Self) -> Self {
        debug_assert_eq!(self.columns, other.rows);
        dispatch(Product(self, other))
    }

    /// Appends `self · x` to `out`. `x` is at least as long as a padded row.
    pub fn apply(&self, x: &[f64], out: &mut Vec<f64>) {
        let x = x.as_chunks::<4>().0;
        out.extend(self.quads.chunks_exact(self.width).take(self.rows).map(|row| {
            let add = |sum: Quad, (a, b): (&Quad, &Quad)| from_fn(|i| sum[i] + a[i] * b[i]);
            let sum = row.iter().zip(x).fold([0.0; 4], add);
            (sum[0] + sum[2]) + (sum[1] + sum[3])
        }));
    }

    /// Adds `weightsᵀ · self` to a padded row.
    pub fn add_weighted_rows(&self, weights: &[f64], sum: &mut [f64]) {
        for (row, &weight) in self.quads.chunks_exact(self.width).zip(weights) {
            if weight != 0.0 {
                for (sum, quad) in sum.as_chunks_mut::<4>().0.iter_mut().zip(row) {
                    *sum = from_fn(|i| sum[i] + weight * quad[i]);
                }
            }
        }
    }

    /// Turns `[A | B]` into `[· | A⁻¹ B]`, by Gaussian elimination with partial pivoting. `B` starts
    /// after the padding of `A`. A singular `A` leaves numbers that are not finite.
    pub fn solve(&mut self) {
        for i in self.rows..padded(self.rows) {
            self[i].fill(0.0);
            self[i][i] = 1.0;
        }
        dispatch(Elimination(self));
    }

    /// Clears the first `count` columns below the diagonal, by Householder reflections of the whole
    /// rows. Returns the determinant of their product.
    pub fn triangularize(&mut self, count: usize) -> f64 {
        dispatch(Reflections(self, count))
    }

    /// `Q` and `R` with `self = Q R`, where `Q` is square.
    pub fn qr(&self) -> (Self, Self) {
        let (rows, start) = (self.rows, padded(self.columns));
        let mut both = Self::zeros(rows, start + rows);
        for i in 0..rows {
            both[i][..start].copy_from_slice(&self[i]);
            both[i][start + i] = 1.0;
        }
        both.triangularize(self.columns);
        let q = Self::from_fn(rows, rows, |i, j| both[j][start + i]);
        (q, Self::from_fn(rows, self.columns, |i, j| both[i][j]))
    }
}

/// A row, with its padding.
impl Index<usize> for RowMatrix {
    type Output = [f64];

    #[inline(always)]
    fn index(&self, row: usize) -> &[f64] {
        self.quads[row * self.width..][..self.width].as_flattened()
    }
}

impl IndexMut<usize> for RowMatrix {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [f64] {
        let width = self.width;
        self.quads[row * width..][..width].as_flattened_mut()
    }
}

#[inline(always)]
pub fn mul_add<I: Isa>(a: f64x4<I>, b: f64x4<I>, c: f64x4<I>) -> f64x4<I> {
    if I::FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// Adds `factors[p]` times the row that starts at `sources[p · stride]`, for each `p`.
#[inline(always)]
fn add_rows<I: Isa, const K: usize>(
    isa: I,
    target: &mut [Quad],
    factors: [f64; K],
    sources: &[Quad],
    stride: usize,
) {
    let (mut rows, mut splats) = ([sources; K], [f64x4::splat(isa, 0.0); K]);
    for p in 0..K {
        rows[p] = &sources[p * stride..][..target.len()];
        splats[p] = f64x4::splat(isa, factors[p]);
    }
    for j in 0..target.len() {
        let mut sum = f64x4::simd_from(isa, target[j]);
        for p in 0..K {
            sum = mul_add(splats[p], f64x4::simd_from(isa, rows[p][j]), sum);
        }
        target[j] = sum.into();
    }
}

#[inline(always)]
fn negated(quad: Quad) -> Quad {
    [-quad[0], -quad[1], -quad[2], -quad[3]]
}

struct Product<'a>(&'a RowMatrix, &'a RowMatrix);

impl Job for Product<'_> {
    type Output = RowMatrix;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> RowMatrix {
        let Self(left, right) = self;
        let mut product = RowMatrix::zeros(left.rows, right.columns);
        let (inner, width) = (left.width, right.width);
        for i in 0..left.rows {
            let target = &mut product.quads[i * width..][..width];
            for k in 0..inner {
                let sources = &right.quads[4 * k * width..];
                add_rows(isa, target, left.quads[i * inner + k], sources, width);
            }
        }
        product
    }
}

struct Elimination<'a>(&'a mut RowMatrix);

impl Job for Elimination<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (panels, width) = (self.0.rows.div_ceil(4), self.0.width);
        let quads = &mut self.0.quads[..];
        for panel in 0..panels {
            let rows = &mut quads[4 * panel * width..];
            pivot::<0>(rows, width, panel);
            pivot::<1>(&mut rows[width..], width, panel);
            pivot::<2>(&mut rows[2 * width..], width, panel);
            pivot::<3>(&mut rows[3 * width..], width, panel);
            forward::<I, 1>(isa, rows, width, panel);
            forward::<I, 2>(isa, rows, width, panel);
            forward::<I, 3>(isa, rows, width, panel);
            let (pivots, below) = rows.split_at_mut(4 * width);
            for row in below.chunks_exact_mut(width) {
                let factors = negated(row[panel]);
                add_rows(isa, &mut row[panel + 1..], factors, &pivots[panel + 1..], width);
            }
        }
        for panel in (0..panels).rev() {
            let (above, rows) = quads.split_at_mut(4 * panel * width);
            let [a, b, c, d] = [0, 1, 2, 3].map(|k| rows[k * width + panel]);
            for j in panels..width {
                let mut x = [f64x4::splat(isa, 0.0); 4];
                for (k, upper) in [(3, d), (2, c), (1, b), (0, a)] {
                    let mut sum = f64x4::simd_from(isa, rows[k * width + j]);
                    for p in k + 1..4 {
                        sum = mul_add(f64x4::splat(isa, -upper[p]), x[p], sum);
                    }
                    x[k] = sum * upper[k];
                    rows[k * width + j] = x[k].into();
                }
            }
            for row in above.chunks_exact_mut(width) {
                let factors = negated(row[panel]);
                add_rows(isa, &mut row[panels..], factors, &rows[panels..], width);
            }
        }
    }
}

/// Eliminates with the first `K` of `rows` in the next, beyond their panel.
#[inline(always)]
fn forward<I: Isa, const K: usize>(isa: I, rows: &mut [Quad], width: usize, panel: usize) {
    let (above, row) = rows.split_at_mut(K * width);
    let factors = *negated(row[panel]).first_chunk::<K>().expect("a panel has four rows");
    add_rows(isa, &mut row[panel + 1..width], factors, &above[panel + 1..], width);
}

/// Brings the largest entry of column `C` of a panel to the first of `rows`, and eliminates below
/// it within the panel. It leaves the pivot's inverse, and the factors, in that column.
#[inline(always)]
fn pivot<const C: usize>(rows: &mut [Quad], width: usize, panel: usize) {
    let (first, below) = rows.split_at_mut(width);
    let (mut best, mut largest, mut start) = (usize::MAX, first[panel][C].abs(), panel);
    while let Some(quad) = below.get(start) {
        if quad[C].abs() > largest {
            (best, largest) = (start, quad[C].abs());
        }
        start += width;
    }
    if let Some(row) = below.get_mut(best..) {
        first[panel..].swap_with_slice(&mut row[..width - panel]);
    }
    first[panel][C] = first[panel][C].recip();
    let upper = first[panel];
    start = panel;
    while let Some(quad) = below.get_mut(start) {
        quad[C] *= upper[C];
        for j in C + 1..4 {
            quad[j] -= quad[C] * upper[j];
        }
        start += width;
    }
}

struct Reflections<'a>(&'a mut RowMatrix, usize);

impl Job for Reflections<'_> {
    type Output = f64;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> f64 {
        let Self(matrix, count) = self;
        let (rows, width, mut determinant) = (matrix.rows, matrix.width, 1.0);
        let mut room = zero_quads(rows.div_ceil(4) + width);
        let (normal, along) = room.split_at_mut(rows.div_ceil(4));
        for k in 0..count.min(rows.saturating_sub(1)) {
            let (column, mut square) = (normal.as_flattened_mut(), 0.0);
            for i in k + 1..rows {
                column[i] = matrix.quads[i * width + k / 4][k % 4];
                square += column[i] * column[i];
            }
            let first = matrix[k][k];
            let length = (square + first * first).sqrt().copysign(first);
            column[k] = first + length;
            if square > 0.0 {
                let (from, factor) = (k / 4, -1.0 / (length * column[k]));
                along.fill([0.0; 4]);
                for group in from..normal.len() {
                    let sources = &matrix.quads[4 * group * width + from..];
                    add_rows(isa, &mut along[from..], normal[group], sources, width);
                }
                for i in k..rows {
                    let row = &mut matrix.quads[i * width..][from..width];
                    add_rows(isa, row, [factor * normal[i / 4][i % 4]], &along[from..], 0);
                    row[0][k % 4] = if i == k { -length } else { 0.0 };
                }
                determinant = -determinant;
            }
            normal[k / 4][k % 4] = 0.0;
        }
        determinant
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numerics::scattered;
    use crate::scalar::with_each_instruction_set;

    fn random(rows: usize, columns: usize) -> RowMatrix {
        RowMatrix::from_fn(rows, columns, |i, j| scattered(i * i * 31 + j * j * j + i * j * 7))
    }

    #[test]
    fn the_three_operations_agree_with_nalgebra_at_every_padding() {
        with_each_instruction_set(|| {
            for n in 1..=13 {
                let (a, b) = (random(n, n), random(n, 14 - n));
                let (dense, right) = (a.to_matrix(), b.to_matrix());
                assert!((a.times(&b).to_matrix() - &dense * &right).amax() < 1e-14);

                let mut both = RowMatrix::zeros(n, padded(n) + b.columns());
                (0..n).for_each(|i| both[i].copy_from_slice(&[&a[i], &b[i]].concat()));
                both.solve();
                let x = Matrix::from_fn(n, b.columns(), |i, j| both[i][padded(n) + j]);
                assert!((&dense * &x - &right).amax() < 1e-14 * x.amax().max(1.0), "{n}");

                let (q, r) = b.qr();
                let (q, r) = (q.to_matrix(), r.to_matrix());
                assert!((&q * &r - right).amax() < 1e-14 && r == r.upper_triangle());
                assert!((q.transpose() * q - Matrix::identity(n, n)).amax() < 1e-14);

                let mut r = a.clone();
                let determinant = r.triangularize(n) * (0..n).map(|i| r[i][i]).product::<f64>();
                assert!((determinant / dense.determinant() - 1.0).abs() < 1e-11, "{n}");
            }
        });
    }
}
