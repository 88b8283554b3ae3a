//! The phase condition `∫ (q − q₀)·v₀ dt = 0`, which keeps an orbit in step with another.
//!
//! The integral is taken on the mesh of that other orbit, so a new mesh does not shift the phase.

use std::sync::Arc;

use super::profile::times;
use super::scheme::DEGREE;
use super::{Collocation, Profile};
use crate::numerics::dot;

#[derive(Clone)]
pub struct Phase {
    through: Profile,
    /// The weight of each entry of the states in that integral.
    normal: Vec<f64>,
    /// The mesh of the last profile, and the weights of its states.
    last: (Arc<[f64]>, Vec<f64>),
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
        Self { last: (through.mesh.clone(), normal.clone()), through, normal }
    }

    /// The weight of each entry of the states of a profile, and the value of the integral.
    pub(super) fn condition(&mut self, profile: &Profile) -> (&[f64], f64) {
        if !Arc::ptr_eq(&self.last.0, &profile.mesh) {
            let weights = profile.weights_at(times(&self.through.mesh), &self.normal);
            self.last = (profile.mesh.clone(), weights);
        }
        let weights = &self.last.1;
        (weights, dot(weights, &profile.states) - dot(&self.normal, &self.through.states))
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
        dot(&self.normal, &profile.on(&self.through.mesh).states)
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
