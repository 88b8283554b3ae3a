//! A function of the module as a C function.

use super::{File, braced, count_to};
use crate::emit::code::{Dialect, Names, Printed, argument, arguments};
use crate::emit::export::{ascii, indented, list, plain, signed};
use crate::graph::{Binary, Function};
use crate::module::program::{Input, Program, Results, Statement, Value};
use crate::module::{self, Body};

impl File {
    pub(super) fn function(&self, function: &module::Function) -> String {
        let Self { prefix, real, .. } = self;
        let call = |helper: &module::Function, rest: &str| {
            format!("{prefix}_kernel_{}({}, {rest});", helper.name, arguments(function).join(", "))
        };
        let lines = match &function.body {
            Body::Program(program) => self.program(function, program),
            Body::Guarded { margin, routes } => vec![
                format!("if (constants[{margin}] > 0) {}", call(&routes[0], "out")),
                format!("else {}", call(&routes[1], "out")),
            ],
            Body::Products(product) => {
                let n = product.length();
                let row = [
                    "unit[i] = 1;".to_owned(),
                    call(product, &format!("unit, out + {n} * i")),
                    "unit[i] = 0;".to_owned(),
                    format!("for (int j = 0; j < i; j++) out[{n} * j + i] = out[{n} * i + j];"),
                ];
                [vec![format!("{real} unit[{n}] = {{0}};")], braced(&count_to(n), row)].concat()
            }
        };
        let inline = if function.is_tangent() { "PENDULUM_INLINED " } else { "" };
        let typed =
            |name| if name == "t" { format!("{real} t") } else { format!("const {real} *{name}") };
        format!(
            "/*\n{} */\nPENDULUM_FUNCTION {inline}void {prefix}_kernel_{}(\n    {}, {real} *out)\n{{\n{}}}\n",
            indented(" * ", plain(&function.docs())),
            function.name,
            arguments(function).into_iter().map(typed).collect::<Vec<_>>().join(", "),
            indented("    ", lines)
        )
    }

    fn program(&self, function: &module::Function, program: &Program) -> Vec<String> {
        let mut identifiers = self.globals.clone();
        let mut names =
            Names::new(function, &mut |name| identifiers.claim(&ascii(name).to_ascii_lowercase()));
        if let Results::Array(array) = program.result {
            "out".clone_into(&mut names.arrays[array]);
        }
        let (mut used, mut is_read) = (Vec::new(), vec![false; program.arrays.len()]);
        program.visit(&mut |value| match *value {
            Value::Input(input, _) if !used.contains(&argument(input)) => {
                used.push(argument(input));
            }
            Value::Time if !used.contains(&"t") => used.push("t"),
            Value::Entry(array, _) => is_read[array] = true,
            _ => {}
        });
        used.extend((program.length() > 0).then_some("out"));
        for statement in &program.statements {
            if let Statement::SinCosArrays { angles, .. } = *statement {
                is_read[angles] = true;
            }
        }

        let unused =
            arguments(function).into_iter().chain(["out"]).filter(|name| !used.contains(name));
        let mut lines: Vec<_> = unused.map(|name| format!("(void){name};")).collect();
        let writer = Writer { file: self, program, names, is_read };
        writer.declarations(&mut lines);
        lines.extend(writer.statements(&program.statements));
        if let Results::Values(values) = &program.result {
            let store = |(index, value)| {
                let label = program
                    .notes
                    .labels
                    .get(index)
                    .map(|label: &String| format!(" /* {} */", ascii(label)));
                format!("out[{index}] = {};{}", writer.value(value), label.unwrap_or_default())
            };
            lines.extend(values.iter().enumerate().map(store));
        }
        lines
    }
}

struct Writer<'a> {
    file: &'a File,
    program: &'a Program,
    names: Names,
    /// Compilers warn of an array that is only written.
    is_read: Vec<bool>,
}

impl Writer<'_> {
    fn declarations(&self, lines: &mut Vec<String>) {
        let real = self.file.real;
        for (table, numbers) in self.program.number_tables.iter().enumerate() {
            let numbers = list(numbers.iter().map(|&number| self.file.literal(number)), "    ");
            lines.push(format!("static const {real} TABLE_{table}_NUMBERS[] = {{{numbers}}};"));
        }
        for (table, indices) in self.program.index_tables.iter().enumerate() {
            let indices = list(indices.iter().map(usize::to_string), "    ");
            lines.push(format!("static const int TABLE_{table}_INDICES[] = {{{indices}}};"));
        }
        for (&(input, index), name) in &self.names.inputs {
            let index = match input {
                Input::Parameters => self.file.parameters[index].clone(),
                _ => index.to_string(),
            };
            lines.push(format!("const {real} {name} = {}[{index}];", argument(input)));
        }
        for (index, name) in self.names.arrays.iter().enumerate() {
            if self.is_read[index] && name != "out" {
                lines
                    .push(format!("{real} {name}[{}] = {{0}};", self.program.arrays[index].length));
            }
        }
    }
}

impl Dialect for Writer<'_> {
    const END: &'static str = ";";

    fn names(&self) -> &Names {
        &self.names
    }

    fn declaration(&self) -> String {
        format!("const {} ", self.file.real)
    }

    fn block(&self, count: usize, body: Vec<String>) -> Vec<String> {
        braced(&if count == 1 { String::new() } else { count_to(count) }, body)
    }

    fn sin_cos_arrays(&self, angles: usize, results: [usize; 2]) -> Vec<String> {
        let (arrays, suffix) = (&self.names.arrays, self.file.suffix);
        let needed = results.into_iter().zip(["sin", "cos"]).filter(|side| self.is_read[side.0]);
        let body = needed.map(|(array, name)| {
            format!("{}[i] = {name}{suffix}({}[i]);", arrays[array], arrays[angles])
        });
        braced(&count_to(self.program.arrays[angles].length), body)
    }

    fn number(&self, number: f64) -> Printed {
        signed(self.file.literal(number))
    }

    fn call(&self, function: Function, x: &Value) -> String {
        let name = match function {
            Function::Sign => {
                return format!("{}_kernel_sign({})", self.file.prefix, self.value(x));
            }
            Function::Ln => "log",
            Function::Abs => "fabs",
            other => other.name(),
        };
        format!("{name}{}({})", self.file.suffix, self.value(x))
    }

    fn call_with_two(&self, binary: Binary, [a, b]: &[Value; 2]) -> String {
        let name = match binary {
            Binary::TimesOrZero => {
                let prefix = &self.file.prefix;
                return format!(
                    "{prefix}_kernel_times_or_zero({}, {})",
                    self.value(a),
                    self.value(b)
                );
            }
            Binary::Pow => "pow",
            Binary::Min | Binary::Lesser => "fmin",
            Binary::Max | Binary::Greater => "fmax",
            other => other.name(),
        };
        format!("{name}{}({}, {})", self.file.suffix, self.value(a), self.value(b))
    }
}
