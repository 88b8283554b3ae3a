//! Curves of the bifurcations of orbits, to draw on their own or on a map.

use crate::Real;
use crate::continuation::plot::{mark, plane};
use crate::orbit::{Curve, Kind};
use crate::plot::{Color, Figure, Series};

impl<R: Real, const N: usize> Curve<R, N> {
    /// The curve in the plane of its parameters, with its Bautin points marked.
    pub fn plot(&self) -> Figure {
        self.plot_on(plane(self.ranges))
    }

    /// Adds the curve to a figure with the same axes, such as a map or another curve.
    pub fn plot_on(&self, figure: Figure) -> Figure {
        let points = &self.path.solutions;
        let (label, color) =
            match points.iter().map(|point| point.kind).find(|&kind| kind != Kind::Bautin) {
                Some(Kind::PeriodDoubling) => ("period doubling", Color::PURPLE),
                Some(Kind::Torus) => ("torus", Color::GREEN),
                Some(_) => ("fold of cycles", Color::BLUE),
                None => return figure,
            };
        let line = Series::line(points.iter().map(|point| point.place)).color(color).label(label);
        let ends = points.iter().filter(|point| point.kind == Kind::Bautin);
        let marks = ends.map(|point| mark(crate::continuation::Kind::Bautin, point.place));
        marks.fold(figure.with(line), Figure::with)
    }
}
