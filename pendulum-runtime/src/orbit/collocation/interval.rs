//! Solves the linearised equations of one interval, for its states in terms of its start.
//!
//! At each point the inverse dynamics `R(t, q, v, a)` must vanish, where `a` is the slope of the
//! polynomial of `v`. The coordinates are the integral of the rates, `q = q₀ + h A v`, so only the n
//! rates of each point are solved for, and no mass matrix is inverted.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use super::profile::Profile;
use super::scheme::Scheme;
use super::{Collocation, Sensitivity};
use crate::Error;
use crate::model::along;
use crate::numerics::{Matrix, RowMatrix, mul_add, padded};
use crate::scalar::{Gradient, Isa, Job, dispatch};
use crate::variations::{Motion, Variational};

/// A row for each entry of each state of an interval after its first. It gives the change of that
/// entry from that of the first state, those of the other unknowns, and 1.
pub struct Response(pub RowMatrix);

impl Response {
    /// The rows of the last state, which has the length `d`.
    pub fn end(&self, d: usize) -> RowMatrix {
        let mut end = RowMatrix::zeros(d, self.0.columns());
        (0..d).for_each(|i| end[i].copy_from_slice(&self.0[self.0.rows() - d + i]));
        end
    }
}

/// What the intervals of one profile share.
pub struct Intervals<'a, const M: usize> {
    collocation: &'a Collocation,
    scheme: &'a Scheme<M>,
    period: f64,
    drag: f64,
    sensitivities: &'a [Sensitivity],
    /// The parameters, the time, and the coordinates, rates and accelerations at a point.
    inputs: Vec<Gradient>,
    /// For each derivative that is wanted, the input that it is by, the unit of that, and how much
    /// it stretches the time.
    seeds: Vec<(usize, f64, f64)>,
    forces: Vec<Gradient>,
    /// A row for each entry of `R` at each point: those derivatives, and then its value.
    slopes: RowMatrix,
    /// At each point in natural units: `h A v`, what the coordinates lack of `q₀ + h A v`, and `a`.
    kinematics: Vec<[f64; 3]>,
    /// How far each rate is from its first value, at each point.
    rises: Vec<[f64; M]>,
    /// The columns are each rate at each point, and then those of a [`Response`].
    system: RowMatrix,
}

impl<'a, const M: usize> Intervals<'a, M> {
    pub fn new(
        collocation: &'a Collocation,
        profile: &Profile,
        scheme: &'a Scheme<M>,
        sensitivities: &'a [Sensitivity],
    ) -> Self {
        let (n, units) = (collocation.dimension() / 2, &collocation.units);
        let parameters = &collocation.tangent.field.system.parameters;
        let mut inputs: Vec<_> = parameters.iter().copied().map(Gradient::fixed).collect();
        inputs.resize(parameters.len() + 1 + 3 * n, Gradient::fixed(0.0));
        let unit =
            |j: usize| if j < 2 * n { units[j] } else { units[j - n] * collocation.frequency() };
        let by_motion = (0..3 * n).map(|j| (parameters.len() + 1 + j, unit(j), 0.0));
        let by_parameter =
            |by: &Sensitivity| by.parameter.map(|(index, change)| (index, change, by.stretch));
        let seeds: Vec<_> =
            by_motion.chain(sensitivities.iter().filter_map(by_parameter)).collect();
        Self {
            collocation,
            scheme,
            period: collocation.period(profile),
            drag: collocation.drag(profile),
            sensitivities,
            inputs,
            forces: Vec::new(),
            slopes: RowMatrix::zeros(M * n, (seeds.len() + 1).next_multiple_of(Gradient::SLOPES)),
            seeds,
            kinematics: vec![[0.0; 3]; M * n],
            rises: vec![[0.0; M]; n],
            system: RowMatrix::zeros(M * n, padded(M * n) + 2 * n + sensitivities.len() + 1),
        }
    }

    /// `states` are at the nodes of the scheme, between these shares of the period.
    pub fn collocated(&mut self, states: &[f64], [from, to]: [f64; 2]) -> Response {
        let (d, scheme) = (self.collocation.dimension(), self.scheme);
        let (n, step) = (d / 2, (to - from) * self.period * self.collocation.frequency());
        for (i, state) in states[d..].chunks_exact(d).enumerate().take(M) {
            let rates = state[n..].iter().zip(&states[n..]);
            self.rises.iter_mut().zip(rates).for_each(|(rises, (v, first))| rises[i] = v - first);
        }
        for (i, state) in states[d..].chunks_exact(d).enumerate() {
            let (rows, entries) = (&scheme.butcher[i], &mut self.kinematics[i * n..][..n]);
            for (c, entry) in entries.iter_mut().enumerate() {
                let (rises, first) = (&self.rises[c], states[n + c]);
                let rise = step * (scheme.points[i] * first + dot(rows, rises));
                *entry = [
                    rise,
                    rise - (state[c] - states[c]),
                    dot(&scheme.derivative[i + 1], rises) / step,
                ];
            }
            self.differentiate(i, self.period * (from + scheme.points[i] * (to - from)), state);
        }
        dispatch(Solution { intervals: self, states, step })
    }

    /// Fills the slopes of point `i`.
    fn differentiate(&mut self, i: usize, t: f64, state: &[f64]) {
        let Self { collocation, inputs, seeds, forces, slopes, .. } = self;
        let (n, time) = (state.len() / 2, inputs.len() - 3 * state.len() / 2 - 1);
        inputs[time].value = t;
        let accelerations =
            self.kinematics[i * n..].iter().zip(&state[n..]).map(|(at, v)| at[2] + self.drag * v);
        for (value, &(input, unit, _)) in state.iter().copied().chain(accelerations).zip(&*seeds) {
            inputs[input].value = value * unit;
        }
        for (pass, seeds) in seeds.chunks(Gradient::SLOPES).enumerate() {
            for (k, &(input, unit, stretch)) in seeds.iter().enumerate() {
                (inputs[input].slopes[k], inputs[time].slopes[k]) = (unit, t * stretch);
            }
            collocation
                .inverse_dynamics
                .write(along(&inputs[..time], inputs[time], &inputs[time + 1..]), forces);
            seeds.iter().enumerate().for_each(|(k, seed)| inputs[seed.0].slopes[k] = 0.0);
            for (r, force) in forces.iter().enumerate() {
                slopes[i * n + r].as_chunks_mut().0[pass] = force.slopes;
            }
        }
        forces
            .iter()
            .enumerate()
            .for_each(|(r, force)| slopes[i * n + r][seeds.len()] = force.value);
    }

    /// Fills the equation of coordinate `r` at point `i`. The step is in natural units.
    #[inline(always)]
    fn equation(&mut self, (i, r): (usize, usize), state: &[f64], step: f64) {
        let (n, scheme) = (state.len() / 2, self.scheme);
        let (slopes, kinematics) = (&self.slopes[i * n + r], &self.kinematics[i * n..][..n]);
        let (stiffness, damping, mass) = (&slopes[..n], &slopes[n..][..n], &slopes[2 * n..][..n]);
        // Rows of like size make the choice of pivots independent of the units.
        let scale = slopes[..3 * n].iter().map(|slope| slope.abs()).sum::<f64>().recip();
        let (integral, derivative) = (&scheme.butcher[i], &scheme.derivative[i + 1]);
        let factor = scale / step;
        let (row, right) = self.system[i * n + r].split_at_mut(padded(M * n));
        let (blocks, padding) = row.split_at_mut(M * n);
        let (mut by_stretch, mut by_drag, mut by_gaps) = (0.0, 0.0, 0.0);
        for (c, block) in blocks.as_chunks_mut::<M>().0.iter_mut().enumerate() {
            let (by_integral, by_derivative) = (scale * step * stiffness[c], factor * mass[c]);
            for j in 0..M {
                block[j] = by_integral * integral[j] + by_derivative * derivative[j];
            }
            block[i] += scale * (damping[c] + self.drag * mass[c]);
            (right[c], right[n + c]) =
                (-scale * stiffness[c], by_derivative * scheme.derivative_sums[i]);
            let [rise, gap, acceleration] = kinematics[c];
            by_stretch += stiffness[c] * rise - mass[c] * acceleration;
            by_drag += mass[c] * state[n + c];
            by_gaps += stiffness[c] * gap;
        }
        padding.iter_mut().for_each(|x| *x = 0.0);
        let mut next = 3 * n;
        for (x, by) in right[2 * n..].iter_mut().zip(self.sensitivities) {
            let by_parameter = if by.parameter.is_some() { slopes[next] } else { 0.0 };
            next += usize::from(by.parameter.is_some());
            *x = -scale * (by_parameter + by.stretch * by_stretch + by.drag * by_drag);
        }
        right[2 * n + self.sensitivities.len()] = -scale * (slopes[next] + by_gaps);
    }

    /// The same for an interval that no polynomial fits, from the integrator and the variational
    /// equations. This is multiple shooting.
    pub fn integrated(&self, states: &[f64], [from, to]: [f64; 2]) -> Result<Response, Error> {
        let Collocation { tangent, units, .. } = self.collocation;
        let (d, frequency) = (units.len(), self.collocation.frequency());
        let width = d + self.sensitivities.len() + 1;
        let mut system = Variational::new(tangent, units, d);
        system.drag = self.drag * frequency;
        self.sensitivities.iter().for_each(|by| system.drive(by.parameter, by.drag * frequency));
        let (first, start) = (from * self.period, self.collocation.physical(&states[..d]));
        let columns = [start.as_slice(), Matrix::from_diagonal(units).as_slice()].concat();
        let steps = self.collocation.steps_over((to - from) * self.period);
        let mut motion = Motion::new(system, first, &columns, steps);
        // A new period moves both ends of the interval in time, which matters only if it is forced.
        let origin = if self.collocation.is_forced() { 0.0 } else { first };
        let leaving = motion.velocity().component_div(units) * (first - origin);
        let mut response = RowMatrix::zeros(M * d, width);
        for i in 0..M {
            let t = self.period * (from + self.scheme.points[i] * (to - from));
            let mut y = motion.advance(t)?;
            if i + 1 == M {
                motion.hand_over(self.collocation.physical(&states[M * d..][..d]).as_slice());
                y = motion.columns();
            }
            let arriving = motion.velocity().component_div(units) * (t - origin);
            for e in 0..d {
                let row = &mut response[i * d + e];
                (0..width - 1).for_each(|j| row[j] = y[(j + 1) * d + e] / units[e]);
                let delay = arriving[e] - (0..d).map(|j| row[j] * leaving[j]).sum::<f64>();
                row[d..]
                    .iter_mut()
                    .zip(self.sensitivities)
                    .for_each(|(x, by)| *x += by.stretch * delay);
                row[width - 1] = y[e] / units[e] - states[(i + 1) * d + e];
            }
        }
        Ok(Response(response))
    }
}

/// In two separate sums, which fill a register.
#[inline(always)]
fn dot<const M: usize>(a: &[f64; M], b: &[f64; M]) -> f64 {
    let mut sums = [0.0; 2];
    for j in 0..M {
        sums[j % 2] += a[j] * b[j];
    }
    sums[0] + sums[1]
}

/// Sets up and solves the equations of an interval whose slopes are known.
struct Solution<'a, 'b, const M: usize> {
    intervals: &'a mut Intervals<'b, M>,
    states: &'a [f64],
    step: f64,
}

impl<const M: usize> Job for Solution<'_, '_, M> {
    type Output = Response;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Response {
        let Self { intervals, states, step } = self;
        let (d, sensitivities) = (intervals.collocation.dimension(), intervals.sensitivities);
        let (n, last) = (d / 2, d + sensitivities.len());
        for (i, state) in states[d..].chunks_exact(d).enumerate() {
            for r in 0..n {
                intervals.equation((i, r), state, step);
            }
        }
        intervals.system.solve();
        let mut response = RowMatrix::zeros(M * d, last + 1);
        for c in 0..n {
            for k in 0..padded(last + 1) / 4 {
                let mut rates = [f64x4::splat(isa, 0.0); M];
                for j in 0..M {
                    let rate = intervals.system.quad(c * M + j, padded(M * n) / 4 + k);
                    rates[j] = f64x4::simd_from(isa, *rate);
                }
                for (i, weights) in intervals.scheme.butcher.iter().enumerate() {
                    let mut sum = rates[0] * weights[0];
                    for j in 1..M {
                        sum = mul_add(f64x4::splat(isa, weights[j]), rates[j], sum);
                    }
                    *response.quad(i * d + c, k) = (sum * step).into();
                    *response.quad(i * d + n + c, k) = rates[i].into();
                }
            }
            for i in 0..M {
                let (row, [rise, gap, _]) =
                    (&mut response[i * d + c], intervals.kinematics[i * n + c]);
                row[c] += 1.0;
                row[last] += gap;
                for (x, by) in row[d..].iter_mut().zip(sensitivities) {
                    *x += by.stretch * rise;
                }
            }
        }
        Response(response)
    }
}
