//! Hands the motion to a closure as it is computed.

use alloc::vec::Vec;

use super::Integration;
use super::driver::{Ending, Plan, Sink, StepReport};
use crate::ode::{DenseStep, Grid};
use crate::{Error, Real};

const BUDGET: usize = 100_000_000;

/// Is shown a time, the state, and the event that fires there.
pub type Observer<'a, R> = &'a mut dyn FnMut(R, &[R], Option<usize>);

impl<R: Real> Plan<'_, R> {
    /// Runs in constant memory, and shows each event, and each step or else each `interval`.
    pub fn stream(
        self,
        source: &mut dyn Integration<R>,
        interval: Option<R>,
        observer: Observer<'_, R>,
    ) -> Ending<R> {
        let (to, y) = (self.to, source.last_step().end.to_vec());
        source.settings().max_steps.get_or_insert(BUDGET);
        self.run(source, &mut Stream { observer, y, to, interval, samples: None, reported: to })
    }
}

struct Stream<'a, R> {
    observer: Observer<'a, R>,
    /// Room for a state.
    y: Vec<R>,
    to: R,
    interval: Option<R>,
    /// The grid and its next time, unless each step is wanted.
    samples: Option<(Grid<R>, R)>,
    /// The time of the last sample.
    reported: R,
}

impl<R: Real> Stream<'_, R> {
    /// The next sample, if it is at `t` or before.
    fn due(&self, t: R) -> Option<R> {
        let (grid, next) = self.samples.filter(|_| self.reported != self.to)?;
        (if grid.interval() > R::ZERO { next <= t } else { next >= t }).then_some(next)
    }

    fn sample_until(&mut self, t: R, step: DenseStep<'_, R>) {
        while let Some(t) = self.due(t) {
            step.at(t, &mut self.y);
            (self.observer)(t, &self.y, None);
            self.reported = t;
            if let Some((grid, next)) = &mut self.samples {
                *next = grid.advance();
            }
        }
    }
}

impl<R: Real> Sink<R> for Stream<'_, R> {
    fn start(&mut self, t: R, y: &[R]) -> Result<(), Error> {
        if let Some(interval) = self.interval {
            let mut grid = Grid::checked("the sample interval", t, self.to, interval)?;
            let next = grid.advance();
            self.samples = Some((grid, next));
        }
        (self.observer)(t, y, None);
        self.reported = t;
        Ok(())
    }

    fn needs_polynomial(&self, to: R, _: bool) -> bool {
        self.due(to).is_some()
    }

    fn step(&mut self, report: &StepReport<'_, R>) -> Result<(), Error> {
        let &StepReport { step, jump, crossings, stops, end: (t, y), .. } = report;
        for crossing in crossings {
            self.sample_until(crossing.t, step);
            step.at_share(crossing.share, &mut self.y);
            (self.observer)(crossing.t, &self.y, Some(crossing.event));
        }
        self.sample_until(t, step);
        if (self.samples.is_none() || stops) && (self.reported != t || jump.is_some()) {
            (self.observer)(t, y, None);
            self.reported = t;
        }
        Ok(())
    }
}
