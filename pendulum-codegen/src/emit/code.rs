//! What all programming languages share in printing a program: its names, expressions and statements.

use std::collections::BTreeMap;

use crate::graph::{Binary, Function};
use crate::module;
use crate::module::program::{Index, Input, Results, Statement, Value};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Sum,
    Product,
    Sign,
    Atom,
}

pub type Printed = (String, Binding);

pub fn argument(input: Input) -> &'static str {
    match input {
        Input::Parameters => "parameters",
        Input::Constants => "constants",
        Input::Positions => "q",
        Input::Rates => "v",
        Input::Accelerations => "a",
        Input::Histories => "histories",
        Input::Direction => "direction",
    }
}

/// The names of a function's arguments, of which the time is the second unless there is only one.
#[cfg(feature = "files")]
pub fn arguments(function: &module::Function) -> Vec<&'static str> {
    let mut names: Vec<_> = function.inputs.iter().map(|input| argument(input.0)).collect();
    names.splice(1..1, (names.len() > 1).then_some("t"));
    names
}

/// The variables of one function.
pub struct Names {
    /// The inputs that have names of their own. A program with loops indexes them instead.
    pub inputs: BTreeMap<(Input, usize), String>,
    pub arrays: Vec<String>,
    pub locals: Vec<String>,
}

impl Names {
    /// `claim` makes a name legal and unique.
    pub fn new(function: &module::Function, claim: &mut dyn FnMut(&str) -> String) -> Self {
        let program = function.program();
        let mut inputs = BTreeMap::new();
        if matches!(program.result, Results::Values(_)) {
            program.visit(&mut |value| {
                if let Value::Input(input, Index::Fixed(index)) = *value {
                    inputs.insert((input, index), String::new());
                }
            });
        }
        for (&(input, index), name) in &mut inputs {
            *name = claim(&function.entries(input)[index]);
        }
        let arrays = program.arrays.iter().map(|array| claim(&array.name)).collect();
        let locals = program.locals.iter().map(|local| claim(local)).collect();
        Self { inputs, arrays, locals }
    }
}

/// The ways in which a language's code differs from the others'.
pub trait Dialect {
    /// What ends a statement.
    const END: &'static str;

    fn names(&self) -> &Names;
    /// What stands before the name of a new local.
    fn declaration(&self) -> String;
    /// Repeats `body`, with the counter `i` unless `count` is 1.
    fn block(&self, count: usize, body: Vec<String>) -> Vec<String>;
    /// Fills the arrays of sines and cosines from that of the angles.
    fn sin_cos_arrays(&self, angles: usize, results: [usize; 2]) -> Vec<String>;
    fn number(&self, number: f64) -> Printed;
    fn call(&self, function: Function, x: &Value) -> String;
    /// A power, or an operation that the model language writes as a function.
    fn call_with_two(&self, binary: Binary, parts: &[Value; 2]) -> String;

    fn argument(input: Input) -> &'static str {
        argument(input)
    }

    fn statements(&self, statements: &[Statement]) -> Vec<String> {
        let lines = |statement: &Statement| match statement {
            Statement::Let(local, value) => {
                let formula = self.hidden_formula(&self.names().locals[*local], value);
                vec![formula.unwrap_or_default() + &self.define(*local, &self.value(value))]
            }
            Statement::Store(array, index, value) => {
                let place = entry(&self.names().arrays[*array], *index);
                let (code, end) = (self.value(value), Self::END);
                vec![match self.hidden_formula(&place, value) {
                    // Only a declaration can carry a doc comment.
                    Some(formula) => {
                        format!(
                            "{formula}{}entry = {code}{end} {place} = entry{end}",
                            self.declaration()
                        )
                    }
                    None => format!("{place} = {code}{end}"),
                }]
            }
            Statement::SinCos(batch) => self.sin_cos(batch),
            &Statement::SinCosArrays { angles, sines, cosines } => {
                self.sin_cos_arrays(angles, [sines, cosines])
            }
            Statement::Block(1, body) if body.len() == 1 => self.statements(body),
            Statement::Block(count, body) => self.block(*count, self.statements(body)),
        };
        statements.iter().flat_map(lines).collect()
    }

    /// A comment line with the formula of `value`, if its code does not show that.
    fn hidden_formula(&self, _name: &str, _value: &Value) -> Option<String> {
        None
    }

    fn define(&self, local: usize, value: &str) -> String {
        format!("{}{} = {value}{}", self.declaration(), self.names().locals[local], Self::END)
    }

    fn sin_cos(&self, batch: &[(Value, [Option<usize>; 2])]) -> Vec<String> {
        let mut lines = Vec::new();
        for (angle, pair) in batch {
            for (local, function) in pair.iter().zip([Function::Sin, Function::Cos]) {
                lines.extend(local.map(|local| self.define(local, &self.call(function, angle))));
            }
        }
        lines
    }

    /// An entry of an input that has no name of its own.
    fn input(&self, input: Input, index: Index) -> String {
        entry(Self::argument(input), index)
    }

    /// An entry of a number table as a scalar.
    fn listed(&self, entry: String) -> String {
        entry
    }

    fn mul_add(&self, parts: &[Value; 3]) -> Printed {
        self.product_and_sum(parts)
    }

    /// `x · y + z`, in the order and with the sign that a person would write.
    fn product_and_sum(&self, [x, y, z]: &[Value; 3]) -> Printed {
        let product = |x| self.infix(Binary::Mul, x, y).0;
        let text = match (x, z) {
            (Value::Neg(x), _) => format!("{} - {}", self.value(z), product(x)),
            (_, Value::Neg(z)) => format!("{} - {}", product(x), self.bound(z, Binding::Product)),
            _ => format!("{} + {}", self.value(z), product(x)),
        };
        (text, Binding::Sum)
    }

    fn infix(&self, binary: Binary, a: &Value, b: &Value) -> Printed {
        let (binding, tighter) = match binary {
            Binary::Add | Binary::Sub => (Binding::Sum, Binding::Product),
            _ => (Binding::Product, Binding::Sign),
        };
        let (a, b) = (self.bound(a, binding), self.bound(b, tighter));
        (format!("{a} {} {b}", binary.name()), binding)
    }

    fn value(&self, value: &Value) -> String {
        self.bound(value, Binding::Sum)
    }

    /// In brackets, unless it binds at least as tightly as `needed`.
    fn bound(&self, value: &Value, needed: Binding) -> String {
        let (names, atom) = (self.names(), |text| (text, Binding::Atom));
        let (text, binding) = match value {
            Value::Number(number) => self.number(*number),
            Value::Listed(table) => atom(self.listed(format!("TABLE_{table}_NUMBERS[i]"))),
            Value::Time => atom("t".to_owned()),
            Value::Input(input, Index::Fixed(index)) if !names.inputs.is_empty() => {
                atom(names.inputs[&(*input, *index)].clone())
            }
            Value::Input(input, index) => atom(self.input(*input, *index)),
            Value::Local(local) => atom(names.locals[*local].clone()),
            Value::Entry(array, index) => atom(entry(&names.arrays[*array], *index)),
            Value::Neg(x) => (format!("-{}", self.bound(x, Binding::Atom)), Binding::Sign),
            Value::Call(function, x) => atom(self.call(*function, x)),
            Value::MulAdd(parts) => self.mul_add(parts),
            Value::Binary(binary, parts) => match binary {
                Binary::Add | Binary::Sub | Binary::Mul | Binary::Div => {
                    self.infix(*binary, &parts[0], &parts[1])
                }
                _ => atom(self.call_with_two(*binary, parts)),
            },
        };
        if binding < needed { format!("({text})") } else { text }
    }
}

/// `array[index]`, where a loop's counter is `i`.
pub fn entry(array: &str, index: Index) -> String {
    match index {
        Index::Fixed(index) => format!("{array}[{index}]"),
        Index::Listed(table) => format!("{array}[TABLE_{table}_INDICES[i]]"),
        Index::Affine { start, stride } => {
            let steps =
                if stride.abs() == 1 { "i".to_owned() } else { format!("{} * i", stride.abs()) };
            match start {
                0 => format!("{array}[{steps}]"),
                _ if stride < 0 => format!("{array}[{start} - {steps}]"),
                _ => format!("{array}[{start} + {steps}]"),
            }
        }
    }
}

/// Whether a function's own variables may not have this name, in any language.
pub fn is_taken(name: &str) -> bool {
    ["parameters", "constants", "histories", "direction", "q", "v", "a", "t", "i"].contains(&name)
        || name.ends_with("_NUMBERS")
        || name.ends_with("_INDICES")
}
