//! The linear systems of Newton's method, by complex LU factorisation with partial pivoting.
//!
//! For a complex μ, `(μ − J) w = r` has 2n unknowns, but the rows of the coordinates only say
//! that `w_q = (r_q + w_v)/μ`. What is left has n: `(μ − J_v − J_q/μ) w_v = r_v + J_q r_q/μ`.
//!
//! Hairer and Wanner's RADAU5 offers this saving for second-order equations as an option (`M1`,
//! `M2`). Here it is always made, and the matrices are always dense, never banded.

use super::complex::{Complex, inverse, times};
use crate::Real;
use crate::numerics::dot;

/// One mode's matrix of n rows, each its n real parts and then its n imaginary parts.
pub struct Shifted<'a, R> {
    pub shift: Complex<R>,
    /// `J_q` and then `J_v`, by rows.
    pub jacobians: &'a [R],
    pub rows: &'a mut [R],
    pub pivots: &'a mut [usize],
}

impl<R: Real> Shifted<'_, R> {
    /// Builds the matrix and factorises it with partial pivoting, leaving the inverses of the
    /// pivots on the diagonal. A singular one leaves NaN.
    pub fn factorize(&mut self) {
        let (n, reciprocal) = (self.pivots.len(), inverse(self.shift));
        let (by_q, by_v) = self.jacobians.split_at(n * n);
        for (i, row) in self.rows.chunks_exact_mut(2 * n).enumerate() {
            for j in 0..n {
                row[j] = -by_v[i * n + j] - by_q[i * n + j] * reciprocal[0];
                row[n + j] = -by_q[i * n + j] * reciprocal[1];
            }
            row[i] += self.shift[0];
            row[n + i] += self.shift[1];
        }
        for k in 0..n {
            let size =
                |i: usize| self.rows[2 * n * i + k].abs() + self.rows[2 * n * i + n + k].abs();
            let best = (k + 1..n).fold(k, |best, i| if size(i) > size(best) { i } else { best });
            self.pivots[k] = best;
            let (top, below) = self.rows[2 * n * k..].split_at_mut(2 * n);
            if best > k {
                top.swap_with_slice(&mut below[2 * n * (best - k - 1)..][..2 * n]);
            }
            let pivot = inverse([top[k], top[n + k]]);
            [top[k], top[n + k]] = pivot;
            for row in below.chunks_exact_mut(2 * n) {
                let (re, im) = row.split_at_mut(n);
                let factor = times([re[k], im[k]], pivot);
                [re[k], im[k]] = factor;
                let source = top[k + 1..n].iter().zip(&top[n + k + 1..]);
                for ((re, im), (&x, &y)) in re[k + 1..].iter_mut().zip(&mut im[k + 1..]).zip(source)
                {
                    *re -= factor[0] * x - factor[1] * y;
                    *im -= factor[0] * y + factor[1] * x;
                }
            }
        }
    }

    /// Turns `r` into `w`. Each is the real parts of q and v, and then the imaginary ones.
    pub fn solve(&self, [q_re, re, q_im, im]: [&mut [R]; 4]) {
        let (n, reciprocal) = (self.pivots.len(), inverse(self.shift));
        for (i, row) in self.jacobians[..n * n].chunks_exact(n).enumerate() {
            let more = times([dot(row, q_re), dot(row, q_im)], reciprocal);
            (re[i], im[i]) = (re[i] + more[0], im[i] + more[1]);
        }
        for (k, &other) in self.pivots.iter().enumerate() {
            re.swap(k, other);
            im.swap(k, other);
        }
        let reduced = |i: usize, from: usize, to: usize, re: &[R], im: &[R]| {
            let row = &self.rows[2 * n * i..];
            let (a, b, x, y) = (&row[from..to], &row[n + from..n + to], &re[from..], &im[from..]);
            [re[i] - dot(a, x) + dot(b, y), im[i] - dot(a, y) - dot(b, x)]
        };
        for i in 1..n {
            [re[i], im[i]] = reduced(i, 0, i, re, im);
        }
        for i in (0..n).rev() {
            let pivot = [self.rows[2 * n * i + i], self.rows[2 * n * i + n + i]];
            [re[i], im[i]] = times(reduced(i, i + 1, n, re, im), pivot);
            [q_re[i], q_im[i]] = times([q_re[i] + re[i], q_im[i] + im[i]], reciprocal);
        }
    }
}
