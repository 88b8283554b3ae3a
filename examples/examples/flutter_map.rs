//! Where Ziegler's column flutters and where it diverges, over the load and its orientation.
//!
//! With k = 0 the load stays vertical, and with k = 1 it follows the upper link.

use examples::check;
use pendulum_runtime::analysis::Kind;
use pendulum_runtime::plot::Figure;
use pendulum_runtime::prelude::*;

pendulum! {
    struct Ziegler;
    params: { p: 0, k: 1, b: 0 };
    gravity: 0;
    zero: up;
    root: l1 { length: 1, mass: 2, spring: 1, damper: b };
    children: [l2 { length: 1, mass: 1, spring: 1, damper: b }];
    follower: { on: l2, force: p, tracking: k };
}

/// The nearest place to `k` at which flutter meets divergence, from the characteristic equation.
fn meeting(b: f64, k: f64) -> (f64, f64) {
    if b > 0.0 {
        return (5.0 / 9.0, 1.5);
    }
    let k = (61.0 + f64::sqrt(833.0).copysign(k - 61.0 / 76.0)) / 76.0;
    (k, 7.0 / (4.0 - 2.0 * k))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (x, y) = (("k", -0.25, 1.75), ("p", 0.0, 6.0));
    let mut panels = Vec::new();
    for (b, exact) in [(0.0, "k = (61 ± √833)/76, p = 7/(4 − 2k)"), (0.1, "k = 5/9, p = 3/2")]
    {
        println!("b = {b}: flutter should meet divergence at {exact}");
        let mut figure = Ziegler { b, ..Ziegler::default() }.stability_map(x, y).run()?.plot();
        // The first bifurcation along each of these lines lies on a different boundary.
        for k in [0.0, 1.0, 1.5] {
            let column = Ziegler { p: 0.0, k, b };
            let branch = column.continuation("p", 0.0, 6.0).run()?;
            let on_boundary = |frequency: f64| (frequency > 0.0) == (k == 1.0);
            let Some(first) =
                branch.bifurcations().iter().find(|point| on_boundary(point.frequency))
            else {
                continue;
            };
            let curve = column.bifurcation_curve(first, x, y).run()?;
            for point in curve.bifurcations() {
                println!(
                    "  {} curve: {} at k = {:.9}, p = {:.9}",
                    first.kind, point.kind, point.x, point.y
                );
                if point.kind == Kind::FlutterMeetsDivergence {
                    check("k at the meeting", point.x, meeting(b, point.x).0, 1e-8)?;
                    check("p at the meeting", point.y, meeting(b, point.x).1, 1e-8)?;
                }
            }
            figure = curve.plot_on(figure);
        }
        panels
            .push(figure.title(format!("Damping b = {b}")).x_label("tracking k").y_label("load p"));
    }
    Figure::grid(2, panels).size(1000, 500).save(examples::output("flutter_map.png")?)?;
    Ok(())
}
