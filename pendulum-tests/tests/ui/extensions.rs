use pendulum_runtime::pendulum;

pendulum! { struct Misspelt; root: l1 { extension: { sprung: 1 } } }
pendulum! { struct OfTheState; root: l1 { extension: l1.angle } }
pendulum! { struct Massless; root: l1 { mass: 0, inertia: 1, extension: { spring: 1 } } }
pendulum! { struct Crossed; root: l1 { extension: { stops: { min: 1, max: 0 } } } }
pendulum! { struct ThreeParts; root: l1 { com: (1, 2, 3) } }
pendulum! { struct Moving; root: l1; children: [l2 { attach: (1, t) }] }
pendulum! { struct TooLong; chain: [l[1..=129] { extension: { spring: 1 } }] }

fn main() {}
