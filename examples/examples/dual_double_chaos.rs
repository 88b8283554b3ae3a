//! Order and chaos in the dual double pendulum: Poincaré sections and the Lyapunov spectrum.

use std::f64::consts::PI;

use examples::check;
use pendulum_runtime::plot::Figure;
use pendulum_runtime::prelude::*;

pendulum! { root: l1; children: [l2, l3] }

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Pendulum::default();
    let mut panels = Vec::new();

    // Lower links that start together stay together, so each run of one energy draws a curve,
    // or else fills a region. Released from rest, the energy is set by 3 cos θ1 + 2 cos θ2.
    for height in [0.7, 2.6] {
        let release = |i: i32| {
            let share = (f64::from(i) + 0.5) * PI / 12.0;
            let upper = (1.0 - height * share.sin().powi(2) / 3.0).acos();
            let lower = (1.0 - height * share.cos().powi(2) / 2.0).acos().copysign(share.cos());
            State::at_rest([upper, lower, lower])
        };
        let section = model
            .poincare_section(release(0), 0.0, 400.0)
            .also_from((1..12).map(release))
            .event_when(Direction::Rising, |_t, s| s.q[0])
            .run()?;
        let title = format!("Arms together, {:.1} J above rest", height * model.g);
        panels.push(section.plot_phase("l2")?.title(title));
    }

    let fall = State::new([PI; 3], [-0.1, 0.0, 0.1]);
    let section = model.poincare_section(fall, 0.0, 1200.0);
    let section = section.event_when(Direction::Rising, |_t, s| s.q[0].sin()).run()?;
    panels.push(section.plot_phase("l2")?.title("After a fall from upright"));

    let spectrum = model.lyapunov(fall, 0.0, 1000.0).run()?;
    let exponents = spectrum.exponents();
    for i in 0..3 {
        let (exponent, error, pair) = (exponents[i], spectrum.errors()[i], exponents[5 - i]);
        println!(
            "λ{} = {exponent:.3} ± {error:.3}; with its pair, {:+.1e} (exact: 0)",
            i + 1,
            exponent + pair
        );
        check("the sum of a pair", exponent + pair, 0.0, 1e-6)?;
    }
    panels.push(spectrum.plot().title("Its Lyapunov spectrum"));
    Figure::grid(2, panels).size(720, 540).save(examples::output("dual_double_chaos.png")?)?;
    Ok(())
}
