//! Arithmetic on nodes, which simplifies as it builds.
//!
//! Zeros and ones vanish, numbers fold, and signs move outward, where sums absorb them.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::{Binary, Depends, Function, Graph, Name, Node, Number, Op};

/// Products share their factors, so a search through all of them could take exponential time.
const DEEPEST_FACTOR: usize = 5;

/// A node together with its graph, so that formulas can be written with operators.
#[derive(Clone, Copy)]
pub struct Expr<'g> {
    pub graph: &'g Graph,
    pub node: Node,
}

impl PartialEq for Expr<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.node.0 == other.node.0
    }
}

impl Expr<'_> {
    pub fn op(self) -> Op {
        self.graph.op(self.node)
    }

    pub fn depends(self) -> Depends {
        self.graph.depends(self.node)
    }

    pub fn constant(self) -> Option<f64> {
        self.graph.constant(self.node)
    }

    pub fn is_zero(self) -> bool {
        matches!(self.op(), Op::Number(Number::Ratio(0, _)))
    }

    /// Gives the temporary that will hold this value its name.
    pub fn named(self, quantity: &'static str, suffix: &str) -> Self {
        let (node, negated) =
            if let Op::Neg(x) = self.op() { (x, true) } else { (self.node, false) };
        let scope = self.graph.scope();
        self.graph.set_name(node, Name { quantity, suffix: suffix.to_owned(), negated, scope });
        self
    }

    /// The same value as a sum of its own, `x + 0`, which a copy simplifies again.
    pub fn bracketed(self) -> Self {
        if self.constant().is_some() { self } else { self.raw(Binary::Add, self.graph.zero()) }
    }

    pub fn squared(self) -> Self {
        self * self
    }

    pub fn halved(self) -> Self {
        self.graph.number(Number::HALF) * self
    }

    pub fn recip(self) -> Self {
        self.graph.integer(1) / self
    }

    pub fn sin(self) -> Self {
        self.call(Function::Sin)
    }

    pub fn cos(self) -> Self {
        self.call(Function::Cos)
    }

    pub fn call(self, function: Function) -> Self {
        use Function::{Abs, Acos, Cos, Cosh, Exp, Ln, Sign, Sqrt};
        match (function, self.op()) {
            (Cos | Cosh | Exp, Op::Number(Number::ZERO)) => self.graph.integer(1),
            (Acos | Ln, Op::Number(Number::ONE)) => self.graph.zero(),
            (Abs, Op::Number(number)) => self.graph.number(number.abs()),
            (Cos | Cosh | Abs, Op::Neg(x)) => self.graph.expr(x).call(function),
            (Acos | Ln, _) | (Exp | Sqrt, Op::Neg(_)) => {
                self.graph.intern(Op::Call(function, self.node))
            }
            (_, Op::Number(Number::ZERO)) | (Sqrt, Op::Number(Number::ONE)) => self,
            (Sign, Op::Number(number)) => {
                self.graph.integer(if number.is_negative() { -1 } else { 1 })
            }
            // All that are left are odd.
            (_, Op::Neg(x)) => -self.graph.expr(x).call(function),
            _ => self.graph.intern(Op::Call(function, self.node)),
        }
    }

    pub fn binary(self, binary: Binary, other: Self) -> Self {
        match binary {
            Binary::Add => self + other,
            Binary::Sub => self - other,
            Binary::Mul => self * other,
            Binary::Div => self / other,
            Binary::Pow => self.pow(other),
            Binary::Min | Binary::Max | Binary::Lesser | Binary::Greater if self == other => self,
            _ => self.raw(binary, other),
        }
    }

    pub fn pow(self, exponent: Self) -> Self {
        match exponent.op() {
            Op::Number(Number::Ratio(whole @ -64..=64, 1)) => self.powi(whole),
            Op::Number(Number::HALF) => self.call(Function::Sqrt),
            _ => self.raw(Binary::Pow, exponent),
        }
    }

    /// By repeated squaring.
    pub fn powi(self, exponent: i64) -> Self {
        match exponent {
            ..0 => self.powi(-exponent).recip(),
            0 => self.graph.integer(1),
            _ if exponent % 2 == 0 => self.powi(exponent / 2).squared(),
            _ => self.powi(exponent - 1) * self,
        }
    }

    /// `self / factor`, if that is one of the outer factors of a product.
    pub fn cancelled(self, factor: Self) -> Option<Self> {
        self.cancelled_within(factor, DEEPEST_FACTOR)
    }

    fn cancelled_within(self, factor: Self, depth: usize) -> Option<Self> {
        if self == factor {
            return Some(self.graph.integer(1));
        }
        let (Op::Binary(Binary::Mul, a, b), 1..) = (self.op(), depth) else { return None };
        let (a, b) = (self.graph.expr(a), self.graph.expr(b));
        let rest = |x: Self| x.cancelled_within(factor, depth - 1);
        rest(a).map(|a| a * b).or_else(|| Some(a * rest(b)?))
    }

    fn raw(self, binary: Binary, other: Self) -> Self {
        self.graph.intern(Op::Binary(binary, self.node, other.node))
    }

    /// The magnitude of an expression that carries a minus sign.
    fn without_minus(self, op: Op) -> Option<Self> {
        match op {
            Op::Neg(x) => Some(self.graph.expr(x)),
            Op::Number(number) if number.is_negative() => Some(self.graph.number(-number)),
            _ => None,
        }
    }
}

impl Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        match self.op() {
            Op::Number(number) => self.graph.number(-number),
            Op::Neg(x) => self.graph.expr(x),
            _ => self.graph.intern(Op::Neg(self.node)),
        }
    }
}

impl Add for Expr<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let graph = self.graph;
        match (self.op(), other.op()) {
            (Op::Number(Number::Ratio(0, _)), _) => other,
            (_, Op::Number(Number::Ratio(0, _))) => self,
            (Op::Number(a), Op::Number(b)) => graph.number(a + b),
            (_, Op::Neg(b)) => self - graph.expr(b),
            (Op::Neg(a), _) => other - graph.expr(a),
            _ => self.raw(Binary::Add, other),
        }
    }
}

impl Sub for Expr<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let graph = self.graph;
        match (self.op(), other.op()) {
            _ if self == other => graph.zero(),
            (_, Op::Number(Number::Ratio(0, _))) => self,
            (Op::Number(Number::Ratio(0, _)), _) => -other,
            (Op::Number(a), Op::Number(b)) => graph.number(a + -b),
            (_, Op::Neg(b)) => self + graph.expr(b),
            (Op::Neg(a), _) => -(graph.expr(a) + other),
            _ => match graph.find(Op::Binary(Binary::Sub, other.node, self.node)) {
                Some(opposite) => -graph.expr(opposite),
                None => self.raw(Binary::Sub, other),
            },
        }
    }
}

impl Mul for Expr<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let graph = self.graph;
        let (left, right) = (self.op(), other.op());
        match (left, right) {
            (Op::Number(Number::Ratio(0, _)), _) | (_, Op::Number(Number::ONE)) => return self,
            (_, Op::Number(Number::Ratio(0, _))) | (Op::Number(Number::ONE), _) => return other,
            (Op::Number(a), Op::Number(b)) => return graph.number(a * b),
            (_, Op::Number(_)) => return other * self,
            (Op::Number(a), Op::Binary(Binary::Mul, b, rest)) => {
                if let Op::Number(b) = graph.op(b) {
                    return graph.number(a * b) * graph.expr(rest);
                }
            }
            _ => {}
        }
        match (self.without_minus(left), other.without_minus(right)) {
            (Some(a), Some(b)) => a * b,
            (Some(a), None) => -(a * other),
            (None, Some(b)) => -(self * b),
            (None, None) => self.raw(Binary::Mul, other),
        }
    }
}

impl Div for Expr<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        match (self.op(), other.op()) {
            (_, Op::Number(number)) => self * self.graph.number(number.recip()),
            (Op::Number(Number::ZERO), _) => self,
            (Op::Neg(a), _) => -(self.graph.expr(a) / other),
            (_, Op::Neg(b)) => -(self / self.graph.expr(b)),
            (_, Op::Binary(Binary::Div, one, b))
                if self.graph.op(one) == Op::Number(Number::ONE) =>
            {
                self * self.graph.expr(b)
            }
            // The reciprocal can then be worked out once, ahead of the motion.
            _ if other.depends().is_fixed() && !self.depends().is_fixed() => self * other.recip(),
            _ => self.raw(Binary::Div, other),
        }
    }
}

impl AddAssign for Expr<'_> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Expr<'_> {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
