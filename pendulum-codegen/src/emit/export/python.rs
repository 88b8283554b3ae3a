//! A Python module that computes in the caller's array library and type, whatever the scalar.

use super::spelling::{ascii, is_among};
use super::{
    Fault, barrier_faults, bound_faults, fill, functions, indented, introduction, list, plain,
    signed,
};
use crate::emit::code::{Dialect, Names, Printed, argument, arguments, is_taken};
use crate::emit::identifiers::Identifiers;
use crate::graph::{Binary, Function};
use crate::module::program::{Program, Results, Value};
use crate::module::{self, Body, Module, NAMING, Role};

pub const KEYWORDS: &str = "False None True and as assert async await break class continue def \
    del elif else except finally for from global if import in is lambda nonlocal not or pass \
    raise return try while with yield";

fn is_reserved(name: &str) -> bool {
    is_taken(name) || is_among(KEYWORDS, name) || is_among("np xp range list Any", name)
}

fn is_reserved_field(name: &str) -> bool {
    is_among(KEYWORDS, name) || is_among("np ArrayLike count index", name)
}

pub fn module(module: &Module) -> String {
    let model = &module.description;
    let names = Identifiers::new(is_reserved_field).claim_all(&model.parameter_names());
    let fields = names.iter().zip(&model.parameters).map(|(name, parameter)| {
        format!("{name}: ArrayLike = {}  # {}", literal(parameter.default), parameter.meaning)
    });
    let strings = |names: Vec<&str>| tuple(names.iter().map(|name| format!("\"{name}\"")), "");
    let introduction = introduction(model).join("\n").replace('\\', "\\\\").replace('"', "\\\"");
    let functions: Vec<_> = functions(module).map(function).collect();
    fill(
        include_str!("module.py.in"),
        &[
            ("introduction", &introduction),
            ("parameter names", &strings(model.parameter_names())),
            ("coordinate names", &strings(model.coordinate_names())),
            ("link names", &strings(model.link_names())),
            ("fields", &indented("    ", fields)),
            ("first tip", &model.pose.tips),
            ("end of tips", &(model.pose.tips + 2 * model.links.len())),
            ("libraries", &include_str!("libraries.py.in")),
            ("bounds", &check(module.function(Role::Bounds), bound_faults(model))),
            ("barriers", &check(module.function(Role::Margins), barrier_faults(model))),
            ("naming", &indented("# ", plain(&[NAMING]))),
            ("kernels", &functions.join("\n\n")),
        ],
    )
}

/// The lines of `check` that test the results of a function, if the model has it.
fn check(function: Option<&module::Function>, faults: impl Iterator<Item = Fault>) -> String {
    let Some(function) = function else { return String::new() };
    let row = |Fault { culprit, problem, may_be_zero }| {
        format!("(\"{culprit} {problem}\", {}),", if may_be_zero { "True" } else { "False" })
    };
    let (name, given) = (function.name, arguments(function).join(", "));
    let rows = indented("            ", faults.map(row));
    format!("        _require_positive(_{name}(xp, {given}), shape, [\n{rows}        ])\n")
}

fn literal(number: f64) -> String {
    format!("{number:?}").replace("inf", "np.inf").replace("NaN", "np.nan")
}

fn tuple(items: impl ExactSizeIterator<Item = String>, indent: &str) -> String {
    let is_single = items.len() == 1;
    let items = list(items, indent);
    if is_single && !items.contains('\n') { format!("({items},)") } else { format!("({items})") }
}

fn function(function: &module::Function) -> String {
    let given = arguments(function).join(", ");
    let lines = match &function.body {
        Body::Program(program) => {
            let mut identifiers = Identifiers::new(is_reserved);
            Writer(Names::new(function, &mut |name| identifiers.claim(&ascii(name))))
                .program(program)
        }
        Body::Guarded { margin, routes } => {
            let [fast, safe] =
                routes.each_ref().map(|route| format!("_{}(xp, {given})", route.name));
            vec![
                format!("if xp.is_positive(constants[{margin}]):"),
                format!("    return {fast}"),
                format!("return {safe}"),
            ]
        }
        Body::Products(product) => vec![
            format!(
                "rows = [_{}(xp, {given}, unit) for unit in np.eye(_N).tolist()]",
                product.name
            ),
            "return [rows[max(i, j)][min(i, j)] for i in range(_N) for j in range(_N)]".to_owned(),
        ],
    };
    let docs = indented("    ", plain(&function.docs()));
    let (docs, arguments) = (docs.trim(), arguments(function).join(": Any, "));
    format!(
        "def _{}(xp: Any, {arguments}: Any) -> list[Any]:\n    \"\"\"{docs}\n    \"\"\"\n{}",
        function.name,
        indented("    ", lines)
    )
}

struct Writer(Names);

impl Writer {
    fn program(&self, program: &Program) -> Vec<String> {
        let mut lines = Vec::new();
        for (table, numbers) in program.number_tables.iter().enumerate() {
            let numbers = tuple(numbers.iter().map(|&number| literal(number)), "    ");
            lines.push(format!("TABLE_{table}_NUMBERS = {numbers}"));
        }
        for (table, indices) in program.index_tables.iter().enumerate() {
            let indices = tuple(indices.iter().map(usize::to_string), "    ");
            lines.push(format!("TABLE_{table}_INDICES = {indices}"));
        }
        for (&(input, index), name) in &self.0.inputs {
            lines.push(format!("{name} = {}[{index}]", argument(input)));
        }
        for (name, array) in self.0.arrays.iter().zip(&program.arrays) {
            lines.push(format!("{name}: list[Any] = [0.0] * {}", array.length));
        }
        lines.extend(self.statements(&program.statements));
        lines.push(match &program.result {
            Results::Values(values) if !program.notes.labels.is_empty() => {
                let line = |(value, label)| format!("{},  # {label}", self.value(value));
                let lines = values.iter().zip(&program.notes.labels).map(line);
                format!("return [\n{}    ]", indented("        ", lines))
            }
            Results::Values(values) => {
                format!("return [{}]", list(values.iter().map(|value| self.value(value)), "    "))
            }
            Results::Array(array) => format!("return {}", self.0.arrays[*array]),
        });
        lines
    }
}

impl Dialect for Writer {
    const END: &'static str = "";

    fn names(&self) -> &Names {
        &self.0
    }

    fn declaration(&self) -> String {
        String::new()
    }

    fn block(&self, count: usize, body: Vec<String>) -> Vec<String> {
        if count == 1 || body.is_empty() {
            return body;
        }
        let body = body.iter().map(|line| format!("    {line}"));
        [format!("for i in range({count}):")].into_iter().chain(body).collect()
    }

    fn sin_cos_arrays(&self, angles: usize, results: [usize; 2]) -> Vec<String> {
        let arrays = &self.0.arrays;
        let line = |(array, name): (usize, _)| {
            format!("{} = [xp.{name}(i) for i in {}]", arrays[array], arrays[angles])
        };
        results.into_iter().zip(["sin", "cos"]).map(line).collect()
    }

    fn number(&self, number: f64) -> Printed {
        signed(literal(number))
    }

    fn call(&self, function: Function, x: &Value) -> String {
        let name = match function {
            Function::Asin => "arcsin",
            Function::Acos => "arccos",
            Function::Atan => "arctan",
            Function::Ln => "log",
            other => other.name(),
        };
        format!("xp.{name}({})", self.value(x))
    }

    fn call_with_two(&self, binary: Binary, [a, b]: &[Value; 2]) -> String {
        let name = match binary {
            Binary::Atan2 => "arctan2",
            Binary::Min => "fmin",
            Binary::Max => "fmax",
            Binary::Lesser => "minimum",
            Binary::Greater => "maximum",
            Binary::TimesOrZero => binary.name(),
            _ => "power",
        };
        format!("xp.{name}({}, {})", self.value(a), self.value(b))
    }
}
