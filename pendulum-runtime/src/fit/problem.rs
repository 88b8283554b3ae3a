//! What is fitted, and to what.

use super::record::{Channel, Record};
use super::wrapping::wrapped;
use crate::model::{Description, Scope, System};
use crate::numerics::{Vector, largest};
use crate::variations::{Contacts, TangentField, Variational};

/// A parameter that is fitted.
pub struct Free {
    pub index: usize,
    pub name: &'static str,
    pub bounds: [f64; 2],
    /// Whether it starts above 0, and the model has no answer there, as with a mass or a length.
    /// A restitution counts too: at 0 the motion has no slope by it, and a search would stay there.
    pub is_positive: bool,
    start: f64,
}

impl Free {
    /// With the model's own limits, which are at 0, or at 1 for a restitution.
    pub fn new(system: &System, index: usize) -> Self {
        let (start, rest) = (system.parameters[index], vec![0.0; 2 * system.size()]);
        let allows = |value: f64, scope| {
            let mut probe = system.clone();
            probe.parameters[index] = value;
            probe.check(0.0, &rest, scope).is_ok()
        };
        let is_limit = |limit: f64, way: f64| {
            let (step, scope) = (1e-9 * limit.abs().max(start.abs()).max(1e-9), Scope::Parameters);
            way * (limit - start) >= 0.0
                && allows(limit - way * step, scope)
                && !allows(limit + way * step, scope)
        };
        let least = if is_limit(0.0, -1.0) { 0.0 } else { f64::NEG_INFINITY };
        let most = if is_limit(1.0, 1.0) { 1.0 } else { f64::INFINITY };
        let fails_at_zero = |scope| allows(start, scope) && !allows(0.0, scope);
        let is_restitution = [least, most] == [0.0, 1.0];
        let is_positive = is_restitution
            || start > 0.0 && (fails_at_zero(Scope::Parameters) || fails_at_zero(Scope::Mass));
        Self {
            index,
            name: system.description.parameters[index],
            bounds: [least, most],
            is_positive,
            start: if is_restitution && start == 0.0 { 0.5 } else { start },
        }
    }
}

/// States are in natural units, in which the records' motion has a frequency of about 1.
pub struct Problem {
    pub tangent: TangentField,
    pub contacts: Option<Box<dyn Contacts>>,
    pub free: Vec<Free>,
    pub records: Vec<Record>,
    /// The user's, of each record's start, in the model's units.
    pub guess: Option<Vec<f64>>,
    /// The time in which the records move by about one radian of their phase.
    pub time_scale: f64,
    /// Of each entry of a state.
    pub units: Vector,
    /// How far the records move, in natural units, or 1 if that is less.
    pub amplitude: f64,
    pub threads: usize,
}

impl Problem {
    pub fn new(
        tangent: TangentField,
        contacts: Option<Box<dyn Contacts>>,
        free: Vec<Free>,
        records: Vec<Record>,
        guess: Option<Vec<f64>>,
        time_scale: f64,
        threads: usize,
    ) -> Self {
        let units =
            Variational::new(&tangent, &tangent.field.units(time_scale.recip()), 0).units.into();
        let mut problem = Self {
            tangent,
            contacts,
            free,
            records,
            guess,
            time_scale,
            units,
            amplitude: 1.0,
            threads,
        };
        let liveliest = largest(problem.spreads().map(|(_, spread)| spread));
        // A swing of one radian has a spread of 0.7.
        problem.amplitude = if liveliest > 0.0 { (2.0 * liveliest).min(1.0) } else { 1.0 };
        problem
    }

    pub fn description(&self) -> &'static Description {
        self.tangent.field.system.description
    }

    /// The number of entries of a state.
    pub fn states(&self) -> usize {
        self.units.len()
    }

    /// Whether a record has neither the value nor the rate of some coordinate.
    pub fn has_hidden_coordinates(&self) -> bool {
        let n = self.states() / 2;
        let lacks = |record: &Record| {
            (0..n).any(|i| record.channels.iter().all(|channel| channel.entry % n != i))
        };
        self.records.iter().any(lacks)
    }

    /// The model's values of the free parameters, within their bounds.
    pub fn first_values(&self) -> Vec<f64> {
        self.free.iter().map(|one| one.start.clamp(one.bounds[0], one.bounds[1])).collect()
    }

    /// Each parameter that differs from the model's, with its value in one row of a record.
    pub fn parameters<'a>(
        &'a self,
        values: &'a [f64],
        record: &'a Record,
        row: usize,
    ) -> impl Iterator<Item = (usize, f64)> + 'a {
        let free = self.free.iter().zip(values).map(|(one, &value)| (one.index, value));
        free.chain(record.inputs_at(row))
    }

    /// By how much the model's value exceeds a sample. Both are in the model's units.
    pub fn excess(channel: &Channel, row: usize, value: f64) -> f64 {
        let excess = value - channel.values[row];
        if channel.unwrapped.is_some() { wrapped(excess) } else { excess }
    }

    /// A difference in one entry of the state, without the turns that change nothing.
    pub fn reduced(&self, entry: usize, difference: f64) -> f64 {
        if self.description().periodic.contains(&entry) { wrapped(difference) } else { difference }
    }

    /// For each channel of each record, its entry of the state and the root of its variance.
    pub fn spreads(&self) -> impl Iterator<Item = (usize, f64)> {
        self.records.iter().flat_map(|record| {
            record
                .channels
                .iter()
                .map(|channel| (channel.entry, self.variance(channel, &record.sampled).sqrt()))
        })
    }

    /// The variance of a channel's samples in these rows, in natural units. It is at most 1, so that
    /// an angle which runs on counts like one that swings.
    pub fn variance(&self, channel: &Channel, rows: &[usize]) -> f64 {
        let values = rows.iter().map(|&row| channel.continuous()[row] / self.units[channel.entry]);
        let variance =
            super::guess::variance(&values.filter(|value| !value.is_nan()).collect::<Vec<_>>());
        if 2 * channel.entry < self.states() { variance.min(1.0) } else { variance }
    }
}
