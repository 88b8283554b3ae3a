//! Twenty seconds of a tumbling double pendulum, recorded as two encoders would: wrapped, with noise,
//! with a dropout, and stamped by a calendar's clock. The fit starts a third off and without any
//! friction. Asked for the masses too, it says that a free swing cannot tell them.

use std::error::Error;
use std::f64::consts::{PI, TAU};

use examples::check;
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

pendulum! {
    struct Rig;
    params: { m1: 0.4, m2: 0.25, i1: 4e-3, i2: 2e-3, a2: 0.12, b: 1e-3, dry: 1.5e-3 };
    root: upper { length: 0.3, mass: m1, com: 0.16, inertia: i1, damper: 4e-3 };
    children: [lower { length: 0.25, mass: m2, com: a2, inertia: i2, damper: b, friction: dry }];
}

const NOISE: f64 = 0.02;

/// The table that a logger would have written.
fn record(rig: &Rig) -> Result<Table, Box<dyn Error>> {
    let samples = rig.simulate(State::at_rest([2.9, 2.0]), 0.0, 20.0).run()?.sample(0.02)?;
    let mut table = Table::new().with_numbers("time", samples.times().iter().map(|t| 1.7e9 + t));
    // Lehmer's generator, spread evenly so that its standard deviation is 1.
    let mut seed = 1_u64;
    let mut noise = || {
        seed = seed * 48_271 % 2_147_483_647;
        (seed as f64 / 2_147_483_647.0 - 0.5) * 12_f64.sqrt()
    };
    for (i, name) in ["encoder A", "encoder B"].into_iter().enumerate() {
        let reading = |(t, state): (&f64, &State<f64, 2>)| match t {
            11.0..12.5 => f64::NAN,
            _ => (state.q[i] + NOISE * noise() + PI).rem_euclid(TAU) - PI,
        };
        table = table.with_numbers(name, samples.times().iter().zip(samples.states()).map(reading));
    }
    Ok(table)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rig = Rig::default();
    let table = record(&rig)?;
    let guess = Rig { i1: 2.7e-3, i2: 2.7e-3, a2: 0.08, b: 0.0, dry: 0.0, ..rig };
    let fit = |free: &[&str]| {
        let fitter = guess.fit(&table, free).column("t", "time");
        fitter.column("upper.angle", "encoder A").column("lower.angle", "encoder B").run()
    };

    let found = fit(&["i1", "i2", "a2", "b", "dry"])?;
    println!("{found}");
    for ((name, &value), error) in found.names().iter().zip(found.values()).zip(found.errors()) {
        check(name, value, rig.parameter(name)?, 3.0 * error)?;
    }
    check("the residual", found.rms(), NOISE, 0.05 * NOISE)?;
    println!("b and dry are correlated by {:.2}", found.correlations()[(3, 4)]);
    found.plot().size(1000, 560).save(examples::output("identify.png")?)?;

    let vague = fit(&["m1", "m2", "i1", "i2", "a2", "b", "dry"])?;
    println!("with the masses free too, not determined: {}", vague.undetermined().join(", "));
    Ok(())
}
