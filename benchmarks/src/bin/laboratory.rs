//! Replays and fits the laboratory pendulums for `laboratory.py`: `laboratory replay|fit|time FOLDER`.
//!
//! The parameters are those that Kaheman, Fasel, Bramburger, Strom, Kutz and Brunton published with
//! their records, at <https://github.com/dynamicslab/MultiArm-Pendulum>.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use pendulum_runtime::fit::Fit;
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pendulum! {
    struct Double;
    params: {
        a1: 0.10856521461039578, I1: 4.3752942975691005e-4, I2: 1.268829392577409e-3,
        k1: 2.3714278269358068e-4, k2: 1.0000001933055762e-5,
    };
    gravity: 9.808580233621502;
    zero: up;
    root: l1 { length: 0.17271920381751893, mass: 0.09384397479834065, com: a1, inertia: I1, damper: k1 };
    children: [l2 { length: 0.2, mass: 0.13759597049941155, com: 0.11677901844565573, inertia: I2, damper: k2 }];
}

pendulum! {
    struct Triple;
    gravity: 9.808343841220692;
    zero: up;
    root: l1 {
        length: 0.17279973742232446, mass: 0.2581719983683373, com: 0.15999992826909096,
        inertia: 1.000434693421481e-4, damper: 1.4770954836040133e-3,
    };
    chain: [
        l2 {
            length: 0.2287, mass: 0.2794277832970256, com: 0.20293921346068808,
            inertia: 3.141595157746477e-4, damper: 2.595766277545854e-4,
        },
        l3 {
            length: 0.2, mass: 0.1186242324850691, com: 0.18370874151585612,
            inertia: 1.6873903743833067e-4, damper: 1e-5,
        },
    ];
}

const FREE: [&str; 5] = ["a1", "I1", "I2", "k1", "k2"];

/// One table for each value in the column `segment`.
fn segments(folder: &Path, rig: &str) -> Outcome<Vec<Table>> {
    let all = Table::load(folder.join(format!("multiarm_{rig}_free_swing.csv")))?;
    let (mut tables, mut first) = (Vec::new(), 0);
    for rows in all.numbers("segment")?.chunk_by(|a, b| a == b).map(<[f64]>::len) {
        let mut table = Table::new();
        for name in all.names() {
            let column =
                all.numbers(name)?.get(first..first + rows).ok_or("a column ends early")?;
            table = table.with_numbers(name, column.iter().copied());
        }
        tables.push(table);
        first += rows;
    }
    Ok(tables)
}

/// Prints the errors of runs from each segment's first row, as rows of a table.
fn replay<const N: usize>(model: &impl Model<N, Real = f64>, folder: &Path, rig: &str) -> Outcome {
    for (segment, table) in segments(folder, rig)?.iter().enumerate() {
        let (times, mut start, mut angles) = (table.numbers("t_s")?, State::default(), Vec::new());
        for i in 0..N {
            angles.push(table.numbers(&format!("theta{}_rad", i + 1))?);
            start.q[i] = angles[i][0];
            start.v[i] = table.numbers(&format!("omega{}_rad_s", i + 1))?[0];
        }
        let run = model.simulate(start, times[0], times[times.len() - 1]).run()?;
        let (mut squares, mut largest) = ([0.0; N], 0.0_f64);
        for (row, &t) in times.iter().enumerate() {
            for (i, angle) in run.at(t)?.q.into_iter().enumerate() {
                squares[i] += (angle - angles[i][row]).powi(2);
                largest = largest.max((angle - angles[i][row]).abs());
            }
        }
        let rms = squares.map(|sum| format!("{:.4}", (sum / times.len() as f64).sqrt()));
        println!("| {rig} | {segment} | {} | {largest:.4} |", rms.join(", "));
    }
    Ok(())
}

/// Fits the angles of the segments that the authors fitted.
fn fit(model: &Double, tables: &[Table]) -> Outcome<Fit<Double>> {
    let [first, second, third, ..] = tables else { return Err("three segments are needed".into()) };
    let fitter = model.fit(first, &FREE).record(second).record(third);
    Ok(fitter
        .column("t", "t_s")
        .column("l1.angle", "theta1_rad")
        .column("l2.angle", "theta2_rad")
        .run()?)
}

fn print(fit: &Fit<Double>) {
    let numbers = [fit.values(), fit.errors(), &[fit.rms()]].concat();
    println!("{}", numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(" "));
}

fn main() -> Outcome {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, job, folder] = &arguments[..] else { return Err("it takes a job and a folder".into()) };
    let folder = Path::new(folder);
    if job == "replay" {
        replay(&Double::default(), folder, "double")?;
        return replay(&Triple::default(), folder, "triple");
    }
    let tables = segments(folder, "double")?;
    if job == "fit" {
        // Each parameter is 30% too high or too low, in every combination.
        for signs in 0..1 << FREE.len() {
            let mut model = Double::default();
            for (k, name) in FREE.into_iter().enumerate() {
                let factor = if signs >> k & 1 == 1 { 1.3 } else { 0.7 };
                model.set_parameter(name, factor * model.parameter(name)?)?;
            }
            print(&fit(&model, &tables)?);
        }
        return Ok(());
    }
    let (started, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let found = fit(&Double::default(), &tables)?;
        least = least.min(start.elapsed().as_secs_f64());
        if started.elapsed().as_secs() >= 1 {
            print(&found);
            println!("{least}");
            return Ok(());
        }
    }
}
