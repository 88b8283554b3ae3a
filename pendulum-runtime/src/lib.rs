//! Planar pendulum trees, with equations of motion derived at compile time.
//!
//! Declare a model with [`pendulum!`] or [`#[derive(Pendulum)]`](Pendulum). Every call then hangs
//! on the model, and the [`prelude`] brings them all into scope.
//!
//! ```
//! use pendulum_runtime::prelude::*;
//!
//! // One link, with two more hanging side by side from its tip.
//! pendulum! { root: l1; children: [l2, l3] }
//!
//! let model = Pendulum { m2: 0.5, ..Pendulum::default() };
//! let start = State::at_rest([2.0, 1.0, -1.0]);
//! let run = model.simulate(start, 0.0, 10.0).tolerance(1e-12).run()?;
//! assert!((model.energy(10.0, &run.last()) - model.energy(0.0, &start)).abs() < 1e-8);
//!
//! let hanging = model.linearize(0.0, &State::default());
//! assert_eq!(hanging.verdict()?, Verdict::Marginal);
//! # Ok::<(), pendulum_runtime::Error>(())
//! ```
//!
//! # The calls
//!
//! | Trait | Calls |
//! | --- | --- |
//! | [`Model`] | Accelerations, their derivatives, energies, forces and positions at one state |
//! | [`integrate::Simulate`] | Runs with events and controllers; a stepper for a loop of your own |
//! | [`ensemble::Ensembles`] | Many states or parameter sets at once |
//! | [`analysis::Analysis`] | Equilibria, their stability and their bifurcations |
//! | [`orbit::Orbits`] | Cycles, parametric resonance and chaos |
//! | [`fit::Fitting`] | Parameters from measurements |
//! | [`plot::Draw`] | The model, drawn to scale |
//!
//! A call takes what is essential, its options are chained, and `run` checks them and does the
//! work. A result gives plain data by its accessors, CSV by `table`, and figures by `plot`.
//! Every failure is an [`Error`]. Work that fails on the way wraps it in an [`Interrupted`], with
//! the result so far.
//!
//! # Features
//!
//! All but `serde` are on by default. With none, the crate needs neither std nor an allocator, and has
//! [`Model`] and the [stepper](integrate::Stepper).
//!
//! | Feature | Adds | Turns on |
//! | --- | --- | --- |
//! | `alloc` | `simulate`, and tables | |
//! | `std` | Ensembles, files, and instructions chosen at run time | `alloc` |
//! | `matrices` | `mass_matrix`, as a `nalgebra` matrix | |
//! | `analysis` | The calls of [`analysis`], [`orbit`] and [`fit`] | `std`, `matrices` |
//! | `parallel` | All cores for ensembles, maps and sections | `std` |
//! | `progress` | A progress bar for long work on a terminal | `std` |
//! | `plot` | Figures and animations | `std` |
//! | `serde` | `Serialize` and `Deserialize` for [`State`] and the plain results | |

#![cfg_attr(not(any(feature = "std", test)), no_std)]
// Without these features, some of the core has no caller.
#![cfg_attr(not(all(feature = "analysis", feature = "plot")), allow(unused))]
// The feature exposes inner types. The other builds check the public ones.
#![cfg_attr(
    feature = "_evaluate",
    allow(
        missing_docs,
        clippy::missing_errors_doc,
        clippy::missing_panics_doc,
        clippy::return_self_not_must_use
    )
)]

#[cfg(feature = "alloc")]
extern crate alloc;
// Lets this crate's own tests use the macros.
extern crate self as pendulum_runtime;

#[cfg(feature = "analysis")]
pub mod analysis;
mod compiled;
#[cfg(feature = "analysis")]
mod continuation;
#[cfg(feature = "std")]
pub mod ensemble;
mod error;
#[cfg(feature = "analysis")]
pub mod fit;
pub mod integrate;
#[cfg(feature = "alloc")]
mod interrupted;
#[cfg(feature = "_evaluate")]
mod interruption;
mod model;
mod numerics;
mod ode;
#[cfg(feature = "analysis")]
pub mod orbit;
#[cfg(feature = "plot")]
pub mod plot;
#[cfg(feature = "std")]
mod progress;
mod scalar;
mod settings;
#[cfg(feature = "alloc")]
pub mod table;
#[cfg(feature = "std")]
mod threads;
#[cfg(feature = "analysis")]
mod variations;

pub use compiled::{Equations, Jacobians, Model, Plant, Prepared, StepJacobians};
pub use error::Error;
#[cfg(feature = "alloc")]
pub use interrupted::Interrupted;
#[cfg(feature = "alloc")]
use interrupted::{Outcome, finished};
pub use model::State;
#[cfg(feature = "matrices")]
pub use nalgebra;
pub use pendulum_macros::Pendulum;
pub use scalar::{Array, Dual, Real, Scalar};

/// The macros, and the traits and types of everyday calls.
///
/// The traits come without their names, so that none is hidden by a type of yours. [`Model`] also
/// comes by name, for generic code.
pub mod prelude {
    #[cfg(feature = "analysis")]
    pub use crate::analysis::prelude::*;
    #[cfg(feature = "std")]
    pub use crate::ensemble::prelude::*;
    #[cfg(feature = "analysis")]
    pub use crate::fit::prelude::*;
    pub use crate::integrate::prelude::*;
    #[cfg(feature = "analysis")]
    pub use crate::orbit::prelude::*;
    #[cfg(feature = "plot")]
    pub use crate::plot::prelude::*;
    pub use crate::{Model, Model as _, Pendulum, State, pendulum};
}

/// What generated code needs. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::compiled::{Expander, Unfinished, from_products, guarded};
    pub use crate::model::{
        Barrier, Bound, Contact, CoordinateKind, Description, Link, PoseLayout, Switch,
    };
    pub use crate::ode::{Auto, Taylor};
    #[cfg(any(test, feature = "_testing"))]
    pub use crate::scalar::{with_each_instruction_set, with_registers_of};
    pub use crate::{Array, Equations, Scalar};
    pub use pendulum_macros::pendulum;
}

/// What a model that is read at run time needs. It may change in any release.
///
/// It uses the public builders and results with `N = 0`, which stands for a size that is known only
/// at run time. The `flat` module of each study adds the calls that take or give a state as a slice.
#[cfg(feature = "_evaluate")]
#[doc(hidden)]
pub mod __evaluate {
    pub use crate::analysis::flat::Seed;
    pub use crate::continuation::{Answer, Farm, Request};
    pub use crate::ensemble::setup::Setup as EnsembleSetup;
    pub use crate::integrate::flat::{Run, Runner};
    pub use crate::interruption::{Interruption, checkpoint};
    pub use crate::model::{
        Arguments, BlockArguments, COUNTERS, Convolution, Dynamic, Expansion, Instance, Kernels,
        Scope, from_products, recur,
    };
    pub use crate::ode::run::{Action, Ending, Plan};
    pub use crate::ode::taylor::require_series;
    pub use crate::scalar::{Isa, Job, Lanes, Register, Row, dispatch_widest};
    pub use crate::settings::Steps;
}
