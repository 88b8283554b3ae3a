//! Spectra, sections and orbit diagrams.

use core::f64::consts::TAU;

use super::phase_plane;
use crate::continuation::plot::widest;
use crate::orbit::section::SectionPoints;
use crate::orbit::{OrbitDiagram, Section, Spectrum};
use crate::plot::{Color, Figure, Series};
use crate::{Error, Real};

impl Spectrum {
    /// The estimate of each exponent as the run goes on.
    pub fn plot(&self) -> Figure {
        let axes = Figure::new().x_label("t (s)").y_label("Lyapunov exponent (1/s)");
        // The first estimates are over too short a time to mean much, and would set the scale.
        let history = &self.history[self.history.len() / 40..];
        let count = self.exponents().len();
        (0..count).fold(axes.with(Series::horizontal(0.0)), |figure, i| {
            let line = Series::line(history.iter().map(|(t, estimates)| [*t, estimates[i]]));
            figure.with(if count <= 8 { line.label(format!("λ{}", i + 1)) } else { line })
        })
    }
}

impl<R: Real, const N: usize> Section<R, N> {
    /// Like [`plot_phase`](Self::plot_phase), for the coordinate that spreads most.
    pub fn plot(&self) -> Figure {
        section(&self.points, self.points.widest())
    }

    /// The rate of one coordinate against its value, with a colour for each run.
    ///
    /// An angle is wrapped to ±π if whole turns make no difference to the model.
    ///
    /// # Errors
    ///
    /// If the name is unknown.
    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        Ok(section(&self.points, self.points.description.coordinate_index(coordinate)?))
    }
}

impl<R: Real, const N: usize> OrbitDiagram<R, N> {
    /// Like [`plot_coordinate`](Self::plot_coordinate), for the one that spreads most.
    pub fn plot(&self) -> Figure {
        diagram(&self.points, self.name, &self.values, self.points.widest())
    }

    /// One coordinate against the parameter.
    ///
    /// An angle is wrapped to ±π if whole turns make no difference to the model.
    ///
    /// # Errors
    ///
    /// If the name is unknown.
    pub fn plot_coordinate(&self, coordinate: &str) -> Result<Figure, Error> {
        let index = self.points.description.coordinate_index(coordinate)?;
        Ok(diagram(&self.points, self.name, &self.values, index))
    }

    /// The rate of one coordinate against the parameter.
    ///
    /// # Errors
    ///
    /// If the name is unknown.
    pub fn plot_rate(&self, coordinate: &str) -> Result<Figure, Error> {
        let index = self.points.description.coordinate_index(coordinate)?;
        Ok(diagram(&self.points, self.name, &self.values, self.points.description.size() + index))
    }
}

impl SectionPoints {
    /// One entry of a state, as it is drawn.
    fn shown(&self, x: &[f64], index: usize) -> f64 {
        let wraps = self.wraps.get(index) == Some(&true);
        if wraps { x[index] - TAU * (x[index] / TAU).round() } else { x[index] }
    }

    fn widest(&self) -> usize {
        widest(self.description.size(), |i| {
            self.iter().map(move |(_, _, x)| self.shown(x, i) / self.scales[i])
        })
    }

    /// The width of a dot, which is less the more there are.
    fn dot(&self) -> f64 {
        (14.0 / (self.iter().count() as f64).powf(0.25)).clamp(0.8, 4.0)
    }
}

fn section(points: &SectionPoints, coordinate: usize) -> Figure {
    let (rate, width) = (coordinate + points.wraps.len(), points.dot());
    let all: Vec<_> = points.iter().collect();
    let runs = all.chunk_by(|a, b| a.0 == b.0);
    runs.fold(phase_plane(points.description, coordinate), |figure, run| {
        let places = run.iter().map(|(_, _, x)| [points.shown(x, coordinate), x[rate]]);
        // The palette's last colour is too light for dots.
        figure.with(Series::points(places).width(width).color(Color::nth(run[0].0 % 7)))
    })
}

fn diagram(points: &SectionPoints, name: &str, values: &[f64], index: usize) -> Figure {
    let places = points.iter().map(|(run, _, x)| [values[run], points.shown(x, index)]);
    let dots = Series::points(places).width(points.dot()).color(Color::BLACK);
    let n = points.description.size();
    let label = &points.description.coordinate(index % n).labels()[index / n];
    Figure::new().x_label(name).y_label(label).with(dots)
}
