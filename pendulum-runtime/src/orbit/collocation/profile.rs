//! A motion over one period as a polynomial on each interval of a mesh, or a change of one.

use std::borrow::Cow;
use std::sync::Arc;

use super::scheme::{DEGREE, MAIN, basis};
use crate::numerics::chebyshev::root;
use crate::numerics::largest;

/// Times are shares of the period, and states are in natural units.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The ends of the intervals, from 0 to 1.
    pub mesh: Arc<[f64]>,
    /// The state at 0, and then at each point of each interval.
    pub states: Vec<f64>,
    /// The length of a state.
    pub dimension: usize,
    /// The unknowns that are no states, as [`Collocation`](super::Collocation) lists them.
    pub unknowns: Vec<f64>,
}

/// The time of each state of a profile on this mesh.
pub fn times(mesh: &[f64]) -> impl Iterator<Item = f64> {
    let points = mesh.windows(2).flat_map(|ends| {
        MAIN.points.iter().map(|theta| ends[1] - (1.0 - theta) * (ends[1] - ends[0]))
    });
    core::iter::once(mesh[0]).chain(points)
}

impl Profile {
    /// `write` gives the state of length `d` at each time, in order.
    pub fn from_fn(mesh: Arc<[f64]>, d: usize, mut write: impl FnMut(f64, &mut [f64])) -> Self {
        let mut states = vec![0.0; ((mesh.len() - 1) * DEGREE + 1) * d];
        times(&mesh).zip(states.chunks_exact_mut(d)).for_each(|(time, state)| write(time, state));
        Self { mesh, states, dimension: d, unknowns: Vec::new() }
    }

    pub fn intervals(&self) -> usize {
        self.mesh.len() - 1
    }

    pub fn width(&self, k: usize) -> f64 {
        self.mesh[k + 1] - self.mesh[k]
    }

    /// The states of interval `k`, both ends included.
    pub fn interval(&self, k: usize) -> &[f64] {
        let d = self.dimension;
        &self.states[k * DEGREE * d..][..(DEGREE + 1) * d]
    }

    /// The state at `mesh[k]`.
    pub fn corner(&self, k: usize) -> &[f64] {
        let d = self.dimension;
        &self.states[k * DEGREE * d..][..d]
    }

    /// The intervals from `mesh[from]` to `mesh[to]` alone.
    pub fn part(&self, from: usize, to: usize) -> Self {
        let (mesh, dimension) = (self.mesh[from..=to].into(), self.dimension);
        let states = self.states[from * DEGREE * dimension..(to * DEGREE + 1) * dimension].into();
        Self { mesh, states, dimension, unknowns: self.unknowns.clone() }
    }

    /// The parts one after another. Where two meet, the later one gives the state.
    pub fn joined(parts: &[Self]) -> Self {
        let mut whole = parts[0].clone();
        for part in &parts[1..] {
            whole.mesh = [&whole.mesh, &part.mesh[1..]].concat().into();
            whole.states.truncate(whole.states.len() - whole.dimension);
            whole.states.extend_from_slice(&part.states);
        }
        whole
    }

    /// The interval that holds a time, and the share of it that has passed by then.
    pub fn locate(&self, time: f64) -> (usize, f64) {
        let k = self.mesh.partition_point(|&end| end <= time).clamp(1, self.intervals()) - 1;
        (k, (time - self.mesh[k]) / self.width(k))
    }

    pub fn at(&self, time: f64, out: &mut [f64]) {
        let (k, theta) = self.locate(time);
        interpolate(self.interval(k), theta, out);
    }

    /// The states at `count` even times from 0 on.
    pub fn samples(&self, count: usize) -> Vec<f64> {
        let mut samples = vec![0.0; count * self.dimension];
        for (j, state) in samples.chunks_exact_mut(self.dimension).enumerate() {
            self.at(j as f64 / count as f64, state);
        }
        samples
    }

    /// The weights of the states whose sum is the product of `normal` with the samples.
    pub fn weights_of_samples(&self, normal: &[f64]) -> Vec<f64> {
        let count = normal.len() / self.dimension;
        self.weights_at((0..count).map(|j| j as f64 / count as f64), normal)
    }

    /// The same for the states at any times.
    pub fn weights_at(&self, times: impl Iterator<Item = f64>, normal: &[f64]) -> Vec<f64> {
        let (d, mut weights) = (self.dimension, vec![0.0; self.states.len()]);
        for (time, part) in times.zip(normal.chunks_exact(d)) {
            let (k, theta) = self.locate(time);
            for (node, share) in weights[k * DEGREE * d..].chunks_exact_mut(d).zip(basis(theta)) {
                node.iter_mut().zip(part).for_each(|(weight, part)| *weight += share * part);
            }
        }
        weights
    }

    /// The weight of each state in a mean over the period.
    pub fn quadrature(&self) -> Vec<f64> {
        let weights = |k: usize| MAIN.weights().iter().map(move |weight| weight * self.width(k));
        core::iter::once(0.0).chain((0..self.intervals()).flat_map(weights)).collect()
    }

    pub fn mean(&self) -> Vec<f64> {
        let mut mean = vec![0.0; self.dimension];
        for (state, weight) in self.states.chunks_exact(mean.len()).zip(self.quadrature()) {
            mean.iter_mut().zip(state).for_each(|(sum, x)| *sum += weight * x);
        }
        mean
    }

    /// How far the states stray from the first.
    pub fn spread(&self) -> f64 {
        largest(self.states.iter().zip(self.corner(0).iter().cycle()).map(|(x, first)| x - first))
    }

    /// The slope of the polynomial of interval `k` at one of its nodes.
    pub fn slope(&self, k: usize, node: usize, out: &mut [f64]) {
        weigh_rises(self.interval(k), &MAIN.derivative[node], out);
        let factor = self.width(k).recip();
        out.iter_mut().for_each(|slope| *slope *= factor);
    }

    /// The least and the greatest value of each coordinate.
    pub fn ranges(&self) -> Vec<[f64; 2]> {
        let (d, n) = (self.dimension, self.dimension / 2);
        let mut ranges: Vec<_> = self.states[..n].iter().map(|&q| [q; 2]).collect();
        for states in (0..self.intervals()).map(|k| self.interval(k)) {
            let at = |entry: usize, theta: f64| {
                basis(theta).iter().zip(states[entry..].iter().step_by(d)).map(|(a, b)| a * b).sum()
            };
            for (node, (before, after)) in states.chunks(d).zip(states[d..].chunks(d)).enumerate() {
                for (i, [low, high]) in ranges.iter_mut().enumerate() {
                    (*low, *high) = (low.min(after[i]), high.max(after[i]));
                    if before[n + i] * after[n + i] < 0.0 {
                        let first = (MAIN.node(node), before[n + i]);
                        let last = (MAIN.node(node + 1), after[n + i]);
                        // The coordinate's error is the square of the time's.
                        let turn = root(&mut |x| at(n + i, x), first, last, f64::EPSILON.sqrt());
                        (*low, *high) = (low.min(at(i, turn)), high.max(at(i, turn)));
                    }
                }
            }
        }
        ranges
    }

    /// The same on another mesh.
    pub fn on(&self, mesh: &Arc<[f64]>) -> Cow<'_, Self> {
        if Arc::ptr_eq(mesh, &self.mesh) {
            return Cow::Borrowed(self);
        }
        let (d, mut k) = (self.dimension, 0);
        let moved = Self::from_fn(mesh.clone(), d, |time, out| {
            while k + 1 < self.intervals() && self.mesh[k + 1] < time {
                k += 1;
            }
            interpolate(&self.states[k * DEGREE * d..], (time - self.mesh[k]) / self.width(k), out);
        });
        Cow::Owned(Self { unknowns: self.unknowns.clone(), ..moved })
    }

    /// Over two periods. In the second each state is multiplied by `sign`, and `shift` is added.
    pub fn twice(&self, sign: f64, shift: &[f64]) -> Self {
        let later = self.mesh[1..].iter().map(|time| time + 1.0);
        let mesh = self.mesh.iter().copied().chain(later).map(|time| time / 2.0).collect();
        let later = self.states[shift.len()..]
            .iter()
            .zip(shift.iter().cycle())
            .map(|(x, shift)| sign * x + shift);
        Self { mesh, states: self.states.iter().copied().chain(later).collect(), ..self.clone() }
    }

    pub fn entries(&self) -> impl Iterator<Item = f64> {
        self.states.iter().chain(&self.unknowns).copied()
    }

    /// Adds a multiple of another profile.
    pub fn add(&mut self, factor: f64, other: &Self) {
        let other = other.on(&self.mesh);
        self.states.iter_mut().zip(&other.states).for_each(|(x, y)| *x += factor * y);
        self.unknowns.iter_mut().zip(&other.unknowns).for_each(|(x, y)| *x += factor * y);
    }

    pub fn plus(&self, factor: f64, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add(factor, other);
        sum
    }

    pub fn times(mut self, factor: f64) -> Self {
        self.states.iter_mut().chain(&mut self.unknowns).for_each(|x| *x *= factor);
        self
    }
}

/// The state at θ, from the states of an interval.
pub fn interpolate(states: &[f64], theta: f64, out: &mut [f64]) {
    weigh_rises(states, basis(theta).last_chunk::<DEGREE>().expect("it is one longer"), out);
    out.iter_mut().zip(states).for_each(|(x, first)| *x += first);
}

/// The weighted sum of how far each later state is from the first, which keeps a constant exact.
#[inline]
fn weigh_rises<const M: usize>(states: &[f64], weights: &[f64; M], out: &mut [f64]) {
    // A state has an even length, and two numbers fill a register.
    let (pairs, sums) = (states.as_chunks::<2>().0, out.as_chunks_mut::<2>().0);
    let n = sums.len();
    for (i, out) in sums.iter_mut().enumerate() {
        let (column, mut sum) = (&pairs[i..][..=M * n], [0.0; 2]);
        for j in 0..M {
            let (first, later) = (column[0], column[(j + 1) * n]);
            sum = [0, 1].map(|half| sum[half] + weights[j] * (later[half] - first[half]));
        }
        *out = sum;
    }
}
