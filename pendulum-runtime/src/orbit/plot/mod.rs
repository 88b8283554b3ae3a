//! The figures of orbits, branches, maps, spectra and sections.

mod branch;
mod chaos;
mod curve;
mod periodic;

use crate::continuation::plot::color;
use crate::model::Description;
use crate::numerics::Verdict;
use crate::plot::{Color, Figure, Series};

fn phase_plane(description: &Description, coordinate: usize) -> Figure {
    let [x, y] = description.coordinate(coordinate).labels();
    Figure::new().x_label(x).y_label(y)
}

/// The complex plane with the unit circle.
fn unit_circle() -> Figure {
    let circle = (0..=180).map(|i| (2.0 * f64::from(i)).to_radians().sin_cos());
    let circle = Series::line(circle).color(Color::GREY).width(1.0);
    Figure::new().x_label("Re μ").y_label("Im μ").equal_aspect().with(circle)
}

fn stability(verdict: Verdict) -> (String, Color) {
    match verdict {
        Verdict::Stable | Verdict::Marginal | Verdict::Undecided => {
            (verdict.to_string(), color(verdict))
        }
        _ => ("unstable".into(), Color::RED),
    }
}
