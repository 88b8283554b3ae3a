//! From the outline of a guess to a whole profile, by Hermite's polynomial through known orbits.
//!
//! Ahead of the branch it runs through the last few. It is then so near that one iteration of Newton's
//! method is enough, and a second confirms it.

use std::sync::Arc;

use super::{OrbitFamily, Record};
use crate::continuation::arclength::{Guess, Node, STRAIGHT, Settings};
use crate::numerics::Vector;
use crate::orbit::collocation::{Phase, Profile};

/// The most orbits that a prediction runs through.
const TRAIL: usize = 3;
/// The least cosine between an orbit's rates and those that its phase is kept by.
const IN_STEP: f64 = 0.9;

/// A point of the curve, with its whole orbit and tangent.
#[derive(Clone)]
pub struct Known {
    record: usize,
    x: Vector,
    direction: Vector,
    profile: Profile,
    tangent: Profile,
}

impl Known {
    fn move_to(&mut self, mesh: &Arc<[f64]>) {
        if !Arc::ptr_eq(mesh, &self.profile.mesh) {
            self.profile = self.profile.on(mesh).into_owned();
            self.tangent = self.tangent.on(mesh).into_owned();
        }
    }
}

impl OrbitFamily {
    fn known(&self, node: &Node) -> Known {
        let Record { profile, tangent, .. } = self.record(node);
        let (x, direction) = (node.x.clone(), node.tangent.clone());
        Known {
            record: node.reading.record,
            x,
            direction,
            profile: profile.clone(),
            tangent: tangent.clone(),
        }
    }

    /// Adds an accepted point to the trail. Returns whether the phase condition had to change.
    pub(super) fn pass(&mut self, node: &Node) -> bool {
        let profile = &self.records[node.reading.record].profile;
        if !self.collocation.is_forced() && self.phase.cosine(profile) < IN_STEP {
            self.phase = Phase::new(profile.clone());
            self.trail.clear();
            return true;
        }
        self.trail.drain(..(self.trail.len() + 1).saturating_sub(TRAIL));
        self.trail.push(self.known(node));
        false
    }

    /// The same point, with its tangent kept to the new phase condition.
    pub(super) fn rephased(&mut self, settings: &Settings, node: &Node) -> Node {
        let Known { profile, mut tangent, .. } = self.known(node);
        self.collocation.tune(&profile);
        self.collocation.keep_phase(&profile, &self.phase, &mut tangent);
        let (tangent, direction) = self.normalized(settings, tangent);
        self.records[node.reading.record].tangent = tangent;
        let node = Node { tangent: direction, ..node.clone() };
        self.trail = vec![self.known(&node)];
        node
    }

    /// The profile for a guess, on the mesh that it is likely to need, and the record that is nearest.
    pub(super) fn predict(&mut self, settings: &Settings, guess: &Guess<'_>) -> (Profile, usize) {
        let index = guess.beside.last().map_or(self.origin, |node| node.reading.record);
        let is_rough = |node: &&&Node| self.record(node).resolution.is_rough;
        let finest = guess.beside.iter().rfind(is_rough).map_or(index, |node| node.reading.record);
        let Record { resolution, profile, mesh, .. } = &self.records[finest];
        self.collocation.resolution = *resolution;
        let is_ahead = guess.most > 0 && self.trail.last().is_some_and(|last| last.record == index);
        // Between two points the mesh stays, so that a test does not jump on the way to its zero.
        let mesh = if is_ahead { mesh } else { &profile.mesh };
        let curved = match guess.beside {
            [a, b] if settings.distance(&a.x, &b.x) <= STRAIGHT => {
                // So near a branch point the tangents are not to be trusted.
                let share = settings.distance(&a.x, &guess.x) / settings.distance(&a.x, &b.x);
                let (share, [a, b]) =
                    (share.min(1.0), [a, b].map(|node| &self.record(node).profile));
                Some(b.clone().times(share).plus(1.0 - share, a))
            }
            _ if is_ahead => {
                self.trail.iter_mut().for_each(|known| known.move_to(mesh));
                (0..self.trail.len())
                    .find_map(|first| hermite(settings, guess, &self.trail[first..]))
            }
            [a, b] => hermite(settings, guess, &[self.known(a), self.known(b)]),
            _ => None,
        };
        let profile = curved.unwrap_or_else(|| {
            let Record { profile, tangent, .. } = &self.records[index];
            let x = self.outline(profile);
            let along = self.outline(tangent).component_div(&settings.scales_at(&x));
            profile.plus(along.dot(&settings.chord(&x, &guess.x)), tangent)
        });
        (profile.on(mesh).into_owned(), index)
    }
}

/// The polynomial's point in the plane of the guess, unless the known points lie ill for it.
fn hermite(settings: &Settings, guess: &Guess<'_>, known: &[Known]) -> Option<Profile> {
    let last = known.last()?;
    let normal =
        if guess.normal.dot(&last.direction) > 0.7 { guess.normal } else { &last.direction };
    // How far each lies behind the plane, and how fast the curve nears it there.
    let gaps: Vec<_> =
        known.iter().map(|one| normal.dot(&settings.chord(&one.x, &guess.x))).collect();
    let mut sum = last.profile.clone();
    let mut total = 1.0;
    for (j, one) in known.iter().enumerate() {
        let others = || (0..known.len()).filter(|&k| k != j).map(|k| gaps[k]);
        let lagrange: f64 = others().map(|gap| gap / (gap - gaps[j])).product();
        let slope: f64 = others().map(|gap| (gap - gaps[j]).recip()).sum();
        let (square, speed) = (lagrange * lagrange, normal.dot(&one.direction));
        // Large weights would magnify the errors of the known orbits.
        if !(square <= 400.0 && speed >= 0.5) {
            return None;
        }
        let weight = square * (1.0 - 2.0 * slope * gaps[j]);
        sum.add(square * gaps[j] / speed, &one.tangent);
        if j + 1 < known.len() {
            sum.add(weight, &one.profile);
            total += weight;
        }
    }
    sum.add(1.0 - total, &last.profile);
    Some(sum)
}
