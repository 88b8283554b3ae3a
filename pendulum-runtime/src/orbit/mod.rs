//! Periodic orbits, their stability and their bifurcations, and measures of chaos.
//!
//! The calls are on [`Orbits`]. Orbits are found by collocation. All derivatives are exact, from
//! dual numbers, and all work is in `f64`, for an `f32` model too.

mod adiabatic;
mod branch;
mod collocation;
mod curve;
mod cycle;
mod diagram;
mod family;
#[cfg(feature = "_evaluate")]
mod flat;
mod floquet;
mod guess;
mod lyapunov;
mod map;
mod mirror;
mod periodic;
#[cfg(feature = "plot")]
mod plot;
mod sampling;
mod search;
mod section;
mod solver;

pub use branch::{Bifurcation, Branch, Continuation, Diagram, Kind, Point};
pub use curve::{Curve, CurvePoint, CurveTracer};
pub use diagram::{OrbitDiagram, OrbitSweep};
pub use lyapunov::{Lyapunov, Spectrum};
pub use map::{FloquetMap, FloquetSweep};
pub use periodic::Orbit;
pub use section::{Poincare, Section};
pub use solver::OrbitSolver;

use crate::compiled::instance;
pub use crate::continuation::End;
use crate::continuation::{self, Range};
use crate::variations::TangentField;
use crate::{Equations, Model, Real, State};
use collocation::OrbitModel;
use sampling::Sampler;
use solver::OrbitSearch;

fn sampler<'a, M: Model<N>, const N: usize>(model: &M) -> Sampler<'a, M::Real> {
    Sampler::new::<<M::Equations as Equations<N>>::Method>(&instance(model))
}

pub(crate) mod prelude {
    pub use super::Orbits as _;
}

/// Cycles, parametric resonance and chaos, for every [`Model`].
///
/// Each call copies the parameters, so later changes to the model do not reach its result.
pub trait Orbits<const N: usize>: Model<N> {
    /// Finds the periodic orbit, stable or not, that passes near `guess` at `t = 0`.
    ///
    /// `period` is exact for a model that depends on `t`, and a guess for any other. The orbits
    /// of a conservative model come in families, and the one with the energy of `guess` is found.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { gravity: 1; root: l1 }
    ///
    /// let orbit = Pendulum::default().periodic_orbit(State::at_rest([1.0]), 6.0).run()?;
    /// assert!((orbit.period() - 6.699_975_664).abs() < 1e-8);
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    fn periodic_orbit(
        &self,
        guess: State<Self::Real, N>,
        period: Self::Real,
    ) -> OrbitSolver<Self::Real, N> {
        OrbitSolver::of(OrbitSearch::new(&instance(self), &guess.widened(), period.to_f64()))
    }

    /// Follows the cycles that are born at a Hopf point, while its parameter stays between
    /// `from` and `to`.
    ///
    /// To start from an orbit instead, see [`Orbit::continuation`].
    fn orbit_continuation(
        &self,
        hopf: &continuation::Bifurcation<Self::Real, N>,
        from: Self::Real,
        to: Self::Real,
    ) -> Continuation<Self::Real, N> {
        Continuation::at_hopf(
            OrbitModel::new(&instance(self)),
            hopf,
            hopf.state.widened(),
            [from, to],
        )
    }

    /// Judges an equilibrium or an orbit of a periodically forced model on a grid over two
    /// parameters, each given as `(name, from, to)`.
    fn floquet_map(
        &self,
        x: (&str, Self::Real, Self::Real),
        y: (&str, Self::Real, Self::Real),
    ) -> FloquetSweep<Self::Real, N> {
        let ranges = Range::pair(Self::Equations::DESCRIPTION, [x, y]);
        FloquetSweep::new(OrbitModel::new(&instance(self)), ranges)
    }

    /// Measures the Lyapunov exponents along the run from `start` at time `from` until `to`.
    fn lyapunov(
        &self,
        start: State<Self::Real, N>,
        from: Self::Real,
        to: Self::Real,
    ) -> Lyapunov<Self::Real> {
        let tangent = TangentField::new(&instance(self));
        Lyapunov::new(tangent, start.widened(), from.to_f64(), to.to_f64())
    }

    /// Samples the run from `start` once in each `period` of the model, or at an event.
    fn poincare_section<'a>(
        &self,
        start: State<Self::Real, N>,
        from: Self::Real,
        to: Self::Real,
    ) -> Poincare<'a, Self::Real, N> {
        Poincare::new(sampler(self), start.widened(), from.to_f64(), to.to_f64())
    }

    /// Takes a Poincaré section of the settled motion for each of many values of a parameter.
    fn orbit_diagram<'a>(
        &self,
        parameter: &str,
        from: Self::Real,
        to: Self::Real,
    ) -> OrbitSweep<'a, Self::Real, N> {
        let range = Range::new(Self::Equations::DESCRIPTION, (parameter, from, to));
        OrbitSweep::new(sampler(self), range)
    }
}

impl<M: Model<N>, const N: usize> Orbits<N> for M {}
