//! Times the branches of Beck's damped column for `columns.py`: `columns equilibria|cycles LINKS`.
//!
//! It prints the seconds, the points, the load at the Hopf point or the last cycle's period, and
//! the peak memory in MB.

mod support;

use std::time::Instant;

use pendulum_runtime::prelude::*;

const HIGHEST_LOAD: f64 = 20.0;

fn time<const N: usize>(column: &impl Model<N, Real = f64>) {
    let upright = || column.continuation("p", 0.0, HIGHEST_LOAD).run().expect("it converges");
    let cycles = std::env::args().any(|argument| argument == "cycles");
    let hopf = cycles.then(|| upright().bifurcations()[0]);
    let (started, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let (points, value) = if let Some(hopf) = &hopf {
            let branch = column.orbit_continuation(hopf, 0.0, HIGHEST_LOAD).run();
            let branch = branch.expect("it converges");
            let last = branch.points().last().expect("it has points");
            (branch.points().len(), last.orbit.period())
        } else {
            let branch = upright();
            (branch.points().len(), branch.bifurcations()[0].parameter)
        };
        least = least.min(start.elapsed().as_secs_f64());
        if started.elapsed().as_secs() >= 1 {
            return println!("{least} {points} {value} {}", support::peak_memory());
        }
    }
}

macro_rules! columns {
    ($($links:tt)*) => {$(
        if std::env::args().any(|argument| argument == stringify!($links)) {
            pendulum! {
                const n = $links;
                params: { p: 0 };
                gravity: 0;
                zero: up;
                let h = 1/n;
                root: l1 { length: h, mass: h, com: h/2, inertia: h^3/12, spring: 2*n, damper: 0.02*n };
                chain: [l[2..=n] { length: h, mass: h, com: h/2, inertia: h^3/12, spring: n, damper: 0.01*n }];
                follower: { on: l[n], force: p };
            }
            time(&Pendulum::default());
        }
    )*};
}

fn main() {
    columns!(2 5 10 20 40 256);
}
