//! Mode shapes and Bode plots.

use core::f64::consts::FRAC_PI_4;

use super::{FrequencyResponse, Linearization, Mode};
use crate::Error;
use crate::continuation::plot::a_few;
use crate::model::{Pose, along, at_rest};
use crate::numerics::{Complex, largest};
use crate::plot::{Color, Figure, Series};
use crate::settings::require_count;

/// The largest displacement in a drawing of a mode, in radians.
const SWING: f64 = 0.45;

impl Linearization {
    /// Draws the links in each of the first `count` [modes](Self::modes), over the state in grey.
    ///
    /// Paler lines are later phases of the swing. They differ in shape if the mode travels.
    ///
    /// # Errors
    ///
    /// If `count` is 0, or the model has no answer at the state.
    pub fn plot_modes(&self, count: usize) -> Result<Figure, Error> {
        require_count("the number of modes", count, 1.., "at least 1")?;
        let panels: Vec<_> =
            self.modes()?.iter().take(count).map(|mode| self.panel(mode)).collect();
        let columns = panels.len().clamp(1, 4);
        let pixels =
            |count: usize, each: u32| u32::try_from(count).map_or(8000, |n| (n * each).min(8000));
        let (width, height) =
            (pixels(columns, 240).max(360), pixels(panels.len().div_ceil(columns).max(1), 340));
        Ok(Figure::grid(columns, panels).equal_aspect().size(width, height))
    }

    fn panel(&self, mode: &Mode) -> Figure {
        let Complex { re, im } = mode.eigenvalue;
        let title = match (re == 0.0, im == 0.0) {
            (true, _) => format!("ω = {im:.4} rad/s"),
            (false, true) => format!("λ = {re:.4}"),
            (false, false) => format!("λ = {re:.3} ± {im:.3}i"),
        };
        let title = title.replace('-', "−");
        let rest = Series::line(self.outline(mode, Complex::ZERO)).color(Color::GREY).dashed();
        let mut figure = Figure::new().title(title).x_label("x (m)").y_label("y (m)").with(rest);
        for step in (0..=if im == 0.0 { 0 } else { 4 }).rev() {
            let outline =
                self.outline(mode, Complex::from_polar(SWING, FRAC_PI_4 * f64::from(step)));
            if step == 0 {
                figure = figure.with(Series::line(outline.clone()).color(Color::BLUE).width(2.2));
                figure = figure.with(Series::points(outline).color(Color::BLUE).width(5.0));
            } else {
                figure = figure.with(Series::line(outline).color(Color::BLUE.lighter(0.7)));
            }
        }
        figure
    }

    /// Each link from hinge to tip, with a break after it.
    fn outline(&self, mode: &Mode, amplitude: Complex) -> Vec<[f64; 2]> {
        let scales = self.system.natural_scales();
        let amplitude =
            amplitude / largest(mode.shape.iter().zip(&scales).map(|(x, scale)| x.norm() / scale));
        let moved = |(q, shape): (&f64, &Complex)| q + (shape * amplitude).re;
        let q: Vec<_> = self.motion.iter().zip(&mode.shape).map(moved).collect();
        let values = self.system.pose.call(along(&self.system.parameters, self.t, &at_rest(&q)));
        let pose = Pose::new(&values, self.system.description);
        let links = pose.hinges.iter().zip(pose.tips);
        links.flat_map(|(&hinge, &tip)| [hinge, tip, [f64::NAN; 2]]).collect()
    }
}

impl FrequencyResponse {
    /// The Bode plot: gain in decibels and phase in degrees, against frequency.
    ///
    /// It shows up to eight coordinates, evenly chosen from the first to the last.
    pub fn plot(&self) -> Figure {
        self.bode(a_few(self.description.size()).collect())
    }

    /// The Bode plot of the named coordinates.
    ///
    /// # Errors
    ///
    /// If a name is unknown.
    pub fn plot_coordinates(&self, coordinates: &[&str]) -> Result<Figure, Error> {
        let indices = coordinates.iter().map(|name| self.description.coordinate_index(name));
        Ok(self.bode(indices.collect::<Result<_, _>>()?))
    }

    fn bode(&self, indices: Vec<usize>) -> Figure {
        let mut gain = Figure::new().y_label("gain (dB)");
        let mut phase = Figure::new().y_label("phase (°)").x_label("ω (rad/s)");
        for i in indices {
            let frequencies = || self.frequencies().iter().copied();
            let decibels = self.values_of(i).map(|value| 20.0 * value.norm().log10());
            let degrees = self.phases[i].iter().copied().map(f64::to_degrees);
            let name = self.description.coordinate_names[i];
            gain = gain.with(Series::line(frequencies().zip(decibels)).label(name));
            phase = phase.with(Series::line(frequencies().zip(degrees)));
        }
        Figure::grid(1, [gain, phase]).x_log()
    }
}
