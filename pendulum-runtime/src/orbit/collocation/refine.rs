//! Alternates Newton's method with new meshes, until the orbit and its multipliers are resolved.

use super::mesh::Needs;
use super::multipliers::Measured;
use super::scheme::LESSER;
use super::{Collocation, Linearization, Profile};
use crate::Error;
use crate::model::Switch;
use crate::numerics::largest;
use crate::ode::{Piecewise, is_same_side};
use crate::orbit::floquet::Floquet;

/// The most [`fineness`](super::Resolution::fineness), which at the order 22 is 7000 times sharper.
const MOST_FINENESS: f64 = 1.5;

/// A solution on one mesh.
pub struct Converged {
    pub profile: Profile,
    pub linearization: Linearization,
    /// How far the profile is from where that was taken.
    pub offset: f64,
}

/// A solution on a mesh that suits it.
pub struct Resolved {
    pub converged: Converged,
    pub floquet: Floquet,
    pub needs: Needs,
    /// A bound on the errors that the intervals make at their ends, all together.
    pub gap: f64,
}

/// Newton's method, from a guess and on its mesh.
type Newton<'a> = dyn FnMut(&mut Collocation, Profile) -> Result<Converged, Error> + 'a;

impl Collocation {
    /// A defect that Newton's method cannot be sure to shrink.
    pub fn noise(&self, profile: &Profile) -> f64 {
        let rounding = 4.0 * f64::EPSILON * largest(profile.states.iter().copied());
        if self.resolution.is_rough { rounding.max(self.steps.tolerance) } else { rounding }
    }

    pub fn resolve(&mut self, mut guess: Profile, newton: &mut Newton) -> Result<Resolved, Error> {
        // The error at a kink falls too slowly with the length of the intervals.
        let description = self.tangent.field.system.description;
        let patience = match (description.kinked, description.time_dependent) {
            (true, _) => 3,
            (_, true) => 5,
            _ => 10,
        };
        let has_kinks = description.kinked || description.switches.contains(&Switch::Timed);
        for round in 1..=2 * patience {
            let could_be_rough = has_kinks && !self.resolution.is_rough;
            let converged = match newton(self, guess.clone()) {
                Err(Error::NoConvergence { .. }) if could_be_rough => {
                    guess = self.roughened(&guess);
                    continue;
                }
                outcome => outcome?,
            };
            self.tune(&converged.profile);
            self.check(&converged.profile)?;
            let mut needs = self.needs(&converged.profile, false)?;
            if needs.worst() <= 1.0 && could_be_rough && !self.is_confirmed(&converged.profile) {
                guess = self.roughened(&converged.profile);
                continue;
            }
            if needs.worst() <= 1.0 {
                let Measured { floquet, gap, blur } = self.measure(&converged, &needs)?;
                if blur <= 1.0 {
                    return Ok(Resolved { converged, floquet, needs, gap });
                }
                let factor = 1.15 * blur.powf(0.5 / LESSER as f64);
                let widths = (0..needs.each.len()).map(|k| converged.profile.width(k));
                self.resolution.longest = largest(widths) / factor;
                self.resolution.fineness = (self.resolution.fineness * factor).min(MOST_FINENESS);
                needs = self.needs(&converged.profile, false)?;
            }
            let Converged { profile, .. } = converged;
            guess = if round >= patience && !self.resolution.is_rough {
                self.roughened(&profile)
            } else {
                profile.on(&self.mesh(&profile, &needs)?).into_owned()
            };
        }
        let refusal = Error::cannot("resolve the orbit", "no mesh meets the tolerance");
        Err(refusal.shown_by("the last one's size", None, guess.intervals() as f64))
    }

    /// Whether the integrator agrees with each interval, and meets no switch. Between the points, a
    /// pulse could pass or a link touch an elastic stop unseen.
    fn is_confirmed(&self, profile: &Profile) -> bool {
        let period = self.period(profile);
        let allowed = 30.0 * self.steps.tolerance * (1.0 + largest(profile.states.iter().copied()));
        let mut first_sides = None;
        (0..profile.intervals()).all(|k| {
            let (start, end) = (self.physical(profile.corner(k)), profile.corner(k + 1));
            let mut motion =
                self.motion(period * profile.mesh[k], start.as_slice(), period * profile.width(k));
            let to = period * profile.mesh[k + 1];
            while motion.time() != to {
                let has_stepped = motion.step(to).is_ok();
                let sides = motion.integrator.system.sides();
                let first: &Vec<f64> = first_sides.get_or_insert_with(|| sides.to_vec());
                if !(has_stepped && sides.iter().zip(first).all(|(&a, &b)| is_same_side(a, b))) {
                    return false;
                }
            }
            let found = motion.columns();
            (0..end.len()).all(|i| (found[i] / self.units[i] - end[i]).abs() <= allowed)
        })
    }

    /// Turns to integrating the intervals.
    fn roughened(&mut self, profile: &Profile) -> Profile {
        self.resolution.is_rough = true;
        self.resolution.longest = self.resolution.longest.max(1.0 / 12.0);
        profile.on(&self.first_mesh()).into_owned()
    }
}
