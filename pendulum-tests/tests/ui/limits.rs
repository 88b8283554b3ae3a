use pendulum_runtime::prelude::*;

pendulum! { struct Huge; chain: [l[1..=1000000000]] }
pendulum! { struct Dense; chain: [l[1..=21]]; kinetic: l1.rate^2 }
pendulum! { struct Rounded; const n = (10^30 + 5) - 10^30; chain: [l[1..=n]] }
pendulum! {
    struct Vast;
    chain: [l[1..=20]];
    for i in 1..=4096 { kinetic: (l1.vx * sin(l2.vx + i) + i * l2.vy)^2 }
}

fn main() {}
