//! Integration across switches, dry friction and stops.
//!
//! A method only ever sees one smooth piece of the model, which holds beyond its own end. Guards are
//! positive while the piece is the right one. A step that takes one below 0 is cut back to that point,
//! and the system settles into the next piece there.
//!
//! Source: discontinuity locking in Park and Barton (1996). Here each guard is shifted by its own
//! rounding, so an event always lands strictly on the far side and cannot be met twice.

mod dynamics;
mod scan;
mod step;
mod system;
mod watch;

pub use system::*;
pub use watch::Watch;
