//! A piece of a model in the terms of its joints: the cart's slide, and each bend and extension.

use super::{Arguments, Instance, Kernels, Mode, Rows, Size};
use crate::Real;

/// A number for each coordinate, or for each one's joint.
pub type Column<E> = Rows<<E as Kernels>::Real, <E as Kernels>::Size, 1>;

/// A joint with friction or stops, at one instant.
#[derive(Clone, Copy, Default)]
pub struct Joint<R> {
    pub coordinate: usize,
    pub position: R,
    pub rate: R,
    pub acceleration: R,
    /// The most that friction holds.
    pub friction: R,
    /// Infinite where it has no stop.
    pub limits: [R; 2],
    pub restitution: R,
    /// The larger of the coordinates that it is the difference of, and the larger of their rates.
    pub sizes: [R; 2],
}

impl<R: Real> Joint<R> {
    /// The least and the greatest reaction that can hold it at `position`.
    pub fn reactions(&self, position: R) -> [R; 2] {
        let most = |is_stopped| if is_stopped { R::INFINITY } else { self.friction.max(R::ZERO) };
        [-most(position >= self.limits[1]), most(position <= self.limits[0])]
    }

    /// Which stops lie within `distance`, or are passed.
    pub fn touches(&self, distance: R) -> [bool; 2] {
        [self.position - self.limits[0] <= distance, self.limits[1] - self.position <= distance]
    }

    /// The nearest position between its stops.
    pub fn clamped(&self) -> R {
        self.position.max(self.limits[0]).min(self.limits[1])
    }
}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    pub fn accelerations_at(&self, t: R, y: &[R]) -> Column<E> {
        let mut a = Column::<E>::zeros(self.kernels.size());
        self.accelerations(t, y, &mut a);
        a
    }

    /// Each contact, where the accelerations are `a`. The rest of the array means nothing.
    #[inline(never)]
    pub fn joints(&self, t: R, y: &[R], a: &[R]) -> E::PerGuard<Joint<R>> {
        let values = self.kernels.contacts(Arguments { a, ..self.at(t, y) });
        let mut joints = self.kernels.per_guard(Joint::default());
        let each = self.description().contacts.iter().zip(values.as_ref().as_chunks().0);
        for (joint, (contact, values)) in joints.as_mut().iter_mut().zip(each) {
            let &[position, rate, acceleration, friction, min, max, restitution] = values;
            let [has_min, has_max] = contact.has_limits;
            let limits =
                [if has_min { min } else { -R::INFINITY }, if has_max { max } else { R::INFINITY }];
            let coordinate = contact.coordinate;
            let base = self.description().bases[coordinate].unwrap_or(coordinate);
            let sizes =
                [y, &y[y.len() / 2..]].map(|half| half[coordinate].abs().max(half[base].abs()));
            *joint = Joint {
                coordinate,
                position,
                rate,
                acceleration,
                friction,
                limits,
                restitution,
                sizes,
            };
        }
        joints
    }

    /// The same, without the accelerations.
    pub fn joints_at(&self, t: R, y: &[R]) -> E::PerGuard<Joint<R>> {
        self.joints(t, y, &Column::<E>::zeros(self.kernels.size()))
    }

    /// The force that each joint needs, beyond its loads, for the accelerations to be `a`.
    #[inline(never)]
    pub fn reactions(&self, t: R, y: &[R], a: &[R]) -> Column<E> {
        let forces = self.kernels.inverse_dynamics(Arguments { a, ..self.at(t, y) });
        self.at_joints(|i| forces.as_ref()[i])
    }

    /// Forces or momenta of the coordinates, as those of the joints.
    pub fn at_joints(&self, force: impl Fn(usize) -> R) -> Column<E> {
        let mut forces = Column::<E>::zeros(self.kernels.size());
        for (i, &base) in self.description().bases.iter().enumerate().rev() {
            forces[i] += force(i);
            if let Some(base) = base {
                forces[base] = forces[base] + forces[i];
            }
        }
        forces
    }

    /// The change at the joint of a coordinate, from the `changes` of all coordinates.
    pub fn across_joint(&self, changes: &[R], coordinate: usize) -> R {
        let base = self.description().bases[coordinate];
        changes[coordinate] - base.map_or(R::ZERO, |base| changes[base])
    }

    /// Changes coordinates or rates so that each contact changes `by` so much, and no other joint.
    pub fn move_joints(&self, values: &mut [R], by: impl Fn(usize) -> R) {
        let (description, mut changes) =
            (self.description(), Column::<E>::zeros(self.kernels.size()));
        for (k, contact) in description.contacts.iter().enumerate() {
            changes[contact.coordinate] = by(k);
        }
        for (i, &base) in description.bases.iter().enumerate() {
            changes[i] = changes[i] + base.map_or(R::ZERO, |base| changes[base]);
            values[i] += changes[i];
        }
    }

    /// The jump in the rates, with the modes among these `parameters`: see `Kernels::response`.
    #[inline(never)]
    pub fn response(&self, parameters: &[R], t: R, y: &[R], inputs: &[R]) -> Column<E> {
        let at = Arguments { a: inputs, ..Arguments::new(parameters, t, y) };
        Rows::copied(self.kernels.size(), self.kernels.response(at).as_ref())
    }

    /// The parameters, with every joint free.
    pub fn freed(&self) -> E::Parameters<R> {
        let mut parameters = self.copy_parameters();
        self.description().free_joints(parameters.as_mut());
        parameters
    }

    pub fn holds_any(&self) -> bool {
        (0..self.description().contacts.len()).any(|k| matches!(self.mode(k), Mode::Held(_)))
    }

    /// Takes the drift of the integration out of the joints that are held.
    pub fn project(&self, t: R, y: &mut [R]) {
        if !self.holds_any() {
            return;
        }
        let joints = self.joints_at(t, y);
        let drift = |k: usize| match (self.mode(k), joints.as_ref()[k]) {
            (Mode::Held(place), joint) => [place - joint.position, -joint.rate],
            _ => [R::ZERO; 2],
        };
        let (q, v) = y.split_at_mut(self.kernels.size().get());
        self.move_joints(q, |k| drift(k)[0]);
        self.move_joints(v, |k| drift(k)[1]);
    }
}
