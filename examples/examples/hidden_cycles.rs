//! Limit cycles below the flutter load. With soft springs or quadratic damping, Ziegler's upright
//! column is stable against small pushes only. Between the fold of cycles and the Hopf curve, a
//! larger one sets it swinging for good.

use std::error::Error;

use examples::check;
use pendulum_runtime::plot::{Figure, HeatMap};
use pendulum_runtime::prelude::*;

pendulum! {
    /// Springs whose moment levels off at `a`.
    struct Soft;
    params: { p: 0, a: 0.3 };
    gravity: 0;
    zero: up;
    chain: [l[1..=2] { length: 1, mass: 3 - i, spring: soft(1, a), damper: 1 }];
    follower: { on: l2, force: p };
}

pendulum! {
    /// The upper hinge's damping grows with its rate.
    struct Quadratic;
    params: { p: 0, c: 1 };
    gravity: 0;
    zero: up;
    root: l1 { length: 1, mass: 2, spring: 1, damper: 0.1 };
    children: [l2 { length: 1, mass: 1, spring: 1, damper: 0.1 + c * abs(l2.bend_rate) }];
    follower: { on: l2, force: p };
}

const SIDE: usize = 121;

/// The largest push in radians, and how long to wait for one to die away.
#[derive(Clone, Copy)]
struct Pushes {
    largest: f64,
    patience: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    // The Hopf load is 41/28 + b²/2. The first Lyapunov coefficient vanishes at a = 0.6237023953.
    let soft = study(
        "Soft springs",
        Soft::default(),
        ("a", 0.15, 0.9),
        [0.623_702_395_3, 55.0 / 28.0],
        Pushes { largest: 1.5, patience: 1000.0 },
    )?;
    let quadratic = study(
        "Quadratic damping",
        Quadratic::default(),
        ("c", 0.0, 2.0),
        [0.0, 41.0 / 28.0 + 0.005],
        Pushes { largest: 0.6, patience: 3000.0 },
    )?;
    let panels = soft.into_iter().chain(quadratic);
    Figure::grid(2, panels).size(1000, 760).save(examples::output("hidden_cycles.png")?)?;
    Ok(())
}

/// The map over one parameter and the load, and the region of attraction at one place on it.
fn study(
    title: &str,
    mut column: impl Model<2, Real = f64>,
    across: (&str, f64, f64),
    bautin: [f64; 2],
    Pushes { largest, patience }: Pushes,
) -> Result<[Figure; 2], Box<dyn Error>> {
    let loads = ("p", 0.5, 2.5);
    let hopf = column.continuation("p", 0.0, loads.2).run()?.bifurcations()[0];
    let cycles = column.orbit_continuation(&hopf, 0.0, loads.2).run()?;
    let fold = &cycles.bifurcations()[0];
    let folds = fold.curve(across, loads).run()?;
    let end = folds.bifurcations().first().ok_or("the folds reach no Bautin point")?;
    let (name, value) = (across.0, column.parameter(across.0)?);
    println!("{title}, {name} = {value}: {hopf:.6}, and cycles from p = {:.6}", fold.parameter);
    println!("  their fold ends on the Hopf curve at {name} = {:.7}", end.x.abs());
    check("the Bautin point", (end.x - bautin[0]).hypot(end.y - bautin[1]), 0.0, 1e-7)?;
    let map = column.stability_map(across, loads).run()?.plot();
    let map = folds.plot_on(column.bifurcation_curve(&hopf, across, loads).run()?.plot_on(map));

    // Halfway between the two, the unstable cycle is on the edge of the region of attraction.
    let load = fold.parameter.midpoint(hopf.parameter);
    let unstable = column.orbit_continuation(&hopf, load, loads.2).run()?;
    let edge = unstable.points().last().ok_or("there are no cycles")?.state;
    column.set_parameter("p", load)?;
    let near_edge = |share: f64| State::new(edge.q.map(|q| share * q), edge.v.map(|v| share * v));
    let times = times_to_rest(&column, vec![near_edge(0.98), near_edge(1.02)], patience)?;
    let is_edge = times[0].is_finite() && times[1].is_nan();
    check("whether the unstable cycle parts rest from swinging", is_edge.into(), 1.0, 0.0)?;

    let push = |cell: usize| largest * (2.0 * cell as f64 / (SIDE - 1) as f64 - 1.0);
    let starts =
        (0..SIDE * SIDE).map(|cell| State::at_rest([push(cell % SIDE), push(cell / SIDE)]));
    let times = times_to_rest(&column, starts.collect(), patience)?;
    let returned = times.iter().filter(|time| time.is_finite()).count();
    println!("  at p = {load:.3}, {returned} of {} pushes die away", times.len());
    let pushes = (-largest, largest);
    let region = HeatMap::new(pushes, pushes, SIDE, times).label("time to rest (white: never)");
    let region = Figure::new()
        .title(format!("Region of attraction at {name} = {value}, p = {load:.3}"))
        .x_label("lower link's start (rad)")
        .y_label("upper link's start (rad)")
        .heat_map(region);
    Ok([map.title(title).y_label("load p"), region])
}

/// When each start comes close to the upright, or NaN if it does not.
fn times_to_rest(
    column: &impl Model<2, Real = f64>,
    mut states: Vec<State<f64, 2>>,
    patience: f64,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let ensemble = column.ensemble(&mut states).method(Rk4::new(0.2));
    let is_upright = |_t, s: &State<f64, 2>| s.q.iter().chain(&s.v).all(|x| x.abs() < 0.02);
    let report = ensemble.until(is_upright).advance(0.0, patience)?;
    let ends = report.end_times().iter().zip(report.stopped());
    Ok(ends.map(|(&time, &stopped)| if stopped { time } else { f64::NAN }).collect())
}
