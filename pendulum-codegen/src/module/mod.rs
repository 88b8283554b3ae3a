//! The compiler's one product. A back end only prints it, and the runtime can evaluate it.

mod cost;
pub mod program;
pub mod tape;

use std::sync::Arc;

pub use cost::Cost;
use program::{Input, Program};

use crate::description::Description;
use crate::mechanics::formula::Derivation;

pub struct Module {
    pub description: Description,
    /// One for each role, in the order to print them. A model without hard springs, bounds or a
    /// period has no function for those.
    pub functions: Vec<(Role, Function)>,
    /// The recurrences of a model with `taylor: true`.
    pub series: Option<Series>,
    /// `None` if the model is too large for closed forms.
    pub derivation: Option<Derivation>,
    /// What runs integrate, if the model has switches or contacts. It holds the series then.
    pub piece: Option<Box<Module>>,
}

/// What a function computes. Its summary says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Constants,
    Accelerations,
    Energies,
    MassMatrix,
    InverseDynamics,
    HingeForces,
    Momenta,
    Powers,
    Pose,
    Pivots,
    Margins,
    Bounds,
    Period,
    Switches,
    Contacts,
    Response,
}

/// From arrays of numbers, and the time unless it has only one input, to one array.
pub struct Function {
    pub name: &'static str,
    /// One sentence, in Markdown.
    pub summary: &'static str,
    /// Each input, with the names of its entries.
    pub inputs: Vec<(Input, Arc<[String]>)>,
    pub body: Body,
}

pub enum Body {
    Program(Program),
    /// The first route where the constant with the index `margin` is positive, and else the second.
    Guarded {
        margin: usize,
        routes: Box<[Function; 2]>,
    },
    /// A symmetric matrix, whose row `i` up to the diagonal is this function of unit vector `i`.
    Products(Box<Function>),
}

pub struct Series {
    pub recurrence: Recurrence,
    /// Takes over unless the function's one result is positive.
    pub fallback: Option<(Function, Recurrence)>,
}

pub struct Recurrence {
    /// From the parameters and a state: the accelerations, then what `next` needs of order 0.
    pub start: Function,
    /// From those results, order `k` of the state, and [`Input::Histories`]: order `k` of the first
    /// series of each product, then of the second, then of the accelerations. The histories are
    /// one for each product, then `k`, `1/k` and order `k` of the time.
    pub next: Function,
}

impl Module {
    pub fn function(&self, role: Role) -> Option<&Function> {
        self.functions.iter().find(|entry| entry.0 == role).map(|entry| &entry.1)
    }
}

impl std::ops::Index<Role> for Module {
    type Output = Function;

    fn index(&self, role: Role) -> &Function {
        self.function(role).expect("every model has a function for this role")
    }
}

impl Function {
    /// The names of an input's entries: none, if it does not take that input.
    pub fn entries(&self, input: Input) -> &[String] {
        self.inputs.iter().find(|entry| entry.0 == input).map_or(&[], |entry| &entry.1)
    }

    /// The number of results.
    pub fn length(&self) -> usize {
        match &self.body {
            Body::Program(program) => program.length(),
            Body::Guarded { routes, .. } => routes[0].length(),
            Body::Products(product) => product.length().pow(2),
        }
    }

    /// The functions that it calls.
    pub fn helpers(&self) -> &[Self] {
        match &self.body {
            Body::Program(_) => &[],
            Body::Guarded { routes, .. } => &routes[..],
            Body::Products(product) => std::slice::from_ref(product),
        }
    }

    /// The program that does most of its work.
    pub fn program(&self) -> &Program {
        match &self.body {
            Body::Program(program) => program,
            _ => self.helpers()[0].program(),
        }
    }

    /// The paragraphs of its documentation.
    pub fn docs(&self) -> Vec<String> {
        let cost = match &self.body {
            Body::Program(program) => Some(format!("Cost: {}.", program.cost)),
            Body::Guarded { .. } => None,
            Body::Products(product) => {
                Some(format!("Cost: {} calls of `{}`.", product.length(), product.name))
            }
        };
        [self.summary.to_owned()].into_iter().chain(cost).collect()
    }
}
