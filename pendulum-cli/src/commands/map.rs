//! `pendulum map`.

use clap::{ArgAction, ArgMatches, Command};
use pendulum_loaded::runtime::analysis::StabilitySweep;
use pendulum_loaded::runtime::orbit::FloquetSweep;

use crate::arguments::{Range, Values, count, number, start, study, switch, vary};
use crate::failure::{Done, Failure};
use crate::output::Outputs;

const EXAMPLES: &str = "\
A model that depends on `t` is judged by the Floquet multipliers of its periodic motion, and any other by
the eigenvalues of its equilibrium. --q and --v are a guess of that.

Examples:
  pendulum map ziegler.pendulum --vary k=0:1.5 --vary p=0:4 -o map.png
  pendulum map kapitza.pendulum --vary omega=10:150 --vary amplitude=0:0.1 --samples 101 -o tongues.png";

pub fn command() -> Command {
    let formats = "Write the cells as .csv, or the map as .svg or .png; may be repeated";
    study(
        "map",
        "Judge the stability on a grid of two parameters; without -o, write it as CSV",
        formats,
        EXAMPLES,
    )
    .arg(vary("A parameter and its range; give two, x first").action(ArgAction::Append))
    .args(start())
    .args([
        count("samples", "The number of values of each parameter; 201 by default"),
        number("period", "TIME", "The period of the forcing, if the model states none"),
        switch("growth-rates", "Colour the map by the growth rate, and not by the verdict"),
        count("threads", "The most threads; one for each core by default"),
    ])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let [x, y] = &arguments.all::<Range>("vary")[..] else {
        return Err(Failure::Usage(
            "a map needs --vary twice, as in --vary k=0:1.5 --vary p=0:4".into(),
        ));
    };
    let (outputs, model) = (Outputs::new(arguments, false)?.or_standard(), arguments.model()?);
    let (axes, has_rates) = (
        [x, y].map(|(name, from, to)| (name.as_str(), *from, *to)),
        arguments.get_flag("growth-rates"),
    );
    if model.description().time_dependent {
        let sweep = model.instance.floquet_map(axes, arguments.state(&model)?);
        let sweep = arguments.pass("samples", sweep, FloquetSweep::samples);
        let sweep = arguments.pass("period", sweep, FloquetSweep::period);
        let map = arguments.pass("threads", sweep, FloquetSweep::threads).run()?;
        return outputs.write(
            "",
            || Ok(map.table()),
            || Ok(if has_rates { map.plot_growth_rates() } else { map.plot() }),
        );
    }
    if let Some(flag) = ["v", "period"].into_iter().find(|flag| arguments.contains_id(flag)) {
        return Err(Failure::Usage(format!("--{flag} is only for a model that depends on `t`")));
    }
    let sweep = model.instance.stability_map(axes, arguments.per_coordinate("q", &model)?);
    let sweep = arguments.pass("samples", sweep, StabilitySweep::samples);
    let map = arguments.pass("threads", sweep, StabilitySweep::threads).run()?;
    outputs.write(
        "",
        || Ok(map.table()),
        || Ok(if has_rates { map.plot_growth_rates() } else { map.plot() }),
    )
}
