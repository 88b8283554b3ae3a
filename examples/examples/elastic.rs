//! A bob on a spring that bounces twice as fast as it swings. Set bouncing, it starts to swing,
//! until the swing has all the energy and hands it back.

use std::error::Error;
use std::f64::consts::TAU;

use examples::check;
use pendulum_runtime::plot::{Color, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// The bob's weight stretches the spring by a third, to 1 m.
    struct Elastic;
    root: bob { length: 0.75, mass: 1, extension: { spring: 4 * 9.81 } };
    gravity: 9.81;
}

const SAG: f64 = 0.25;

fn main() -> Result<(), Box<dyn Error>> {
    let model = Elastic::default();
    let rest = model.equilibrium(State::default()).run()?.state;
    let modes = model.linearize(0.0, &rest).modes()?;
    let [swing, bounce] = [0, 1].map(|mode| modes[mode].eigenvalue.norm());
    println!("it swings at {swing:.4} rad/s, and bounces at {bounce:.4}");
    check("the ratio of the frequencies", bounce / swing, 2.0, 1e-12)?;

    // To the swing, a bounce is a length that varies by the share ε. Averaging gives the rate 3 ε ω / 4.
    let share = 0.02;
    let orbit = model.periodic_orbit(State::at_rest([0.0, SAG + share]), TAU / bounce).run()?;
    let (rate, averaged) =
        (orbit.multipliers()[0].norm().ln() / orbit.period(), 0.75 * share * swing);
    println!(
        "a bounce of 2 cm makes a swing grow by {rate:.5} per second (averaging: {averaged:.5})"
    );
    check("the rate of growth", rate, averaged, share * averaged)?;

    let run = model.simulate(State::at_rest([0.005, SAG + 0.1]), 0.0, 70.0).run()?;
    let samples = run.sample(0.01)?;
    let table = samples.table_with_links(&model)?;
    let path = table.numbers("bob.x")?.iter().copied().zip(table.numbers("bob.y")?.iter().copied());
    let widest = samples.states().iter().max_by(|a, b| a.q[0].total_cmp(&b.q[0]));
    let widest = widest.ok_or("the run is empty")?;
    println!("a bounce of 10 cm becomes a swing of {:.3} rad", widest.q[0]);

    let path = Series::line(path).color(Color::BLUE.lighter(0.5)).width(0.4);
    model
        .draw(0.0, widest)
        .with(path)
        .size(420, 480)
        .save(examples::output("elastic_path.png")?)?;
    run.plot().size(900, 440).save(examples::output("elastic.png")?)?;
    Ok(())
}
