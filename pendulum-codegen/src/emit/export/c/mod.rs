//! One C99 header, which is valid C++ too and uses no heap.

mod kernel;

use super::spelling::{is_among, snake_case};
use super::{
    Fault, barrier_faults, bound_faults, fill, functions, indented, introduction, list, plain,
};
use crate::emit::code::{arguments, is_taken};
use crate::emit::identifiers::Identifiers;
use crate::module::program::{Input, Results};
use crate::module::{self, Module, NAMING, Role};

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
            let names: Vec<_> = names
                .iter()
                .map(|name| format!("{prefix}_{kind}_{name}").replace('.', "_"))
                .collect();
            globals.claim_all(&names.iter().map(String::as_str).collect::<Vec<_>>())
        });
    let (real, suffix) = if model.single_precision { ("float", "f") } else { ("double", "") };
    let epsilon = if model.single_precision { f32::EPSILON.into() } else { f64::EPSILON };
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
            ("barriers", &file.check(module.function(Role::Margins), barrier_faults(model))),
            ("epsilon", &file.literal(epsilon)),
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
}

fn count_to(count: usize) -> String {
    format!("for (int i = 0; i < {count}; i++) ")
}

fn braced(opening: &str, body: impl IntoIterator<Item = String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("    {line}"));
    [format!("{opening}{{")].into_iter().chain(body).chain(["}".to_owned()]).collect()
}
