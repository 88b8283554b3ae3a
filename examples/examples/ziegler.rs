//! Ziegler's column, and his paradox: the slightest damping lowers the load at which it flutters.

use examples::check;
use pendulum_runtime::plot::{Color, Figure, Marker, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// Two upright links under a force that follows the upper one.
    struct Ziegler;
    params: { p: 1, b: 0 };
    gravity: 0;
    zero: up;
    root: l1 { length: 1, mass: 2, spring: 1, damper: b };
    children: [l2 { length: 1, mass: 1, spring: 1, damper: b }];
    follower: { on: l2, force: p };
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let undamped = Ziegler::default().continuation("p", 0.0, 5.5).max_step(0.03).run()?;
    check("the number of bifurcations", undamped.bifurcations().len() as f64, 2.0, 0.0)?;
    for (point, sign) in undamped.bifurcations().iter().zip([-1.0, 1.0]) {
        let exact = 3.5 + sign * f64::sqrt(2.0);
        println!("b = 0: {} from p = {:.9} (7/2 ∓ √2: {exact:.9})", point.kind, point.parameter);
        check("the undamped load", point.parameter, exact, 1e-9)?;
    }

    let column = Ziegler { b: 0.1, ..Ziegler::default() };
    let damped = column.continuation("p", 0.0, 5.5).max_step(0.03).run()?;
    let hopf = damped.bifurcations()[0];
    let exact = 41.0 / 28.0 + column.b * column.b / 2.0;
    println!("b = 0.1: {hopf:.9} (41/28 + b²/2: {exact:.9})");
    check("the damped load", hopf.parameter, exact, 1e-9)?;
    if let Some(coefficient) = hopf.coefficient {
        println!("         first Lyapunov coefficient {coefficient:.6}");
    }

    let curve = column.bifurcation_curve(&hopf, ("b", 0.0, 1.5), ("p", 0.0, 3.0)).run()?;
    let onset = Series::marks([(0.0, undamped.bifurcations()[0].parameter)], Marker::Diamond);
    let paradox = curve.plot().with(onset.color(Color::BLUE).note("no damping at all"));
    let panels = [
        undamped.plot_root_locus().title("Eigenvalues without damping"),
        damped.plot_root_locus().title("Eigenvalues for b = 0.1"),
        paradox.title("The critical load jumps at b = 0").x_label("damping b").y_label("load p"),
    ];
    Figure::grid(3, panels).size(1200, 400).save(examples::output("ziegler.png")?)?;
    undamped.plot_eigenvalues().save(examples::output("ziegler_eigenvalues.png")?)?;
    Ok(())
}
