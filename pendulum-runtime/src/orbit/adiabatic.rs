//! The Lyapunov exponents of modes that die far faster than the motion changes.
//!
//! To follow such a mode would take steps as short as its life. But it sees the equations as frozen,
//! so its exponent is the mean real part of its eigenvalue of the Jacobian: the adiabatic limit.

use core::f64::consts::TAU;

use crate::Error;
use crate::numerics::{Eigen, Matrix, Vector, largest, sort};
use crate::variations::TangentField;

/// A mode is fast if its rate of decay is this many times the motion's frequency.
const SEPARATION: f64 = 8.0;
/// Below so many lives of the fastest mode, a run is short enough to follow them all.
const AFFORDABLE: f64 = 1e5;

/// The Jacobian in natural units at one time, and the real parts of its eigenvalues, largest first.
struct Frozen {
    t: f64,
    jacobian: Matrix,
    rates: Vec<f64>,
}

pub struct FastModes<'a> {
    tangent: &'a TangentField,
    units: Vector,
    /// The number of modes that are not fast.
    pub slow: usize,
    last: Frozen,
    /// For each fast mode, the logarithm of how much it has grown.
    pub growth: Vec<f64>,
    /// By how much that may be wrong since the equations change, and since its rate may have been
    /// mistaken for a neighbour's.
    lag: Vec<f64>,
    has_met: Vec<bool>,
    /// The integral of the square of its rate, and the time so far.
    squares: Vec<f64>,
    duration: f64,
}

impl Frozen {
    fn new(
        tangent: &TangentField,
        units: &Vector,
        t: f64,
        x: &[f64],
    ) -> Result<(Self, Eigen), Error> {
        let jacobian = tangent.jacobian(t, x).map_with_location(|i, j, x| x * units[j] / units[i]);
        let eigen = Eigen::new(&jacobian)?;
        let mut rates: Vec<_> = eigen.values.iter().map(|value| value.re).collect();
        sort(&mut rates, |a, b| b.total_cmp(a));
        Ok((Self { t, jacobian, rates }, eigen))
    }
}

impl<'a> FastModes<'a> {
    /// Those of a run of this length from a state, if it has any that are worth leaving out.
    pub fn find(tangent: &'a TangentField, t: f64, x: &[f64], length: f64) -> Option<Self> {
        let (field, n) = (&tangent.field, x.len() / 2);
        let units = field.units(field.rate(t, x));
        let (last, eigen) = Frozen::new(tangent, &units, t, x).ok()?;
        let sizes = eigen.values.iter().map(|value| value.norm());
        let slowest =
            sizes.filter(|&size| size > eigen.backward_error).fold(f64::INFINITY, f64::min);
        let forcing = field.period().map_or(0.0, |period| TAU / period);
        let frequency = largest((0..n).map(|i| x[n + i] / units[i]).chain([slowest, forcing]));
        let slow = last.rates.partition_point(|&rate| rate >= -SEPARATION * frequency);
        let (zeros, fastest) = (vec![0.0; 2 * n - slow], -last.rates[2 * n - 1]);
        (!zeros.is_empty() && fastest * length > AFFORDABLE).then(|| Self {
            tangent,
            units,
            slow,
            last,
            has_met: vec![false; zeros.len()],
            growth: zeros.clone(),
            lag: zeros.clone(),
            squares: zeros,
            duration: 0.0,
        })
    }

    /// Forgets the transient.
    pub fn restart(&mut self) {
        [&mut self.growth, &mut self.lag, &mut self.squares]
            .into_iter()
            .for_each(|sums| sums.fill(0.0));
        self.has_met.fill(false);
        self.duration = 0.0;
    }

    /// Goes on to this state, by the trapezoid rule.
    pub fn advance(&mut self, t: f64, x: &[f64]) -> Result<(), Error> {
        let (next, _) = Frozen::new(self.tangent, &self.units, t, x)?;
        let (last, step) = (&self.last, t - self.last.t);
        let turn = (&next.jacobian - &last.jacobian).norm() / next.jacobian.norm();
        let change = |i: usize| (next.rates[i] - last.rates[i]).abs();
        // The two of a complex pair have one rate, so it does not matter which is which.
        let meets = |i: usize| {
            let gap = next.rates.get(i + 1).map_or(f64::INFINITY, |lower| next.rates[i] - lower);
            gap > 0.0 && gap.is_finite() && gap <= change(i) + change(i + 1)
        };
        for (k, i) in (self.slow..next.rates.len()).enumerate() {
            let rate = last.rates[i].midpoint(next.rates[i]);
            self.growth[k] += rate * step;
            self.squares[k] += rate * rate * step;
            self.lag[k] += turn.max(change(i) / rate.abs());
            self.has_met[k] |= meets(i - 1) || meets(i);
        }
        (self.last, self.duration) = (next, self.duration + step);
        Ok(())
    }

    /// How far each mean may be from its exponent.
    pub fn errors(&self) -> Vec<f64> {
        let error = |k: usize| {
            let mean = self.growth[k] / self.duration;
            let variance = (self.squares[k] / self.duration - mean * mean).max(0.0);
            self.lag[k] / self.duration + if self.has_met[k] { variance.sqrt() } else { 0.0 }
        };
        (0..self.growth.len()).map(error).collect()
    }
}
