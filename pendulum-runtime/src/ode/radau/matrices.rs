//! The matrices of Newton's method, one for each mode of the tableau: dense, or articulated.

use super::articulated::{self, Articulated};
use super::complex::{Complex, inverse};
use super::dense::Shifted;
use super::tableau::{EIGENVALUES, MODES};
use crate::Real;
use crate::model::Description;
use crate::numerics::{dot, largest};
use crate::ode::SecondOrder;

/// They are those of one block of the system.
pub struct Matrices<'a, R> {
    description: &'static Description,
    is_articulated: bool,
    /// What `SecondOrder::linearize` writes.
    pub slopes: &'a mut [R],
    factors: &'a mut [R],
    room: &'a mut [R],
    pivots: &'a mut [usize],
}

/// Of the slopes, of one mode's factors, and of the room.
fn lengths<R: Real>(system: &dyn SecondOrder<R>) -> [usize; 3] {
    let square = 2 * system.description().size().pow(2);
    if system.is_articulated() {
        articulated::lengths(system.description())
    } else {
        [square, square, 0]
    }
}

fn shift<R: Real>(mode: usize, h: R) -> Complex<R> {
    EIGENVALUES[mode].map(|part| part.get::<R>() / h)
}

impl<'a, R: Real> Matrices<'a, R> {
    /// Their share of the workspace.
    pub fn length(system: &dyn SecondOrder<R>) -> usize {
        let [slopes, factors, room] = lengths(system);
        slopes + MODES * factors + room
    }

    pub fn new(system: &dyn SecondOrder<R>, share: &'a mut [R], pivots: &'a mut [usize]) -> Self {
        let [slopes, factors, _] = lengths(system);
        let (slopes, rest) = share.split_at_mut(slopes);
        let (factors, room) = rest.split_at_mut(MODES * factors);
        let (description, is_articulated) = (system.description(), system.is_articulated());
        Self { description, is_articulated, slopes, factors, room, pivots }
    }

    /// Adds to new `slopes` what the model leaves out.
    pub fn complete(&mut self) {
        if self.is_articulated {
            articulated::add_turning(self.description, self.slopes, self.room);
        }
    }

    fn dense(&mut self, mode: usize, h: R) -> Shifted<'_, R> {
        let n = self.description.size();
        Shifted {
            shift: shift(mode, h),
            jacobians: self.slopes,
            rows: &mut self.factors[mode * 2 * n * n..][..2 * n * n],
            pivots: &mut self.pivots[mode * n..][..n],
        }
    }

    fn articulated(&mut self, mode: usize) -> Articulated<'_, R> {
        let length = self.factors.len() / MODES;
        let factors = &mut self.factors[mode * length..][..length];
        Articulated::new(self.description, self.slopes, factors, self.room)
    }

    pub fn factorize(&mut self, h: R) {
        for mode in 0..MODES {
            if self.is_articulated {
                let shift = shift(mode, h);
                self.articulated(mode).factorize([shift, [R::ONE, R::ZERO], inverse(shift)]);
            } else {
                self.dense(mode, h).factorize();
            }
        }
    }

    /// Solves in place, with the factors for the step `h`. The vector is the real parts of all q and
    /// v, and then the imaginary ones.
    pub fn solve(&mut self, mode: usize, h: R, vector: &mut [R]) {
        let (n, block) = (vector.len() / 4, self.description.size());
        for first in (0..n).step_by(block) {
            let mut parts = vector.chunks_exact_mut(n).map(|part| &mut part[first..][..block]);
            let parts = core::array::from_fn(|_| parts.next().unwrap_or_default());
            if self.is_articulated {
                self.articulated(mode).solve(shift(mode, h), parts);
            } else {
                self.dense(mode, h).solve(parts);
            }
        }
    }

    /// The largest magnitude among the eigenvalues of the last Jacobian, by power iteration. It
    /// spoils the factors if they are articulated. The `room` is for four numbers to a coordinate.
    pub fn spectral_radius(&mut self, room: &mut [R]) -> R {
        const ROUNDS: usize = 12;
        let n = self.description.size();
        let (point, a) = room[..4 * n].split_at_mut(2 * n);
        for (i, x) in point.iter_mut().enumerate() {
            *x = R::from_usize(i * 7 % 11) - R::from_f32(4.5);
        }
        if self.is_articulated {
            self.articulated(0).factorize([[R::ONE, R::ZERO], [R::ZERO; 2], [R::ZERO; 2]]);
        }
        let mut logarithm = R::ZERO;
        for round in 0..2 * ROUNDS {
            let (q, v) = point.split_at_mut(n);
            if self.is_articulated {
                self.articulated(0).accelerate(q, v, a);
            } else {
                let (by_q, by_v) = self.slopes.split_at(n * n);
                for i in 0..n {
                    a[i] = dot(&by_q[i * n..][..n], q) + dot(&by_v[i * n..][..n], v);
                }
            }
            q.copy_from_slice(v);
            v.copy_from_slice(&a[..n]);
            let growth = largest(point.iter().copied());
            if growth == R::ZERO {
                return growth;
            }
            point.iter_mut().for_each(|x| *x /= growth);
            logarithm += if round < ROUNDS { R::ZERO } else { growth.ln() };
        }
        (logarithm / R::from_usize(ROUNDS)).exp()
    }
}
