//! Names for inputs and temporaries that say what they hold.

use std::sync::Arc;

use crate::description::{Coordinate, CoordinateKind, Description};
use crate::graph::{Binary, Graph, Name, Node, Number, Op, Symbol};
use crate::module::program::Input;

/// The names of a model's symbols in code.
pub struct Vocabulary {
    parameters: Arc<[String]>,
    positions: Arc<[String]>,
    rates: Arc<[String]>,
    accelerations: Arc<[String]>,
}

const LONGEST_NAME: usize = 28;

impl Vocabulary {
    pub fn new(description: &Description) -> Self {
        let [positions, rates, accelerations] = [
            ("x", "theta", "extension"),
            ("vx", "omega", "extension_rate"),
            ("ax", "alpha", "extension_acceleration"),
        ]
        .map(|(linear, angular, sliding)| {
            let name = |Coordinate { name, kind, suffix }: &Coordinate| match kind {
                CoordinateKind::Position => format!("{name}_{linear}"),
                CoordinateKind::Angle | CoordinateKind::Bend => format!("{angular}{suffix}"),
                CoordinateKind::Extension => format!("{sliding}{suffix}"),
            };
            description.coordinates.iter().map(name).collect()
        });
        let parameters = description.parameter_names().into_iter().map(String::from).collect();
        Self { parameters, positions, rates, accelerations }
    }

    /// Each of the inputs, with the names of its entries.
    pub fn inputs(&self, inputs: &[Input]) -> Vec<(Input, Arc<[String]>)> {
        let names = |input| match input {
            Input::Positions => &self.positions,
            Input::Rates => &self.rates,
            Input::Accelerations => &self.accelerations,
            _ => &self.parameters,
        };
        inputs.iter().map(|&input| (input, names(input).clone())).collect()
    }

    /// The name that mechanics gave the node, or else one that spells out its formula, or else
    /// that of its stage.
    pub fn name(&self, graph: &Graph, node: Node) -> String {
        let fits = |name: &String| name.len() <= LONGEST_NAME || graph.name(node).is_some();
        let spelt = self.spell(graph, node, 3).filter(fits);
        spelt.unwrap_or_else(|| format!("{}_term", graph.stage(node)))
    }

    fn spell(&self, graph: &Graph, node: Node, depth: usize) -> Option<String> {
        let spell = |operand| self.spell(graph, operand, depth.checked_sub(1)?);
        Some(match (graph.op(node), graph.name(node)) {
            (Op::Symbol(Symbol::Parameter(i)), _) => self.parameters[i].clone(),
            (Op::Symbol(Symbol::Position(i)), _) => self.positions[i].clone(),
            (Op::Symbol(Symbol::Rate(i)), _) => self.rates[i].clone(),
            (Op::Symbol(Symbol::Acceleration(i)), _) => self.accelerations[i].clone(),
            (Op::Symbol(Symbol::Time), _) => "t".to_owned(),
            (Op::Symbol(_) | Op::Number(_), _) => return None,
            (Op::Pi, _) => "pi".to_owned(),
            (_, Some(name)) => format!("{}{}", quantity(&name), name.suffix),
            (Op::Neg(x), _) => format!("minus_{}", spell(x)?),
            (Op::Call(function, x), _) => format!("{}_{}", function.name(), spell(x)?),
            (Op::Binary(binary, a, b), _) => match (binary, graph.op(a)) {
                (Binary::Mul, _) if a == b => format!("{}_squared", spell(a)?),
                (Binary::Mul, Op::Number(Number::HALF)) => format!("half_{}", spell(b)?),
                (Binary::Mul, Op::Number(_)) => format!("scaled_{}", spell(b)?),
                (Binary::Div, Op::Number(Number::ONE)) => format!("inverse_{}", spell(b)?),
                (Binary::Mul, _) => format!("{}_{}", spell(a)?, spell(b)?),
                (Binary::Add, _) => format!("{}_plus_{}", spell(a)?, spell(b)?),
                (Binary::Sub, _) => format!("{}_minus_{}", spell(a)?, spell(b)?),
                (Binary::Div, _) => format!("{}_over_{}", spell(a)?, spell(b)?),
                _ => return None,
            },
        })
    }
}

/// The name without the link's suffix, as it stands in a loop over links.
pub fn quantity(name: &Name) -> String {
    if name.negated { format!("minus_{}", name.quantity) } else { name.quantity.to_owned() }
}
