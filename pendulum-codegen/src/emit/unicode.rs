//! Formulas in Unicode, as they stand in doc comments: `m2 l1 l2 cos(θ1 − θ2) θ̈2`.

use super::notation::Notation;
use crate::description::{Coordinate, CoordinateKind, Description};
use crate::graph::Symbol;

pub struct Unicode<'m> {
    model: &'m Description,
    /// Each coordinate's letter and suffix.
    coordinates: Vec<(char, &'m str)>,
    /// What the names of definitions start with.
    defined: String,
}

impl<'m> Unicode<'m> {
    pub fn new(model: &'m Description) -> Self {
        let any_parameter = |test: &dyn Fn(&str) -> bool| {
            model.parameters.iter().any(|parameter| test(&parameter.name))
        };
        let is_taken = |letter: char, suffix: &str| {
            any_parameter(&|name| name.strip_prefix(letter) == Some(suffix))
        };
        let mut extensions =
            model.coordinates.iter().filter(|one| one.kind == CoordinateKind::Extension);
        let extension = if extensions.any(|one| is_taken('s', &one.suffix)) { 'ξ' } else { 's' };
        let symbol = |Coordinate { kind, suffix, .. }: &'m Coordinate| match kind {
            CoordinateKind::Position if !is_taken('x', "") => ('x', ""),
            CoordinateKind::Position => ('x', &suffix[..]),
            CoordinateKind::Angle | CoordinateKind::Bend => ('θ', &suffix[..]),
            CoordinateKind::Extension => (extension, &suffix[..]),
        };
        let coordinates = model.coordinates.iter().map(symbol).collect();
        let mut defined = "u".to_owned();
        while any_parameter(&|name| {
            name.strip_prefix(&defined).is_some_and(|rest| rest.parse::<usize>().is_ok())
        }) {
            defined.push('u');
        }
        Self { model, coordinates, defined }
    }
}

impl Notation for Unicode<'_> {
    const MINUS: &'static str = "−";
    const TIMES: &'static str = " ";
    const PI: &'static str = "π";

    fn symbol(&self, symbol: Symbol) -> String {
        let dotted = |index: usize, dots: &str| {
            format!("{}{dots}{}", self.coordinates[index].0, self.coordinates[index].1)
        };
        match symbol {
            Symbol::Parameter(index) => self.model.parameters[index].name.clone(),
            Symbol::Position(index) => dotted(index, ""),
            Symbol::Rate(index) => dotted(index, "\u{307}"),
            Symbol::Acceleration(index) => dotted(index, "\u{308}"),
            Symbol::Time => "t".to_owned(),
            _ => unreachable!("a derivation holds only parameters, the time and coordinates"),
        }
    }

    fn definition(&self, index: usize) -> String {
        format!("{}{}", self.defined, index + 1)
    }

    fn fraction(&self, numerator: i64, denominator: i64, stands_alone: bool) -> Option<String> {
        ((numerator, denominator) == (1, 2) && stands_alone).then(|| "½".to_owned())
    }

    fn quotient(&self, above: &str, below: &str, is_product: bool) -> String {
        if is_product { format!("{above} / ({below})") } else { format!("{above} / {below}") }
    }

    fn power(&self, base: &str, exponent: &str) -> String {
        format!("({base})^({exponent})")
    }

    fn raised(&self, base: &str, power: i64) -> String {
        let digits = power.to_string();
        let raised =
            digits.bytes().filter_map(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(usize::from(digit - b'0')));
        base.chars().chain(raised).collect()
    }
}
