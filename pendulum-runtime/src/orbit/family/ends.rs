//! The places where a curve of orbits must end: on a simpler motion, at a saddle, or at its start.

use super::OrbitFamily;
use crate::Error;
use crate::continuation::End;
use crate::continuation::arclength::Node;
use crate::numerics::{Eigen, Linear, Vector, Verdict, growth_rate, largest, newton_step};
use crate::orbit::mirror::Mirror;

/// A branch ends when its departure from a parent has shrunk to this, in natural scales.
const VANISHED: f64 = 2e-3;
/// The rise of `ln T` over which the parameters must stand still beside a saddle.
const STRETCH: f64 = 0.1;
/// The share of their ranges within which they do, if the orbits can be followed no further.
const SETTLED: f64 = 1e-7;
/// An orbit lingers at a saddle that is nearer than this share of its size.
const CLOSE: f64 = 0.05;

/// A simpler motion on which the branch may end. Beyond it the branch would only retrace itself,
/// or its mirror image.
#[derive(Clone, Debug)]
pub enum Parent {
    Equilibrium,
    Symmetric(Mirror),
}

/// What is kept of the points so far.
#[derive(Clone)]
pub struct Watch {
    pub parents: Vec<Parent>,
    /// The departure from each parent at the last point.
    departures: Vec<Vector>,
    /// A branch that began nearer to its parent than [`VANISHED`] must come as near again.
    pub vanished: f64,
    /// What no shift of phase changes, at each point: the parameters as shares of their ranges, and
    /// for an autonomous orbit `ln T` and its size.
    signatures: Vec<Vector>,
}

impl Watch {
    pub fn new(parents: Vec<Parent>) -> Self {
        Self { parents, departures: Vec::new(), vanished: VANISHED, signatures: Vec::new() }
    }
}

impl OrbitFamily {
    /// How far an outline is from a simpler motion, scaled so that the norm is a mean.
    pub fn departure(&self, parent: &Parent, x: &Vector) -> Vector {
        let (d, count) = (self.collocation.dimension(), self.collocation.resolution.samples);
        let samples = x.rows(0, self.states());
        let simpler = match parent {
            Parent::Equilibrium => Vector::from_fn(samples.len(), |i, _| {
                (0..count).map(|k| samples[k * d + i % d]).sum::<f64>() / count as f64
            }),
            Parent::Symmetric(mirror) => {
                (Vector::from(mirror.samples(&self.collocation, samples.as_slice(), 1.0)) + samples)
                    / 2.0
            }
        };
        (samples - simpler) / (count as f64).sqrt()
    }

    /// Refuses an outline that has passed through a parent since the last point, or all but reached it.
    pub(super) fn require_this_side(&self, x: &Vector) -> Result<(), Error> {
        let mut lasts = self.watch.parents.iter().zip(&self.watch.departures);
        match lasts
            .find(|(parent, last)| self.departure(parent, x).dot(last) < 0.1 * last.norm_squared())
        {
            Some((_, last)) => Err(Error::OrbitCollapsed { amplitude: last.norm() }),
            None => Ok(()),
        }
    }

    /// Takes note of a point, and says whether the curve ends there.
    pub(super) fn end_at(&mut self, point: &Node) -> Option<End> {
        let departures =
            self.watch.parents.iter().map(|parent| self.departure(parent, &point.x)).collect();
        let lasts = core::mem::replace(&mut self.watch.departures, departures);
        let Watch { parents, departures, vanished, .. } = &self.watch;
        for ((parent, now), last) in parents.iter().zip(departures).zip(lasts) {
            if now.norm() < last.norm().min(*vanished) {
                return Some(if matches!(parent, Parent::Equilibrium) {
                    End::Equilibrium
                } else {
                    End::Parent
                });
            }
        }
        if self.critical.is_some() && point.reading.tests[0] <= 0.0 {
            return Some(End::Resonance);
        }
        if self.collocation.is_forced() {
            return None;
        }
        self.watch.signatures.push(self.signature(&point.x));
        let noise = if self.collocation.resolution.is_rough { 1e2 } else { 1.0 }
            * self.collocation.steps.tolerance;
        let is_vague = self.record(point).floquet.verdict() == Verdict::Undecided;
        if self.has_settled(if is_vague { noise.max(SETTLED) } else { noise })
            && self.lingers(point)
        {
            return Some(End::Homoclinic);
        }
        self.has_closed().then_some(End::Closed)
    }

    fn signature(&self, x: &Vector) -> Vector {
        let values = x.as_slice()[self.states() + 1..].iter().zip(&self.collocation.varied);
        let shares = values.map(|(value, range)| value / range.length());
        let size = 0.1 * self.departure(&Parent::Equilibrium, x).norm();
        let size = if self.collocation.shift.amax() == 0.0 { size } else { 0.0 };
        shares.chain([x[self.states()], size]).collect::<Vec<_>>().into()
    }

    /// Whether the last step passed the first point again. The phase of an autonomous orbit
    /// drifts on the way round, so the outlines themselves do not come back.
    fn has_closed(&self) -> bool {
        let [first, second, _, .., a, b] = &self.watch.signatures[..] else { return false };
        let (chord, offset) = (b - a, first - a);
        let share = offset.dot(&chord) / chord.norm_squared();
        (0.0..=1.0).contains(&share)
            && (offset - &chord * share).norm() <= 0.05 * chord.norm()
            && (second - first).normalize().dot(&chord.normalize()) > 0.9
    }

    /// Whether the parameters have stayed within this share of their ranges while the period grew.
    fn has_settled(&self, share: f64) -> bool {
        let (count, signatures) = (self.collocation.varied.len(), &self.watch.signatures);
        let Some(last) = signatures.last() else { return false };
        let is_still =
            |earlier: &&Vector| largest((0..count).map(|i| earlier[i] - last[i])) <= share;
        signatures
            .iter()
            .rev()
            .take_while(is_still)
            .any(|earlier| earlier[count] <= last[count] - STRETCH)
    }

    pub(super) fn is_as_good_as_homoclinic(&self, last: &Node) -> bool {
        self.has_settled(SETTLED) && self.lingers(last)
    }

    /// Whether an autonomous orbit passes close by an unstable equilibrium.
    pub(super) fn lingers(&self, node: &Node) -> bool {
        let (mut collocation, profile) = (self.collocation.clone(), &self.record(node).profile);
        collocation.tune(profile);
        let (d, tangent, units) =
            (collocation.dimension(), &collocation.tangent, &collocation.units);
        let speed = |state: &[f64]| {
            tangent
                .field
                .at(0.0, collocation.physical(state).as_slice())
                .component_div(units)
                .norm()
        };
        let speeds = profile.states.chunks_exact(d).map(|state| (speed(state), state));
        let slowest =
            speeds.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| !collocation.is_forced());
        let Some((_, slowest)) = slowest else { return false };
        let mut state = Vector::from_column_slice(slowest);
        for _ in 0..12 {
            let x = collocation.physical(state.as_slice());
            let jacobian = tangent.jacobian(0.0, x.as_slice());
            let mut scaled = jacobian.map_with_location(|i, j, x| x * units[j] / units[i]);
            if let Some((i, _)) = collocation.held {
                // Any place will do for a free cart.
                scaled[(d / 2 + i, i)] = collocation.frequency();
            }
            let residual = tangent.field.at(0.0, x.as_slice()).component_div(units);
            let Some(step) = newton_step(&Linear { residual, jacobian: scaled }) else {
                return false;
            };
            state += &step;
            if step.amax() <= 1e-9 {
                let distance = largest(state.iter().zip(slowest).map(|(a, b)| a - b));
                return distance <= CLOSE * profile.spread()
                    && Eigen::new(&jacobian).is_ok_and(|eigen| growth_rate(&eigen.values) > 0.0);
            }
        }
        false
    }
}
