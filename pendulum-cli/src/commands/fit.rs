//! `pendulum fit`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use pendulum_loaded::runtime::Error;
use pendulum_loaded::runtime::fit::Fitter;
use pendulum_loaded::runtime::table::{Reader, Table};

use crate::arguments::{Range, Values, count, list, named, number, numbers, option, range, study};
use crate::failure::{Done, Failure, all, salvage};
use crate::output::Outputs;

const EXAMPLES: &str = "\
A record's columns are named as those of `simulate`: t, and any of l1.angle, l1.rate and so on. One that
is named after a parameter is a recorded input. The search starts from the model's values, or from --set.

Examples:
  pendulum fit rig.pendulum swing.csv --free a1,k1
  pendulum fit rig.pendulum a.csv b.csv --free k1 --bounds k1=0: --column t=time --column l1.angle=theta -o fit.png";

pub fn command() -> Command {
    let formats = "Write the samples beside the fit as .csv, .svg or .png; may be repeated";
    let records = Arg::new("record").value_name("RECORD").num_args(1..).required(true);
    let bounds =
        list("bounds", "NAME=LEAST:MOST", "Keep a parameter between these; either may be left out");
    let column = option(
        "column",
        "NAME=THEIRS",
        "Read a quantity from a column with another name; may be repeated",
    );
    let character = |name, help| option(name, "CHARACTER", help).value_parser(value_parser!(char));
    study("fit", "Fit parameters to measured records", formats, EXAMPLES).args([
        records.value_parser(value_parser!(PathBuf)).help("The records, as CSV"),
        list("free", "NAMES", "The parameters to fit").required(true),
        bounds.value_parser(|text: &str| range(text, Some([f64::NEG_INFINITY, f64::INFINITY]))),
        column.action(ArgAction::Append).value_parser(named::<String>),
        list(
            "smooth-input",
            "NAMES",
            "Inputs that vary smoothly, and are not held from row to row",
        ),
        numbers("q", "A guess of each record's start, for what is not measured"),
        numbers("v", "A guess of its rates"),
        number("longest-piece", "TIME", "Fit the records in pieces of at most this duration"),
        count("max-iterations", "The most steps of the search; 500 by default"),
        character("separator", "What stands between the cells, if a record leaves that in doubt"),
        character("decimal-mark", "Likewise . or ,"),
        count("header-line", "Likewise the line with the names, or 0 for none").value_name("LINE"),
        count("data-line", "Likewise the first line of numbers").value_name("LINE"),
    ])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let (outputs, model) = (Outputs::new(arguments, false)?, arguments.model()?);
    let paths = arguments.all::<PathBuf>("record");
    let tables = paths.iter().map(|path| read(arguments, path)).collect::<Result<Vec<_>, _>>()?;
    let free = arguments.all::<String>("free");
    let fitter = Fitter::<()>::new(
        &model.instance,
        &free.iter().map(|name| name.trim()).collect::<Vec<_>>(),
    );
    let mut fitter = tables.iter().fold(fitter, Fitter::record);
    for (name, least, most) in arguments.all::<Range>("bounds") {
        fitter = fitter.bounds(&name, least, most);
    }
    for (name, theirs) in arguments.all::<(String, String)>("column") {
        fitter = fitter.column(&name, &theirs);
    }
    for name in arguments.all::<String>("smooth-input") {
        fitter = fitter.smooth_input(&name);
    }
    if arguments.contains_id("q") || arguments.contains_id("v") {
        fitter = fitter.guess_flat(arguments.state(&model)?);
    }
    let fitter = arguments.pass("longest-piece", fitter, Fitter::longest_piece);
    let outcome = arguments.pass("max-iterations", fitter, Fitter::max_iterations).run();
    let done = salvage(outcome, |fit| fit.residuals().is_empty()).and_then(|(fit, ending)| {
        all([outputs.write(&format!("{fit}\n"), || Ok(fit.table()), || Ok(fit.plot())), ending])
    });
    done.map_err(|failure| match failure {
        Failure::Reported(report) => {
            Failure::Reported(paths.iter().zip(1..).fold(report, |report, (path, number)| {
                report.replace(
                    &format!("error: record {number}:"),
                    &format!("error: {}:", path.display()),
                )
            }))
        }
        usage @ Failure::Usage(_) => usage,
    })
}

fn read(arguments: &ArgMatches, path: &PathBuf) -> Result<Table, Failure> {
    let reader = arguments.pass("separator", Table::reader(), Reader::separator);
    let reader = arguments.pass("decimal-mark", reader, Reader::decimal_mark);
    let reader = arguments.pass("header-line", reader, Reader::header_line);
    arguments.pass("data-line", reader, Reader::data_line).load(path).map_err(|error| match error {
        Error::Format { .. } => Failure::Reported(format!("error: {}: {error}", path.display())),
        other => other.into(),
    })
}
