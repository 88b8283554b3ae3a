//! A bell is let go from 1.3 rad, and its clapper strikes on both sides. Hung lower, the clapper
//! swings as one with the bell and never strikes, which is why the Kaiserglocke of Cologne would not ring.

use std::error::Error;

use examples::check;
use pendulum_runtime::plot::{Figure, Marker, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// A bell of a tonne, with its clapper hinged `drop` below the bearings.
    struct Bell;
    params: { drop: 0.05 };
    angles: relative;
    root: bell { length: 1.2, mass: 1000, com: 0.55, inertia: 412.5 };
    children: [clapper { attach: drop, length: 0.9, mass: 35, com: 0.75, inertia: 3.9375, stops: { min: -0.35, max: 0.35, restitution: 0.3 } }];
}

/// Both swing as pendulums of one length if `drop = (J − M s l) / (M s + m (l − c))`. The bell has
/// the inertia `J` about its bearings, and the clapper swings as a pendulum of length `l`.
const SILENT: f64 = (715.0 - 550.0 * 0.9) / (550.0 + 35.0 * (0.9 - 0.75));

fn main() -> Result<(), Box<dyn Error>> {
    let swing = |model: Bell| model.simulate(State::at_rest([1.3, 0.0]), 0.0, 10.0).track_energy();
    let (ringing, silent) =
        (swing(Bell::default()).run()?, swing(Bell { drop: SILENT, ..Bell::default() }).run()?);

    // A run holds the time of an impact twice, with the state before it and after it.
    let (times, states) = (ringing.times(), ringing.states());
    let strokes: Vec<_> = (1..times.len()).filter(|&k| times[k] <= times[k - 1]).collect();
    let balance = ringing.energy_balance().ok_or("the energy was not tracked")?;
    println!("{} strokes take {:.1} J", strokes.len(), -balance.impact_work);
    check("the energy that is not accounted for", balance.residual(), 0.0, 1e-4)?;

    let stray = silent.states().iter().map(|state| state.q[1].abs()).fold(0.0, f64::max);
    println!("hung {SILENT:.3} m below the bearings, the clapper never moves in the bell");
    check("the silent clapper's bend", stray, 0.0, 1e-8)?;

    let mut history = Figure::new().x_label("t (s)").y_label("the clapper's bend (rad)");
    for (run, label) in [(&ringing, "hung high"), (&silent, "hung low")] {
        let samples = run.sample(0.005)?;
        let points =
            samples.times().iter().zip(samples.states()).map(|(&t, state)| (t, state.q[1]));
        history = history.with(Series::line(points).label(label));
    }
    let marks = strokes.iter().map(|&k| (times[k], states[k].q[1]));
    let first = *strokes.first().ok_or("the bell is silent")?;
    let panels = [
        Bell::default().draw(times[first], &states[first]).title("The first stroke"),
        history.with(Series::marks(marks, Marker::Circle).label("strokes")),
    ];
    Figure::grid(2, panels).size(1100, 400).save(examples::output("bell.png")?)?;
    Ok(())
}
