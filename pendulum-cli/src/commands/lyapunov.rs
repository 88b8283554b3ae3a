//! `pendulum lyapunov`.

use clap::{ArgMatches, Command};
use pendulum_loaded::runtime::orbit::Lyapunov;

use crate::arguments::{Values, count, number, span, start, study};
use crate::failure::{Done, all, salvage};
use crate::output::{Outputs, aligned, short};

const EXAMPLES: &str = "\
An exponent that is positive by several of its errors means chaos.

Example:
  pendulum lyapunov dual.pendulum --to 500 --q 2,1,-1";

pub fn command() -> Command {
    let formats = "Write the estimates along the run as .csv, .svg or .png; may be repeated";
    study("lyapunov", "Measure the Lyapunov exponents along a run", formats, EXAMPLES)
        .args(span())
        .args(start())
        .args([
            number(
                "transient",
                "TIME",
                "The time at the start that is not measured; a tenth by default",
            ),
            count("largest", "Measure only so many of the largest"),
            number("tolerance", "ERROR", "The error allowed in one step; 1e-9 by default"),
            number("max-step", "LENGTH", "The longest step"),
            count("max-steps", "The most steps"),
        ])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let (outputs, model) = (Outputs::new(arguments, false)?, arguments.model()?);
    let study = model.instance.lyapunov(arguments.state(&model)?, arguments.span());
    let study = arguments.pass("transient", study, Lyapunov::transient);
    let study = arguments.pass("largest", study, Lyapunov::largest);
    let study = arguments.pass("tolerance", study, Lyapunov::tolerance);
    let study = arguments.pass("max-step", study, Lyapunov::max_step);
    let outcome = arguments.pass("max-steps", study, Lyapunov::max_steps).run();
    let (spectrum, ending) = salvage(outcome, |spectrum| spectrum.exponents().is_empty())?;
    let mut rows = vec![vec!["exponent".to_owned(), "error".to_owned()]];
    let each = spectrum.exponents().iter().zip(spectrum.errors());
    rows.extend(each.map(|(&exponent, error)| vec![short(exponent), format!("{error:.1e}")]));
    all([outputs.write(&aligned(&rows), || Ok(spectrum.table()), || Ok(spectrum.plot())), ending])
}
