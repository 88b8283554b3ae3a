//! Single orbits.

use std::f64::consts::{PI, TAU};

use pendulum_runtime::prelude::*;

use crate::models::{Circles, Double, Driven, Simple, Single, Ziegler};
use crate::{assert_near, elliptic, swing_period};

#[test]
fn the_pendulums_period_follows_the_elliptic_integral() {
    for amplitude in [0.001, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 2.8, 3.0] {
        let expected = swing_period(amplitude);
        for guess in [0.8 * expected, 1.3 * expected] {
            let orbit =
                Simple::default().periodic_orbit(State::at_rest([amplitude]), guess).run().unwrap();
            // The orbit closes to 1e-12, which the smallest one passes in 1e-9 s.
            assert_near(orbit.period(), expected, 2e-9);
            assert_near(orbit.amplitudes()[0], amplitude, 2e-9);
            assert_eq!((orbit.verdict(), orbit.turns()), (Verdict::Marginal, [0]));
            orbit
                .multipliers()
                .iter()
                .for_each(|value| assert_near((value - 1.0).norm(), 0.0, 1e-8));
        }
    }
}

#[test]
fn the_period_at_one_radian_has_the_reference_digits() {
    let solver = Simple::default().periodic_orbit(State::at_rest([1.0]), TAU);
    assert_near(solver.tolerance(1e-14).run().unwrap().period(), 6.699_975_664_370, 1e-12);
    let single = Single::default().periodic_orbit(State::at_rest([1.0]), 6.0).run().unwrap();
    assert_eq!(single.period(), 6.699_975_5);
}

#[test]
fn a_pendulum_that_turns_over_the_top_has_its_elliptic_period() {
    for (rate, turns) in [(2.5_f64, 1), (-4.0, -1)] {
        let expected = 4.0 * elliptic(4.0 / (rate * rate)) / rate.abs();
        let orbit = Simple::default()
            .periodic_orbit(State::new([0.0], [rate]), 1.1 * expected)
            .run()
            .unwrap();
        assert_near(orbit.period(), expected, 1e-10);
        assert_eq!(orbit.turns(), [turns]);
        let later = orbit.at(3.0 * orbit.period()).unwrap();
        assert_near(later.q[0] - orbit.state().q[0], 3.0 * TAU * f64::from(turns), 1e-9);
    }
}

#[test]
fn a_steady_torque_feeds_what_the_damper_takes_in_each_turn() {
    let model = Simple { b: 0.5, torque: 1.2, ..Simple::default() };
    let orbit = model.periodic_orbit(State::default(), 3.0).settle(20).run().unwrap();
    let (period, count) = (orbit.period(), 64);
    // The trapezoid rule converges geometrically on a periodic function.
    let loss = |i| 0.5 * orbit.at(period * f64::from(i) / f64::from(count)).unwrap().v[0].powi(2);
    assert_near((0..count).map(loss).sum::<f64>() * period / f64::from(count), TAU * 1.2, 1e-9);
    assert_near(orbit.multipliers()[1].re, (-0.5 * period).exp(), 1e-10);
    assert_eq!((orbit.turns(), orbit.verdict()), ([1], Verdict::Stable));
}

#[test]
fn zieglers_column_has_the_reference_limit_cycle() {
    let column = Ziegler::default();
    let rough = column.periodic_orbit(State::at_rest([0.5, 1.0]), 11.0);
    let settled = column.periodic_orbit(State::at_rest([0.1, 0.1]), 9.0).settle(30);
    for orbit in [rough.run().unwrap(), settled.run().unwrap()] {
        assert_near(orbit.period(), 11.290_716_17, 5e-9);
        assert_near(orbit.maxima()[1], 1.066_163_5, 5e-8);
        assert_near(orbit.multipliers()[0].re, 1.0, 1e-10);
        assert_eq!(orbit.verdict(), Verdict::Stable);
    }
}

#[test]
fn an_unstable_cycle_is_found_with_its_multiplier() {
    // h = −0.16 + s − s² has the roots 0.2 and 0.8, with slopes ±0.6.
    let model = Circles { p: -0.16, a: 1.0, quartic: 1.0, ..Circles::default() };
    for (s, slope, verdict) in [(0.2, 0.6, Verdict::Divergence), (0.8, -0.6, Verdict::Stable)] {
        let (orbit, expected) = (model.circle(1.1 * s), f64::exp(TAU * s * slope));
        assert_near(orbit.period(), TAU, 1e-10);
        assert_near(orbit.amplitudes()[0], s.sqrt(), 1e-10);
        assert!(
            orbit.multipliers().iter().any(|value| (value - expected).norm() < 1e-9),
            "{orbit:?}"
        );
        assert_eq!(orbit.verdict(), verdict);
    }
}

#[test]
fn a_cycle_with_a_multiplier_of_millions_is_still_found() {
    // h = s − 2.5, so the multiplier is exp(5π). It blows up outside, so start just within.
    let model = Circles { p: -2.5, a: 1.0, ..Circles::default() };
    let guess = State::at_rest([2.5_f64.sqrt() - 1e-3, 0.0]);
    let orbit = model.periodic_orbit(guess, TAU).segments(16).run().unwrap();
    assert_near(orbit.growth_rate(), 2.5, 1e-9);
    assert_near(orbit.at(100.0).map(|s| s.q[0].hypot(s.v[0])).unwrap(), 2.5_f64.sqrt(), 1e-9);
}

#[test]
fn a_forced_linear_oscillator_has_its_steady_state_and_monodromy() {
    let (model, period) = (Driven::default(), 4.0 * PI);
    let orbit = model.periodic_orbit(State::default(), period).run().unwrap();
    let response = 0.2_f64 / Complex::new(1.0 - 0.25, 0.05);
    for t in [0.0, 2.0, -31.0] {
        assert_near(orbit.at(t).unwrap().q[0], (response * Complex::cis(0.5 * t)).re, 1e-11);
    }
    let frequency = f64::sqrt(1.0 - 0.0025);
    let kick = (-0.05 * period).exp() * (frequency * period).sin() / frequency;
    assert_near(orbit.monodromy().unwrap()[(0, 1)], kick, 1e-11);
    assert_near(orbit.growth_rate(), -0.05, 1e-11);
    assert!(!orbit.is_equilibrium());
}

#[test]
fn the_multipliers_of_a_driven_link_multiply_to_its_decay() {
    // The second orbit is unstable, since it has doubled by then.
    let stable =
        Driven::pendulum(1.06).periodic_orbit(Driven::RELEASE, 1.0).settle(30).run().unwrap();
    let unstable = Driven::pendulum(1.07).periodic_orbit(stable.state(), 1.0).run().unwrap();
    for (orbit, verdict) in [(stable, Verdict::Stable), (unstable, Verdict::Flutter)] {
        let product: Complex<f64> = orbit.multipliers().iter().product();
        assert_near(product.re / (-1.5 * PI).exp(), 1.0, 1e-9);
        assert_eq!(orbit.verdict(), verdict);
    }
}

#[test]
fn a_normal_mode_of_the_double_pendulum_turns_the_other_by_their_ratio() {
    let [slow, fast] = [-1.0, 1.0].map(|sign| (9.81 * (2.0 + sign * f64::sqrt(2.0))).sqrt());
    let guess = State::at_rest([1e-3, 1.4e-3]);
    let orbit = Double::default().periodic_orbit(guess, 2.5).run().unwrap();
    // The amplitude changes the frequencies by its square.
    assert_near(orbit.period(), TAU / slow, 1e-5);
    let expected = Complex::cis(TAU * fast / slow);
    assert!(orbit.multipliers().iter().any(|value| (value - expected).norm() < 1e-4), "{orbit:?}");
    assert_eq!(orbit.verdict(), Verdict::Marginal);
}

#[test]
fn a_cycle_far_smaller_than_its_guess_is_no_collapse() {
    let orbit = Circles { p: 1e-4, ..Circles::default() }.circle(0.25);
    assert_near(orbit.amplitudes()[0], 0.01, 1e-8);
}

#[test]
fn an_undamped_column_has_the_orbit_of_its_guess_and_no_verdict_of_stability() {
    pendulum! {
        struct Reut;
        gravity: 0;
        zero: up;
        chain: [l1 { length: 1, mass: 2, spring: 1 }, l2 { length: 1, mass: 1, spring: 1 }];
        force: { on: l2, y: -1, moment: -l2.x };
    }
    let orbit = Reut::default().periodic_orbit(State::at_rest([0.1; 2]), 12.0).run().unwrap();
    let run = Reut::default().simulate(orbit.state(), 0.0, orbit.period()).tolerance(1e-13);
    let (start, end) = (orbit.state(), run.run().unwrap().last());
    (0..2).for_each(|i| assert_near(end.q[i], start.q[i], 1e-9));
    // The slow mode at the energy of the guess bends the springs by about 0.1 in all.
    assert!(orbit.maxima()[1] > 0.05, "{:?}", orbit.maxima());
    // The model is reversible, so its multipliers come in reciprocal pairs.
    orbit.multipliers().iter().for_each(|multiplier| assert_near(multiplier.norm(), 1.0, 1e-7));
    assert_ne!(orbit.verdict(), Verdict::Stable);
}
