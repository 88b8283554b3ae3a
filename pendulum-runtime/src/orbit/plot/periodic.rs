//! One orbit, and Floquet maps.

use super::{phase_plane, stability, unit_circle};
use crate::continuation::plot::a_few;
use crate::model::Coordinate;
use crate::numerics::{Complex, Verdict};
use crate::orbit::cycle::Cycle;
use crate::orbit::{FloquetMap, Orbit};
use crate::plot::{Color, Figure, Marker, Series};
use crate::{Error, Real};

impl<R: Real, const N: usize> Orbit<R, N> {
    /// The coordinates over one period: all of them, or eight that are evenly spread.
    pub fn plot(&self) -> Figure {
        history(&self.cycle)
    }

    /// The phase portrait of one coordinate, dashed if the orbit is unstable.
    ///
    /// # Errors
    ///
    /// If the name is unknown.
    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        let (cycle, description) = (&self.cycle, self.cycle.description());
        let index = description.coordinate_index(coordinate)?;
        let (name, color) = stability(self.verdict());
        Ok(phase_plane(description, index).with(portrait(cycle, index).color(color).label(name)))
    }

    /// The multipliers, and the unit circle.
    pub fn plot_multipliers(&self) -> Figure {
        let values = self.multipliers().iter().map(|value| [value.re, value.im]);
        unit_circle().with(Series::marks(values, Marker::Circle).color(stability(self.verdict()).1))
    }
}

pub fn portrait(cycle: &Cycle, coordinate: usize) -> Series {
    let rate = coordinate + cycle.ranges.len();
    let line = Series::line(cycle.samples().iter().map(|(_, x)| [x[coordinate], x[rate]]));
    if cycle.floquet.verdict().is_unstable() { line.dashed() } else { line }
}

fn history(cycle: &Cycle) -> Figure {
    let (description, samples) = (cycle.description(), cycle.samples());
    let n = description.size();
    let axis = match n {
        1 => description.coordinate(0).labels()[0].clone(),
        _ if description.coordinates().all(Coordinate::is_angle) => "angle (rad)".into(),
        _ => "position (m), angle (rad)".into(),
    };
    a_few(n).fold(Figure::new().x_label("t (s)").y_label(axis), |figure, i| {
        let line = Series::line(samples.iter().map(|(t, x)| [*t, x[i]]));
        figure.with(if n > 1 { line.label(description.coordinate_names[i]) } else { line })
    })
}

impl FloquetMap {
    /// The stable regions, and the unstable ones by their largest multiplier μ. Those with no
    /// verdict are white.
    pub fn plot(&self) -> Figure {
        let mut categories = vec![
            stability(Verdict::Stable),
            stability(Verdict::Marginal),
            ("unstable, μ > 1".into(), Color::PURPLE),
            ("unstable, μ < −1".into(), Color::ORANGE),
            ("unstable, μ complex".into(), Color::RED),
        ];
        if self.verdicts().contains(&Some(Verdict::Undecided)) {
            categories.push(stability(Verdict::Undecided));
        }
        let category = |(verdict, multiplier): (&Option<Verdict>, &Complex)| {
            verdict.map(|verdict| match verdict {
                Verdict::Stable => 0,
                Verdict::Marginal => 1,
                Verdict::Undecided => 5,
                Verdict::Divergence => 2,
                Verdict::Flutter => 3 + usize::from(multiplier.im != 0.0),
            })
        };
        self.map.regions(self.verdicts().iter().zip(self.multipliers()).map(category), &categories)
    }

    /// `ln |μ| / T` for the largest multiplier, in colour.
    pub fn plot_growth_rates(&self) -> Figure {
        self.map.plot_growth_rates()
    }
}
