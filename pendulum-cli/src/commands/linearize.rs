//! `pendulum linearize`.

use std::fmt::Write;

use clap::{ArgMatches, Command};
use pendulum_loaded::Model;

use crate::arguments::{Values, number, start, study};
use crate::failure::Done;
use crate::output::{Outputs, aligned, short};

/// The modes that the summary lists and the figure draws. The summary adds those that grow.
const SHOWN: usize = 8;

const EXAMPLES: &str = "\
Examples:
  pendulum linearize ziegler.pendulum --set p=2.2
  pendulum linearize dual.pendulum -o modes.csv -o modes.png";

pub fn command() -> Command {
    let formats = "Write the modes as .csv, or draw them as .svg or .png; may be repeated";
    study("linearize", "Find the modes and the stability of a state", formats, EXAMPLES)
        .args(start())
        .arg(number("at", "TIME", "The time; 0 by default"))
}

pub fn run(arguments: &ArgMatches) -> Done {
    let (outputs, model) = (Outputs::new(arguments, false)?, arguments.model()?);
    let (t, y) = (arguments.one("at").unwrap_or(0.0), arguments.state(&model)?);
    let linear = model.instance.linearize(t, &y);
    let modes = linear.modes()?;
    let mut rows =
        vec![["mode", "growth rate", "frequency", "damping ratio"].map(String::from).to_vec()];
    for (k, mode) in
        modes.iter().enumerate().filter(|(k, mode)| *k < SHOWN || mode.eigenvalue.re > 0.0)
    {
        let numbers = [mode.eigenvalue.re, mode.frequency(), mode.damping_ratio()].map(short);
        rows.push([(k + 1).to_string()].into_iter().chain(numbers).collect());
    }
    let mut summary = format!("{}{}\n{}", linear.verdict()?, caveat(&model, t, &y), aligned(&rows));
    if modes.len() >= rows.len() {
        let _ =
            writeln!(summary, "and {} faster ones that do not grow", modes.len() + 1 - rows.len());
    }
    outputs.write(&summary, || linear.table(), || linear.plot_modes(SHOWN))
}

/// The verdict has a meaning only at an equilibrium.
fn caveat(model: &Model, t: f64, y: &[f64]) -> String {
    /// What rounding leaves of the acceleration of a link that stands at π.
    const ROUNDING: f64 = 1e-9;
    let (description, mut a) = (model.description(), vec![0.0; model.size()]);
    model.instance.accelerations(t, y, &mut a);
    let changes = y[model.size()..].iter().chain(&a).enumerate();
    match changes.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) {
        _ if description.time_dependent => {
            ", but only at this instant: the model depends on `t`".into()
        }
        Some((i, &value)) if value.abs() > ROUNDING => {
            let (quantity, name) =
                (["rate", "acceleration"][i / a.len()], description.coordinate_names[i % a.len()]);
            format!(", but this is no equilibrium: the {quantity} of `{name}` is {}", short(value))
        }
        _ => String::new(),
    }
}
