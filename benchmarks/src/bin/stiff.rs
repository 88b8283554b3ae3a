//! Times the fall of a stiff rope for `stiff.py`: `stiff LINKS TOLERANCE`.
//!
//! It prints the seconds, the peak memory in MB, and the last state.

mod support;

use std::time::Instant;

use pendulum_runtime::prelude::*;

fn time<const N: usize>(rope: &impl Model<N, Real = f64>, tolerance: f64) {
    let (started, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let run = rope.simulate(State::at_rest([1.0; N]), 0.0, 1.0).tolerance(tolerance).run();
        let last = run.expect("the run succeeds").last();
        least = least.min(start.elapsed().as_secs_f64());
        if started.elapsed().as_millis() >= 200 {
            print!("{least} {}", support::peak_memory());
            return last.q.iter().chain(&last.v).for_each(|value| print!(" {value}"));
        }
    }
}

macro_rules! ropes {
    ($wanted:ident, $tolerance:ident, $($links:tt)*) => {$(
        if $wanted == stringify!($links) {
            pendulum! {
                const n = $links;
                let h = 1/n;
                chain: [l[1..=n] { length: h, mass: h, com: h/2, inertia: h^3/12, spring: 0.01*n, damper: 0.001*n }];
            }
            time(&Pendulum::default(), $tolerance);
        }
    )*};
}

fn main() {
    let argument = |index| std::env::args().nth(index).expect("it is given LINKS and TOLERANCE");
    let (links, tolerance) = (argument(1), argument(2).parse().expect("TOLERANCE is a number"));
    ropes!(links, tolerance, 20 100 256);
}
