//! The whipped rope again, with links that stretch, beside a rigid one. As the stretch is made
//! stiffer, the two move more and more alike.

use std::error::Error;
use std::f64::consts::FRAC_PI_2;

use examples::check;
use pendulum_runtime::plot::{Figure, Series};
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

pendulum! {
    /// A rope of 1 m and 1 kg. The hand starts from rest, so it gives no jolt.
    struct Rigid;
    const n = 12;
    pivot: { x: 0.25 * (1 - cos(8 * t)) };
    chain: [l[1..=n] {
        length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3), drag: 0.3/n, damper: 1e-3,
    }];
}

pendulum! {
    /// `axial` is the force that would double its length. Each spring stands for the rope between
    /// two centres of mass, so the first is twice as stiff.
    struct Elastic;
    const n = 12;
    params: { axial: 100, stroke: 0.25 };
    pivot: { x: stroke * (1 - cos(8 * t)) };
    let spring = n * axial * (1 + max(2 - i, 0));
    chain: [l[1..=n] {
        length: 1/n, mass: 1/n, com: 1/(2*n), inertia: 1/(12*n^3), drag: 0.3/n, damper: 1e-3,
        extension: { spring: spring, damper: spring / 1000 },
    }];
}

const END: f64 = 1.2;

/// Hanging straight, with each spring carrying the rods from its own on.
fn hanging(rope: &Elastic) -> State<f64, 24> {
    let mut state = State::default();
    for link in 0..12 {
        let spring = 12.0 * rope.axial * if link == 0 { 2.0 } else { 1.0 };
        state.q[2 * link + 1] = rope.g * (12 - link) as f64 / 12.0 / spring;
    }
    state
}

fn whipped<const N: usize>(
    rope: &impl Model<N, Real = f64>,
    start: State<f64, N>,
) -> Result<Table, Box<dyn Error>> {
    Ok(rope.simulate(start, 0.0, END).run()?.sample(0.002)?.table_with_links(rope)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rope = Elastic::default();
    let modes = Elastic { stroke: 0.0, ..rope }.linearize(0.0, &hanging(&rope)).modes()?;
    let axial = modes.iter().find(|mode| mode.shape[1].norm() > 1e3 * mode.shape[0].norm());
    let bounce = axial.ok_or("no mode is along the rope")?.eigenvalue.norm();
    let exact = FRAC_PI_2 * rope.axial.sqrt();
    println!("it bounces at {bounce:.3} rad/s (a continuous rope: {exact:.3})");
    check("the slowest axial mode", bounce, exact, 0.002 * exact)?;

    let (rigid, elastic) =
        (whipped(&Rigid::default(), State::default())?, whipped(&rope, hanging(&rope))?);
    let mut gaps = Vec::new();
    for axial in [1e4, 1e5] {
        let stiff = Elastic { axial, ..rope };
        let table = whipped(&stiff, hanging(&stiff))?;
        let pairs = table.numbers("l12.x")?.iter().zip(rigid.numbers("l12.x")?).take(200);
        gaps.push(pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max));
    }
    println!(
        "ten times as stiff, its end keeps {:.1} times as close to the rigid one's",
        gaps[0] / gaps[1]
    );
    check("the order of that convergence", (gaps[0] / gaps[1]).log10(), 1.0, 0.05)?;

    let mut speeds = Figure::new().x_label("t (s)").y_label("speed of the end (m/s)");
    let mut pulls = Figure::new().x_label("t (s)").y_label("force on the hand (N)");
    let mut shapes = Vec::new();
    for (table, label) in [(&rigid, "rigid"), (&elastic, "elastic")] {
        let (times, speed) = (table.numbers("t")?, table.numbers("l12.speed")?);
        let parts =
            table.numbers("l1.hinge_force_x")?.iter().zip(table.numbers("l1.hinge_force_y")?);
        let pull: Vec<_> = parts.map(|(x, y)| x.hypot(*y)).collect();
        let [fastest, hardest] = [speed, &pull].map(|all| all.iter().copied().fold(0.0, f64::max));
        println!("{label}: the end reaches {fastest:.1} m/s, and the hand takes {hardest:.0} N");
        let line = |values: &[f64]| Series::line(times.iter().copied().zip(values.iter().copied()));
        (speeds, pulls) =
            (speeds.with(line(speed).label(label)), pulls.with(line(&pull).label(label)));
        shapes.push(strokes(table)?.title(label));
    }
    let panels = shapes.into_iter().chain([speeds, pulls]);
    Figure::grid(2, panels).size(900, 760).save(examples::output("elastic_rope.png")?)?;
    Ok(())
}

/// The rope's shape at every 40th row.
fn strokes(table: &Table) -> Result<Figure, Box<dyn Error>> {
    let mut figure = Figure::new()
        .x_label("x (m)")
        .y_label("y (m)")
        .x_range(-0.55, 0.95)
        .y_range(-1.3, 0.2)
        .equal_aspect();
    for (row, &t) in table.numbers("t")?.iter().enumerate().step_by(40) {
        let mut shape = vec![[0.25 * (1.0 - (8.0 * t).cos()), 0.0]];
        for link in 1..=12 {
            let [x, y] = ["x", "y"].map(|axis| table.numbers(&format!("l{link}.{axis}")));
            shape.push([x?[row], y?[row]]);
        }
        figure = figure.with(Series::line(shape).color_by("t (s)", std::iter::repeat(t)));
    }
    Ok(figure)
}
