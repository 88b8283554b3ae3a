//! The options of every builder, and their checks.

use crate::numerics::coefficient::Coefficient;
use crate::{Error, Real};

/// Defines a builder's options, each of which sets one field. The way to it may pass a method.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $($field:ident $(($($passed:tt)*))?).+ = $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $($argument: $type),*) -> Self {
            self.$($field $(($($passed)*))?).+ = $value;
            self
        }
    )*};
}
pub(crate) use options;

/// Implements `Debug` with the name and the given fields alone, since the rest is kernels and bulk.
macro_rules! debug_summary {
    ([$($generics:tt)*] $name:ident $(<$($argument:tt),*>)? $(|$this:ident| $($field:ident: $value:expr),*)?) => {
        impl<$($generics)*> core::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let mut fields = formatter.debug_struct(stringify!($name));
                $(let $this = self; $(fields.field(stringify!($field), &$value);)*)?
                fields.finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use debug_summary;

/// Declares the typed builder of a study, which itself works in `f64` and is compiled once.
macro_rules! builder {
    ($(#[$doc:meta])* $name:ident<R $(, $n:ident)?>($study:ty)) => {
        $(#[$doc])*
        #[must_use = "nothing is computed until `run`"]
        pub struct $name<R $(, const $n: usize)?> {
            pub(crate) study: $study,
            real: core::marker::PhantomData<R>,
        }

        impl<R $(, const $n: usize)?> $name<R $(, $n)?> {
            pub(crate) fn of(study: $study) -> Self {
                Self { study, real: core::marker::PhantomData }
            }
        }

        crate::settings::debug_summary!([R $(, const $n: usize)?] $name<R $(, $n)?>);
    };
}
pub(crate) use builder;

/// What a user may say about steps, in time or along a branch. Each study has its own defaults.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_field_names, reason = "each is named after the option that sets it")]
pub struct Steps<R> {
    pub tolerance: R,
    /// Without one, it is the tolerance.
    pub absolute_tolerance: Option<R>,
    pub first_step: Option<R>,
    pub max_step: Option<R>,
    pub max_steps: Option<usize>,
}

/// Those of a run.
impl<R: Real> Default for Steps<R> {
    fn default() -> Self {
        let tolerance = const { Coefficient::new(if size_of::<R>() == 4 { 1e-5 } else { 1e-10 }) };
        Self::new(tolerance.get())
    }
}

impl<R: Real> Steps<R> {
    pub fn new(tolerance: R) -> Self {
        Self {
            tolerance,
            absolute_tolerance: None,
            first_step: None,
            max_step: None,
            max_steps: None,
        }
    }

    #[inline]
    pub fn absolute(&self) -> R {
        self.absolute_tolerance.unwrap_or(self.tolerance)
    }

    /// The size below which a number's error is held to the absolute tolerance.
    #[inline]
    pub fn unit(&self) -> R {
        self.absolute_tolerance.map_or(R::ONE, |absolute| absolute / self.tolerance)
    }

    /// Takes this tolerance with the same unit, and returns the settings from before.
    #[cold]
    #[must_use]
    pub fn loosen(&mut self, tolerance: R) -> Self {
        let absolute_tolerance =
            self.absolute_tolerance.map(|absolute| absolute * (tolerance / self.tolerance));
        core::mem::replace(self, Self { tolerance, absolute_tolerance, ..*self })
    }

    #[inline]
    pub fn longest(&self) -> R {
        self.max_step.unwrap_or(R::INFINITY)
    }

    /// `fixed_step` is that of a method which does not choose its own.
    pub fn check(&self, fixed_step: Option<R>) -> Result<(), Error> {
        let range = match size_of::<R>() {
            4 => "below 1 and at least 1.2e-7, the precision of f32",
            _ => "below 1 and at least 2.3e-16, the precision of f64",
        };
        let sensible = self.tolerance >= R::EPSILON && self.tolerance < R::ONE;
        require(sensible, "the tolerance", self.tolerance, range)?;
        require_positive("the absolute tolerance", self.absolute())?;
        require(self.longest() > R::ZERO, "the longest step", self.longest(), "positive")?;
        require_positive("the first step", self.first_step.unwrap_or(R::ONE))?;
        require_positive("the step", fixed_step.unwrap_or(R::ONE)).map(drop)
    }
}

impl Steps<f64> {
    /// Checked, for a study that ends in Newton's method. Below 1e-14 rounding keeps that from
    /// converging, and above 1e-4 its roots are too rough to classify.
    pub fn for_newton(self) -> Result<Self, Error> {
        self.check(None)?;
        Ok(Self { tolerance: self.tolerance.clamp(1e-14, 1e-4), ..self })
    }
}

/// `value` if it `holds`, and else the error that says what the setting must be.
pub fn require<R: Real>(
    holds: bool,
    setting: &'static str,
    value: R,
    requirement: &'static str,
) -> Result<R, Error> {
    if holds {
        Ok(value)
    } else {
        Err(Error::InvalidSetting { setting, value: value.to_f64(), requirement })
    }
}

pub fn require_finite<R: Real>(setting: &'static str, value: R) -> Result<R, Error> {
    require(value.is_finite(), setting, value, "finite")
}

pub fn require_positive<R: Real>(setting: &'static str, value: R) -> Result<R, Error> {
    require(value > R::ZERO && value.is_finite(), setting, value, "finite and positive")
}

pub fn require_count(
    setting: &'static str,
    count: usize,
    allowed: impl core::ops::RangeBounds<usize>,
    requirement: &'static str,
) -> Result<usize, Error> {
    require(allowed.contains(&count), setting, count as f64, requirement).map(|_| count)
}

/// The length of a run, which may go backward.
pub fn require_times<R: Real>(from: R, to: R) -> Result<R, Error> {
    let start = require_finite("the start time", from)?;
    Ok(require_finite("the duration", require_finite("the end time", to)? - start)?.abs())
}

/// The time that is left out at the start of a run of this length, which must leave some.
pub fn require_transient(transient: f64, length: f64) -> Result<f64, Error> {
    require(length >= f64::MIN_POSITIVE, "the length of the run", length, "finite and not 0")?;
    let holds = (0.0..length).contains(&transient);
    require(holds, "the transient", transient, "0 or more, and shorter than the run")
}
