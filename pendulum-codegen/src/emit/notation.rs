//! What all notations share in printing a formula: signs, products, quotients and powers.

use crate::graph::{Number, Symbol};
use crate::mechanics::formula::{Factor, Formula, Term};

pub trait Notation {
    const MINUS: &'static str;
    /// What stands between two factors.
    const TIMES: &'static str;
    const PI: &'static str;
    /// Whether a fraction is tall, so that it had better hold only a term's coefficient.
    const STACKS_FRACTIONS: bool = false;

    fn symbol(&self, symbol: Symbol) -> String;
    fn definition(&self, index: usize) -> String;
    /// `is_product` says that `below` has several factors.
    fn quotient(&self, above: &str, below: &str, is_product: bool) -> String;
    /// Both are whole formulas, without brackets.
    fn power(&self, base: &str, exponent: &str) -> String;
    /// One factor to a whole power of 2 or more.
    fn raised(&self, base: &str, power: i64) -> String;

    /// A fraction that can stand as a factor. `stands_alone` says that nothing else divides.
    fn fraction(&self, _numerator: i64, _denominator: i64, _stands_alone: bool) -> Option<String> {
        None
    }

    fn number(&self, magnitude: f64) -> String {
        decimal(magnitude)
    }

    fn bracket(&self, inside: &str) -> String {
        format!("({inside})")
    }

    /// `name` is that of the model language.
    fn call(&self, name: &str, arguments: &str) -> String {
        format!("{name}({arguments})")
    }

    /// The terms with their signs, between which a line may break.
    fn terms(&self, formula: &Formula) -> Vec<String> {
        let signed = |(place, term): (usize, &Term)| {
            let magnitude = magnitude(self, term);
            match (place, term.scale.is_negative()) {
                (0, false) => magnitude,
                (0, true) => format!("{}{magnitude}", Self::MINUS),
                (_, false) => format!("+ {magnitude}"),
                (_, true) => format!("{} {magnitude}", Self::MINUS),
            }
        };
        if formula.0.is_empty() {
            vec!["0".to_owned()]
        } else {
            formula.0.iter().enumerate().map(signed).collect()
        }
    }

    fn formula(&self, formula: &Formula) -> String {
        self.terms(formula).join(" ")
    }
}

fn magnitude<N: Notation + ?Sized>(notation: &N, term: &Term) -> String {
    if N::STACKS_FRACTIONS
        && let Some([coefficient, rest]) = split_coefficient(term)
    {
        return [magnitude(notation, &coefficient), magnitude(notation, &rest)].join(N::TIMES);
    }
    let side = |sign: i64| -> Vec<String> {
        let factors = term.factors.iter().filter(|factor| factor.1.signum() == sign);
        factors.map(|(base, power)| factor(notation, base, power.abs())).collect()
    };
    let (mut above, mut below) = (side(1), side(-1));
    match term.scale.abs() {
        Number::ONE => {}
        Number::Ratio(numerator, denominator)
            if denominator > 1 && (denominator < 10 || !is_decimal(denominator)) =>
        {
            if let Some(fraction) = notation.fraction(numerator, denominator, below.is_empty()) {
                above.insert(0, fraction);
            } else {
                above.splice(0..0, (numerator != 1).then(|| numerator.to_string()));
                below.insert(0, denominator.to_string());
            }
        }
        scale => above.insert(0, notation.number(scale.value())),
    }
    let above = if above.is_empty() { "1".to_owned() } else { above.join(N::TIMES) };
    if below.is_empty() {
        above
    } else {
        notation.quotient(&above, &below.join(N::TIMES), below.len() > 1)
    }
}

/// The constant quotient in front of a term's functions and coordinates, and those.
fn split_coefficient(term: &Term) -> Option<[Term; 2]> {
    let is_constant = |(factor, _): &(Factor, i64)| {
        matches!(factor, Factor::Pi | Factor::Symbol(Symbol::Parameter(_)))
    };
    let (constant, rest): (Vec<_>, Vec<_>) = term.factors.iter().cloned().partition(is_constant);
    let splits = constant.iter().any(|factor| factor.1 < 0)
        && !rest.is_empty()
        && rest.iter().all(|factor| factor.1 > 0);
    splits.then_some([
        Term { scale: term.scale, factors: constant },
        Term { scale: Number::ONE, factors: rest },
    ])
}

fn factor<N: Notation + ?Sized>(notation: &N, base: &Factor, power: i64) -> String {
    let base = match base {
        Factor::Pi => N::PI.to_owned(),
        Factor::Symbol(symbol) => notation.symbol(*symbol),
        Factor::Defined(index) => notation.definition(*index),
        Factor::Bracket(formula) => notation.bracket(&notation.formula(formula)),
        Factor::Call(name, arguments) => {
            let arguments: Vec<_> = arguments.iter().map(|x| notation.formula(x)).collect();
            notation.call(name, &arguments.join(", "))
        }
        Factor::Power(base, exponent) if power == 1 => {
            notation.power(&notation.formula(base), &notation.formula(exponent))
        }
        Factor::Power(..) => notation.bracket(&factor(notation, base, 1)),
    };
    if power == 1 { base } else { notation.raised(&base, power) }
}

/// Whether a fraction with this denominator has a decimal that ends.
fn is_decimal(denominator: i64) -> bool {
    1_000_000_000_000_000_000 % denominator == 0
}

/// The shortest text that reads back as `value`.
pub fn decimal(value: f64) -> String {
    if value == 0.0 || (1e-4..1e12).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
