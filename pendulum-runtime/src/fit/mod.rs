//! Parameters from measurements, with their standard errors.
//!
//! The call is on [`Fitting`]. It minimises the squared differences between the records and the
//! model's motion, over the free parameters and the start of each record. All work is in `f64`.

mod builder;
mod calibration;
mod descent;
mod elimination;
mod guess;
mod joining;
mod misfit;
#[cfg(feature = "plot")]
mod plot;
mod problem;
mod record;
mod residuals;
mod result;
mod search;
mod shot;
mod step;
mod uncertainty;
mod wrapping;

pub use builder::Fitter;
pub use residuals::Residual;
pub use result::Fit;

use crate::Model;
use crate::compiled::instance;
use crate::table::Table;

pub(crate) mod prelude {
    pub use super::Fitting as _;
}

/// Fits to measurements, for every [`Model`].
pub trait Fitting<const N: usize>: Model<N> {
    /// Sets up a fit of the `free` parameters to a record. It starts from their values in the model.
    ///
    /// The columns are named as a run's are: `t`, and any of the coordinates and the rates. One that
    /// is named after a parameter is a recorded input. The others are ignored.
    ///
    /// ```
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { params: { b: 0.1 }; root: l1 { damper: b } }
    ///
    /// let rig = Pendulum { l1: 0.7, b: 0.03, ..Pendulum::default() };
    /// let table = rig.simulate(State::at_rest([1.0]), 0.0, 10.0).run()?.sample(0.02)?.table();
    ///
    /// let mut model = Pendulum::default();
    /// let fit = model.fit(&table, &["l1", "b"]).run()?;
    /// fit.apply(&mut model);
    /// assert!((model.l1 - 0.7).abs() < 1e-8 && (model.b - 0.03).abs() < 1e-8);
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    fn fit<'a>(&self, record: &'a Table, free: &[&str]) -> Fitter<'a, Self> {
        Fitter::new(&instance(self), free).record(record)
    }
}

impl<M: Model<N>, const N: usize> Fitting<N> for M {}
