//! Times one call of `accelerations` for ropes of 100 links that extend, beside the rigid ones.

use std::hint::black_box;
use std::time::Instant;

use pendulum_runtime::prelude::*;

pendulum! { struct Bobs; chain: [l[1..=100]] }
pendulum! {
    struct ElasticBobs;
    params: { k: 1e4, d: 1 };
    chain: [l[1..=100] { extension: { spring: k, damper: d } }];
}
pendulum! {
    struct Rods;
    params: { c: 100, b: 1 };
    chain: [l[1..=100] { com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b }];
}
pendulum! {
    struct ElasticRods;
    params: { c: 100, b: 1, k: 1e4, d: 1 };
    chain: [l[1..=100] {
        com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b,
        extension: { spring: k, damper: d },
    }];
}

const STATES: usize = 1024;
const ROUNDS: usize = 200;

/// Returns what times one round, in nanoseconds for each call.
fn timer<M: Model<N, Real = f64> + Default, const N: usize>() -> impl Fn() -> f64 {
    let spread = |k: usize| std::array::from_fn(|i| 0.3 * ((k * N + i) as f64).sin());
    let states: Vec<_> = (0..STATES).map(|k| State::new(spread(k), spread(k + STATES))).collect();
    move || {
        let (model, start) = (M::default(), Instant::now());
        for state in &states {
            black_box(black_box(&model).accelerations(0.0, state));
        }
        1e9 * start.elapsed().as_secs_f64() / STATES as f64
    }
}

fn compare(name: &str, timers: [&dyn Fn() -> f64; 2]) {
    // The two take turns, so that both meet the same noise.
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        best = [0, 1].map(|which| best[which].min(timers[which]()));
    }
    let [rigid, elastic] = best;
    println!("| {name} | {rigid:.0} | {elastic:.0} ({:.2}×) |", elastic / rigid);
}

fn main() {
    println!("| Model | Rigid, ns | Every link extends |\n| --- | --- | --- |");
    compare("chain100", [&timer::<Bobs, _>(), &timer::<ElasticBobs, _>()]);
    compare("rope100", [&timer::<Rods, _>(), &timer::<ElasticRods, _>()]);
}
