//! Equilibria along one parameter, and their bifurcations.

mod builder;
mod classify;
mod follow;
#[cfg(feature = "plot")]
mod plot;
mod sharpen;
pub(super) mod solution;
mod switching;

pub use follow::BranchStudy;
use solution::{EquilibriumPoint, Singularity};

use crate::continuation::{Bifurcation, Path, branch_and_diagram};
use crate::numerics::{Complex, Verdict};
use crate::table::Table;
use crate::{Real, State};

/// An equilibrium on a [`Branch`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Point<R, const N: usize> {
    /// The value of the parameter.
    pub parameter: R,
    /// The state, whose rates are 0.
    pub state: State<R, N>,
    /// What small disturbances do. At a bifurcation it is that of the more stable side.
    pub verdict: Verdict,
    /// As [`Linearization::eigenvalues`](super::Linearization::eigenvalues) gives them, though
    /// the slowest of a stiff model may have only seven digits.
    pub eigenvalues: Vec<Complex>,
}

branch_and_diagram! {
    BranchStudy => EquilibriumPoint;
    /// The settings of [`Analysis::continuation`](crate::analysis::Analysis::continuation).
    ///
    /// The branch starts at `from` or [`through`](Self::through) a point, and ends where it leaves
    /// the range on either side or closes. Steps are measured along it in the units of the
    /// parameter, with a turn of every link by π counting as the whole range.
    Continuation;
    /// A curve of equilibria over one parameter.
    Branch;
    /// A branch, and all those that it leads to through branch points: 256 at most.
    ///
    /// Each half of a pitchfork is one branch, unless they join in a loop.
    Diagram;
    /// A row for each point: `branch` (0), `parameter`, the coordinates, `verdict`,
    /// `growth_rate`, and `bifurcation`, which is empty at an ordinary point.
    table;
}

impl<R: Real, const N: usize> Branch<R, N> {
    /// A row for each point: `parameter`, then `re1`, `im1`, `re2`, … for the eigenvalues.
    pub fn eigenvalue_table(&self) -> Table {
        self.path.spectrum_table()
    }
}

impl<R: Real, const N: usize> Point<R, N> {
    fn new(EquilibriumPoint { node, q, verdict, .. }: &EquilibriumPoint) -> Self {
        let (parameter, eigenvalues) =
            (R::from_f64(node.parameter()), node.reading.spectrum.clone());
        let state = State::narrowed(q);
        Self { parameter, state, verdict: *verdict, eigenvalues }
    }
}

impl<R: Real, const N: usize> Bifurcation<R, N> {
    fn all(path: &Path<EquilibriumPoint>) -> Vec<Self> {
        let bifurcation = |(point, singularity): (_, &Singularity)| {
            let Point { parameter, state, .. } = Point::new(point);
            let (eigenvalue, varied) = (singularity.eigenvalue, path.range.name);
            Self {
                kind: singularity.kind,
                parameter,
                state,
                frequency: eigenvalue.im,
                multiplicity: singularity.multiplicity,
                criticality: singularity.form.criticality(),
                coefficient: singularity.form.coefficient,
                is_smooth: singularity.form.is_smooth,
                varied,
                squared_frequency: -(eigenvalue * eigenvalue).re,
            }
        };
        solution::singularities(path).map(bifurcation).collect()
    }
}
