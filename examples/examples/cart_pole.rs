//! A controller sampled at 100 Hz swings a pole up, on a short rail with stiction. The cart strikes
//! a buffer on the way. It ends beside the middle, where the controller's force no longer
//! outweighs the stiction.

use std::error::Error;
use std::f64::consts::PI;

use examples::check;
use pendulum_runtime::plot::{Figure, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// A uniform rod, on a cart that the force `u` pushes.
    struct CartPole;
    params: { u: 0, stiction: 0.6 };
    zero: up;
    cart: { mass: 1, force: u, friction: stiction, stops: { min: -0.3, max: 0.3, restitution: 0.3 } };
    root: pole { length: 0.6, mass: 0.2, com: 0.3, inertia: 0.2 * 0.6^2 / 12 };
}

/// In seconds.
const PERIOD: f64 = 0.01;
/// The length of a simple pendulum that swings as the rod does, in metres.
const LENGTH: f64 = 0.4;
/// The mass that the controller reckons with, in kilograms.
const MASS: f64 = 1.1;

/// The pole's angle from upright, between −π and π.
fn lean(state: &State<f64, 2>) -> f64 {
    (state.q[1] + PI).rem_euclid(2.0 * PI) - PI
}

/// The acceleration that the cart should have.
fn law(g: f64, state: &State<f64, 2>) -> f64 {
    let (x, angle, [speed, rate]) = (state.q[0], lean(state), state.v);
    if angle.abs() > 0.4 {
        // This pumps the pole's energy toward that of standing upright.
        let energy = 0.5 * LENGTH * rate * rate + g * (angle.cos() - 1.0);
        return (2.0 * energy * rate * angle.cos()).clamp(-5.0, 5.0) - 6.0 * x - 3.0 * speed;
    }
    // These gains put all four poles at −p.
    let p = 5.0_f64;
    let rail = LENGTH * p.powi(3) / g * (p * (x + LENGTH * angle) + 4.0 * (speed + LENGTH * rate));
    rail + (g + 6.0 * LENGTH * p * p) * angle + 4.0 * LENGTH * p * rate
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut model = CartPole::default();
    let run = model
        .simulate(State::at_rest([0.0, PI - 0.1]), 0.0, 8.0)
        .track_energy()
        .control(&mut model, PERIOD, |model, _t, state| {
            model.u = (MASS * law(model.g, state)).clamp(-15.0, 15.0);
        })
        .run()?;
    let impacts = run.times().windows(2).filter(|pair| pair[0] >= pair[1]).count();
    let balance = run.energy_balance().ok_or("the energy was not tracked")?;
    println!("impacts on the buffers: {impacts}, which take {:.2} J", -balance.impact_work);
    check("the energy that is not accounted for", balance.residual(), 0.0, 1e-7)?;

    let samples = run.sample(0.001)?;
    let reach = samples.states().iter().map(|state| state.q[0].abs()).fold(0.0, f64::max);
    check("the cart's reach", reach, 0.299, 0.001 + 1e-12)?;
    let offset = run.last().q[0].abs();
    println!("the cart ends {:.1} mm from the middle", 1e3 * offset);
    let pull = MASS * law(model.g, &State::at_rest([offset, 0.0]));
    check("the pull there", pull, model.stiction, 1e-3)?;
    check("the lean", lean(&run.last()), 0.0, 1e-4)?;

    let history = |label, value: fn(&State<f64, 2>) -> f64| {
        let points = samples.times().iter().zip(samples.states()).map(|(&t, s)| (t, value(s)));
        Figure::new().x_label("t (s)").y_label(label).with(Series::line(points))
    };
    let panels = [
        model.draw(run.end_time(), &run.last()),
        history("pole (rad)", |state| state.q[1]),
        history("cart (m)", |state| state.q[0]),
    ];
    Figure::grid(3, panels)
        .title("A cart-pole with stiction and end stops")
        .size(1100, 340)
        .save(examples::output("cart_pole.png")?)?;
    Ok(())
}
