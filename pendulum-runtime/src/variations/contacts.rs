//! Variations through dry friction and stops.
//!
//! The motion itself settles as a run does. A varied one meets the event later by `δτ`, so it is
//! first carried to its own instant, `δx + ẋ⁻ δτ`. There it takes the derivative of each impact, and
//! then it is carried back along `ẋ⁺`. A joint that is held leaves its variations no freedom.
//!
//! Source: the saltation matrix with a reset, in di Bernardo, Budd, Champneys and Kowalczyk,
//! Piecewise-smooth Dynamical Systems (2008), 2.5. Here no matrix is formed.

use super::Variational;
use super::saltation::jolt;
use crate::model::{Arguments, First, Instance, Kernels, Mode, Rows, Widened, fixed};
use crate::numerics::largest;
use crate::ode::{Arrival, Dynamics, Jump, Piecewise, SecondOrder};
use crate::{Dual, Error};

/// A joint within this share of its size, or of 1, is on its stop or at rest.
const NEAR: f64 = 1e-11;
/// By how much of the rates, or of their unit, one solve may miss the jump of an impact.
const MISSED: f64 = 1e-4;

/// One variation at the instant of an event, in the model's units.
pub struct Varied {
    parameters: Vec<First>,
    t: First,
    x: Vec<First>,
}

/// A model's friction and stops, without its type. `p` are the parameters of its piece.
pub trait Contacts: Send + Sync {
    fn guards(&self, p: &[f64], t: f64, x: &[f64], out: &mut [f64]);
    fn project(&self, p: &[f64], t: f64, x: &mut [f64]);
    /// Puts the joints within their stops.
    fn confine(&self, p: &[f64], t: f64, x: &mut [f64]);
    fn settle(&self, p: &mut [f64], at: Arrival<f64>, x: &mut [f64])
    -> Result<Option<Jump>, Error>;
    /// The function behind a guard, or 0 if the accelerations do not jump at its zero.
    fn guard(&self, guard: usize, p: &[First], t: First, x: &[First]) -> First;
    /// The state after the impact that has led the motion itself to the state `after`.
    fn strike(&self, before: &Varied, after: &[f64]) -> Vec<First>;
    /// The state, without the changes that the held joints cannot keep.
    fn hold(&self, varied: &Varied) -> Vec<First>;
}

/// `None` for a model that has no contacts.
pub fn contacts<E: Kernels>(model: &Instance<E>) -> Option<Box<dyn Contacts>> {
    if !E::MAY_HAVE_CONTACTS || model.description().contacts.is_empty() {
        return None;
    }
    Some(Box::new(Widened(model.kernels.piece())))
}

fn values(duals: &[First]) -> Vec<f64> {
    duals.iter().map(|dual| dual.value).collect()
}

fn slopes(duals: &[First]) -> Vec<f64> {
    duals.iter().map(|dual| dual.slope).collect()
}

impl<E: Kernels> Widened<E> {
    fn with(&self, p: &[f64]) -> Instance<Self> {
        Instance::new(self.clone(), p)
    }

    /// The numbers behind each `Joint`, with their slopes.
    fn joints(&self, p: &[First], t: First, x: &[First]) -> Vec<[First; 7]> {
        let a = Rows::<_, _, 1>::filled(self.size(), Dual::fixed(0.0));
        let numbers = self.contacts(Arguments { a: &a, ..Arguments::new(p, t, x) });
        numbers.as_ref().as_chunks().0.to_vec()
    }

    /// The state after the impulses that change the rate of each contact by its jump, if it has one.
    fn kicked(&self, varied: &Varied, jumps: &[Option<First>]) -> Vec<First> {
        let (description, Varied { parameters, t, x }) = (self.description(), varied);
        let (mut p, mut inputs) = (values(parameters), fixed(&vec![0.0; description.size()]));
        for (k, (contact, &jump)) in description.contacts.iter().zip(jumps).enumerate() {
            let mode = if jump.is_some() { Mode::Held(0.0) } else { Mode::Free(0.0) };
            description.write_mode(&mut p, k, mode);
            inputs[contact.coordinate] = jump.unwrap_or(Dual::fixed(0.0));
        }
        let p: Vec<_> = p.iter().zip(parameters).map(|(&p, own)| Dual::new(p, own.slope)).collect();
        let response = self.response(Arguments { a: &inputs, ..Arguments::new(&p, *t, x) });
        let (q, v) = x.split_at(inputs.len());
        q.iter().copied().chain(v.iter().zip(response.as_ref()).map(|(&v, &by)| v + by)).collect()
    }
}

impl<E: Kernels> Contacts for Widened<E> {
    fn guards(&self, p: &[f64], t: f64, x: &[f64], out: &mut [f64]) {
        self.with(p).contact_guards(t, x, out);
    }

    fn project(&self, p: &[f64], t: f64, x: &mut [f64]) {
        self.with(p).project(t, x);
    }

    fn confine(&self, p: &[f64], t: f64, x: &mut [f64]) {
        let (model, n) = (self.with(p), x.len() / 2);
        let joints = model.joints_at(t, x);
        model.move_joints(&mut x[..n], |k| {
            joints.as_ref()[k].clamped() - joints.as_ref()[k].position
        });
    }

    fn settle(
        &self,
        p: &mut [f64],
        at: Arrival<f64>,
        x: &mut [f64],
    ) -> Result<Option<Jump>, Error> {
        let mut dynamics = Dynamics::new(self.with(p));
        let jump = dynamics.settle(at, x)?;
        p.copy_from_slice(dynamics.model.parameters());
        Ok(jump)
    }

    fn guard(&self, guard: usize, p: &[First], t: First, x: &[First]) -> First {
        let [position, rate, _, _, min, max, _] = self.joints(p, t, x)[guard / 3];
        match self.with(&values(p)).mode(guard / 3) {
            Mode::Held(_) => Dual::fixed(0.0),
            Mode::Free(_) => [rate, position - min, position - max][guard % 3],
        }
    }

    fn strike(&self, before: &Varied, after: &[f64]) -> Vec<First> {
        let Varied { parameters, t, x } = before;
        let ends = self.with(&values(parameters)).joints_at(t.value, after);
        let pairs = self.joints(parameters, *t, x).into_iter().zip(ends.as_ref());
        let jumps = pairs.map(|([_, rate, .., restitution], end)| {
            let [distance, speed] = end.sizes.map(|size| NEAR * size.max(1.0));
            let has_turned = rate.value * end.rate < 0.0 && end.rate.abs() > speed;
            let kept = if has_turned { restitution * rate } else { Dual::fixed(0.0) };
            let is_struck =
                end.touches(distance).contains(&true) && (has_turned || end.rate.abs() <= speed);
            is_struck.then(|| -(rate + kept))
        });
        self.kicked(before, &jumps.collect::<Vec<_>>())
    }

    fn hold(&self, varied: &Varied) -> Vec<First> {
        let Varied { parameters, t, x } = varied;
        let (model, joints) = (self.with(&values(parameters)), self.joints(parameters, *t, x));
        let halt = |(k, [_, rate, ..]): (usize, &[First; 7])| {
            matches!(model.mode(k), Mode::Held(_)).then(|| Dual::new(0.0, -rate.slope))
        };
        let mut x = self.kicked(varied, &joints.iter().enumerate().map(halt).collect::<Vec<_>>());
        let mut changes = slopes(&x[..x.len() / 2]);
        model.move_joints(&mut changes, |k| {
            let [position, .., min, max, _] = joints[k];
            let stops = [min, max].into_iter().zip(self.description().contacts[k].has_limits);
            let mut rests_on =
                stops.filter(|&(stop, exists)| exists && model.mode(k) == Mode::Held(stop.value));
            rests_on.next().map_or(0.0, |(stop, _)| stop.slope - position.slope)
        });
        x.iter_mut().zip(changes).for_each(|(q, change)| q.slope = change);
        x
    }
}

impl Variational<'_> {
    pub(super) fn piece_parameters(&self) -> Vec<f64> {
        values(&self.parameters(&self.sides, None))
    }

    /// Puts the joints of a state within their stops.
    pub fn confine(&self, t: f64, x: &mut [f64]) {
        self.contacts.iter().for_each(|contacts| contacts.confine(&self.piece_parameters(), t, x));
    }

    pub(super) fn settle_contacts(
        &mut self,
        contacts: &dyn Contacts,
        arrival: Arrival<f64>,
        y: &mut [f64],
    ) -> Result<Option<Jump>, Error> {
        let Arrival { t, ahead, crossed, .. } = arrival;
        let delays = self.delays.take().unwrap_or_else(|| self.meet(contacts, crossed, t, y));
        let (mut p, mut x) = (self.piece_parameters(), self.state(y));
        let arrival = Arrival { t: self.time(t), ahead: self.time(ahead), ..arrival };
        let jump = contacts.settle(&mut p, arrival, &mut x)?;
        let (modes, sides) = p[self.description().parameters.len()..].split_at(self.modes.len());
        self.modes.copy_from_slice(modes);
        self.set_sides(sides);
        match jump {
            None => {
                self.set_column(y, 0, &x);
                self.carry(-1.0, &delays, t, y);
                for j in 1..delays.len() {
                    let held = contacts.hold(&self.varied(j, t, 0.0, y));
                    self.set_column(y, j, &slopes(&held));
                }
            }
            Some(Jump::Impact) => {
                for j in 1..delays.len() {
                    let struck = contacts.strike(&self.varied(j, t, delays[j], y), &x);
                    self.require_one_impact(&values(&struck), &x, t)?;
                    self.set_column(y, j, &slopes(&struck));
                }
                self.set_column(y, 0, &x);
                self.delays = Some(delays);
            }
            Some(_) => return Err(jolt(self.time(t))),
        }
        Ok(jump)
    }

    /// Carries each variation to the instant at which it crosses the guard, and returns the delays.
    fn meet(
        &self,
        contacts: &dyn Contacts,
        guard: Option<usize>,
        t: f64,
        y: &mut [f64],
    ) -> Vec<f64> {
        let (n, mut a) = (self.description().size(), vec![0.0; y.len() / 2]);
        let Some(guard) = guard else { return vec![0.0; a.len() / n] };
        self.accelerations(t, y, &mut a);
        let function =
            |p: &[First], t: First, x: &[First]| match guard.checked_sub(self.sides.len()) {
                Some(guard) => contacts.guard(guard, p, t, x),
                None => self.arguments(p, t, x)[guard],
            };
        let delays = self.delays(&function, t, y, &a[..n]);
        self.carry(1.0, &delays, t, y);
        delays
    }

    /// Adds `sign · ẋ δτ` to each variation.
    fn carry(&self, sign: f64, delays: &[f64], t: f64, y: &mut [f64]) {
        let (n, half) = (self.description().size(), y.len() / 2);
        let mut a = vec![0.0; half];
        self.accelerations(t, y, &mut a);
        for (j, delay) in delays.iter().enumerate().skip(1) {
            for i in 0..n {
                y[j * n + i] += sign * delay * y[half + i];
                y[half + j * n + i] += sign * delay * a[i];
            }
        }
    }

    fn varied(&self, j: usize, t: f64, delay: f64, y: &[f64]) -> Varied {
        let pairs = self.state(y).into_iter().zip(self.column(y, j));
        Varied {
            parameters: self.parameters(&self.sides, self.varied_parameter(j)),
            t: Dual::new(self.time(t), self.time(delay)),
            x: pairs.map(|(x, change)| Dual::new(x, change)).collect(),
        }
    }

    /// Fails if one solve does not explain the state `after`, as where one stop sends a joint into another.
    fn require_one_impact(&self, solved: &[f64], after: &[f64], t: f64) -> Result<(), Error> {
        let rates = after.len() / 2..after.len();
        let miss = largest(rates.clone().map(|i| (solved[i] - after[i]) / self.units[i]));
        if miss <= MISSED * largest(rates.map(|i| after[i] / self.units[i])).max(1.0) {
            return Ok(());
        }
        let reason = "several impacts follow each other at one instant";
        Err(Error::cannot("follow the variations of the motion", reason).shown_by(
            "t",
            None,
            self.time(t),
        ))
    }
}
