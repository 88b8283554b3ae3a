//! One C99 header, which is valid C++ too and uses no heap.

use super::spelling::{ascii, is_among, snake_case};
use super::{
    Fault, bound_faults, fill, functions, indented, introduction, list, plain, signed,
    spring_faults,
};
use crate::emit::code::{Dialect, Names, Printed, argument, arguments, is_taken};
use crate::emit::identifiers::Identifiers;
use crate::graph::{Binary, Function};
use crate::module::program::{Input, Program, Results, Statement, Value};
use crate::module::{self, Body, Module, NAMING, Role};

/// The keywords of C and C++, the lower-case macros of their libraries and compilers, and the
/// functions that we call. Variables are in lower case, which keeps them from all other macros.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch \
    char char16_t char32_t char8_t class co_await co_return co_yield compl concept const \
    const_cast consteval constexpr constinit continue decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    complex errno far i386 imaginary linux math_errhandling near noreturn small stderr stdin \
    stdout sun unix out";
const MATH: &str =
    "sin cos tan asin acos atan atan2 sinh cosh tanh exp log sqrt fabs pow fmin fmax";

fn is_reserved(name: &str) -> bool {
    let in_single = name.strip_suffix('f').unwrap_or(name);
    is_taken(name) || is_among(RESERVED, name) || is_among(MATH, in_single)
}

pub fn header(module: &Module) -> String {
    let model = &module.description;
    let prefix = snake_case(&model.name);
    let mut globals = Identifiers::new(is_reserved);
    for name in ["kernel_sign", "kernel_times_or_zero", "prepared"] {
        globals.claim(&format!("{prefix}_{name}"));
    }
    let [parameters, coordinates] =
        [("p", model.parameter_names()), ("q", model.coordinate_names())].map(|(kind, names)| {
            let names: Vec<_> =
                names.iter().map(|name| format!("{prefix}_{kind}_{name}")).collect();
            globals.claim_all(&names.iter().map(String::as_str).collect::<Vec<_>>())
        });
    let (real, suffix) = if model.single_precision { ("float", "f") } else { ("double", "") };
    let file = File { prefix, real, suffix, globals, parameters };
    let File { prefix, parameters, .. } = &file;

    let strings = |names: Vec<&str>| {
        list(names.iter().map(|name| format!("\"{name}\"")).chain(["NULL".to_owned()]), "    ")
    };
    let described = parameters.iter().zip(&model.parameters);
    let parameter_indices = described
        .clone()
        .map(|(name, parameter)| format!("{name}, /* {} */", comment(&parameter.meaning)));
    let defaults = described.map(|(name, parameter)| {
        format!("parameters[{name}] = {};", file.literal(parameter.default))
    });
    let unused = parameters.is_empty().then(|| "(void)parameters;".to_owned());
    let functions: Vec<_> = functions(module).map(|function| file.function(function)).collect();
    let introduction = introduction(model).into_iter().map(|line| comment(&line));
    let coordinate_indices = coordinates.iter().map(|name| format!("{name},"));
    let columns = [
        (Role::AlongPositions, "by_q"),
        (Role::AlongRates, "by_v"),
        (Role::AlongParameters, "by_p"),
    ]
    .map(|(role, matrix)| file.columns(&module[role], matrix));
    fill(
        include_str!("header.h.in"),
        &[
            ("introduction", &indented(" * ", introduction)),
            ("name", prefix),
            ("NAME", &prefix.to_ascii_uppercase()),
            ("real", &real),
            ("n", &coordinates.len()),
            ("links", &model.links.len()),
            // C has no empty arrays.
            ("room for parameters", &parameters.len().max(1)),
            ("room for constants", &module[Role::Constants].length().max(1)),
            ("parameter indices", &indented("    ", parameter_indices)),
            ("coordinate indices", &indented("    ", coordinate_indices)),
            ("parameter names", &strings(model.parameter_names())),
            ("coordinate names", &strings(model.coordinate_names())),
            ("link names", &strings(model.link_names())),
            ("defaults", &indented("    ", defaults.chain(unused))),
            ("naming", &indented(" * ", plain(&[NAMING]))),
            ("kernels", &functions.join("\n")),
            ("intermediates", &module[Role::Intermediates].length()),
            ("columns", &indented("    ", columns.into_iter().flatten())),
            ("bounds", &file.check(module.function(Role::Bounds), bound_faults(model))),
            ("springs", &file.check(module.function(Role::Margins), spring_faults(model))),
            (
                "epsilon",
                &file.literal(if model.single_precision {
                    f32::EPSILON.into()
                } else {
                    f64::EPSILON
                }),
            ),
            ("pose length", &module[Role::Pose].length()),
            ("first tip", &model.pose.tips),
        ],
    )
}

/// Text that can neither close a comment, open one, nor form a trigraph.
fn comment(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        let pair = (safe.chars().next_back(), letter);
        if matches!(pair, (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')) {
            safe.push(' ');
        }
        safe.push(letter);
    }
    safe
}

struct File {
    prefix: String,
    real: &'static str,
    /// What marks a literal or a function as single precision.
    suffix: &'static str,
    globals: Identifiers,
    /// The enumerator of each parameter's index.
    parameters: Vec<String>,
}

impl File {
    #[allow(clippy::cast_possible_truncation)]
    fn literal(&self, number: f64) -> String {
        let is_single = self.real == "float";
        let text = if is_single { format!("{:?}", number as f32) } else { format!("{number:?}") };
        match text.as_str() {
            "inf" | "-inf" | "NaN" => text.replace("inf", "INFINITY").replace("NaN", "NAN"),
            _ => text + self.suffix,
        }
    }

    /// The lines that fill `matrix`, unless it is null, with a tangent along each unit vector.
    /// Those are windows on one array with a 1 in its middle.
    fn columns(&self, tangent: &module::Function, matrix: &str) -> Vec<String> {
        let Self { prefix, real, .. } = self;
        let (rows, count) = (tangent.length(), tangent.entries(Input::Direction).len());
        if count == 0 {
            return vec![format!("(void){matrix};")];
        }
        let call = |unit| format!("{prefix}_kernel_{}(values, t, {unit}, column);", tangent.name);
        let (middle, mut body) = (count - 1, vec![format!("{real} column[{rows}];")]);
        // With no loop or comparison inside it, compilers vectorise the loop over the columns.
        if matches!(tangent.program().result, Results::Values(_)) {
            let unit =
                list((0..count).map(|k| format!("spike[{} + i]", middle - k)), "            ");
            body.extend([
                format!("const {real} unit[{count}] = {{{unit}}};"),
                call("unit".to_owned()),
            ]);
            body.extend(
                (0..rows).map(|row| format!("{matrix}[{} + i] = column[{row}];", count * row)),
            );
        } else {
            body.push(call(format!("spike + {middle} - i")));
            body.push(format!(
                "for (int j = 0; j < {rows}; j++) {matrix}[{count} * j + i] = column[j];"
            ));
        }
        let spike =
            [format!("{real} spike[{}] = {{0}};", middle + count), format!("spike[{middle}] = 1;")];
        braced(&format!("if ({matrix}) "), spike.into_iter().chain(braced(&count_to(count), body)))
    }

    /// The lines of `check` that test the results of a function, if the model has it.
    fn check(
        &self,
        function: Option<&module::Function>,
        faults: impl Iterator<Item = Fault>,
    ) -> String {
        let (Some(function), Self { prefix, real, .. }) = (function, self) else {
            return String::new();
        };
        let row = |Fault { culprit, problem, may_be_zero }| {
            format!("    {{\"{culprit}\", \"{problem}\", {}}},", u8::from(may_be_zero))
        };
        let (name, length) = (function.name, function.length());
        let mut lines = vec![format!("static const {prefix}_kernel_fault faults[] = {{")];
        lines.extend(faults.map(row));
        lines.extend([
            "};".to_owned(),
            format!("{real} values[{length}];"),
            format!("{prefix}_kernel_{name}({}, values);", arguments(function).join(", ")),
        ]);
        lines.extend(braced(&count_to(length), [
            "if (isfinite(values[i]) && (faults[i].may_be_zero ? values[i] >= 0 : values[i] > 0)) continue;".to_owned(),
            format!("return {prefix}_kernel_blame(culprit, faults[i].culprit, faults[i].problem);"),
        ]));
        indented("    ", braced("", lines))
    }

    fn function(&self, function: &module::Function) -> String {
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

fn count_to(count: usize) -> String {
    format!("for (int i = 0; i < {count}; i++) ")
}

fn braced(opening: &str, body: impl IntoIterator<Item = String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("    {line}"));
    [format!("{opening}{{")].into_iter().chain(body).chain(["}".to_owned()]).collect()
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
