//! The fitted motion over the records, with the residuals below.

use super::Fit;
use super::residuals::{Column, Trace};
use super::result::Findings;
use crate::plot::{Color, Figure, Series};

/// The most records that stand side by side.
const ACROSS: usize = 3;

impl<M> Fit<M> {
    /// For each record and each unit, the samples as dots under the fitted motion, and the residuals
    /// below them. Wrapped angles get their turns back, and time stamps count from the first.
    pub fn plot(&self) -> Figure {
        self.findings.plot()
    }
}

impl Findings {
    fn plot(&self) -> Figure {
        let n = self.description.size();
        let axis = |column: &Column| {
            let (coordinate, half) =
                (self.description.coordinate(column.entry % n), column.entry / n);
            [coordinate.quantities()[half], coordinate.units()[half]]
        };
        let mut axes = Vec::new();
        for own in self.traces.iter().flat_map(|trace| &trace.columns).map(axis) {
            if !axes.contains(&own) {
                axes.push(own);
            }
        }
        let (across, mut panels) = (self.traces.len().clamp(1, ACROSS), Vec::new());
        for first in (0..self.traces.len()).step_by(across) {
            for (place, &[quantity, unit]) in axes.iter().enumerate() {
                let pair = |index: usize| {
                    let Some(trace) = self.traces.get(index) else {
                        return [Figure::new(), Figure::new()];
                    };
                    let columns =
                        trace.columns.iter().filter(|column| axis(column) == [quantity, unit]);
                    let [mut motion, residuals] = self.panels(trace, columns);
                    if place == 0 && self.traces.len() > 1 {
                        motion = motion.title(format!("record {}", index + 1));
                    }
                    [
                        motion.y_label(format!("{quantity} ({unit})")),
                        residuals.y_label(format!("residual ({unit})")),
                    ]
                };
                let (motions, residuals): (Vec<_>, Vec<_>) =
                    (first..first + across).map(|index| pair(index).into()).unzip();
                panels.extend(motions.into_iter().chain(residuals));
            }
        }
        Figure::grid(across, panels).x_label("t (s)")
    }

    fn panels<'a>(&self, trace: &Trace, columns: impl Iterator<Item = &'a Column>) -> [Figure; 2] {
        let (mut motion, mut residuals) =
            (Figure::new(), Figure::new().with(Series::horizontal(0.0)));
        for column in columns {
            let index = column.entry % self.description.size();
            let (color, name) = (Color::nth(index), self.description.coordinate(index).owner());
            let times = || trace.stamps.iter().map(|t| t - trace.origin);
            let samples =
                column.fitted.iter().zip(&column.residuals).map(|(fit, residual)| fit + residual);
            let curve = trace.drawn.iter().copied().zip(column.curve.iter().copied());
            motion = motion
                .with(Series::points(times().zip(samples)).color(color.lighter(0.5)).width(4.0))
                .with(Series::line(curve).color(color).width(1.0).label(name));
            residuals = residuals
                .with(Series::points(times().zip(column.residuals.iter().copied())).color(color));
        }
        [motion, residuals]
    }
}
