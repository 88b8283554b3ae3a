//! Solves the linearised equations of one interval, for its states in terms of its start.
//!
//! At each point the inverse dynamics `R(t, q, v, a)` must vanish, where `a` is the slope of the
//! polynomial of `v`. The coordinates are the integral of the rates, `q = q₀ + h A v`, so only the n
//! rates of each point are solved for, and no mass matrix is inverted.

use super::profile::{Profile, differentiate};
use super::scheme::{MAIN, Scheme};
use super::{Collocation, Sensitivity};
use crate::model::First;
use crate::numerics::{Matrix, RowMatrix, Vector, largest, padded};
use crate::orbit::motion::Motion;
use crate::orbit::variational::Variational;
use crate::{Dual, Error};

/// The change of each state of an interval after its first, as a linear function of the change of
/// that first one, those of the other unknowns, and 1.
pub struct Response {
    /// For the coordinates and for the rates. A row holds the functions of one point side by side.
    halves: [RowMatrix; 2],
    n: usize,
    /// The number of terms of a function.
    width: usize,
}

impl Response {
    /// The function of one entry of the state at one point.
    pub fn row(&self, point: usize, entry: usize) -> &[f64] {
        let (half, i) = if entry < self.n { (0, entry) } else { (1, entry - self.n) };
        &self.halves[half][point][i * padded(self.width)..][..self.width]
    }

    /// The functions of the last state.
    pub fn end(&self) -> RowMatrix {
        let (mut end, last) = (RowMatrix::zeros(2 * self.n, self.width), self.halves[0].rows() - 1);
        (0..2 * self.n).for_each(|i| end[i][..self.width].copy_from_slice(self.row(last, i)));
        end
    }
}

/// What the intervals of one profile share.
pub struct Intervals<'a> {
    collocation: &'a Collocation,
    scheme: &'a Scheme,
    period: f64,
    drag: f64,
    sensitivities: &'a [Sensitivity],
    parameters: Vec<First>,
    system: RowMatrix,
    /// The coordinates, rates and accelerations at a point, in the model's units.
    motion: Vec<First>,
    forces: Vec<First>,
    /// The derivatives of `R` at a point by each entry of the motion in natural units, by rows.
    slopes: Vec<f64>,
}

impl<'a> Intervals<'a> {
    pub fn new(
        collocation: &'a Collocation,
        profile: &Profile,
        scheme: &'a Scheme,
        sensitivities: &'a [Sensitivity],
    ) -> Self {
        let n = collocation.dimension() / 2;
        let size = n * scheme.points();
        Self {
            collocation,
            scheme,
            period: collocation.period(profile),
            drag: collocation.drag(profile),
            sensitivities,
            parameters: collocation.tangent.field.system.seeded(None),
            system: RowMatrix::zeros(size, padded(size) + 2 * n + sensitivities.len() + 1),
            motion: vec![Dual::fixed(0.0); 3 * n],
            forces: Vec::new(),
            slopes: vec![0.0; 3 * n * n],
        }
    }

    /// `states` are at the nodes of the scheme, between these shares of the period.
    pub fn collocated(&mut self, states: &[f64], [from, to]: [f64; 2]) -> Response {
        let (m, d) = (self.scheme.points(), self.collocation.dimension());
        let (n, width) = (d / 2, d + self.sensitivities.len() + 1);
        let step = (to - from) * self.period * self.collocation.frequency();
        // At each point, `h A v` and what the coordinates lack of `q₀ + h A v`.
        let mut kinematics = vec![[0.0; 2]; m * n];
        for (i, point) in kinematics.chunks_exact_mut(n).enumerate() {
            for (c, entry) in point.iter_mut().enumerate() {
                let rates = states[d + n + c..].iter().step_by(d);
                let rise =
                    step * rates.zip(&self.scheme.butcher[i]).map(|(v, a)| a * v).sum::<f64>();
                *entry = [rise, rise - (states[(i + 1) * d + c] - states[c])];
            }
        }
        let mut slope = vec![0.0; d];
        for (i, kinematics) in kinematics.chunks_exact(n).enumerate() {
            differentiate(states, &self.scheme.derivative[i + 1], step, &mut slope);
            let t = self.period * (from + self.scheme.nodes[i + 1] * (to - from));
            self.add_point(i, (t, step), &states[(i + 1) * d..][..d], &slope[n..], kinematics);
        }
        self.system.solve();

        let (stride, mut rates) = (padded(width), RowMatrix::zeros(m, n * padded(width)));
        for i in 0..m {
            for (c, row) in rates[i].chunks_exact_mut(stride).enumerate() {
                row.copy_from_slice(&self.system[i * n + c][padded(m * n)..]);
            }
        }
        let mut coordinates = self.scheme.butcher.times(&rates);
        for i in 0..m {
            for (c, row) in coordinates[i].chunks_exact_mut(stride).enumerate() {
                let [rise, gap] = kinematics[i * n + c];
                row.iter_mut().for_each(|x| *x *= step);
                row[c] += 1.0;
                row[width - 1] += gap;
                row[d..]
                    .iter_mut()
                    .zip(self.sensitivities)
                    .for_each(|(x, by)| *x += by.stretch * rise);
            }
        }
        Response { halves: [coordinates, rates], n, width }
    }

    /// Fills the rows of point `i`. The step and the accelerations are in natural units.
    fn add_point(
        &mut self,
        i: usize,
        (t, step): (f64, f64),
        state: &[f64],
        accelerations: &[f64],
        kinematics: &[[f64; 2]],
    ) {
        let Self { collocation, scheme, system, motion, forces, slopes, .. } = self;
        let (m, n, units) = (scheme.points(), accelerations.len(), collocation.units.as_slice());
        let (model, frequency) = (&collocation.tangent.field.system, collocation.frequency());
        let unit = |j: usize| if j < 2 * n { units[j] } else { units[j - n] * frequency };
        for c in 0..n {
            motion[c].value = state[c] * unit(c);
            motion[n + c].value = state[n + c] * unit(n + c);
            motion[2 * n + c].value =
                (accelerations[c] + self.drag * state[n + c]) * unit(2 * n + c);
        }
        for j in 0..3 * n {
            motion[j].slope = unit(j);
            model.write_forces(&self.parameters, Dual::fixed(t), motion, forces);
            motion[j].slope = 0.0;
            slopes[j..].iter_mut().step_by(3 * n).zip(&*forces).for_each(|(x, f)| *x = f.slope);
        }
        let start = padded(m * n);
        let last = start + 2 * n + self.sensitivities.len();
        (0..n).for_each(|r| system[i * n + r][last] = forces[r].value);
        for (k, by) in self.sensitivities.iter().enumerate() {
            if let Some((index, change)) = by.parameter {
                self.parameters[index].slope = change;
                model.write_forces(&self.parameters, Dual::new(t, t * by.stretch), motion, forces);
                self.parameters[index].slope = 0.0;
            }
            let slope = |r: usize| if by.parameter.is_some() { forces[r].slope } else { 0.0 };
            (0..n).for_each(|r| system[i * n + r][start + 2 * n + k] = slope(r));
        }
        let (integral, derivative) = (&scheme.butcher[i], &scheme.derivative[i + 1]);
        for (r, slopes) in slopes.chunks_exact(3 * n).enumerate() {
            let (stiffness, damping, mass) = (&slopes[..n], &slopes[n..2 * n], &slopes[2 * n..]);
            // Rows of like size make the choice of pivots independent of the units.
            let scale = largest(slopes.iter().copied()).recip();
            let (row, right) = system[i * n + r].split_at_mut(start);
            for (j, block) in row[..m * n].chunks_exact_mut(n).enumerate() {
                let factors = (scale * step * integral[j], scale / step * derivative[j + 1]);
                for ((x, k), mass) in block.iter_mut().zip(stiffness).zip(mass) {
                    *x = factors.0 * k + factors.1 * mass;
                }
            }
            row[m * n..].fill(0.0);
            let (mut by_stretch, mut by_drag, mut by_gaps) = (0.0, 0.0, 0.0);
            for c in 0..n {
                row[i * n + c] += scale * (damping[c] + self.drag * mass[c]);
                right[c] = -scale * stiffness[c];
                right[n + c] = -scale / step * derivative[0] * mass[c];
                by_stretch += stiffness[c] * kinematics[c][0] - mass[c] * accelerations[c];
                by_drag += mass[c] * state[n + c];
                by_gaps += stiffness[c] * kinematics[c][1];
            }
            for (x, by) in right[2 * n..].iter_mut().zip(self.sensitivities) {
                *x = -scale * (*x + by.stretch * by_stretch + by.drag * by_drag);
            }
            right[last - start] = -scale * (right[last - start] + by_gaps);
            right[last - start + 1..].fill(0.0);
        }
    }

    /// The same for an interval that no polynomial fits, from the integrator and the variational
    /// equations. This is multiple shooting.
    pub fn integrated(&self, states: &[f64], [from, to]: [f64; 2]) -> Result<Response, Error> {
        let Collocation { tangent, units, .. } = self.collocation;
        let (m, d, frequency) = (MAIN.points(), units.len(), self.collocation.frequency());
        let (n, width) = (d / 2, d + self.sensitivities.len() + 1);
        let mut system = Variational::new(tangent, units, d);
        system.drag = self.drag * frequency;
        self.sensitivities.iter().for_each(|by| system.drive(by.parameter, by.drag * frequency));
        let (first, start) = (from * self.period, self.collocation.physical(&states[..d]));
        let columns = [start.as_slice(), Matrix::from_diagonal(units).as_slice()].concat();
        let steps = self.collocation.steps_over((to - from) * self.period);
        let mut motion = Motion::new(system, first, &columns, steps);
        let velocity = |t: f64, x: &[f64]| {
            let mut velocity = tangent.field.at(t, x);
            (n..d).for_each(|i| velocity[i] -= self.drag * frequency * x[i]);
            velocity.component_div(units)
        };
        // A new period moves both ends of the interval in time, which matters only if it is forced.
        let origin = if self.collocation.is_forced() { 0.0 } else { first };
        let leaving: Vector = velocity(first, start.as_slice()) * (first - origin);
        let mut halves = [0, 1].map(|_| RowMatrix::zeros(m, n * padded(width)));
        for i in 0..m {
            let t = self.period * (from + MAIN.nodes[i + 1] * (to - from));
            let y = motion.advance(t)?;
            let arriving = velocity(t, &y[..d]) * (t - origin);
            for e in 0..d {
                let row = &mut halves[e / n][i][e % n * padded(width)..][..width];
                (0..width - 1).for_each(|j| row[j] = y[(j + 1) * d + e] / units[e]);
                let delay = arriving[e] - (0..d).map(|j| row[j] * leaving[j]).sum::<f64>();
                row[d..]
                    .iter_mut()
                    .zip(self.sensitivities)
                    .for_each(|(x, by)| *x += by.stretch * delay);
                row[width - 1] = y[e] / units[e] - states[(i + 1) * d + e];
            }
        }
        Ok(Response { halves, n, width })
    }
}
