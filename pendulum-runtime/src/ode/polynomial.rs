//! Dense output: a step as a polynomial in the share θ of its length.
//!
//! A method with none of its own gets quintic Hermite interpolation, as in Boost's
//! `quintic_hermite`. Here that gives only the coordinates: the rates are not its slope, but a
//! second quintic fitted to the accelerations.

use super::{SecondOrder, Step};
use crate::model::{Rows, Size};
use crate::numerics::{all_finite, largest};
use crate::{Real, Scalar};

/// Writes `Σ terms[k] · θᵏ`, where each term is as long as `sum`.
///
/// Horner's rule in `θ²` over pairs of terms halves its latency.
#[inline(always)]
pub fn evaluate<T: Scalar>(terms: &[T], theta: T, sum: &mut [T]) {
    let (n, square) = (sum.len(), theta * theta);
    let pairs = terms.chunks_exact(2 * n);
    match pairs.remainder().get(..n) {
        Some(last) => sum.copy_from_slice(last),
        None => sum.fill(theta.constant_f32(0.0)),
    }
    for pair in pairs.rev() {
        for i in 0..n {
            sum[i] = sum[i].mul_add(square, pair[n + i].mul_add(theta, pair[i]));
        }
    }
}

/// One step with its dense output.
#[derive(Clone, Copy)]
pub struct DenseStep<'a, R> {
    pub ends: Step<'a, R>,
    /// Empty if nobody asked for it.
    pub terms: &'a [R],
}

impl<R: Real> DenseStep<'_, R> {
    /// The time after the share `theta` of the step.
    pub fn time(&self, theta: R) -> R {
        let Step { from, to, .. } = self.ends;
        if theta == R::ONE { to } else { from + theta * (to - from) }
    }

    /// Writes the state there, and returns the time.
    pub fn at_share(&self, theta: R, y: &mut [R]) -> R {
        if theta == R::ONE {
            y.copy_from_slice(self.ends.end);
        } else {
            evaluate(self.terms, theta, y);
        }
        self.time(theta)
    }

    /// The derivative by θ of the entry `i` of the state.
    pub fn slope(&self, i: usize, theta: R) -> R {
        let terms = self.terms.chunks_exact(self.ends.start.len()).enumerate().skip(1);
        terms.rev().fold(R::ZERO, |sum, (k, term)| sum * theta + R::from_usize(k) * term[i])
    }

    /// Whether the slope of the positions is anywhere near the rates, halfway along the step.
    /// It is not, in a step that is unstable.
    pub fn is_coherent(&self, unit: R) -> bool {
        let Step { from, to, start, end } = self.ends;
        let (h, n, half) = (to - from, start.len() / 2, R::from_f32(0.5));
        let defect = |i: usize| {
            let terms = self.terms.chunks_exact(2 * n).rev();
            self.slope(i, half) - h * terms.fold(R::ZERO, |rate, term| rate * half + term[n + i])
        };
        let travel = |i: usize| {
            let rate = start[n + i].abs() + end[n + i].abs() + self.terms[3 * n + i].abs();
            h.abs() * rate + R::EPSILON.sqrt() * start[i].abs().max(unit)
        };
        largest((0..n).map(defect)) <= largest((0..n).map(travel))
    }

    pub fn share(&self, t: R) -> R {
        (t - self.ends.from) / (self.ends.to - self.ends.from)
    }

    pub fn at(&self, t: R, y: &mut [R]) {
        self.at_share(self.share(t), y);
    }
}

/// The number of terms that [`hermite`] writes, which is also its number of evaluations.
pub const HERMITE_TERMS: usize = 6;

/// Dense output with an error of order h⁶, from the ends of a step alone.
///
/// The coordinates are the quintic that matches q, v and a at both ends. Its slope would lose
/// digits in a short step, so the rates have a quintic of their own: it matches v and a at both
/// ends, and a at θ = 1/4 and 3/4. Each of two passes over those inner points gains an order.
pub fn hermite<R: Real, S: Size>(
    system: &dyn SecondOrder<R>,
    size: S,
    Step { from, to, start, end }: Step<'_, R>,
    terms: &mut [R],
) -> usize {
    let (h, n, number) = (to - from, size.get(), R::from_f32);
    let terms = &mut terms[..HERMITE_TERMS * 2 * n];
    let (mut a, mut inside) = (Rows::<R, S, 2>::zeros(size), Rows::<R, S, 2>::zeros(size));
    system.accelerations(from, start, a.row_mut(0));
    system.accelerations(to, end, a.row_mut(1));
    for i in 0..n {
        let (slope, curve) = (h * start[n + i], number(0.5) * h * h * a[i]);
        // What the Taylor parabola at the start misses of the end's value, slope and curvature.
        let x = end[i] - start[i] - slope - curve;
        let y = h * end[n + i] - slope - number(2.0) * curve;
        let z = number(0.5) * h * h * a[n + i] - curve;
        let cubic = number(10.0) * x - number(4.0) * y + z;
        let quartic = number(7.0) * y - number(15.0) * x - number(2.0) * z;
        let q = [start[i], slope, curve, cubic, quartic, x - cubic - quartic];
        let (x, y) = (end[n + i] - start[n + i] - h * a[i], h * (a[n + i] - a[i]));
        let v =
            [start[n + i], h * a[i], number(3.0) * x - y, y - number(2.0) * x, R::ZERO, R::ZERO];
        for (power, term) in terms.chunks_exact_mut(2 * n).enumerate() {
            (term[i], term[n + i]) = (q[power], v[power]);
        }
    }
    for _ in 0..2 {
        let inner = [number(0.25), number(0.75)];
        for (point, theta) in inner.into_iter().enumerate() {
            evaluate(terms, theta, &mut inside);
            system.accelerations(from + theta * h, &inside, a.row_mut(point));
        }
        if !all_finite(&a) {
            break;
        }
        for i in 0..n {
            let rate = |power: usize| 2 * n * power + n + i;
            let [early, late] = [0, 1].map(|point| {
                let horner = |sum, k| sum * inner[point] + R::from_usize(k) * terms[rate(k)];
                h * a.row(point)[i] - (1..HERMITE_TERMS).rev().fold(R::ZERO, horner)
            });
            // Adds θ²(1−θ)²(c + dθ), whose slopes there are ±3c/16 + (21 or −27)d/256.
            let d = (early + late) * number(-128.0) / number(3.0);
            let c = (number(16.0) * early - number(1.3125) * d) / number(3.0);
            for (power, more) in (2..).zip([c, d - c - c, c - d - d, d]) {
                terms[rate(power)] += more;
            }
        }
    }
    HERMITE_TERMS
}
