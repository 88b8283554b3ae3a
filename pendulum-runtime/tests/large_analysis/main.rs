//! Stability of models with many links, and of many random ones.

mod properties;

use pendulum_runtime::analysis::Kind;
use pendulum_runtime::prelude::*;

macro_rules! beck {
    ($name:ident, $n:tt) => {
        pendulum! {
            struct $name;
            const n = $n;
            params: { p: 0, eta: 0 };
            gravity: 0;
            zero: up;
            root: l1 {
                length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3),
                spring: 2*n, damper: 2*n*eta,
            };
            chain: [l[2..=n] {
                length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3),
                spring: n, damper: n*eta,
            }];
            follower: { on: l[n], force: p };
        }
    };
}

beck!(Beck20, 20);
beck!(Beck40, 40);
beck!(Beck64, 64);
beck!(Beck100, 100);
beck!(Beck256, 256);

pendulum! {
    struct Fan;
    params: { b: 0 };
    gravity: 1;
    root: l1 { length: 1, mass: 1 };
    children: [l[2..=60] { length: 1, mass: 1, drag: b }];
}

fn only_bifurcation<const N: usize>(column: &impl Model<N, Real = f64>) -> (Kind, f64) {
    let branch = column.continuation("p", 0.0, 25.0).run().unwrap();
    let [point] = branch.bifurcations() else { panic!("{:?}", branch.bifurcations()) };
    (point.kind, point.parameter)
}

#[test]
fn becks_column_flutters_at_the_reference_loads() {
    let found = [only_bifurcation(&Beck20::default()), only_bifurcation(&Beck40::default())];
    for ((kind, load), expected) in found.into_iter().zip([19.900_308, 20.013_202]) {
        assert!(kind == Kind::Flutter && (load - expected).abs() < 1e-6, "{kind} at {load}");
    }
}

#[test]
fn slight_internal_damping_nearly_halves_becks_load() {
    // To first order in the damping, the load does not depend on how much there is.
    let [(kind, load), (_, other)] =
        [1e-4, 1e-5].map(|eta| only_bifurcation(&Beck20 { p: 0.0, eta }));
    assert!(kind == Kind::Hopf && load < 0.56 * 19.9, "{kind} at {load}");
    assert!((load - other).abs() < 1e-3, "{load} and {other}");
}

#[test]
fn a_wide_fan_has_one_eigenvalue_many_times_over() {
    for (b, verdict) in [(0.0, Verdict::Marginal), (0.2, Verdict::Stable)] {
        let linear = Fan { b }.linearize(0.0, &State::default());
        let root = Complex::new(-b / 2.0, f64::sqrt(1.0 - b * b / 4.0));
        let eigenvalues = linear.eigenvalues().unwrap();
        assert_eq!(eigenvalues.iter().filter(|&&value| (value - root).norm() < 1e-10).count(), 58);
        assert_eq!(linear.verdict().unwrap(), verdict);
    }
}

// The values of the damped columns are from the inverted companion matrix, in NumPy.

#[test]
fn a_long_damped_column_has_one_hopf_point() {
    let found = [
        only_bifurcation(&Beck64 { p: 0.0, eta: 0.01 }),
        only_bifurcation(&Beck100 { p: 0.0, eta: 0.001 }),
    ];
    for ((kind, load), expected) in found.into_iter().zip([10.960_258, 10.936_732]) {
        assert!(kind == Kind::Hopf && (load - expected).abs() < 1e-6, "{kind} at {load}");
    }
}

#[test]
fn slight_flutter_shows_beside_modes_that_are_a_million_times_as_fast() {
    let linear = Beck100 { p: 14.0, eta: 0.001 }.linearize(0.0, &State::default());
    assert_eq!(linear.verdict().unwrap(), Verdict::Flutter);
    let growth = linear.eigenvalues().unwrap()[0].re;
    assert!((growth - 0.009_61).abs() < 1e-5, "{growth}");
}

#[test]
fn the_slowest_mode_of_256_links_is_that_of_a_cantilever() {
    // The first root of 1 + cos β cosh β = 0.
    let beta = 1.875_104_068_711_961_f64;
    let ratio = (beta.cosh() + beta.cos()) / (beta.sinh() + beta.sin());
    let slope = |x: f64| x.sinh() + x.sin() - ratio * (x.cosh() - x.cos());
    for (eta, verdict) in
        [(0.0, Verdict::Marginal), (0.001, Verdict::Stable), (0.01, Verdict::Stable)]
    {
        let linear = Beck256 { p: 0.0, eta }.linearize(0.0, &State::default());
        let modes = linear.modes().unwrap();
        assert_eq!(linear.verdict().unwrap(), verdict);
        // Links depart from the continuum by about 1/n². With C = η K, Re λ = −η |λ|²/2 exactly.
        let value = modes[0].eigenvalue;
        assert!((value.norm() / (beta * beta) - 1.0).abs() < 2e-5, "{value}");
        assert!((value.re + 0.5 * eta * value.norm_sqr()).abs() < 1e-9, "{value}");
        for (i, angle) in modes[0].shape.iter().enumerate() {
            let expected = slope(beta * (i as f64 + 0.5) / 256.0) / slope(beta);
            assert!((angle - expected).norm() < 1e-4, "link {i}: {angle} for {expected}");
        }
    }
}

#[test]
fn a_long_undamped_column_flutters_at_becks_load() {
    // The continuum's is 20.050954, and links fall short of it by about 60/n².
    let verdict = |p| Beck256 { p, eta: 0.0 }.linearize(0.0, &State::default()).verdict().unwrap();
    assert_eq!([verdict(20.049), verdict(20.051)], [Verdict::Marginal, Verdict::Flutter]);
}

#[test]
fn a_free_cart_keeps_its_double_zero_beside_slow_damped_modes() {
    pendulum! {
        const n = 80;
        cart: { mass: 1 };
        chain: [l[1..=n] { length: 1/n, mass: 1/n, spring: n, damper: n/100 }];
    }
    let eigenvalues = Pendulum::default().linearize(0.0, &State::default()).eigenvalues().unwrap();
    assert_eq!(eigenvalues[..2], [Complex::ZERO; 2]);
    assert!(eigenvalues[2..].iter().all(|value| value.re < 0.0), "{eigenvalues:?}");
}

#[test]
fn creep_is_stable_however_heavy_the_damping() {
    pendulum! {
        params: { b: 1 };
        gravity: 0;
        chain: [l[1..=4] { length: 1, mass: 1, spring: i, damper: b }];
    }
    for b in [1e5, 1e8, 1e10, 1e12, 1e15] {
        let linear = Pendulum { b }.linearize(0.0, &State::default());
        assert_eq!(linear.verdict().unwrap(), Verdict::Stable);
        // Each hinge relaxes on its own, at the rate spring / damper.
        for (value, spring) in linear.eigenvalues().unwrap().into_iter().zip([1.0, 2.0, 3.0, 4.0]) {
            assert!((value * b / spring + 1.0).norm() < 1e-7, "{value} for b = {b}");
        }
    }
}
