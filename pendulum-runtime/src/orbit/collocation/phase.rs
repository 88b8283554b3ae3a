//! The phase condition `∫ (q − q₀)·v₀ dt = 0`, which keeps an orbit in step with another.

use std::borrow::Cow;

use super::scheme::DEGREE;
use super::{Collocation, Profile};

#[derive(Clone)]
pub struct Phase {
    through: Profile,
    /// The weight of each entry of the states in that integral.
    pub(super) normal: Vec<f64>,
}

impl Phase {
    pub fn new(through: Profile) -> Self {
        let (d, n) = (through.dimension, through.dimension / 2);
        let (mut normal, mut square) = (vec![0.0; through.states.len()], 0.0);
        let nodes = normal.chunks_exact_mut(d).zip(through.states.chunks_exact(d));
        for ((normal, state), weight) in nodes.zip(through.quadrature()) {
            normal.iter_mut().zip(&state[n..]).for_each(|(normal, v)| *normal = weight * v);
            square += weight * state[n..].iter().map(|v| v * v).sum::<f64>();
        }
        if square > 0.0 {
            normal.iter_mut().for_each(|weight| *weight /= square.sqrt());
        }
        Self { through, normal }
    }

    /// Moves it to the mesh of a profile.
    pub fn follow(&mut self, profile: &Profile) {
        if let Cow::Owned(through) = self.through.on(&profile.mesh) {
            *self = Self::new(through);
        }
    }

    /// The cosine of the angle between its rates and those of a profile.
    pub fn cosine(&self, profile: &Profile) -> f64 {
        let (d, other) = (profile.dimension, profile.on(&self.through.mesh));
        let (mut product, mut square) = (0.0, 0.0);
        let nodes = other.states.chunks_exact(d).zip(self.normal.chunks_exact(d));
        for ((state, normal), weight) in nodes.zip(other.quadrature()) {
            for (v, normal) in state[d / 2..].iter().zip(normal) {
                (product, square) = (product + v * normal, square + weight * v * v);
            }
        }
        product / square.sqrt()
    }

    fn along(&self, profile: &Profile) -> f64 {
        self.normal.iter().zip(&profile.on(&self.through.mesh).states).map(|(a, b)| a * b).sum()
    }

    pub(super) fn residual(&self, profile: &Profile) -> f64 {
        let moves = profile.states.iter().zip(&self.through.states).map(|(x, y)| x - y);
        moves.zip(&self.normal).map(|(a, b)| a * b).sum()
    }
}

impl Collocation {
    /// Takes from a change of an autonomous orbit the part that only shifts the phase of `profile`.
    pub fn keep_phase(&self, profile: &Profile, phase: &Phase, change: &mut Profile) {
        let d = self.dimension();
        let mut flow = Profile { unknowns: Vec::new(), ..profile.clone() };
        for (index, out) in flow.states.chunks_exact_mut(d).enumerate() {
            let k = index.saturating_sub(1) / DEGREE;
            self.velocity(profile, k, index - k * DEGREE, out);
        }
        let share = phase.along(change) / phase.along(&flow);
        change.add(-share, &flow);
    }
}
