//! The verdict on an equilibrium over a grid of two parameters.

use crate::analysis::reach::NEAR;
use crate::analysis::statics::{Statics, newton};
use crate::continuation::{Farm, Grid, Judge, Judged, Range, StabilityMap};
use crate::model::{System, widened};
use crate::numerics::{Complex, Newton, growth_rate};
use crate::settings::{builder, options};
use crate::{Error, Real, State};

builder! {
    /// The settings of [`Analysis::stability_map`](crate::analysis::Analysis::stability_map).
    ///
    /// A cell holds the equilibrium within half a radian of the guess, if there is one. Any other
    /// continues that of a neighbour, or where that ends holds the nearest that is found.
    StabilitySweep<R, N>(MapStudy)
}

pub struct MapStudy {
    pub system: System,
    pub guess: Vec<f64>,
    pub grid: Grid,
}

impl<R: Real, const N: usize> StabilitySweep<R, N> {
    options! {
        /// Sets the guess for the equilibrium. By default every coordinate is 0.
        start(guess: State<R, N>) => study.guess = widened(&guess.q);
        /// Sets the number of values of each parameter, ends included, 201 by default.
        samples(count: usize) => study.grid.samples = count;
        /// Sets the most threads, which does not change the result. By default all cores work.
        /// Without the `parallel` feature there is one.
        threads(count: usize) => study.grid.threads = Some(count);
    }

    /// Computes the map.
    ///
    /// # Errors
    ///
    /// If a parameter is unknown, the model depends on `t`, a setting makes no sense, or no cell
    /// has an equilibrium.
    pub fn run(self) -> Result<StabilityMap, Error> {
        self.study.run(None)
    }
}

impl MapStudy {
    pub fn new(system: System, ranges: Result<[Range; 2], Error>) -> Self {
        Self { guess: vec![0.0; system.size()], system, grid: Grid::new(ranges) }
    }

    pub fn run(&self, farm: Option<&Farm<'_>>) -> Result<StabilityMap, Error> {
        self.with_judge(|judge, guess| Ok(self.grid.run("stability map", (judge, guess), farm)?.0))
    }

    /// `work` is also given the unknowns of the guess.
    pub fn with_judge<T>(
        &self,
        work: impl FnOnce(&Judge<'_>, &[f64]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let ranges = self.grid.ranges.clone()?;
        let statics = Statics::new(self.system.clone(), &self.guess, &ranges)?;
        let guess = &statics.units.measured(&self.guess);
        let judge: &Judge<'_> = &|cells| {
            let mut statics = statics.clone();
            let mut judge = |&(at, seed): &([f64; 2], _)| {
                ranges
                    .iter()
                    .zip(at)
                    .for_each(|(range, value)| range.set(&mut statics.system, value));
                cell(&statics, guess, seed)
            };
            cells.iter().map(&mut judge).collect()
        };
        work(judge, guess)
    }
}

fn cell(statics: &Statics, guess: &[f64], seed: Option<&[f64]>) -> Judged {
    let q = match seed {
        Some(seed) => statics.reach(seed, Newton { max_iterations: 100, ..newton() })?,
        None => statics.solve(guess, Newton { max_iterations: 12, ..newton() })?,
    };
    if seed.is_none() && statics.distance(guess, &q) > NEAR {
        return Err(Error::cannot("judge the cell", "no equilibrium is near the guess"));
    }
    let (verdict, eigenvalues) = statics.judge(&q)?;
    let rate = growth_rate(&eigenvalues);
    Ok(((verdict, rate, Complex::from(rate)), q))
}
