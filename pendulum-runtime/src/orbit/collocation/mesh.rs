//! Chooses the mesh: fine enough for the orbit, and for each disturbance that outlives a period.
//!
//! The *need* of an interval is its length over the longest that would do. A new mesh spreads the
//! needs evenly, which is de Boor's equidistribution.

use std::sync::Arc;

use super::scheme::{CHECK, DEGREE, LESSER};
use super::{Collocation, Profile};
use crate::Error;
use crate::numerics::{Eigen, Matrix, largest, spaced};

/// The need that a new mesh aims for, which leaves room for the orbit to change.
const AIM: f64 = 0.8;
/// The most by which one new mesh lengthens an interval, and shortens it for the orbit's sake.
const COARSEST: f64 = 2.0;
const FINEST: f64 = 8.0;
/// The error within an interval, over its length times the kink at its start.
const KINK: f64 = 0.05;
/// The errors allowed there, in tolerances, for the coordinates and for the rates. The ends, and with
/// them the period and the multipliers, have nearly twice the order.
const INTERIOR: [f64; 2] = [1e3, 1e4];
/// The tolerance for a guess, over the gap between its ends.
const GUESSED: f64 = 1e-7;
/// The most numbers that the responses of all intervals may hold: a gigabyte.
const MEMORY: usize = 1 << 27;

/// What an orbit has shown of the mesh that it needs, which holds for its neighbours too.
#[derive(Clone, Copy, Debug)]
pub struct Resolution {
    /// The longest interval.
    pub longest: f64,
    /// By how much the multipliers want the intervals shorter than the orbit does.
    pub fineness: f64,
    /// Whether the forces have kinks or jumps along it, so that the intervals are integrated.
    pub is_rough: bool,
    /// The number of even times by which a continuation knows it. They are ends of rough intervals.
    pub samples: usize,
    /// The largest error of a multiplier when it was last measured, and the orbits since then.
    pub last_error: (f64, usize),
}

impl Default for Resolution {
    fn default() -> Self {
        Self {
            longest: 0.25,
            fineness: 1.0,
            is_rough: false,
            samples: 6,
            last_error: (f64::INFINITY, 0),
        }
    }
}

pub struct Needs {
    pub each: Vec<f64>,
    /// False if the disturbances were left out, since they would need more intervals than allowed.
    pub covers_disturbances: bool,
}

impl Needs {
    pub fn worst(&self) -> f64 {
        largest(self.each.iter().copied())
    }

    /// Whether the next orbit of a branch would do better on a new mesh.
    pub fn is_stale(&self) -> bool {
        self.worst() > 0.9 || intervals(&self.each) < 0.85 * self.each.len() as f64
    }
}

fn intervals(needs: &[f64]) -> f64 {
    (needs.iter().sum::<f64>() / AIM).ceil()
}

pub fn uniform(count: usize) -> Arc<[f64]> {
    (0..=count).map(|k| spaced(0.0, 1.0, k, count + 1)).collect()
}

impl Collocation {
    fn most_intervals(&self) -> usize {
        let fitting = MEMORY / (DEGREE * self.dimension() * (self.dimension() + 4));
        self.steps.max_steps.unwrap_or(usize::MAX).min(fitting.max(64))
    }

    /// The needs of a solution. For a mere guess, only the disturbances that grow count.
    pub fn needs(&self, profile: &Profile, is_guess: bool) -> Result<Needs, Error> {
        let (count, period) = (profile.intervals(), self.period(profile));
        let mut tolerance = self.steps.tolerance;
        if is_guess {
            // The worse it closes, the less of its detail is the orbit's.
            let (start, end) = (profile.corner(0), profile.corner(count));
            let gaps = (0..start.len()).map(|i| end[i] - start[i] - self.shift[i] / self.units[i]);
            tolerance = tolerance.max(GUESSED * largest(gaps).min(1.0));
        }
        let relative_widths = profile.relative_widths();
        let order = (DEGREE + 1) as f64;
        let finer_tolerance = tolerance / self.resolution.fineness.powf(order);
        let own = |k: usize| {
            // A guess need not close.
            let k_or_next = if is_guess { k.max(1) } else { k };
            let error = if self.resolution.is_rough { 0.0 } else { error(profile, k_or_next) };
            // A finer mesh does not shrink what rounding adds to the estimate.
            let rounding = 0.01 * f64::EPSILON / relative_widths[k];
            let allowed = finer_tolerance.max(rounding).min(tolerance);
            let need = (error / allowed).powf(order.recip()).min(FINEST * AIM);
            need.max(AIM / COARSEST).max(0.999 * AIM * profile.width(k) / self.resolution.longest)
        };
        let alone: Vec<_> = (0..count).map(own).collect();
        let mut each = alone.clone();
        for (k, need) in each.iter_mut().enumerate() {
            let t = period * profile.mesh[k + 1];
            let jacobian =
                self.tangent.jacobian(t, self.physical(profile.corner(k + 1)).as_slice());
            let only_growth = is_guess || self.resolution.is_rough;
            let step = period * profile.width(k);
            *need =
                self.disturbance_need(&jacobian, (step, period, tolerance), *need, only_growth)?;
        }
        let covers_disturbances = intervals(&each) <= self.most_intervals() as f64;
        Ok(Needs { each: if covers_disturbances { each } else { alone }, covers_disturbances })
    }

    /// The need of the modes that the equations would have if they stayed as they are at one
    /// instant, or `least` if that is more.
    ///
    /// The scheme damps a mode that it does not resolve. That is right only for one that dies anyway,
    /// and no comparison of two schemes would show it.
    fn disturbance_need(
        &self,
        jacobian: &Matrix,
        (step, period, tolerance): (f64, f64, f64),
        least: f64,
        only_growth: bool,
    ) -> Result<f64, Error> {
        let order = 2.0 * LESSER as f64;
        let allowed = (30.0 * tolerance * step / period / CHECK.error_constant).powf(1.0 / order);
        if !jacobian.iter().all(|x| x.is_finite()) {
            return Ok(least);
        }
        // The roots of λ² = K + λ C are no larger than those with the norms of K and C.
        let n = jacobian.nrows() / 2;
        let [stiffness, damping] = [0, n].map(|first| {
            let entry = |i: usize, j: usize| jacobian[(n + i, first + j)].abs() * self.units[j];
            largest((0..n).map(|i| (0..n).map(|j| entry(i, j)).sum::<f64>() / self.units[i]))
        });
        if step * (0.5 * damping + (0.25 * damping * damping + stiffness).sqrt()) <= least * allowed
        {
            return Ok(least);
        }
        let needs = Eigen::new(jacobian)?.values.into_iter().map(|value| {
            let rate = if only_growth { value.re } else { value.norm() };
            step * rate / allowed * (value.re.min(0.0) * period / order).exp()
        });
        Ok(needs.fold(least, f64::max))
    }

    /// A mesh that meets the needs of a profile.
    pub fn mesh(&self, profile: &Profile, needs: &Needs) -> Result<Arc<[f64]>, Error> {
        let needs = &needs.each;
        let densest = || largest(needs.iter().enumerate().map(|(k, need)| need / profile.width(k)));
        let count =
            if self.resolution.is_rough { (densest() / AIM).ceil() } else { intervals(needs) };
        if count.is_nan() || count > self.most_intervals() as f64 {
            let reason = "it needs a finer mesh than `max_steps` or the memory allows";
            return Err(
                Error::cannot("resolve the orbit", reason).shown_by("its size", None, count)
            );
        }
        #[allow(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "it is in range"
        )]
        let count = count as usize;
        if self.resolution.is_rough {
            return Ok(uniform(count.next_multiple_of(self.resolution.samples)));
        }
        let share = needs.iter().sum::<f64>() / count as f64;
        let (mut mesh, mut before) = (vec![0.0], 0.0);
        for (k, need) in needs.iter().enumerate() {
            while mesh.len() < count && share * mesh.len() as f64 <= before + need {
                let part = (share * mesh.len() as f64 - before) / need;
                mesh.push(profile.mesh[k] + part * profile.width(k));
            }
            before += need;
        }
        mesh.push(1.0);
        Ok(mesh.into())
    }

    /// The mesh to begin with.
    pub fn first_mesh(&self) -> Arc<[f64]> {
        let count =
            (1..usize::MAX).find(|&k| k as f64 * self.resolution.longest > 0.999).unwrap_or(1);
        let multiple = if self.resolution.is_rough { self.resolution.samples } else { 1 };
        uniform(usize::next_multiple_of(count, multiple))
    }
}

/// The error of the polynomial of interval `k`, relative to 1 + its size, and over [`INTERIOR`].
///
/// The equations hold at the end of the interval before. By how much they fail at the start of this
/// one shows in the kink between the two.
fn error(profile: &Profile, k: usize) -> f64 {
    let (d, count) = (profile.dimension, profile.intervals());
    let mut slopes = vec![0.0; 2 * d];
    let (left, right) = slopes.split_at_mut(d);
    profile.slope((k + count - 1) % count, DEGREE, left);
    profile.slope(k, 0, right);
    let kink = largest((0..d).map(|i| (left[i] - right[i]) / INTERIOR[2 * i / d]));
    KINK * profile.width(k) * kink / (1.0 + largest(profile.corner(k).iter().copied()))
}
