//! A periodic orbit, in the model's own float.

use core::f64::consts::TAU;
use core::{array, marker::PhantomData};
use std::sync::Arc;

use nalgebra::DMatrix;

use super::Continuation;
use super::cycle::{Cycle, REST};
use crate::continuation::Range;
use crate::numerics::{Complex, Verdict};
use crate::settings::require_finite;
use crate::table::Table;
use crate::{Error, Real, State};

/// A motion that repeats, perhaps after whole turns of some links.
///
/// Made by [`Orbits::periodic_orbit`](super::Orbits::periodic_orbit) and by continuation. It
/// holds a copy of the parameters.
#[derive(Clone)]
pub struct Orbit<R, const N: usize> {
    pub(super) cycle: Arc<Cycle>,
    real: PhantomData<R>,
}

impl<R: Real, const N: usize> Orbit<R, N> {
    pub(super) fn new(cycle: Arc<Cycle>) -> Self {
        Self { cycle, real: PhantomData }
    }

    /// The time after which the motion repeats.
    pub fn period(&self) -> R {
        R::from_f64(self.cycle.period)
    }

    /// The state at `t = 0`.
    pub fn state(&self) -> State<R, N> {
        State::narrowed(self.cycle.start().as_slice())
    }

    /// The state at any time. It does not drift off an unstable orbit, as a simulation would.
    ///
    /// # Errors
    ///
    /// If `t` is not finite, or the integration from the nearest point of the mesh fails.
    pub fn at(&self, t: R) -> Result<State<R, N>, Error> {
        Ok(State::narrowed(self.cycle.at(require_finite("the time", t.to_f64())?)?.as_slice()))
    }

    /// The 2N Floquet multipliers, largest in magnitude first.
    ///
    /// One is 1 if the model does not depend on `t`, and two are if it also conserves energy.
    /// These are trivial: they say nothing of stability.
    pub fn multipliers(&self) -> &[Complex] {
        &self.cycle.floquet.multipliers
    }

    /// For each of the [`multipliers`](Self::multipliers), how far it may be from the true one.
    ///
    /// It is an estimate with a margin, and 0 for the trivial ones. It is infinite if an undamped
    /// mode is too fast to be resolved.
    pub fn multiplier_errors(&self) -> &[f64] {
        &self.cycle.floquet.errors
    }

    /// What small disturbances do, judged by the multipliers that are not trivial.
    ///
    /// If the largest is outside the unit circle, it is [`Divergence`](Verdict::Divergence) for a
    /// positive one, and [`Flutter`](Verdict::Flutter) for a negative or complex one.
    pub fn verdict(&self) -> Verdict {
        self.cycle.floquet.verdict()
    }

    /// `ln |μ| / T` for the largest multiplier that is not trivial, and 0 if there is none.
    ///
    /// If that multiplier is below its own error, this only says that the orbit is very stable.
    pub fn growth_rate(&self) -> f64 {
        self.cycle.growth_rate()
    }

    /// The matrix that takes a small disturbance `(δq, δq̇)` at `t = 0` through one period.
    ///
    /// # Errors
    ///
    /// If the forces have kinks, and the integration across them runs out of steps.
    pub fn monodromy(&self) -> Result<DMatrix<f64>, Error> {
        self.cycle.monodromy()
    }

    /// The least value of each coordinate over the period from `t = 0`.
    pub fn minima(&self) -> [R; N] {
        array::from_fn(|i| R::from_f64(self.cycle.ranges[i][0]))
    }

    /// The greatest value of each coordinate over the period from `t = 0`.
    pub fn maxima(&self) -> [R; N] {
        array::from_fn(|i| R::from_f64(self.cycle.ranges[i][1]))
    }

    /// Half the distance between each coordinate's least and greatest value.
    pub fn amplitudes(&self) -> [R; N] {
        array::from_fn(|i| R::from_f64(self.cycle.amplitude(i)))
    }

    /// The whole turns that each coordinate makes in one period.
    pub fn turns(&self) -> [i32; N] {
        array::from_fn(|i| self.turns_of(i))
    }

    #[allow(clippy::cast_possible_truncation, reason = "it is whole, and the cast saturates")]
    pub(super) fn turns_of(&self, coordinate: usize) -> i32 {
        (self.cycle.collocation.shift[coordinate] / TAU).round() as i32
    }

    /// Whether the coordinates stand still, as those of a pendulum upright on a shaken pivot do.
    pub fn is_equilibrium(&self) -> bool {
        self.cycle.largest_swing() < REST
    }

    /// Follows this orbit both ways, around folds too, while a parameter stays between `from`
    /// and `to`.
    ///
    /// A forced orbit keeps to the model's `period`, and a conservative one to its energy.
    pub fn continuation(&self, parameter: &str, from: R, to: R) -> Continuation<R, N> {
        let range = Range::new(self.cycle.description(), (parameter, from, to));
        Continuation::through(self.cycle.clone(), range)
    }

    /// Follows this orbit of a conservative model both ways through its family, while the energy
    /// stays between `from` and `to`. The energy is the parameter of the result.
    pub fn family(&self, from: R, to: R) -> Continuation<R, N> {
        let range = Range::of_energy(from, to);
        Continuation::through(self.cycle.clone(), range)
    }

    /// One period, at uneven times: `t`, the coordinates and their rates, as for a run.
    pub fn table(&self) -> Table {
        let samples = self.cycle.samples();
        let times = Table::new().with_numbers("t", samples.iter().map(|(t, _)| *t));
        times.with_entries(self.cycle.description().columns(), &samples, |(_, x), i| x[i])
    }
}

crate::settings::debug_summary!([R, const N: usize] Orbit<R, N> |orbit| period: orbit.cycle.period,
    state: orbit.cycle.start().as_slice(), multipliers: orbit.cycle.floquet.multipliers);
