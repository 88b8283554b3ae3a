//! Lets a sudden stroke, as against a hard spring, come earlier or later.
//!
//! Adding a change to a profile moves a stroke only by a part of its own duration, and leaves its
//! fine intervals behind. So the change is taken where the motion is calm, and the integrator finds
//! the stroke from there. Newton's method then reaches as far as it does in multiple shooting.

use std::sync::Arc;

use super::scheme::DEGREE;
use super::{Collocation, LOOSEST, Profile};
use crate::Error;
use crate::numerics::largest;

/// An interval is calm above this share of the longest, and in a stroke below that one.
const CALM: f64 = 0.5;
const SUDDEN: f64 = 0.1;
/// A change moves a stroke if it is this many times larger there than at the calm times. A stroke
/// that magnifies less can be carried along by the polynomials.
const MAGNIFIED: f64 = 10.0;
/// Up to this size over the magnification, in natural scales, it can be added even so. Its square
/// then moves the next stroke by less.
const LINEAR: f64 = 0.1;
/// The weight of that square in the size of a change, so that Newton's last step leaves one tolerance.
const SQUARE: f64 = 100.0;
/// The integrator's steps that make one interval.
const STEPS: usize = 4;

impl Profile {
    fn widths(&self) -> impl Iterator<Item = f64> {
        (0..self.intervals()).map(|k| self.width(k))
    }

    /// For each interval of a stroke, its width over the most that one may have. For the others, 1.
    pub fn relative_widths(&self) -> Vec<f64> {
        let most = SUDDEN * largest(self.widths());
        self.widths().map(|width| (width / most).min(1.0)).collect()
    }

    /// About how much more a shift in time, or an error, shows in the briefest stroke than elsewhere.
    pub fn magnification(&self) -> f64 {
        (SUDDEN * largest(self.widths()) / self.widths().fold(1.0, f64::min)).max(1.0)
    }

    /// The tolerance, or as near to it as the rounding in the strokes allows.
    pub fn reachable(&self, tolerance: f64) -> Result<f64, Error> {
        let rounding = 0.25 * f64::EPSILON * self.magnification();
        if rounding > LOOSEST {
            let reason =
                "a stroke is so sudden that rounding blurs it, as at the limit of a hard spring";
            let refusal = Error::cannot("resolve the orbit", reason);
            return Err(refusal.shown_by("the error", None, rounding));
        }
        Ok(tolerance.max(rounding))
    }

    /// The indices of the mesh's times beside a calm interval.
    fn calm_corners(&self) -> Vec<usize> {
        let (count, least) = (self.intervals(), CALM * largest(self.widths()));
        let is_calm = |k: usize| self.width(k % count) >= least;
        (0..=count).filter(|&k| is_calm(k) || is_calm(k + count - 1)).collect()
    }
}

impl Collocation {
    /// The [`size`](Self::size) of a change, where a shift of a stroke counts without its magnification,
    /// but with the square that adding it leaves behind.
    pub fn effective_size(&self, change: &Profile) -> f64 {
        let whole = self.size(change);
        if change.magnification() == 1.0 {
            return whole;
        }
        let (mut reduced, d, shares) = (change.clone(), change.dimension, change.relative_widths());
        let (first, later) = reduced.states.split_at_mut(d);
        for (states, share) in
            later.chunks_mut(DEGREE * d).zip(&shares).chain([(first, &shares[0])])
        {
            states.iter_mut().for_each(|x| *x *= share);
        }
        self.size(&reduced).max(whole * (SQUARE * whole).min(1.0))
    }

    /// The guess, with each stroke where the motion has it if they have moved since `before`.
    pub fn with_moved_strokes(
        &mut self,
        guess: Profile,
        before: &Profile,
    ) -> Result<Profile, Error> {
        if guess.magnification() < MAGNIFIED {
            return Ok(guess);
        }
        let change = guess.plus(-1.0, before);
        let calm =
            largest(guess.calm_corners().into_iter().flat_map(|k| change.corner(k)).copied());
        if self.size(&change) <= (LINEAR / guess.magnification()).max(MAGNIFIED * calm) {
            return Ok(guess);
        }
        self.tune(&guess);
        let parts = self.parts(&guess)?;
        // An unstable stretch, as on a canard, throws the integrator off where the guess is good.
        let miss = |part: &Profile| {
            let (end, mut meant) = (part.corner(part.intervals()), vec![0.0; guess.dimension]);
            guess.at(part.mesh[part.intervals()], &mut meant);
            largest(end.iter().zip(meant).map(|(end, meant)| end - meant))
        };
        let ends_calmly =
            |part: &&Profile| part.mesh[part.intervals()] < 1.0 || guess.calm_corners()[0] == 0;
        let is_astray = largest(parts.iter().filter(ends_calmly).map(miss))
            > calm.max(self.steps.tolerance.sqrt());
        Ok(if is_astray { guess } else { Profile::joined(&parts) })
    }

    /// The guess, cut at its calm times, with the motion in place of each part that has a stroke.
    fn parts(&self, guess: &Profile) -> Result<Vec<Profile>, Error> {
        let (calm, widths) = (guess.calm_corners(), guess.relative_widths());
        let mut ends = [&[0], calm.as_slice(), &[guess.intervals()]].concat();
        ends.dedup();
        // The last part comes first, since a stroke may run on through the end of the period.
        let mut parts: Vec<Profile> = Vec::new();
        for (from, to) in ends.windows(2).rev().map(|pair| (pair[0], pair[1])) {
            let mut part = guess.part(from, to);
            if let (false, Some(last)) = (calm.contains(&from), parts.first()) {
                let end = last.corner(last.intervals()).iter().enumerate();
                end.for_each(|(i, x)| part.states[i] = x - self.shift[i] / self.units[i]);
            }
            let is_kept = calm.contains(&from)
                && calm.contains(&to)
                && widths[from..to].iter().all(|&width| width == 1.0);
            parts.push(if is_kept { part } else { self.integrated(&part)? });
        }
        parts.reverse();
        Ok(parts)
    }

    /// The motion from the start of a part to its last time, on a mesh from the integrator's steps.
    fn integrated(&self, part: &Profile) -> Result<Profile, Error> {
        let (period, [from, to]) = (self.period(part), [0, part.intervals()].map(|k| part.mesh[k]));
        let start = self.physical(part.corner(0));
        let motion = || self.motion(from * period, start.as_slice(), period);
        let (mut scout, mut steps) = (motion(), vec![from]);
        while scout.time() != to * period {
            scout.step(to * period)?;
            steps.push(scout.time() / period);
        }
        let (taken, count) = (steps.len() - 1, (steps.len() - 1).div_ceil(STEPS));
        let mesh: Arc<[f64]> = (0..count).map(|k| steps[k * taken / count]).chain([to]).collect();
        let motion = self.sampled(mesh, period, |times| motion().states_at(times))?;
        Ok(Profile { unknowns: part.unknowns.clone(), ..motion })
    }
}
