//! The few models that the tests share.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use pendulum_runtime::orbit::Orbit;
use pendulum_runtime::prelude::*;

pendulum! {
    /// A unit pendulum, which is conservative while `b` and `torque` are 0.
    pub struct Simple;
    params: { g: 1, b: 0, torque: 0 };
    root: l1 { damper: b, torque: torque };
}

pendulum! {
    pub struct Single;
    scalar: f32;
    params: { g: 1 };
    root: l1;
}

pendulum! { pub struct Cart; params: { u: 0 }; gravity: 1; cart: { mass: 2, force: u }; root: l1 }

pendulum! { pub struct Double; root: l1; children: [l2] }

pendulum! {
    pub struct Ziegler;
    params: { p: 2.2, b: 1, k: 1 };
    gravity: 0;
    zero: up;
    root: l1 { length: 1, mass: 2, spring: 1, damper: b };
    children: [l2 { length: 1, mass: 1, spring: 1, damper: b }];
    follower: { on: l2, force: p, tracking: k };
}

pendulum! {
    pub struct Kapitza;
    params: { amplitude: 0.05, omega: 120 };
    zero: up;
    pivot: { y: amplitude * cos(omega * t) };
    period: 2 * pi / omega;
    root: l1;
}

pendulum! {
    /// States no period.
    pub struct Shaken;
    params: { a: 0.1, omega: 100 };
    zero: up;
    pivot: { y: a * cos(omega * t) };
    root: l1;
    children: [l2];
}

pendulum! {
    /// θ″ + b θ′ + g sin θ + c θ + d θ³ = f cos ωt.
    pub struct Driven;
    params: { g: 0, b: 0.1, c: 1, d: 0, f: 0.2, omega: 0.5 };
    period: 2 * pi / omega;
    root: l1 { length: 1, mass: 1, damper: b, spring: cubic(c, d), torque: f * cos(omega * t) };
}

/// The square of the driven pendulum's natural frequency, by which its drive is measured.
pub const STIFFNESS: f64 = 9.0 * PI * PI;

impl Driven {
    /// The pendulum that doubles its period as the drive, a share of its weight, passes 1.066.
    pub fn pendulum(drive: f64) -> Self {
        Self { g: STIFFNESS, b: 1.5 * PI, c: 0.0, d: 0.0, f: drive * STIFFNESS, omega: TAU }
    }

    pub const RELEASE: State<f64, 1> = State::new([-FRAC_PI_2], [0.0]);
}

pendulum! {
    /// With s = x² + x′², x″ + x = h(s) x′. Each root of h is a circle of period 2π, with the
    /// multiplier exp(2π s h′(s)). The second link is an oscillator that the first excites.
    pub struct Circles;
    params: { p: 0.5, shift: 0, a: -1, quartic: 0, bend: 0, stiffness: 0.09, feed: 0, pump: 0, lean: 0 };
    gravity: 0;
    let s = x.angle^2 + x.rate^2;
    let h = p + shift - bend * p^2 + a * s - quartic * s^2;
    root: x { length: 1, mass: 1, spring: 1, damper: -h };
    root: y { length: 1, mass: 1, spring: cubic(stiffness + pump * x.angle, 1), damper: 0.1 - feed * s, torque: -lean * y.angle^2 };
}

impl Circles {
    pub fn circle(&self, s: f64) -> Orbit<f64, 2> {
        self.periodic_orbit(State::at_rest([s.sqrt(), 0.0]), 6.0).run().unwrap()
    }
}
