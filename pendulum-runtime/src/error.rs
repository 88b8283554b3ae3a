//! The one error type of every call.

#[cfg(feature = "alloc")]
use alloc::string::String;
use core::fmt;
#[cfg(feature = "std")]
use std::path::Path;

/// Why a call failed.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that shows it")]
pub enum Error {
    /// A parameter has a value that the model cannot take.
    #[error("the parameter `{name}` is {}, but it must be {requirement}", Number(*value))]
    #[non_exhaustive]
    InvalidParameter { name: &'static str, value: f64, requirement: &'static str },

    /// The parameters give a link, or the cart, a property that it cannot have.
    #[error("the {property} of `{link}` is {}, but it must be {requirement}", Number(*value))]
    #[non_exhaustive]
    InvalidProperty {
        link: &'static str,
        property: &'static str,
        value: f64,
        requirement: &'static str,
    },

    /// The model has no parameter of that name.
    #[cfg(feature = "alloc")]
    #[error("the model has no parameter `{name}`; {}", listed("parameters", known))]
    #[non_exhaustive]
    UnknownParameter { name: String, known: &'static [&'static str] },

    /// A call lists a parameter twice, or sets an option for one that it does not list.
    #[error("the parameter `{name}` {problem}")]
    #[non_exhaustive]
    MisusedParameter { name: &'static str, problem: &'static str },

    /// The model has no coordinate of that name.
    #[cfg(feature = "alloc")]
    #[error("the model has no coordinate `{name}`; {}", listed("coordinates", known))]
    #[non_exhaustive]
    UnknownCoordinate { name: String, known: &'static [&'static str] },

    /// A setting of the call, such as a tolerance or a step, makes no sense.
    #[error("{setting} is {}, but it must be {requirement}", Number(*value))]
    #[non_exhaustive]
    InvalidSetting { setting: &'static str, value: f64, requirement: &'static str },

    /// A number is infinite or NaN. `quantity` is "position", "rate" or "acceleration", say.
    #[error("the {quantity} of `{coordinate}` is {} at t = {}", Number(*value), Number(*t))]
    #[non_exhaustive]
    NotFinite { quantity: &'static str, coordinate: &'static str, value: f64, t: f64 },

    /// Some motion moves no mass, so that nothing sets its acceleration.
    #[error(
        "the mass matrix is singular at t = {}: `{coordinate}` can move without moving any mass",
        Number(*t)
    )]
    #[non_exhaustive]
    SingularMassMatrix { coordinate: &'static str, t: f64 },

    /// A `hard` spring has reached the deflection at which its force is infinite.
    #[error("the hard {spring} of `{link}` is past its limit at t = {}", Number(*t))]
    #[non_exhaustive]
    SpringLimit { link: &'static str, spring: &'static str, t: f64 },

    /// A link's length and its `extension` no longer add up to more than 0.
    #[error("the bob of `{link}` is at or past its hinge at t = {}, where it has no angle", Number(*t))]
    #[non_exhaustive]
    BobAtHinge { link: &'static str, t: f64 },

    /// The step that the tolerance needs is too short to get anywhere: the forces grow without
    /// bound, or the motion sticks to a jump in them. The message says which.
    #[error("the step shrank to {step:.1e} at t = {}; {}", Number(*t), Underflow(*jump))]
    #[non_exhaustive]
    StepUnderflow {
        step: f64,
        t: f64,
        #[doc(hidden)]
        jump: Option<Evidence>,
    },

    /// The support or a link would have to be in another place at once. `link` is `None` for the
    /// support, and `parameter` is one whose change would move it.
    #[error("{} would jump by {distance:.1e} at t = {}{}", Moved(*link), Number(*t), Remedy(*parameter))]
    #[non_exhaustive]
    PositionJump {
        link: Option<&'static str>,
        parameter: Option<&'static str>,
        distance: f64,
        t: f64,
    },

    /// Resets or impacts follow each other without end.
    #[error(
        "{what} pile up at t = {}, and the time cannot pass; a joint that is to come to rest on a \
         wall needs `stops`",
        Number(*t)
    )]
    #[non_exhaustive]
    PileUp { what: &'static str, t: f64 },

    /// The time is so large that its rounding drowns the forces that depend on it.
    #[error(
        "t = {} is too large: its rounding puts an error of {noise:.0e} into each step; count the \
         time from nearer the start",
        Number(*t)
    )]
    #[non_exhaustive]
    CoarseClock { t: f64, noise: f64 },

    /// A fixed step is too long to solve an implicit method's equations, or to place a switch.
    #[error(
        "a fixed step of {} did not converge at t = {}; shorten it, or use the default method",
        Number(*step), Number(*t)
    )]
    #[non_exhaustive]
    StepTooLong { step: f64, t: f64 },

    /// The work needs more steps than it was allowed.
    #[error(
        "the budget of {steps} steps ran out at {variable} = {}; raise it with `{option}`",
        Number(*reached)
    )]
    #[non_exhaustive]
    StepBudget {
        steps: usize,
        variable: &'static str,
        reached: f64,
        #[doc(hidden)]
        option: &'static str,
    },

    /// A time or a parameter lies outside the range of a run or a continuation.
    #[error(
        "{variable} = {} is outside the range from {} to {}",
        Number(*value), Number(*from), Number(*to)
    )]
    #[non_exhaustive]
    OutOfRange { variable: &'static str, value: f64, from: f64, to: f64 },

    /// A stepper without the `alloc` feature was given too little memory for its method.
    #[error("this method needs a `workspace` of at least {needed} numbers")]
    #[non_exhaustive]
    WorkspaceTooShort { needed: usize },

    /// An iteration did not converge.
    #[error(
        "{task} did not converge: the residual is {residual:.1e} after {iterations} iterations"
    )]
    #[non_exhaustive]
    NoConvergence { task: &'static str, iterations: usize, residual: f64 },

    /// The call needs a model whose equations do not depend on the time.
    #[error("{task} needs a model that does not depend on `t`")]
    #[non_exhaustive]
    TimeDependent { task: &'static str },

    /// The search for a cycle ended on an equilibrium.
    #[error("the orbit collapsed onto an equilibrium: its amplitude is {amplitude:.1e}")]
    #[non_exhaustive]
    OrbitCollapsed { amplitude: f64 },

    /// The call does not apply to this model, point or data.
    #[error("cannot {task}: {reason}{}", Aside(*evidence))]
    #[non_exhaustive]
    NotApplicable {
        task: &'static str,
        reason: &'static str,
        #[doc(hidden)]
        evidence: Option<Evidence>,
    },

    /// A fit was told of a column that no run of the model has.
    #[cfg(feature = "analysis")]
    #[error("the model has no column `{name}`; it has t, {known}, and its parameters as inputs")]
    #[non_exhaustive]
    UnknownColumn { name: String, known: String },

    /// A table does not serve as a record of the motion. Records count from 1.
    #[cfg(feature = "analysis")]
    #[error("record {record}: {problem}")]
    #[non_exhaustive]
    InvalidRecord { record: usize, problem: String },

    /// The times of a record fall. Records, and rows below the header, count from 1.
    #[error(
        "record {record}: the time runs backward in row {row}, from {before} to {t}; give each \
         run as a record of its own"
    )]
    #[non_exhaustive]
    TimeRunsBackward { record: usize, row: usize, before: f64, t: f64 },

    /// The records hold no more numbers than a fit has unknowns.
    #[error(
        "{samples} samples are too few for {unknowns} unknowns, which are the free parameters \
         and the state at each start"
    )]
    #[non_exhaustive]
    TooFewSamples { samples: usize, unknowns: usize },

    /// The best fit that was found does not follow the records.
    #[cfg(feature = "analysis")]
    #[error(
        "the fit misses `{column}` by {rms:.1e}, and the record varies by only {spread:.1e}; check \
         the model and the units, or start nearer"
    )]
    #[non_exhaustive]
    PoorFit { column: String, rms: f64, spread: f64 },

    /// A fit follows a record only in pieces that do not meet. Records count from 1.
    #[error(
        "record {record}: the fitted motion jumps at t = {t}; if the rig was touched there, make two \
         records of it, and otherwise check the model, start nearer, or accept pieces with `longest_piece`"
    )]
    #[non_exhaustive]
    BrokenFit { record: usize, t: f64 },

    /// Members of an ensemble failed: `count` in all, of which the first has the index `member`.
    #[cfg(feature = "std")]
    #[error("member {member} failed{}: {cause}", others(*count))]
    #[non_exhaustive]
    MemberFailed { member: usize, count: usize, cause: Box<Error> },

    /// A file could not be read or written.
    #[cfg(feature = "std")]
    #[error("cannot {action} {}: {cause}", path.display())]
    #[non_exhaustive]
    File { action: &'static str, path: std::path::PathBuf, cause: std::sync::Arc<std::io::Error> },

    /// A table of numbers is not in the form that was expected.
    #[cfg(feature = "alloc")]
    #[error("line {line}: {problem}")]
    #[non_exhaustive]
    Format { line: usize, problem: String },
}

/// Starts with the message, since this is what `?` in `main` and `unwrap` print.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// A number as the user would have typed it: with an exponent if it is tiny or huge, and without
/// the digits that come from widening an `f32`.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[allow(clippy::cast_possible_truncation, reason = "it is used only if it is exact")]
        let (wide, narrow) = (self.0, self.0 as f32);
        let plain = wide == 0.0 || (1e-5..1e16).contains(&wide.abs());
        // A count keeps all its digits.
        let widened = f64::from(narrow) == wide && !(1e7..1e16).contains(&wide.abs());
        match (plain, widened) {
            (true, true) => write!(formatter, "{narrow}"),
            (true, false) => write!(formatter, "{wide}"),
            (false, true) => write!(formatter, "{narrow:e}"),
            (false, false) => write!(formatter, "{wide:e}"),
        }
    }
}

/// The number behind an error, as in "the net force on `cart` is 2".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    pub(crate) quantity: &'static str,
    /// The coordinate or the parameter that it belongs to.
    pub(crate) owner: Option<&'static str>,
    pub(crate) value: f64,
}

struct Aside(Option<Evidence>);

impl fmt::Display for Aside {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Evidence { quantity, owner, value }) = self.0 else { return Ok(()) };
        match owner {
            Some(owner) => write!(formatter, " ({quantity} `{owner}` is {})", Number(value)),
            None => write!(formatter, " ({quantity} is {})", Number(value)),
        }
    }
}

struct Moved(Option<&'static str>);

impl fmt::Display for Moved {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(link) => write!(formatter, "`{link}`"),
            None => formatter.write_str("the support"),
        }
    }
}

struct Remedy(Option<&'static str>);

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(parameter) = self.0 else {
            return formatter.write_str("; a prescribed motion may have kinks, but no gaps");
        };
        write!(
            formatter,
            " as `{parameter}` changes; write the motion in terms of `t`, as in `pivot: {{ x: x0 + \
             v * (t - t0) }}`, and set its coefficients so that it stays continuous, or push a \
             `cart` with a force"
        )
    }
}

struct Underflow(Option<Evidence>);

impl fmt::Display for Underflow {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_none() {
            return formatter.write_str("the forces change too fast or grow without bound there");
        }
        let advice = "for dry friction, use `friction` in place of `sign`";
        write!(formatter, "the motion sticks to a jump in the forces{}; {advice}", Aside(self.0))
    }
}

#[cfg(feature = "alloc")]
fn listed(kind: &str, names: &[&str]) -> String {
    match names {
        [] => alloc::format!("it has no {kind}"),
        _ => alloc::format!("its {kind} are {}", names.join(", ")),
    }
}

#[cfg(feature = "std")]
fn others(count: usize) -> String {
    if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() }
}

/// The task of a map or a curve whose axes are refused.
const VARY_TWO: &str = "vary two parameters";
const USE_TAYLOR: &str = "use the Taylor method";

impl Error {
    /// Whether a name or a setting of the call is wrong, and not the model, the data or the study.
    #[cfg(feature = "_evaluate")]
    #[doc(hidden)]
    pub fn is_misuse(&self) -> bool {
        matches!(
            self,
            Self::UnknownParameter { .. }
                | Self::MisusedParameter { .. }
                | Self::UnknownCoordinate { .. }
                | Self::UnknownColumn { .. }
                | Self::InvalidSetting { .. }
                | Self::NotApplicable { task: VARY_TWO | USE_TAYLOR, .. }
        )
    }

    pub(crate) fn named_twice(name: &'static str) -> Self {
        Self::MisusedParameter { name, problem: "is named twice" }
    }

    /// Programs may match on this being `NotApplicable`, so it is no `MisusedParameter`.
    pub(crate) fn same_axes() -> Self {
        Self::cannot(VARY_TWO, "both axes name the same parameter")
    }

    pub(crate) fn no_series() -> Self {
        Self::cannot(USE_TAYLOR, "the model needs `taylor: true`")
    }

    pub(crate) fn cannot(task: &'static str, reason: &'static str) -> Self {
        Self::NotApplicable { task, reason, evidence: None }
    }

    /// Adds the number that shows the reason why a call does not apply.
    pub(crate) fn shown_by(
        mut self,
        quantity: &'static str,
        owner: Option<&'static str>,
        value: f64,
    ) -> Self {
        if let Self::NotApplicable { evidence, .. } = &mut self {
            *evidence = Some(Evidence { quantity, owner, value });
        }
        self
    }

    #[cfg(feature = "std")]
    pub(crate) fn file(action: &'static str, path: &Path, cause: std::io::Error) -> Self {
        Self::File { action, path: path.into(), cause: cause.into() }
    }
}
