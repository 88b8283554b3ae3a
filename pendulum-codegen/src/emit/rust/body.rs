//! A program as the body of a Rust function.

use crate::emit::code::{self, Binding, Dialect, Names, Printed, is_taken};
use crate::emit::identifiers::Identifiers;
use crate::graph::{Binary, Function};
use crate::model::is_rust_keyword;
use crate::module;
use crate::module::program::{Index, Input, Results, Statement, Value};

/// A function with more values than this is split into closures, since the compiler's time grows
/// faster than a function's size.
const LARGEST_PART: usize = 2500;
/// Up to this length, an array is taken apart by one pattern.
const LONGEST_PATTERN: usize = 16;

/// The scalar that constants are made from: the time, in a function that has one.
pub fn like(function: &module::Function) -> &'static str {
    if function.inputs.len() == 1 { "like" } else { "t" }
}

/// rustc warns of `a` or `v` in any crate that has an `α` or a `ν`, since they look alike.
pub fn argument(input: Input) -> &'static str {
    match input {
        Input::Rates => "rates",
        Input::Accelerations => "accelerations",
        _ => code::argument(input),
    }
}

/// Whether the input is plain floats, which all lanes share: a tangent has a direction in each lane.
pub fn is_shared(function: &module::Function, input: Input) -> bool {
    input == Input::Constants && function.is_tangent()
}

fn is_reserved(name: &str) -> bool {
    let ours =
        ["like", "rates", "accelerations", "rows", "zero", "entry", "T", "Kernels", "DERIVATION"];
    let patterns = ["None", "Some", "Ok", "Err"];
    ours.contains(&name) || patterns.contains(&name) || is_taken(name) || is_rust_keyword(name)
}

/// The expression of each result, or else of the array that holds them.
type Returned = Result<Vec<String>, String>;

/// Returns the statements, and the results.
pub fn body(function: &module::Function, single_precision: bool) -> (String, Returned) {
    let (program, mut identifiers) = (function.program(), Identifiers::new(is_reserved));
    let names = Names::new(function, &mut |name| identifiers.claim(name));
    let writer = Writer { function, single_precision, names: &names, is_formula: false };
    // Whatever is loaded before the sines would have to be spilled while they are computed.
    let batch =
        program.statements.iter().position(|statement| matches!(statement, Statement::SinCos(_)));
    let (early, late) = program.statements.split_at(batch.map_or(0, |batch| batch + 1));
    let mut needed_early = Vec::new();
    for statement in early {
        statement.visit(&mut |value| {
            if let Value::Input(input, _) = value {
                needed_early.push(*input);
            }
        });
    }
    let lines = [
        writer.preamble(),
        writer.unpack(|input| needed_early.contains(&input)),
        writer.in_parts(early),
        writer.unpack(|input| !needed_early.contains(&input)),
        writer.in_parts(late),
    ];
    let result = match &program.result {
        Results::Values(values) => {
            let result = |(index, value)| {
                let comment = match program.notes.labels.get(index) {
                    Some(label) => Some(format!("/// {label}\n")),
                    None => writer.hidden_formula(&format!("result[{index}]"), value),
                };
                // An attribute cannot stand before a sum or a product.
                comment.map_or_else(
                    || writer.value(value),
                    |line| line + &writer.bound(value, Binding::Atom),
                )
            };
            Ok(values.iter().enumerate().map(result).collect())
        }
        Results::Array(array) => Err(writer.names.arrays[*array].clone()),
    };
    (lines.into_iter().flatten().map(|line| line + "\n").collect(), result)
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    function: &'a module::Function,
    single_precision: bool,
    names: &'a Names,
    /// It writes a comment, in plain infix.
    is_formula: bool,
}

impl Writer<'_> {
    fn preamble(&self) -> Vec<String> {
        let (program, mut lines) = (self.function.program(), Vec::new());
        let float = super::float(self.single_precision);
        for (table, list) in program.number_tables.iter().enumerate() {
            let entries: Vec<_> =
                list.iter().map(|&number| literal(number, self.single_precision)).collect();
            let (length, entries) = (list.len(), entries.join(", "));
            lines.push(format!("static TABLE_{table}_NUMBERS: [{float}; {length}] = [{entries}];"));
        }
        for (table, list) in program.index_tables.iter().enumerate() {
            lines
                .push(format!("static TABLE_{table}_INDICES: [usize; {}] = {list:?};", list.len()));
        }
        if !program.arrays.is_empty() {
            lines.push(format!("let zero = {};", self.value(&Value::Number(0.0))));
        }
        for (name, array) in self.names.arrays.iter().zip(&program.arrays) {
            lines.push(format!("let mut {name} = [zero; {}];", array.length));
        }
        lines
    }

    /// Gives the entries of the `wanted` inputs their names.
    fn unpack(&self, wanted: impl Fn(Input) -> bool) -> Vec<String> {
        let mut used: Vec<Input> =
            self.names.inputs.keys().map(|key| key.0).filter(|&input| wanted(input)).collect();
        used.dedup();
        let lines = |input| {
            let (length, array) = (self.function.entries(input).len(), argument(input));
            let names: Vec<&str> = (0..length)
                .map(|index| self.names.inputs.get(&(input, index)).map_or("_", String::as_str))
                .collect();
            let named = names.iter().enumerate().filter(|name| *name.1 != "_");
            let is_whole = length <= LONGEST_PATTERN || 2 * named.clone().count() > length;
            if is_whole && !is_shared(self.function, input) {
                return vec![format!("let [{}] = *{array};", names.join(", "))];
            }
            named
                .map(|(index, name)| {
                    format!("let {name} = {};", self.input(input, Index::Fixed(index)))
                })
                .collect()
        };
        used.into_iter().flat_map(lines).collect()
    }

    /// The statements, in closures if they are many.
    fn in_parts(&self, statements: &[Statement]) -> Vec<String> {
        let size = |statement: &Statement| {
            let mut count = 0;
            statement.visit(&mut |_| count += 1);
            count
        };
        let are_blocks = !self.names.arrays.is_empty();
        if !are_blocks || statements.iter().map(size).sum::<usize>() <= LARGEST_PART {
            return self.statements(statements);
        }
        let mut filled = 0;
        let parts = statements.split_inclusive(|statement| {
            filled = size(statement) + if filled < LARGEST_PART / 2 { filled } else { 0 };
            filled >= LARGEST_PART / 2
        });
        let outlined = |part| {
            let body = self.statements(part).join("\n");
            format!("zero.outlined(#[inline(always)] || {{\n{body}\n}});")
        };
        parts.map(outlined).collect()
    }

    fn method(&self, name: &str, parts: &[Value]) -> String {
        if self.is_formula {
            let arguments: Vec<_> = parts.iter().map(|part| self.value(part)).collect();
            return format!("{name}({})", arguments.join(", "));
        }
        let arguments: Vec<_> = parts[1..].iter().map(|part| self.value(part)).collect();
        format!("{}.{name}({})", self.bound(&parts[0], Binding::Atom), arguments.join(", "))
    }
}

impl Dialect for Writer<'_> {
    const END: &'static str = ";";

    fn names(&self) -> &Names {
        self.names
    }

    fn argument(input: Input) -> &'static str {
        argument(input)
    }

    fn input(&self, input: Input, index: Index) -> String {
        let entry = code::entry(argument(input), index);
        if is_shared(self.function, input) && !self.is_formula {
            format!("t.splat({entry})")
        } else {
            entry
        }
    }

    fn declaration(&self) -> String {
        "let ".to_owned()
    }

    fn block(&self, count: usize, body: Vec<String>) -> Vec<String> {
        let repeat = if count == 1 { String::new() } else { format!("for i in 0..{count} ") };
        vec![format!("{repeat}{{\n{}\n}}", body.join("\n"))]
    }

    fn sin_cos(&self, batch: &[(Value, [Option<usize>; 2])]) -> Vec<String> {
        let [sines, cosines] = [0, 1].map(|side| {
            let name = |angle: &(_, [Option<usize>; 2])| {
                angle.1[side].map_or("_", |local| &self.names.locals[local])
            };
            batch.iter().map(name).collect::<Vec<_>>().join(", ")
        });
        let angles: Vec<_> = batch.iter().map(|angle| self.value(&angle.0)).collect();
        vec![format!("let ([{sines}], [{cosines}]) = T::sin_cos_all(&[{}]);", angles.join(", "))]
    }

    fn sin_cos_arrays(&self, angles: usize, [sines, cosines]: [usize; 2]) -> Vec<String> {
        let [angles, sines, cosines] =
            [angles, sines, cosines].map(|array| &self.names.arrays[array]);
        vec![format!("T::sin_cos_into(&{angles}, &mut {sines}, &mut {cosines});")]
    }

    fn number(&self, number: f64) -> Printed {
        (self.listed(literal(number, self.single_precision)), Binding::Atom)
    }

    fn listed(&self, entry: String) -> String {
        if self.is_formula {
            return entry;
        }
        let constant = if self.single_precision { "constant_f32" } else { "constant" };
        format!("{}.{constant}({entry})", like(self.function))
    }

    fn call(&self, function: Function, x: &Value) -> String {
        self.method(function.name(), std::slice::from_ref(x))
    }

    fn call_with_two(&self, binary: Binary, parts: &[Value; 2]) -> String {
        self.method(if binary == Binary::Pow { "powf" } else { binary.name() }, parts)
    }

    fn mul_add(&self, parts: &[Value; 3]) -> Printed {
        if self.is_formula {
            return self.product_and_sum(parts);
        }
        (self.method("mul_add", parts), Binding::Atom)
    }

    fn hidden_formula(&self, name: &str, value: &Value) -> Option<String> {
        let mut is_fused = false;
        value.visit(&mut |part| is_fused |= matches!(part, Value::MulAdd(_)));
        let plain = Self { is_formula: true, ..*self };
        is_fused.then(|| format!("/// {name} = {}\n", plain.value(value)))
    }
}

#[allow(clippy::cast_possible_truncation)]
pub fn literal(number: f64, single_precision: bool) -> String {
    let (float, number) =
        if single_precision { ("f32", f64::from(number as f32)) } else { ("f64", number) };
    match number {
        f64::INFINITY => format!("{float}::INFINITY"),
        f64::NEG_INFINITY => format!("{float}::NEG_INFINITY"),
        _ if number.is_nan() => format!("{float}::NAN"),
        _ if single_precision => format!("{:?}", number as f32),
        _ => format!("{number:?}"),
    }
}
