//! An orbit on a branch, in `f64`.

use std::sync::Arc;

use super::Kind;
use crate::continuation::{End, Path, Range, Solution};
use crate::model::Description;
use crate::numerics::{Complex, Vector, Verdict};
use crate::orbit::cycle::Cycle;
use crate::orbit::family::Parent;
use crate::orbit::mirror::Mirror;
use crate::table::Table;

/// The share of the range to which two branches agree on the place of a point that they share.
const SHARED: f64 = 1e-6;

/// How a branch came about.
#[derive(Clone, Debug, Default)]
pub struct Lineage {
    pub doublings: usize,
    /// The simpler motions on which it may end.
    pub parents: Vec<Parent>,
    /// The symmetries that broke on the way, each of which gives it an image.
    pub mirrors: Vec<Mirror>,
}

#[derive(Clone, Debug)]
pub struct OrbitPoint {
    pub parameter: f64,
    /// The change of the outline along the branch.
    pub direction: Vector,
    pub cycle: Arc<Cycle>,
    /// With its critical multiplier.
    pub bifurcation: Option<(Kind, Complex)>,
    pub lineage: Lineage,
}

impl OrbitPoint {
    pub fn mirrored(&self, mirror: &Mirror) -> Option<Self> {
        let (collocation, mut image) = (&self.cycle.collocation, self.clone());
        let samples = mirror.samples(collocation, self.direction.as_slice(), 0.0);
        image.direction.as_mut_slice()[..samples.len()].copy_from_slice(&samples);
        image.cycle = Arc::new(mirror.cycle(&self.cycle)?);
        Some(image)
    }

    /// Whether a branch ends here, on orbits of so many laps.
    pub fn is_end_of(&self, path: &Path<Self>, laps: f64) -> bool {
        let [.., before, last] = &path.solutions[..] else { return false };
        // The last step came a good part of the way, and the parameter goes with its square.
        let share =
            (2.0 * (last.parameter - before.parameter).abs() / path.range.length()).max(SHARED);
        path.ends[1] == End::Parent && last.repeats(self, laps, share.min(1e-3), &path.range)
    }

    /// Whether this is `laps` times round the other orbit, in any phase, to within a share of the range.
    fn repeats(&self, other: &Self, laps: f64, share: f64, range: &Range) -> bool {
        let reach = (10.0 * share.sqrt()).max(0.02);
        // A branch may end on the mirror image of the one that was followed.
        let is_mirrored = !self.lineage.mirrors.is_empty();
        let sizes = |[low, high]: [f64; 2]| {
            if is_mirrored { [high - low, (high + low).abs()] } else { [low, high] }
        };
        let [own, others] =
            [self, other].map(|point| point.cycle.ranges.iter().copied().flat_map(sizes));
        let extremes = own.zip(others);
        let units = &self.cycle.collocation.units;
        (self.parameter() - other.parameter()).abs() <= share * range.length()
            && (self.cycle.period / laps / other.cycle.period - 1.0).abs() <= reach
            && extremes.enumerate().all(|(i, (a, b))| (a - b).abs() <= reach * units[i / 2])
    }
}

impl Solution for OrbitPoint {
    fn parameter(&self) -> f64 {
        self.parameter
    }

    fn spectrum(&self) -> &[Complex] {
        &self.cycle.floquet.multipliers
    }

    fn stability(&self) -> (Verdict, f64) {
        (self.cycle.floquet.verdict(), self.cycle.growth_rate())
    }

    fn bifurcations(&self) -> Vec<String> {
        self.bifurcation.iter().map(|(kind, _)| kind.to_string()).collect()
    }

    fn is_crossing(&self) -> bool {
        matches!(self.bifurcation, Some((Kind::BranchPoint, _)))
    }

    /// Only at a branch point do branches of orbits meet.
    fn coincides(&self, other: &Self, range: &Range) -> bool {
        self.is_crossing() && other.is_crossing() && self.repeats(other, 1.0, SHARED, range)
    }

    fn columns(table: Table, description: Option<&Description>, rows: &[&Self]) -> Table {
        Cycle::columns(table, description, &rows.iter().map(|row| &*row.cycle).collect::<Vec<_>>())
    }
}
