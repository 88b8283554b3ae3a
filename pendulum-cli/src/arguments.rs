//! The flags that several commands share, and their values.

use std::io;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use pendulum_loaded::{Model, Source};

use crate::failure::Failure;

/// A parameter's name, and the ends of its range.
pub type Range = (String, f64, f64);

/// A command that studies a model. `formats` says what `-o` writes.
pub fn study(
    name: &'static str,
    about: &'static str,
    formats: &'static str,
    examples: &'static str,
) -> Command {
    let set = list("set", "NAME=VALUE", "Give parameters other values").value_parser(named::<f64>);
    let output =
        Arg::new("output").short('o').long("output").value_name("PATH").action(ArgAction::Append);
    let output = output.value_parser(value_parser!(PathBuf)).help(formats);
    Command::new(name).about(about).after_help(examples).args([model_file(), set, consts(), output])
}

pub fn model_file() -> Arg {
    let file = Arg::new("file").value_name("FILE").required(true);
    file.value_parser(value_parser!(PathBuf)).help("The model, or - for standard input")
}

pub fn consts() -> Arg {
    list("const", "NAME=INTEGER", "Replace a `const` of the model").value_parser(named::<i64>)
}

pub fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).allow_hyphen_values(true).help(help)
}

pub fn number(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).value_parser(real)
}

pub fn count(name: &'static str, help: &'static str) -> Arg {
    option(name, "COUNT", help).value_parser(value_parser!(usize))
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

/// One that takes values between commas, and may be repeated.
pub fn list(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    option(name, value, help).value_delimiter(',').action(ArgAction::Append)
}

pub fn numbers(name: &'static str, help: &'static str) -> Arg {
    list(name, "NUMBERS", help).value_parser(real)
}

pub fn start() -> [Arg; 2] {
    [
        numbers("q", "The coordinates, in radians and metres; 0 by default"),
        numbers("v", "Their rates; 0 by default"),
    ]
}

pub fn span() -> [Arg; 2] {
    [
        number("to", "TIME", "The end").required(true),
        number("from", "TIME", "The start; 0 by default"),
    ]
}

pub fn vary(help: &'static str) -> Arg {
    option("vary", "NAME=FROM:TO", help).required(true).value_parser(|text: &str| range(text, None))
}

fn real(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| "write a number such as -1.5 or 2e-3".into())
}

pub fn named<T: std::str::FromStr>(text: &str) -> Result<(String, T), String> {
    let pair = text
        .split_once('=')
        .and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    pair.ok_or("write a name, `=` and a value, as in n=2".into())
}

/// An end that is left out is the one in `open`.
pub fn range(text: &str, open: Option<[f64; 2]>) -> Result<Range, String> {
    let parsed = named::<String>(text).ok().and_then(|(name, ends)| {
        let (from, to) = ends.split_once(':')?;
        let end = |text: &str, side: usize| {
            if text.is_empty() { Some(open?[side]) } else { real(text).ok() }
        };
        Some((name, end(from, 0)?, end(to, 1)?))
    });
    parsed.ok_or("write a name and a range, as in p=0:4".into())
}

pub fn is_dash(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The values of the flags, which clap has checked.
pub trait Values {
    fn one<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T>;
    fn all<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Vec<T>;

    /// Hands a builder's option the value of a flag, if that is given.
    fn pass<B, T: Clone + Send + Sync + 'static>(
        &self,
        name: &str,
        builder: B,
        option: fn(B, T) -> B,
    ) -> B {
        self.one(name).into_iter().fold(builder, option)
    }

    fn source(&self, path: &Path) -> Result<Source, Failure> {
        let source = if is_dash(path) {
            Source::from_reader("<stdin>", io::stdin())
        } else {
            Source::read(path)
        };
        Ok(Source { consts: self.all("const"), ..source? })
    }

    fn model(&self) -> Result<Model, Failure> {
        let source = self.source(&self.all::<PathBuf>("file")[0])?;
        Ok(Model::load(source)?.replace(&self.all("set"))?)
    }

    /// The coordinate that a flag names.
    fn coordinate(&self, flag: &str, model: &Model) -> Result<Option<&'static str>, Failure> {
        let Some(name) = self.one::<String>(flag) else { return Ok(None) };
        let description = model.description();
        Ok(Some(description.coordinate_names[description.coordinate_index(&name)?]))
    }

    fn per_coordinate(&self, name: &str, model: &Model) -> Result<Vec<f64>, Failure> {
        Ok(model.per_coordinate(&format!("--{name}"), &self.all(name))?)
    }

    fn state(&self, model: &Model) -> Result<Vec<f64>, Failure> {
        Ok([self.per_coordinate("q", model)?, self.per_coordinate("v", model)?].concat())
    }

    fn span(&self) -> [f64; 2] {
        ["from", "to"].map(|name| self.one(name).unwrap_or(0.0))
    }
}

impl Values for ArgMatches {
    fn one<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        self.get_one(name).cloned()
    }

    fn all<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Vec<T> {
        self.get_many(name).into_iter().flatten().cloned().collect()
    }
}
