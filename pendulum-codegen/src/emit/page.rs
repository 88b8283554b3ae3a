//! The page of equations in a model's documentation.

use super::notation::Notation;
use super::unicode::Unicode;
use crate::description::Description;
use crate::graph::Symbol;
use crate::mechanics::formula::{Derivation, Formula};
use crate::module::Module;

const WIDTH: usize = 92;

const RECURSION: &str = "\
The closed forms are too long to read, so these are the same equations as a recursion.
Link i has the absolute angle θi, the length li and the mass mi, with its centre at ci and the
inertia Ii about it. Its hinge is at di along its parent p. A root's hinge is on the support.

ei = (sin θi, ±cos θi), along the link; ni = ∂ei/∂θi, across it
hi = hp + di ep, the hinge; ri = hi + ci ei, the centre of mass

T = Σ ½ mi |ṙi|² + ½ Ii θ̇i², plus that of the cart, the weights and the kinetic terms
V = Σ mi g ri·y, plus that of the cart, the weights, the springs and the potential terms
L = T − V

With the loads as a force Fi at the tip and a couple Ci, and sums over the children j,
d/dt ∂L/∂θ̇i − ∂L/∂θi = Qi becomes:

fi = mi (r̈i + g y) − Fi + Σ fj, the force at the hinge
Ii θ̈i + (mi ci (r̈i + g y) − li Fi + Σ dj fj)·ni = Ci";

/// What [`RECURSION`] gains where links extend, or have points off their axes.
const EXTENSIONS: &str = "

Link i extends by si, which adds to li, ci and the dj of its children. With the thrust Si, the sum of
the loads that extend it, a free extension has the equation fi·ei = Si.";
const OFF_AXIS: &str = "

A centre that is c′i off the axis adds c′i ni to ri, and a hinge that is d′j off it adds d′j ni to hj.
The left side of the equation for θi then gains −(mi c′i (r̈i + g y) + Σ d′j fj)·ei.";

/// What the coordinates mean.
pub fn conventions(model: &Description) -> String {
    let (up, down) = ("clockwise from straight up", "anticlockwise from straight down");
    let direction = if model.zero_up { up } else { down };
    let relative = " for a root, and from its parent for any other link";
    let relative = if model.relative_angles { relative } else { "" };
    let cart = if model.sprung_cart.is_some() { " The cart's position comes first." } else { "" };
    let extension = if model.has("sliding") {
        " An extension is in metres, and follows its link's angle."
    } else {
        ""
    };
    format!("Angles are in radians, {direction}{relative}.{cart}{extension}")
}

/// One sentence on what the equations leave out, if the model has friction or stops.
pub fn contacts(model: &Description) -> Option<&'static str> {
    let caveat =
        "In these equations dry friction slides, and is 0 at rest, and stops play no part.";
    (!model.contacts.is_empty()).then_some(caveat)
}

/// The derivation as text.
pub fn equations(module: &Module) -> String {
    let model = &module.description;
    let Some(derivation) = &module.derivation else {
        let mut page = RECURSION.replace('±', if model.zero_up { "" } else { "−" });
        page.extend(model.has("extending").then_some(EXTENSIONS));
        page.extend(model.off_axis.then_some(OFF_AXIS));
        return page;
    };
    let notation = Unicode::new(model);
    let line = |name: String, formula: &Formula| {
        wrapped([vec![name, "=".to_owned()], notation.terms(formula)].concat())
    };
    let each = |line: &dyn Fn(usize) -> String| {
        (0..derivation.equations.len()).map(line).collect::<Vec<_>>().join("\n")
    };
    let slope = |symbol| format!("∂L/∂{}", notation.symbol(symbol));
    let equation = |i: usize| &derivation.equations[i];

    let definition = |(index, formula)| line(notation.definition(index), formula);
    let definitions: Vec<_> = derivation.definitions.iter().enumerate().map(definition).collect();
    let Derivation { kinetic, potential, lagrangian, .. } = derivation;
    let energies = [("T", kinetic), ("V", potential), ("L = T − V", lagrangian)];
    let paragraphs = [
        definitions.join("\n"),
        energies.map(|(name, formula)| line(name.to_owned(), formula)).join("\n"),
        each(&|i| line(slope(Symbol::Position(i)), &equation(i).slope)),
        each(&|i| line(slope(Symbol::Rate(i)), &equation(i).momentum)),
        "The equations of motion, d/dt ∂L/∂q̇ − ∂L/∂q = Q:".to_owned(),
        each(&|i| {
            let mut right = notation.terms(&equation(i).applied);
            right[0].insert_str(0, "= ");
            let name = format!("{}:", notation.symbol(Symbol::Position(i)));
            wrapped([vec![name], notation.terms(&equation(i).left), right].concat())
        }),
    ];
    paragraphs.join("\n\n").trim_start().to_owned()
}

fn wrapped(pieces: Vec<String>) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for piece in pieces {
        let width = piece.chars().filter(|c| !matches!(c, '\u{307}' | '\u{308}')).count();
        if column > 12 && column + width >= WIDTH {
            text.push_str("\n   ");
            column = 3;
        }
        if column > 0 {
            text.push(' ');
        }
        text.push_str(&piece);
        column += width + 1;
    }
    text
}
