//! Why a command failed, which decides its exit code.

use clap::Command;
use pendulum_loaded::runtime::{self, Interrupted};
use pendulum_loaded::{Error, bare, explain};

pub type Done = Result<(), Failure>;

pub enum Failure {
    /// The command line is wrong.
    Usage(String),
    /// Anything else, as it is printed.
    Reported(String),
}

impl From<pendulum_codegen::Error> for Failure {
    fn from(error: pendulum_codegen::Error) -> Self {
        Self::Reported(error.to_string())
    }
}

impl From<runtime::Error> for Failure {
    fn from(error: runtime::Error) -> Self {
        if error.is_misuse() {
            Self::Usage(explain(&error))
        } else {
            Self::Reported(format!("error: {error}"))
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Mistake(error) => error.into(),
            Error::Study(error) => error.into(),
            Error::Argument(message) => Self::Usage(message),
        }
    }
}

/// Does every step, and fails with all that went wrong.
pub fn all(steps: impl IntoIterator<Item = Done>) -> Done {
    let mut failures: Vec<_> = steps.into_iter().filter_map(Result::err).collect();
    if failures.len() < 2 {
        return failures.pop().map_or(Ok(()), Err);
    }
    let is_usage = failures.iter().all(|failure| matches!(failure, Failure::Usage(_)));
    let mut reports = Vec::new();
    for failure in failures {
        let report = match failure {
            Failure::Usage(message) => format!("error: {message}"),
            Failure::Reported(report) => report,
        };
        if !reports.contains(&report) {
            reports.push(report);
        }
    }
    let report = reports.join("\n\n");
    Err(if is_usage { Failure::Usage(bare(&report)) } else { Failure::Reported(report) })
}

/// The result so far, and whether it is whole. A study that `is_empty` has only failed.
pub fn salvage<T>(
    outcome: Result<T, Interrupted<T>>,
    is_empty: fn(&T) -> bool,
) -> Result<(T, Done), Failure> {
    match outcome {
        Ok(result) => Ok((result, Ok(()))),
        Err(Interrupted { cause, partial, .. }) if is_empty(&partial) => Err(cause.into()),
        Err(Interrupted { cause, partial, .. }) => Ok((*partial, Err(cause.into()))),
    }
}

/// The library's messages name its options, as in `max_steps`. Here those are flags.
pub fn with_flags(message: &str, command: &Command) -> String {
    // A report with a caret quotes the user's own text.
    if message.contains(" --> ") {
        return message.to_owned();
    }
    let mut message = message.to_owned();
    for flag in command.get_arguments().filter_map(clap::Arg::get_long) {
        let option = format!("`{}`", flag.replace('-', "_"));
        if flag.contains('-') {
            message = message.replace(&option, &format!("--{flag}"));
        }
        // A single word may also be the name of a parameter.
        for lead in ["with ", "needs a ", "takes no ", "state the "] {
            message = message.replace(&format!("{lead}{option}"), &format!("{lead}--{flag}"));
        }
    }
    message
}
