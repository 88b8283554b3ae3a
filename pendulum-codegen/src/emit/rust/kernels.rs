//! The `Equations` implementation: one documented function for each of the module's.

use std::sync::Arc;

use super::body::{argument, body, is_shared, like};
use super::doc_comment;
use crate::description::{Bound, Description, Link};
use crate::module::{Body, Function, Module, NAMING, Role, Series};

/// SIMD instructions reach only code that is inlined into the function that enables them.
const INLINE: &str = "#[inline(always)]\n";

/// The items of the Rust module that holds a model's equations.
pub fn items(module: &Module, equations: &str) -> String {
    let description = format!(
        "{{
            use runtime::{{Bound, Contact, CoordinateKind::*, Description, Barrier::*, Link, PoseLayout, Switch::*}};
            &{}
        }}",
        description(&module.description)
    );
    // The page holds no quote or backslash, and escaping would make its dots unreadable.
    let head =
        format!("const DERIVATION: &str = \"\\\n{equations}\";\n{}", doc_comment(NAMING.lines()));
    let Some(piece) = &module.piece else {
        return head + &implementation(module, "Self", &description);
    };
    let shared = format!(
        "<super::Kernels as Equations<{}>>::DESCRIPTION",
        module.description.coordinates.len()
    );
    format!(
        "{head}{}
        /// The equations that a run integrates from one switch to the next. Parameters after the
        /// model's own say which joints are held or slide, and on which side each switch stands.
        pub mod piece {{
            use super::{{Copy, Equations, Option, Scalar, Some, runtime}};
            {}
        }}",
        implementation(module, "piece::Kernels", &description),
        implementation(piece, "Self", &shared),
    )
}

fn implementation(module: &Module, piece: &str, description: &str) -> String {
    let Description { coordinates, parameters, links, single_precision, .. } = &module.description;
    let writer = Writer { single_precision: *single_precision, coordinates: coordinates.len() };
    let (mut methods, mut helpers) = (Vec::new(), Vec::new());
    for (role, function) in &module.functions {
        let is_hot = function.is_tangent()
            || matches!(
                role,
                Role::Constants | Role::Accelerations | Role::Margins | Role::Intermediates
            );
        let attribute = if is_hot { INLINE } else { "" };
        methods.push(writer.function(attribute, function, *role == Role::MassMatrix));
        let helper = |helper| writer.function(attribute, helper, false);
        helpers.extend(function.helpers().iter().map(helper));
        if let (Role::Accelerations, Body::Guarded { margin, .. }) = (role, &function.body) {
            methods.push(format!("const MARGIN: Option<usize> = Some({margin});"));
        }
    }
    methods.extend(module.series.iter().map(|series| writer.taylor(series, &mut helpers)));
    format!(
        "pub struct Kernels;
        impl Equations<{coordinates}> for Kernels {{
            type Real = {float};
            type Parameters<T: Scalar> = [T; {parameters}];
            type Constants<T: Scalar> = [T; {constants}];
            type Intermediates<T: Scalar> = [T; {intermediates}];
            type PerLink<T: Copy> = [T; {links}];
            type Method = runtime::{method};
            type Piece = {piece};
            type PerGuard<T: Copy> = [T; {guards}];
            {methods}
            const DESCRIPTION: &'static runtime::Description = {description};
        }}
        {helpers}",
        coordinates = coordinates.len(),
        float = super::float(*single_precision),
        parameters = parameters.len(),
        constants = module[Role::Constants].length(),
        intermediates = module.function(Role::Intermediates).map_or(0, Function::length),
        links = links.len(),
        guards = module.description.switches.len() + 3 * module.description.contacts.len(),
        method = if module.piece.as_deref().unwrap_or(module).series.is_some() {
            "Taylor"
        } else {
            "Auto"
        },
        methods = methods.join("\n"),
        helpers = helpers.join("\n"),
    )
}

struct Writer {
    single_precision: bool,
    coordinates: usize,
}

impl Writer {
    /// A matrix may be too large for the stack, so it is written to the argument `rows`.
    fn function(&self, attribute: &str, function: &Function, is_matrix: bool) -> String {
        let block = match &function.body {
            Body::Program(_) => {
                let (statements, result) = body(function, self.single_precision);
                statements
                    + &match (result, is_matrix) {
                        (Ok(values), false) => format!("[{}]", values.join(", ")),
                        (Err(array), false) => array,
                        (Ok(values), true) => {
                            let rows: Vec<_> =
                                values.chunks(self.coordinates).map(|row| row.join(", ")).collect();
                            format!("rows.copy_from_slice(&[[{}]]);", rows.join("], ["))
                        }
                        (Err(array), true) => {
                            format!("rows.as_flattened_mut().copy_from_slice(&{array});")
                        }
                    }
            }
            Body::Guarded { margin, routes } => {
                let call =
                    |route: &Function| format!("{INLINE}move |k| {}(k, t, q, rates)", route.name);
                let [usual, fallback] = routes.each_ref().map(call);
                format!("runtime::guarded(constants, constants[{margin}], {usual}, {fallback})")
            }
            Body::Products(product) => {
                format!(
                    "runtime::from_products(rows, t, |unit| {}(parameters, t, q, rates, unit));",
                    product.name
                )
            }
        };
        let ending = if is_matrix {
            format!(", rows: &mut [[T; {}]])", self.coordinates)
        } else {
            format!(") -> [T; {}]", function.length())
        };
        let typed = |(input, names): &(_, Arc<[_]>)| {
            let entry = if is_shared(function, *input) { "T::Real" } else { "T" };
            format!("{}: &[{entry}; {}]", argument(*input), names.len())
        };
        let mut arguments: Vec<_> = function.inputs.iter().map(typed).collect();
        arguments.insert(1, format!("{}: T", like(function)));
        let (docs, name, arguments) = (
            doc_comment(function.docs().iter().map(String::as_str)),
            function.name,
            arguments.join(", "),
        );
        format!("{docs}{attribute}fn {name}<T: Scalar>({arguments}{ending} {{\n{block}\n}}")
    }

    /// Returns the trait's items, and adds the free functions that they call to `helpers`.
    fn taylor(&self, series: &Series, helpers: &mut Vec<String>) -> String {
        let Series { start, next, factors } = series;
        helpers.extend([start, next].map(|function| self.function(INLINE, function, false)));
        let (parameters, coordinates) = (start.inputs[0].1.len(), self.coordinates);
        let (row, start, next) = (series.row(), start.name, next.name);
        format!(
            "const TAYLOR_ROW: usize = {row};
            /// Expands the motion in a Taylor series.
            {INLINE}fn taylor<T: Scalar>(parameters: &[T; {parameters}], expander: impl runtime::Expander<T, {coordinates}>) {{
                expander.expand::<{row}, _, _, _, _, _>(
                    parameters,
                    &{factors:?},
                    {INLINE}|parameters, t, q, rates| {start}(parameters, t, q, rates),
                    {INLINE}|base, t, q, rates, histories| {next}(base, t, q, rates, histories),
                );
            }}"
        )
    }
}

/// The table of names and shapes that the runtime reads.
fn description(description: &Description) -> String {
    let Description { name, sprung_cart, zero_up, time_dependent, conservative, .. } = description;
    let Description { kinked, bounds, barriers, pose, impedances, .. } = description;
    let Description { switches, contacts, bases, abrupt, driven, shaping, periodic, .. } =
        description;
    let bound =
        |Bound { owner, name, strict }: &_| format!("Bound::new({owner:?}, {name:?}, {strict})");
    let link = |Link { name, parent, parts }: &Link| {
        let link = format!("Link::new({name:?}, {parent:?})");
        parts.iter().fold(link, |link, part| format!("{link}.{part}()"))
    };
    format!(
        "Description {{
            name: {name:?}, coordinate_names: &{:?}, coordinate_kinds: &{:?}, parameters: &{:?},
            links: &[{}], sprung_cart: {sprung_cart:?}, zero_up: {zero_up}, time_dependent: {time_dependent},
            conservative: {conservative}, kinked: {kinked}, bounds: &[{}], barriers: &{barriers:?}, pose: {pose:?},
            switches: &{switches:?}, contacts: &{contacts:?}, bases: &{bases:?}, abrupt: {abrupt},
            driven: {driven}, shaping: &{shaping:?}, periodic: &{periodic:?},
            impedances: {impedances}, equations: DERIVATION,
        }}",
        description.coordinate_names(),
        description.coordinates.iter().map(|coordinate| coordinate.kind).collect::<Vec<_>>(),
        description.parameter_names(),
        description.links.iter().map(link).collect::<Vec<_>>().join(", "),
        bounds.iter().map(bound).collect::<Vec<_>>().join(", "),
    )
}
