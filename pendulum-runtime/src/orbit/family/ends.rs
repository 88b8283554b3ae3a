//! The places where a curve of orbits must end: on a simpler motion, at a saddle, or at its start.

use super::OrbitFamily;
use crate::Error;
use crate::continuation::End;
use crate::continuation::arclength::Node;
use crate::numerics::{Eigen, Linear, Vector, Verdict, largest, newton_step};
use crate::orbit::mirror::Mirror;

/// A branch ends when its departure from a parent has shrunk to this, in natural scales.
const VANISHED: f64 = 2e-3;
/// The rise of `ln T` over which the parameters must stand still beside a saddle.
const STRETCH: f64 = 0.1;
/// The share of their ranges within which they do, if the orbits can be followed no further.
const SETTLED: f64 = 1e-7;
/// The shares of its size within which an orbit is bound for a saddle, and has all but reached it.
pub const BOUND: f64 = 0.05;
const TOUCHING: f64 = 5e-3;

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
    /// The largest that each has been. A small branch must come nearer to end.
    largest: Vec<f64>,
    pub vanished: f64,
    /// Whether the branch began at a branch point.
    pub is_forked: bool,
    /// What no shift of phase changes, at each point: the parameters as shares of their ranges, and
    /// for an autonomous orbit `ln T` and its mean speed.
    signatures: Vec<Vector>,
}

impl Watch {
    pub fn new(parents: Vec<Parent>) -> Self {
        Self {
            parents,
            departures: Vec::new(),
            largest: Vec::new(),
            vanished: VANISHED,
            is_forked: false,
            signatures: Vec::new(),
        }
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
        let Watch { parents, departures, largest, vanished, .. } = &mut self.watch;
        largest.resize(parents.len(), 0.0);
        for (((parent, now), last), largest) in
            parents.iter().zip(&*departures).zip(lasts).zip(largest)
        {
            *largest = largest.max(last.norm());
            if now.norm() < last.norm().min(*vanished).min(0.1 * *largest) {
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
        self.watch.signatures.push(self.signature(point));
        let noise = if self.collocation.resolution.is_rough { 1e2 } else { 1.0 }
            * self.collocation.steps.tolerance;
        let is_vague = self.record(point).floquet.verdict() == Verdict::Undecided;
        if self.has_settled(if is_vague { noise.max(SETTLED) } else { noise })
            && self.lingers(point, TOUCHING)
        {
            return Some(End::Homoclinic);
        }
        self.has_closed().then_some(End::Closed)
    }

    fn signature(&self, point: &Node) -> Vector {
        let (x, profile) = (&point.x, &self.record(point).profile);
        let values = x.as_slice()[self.states() + 1..].iter().zip(&self.collocation.varied);
        let shares = values.map(|(value, range)| value / range.length());
        let rates =
            profile.states.chunks_exact(profile.dimension).map(|state| &state[state.len() / 2..]);
        let squares = rates
            .zip(profile.quadrature())
            .flat_map(|(rates, weight)| rates.iter().map(move |v| weight * v * v));
        let size = 0.1 * squares.sum::<f64>().sqrt();
        shares.chain([x[self.states()], size]).collect::<Vec<_>>().into()
    }

    /// Whether the last step passed the first point again. The phase of an autonomous orbit
    /// drifts on the way round, so the outlines themselves do not come back.
    fn has_closed(&self) -> bool {
        let passes = |signatures: &[Vector]| {
            let [first, second, _, .., a, b] = signatures else { return false };
            let (chord, offset) = (b - a, first - a);
            let share = offset.dot(&chord) / chord.norm_squared();
            (0.0..=1.0).contains(&share)
                && (offset - &chord * share).norm() <= 0.05 * chord.norm()
                && (second - first).normalize().dot(&chord.normalize()) > 0.9
        };
        // A loop of mirror images turns back on itself at a pitchfork. If it began there, it is
        // only seen to repeat a little later.
        let signatures = &self.watch.signatures;
        passes(signatures) || self.watch.is_forked && signatures.get(6..).is_some_and(passes)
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
        self.has_settled(SETTLED) && self.lingers(last, TOUCHING)
    }

    /// Whether an autonomous orbit passes close by a saddle: nearer than this share of its size.
    pub(super) fn lingers(&self, node: &Node, share: f64) -> bool {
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
                return distance <= share * profile.spread()
                    && Eigen::new(&jacobian).is_ok_and(|eigen| {
                        eigen.values.iter().any(|value| value.re > 0.0)
                            && eigen.values.iter().any(|value| value.re < 0.0)
                    });
            }
        }
        false
    }
}
