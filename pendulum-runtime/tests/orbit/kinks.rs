//! Forces that are not smooth along the orbit.

use std::f64::consts::{PI, TAU};

use pendulum_runtime::Error;
use pendulum_runtime::orbit::Kind;
use pendulum_runtime::prelude::*;

use crate::assert_near;

pendulum! {
    /// An oscillator with a square wave in its spring, a forcing, an elastic stop and a relay.
    struct Switched;
    params: { c: 1, a: 0, f: 0, w: 1, wall: 0 };
    gravity: 0;
    period: 2 * pi / w;
    root: x {
        length: 1,
        mass: 1,
        spring: c + a * sign(sin(w * t - 0.3)),
        damper: 0.2,
        torque: f * cos(w * t) - wall * max(x.angle - 1, 0),
    };
}

#[test]
fn a_square_wave_in_the_spring_gives_meissners_multipliers() {
    let model = Switched { c: 0.3, a: 0.15, ..Switched::default() };
    let orbit = model.periodic_orbit(State::default(), TAU).run().unwrap();
    let [a, b] = [0.45, 0.15].map(|stiffness: f64| (stiffness - 0.01).sqrt());
    let cross = (a / b + b / a) * (a * PI).sin() * (b * PI).sin();
    let trace = (2.0 * (a * PI).cos() * (b * PI).cos() - cross) * (-0.1 * TAU).exp();
    let error = orbit.multiplier_errors().iter().sum::<f64>();
    assert_near(orbit.multipliers().iter().sum::<Complex<f64>>().re, trace, error.min(1e-9));
}

#[test]
fn a_resonance_is_followed_through_its_first_touch_of_an_elastic_stop() {
    let model = Switched { f: 1.0, w: 1.8, wall: 30.0, ..Switched::default() };
    let orbit = model.periodic_orbit(State::default(), TAU / 1.8).run().unwrap();
    let branch = orbit.continuation("w", 1.2, 1.8).run().unwrap();
    let kinds: Vec<_> = branch.bifurcations().iter().map(|point| point.kind).collect();
    assert_eq!(kinds, [Kind::Fold; 2]);
    for point in branch.points().iter().step_by(4) {
        let (model, period) = (Switched { w: point.parameter, ..model }, point.orbit.period());
        let run =
            model.simulate(point.state, 0.0, period).tolerance(1e-12).max_step(0.01).run().unwrap();
        assert_near(run.last().q[0], point.state.q[0], 1e-8);
    }
}

#[test]
fn the_stability_of_a_relay_counts_its_jumps() {
    pendulum! { gravity: 0; root: x { length: 1, mass: 1, spring: 1, damper: 0.2, torque: 0.1 * sign(x.rate) } }
    let half_period = PI / f64::sqrt(0.99);
    for guess in [State::at_rest([0.6]), State::new([0.1], [0.6])] {
        let orbit = Pendulum::default().periodic_orbit(guess, 6.3).run().unwrap();
        assert_near(orbit.period(), 2.0 * half_period, 1e-8);
        assert_near(orbit.maxima()[0], 0.1 / (0.05 * half_period).tanh(), 1e-8);
        // The amplitude nears its limit as e^(−0.1 t). Without the jumps it would be e^(−0.2 t).
        assert_near(orbit.multipliers()[1].re, (-0.2 * half_period).exp(), 1e-8);
        assert_eq!(orbit.verdict(), Verdict::Stable);
    }
    let spectrum = Pendulum::default().lyapunov(State::at_rest([0.6]), 0.0, 2000.0).run().unwrap();
    assert_near(spectrum.exponents()[0], 0.0, 2e-3);
    assert_near(spectrum.exponents()[1], -0.1, 2e-3);
}

#[test]
fn a_brief_pulse_in_the_spring_counts_in_the_multipliers() {
    pendulum! {
        gravity: 0;
        period: 2 * pi;
        root: x { length: 1, mass: 1, damper: 0.2, spring: 0.26 + 50 * (1 + sign(cos(t - 2) - cos(0.002))) }
    }
    let ([a, b], [s, t]) = ([0.5, 100.25_f64.sqrt()], [TAU - 0.004, 0.004]);
    let cross = (a / b + b / a) * (a * s).sin() * (b * t).sin();
    let trace = 2.0 * (a * s).cos() * (b * t).cos() - cross;
    let orbit = Pendulum::default().periodic_orbit(State::default(), TAU).run().unwrap();
    let found = orbit.multipliers().iter().sum::<Complex<f64>>().re;
    assert_near(found, trace * (-0.1 * TAU).exp(), 1e-9);
}

#[test]
fn friction_stops_and_jolts_are_refused() {
    pendulum! { struct Rubbing; root: x { friction: 0.1 } }
    pendulum! { struct Walled; root: x { stops: { min: -0.1 } } }
    pendulum! { struct Jolted; period: 2 * pi; pivot: { x: abs(sin(t)) }; root: x { damper: 1 } }
    fn causes<M: Model<1, Real = f64> + Default>() -> [Error; 2] {
        let (model, start) = (M::default(), State::at_rest([0.3]));
        [
            model.periodic_orbit(start, TAU).run().unwrap_err(),
            model.lyapunov(start, 0.0, 10.0).run().unwrap_err().into(),
        ]
    }
    let all = [causes::<Rubbing>(), causes::<Walled>(), causes::<Jolted>()];
    for (causes, word) in all.into_iter().zip(["friction", "stops", "kink"]) {
        for cause in causes {
            assert!(matches!(cause, Error::NotApplicable { .. }), "{cause}");
            assert!(cause.to_string().contains(word), "{cause}");
        }
    }
}

#[test]
fn quadratic_damping_folds_the_cycles_back_below_the_hopf_point() {
    pendulum! {
        params: { p: 0, c: 1 };
        gravity: 0;
        zero: up;
        root: l1 { length: 1, mass: 2, spring: 1, damper: 0.1 };
        children: [l2 { length: 1, mass: 1, spring: 1, damper: 0.1 + c * abs(l2.bend_rate) }];
        follower: { on: l2, force: p };
    }
    let column = Pendulum::default();
    let hopf = column.continuation("p", 0.0, 2.0).run().unwrap().bifurcations()[0];
    let cycles = column.orbit_continuation(&hopf, 1.0, 1.5).max_step(0.1).run().unwrap();
    crate::assert_bifurcations(cycles.bifurcations(), &[(Kind::Fold, 1.128_844_35)], 5e-9);

    // Without that term the Hopf point is supercritical.
    let curve = cycles.bifurcations()[0].curve(("c", -0.5, 1.0), ("p", 1.0, 1.5)).max_step(0.1);
    let curve = curve.run().unwrap();
    assert_near(curve.bifurcations()[0].x, 0.0, 1e-7);
    assert_near(curve.bifurcations()[0].y, 41.0 / 28.0 + 0.005, 1e-7);
}
