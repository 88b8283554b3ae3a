//! Which joints friction and stops hold, and for how long.
//!
//! The joints at rest couple through the mass matrix. Each either stays, with a reaction within its
//! bounds, or starts to move against the bound that it has reached. That is a quadratic problem with
//! box constraints and a positive definite matrix, so it has one answer.
//!
//! Source: principal pivoting with the least index, after Murty (1974), which Júdice and Pires (1989)
//! extend to boxes. Here no matrix is formed: a trial is one call of the model's own kernels.

use super::{Column, Instance, Joint, Kernels, Mode};
use crate::numerics::largest;
use crate::{Error, Real};

/// A `share` of the size of a joint's own coordinates, or of `unit` if that is more.
#[derive(Clone, Copy)]
pub struct Resolution<R> {
    pub share: R,
    pub unit: R,
}

impl<R: Real> Resolution<R> {
    /// The least distance that tells the joint from one on its stop.
    pub fn distance(self, joint: &Joint<R>) -> R {
        self.share * joint.sizes[0].max(self.unit)
    }

    /// The least speed that tells it from one at rest.
    pub fn speed(self, joint: &Joint<R>) -> R {
        self.share * joint.sizes[1].max(self.unit)
    }
}

/// Amends the first contact that breaks its condition, until `amend` finds none. It is told the last
/// one that it amended, whose condition can then fail only by rounding.
pub(super) fn pivot<R: Real>(
    count: usize,
    t: R,
    amend: &mut dyn FnMut(Option<usize>) -> Option<usize>,
) -> Result<(), Error> {
    let mut last = None;
    for _ in 0..100 + 20 * count * count {
        last = amend(last);
        if last.is_none() {
            return Ok(());
        }
    }
    let error = Error::cannot("tell which joints are held", "rounding leaves several answers");
    Err(error.shown_by("t", None, t.to_f64()))
}

impl<R: Real> Joint<R> {
    /// A switch within it is found only to rounding, so it may stray that far below 0.
    fn has_bad_friction(&self) -> bool {
        self.friction < -R::EPSILON.sqrt() || !self.friction.is_finite()
    }
}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    /// Stops each sliding joint whose rate has just passed 0.
    pub fn end_slides(&self, t: R, y: &mut [R]) {
        let (joints, half) = (self.joints_at(t, y), y.len() / 2);
        self.move_joints(&mut y[half..], |k| {
            let (rate, contact) = (joints.as_ref()[k].rate, self.description().contacts[k]);
            let has_turned = matches!(self.mode(k), Mode::Free(sign) if sign * rate < R::ZERO);
            if contact.has_friction && has_turned { -rate } else { R::ZERO }
        });
    }

    /// Holds every joint that is at rest and has friction or lies on a stop, and frees the others.
    pub fn hold_resting(&mut self, t: R, y: &mut [R], resolution: Resolution<R>) {
        let (description, a) = (self.description(), self.accelerations_at(t, y));
        let (joints, mut parameters) = (self.joints(t, y, &a), self.copy_parameters());
        for (k, (contact, joint)) in description.contacts.iter().zip(joints.as_ref()).enumerate() {
            let touches = joint.touches(resolution.distance(joint));
            let stop = touches.iter().position(|&touches| touches);
            // One that has just broken away must keep its little speed, however often it is looked at.
            let is_leaving = matches!(self.mode(k), Mode::Free(sign)
                if sign * joint.rate > R::ZERO
                    && sign * joint.acceleration > R::ZERO
                    && !touches[usize::from(sign > R::ZERO)]);
            let rests = joint.rate.abs() <= resolution.speed(joint) && !is_leaving;
            let mode = match stop {
                Some(stop) if rests => Mode::Held(joint.limits[stop]),
                None if rests && contact.has_friction => Mode::Held(joint.position),
                _ => Mode::Free(joint.rate.sign()),
            };
            description.write_mode(parameters.as_mut(), k, mode);
        }
        self.adopt(parameters);
        self.project(t, y);
    }

    /// Frees those of the held joints that their friction and their stops cannot hold.
    pub fn release_overloaded(&mut self, t: R, y: &[R]) -> Result<(), Error> {
        let (description, resting) = (self.description(), self.clone());
        let count = description.contacts.len();
        if let Some(joint) =
            self.joints_at(t, y).as_ref()[..count].iter().find(|joint| joint.has_bad_friction())
        {
            return Err(Error::InvalidProperty {
                link: description.coordinate_names[joint.coordinate],
                property: "friction",
                value: joint.friction.to_f64(),
                requirement: "finite and not negative",
            });
        }
        if !self.holds_any() {
            return Ok(());
        }
        let (mut trials, mut noise) = (0_usize, R::EPSILON);
        pivot(count, t, &mut |last| {
            let (joints, reactions) = self.loaded_joints(t, y);
            // Joints with no load and no friction would trade rounding for ever. So the longer this
            // takes, the more of an acceleration counts as rounding.
            trials += 1;
            if trials.is_multiple_of(count) {
                noise = (R::from_f32(4.0) * noise).min(R::EPSILON.sqrt());
            }
            let slack = noise * largest(joints.as_ref().iter().map(|joint| joint.acceleration));
            let (k, mode) = (0..count).find_map(|k| {
                let (Mode::Held(place), joint) = (resting.mode(k), joints.as_ref()[k]) else {
                    return None;
                };
                let ([least, most], reaction) =
                    (joint.reactions(place), reactions[joint.coordinate]);
                // A joint that has just been caught may yet give way to the other side.
                match self.mode(k) {
                    Mode::Held(_) if reaction > most => Some((k, Mode::Free(-R::ONE))),
                    Mode::Held(_) if reaction < least => Some((k, Mode::Free(R::ONE))),
                    Mode::Free(sign) if last != Some(k) && sign * joint.acceleration < -slack => {
                        Some((k, Mode::Held(place)))
                    }
                    _ => None,
                }
            })?;
            let mut parameters = self.copy_parameters();
            description.write_mode(parameters.as_mut(), k, mode);
            self.adopt(parameters);
            Some(k)
        })
    }

    /// The contacts with their accelerations, and the reaction at each joint.
    fn loaded_joints(&self, t: R, y: &[R]) -> (E::PerGuard<Joint<R>>, Column<E>) {
        let a = self.accelerations_at(t, y);
        (self.joints(t, y, &a), self.reactions(t, y, &a))
    }

    /// Writes three numbers for each contact, which are not negative while its mode holds.
    pub fn contact_guards(&self, t: R, y: &[R], guards: &mut [R]) {
        let (joints, reactions) = if self.holds_any() {
            self.loaded_joints(t, y)
        } else {
            (self.joints_at(t, y), Column::<E>::zeros(self.kernels.size()))
        };
        for (k, (guards, joint)) in
            guards.as_chunks_mut().0.iter_mut().zip(joints.as_ref()).enumerate()
        {
            let (slide, value, [least, most]) = match self.mode(k) {
                Mode::Free(sign) => {
                    let has_friction = self.description().contacts[k].has_friction;
                    let slide = if has_friction { sign * joint.rate } else { R::ONE };
                    (slide, joint.position, joint.limits)
                }
                Mode::Held(place) => (R::ONE, reactions[joint.coordinate], joint.reactions(place)),
            };
            let margin = |margin: R| if margin == R::INFINITY { R::ONE } else { margin };
            let slide = if joint.has_bad_friction() { -R::ONE } else { slide };
            *guards = [slide, margin(value - least), margin(most - value)];
        }
    }
}
