//! Each figure shows its closed form in the right place and style.

use pendulum_runtime::plot::Color;
use pendulum_runtime::prelude::*;

use crate::drawn::Drawn::{Dashed, Dot, Region, Solid};
use crate::drawn::{assert_drawn, assert_labelled};
use crate::models::*;

#[test]
fn a_diagram_shows_the_pitchfork_and_the_stability_of_each_branch() {
    let strut = Strut { b: 0.1, ..Strut::default() };
    let figure = strut.continuation("p", 0.0, 2.0).switch_branches().run().unwrap().plot();
    assert_drawn(&figure, Solid(Color::BLUE), [0.5, 0.0]);
    assert_drawn(&figure, Dot(Color::BLACK), [1.0, 0.0]);
    assert_drawn(&figure, Dashed(Color::PURPLE), [1.5, 0.0]);
    for angle in [-1.5, 0.7] {
        assert_drawn(&figure, Solid(Color::BLUE), [angle / f64::sin(angle), angle]);
    }
    assert_labelled(&figure, &["p", "rod (rad)", "stable", "divergence", "pitchfork"]);
}

#[test]
fn the_plots_of_a_branch_mark_its_hopf_point() {
    let (load, frequency) = (41.0 / 28.0 + 0.005, f64::sqrt(2.0 / 7.0));
    let model = Ziegler { b: 0.1, ..Ziegler::default() };
    let branch = model.continuation("p", 0.0, 4.0).run().unwrap();
    assert_drawn(&branch.plot_coordinate("l1").unwrap(), Dashed(Color::ORANGE), [2.0, 0.0]);
    assert_drawn(&branch.plot_root_locus(), Dot(Color::BLACK), [0.0, frequency]);
    assert_drawn(&branch.plot_eigenvalues(), Dot(Color::BLACK), [load, frequency]);
    assert_drawn(&branch.plot_eigenvalues(), Dot(Color::BLACK), [load, 0.0]);
    assert_labelled(&branch.plot_root_locus(), &["Re λ (1/s)", "Hopf"]);
    assert_labelled(&branch.plot_eigenvalues(), &["Im λ (rad/s)", "growing", "not growing"]);

    let (x, y) = (("p", 0.0, 4.0), ("k", 0.0, 1.0));
    let map = model.stability_map(x, y).samples(9).run().unwrap();
    let curve = model.bifurcation_curve(&branch.bifurcations()[0], x, y).run().unwrap();
    let figure = curve.plot_on(map.plot());
    for (at, color) in
        [([0.5, 0.75], Color::BLUE), ([2.0, 0.875], Color::ORANGE), ([1.5, 0.125], Color::PURPLE)]
    {
        assert_drawn(&figure, Region(color.lighter(0.55)), at);
    }
    assert_drawn(&figure, Solid(Color::RED), [load, 1.0]);
    assert_drawn(&figure, Dot(Color::BLACK), [1.5, 5.0 / 9.0]);
    assert_labelled(&figure, &["divergence", "Hopf curve", "flutter meets divergence"]);
}

#[test]
fn a_map_of_growth_rates_runs_from_the_least_to_the_greatest() {
    // λ = √(p − c), which is 0 where the strut stands.
    let map = Strut::default().stability_map(("p", 0.0, 2.0), ("c", 1.0, 3.0)).samples(3);
    let figure = map.run().unwrap().plot_growth_rates();
    assert_drawn(&figure, Region(Color::ramp(1.0)), [2.0, 1.0]);
    assert_drawn(&figure, Region(Color::ramp(0.0)), [0.0, 3.0]);
    assert_labelled(&figure, &["growth rate (1/s)"]);
}

#[test]
fn a_mode_and_a_response_are_those_of_an_oscillator() {
    let linear = Strut { c: 4.0, b: 0.5, ..Strut::default() }.linearize(0.0, &State::default());
    let mode = linear.plot_modes(2).unwrap();
    assert_drawn(&mode, Dashed(Color::GREY), [0.0, 0.5]);
    assert_drawn(&mode, Dot(Color::BLUE), [f64::sin(0.45), f64::cos(0.45)]);
    assert_labelled(&mode, &["λ = −0.250 ± 1.984i"]);
    // At resonance H = 1 / (i b ω) = −i.
    let bode = linear.frequency_response("u", 0.1, 9.0).run().unwrap().plot();
    assert_drawn(&bode, Solid(Color::BLUE), [2.0, 0.0]);
    assert_drawn(&bode, Solid(Color::BLUE), [2.0, -90.0]);
    assert_labelled(&bode, &["gain (dB)", "phase (°)"]);
}

#[test]
fn the_empty_branch_of_a_failed_continuation_can_be_drawn() {
    let failed = Ziegler::default().continuation("load", 0.0, 4.0).run().unwrap_err().partial;
    assert!(failed.plot().to_svg().is_ok());
}
