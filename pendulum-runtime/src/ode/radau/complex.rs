//! Complex numbers as pairs, so that they can lie in a workspace of floats.

use crate::Real;

pub type Complex<R> = [R; 2];

pub fn plus<R: Real>([a, b]: Complex<R>, [c, d]: Complex<R>) -> Complex<R> {
    [a + c, b + d]
}

pub fn minus<R: Real>([a, b]: Complex<R>, [c, d]: Complex<R>) -> Complex<R> {
    [a - c, b - d]
}

pub fn times<R: Real>([a, b]: Complex<R>, [c, d]: Complex<R>) -> Complex<R> {
    [a * c - b * d, a * d + b * c]
}

pub fn scaled<R: Real>(factor: R, [a, b]: Complex<R>) -> Complex<R> {
    [factor * a, factor * b]
}

pub fn inverse<R: Real>([a, b]: Complex<R>) -> Complex<R> {
    // Scaling keeps the squares from overflowing.
    let size = a.abs() + b.abs();
    let (a, b) = (a / size, b / size);
    let divisor = (a * a + b * b) * size;
    [a / divisor, -b / divisor]
}
