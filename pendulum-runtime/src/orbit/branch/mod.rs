//! Periodic orbits along one parameter, and their bifurcations.

mod builder;
mod events;
mod follow;
pub(super) mod origin;
pub(super) mod solution;

use core::fmt;
use std::sync::Arc;

use solution::OrbitPoint;

use super::curve::CurveStudy;
use super::family::Stepping;
use super::{CurveTracer, Orbit};
use crate::continuation::{End, Path, Range, Solution, branch_and_diagram};
use crate::numerics::{Complex, Verdict};
use crate::table::Table;
use crate::{Real, State};

/// What happens at a bifurcation of an orbit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Kind {
    /// A multiplier passes 1, and the branch turns back.
    Fold,
    /// A multiplier passes 1, and another branch crosses, as where a symmetry breaks.
    BranchPoint,
    /// A multiplier passes −1, and an orbit of twice the period is born.
    PeriodDoubling,
    /// A complex pair leaves or enters the unit circle, and a second frequency appears.
    Torus,
    /// A fold of cycles shrinks onto a Hopf point. Only at an end of a [`Curve`](super::Curve).
    Bautin,
}

/// The words that tables hold: `fold`, `branch point`, `period doubling`, `torus` and `Bautin`.
impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Fold => "fold",
            Self::BranchPoint => "branch point",
            Self::PeriodDoubling => "period doubling",
            Self::Torus => "torus",
            Self::Bautin => "Bautin",
        })
    }
}

/// An orbit on a [`Branch`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Point<R, const N: usize> {
    /// The value of the parameter.
    pub parameter: R,
    /// The state at `t = 0`.
    pub state: State<R, N>,
    /// What small disturbances do.
    pub verdict: Verdict,
    /// The orbit, with its period, amplitudes and multipliers.
    pub orbit: Orbit<R, N>,
}

/// A point where a branch of orbits changes its stability, turns back, or meets another.
#[derive(Clone)]
#[non_exhaustive]
pub struct Bifurcation<R, const N: usize> {
    /// What happens.
    pub kind: Kind,
    /// The value of the parameter.
    pub parameter: R,
    /// The state at `t = 0`.
    pub state: State<R, N>,
    /// The multiplier that is on the unit circle; of a pair, the upper one.
    pub multiplier: Complex,
    /// The orbit.
    pub orbit: Orbit<R, N>,
    point: Arc<OrbitPoint>,
    /// The range over which it was found.
    range: Range,
}

impl<R: fmt::Debug, const N: usize> fmt::Debug for Bifurcation<R, N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Bifurcation");
        fields
            .field("kind", &self.kind)
            .field("parameter", &self.parameter)
            .field("state", &self.state);
        fields
            .field("multiplier", &self.multiplier)
            .field("orbit", &self.orbit)
            .finish_non_exhaustive()
    }
}

branch_and_diagram! {
    follow::OrbitStudy => OrbitPoint;
    /// The settings of [`Orbits::orbit_continuation`](crate::orbit::Orbits::orbit_continuation),
    /// [`Orbit::continuation`], [`Orbit::family`] and [`Bifurcation::branch_off`].
    ///
    /// Steps are measured along the branch in the units of the parameter, with a change of the
    /// amplitude by π counting as the whole range.
    Continuation;
    /// A curve of periodic orbits over one parameter.
    Branch;
    /// A branch of orbits, and those that it leads to through period doublings and branch points.
    /// Of two mirror images one is followed, and the other is its reflection.
    Diagram;
    /// A row for each point: `branch` (0), `parameter`, `period`, the coordinates and rates at
    /// `t = 0`, each coordinate's extremes (`l1.angle.min`, `l1.angle.max`), `verdict`,
    /// `growth_rate`, and `bifurcation`, which is empty at an ordinary point.
    table;
}

impl<R: Real, const N: usize> Branch<R, N> {
    /// What lies before the first point, and after the last.
    pub fn ends(&self) -> [End; 2] {
        self.path.ends
    }

    /// A row for each point: `parameter`, then `re1`, `im1`, `re2`, … for the multipliers.
    pub fn multiplier_table(&self) -> Table {
        self.path.spectrum_table()
    }
}

impl<R: Real, const N: usize> Point<R, N> {
    fn new(point: &OrbitPoint) -> Self {
        let (parameter, orbit) = (R::from_f64(point.parameter()), Orbit::new(point.cycle.clone()));
        Self { parameter, state: orbit.state(), verdict: orbit.verdict(), orbit }
    }
}

impl<R: Real, const N: usize> Bifurcation<R, N> {
    /// Follows the branch that starts at this period doubling, or crosses at this branch point, while
    /// the parameter stays between `from` and `to`. Of two mirror images it follows one.
    pub fn branch_off(&self, from: R, to: R) -> Continuation<R, N> {
        let range = self.range.between(from, to);
        let origin = follow::Origin::Bifurcation(Box::new(OrbitPoint::clone(&self.point)));
        Continuation::of(follow::OrbitStudy::new(self.point.cycle.description(), origin, range))
    }

    /// Follows this fold, period doubling or torus point through the plane of two parameters, each
    /// given as `(name, from, to)`. One of them is the parameter with which it was found.
    pub fn curve(&self, x: (&str, R, R), y: (&str, R, R)) -> CurveTracer<R, N> {
        let ranges = Range::pair(self.point.cycle.description(), [x, y]);
        let (point, varied) = (OrbitPoint::clone(&self.point), self.range.name);
        CurveTracer::of(CurveStudy { point, varied, ranges, stepping: Stepping::default() })
    }

    fn all(path: &Path<OrbitPoint>) -> Vec<Self> {
        let bifurcation = |point: &OrbitPoint| {
            let ((kind, multiplier), Point { parameter, state, orbit, .. }) =
                (point.bifurcation?, Point::new(point));
            let (point, range) = (Arc::new(point.clone()), path.range);
            Some(Self { kind, parameter, state, multiplier, orbit, point, range })
        };
        path.solutions.iter().filter_map(bifurcation).collect()
    }
}
