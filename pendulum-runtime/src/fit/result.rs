//! What a fit has found.

use core::fmt;
use core::marker::PhantomData;

use super::calibration::unknowns;
use super::misfit::Misfit;
use super::residuals::{Column, Residual, Trace, residuals};
use super::search::Search;
use super::uncertainty::Uncertainty;
use crate::model::{Description, Fixed, Size, System};
use crate::numerics::Matrix;
use crate::settings::debug_summary;
use crate::table::Table;
use crate::{Error, Model, Real, State};

/// The values that fit the records best, and how well they are known.
///
/// Its slices are in the order in which the free parameters were named. It prints as a short report.
pub struct Fit<M> {
    pub(super) findings: Findings,
    model: PhantomData<fn(&mut M)>,
}

#[derive(Clone)]
pub struct Findings {
    pub description: &'static Description,
    indices: Vec<usize>,
    names: Vec<&'static str>,
    pub values: Vec<f64>,
    errors: Vec<f64>,
    correlations: Matrix,
    is_at_bound: Vec<bool>,
    pub rms: f64,
    residuals: Vec<Residual>,
    pub traces: Vec<Trace>,
    pieces: usize,
    pub iterations: usize,
    /// The parameters that a record sets.
    inputs: Vec<&'static str>,
    is_correlated: bool,
    /// Whether this may be a false minimum.
    pub is_doubtful: bool,
}

impl Findings {
    /// The model's own values of these parameters.
    pub fn before_search(system: &System, free: impl Iterator<Item = usize>) -> Self {
        let (description, indices): (_, Vec<_>) = (system.description, free.collect());
        let Uncertainty { errors, correlations } = Uncertainty::unknown(indices.len());
        Self {
            description,
            names: indices.iter().map(|&index| description.parameters[index]).collect(),
            values: indices.iter().map(|&index| system.parameters[index]).collect(),
            errors,
            correlations,
            is_at_bound: vec![false; indices.len()],
            indices,
            rms: f64::INFINITY,
            residuals: Vec::new(),
            traces: Vec::new(),
            pieces: 0,
            iterations: 0,
            inputs: Vec::new(),
            is_correlated: false,
            is_doubtful: false,
        }
    }

    /// Where a search stands, and why that will not do.
    pub fn new(
        search: &Search<'_>,
        mut failure: Option<Error>,
    ) -> Result<(Self, Option<Error>), Error> {
        let Search { problem, values, shots, iterations, .. } = search;
        let traces = (0..problem.records.len()).map(|index| Trace::new(search, index));
        let traces: Vec<_> = traces.collect::<Result<_, _>>()?;
        let residuals = residuals(problem, &traces);
        let samples = residuals.iter().map(|(_, residual)| residual.samples).sum::<usize>();
        let squares = residuals.iter().map(|(_, one)| one.rms * one.rms * one.samples as f64);
        let rms = (squares.sum::<f64>() / samples as f64).sqrt();
        if let Some(Error::NoConvergence { residual, .. }) = &mut failure {
            *residual = rms;
        }
        let unknowns = unknowns(problem, shots);
        let mut misfit = Misfit::new(problem, &traces);
        let failure = failure
            .or((samples <= unknowns).then_some(Error::TooFewSamples { samples, unknowns }))
            .or(misfit.failure.take());
        let is_input = |index| {
            problem.records.iter().flat_map(|one| &one.inputs).any(|input| input.parameter == index)
        };
        let names = problem.description().parameters.iter().enumerate();
        let Uncertainty { errors, correlations } = match failure {
            None => Uncertainty::new(search, misfit.is_correlated),
            Some(_) => Uncertainty::unknown(values.len()),
        };
        let findings = Self {
            values: values.clone(),
            errors,
            correlations,
            is_at_bound: problem
                .free
                .iter()
                .zip(values)
                .map(|(one, x)| one.bounds.contains(x))
                .collect(),
            rms,
            residuals: residuals.into_iter().map(|(_, residual)| residual).collect(),
            traces,
            pieces: shots.len(),
            iterations: *iterations,
            inputs: names.filter(|name| is_input(name.0)).map(|name| *name.1).collect(),
            is_correlated: misfit.is_correlated,
            is_doubtful: misfit.is_doubtful(problem),
            ..Self::before_search(
                &problem.tangent.field.system,
                problem.free.iter().map(|one| one.index),
            )
        };
        Ok((findings, failure))
    }

    fn table(&self) -> Table {
        let numbers = self.traces.iter().enumerate().flat_map(|(index, trace)| {
            core::iter::repeat_n((index + 1) as f64, trace.stamps.len())
        });
        let stamps = self.traces.iter().flat_map(|trace| trace.stamps.iter().copied());
        let mut table = Table::new().with_numbers("record", numbers).with_numbers("t", stamps);
        for (entry, name) in self.description.columns().enumerate() {
            let cells = |cell: fn(&Column, usize) -> f64| {
                self.traces.iter().flat_map(move |trace| {
                    let column = trace.columns.iter().find(|column| column.entry == entry);
                    let cells =
                        (0..trace.stamps.len()).map(move |row| column.map(|own| cell(own, row)));
                    cells.map(|value| {
                        value.filter(|value| !value.is_nan()).unwrap_or(crate::table::GAP)
                    })
                })
            };
            if self.residuals.iter().any(|residual| residual.column == name) {
                table = table
                    .with_numbers(&name, cells(|own, row| own.measured[row]))
                    .with_numbers(
                        format!("{name}.fit"),
                        cells(|own, row| {
                            let beside = own.measured[row] - own.residuals[row];
                            if own.is_wrapped && !beside.is_nan() {
                                beside
                            } else {
                                own.fitted[row]
                            }
                        }),
                    )
                    .with_numbers(format!("{name}.residual"), cells(|own, row| own.residuals[row]));
            }
        }
        table
    }

    fn report(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.residuals.iter().map(|residual| residual.column.as_str());
        let width = self
            .names
            .iter()
            .copied()
            .chain(columns)
            .chain(self.inputs.iter().copied())
            .map(|name| name.chars().count())
            .max()
            .unwrap_or(0);
        for (k, name) in self.names.iter().enumerate() {
            let remark = if self.is_at_bound[k] { ", at its bound" } else { "" };
            if self.errors[k].is_finite() {
                writeln!(
                    formatter,
                    "{name:width$}  {}{remark}",
                    with_error(self.values[k], self.errors[k])
                )?;
            } else {
                writeln!(formatter, "{name:width$}  not determined")?;
            }
        }
        for Residual { column, rms, samples, .. } in &self.residuals {
            writeln!(formatter, "{column:width$}  residual {rms:.3e} over {samples} samples")?;
        }
        for name in &self.inputs {
            writeln!(formatter, "{name:width$}  taken from the records")?;
        }
        let (records, pieces) = (self.traces.len(), self.pieces);
        let plural = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        write!(
            formatter,
            "{} in {}, after {}",
            plural(records, "record"),
            plural(pieces, "piece"),
            plural(self.iterations, "step")
        )?;
        if self.is_correlated && self.errors.iter().any(|error| error.is_finite()) {
            write!(
                formatter,
                "\nThe residuals are not white noise, so the true errors may be larger."
            )?;
        }
        Ok(())
    }
}

/// Both to the second digit of the error.
fn with_error(value: f64, error: f64) -> String {
    let digits = (value.abs() / error).max(1.0).log10().min(14.0) + 2.0;
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is 2 to 16")]
    let digits = digits as usize;
    format!("{value:.digits$e} ± {error:.1e}")
}

impl<M> Fit<M> {
    pub(super) fn new(findings: Findings) -> Self {
        Self { findings, model: PhantomData }
    }

    /// The names of the free parameters.
    pub fn names(&self) -> &[&'static str] {
        &self.findings.names
    }

    /// Their values. Those that are [`undetermined`](Self::undetermined) have one of many sets that
    /// fit equally well.
    pub fn values(&self) -> &[f64] {
        &self.findings.values
    }

    /// Their standard errors, which are infinite for those that are undetermined.
    ///
    /// They assume that the model, the times and the inputs are right, and that the noise is white.
    /// They ignore the bounds.
    pub fn errors(&self) -> &[f64] {
        &self.findings.errors
    }

    /// The correlation of each pair of values. It is NaN where one of two is undetermined.
    pub fn correlations(&self) -> &nalgebra::DMatrix<f64> {
        &self.findings.correlations
    }

    /// The parameters that the records cannot tell from each other, or do not show at all.
    /// Fix one of them, or add a record in which they act apart.
    pub fn undetermined(&self) -> Vec<&'static str> {
        let each = self.names().iter().zip(self.errors());
        each.filter(|(_, error)| error.is_infinite()).map(|(&name, _)| name).collect()
    }

    /// The root of the mean squared residual over all samples, each in the unit of its column.
    pub fn rms(&self) -> f64 {
        self.findings.rms
    }

    /// What is left of each column that was fitted.
    pub fn residuals(&self) -> &[Residual] {
        &self.findings.residuals
    }

    /// The number of pieces that have a start of their own. It is that of the records, unless chaos, a
    /// long gap or [`longest_piece`](super::Fitter::longest_piece) has kept one apart.
    pub fn pieces(&self) -> usize {
        self.findings.pieces
    }

    /// The fitted state at the first sample of each record.
    pub fn starts<const N: usize>(&self) -> Vec<State<f64, N>>
    where
        M: Model<N>,
    {
        self.findings.traces.iter().map(|trace| Fixed::state(&trace.start)).collect()
    }

    #[cfg(feature = "_evaluate")]
    #[doc(hidden)]
    pub fn flat_starts(&self) -> impl Iterator<Item = &[f64]> {
        self.findings.traces.iter().map(|trace| trace.start.as_slice())
    }

    /// Sets the model's free parameters to the [`values`](Self::values).
    pub fn apply<const N: usize>(&self, model: &mut M)
    where
        M: Model<N>,
    {
        let mut parameters = model.parameters();
        for (&index, &value) in self.findings.indices.iter().zip(self.values()) {
            parameters.as_mut()[index] = M::Real::from_f64(value);
        }
        model.set_parameters(parameters);
    }

    /// One row for each time with a sample: `record`, `t`, and for each fitted column `l1.angle`,
    /// `l1.angle.fit` and `l1.angle.residual`, which is the first less the second.
    pub fn table(&self) -> Table {
        self.findings.table()
    }

    /// One row for each free parameter: `parameter`, `value` and `error`. Both numbers are blank
    /// where it is undetermined.
    pub fn parameter_table(&self) -> Table {
        let known = |numbers: &[f64]| {
            let each = numbers.iter().zip(self.errors());
            each.map(|(&x, error)| if error.is_finite() { x } else { crate::table::GAP })
                .collect::<Vec<_>>()
        };
        let table = Table::new().with_text("parameter", self.names().iter().copied());
        table
            .with_numbers("value", known(self.values()))
            .with_numbers("error", known(self.errors()))
    }
}

impl<M> Clone for Fit<M> {
    fn clone(&self) -> Self {
        Self::new(self.findings.clone())
    }
}

impl<M> fmt::Display for Fit<M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.report(formatter)
    }
}

debug_summary!([M] Fit<M> |fit| names: fit.names(), values: fit.values(), errors: fit.errors(), rms: fit.rms());
