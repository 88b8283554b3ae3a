//! A trolley is pushed for 5 s, and coasts to a halt in as long. That is about the period of its
//! load, which so ends up nearly still. Hoisting from 6 m to 2 m on the way spoils the timing.

use std::error::Error;

use examples::check;
use pendulum_runtime::plot::{Figure, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    struct Crane;
    params: { push: 500, hoist: 0.2 };
    cart: { mass: 400, force: push * (1 - sign(t - 5)) / 2, friction: 250 };
    root: cable { length: 6, mass: 5, extension: -hoist * min(t, 20) };
    children: [load { length: 1, mass: 80, com: (0.8, 0.2), inertia: 9, damper: 20 }];
}

fn main() -> Result<(), Box<dyn Error>> {
    // The load hangs with its centre of mass under the hook.
    let start = State::at_rest([0.0, 0.0, (-0.2_f64).atan2(0.8)]);
    let mut sway = Figure::new().x_label("t (s)").y_label("the cable's angle (rad)");
    let mut travel = Figure::new().x_label("t (s)").y_label("x (m)");
    for (hoist, label) in [(0.2, "hoisting"), (0.0, "not hoisting")] {
        let crane = Crane { hoist, ..Crane::default() };
        let run = crane.simulate(start, 0.0, 30.0).track_energy().run()?;
        let balance = run.energy_balance().ok_or("the energy was not tracked")?;
        check("the energy that is not accounted for", balance.residual(), 0.0, 1e-4)?;

        // The cable is inside the system, so only the push and the friction change its momentum.
        let state = run.at(4.0)?;
        let [hook, tip] = crane.velocities(4.0, &state).map(|velocity| velocity[0]);
        let centre = hook + 0.8 * (tip - hook) - 0.2 * state.v[2] * state.q[2].sin();
        let momentum = 400.0 * state.v[0] + 5.0 * hook + 80.0 * centre;
        check("the momentum after 4 s", momentum, 4.0 * (crane.push - 250.0), 1e-5)?;

        let table = run.sample(0.02)?.table_with_links(&crane)?;
        let (times, angles) = (table.numbers("t")?, table.numbers("cable.angle")?);
        let left = angles[1000..].iter().copied().fold(0.0, f64::max);
        println!(
            "{label}: the trolley halts at {:.2} m, with a sway of {left:.3} rad",
            run.last().q[0]
        );
        let line = |values: &[f64]| Series::line(times.iter().copied().zip(values.iter().copied()));
        sway = sway.with(line(angles).label(label));
        if hoist > 0.0 {
            travel = travel.with(line(table.numbers("cart.x")?).label("trolley"));
            travel = travel.with(line(table.numbers("load.x")?).label("load"));
            run.animate(&crane).duration(8.0).frames(100).save(examples::output("crane.gif")?)?;
        }
    }
    Figure::grid(2, [travel, sway]).size(1000, 380).save(examples::output("crane.png")?)?;
    Ok(())
}
