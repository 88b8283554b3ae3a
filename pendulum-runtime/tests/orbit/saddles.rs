//! Orbits that stay beside a saddle, or run into one.

use std::f64::consts::{PI, TAU};

use pendulum_runtime::orbit::End;
use pendulum_runtime::prelude::*;

use crate::failures::assert_says;
use crate::models::{Driven, Simple, Ziegler};
use crate::{assert_near, swing_period};

#[test]
fn the_cycles_of_a_partly_following_force_end_in_a_homoclinic_loop() {
    let column = Ziegler { p: 0.0, b: 0.1, k: 0.55 };
    let rest = column.continuation("p", 0.0, 2.0).switch_branches().run().unwrap();
    let hopf = rest.bifurcations().iter().find(|point| point.frequency > 0.0).unwrap();
    assert_near(hopf.parameter, 1.603_041_568, 1e-9);
    let cycles = || column.orbit_continuation(hopf, 0.0, 2.0);
    for branch in [cycles().run().unwrap(), cycles().max_period(1e5).run().unwrap()] {
        assert_eq!((branch.ends()[1], branch.bifurcations().len()), (End::Homoclinic, 0));
        assert_near(branch.points().last().unwrap().parameter, 1.581_358_68, 5e-9);
        assert!(branch.points().iter().all(|point| point.verdict == Verdict::Divergence));
    }
    // The periods are rounded to a tenth, and the multiplier rises by 0.011 in each unit of them.
    for (period, multiplier) in [(222.5, 1.921_93), (281.9, 2.496)] {
        let branch = cycles().max_period(period).run().unwrap();
        assert_eq!(branch.ends()[1], End::LongPeriod);
        assert_near(branch.points().last().unwrap().orbit.multipliers()[0].re, multiplier, 1.1e-3);
    }
}

#[test]
fn swings_and_rotations_end_on_the_separatrix() {
    let model = Simple::default();
    let swing = model.periodic_orbit(State::at_rest([1.0]), 6.0).run().unwrap();
    // Its period is so short that the default longest one would come first.
    let rotation = model.periodic_orbit(State::new([0.0], [4.0]), 1.7).run().unwrap();
    for family in [swing.family(-0.9, 8.0), rotation.family(8.0, -0.9)] {
        let family = family.run().unwrap();
        assert_eq!((family.ends()[1], family.bifurcations().len()), (End::Homoclinic, 0));
        assert_near(family.points().last().unwrap().parameter, 1.0, 1e-9);
    }
}

#[test]
fn a_rotation_that_stalls_where_no_saddle_is_only_grows_long() {
    // With so much damping, the equilibria are born on the orbit, at a torque of 1.
    let model = Simple { b: 3.0, torque: 2.0, ..Simple::default() };
    let orbit = model.periodic_orbit(State::default(), 11.0).settle(3).run().unwrap();
    let branch = orbit.continuation("torque", 0.5, 2.0).run().unwrap();
    assert_eq!(branch.ends(), [End::LongPeriod, End::Range]);
    assert_near(branch.points()[0].orbit.period(), 10.0 * orbit.period(), 1e-9);
}

#[test]
fn a_forced_orbit_about_the_upright_is_found_however_unstable() {
    let upright = |period: f64| {
        let model = Driven { g: 1.0, b: 0.1, c: 0.0, d: 0.0, f: 0.01, omega: TAU / period };
        model.periodic_orbit(State::at_rest([PI]), period).run().unwrap()
    };
    for (period, angle, multiplier) in
        [(10.0, 3.134_437_569, 13_526.80), (30.0, 3.132_016_594, 2.474_682e12)]
    {
        assert_near(upright(period).state().q[0], angle, 5e-10);
        assert_near(upright(period).multipliers()[0].re / multiplier, 1.0, 4e-7);
    }
    // By Liouville's formula. The small multiplier is 1e-137 at the longest period.
    for period in [10.0, 30.0, 300.0] {
        let product: Complex<f64> = upright(period).multipliers().iter().product();
        assert_near(product.re / (-0.1 * period).exp(), 1.0, 1e-9);
    }
}

#[test]
#[allow(clippy::approx_constant, reason = "the angles are meant to fall short of π")]
fn a_period_beside_the_separatrix_is_right_or_refused() {
    let search =
        |angle: f64, period| Simple::default().periodic_orbit(State::at_rest([angle]), period);
    for (angle, guess, period) in [(3.14, 34.0, 34.087_186_277), (3.141, 38.0, 38.041_368_954)] {
        assert_near(search(angle, guess).run().unwrap().period(), period, 1e-8);
    }
    assert_says(search(3.1415, 45.0).run(), "rounding leaves its period open");
    for digits in 0..24 {
        let gap = 10.0_f64.powf(-1.0 - f64::from(digits) / 4.0);
        // The elliptic integral, by the complementary modulus, which keeps its digits.
        let means = (0..12)
            .fold((1.0, (gap / 2.0).sin()), |(a, b), _| (f64::midpoint(a, b), f64::sqrt(a * b)));
        if let Ok(orbit) = search(PI - gap, 0.99 * swing_period(PI - gap)).run() {
            assert_near(orbit.period() * means.0 / TAU, 1.0, 1e-8);
        }
    }
}
