//! Bifurcation diagrams of orbits.

use super::periodic::portrait;
use super::{phase_plane, stability, unit_circle};
use crate::continuation::plot::{Drawn, coordinate_index, diagram, labelled_mark, widest};
use crate::continuation::{self, Solution};
use crate::numerics::Verdict;
use crate::orbit::branch::solution::OrbitPoint;
use crate::orbit::{Branch, Diagram, Kind};
use crate::plot::{Color, Figure, Marker, Series};
use crate::{Error, Real};

type Path = continuation::Path<OrbitPoint>;

macro_rules! diagrams {
    ($($result:ident)*) => {$(
        impl<R: Real, const N: usize> $result<R, N> {
            /// The greatest value of the coordinate that swings most, against the parameter,
            /// dashed where unstable.
            pub fn plot(&self) -> Figure {
                maxima(&self.paths(), None)
            }

            /// Like [`plot`](Self::plot), for one coordinate.
            ///
            /// # Errors
            ///
            /// If the name is unknown.
            pub fn plot_coordinate(&self, coordinate: &str) -> Result<Figure, Error> {
                Ok(maxima(&self.paths(), coordinate_index(&self.paths(), coordinate)?))
            }

            /// The period against the parameter.
            pub fn plot_period(&self) -> Figure {
                let place = |point: &OrbitPoint| [point.parameter(), point.cycle.period];
                diagram(&self.paths(), &place).y_label("period (s)")
            }

            /// The period against the amplitude of one coordinate.
            ///
            /// # Errors
            ///
            /// If the name is unknown.
            pub fn plot_backbone(&self, coordinate: &str) -> Result<Figure, Error> {
                backbone(&self.paths(), coordinate)
            }
        }
    )*};
}

diagrams!(Branch Diagram);

impl<R: Real, const N: usize> Branch<R, N> {
    /// The phase portraits of a dozen orbits along the branch, coloured by the parameter.
    ///
    /// # Errors
    ///
    /// If the name is unknown.
    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        portraits(&self.path, coordinate)
    }

    /// The multipliers of magnitude below 2, coloured by the parameter, and the unit circle.
    pub fn plot_multipliers(&self) -> Figure {
        multipliers(&self.path)
    }
}

impl Drawn for OrbitPoint {
    fn style(verdict: Verdict) -> (String, Color) {
        stability(verdict)
    }

    fn marks(&self, place: [f64; 2]) -> Vec<Series> {
        let marker = |kind| match kind {
            Kind::Fold | Kind::Bautin => Marker::Circle,
            Kind::BranchPoint => Marker::Ring,
            Kind::PeriodDoubling => Marker::Triangle,
            Kind::Torus => Marker::Diamond,
        };
        let mark = |&(kind, _): &(Kind, _)| labelled_mark(marker(kind), kind.to_string(), place);
        self.bifurcation.iter().map(mark).collect()
    }
}

fn maxima(paths: &[&Path], coordinate: Option<usize>) -> Figure {
    let Some(Path { description, .. }) = paths.first() else { return Figure::new() };
    let points = || paths.iter().flat_map(|path| &path.solutions);
    let swings = |i| points().map(move |point| point.cycle.swing(i)).chain([0.0]);
    let i = coordinate.unwrap_or_else(|| widest(description.size(), swings));
    diagram(paths, &|point| [point.parameter(), point.cycle.ranges[i][1]])
        .y_label(format!("largest {}", description.coordinate(i).labels()[0]))
}

fn backbone(paths: &[&Path], coordinate: &str) -> Result<Figure, Error> {
    let Some(i) = coordinate_index(paths, coordinate)? else { return Ok(Figure::new()) };
    let figure = diagram(paths, &|point| [point.cycle.amplitude(i), point.cycle.period]);
    let label = format!("amplitude of {}", paths[0].description.coordinate(i).labels()[0]);
    Ok(figure.x_label(label).y_label("period (s)"))
}

fn portraits(path: &Path, coordinate: &str) -> Result<Figure, Error> {
    let i = path.description.coordinate_index(coordinate)?;
    let shown = path.solutions.iter().rev().step_by(path.solutions.len().div_ceil(12).max(1));
    Ok(shown.fold(phase_plane(path.description, i), |figure, point| {
        let shades = core::iter::repeat(point.parameter());
        figure.with(portrait(&point.cycle, i).color_by(path.range.name, shades))
    }))
}

fn multipliers(path: &Path) -> Figure {
    let drawn = path.solutions.iter().flat_map(|point| {
        let values = point.spectrum().iter().filter(|value| value.norm() < 2.0);
        values.map(|value| ([value.re, value.im], point.parameter()))
    });
    let (places, parameters): (Vec<_>, Vec<_>) = drawn.unzip();
    let dots = Series::points(places).width(3.5).color_by(path.range.name, parameters);
    let marks =
        |point: &OrbitPoint| Some(point.marks([point.bifurcation?.1.re, point.bifurcation?.1.im]));
    path.solutions.iter().filter_map(marks).flatten().fold(unit_circle().with(dots), Figure::with)
}
