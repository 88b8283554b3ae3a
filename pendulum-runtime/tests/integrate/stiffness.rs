use pendulum_runtime::prelude::*;

use crate::models::*;
use crate::{assert_close, flat};

#[test]
fn an_overdamped_spring_switches_once_and_follows_the_closed_form() {
    // The rates of decay are 1 and 1e7.
    let fast = 1e7;
    let model = One { b: fast + 1.0, c: fast, ..oscillator() };
    let run = model.simulate(RELEASED, 0.0, 5.0).run().unwrap();
    let work = run.statistics();
    assert!(work.switches == 1 && work.stiff_steps > 0 && work.steps < 300, "{work:?}");
    for t in [1e-8_f64, 1e-6, 1e-3, 0.37, 2.2, 5.0] {
        let (slow, quick) = ((-t).exp(), (-fast * t).exp());
        let expected = [fast * slow - quick, fast * (quick - slow)].map(|x| x / (fast - 1.0));
        assert_close(&flat(run.at(t).unwrap()), &expected, 1e-8);
    }
}

#[test]
fn one_long_implicit_step_kills_a_fast_mode() {
    // An A-stable method that is not L-stable would keep most of this rate.
    let model = One { g: 0.0, b: 1e12, ..One::default() };
    let run = model.simulate(State::new([0.0], [1.0]), 0.0, 1.0).method(Radau).first_step(1.0);
    let run = run.run().unwrap();
    assert_eq!(run.statistics().steps, 1);
    assert_close(&flat(run.last()), &[1e-12, 0.0], 1e-11);
}

#[test]
fn the_default_switches_back_when_the_stiffness_is_gone() {
    let mut model = oscillator();
    let run = model.simulate(RELEASED, 0.0, 100.0);
    let run = run.control(&mut model, 1.0, |model, t, _| model.b = if t < 1.0 { 1e6 } else { 0.0 });
    let run = run.run().unwrap();
    let work = run.statistics();
    assert!(work.switches == 2 && work.stiff_steps < 100, "{work:?}");
    // It creeps at 1e-6 per second, and then swings freely.
    let expected = (1.0 - 1e-6) * 99_f64.cos() - 1e-6 * 99_f64.sin();
    assert_close(&run.last().q, &[expected], 1e-8);
}

#[test]
fn a_chaotic_model_never_switches() {
    for tolerance in [1e-4, 1e-10] {
        let run = DualDouble::default().simulate(UPRIGHT, 0.0, 200.0).tolerance(tolerance);
        assert_eq!(run.run().unwrap().statistics().switches, 0);
    }
}

#[test]
fn the_default_switches_in_f32_too() {
    // So strong a damper makes it creep: tan(θ/2) = tan(1/2) exp(−t/b).
    let run = Single { b: 1e3 }.simulate(State::at_rest([1.0]), 0.0, 1e3).run().unwrap();
    assert!(run.statistics().steps < 200, "{run:?}");
    assert_close(&[run.last().q[0].into()], &[2.0 * (0.5_f64.tan() / 1_f64.exp()).atan()], 1e-4);
}

#[test]
fn a_link_swings_once_its_damper_has_faded() {
    pendulum! { struct Fading; params: { g: 1 }; root: l1 { damper: 1e15 * exp(-60 * t) } }
    pendulum! {
        struct Narrow;
        scalar: f32;
        gravity: 1;
        root: l1 { length: 1, mass: 1, damper: 1e15 * exp(-60 * t) }
    }
    // Until 0.34 s it creeps by 1e-8, and from then on explicit steps can follow it.
    let late = Fading::default().simulate(RELEASED, 0.34, 2.0).method(Dop853);
    let expected = flat(late.run().unwrap().last());
    for tolerance in [1e-3, 1e-5, 1e-7] {
        let run = Fading::default().simulate(RELEASED, 0.0, 2.0).method(Radau);
        assert_close(&flat(run.tolerance(tolerance).run().unwrap().last()), &expected, tolerance);
    }
    let run = Narrow::default().simulate(State::at_rest([1.0]), 0.0, 2.0).method(Radau);
    assert_close(&[run.run().unwrap().last().q[0].into()], &expected[..1], 1e-5);
}
