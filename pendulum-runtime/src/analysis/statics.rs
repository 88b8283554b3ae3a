//! The equations of equilibrium, `R(q, 0, 0; p) = 0`.

use core::cell::Cell;

use super::derivatives::Instant;
use super::linear::Pencil;
use super::units::Units;
use crate::Error;
use crate::continuation::Range;
use crate::model::{By, Scope, System, at_rest};
use crate::numerics::{Complex, Linear, Newton, Vector, Verdict, power_of_two};

pub type Judgement = (Verdict, Vec<Complex>);

/// A system whose free coordinates are held, so that its equilibria are isolated.
///
/// Its calls take and give coordinates in `units`, in which the stiffness is about 1.
#[derive(Clone)]
pub struct Statics {
    pub system: System,
    pub units: Units,
    /// Each coordinate that no force depends on, such as a free cart's, and where it is held.
    pub held: Vec<(usize, f64)>,
}

impl Statics {
    /// `ranges` are the parameters that will vary. Free coordinates stay as they are in `guess`,
    /// which is in the model's units.
    pub fn new(system: System, guess: &[f64], ranges: &[Range]) -> Result<Self, Error> {
        system.require_autonomous("the search for equilibria")?;
        system.description.check_finite("position", 0.0, guess)?;
        let mut typical = system.clone();
        Range::scatter(ranges, &mut typical, 0);
        let stiffness =
            system.stiffness_near(guess, |probe, seed| Range::scatter(ranges, probe, seed));
        let energy = stiffness.iter().filter(|entry| entry.is_finite()).map(|entry| entry.abs());
        let units = Units {
            coordinates: typical.natural_scales().map(power_of_two),
            energy: power_of_two(energy.fold(0.0, f64::max)),
        };
        let hold = |i: usize| (i, guess[i] / units.of(i));
        let held = system.free_coordinates(stiffness).into_iter().map(hold).collect();
        Ok(Self { system, units, held })
    }

    pub fn at_rest(&self, q: &[f64]) -> Instant<'_> {
        Instant { system: &self.system, units: &self.units, t: 0.0, motion: at_rest(q) }
    }

    /// The residual, with its Jacobian by the coordinates and then by `parameters`.
    pub fn linear(&self, q: &[f64], parameters: &[Range]) -> Result<Linear, Error> {
        let (n, description, instant) = (q.len(), self.system.description, self.at_rest(q));
        instant.check(Scope::Forces)?;
        let mut residual = instant.forces(None).0;
        let mut jacobian =
            instant.block(By::Position).resize_horizontally(n + parameters.len(), 0.0);
        for (k, range) in parameters.iter().enumerate() {
            jacobian.set_column(n + k, &instant.forces(range.parameter).1);
        }
        description.check_finite("force", 0.0, residual.as_slice())?;
        description.check_finite("slope of the force", 0.0, jacobian.as_slice())?;
        for &(i, place) in &self.held {
            jacobian.row_mut(i).fill(0.0);
            (residual[i], jacobian[(i, i)]) = (q[i] - place, 1.0);
        }
        Ok(Linear { residual, jacobian })
    }

    /// The equilibrium that Newton's method reaches from `guess`.
    pub fn solve(&self, guess: &[f64], newton: Newton) -> Result<Vec<f64>, Error> {
        let is_barred = Cell::new(false);
        let mut equations = |q: &Vector| {
            let linear = self.linear(q.as_slice(), &[]);
            linear.inspect_err(|error| is_barred.set(matches!(error, Error::NotApplicable { .. })))
        };
        let measure = |q: &Vector, step: &Vector| self.size(q.as_slice(), step);
        let found = newton.solve(&mut equations, &measure, Vector::from_column_slice(guess));
        let mut q = found.map_err(|error| match error {
            Error::NoConvergence { .. } if is_barred.get() => barred(),
            other => other,
        })?;
        // A length far below its natural scale, as in a narrow gap, has not yet got its digits.
        let tiny = |q: &Vector| {
            let lengths = (0..q.len()).filter(|&i| !self.is_angle(i)).map(|i| q[i].abs());
            lengths.filter(|size| (1e-14..1e-4).contains(size)).reduce(f64::min)
        };
        if let Some(size) = tiny(&q) {
            let finer = Newton { tolerance: newton.tolerance * size, max_iterations: 20, ..newton };
            q = finer.solve(&mut equations, &measure, q.clone()).unwrap_or(q);
        }
        Ok(q.data.into())
    }

    /// The largest turn in a step from `q`. A length counts as less the farther out it is, since
    /// it may have any distance to go.
    pub fn size(&self, q: &[f64], step: &Vector) -> f64 {
        let part = |i: usize| step[i].abs() / if self.is_angle(i) { 1.0 } else { 1.0 + q[i].abs() };
        (0..q.len()).map(part).fold(0.0, f64::max)
    }

    /// The size of the step between two places.
    pub fn distance(&self, from: &[f64], to: &[f64]) -> f64 {
        self.size(from, &Vector::from_fn(from.len(), |i, _| to[i] - from[i]))
    }

    /// The small motions about `q`, if the forces balance on the held coordinates too.
    pub fn pencil(&self, q: &[f64]) -> Result<Pencil, Error> {
        let instant = self.at_rest(q);
        let pencil = Pencil::at(&instant)?;
        if !self.held.is_empty() {
            let forces = instant.forces(None).0;
            let mut held = self.held.iter().map(|&(i, _)| i);
            if let Some(i) = held.find(|&i| self.is_pushed(i, &instant, &forces, &pencil)) {
                let reason = "a net force acts on a cart or link that nothing holds in place";
                let name = Some(self.system.description.coordinate_names[i]);
                let force = -forces[i] * self.units.energy / self.units.of(i);
                let refusal = Error::cannot("find an equilibrium", reason);
                return Err(refusal.shown_by("the force on", name, force));
            }
        }
        Ok(pencil)
    }

    /// Whether the force on a held coordinate is more than the error of the equilibrium explains.
    fn is_pushed(&self, i: usize, instant: &Instant, forces: &Vector, pencil: &Pencil) -> bool {
        // Springs add nothing to a cart's row. In an angle's they may be of any stiffness, but
        // what they leave unbalanced shows on the other links too.
        let share = if self.is_angle(i) { 1e-14 } else { 1e-9 };
        let is_solved = |j: &usize| self.held.iter().all(|held| held.0 != *j);
        let others: f64 = (0..forces.len()).filter(is_solved).map(|j| forces[j].abs()).sum();
        let excess = forces[i].abs() - share * pencil.stiffness.row(i).amax() - 4.0 * others;
        // Loads that cancel leave the rounding of their sizes.
        let load = |(k, value): (usize, &f64)| (value * instant.forces(Some(k)).1[i]).abs();
        let loads = self.system.parameters.iter().enumerate().map(load);
        excess > 0.0 && excess > 1e-12 * loads.filter(|load| load.is_finite()).sum::<f64>()
    }

    /// The verdict on the equilibrium at `q`, and its eigenvalues.
    pub fn judge(&self, q: &[f64]) -> Result<Judgement, Error> {
        let eigenvalues = self.pencil(q)?.eigenvalues()?;
        Ok((self.at_rest(q).verdict(&eigenvalues), eigenvalues))
    }

    pub fn is_angle(&self, coordinate: usize) -> bool {
        self.system.description.coordinate(coordinate).is_angle()
    }

    pub fn angles(&self) -> Vec<usize> {
        (0..self.system.size()).filter(|&i| self.is_angle(i)).collect()
    }
}

pub fn barred() -> Error {
    Error::cannot("find an equilibrium", "the search leads a joint beyond its stop")
}

/// Newton's method for an equilibrium, with enough steps for many turns.
pub fn newton() -> Newton {
    Newton { max_iterations: 1000, is_exact: true, ..Newton::new("the search for an equilibrium") }
}
