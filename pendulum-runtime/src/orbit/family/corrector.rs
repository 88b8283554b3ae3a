//! From the outline of a guess to a whole orbit, by Newton's method.

use super::{OrbitFamily, Record};
use crate::Error;
use crate::continuation::arclength::{
    Corrected, Guess, Node, Reading, Settings, diverged, tangent,
};
use crate::numerics::{Matrix, Vector};
use crate::orbit::collocation::{Collocation, Converged, Linearization, Phase, Profile, Resolved};

/// Newton's last correction, in tolerances. The orbit's error is the square of that, and the
/// multipliers are those from before it.
const LAST_STEP: f64 = 100.0;
/// The same, where noise keeps the corrections from shrinking.
pub const NOISY_STEP: f64 = 1e3;

/// The plane in which an orbit's outline must lie.
struct Plane<'a> {
    through: &'a Vector,
    /// The weight of each entry of the outline.
    normal: Vector,
    /// The entries that are states, and the unknown that each later one is.
    states: usize,
    shown: Vec<usize>,
}

impl Plane<'_> {
    /// Its equation, in the unknowns of a linearization.
    fn row(&self, collocation: &Collocation, profile: &Profile, at: &Linearization) -> Vec<f64> {
        let (normal, through) = (self.normal.as_slice(), self.through.as_slice());
        let weights = profile.weights_of_samples(&normal[..self.states]);
        let (mut row, scales) = (at.row(&weights), collocation.scales().collect::<Vec<_>>());
        let mut outline = profile.samples(self.states / profile.dimension);
        for (&i, weight) in self.shown.iter().zip(&normal[self.states..]) {
            row[profile.dimension + i] += weight * scales[i];
            outline.push(profile.unknowns[i]);
        }
        let offsets = outline.iter().zip(through).map(|(x, through)| x - through);
        let last = row.len() - 1;
        row[last] += offsets.zip(normal).map(|(a, b)| a * b).sum::<f64>();
        row
    }

    /// Keeps an unknown that sits on its limit exactly there.
    fn pin(&self, profile: &mut Profile) {
        let entry = self.normal.iamax();
        if entry >= self.states && self.normal.iter().filter(|&&weight| weight != 0.0).count() == 1
        {
            profile.unknowns[self.shown[entry - self.states]] = self.through[entry];
        }
    }
}

impl OrbitFamily {
    fn plane<'a>(&self, settings: &Settings, through: &'a Vector, normal: &Vector) -> Plane<'a> {
        let normal = normal.component_div(&settings.scales_at(through));
        Plane { through, normal, states: self.states(), shown: self.shown().collect() }
    }

    /// The first profile's linearization, and the Jacobian there with a row for this normal.
    pub fn bordered(
        &mut self,
        settings: &Settings,
        normal: &Vector,
    ) -> Result<(Linearization, Matrix), Error> {
        let (profile, outline) = (self.first().clone(), self.outline(self.first()));
        let linearization = self.collocation.linearize(&profile, None)?;
        let row =
            self.plane(settings, &outline, normal).row(&self.collocation, &profile, &linearization);
        let jacobian = linearization.equations(&[row]).jacobian;
        Ok((linearization, jacobian))
    }

    pub(super) fn find(
        &mut self,
        settings: &Settings,
        guess: &Guess<'_>,
    ) -> Result<Corrected, Error> {
        self.require_this_side(&guess.x)?;
        let (mut profile, nearest) = self.predict(settings, guess);
        self.collocation.steps.tolerance =
            self.records[nearest].profile.reachable(self.tolerance)?;
        let plane = self.plane(settings, &guess.x, guess.normal);
        plane.pin(&mut profile);
        let profile =
            self.collocation.with_moved_strokes(profile, &self.records[nearest].profile)?;
        let Self { collocation, phase, critical, .. } = self;
        let (mut most, mut first, mut bordered) = (guess.most, None, Matrix::zeros(0, 0));
        let Resolved { converged, floquet, needs, .. } =
            collocation.resolve(profile, &mut |by, profile| {
                let (converged, jacobian, iterations) =
                    newton(by, profile, phase, &plane, critical.as_ref(), most)?;
                (bordered, most) = (jacobian, most.max(8));
                first.get_or_insert(iterations);
                Ok(converged)
            })?;
        let Converged { profile, linearization, .. } = converged;
        let x = self.outline(&profile);
        self.require_this_side(&x)?;
        let direction = &self.records[nearest].tangent;
        let (change, regularity) = match tangent(&bordered) {
            Some((z, regularity)) => {
                let change = self.collocation.change(&profile, &linearization, z.as_slice(), 0.0);
                (change, regularity * linearization.sign())
            }
            None if direction.entries().any(|entry| entry != 0.0) => {
                (direction.on(&profile.mesh).into_owned(), 0.0)
            }
            None => return Err(diverged(0, f64::NAN)),
        };
        let (tangent, direction) = self.normalized(settings, change);
        let tests = match &self.critical {
            Some(critical) => vec![critical.end_test(&floquet)],
            None => vec![floquet.real_test(-1.0), floquet.torus_test()],
        };
        let resolution = self.collocation.resolution;
        let is_stale = !resolution.is_rough && needs.is_stale();
        let mesh = is_stale.then(|| self.collocation.mesh(&profile, &needs).ok()).flatten();
        let mesh = mesh.unwrap_or_else(|| profile.mesh.clone());
        let reading = Reading { tests, record: self.records.len(), ..Reading::default() };
        self.records.push(Record { profile, tangent, floquet, resolution, mesh });
        Ok((Node { x, tangent: direction, reading, regularity }, first.unwrap_or(0)))
    }
}

/// Also gives the bordered Jacobian, and the iterations.
fn newton(
    collocation: &mut Collocation,
    mut profile: Profile,
    phase: &mut Phase,
    plane: &Plane<'_>,
    critical: Option<&super::Critical>,
    most: usize,
) -> Result<(Converged, Matrix, usize), Error> {
    let (tolerance, mut previous) = (collocation.steps.tolerance, f64::INFINITY);
    for iterations in 0.. {
        let linearization = collocation.linearize(&profile, Some(phase))?;
        let mut rows = Vec::new();
        if let Some(critical) = critical {
            rows.push(critical.row(collocation, &profile, &linearization)?);
        }
        rows.push(plane.row(collocation, &profile, &linearization));
        let defect =
            rows.iter().map(|row| row[row.len() - 1].abs()).fold(linearization.defect(), f64::max);
        let equations = linearization.equations(&rows);
        let z = (most > 0)
            .then(|| equations.jacobian.clone().lu().solve(&-&equations.residual))
            .flatten();
        let step = z.map(|z| collocation.change(&profile, &linearization, z.as_slice(), 1.0));
        let length = step.as_ref().map_or(f64::INFINITY, |step| collocation.effective_size(step));
        // Near a branch point, rounding alone makes large corrections, and in a stroke large defects.
        let rounding = 16.0 * f64::EPSILON * profile.magnification();
        let is_stalled = length > 0.5 * previous
            && (defect <= tolerance.max(rounding) || previous <= NOISY_STEP * tolerance);
        let is_noise =
            length > LAST_STEP * tolerance && (is_stalled || defect <= collocation.noise(&profile));
        if most == 0 || is_noise {
            let offset =
                if most == 0 { defect } else { length.max(defect) }.min(NOISY_STEP * tolerance);
            return Ok((
                Converged { profile, linearization, offset },
                equations.jacobian,
                iterations,
            ));
        }
        let Some(step) = step.filter(|_| length < previous && iterations <= most) else {
            return Err(diverged(iterations, defect));
        };
        let mut next = profile.plus(1.0, &step);
        plane.pin(&mut next);
        if length <= LAST_STEP * tolerance {
            let converged = Converged { profile: next, linearization, offset: length.max(defect) };
            return Ok((converged, equations.jacobian, iterations));
        }
        profile = collocation.with_moved_strokes(next, &profile)?;
        previous = length;
    }
    unreachable!("the iterations are counted")
}
