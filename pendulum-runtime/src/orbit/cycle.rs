//! A periodic orbit that has been found, apart from the model's type.

use super::collocation::{Collocation, Profile};
use super::floquet::Floquet;
use crate::Error;
use crate::model::Description;
use crate::numerics::chebyshev::root;
use crate::numerics::{Matrix, Vector};
use crate::ode::{DenseStep, Step};
use crate::table::Table;
use crate::variations::Motion;

/// Motion with a smaller amplitude, in natural scales, is rest.
pub const REST: f64 = 1e-6;
/// The samples in each interval that make a smooth curve.
const SAMPLES: usize = 24;

#[derive(Clone)]
pub struct Cycle {
    /// With nothing varied.
    pub collocation: Collocation,
    pub profile: Profile,
    pub period: f64,
    pub floquet: Floquet,
    /// The least and the greatest value of each coordinate.
    pub ranges: Vec<[f64; 2]>,
}

impl Cycle {
    pub fn new(
        mut collocation: Collocation,
        mut profile: Profile,
        floquet: Floquet,
    ) -> Result<Self, Error> {
        collocation.tune(&profile);
        collocation.varied.clear();
        profile.unknowns.truncate(collocation.conditions());
        let period = collocation.period(&profile);
        let mut cycle = Self { collocation, profile, period, floquet, ranges: Vec::new() };
        cycle.ranges = cycle.extremes()?;
        Ok(cycle)
    }

    pub fn description(&self) -> &'static Description {
        self.collocation.tangent.field.system.description
    }

    pub fn start(&self) -> Vector {
        self.collocation.physical(self.profile.corner(0))
    }

    /// Half the range of a coordinate.
    pub fn amplitude(&self, coordinate: usize) -> f64 {
        (self.ranges[coordinate][1] - self.ranges[coordinate][0]) / 2.0
    }

    /// The amplitude in the coordinate's natural scale.
    pub fn swing(&self, coordinate: usize) -> f64 {
        self.amplitude(coordinate) / self.collocation.units[coordinate]
    }

    pub fn largest_swing(&self) -> f64 {
        (0..self.ranges.len()).map(|i| self.swing(i)).fold(0.0, f64::max)
    }

    pub fn growth_rate(&self) -> f64 {
        self.floquet.leading().re / self.period
    }

    pub fn monodromy(&self) -> Result<Matrix, Error> {
        let (d, units) = (self.collocation.dimension(), &self.collocation.units);
        let transfers = self.collocation.clone().linearize(&self.profile, None)?.transfers;
        let factors = transfers.iter().map(|transfer| Matrix::from_fn(d, d, |i, j| transfer[i][j]));
        let scaled = factors.fold(Matrix::identity(d, d), |product, factor| factor * product);
        Ok(Matrix::from_fn(d, d, |i, j| scaled[(i, j)] * units[i] / units[j]))
    }

    /// The state at any finite time.
    pub fn at(&self, t: f64) -> Result<Vector, Error> {
        let laps = (t / self.period).floor();
        let t = (t - laps * self.period).clamp(0.0, self.period);
        // The ends of the intervals are more exact than the polynomials between them.
        let state = Vector::from(self.motion(self.profile.locate(t / self.period).0).advance(t)?);
        Ok(state + &self.collocation.shift * laps)
    }

    fn interpolated(&self, share: f64) -> Vector {
        let mut state = vec![0.0; self.collocation.dimension()];
        self.profile.at(share, &mut state);
        self.collocation.physical(&state)
    }

    /// Times and states over one period, both ends included, close enough for a smooth curve.
    pub fn samples(&self) -> Vec<(f64, Vector)> {
        let mut samples = vec![(0.0, self.start())];
        if self.collocation.resolution.is_rough {
            // `new` has taken these very steps, so they do not fail.
            let _ = self.walk(&mut |step| {
                for share in [0.25, 0.5, 0.75, 1.0] {
                    let mut x = Vector::zeros(step.ends.end.len());
                    samples.push((step.at_share(share, x.as_mut_slice()), x));
                }
            });
            return samples;
        }
        for ends in self.profile.mesh.windows(2) {
            let shares = (0..SAMPLES)
                .rev()
                .map(|j| ends[1] - (ends[1] - ends[0]) * j as f64 / SAMPLES as f64);
            samples.extend(shares.map(|share| (share * self.period, self.interpolated(share))));
        }
        samples
    }

    /// Adds the period, the state at `t = 0` and the extremes.
    pub fn columns(table: Table, description: Option<&Description>, rows: &[&Self]) -> Table {
        let columns = || description.into_iter().flat_map(Description::columns);
        let coordinates = columns().take(description.map_or(0, Description::size));
        let extremes = coordinates.flat_map(|name| [format!("{name}.min"), format!("{name}.max")]);
        table
            .with_numbers("period", rows.iter().map(|row| row.period))
            .with_entries(columns(), rows, |row, i| row.start()[i])
            .with_entries(extremes, rows, |row, i| row.ranges[i / 2][i % 2])
    }

    /// The motion from the start of interval `k`.
    fn motion(&self, k: usize) -> Motion<'_> {
        let state = self.collocation.physical(self.profile.corner(k));
        let [from, duration] =
            [self.profile.mesh[k], self.profile.width(k)].map(|x| x * self.period);
        self.collocation.motion(from, state.as_slice(), duration)
    }

    /// Shows each step through each interval. Starting afresh in each keeps to an unstable orbit.
    fn walk(&self, visit: &mut dyn FnMut(DenseStep<'_, f64>)) -> Result<(), Error> {
        let mut ends = self.profile.mesh[1..].iter().enumerate();
        ends.try_for_each(|(k, end)| self.motion(k).follow(end * self.period, visit))
    }

    fn extremes(&self) -> Result<Vec<[f64; 2]>, Error> {
        if !self.collocation.resolution.is_rough {
            let ranges = self.profile.ranges().into_iter().zip(&self.collocation.units);
            return Ok(ranges.map(|(range, unit)| range.map(|q| q * unit)).collect());
        }
        let (n, mut x) = (self.description().size(), self.start());
        let mut ranges: Vec<_> = (0..n).map(|i| [x[i]; 2]).collect();
        self.walk(&mut |step| {
            let Step { start, end, .. } = step.ends;
            for (i, [low, high]) in ranges.iter_mut().enumerate() {
                (*low, *high) = (low.min(end[i]), high.max(end[i]));
                if start[n + i] * end[n + i] < 0.0 {
                    let mut rate = |share| {
                        step.at_share(share, x.as_mut_slice());
                        x[n + i]
                    };
                    // The coordinate's error is the square of the time's.
                    let (first, last) = ((0.0, start[n + i]), (1.0, end[n + i]));
                    let turn = root(&mut rate, first, last, f64::EPSILON.sqrt());
                    rate(turn);
                    (*low, *high) = (low.min(x[i]), high.max(x[i]));
                }
            }
        })?;
        Ok(ranges)
    }
}
crate::settings::debug_summary!([] Cycle |cycle| period: cycle.period, multipliers: cycle.floquet.multipliers);
