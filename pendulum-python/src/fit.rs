//! Fits to measurements.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pendulum_loaded::runtime::{fit, table};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

use crate::convert::{Given, Object, halves, matrix, objects, state, vector};
use crate::error::{Fallible, salvage};
use crate::figure::Figure;
use crate::model::Model;
use crate::table::Table;
use crate::work::{long, usable_threads};

#[pymethods]
impl Model {
    /// Fits the `free` parameters to a record, or to a list of them. It starts from this model's values.
    ///
    /// A record is a `Table`, a CSV file's path, or a mapping such as a dict or a data frame. Its columns
    /// are named as a run's, unless `columns` maps our names to its own. One that is named after a parameter
    /// is an input, which is held from row to row unless it is among the `smooth_inputs`. `bounds` maps
    /// names to `(least, most)`. `q` and `v` are a guess of each start, for what is not measured.
    #[pyo3(signature = (
        records, free, *, bounds=None, columns=None, smooth_inputs=None, q=None, v=None, longest_piece=None,
        max_iterations=None, threads=None
    ))]
    fn fit(
        &self,
        py: Python<'_>,
        records: Given<'_>,
        free: Vec<String>,
        bounds: Option<BTreeMap<String, [Option<f64>; 2]>>,
        columns: Option<BTreeMap<String, String>>,
        smooth_inputs: Option<Vec<String>>,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        longest_piece: Option<f64>,
        max_iterations: Option<usize>,
        threads: Option<usize>,
    ) -> Fallible<Py<Fit>> {
        let guess_flat = (q.is_some() || v.is_some()).then(|| state(&self.0, q, v)).transpose()?;
        let (tables, threads) = (self::records(&records)?, usable_threads(threads));
        let fitter = fit::Fitter::new(
            &self.0.instance,
            &free.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        let mut fitter = tables.iter().fold(fitter, fit::Fitter::record);
        for (name, [least, most]) in bounds.unwrap_or_default() {
            fitter = fitter.bounds(
                &name,
                least.unwrap_or(f64::NEG_INFINITY),
                most.unwrap_or(f64::INFINITY),
            );
        }
        let fitter = columns
            .iter()
            .flatten()
            .fold(fitter, |fitter, (name, theirs)| fitter.column(name, theirs));
        let fitter =
            smooth_inputs.iter().flatten().fold(fitter, |fitter, name| fitter.smooth_input(name));
        let fitter = with_options!(fitter, guess_flat, longest_piece, max_iterations, threads);
        salvage(py, long(py, || Ok(fitter.run()))?, |py, fit| Fit::new(py, &self.0, fit))
    }
}

record! {
    /// What a fit leaves of one column. The standard errors assume an `autocorrelation` near 0.
    Residual {
        column: String,
        rms: f64,
        samples: usize,
        autocorrelation: f64,
    }
}

record! {
    /// The values that fit the records best, and how well they are known. It prints as a short report.
    Fit {
        /// The free parameters.
        names: Vec<&'static str>,
        values: Object,
        /// Their standard errors, which are infinite for those that are undetermined.
        errors: Object,
        correlations: Object,
        /// The parameters that the records cannot tell apart. Their values are one of many sets.
        undetermined: Vec<&'static str>,
        /// The root of the mean squared residual.
        rms: f64,
        residuals: Vec<Py<Residual>>,
        /// `(q, v)` at each record's first sample, each with the shape (coordinates, records).
        starts: (Object, Object),
        /// The number of pieces with a start of their own.
        pieces: usize,
        /// The model with these values.
        model: Py<Model>,
        ; fit: fit::Fit<()>,
    }
}

methods! {
    Residual {}
    Fit {
        /// Each sample beside the fitted motion.
        fn table(&self) -> Table {
            Table(self.fit.table())
        }

        /// A row for each free parameter.
        fn parameter_table(&self) -> Table {
            Table(self.fit.parameter_table())
        }

        /// The fit over the records, with the residuals below.
        fn plot(&self) -> Figure {
            Figure(self.fit.plot())
        }

        fn __str__(&self) -> String {
            self.fit.to_string()
        }
    }
}

impl Fit {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        fit: fit::Fit<()>,
    ) -> Fallible<Self> {
        let values: Vec<_> =
            fit.names().iter().map(ToString::to_string).zip(fit.values().iter().copied()).collect();
        let starts: Vec<_> = fit.flat_starts().map(<[f64]>::to_vec).collect();
        let residuals = fit.residuals().iter().map(|one| Residual {
            column: one.column.clone(),
            rms: one.rms,
            samples: one.samples,
            autocorrelation: one.autocorrelation,
        });
        Ok(Self {
            names: fit.names().to_vec(),
            values: vector(py, fit.values().iter().copied()),
            errors: vector(py, fit.errors().iter().copied()),
            correlations: matrix(py, fit.correlations())?,
            undetermined: fit.undetermined(),
            rms: fit.rms(),
            residuals: objects(py, residuals)?,
            starts: halves(py, model.size(), &[starts.len()], &starts)?,
            pieces: fit.pieces(),
            model: Py::new(py, Model(model.replace(&values)?))?,
            fit,
        })
    }
}

/// From one record or a list of them. Each is a table, a path, or a mapping of names to columns.
pub fn records(given: &Given<'_>) -> Fallible<Vec<table::Table>> {
    let record = |one: &Given<'_>| match (one.cast::<Table>(), one.extract::<PathBuf>()) {
        (Ok(table), _) => Ok(table.get().0.clone()),
        (_, Ok(path)) => Ok(Table::load(one.py(), path, None, None, None, None)?.0),
        _ => Ok(Table::new(one)?.0),
    };
    if given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>() {
        return given.try_iter()?.map(|one| record(&one?)).collect();
    }
    Ok(vec![record(given)?])
}
