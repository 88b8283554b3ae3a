//! Plain infix text for a computer algebra system. Each line is a comment or `name = expression`.

use super::listing::Listing;
use super::python::KEYWORDS;
use super::spelling::is_among;
use super::{indented, introduction};
use crate::emit::identifiers::Identifiers;
use crate::emit::notation::{Notation, decimal};
use crate::graph::Symbol;
use crate::mechanics::formula::{Formula, Linearisation};
use crate::module::program::Input;
use crate::module::{Module, Role};

/// The names that `sympify` reads as something other than a symbol, as of `SymPy` 1.14.
const SYMPY_NAMES: &str = include_str!("sympy_names.txt");
const OUR_NAMES: &str = "t T V L parameters defaults coordinates rates accelerations residuals";

fn is_reserved(name: &str) -> bool {
    [OUR_NAMES, KEYWORDS, SYMPY_NAMES].iter().any(|list| is_among(list, name))
}

pub fn definitions(module: &Module) -> String {
    let model = &module.description;
    let mut identifiers = Identifiers::new(is_reserved);
    let inputs = [Input::Parameters, Input::Positions, Input::Rates, Input::Accelerations];
    let [parameters, positions, rates, accelerations] = inputs.map(|input| {
        let names = module[Role::InverseDynamics].entries(input);
        identifiers.claim_all(&names.iter().map(String::as_str).collect::<Vec<_>>())
    });
    let mut numbered = |stem: &str, count: usize| -> Vec<String> {
        (1..=count).map(|number| identifiers.claim(&format!("{stem}{number}"))).collect()
    };
    let residuals = numbered("residual", positions.len());
    let renamed = model.parameter_names().into_iter().zip(&parameters);
    let renamed = renamed.filter(|(old, new)| old != new);
    let notes = renamed.map(|(old, new)| format!("The parameter {old} is written {new}."));
    let defaults: Vec<_> = model.parameters.iter().map(|p| decimal(p.default)).collect();
    let list = |name: &str, items: &[String]| format!("{name} = [{}]\n", items.join(", "));
    let mut paragraphs = vec![
        indented("# ", introduction(model).into_iter().chain(notes)),
        [
            list("parameters", &parameters),
            list("defaults", &defaults),
            list("coordinates", &positions),
            list("rates", &rates),
            list("accelerations", &accelerations),
        ]
        .concat(),
    ];

    let mut infix = Infix { parameters, positions, rates, accelerations, defined: Vec::new() };
    let energies = ["T", "V"].map(str::to_owned);
    let explained = "# The equations of motion say that each residual, M a - f, is 0.\n";
    if let Some(derivation) = &module.derivation {
        infix.defined = numbered("u", derivation.definitions.len());
        let (forces, equations) = (numbered("Q", residuals.len()), &derivation.equations);
        let residual = |i: usize| {
            format!("{} = {} - {}", residuals[i], infix.formula(&equations[i].left), forces[i])
        };
        paragraphs.extend([
            infix.lines(&infix.defined, &derivation.definitions),
            infix.lines(&energies, [&derivation.kinetic, &derivation.potential]) + "L = T - V\n",
            "# The generalised forces that L does not hold.\n".to_owned()
                + &infix.lines(&forces, equations.iter().map(|equation| &equation.applied)),
            explained.to_owned() + &indented("", (0..residuals.len()).map(residual)),
        ]);
    } else {
        let listing = Listing::new(module);
        infix.defined = numbered("u", listing.definitions.len());
        paragraphs.extend([
            "# Closed forms would be too long, so each step has a name.\n".to_owned()
                + &infix.lines(&infix.defined, &listing.definitions),
            infix.lines(&energies, &listing.energies) + "L = T - V\n",
            explained.to_owned() + &infix.lines(&residuals, &listing.residuals),
        ]);
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    let text = paragraphs.join("\n") + &list("residuals", &residuals);
    match module.derivation.as_ref().and_then(|derivation| derivation.linearisation.as_ref()) {
        // Their names are claimed last, so that a parameter keeps its own.
        Some(linear) => {
            text + &infix.linearisation(linear, &identifiers.claim_all(&["M", "C", "K"]))
        }
        None => text,
    }
}

struct Infix {
    parameters: Vec<String>,
    positions: Vec<String>,
    rates: Vec<String>,
    accelerations: Vec<String>,
    defined: Vec<String>,
}

impl Infix {
    fn linearisation(&self, linear: &Linearisation, names: &[String]) -> String {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let row = |row: &Vec<Formula>| list(row.iter().map(|entry| self.formula(entry)).collect());
        let [m, c, k] = [0, 1, 2].map(|index| &names[index]);
        let mut lines = vec![
            String::new(),
            format!("# Linearised about q = v = 0, they are {m} a + {c} v + {k} q = 0."),
        ];
        let condition =
            |force| format!("# That is an equilibrium only while {} is 0.", self.formula(force));
        lines.extend(linear.conditions.iter().map(condition));
        for (name, matrix) in names.iter().zip(&linear.matrices) {
            lines.push(format!("{name} = {}", list(matrix.iter().map(row).collect())));
        }
        indented("", lines)
    }

    fn lines<'f>(
        &self,
        names: &[String],
        formulas: impl IntoIterator<Item = &'f Formula>,
    ) -> String {
        let line = |(name, formula)| format!("{name} = {}", self.formula(formula));
        indented("", names.iter().zip(formulas).map(line))
    }
}

impl Notation for Infix {
    const MINUS: &'static str = "-";
    const TIMES: &'static str = "*";
    const PI: &'static str = "pi";

    fn symbol(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Parameter(index) => self.parameters[index].clone(),
            Symbol::Position(index) => self.positions[index].clone(),
            Symbol::Rate(index) => self.rates[index].clone(),
            Symbol::Acceleration(index) => self.accelerations[index].clone(),
            Symbol::Time => "t".to_owned(),
            _ => unreachable!("a formula holds only parameters, the time and coordinates"),
        }
    }

    fn definition(&self, index: usize) -> String {
        self.defined[index].clone()
    }

    fn quotient(&self, above: &str, below: &str, is_product: bool) -> String {
        if is_product { format!("{above}/({below})") } else { format!("{above}/{below}") }
    }

    fn power(&self, base: &str, exponent: &str) -> String {
        format!("({base})**({exponent})")
    }

    fn raised(&self, base: &str, power: i64) -> String {
        format!("{base}**{power}")
    }

    fn call(&self, name: &str, arguments: &str) -> String {
        format!("{}({arguments})", if name == "ln" { "log" } else { name })
    }
}
