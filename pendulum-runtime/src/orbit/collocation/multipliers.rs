//! The multipliers of a solution, and their errors.
//!
//! The trivial directions are split off at the end of every interval, so neither a double 1 nor
//! the shear beside a saddle costs any digits. The errors come from doing it all again: with the
//! lesser scheme, and with each interval's result disturbed by as much as it may be wrong. The
//! disturbance finds the condition of each multiplier, and the change of scheme its truncation.

use super::interval::Intervals;
use super::mesh::Needs;
use super::profile::interpolate;
use super::scheme::{CHECK, DEGREE, LESSER};
use super::{Collocation, Converged, Profile};
use crate::Error;
use crate::numerics::{Complex, Eigen, RowMatrix, largest, product_logarithms, scattered};
use crate::orbit::floquet::{Floquet, Multiplier, distance};

/// The error of a multiplier, in differences between its two values.
const MARGIN: f64 = 4.0;
/// Its least error, in errors of one interval.
const ACCUMULATION: f64 = 10.0;
/// The difference between the two schemes at which a finer mesh is called for, in those too.
const BLURRED: f64 = 300.0;

/// The most orbits in a row whose errors are not measured, and the factor that they get for that.
const UNMEASURED: usize = 7;
const GROWTH: f64 = 100.0;

pub struct Measured {
    pub floquet: Floquet,
    /// See [`Resolved`](super::Resolved).
    pub gap: f64,
    /// Above 1 if a finer mesh would sharpen the multipliers by as much.
    pub blur: f64,
}

/// For the start of each interval, an orthonormal basis of what is not trivial.
struct Complements {
    bases: Vec<RowMatrix>,
    flows: Vec<Vec<f64>>,
    /// The coordinates take up the errors of the rates only by these shares.
    relative_widths: Vec<f64>,
}

impl Complements {
    /// `noise(k)` is the relative error to give to the end of interval `k`.
    fn logarithms(
        &self,
        transfers: &[RowMatrix],
        noise: &dyn Fn(usize) -> f64,
    ) -> Result<Vec<Complex>, Error> {
        let (d, size) = (transfers[0].rows(), self.bases[0].columns());
        let reduced = |(k, transfer): (usize, &RowMatrix)| {
            let (next, noise) = (&self.bases[(k + 1) % transfers.len()], noise(k));
            let mut index = 7919 * k;
            let mut projection = RowMatrix::from_fn(size, d, |i, j| next[j][i]);
            if noise > 0.0 {
                projection = projection.times(&RowMatrix::from_fn(d, d, |i, j| {
                    index += 1;
                    let share = if i < d / 2 && j >= d / 2 { self.relative_widths[k] } else { 1.0 };
                    f64::from(i == j) + share * noise * scattered((index % 9973).pow(2))
                }));
            }
            projection.times(&RowMatrix::from_fn(d, d, |i, j| transfer[i][j]).times(&self.bases[k]))
        };
        if size == 0 {
            return Ok(Vec::new());
        }
        product_logarithms(transfers.iter().enumerate().map(reduced).collect())
    }

    /// By what share interval `k` fails to carry the direction of the flow along.
    fn leak(&self, transfers: &[RowMatrix], k: usize) -> f64 {
        let (from, to) = (&self.flows[k], &self.flows[(k + 1) % transfers.len()]);
        let image = |i: usize| transfers[k][i].iter().zip(from).map(|(a, b)| a * b).sum::<f64>();
        let miss = largest((0..to.len()).map(|i| image(i) - to[i]));
        if miss == 0.0 { 0.0 } else { (miss / largest(to.iter().copied())).min(1.0) }
    }
}

impl Collocation {
    /// The flow and a free cart's position map to themselves, and the energy is kept.
    fn complements(&self, profile: &Profile) -> Complements {
        let (d, count) = (self.dimension(), profile.intervals());
        let (mut bases, mut flows) = (Vec::new(), Vec::new());
        for k in 0..count {
            let (mut trivial, mut flow) = (Vec::new(), vec![0.0; d]);
            if !self.is_forced() {
                self.velocity(profile, (k + count - 1) % count, DEGREE, &mut flow);
                trivial.push(flow.clone());
            }
            if let Some((i, _)) = self.held {
                trivial.push((0..d).map(|j| f64::from(i == j)).collect());
            }
            if self.is_conservative() && !self.energy_varies {
                let gradient =
                    self.tangent.energy_gradient(self.physical(profile.corner(k)).as_slice());
                trivial.push(gradient.component_mul(&self.units).data.into());
            }
            trivial.truncate(d);
            let basis = RowMatrix::from_fn(d, trivial.len(), |i, j| trivial[j][i]).qr().0;
            bases
                .push(RowMatrix::from_fn(d, d - trivial.len(), |i, j| basis[i][trivial.len() + j]));
            flows.push(flow);
        }
        Complements { bases, flows, relative_widths: profile.relative_widths() }
    }

    /// The multipliers alone, with errors of 0.
    pub fn multipliers(
        &self,
        profile: &Profile,
        transfers: &[RowMatrix],
    ) -> Result<Floquet, Error> {
        let logarithms = self.complements(profile).logarithms(transfers, &|_| 0.0)?;
        Ok(self
            .floquet(logarithms.into_iter().map(|logarithm| Multiplier { logarithm, error: 0.0 })))
    }

    /// Those of a profile that stands at a Hopf point, where two are 1.
    pub fn multipliers_at_rest(&mut self, profile: &Profile) -> Result<Floquet, Error> {
        self.tune(profile);
        let jacobian = self.tangent.jacobian(0.0, self.physical(profile.corner(0)).as_slice());
        let (period, error) = (self.period(profile), self.steps.tolerance.sqrt());
        let logarithms = Eigen::new(&jacobian)?.values.into_iter().map(|value| value * period);
        let wrapped = |z: Complex| Multiplier {
            logarithm: Complex::new(z.re, Complex::cis(z.im).arg()),
            error,
        };
        Ok(self.floquet(logarithms.map(wrapped)))
    }

    fn floquet(&self, multipliers: impl Iterator<Item = Multiplier>) -> Floquet {
        Floquet::new(multipliers.collect(), self.dimension(), self.held.is_some())
    }

    pub fn measure(&mut self, solution: &Converged, needs: &Needs) -> Result<Measured, Error> {
        let Converged { profile, linearization, offset } = solution;
        self.require_no_drift(profile)?;
        let (complements, transfers) = (self.complements(profile), &linearization.transfers);
        let logarithms = complements.logarithms(transfers, &|_| 0.0)?;

        let is_rough = self.resolution.is_rough;
        let noise = (self.steps.tolerance * if is_rough { 10.0 } else { 1.0 }).max(*offset);
        let leaks: Vec<_> = (0..transfers.len()).map(|k| complements.leak(transfers, k)).collect();
        if let Some(floquet) =
            self.assumed(&logarithms, noise.max(largest(leaks.iter().copied())), needs)
        {
            return Ok(Measured { floquet, gap: f64::INFINITY, blur: 0.0 });
        }
        let lesser = (!is_rough).then(|| self.lesser_transfers(profile));
        let others = lesser.as_ref().unwrap_or(transfers);
        let disturbed = complements.logarithms(others, &|k| noise.max(leaks[k]))?;
        let differences = |others: &[Complex]| -> Vec<f64> {
            let nearest =
                |&one| others.iter().map(|&other| distance(one, other)).fold(1.0, f64::min);
            logarithms.iter().map(nearest).collect()
        };
        let scatter = differences(&disturbed);
        let mut blur = 0.0;
        let blurred = BLURRED * noise * profile.magnification();
        if !is_rough && needs.covers_disturbances && scatter.iter().any(|&x| x > blurred) {
            let truncation = differences(&complements.logarithms(others, &|_| 0.0)?);
            let dominant = truncation
                .into_iter()
                .zip(&scatter)
                .filter(|(own, all)| (*own - **all).abs() < 0.05 * *own);
            blur = largest(dominant.map(|(own, _)| own)) / blurred;
        }
        // What is left of the drag damps every mode a little.
        let damped = self.drag(profile).abs() * self.frequency() * self.period(profile);
        let least =
            if needs.covers_disturbances { ACCUMULATION * noise + damped } else { f64::INFINITY };
        let floquet = self.floquet(logarithms.iter().zip(scatter).map(|(&logarithm, scatter)| {
            Multiplier { logarithm, error: MARGIN * scatter + least }
        }));
        if !self.varied.is_empty() && blur <= 1.0 {
            self.resolution.last_error = (largest(floquet.free.iter().map(|one| one.error)), 0);
        }
        let gap = lesser.map_or(self.steps.tolerance * profile.spread().min(1.0), |transfers| {
            let d = self.dimension();
            transfers.iter().flat_map(|end| (0..d).map(|i| end[i][d].powi(2))).sum::<f64>().sqrt()
        });
        Ok(Measured { floquet, gap, blur })
    }

    /// Along a branch the errors change slowly. So they are not measured on every orbit, as long as
    /// many times the last ones would leave each multiplier well clear of the unit circle.
    fn assumed(&mut self, logarithms: &[Complex], noise: f64, needs: &Needs) -> Option<Floquet> {
        let (last, since) = &mut self.resolution.last_error;
        let error = GROWTH * last.max(noise);
        let is_far = |logarithm: &Complex| logarithm.re.abs() > GROWTH * error;
        if *since >= UNMEASURED
            || error > 1e-4
            || !needs.covers_disturbances
            || !logarithms.iter().all(is_far)
        {
            return None;
        }
        *since += 1;
        Some(self.floquet(logarithms.iter().map(|&logarithm| Multiplier { logarithm, error })))
    }

    fn lesser_transfers(&self, profile: &Profile) -> Vec<RowMatrix> {
        let d = self.dimension();
        let mut intervals = Intervals::new(self, profile, &CHECK, &[]);
        let mut states = vec![0.0; (LESSER + 1) * d];
        let transfer = |k: usize| {
            for (node, state) in states.chunks_exact_mut(d).enumerate() {
                interpolate(profile.interval(k), CHECK.node(node), state);
            }
            intervals.collocated(&states, [profile.mesh[k], profile.mesh[k + 1]]).end(d)
        };
        (0..profile.intervals()).map(transfer).collect()
    }

    fn require_no_drift(&self, profile: &Profile) -> Result<(), Error> {
        let Some((i, _)) = self.held else { return Ok(()) };
        let kick = profile.unknowns[self.conditions() - 1];
        if kick.abs() <= 1e3 * self.steps.tolerance {
            return Ok(());
        }
        let refusal =
            Error::cannot("close the orbit", "a free cart or extension drifts; give it a spring");
        let name = Some(self.tangent.field.system.description.coordinate_names[i]);
        let change = -kick * self.units[self.dimension() / 2 + i];
        Err(refusal.shown_by("a period's change in the velocity of", name, change))
    }
}
