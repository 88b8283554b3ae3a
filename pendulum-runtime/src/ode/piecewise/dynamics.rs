//! How a model passes from one piece to the next, and from one set of parameters to the next.

use super::{Arrival, Jump, Piecewise};
use crate::model::{Arguments, Column, Instance, Kernels, LastBounce, Resolution, Rows, Switch};
use crate::numerics::{all_finite, largest};
use crate::ode::{Dynamics, SecondOrder, shortest_step};
use crate::scalar::Interval;
use crate::{Error, Real};

/// Joints that are this many roundings from rest, or from a stop, are there.
const ROUNDINGS: f32 = 64.0;

impl<R: Real, E: Kernels<Real = R>> Piecewise<R> for Dynamics<E> {
    const MAY_SWITCH: bool = E::MAY_SWITCH;
    type Guards = E::PerGuard<R>;

    fn per_guard(&self, value: R) -> Self::Guards {
        self.model.kernels.per_guard(value)
    }

    #[inline(always)]
    fn tick(&self, t: R) -> R {
        shortest_step(t.abs().max(self.time(t).abs()))
    }

    fn sides(&self) -> &[R] {
        self.model.sides()
    }

    fn set_sides(&mut self, sides: &[R]) {
        self.model.set_sides(sides);
    }

    #[inline(never)]
    fn switches(&self, sides: &[R], t: R, y: &[R], out: &mut [R]) {
        let parameters = self.model.parameters_with(self.description().first_side(), sides);
        let at = Arguments::new(parameters.as_ref(), self.time(t), y);
        out.copy_from_slice(self.model.kernels.switches(at).as_ref());
    }

    fn enclosure(&self, switch: usize, [from, to]: [R; 2]) -> Interval<R> {
        let (kernels, t) = (&self.model.kernels, Interval::between(self.time(from), self.time(to)));
        let (mut parameters, y) =
            (kernels.filled_parameters(t), Rows::<_, _, 2>::filled(self.size(), t));
        let pairs = parameters.as_mut().iter_mut().zip(self.model.parameters());
        pairs.for_each(|(bounds, &value)| *bounds = Interval::point(value));
        kernels.switches(Arguments::new(parameters.as_ref(), t, &y)).as_ref()[switch]
    }

    fn contact_guards(&self, t: R, y: &[R], out: &mut [R]) {
        if self.has_contacts() {
            self.model.contact_guards(self.time(t), y, out);
        }
    }

    fn project(&self, t: R, y: &mut [R]) {
        if self.has_contacts() {
            self.model.project(self.time(t), y);
        }
    }

    fn check_stops(&self, t: R, y: &[R], unit: R) -> Result<(), Error> {
        if !self.has_contacts() {
            return Ok(());
        }
        self.model.check_stops(self.time(t), y, Resolution { share: R::EPSILON.sqrt(), unit })
    }

    fn settle(&mut self, arrival: Arrival<R>, y: &mut [R]) -> Result<Option<Jump>, Error> {
        let Arrival { t, ahead, crossed, resolution, unit } = arrival;
        let has_crossed = crossed.is_some();
        let (time, has_contacts) = (self.time(t), self.has_contacts());
        if has_contacts && ahead < R::ZERO {
            let reason = "friction and stops leave no trace of the motion before";
            return Err(Error::cannot("run backward", reason));
        }
        if has_contacts && has_crossed {
            self.model.end_slides(time, y);
        }
        let before = self.clone();
        if self.lock(Switch::Timed, t + ahead, y) && self.description().may_jump() {
            if let Err(error) = self.require_in_place(before.model.parameters(), t, y, None) {
                *self = before;
                return Err(error);
            }
            if self.jolt(before.model.parameters(), t, y) {
                return Ok(Some(Jump::Kink));
            }
        }
        let before = self.clone();
        if self.lock(Switch::Moving, t, y) && has_crossed && !self.description().bases.is_empty() {
            let jumps = self.model.keep_momenta(before.model.parameters(), time, y);
            let speed = largest(y[y.len() / 2..].iter().copied()).max(unit);
            if largest(jumps.iter().copied()) > resolution.sqrt() * speed {
                *self = before;
                let reason =
                    "a `kinetic` term jumps with the state there, and no impulse follows from that";
                let error = Error::cannot("pass a switch", reason);
                return Err(error.shown_by("t", None, time.to_f64()));
            }
        }
        if !has_contacts {
            return Ok(None);
        }
        let rounding = Resolution { share: R::from_f32(ROUNDINGS) * R::EPSILON, unit };
        let height = Resolution { share: R::from_f32(16.0) * resolution, unit };
        let last = LastBounce { height, duration: R::from_f32(16.0) * shortest_step(t) };
        if self.model.strike(time, y, rounding, last)? {
            return Ok(Some(Jump::Impact));
        }
        self.hold(t, y, rounding).map(|()| None)
    }
}

impl<R: Real, E: Kernels<Real = R>> Dynamics<E> {
    #[inline(always)]
    pub fn has_contacts(&self) -> bool {
        E::MAY_HAVE_CONTACTS && !self.description().contacts.is_empty()
    }

    /// Decides which joints friction and stops hold at this state.
    fn hold(&mut self, t: R, y: &mut [R], resolution: Resolution<R>) -> Result<(), Error> {
        self.model.hold_resting(self.time(t), y, resolution);
        self.lock(Switch::Moving, t, y);
        self.model.release_overloaded(self.time(t), y)
    }

    /// The accelerations that a run has at this state, which are not finite if it has none.
    pub fn held_accelerations(
        model: &Instance<impl Kernels<Real = R, Piece = E>>,
        t: R,
        state: &[R],
    ) -> Column<E> {
        let mut system = Self::new(model.piece());
        let mut y = Rows::<R, _, 2>::copied(system.size(), state);
        let mut a = Rows::filled(system.size(), R::from_f32(f32::NAN));
        system.lock(Switch::Timed, t, &y);
        system.lock(Switch::Moving, t, &y);
        // A state from between two steps holds a joint only to about the tolerance.
        let share = R::from_f32(1e-9).max(R::from_f32(ROUNDINGS) * R::EPSILON);
        if system.hold(t, &mut y, Resolution { share, unit: R::ONE }).is_ok() {
            system.accelerations(t, &y, &mut a);
        }
        a
    }

    /// Fails unless every link is where the parameters `before` had it, to within a few ticks.
    fn require_in_place(
        &self,
        before: &[R],
        t: R,
        y: &[R],
        parameter: Option<&'static str>,
    ) -> Result<(), Error> {
        let (time, slack) = (self.time(t), R::from_f32(4.0) * self.tick(t));
        let Some((link, distance)) = self.model.displaced(before, time, y, slack) else {
            return Ok(());
        };
        Err(Error::PositionJump { link, distance: distance.to_f64(), t: time.to_f64(), parameter })
    }

    /// Gives the impulse that keeps the momenta of the parameters `before`, if one is needed.
    fn jolt(&self, before: &[R], t: R, y: &mut [R]) -> bool {
        if self.description().bases.is_empty() {
            return false;
        }
        let (jumps, half) = (self.model.keep_momenta(before, self.time(t), y), y.len() / 2);
        // The model need have no answer before the start of a run.
        let is_jump = all_finite(&jumps) && jumps.iter().any(|&jump| jump != R::ZERO);
        if is_jump {
            y[half..].iter_mut().zip(&*jumps).for_each(|(v, &jump)| *v += jump);
        }
        is_jump
    }

    /// Takes up other values of the user's parameters in the course of a motion.
    ///
    /// A change of a mass keeps the rates. A change of a prescribed rate keeps the momenta.
    #[inline(always)]
    pub fn continue_with(
        &mut self,
        mut model: Instance<E>,
        t: R,
        ahead: R,
        y: &mut [R],
    ) -> Result<(), Error> {
        let differs =
            |&&index: &&usize| self.model.parameters()[index] != model.parameters()[index];
        if let Some(&changed) = self.description().shaping.iter().find(differs) {
            model = self.reshaped(model, changed, [t, ahead], y)?;
        }
        self.model = model;
        Ok(())
    }

    /// The same, where the parameter `changed` places the support or a link.
    #[cold]
    fn reshaped(
        &self,
        model: Instance<E>,
        changed: usize,
        [t, ahead]: [R; 2],
        y: &mut [R],
    ) -> Result<Instance<E>, Error> {
        let (description, old) = (self.description(), self.model.parameters());
        let mut next = Self { model, origin: self.origin };
        let mut before = next.model.copy_parameters();
        description.shaping.iter().for_each(|&index| before.as_mut()[index] = old[index]);
        if next.is_piecewise() {
            next.lock(Switch::Timed, t + ahead, y);
        }
        next.require_in_place(before.as_ref(), t, y, Some(description.parameters[changed]))?;
        if E::MAY_BE_DRIVEN {
            next.jolt(before.as_ref(), t, y);
        }
        Ok(next.model)
    }
}
