//! Seeded properties of random models with carts, springs and followers.

use pendulum_runtime::analysis::{Bifurcation, Criticality, Kind};
use pendulum_runtime::prelude::*;

/// A linear congruential generator, with the constants of Knuth's MMIX.
struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Every number is a parameter times the units of `metre`, `kilogram` and `second`. Only the load
/// `p` is given in those units.
macro_rules! family {
    ($name:ident, $n:tt, $($cart:tt)*) => {
        pendulum! {
            struct $name;
            params: {
                p: 0, metre: 1, kilogram: 1, second: 1, weight: 0, tracking: 1, taper: 0,
                stiffness: 1, hardening: 0, damping: 1, tether: 1, quadratic: 0,
            };
            let torque = kilogram * metre^2 / second^2;
            gravity: weight * metre / second^2;
            zero: up;
            $($cart)*
            chain: [l[1..=$n] {
                length: metre * (1 + taper / i),
                mass: kilogram * (2 - taper) / i,
                spring: cubic(stiffness * torque, hardening * torque),
                damper: torque * second * (damping + quadratic * second * abs(l[i].bend_rate)),
            }];
            follower: { on: l[$n], force: p, tracking: tracking };
        }
    };
}

family!(Fixed2, 2,);
family!(Fixed3, 3,);
family!(Carried1, 1, cart: {
    mass: kilogram, damper: damping * kilogram / second,
    spring: cubic(tether * kilogram / second^2, hardening * kilogram / (metre * second)^2),
};);
family!(Carried2, 2, cart: {
    mass: kilogram, damper: damping * kilogram / second, spring: 4 * tether * kilogram / second^2,
};);

/// The highest load, in natural units.
const HIGHEST: f64 = 4.0;

fn random<M: Model<N, Real = f64> + Default, const N: usize>(random: &mut Random) -> M {
    let mut model = M::default();
    let has_kink = random.between(0.0, 1.0) < 0.25;
    for (name, low, high) in [
        ("weight", -0.05, 0.05),
        ("tracking", 0.0, 1.3),
        ("taper", -0.3, 0.3),
        ("stiffness", 0.7, 1.3),
        ("hardening", -0.6, 0.6),
        ("damping", 0.2, 0.8),
        ("tether", 0.5, 3.0),
        ("quadratic", 0.0, f64::from(has_kink)),
    ] {
        model.set_parameter(name, random.between(low, high)).unwrap();
    }
    model
}

#[track_caller]
fn assert_same(found: &[f64], expected: &[f64], tolerance: f64, case: &str) {
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * (1.0 + b.abs());
    let is_same = found.len() == expected.len() && found.iter().zip(expected).all(is_near);
    assert!(is_same, "{case}: found {found:?}, expected {expected:?}");
}

/// What the studies find, in natural units.
#[derive(Default)]
struct Findings {
    words: Vec<String>,
    /// Those that come from Newton's method.
    exact: Vec<f64>,
    /// Those that come from a bracket or from an integration.
    rough: Vec<f64>,
    points: f64,
}

fn study<M: Model<N, Real = f64>, const N: usize>(model: &mut M, units: [f64; 3]) -> Findings {
    let [metre, kilogram, second] = units;
    for (name, value) in ["metre", "kilogram", "second"].into_iter().zip(units) {
        model.set_parameter(name, value).unwrap();
    }
    let (newton, names) = (kilogram * metre / (second * second), model.coordinate_names());
    let unit: [f64; N] = core::array::from_fn(|i| if names[i] == "cart" { metre } else { 1.0 });
    let natural = |q: [f64; N]| (0..N).map(move |i| q[i] / unit[i]);
    let mut found = Findings::default();

    model.set_parameter("p", 2.0 * newton).unwrap();
    let search = model.equilibria(unit.map(|x| -0.7 * x), unit.map(|x| 0.7 * x)).samples(64);
    let single = model.equilibrium(State::at_rest(unit.map(|x| 0.05 * x))).run().unwrap();
    for point in search.run().unwrap().points().iter().chain([&single]) {
        let linear = model.linearize(0.0, &point.state).verdict().unwrap();
        found.words.push(format!("{} {linear}", point.verdict));
        found.exact.extend(natural(point.state.q));
        found.exact.extend(point.eigenvalues.iter().flat_map(|z| [z.re * second, z.im * second]));
    }

    let branch = model.continuation("p", 0.0, HIGHEST * newton).run().unwrap();
    found.points = branch.points().len() as f64;
    for point in branch.bifurcations() {
        found.words.push(format!("{} {:?} {}", point.kind, point.criticality, point.is_smooth));
        found.exact.extend([point.parameter / newton, point.frequency * second]);
    }

    if let Some(hopf) = branch.bifurcations().iter().find(|point| point.kind == Kind::Hopf) {
        let [from, to] = [0.995, 1.005].map(|share| share * hopf.parameter);
        let cycles = model.orbit_continuation(hopf, from, to).max_step(0.2 * (to - from));
        let cycles = cycles.tolerance(1e-10).run().unwrap();
        let orbit = &cycles.points().last().unwrap().orbit;
        found.words.push(orbit.verdict().to_string());
        found.rough.extend(natural(orbit.amplitudes()).chain([orbit.period() / second]));
        found.rough.extend(orbit.multipliers().iter().map(|value| value.norm()));
    }
    found
}

fn rescale<M: Model<N, Real = f64> + Default, const N: usize>(seed: u64) -> usize {
    let (generator, mut orbits) = (&mut Random(seed), 0);
    for case in 0..CASES {
        let mut model: M = random(generator);
        let expected = study(&mut model, [1.0; 3]);
        let corner = [1, 2, 4].map(|bit| if case & bit == 0 { 1e8 } else { 1e-8 });
        for units in [corner, [0; 3].map(|_| 10.0_f64.powf(generator.between(-8.0, 8.0)))] {
            let (found, case) = (study(&mut model, units), format!("{seed}, {case}, {units:?}"));
            assert_eq!(found.words, expected.words, "{case}");
            assert_same(&found.exact, &expected.exact, 1e-9, &case);
            assert_same(&found.rough, &expected.rough, 1e-6, &case);
            assert_same(&[found.points], &[expected.points], 0.15, &case);
        }
        orbits += usize::from(!expected.rough.is_empty());
    }
    orbits
}

const CASES: usize = 8;

#[test]
fn other_units_change_no_equilibrium_verdict_bifurcation_or_multiplier() {
    let orbits = rescale::<Fixed2, 2>(1) + rescale::<Carried1, 2>(2) + rescale::<Carried2, 3>(3);
    assert!(orbits >= CASES, "only {orbits} orbits");
}

/// The factor by which a push along the critical mode grows, this share beyond the bifurcation.
fn growth<M: Model<N, Real = f64>, const N: usize>(
    model: &mut M,
    (point, offset): (&Bifurcation<f64, N>, f64),
    push: f64,
) -> (Verdict, f64) {
    const DURATION: f64 = 1000.0;
    model.set_parameter("p", point.parameter * (1.0 + offset)).unwrap();
    let linear = model.linearize(0.0, &State::default());
    let modes = linear.modes().unwrap().into_iter();
    let mode = modes.max_by(|a, b| a.eigenvalue.re.total_cmp(&b.eigenvalue.re)).unwrap();
    let part = |factor: Complex<f64>| core::array::from_fn(|i| (mode.shape[i] * factor * push).re);
    let start = State::new(part(Complex::ONE), part(mode.eigenvalue));
    // The largest coordinate in each fifth of the run. Its peaks are events.
    let (mut swings, i) = ([0.0_f64; 5], mode.shape.iter().position(|x| x.norm() > 0.99).unwrap());
    let simulation =
        model.simulate(start, 0.0, DURATION).max_step(DURATION / 20.0).event(|_, state| state.v[i]);
    let simulation = simulation.stop_when(Direction::Rising, |_, s| s.q[i].abs() - 10.0 * push);
    let summary = simulation.stream(|sample| {
        let fifth = (1..5).filter(|&k| 5.0 * sample.t >= f64::from(k) * DURATION).count();
        swings[fifth] = swings[fifth].max(sample.state.q[i].abs());
    });
    let factor = match summary.unwrap().stopped_by {
        Some(_) => 10.0,
        None if swings[4] < 0.1 * push => 0.1,
        None => swings[4] / swings[2],
    };
    (linear.verdict().unwrap(), factor)
}

/// Simulates on each side of the bifurcation at which stability is lost.
fn simulate_beside<M: Model<N, Real = f64>, const N: usize>(
    model: &mut M,
    point: &Bifurcation<f64, N>,
) {
    let unstable = if point.kind == Kind::Hopf { Verdict::Flutter } else { Verdict::Divergence };
    for (side, expected) in [(-1.0, Verdict::Stable), (1.0, unstable)] {
        let (verdict, small) = growth(model, (point, 1e-2 * side), 1e-5);
        assert_eq!((verdict, small > 1.0), (expected, side > 0.0), "{point}: {small}");

        // So near, a finite push lies outside the new branch: it falls back to a supercritical one,
        // and is driven off by a subcritical one.
        let push = if point.is_smooth { 1e-2 } else { 1e-4 };
        let (verdict, large) = growth(model, (point, 1e-8 * side), push);
        let seen = if large < 1.0 { Criticality::Supercritical } else { Criticality::Subcritical };
        assert_eq!((verdict, Some(seen)), (expected, point.criticality), "{point}: {large}");
    }
}

fn compare<M: Model<N, Real = f64> + Default, const N: usize>(
    seed: u64,
) -> Vec<(Kind, Criticality)> {
    let (generator, mut seen) = (&mut Random(seed), Vec::new());
    for _ in 0..CASES {
        let mut model: M = random(generator);
        let branch = model.continuation("p", 0.0, HIGHEST).run().unwrap();
        if let Some(point) = branch.bifurcations().first() {
            simulate_beside(&mut model, point);
            seen.extend(point.criticality.map(|side| (point.kind, side)));
        }
    }
    seen
}

#[test]
fn simulations_on_each_side_agree_with_the_verdict_and_the_criticality() {
    let seen = [
        compare::<Fixed2, 2>(4),
        compare::<Fixed3, 3>(5),
        compare::<Carried1, 2>(6),
        compare::<Carried2, 3>(7),
    ];
    for kind in [Kind::Hopf, Kind::Pitchfork] {
        for side in [Criticality::Supercritical, Criticality::Subcritical] {
            assert!(seen.concat().contains(&(kind, side)), "no {side} {kind} in {seen:?}");
        }
    }
}
