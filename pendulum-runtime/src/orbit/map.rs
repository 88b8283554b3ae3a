//! The stability of a forced motion over a grid of two parameters.

use super::collocation::{Collocation, OrbitModel, Regime, checked};
use super::search::Search;
use super::solver::forced;
use crate::continuation::{Farm, Grid, Judge, Judged, Range, StabilityMap, with_parameters};
use crate::numerics::{Complex, Verdict};
use crate::settings::{Steps, builder, options, require_positive};
use crate::table::Table;
use crate::{Error, Real, State};

builder! {
    /// The settings of [`Orbits::floquet_map`](super::Orbits::floquet_map).
    FloquetSweep<R, N>(FloquetStudy)
}

pub struct FloquetStudy {
    model: OrbitModel,
    pub guess: Vec<f64>,
    period: Option<f64>,
    tolerance: f64,
    pub grid: Grid,
}

/// Verdicts on a grid. Cells come row by row from the two `from`s, with x varying fastest.
#[derive(Clone, Debug)]
pub struct FloquetMap {
    pub(super) map: StabilityMap,
    multipliers: Vec<Complex>,
}

impl<R: Real, const N: usize> FloquetSweep<R, N> {
    pub(super) fn new(model: OrbitModel, ranges: Result<[Range; 2], Error>) -> Self {
        let (guess, grid) = (vec![0.0; 2 * model.tangent.field.system.size()], Grid::new(ranges));
        Self::of(FloquetStudy { model, guess, period: None, tolerance: 1e-8, grid })
    }

    options! {
        /// Sets the guess at `t = 0` from which each cell finds its equilibrium, or its orbit without
        /// turns. By default it is at rest, with every coordinate 0. Where that fails, a neighbour's
        /// orbit is the guess.
        start(guess: State<R, N>) => study.guess = guess.widened();
        /// Sets one period for all cells. By default each has the model's `period`.
        period(period: R) => study.period = Some(period.to_f64());
        /// Sets the number of values of each parameter, ends included, 201 by default.
        samples(count: usize) => study.grid.samples = count;
        /// Sets the error allowed in each orbit, 1e-8 by default.
        tolerance(tolerance: f64) => study.tolerance = tolerance;
        /// Sets the most threads, which does not change the result. By default all cores work.
        /// Without the `parallel` feature there is one.
        threads(count: usize) => study.grid.threads = Some(count);
    }

    /// Computes the map.
    ///
    /// # Errors
    ///
    /// If a parameter is unknown, the model does not depend on `t` or has no period, a setting
    /// makes no sense, or no cell has an orbit.
    pub fn run(self) -> Result<FloquetMap, Error> {
        self.study.run(None)
    }
}

impl FloquetStudy {
    pub fn run(&self, farm: Option<&Farm<'_>>) -> Result<FloquetMap, Error> {
        let (map, multipliers) =
            self.with_judge(|judge| self.grid.run("Floquet map", (judge, &self.guess), farm))?;
        Ok(FloquetMap { map, multipliers })
    }

    pub fn with_judge<T>(
        &self,
        work: impl FnOnce(&Judge<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (ranges, field) = (self.grid.ranges.clone()?, &self.model.tangent.field);
        let tolerance = checked(Steps::new(self.tolerance))?.tolerance;
        field.system.description.require_no_contacts()?;
        let refusal = |reason| Err(Error::cannot("compute a Floquet map", reason));
        if !field.system.description.time_dependent {
            return refusal("the model does not depend on `t`; use `stability_map`");
        }
        if self.period.or(field.period()).is_none() {
            return refusal("the model states no `period`; add one, or set it with `period`");
        }
        work(&|cells| {
            let mut model = self.model.clone();
            let mut judge = |&(at, seed): &([f64; 2], Option<&[f64]>)| {
                ranges
                    .iter()
                    .zip(at)
                    .for_each(|(range, value)| model.tangent.field.set(range.parameter, value));
                self.cell(&model, seed.unwrap_or(&self.guess), tolerance)
            };
            cells.iter().map(&mut judge).collect()
        })
    }

    fn cell(&self, model: &OrbitModel, guess: &[f64], tolerance: f64) -> Judged {
        let field = &model.tangent.field;
        field.check(0.0, guess)?;
        let period = self.period.or(field.period()).unwrap_or(f64::NAN);
        let regime = Regime::Forced(forced(field, guess, require_positive("the period", period)?)?);
        let mut collocation = Collocation::new(model.clone(), regime, guess, period);
        (collocation.resolution.longest, collocation.steps.tolerance) = (0.5, tolerance);
        let turns = vec![0; guess.len() / 2];
        let search =
            Search { collocation: &collocation, state: guess, period, turns: Some(&turns) };
        let (collocation, orbit) = search.run()?;
        let floquet = &orbit.floquet;
        let cell = (floquet.verdict(), floquet.leading().re / period, floquet.multipliers[0]);
        Ok((cell, collocation.physical(orbit.converged.profile.corner(0)).data.into()))
    }
}

impl FloquetMap {
    /// The values of the first parameter.
    pub fn x(&self) -> &[f64] {
        self.map.x()
    }

    /// The values of the second parameter.
    pub fn y(&self) -> &[f64] {
        self.map.y()
    }

    /// The [verdict](super::Orbit::verdict) in each cell. There is none where no orbit was found,
    /// or the model cannot take the parameters.
    pub fn verdicts(&self) -> &[Option<Verdict>] {
        self.map.verdicts()
    }

    /// `ln |μ| / T` for the largest multiplier in each cell, and NaN where there is no verdict.
    pub fn growth_rates(&self) -> &[f64] {
        self.map.growth_rates()
    }

    /// The largest multiplier in each cell, and NaN where there is no verdict.
    pub fn multipliers(&self) -> &[Complex] {
        &self.multipliers
    }

    /// A row for each cell: `x`, `y`, `verdict` (or `none`), `growth_rate`, `re` and `im` of the
    /// largest multiplier, and `x` and `y` again under the names of their parameters.
    pub fn table(&self) -> Table {
        let table = self
            .map
            .cells()
            .with_numbers("re", self.multipliers.iter().map(|value| value.re))
            .with_numbers("im", self.multipliers.iter().map(|value| value.im));
        with_parameters(table, self.map.ranges)
    }
}
