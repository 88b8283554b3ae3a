//! The search: pieces that grow in stages, until each record is one.
//!
//! It is multiple shooting. In Bock's form the pieces stay, and constraints close their
//! defects. Here a defect is only one more residual, and the pieces are joined stage by
//! stage. The last stage then has no defects, so its cost is that of the records alone.

use super::calibration::{Calibration, Noise, Stage};
use super::descent::{FIRST_DAMPING, PARTS, shoot};
use super::joining::{JOINED, Joiner, cut, groups};
use super::problem::Problem;
use super::result::Findings;
use super::shot::{Piece, Shot};
use crate::numerics::largest;
use crate::progress::Progress;
use crate::{Error, threads};

/// The duration of the first pieces in time scales: a quarter of a swing, and others if that fails.
const FIRST_PIECES: [f64; 3] = [1.5, 0.5, 4.0];
/// An attempt that crawls leaves the others their share of the steps, once it has had so many.
const LEAST_STEPS: usize = 100;
/// Pieces that stay apart must meet to within this share of the motion.
const MEETING: f64 = 0.25;
/// A defect weighs as much as this share of the samples in one channel of a first piece.
const TIE: f64 = 0.1;
/// The pieces in the window that carries a guess along a record.
const WINDOW: usize = 4;
/// The most times that the last stage is solved with new weights.
const ROUNDS: usize = 10;

#[derive(Clone, Copy)]
pub struct Limits {
    pub iterations: usize,
    pub longest_piece: f64,
}

pub struct Search<'a> {
    pub problem: &'a Problem,
    pub values: Vec<f64>,
    pub calibration: Calibration,
    pub shots: Vec<Shot>,
    /// The steps that were tried.
    pub iterations: usize,
    /// What one more step might gain.
    pub leftover: f64,
    pub limits: Limits,
    /// The weight of a defect, which is 0 in the last stage.
    pub tie: f64,
    /// A longer time without samples is a gap.
    pause: f64,
    pub damping: f64,
    /// Whether only the starts may move.
    pub is_frozen: bool,
    pub progress: Progress,
}

impl<'a> Search<'a> {
    /// The best fit, and why it will not do. It fails outright if the first motion does.
    pub fn solve(problem: &'a Problem, limits: Limits) -> Result<(Findings, Option<Error>), Error> {
        let attempt = |number: usize, values: Vec<f64>, iterations: usize| {
            let duration = FIRST_PIECES[number % FIRST_PIECES.len()] * problem.time_scale;
            let most = iterations + LEAST_STEPS.max(limits.iterations / FIRST_PIECES.len());
            let limits = Limits { iterations: limits.iterations.min(most), ..limits };
            let mut search = Self::new(problem, limits, duration, values)?;
            search.iterations = iterations;
            let outcome =
                search.run(number.is_multiple_of(2)).and_then(|()| search.require_continuity());
            Findings::new(&search, outcome.err())
        };
        let mut best = attempt(0, problem.first_values(), 0)?;
        let mut iterations = best.0.iterations;
        // What is not measured is guessed better with better parameters, so it gets a second round.
        let rounds = 1 + usize::from(problem.has_hidden_coordinates());
        for number in 1..rounds * FIRST_PIECES.len() {
            if best.1.is_none() && !best.0.is_doubtful || iterations >= limits.iterations {
                break;
            }
            let is_again = number >= FIRST_PIECES.len();
            let values = if is_again { best.0.values.clone() } else { problem.first_values() };
            let Ok(next) = attempt(number, values, iterations) else { continue };
            iterations = next.0.iterations;
            let rank = |one: &(Findings, Option<Error>)| (one.1.is_some(), one.0.rms);
            if rank(&next) < rank(&best) {
                best = next;
            }
        }
        best.0.iterations = iterations;
        if let Some(Error::NoConvergence { iterations: count, .. }) = &mut best.1 {
            *count = iterations;
        }
        Ok(best)
    }

    fn new(
        problem: &'a Problem,
        limits: Limits,
        duration: f64,
        values: Vec<f64>,
    ) -> Result<Self, Error> {
        let pieces = cut(problem, duration, limits.longest_piece);
        let calibration = Calibration::new(problem, &pieces.iter().collect::<Vec<_>>(), &values);
        let rows: usize = pieces.iter().map(|piece| piece.span.len()).sum();
        let tie = (TIE * rows as f64 / pieces.len() as f64).sqrt();
        let gaps = pieces.iter().filter(|piece| piece.reaches).map(|piece| piece.gap(problem));
        let pause = gaps.fold(duration, f64::max);
        let stages = 2 + pieces.len().div_ceil(problem.records.len()).ilog(JOINED) as usize;
        let progress = Progress::new("fit", stages * PARTS);
        let shots = shoot(problem, pieces, &values, &calibration)?;
        let (iterations, leftover, damping) = (0, f64::INFINITY, FIRST_DAMPING);
        Ok(Self {
            problem,
            values,
            calibration,
            shots,
            iterations,
            leftover,
            limits,
            tie,
            pause,
            damping,
            is_frozen: false,
            progress,
        })
    }

    fn run(&mut self, sweeps: bool) -> Result<(), Error> {
        let times = self.shots.iter().map(|shot| shot.piece.times(self.problem));
        let covered: f64 = times.map(|(first, last, _)| (last - first).max(self.pause)).sum();
        // A coordinate that is not measured has no guess worth bending the parameters to.
        if self.problem.has_hidden_coordinates() {
            self.is_frozen = true;
            if sweeps {
                self.sweep();
            }
            self.descend()?;
            self.is_frozen = false;
        }
        let (mut reach, mut is_new) = (self.pause, true);
        while self.shots.len() > self.problem.records.len() && (is_new || reach < covered) {
            if is_new {
                self.descend()?;
                self.recalibrate(Stage::Rough)?;
            }
            reach *= JOINED as f64;
            is_new = self.join(reach.min(covered));
        }
        (self.tie, self.damping) = (0.0, 0.0);
        // The weights follow the residuals, and the residuals the weights.
        for stage in [Stage::Shared, Stage::Weighed] {
            for round in 0..ROUNDS {
                if !self.recalibrate(stage)? && (round > 0 || stage == Stage::Weighed) {
                    break;
                }
                self.descend()?;
            }
        }
        Ok(())
    }

    /// Fits a window of pieces that moves along the records. Each new one takes what is not measured
    /// from the end of the last, as in a filter.
    fn sweep(&mut self) {
        let (problem, iterations, n) = (self.problem, self.iterations, self.problem.states() / 2);
        let (mut done, tolerance) = (Vec::new(), self.calibration.tolerance);
        for shot in core::mem::take(&mut self.shots) {
            let mut piece = shot.piece.clone();
            if let Some(last) = self.shots.last().filter(|last| self.is_tied(&last.piece)) {
                let channels = &problem.records[piece.record].channels;
                for i in
                    (0..2 * n).filter(|i| channels.iter().all(|channel| channel.entry != i % n))
                {
                    piece.start[i] = last.end[(i, last.end.ncols() - 1)];
                }
            }
            self.shots
                .push(Shot::new(problem, piece, &self.values, &self.calibration).unwrap_or(shot));
            if self.shots.len() > WINDOW {
                done.push(self.shots.remove(0));
            }
            // These steps are only a better guess, and count against no limit.
            (self.damping, self.iterations) = (FIRST_DAMPING, 0);
            self.descend().ok();
            self.calibration.tolerance = tolerance;
        }
        done.append(&mut self.shots);
        (self.shots, self.iterations) = (done, iterations);
    }

    /// Fails if pieces that have stayed apart by themselves are no parts of one motion.
    fn require_continuity(&self) -> Result<(), Error> {
        let problem = self.problem;
        for pair in self.shots.windows(2).filter(|_| self.limits.longest_piece.is_infinite()) {
            let (record, row) = (pair[1].piece.record, pair[1].piece.rows(problem)[0]);
            // An impact may fall on either side of the meeting.
            let entries = problem.states() / if problem.contacts.is_some() { 2 } else { 1 };
            let defects = (0..entries).map(|i| pair[0].defect(problem, &pair[1], i));
            if self.is_tied(&pair[0].piece) && largest(defects) > MEETING * problem.amplitude {
                return Err(Error::BrokenFit {
                    record: record + 1,
                    t: problem.records[record].stamps[row],
                });
            }
        }
        Ok(())
    }

    pub fn is_tied(&self, piece: &Piece) -> bool {
        piece.reaches && piece.gap(self.problem) <= self.pause
    }

    pub fn noise(&self) -> Noise {
        Noise::of(self.problem, &self.shots)
    }

    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.shots.iter().map(|shot| shot.piece_for(self.calibration.tolerance))
    }

    /// Returns whether anything has changed.
    fn recalibrate(&mut self, stage: Stage) -> Result<bool, Error> {
        let revised = self.calibration.revised(self.problem, &self.shots, &self.values, stage);
        let Some(calibration) = revised else { return Ok(false) };
        self.calibration = calibration;
        self.shoot_again().map(|()| true)
    }

    /// Joins pieces, over gaps of up to `reach` too. Returns whether there are fewer.
    fn join(&mut self, reach: f64) -> bool {
        let Self { problem, values, calibration, .. } = &*self;
        let joiner = Joiner {
            problem,
            values,
            calibration,
            ridge: self.noise().total().sqrt(),
            pause: self.pause,
        };
        let prepared = |shot: &Shot| {
            let shot = joiner.rested(shot).unwrap_or_else(|| shot.clone());
            joiner.bridged(&shot, reach.min(self.limits.longest_piece)).unwrap_or(shot)
        };
        let shots = threads::map(problem.threads, self.shots.iter(), &prepared);
        let groups = groups(problem, &shots, self.limits.longest_piece).into_iter();
        self.shots = threads::map(problem.threads, groups, &|parts| joiner.join(parts)).concat();
        self.shots.len() < shots.len()
    }
}
