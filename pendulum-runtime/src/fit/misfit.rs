//! Tells noise from what a fit really misses. The second shows a false minimum or the wrong model.

use super::problem::Problem;
use super::residuals::Trace;
use crate::Error;
use crate::numerics::{dot, largest};

/// A fit that misses this share of the motion is poor, and no standard error holds.
const POOR: f64 = 0.1;
/// From this share on, other ways to a minimum are tried.
const DOUBTFUL: f64 = 0.03;
/// So is one that leaves this share, noise and all: with dense samples, and with those that are too
/// sparse to tell a miss from noise.
const UNEXPLAINED: [f64; 2] = [2.0, 0.8];
/// A miss shows at one of so many lags, even with four samples to a swing.
const LAGS: usize = 4;
/// The autocorrelation of white noise stays within so many of its standard deviations, `1/√n`.
const CHANCE: f64 = 4.0;

/// How the worst column of the worst record is missed.
#[derive(Default)]
pub struct Misfit {
    /// Whether any residuals are more alike than white noise would be.
    pub is_correlated: bool,
    /// The share of the motion that is missed in more than noise.
    share: f64,
    pub failure: Option<Error>,
}

impl Misfit {
    pub fn new(problem: &Problem, traces: &[Trace]) -> Self {
        let (n, description) = (problem.states() / 2, problem.description());
        let unit = |entry: usize| description.coordinate(entry % n).units()[entry / n];
        let liveliest = largest(problem.spreads().map(|spread| spread.1));
        let mut misfit = Self::default();
        for (record, trace) in problem.records.iter().zip(traces) {
            for (channel, column) in record.channels.iter().zip(&trace.columns) {
                let kin =
                    record.channels.iter().filter(|kin| unit(kin.entry) == unit(column.entry));
                let spread = largest(kin.map(|kin| problem.variance(kin, &record.sampled))).sqrt();
                // A part that all but stands still, as a heavy cart, is judged by those that move.
                let spread = spread.max(0.3 * liveliest) * problem.units[column.entry];
                let each = record.sampled.iter().zip(&column.residuals);
                let counted = each.filter(|(row, x)| !x.is_nan() && channel.share(**row).1);
                let (rms, missed) = sizes(&counted.map(|(_, &x)| x).collect::<Vec<_>>());
                let is_sparse = record.spacing(&record.rows_of(channel)) > problem.time_scale;
                let share = if spread > 0.0 { missed / spread } else { 0.0 };
                if share > POOR
                    || spread > 0.0 && rms > UNEXPLAINED[usize::from(is_sparse)] * spread
                {
                    let column = description.columns().nth(column.entry).unwrap_or_default();
                    misfit.failure.get_or_insert(Error::PoorFit { column, rms, spread });
                }
                misfit.is_correlated |= missed > 0.0;
                misfit.share = misfit.share.max(share);
            }
        }
        misfit
    }

    /// Contacts, and coordinates that are not measured, make false minima that fit nearly as well.
    pub fn is_doubtful(&self, problem: &Problem) -> bool {
        let has_near_misses = problem.contacts.is_some() || problem.has_hidden_coordinates();
        self.share > if has_near_misses { 1e-6 } else { DOUBTFUL }
    }
}

/// The root of the mean square of these residuals, and of the part that is not white noise.
fn sizes(residuals: &[f64]) -> (f64, f64) {
    let (squares, count) = (dot(residuals, residuals), residuals.len().max(1) as f64);
    let lags = 1..residuals.len().min(LAGS + 1);
    let alike =
        largest(lags.map(|lag| dot(&residuals[..residuals.len() - lag], &residuals[lag..])));
    let beyond_chance = (alike - CHANCE * squares / count.sqrt()).max(0.0);
    ((squares / count).sqrt(), (beyond_chance / count).sqrt())
}
