//! The flow speed at which two hinged pipes start to flutter, like a garden hose.

use examples::check;
use pendulum_runtime::plot::{Color, Figure, Marker, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// `fluid` is the fluid's share of the mass, and `u` its speed.
    struct Pipe;
    const n = 2;
    params: { u: 0, fluid: 0.3 };
    gravity: 0;
    chain: [l[1..=n] { length: 1, mass: 1, com: 1/2, inertia: 1/12, spring: 1 }];
    for i in 1..=n {
        kinetic: fluid * u * (l[i].vx * sin(l[i].angle) - l[i].vy * cos(l[i].angle));
    }
    // The momentum that the jet carries off.
    follower: { on: l[n], force: fluid * u^2 };
    force: { on: l[n], x: -fluid * u * l[n].vx, y: -fluid * u * l[n].vy };
}

/// From the Routh-Hurwitz condition, which is quadratic in `x = 5 − fluid · u²`.
fn critical_speed(fluid: f64) -> f64 {
    let (a, b) = (1.5 * fluid - 13.0 / 16.0, 1.75 - 7.5 * fluid);
    let x = 2.0 / ((b * b - 4.0 * a).sqrt() - b);
    ((5.0 - x) / fluid).sqrt()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pipe = Pipe::default();
    let branch = pipe.continuation("u", 0.0, 4.5).max_step(0.02).run()?;
    let hopf = branch.bifurcations()[0];
    let exact = critical_speed(pipe.fluid);
    println!("{hopf:.9} (closed form: {exact:.9}), {:.6} rad/s", hopf.frequency);
    check("the critical speed", hopf.parameter, exact, 1e-9)?;

    let (x, y) = (("fluid", 0.05, 0.95), ("u", 0.01, 8.0));
    let curve = pipe.bifurcation_curve(&hopf, x, y).run()?;
    let exact =
        (1..10).map(|tenths| f64::from(tenths) / 10.0).map(|fluid| (fluid, critical_speed(fluid)));
    let exact = Series::marks(exact, Marker::Ring).color(Color::BLACK).label("closed form");
    let map = curve.plot_on(pipe.stability_map(x, y).run()?.plot()).with(exact);
    let locus = branch.plot_root_locus().x_range(-4.0, 1.0).title("Eigenvalues for fluid = 0.3");
    let panels = [locus, map.title("The critical speed").y_label("flow speed u")];
    Figure::grid(2, panels).size(1000, 440).save(examples::output("pipe.png")?)?;
    Ok(())
}
