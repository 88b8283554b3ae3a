//! Figures and films, which show themselves in a notebook.

use std::path::PathBuf;
use std::sync::Arc;

use pendulum_loaded::Run;
use pendulum_loaded::runtime::{self, plot};
use pyo3::prelude::*;

use crate::error::Fallible;
use crate::work::long;

/// A plot. Each method that changes it gives a new one.
#[pyclass(frozen, module = "pendulum_dynamics")]
pub struct Figure(pub plot::Figure);

/// Draws without the GIL, since some plots integrate.
pub fn figure(
    py: Python<'_>,
    draw: impl FnOnce() -> Result<plot::Figure, runtime::Error> + Send,
) -> Fallible<Figure> {
    long(py, || Ok(Figure(draw()?)))
}

#[pymethods]
impl Figure {
    /// With this title.
    fn title(&self, text: &str) -> Self {
        Self(self.0.clone().title(text))
    }

    /// With this label on the horizontal axis.
    fn x_label(&self, text: &str) -> Self {
        Self(self.0.clone().x_label(text))
    }

    /// With this label on the vertical axis.
    fn y_label(&self, text: &str) -> Self {
        Self(self.0.clone().y_label(text))
    }

    /// With these values at the left and the right edge. An infinite one is fitted to the data.
    fn x_range(&self, start: f64, end: f64) -> Self {
        Self(self.0.clone().x_range(start, end))
    }

    /// With these values at the bottom and the top edge.
    fn y_range(&self, start: f64, end: f64) -> Self {
        Self(self.0.clone().y_range(start, end))
    }

    /// With this size in pixels.
    fn size(&self, width: u32, height: u32) -> Self {
        Self(self.0.clone().size(width, height))
    }

    /// With the lines and marks of another figure that has the same axes, such as a curve on a map.
    fn overlay(&self, other: &Self) -> Self {
        Self(self.0.clone().overlay(other.0.clone()))
    }

    /// Writes SVG or PNG, as the path's ending says.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Fallible<()> {
        long(py, || Ok(self.0.save(path)?))
    }

    /// The text of the SVG file.
    fn to_svg(&self, py: Python<'_>) -> Fallible<String> {
        long(py, || Ok(self.0.to_svg()?))
    }

    fn _repr_svg_(&self, py: Python<'_>) -> Fallible<String> {
        self.to_svg(py)
    }
}

/// A film of a run. Made by `Trajectory.animate`.
#[pyclass(frozen, module = "pendulum_dynamics")]
pub struct Animation {
    pub run: Arc<Run>,
    pub title: Option<String>,
    pub frames: Option<usize>,
    pub duration: Option<f64>,
    pub trail: Option<f64>,
    pub size: Option<(u32, u32)>,
    pub forces: bool,
}

impl Animation {
    fn film(&self) -> plot::Animation<'_> {
        let &Self { frames, duration, trail, size, .. } = self;
        let title = self.title.as_deref();
        let film = with_options!(self.run.animate(), title, frames, duration, trail);
        let film = size.into_iter().fold(film, |film, (width, height)| film.size(width, height));
        if self.forces { film } else { film.without_forces() }
    }
}

#[pymethods]
impl Animation {
    /// Writes a GIF or one HTML file with a player, as the path's ending says.
    fn save(&self, py: Python<'_>, path: PathBuf) -> Fallible<()> {
        long(py, || Ok(self.film().save(path)?))
    }

    /// The text of the HTML file.
    fn to_html(&self, py: Python<'_>) -> Fallible<String> {
        long(py, || Ok(self.film().to_html()?))
    }

    /// A frame of its own keeps the player's names apart from those of other films.
    fn _repr_html_(&self, py: Python<'_>) -> Fallible<String> {
        let page: String =
            py.import("html")?.call_method1("escape", (self.to_html(py)?,))?.extract()?;
        let height = self.size.map_or(480, |size| size.1) + 90;
        Ok(format!(
            "<iframe srcdoc=\"{page}\" width=\"100%\" height=\"{height}\" style=\"border: 0\"></iframe>"
        ))
    }
}
