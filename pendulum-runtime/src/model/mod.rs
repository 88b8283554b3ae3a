//! A model as every study sees it, whether it was compiled or is evaluated.

mod check;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod coordinate;
#[allow(missing_docs, clippy::missing_errors_doc, reason = "reached only through `__private`")]
mod description;
mod impact;
mod instance;
mod joints;
mod kernels;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod pose;
mod regime;
#[cfg(feature = "analysis")]
mod scales;
mod series;
mod size;
mod state;
mod sticking;
#[cfg(feature = "analysis")]
mod system;
#[cfg(feature = "analysis")]
mod widened;

pub use check::{Scope, check};
pub use coordinate::{Coordinate, CoordinateKind};
pub use description::{Barrier, Bound, Contact, Description, Link, Switch};
pub use impact::LastBounce;
pub use instance::Instance;
pub use joints::{Column, Joint};
#[cfg(feature = "std")]
pub use kernels::BlockArguments;
pub use kernels::{Arguments, Kernels, from_products};
pub use pose::{Pose, PoseLayout};
pub use regime::Mode;
#[cfg(feature = "_evaluate")]
pub use series::COUNTERS;
pub use series::{Convolution, Expansion, recur};
pub use size::{Fixed, Rows, Size};
pub use state::State;
pub use sticking::Resolution;
#[cfg(feature = "analysis")]
pub use {size::Dynamic, system::*, widened::Widened};
