//! Variations across a switch.
//!
//! A varied motion meets the switch `g = 0` later by `δτ = −δg / ġ`, and has the accelerations from
//! before it for that long. So its rates gain `(a⁻ − a⁺) δτ`.
//!
//! Source: the saltation matrix in di Bernardo, Budd, Champneys and Kowalczyk, Piecewise-smooth
//! Dynamical Systems (2008), 2.5. Here no matrix is formed, and `δg` holds a varied parameter too.

use super::Variational;
use crate::model::{Arguments, First, Instance, Kernel, Kernels, Pose, Switch, fixed};
use crate::numerics::{largest, scattered};
use crate::ode::{Arrival, Jump, Piecewise, SecondOrder, is_same_side};
use crate::scalar::Interval;
use crate::{Dual, Error, Scalar};

/// A function of the parameters, the time and the state, at whose zero a piece ends.
type Guard<'a> = dyn Fn(&[First], First, &[First]) -> First + 'a;

pub(super) fn jolt(t: f64) -> Error {
    let reason = "a kink in a prescribed motion or a `kinetic` term makes the rates jump, which only runs and ensembles follow";
    Error::cannot("follow the variations of the motion", reason).shown_by("t", None, t)
}

/// The kernels of a model's piece.
#[derive(Clone)]
pub struct PieceKernels {
    pub constants: Kernel<First>,
    pub accelerations: Kernel<First>,
    pub plain_accelerations: Kernel<f64>,
    switches: Kernel<First>,
    enclosures: Kernel<Interval<f64>>,
    momenta: Kernel<First>,
    pose: Kernel<f64>,
}

impl PieceKernels {
    /// `None` for a smooth model.
    pub fn new<E: Kernels>(model: &Instance<E>) -> Option<Self> {
        if !E::MAY_SWITCH || model.description().guards() == 0 {
            return None;
        }
        let piece = &model.piece();
        Some(Self {
            constants: Kernel::constants(piece),
            accelerations: Kernel::accelerations(piece),
            plain_accelerations: Kernel::accelerations(piece),
            switches: Kernel::switches(piece),
            enclosures: Kernel::switches(piece),
            momenta: Kernel::momenta(piece),
            pose: Kernel::pose(piece),
        })
    }
}

impl Piecewise<f64> for Variational<'_> {
    type Guards = Vec<f64>;

    fn per_guard(&self, value: f64) -> Vec<f64> {
        vec![value; self.description().guards()]
    }

    fn sides(&self) -> &[f64] {
        &self.sides
    }

    fn set_sides(&mut self, sides: &[f64]) {
        self.sides.copy_from_slice(sides);
        self.update_constants();
    }

    fn switches(&self, sides: &[f64], t: f64, y: &[f64], out: &mut [f64]) {
        let arguments = self.arguments(
            &self.parameters(sides, None),
            Dual::fixed(self.time(t)),
            &fixed(&self.state(y)),
        );
        out.iter_mut().zip(arguments).for_each(|(out, argument)| *out = argument.value);
    }

    fn enclosure(&self, switch: usize, [from, to]: [f64; 2]) -> Interval<f64> {
        let t = Interval::between(self.time(from), self.time(to));
        let point = |parameter: First| Interval::point(parameter.value);
        let parameters: Vec<_> =
            self.parameters(&self.sides, None).into_iter().map(point).collect();
        let y = vec![t; 2 * self.description().size()];
        self.piece()
            .map_or(t, |piece| piece.enclosures.call(Arguments::new(&parameters, t, &y))[switch])
    }

    fn contact_guards(&self, t: f64, y: &[f64], out: &mut [f64]) {
        if let Some(contacts) = self.contacts {
            contacts.guards(&self.piece_parameters(), self.time(t), &self.state(y), out);
        }
    }

    fn project(&self, t: f64, y: &mut [f64]) {
        if let Some(contacts) = self.contacts {
            let mut x = self.state(y);
            contacts.project(&self.piece_parameters(), self.time(t), &mut x);
            self.set_column(y, 0, &x);
        }
    }

    fn settle(&mut self, arrival: Arrival<f64>, y: &mut [f64]) -> Result<Option<Jump>, Error> {
        if let Some(contacts) = self.contacts {
            return self.settle_contacts(contacts, arrival, y);
        }
        let Arrival { t, ahead, .. } = arrival;
        for (kind, then) in [(Switch::Timed, t + ahead), (Switch::Moving, t)] {
            if let Some(sides) = self.new_sides(kind, then, y) {
                self.require_continuity(kind, &sides, t, y)?;
                self.cross(&sides, [t, then], y);
            }
        }
        Ok(None)
    }
}

impl Variational<'_> {
    /// Gives the variations in `y` the sides of the state `x`, which is all but the motion's own.
    pub fn take_sides_of(&mut self, x: &[f64], t: f64, y: &mut [f64]) {
        let own = self.state(y);
        self.set_column(y, 0, x);
        if let Some(sides) = self.new_sides(Switch::Moving, t, y) {
            self.cross(&sides, [t, t], y);
        }
        self.set_column(y, 0, &own);
    }

    pub(super) fn arguments(&self, parameters: &[First], t: First, x: &[First]) -> Vec<First> {
        self.piece()
            .map_or(Vec::new(), |piece| piece.switches.call(Arguments::new(parameters, t, x)))
    }

    /// Fails if the motion's own state, or one beside it, would jump on taking these sides.
    fn require_continuity(
        &self,
        kind: Switch,
        sides: &[f64],
        t: f64,
        y: &[f64],
    ) -> Result<(), Error> {
        let (description, t, x) = (self.description(), self.time(t), self.state(y));
        let Some(piece) = self.piece().filter(|_| description.may_jump()) else {
            return Ok(());
        };
        let (n, mut moving, mut shifted) = (description.size(), fixed(&x), fixed(&x));
        (n..2 * n).for_each(|i| moving[i].slope = self.units[i]);
        // A jolt along the links leaves them at rest, but not their neighbours. Those meet a switch
        // in time at the same instant, so their momenta can be compared too.
        if kind == Switch::Timed {
            (0..n).for_each(|i| shifted[i].slope = scattered(i) * self.units[i]);
        }
        let momenta =
            |p: &[First], x: &[First]| piece.momenta.call(Arguments::new(p, Dual::fixed(t), x));
        let [before, after] = [&self.sides, sides].map(|sides| {
            let parameters = self.parameters(sides, None);
            let values: Vec<_> = parameters.iter().map(|parameter| parameter.value).collect();
            let pose = piece.pose.call(Arguments::new(&values, t, &x));
            let tips = Pose::new(&pose, description).tips.as_flattened().to_vec();
            (momenta(&parameters, &shifted), tips)
        });
        // The slope of a momentum along the rates is its size at the natural ones.
        let sizes = momenta(&self.parameters(&self.sides, None), &moving);
        let jolts = |i: usize| {
            let (a, b, size) =
                (before.0[i], after.0[i], sizes[i].value.abs() + sizes[i].slope.abs());
            (a.value - b.value).abs() > 1e-7 * size
                || (a.slope - b.slope).abs() > 1e-7 * (size + a.slope.abs())
        };
        let gap = largest(before.1.iter().zip(&after.1).map(|(a, b)| a - b));
        if (0..n).any(jolts) || gap > 1e-7 * largest(before.1) {
            return Err(jolt(t));
        }
        Ok(())
    }

    /// Takes these sides one after another, at `t`. They were read at `then`.
    fn cross(&mut self, sides: &[f64], [t, then]: [f64; 2], y: &mut [f64]) {
        let (n, half, old) = (self.description().size(), y.len() / 2, self.sides.clone());
        let (mut own, mut delays) = (vec![0.0; old.len()], vec![0.0; half / n]);
        self.switches(&old, then, y, &mut own);
        let [mut before, mut after] = [(); 2].map(|()| vec![0.0; half]);
        self.accelerations(t, y, &mut before);
        for switch in (0..old.len()).filter(|&i| !is_same_side(old[i], sides[i])) {
            // One that was carried over by the jump of another within it shares that one's delay.
            if own[switch].sign() == sides[switch] {
                delays =
                    self.delays(&|p, t, x| self.arguments(p, t, x)[switch], t, y, &before[..n]);
            }
            self.sides[switch] = sides[switch];
            self.update_constants();
            self.accelerations(t, y, &mut after);
            for (j, &delay) in delays.iter().enumerate().skip(1) {
                for i in 0..n {
                    // A kink leaves a difference of a few roundings, which a grazing pass would magnify.
                    let jump = before[i] - after[i];
                    if jump.abs() > 1e-11 * (1.0 + before[i].abs()) {
                        y[half + j * n + i] += jump * delay;
                    }
                }
            }
            core::mem::swap(&mut before, &mut after);
        }
    }

    /// How much later each block of `y` meets the zero of a guard, where the accelerations are `a`.
    pub(super) fn delays(&self, guard: &Guard<'_>, t: f64, y: &[f64], a: &[f64]) -> Vec<f64> {
        let (n, half, x) = (a.len(), y.len() / 2, self.state(y));
        let slope = |drive, time: f64, q: &[f64], v: &[f64]| {
            let changes =
                q[..n].iter().chain(&v[..n]).zip(&self.units).map(|(change, unit)| change * unit);
            let x: Vec<_> =
                x.iter().zip(changes).map(|(&x, change)| Dual::new(x, change)).collect();
            let t = Dual::new(self.time(t), self.time(time));
            guard(&self.parameters(&self.sides, drive), t, &x).slope
        };
        let rate = slope(None, 1.0, &y[half..], a);
        let delay = |j: usize| {
            -slope(self.varied_parameter(j), 0.0, &y[j * n..], &y[half + j * n..]) / rate
        };
        // A motion that starts on a switch and leaves it tangentially has no time of crossing.
        (0..half / n).map(|j| if rate == 0.0 { 0.0 } else { delay(j) }).collect()
    }
}
