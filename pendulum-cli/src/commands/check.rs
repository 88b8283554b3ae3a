//! `pendulum check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use crate::arguments::{Values, consts, model_file};
use crate::failure::{Done, all};
use crate::output::{counted, print};

pub fn command() -> Command {
    Command::new("check")
        .about("Report the mistakes in models")
        .after_help("Example:\n  pendulum check models/*.pendulum")
        .args([model_file().num_args(1..).help("The models, or - for standard input"), consts()])
}

pub fn run(arguments: &ArgMatches) -> Done {
    all(arguments.all::<PathBuf>("file").iter().map(|path| check(arguments, path)))
}

fn check(arguments: &ArgMatches, path: &Path) -> Done {
    let source = arguments.source(path)?;
    let (name, model) =
        (source.name.clone(), source.derive().map_err(pendulum_loaded::Error::of_derivation)?);
    let warnings = model.warnings();
    if !warnings.is_empty() {
        // A warning that cannot be shown is no failure.
        let _ = writeln!(io::stderr(), "{warnings}\n");
    }
    let coordinates = counted(model.coordinate_names().len(), ["coordinate", "coordinates"]);
    let parameters = counted(model.parameter_names().len(), ["parameter", "parameters"]);
    print(&format!("{name}: {} has {coordinates} and {parameters}\n", model.name()))
}
