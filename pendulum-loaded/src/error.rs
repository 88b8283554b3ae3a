//! What can go wrong before a study starts, and advice on misspelt names.

use std::fmt;

use crate::{runtime, suggest};

pub enum Error {
    /// In a model's text or an expression. It prints with a caret.
    Mistake(pendulum_codegen::Error),
    Study(runtime::Error),
    /// An argument that no Rust program could have given, such as a state of the wrong length.
    Argument(String),
}

impl Error {
    /// For a text that was read but not derived. If it has no mistakes, it lacks a given `const`.
    pub fn of_derivation(report: pendulum_codegen::Error) -> Self {
        if report.mistakes().is_empty() {
            Self::Argument(bare(&report))
        } else {
            Self::Mistake(report)
        }
    }
}

/// A report without its first word, for which a caller has its own.
pub fn bare(report: &impl ToString) -> String {
    report.to_string().replacen("error: ", "", 1)
}

impl From<pendulum_codegen::Error> for Error {
    fn from(error: pendulum_codegen::Error) -> Self {
        Self::Mistake(error)
    }
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        Self::Study(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mistake(error) => error.fmt(formatter),
            Self::Study(error) => formatter.write_str(&explain(error)),
            Self::Argument(message) => formatter.write_str(message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The message, with the name that was probably meant in place of a list of all.
pub fn explain(error: &runtime::Error) -> String {
    let (kind, name, known) = match error {
        runtime::Error::UnknownParameter { name, known, .. } => ("parameter", name, known.to_vec()),
        runtime::Error::UnknownCoordinate { name, known, .. } => {
            ("coordinate", name, known.to_vec())
        }
        runtime::Error::UnknownColumn { name, known, .. } => {
            ("column", name, known.split(", ").collect())
        }
        _ => return error.to_string(),
    };
    format!("the model has no {kind} `{name}`; {}", suggest(name, &known, &format!("{kind}s")))
}

/// The choice with this name.
pub fn choose<T: Copy>(kind: &str, name: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name));
    found.map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        Error::Argument(format!(
            "there is no {kind} `{name}`; {}",
            suggest(name, &names, &format!("{kind}s"))
        ))
    })
}
