//! What the tests of runs share.

use pendulum_runtime::State;

/// The period of [`One`] from rest at 1 rad: 4 K(sin² ½).
pub const PERIOD: f64 = 6.699_975_664_370;
pub const RELEASED: State<f64, 1> = State::new([1.0], [0.0]);

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let error = distance(found, expected);
    assert!(error <= tolerance, "{found:?}, expected {expected:?} (error {error:.1e})");
}

/// The largest difference, or NaN if there is one.
#[track_caller]
pub fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len(), "{found:?}, expected {expected:?}");
    found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

pub fn flat<const N: usize>(state: State<f64, N>) -> Vec<f64> {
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
pub(crate) use for_each_method;
