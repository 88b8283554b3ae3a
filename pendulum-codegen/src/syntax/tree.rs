//! A model as it was written.

use proc_macro2::{Ident, TokenStream};
use rustc_hash::FxHashSet;

use super::LoadKind;
use crate::diagnostic::{Place, stem};
use crate::graph::Number;

pub struct Body {
    pub statements: Vec<Statement>,
    pub lost: Lost,
}

/// What the text that could not be understood may have declared. Errors about these names would
/// only repeat the one that has been reported.
#[derive(Default)]
pub struct Lost {
    pub words: FxHashSet<String>,
    pub everything: bool,
}

impl Lost {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty() && !self.everything
    }

    /// Whether `name` may be a lost name, one of a lost range, or a lost link's length or mass.
    pub fn covers(&self, name: &str) -> bool {
        let link = match name.split_at_checked(1) {
            Some(("l" | "m", suffix)) => {
                suffix.strip_prefix('_').map_or(format!("l{suffix}"), str::to_owned)
            }
            _ => name.to_owned(),
        };
        self.everything
            || [stem(name), stem(&link), name, &link].iter().any(|word| self.words.contains(*word))
    }
}

pub enum Statement {
    Struct(Header),
    Const(Word, Expression),
    Let(Word, Expression),
    Params(Vec<(Declaration, Expression)>),
    Root(Link),
    Links(Links),
    Gravity(Expression),
    ZeroUp(bool),
    RelativeAngles(bool),
    SinglePrecision(bool),
    Taylor(bool),
    Period(Expression),
    Pivot(Fields),
    Cart(Fields),
    Load(Load),
    For(Range, Vec<Load>),
    /// An expression from outside the model's text, such as an event, which is to be evaluated.
    #[cfg(feature = "files")]
    Probe(Expression),
}

/// `#[attributes] pub struct Name`.
#[derive(Clone)]
pub struct Header {
    pub attributes: Vec<TokenStream>,
    pub visibility: TokenStream,
    pub name: Ident,
    pub place: Place,
}

/// An identifier, without the `r#` of a raw one.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub raw: bool,
    pub place: Place,
}

/// `name` or `name[index]`.
pub struct Name {
    pub word: Word,
    pub index: Option<Box<Expression>>,
    pub place: Place,
}

pub struct Range {
    pub from: Expression,
    pub to: Expression,
    pub inclusive: bool,
    pub place: Place,
}

/// What declares links or parameters.
pub enum Declaration {
    One(Name),
    Many(Word, Box<Range>),
}

impl Declaration {
    pub fn word(&self) -> &Word {
        match self {
            Self::One(Name { word, .. }) | Self::Many(word, _) => word,
        }
    }
}

pub struct Link {
    pub declaration: Declaration,
    pub properties: Fields,
    pub below: Vec<Links>,
}

/// `children: […]` or `chain: […]`.
pub struct Links {
    pub in_series: bool,
    pub links: Vec<Link>,
}

/// The `key: value` pairs in braces, each key a known one and there once.
#[derive(Default)]
pub struct Fields(pub Vec<Field>);

pub struct Field {
    pub key: &'static str,
    pub place: Place,
    pub value: Expression,
}

impl Fields {
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.0.iter().find(|field| field.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Expression> {
        self.field(key).map(|field| &field.value)
    }
}

/// A load that is a single expression has it as the field `value`.
pub struct Load {
    pub kind: LoadKind,
    pub place: Place,
    pub fields: Fields,
}

pub struct Expression {
    pub form: Form,
    pub place: Place,
}

/// Sums and products are flat, so that a long one makes no deep tree.
pub enum Form {
    Number(Number),
    Name(Name),
    Member(Name, Word),
    Call(Word, Vec<Expression>),
    Negated(Box<Expression>),
    Power(Box<Expression>, Box<Expression>),
    /// Each term, and whether it is subtracted.
    Sum(Vec<(bool, Expression)>),
    /// Each factor, and whether it divides.
    Product(Vec<(bool, Expression)>),
    Tuple(Vec<Expression>),
    /// `{ key: value, … }`, which only `stops` and `extension` take.
    Block(Fields),
    /// Its mistake has been reported.
    Invalid,
}
