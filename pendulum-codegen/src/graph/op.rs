//! What a node of the graph can be.

use std::ops::BitOr;

use super::{Node, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Number(Number),
    Pi,
    Symbol(Symbol),
    Neg(Node),
    Binary(Binary, Node, Node),
    Call(Function, Node),
}

impl Op {
    pub fn operands(self) -> [Option<Node>; 2] {
        match self {
            Self::Number(_) | Self::Pi | Self::Symbol(_) => [None, None],
            Self::Neg(x) | Self::Call(_, x) => [Some(x), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        }
    }

    /// Whether there is a place where it is finite, but has no Taylor series.
    pub fn has_kink(self) -> bool {
        use Function::{Abs, Acos, Asin, Sign, Sqrt};
        match self {
            Self::Binary(binary, ..) => {
                !matches!(binary, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div)
            }
            Self::Call(function, _) => matches!(function, Abs | Acos | Asin | Sign | Sqrt),
            _ => false,
        }
    }

    /// The result, given those of the operands. A symbol has none, so it gives NaN.
    pub fn evaluate(self, value: impl Fn(Node) -> f64) -> f64 {
        match self {
            Self::Number(number) => number.value(),
            Self::Pi => std::f64::consts::PI,
            Self::Symbol(_) => f64::NAN,
            Self::Neg(x) => -value(x),
            Self::Binary(binary, a, b) => binary.evaluate(value(a), value(b)),
            Self::Call(function, x) => function.evaluate(value(x)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Atan2,
    /// These two ignore an operand that is NaN.
    Min,
    Max,
    /// The same, but quicker, for operands that are known to be numbers.
    Lesser,
    Greater,
    /// The product, which is 0 if the second factor is, even where the first is not finite.
    TimesOrZero,
}

impl Binary {
    /// Those that are written as functions, by their names in the language.
    pub const NAMED: [(&str, Self); 3] =
        [("atan2", Self::Atan2), ("min", Self::Min), ("max", Self::Max)];

    /// The function's name, or the operator's sign.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Pow => "^",
            Self::Atan2 => "atan2",
            Self::Min => "min",
            Self::Max => "max",
            Self::Lesser => "lesser",
            Self::Greater => "greater",
            Self::TimesOrZero => "times_or_zero",
        }
    }

    pub fn evaluate(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::TimesOrZero if b == 0.0 => 0.0,
            Self::Mul | Self::TimesOrZero => a * b,
            Self::Div => a / b,
            Self::Pow => a.powf(b),
            Self::Atan2 => a.atan2(b),
            Self::Min | Self::Lesser => a.min(b),
            Self::Max | Self::Greater => a.max(b),
        }
    }
}

/// Each function's variant, its name in the language, and its value.
macro_rules! functions {
    ($($variant:ident $name:literal $value:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($variant),* }

        impl Function {
            pub const NAMED: &[(&str, Self)] = &[$(($name, Self::$variant)),*];

            pub fn name(self) -> &'static str {
                Self::NAMED[self as usize].0
            }

            pub fn evaluate(self, x: f64) -> f64 {
                match self { $(Self::$variant => $value(x)),* }
            }
        }
    };
}

functions! {
    Sin "sin" f64::sin, Cos "cos" f64::cos, Tan "tan" f64::tan,
    Asin "asin" f64::asin, Acos "acos" f64::acos, Atan "atan" f64::atan,
    Sinh "sinh" f64::sinh, Cosh "cosh" f64::cosh, Tanh "tanh" f64::tanh,
    Exp "exp" f64::exp, Ln "ln" f64::ln, Sqrt "sqrt" f64::sqrt, Abs "abs" f64::abs,
    Sign "sign" |x: f64| if x == 0.0 { 0.0 } else { x.signum() },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Parameter(usize),
    Time,
    /// A coordinate, by index.
    Position(usize),
    Rate(usize),
    Acceleration(usize),
    /// What a model's expressions know of the state, such as `l2.x`. Mechanics replaces it.
    Member(Member),
    /// Its rate, such as `l2.vx`.
    MemberRate(Member),
    Term(Term),
}

/// An input of the recurrence for order `k` of a Taylor series, or of a tangent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// Order `k` of a coordinate, or its slope.
    Position(usize),
    Rate(usize),
    Time,
    /// `k`.
    Order,
    InverseOrder,
    /// `1/(k + 1)`.
    InverseNextOrder,
    /// What the orders between 0 and `k` add to a product.
    History(usize),
    /// The slope of a parameter.
    Parameter(usize),
}

impl Symbol {
    pub(super) fn depends(self) -> Depends {
        match self {
            Self::Parameter(_) => Depends::PARAMETER,
            Self::Time => Depends::TIME,
            Self::Position(_) | Self::Member(_) => Depends::POSITION,
            Self::Rate(_) | Self::MemberRate(_) => Depends::RATE,
            Self::Acceleration(_) => Depends::ACCELERATION,
            Self::Term(_) => Depends::TERM,
        }
    }
}

/// A position that a load can push on. Links are given by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    Cart,
    Angle(usize),
    Bend(usize),
    Extension(usize),
    X(usize),
    Y(usize),
}

impl Member {
    pub fn link(self) -> Option<usize> {
        match self {
            Self::Cart => None,
            Self::Angle(link)
            | Self::Bend(link)
            | Self::Extension(link)
            | Self::X(link)
            | Self::Y(link) => Some(link),
        }
    }
}

/// The kinds of symbol that an expression holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depends(u8);

impl Depends {
    pub const NOTHING: Self = Self(0);
    pub const PARAMETER: Self = Self(1);
    pub const TIME: Self = Self(2);
    pub const POSITION: Self = Self(4);
    pub const RATE: Self = Self(8);
    pub const ACCELERATION: Self = Self(16);
    pub const TERM: Self = Self(32);

    pub fn on(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }

    /// Whether the expression stays the same during a motion.
    pub fn is_fixed(self) -> bool {
        self.0 & !Self::PARAMETER.0 == 0
    }
}

impl BitOr for Depends {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
