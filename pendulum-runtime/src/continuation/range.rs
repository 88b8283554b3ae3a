//! The values that a study gives to one quantity.

use crate::model::{Description, System};
use crate::numerics::{scattered, spaced};
use crate::settings::{require, require_finite};
use crate::{Error, Real};

/// A range as a user gives it.
type Named<'a, R> = (&'a str, R, R);

#[derive(Clone, Copy, Debug)]
pub struct Range {
    /// The index of the parameter, or `None` for the energy.
    pub parameter: Option<usize>,
    pub name: &'static str,
    pub from: f64,
    pub to: f64,
}

impl Range {
    /// That of the empty result of a study which could not start.
    pub const UNKNOWN: Self = Self { parameter: None, name: "", from: 0.0, to: 1.0 };

    pub fn new<R: Real>(
        model: &Description,
        (name, from, to): Named<'_, R>,
    ) -> Result<Self, Error> {
        let index = model.parameter_index(name)?;
        let (parameter, name) = (Some(index), model.parameters[index]);
        Self { parameter, name, ..Self::UNKNOWN }.between(from, to)
    }

    pub fn of_energy<R: Real>(from: R, to: R) -> Result<Self, Error> {
        Self { name: "energy", ..Self::UNKNOWN }.between(from, to)
    }

    /// Other values of the same quantity.
    pub fn between<R: Real>(self, from: R, to: R) -> Result<Self, Error> {
        let from = require_finite("the start of the range", from.to_f64())?;
        let to = require_finite("the end of the range", to.to_f64())?;
        require((to - from).is_normal(), "the length of the range", to - from, "finite and not 0")?;
        Ok(Self { from, to, ..self })
    }

    pub fn pair<R: Real>(
        model: &Description,
        [x, y]: [Named<'_, R>; 2],
    ) -> Result<[Self; 2], Error> {
        if x.0 == y.0 {
            model.parameter_index(x.0)?;
            return Err(Error::same_axes());
        }
        Ok([Self::new(model, x)?, Self::new(model, y)?])
    }

    /// Gives the system this value, if the quantity is one of its parameters.
    pub fn set(&self, system: &mut System, value: f64) {
        if let Some(index) = self.parameter {
            system.parameters[index] = value;
        }
    }

    pub fn length(&self) -> f64 {
        (self.to - self.from).abs()
    }

    /// Checks that `value` lies in the range.
    pub fn require(&self, value: f64) -> Result<f64, Error> {
        let Self { name: variable, from, to, .. } = *self;
        let inside = (from.min(to)..=from.max(to)).contains(&value);
        inside.then_some(value).ok_or(Error::OutOfRange { variable, value, from, to })
    }

    /// Like [`require`](Self::require), but takes the edge for a value that only rounding keeps from it.
    pub fn require_about(&self, value: f64) -> Result<f64, Error> {
        let inside = value.clamp(self.from.min(self.to), self.from.max(self.to));
        let rounding =
            1e-9 * self.length() + f64::from(f32::EPSILON) * value.abs().min(self.length());
        if (value - inside).abs() <= rounding + 1e-12 * value.abs() {
            Ok(inside)
        } else {
            self.require(value)
        }
    }

    /// Evenly spaced values, ends included.
    pub fn values(&self, count: usize) -> Vec<f64> {
        (0..count).map(|index| spaced(self.from, self.to, index, count)).collect()
    }

    /// Gives the system values in the ranges that are unlikely to be special, others for each `seed`.
    pub fn scatter(ranges: &[Self], system: &mut System, seed: usize) {
        for (k, range) in ranges.iter().enumerate() {
            range.set(system, range.from + (range.to - range.from) * scattered(2 * seed + k).abs());
        }
    }
}
