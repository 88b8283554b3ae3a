//! The route of the rod forces keeps its digits wherever its margin lets it run.

use fastrand::Rng;

use super::check;
use super::properties::run;
use super::random::Sample;
use crate::module::{Body, Module, Role};

/// A rod's length, mass, centre of mass and inertia.
type Rod = [f64; 4];
/// A name, the weight at the end, and the rod at each place.
type Rope = (&'static str, f64, fn(i32) -> Rod);

fn uniform(length: f64, mass: f64) -> Rod {
    [length, mass, length / 2.0, mass * length * length / 12.0]
}

fn chain(links: usize) -> Module {
    let body = format!(
        "params: {{ r[1..={links}]: 0.5, j[1..={links}]: 0.1, load: 0 }};
        chain: [l[1..={links}] {{ com: r[i], inertia: j[i] }}];
        weight: {{ on: l{links}, mass: load }}"
    );
    check(&body).module()
}

/// The rope at rest, its constants, and whether they admit the rod forces.
fn prepare(module: &Module, (_, load, rod): Rope) -> (Sample, Vec<f64>, bool) {
    let value = |name: &str| match ("lmrj".find(&name[..1]), name[1..].parse::<i32>()) {
        (Some(kind), Ok(link)) => rod(link - 1)[kind],
        _ if name == "load" => load,
        _ => 9.81,
    };
    let parameters = module.description.parameter_names().into_iter().map(value).collect();
    let [q, v, a] = [(); 3].map(|()| vec![0.0; module.description.links.len()]);
    let sample = Sample { parameters, t: 0.0, q, v, a };
    let constants = run(&module[Role::Constants], &sample, &[]);
    let Body::Guarded { margin, .. } = module[Role::Accelerations].body else {
        panic!("the route has no fallback")
    };
    let is_admitted = constants[margin] > 0.0;
    (sample, constants, is_admitted)
}

/// Compares the two routes on ropes that are tangled, wavy, and straight, which is the worst.
fn assert_accurate(module: &Module, rope: Rope) {
    let (mut sample, constants, is_admitted) = prepare(module, rope);
    assert!(is_admitted, "{} is refused", rope.0);
    let rng = &mut Rng::with_seed(0);
    for (angle, spread) in [(0.0, 3.0), (0.7, 0.1), (0.7, 1e-3), (0.0, 1e-3)] {
        sample.q.fill_with(|| angle + spread * (2.0 * rng.f64() - 1.0));
        sample.v.fill_with(|| spread * (2.0 * rng.f64() - 1.0));
        let routes = module[Role::Accelerations].helpers();
        let [found, expected] = [0, 1].map(|route| run(&routes[route], &sample, &constants));
        let scale = expected.iter().fold(0.0_f64, |largest, x| largest.max(x.abs()));
        for (found, expected) in found.into_iter().zip(expected) {
            // The oracle's tolerance.
            let error = (found - expected).abs() / scale;
            assert!(error < 1e-11, "{} at {angle} ± {spread}: an error of {error:.1e}", rope.0);
        }
    }
}

#[test]
fn ropes_at_the_edge_of_the_margin_keep_eleven_digits() {
    let ropes: [Rope; 11] = [
        ("a heavy weight", 600.0, |_| uniform(1.0, 1.0)),
        ("a taper", 0.0, |i| uniform(1.0, 0.9_f64.powi(i))),
        ("a flare", 0.0, |i| uniform(1.0, 0.9_f64.powi(-i))),
        ("beads", 0.0, |i| uniform(1.0, if i % 2 == 0 { 1.0 } else { 30.0 })),
        ("uneven lengths", 0.0, |i| uniform(10_f64.powi(i % 3), 1.0)),
        ("nearly bobs", 0.0, |_| [1.0, 1.0, 1.0, 0.006]),
        ("nearly dumbbells", 0.0, |_| [1.0, 1.0, 0.5, 0.243]),
        ("nearly points", 0.0, |_| [1.0, 1.0, 0.5, 0.006]),
        ("flywheels", 0.0, |_| [1.0, 1.0, 0.5, 90.0]),
        ("a tiny rope", 0.0, |_| uniform(1e-6, 1e-15)),
        ("a huge rope", 0.0, |_| uniform(1e6, 1e15)),
    ];
    let module = chain(40);
    ropes.into_iter().for_each(|rope| assert_accurate(&module, rope));
    assert_accurate(&chain(256), ("the longest rope", 400.0, |_| uniform(1.0, 1.0)));
}

#[test]
fn one_rod_that_the_lumping_cannot_take_brings_in_the_fallback() {
    fn with(odd: Rod, i: i32) -> Rod {
        if i == 4 { odd } else { uniform(1.0, 1.0) }
    }
    let ropes: [Rope; 11] = [
        ("a bob", 0.0, |i| with([1.0, 1.0, 1.0, 0.0], i)),
        ("a dumbbell", 0.0, |i| with([1.0, 1.0, 0.5, 0.25], i)),
        ("no mass", 0.0, |i| with([1.0, 0.0, 0.5, 0.0], i)),
        ("no length", 0.0, |i| with([0.0, 1.0, 0.5, 0.1], i)),
        ("a wheel", 0.0, |i| with([0.0, 1.0, 0.0, 0.1], i)),
        ("a centre beyond the tip", 0.0, |i| with([1.0, 1.0, 1.2, 0.1], i)),
        ("a centre behind the hinge", 0.0, |i| with([1.0, 1.0, -0.2, 0.1], i)),
        ("a bare tip", 0.0, |_| [1.0, 1.0, 0.0, 0.1]),
        ("a crane", 1e4, |_| uniform(1.0, 1.0)),
        ("masses whose cubes underflow", 0.0, |_| uniform(1.0, 1e-120)),
        ("masses whose cubes overflow", 0.0, |_| uniform(1.0, 1e120)),
    ];
    let module = chain(10);
    for rope in ropes {
        assert!(!prepare(&module, rope).2, "{} is admitted", rope.0);
    }
}

/// The lumping cancels the length where it can, and the other route does not.
#[test]
fn rods_that_are_written_in_terms_of_their_length_are_the_same() {
    for rod in [
        "com: l[i] / 2, inertia: m[i] * l[i]^2 / 12",
        "com: r[i] * l[i], inertia: l[i] * j[i] * m[i]",
        "com: r[i], inertia: (m[i] * l[i])^2 * l[i] / 9",
    ] {
        let body =
            format!("params: {{ r[1..=12]: 0.5, j[1..=12]: 0.1 }}; chain: [l[1..=12] {{ {rod} }}]");
        let rope: Rope = (rod, 0.0, |i| [1.0 + 0.1 * f64::from(i), 2.0, 0.4, 0.1]);
        assert_accurate(&check(&body).module(), rope);
    }
}

#[test]
fn branches_and_single_precision_keep_to_articulated_bodies() {
    let rods = "{ com: l[i] / 2, inertia: m[i] / 12 }";
    for body in [
        format!("chain: [l[1..=20] {rods}]; children: [l[21..=22] {rods}]"),
        format!("chain: [l[1..=20] {rods}]; scalar: f32"),
    ] {
        let module = check(&body).module();
        assert!(module[Role::Accelerations].summary.contains("articulated bodies"), "{body}");
    }
}
