//! Equilibria, their stability and their bifurcations.
//!
//! The calls are on [`Analysis`]. They compute in `f64`, for an `f32` model too. Derivatives come
//! from dual numbers run through the generated code, and are exact except on a kink.

mod branch;
mod critical;
mod derivatives;
mod equilibrium;
#[cfg(feature = "_evaluate")]
pub(crate) mod flat;
mod linear;
mod normal_form;
mod plane;
mod reach;
mod scales;
mod search;
mod sides;
mod statics;
mod units;

pub use branch::{Branch, Continuation, Diagram, Point};
pub use equilibrium::{Equilibrium, EquilibriumSolver};
pub use linear::{FrequencyResponse, FrequencySweep, Linearization, Mode};
pub use plane::{Curve, CurvePoint, CurveTracer, StabilitySweep};
pub use search::{Equilibria, EquilibriumSearch};

use crate::compiled::instance;
use crate::continuation::Range;
pub use crate::continuation::{Bifurcation, Criticality, Kind, StabilityMap};
use crate::model::{System, widened};
pub use crate::numerics::Verdict;
use crate::{Equations, Model, Real, State};
use {branch::BranchStudy, plane::MapStudy};

pub(crate) mod prelude {
    pub use nalgebra::Complex;

    pub use super::{Analysis as _, Verdict};
}

/// Equilibria, stability and bifurcations, for every [`Model`].
///
/// Each call copies the parameters, so later changes to the model do not reach its result. All
/// but [`linearize`](Self::linearize) need a model that does not depend on `t`.
pub trait Analysis<const N: usize>: Model<N> {
    /// The equations for small departures from a state, which need not be an equilibrium.
    fn linearize(&self, t: Self::Real, state: &State<Self::Real, N>) -> Linearization {
        Linearization::new(&instance(self), t.to_f64(), &state.widened())
    }

    /// Finds an equilibrium, stable or not, from the coordinates of `guess`.
    fn equilibrium(&self, guess: State<Self::Real, N>) -> EquilibriumSolver<Self::Real, N> {
        let (system, guess, newton) =
            (System::new(&instance(self)), widened(&guess.q), statics::newton());
        EquilibriumSolver::of(equilibrium::EquilibriumStudy { system, guess, newton })
    }

    /// Searches for all equilibria in the box with the corners `from` and `to`.
    fn equilibria(
        &self,
        from: [Self::Real; N],
        to: [Self::Real; N],
    ) -> EquilibriumSearch<Self::Real, N> {
        let (system, corners) = (System::new(&instance(self)), [widened(&from), widened(&to)]);
        EquilibriumSearch::of(search::BoxSearch { system, corners, samples: None })
    }

    /// Follows an equilibrium, around folds too, while a parameter runs between `from` and `to`.
    fn continuation(
        &self,
        parameter: &str,
        from: Self::Real,
        to: Self::Real,
    ) -> Continuation<Self::Real, N> {
        Continuation::of(BranchStudy::new(&instance(self), (parameter, from, to)))
    }

    /// Judges an equilibrium on a grid over two parameters, each given as `(name, from, to)`.
    fn stability_map(
        &self,
        x: (&str, Self::Real, Self::Real),
        y: (&str, Self::Real, Self::Real),
    ) -> StabilitySweep<Self::Real, N> {
        let ranges = Range::pair(Self::Equations::DESCRIPTION, [x, y]);
        StabilitySweep::of(MapStudy::new(System::new(&instance(self)), ranges))
    }

    /// Follows a bifurcation both ways through the plane of two parameters, each given as
    /// `(name, from, to)`.
    ///
    /// One must be the parameter of the continuation that found `point`. The other starts from
    /// its value in this model.
    fn bifurcation_curve(
        &self,
        point: &Bifurcation<Self::Real, N>,
        x: (&str, Self::Real, Self::Real),
        y: (&str, Self::Real, Self::Real),
    ) -> CurveTracer<Self::Real, N> {
        let ranges = Range::pair(Self::Equations::DESCRIPTION, [x, y]);
        CurveTracer::new(&instance(self), ranges, point, widened(&point.state.q))
    }
}

impl<M: Model<N>, const N: usize> Analysis<N> for M {}
