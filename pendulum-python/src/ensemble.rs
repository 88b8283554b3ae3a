//! Ensembles. `_ensemble.py` lays out their members.

use std::collections::BTreeMap;

use pendulum_loaded::{Ensemble, Method};
use pyo3::prelude::*;

use crate::convert::{Given, Numbers, Object, halves, shaped, vector};
use crate::error::Fallible;
use crate::model::Model;
use crate::states::States;
use crate::work::long;

#[pymethods]
impl Model {
    /// Integrates many members at once, in SIMD lanes and on all cores or on an `executor`.
    ///
    /// The further axes of `q` and `v`, and the arrays in `vary`, broadcast to the shape of the members.
    /// One stops where the expression `until` is positive. The report has the least and the greatest
    /// value of each expression in `extremes`. Both are looked at only where steps end, so a brief
    /// excursion needs a `max_step`. `method` is "dop853", "taylor", or "rk4" with a `step`.
    /// `executor` is a Dask client or a `concurrent.futures` executor, which gets `chunk` members at a time.
    #[pyo3(signature = (
        q, v, span, *, vary=None, until=None, extremes=None, method=None, step=None, tolerance=None,
        absolute_tolerance=None, first_step=None, max_step=None, max_steps=None, threads=None, executor=None, chunk=None
    ))]
    fn ensemble<'py>(
        this: &Bound<'py, Self>,
        q: Given<'py>,
        v: Option<Given<'py>>,
        span: [f64; 2],
        vary: Option<Given<'py>>,
        until: Option<String>,
        extremes: Option<Vec<String>>,
        method: Option<String>,
        step: Option<f64>,
        tolerance: Option<f64>,
        absolute_tolerance: Option<f64>,
        first_step: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
        threads: Option<usize>,
        executor: Option<Given<'py>>,
        chunk: Option<usize>,
    ) -> PyResult<Given<'py>> {
        let extremes = extremes.unwrap_or_default();
        let settings = Settings {
            span,
            until,
            extremes,
            method,
            step,
            tolerance,
            absolute_tolerance,
            first_step,
            max_step,
            max_steps,
            threads,
        };
        this.py()
            .import("pendulum_dynamics._ensemble")?
            .call_method1("advance", (this, q, v, vary, settings, executor, chunk))
    }

    fn _advance(
        &self,
        q: Given<'_>,
        v: Given<'_>,
        vary: BTreeMap<String, Given<'_>>,
        settings: Settings,
    ) -> Fallible<Advanced> {
        let vary = vary.into_iter().map(|(name, values)| Ok((name, Numbers::of(&values)?.values)));
        advance(
            q.py(),
            &self.0,
            States::starts(&self.0, &q, Some(v))?,
            &vary.collect::<PyResult<Vec<_>>>()?,
            settings,
        )
    }
}

/// `q`, `v`, the end times, who stopped, the extremes by member, expression and end, and the failures.
type Advanced = (Object, Object, Object, Object, Object, Vec<(usize, String)>);

/// The settings of an ensemble, as `_ensemble.py` passes them on.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    span: [f64; 2],
    until: Option<String>,
    extremes: Vec<String>,
    method: Option<String>,
    step: Option<f64>,
    tolerance: Option<f64>,
    absolute_tolerance: Option<f64>,
    first_step: Option<f64>,
    max_step: Option<f64>,
    max_steps: Option<usize>,
    threads: Option<usize>,
}

fn advance(
    py: Python<'_>,
    model: &pendulum_loaded::Model,
    mut states: Vec<Vec<f64>>,
    vary: &[(String, Vec<f64>)],
    settings: Settings,
) -> Fallible<Advanced> {
    let Settings {
        span,
        until,
        extremes,
        method,
        step,
        tolerance,
        absolute_tolerance,
        first_step,
        max_step,
        max_steps,
        threads,
    } = settings;
    let (report, failures) = long(py, || {
        let ensemble = Ensemble {
            span,
            method: Method::named(method.as_deref(), step)?,
            steps: crate::run::steps(
                tolerance,
                absolute_tolerance,
                first_step,
                max_step,
                max_steps,
            ),
            threads: crate::work::usable_threads(threads),
            varied: vary.iter().map(|(name, values)| (name.as_str(), values.as_slice())).collect(),
            until: until.map(|text| model.expression("until", &text)).transpose()?,
            followed: extremes
                .iter()
                .map(|text| model.expression("extremes", text))
                .collect::<Result<_, _>>()?,
        };
        Ok(model.ensemble(&ensemble, &mut states)?)
    })?;
    let (q, v) = halves(py, model.size(), &[states.len()], &states)?;
    let ends = shaped(
        py,
        &[states.len(), extremes.len(), 2],
        report.values().iter().flatten().flatten().copied().collect(),
    )?;
    let each = report.stopped().iter().enumerate();
    let stopped = each.map(|(member, &stopped)| stopped && !failures.contains_key(&member));
    let (times, stopped) = (vector(py, report.end_times().iter().copied()), vector(py, stopped));
    Ok((q, v, times, stopped, ends, failures.into_iter().collect()))
}
