//! The equations of a model too large for closed forms, read off its programs as definitions.

use crate::graph::{Binary, Number, Symbol};
use crate::mechanics::formula::{Factor, Formula, Term};
use crate::module::program::Input;
use crate::module::tape::{Operation, Tape};
use crate::module::{Module, Role};

pub struct Listing {
    /// Each may use those before it.
    pub definitions: Vec<Formula>,
    /// `T` and `V`.
    pub energies: Vec<Formula>,
    /// `M a − f`.
    pub residuals: Vec<Formula>,
}

impl Listing {
    pub fn new(module: &Module) -> Self {
        let mut definitions = Vec::new();
        let [energies, residuals] = [Role::Energies, Role::InverseDynamics]
            .map(|role| formulas(&Tape::new(module[role].program()), &mut definitions));
        Self { definitions, energies, residuals }
    }
}

/// Runs a tape on formulas in place of numbers, and adds a definition for each named register.
fn formulas(tape: &Tape, definitions: &mut Vec<Formula>) -> Vec<Formula> {
    let mut registers: Vec<Formula> = Vec::new();
    for (&operation, &is_named) in tape.operations.iter().zip(&tape.is_named) {
        let read = |register: usize| registers[register].clone();
        let mut formula = match operation {
            Operation::Number(value) => number(value),
            Operation::Time => lone(Factor::Symbol(Symbol::Time)),
            Operation::Input(input, index) => lone(Factor::Symbol(match input {
                Input::Parameters => Symbol::Parameter(index),
                Input::Positions => Symbol::Position(index),
                Input::Rates => Symbol::Rate(index),
                Input::Accelerations => Symbol::Acceleration(index),
                Input::Constants | Input::Histories | Input::Direction => {
                    unreachable!("only the solvers read these")
                }
            })),
            Operation::Neg(x) => negated(read(x)),
            Operation::Call(function, x) => lone(Factor::Call(function.name(), vec![read(x)])),
            Operation::Binary(binary, a, b) => combined(binary, read(a), read(b)),
            Operation::MulAdd(x, y, z) => {
                combined(Binary::Add, read(z), combined(Binary::Mul, read(x), read(y)))
            }
        };
        if is_named {
            definitions.push(formula);
            formula = lone(Factor::Defined(definitions.len() - 1));
        }
        registers.push(formula);
    }
    tape.results.iter().map(|&result| registers[result].clone()).collect()
}

fn lone(factor: Factor) -> Formula {
    Formula(vec![Term { scale: Number::ONE, factors: vec![(factor, 1)] }])
}

/// Whole numbers and halves stay exact, and π keeps its name.
#[allow(clippy::cast_possible_truncation)]
fn number(value: f64) -> Formula {
    let halves = 2.0 * value;
    let scale = match value {
        0.0 => return Formula(Vec::new()),
        std::f64::consts::PI => return lone(Factor::Pi),
        _ if halves.fract() == 0.0 && halves.abs() < 1e9 => Number::ratio(halves as i128, 2),
        _ => Number::float(value),
    };
    Formula(vec![Term { scale, factors: Vec::new() }])
}

fn negated(mut formula: Formula) -> Formula {
    for term in &mut formula.0 {
        term.scale = -term.scale;
    }
    formula
}

fn combined(binary: Binary, a: Formula, b: Formula) -> Formula {
    let term = |mut formula: Formula| match formula.0.len() {
        1 => formula.0.remove(0),
        _ => Term { scale: Number::ONE, factors: vec![(Factor::Bracket(formula), 1)] },
    };
    match binary {
        Binary::Add => Formula([a.0, b.0].concat()),
        Binary::Sub => Formula([a.0, negated(b).0].concat()),
        Binary::Mul | Binary::Div => {
            let (mut product, mut b) = (term(a), term(b));
            if binary == Binary::Div {
                b.scale = b.scale.recip();
                for factor in &mut b.factors {
                    factor.1 = -factor.1;
                }
            }
            product.scale = product.scale * b.scale;
            product.multiply(b.factors);
            Formula(vec![product])
        }
        Binary::Pow => lone(Factor::Power(a, b)),
        _ => lone(Factor::Call(binary.name(), vec![a, b])),
    }
}
