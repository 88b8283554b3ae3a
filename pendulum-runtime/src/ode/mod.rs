//! The one integrator stack, for any second-order system of any [`Size`](crate::model::Size).
//!
//! A state `y` is one slice: the coordinates, then the rates.

mod auto;
mod chatter;
mod clock;
mod cursor;
pub mod dop853;
mod gauss;
mod grid;
mod integrator;
mod method;
mod piecewise;
mod polynomial;
mod radau;
mod rk4;
#[cfg(feature = "alloc")]
pub mod run;
mod second_order;
mod step_size;
pub mod taylor;
mod turns;

pub use {auto::*, cursor::*, grid::*, integrator::*, method::*, polynomial::*};
pub use {dop853::Dop853, gauss::GaussLegendre, radau::Radau, rk4::Rk4, taylor::Taylor};
pub use {piecewise::*, second_order::*, step_size::*, turns::*};
