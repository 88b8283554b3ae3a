//! The compiler's one product. A back end only prints it, and the runtime can evaluate it.

mod cost;
pub mod program;
pub mod tape;

use std::sync::Arc;

pub use cost::Cost;
use program::{Input, Program};

use crate::description::Description;
use crate::mechanics::formula::Derivation;

/// How to read the names in every function.
pub const NAMING: &str = "\
A quantity of a link ends in the link's suffix: 2 for `l2`, and `_arm` for `arm`. `theta`, `omega`
and `alpha` are a coordinate, its rate and its acceleration, unless a legend says otherwise. `angle`,
`rate` and `angular` are the same from the vertical; in absolute angles the code has only the first
three. A name that no legend lists spells its formula, as `m2_l2` does, or ends in `_term` or `_part`
and is only a step on the way. Loops leave the suffix out: `each_x` holds x for each link, and
`last_x` and `next_x` hand it from link to link.";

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
    Impedances,
    /// A module for export has these four. Any other has the first three if they are short.
    Intermediates,
    AlongPositions,
    AlongRates,
    AlongParameters,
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
    /// From the parameters and a state: the accelerations of the coordinates and of their companions,
    /// which are integrated in the same way; the companions' values; their rates; and what else
    /// `next` needs of order 0.
    pub start: Function,
    /// From those results, order `k` of the state with the companions, and [`Input::Histories`]:
    /// order `k` of the first series of each product, then of the second, then of the accelerations.
    /// The histories are one for each product, then `k`, `1/k`, `1/(k + 1)` and order `k` of the time.
    pub next: Function,
    /// For each product, the first places among those results that hold its two series.
    pub factors: Vec<[usize; 2]>,
}

impl Series {
    /// The coordinates and their companions.
    pub fn unknowns(&self) -> usize {
        self.next.entries(Input::Positions).len()
    }

    /// How many numbers are kept of each order: two for each product. It is never 0, which tells
    /// the runtime that a model has no series.
    pub fn row(&self) -> usize {
        (self.next.length() - self.unknowns()).max(1)
    }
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

    /// Whether it gives slopes, from the intermediates and a direction.
    pub fn is_tangent(&self) -> bool {
        self.inputs.iter().any(|input| input.0 == Input::Direction)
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

    /// The lines of its documentation, in Markdown.
    pub fn docs(&self) -> Vec<String> {
        let mut paragraphs = vec![self.summary.to_owned()];
        match &self.body {
            Body::Program(program) => {
                let parts =
                    [&program.notes.equations[..], &program.notes.legend.join("\n")].join("\n\n");
                if !parts.trim().is_empty() {
                    paragraphs.push(format!("```text\n{}\n```", parts.trim()));
                }
                paragraphs.push(format!("Cost: {}.", program.cost));
            }
            Body::Guarded { .. } => {}
            Body::Products(product) => {
                paragraphs.push(format!("Cost: {} calls of `{}`.", product.length(), product.name));
            }
        }
        paragraphs.join("\n\n").lines().map(str::to_owned).collect()
    }
}
