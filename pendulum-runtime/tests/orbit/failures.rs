//! Bad input gives an error that names its cause, and keeps what was computed.

use std::f64::consts::TAU;

use pendulum_runtime::Error;
use pendulum_runtime::orbit::End;
use pendulum_runtime::prelude::*;

use crate::models::{Cart, Circles, Driven, Kapitza, Shaken, Simple, Ziegler};

#[track_caller]
pub fn assert_says<T>(result: Result<T, impl ToString>, words: &str) {
    let message = result.err().map_or("no error".into(), |error| error.to_string());
    assert!(message.contains(words), "expected `{words}` in: {message}");
}

#[test]
fn an_orbit_that_collapses_is_no_cycle() {
    let damped = |b| Simple { b, ..Simple::default() };
    let swing = State::at_rest([0.5]);
    let results = [
        damped(1e-3).periodic_orbit(swing, 6.0).run().err(),
        damped(0.3).periodic_orbit(swing, 6.0).run().err(),
        damped(0.3).periodic_orbit(State::new([0.2], [1.0]), 4.0).run().err(),
        damped(5.0).periodic_orbit(swing, 6.0).run().err(),
        damped(0.3).periodic_orbit(swing, 6.0).settle(100).run().err(),
        damped(0.0).periodic_orbit(State::default(), 6.0).run().err(),
        Ziegler { p: 1.5, b: 1.0, k: 1.0 }
            .periodic_orbit(State::at_rest([0.5, 1.0]), 11.0)
            .run()
            .err(),
        Ziegler::default().periodic_orbit(State::default(), 11.0).run().err(),
        // At the Hopf point itself the damping is only cubic.
        Circles { p: 0.0, ..Circles::default() }
            .periodic_orbit(State::at_rest([0.3, 0.0]), 6.0)
            .run()
            .err(),
        damped(1e-3).periodic_orbit(swing, 6.0).tolerance(1e-6).run().err(),
        Kapitza::default().periodic_orbit(State::at_rest([0.05]), TAU / 120.0).run().err(),
    ];
    let collapsed = |error: &Option<Error>| matches!(error, Some(Error::OrbitCollapsed { .. }));
    assert!(results.iter().all(collapsed), "{results:#?}");
}

#[test]
fn the_search_for_an_orbit_checks_its_settings() {
    let search = |period| Simple::default().periodic_orbit(State::at_rest([1.0]), period);
    for period in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_says(search(period).run(), "the period is");
    }
    assert_says(search(6.0).tolerance(0.0).run(), "the tolerance is 0");
    assert_says(search(6.0).segments(0).run(), "the number of segments is 0");
    assert_says(search(1e9).max_steps(100).run(), "budget of 100 steps");
    assert_says(
        Simple::default().periodic_orbit(State::at_rest([f64::NAN]), 6.0).run(),
        "`l1` is NaN",
    );
    let forced = |period| Driven::default().periodic_orbit(State::default(), period);
    assert_says(forced(12.5).run(), "after which the forcing repeats");
    for f in [5e-6, 1e-9, 0.5] {
        let weak = Driven { g: 1.0, b: 0.002, c: 0.0, d: 0.0, f, omega: 1.01 };
        #[allow(clippy::approx_constant, reason = "it is meant to be wrong")]
        assert_says(weak.periodic_orbit(State::default(), 6.28).run(), "the forcing repeats");
    }
    assert_says(forced(2.0 * TAU).turns([1]).run(), "wind up a spring");
}

#[test]
fn a_continuation_checks_its_start() {
    let circle = Circles::default().circle(0.5);
    assert_says(circle.continuation("q", 0.0, 1.0).run(), "no parameter `q`");
    assert_says(circle.continuation("p", 1.0, 2.0).run(), "p = 0.5 is outside");
    assert_says(circle.continuation("p", 0.5, 0.5).run(), "the length of the range");
    assert_says(circle.continuation("p", 0.1, 1.0).max_step(0.0).run(), "the longest step");
    assert_says(circle.continuation("p", 0.1, 1.0).max_period(1.0).run(), "the longest period");
    assert_says(circle.family(0.0, 1.0).run(), "only a conservative model");

    let swing = Simple::default().periodic_orbit(State::at_rest([1.0]), 6.0).run().unwrap();
    assert_says(swing.continuation("b", 0.0, 1.0).run(), "conservative family");
    let upright = Shaken::default().periodic_orbit(State::default(), TAU / 100.0).run().unwrap();
    assert_says(upright.continuation("omega", 50.0, 100.0).run(), "must state its `period`");

    let [undamped, damped] = [0.0, 1.0].map(|b| Ziegler { p: 0.0, b, k: 1.0 });
    let point =
        |column: &Ziegler| column.continuation("p", 0.0, 3.0).run().unwrap().bifurcations()[0];
    assert_says(undamped.orbit_continuation(&point(&undamped), 0.0, 3.0).run(), "not a Hopf point");
    assert_says(undamped.orbit_continuation(&point(&damped), 0.0, 3.0).run(), "other values");
}

#[test]
fn work_that_stops_short_keeps_what_it_has() {
    let circle = Circles::default().circle(0.5);
    let branch = circle.continuation("p", 0.5, 5.0).max_steps(5).run().unwrap_err();
    assert!(matches!(branch.cause, Error::StepBudget { .. }) && branch.partial.points().len() > 5);
    assert_eq!(branch.partial.ends(), [End::Range, End::Interrupted]);

    let spectrum = Simple::default().lyapunov(State::at_rest([1.0]), 0.0, 1e3).max_steps(1000);
    let spectrum = spectrum.run().unwrap_err();
    assert!(matches!(spectrum.cause, Error::StepBudget { .. }));
    assert_eq!(spectrum.partial.exponents().len(), 2);

    let sweep = Simple::default().orbit_diagram("m1", -1.0, 1.0).every(1.0).samples(2);
    let diagram = sweep.run().unwrap_err();
    assert!(matches!(diagram.cause, Error::InvalidParameter { name: "m1", .. }));
    assert_eq!(diagram.partial.parameters(), [1.0; 101]);
}

#[test]
fn spectra_sections_and_maps_check_their_settings() {
    let (model, start) = (Simple::default(), State::at_rest([1.0]));
    assert_says(model.lyapunov(start, 1.0, 1.0).run(), "the length of the run");
    assert_says(model.lyapunov(start, 0.0, f64::INFINITY).run(), "the end time");
    assert_says(model.lyapunov(start, 0.0, 1.0).transient(1.0).run(), "the transient");
    assert_says(model.lyapunov(start, 0.0, 1.0).largest(3).run(), "the number of exponents");
    assert_says(model.poincare_section(start, 0.0, 1.0).run(), "states no `period`");
    assert_says(model.poincare_section(start, 0.0, 1.0).every(0.0).run(), "the interval");
    assert_says(model.poincare_section(start, 0.0, 1.0).every(1e-12).run(), "the number of points");
    assert_says(model.orbit_diagram("b", 0.0, 1.0).every(1.0).threads(0).run(), "threads");
    assert_says(model.floquet_map(("b", 0.0, 1.0), ("g", 1.0, 2.0)).run(), "use `stability_map`");
    assert_says(
        Shaken::default().floquet_map(("a", 0.0, 1.0), ("g", 1.0, 2.0)).run(),
        "no `period`",
    );
    assert_says(Kapitza::default().floquet_map(("g", 0.0, 1.0), ("g", 1.0, 2.0)).run(), "the same");
}

#[test]
fn every_study_takes_the_same_tolerances() {
    let (model, swing) = (Simple::default(), State::at_rest([1.0]));
    let circle = Circles::default().circle(0.5);
    for (tolerance, is_legal) in [(1e-17, false), (1e-15, true), (1e-3, true), (1.0, false)] {
        let failures: [Option<Error>; 6] = [
            model.simulate(swing, 0.0, 1.0).tolerance(tolerance).run().err().map(Into::into),
            model.lyapunov(swing, 0.0, 1.0).tolerance(tolerance).run().err().map(Into::into),
            model.continuation("g", 1.0, 2.0).tolerance(tolerance).run().err().map(Into::into),
            model.periodic_orbit(swing, 6.0).tolerance(tolerance).run().err(),
            circle.continuation("p", 0.5, 0.6).tolerance(tolerance).run().err().map(Into::into),
            (model.poincare_section(swing, 0.0, 2.0).every(1.0).tolerance(tolerance).run().err())
                .map(Into::into),
        ];
        for failure in failures {
            let is_refused =
                matches!(failure, Some(Error::InvalidSetting { setting: "the tolerance", .. }));
            assert!(
                if is_legal { failure.is_none() } else { is_refused },
                "{tolerance}: {failure:?}"
            );
        }
    }
}

#[test]
fn a_refusal_shows_the_number_behind_it() {
    let pushed = Cart { u: 3.0, ..Cart::default() };
    assert_says(pushed.equilibrium(State::default()).run(), "(the force on `cart` is 3)");
}
