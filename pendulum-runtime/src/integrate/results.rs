//! The instants of a run that it reports.

use super::{Direction, EnergyBalance, Statistics};
use crate::State;

/// One crossing of an event's function.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Hit<R, const N: usize> {
    /// The time.
    pub t: R,
    /// The state, at which the function is 0 or has just changed its sign.
    pub state: State<R, N>,
    /// Which event it is, counting from 0 in the order that they were added.
    pub event: usize,
    /// [`Rising`](Direction::Rising) or [`Falling`](Direction::Falling).
    pub direction: Direction,
}

/// One instant of a streamed run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Point<R, const N: usize> {
    /// The time.
    pub t: R,
    /// The state.
    pub state: State<R, N>,
    /// The event that fires here, as in [`Hit::event`](super::Hit::event), or `None` at a step
    /// or a sample.
    pub event: Option<usize>,
}

/// How a streamed run ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound(deserialize = "R: serde::Deserialize<'de> + Default")))]
#[non_exhaustive]
pub struct Summary<R, const N: usize> {
    /// The time that it reached.
    pub t: R,
    /// The state at that time.
    pub state: State<R, N>,
    /// The event that stopped it, if one did.
    pub stopped_by: Option<usize>,
    /// The work that it did.
    pub statistics: Statistics,
    /// Its energy balance, if [`track_energy`](super::Simulation::track_energy) asked for it.
    pub energy_balance: Option<EnergyBalance<R>>,
}
