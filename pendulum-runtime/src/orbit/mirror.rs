//! A symmetry that takes orbits to orbits: it swaps coordinates or their signs, and may delay them.

use core::f64::consts::PI;

use super::collocation::{Collocation, Profile, Regime};
use super::cycle::Cycle;
use crate::continuation::Range;
use crate::numerics::{Vector, largest, scattered};
use crate::variations::VectorField;

/// How well an orbit and its critical mode must fit a symmetry for it to be tried on the equations.
const LIKENESS: f64 = 1e-3;
/// How well the equations must keep it.
const EXACTNESS: f64 = 1e-9;

/// The image of `q(t)` is `sign · q[source](t + delay) + offset`, in natural units.
#[derive(Clone, Debug)]
pub struct Mirror {
    /// The source and the sign of each coordinate.
    sources: Vec<(usize, f64)>,
    offsets: Vec<f64>,
    /// A share of the period.
    delay: f64,
}

impl Mirror {
    /// The delay by half a period, which leaves alone an orbit that runs twice along another.
    pub fn half_period(collocation: &Collocation) -> Self {
        let n = collocation.dimension() / 2;
        let offsets = (0..n).map(|i| -0.5 * collocation.shift[i] / collocation.units[i]).collect();
        Self { sources: (0..n).map(|i| (i, 1.0)).collect(), offsets, delay: 0.5 }
    }

    /// The same symmetry, for orbits of twice the period.
    pub fn doubled(&self) -> Self {
        Self { delay: self.delay / 2.0, ..self.clone() }
    }

    /// The symmetry that keeps an orbit and reverses a mode of it, if the model has one all over the
    /// range. Both are given by their samples.
    pub fn broken_by(
        collocation: &Collocation,
        range: &Range,
        orbit: &[f64],
        mode: &[f64],
    ) -> Option<Self> {
        let (d, n) = (collocation.dimension(), collocation.dimension() / 2);
        let (count, size) = (orbit.len() / d, largest(mode.iter().copied()));
        let fit = |delay: f64, idle: f64| {
            let plain = Self { offsets: vec![0.0; n], delay, ..Self::half_period(collocation) };
            let later = plain.samples(collocation, orbit, 1.0);
            let later_mode = plain.samples(collocation, mode, 0.0);
            let offset = |i: usize, (j, sign): (usize, f64)| {
                (0..count).map(|k| orbit[k * d + i] - sign * later[k * d + j]).sum::<f64>()
                    / count as f64
            };
            let misfit = |i: usize, (j, sign): (usize, f64)| {
                let offset = offset(i, (j, sign));
                largest((0..2 * count).flat_map(|half| {
                    let (own, other) = (half * n + i, half * n + j);
                    let moved =
                        orbit[own] - sign * later[other] - if half % 2 == 0 { offset } else { 0.0 };
                    [moved, (mode[own] + sign * later_mode[other]) / size]
                }))
            };
            // A coordinate that stands still fits either sign.
            let source = |i: usize| {
                let mut all = (0..n).flat_map(|j| [idle, -idle].map(|sign| ((i + j) % n, sign)));
                all.find(|&source| misfit(i, source) <= LIKENESS)
            };
            let sources: Vec<_> = (0..n).map(source).collect::<Option<_>>()?;
            let exact = |x: f64| {
                Some(PI * (x / PI).round()).filter(|y| (x - y).abs() <= LIKENESS).unwrap_or(x)
            };
            let offsets = (0..n).map(|i| exact(offset(i, sources[i]))).collect();
            let is_mutual = (0..n).all(|i| sources[sources[i].0].0 == i);
            is_mutual.then_some(Self { sources, offsets, delay })
        };
        let candidates = [(0.5, -1.0), (0.0, -1.0), (0.5, 1.0), (0.0, 1.0)].into_iter();
        let mut fitting = candidates.filter_map(|(delay, idle)| fit(delay, idle));
        fitting.find(|mirror| mirror.holds(collocation, range, &orbit[..d]))
    }

    /// Whether the equations have this symmetry, at states near one and at values all over a range.
    fn holds(&self, collocation: &Collocation, range: &Range, near: &[f64]) -> bool {
        let mut field = collocation.tangent.field.clone();
        let (d, mut tried) = (near.len(), 0);
        for k in 0..8 {
            field.set(range.parameter, range.from + (range.to - range.from) * scattered(k).abs());
            // Far states too, since a stop on one side breaks the symmetry only there.
            let state: Vec<_> = (0..d)
                .map(|i| near[i] + 0.05 * (k * k + 1) as f64 * scattered(k * d + i))
                .collect();
            let miss = self.miss(collocation, &field, scattered(k + 8).abs(), &state);
            if miss > EXACTNESS {
                return false;
            }
            tried += usize::from(miss.is_finite());
        }
        tried >= 2
    }

    /// By what share the equations at the image of a state differ from the image of the equations.
    /// The state is at a share of the period.
    fn miss(
        &self,
        collocation: &Collocation,
        field: &VectorField,
        time: f64,
        state: &[f64],
    ) -> f64 {
        let period = match collocation.regime {
            Regime::Forced(multiple) => multiple * field.period().unwrap_or(1.0),
            _ => 0.0,
        };
        let velocity = |share: f64, x: &[f64]| {
            field
                .at(share * period, collocation.physical(x).as_slice())
                .component_div(&collocation.units)
        };
        let expected = Vector::from(self.state(velocity(time, state).as_slice(), 0.0));
        let miss = velocity(time - self.delay, &self.state(state, 1.0)) - &expected;
        miss.norm() / (expected.norm() + collocation.frequency())
    }

    /// The image of one state, with this share of the offsets: 0 for a change of a state.
    fn state(&self, state: &[f64], share: f64) -> Vec<f64> {
        let (n, sources) = (self.sources.len(), self.sources.iter());
        let coordinates =
            sources.clone().zip(&self.offsets).map(|(&(j, sign), c)| sign * state[j] + share * c);
        coordinates.chain(sources.map(|&(j, sign)| sign * state[n + j])).collect()
    }

    /// The image of the samples of an orbit, likewise. The delay is a whole number of them.
    pub fn samples(&self, collocation: &Collocation, samples: &[f64], share: f64) -> Vec<f64> {
        let (d, count) = (collocation.dimension(), collocation.resolution.samples);
        let ahead = (0..count).find(|&k| k as f64 + 0.5 > self.delay * count as f64).unwrap_or(0);
        let image = |k: usize| {
            let turns =
                |i: usize| share * (k / count) as f64 * collocation.shift[i] / collocation.units[i];
            let state: Vec<_> = (0..d).map(|i| samples[k % count * d + i] + turns(i)).collect();
            self.state(&state, share)
        };
        (ahead..ahead + count).flat_map(image).collect()
    }

    /// The image of an orbit, if the symmetry holds all along it. Its mesh is the delayed one, so its
    /// polynomials are the same.
    pub fn cycle(&self, cycle: &Cycle) -> Option<Cycle> {
        let (mut collocation, profile) = (cycle.collocation.clone(), &cycle.profile);
        let is_kept = |(t, state): &(f64, Vector)| {
            let state = state.component_div(&collocation.units);
            self.miss(&collocation, &collocation.tangent.field, t / cycle.period, state.as_slice())
                <= EXACTNESS
        };
        // The ends are left out, where a forcing is likeliest to jump.
        let samples = cycle.samples();
        if !samples.iter().skip(1).step_by(2).filter(|(t, _)| *t < cycle.period).all(is_kept) {
            return None;
        }
        let turns = collocation.shift.component_div(&collocation.units);
        let delayed = profile.mesh.iter().chain(&profile.mesh[1..]).enumerate();
        let delayed =
            delayed.map(|(k, time)| time - self.delay + f64::from(k > profile.intervals()));
        let inner = delayed.filter(|time| (1e-12..1.0 - 1e-12).contains(time));
        let mesh = [0.0].into_iter().chain(inner).chain([1.0]).collect();
        let image = Profile::from_fn(mesh, turns.len(), |time, out| {
            let laps = f64::from(time + self.delay > 1.0);
            profile.at(time + self.delay - laps, out);
            out.iter_mut().zip(&turns).for_each(|(x, turns)| *x += laps * turns);
            out.copy_from_slice(&self.state(out, 1.0));
        });
        collocation.shift = collocation.physical(&self.state(turns.as_slice(), 0.0));
        collocation.held =
            collocation.held.map(|(i, _)| (i, image.mean()[i] * collocation.units[i]));
        Cycle::new(
            collocation,
            Profile { unknowns: profile.unknowns.clone(), ..image },
            cycle.floquet.clone(),
        )
        .ok()
    }
}
