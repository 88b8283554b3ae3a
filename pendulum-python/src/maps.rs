//! Maps over two parameters, on this machine or on an executor.

use numpy::Complex64;
use pendulum_loaded::runtime::__evaluate::{Answer, Farm, Request};
use pendulum_loaded::runtime::analysis::{self, Verdict};
use pendulum_loaded::runtime::orbit;
use pyo3::prelude::*;

use crate::convert::{Axis, Given, Object, axis, column, shaped, state, vector};
use crate::error::{Fallible, bad_argument};
use crate::figure::Figure;
use crate::model::Model;
use crate::table::Table;
use crate::work::{call_back, here, long, usable_threads};

#[pymethods]
impl Model {
    /// Judges the equilibrium near `q` on a grid of two parameters, each given as `(name, start, end)`.
    ///
    /// `executor` is a Dask client or a `concurrent.futures` executor.
    #[pyo3(signature = (x, y, *, q=None, samples=None, threads=None, executor=None))]
    fn stability_map(
        this: &Bound<'_, Self>,
        x: Axis,
        y: Axis,
        q: Option<Given<'_>>,
        samples: Option<usize>,
        threads: Option<usize>,
        executor: Option<Given<'_>>,
    ) -> Fallible<StabilityMap> {
        let guess = column(&this.get().0, "q", q.as_ref())?;
        Sweep { is_floquet: false, axes: [x, y], guess, samples, period: None, tolerance: None }
            .stability_map(this, threads, executor)
    }

    /// Judges the equilibrium or the orbit of a periodically forced model on such a grid.
    #[pyo3(signature = (x, y, *, q=None, v=None, period=None, samples=None, tolerance=None, threads=None, executor=None))]
    fn floquet_map(
        this: &Bound<'_, Self>,
        x: Axis,
        y: Axis,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        period: Option<f64>,
        samples: Option<usize>,
        tolerance: Option<f64>,
        threads: Option<usize>,
        executor: Option<Given<'_>>,
    ) -> Fallible<FloquetMap> {
        let guess = state(&this.get().0, q, v)?;
        Sweep { is_floquet: true, axes: [x, y], guess, samples, period, tolerance }
            .floquet_map(this, threads, executor)
    }

    fn _answer(&self, py: Python<'_>, sweep: Sweep, requests: Vec<Request>) -> Fallible<Vec<Sent>> {
        sweep.answer(py, &self.0, &requests)
    }
}

const VERDICTS: [Verdict; 5] =
    [Verdict::Stable, Verdict::Marginal, Verdict::Flutter, Verdict::Divergence, Verdict::Undecided];

record! {
    /// The stability of an equilibrium on a grid. Each array of cells has the shape (y, x).
    StabilityMap {
        x: Object,
        y: Object,
        /// "none" where no equilibrium was found.
        verdicts: Object,
        /// NaN where there is no verdict.
        growth_rates: Object,
        ; map: analysis::StabilityMap,
    }
}

record! {
    /// The stability of a forced motion on a grid. Each array of cells has the shape (y, x).
    FloquetMap {
        x: Object,
        y: Object,
        /// "none" where no orbit was found.
        verdicts: Object,
        growth_rates: Object,
        /// The largest in each cell.
        multipliers: Object,
        ; map: orbit::FloquetMap,
    }
}

macro_rules! maps {
    ($($name:ident)*) => {$(
        methods! {$name {
            /// A row for each cell.
            fn table(&self) -> Table {
                Table(self.map.table())
            }

            /// The regions of each verdict.
            fn plot(&self) -> Figure {
                Figure(self.map.plot())
            }

            /// The growth rate, in colour.
            fn plot_growth_rates(&self) -> Figure {
                Figure(self.map.plot_growth_rates())
            }
        }}
    )*};
}

maps!(StabilityMap FloquetMap);

/// All that a worker needs besides the model. The last two are only for a Floquet map.
#[derive(Clone, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Sweep {
    pub is_floquet: bool,
    pub axes: [Axis; 2],
    pub guess: Vec<f64>,
    pub samples: Option<usize>,
    pub period: Option<f64>,
    pub tolerance: Option<f64>,
}

/// An [`Answer`] as it travels: the verdict's index, the growth rate, the leading value and the unknowns.
pub type Sent = Option<(usize, f64, Complex64, Vec<f64>)>;

impl Sweep {
    fn stability(
        &self,
        model: &pendulum_loaded::Model,
        threads: Option<usize>,
    ) -> analysis::StabilitySweep<f64, 0> {
        let (samples, threads) = (self.samples, usable_threads(threads));
        with_options!(
            model.instance.stability_map(self.axes.each_ref().map(axis), self.guess.clone()),
            samples,
            threads
        )
    }

    fn floquet(
        &self,
        model: &pendulum_loaded::Model,
        threads: Option<usize>,
    ) -> orbit::FloquetSweep<f64, 0> {
        let (&Self { samples, period, tolerance, .. }, threads) = (self, usable_threads(threads));
        let sweep = model.instance.floquet_map(self.axes.each_ref().map(axis), self.guess.clone());
        with_options!(sweep, samples, period, tolerance, threads)
    }

    /// A worker's part.
    pub fn answer(
        &self,
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        requests: &[Request],
    ) -> Fallible<Vec<Sent>> {
        let answers = long(py, || {
            Ok(if self.is_floquet {
                self.floquet(model, Some(1)).answer(requests)
            } else {
                self.stability(model, Some(1)).answer(requests)
            }?)
        })?;
        let sent = |answer: Answer| {
            let ((verdict, rate, leading), unknowns) = answer?;
            Some((VERDICTS.iter().position(|&known| known == verdict)?, rate, leading, unknowns))
        };
        Ok(answers.into_iter().map(sent).collect())
    }

    /// Does the work with the `executor` as its farm, or else on this machine.
    fn spread<T: Send>(
        &self,
        model: &Given<'_>,
        executor: Option<Given<'_>>,
        work: impl FnOnce(Option<&Farm<'_>>) -> Fallible<T> + Send,
    ) -> Fallible<T> {
        let Some(executor) = executor else { return long(model.py(), || work(None)) };
        let farm = |requests: &[Request]| {
            call_back(|py| {
                let arguments = (&executor, model, self.clone(), requests.to_vec());
                let sent: Vec<Sent> = py
                    .import("pendulum_dynamics._cluster")?
                    .call_method1("cells", arguments)?
                    .extract()?;
                let answer = |sent: Sent| {
                    sent.and_then(|(k, rate, leading, unknowns)| {
                        Some(((*VERDICTS.get(k)?, rate, leading), unknowns))
                    })
                };
                let is_whole = sent.len() == requests.len();
                is_whole
                    .then(|| sent.into_iter().map(answer).collect())
                    .ok_or_else(|| bad_argument("the executor has lost some cells"))
            })
        };
        here(|| work(Some(&farm)))
    }

    pub fn stability_map(
        &self,
        this: &Bound<'_, Model>,
        threads: Option<usize>,
        executor: Option<Given<'_>>,
    ) -> Fallible<StabilityMap> {
        let (py, model) = (this.py(), &this.get().0);
        let map = self.spread(this.as_any(), executor, |farm| {
            Ok(self.stability(model, threads).run_on(farm)?)
        })?;
        let [x, y, verdicts, growth_rates] =
            cells(py, [map.x(), map.y()], map.verdicts(), map.growth_rates())?;
        Ok(StabilityMap { x, y, verdicts, growth_rates, map })
    }

    pub fn floquet_map(
        &self,
        this: &Bound<'_, Model>,
        threads: Option<usize>,
        executor: Option<Given<'_>>,
    ) -> Fallible<FloquetMap> {
        let (py, model) = (this.py(), &this.get().0);
        let map = self.spread(this.as_any(), executor, |farm| {
            Ok(self.floquet(model, threads).run_on(farm)?)
        })?;
        let [x, y, verdicts, growth_rates] =
            cells(py, [map.x(), map.y()], map.verdicts(), map.growth_rates())?;
        let multipliers = shaped(py, &[map.y().len(), map.x().len()], map.multipliers().to_vec())?;
        Ok(FloquetMap { x, y, verdicts, growth_rates, multipliers, map })
    }
}

fn cells(
    py: Python<'_>,
    [x, y]: [&[f64]; 2],
    verdicts: &[Option<Verdict>],
    rates: &[f64],
) -> PyResult<[Object; 4]> {
    let shape = [y.len(), x.len()];
    let words: Vec<_> = VERDICTS.iter().map(Verdict::to_string).chain(["none".into()]).collect();
    let index = |cell: &Option<Verdict>| {
        VERDICTS.iter().take_while(|&&known| Some(known) != *cell).count().cast_signed()
    };
    let indices = shaped(py, &shape, verdicts.iter().map(index).collect())?;
    let verdicts = py.import("numpy")?.call_method1("take", (words, indices))?.unbind();
    Ok([
        vector(py, x.iter().copied()),
        vector(py, y.iter().copied()),
        verdicts,
        shaped(py, &shape, rates.to_vec())?,
    ])
}
