//! Cuts the records into short pieces, and joins those again as far as the motion allows.

use super::calibration::Calibration;
use super::elimination::Chain;
use super::guess::Sketch;
use super::problem::Problem;
use super::shot::{Piece, Shot};
use crate::numerics::{Matrix, largest};

/// About so many pieces become one in each stage.
pub const JOINED: usize = 12;
/// No more than so many are joined without a look at the result.
const TRUSTED: usize = 4;
/// The most that a change of its start may grow along a piece. Beyond that, the motion is chaotic.
const MOST_GROWTH: f64 = 1e3;
/// Up to this growth, a piece that leaves its record shows a fault of the model, and is kept.
const CALM_GROWTH: f64 = 30.0;
/// A piece has left its record if it misses this share of its variance, and far more than its parts.
const LOST: f64 = 0.03;
/// A start is tried at rest if its rates are below this share of the motion.
const SLOW: f64 = 0.3;
/// The steps that a piece may take before anything is known of it, besides those for its rows.
const FIRST_BUDGET: usize = 50_000;
/// The weight that closes a defect.
const RIGID: f64 = 1e6;

/// Pieces of about this duration, which start on the records. None spans a gap.
pub fn cut(problem: &Problem, duration: f64, longest: f64) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (index, record) in problem.records.iter().enumerate() {
        let (sketch, rows) = (Sketch::new(problem, record), &record.sampled);
        let duration = duration.max(1.5 * record.spacing(rows)).min(longest);
        let mut first = 0;
        while first < rows.len() {
            let t = record.times[rows[first]];
            let end = rows.partition_point(|&row| record.times[row] <= t + duration);
            let next = rows.get(end).map_or(record.times.len(), |&row| row);
            let budget = FIRST_BUDGET + 20 * (next - rows[first]);
            let mut piece = Piece {
                record: index,
                span: first..end,
                start: sketch.state(t),
                reaches: false,
                budget,
            };
            piece.reaches = piece.gap(problem) <= 2.0 * duration;
            pieces.push(piece);
            first = end;
        }
    }
    pieces
}

/// Groups of neighbours that are to become one piece each.
pub fn groups<'a>(problem: &Problem, shots: &'a [Shot], longest: f64) -> Vec<&'a [Shot]> {
    let mut groups = Vec::new();
    for mut run in shots.chunk_by(|shot, _| shot.piece.reaches) {
        while !run.is_empty() {
            let wanted = run.len() / (run.len() / JOINED).max(1);
            let start = run[0].piece.times(problem).0;
            let fitting = run[..wanted]
                .partition_point(|shot| shot.piece.times(problem).1 - start <= longest);
            let (group, rest) = run.split_at(fitting.max(1));
            groups.push(group);
            run = rest;
        }
    }
    groups
}

/// What pieces are joined with.
pub struct Joiner<'a> {
    pub problem: &'a Problem,
    pub values: &'a [f64],
    pub calibration: &'a Calibration,
    /// That of a step in a start.
    pub ridge: f64,
    /// A longer time without samples may hide anything.
    pub pause: f64,
}

impl Joiner<'_> {
    /// One piece, or else what becomes of each half.
    pub fn join(&self, parts: &[Shot]) -> Vec<Shot> {
        if parts.len() == 1 {
            return parts.to_vec();
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        self.whole(parts)
            .map_or_else(|| [self.join(left), self.join(right)].concat(), |shot| vec![shot])
    }

    fn whole(&self, parts: &[Shot]) -> Option<Shot> {
        let (problem, inner) = (self.problem, &parts[..parts.len() - 1]);
        let growth = growth(parts, problem.states());
        if growth > MOST_GROWTH {
            return None;
        }
        let shot = self.through(parts)?;
        let has_gap = inner.iter().any(|part| part.piece.gap(problem) > self.pause);
        let is_trusted = parts.len() <= TRUSTED
            && growth <= CALM_GROWTH
            && !has_gap
            && problem.contacts.is_none();
        (is_trusted || !self.is_lost(&shot, parts)).then_some(shot)
    }

    /// One shot, whose start is to first order the best for all the parts.
    fn through(&self, parts: &[Shot]) -> Option<Shot> {
        let (problem, first, (last, inner)) = (self.problem, &parts[0].piece, parts.split_last()?);
        let ties: Vec<_> = inner.iter().map(|_| RIGID).chain([0.0]).collect();
        let elimination = Chain { problem, shots: parts, ties: &ties }.eliminate(self.ridge);
        let change = elimination.starts(&vec![0.0; self.values.len()]).swap_remove(0);
        self.shoot(Piece {
            span: first.span.start..last.piece.span.end,
            start: first.start.iter().zip(change).map(|(x, change)| x + change).collect(),
            budget: parts
                .iter()
                .map(|part| part.piece_for(self.calibration.tolerance).budget)
                .sum(),
            ..last.piece
        })
    }

    fn shoot(&self, piece: Piece) -> Option<Shot> {
        Shot::new(self.problem, piece, self.values, self.calibration).ok()
    }

    /// The shot, taken on to the next piece if that is within `reach`.
    pub fn bridged(&self, shot: &Shot, reach: f64) -> Option<Shot> {
        let piece = (!shot.piece.reaches && shot.piece.gap(self.problem) <= reach)
            .then_some(&shot.piece)?;
        self.shoot(Piece { reaches: true, budget: piece.budget + FIRST_BUDGET, ..piece.clone() })
    }

    /// The shot from rest, if that fits better. Where friction holds, a slow start that noise has
    /// suggested is a minimum of its own.
    pub fn rested(&self, shot: &Shot) -> Option<Shot> {
        let mut piece = self.problem.contacts.as_ref().map(|_| shot.piece.clone())?;
        let rates = &mut piece.start[self.problem.states() / 2..];
        (largest(rates.iter().copied()) < SLOW * self.problem.amplitude)
            .then(|| rates.fill(0.0))?;
        self.through(&[self.shoot(piece)?]).filter(|rested| rested.cost() < shot.cost())
    }

    fn is_lost(&self, shot: &Shot, parts: &[Shot]) -> bool {
        let (problem, rows) = (self.problem, shot.piece.rows(self.problem));
        let signal = problem.records[shot.piece.record].channels.iter().map(|channel| {
            let (weight, (_, count)) =
                (self.calibration.weights[channel.entry], shot.squares[channel.entry]);
            weight * weight * count as f64 * problem.variance(channel, rows)
        });
        // Parts with few samples meet them all, noise and all.
        let freedom: usize =
            parts.iter().map(|part| part.samples().saturating_sub(problem.states())).sum();
        let before = parts.iter().map(Shot::cost).sum::<f64>() * shot.samples() as f64
            / freedom.max(1) as f64;
        shot.cost() > 2.0 * before + LOST * signal.sum::<f64>()
    }
}

/// The most that a change of the first start grows on the way through these shots.
fn growth(parts: &[Shot], d: usize) -> f64 {
    let mut product = Matrix::identity(d, d);
    largest(parts.iter().map(|shot| {
        product = Matrix::from_fn(d, d, |i, j| shot.end[(i, j)]) * &product;
        product.amax()
    }))
}
