//! Vectors in the plane.

use std::ops::{Add, Mul, Sub};

use crate::graph::{Expr, Graph};

#[derive(Clone, Copy)]
pub struct Vector<'g> {
    pub x: Expr<'g>,
    pub y: Expr<'g>,
}

impl<'g> Vector<'g> {
    pub fn new(x: Expr<'g>, y: Expr<'g>) -> Self {
        Self { x, y }
    }

    pub fn zero(graph: &'g Graph) -> Self {
        Self::new(graph.zero(), graph.zero())
    }

    /// `e(θ)`, along a link at this angle.
    pub fn along(angle: Expr<'g>, zero_up: bool) -> Self {
        Self::new(angle.sin(), if zero_up { angle.cos() } else { -angle.cos() })
    }

    /// `∂e/∂θ`, the way that the tip moves as the angle grows.
    pub fn across(angle: Expr<'g>, zero_up: bool) -> Self {
        Self::new(angle.cos(), if zero_up { -angle.sin() } else { angle.sin() })
    }

    pub fn dot(self, other: Self) -> Expr<'g> {
        self.x * other.x + self.y * other.y
    }

    /// Turned a quarter turn from x toward y. In a link's own axes, that is the way its angle grows.
    pub fn quarter_turned(self) -> Self {
        Self::new(-self.y, self.x)
    }

    pub fn map(self, mut function: impl FnMut(Expr<'g>) -> Expr<'g>) -> Self {
        Self::new(function(self.x), function(self.y))
    }

    pub fn named(self, [x, y]: [&'static str; 2], suffix: &str) -> Self {
        Self::new(self.x.named(x, suffix), self.y.named(y, suffix))
    }

    pub fn parts(self) -> [Expr<'g>; 2] {
        [self.x, self.y]
    }
}

impl Add for Vector<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<'g> Mul<Vector<'g>> for Expr<'g> {
    type Output = Vector<'g>;

    fn mul(self, vector: Vector<'g>) -> Vector<'g> {
        vector.map(|part| self * part)
    }
}
