//! The equations of an orbit to first order, condensed to a system the size of one state.
//!
//! Its unknowns `z` are the changes of the first state and of the further unknowns. A linear
//! function of them is a row with one more term, which is constant.

use super::interval::{Intervals, Response};
use super::scheme::{DEGREE, MAIN};
use super::{Collocation, Phase, Profile, Regime};
use crate::Error;
use crate::model::Scope;
use crate::numerics::{Condensed, Linear, Matrix, RowMatrix, Vector, largest, null_space, padded};
use crate::settings::require_positive;

pub struct Linearization {
    responses: Vec<Response>,
    /// The change of each interval's end by that of its start, and then by the other unknowns and 1.
    pub transfers: Vec<RowMatrix>,
    condensed: Condensed,
    /// The closing of the orbit, and the further equations.
    rows: Vec<Vec<f64>>,
    /// How far each equation is from being met, in natural units.
    defects: Vec<f64>,
    /// The sum of their squares, without those that no other equation depends on.
    pub merit: f64,
}

impl Collocation {
    /// Without a phase, that of `profile` is kept.
    pub fn linearize(
        &mut self,
        profile: &Profile,
        phase: Option<&mut Phase>,
    ) -> Result<Linearization, Error> {
        self.tune(profile);
        let (d, start) = (self.dimension(), self.physical(profile.corner(0)));
        self.tangent.field.system.check(0.0, start.as_slice(), Scope::Mass)?;
        require_positive("the period", self.period(profile))?;
        let sensitivities = self.sensitivities();
        let mut intervals = Intervals::new(self, profile, &MAIN, &sensitivities);
        let respond = |k: usize| {
            let (states, ends) = (profile.interval(k), [profile.mesh[k], profile.mesh[k + 1]]);
            if self.resolution.is_rough {
                intervals.integrated(states, ends)
            } else {
                Ok(intervals.collocated(states, ends))
            }
        };
        let responses = (0..profile.intervals()).map(respond).collect::<Result<Vec<_>, _>>()?;
        let transfers: Vec<_> = responses.iter().map(|response| response.end(d)).collect();

        let (last, end) = (d + sensitivities.len(), profile.corner(profile.intervals()));
        let mut closing = RowMatrix::from_fn(d, last + 1, |i, j| f64::from(i == j));
        for i in 0..d {
            closing[i][last] = self.shift[i] / self.units[i] - (end[i] - profile.states[i]);
        }
        if let Some((i, _)) = self.held {
            let kick = self.conditions() - 1;
            closing[d / 2 + i][d + kick] = -1.0;
            closing[d / 2 + i][last] -= profile.unknowns[kick];
        }
        let condensed = Condensed::new(&transfers, &closing);
        let rows = (0..d).map(|i| condensed.closure[i][..=last].to_vec()).collect();
        let mut defects: Vec<_> = (0..d).map(|i| closing[i][last]).collect();
        for response in &responses {
            let of_entry = |e| largest((0..DEGREE).map(|point| response.0[point * d + e][last]));
            defects.extend((0..d).map(of_entry));
        }
        let mut linearization =
            Linearization { responses, transfers, condensed, rows, defects, merit: 0.0 };
        self.add_conditions(profile, phase, &mut linearization);
        let Linearization { transfers, defects, merit, .. } = &mut linearization;
        if self.resolution.is_rough {
            let (closing, others) = defects.split_at(d);
            let ends = transfers.iter().flat_map(|end| (0..d).map(|i| &end[i][last]));
            *merit = ends.chain(closing).chain(&others[d * transfers.len()..]).map(|x| x * x).sum();
        } else {
            *merit = defects.iter().map(|x| x * x).sum();
        }
        if linearization.rows.iter().flatten().all(|term| term.is_finite()) {
            return Ok(linearization);
        }
        self.check(profile)?;
        Err(Error::NoConvergence { task: "the collocation", iterations: 0, residual: f64::NAN })
    }

    /// Checks that the model has an answer all along a profile.
    pub fn check(&self, profile: &Profile) -> Result<(), Error> {
        let period = self.period(profile);
        profile.mesh.iter().enumerate().try_for_each(|(k, time)| {
            self.tangent.field.check(time * period, self.physical(profile.corner(k)).as_slice())
        })
    }

    fn add_conditions(&self, profile: &Profile, phase: Option<&mut Phase>, to: &mut Linearization) {
        let mut add = |mut row: Vec<f64>, residual: f64| {
            *row.last_mut().expect("a row has a constant term") += residual;
            to.defects.push(residual);
            row
        };
        let mut rows = Vec::new();
        let row = |weights: &[f64]| weighted(&to.responses, &to.condensed, weights);
        if let Some(phase) = phase.filter(|_| !self.is_forced()) {
            let (weights, residual) = phase.condition(profile);
            rows.push(add(row(weights), residual));
        } else if !self.is_forced() {
            rows.push(row(Phase::new(profile.clone()).condition(profile).0));
        }
        if let Regime::Conservative(energy) = self.regime {
            let (row, residual) = self.energy_condition(profile, energy);
            rows.push(add(row, residual));
        }
        if let Some((i, position)) = self.held {
            let mut weights = vec![0.0; profile.states.len()];
            let places = weights[i..].iter_mut().step_by(self.dimension());
            places.zip(profile.quadrature()).for_each(|(place, weight)| *place = weight);
            rows.push(add(row(&weights), profile.mean()[i] - position / self.units[i]));
        }
        to.rows.extend(rows);
    }

    /// The kinetic energy at typical rates.
    pub fn energy_unit(&self) -> f64 {
        let d = self.dimension();
        let moving = |share: f64| {
            let x: Vec<_> = (0..d).map(|i| f64::from(i >= d / 2) * share * self.units[i]).collect();
            self.tangent.energy(&x, None).value
        };
        Some(moving(1.0) - moving(0.0)).filter(|unit| unit.is_normal()).unwrap_or(1.0)
    }

    fn energy_condition(&self, profile: &Profile, target: f64) -> (Vec<f64>, f64) {
        let (state, unit) = (self.physical(profile.corner(0)), self.energy_unit());
        let gradient = self.tangent.energy_gradient(state.as_slice()).component_mul(&self.units);
        let mut row: Vec<_> = gradient.iter().map(|slope| slope / unit).collect();
        row.resize(row.len() + self.conditions(), 0.0);
        for range in &self.varied {
            let energy = self.tangent.energy(state.as_slice(), range.parameter);
            let slope = if range.parameter.is_none() { -1.0 } else { energy.slope };
            row.push(slope * range.length() / unit);
        }
        row.push(0.0);
        (row, (self.tangent.energy(state.as_slice(), None).value - target) / unit)
    }

    /// The change of a profile for these values of `z`, and this share of the constant terms.
    pub fn change(&self, at: &Profile, by: &Linearization, z: &[f64], share: f64) -> Profile {
        let (d, z) = (self.dimension(), [z, &[share, 0.0, 0.0, 0.0]].concat());
        let (mut states, mut local) = (Vec::with_capacity(at.states.len()), Vec::new());
        states.extend_from_slice(&z[..d]);
        for (response, start) in by.responses.iter().zip(&by.condensed.starts) {
            local.clear();
            start.apply(&z, &mut local);
            local.extend([0.0; 3]);
            response.0.apply(&local, &mut states);
        }
        let unknowns = self.scales().zip(&z[d..]).map(|(scale, z)| scale * z).collect();
        Profile { mesh: at.mesh.clone(), states, dimension: d, unknowns }
    }

    /// The disturbance of a solution that comes back reversed after a period, at a period doubling.
    pub fn reversing_mode(&mut self, profile: &Profile) -> Result<Profile, Error> {
        let (mut linearization, d) = (self.linearize(profile, None)?, self.dimension());
        let width = linearization.transfers[0].columns();
        let reversed = RowMatrix::from_fn(d, width, |i, j| -f64::from(i == j));
        linearization.condensed = Condensed::new(&linearization.transfers, &reversed);
        let closure = Matrix::from_fn(d, d, |i, j| linearization.condensed.closure[i][j]);
        let z = null_space(&closure, 1).swap_remove(0).resize_vertically(width - 1, 0.0);
        Ok(self.change(profile, &linearization, z.as_slice(), 0.0))
    }

    /// The largest entry of a change. Within an integrated interval the states only follow its start.
    pub fn size(&self, change: &Profile) -> f64 {
        let unknowns = change.unknowns.iter().zip(self.scales()).map(|(x, scale)| x / scale);
        let states = if self.resolution.is_rough {
            largest((0..change.intervals()).flat_map(|k| change.corner(k)).copied())
        } else {
            largest(change.states.iter().copied())
        };
        largest(unknowns.chain([states]))
    }
}

impl Linearization {
    /// The row of a weighted sum of the changes of the states.
    pub fn row(&self, weights: &[f64]) -> Vec<f64> {
        weighted(&self.responses, &self.condensed, weights)
    }

    /// The equations in `z`, with more rows below.
    pub fn equations(&self, more: &[Vec<f64>]) -> Linear {
        let rows: Vec<_> = self.rows.iter().chain(more).collect();
        let last = rows[0].len() - 1;
        let residual = Vector::from_fn(rows.len(), |i, _| rows[i][last]);
        Linear { residual, jacobian: Matrix::from_fn(rows.len(), last, |i, j| rows[i][j]) }
    }

    /// The sign by which the determinant of those equations differs from that of the whole system.
    pub fn sign(&self) -> f64 {
        self.condensed.sign
    }

    pub fn defect(&self) -> f64 {
        largest(self.defects.iter().copied())
    }
}

fn weighted(responses: &[Response], condensed: &Condensed, weights: &[f64]) -> Vec<f64> {
    let (d, width) = (condensed.closure.rows(), condensed.closure.columns());
    let (mut row, mut local) = (vec![0.0; padded(width)], vec![0.0; padded(width)]);
    row[..d].copy_from_slice(&weights[..d]);
    for (k, weights) in weights[d..].chunks_exact(DEGREE * d).enumerate() {
        if weights.iter().any(|&weight| weight != 0.0) {
            local.fill(0.0);
            responses[k].0.add_weighted_rows(weights, &mut local);
            condensed.starts[k].add_weighted_rows(&local[..width], &mut row);
        }
    }
    row.truncate(width);
    row
}
