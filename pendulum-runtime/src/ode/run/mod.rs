//! Whole runs: the loop, events, and what is kept of the motion.

mod balance;
mod driver;
mod events;
mod integration;
mod record;
mod stream;
mod winding;

pub use balance::EnergyBalance;
pub use driver::{Ending, Plan, Sink};
pub use events::{Action, Crossing, Direction};
pub use integration::Integration;
pub use record::{Record, replay};
#[cfg(feature = "_evaluate")]
pub use stream::Observer;
pub use winding::Winding;
