//! A model's text, with what its user has changed from outside.

use std::fs;
use std::io::Read;
use std::path::Path;

use super::error::{Error, Problem};
use super::{ModelFile, decode, header, lex};
use crate::diagnostic::{Diagnostics, Place, suggest};
use crate::expand::Checked;
use crate::graph::Number;
use crate::module::Function;
use crate::syntax::{self, Body, Expression, Form, Statement};
use crate::{mechanics, optimise};

/// Unlike a [`ModelFile`], it can be sent to another thread or machine.
#[derive(Clone)]
pub struct Source {
    /// What errors call it.
    pub name: String,
    pub text: String,
    /// Other values for its `const`s.
    pub consts: Vec<(String, i64)>,
    /// Other defaults for its first parameters.
    pub defaults: Vec<f64>,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let file = fs::File::open(path).map_err(|cause| Error::io("read", &name, cause))?;
        Self::from_reader(&name, file)
    }

    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self, Error> {
        let text = decode::text(name, reader)?;
        Ok(Self { name: name.into(), text, consts: Vec::new(), defaults: Vec::new() })
    }

    pub fn derive(self) -> Result<ModelFile, Error> {
        let mut checked = self.check(None)?;
        let mut module = checked.module();
        let docs = checked.header.as_mut().map(header::tidy).transpose();
        module.description.docs =
            docs.map_err(|problem| self.error(vec![problem]))?.unwrap_or_default();
        let (runtime, warnings) = ("pendulum_runtime".to_owned(), checked.model.warnings);
        Ok(ModelFile { module, header: checked.header, runtime, source: self, warnings })
    }

    /// Compiles an expression in the model's language, such as an event. Errors call it `name`.
    pub fn expression(&self, name: &str, text: &str) -> Result<Function, Error> {
        let text = &decode::text(name, text.as_bytes())?;
        let error = |problems: Vec<Problem>| {
            // A mistake may show only in a `let` of the model's own text.
            let inside = |problem: Problem| match text.get(problem.bytes.clone()) {
                Some(_) => problem,
                None => Problem { bytes: 0..text.len(), ..problem },
            };
            Error::in_text(name, text, problems.into_iter().map(inside).collect())
        };
        let mut diagnostics = Diagnostics::default();
        let tokens = lex::tokens(text).map_err(|problem| error(vec![problem]))?;
        let parsed = syntax::parse_expression(tokens, &mut diagnostics);
        let mut mistakes = diagnostics.into_sorted();
        if let Some(expression) = parsed.filter(|_| mistakes.is_empty()) {
            let checked = self.check(Some(expression))?;
            mistakes = checked.mistakes;
            if let Some(value) = checked.model.probe.filter(|_| mistakes.is_empty()) {
                let (graph, node) = mechanics::probe(&checked.model, value);
                return Ok(optimise::probe(&graph, node, &checked.model.description()));
            }
        }
        if mistakes.is_empty() {
            return Err(Error::plain(&format!(
                "{name} is empty; write an expression such as `t - 1`"
            )));
        }
        Err(error(mistakes.into_iter().map(Problem::from).collect()))
    }

    /// With a `probe`, the model is known to be right, and the result keeps the mistakes of that.
    pub(super) fn check(&self, probe: Option<Expression>) -> Result<Checked, Error> {
        let mut diagnostics = Diagnostics::default();
        let tokens = lex::body(&self.text).map_err(|problem| self.error(vec![problem]))?;
        let mut body = syntax::parse(tokens, &mut diagnostics);
        let (unknown, is_probed) = (self.replace_consts(&mut body).err(), probe.is_some());
        body.statements.extend(probe.map(Statement::Probe));
        let mut checked = Checked::of(body, None, diagnostics);
        if !checked.mistakes.is_empty() && !is_probed {
            return Err(self.error(checked.mistakes.into_iter().map(Problem::from).collect()));
        }
        for (parameter, &value) in checked.model.parameters.iter_mut().zip(&self.defaults) {
            parameter.default = value;
        }
        unknown.map_or(Ok(checked), Err)
    }

    fn replace_consts(&self, body: &mut Body) -> Result<(), Error> {
        let mut known = Vec::new();
        for statement in &mut body.statements {
            let Statement::Const(word, value) = statement else { continue };
            if let Some(&(_, number)) = self.consts.iter().rfind(|given| given.0 == word.text) {
                *value = literal(number, value.place);
            }
            known.push(word.text.as_str());
        }
        let unknown = self.consts.iter().find(|given| !known.contains(&given.0.as_str()));
        let Some((name, _)) = unknown else { return Ok(()) };
        let help = suggest(name, &known, "`const`s");
        Err(Error::plain(&format!("{} has no `const {name}`; {help}", self.name)))
    }

    fn error(&self, problems: Vec<Problem>) -> Error {
        Error::in_text(&self.name, &self.text, problems)
    }
}

fn literal(number: i64, place: Place) -> Expression {
    let size = Expression { form: Form::Number(Number::integer(number.saturating_abs())), place };
    if number < 0 { Expression { form: Form::Negated(Box::new(size)), place } } else { size }
}
