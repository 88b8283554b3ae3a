//! How the other `pendulum` crates save and decode files.
//!
//! It is private to them, and may change in any release.

mod save;
mod text;

pub use save::{save, save_with};
pub use text::Text;
