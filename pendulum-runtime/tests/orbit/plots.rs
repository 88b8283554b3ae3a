//! Each figure shows its closed form in the right place and style.

use std::f64::consts::TAU;

use pendulum_runtime::plot::Color;
use pendulum_runtime::prelude::*;

use crate::drawn::Drawn::{Dashed, Dot, Region, Solid};
use crate::drawn::{assert_drawn, assert_labelled};
use crate::models::{Circles, Kapitza, Simple};

/// Its circles have the squared radii `s` with `p = s² − s`, which fold at `s = ½`.
fn circles() -> Circles {
    Circles { p: -0.16, a: 1.0, quartic: 1.0, ..Circles::default() }
}

#[test]
fn an_orbit_is_drawn_as_its_circle() {
    let (stable, unstable) = (circles().circle(0.8), circles().circle(0.2));
    let on_circle = |s: f64| [0.6 * s.sqrt(), 0.8 * s.sqrt()];
    assert_drawn(&stable.plot_phase("x").unwrap(), Solid(Color::BLUE), on_circle(0.8));
    assert_drawn(&unstable.plot_phase("x").unwrap(), Dashed(Color::RED), on_circle(0.2));
    assert_labelled(&stable.plot_phase("x").unwrap(), &["rate of x (rad/s)", "stable"]);
    assert!(stable.plot_phase("z").is_err());

    assert_drawn(&stable.plot(), Solid(Color::BLUE), [TAU / 2.0, -f64::sqrt(0.8)]);
    assert_labelled(&stable.plot(), &["t (s)", "angle (rad)"]);
    let multiplier = f64::exp(TAU * 0.8 * (1.0 - 1.6));
    assert_drawn(&stable.plot_multipliers(), Dot(Color::BLUE), [multiplier, 0.0]);
    assert_labelled(&stable.plot_multipliers(), &["Re μ"]);
}

#[test]
fn a_branch_shows_its_fold_and_the_stability_on_each_side() {
    let branch = circles().circle(0.8).continuation("p", -0.3, -0.1).run().unwrap();
    let figure = branch.plot();
    assert_drawn(&figure, Solid(Color::BLUE), [-0.21, f64::sqrt(0.7)]);
    assert_drawn(&figure, Dot(Color::BLACK), [-0.25, f64::sqrt(0.5)]);
    assert_drawn(&figure, Dashed(Color::RED), [-0.21, f64::sqrt(0.3)]);
    assert_labelled(&figure, &["largest x (rad)", "stable", "unstable", "fold"]);
    assert_drawn(&branch.plot_period().y_range(6.0, 7.0), Dot(Color::BLACK), [-0.25, TAU]);
    let backbone = branch.plot_backbone("x").unwrap().y_range(6.0, 7.0);
    assert_drawn(&backbone, Dot(Color::BLACK), [f64::sqrt(0.5), TAU]);
    assert_labelled(&backbone, &["amplitude of x (rad)", "period (s)"]);
    assert_drawn(&branch.plot_multipliers(), Dot(Color::BLACK), [1.0, 0.0]);
    // The last orbit has the greatest parameter. Lines leave out the palest end of the ramp.
    let radius = f64::sqrt(0.5 + f64::sqrt(0.15));
    assert_drawn(&branch.plot_phase("x").unwrap(), Solid(Color::ramp(0.92)), [0.0, radius]);
}

#[test]
fn a_floquet_map_shows_where_shaking_holds_the_pendulum_up() {
    let map = Kapitza::default().floquet_map(("omega", 50.0, 150.0), ("amplitude", 0.0, 0.1));
    let map = map.samples(3).run().unwrap();
    // By averaging, it stands where omega · amplitude > 4.43.
    assert_drawn(&map.plot(), Region(Color::GREEN.lighter(0.55)), [100.0, 0.05]);
    assert_drawn(&map.plot(), Region(Color::PURPLE.lighter(0.55)), [50.0, 0.05]);
    assert_labelled(&map.plot(), &["omega", "marginal", "unstable, μ &gt; 1"]);
    assert_drawn(&map.plot_growth_rates(), Region(Color::ramp(0.0)), [100.0, 0.05]);
}

#[test]
fn spectra_and_sections_show_their_values() {
    // At rest λ² + 2.5 λ + 1 = 0.
    let creeping = Simple { b: 2.5, ..Simple::default() }.lyapunov(State::default(), 0.0, 100.0);
    let figure = creeping.run().unwrap().plot();
    assert_drawn(&figure, Solid(Color::nth(0)), [80.0, -0.5]);
    assert_drawn(&figure, Solid(Color::nth(1)), [80.0, -2.0]);
    assert_labelled(&figure, &["λ1", "λ2"]);

    // Without gravity the link turns steadily. It is drawn wrapped: 6 rad as 6 − 2π.
    let (model, start) = (Simple { g: 0.0, ..Simple::default() }, State::new([0.0], [3.0]));
    let section = model.poincare_section(start, 0.0, 5.0).every(1.0).run().unwrap().plot();
    assert_drawn(&section, Dot(Color::nth(0)), [6.0 - TAU, 3.0]);
    assert_labelled(&section, &["rate of l1 (rad/s)"]);
    let sweep = model.orbit_diagram("m1", 1.0, 2.0).start(start).every(1.0).transient(0.0);
    let diagram = sweep.duration(5.0).samples(2).run().unwrap();
    assert_drawn(&diagram.plot(), Dot(Color::BLACK), [2.0, 6.0 - TAU]);
    assert_drawn(&diagram.plot_rate("l1").unwrap(), Dot(Color::BLACK), [2.0, 3.0]);
    assert_labelled(&diagram.plot(), &["m1", "l1 (rad)"]);
}

#[test]
fn the_empty_results_of_failed_work_can_be_drawn() {
    let (model, start) = (Simple::default(), State::default());
    let branch = circles().circle(0.8).continuation("q", 0.0, 1.0).run().unwrap_err().partial;
    let spectrum = model.lyapunov(start, 0.0, 0.0).run().unwrap_err().partial;
    let section = model.poincare_section(start, 0.0, 1.0).run().unwrap_err().partial;
    for figure in [branch.plot(), branch.plot_multipliers(), spectrum.plot(), section.plot()] {
        assert!(figure.to_svg().is_ok());
    }
}

#[test]
fn a_fold_of_cycles_is_drawn_on_a_stability_map() {
    let (a, p) = (("a", -1.0, 1.5), ("p", -1.0, 1.0));
    let curve = crate::curves::fold().curve(a, p).run().unwrap();
    let figure = curve.plot_on(circles().stability_map(a, p).samples(11).run().unwrap().plot());
    assert_drawn(&figure, Solid(Color::BLUE), [1.0, -0.25]);
    assert_drawn(&figure, Dot(Color::BLACK), [0.0, 0.0]);
    assert_labelled(&figure, &["fold of cycles", "Bautin point"]);
    assert_labelled(&curve.plot(), &["a", "p"]);
}
