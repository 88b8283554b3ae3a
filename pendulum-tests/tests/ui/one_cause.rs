use pendulum_runtime::prelude::*;

// Each missing declaration is asked for once, and no neighbouring name is offered for it.
pendulum! {
    struct Undeclared;
    params: { c[1..=2]: 1 };
    chain: [l[1..=2] { mass: 2, spring: c }];
    potential: k * l3.x + k * l3.y + m1 + cart.x + cart.x^2;
    for i in 1..=n { potential: l[n].x }
}

// What follows a mistake is still read.
pendulum! {
    struct Recovered;
    zero: 1,
    /// The arm.
    root: arm { /** Heavy. */ mass: 2, damping: 1, damper: 1 };
    let a = a + 1;
    potential: wind + 2pi + hand.x;
}

fn main() {}
