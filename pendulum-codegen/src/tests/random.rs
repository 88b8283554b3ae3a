//! Seeded random models and states.

use fastrand::Rng;

use crate::description::CoordinateKind;
use crate::graph::Symbol;
use crate::model::Model;

pub struct Sample {
    pub parameters: Vec<f64>,
    pub t: f64,
    pub q: Vec<f64>,
    pub v: Vec<f64>,
    pub a: Vec<f64>,
}

impl Sample {
    pub fn new(model: &Model, rng: &mut Rng) -> Self {
        let parameters = model
            .parameters
            .iter()
            .map(|parameter| parameter.default * (0.6 + 0.8 * rng.f64()))
            .collect();
        let coordinates = model.coordinates();
        let [mut q, v, a]: [Vec<_>; 3] =
            [(); 3].map(|()| coordinates.iter().map(|_| 2.0 * rng.f64() - 1.0).collect());
        for (q, coordinate) in q.iter_mut().zip(coordinates) {
            *q *= if coordinate.kind == CoordinateKind::Extension { 0.2 } else { 1.0 };
        }
        Self { parameters, t: rng.f64(), q, v, a }
    }

    pub fn value(&self, symbol: Symbol) -> f64 {
        match symbol {
            Symbol::Parameter(i) => self.parameters[i],
            Symbol::Time => self.t,
            Symbol::Position(i) => self.q[i],
            Symbol::Rate(i) => self.v[i],
            Symbol::Acceleration(i) => self.a[i],
            other => panic!("{other:?} is left in an equation"),
        }
    }
}

/// How much of the language a random model uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Features {
    /// Point masses under gravity.
    Bobs,
    /// Point masses with any load, which the tension route must carry too.
    LoadedBobs,
    All,
    /// Point masses with any load, of which many extend.
    ExtendingBobs,
    /// All, with links that extend and points off their axes.
    Extending,
    /// One chain of rods with inertias, and any load.
    Rods,
}

const BOB_PROPERTIES: [&str; 10] = [
    "length: 0.7",
    "mass: 2 * w",
    "spring: c",
    "spring: cubic(c, 0.4), rest: 0.1",
    "spring: hard(c, 40)",
    "spring: soft(c, 0.8)",
    "spring: c * (1 + SELF.rate^2), rest: t / 5",
    "damper: b * abs(SELF.bend_rate)",
    "drag: b",
    "torque: sin(3 * t) - b * tanh(OTHER.vx)",
];

/// None of them brings a bob near its hinge, where its angle has no meaning.
const EXTENSIONS: [&str; 5] = [
    "extension: { spring: 9 * c }",
    "extension: { spring: cubic(c, 2), damper: b, force: sin(t) - b * OTHER.extension_rate }",
    "extension: { spring: hard(c, 5), force: OTHER.x * SELF.extension }",
    "extension: b * sin(2 * t)",
    "extension: w / 3 + t^3 / 9",
];

const EXTENSION_LOADS: [&str; 3] = [
    "potential: c * SELF.extension^2 * cos(OTHER.angle)",
    "dissipation: b * (SELF.extension_rate - OTHER.vx)^2",
    "kinetic: w * SELF.extension_rate * sin(OTHER.angle + t)",
];

const LOADS: [&str; 12] = [
    "follower: { on: SELF, force: c, tracking: 0.6, skew: 0.2, offset: b }",
    "follower: { on: SELF, force: c + OTHER.y }",
    "restraint: { on: SELF, spring: soft(c, 2), damper: b }",
    "force: { on: SELF, x: cos(t), y: -b * SELF.vy, moment: OTHER.bend }",
    "weight: { on: SELF, mass: w }",
    "potential: c * sqrt(1 + (SELF.x - OTHER.y)^2) + b * cos(SELF.bend)",
    "potential: exp(-t) * atan2(SELF.x, 9 + OTHER.angle^2) + max(SELF.y, 0.1)^2",
    "potential: (2 + sin(SELF.angle))^w + asin(SELF.bend / 90) * ln(2 + OTHER.x^2)",
    "dissipation: b * (SELF.vx - OTHER.rate)^2 + cosh(SELF.bend_rate / 4)",
    "dissipation: b * (1 + SELF.vx^2 + SELF.vy^2)^1.5",
    "kinetic: w * (SELF.vx * sin(SELF.angle) - SELF.vy * cos(t))",
    "kinetic: w * (2 + cos(OTHER.x)) * (SELF.rate + OTHER.vy)^2 + b * SELF.bend_rate^4",
];

/// A model with `links` links, in absolute angles. At most one of them has a prescribed angle.
pub fn body(links: usize, features: Features, rng: &mut Rng) -> String {
    let parents: Vec<Option<usize>> = (0..links)
        .map(|i| {
            if features == Features::Rods {
                return i.checked_sub(1);
            }
            (i > 0 && rng.u8(..10) > 0)
                .then(|| if rng.u8(..3) > 0 { i - 1 } else { rng.usize(..i) })
        })
        .collect();
    let fill = |text: &str, own: usize, rng: &mut Rng| {
        text.replace("SELF", &format!("l{own}"))
            .replace("OTHER", &format!("l{}", rng.usize(..links)))
    };
    let has_bodies = matches!(features, Features::All | Features::Extending);
    let extends = matches!(features, Features::ExtendingBobs | Features::Extending);
    let mut texts = vec![String::new(); links];
    for i in (0..links).rev() {
        let mut properties: Vec<&str> = Vec::new();
        let mut choices =
            if features == Features::Bobs { Vec::new() } else { BOB_PROPERTIES.to_vec() };
        if extends && rng.u8(..3) > 0 {
            properties.push(EXTENSIONS[rng.usize(..EXTENSIONS.len())]);
        }
        if features == Features::Extending {
            choices.push("com: (0.8, -w / 2)");
            choices.extend(parents[i].map(|_| "attach: (w, 0.3)"));
        }
        if has_bodies {
            choices.extend([
                "com: 0.3",
                "inertia: w / 5",
                if parents[i].is_some() { "attach: 0.4" } else { "at: (0.2, -w)" },
            ]);
            choices.extend((i == 0 && links > 1).then_some("angle: 0.3 + sin(2 * t)^2"));
        }
        if features == Features::Rods {
            properties.push(["inertia: w / 5", "inertia: 0.07"][rng.usize(..2)]);
            choices.extend(["com: 0.3", "com: b"]);
            if i == 0 {
                choices.extend(["at: (0.2, -w)", "angle: 0.3 + sin(2 * t)^2"]);
            }
        }
        for choice in choices {
            if rng.u8(..4) == 0 && !properties.iter().any(|earlier| earlier[..4] == choice[..4]) {
                properties.push(choice);
            }
        }
        let children: Vec<&str> =
            (i..links).filter(|&j| parents[j] == Some(i)).map(|j| texts[j].as_str()).collect();
        texts[i] = format!(
            "l{i} {{ children: [{}], {} }}",
            children.join(", "),
            fill(&properties.join(", "), i, rng)
        );
    }

    let mut statements = vec!["params: { c: 3, b: 0.2, w: 0.6 }".to_owned()];
    statements.extend(
        (0..links).filter(|&i| parents[i].is_none()).map(|i| format!("root: {}", texts[i])),
    );
    if features != Features::Bobs {
        let cart = "cart: { mass: 2, force: b * t, spring: cubic(c, 1), damper: b }";
        let extras = ["zero: up", "pivot: { x: b * sin(3 * t), y: t^2 / 4 }", cart];
        let offered = if features == Features::LoadedBobs { &extras[..2] } else { &extras[..] };
        statements.extend(offered.iter().filter(|_| rng.bool()).map(|&extra| extra.to_owned()));
        let most_coordinates = if extends { 2 * links } else { links };
        let loads = if most_coordinates < 20 { &LOADS[..] } else { &LOADS[..LOADS.len() - 1] };
        let loads = [loads, if extends { &EXTENSION_LOADS } else { &[] }].concat();
        for _ in 0..rng.usize(..4 + links / 4) {
            statements.push(fill(loads[rng.usize(..loads.len())], rng.usize(..links), rng));
        }
    }
    statements.join(";\n")
}
