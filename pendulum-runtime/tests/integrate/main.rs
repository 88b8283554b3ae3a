//! Integration in time, against closed forms and independent solutions.

mod clocks;
mod control;
mod events;
mod failures;
mod friction;
mod methods;
mod models;
mod output;
mod prelude;
mod resets;
mod stepper;
mod stiffness;
mod stops;
mod switches;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let error = distance(found, expected);
    assert!(error <= tolerance, "{found:?}, expected {expected:?} (error {error:.1e})");
}

/// The largest difference, or NaN if there is one.
#[track_caller]
fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len(), "{found:?}, expected {expected:?}");
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

fn flat<const N: usize>(state: pendulum_runtime::State<f64, N>) -> Vec<f64> {
    [state.q, state.v].concat()
}

/// Runs the body once for each method, with `step` for those that need one.
macro_rules! for_each_method {
    ($method:ident, $step:expr, $body:block) => {{
        for_each_method!(@ $method, $body, Auto, Dop853, Radau,
            Rk4::new($step), GaussLegendre::new($step));
    }};
    (@ $method:ident, $body:block, $($value:expr),*) => {$(
        let $method = $value;
        println!("with {:?}", $method);
        $body
    )*};
}
use for_each_method;
