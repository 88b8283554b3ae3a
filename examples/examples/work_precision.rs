//! What each method's accuracy costs, on a chaotic pendulum and on a stiff rope.

use std::f64::consts::PI;
use std::time::Instant;

use pendulum_runtime::integrate::Method;
use pendulum_runtime::plot::{Figure, Series};
use pendulum_runtime::prelude::*;

pendulum! { struct DualDouble; taylor: true; params: { g: 9.8 }; root: l1; children: [l2, l3] }

pendulum! {
    struct Rope;
    const n = 20;
    chain: [l[1..=n] {
        length: 1 / n, mass: 1 / n, com: 0.5 / n, inertia: 1 / (12 * n^3), spring: 100, damper: 1
    }]
}

/// A run from time 0, with its known end.
struct Problem<M, const N: usize> {
    model: M,
    start: State<f64, N>,
    to: f64,
    end: State<f64, N>,
}

impl<M: Model<N, Real = f64>, const N: usize> Problem<M, N> {
    /// The largest error at the end and the best time within 50 ms of repeats, unless the run fails.
    fn measure(&self, method: impl Method<f64>, tolerance: f64) -> Option<(f64, f64)> {
        let (mut end, mut milliseconds) = (self.start, f64::INFINITY);
        let started = Instant::now();
        while started.elapsed().as_millis() < 50 {
            let clock = Instant::now();
            let run = self.model.simulate(self.start, 0.0, self.to).method(method);
            end = run.tolerance(tolerance).stream(|_| {}).ok()?.state;
            milliseconds = milliseconds.min(1e3 * clock.elapsed().as_secs_f64());
        }
        let errors = (0..N).flat_map(|i| [end.q[i] - self.end.q[i], end.v[i] - self.end.v[i]]);
        Some((errors.map(f64::abs).fold(0.0, f64::max), milliseconds))
    }

    fn adaptive(&self, name: &str, method: impl Method<f64>) -> Series {
        let tolerances = (4..=11).map(|digits| 0.1_f64.powi(digits));
        curve(name, tolerances.filter_map(|tolerance| self.measure(method, tolerance)))
    }

    /// Halves the step from `longest`, `count` times.
    fn fixed<K: Method<f64>>(
        &self,
        name: &str,
        method: fn(f64) -> K,
        longest: f64,
        count: i32,
    ) -> Series {
        let steps = (0..count).map(|halvings| longest * 0.5_f64.powi(halvings));
        curve(name, steps.filter_map(|step| self.measure(method(step), 1e-10)))
    }
}

fn curve(name: &str, points: impl Iterator<Item = (f64, f64)>) -> Series {
    let mut points: Vec<_> = points.collect();
    points.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (error, _) = points.last().expect("the finest setting gives a run");
    println!("  {name:<14} least error {error:.1e}");
    // A thousand times the finest tolerance, since chaos magnifies each step's error.
    assert!(*error < 1e-8, "{name} does not reach the known end");
    Series::line(points).label(name)
}

fn panel(title: &str) -> Figure {
    println!("{title}");
    let figure = Figure::new().title(title).x_log().y_log();
    figure.x_label("largest error at the end").y_label("time (ms)")
}

#[allow(clippy::unreadable_literal)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let fall = Problem {
        model: DualDouble::default(),
        start: State::new([PI; 3], [-0.1, 0.0, 0.1]),
        to: 3.0,
        // From a 22-digit Taylor method.
        end: State::new(
            [-4.383946439402, 4.467983776307, 16.967921554134],
            [-2.368284939762, -3.969774729436, 5.525267309664],
        ),
    };
    let chaotic = panel("Dual double pendulum, 3 s")
        .with(fall.adaptive("Dop853", Dop853))
        .with(fall.adaptive("Radau", Radau))
        .with(fall.adaptive("Auto", Auto).dashed())
        .with(fall.fixed("Rk4", Rk4::new, 0.01, 7))
        .with(fall.fixed("GaussLegendre", GaussLegendre::new, 0.04, 5))
        .with(fall.adaptive("Taylor", Taylor));

    let (model, start) = (Rope::default(), State::at_rest([1.0; 20]));
    let end = model.simulate(start, 0.0, 0.5).method(Dop853).tolerance(1e-14).run()?.last();
    let swing = Problem { model, start, to: 0.5, end };
    let stiff = panel("Damped rope of 20 stiff rods, 0.5 s")
        .with(swing.adaptive("Dop853", Dop853))
        .with(swing.adaptive("Radau", Radau))
        .with(swing.adaptive("Auto", Auto).dashed());

    let figure = Figure::grid(2, [chaotic, stiff]).size(1100, 460);
    Ok(figure.save(examples::output("work_precision.png")?)?)
}
