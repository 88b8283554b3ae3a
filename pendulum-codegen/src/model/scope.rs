//! The names of a model, and the state that lowering carries along.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Bound;
use super::uses::Value;
use crate::description::Parameter;
use crate::diagnostic::{Diagnostics, Place, closest, stem, suggest};
use crate::graph::{Binary, Function, Graph, Node};
use crate::syntax::{Expression, Host, Lost, Name, Word};

/// What a bare name stands for. Links have names of their own, since `l2` is also a length.
#[derive(Clone, Copy)]
pub enum Meaning {
    Parameter(usize),
    /// The value, unless it has a mistake, and the statement that defines it.
    Const(Option<i64>, usize),
    Let(usize),
    /// Declared in `params`, but missing from the user's struct.
    MissingField,
}

pub struct Let<'a> {
    pub value: &'a Expression,
    pub statement: usize,
    /// The earlier `let`s that it names and that depend on `i`.
    pub indexed_uses: Vec<usize>,
    /// Whether it depends on `i`.
    pub indexed: bool,
}

/// Where an expression stands.
#[derive(Clone, Copy)]
pub struct Site {
    pub statement: usize,
    /// The value of `i`, inside a range.
    pub index: Option<i64>,
    /// Inside a `let`, which may only use the `let`s before it.
    pub in_let: bool,
}

impl Site {
    pub fn of(statement: usize, index: Option<i64>) -> Self {
        Self { statement, index, in_let: false }
    }
}

/// A method that returns `None` has reported why, or found the consequence of an earlier mistake.
#[allow(clippy::struct_excessive_bools)]
pub struct Scope<'a> {
    pub graph: &'a Graph,
    pub diagnostics: &'a mut Diagnostics,
    pub lost: Lost,
    pub host: Option<&'a Host>,
    pub names: FxHashMap<String, Meaning>,
    /// Where each name that the model declares itself stands.
    pub definitions: FxHashMap<String, Place>,
    /// Names whose declaration has been asked for, which is not asked again at each use.
    pub undeclared: FxHashSet<String>,
    pub parameters: Vec<Parameter>,
    /// Where each parameter stands in `params`, until a use of it is found.
    pub unused: BTreeMap<usize, Place>,
    /// The value of every property of the model, its links and its loads.
    pub properties: Vec<Node>,
    /// The expanded size of what has been lowered.
    pub size: usize,
    pub link_names: Vec<String>,
    pub link_indices: FxHashMap<String, usize>,
    pub lets: Vec<Let<'a>>,
    /// By the `let` and the value of `i`.
    pub let_values: FxHashMap<(usize, Option<i64>), Option<Value>>,
    pub bounds: Vec<Bound>,
    /// How many coordinates have been given out.
    pub coordinates: usize,
    pub has_cart: bool,
    pub single_precision: bool,
}

pub fn is_rust_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else \
        enum extern false final fn for gen if impl in let loop macro match mod move mut override \
        priv pub ref return static struct trait true try type typeof unsafe unsized use virtual \
        where while yield";
    name.len() <= 8
        && name.bytes().all(|c| c.is_ascii_lowercase())
        && KEYWORDS.split(' ').any(|keyword| keyword == name)
}

pub fn function_names() -> Vec<&'static str> {
    Function::NAMED.iter().map(|named| named.0).chain(Binary::NAMED.map(|named| named.0)).collect()
}

/// What the language already uses `name` for.
fn reserved_as(name: &str) -> Option<&'static str> {
    match name {
        "t" => Some("the time"),
        "pi" => Some("the number π"),
        "i" => Some("the counter of a range"),
        "cart" => Some("the cart"),
        "_" | "self" | "Self" | "super" | "crate" => Some("reserved by Rust"),
        _ => function_names().contains(&name).then_some("a function"),
    }
}

impl Scope<'_> {
    pub fn fail<T>(&mut self, place: Place, message: impl Into<String>) -> Option<T> {
        self.diagnostics.report(place, message);
        None
    }

    /// For a declaration that is missing or wrong, however many uses show it.
    pub fn fail_once<T>(&mut self, place: Place, message: impl Into<String>) -> Option<T> {
        self.diagnostics.report_once(place, message.into());
        None
    }

    /// Reports a name that the language keeps for itself.
    pub fn check_unreserved(&mut self, name: &str, place: Place, kind: &str) -> Option<()> {
        let Some(role) = reserved_as(name) else { return Some(()) };
        self.lost.words.insert(name.to_owned());
        self.fail(place, format!("`{name}` is {role}; give this {kind} another name"))
    }

    /// Gives a name its meaning, unless it is reserved or taken.
    pub fn define(&mut self, name: &str, place: Place, meaning: Meaning) -> Option<()> {
        self.check_unreserved(name, place, meaning.kind())?;
        if let Some(earlier) = self.names.get(name) {
            let (earlier, kind) = (earlier.kind(), meaning.kind());
            let message = format!("`{name}` is already a {earlier}; give this {kind} another name");
            return self.fail(place, message);
        }
        self.names.insert(name.to_owned(), meaning);
        self.definitions.insert(name.to_owned(), place);
        Some(())
    }

    /// Declares a parameter from `params`.
    pub fn declare_parameter(&mut self, name: &str, word: &Word) -> Option<usize> {
        if is_rust_keyword(name) && !word.raw {
            let message = format!(
                "`{name}` is a keyword of Rust, so no field can have that name; write `r#{name}`"
            );
            self.diagnostics.report(word.place, message);
        }
        if self.host.is_some_and(|host| host.field(name).is_none()) {
            self.define(name, word.place, Meaning::MissingField)?;
            return None;
        }
        self.define(name, word.place, Meaning::Parameter(self.parameters.len()))?;
        self.unused.insert(self.parameters.len(), word.place);
        Some(self.add_parameter(name, 0.0, format!("The parameter `{name}`.")))
    }

    /// The parameter that stands in for a missing property, which `params` may have declared.
    pub fn imply_parameter(&mut self, name: &str, default: f64, role: &str) -> Option<usize> {
        let meaning = format!("The {role}.");
        match self.names.get(name) {
            Some(&Meaning::Parameter(index)) => {
                self.parameters[index].meaning = meaning;
                self.unused.remove(&index);
                Some(index)
            }
            Some(other @ (Meaning::Const(..) | Meaning::Let(_))) => {
                let kind = other.kind();
                let message = format!(
                    "`{name}` is the parameter for the {role}, and also a {kind}; rename the {kind}, \
                     or set the default with `params: {{ {name}: … }}`"
                );
                self.fail(self.definitions[name], message)
            }
            _ if self.host.is_some_and(|host| host.field(name).is_none()) => {
                self.names.insert(name.to_owned(), Meaning::MissingField);
                self.missing_field(name, &format!(" for the {role}"))
            }
            _ => {
                self.names.insert(name.to_owned(), Meaning::Parameter(self.parameters.len()));
                Some(self.add_parameter(name, default, meaning))
            }
        }
    }

    /// With the derive, any field that an expression names is a parameter.
    pub fn adopt_field(&mut self, name: &str) -> Option<Meaning> {
        self.host?.field(name)?;
        let meaning = Meaning::Parameter(self.add_parameter(name, 0.0, String::new()));
        self.names.insert(name.to_owned(), meaning);
        Some(meaning)
    }

    fn add_parameter(&mut self, name: &str, default: f64, meaning: String) -> usize {
        let scalar = self.scalar();
        if let Some(field) = self.host.and_then(|host| host.field(name))
            && let Some(found) = field.known_type.as_deref().filter(|found| *found != scalar)
        {
            let or = if matches!(found, "f32" | "f64") {
                format!(", or put `scalar: {found}` in the model")
            } else {
                String::new()
            };
            let message =
                format!("the parameter `{name}` has the type `{found}`; make it `{scalar}`{or}");
            self.diagnostics.report(field.type_place, message);
        }
        self.parameters.push(Parameter { name: name.to_owned(), default, meaning });
        self.parameters.len() - 1
    }

    pub fn missing_field<T>(&mut self, name: &str, purpose: &str) -> Option<T> {
        let host = self.host?;
        if !self.lost.words.insert(name.to_owned()) {
            return None;
        }
        let message =
            format!("`{}` needs a field{purpose}; add `{name}: {}`", host.name, self.scalar());
        self.fail(Place::outside(host.name.span()), message)
    }

    fn scalar(&self) -> &'static str {
        if self.single_precision { "f32" } else { "f64" }
    }

    /// The plain name that `name[index]` stands for.
    pub fn spell(&mut self, name: &Name, site: Site) -> Option<String> {
        match &name.index {
            None => Some(name.word.text.clone()),
            Some(index) => Some(format!("{}{}", name.word.text, self.integer(index, site)?)),
        }
    }

    /// `subject` leads up to the name in a message, as in "the force acts on".
    pub fn link(&mut self, name: &Name, site: Site, subject: &str) -> Option<usize> {
        let text = self.spell(name, site)?;
        if let Some(&index) = self.link_indices.get(&text) {
            return Some(index);
        }
        if self.is_explained(&text, name.place) {
            return None;
        }
        if text == "cart" && self.has_cart {
            let message = format!(
                "{subject} a link; push the cart with `cart: {{ force: … }}`, and load it with its `mass`"
            );
            return self.fail(name.place, message);
        }
        let links: Vec<&str> = self.link_names.iter().map(String::as_str).collect();
        let (help, when) = (suggest(&text, &links, "links"), Self::when(name, site));
        let message = format!("{subject} `{text}`{when}, but no link has that name; {help}");
        if name.index.is_none() && closest(&text, links).is_none() {
            self.undeclared.insert(text);
        }
        self.fail(name.place, message)
    }

    /// Whether an earlier message accounts for this unknown name.
    pub fn is_explained(&self, name: &str, place: Place) -> bool {
        self.diagnostics.is_settled(place)
            || self.undeclared.contains(name)
            || self.lost.covers(name)
    }

    pub fn unknown_name<T>(&mut self, name: &Name, text: &str, site: Site) -> Option<T> {
        let place = name.place;
        if self.is_explained(text, place) {
            return None;
        }
        if let Some(message) = self.other_role(text) {
            return self.fail(place, message);
        }
        let unknown =
            format!("no parameter, `let` or `const` is called `{text}`{}", Self::when(name, site));
        let fields = self.host.iter().flat_map(|host| &host.fields).map(|field| &field.name);
        let known: Vec<_> =
            self.names.keys().chain(fields).map(String::as_str).chain(["t", "pi"]).collect();
        if let Some(meant) = closest(text, known.iter().copied()) {
            return self.fail(place, format!("{unknown}; did you mean `{meant}`?"));
        }
        let is_range = known.into_iter().any(|known| stem(known) == stem(&name.word.text));
        let help = match self.host {
            _ if is_range && name.index.is_some() => {
                "check the index against the range that declares it".to_owned()
            }
            _ if is_range && stem(text) == text && site.index.is_some() => {
                format!("did you mean `{text}[i]`?")
            }
            Some(host) => format!("add the field `{text}: {}` to `{}`", self.scalar(), host.name),
            None if name.index.is_some() => {
                format!("declare a range of them with `params: {{ {}[1..=n]: 1 }}`", name.word.text)
            }
            None => format!("declare it with `params: {{ {text}: 1 }}`"),
        };
        if name.index.is_none() {
            self.undeclared.insert(text.to_owned());
        }
        self.fail(place, format!("{unknown}; {help}"))
    }

    /// What to say of a name that stands for something, but not for a number.
    fn other_role(&self, name: &str) -> Option<String> {
        Some(match name {
            _ if self.link_indices.contains_key(name) => format!(
                "`{name}` is a link, and no parameter; name one of its members, such as `{name}.angle`"
            ),
            _ if function_names().contains(&name) => {
                format!("`{name}` is a function; write `{name}(…)`")
            }
            "cart" => "the cart is no number; write `cart.x` or `cart.vx`".to_owned(),
            "cubic" => "`cubic` is a spring law; write `cubic(c, d)`".to_owned(),
            "hard" | "soft" => format!("`{name}` is a spring law; write `{name}(c, a)`"),
            _ => return None,
        })
    }

    fn when(name: &Name, site: Site) -> String {
        site.index
            .filter(|_| name.index.is_some())
            .map_or(String::new(), |i| format!(" (where i = {i})"))
    }
}

impl Meaning {
    fn kind(self) -> &'static str {
        match self {
            Self::Parameter(_) | Self::MissingField => "parameter",
            Self::Const(..) => "`const`",
            Self::Let(_) => "`let`",
        }
    }
}
