//! A model that was read at run time: the compiler's `Module`, evaluated for any scalar.

use std::sync::Arc;

use pendulum_codegen::__private::{self as compiler, Body, Module, Role};
use pendulum_runtime::__evaluate::{
    Arguments, BlockArguments, COUNTERS, Convolution, Dynamic, Expansion, Instance, Kernels, Row,
    from_products, recur,
};
use pendulum_runtime::__private::Description;
use pendulum_runtime::Scalar;

use crate::description::describe;
use crate::machine::Machine;

/// Dual numbers serve in their place.
const TANGENTS: [Role; 3] = [Role::Intermediates, Role::AlongPositions, Role::AlongRates];

/// It computes in `f64`, whatever the model's `scalar`.
#[derive(Clone)]
pub struct Evaluated {
    description: &'static Description,
    functions: Arc<[(Role, Function)]>,
    parameters: usize,
    constants: usize,
    /// There is none if the model is smooth, or is itself a piece.
    piece: Option<Arc<Self>>,
    recurrence: Option<Arc<Recurrence>>,
}

struct Recurrence {
    start: Machine,
    next: Machine,
    factors: Vec<[usize; 2]>,
    unknowns: usize,
    row: usize,
}

/// The [`Body`] of a function, ready to run.
enum Function {
    Machine(Machine),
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
        let recurrence = module.series.as_ref().map(|series| Recurrence {
            start: Machine::of(&series.start),
            next: Machine::of(&series.next),
            factors: series.factors.clone(),
            unknowns: series.unknowns(),
            row: series.row(),
        });
        let function = |(role, function): &(Role, _)| (*role, Function::new(function));
        Self {
            description,
            parameters: module.description.parameters.len(),
            piece: module.piece.as_ref().map(|piece| Arc::new(Self::new(piece, description))),
            functions: module
                .functions
                .iter()
                .filter(|entry| !TANGENTS.contains(&entry.0))
                .map(function)
                .collect(),
            constants: module[Role::Constants].length(),
            recurrence: recurrence.map(Arc::new),
        }
    }

    fn function(&self, role: Role) -> Option<&Function> {
        self.functions.iter().find(|entry| entry.0 == role).map(|entry| &entry.1)
    }

    fn call<T: Scalar>(&self, role: Role, at: Arguments<'_, T>) -> Vec<T> {
        self.function(role).map_or(Vec::new(), |function| function.call(at))
    }
}

impl Function {
    fn new(function: &compiler::Function) -> Self {
        match &function.body {
            Body::Program(_) => Self::Machine(Machine::of(function)),
            Body::Guarded { margin, routes } => {
                Self::Guarded(*margin, Box::new(routes.each_ref().map(Self::new)))
            }
            Body::Products(product) => Self::Products(Box::new(Self::new(product))),
        }
    }

    fn call<T: Scalar>(&self, at: Arguments<'_, T>) -> Vec<T> {
        match self {
            Self::Machine(machine) => machine.run(at),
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

    const TAKES_BLOCKS: bool = true;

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
        response: Response, hinge_forces: HingeForces, impedances: Impedances,
    }

    fn accelerate_block(
        &self,
        at: BlockArguments<'_, f64>,
        room: &mut Vec<Row<f64>>,
        out: &mut dyn FnMut(usize, &Row<f64>),
    ) {
        let (usual, safe) = match self.function(Role::Accelerations) {
            Some(Function::Machine(machine)) => (machine, None),
            Some(Function::Guarded(margin, routes)) => match &**routes {
                [Function::Machine(usual), Function::Machine(safe)] => {
                    (usual, Some((*margin, safe)))
                }
                _ => unreachable!("a route is one program"),
            },
            _ => unreachable!("every model has accelerations"),
        };
        if room.is_empty() {
            room.resize(usual.rows(), Row::ZERO);
            usual.prepare(room);
        }
        usual.run_block(at, &mut room[..usual.rows()]);
        let is_unusable = |&(margin, _): &(usize, _)| !at.constants[margin].is_positive(at.width);
        if let Some((margin, safe)) = safe.filter(is_unusable) {
            room.resize(usual.rows() + safe.rows(), Row::ZERO);
            let (results, other) = room.split_at_mut(usual.rows());
            safe.prepare(other);
            safe.run_block(at, other);
            for (row, other) in results.iter_mut().zip(&*other).take(usual.results) {
                for (lane, &margin) in at.constants[margin].0.iter().enumerate() {
                    row.0[lane] = if margin > 0.0 { row.0[lane] } else { other.0[lane] };
                }
            }
        }
        room[..usual.results].iter().enumerate().for_each(|(i, row)| out(i, row));
    }

    fn mass_matrix<T: Scalar>(&self, at: Arguments<'_, T>, matrix: &mut [T]) {
        matrix.copy_from_slice(&self.call(Role::MassMatrix, at));
    }

    fn taylor_row(&self) -> usize {
        self.recurrence.as_ref().map_or(0, |recurrence| recurrence.row)
    }

    #[inline(always)]
    fn expand<T: Convolution>(&self, expansion: Expansion<'_, T>) {
        let Some(Recurrence { start, next, factors, unknowns, row }) = self.recurrence.as_deref()
        else {
            return;
        };
        let (n, Expansion { parameters, t, scale, terms, rows }) =
            (self.description.size(), expansion);
        let base = start.run(Arguments::new(parameters, t, &terms[..2 * n]));
        let mut histories = vec![t.constant(0.0); row / 2 + COUNTERS];
        let mut rows: Vec<_> = rows.chunks_exact_mut(*row).collect();
        let next = |y: &[_], a: &[_]| next.run(Arguments { a, ..Arguments::new(&base, t, y) });
        let room = [&mut vec![t; 3 * unknowns][..], &mut histories];
        recur((scale, n, terms), factors, &mut rows, &base, room, next);
    }
}
