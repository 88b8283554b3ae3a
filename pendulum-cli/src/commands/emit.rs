//! `pendulum emit`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, value_parser};
use pendulum_codegen::Language;

use crate::arguments::{Values, consts, is_dash, model_file};
use crate::failure::{Done, Failure};
use crate::output::{is_same_file, print};

const EXAMPLES: &str = "\
Examples:
  pendulum emit arm.pendulum -o arm.h
  echo 'root: l1; children: [l2]' | pendulum emit - --lang text";

pub fn command() -> Command {
    let language = Arg::new("lang")
        .short('l')
        .long("lang")
        .value_name("LANGUAGE")
        .ignore_case(true)
        .value_parser(PossibleValuesParser::new(Language::ALL.iter().map(|lang| lang.name())))
        .help("The language, unless the output ends in .rs, .h, .hpp, .py, .txt or .tex");
    let output = Arg::new("output")
        .short('o')
        .long("output")
        .value_name("PATH")
        .value_parser(value_parser!(PathBuf))
        .help("Write to this file in place of standard output");
    Command::new("emit")
        .about("Write a model's equations as Rust, C, Python, text or LaTeX")
        .after_help(EXAMPLES)
        .args([model_file(), language, consts(), output])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let input = &arguments.all::<PathBuf>("file")[0];
    let output = arguments.get_one::<PathBuf>("output").filter(|path| !is_dash(path));
    let named = arguments.get_one::<String>("lang").and_then(|name| {
        Language::ALL.iter().copied().find(|language| language.name().eq_ignore_ascii_case(name))
    });
    let Some(language) = named.or_else(|| Language::of_path(output?)) else {
        let names: Vec<_> = Language::ALL.iter().map(|language| language.name()).collect();
        return Err(Failure::Usage(format!("choose a language with --lang {}", names.join("|"))));
    };
    if output.is_some_and(|output| is_same_file(input, output)) {
        return Err(Failure::Usage(
            "the output would overwrite the model; choose another path".into(),
        ));
    }
    let model = arguments.source(input)?.derive().map_err(pendulum_loaded::Error::of_derivation)?;
    match output {
        Some(path) => Ok(model.write(language, path)?),
        None => print(&model.emit(language)),
    }
}
