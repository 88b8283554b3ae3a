//! Independent derivations must agree, on seeded random models at random states.

use fastrand::Rng;

use super::model;
use super::random::{Features, Sample, body};
use crate::graph::{Derivative, Node, Symbol};
use crate::mechanics::{self, Mechanics, Method};
use crate::model::Model;
use crate::module::program::Input;
use crate::module::tape::{Operation, Tape};
use crate::module::{Function, Module, Role};
use crate::optimise::optimise;

struct Case {
    body: String,
    model: Model,
    mechanics: Mechanics,
    sample: Sample,
}

impl Case {
    fn new(body: String, rng: &mut Rng) -> Self {
        let model = model(&body);
        Self { mechanics: mechanics::derive(&model), sample: Sample::new(&model, rng), body, model }
    }

    fn values(&self, nodes: &[Node]) -> Vec<f64> {
        self.mechanics.graph.evaluate(nodes, |symbol| self.sample.value(symbol))
    }

    fn quantity(&self, role: Role) -> Vec<f64> {
        let found = self.mechanics.quantities.iter().find(|quantity| quantity.0 == role);
        found.map_or(Vec::new(), |(_, nodes)| self.values(nodes))
    }

    fn accelerations(&self) -> Vec<f64> {
        self.values(&self.mechanics.routes.candidates[0].accelerations)
    }

    /// The tolerance is relative to the largest expected entry, or to 1.
    #[track_caller]
    fn assert_close(&self, what: &str, found: &[f64], expected: &[f64], tolerance: f64) {
        let scale = expected.iter().fold(1.0_f64, |largest, x| largest.max(x.abs()));
        let is_close = found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * scale);
        assert!(is_close, "{what}: {found:?}, expected {expected:?}, in\n{}", self.body);
    }
}

/// Each seed cycles through the sizes, the features and both kinds of angle. Half as many again
/// have links that extend.
fn cases(count: u64, sizes: std::ops::RangeInclusive<usize>) -> impl Iterator<Item = Case> {
    use Features::{All, Bobs, Extending, ExtendingBobs, LoadedBobs};
    (0..count + count / 2).map(move |seed| {
        let rng = &mut Rng::with_seed(seed);
        let rigid = [Bobs, LoadedBobs, All, All];
        let extending = [ExtendingBobs, Extending, Extending, Extending];
        let features = if seed < count { rigid } else { extending }[rng.usize(..4)];
        let (links, angles) =
            (rng.usize(sizes.clone()), if rng.u8(..3) == 0 { "relative" } else { "absolute" });
        Case::new(format!("angles: {angles}; {}", body(links, features, rng)), rng)
    })
}

#[test]
#[ignore = "slow"]
fn every_route_agrees_with_the_lagrangian() {
    let (mut tensions, mut articulated) = (0, 0);
    for case in cases(300, 1..=6).filter(|case| case.mechanics.has_mass_matrix) {
        let routes = &case.mechanics.routes.candidates;
        let lagrangian = routes.iter().find(|route| route.method == Method::Factorisation).unwrap();
        for route in routes {
            tensions += usize::from(route.method == Method::Tensions);
            articulated += usize::from(route.method == Method::Articulated);
            let (found, expected) =
                (case.values(&route.accelerations), case.values(&lagrangian.accelerations));
            case.assert_close(&format!("{:?}", route.method), &found, &expected, 1e-11);
        }
    }
    assert!(
        tensions > 100 && articulated > 200,
        "only {tensions} and {articulated} cases took those routes"
    );
}

#[test]
#[ignore = "slow"]
fn rod_forces_agree_with_articulated_bodies_whether_unrolled_or_rolled() {
    let mut taken = 0;
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let angles = if rng.bool() { "relative" } else { "absolute" };
        let text = body(rng.usize(8..=30), Features::Rods, rng);
        let case = Case::new(format!("angles: {angles}; {text}"), rng);
        let [articulated, rods, ..] = &case.mechanics.routes.candidates[..] else { continue };
        if rods.method != Method::RodForces || case.values(rods.margin.as_slice())[0] <= 0.0 {
            continue;
        }
        taken += 1;
        let expected = case.values(&articulated.accelerations);
        let module = optimise(mechanics::derive(&case.model));
        let constants = run(&module[Role::Constants], &case.sample, &[]);
        for route in module[Role::Accelerations].helpers() {
            case.assert_close(route.name, &run(route, &case.sample, &constants), &expected, 1e-11);
        }
        assert_eq!(module[Role::Accelerations].helpers()[0].name, "by_rod_forces");
    }
    assert!(taken > 60, "only {taken} cases took that route");
}

#[test]
#[ignore = "slow"]
fn inverse_dynamics_and_the_mass_matrix_fit_the_accelerations() {
    for mut case in cases(120, 1..=14) {
        let (free, extra) = (case.accelerations(), case.sample.a.clone());
        let mut expected = case.quantity(Role::MassMatrix);
        if case.mechanics.has_mass_matrix {
            let row = |row: &[f64]| row.iter().zip(&extra).map(|(m, a)| m * a).sum();
            expected = expected.chunks(extra.len()).map(row).collect();
        }
        case.sample.a = free.iter().zip(&extra).map(|(free, extra)| free + extra).collect();
        case.assert_close("M a − f", &case.quantity(Role::InverseDynamics), &expected, 1e-10);
    }
}

/// The slope of `function` at 0, by a five-point difference that is good to about 1e-10.
fn slope(mut function: impl FnMut(f64) -> f64) -> f64 {
    let h = 1e-5;
    (8.0 * (function(h) - function(-h)) - (function(2.0 * h) - function(-2.0 * h))) / (12.0 * h)
}

#[test]
#[ignore = "slow"]
fn energy_changes_by_the_power_of_the_loads_and_the_support() {
    for mut case in cases(200, 1..=8) {
        case.sample.a = case.accelerations();
        let power: f64 = case.quantity(Role::Powers).iter().sum();
        let (t, q, v) = (case.sample.t, case.sample.q.clone(), case.sample.v.clone());
        let change = slope(|step| {
            case.sample.t = t + step;
            for i in 0..q.len() {
                (case.sample.q[i], case.sample.v[i]) =
                    (q[i] + step * v[i], v[i] + step * case.sample.a[i]);
            }
            case.quantity(Role::Energies).iter().sum()
        });
        case.assert_close("dE/dt", &[power], &[change], 1e-7);
        assert!(power == 0.0 || !case.mechanics.description.conservative, "{}", case.body);
    }
}

#[test]
#[ignore = "slow"]
fn momenta_are_the_slopes_of_the_kinetic_energy() {
    for mut case in cases(60, 1..=12) {
        let (momenta, v) = (case.quantity(Role::Momenta), case.sample.v.clone());
        let by_rate = |i: usize| {
            slope(|step| {
                case.sample.v.clone_from(&v);
                case.sample.v[i] += step;
                case.quantity(Role::Energies)[0]
            })
        };
        let expected: Vec<f64> = (0..v.len()).map(by_rate).collect();
        case.assert_close("∂T/∂v", &momenta, &expected, 1e-8);
    }
}

#[test]
#[ignore = "slow"]
fn absolute_and_relative_angles_describe_one_motion() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let features = if seed < 100 { Features::All } else { Features::Extending };
        let text = body(rng.usize(1..=8), features, rng);
        let mut relative = Case::new(format!("angles: relative; {text}"), rng);
        let absolute = Case::new(text, rng);

        // A prescribed angle is 0.3 + sin² 2t. These are it and its two derivatives.
        let t = absolute.sample.t;
        let driven = [0.3 + (2.0 * t).sin().powi(2), 2.0 * (4.0 * t).sin(), 8.0 * (4.0 * t).cos()];
        let bends = |angles: &[f64], driven: f64| {
            let mut bends = angles.to_vec();
            for link in &absolute.model.links {
                if let (Some(i), Some(parent)) = (link.hinge.coordinate(), link.parent) {
                    let base = absolute.model.links[parent].hinge.coordinate();
                    bends[i] -= base.map_or(driven, |j| angles[j]);
                }
            }
            bends
        };
        let Sample { parameters, q, v, .. } = &absolute.sample;
        relative.sample = Sample {
            parameters: parameters.clone(),
            t,
            q: bends(q, driven[0]),
            v: bends(v, driven[1]),
            a: Vec::new(),
        };
        relative.assert_close(
            "accelerations",
            &relative.accelerations(),
            &bends(&absolute.accelerations(), driven[2]),
            1e-10,
        );
        let energies = |case: &Case| case.quantity(Role::Energies);
        relative.assert_close("energies", &energies(&relative), &energies(&absolute), 1e-12);
    }
}

#[test]
#[ignore = "slow"]
fn held_joints_move_as_they_are_told_and_free_ones_take_their_impulses() {
    let mut held = 0;
    for seed in 0..80 {
        let rng = &mut Rng::with_seed(seed);
        let features = if seed % 4 == 0 { Features::ExtendingBobs } else { Features::Extending };
        let angles = if rng.bool() { "relative" } else { "absolute" };
        let mut text = format!("angles: {angles}; {}", body(rng.usize(1..=7), features, rng));
        let hinges = (!text.contains("angle: 0.3")).then_some("children: [");
        text = hinges.map_or(text.clone(), |key| text.replace(key, "friction: b, children: ["));
        let mut case = Case::new(text.replace("extension: {", "extension: { friction: b,"), rng);
        let contacts: Vec<_> = case.model.contacts().map(|joint| joint.coordinate).collect();
        let Some(piece) = case.mechanics.piece.take().filter(|_| !contacts.is_empty()) else {
            continue;
        };
        case.mechanics = *piece;
        let mut is_free = vec![true; case.sample.q.len()];
        for i in contacts {
            is_free[i] = rng.bool();
            held += usize::from(!is_free[i]);
            case.sample.parameters.extend([f64::from(is_free[i]), 1.0, 0.0]);
        }
        case.sample.parameters.resize(case.mechanics.description.parameters.len(), 1.0);

        let inputs = case.sample.a.clone();
        case.sample.a = case.quantity(Role::Response);
        let (jumps, mut found) = (case.sample.a.clone(), case.quantity(Role::MassMatrix));
        let bases = case.model.bases();
        for (i, base) in bases.iter().enumerate().rev() {
            base.iter().for_each(|&base| found[base] += found[i]);
        }
        for i in (0..found.len()).filter(|&i| !is_free[i]) {
            found[i] = jumps[i] - bases[i].map_or(0.0, |base| jumps[base]);
        }
        case.assert_close("the inputs", &found, &inputs, 1e-10);
    }
    assert!(held > 100, "only {held} joints were held");
}

/// Runs a function's program in `f64`, as any back end's code would.
pub fn run(function: &Function, sample: &Sample, constants: &[f64]) -> Vec<f64> {
    let (tape, mut registers) = (Tape::new(function.program()), Vec::<f64>::new());
    for operation in tape.operations {
        registers.push(match operation {
            Operation::Number(number) => number,
            Operation::Time => sample.t,
            Operation::Input(Input::Parameters, index) => sample.parameters[index],
            Operation::Input(Input::Constants, index) => constants[index],
            Operation::Input(Input::Positions, index) => sample.q[index],
            Operation::Input(Input::Rates, index) => sample.v[index],
            Operation::Input(_, index) => sample.a[index],
            Operation::Neg(x) => -registers[x],
            Operation::Binary(binary, a, b) => binary.evaluate(registers[a], registers[b]),
            Operation::MulAdd(a, b, c) => registers[a].mul_add(registers[b], registers[c]),
            Operation::Call(function, x) => function.evaluate(registers[x]),
        });
    }
    tape.results.iter().map(|&result| registers[result]).collect()
}

/// Threads may share a module, and it borrows nothing.
const _: fn(Module) -> Box<dyn Send + Sync> = |module| Box::new(module);

#[test]
#[ignore = "slow"]
fn programs_compute_what_their_graphs_say_whether_unrolled_or_rolled() {
    let regular = [
        "chain: [l[1..=41]]",
        "chain: [l[1..=41] { extension: { spring: 50 } }]",
        "root: top; chain: [l[1..=30] { com: (0.5, 0.1), attach: (0.9, i / 99), extension: sin(t) / (9 + i) }]",
        "chain: [l[1..=40] { com: l[i] / 2, inertia: m[i] / 9, spring: 3 }]",
        "chain: [l[1..=41] { length: 1, mass: 1, com: 1 / i, inertia: 1, drag: 2 }]",
        "root: top; children: [l[1..=30]]; angles: relative",
        "params: { c[1..=40]: i }; cart: { mass: 3 }; zero: up;
         chain: [l[1..=40] { mass: 1/i, com: l[i]/2, inertia: 0.1, spring: hard(c[i], 9), drag: 0.1 }];
         for i in 2..=40 { potential: (l[i].x - l[i - 1].y)^2; follower: { on: l[i], force: t, tracking: 1/i } }",
    ];
    let regular = regular.map(|text| Case::new(text.to_owned(), &mut Rng::with_seed(1)));
    for case in cases(60, 1..=40).chain(regular) {
        let (Case { mechanics, sample, .. }, module) =
            (&case, optimise(mechanics::derive(&case.model)));
        let constants = run(&module[Role::Constants], sample, &[]);
        let accelerations = &module[Role::Accelerations];
        for route in accelerations.helpers().iter().chain([accelerations]) {
            case.assert_close(
                route.name,
                &run(route, sample, &constants),
                &case.accelerations(),
                1e-9,
            );
        }
        for (role, nodes) in &mechanics.quantities {
            let found = run(&module[*role], sample, &[]);
            case.assert_close(&format!("{role:?}"), &found, &case.values(nodes), 1e-13);
        }
    }
}

#[test]
#[ignore = "slow"]
fn tangents_agree_with_the_plain_chain_rule() {
    for mut case in cases(40, 1..=26) {
        case.model.is_exported = true;
        let module = optimise(mechanics::derive(&case.model));
        let intermediates = run(&module[Role::Intermediates], &case.sample, &[]);
        let (graph, Sample { q, parameters, .. }) = (&case.mechanics.graph, &case.sample);
        for (role, symbol, count) in [
            (Role::AlongPositions, Symbol::Position as fn(usize) -> Symbol, q.len()),
            (Role::AlongRates, Symbol::Rate, q.len()),
            (Role::AlongParameters, Symbol::Parameter, parameters.len()),
        ] {
            // `run` finds the direction where the accelerations would be.
            case.sample.a = (0..count).map(|i| (i as f64).cos()).collect();
            let seeds = (0..count).map(|i| (symbol(i), graph.symbol(Symbol::Acceleration(i))));
            let mut along = Derivative::along(seeds.collect());
            let route = case.mechanics.routes.candidates.last().unwrap();
            let slopes: Vec<_> =
                route.accelerations.iter().map(|&a| along.of(graph.expr(a)).node).collect();
            let found = run(&module[role], &case.sample, &intermediates);
            case.assert_close(&format!("{role:?}"), &found, &case.values(&slopes), 1e-9);
        }
    }
}
