//! An expression in a model's language, such as an event.

use std::sync::Arc;

use pendulum_runtime::__evaluate::Arguments;
use pendulum_runtime::integrate::Direction;

use crate::error::choose;
use crate::machine::Machine;
use crate::{Error, Model};

#[derive(Clone)]
pub struct Expression(Arc<Machine>);

impl Model {
    /// Errors call it `name`.
    pub fn expression(&self, name: &str, text: &str) -> Result<Expression, Error> {
        Ok(Expression(Arc::new(Machine::of(&self.source().expression(name, text)?))))
    }
}

impl Expression {
    /// At these parameters, and the state `y`.
    pub fn at(&self, parameters: &[f64], t: f64, y: &[f64]) -> f64 {
        self.0.run(Arguments::new(parameters, t, y))[0]
    }
}

/// The direction of an event, which may stand before its expression as in `rising: l1.angle`.
pub fn directed<'a>(text: &'a str, usual: &str) -> Result<(Direction, &'a str), Error> {
    let (way, expression) = text.split_once(':').unwrap_or((usual, text));
    Ok((direction(way.trim())?, expression.trim()))
}

pub fn direction(name: &str) -> Result<Direction, Error> {
    let choices = [
        ("either", Direction::Either),
        ("rising", Direction::Rising),
        ("falling", Direction::Falling),
    ];
    choose("direction", name, &choices)
}
