//! Beck's column as the number of links grows, and Pflüger's, which carries a mass at its end.
//!
//! The length, the mass and the bending stiffness are 1.

use examples::check;
use pendulum_runtime::Error;
use pendulum_runtime::plot::{Color, Figure, Marker, Series};
use pendulum_runtime::prelude::*;

macro_rules! column {
    ($name:ident, $n:tt) => {
        pendulum! {
            struct $name;
            const n = $n;
            params: { p: 0, end_mass: 0 };
            gravity: 0;
            zero: up;
            root: l1 { length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3), spring: 2*n };
            chain: [l[2..=n] { length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3), spring: n }];
            weight: { on: l[n], mass: end_mass };
            follower: { on: l[n], force: p };
        }
    };
}

column!(Links5, 5);
column!(Links10, 10);
column!(Links20, 20);
column!(Links40, 40);

/// The number of links, and the load at which they flutter.
fn onset<const N: usize>(column: &impl Model<N, Real = f64>) -> Result<(f64, f64), Error> {
    Ok((N as f64, column.continuation("p", 0.0, 25.0).run()?.bifurcations()[0].parameter))
}

/// The load at which the two lowest frequencies of the continuous column merge.
fn continuous_onset(end_mass: f64) -> f64 {
    // The frequency equation of w⁗ + p w″ = ω² w, clamped at one end.
    let determinant = |p: f64, omega: f64| {
        let root = omega.hypot(p / 2.0);
        let (a, b) = ((root - p / 2.0).sqrt(), (root + p / 2.0).sqrt());
        let beam = 2.0 * omega * (1.0 + a.cosh() * b.cos()) + p * a.sinh() * b.sin();
        let mass = 2.0 * root * end_mass * (a * a.cosh() * b.sin() - b * a.sinh() * b.cos());
        p * p + omega * (beam - mass)
    };
    let has_low_root = |p| (1..25_000).any(|step| determinant(p, f64::from(step) * 1e-3) < 0.0);
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if has_low_root(middle) { (middle, high) } else { (low, middle) }
    };
    (0..24).fold((10.0, 21.0), halve).0
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let loads = [
        onset(&Links5::default())?,
        onset(&Links10::default())?,
        onset(&Links20::default())?,
        onset(&Links40::default())?,
    ];
    let limit = continuous_onset(0.0);
    for (links, load) in loads {
        println!("Beck, {links:2} links: flutter at p = {load:.6} (continuous: {limit:.4})");
        // The error of the links is of second order.
        check("Beck's load", load, limit - 60.0 / links.powi(2), 5.0 / links.powi(2))?;
    }
    let errors = loads.map(|(links, load)| (links, limit - load));
    let convergence = Figure::new()
        .title("Beck's column")
        .x_label("links")
        .y_label("shortfall of the flutter load")
        .x_log()
        .y_log()
        .with(
            Series::line(errors.map(|(links, _)| (links, 60.0 / links.powi(2))))
                .dashed()
                .label("60 / links²"),
        )
        .with(Series::marks(errors, Marker::Circle));

    let column = Links20::default();
    let flutter = column.continuation("p", 0.0, 25.0).run()?.bifurcations()[0];
    let curve =
        column.bifurcation_curve(&flutter, ("end_mass", 0.0, 4.0), ("p", 10.0, 25.0)).run()?;
    let exact = [0.25, 0.5, 1.0, 2.0, 3.0].map(|mass| (mass, continuous_onset(mass)));
    for (end_mass, exact) in exact {
        let (_, load) = onset(&Links20 { p: 0.0, end_mass })?;
        println!(
            "Pflüger, end mass {end_mass:4}: p = {load:.4} with 20 links (continuous: {exact:.4})"
        );
        check("Pflüger's load", load, exact, 60.0 / 20.0_f64.powi(2))?;
    }
    let marks = Series::marks(exact, Marker::Ring).color(Color::BLUE).label("continuous column");
    let pflueger = curve.plot().title("Pflüger's column, 20 links").with(marks);
    let pflueger = pflueger.x_label("end mass").y_label("flutter load p");
    Figure::grid(2, [convergence, pflueger]).size(900, 400).save(examples::output("beck.png")?)?;

    let fluttering = Links20 { p: 22.0, end_mass: 0.0 }.linearize(0.0, &State::default());
    fluttering
        .plot_modes(4)?
        .title("Beck's column at p = 22")
        .save(examples::output("beck_modes.png")?)?;
    Ok(())
}
