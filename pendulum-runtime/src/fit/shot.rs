//! One piece of a record, and the model's motion along it with its sensitivities.

use core::ops::Range;

use super::calibration::Calibration;
use super::problem::Problem;
use super::record::Record;
use crate::Error;
use crate::model::Scope;
use crate::numerics::{Matrix, RowMatrix, Triangle, all_finite, power_of_two};
use crate::ode::SecondOrder;
use crate::settings::Steps;
use crate::variations::{Motion, Variational};

/// The error that a step may leave in a variation. They only steer the search and give the errors.
const ROUGHNESS: f64 = 1e-4;
/// The first step, in natural units.
const FIRST_STEP: f64 = 0.2;
/// The steps that any piece may take, and the most that a search may come to in one time scale.
const BUDGET: usize = 2000;

/// A stretch of a record, with a start of its own.
#[derive(Clone)]
pub struct Piece {
    pub record: usize,
    /// Its part of the record's `sampled` rows.
    pub span: Range<usize>,
    pub start: Vec<f64>,
    /// Whether its motion goes on to the start of the next piece.
    pub reaches: bool,
    /// The most steps.
    pub budget: usize,
}

impl Piece {
    pub fn rows<'a>(&self, problem: &'a Problem) -> &'a [usize] {
        &problem.records[self.record].sampled[self.span.clone()]
    }

    /// The times of its first sample and its last, and that of the next piece if there is one.
    pub fn times(&self, problem: &Problem) -> (f64, f64, Option<f64>) {
        let (record, rows) = (&problem.records[self.record], self.rows(problem));
        let next = record.sampled.get(self.span.end).map(|&row| record.times[row]);
        (record.times[rows[0]], record.times[rows[rows.len() - 1]], next)
    }

    /// The time from its last sample to the next piece.
    pub fn gap(&self, problem: &Problem) -> f64 {
        let (_, last, next) = self.times(problem);
        next.map_or(f64::INFINITY, |next| next - last)
    }
}

/// A piece's motion, which is read at rising times.
pub struct Playback<'a> {
    record: &'a Record,
    pub motion: Motion<'a>,
    /// The rows at which an input is yet to change.
    changes: &'a [usize],
    until: f64,
    /// The variations are held at this share of their size, where the tolerance asks less of them.
    shrinkage: f64,
    terms: Vec<f64>,
    y: Vec<f64>,
}

impl<'a> Playback<'a> {
    /// With `changes` of the free parameters, it has a variation for each entry of the start and then
    /// for each of those. The start is put within the stops.
    pub fn new(
        problem: &'a Problem,
        piece: &mut Piece,
        values: &[f64],
        changes: Option<&[f64]>,
        tolerance: f64,
    ) -> Result<Self, Error> {
        let (record, units) = (&problem.records[piece.record], &problem.units);
        let (d, (t, last, next)) = (units.len(), piece.times(problem));
        let row = record.times.partition_point(|&time| time <= t) - 1;
        let mut system = Variational::new(&problem.tangent, units, changes.map_or(0, |_| d));
        system.contacts = problem.contacts.as_deref();
        let shrinkage = power_of_two(tolerance * problem.amplitude / ROUGHNESS);
        for (one, &change) in problem.free.iter().zip(changes.unwrap_or_default()) {
            system.drive(Some((one.index, shrinkage * change)), 0.0);
        }
        system.set_parameters(problem.parameters(values, record, row));
        let mut columns: Vec<_> = piece.start.iter().zip(units).map(|(x, unit)| x * unit).collect();
        system.confine(t, &mut columns);
        (0..d).for_each(|i| piece.start[i] = columns[i] / units[i]);
        if changes.is_some() {
            columns
                .extend((0..d * d).map(|k| f64::from(k / d == k % d) * shrinkage * units[k % d]));
        }
        // A step's error is the mean over all blocks, of which only the motion's own may count.
        let tolerance = (tolerance / (system.size().0 as f64 * 2.0 / d as f64).sqrt()).max(1e-15);
        let steps = Steps {
            absolute_tolerance: Some(tolerance * problem.amplitude),
            first_step: Some(FIRST_STEP),
            max_steps: Some(piece.budget),
            ..Steps::new(tolerance)
        };
        let motion = Motion::new(system, t, &columns, steps);
        let cursor = &motion.integrator.cursor;
        motion.integrator.system.check(cursor.t, &cursor.state, Scope::Mass)?;
        let changes = &record.changes[record.changes.partition_point(|&change| change <= row)..];
        let (until, y) = (next.filter(|_| piece.reaches).unwrap_or(last), cursor.state.to_vec());
        Ok(Self { record, motion, changes, until, shrinkage, terms: Vec::new(), y })
    }

    /// The integrator's state at `t`.
    pub fn at(&mut self, t: f64) -> Result<&[f64], Error> {
        while self.motion.time() < t {
            let due =
                self.changes.partition_point(|&row| self.record.times[row] <= self.motion.time());
            if let Some(&row) = self.changes[..due].last() {
                self.motion.set_parameters(self.record.inputs_at(row));
            }
            self.changes = &self.changes[due..];
            let change = self.changes.first().map(|&row| self.record.times[row]);
            let limit = change.map_or(self.until, |change| change.min(self.until));
            self.motion.dense_step(limit, &mut self.terms).map_err(without_option)?;
        }
        self.motion.interpolate(t, &mut self.terms, &mut self.y);
        Ok(&self.y)
    }
}

/// A fit has no `max_steps` to raise.
fn without_option(error: Error) -> Error {
    let Error::StepBudget { reached, .. } = error else { return error };
    let reason =
        "the model moves far faster than the records; check its values and the unit of time";
    Error::cannot("fit", reason).shown_by("t", None, reached)
}

/// A piece's residuals to first order. The unknowns are its start, and then the parameters.
#[derive(Clone)]
pub struct Shot {
    pub piece: Piece,
    /// `R` in the QR factors of `[J | r]`, the weighted Jacobian beside the weighted residuals.
    pub triangle: RowMatrix,
    /// The state at the end, in the last column, after its derivatives by the unknowns.
    pub end: Matrix,
    /// For each entry of the state, the sum of its squared residuals and their number.
    pub squares: Vec<(f64, usize)>,
    pub tolerance: f64,
}

impl Shot {
    pub fn new(
        problem: &Problem,
        mut piece: Piece,
        values: &[f64],
        calibration: &Calibration,
    ) -> Result<Self, Error> {
        let Calibration { changes, weights, tolerance } = calibration;
        let mut playback = Playback::new(problem, &mut piece, values, Some(changes), *tolerance)?;
        let (record, d) = (&problem.records[piece.record], problem.states());
        let (unknowns, system) = (d + changes.len(), &playback.motion.integrator.system);
        let (places, stride): (Vec<_>, _) = ((0..d).map(|i| system.place(0, i)).collect(), d / 2);
        let (mut triangle, mut squares) = (Triangle::new(unknowns + 1), vec![(0.0, 0); d]);
        let growth = playback.shrinkage.recip();
        for &row in piece.rows(problem) {
            let y = playback.at(record.times[row])?;
            for channel in record.channels.iter().filter(|channel| !channel.values[row].is_nan()) {
                let (i, (share, counts)) = (channel.entry, channel.share(row));
                let (y, unit, weight) =
                    (&y[places[i]..], problem.units[i], weights[i] * share.sqrt());
                let residual = Problem::excess(channel, row, y[0] * unit) / unit;
                let entry = |j: usize| if j > unknowns { residual } else { growth * y[j * stride] };
                triangle.add_row((1..unknowns + 2).map(|j| weight * entry(j)));
                squares[i].0 += share * residual * residual;
                squares[i].1 += usize::from(counts);
            }
        }
        let (triangle, y) = (triangle.finish(), playback.at(playback.until)?);
        let end = Matrix::from_fn(d, unknowns + 1, |i, j| {
            if j == unknowns { y[places[i]] } else { growth * y[places[i] + (j + 1) * stride] }
        });
        // A trial that takes far longer has gone astray, and so has a search that goes on like that.
        let swings = (playback.until - piece.times(problem).0) / problem.time_scale;
        #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "a count")]
        let ceiling = piece.budget.max((BUDGET as f64 * (1.0 + swings)) as usize);
        piece.budget = ceiling.min(BUDGET + 20 * playback.motion.integrator.taken);
        if !(all_finite(end.as_slice()) && (0..=unknowns).all(|i| all_finite(&triangle[i]))) {
            let error = Error::cannot(
                "fit",
                "the motion has no derivative by its start and the parameters",
            );
            return Err(error.shown_by("t", None, piece.times(problem).0));
        }
        Ok(Self { piece, triangle, end, squares, tolerance: *tolerance })
    }

    /// Its piece, with a budget for this tolerance. An implicit method's steps go as its fourth root.
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is 1 to 100")]
    pub fn piece_for(&self, tolerance: f64) -> Piece {
        let more = (self.tolerance / tolerance).sqrt().sqrt().ceil() as usize;
        Piece { budget: more * self.piece.budget, ..self.piece.clone() }
    }

    /// The squared length of a column of `[J | r]`.
    pub fn column_square(&self, j: usize) -> f64 {
        (0..=j).map(|i| self.triangle[i][j].powi(2)).sum()
    }

    /// The sum of the weighted squared residuals.
    pub fn cost(&self) -> f64 {
        self.column_square(self.triangle.columns() - 1)
    }

    pub fn samples(&self) -> usize {
        self.squares.iter().map(|entry| entry.1).sum()
    }

    /// By how much its end exceeds the start of the next.
    pub fn defect(&self, problem: &Problem, next: &Self, entry: usize) -> f64 {
        problem.reduced(entry, self.end[(entry, self.end.ncols() - 1)] - next.piece.start[entry])
    }
}
