//! The fitted motion beside the records, and what is left between them.

use super::problem::Problem;
use super::search::Search;
use super::shot::Playback;
use crate::Error;

/// The points of a drawn curve in one time scale, and the most in one record.
const DRAWN: (f64, f64) = (6.0, 1e5);

/// What a fit leaves of one column, over all records.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Residual {
    /// The column's name in a run, such as `l1.angle`.
    pub column: String,
    /// The root of the mean square, in the column's unit.
    pub rms: f64,
    /// The number of samples.
    pub samples: usize,
    /// The correlation of each residual with the next. The standard errors assume that it is near 0.
    pub autocorrelation: f64,
}

/// One record with the fitted motion.
#[derive(Clone)]
pub struct Trace {
    /// Those of the rows with samples, as the table has them.
    pub stamps: Vec<f64>,
    /// The stamp at which the model's time is 0.
    pub origin: f64,
    /// The model's times along the curves. A NaN parts the pieces.
    pub drawn: Vec<f64>,
    pub columns: Vec<Column>,
    /// In the model's units.
    pub start: Vec<f64>,
}

#[derive(Clone)]
pub struct Column {
    /// Its place in a state.
    pub entry: usize,
    pub is_wrapped: bool,
    /// For each of the trace's stamps, or NaN.
    pub measured: Vec<f64>,
    /// The model's value, with its whole turns.
    pub fitted: Vec<f64>,
    /// The measured value less the model's.
    pub residuals: Vec<f64>,
    pub curve: Vec<f64>,
}

impl Trace {
    pub fn new(search: &Search<'_>, index: usize) -> Result<Self, Error> {
        let (problem, record) = (search.problem, &search.problem.records[index]);
        let column = |channel: &super::record::Channel| Column {
            entry: channel.entry,
            is_wrapped: channel.unwrapped.is_some(),
            measured: record.sampled.iter().map(|&row| channel.values[row]).collect(),
            fitted: Vec::new(),
            residuals: Vec::new(),
            curve: Vec::new(),
        };
        let stamps = record.sampled.iter().map(|&row| record.stamps[row]).collect();
        let columns = record.channels.iter().map(column).collect();
        let origin = record.stamps[0] - record.times[0];
        let mut trace = Self { stamps, origin, drawn: Vec::new(), columns, start: Vec::new() };
        let spacing = (problem.time_scale / DRAWN.0).max(record.duration() / DRAWN.1);
        for shot in search.shots.iter().filter(|shot| shot.piece.record == index) {
            let mut piece = super::shot::Piece { reaches: false, ..shot.piece.clone() };
            let mut playback =
                Playback::new(problem, &mut piece, &search.values, None, shot.tolerance)?;
            if trace.start.is_empty() {
                trace.start = playback.motion.columns();
            }
            let (mut next, last, _) = piece.times(problem);
            for &row in piece.rows(problem) {
                while next <= record.times[row] {
                    trace.draw(problem, next, playback.at(next)?);
                    next = if next == last { f64::INFINITY } else { last.min(next + spacing) };
                }
                let y = playback.at(record.times[row])?;
                for (column, channel) in trace.columns.iter_mut().zip(&record.channels) {
                    let value = y[column.entry] * problem.units[column.entry];
                    column.fitted.push(value);
                    column.residuals.push(-Problem::excess(channel, row, value));
                }
            }
            trace.draw(problem, f64::NAN, &vec![f64::NAN; problem.states()]);
        }
        Ok(trace)
    }

    fn draw(&mut self, problem: &Problem, t: f64, y: &[f64]) {
        self.drawn.push(t);
        self.columns
            .iter_mut()
            .for_each(|one| one.curve.push(y[one.entry] * problem.units[one.entry]));
    }
}

/// One for each measured entry of the state, with that entry.
pub fn residuals(problem: &Problem, traces: &[Trace]) -> Vec<(usize, Residual)> {
    let residual = |(entry, column): (usize, String)| {
        let (mut squares, mut products, mut samples) = (0.0, 0.0, 0);
        for own in traces.iter().flat_map(|trace| &trace.columns).filter(|own| own.entry == entry) {
            let mut before = 0.0;
            for &residual in own.residuals.iter().filter(|residual| !residual.is_nan()) {
                squares += residual * residual;
                products += residual * before;
                (before, samples) = (residual, samples + 1);
            }
        }
        let autocorrelation = if squares > 0.0 { products / squares } else { 0.0 };
        let rms = (squares / samples as f64).sqrt();
        (samples > 0).then_some((entry, Residual { column, rms, samples, autocorrelation }))
    };
    problem.description().columns().enumerate().filter_map(residual).collect()
}
