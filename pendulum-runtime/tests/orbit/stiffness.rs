//! Stiff models: neither their orbits nor their exponents take steps as short as the fast modes.

use std::f64::consts::TAU;

use pendulum_runtime::prelude::*;

use crate::assert_near;
use crate::models::Driven;

/// θ″ + b θ′ + c θ = f cos ωt. An explicit method needs some b/6 steps for each second.
const CREEP: Driven = Driven { g: 0.0, b: 1e6, c: 1e5, d: 0.0, f: 1e5, omega: 0.5 };

/// The slow root of λ² + b λ + c = 0.
fn slow_rate() -> f64 {
    -2.0 * CREEP.c / (CREEP.b + (CREEP.b * CREEP.b - 4.0 * CREEP.c).sqrt())
}

#[test]
fn a_stiff_orbit_has_its_amplitude_and_multiplier_within_few_steps() {
    let period = TAU / CREEP.omega;
    let orbit = CREEP.periodic_orbit(State::default(), period).max_steps(5000).run().unwrap();
    let amplitude = CREEP.f / f64::hypot(CREEP.c - CREEP.omega.powi(2), CREEP.b * CREEP.omega);
    assert_near(orbit.amplitudes()[0], amplitude, 1e-8);
    assert_near(orbit.multipliers()[0].re, (slow_rate() * period).exp(), 1e-8);
}

#[test]
fn a_stiff_models_largest_exponent_takes_few_steps() {
    let model = Driven { f: 0.0, ..CREEP };
    let spectrum = model.lyapunov(State::default(), 0.0, 100.0).largest(1).max_steps(5000);
    assert_near(spectrum.run().unwrap().exponents()[0], slow_rate(), 1e-8);
}

#[test]
fn the_fast_exponent_of_a_stiff_model_is_right_at_any_tolerance() {
    let model = Driven { b: 1e3, c: 1e2, f: 0.0, ..CREEP };
    for tolerance in [1e-9, 1e-4, 1e-2, 0.5] {
        let spectrum =
            model.lyapunov(State::default(), 0.0, 20.0).tolerance(tolerance).run().unwrap();
        // The exponents sum to −b.
        assert_near(spectrum.exponents().iter().sum(), -model.b, tolerance.max(1e-8) * model.b);
    }
}

#[test]
fn a_stiff_orbit_needs_no_more_intervals_than_its_slow_motion() {
    let orbit = CREEP.periodic_orbit(State::default(), TAU / CREEP.omega).run().unwrap();
    // A table has 24 rows for each interval.
    assert!(orbit.table().rows() < 24 * 20, "{}", orbit.table().rows());
    assert!(orbit.multipliers()[1].norm() <= orbit.multiplier_errors()[1], "{orbit:?}");
    assert_eq!(orbit.verdict(), Verdict::Stable);
}

#[test]
fn a_stiff_floquet_map_has_the_slow_rate_in_every_cell() {
    let map = CREEP.floquet_map(("c", -1e5, 2e5), ("b", 1e6, 1e9)).samples(5).run().unwrap();
    for (cell, &rate) in map.growth_rates().iter().enumerate() {
        let (c, b) = (map.x()[cell % 5], map.y()[cell / 5]);
        assert_near(rate, -2.0 * c / (b + (b * b - 4.0 * c).sqrt()), 1e-8);
    }
}

pendulum! {
    /// x″ − μ (1 − x²) x′ + x = 0.
    struct VanDerPol;
    params: { mu: 1 };
    gravity: 0;
    root: x { length: 1, mass: 1, spring: 1, damper: -mu * (1 - x.angle^2) };
}

#[test]
fn a_relaxation_oscillation_has_its_period_however_sharp_its_strokes() {
    // From the zero crossings of SciPy's Radau at 1e-12.
    for (mu, period) in
        [(10.0, 19.078_369_566_9), (100.0, 162.837_071_092), (1e3, 1_614.401_125_81)]
    {
        let orbit = VanDerPol { mu }.periodic_orbit(State::at_rest([2.0]), 0.995 * period).run();
        assert_near(orbit.unwrap().period() / period, 1.0, 1e-10);
    }
}

#[test]
fn the_whole_spectrum_of_a_stiff_model_takes_few_steps() {
    pendulum! {
        gravity: 0;
        period: pi;
        root: x { length: 1, mass: 1, spring: 1.0e5, damper: 1.0e6 * (1 + sin(t)^2), torque: 1.0e5 * cos(2 * t) };
    }
    let run = Pendulum::default().lyapunov(State::default(), 0.0, 20.0 * TAU).max_steps(20_000);
    let spectrum = run.run().unwrap();
    // The slow rate is the mean of −c/b, and the two sum to that of −b.
    let slow = -0.1 / f64::sqrt(2.0);
    assert_near(spectrum.exponents()[0], slow, 1e-6);
    assert_near(spectrum.exponents()[1], -1.5e6 - slow, spectrum.errors()[1]);
    assert!(spectrum.errors()[1] < 0.01 * 1.5e6, "{spectrum:?}");
}
