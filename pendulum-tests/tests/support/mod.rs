//! What the tests of the equations and of whole studies share.

/// Every file in `models/`. They are public, so that the lints on documentation apply.
pub mod models {
    include!(concat!(env!("OUT_DIR"), "/models.rs"));
}

/// Compares to within `tolerance`, relative to the largest expected entry.
///
/// # Panics
///
/// If they differ by more.
#[track_caller]
pub fn assert_close(what: &str, found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "{what}");
    let scale = expected.iter().fold(0.0_f64, |largest, x| largest.max(x.abs()));
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * scale);
    assert!(is_close, "{what}: found {found:?}, expected {expected:?}");
}

/// A state of any size in which no two numbers are alike.
pub fn uneven_state<const N: usize>() -> pendulum_runtime::State<f64, N> {
    let spread = |offset: f64| std::array::from_fn(|i| 0.6 * (offset + 2.4 * i as f64).sin());
    pendulum_runtime::State::new(spread(1.0), spread(2.0))
}

/// Calls the generic function `$check` with the default of each model in `models/`.
macro_rules! for_each_model {
    ($check:ident) => {
        for_each_model!($check: Bungee CartDouble Coupled Crane Pendulum Elastic Fan FlyLine Kapitza Lobas Pipe Reut Rope Tree Ziegler)
    };
    ($check:ident: $($model:ident)*) => {{
        $($check(&crate::models::$model::default());)*
    }};
}
pub(crate) use for_each_model;
