//! The languages that a model can be written in.

use std::path::Path;

use super::ModelFile;
use crate::emit::export::{c, latex, python, text};

/// What [`ModelFile::emit`](super::ModelFile::emit) writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// What `pendulum!` expands to, formatted. It needs `pendulum-runtime`.
    Rust,
    /// One C99 header, which is valid C++ too and uses no heap.
    C,
    /// A module that needs only `NumPy`.
    Python,
    /// The energies and equations in plain infix, for a computer algebra system.
    Text,
    /// The energies and equations as a document.
    Latex,
}

impl Language {
    /// Every language.
    pub const ALL: &[Self] = &[Self::Rust, Self::C, Self::Python, Self::Text, Self::Latex];

    /// Its name after the command's `--lang`.
    pub fn name(self) -> &'static str {
        self.back_end().0
    }

    /// The language of a file that ends in `.rs`, `.h`, `.hpp`, `.py`, `.txt` or `.tex`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?.to_str()?.to_ascii_lowercase();
        Self::ALL.iter().copied().find(|language| language.back_end().1.contains(&&*extension))
    }

    /// Its name, the endings of its files, and its printer.
    pub(super) fn back_end(
        self,
    ) -> (&'static str, &'static [&'static str], fn(&ModelFile) -> String) {
        match self {
            Self::Rust => ("rust", &["rs"], ModelFile::rust),
            Self::C => ("c", &["h", "hpp"], |file| c::header(&file.exported())),
            Self::Python => ("python", &["py"], |file| python::module(&file.exported())),
            Self::Text => ("text", &["txt"], |file| text::definitions(&file.exported())),
            Self::Latex => ("latex", &["tex"], |file| latex::document(&file.exported())),
        }
    }
}
