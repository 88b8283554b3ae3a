//! Long runs and long ropes.

mod turns;

use pendulum_runtime::integrate::{Auto, Method};
use pendulum_runtime::prelude::*;

pendulum! { struct Double; root: l1; children: [l2] }

pendulum! {
    struct Rope;
    const n = 20;
    chain: [l[1..=n] {
        length: 1 / n, mass: 1 / n, com: 0.5 / n, inertia: 1 / (12 * n^3), spring: 100, damper: 1
    }]
}

pendulum! {
    struct LongRope;
    const n = 256;
    chain: [l[1..=n] { length: 1 / n, mass: 1 / n, com: 0.5 / n, inertia: 1 / (12 * n^3) }]
}

#[test]
fn a_million_symplectic_steps_do_not_drift() {
    let (model, start) = (Double::default(), State::at_rest([3.0, 3.0]));
    let (energy, mut largest) = (model.energy(0.0, &start), [0.0_f64; 2]);
    let run = model.simulate(start, 0.0, 5000.0).method(GaussLegendre::new(0.005));
    let summary = run.stream(|point| {
        if point.t <= 1000.0 || point.t >= 4000.0 {
            let fifth = &mut largest[usize::from(point.t > 1000.0)];
            *fifth = fifth.max((model.energy(point.t, &point.state) - energy).abs());
        }
    });
    assert_eq!(summary.unwrap().statistics.steps, 1_000_000);
    println!("largest energy errors in the first and the last fifth: {largest:?}");
    assert!(largest[1] <= 1.5 * largest[0] && largest[0] < 1e-6 * energy, "{largest:?}");
}

#[test]
fn a_stiff_rope_takes_far_fewer_steps_by_default() {
    let run = || Rope::default().simulate(State::at_rest([1.0; 20]), 0.0, 1.0).tolerance(1e-9);
    let default = run().stream(|_| {}).unwrap();
    let explicit = run().method(Dop853).stream(|_| {}).unwrap();
    println!("{:?}\n{:?}", default.statistics, explicit.statistics);
    assert!(20 * default.statistics.steps <= explicit.statistics.steps);
    assert!(default.statistics.switches >= 1);
    // Each may be off by the tolerance in every step.
    assert_same(&default.state, &explicit.state, 1e-7);
}

#[track_caller]
fn assert_same<const N: usize>(found: &State<f64, N>, expected: &State<f64, N>, tolerance: f64) {
    for (found, expected) in
        found.q.iter().chain(&found.v).zip(expected.q.iter().chain(&expected.v))
    {
        assert!((found - expected).abs() <= tolerance, "{found}, expected {expected}");
    }
}

/// Run this with `--profile dev` too, where frames are largest.
#[test]
fn a_rope_of_256_links_runs_with_every_method_on_a_small_stack() {
    const START: State<f64, 256> = State::at_rest([1.0; 256]);

    fn end(method: impl Method<f64>) -> State<f64, 256> {
        let model = LongRope::default();
        let run = model.simulate(START, 0.0, 4e-4).method(method).track_energy();
        let run = run.event(|t, _| t - 1e-4).run().unwrap();
        assert_eq!(run.events().len(), 1);
        assert!(run.energy_balance().unwrap().residual().abs() < 1e-10);
        let stepped = model.stepper(START, 0.0).method(method).advance(&model, 2e-4).unwrap();
        assert_same(&run.at(2e-4).unwrap(), &stepped, 1e-8);
        run.last()
    }

    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(|| {
        let expected = end(Dop853);
        assert!(expected.v[0] < -0.1, "the top link has started to fall");
        assert_same(&end(Auto), &expected, 1e-8);
        assert_same(&end(Radau), &expected, 1e-8);
        assert_same(&end(Rk4::new(2e-5)), &expected, 1e-8);
        assert_same(&end(GaussLegendre::new(1e-4)), &expected, 1e-8);
        let mut states = vec![START; 129];
        LongRope::default().ensemble(&mut states).advance(0.0, 4e-4).unwrap();
        assert_same(&states[128], &expected, 1e-8);
    });
    thread.unwrap().join().unwrap();
}
