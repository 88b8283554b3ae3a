//! Many states or parameter sets at once, in SIMD lanes and on all cores.
//!
//! Start from [`Ensembles::ensemble`].

mod block;
mod builder;
mod kernel;
mod report;
mod runge_kutta;
mod scheme;
mod series;
pub(crate) mod setup;
mod singly;
mod task;
mod worker;

pub use builder::Ensemble;
pub use report::{Failure, Report};
use scheme::Choice;
use series::SeriesKernels;

use crate::compiled::instance;
use crate::model::Kernels;
use crate::ode::{Dop853, Method, Rk4, Taylor};
use crate::{Model, Real, State};

pub(crate) mod prelude {
    pub use super::Ensembles as _;
}

/// Ensembles, for every model.
pub trait Ensembles<const N: usize>: Model<N> {
    /// Sets up the integration of every state in `states`, in place.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { gravity: 1; root: l1 }
    ///
    /// let mut states = [0.01, 1.0, 3.0].map(|angle| State::at_rest([angle]));
    /// let model = Pendulum::default();
    /// let report = model.ensemble(&mut states).until(|_t, s| s.q[0] <= 0.0).advance(0.0, 10.0)?;
    /// assert!((4.0 * report.end_times()[1] - 6.699_975_664).abs() < 1e-8);
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    fn ensemble<'a>(
        &self,
        states: &'a mut [State<Self::Real, N>],
    ) -> Ensemble<'a, Self::Equations, N> {
        Ensemble::new(setup::Setup::new(instance(self)), states)
    }
}

impl<M: Model<N>, const N: usize> Ensembles<N> for M {}

/// A method that runs in SIMD lanes: [`Rk4`], [`Dop853`] or [`Taylor`].
#[diagnostic::on_unimplemented(note = "ensembles take `Rk4::new(step)`, `Dop853` or `Taylor`")]
pub trait EnsembleMethod<R: Real>: Method<R> {
    #[doc(hidden)]
    fn choice<E: Kernels<Real = R>>(self) -> Choice<E>;
}

impl<R: Real> EnsembleMethod<R> for Rk4<R> {
    fn choice<E: Kernels<Real = R>>(self) -> Choice<E> {
        Choice::Rk4(self.step)
    }
}

impl<R: Real> EnsembleMethod<R> for Dop853 {
    fn choice<E: Kernels<Real = R>>(self) -> Choice<E> {
        Choice::Dop853
    }
}

impl<R: Real> EnsembleMethod<R> for Taylor {
    fn choice<E: Kernels<Real = R>>(self) -> Choice<E> {
        Choice::Taylor(SeriesKernels::NEW)
    }
}
