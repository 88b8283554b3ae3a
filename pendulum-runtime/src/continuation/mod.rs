//! The one shell of every continuation: of equilibria, of bifurcations and of orbits.
//!
//! A study brings its equations as an [`arclength::Locus`], and its classification as a
//! [`Solution`]. Following both ways, the queue of branches, grids, tables and line styles are here.

pub mod arclength;
mod bifurcation;
mod grid;
mod map;
mod path;
#[cfg(feature = "plot")]
pub mod plot;
mod range;
mod results;
mod survey;

pub use bifurcation::{Bifurcation, Criticality, Kind};
#[cfg(feature = "_evaluate")]
pub use grid::{Answer, Request};
pub use grid::{Cell, Farm, Grid, Judge, Judged};
pub use map::{StabilityMap, with_parameters};
pub use path::{Path, Solution, table, with_verdicts};
pub use range::Range;
pub(crate) use results::branch_and_diagram;
pub use survey::{Survey, distinct};

/// What lies at an end of a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum End {
    /// The edge of the range.
    Range,
    /// The orbit shrinks onto an equilibrium, as at a Hopf point.
    Equilibrium,
    /// The branch meets the one that it splits from, such as that of half its period.
    Parent,
    /// The period reaches [`max_period`](crate::orbit::Continuation::max_period).
    LongPeriod,
    /// The branch is a loop.
    Closed,
    /// The branch could not be followed further, and the error says why.
    Interrupted,
    /// The orbit runs into a saddle, or into several, and its period grows without bound.
    Homoclinic,
    /// The pair of multipliers on a curve of torus points meets at 1 or −1.
    Resonance,
}
