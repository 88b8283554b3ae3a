use pendulum_runtime::prelude::*;

pendulum! { struct Empty; root: l1 { stops: { restitution: 0.5 } } }
pendulum! { struct Crossed; root: l1 { stops: { min: 1, max: -1 } } }
pendulum! { struct Lively; root: l1 { stops: { min: 0, restitution: 1.5 } } }
pendulum! { struct Moving; root: l1 { stops: { min: sin(t) } } }
pendulum! { struct Misspelt; cart: { mass: 1, stops: { mn: 0, max: 1 } }; root: l1 }
pendulum! { struct Pushing; root: l1 { friction: -1 } }
pendulum! { struct Prescribed; root: arm { angle: t, friction: 1 }; children: [l2] }

fn main() {}
