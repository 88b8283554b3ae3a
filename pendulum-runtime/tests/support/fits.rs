//! What the tests of fits share: models, their seeded records, and the check of a result.

use pendulum_runtime::fit::Fit;
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

pendulum! { pub struct Single; params: { b: 0.05, u: 0 }; root: l1 { damper: b, torque: u } }

pendulum! {
    pub struct Double;
    params: { b1: 0.02, b2: 0.01, m2: 0.7, l1: 0.5, l2: 0.4 };
    root: l1 { damper: b1 };
    children: [l2 { damper: b2 }];
}

/// A normal variate, by Box and Muller's method.
fn gauss(random: &mut fastrand::Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// The exact motion at even times.
pub fn motion<const N: usize>(
    model: &impl Model<N, Real = f64>,
    start: State<f64, N>,
    to: f64,
    interval: f64,
) -> Table {
    let run = model.simulate(start, 0.0, to).tolerance(1e-13).run().unwrap();
    run.sample(interval).unwrap().table()
}

/// The times, and each of these columns with noise of its own size.
pub fn noisy(table: &Table, columns: &[(&str, f64)], seed: u64) -> Table {
    let random = &mut fastrand::Rng::with_seed(seed);
    let times = Table::new().with_numbers("t", table.numbers("t").unwrap().iter().copied());
    columns.iter().fold(times, |all, &(name, noise)| {
        let values = table.numbers(name).unwrap().iter();
        all.with_numbers(name, values.map(|value| value + noise * gauss(random)))
    })
}

/// The truth lies within four standard errors, and those are below this share of it.
#[track_caller]
pub fn assert_recovers<M>(fit: &Fit<M>, truth: &[f64], share: f64) {
    assert_eq!(fit.values().len(), truth.len());
    for ((value, error), truth) in fit.values().iter().zip(fit.errors()).zip(truth) {
        assert!((value - truth).abs() <= 4.0 * error, "{truth} is not covered by\n{fit}");
        assert!(*error <= share * truth.abs(), "{truth} is too vague in\n{fit}");
    }
}
