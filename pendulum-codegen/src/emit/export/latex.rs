//! A LaTeX document that needs only the packages of a basic installation.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::display::{self, Line, display};
use super::listing::Listing;
use super::spelling::{ascii, greek_name, is_greek_name};
use super::{NOTICE, fill, indented};
use crate::description::{Coordinate, CoordinateKind, Description};
use crate::emit::notation::{Notation, decimal};
use crate::emit::page;
use crate::graph::Symbol;
use crate::mechanics::formula::{Derivation, Formula, Linearisation};
use crate::module::Module;

/// TeX cannot break a line inside a fraction or a root, or between tall brackets, so no source longer than
/// this goes into one.
const LONGEST_UNBROKEN: usize = 220;

pub fn document(module: &Module) -> String {
    let model = &module.description;
    let listing = || Listing::new(module);
    let equations = module.derivation.as_ref().ok_or_else(listing);
    let count = equations.as_ref().map_or_else(|l| l.definitions.len(), |d| d.definitions.len());
    let latex = Latex::new(model, count);
    let body = match equations {
        Ok(derivation) => latex.closed_forms(derivation),
        Err(listing) => latex.steps(&listing),
    };
    let coordinates = model.coordinate_names().into_iter().enumerate().map(|(index, name)| {
        format!("${}$~({})", latex.symbol(Symbol::Position(index)), escaped(name))
    });
    let defaults = latex.parameters.iter().zip(&model.parameters);
    let defaults = defaults.map(|(name, p)| format!("${name} = {}$", latex.number(p.default)));
    let sentence = |items: Vec<_>| if items.is_empty() { "none".into() } else { items.join(",\n") };
    let conventions =
        [page::conventions(model)].into_iter().chain(page::contacts(model).map(str::to_owned));
    fill(
        include_str!("document.tex.in"),
        &[
            ("notice", &NOTICE),
            ("name", &escaped(&model.name)),
            ("docs", &indented("", model.docs.iter().map(|line| escaped(line)))),
            ("conventions", &conventions.collect::<Vec<_>>().join("\n")),
            ("coordinates", &sentence(coordinates.collect())),
            ("parameters", &sentence(defaults.collect())),
            ("macros", &if body.contains("\\formula{") { display::MACROS } else { "" }),
            ("body", &body),
        ],
    )
}

/// Text that TeX only prints. A letter that its basic fonts lack stands as its code point.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        let _ = match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => write!(safe, "\\{letter}"),
            '\\' | '^' | '~' | '"' | '`' | '<' | '>' | '|' => {
                write!(safe, "\\texttt{{\\char{}}}", u32::from(letter))
            }
            '−' => write!(safe, "$-$"),
            ' '..='~' | '–' | '—' | '‘' | '’' | '“' | '”' | '…' | '°' | '±' | '²' | '³' | '·' =>
            {
                write!(safe, "{letter}")
            }
            'À'..='ÿ' if !"ÐÞðþ".contains(letter) => write!(safe, "{letter}"),
            _ => match greek_name(letter) {
                Some(name) => write!(safe, "\\ensuremath{{\\{name}}}"),
                None => write!(safe, "[U+{:04X}]", u32::from(letter)),
            },
        };
    }
    safe
}

/// `l_{2}` for `l2`, `m_{\mathrm{arm}}` for `m_arm`, and `\omega` for `omega`: its two parts.
fn split(name: &str) -> (String, String) {
    let name = ascii(name);
    let end = name.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(name.len());
    let (stem, rest) = name.split_at(end);
    let stem = match stem {
        _ if stem.len() == 1 => stem.to_owned(),
        _ if is_greek_name(stem) => format!("\\{stem}"),
        _ => format!("\\mathit{{{stem}}}"),
    };
    let subscript = match rest.strip_prefix('_').unwrap_or(rest) {
        "" => String::new(),
        digits if digits.bytes().all(|c| c.is_ascii_digit()) => format!("_{{{digits}}}"),
        word => format!("_{{\\mathrm{{{}}}}}", word.replace('_', "\\_")),
    };
    (stem, subscript)
}

struct Latex {
    parameters: Vec<String>,
    /// Each coordinate's letter and subscript.
    coordinates: Vec<(String, String)>,
    defined: Vec<String>,
}

impl Latex {
    fn new(model: &Description, definitions: usize) -> Self {
        let mut taken: FxHashSet<_> =
            ["T", "V", "L", "Q", "t", "\\pi"].map(str::to_owned).into_iter().collect();
        // A name that would look like an earlier one takes a tilde.
        let mut claim = |name: &str| {
            let (mut stem, subscript) = split(name);
            while !taken.insert(format!("{stem}{subscript}")) {
                stem = format!("\\tilde{{{stem}}}");
            }
            (stem, subscript)
        };
        let symbol = |Coordinate { kind, suffix, .. }: &Coordinate| match kind {
            CoordinateKind::Position => claim("x"),
            CoordinateKind::Angle | CoordinateKind::Bend => claim(&format!("theta{suffix}")),
            CoordinateKind::Extension => claim(&format!("s{suffix}")),
        };
        let coordinates = model.coordinates.iter().map(symbol).collect();
        let mut joined = |name: &str| <[String; 2]>::from(claim(name)).concat();
        let parameters = model.parameter_names().into_iter().map(&mut joined).collect();
        let defined = (1..=definitions).map(|number| joined(&format!("u{number}"))).collect();
        Self { parameters, coordinates, defined }
    }

    /// `name = formula`.
    fn line(&self, name: &str, formula: &Formula) -> Line {
        let mut pieces = self.terms(formula);
        pieces[0].insert_str(0, "= ");
        Line { head: name.to_owned(), pieces }
    }

    fn definitions(&self, formulas: &[Formula]) -> Vec<Line> {
        self.defined.iter().zip(formulas).map(|(name, formula)| self.line(name, formula)).collect()
    }

    /// The equation of motion of a coordinate.
    fn equation(&self, index: usize, left: &Formula, right: &Formula) -> Line {
        let head = format!("{}\\colon\\quad", self.symbol(Symbol::Position(index)));
        Line { head, pieces: [self.terms(left), self.line("", right).pieces].concat() }
    }

    fn closed_forms(&self, derivation: &Derivation) -> String {
        let mut text = String::new();
        if !derivation.definitions.is_empty() {
            text = section("Abbreviations", &display(&self.definitions(&derivation.definitions)));
        }
        let energies = [self.line("T", &derivation.kinetic), self.line("V", &derivation.potential)];
        text += &section("Kinetic and potential energy", &display(&energies));
        let equations = derivation.equations.iter().enumerate();
        let equations: Vec<_> =
            equations.map(|(i, both)| self.equation(i, &both.left, &both.applied)).collect();
        let law = "With $L = T - V$, each coordinate $q$ obeys\n$\\frac{d}{dt} \\frac{\\partial L}\
            {\\partial \\dot q} - \\frac{\\partial L}{\\partial q} = Q$:\n";
        text += &section("Equations of motion", &(law.to_owned() + &display(&equations)));
        text.extend(derivation.linearisation.iter().map(|linear| self.linearisation(linear)));
        text
    }

    /// A matrix that is too wide is given entry by entry.
    fn linearisation(&self, linear: &Linearisation) -> String {
        let mut text = "Small motions about the state in which every coordinate and rate is 0 obey\n\
            $\\mathbf{M} \\ddot{\\mathbf{q}} + \\mathbf{C} \\dot{\\mathbf{q}} + \\mathbf{K} \\mathbf{q} = 0$.\n"
            .to_owned();
        for force in &linear.conditions {
            let _ = writeln!(
                text,
                "That state is an equilibrium only while ${} = 0$.",
                self.formula(force)
            );
        }
        let (mut lines, mut is_listed) = (Vec::new(), false);
        for (name, rows) in ["M", "C", "K"].into_iter().zip(&linear.matrices) {
            let row = |row: &Vec<Formula>| row.iter().map(|entry| self.formula(entry)).collect();
            if let Some(matrix) = display::matrix(&rows.iter().map(row).collect::<Vec<_>>()) {
                lines.push(Line {
                    head: format!("\\mathbf{{{name}}}"),
                    pieces: vec![format!("= {matrix}")],
                });
                continue;
            }
            is_listed = true;
            for (i, row) in (1..).zip(rows) {
                let entries = (1..).zip(row).filter(|(_, entry)| !entry.0.is_empty());
                lines.extend(entries.map(|(j, entry)| {
                    self.line(&format!("\\mathbf{{{name}}}_{{{i},{j}}}"), entry)
                }));
            }
        }
        text.extend(is_listed.then_some("Entries that are not listed are 0.\n"));
        section("Linearisation", &(text + &display(&lines)))
    }

    fn steps(&self, listing: &Listing) -> String {
        let energies = [self.line("T", &listing.energies[0]), self.line("V", &listing.energies[1])];
        let zero = Formula(Vec::new());
        let equations = listing.residuals.iter().enumerate();
        let equations: Vec<_> =
            equations.map(|(i, residual)| self.equation(i, residual, &zero)).collect();
        let reason = "Closed forms would be too long, so each step has a name.\n\n";
        section(
            "Steps",
            &(reason.to_owned() + &display::flowing(&self.definitions(&listing.definitions))),
        ) + &section("Kinetic and potential energy", &display(&energies))
            + &section("Equations of motion", &display::flowing(&equations))
    }
}

fn section(title: &str, body: &str) -> String {
    format!("\\subsection*{{{title}}}\n\n{body}\n")
}

fn fenced(open: &str, inside: &str, close: &str) -> String {
    if inside.contains("\\frac") && inside.len() <= LONGEST_UNBROKEN {
        format!("{{\\left{open}{inside}\\right{close}}}")
    } else {
        format!("{open}{inside}{close}")
    }
}

impl Notation for Latex {
    const MINUS: &'static str = "-";
    const TIMES: &'static str = "\\,";
    const PI: &'static str = "\\pi";
    const STACKS_FRACTIONS: bool = true;

    fn symbol(&self, symbol: Symbol) -> String {
        let accented = |index: usize, accent: &str| match &self.coordinates[index] {
            (letter, subscript) if accent.is_empty() => format!("{letter}{subscript}"),
            (letter, subscript) => format!("\\{accent}{{{letter}}}{subscript}"),
        };
        match symbol {
            Symbol::Parameter(index) => self.parameters[index].clone(),
            Symbol::Position(index) => accented(index, ""),
            Symbol::Rate(index) => accented(index, "dot"),
            Symbol::Acceleration(index) => accented(index, "ddot"),
            Symbol::Time => "t".to_owned(),
            _ => unreachable!("a formula holds only parameters, the time and coordinates"),
        }
    }

    fn definition(&self, index: usize) -> String {
        self.defined[index].clone()
    }

    fn quotient(&self, above: &str, below: &str, _: bool) -> String {
        if below.len() > LONGEST_UNBROKEN {
            format!("{above} / ({below})")
        } else if above.len() <= LONGEST_UNBROKEN {
            format!("\\frac{{{above}}}{{{below}}}")
        } else {
            format!("\\frac{{1}}{{{below}}}\\,{above}")
        }
    }

    fn power(&self, base: &str, exponent: &str) -> String {
        let is_name = self.parameters.iter().any(|name| name == base);
        format!("{}^{{{exponent}}}", if is_name { base.to_owned() } else { self.bracket(base) })
    }

    fn raised(&self, base: &str, power: i64) -> String {
        match base.split_at_checked(4) {
            Some((name @ ("\\sin" | "\\cos" | "\\tan"), angle))
                if angle.starts_with(['(', '{']) =>
            {
                format!("{name}^{{{power}}}{angle}")
            }
            _ => format!("{base}^{{{power}}}"),
        }
    }

    fn fraction(&self, numerator: i64, denominator: i64, stands_alone: bool) -> Option<String> {
        stands_alone.then(|| format!("\\tfrac{{{numerator}}}{{{denominator}}}"))
    }

    fn number(&self, value: f64) -> String {
        let text = decimal(value);
        match text.split_once('e') {
            Some(("1", exponent)) => format!("10^{{{exponent}}}"),
            Some((digits, exponent)) => format!("{digits} \\cdot 10^{{{exponent}}}"),
            None => text,
        }
    }

    fn bracket(&self, inside: &str) -> String {
        fenced("(", inside, ")")
    }

    fn call(&self, name: &str, arguments: &str) -> String {
        let operator = match name {
            "sqrt" if arguments.len() > LONGEST_UNBROKEN => {
                return format!("\\operatorname{{sqrt}}({arguments})");
            }
            "sqrt" => return format!("\\sqrt{{{arguments}}}"),
            "abs" => return fenced("\\lvert ", arguments, "\\rvert "),
            "asin" | "acos" | "atan" => format!("\\arc{}", &name[1..]),
            "sign" | "atan2" => format!("\\operatorname{{{name}}}"),
            _ => format!("\\{name}"),
        };
        operator + &self.bracket(arguments)
    }
}
