//! Integration in time: whole runs, streams, and a stepper for loops of your own.
//!
//! Start from [`Simulate`]. The default method, [`Auto`], suits nearly every model.

#[cfg(feature = "_evaluate")]
pub(crate) mod flat;
#[cfg(feature = "alloc")]
mod results;
#[cfg(feature = "alloc")]
mod samples;
#[cfg(feature = "alloc")]
mod simulation;
mod stepper;
#[cfg(feature = "alloc")]
mod trajectory;

pub use stepper::Stepper;
#[cfg(feature = "alloc")]
pub use {
    crate::ode::run::{Direction, EnergyBalance},
    results::{Hit, Point, Summary},
    samples::Samples,
    simulation::Simulation,
    trajectory::Trajectory,
};

pub use crate::ode::{
    Auto, Dop853, GaussLegendre, Method, Radau, Rk4, Statistics, Taylor, workspace_len,
};
use crate::{Model, State};

pub(crate) mod prelude {
    #[cfg(feature = "alloc")]
    pub use super::Direction;
    pub use super::{Auto, Dop853, GaussLegendre, Radau, Rk4, Simulate as _, Taylor};
}

/// Integration in time, for every model.
pub trait Simulate<const N: usize>: Model<N> {
    /// Sets up a run from `start` at time `from` until `to`, which may be the earlier.
    ///
    /// The run copies the parameters, and does not borrow the model.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { gravity: 1; root: l1 }
    ///
    /// let run = Pendulum::default()
    ///     .simulate(State::at_rest([1.0]), 0.0, 10.0)
    ///     .stop_when(Direction::Falling, |_t, s| s.q[0])
    ///     .run()?;
    /// assert!((4.0 * run.end_time() - 6.699_975_664).abs() < 1e-8);
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    fn simulate<'a>(
        &self,
        start: State<Self::Real, N>,
        from: Self::Real,
        to: Self::Real,
    ) -> Simulation<'a, Self::Equations, N> {
        Simulation::new(crate::compiled::instance(self), (from, start), to)
    }

    /// A [`Stepper`] that stands at `start` at time `t`.
    fn stepper(&self, start: State<Self::Real, N>, t: Self::Real) -> Stepper<Self, N> {
        Stepper::new(self, start, t)
    }
}

impl<M: Model<N>, const N: usize> Simulate<N> for M {}
