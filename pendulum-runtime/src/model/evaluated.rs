//! A model that was read at run time: the compiler's `Module`, evaluated for any scalar.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::TransparentWrapper;
use pendulum_codegen::__private as compiler;
use pendulum_codegen::__private::{Binary, Body, Elementary, Input, Module, Operation, Role, Tape};

use super::{
    Arguments, Barrier, Bound, Contact, CoordinateKind, Description, Dynamic, Expansion, Instance,
    Kernels, Link, PoseLayout, Switch, from_products, recur,
};
use crate::Scalar;
use crate::scalar::{Isa, Single};

/// It computes in `f64`, whatever the model's `scalar`.
#[derive(Clone)]
pub struct Evaluated {
    description: &'static Description,
    functions: Arc<[(Role, Function)]>,
    parameters: usize,
    constants: usize,
    /// There is none if the model is smooth, or is itself a piece.
    piece: Option<Arc<Self>>,
    /// Each Taylor recurrence, after the margin that must be positive for it to serve.
    recurrences: Arc<[(Option<Tape>, [Tape; 2])]>,
}

/// The [`Body`] of a function, ready to run.
enum Function {
    Tape(Tape),
    Guarded(usize, Box<[Function; 2]>),
    Products(Box<Function>),
}

impl Evaluated {
    /// The model with its default parameters.
    pub fn load(module: &Module) -> Instance<Self> {
        let defaults = module.description.parameters.iter().map(|parameter| parameter.default);
        Instance::new(Self::new(module, describe(module)), &defaults.collect::<Vec<_>>())
    }

    fn new(module: &Module, description: &'static Description) -> Self {
        let tape = |function: &compiler::Function| Tape::new(function.program());
        let tapes = |compiler::Recurrence { start, next }: &_| [start, next].map(tape);
        let recurrences = module.series.iter().flat_map(|series| {
            let (margin, fallback) =
                series.fallback.as_ref().map(|pair| (&pair.0, &pair.1)).unzip();
            let usual = (margin.map(tape), tapes(&series.recurrence));
            [usual].into_iter().chain(fallback.map(|fallback| (None, tapes(fallback))))
        });
        let function = |(role, function): &(Role, _)| (*role, Function::new(function));
        Self {
            description,
            parameters: module.description.parameters.len(),
            piece: module.piece.as_ref().map(|piece| Arc::new(Self::new(piece, description))),
            functions: module.functions.iter().map(function).collect(),
            constants: module[Role::Constants].length(),
            recurrences: recurrences.collect(),
        }
    }

    fn call<T: Scalar>(&self, role: Role, at: Arguments<'_, T>) -> Vec<T> {
        let function = self.functions.iter().find(|entry| entry.0 == role);
        function.map_or(Vec::new(), |entry| entry.1.call(at))
    }
}

impl Function {
    fn new(function: &compiler::Function) -> Self {
        match &function.body {
            Body::Program(program) => Self::Tape(Tape::new(program)),
            Body::Guarded { margin, routes } => {
                Self::Guarded(*margin, Box::new(routes.each_ref().map(Self::new)))
            }
            Body::Products(product) => Self::Products(Box::new(Self::new(product))),
        }
    }

    fn call<T: Scalar>(&self, at: Arguments<'_, T>) -> Vec<T> {
        match self {
            Self::Tape(tape) => run(tape, at),
            Self::Guarded(margin, routes) => {
                let usable = at.t.constant(0.0).less(at.p[*margin]);
                let usual = routes[0].call(at);
                if T::all(usable) {
                    return usual;
                }
                let both = usual.into_iter().zip(routes[1].call(at));
                both.map(|(usual, safe)| T::select(usable, usual, safe)).collect()
            }
            Self::Products(product) => {
                let mut matrix = vec![at.t; at.q.len().pow(2)];
                let times = |a: &[T]| product.call(Arguments { a, ..at });
                from_products(&mut matrix, &mut at.q.to_vec(), times);
                matrix
            }
        }
    }
}

/// The one evaluator. It does the very operations of the generated code, so the bits are the same.
/// A Taylor recurrence finds its histories in `at.a`.
fn run<T: Scalar>(tape: &Tape, at: Arguments<'_, T>) -> Vec<T> {
    let mut r: Vec<T> = Vec::with_capacity(tape.operations.len());
    at.t.outlined(
        #[inline(always)]
        || {
            for &operation in &tape.operations {
                r.push(match operation {
                    Operation::Number(number) => at.t.constant(number),
                    Operation::Time => at.t,
                    Operation::Input(Input::Parameters | Input::Constants, index) => at.p[index],
                    Operation::Input(Input::Positions, index) => at.q[index],
                    Operation::Input(Input::Rates, index) => at.v[index],
                    Operation::Input(
                        Input::Accelerations | Input::Histories | Input::Direction,
                        index,
                    ) => at.a[index],
                    Operation::Neg(x) => -r[x],
                    Operation::MulAdd(a, b, c) => r[a].mul_add(r[b], r[c]),
                    Operation::Binary(Binary::Add, a, b) => r[a] + r[b],
                    Operation::Binary(Binary::Sub, a, b) => r[a] - r[b],
                    Operation::Binary(Binary::Mul, a, b) => r[a] * r[b],
                    Operation::Binary(Binary::Div, a, b) => r[a] / r[b],
                    Operation::Binary(Binary::Pow, a, b) => r[a].powf(r[b]),
                    Operation::Binary(Binary::Atan2, a, b) => r[a].atan2(r[b]),
                    Operation::Binary(Binary::Min, a, b) => r[a].min(r[b]),
                    Operation::Binary(Binary::Max, a, b) => r[a].max(r[b]),
                    Operation::Binary(Binary::Lesser, a, b) => r[a].lesser(r[b]),
                    Operation::Binary(Binary::Greater, a, b) => r[a].greater(r[b]),
                    Operation::Binary(Binary::TimesOrZero, a, b) => r[a].times_or_zero(r[b]),
                    Operation::Call(Elementary::Sin, x) => r[x].sin(),
                    Operation::Call(Elementary::Cos, x) => r[x].cos(),
                    Operation::Call(Elementary::Tan, x) => r[x].tan(),
                    Operation::Call(Elementary::Asin, x) => r[x].asin(),
                    Operation::Call(Elementary::Acos, x) => r[x].acos(),
                    Operation::Call(Elementary::Atan, x) => r[x].atan(),
                    Operation::Call(Elementary::Sinh, x) => r[x].sinh(),
                    Operation::Call(Elementary::Cosh, x) => r[x].cosh(),
                    Operation::Call(Elementary::Tanh, x) => r[x].tanh(),
                    Operation::Call(Elementary::Exp, x) => r[x].exp(),
                    Operation::Call(Elementary::Ln, x) => r[x].ln(),
                    Operation::Call(Elementary::Sqrt, x) => r[x].sqrt(),
                    Operation::Call(Elementary::Abs, x) => r[x].abs(),
                    Operation::Call(Elementary::Sign, x) => r[x].sign(),
                });
            }
        },
    );
    tape.results.iter().map(|&result| r[result]).collect()
}

macro_rules! by_role {
    ($($name:ident: $role:ident,)*) => {$(
        fn $name<T: Scalar>(&self, at: Arguments<'_, T>) -> Vec<T> {
            self.call(Role::$role, at)
        }
    )*};
}

#[allow(refining_impl_trait)]
impl Kernels for Evaluated {
    type Real = f64;
    type Size = Dynamic;
    type Parameters<T: Scalar> = Vec<T>;
    type Constants<T: Scalar> = Vec<T>;
    type Piece = Self;
    type PerGuard<T: Copy> = Vec<T>;

    fn size(&self) -> Dynamic {
        Dynamic(self.description.size())
    }

    fn description(&self) -> &'static Description {
        self.description
    }

    fn filled_parameters<T: Scalar>(&self, value: T) -> Vec<T> {
        vec![value; self.parameters]
    }

    fn filled_constants<T: Scalar>(&self, value: T) -> Vec<T> {
        vec![value; self.constants]
    }

    fn per_guard<T: Copy>(&self, value: T) -> Vec<T> {
        vec![value; self.description.guards()]
    }

    fn piece(&self) -> Self {
        self.piece.as_deref().unwrap_or(self).clone()
    }

    by_role! {
        constants: Constants, accelerations: Accelerations, inverse_dynamics: InverseDynamics,
        energies: Energies, momenta: Momenta, powers: Powers, pose: Pose, pivots: Pivots,
        margins: Margins, bounds: Bounds, period: Period, switches: Switches, contacts: Contacts,
        response: Response,
    }

    fn mass_matrix<T: Scalar>(&self, at: Arguments<'_, T>, matrix: &mut [T]) {
        matrix.copy_from_slice(&self.call(Role::MassMatrix, at));
    }

    fn taylor_row(&self) -> usize {
        self.recurrences.iter().map(|(_, [_, next])| next.results.len()).max().unwrap_or(0)
    }

    #[inline(always)]
    fn expand<I: Isa>(
        &self,
        isa: I,
        Expansion { parameters, t, scale, terms, rows }: Expansion<'_, f64>,
    ) {
        let (n, t) = (self.description.size(), Single::new(isa, t));
        let mut y = Single::wrap_slice(&terms[..2 * n]).to_vec();
        let at = Arguments::new(Single::wrap_slice(parameters), t, &y);
        let serves = |margin: &Option<Tape>| {
            margin.as_ref().is_none_or(|margin| run(margin, at)[0].value > 0.0)
        };
        let Some((_, [start, next])) = self.recurrences.iter().find(|entry| serves(&entry.0))
        else {
            return;
        };
        let (base, row) = (run(start, at), next.results.len());
        let (mut a, mut histories) = (base[..n].to_vec(), vec![t.constant(0.0); (row - n) / 2 + 3]);
        let mut rows: Vec<_> = rows.chunks_exact_mut(row).collect();
        let next = |y: &[_], a: &[_]| run(next, Arguments { a, ..Arguments::new(&base, t, y) });
        recur(isa, (scale, terms), &mut rows, [&mut y, &mut a, &mut histories], next);
    }
}

/// Errors and results name a model's parts by `&'static str`, so its description is kept for good:
/// once, however often the model is loaded.
fn describe(module: &Module) -> &'static Description {
    static KEPT: Mutex<BTreeMap<String, &Description>> = Mutex::new(BTreeMap::new());
    fn text(text: &str) -> &'static str {
        String::from(text).leak()
    }
    fn list<T, Kept>(items: &[T], keep: impl Fn(&T) -> Kept) -> &'static [Kept] {
        items.iter().map(keep).collect::<Vec<_>>().leak()
    }
    let (model, equations) = (&module.description, compiler::equations(module));
    let link = |link: &compiler::Link| {
        let has = |part| link.parts.contains(&part);
        Link {
            name: text(&link.name),
            parent: link.parent,
            driven: has("driven"),
            rigid: has("rigid"),
            sprung: has("sprung"),
            extending: has("extending"),
            sliding: has("sliding"),
            elastic: has("elastic"),
            restrained: has("restrained"),
            weighted: has("weighted"),
        }
    };
    let compiler::PoseLayout {
        pivot,
        support,
        hinges,
        tips,
        centres,
        masses,
        slides,
        limits,
        arrows,
    } = model.pose;
    let description = || Description {
        name: text(&model.name),
        coordinate_names: list(&model.coordinates, |coordinate| text(&coordinate.name)),
        coordinate_kinds: list(&model.coordinates, |coordinate| match coordinate.kind {
            compiler::CoordinateKind::Position => CoordinateKind::Position,
            compiler::CoordinateKind::Angle => CoordinateKind::Angle,
            compiler::CoordinateKind::Bend => CoordinateKind::Bend,
            compiler::CoordinateKind::Extension => CoordinateKind::Extension,
        }),
        parameters: list(&model.parameters, |parameter| text(&parameter.name)),
        links: list(&model.links, link),
        sprung_cart: model.sprung_cart,
        zero_up: model.zero_up,
        time_dependent: model.time_dependent,
        kinked: model.kinked,
        conservative: model.conservative,
        bounds: list(&model.bounds, |&compiler::Bound { ref owner, ref name, strict }| Bound {
            owner: owner.as_deref().map(text),
            name: text(name),
            strict,
        }),
        barriers: list(&model.barriers, |(owner, kind)| match kind {
            compiler::Barrier::Spring => (text(owner), Barrier::Spring),
            compiler::Barrier::Restraint => (text(owner), Barrier::Restraint),
            compiler::Barrier::Reach => (text(owner), Barrier::Reach),
        }),
        pose: PoseLayout { pivot, support, hinges, tips, centres, masses, slides, limits, arrows },
        switches: list(&model.switches, |switch| match switch {
            compiler::Switch::Timed => Switch::Timed,
            compiler::Switch::Moving => Switch::Moving,
            compiler::Switch::Touch => Switch::Touch,
        }),
        contacts: list(
            &model.contacts,
            |&compiler::Contact { coordinate, has_friction, has_limits }| Contact {
                coordinate,
                has_friction,
                has_limits,
            },
        ),
        bases: model.bases.clone().leak(),
        abrupt: model.abrupt,
        driven: model.driven,
        shaping: model.shaping.clone().leak(),
        periodic: model.periodic.clone().leak(),
        equations: text(&equations),
    };
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.entry(format!("{model:?}{equations}"))
        .or_insert_with(|| Box::leak(Box::new(description())))
}
