//! The models that the tests share.

use std::f64::consts::PI;

use pendulum_runtime::prelude::*;

pub use crate::runs::{PERIOD, RELEASED};

pendulum! {
    /// `θ″ + b θ′ + c θ + g sin θ = u + drive sin 2t`. By default, a plain pendulum with unit frequency.
    pub struct One;
    params: { g: 1, c: 0, b: 0, u: 0, drive: 0 };
    root: l1 { spring: c, damper: b, torque: u + drive * sin(2 * t) }
}

pendulum! {
    /// `θ″ + b θ′ + θ = −friction sign θ′`, which cannot stick.
    pub struct Signed;
    params: { b: 0, friction: 0 };
    gravity: 0;
    root: l1 { length: 1, mass: 1, spring: 1, damper: b, torque: -friction * sign(l1.rate) }
}

pendulum! { pub struct Single; scalar: f32; params: { b: 0 }; gravity: 1; root: l1 { length: 1, mass: 1, damper: b } }

pendulum! { pub struct Double; root: l1; children: [l2] }

pendulum! { pub struct DualDouble; params: { g: 9.8 }; root: l1; children: [l2, l3] }

pendulum! { pub struct Hard; gravity: 0; root: l1 { spring: hard(1, 0.5) } }

pendulum! {
    pub struct Shaken;
    params: { a: 0.1, b: 0.2 };
    angles: relative;
    pivot: { x: a * sin(3 * t), y: a * cos(5 * t) };
    cart: { mass: 2, spring: 3 };
    root: l1 { damper: b }
}

pub const UPRIGHT: State<f64, 3> = State::new([PI; 3], [-0.1, 0.0, 0.1]);

/// [`DualDouble`] from [`UPRIGHT`] at t = 1, 2 and 3, by a 22-digit Taylor method.
#[allow(clippy::unreadable_literal)]
pub const FALL: [State<f64, 3>; 3] = [
    State::new(
        [1.905942871049, 4.336652970986, 4.591717002696],
        [-3.017745424385, 2.405963055348, 2.978737924048],
    ),
    State::new(
        [-2.700037033276, 7.664096487511, 10.312800181985],
        [-3.198215837596, 0.249555056771, 6.465751746364],
    ),
    State::new(
        [-4.383946439402, 4.467983776307, 16.967921554134],
        [-2.368284939762, -3.969774729436, 5.525267309664],
    ),
];

/// `θ″ + θ = 0`.
pub fn oscillator() -> One {
    One { g: 0.0, c: 1.0, ..One::default() }
}

/// `θ″ + θ = −3 sin 2t`, which [`forced_motion`] solves.
pub fn forced() -> One {
    One { drive: -3.0, ..oscillator() }
}

pub fn forced_motion(t: f64) -> State<f64, 1> {
    State::new([t.cos() + (2.0 * t).sin()], [2.0 * (2.0 * t).cos() - t.sin()])
}

/// The period of [`One`]: 4 K(m) = 2π / AGM(1, √(1 − m)), with m = sin²(amplitude / 2).
pub fn period(amplitude: f64) -> f64 {
    let mean = |(a, b): (f64, f64), _| (a.midpoint(b), (a * b).sqrt());
    2.0 * PI / (0..10).fold((1.0, (amplitude / 2.0).cos()), mean).0
}

pendulum! {
    /// A square wave of torque, which has no value after the time `end`.
    pub struct Square;
    params: { end: 1e3 };
    gravity: 0;
    root: l1 { torque: sign(sin(300 * t)) * sign(sqrt(end - t)) }
}
