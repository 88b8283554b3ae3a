//! A picture of one or more panels.

use std::path::Path;

use super::chart::{self, Panel, View};
use super::render::{self, Scene};
use super::{HeatMap, Series, file};
use crate::Error;

/// A plot, or a grid of plots, to [`save`](Self::save) as SVG or PNG.
///
/// On a [`grid`](Self::grid), [`title`](Self::title) and [`size`](Self::size) apply to the whole,
/// and every other call to each panel. Mistakes are reported when the figure is saved.
#[derive(Clone, Debug)]
#[must_use = "a figure does nothing until it is saved"]
pub struct Figure {
    panels: Vec<Panel>,
    columns: usize,
    /// The title over a grid.
    heading: String,
    size: Option<[u32; 2]>,
}

impl Default for Figure {
    fn default() -> Self {
        Self::new()
    }
}

impl Figure {
    /// One empty panel.
    pub fn new() -> Self {
        Self { panels: vec![Panel::default()], columns: 1, heading: String::new(), size: None }
    }

    /// The panels of all the figures, in rows of `columns`. Their frames line up.
    pub fn grid(columns: usize, figures: impl IntoIterator<Item = Self>) -> Self {
        let panels: Vec<_> = figures.into_iter().flat_map(|figure| figure.panels).collect();
        if panels.is_empty() {
            return Self::new();
        }
        Self { columns: columns.min(panels.len()), panels, ..Self::new() }
    }

    pub(super) fn each(mut self, change: &dyn Fn(&mut Panel)) -> Self {
        self.panels.iter_mut().for_each(change);
        self
    }

    /// Adds a line, a cloud, marks or a reference line.
    pub fn with(mut self, series: Series) -> Self {
        let copies = std::iter::repeat_n(series, self.panels.len());
        self.panels.iter_mut().zip(copies).for_each(|(panel, copy)| panel.series.push(copy));
        self
    }

    /// Adds the series of another figure that has the same axes, such as cycles to the diagram of
    /// their equilibria. Its heat map, drawing, labels and ranges are left behind.
    pub fn overlay(self, other: Self) -> Self {
        other.panels.into_iter().flat_map(|panel| panel.series).fold(self, Self::with)
    }

    /// Puts a heat map behind the series, in place of any other. The axes fit it.
    pub fn heat_map(mut self, map: HeatMap) -> Self {
        let copies = std::iter::repeat_n(map, self.panels.len());
        self.panels.iter_mut().zip(copies).for_each(|(panel, copy)| panel.map = Some(copy));
        self
    }

    /// Sets the title.
    pub fn title(mut self, text: impl Into<String>) -> Self {
        match &mut self.panels[..] {
            [panel] => panel.title = text.into(),
            _ => self.heading = text.into(),
        }
        self
    }

    /// Labels the horizontal axis, as in `"t (s)"`.
    pub fn x_label(self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.each(&|panel| panel.axes[0].label.clone_from(&text))
    }

    /// Labels the vertical axis, as in `"θ̇ (rad/s)"`.
    pub fn y_label(self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.each(&|panel| panel.axes[1].label.clone_from(&text))
    }

    /// Sets the values at the left and the right edge. An infinite one is fitted to the data.
    pub fn x_range(self, from: f64, to: f64) -> Self {
        self.each(&|panel| panel.axes[0].range = [from, to])
    }

    /// Sets the values at the bottom and the top edge. An infinite one is fitted to the data.
    pub fn y_range(self, from: f64, to: f64) -> Self {
        self.each(&|panel| panel.axes[1].range = [from, to])
    }

    /// Makes the horizontal axis logarithmic.
    pub fn x_log(self) -> Self {
        self.each(&|panel| panel.axes[0].log = true)
    }

    /// Makes the vertical axis logarithmic.
    pub fn y_log(self) -> Self {
        self.each(&|panel| panel.axes[1].log = true)
    }

    /// Gives a unit the same length on both axes, so that circles are round.
    pub fn equal_aspect(self) -> Self {
        self.each(&|panel| panel.equal_aspect = true)
    }

    /// Leaves the force arrows out of a [drawn](super::Draw::draw) model.
    pub fn without_forces(self) -> Self {
        self.each(&|panel| panel.drawing = panel.drawing.as_ref().map(|all| all.without_forces()))
    }

    /// Sets the size in pixels, from 100 to 8000 each way. One plot is 640 × 420 by default.
    ///
    /// Text is 13 pixels high at any size. A PNG has two dots to the pixel, for print.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = Some([width, height]);
        self
    }

    /// Writes the figure as SVG or PNG, as the path's extension says.
    ///
    /// # Errors
    ///
    /// If the extension is neither, or the file cannot be written; the error holds the path.
    /// Also as for [`to_svg`](Self::to_svg).
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let svg = || self.to_svg().map(String::into_bytes);
        file::save(path.as_ref(), [("svg", &svg), ("png", &|| render::png(&self.page()?.0))])
    }

    /// The text of the SVG file, for a web page or a notebook.
    ///
    /// # Errors
    ///
    /// If a size, width or range makes no sense, or a heat map's cells do not fill its rows.
    pub fn to_svg(&self) -> Result<String, Error> {
        render::svg::document(&self.page()?.0, "")
    }

    /// The picture, and the map from the first panel's data onto it.
    pub(super) fn page(&self) -> Result<(Scene, View), Error> {
        chart::page(&self.panels, self.columns, &self.heading, self.size)
    }
}
