//! Derives the equations of motion of a planar pendulum tree, and emits them as code.
//!
//! The macros of `pendulum-runtime` and the `pendulum` command are built on this crate. Use it
//! yourself to turn a `.pendulum` file into code from `build.rs`:
//!
//! ```no_run
//! # #[cfg(feature = "files")] {
//! use pendulum_codegen::{Language, ModelFile};
//!
//! println!("cargo::rerun-if-changed=arm.pendulum");
//! let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
//! ModelFile::read("arm.pendulum")?.write(Language::Rust, out.join("arm.rs"))?;
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate then takes the model in with `include!(concat!(env!("OUT_DIR"), "/arm.rs"));`.
//!
//! Data flows one way: `syntax` → `model` → `mechanics` → `optimise` → `module` → `emit`.

#[allow(missing_docs, reason = "reached only through `__private`")]
mod description;
mod diagnostic;
mod emit;
mod expand;
#[cfg(feature = "files")]
mod file;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod graph;
mod mechanics;
mod model;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod module;
mod optimise;
mod syntax;
#[cfg(test)]
mod tests;

#[cfg(feature = "files")]
pub use file::{Error, Language, Mistake, ModelFile};

/// What the macros and the runtime need. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::description::{
        Barrier, Bound, Contact, CoordinateKind, Description, Link, PoseLayout, Switch,
    };
    pub use crate::diagnostic::suggest;
    pub use crate::emit::page::equations;
    pub use crate::expand::{expand_derive, expand_macro};
    #[cfg(feature = "files")]
    pub use crate::file::Source;
    pub use crate::graph::{Binary, Function as Elementary};
    pub use crate::module::program::{Input, Program};
    pub use crate::module::tape::{Operation, Tape};
    pub use crate::module::{Body, Function, Module, Role, Series};
}
