//! How long a double pendulum takes to flip, from each of a million starts at rest.
//! White starts do not flip within 10 s.

use std::f64::consts::PI;

use examples::check;
use pendulum_runtime::plot::{Figure, HeatMap};
use pendulum_runtime::prelude::*;

pendulum! { root: l1; children: [l2] }

const SIDE: usize = 1024;
const PATIENCE: f64 = 10.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Pendulum::default();
    let angle = |cell: usize| PI * ((2 * cell + 1) as f64 / SIDE as f64 - 1.0);
    let start = |cell: usize| State::at_rest([angle(cell % SIDE), angle(cell / SIDE)]);

    // The cheapest flip raises the lower arm alone. A start with less energy never makes one.
    let barrier = model.energy(0.0, &State::at_rest([0.0, PI]));
    let cells: Vec<_> =
        (0..SIDE * SIDE).filter(|&cell| model.energy(0.0, &start(cell)) >= barrier).collect();
    let mut states: Vec<_> = cells.iter().map(|&cell| start(cell)).collect();

    let report = model
        .ensemble(&mut states)
        .method(Rk4::new(0.01))
        .until(|_t, s| s.q[0].abs() > PI || s.q[1].abs() > PI)
        .advance(0.0, PATIENCE)?;
    let flips = report.stopped().iter().filter(|&&flipped| flipped).count();
    println!("{flips} of {} starts flip within {PATIENCE} s", SIDE * SIDE);

    // The picture is its own mirror image through the centre, as the equations are.
    let mirrored = report.stopped().iter().zip(report.stopped().iter().rev());
    let unlike = mirrored.filter(|(start, mirror)| start != mirror).count();
    check(
        "the share of starts unlike their mirror image",
        unlike as f64 / flips as f64,
        0.0,
        0.01,
    )?;

    let mut times = vec![f64::NAN; SIDE * SIDE];
    for (member, &cell) in cells.iter().enumerate() {
        if report.stopped()[member] {
            times[cell] = report.end_times()[member];
        }
    }
    let angles = (angle(0), angle(SIDE - 1));
    let map = HeatMap::new(angles, angles, SIDE, times);
    Figure::new()
        .title("Time until an arm flips over the top")
        .x_label("upper arm's start (rad)")
        .y_label("lower arm's start (rad)")
        .heat_map(map.label("time (s)").log().range(0.3, PATIENCE))
        .equal_aspect()
        .size(690, 610)
        .save(examples::output("flip_time.png")?)?;
    Ok(())
}
