//! The equation that keeps a multiplier critical, while two parameters vary.
//!
//! It is one equation in the multipliers themselves. The orbits without it form a surface, and its
//! slopes along that are taken by differences. They steer Newton's method, and do not limit the result.

use crate::Error;
use crate::numerics::{Complex, Vector, null_space};
use crate::orbit::Kind;
use crate::orbit::collocation::{Collocation, Linearization, Profile};
use crate::orbit::floquet::{Floquet, Multiplier};

/// The step of the differences, as a share of the orbit's size.
const DIFFERENCE: f64 = 1e-5;

#[derive(Clone, Copy)]
pub struct Critical {
    pub kind: Kind,
    /// The critical multiplier at the last point.
    pub multiplier: Complex,
}

impl Critical {
    /// The critical multiplier of an orbit near the last; of a pair, the upper one.
    pub fn multiplier_of(&self, floquet: &Floquet) -> Complex {
        floquet.nearest(self.multiplier).map_or(self.multiplier, Multiplier::value)
    }

    pub fn follow(&mut self, floquet: &Floquet) {
        if self.kind == Kind::Torus {
            let found = self.multiplier_of(floquet);
            self.multiplier = Complex::new(found.re, found.im.abs());
        }
    }

    /// The pair of a torus point. Beyond a resonance they are real, and each other's inverse.
    fn pair(&self, floquet: &Floquet) -> [Complex; 2] {
        let first = self.multiplier_of(floquet);
        let others = floquet.free.iter().map(Multiplier::value).filter(|&value| value != first);
        let gap = |value: &Complex| (value * first - 1.0).norm();
        let second = others.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(first);
        [first, if first.im == 0.0 { second } else { first.conj() }]
    }

    /// 0 on the curve.
    fn value(&self, floquet: &Floquet) -> f64 {
        match self.kind {
            Kind::Torus => self.pair(floquet).iter().product::<Complex>().re - 1.0,
            Kind::PeriodDoubling => floquet.real_test(-1.0),
            _ => floquet.real_test(1.0),
        }
    }

    /// Positive until a curve of torus points ends in a resonance.
    pub fn end_test(&self, floquet: &Floquet) -> f64 {
        let [first, second] = self.pair(floquet);
        if self.kind == Kind::Torus { 1.0 - first.re.midpoint(second.re).powi(2) } else { 1.0 }
    }

    /// The equation to first order, in the unknowns of a linearization.
    pub fn row(
        &self,
        collocation: &mut Collocation,
        profile: &Profile,
        at: &Linearization,
    ) -> Result<Vec<f64>, Error> {
        let [first, second] = &null_space(&at.equations(&[]).jacobian, 2)[..] else {
            unreachable!("there are two more unknowns than equations")
        };
        let directions = [first.clone(), (second - first * first.dot(second)).normalize()];
        // The step to the surface that is normal to it.
        let equations =
            at.equations(&directions.clone().map(|direction| direction.push(0.0).data.into()));
        let z = equations.jacobian.lu().solve(&-equations.residual).unwrap_or(first * 0.0);
        let base = profile.plus(1.0, &collocation.change(profile, at, z.as_slice(), 1.0));
        let changes = directions
            .clone()
            .map(|direction| collocation.change(profile, at, direction.as_slice(), 0.0));
        let size = if collocation.is_forced() { 1.0 } else { profile.spread().min(1.0) };
        let mut value_at = |profile: &Profile| {
            let transfers = collocation.linearize(profile, None)?.transfers;
            collocation.multipliers(profile, &transfers).map(|floquet| self.value(&floquet))
        };
        let value = value_at(&base)?;
        let mut gradient = Vector::zeros(first.len());
        for (direction, change) in directions.iter().zip(&changes) {
            let step = DIFFERENCE * size
                / crate::numerics::largest(change.states.iter().copied()).max(1.0);
            // The equations may have no meaning beyond the edge of a range.
            let slope = |step: f64, there: f64| (there - value) / step;
            let slope =
                value_at(&base.plus(step, change)).map(|there| slope(step, there)).or_else(
                    |_| value_at(&base.plus(-step, change)).map(|there| slope(-step, there)),
                )?;
            gradient += direction * slope;
        }
        collocation.tune(profile);
        let length = gradient.norm();
        Ok((gradient.push(value) / length).data.into())
    }
}
