//! One file for each command, with its flags and its work.

mod check;
mod continuation;
mod emit;
mod equilibria;
mod fit;
mod linearize;
mod lyapunov;
mod map;
mod simulate;

use clap::{ArgMatches, Command};

use crate::failure::Done;

type Subcommand = (fn() -> Command, fn(&ArgMatches) -> Done);

/// In the order of the help.
pub const ALL: [Subcommand; 9] = [
    (simulate::command, simulate::run),
    (linearize::command, linearize::run),
    (equilibria::command, equilibria::run),
    (continuation::command, continuation::run),
    (map::command, map::run),
    (lyapunov::command, lyapunov::run),
    (fit::command, fit::run),
    (emit::command, emit::run),
    (check::command, check::run),
];
