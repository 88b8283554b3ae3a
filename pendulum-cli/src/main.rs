//! The `pendulum` command. It reads arguments and writes results, and holds no numerics.

mod arguments;
mod commands;
mod failure;
mod output;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Command;
use clap::error::ErrorKind;
use failure::Failure;

const EPILOGUE: &str = "\
Examples:
  pendulum simulate dual.pendulum --to 30 --q 2,1,-1 -o run.csv -o swing.gif
  pendulum continue ziegler.pendulum --vary p=0:4 --cycles -o diagram.svg
  pendulum fit rig.pendulum swing.csv --free a1,k1
  pendulum emit arm.pendulum -o arm.h
  pendulum help simulate

Exit codes:
  0  success
  1  a model has mistakes, a study fails, or a file cannot be read or written
  2  the command line is wrong";

fn main() -> ExitCode {
    let mut command = Command::new("pendulum")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Simulates and analyses the planar pendulum tree in a .pendulum file, or emits its equations")
        .after_help(EPILOGUE)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(commands::ALL.map(|(define, _)| define()));
    let matches = command.get_matches_mut();
    let (name, arguments) = matches.subcommand().expect("a subcommand is required");
    let mut subcommands = command.get_subcommands_mut().zip(commands::ALL);
    let (subcommand, (_, run)) =
        subcommands.find(|(one, _)| one.get_name() == name).expect("it is one of them");
    match run(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => {
            let message = failure::with_flags(&message, subcommand);
            subcommand.error(ErrorKind::InvalidValue, message).exit()
        }
        Err(Failure::Reported(report)) => {
            // With standard error closed too, the exit code is all that is left.
            let _ = writeln!(io::stderr(), "{}", failure::with_flags(&report, subcommand));
            ExitCode::FAILURE
        }
    }
}
