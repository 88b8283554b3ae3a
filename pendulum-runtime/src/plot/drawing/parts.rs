//! The symbols of a mechanical diagram, on the page.

use std::f64::consts::TAU;

use crate::plot::Color;
use crate::plot::geometry::{Point, between, distance, polar};
use crate::plot::render::{Pen, Shape};

pub(super) const INK: Color = Color::rgb(60, 60, 60);
pub(super) const STEEL: Color = Color::rgb(215, 215, 215);
pub(super) const OUTLINE: Pen = Pen::solid(INK, 1.2);

/// The point `along` the way from `from` to `to`, and `aside` to its right, in pixels.
pub(super) fn offset(from: Point, to: Point, along: f64, aside: f64) -> Point {
    let length = distance(from, to).max(1e-9);
    let [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
    [from[0] + along * dx - aside * dy, from[1] + along * dy + aside * dx]
}

pub(super) fn disc(centre: Point, width: f64, color: Color) -> Shape {
    Shape::Dots { centres: vec![centre], width, color }
}

pub(super) fn block(corners: Vec<Point>, color: Color) -> [Shape; 2] {
    [Shape::Polygon { corners: corners.clone(), color }, OUTLINE.outline(corners)]
}

/// A fixed surface, hatched on the right of the way from `from` to `to`.
pub(super) fn ground(from: Point, to: Point) -> [Shape; 2] {
    let length = distance(from, to);
    let count = (length / 6.0).clamp(1.0, 2000.0) as usize;
    let hatch = |i: usize| {
        let along = length * i as f64 / count as f64;
        vec![offset(from, to, along, 0.0), offset(from, to, along - 5.0, 6.0)]
    };
    let hatches = Pen::solid(Color::GREY, 1.0).draw((1..=count).map(hatch).collect());
    [hatches, OUTLINE.draw(vec![vec![from, to]])]
}

/// A bracket that holds a hinge to the ground, which is below it if `side` is 1 and above if −1.
pub(super) fn bracket([x, y]: Point, side: f64) -> Vec<Shape> {
    let base = y + 14.0 * side;
    let triangle = block(vec![[x, y], [x - 8.0, base], [x + 8.0, base]], STEEL);
    triangle.into_iter().chain(ground([x - 18.0 * side, base], [x + 18.0 * side, base])).collect()
}

/// A coil spring, seen from the side, with `count` bends.
pub(super) fn zigzag(from: Point, to: Point, count: u8) -> Shape {
    let length = distance(from, to);
    let lead = (0.15 * length).min(9.0);
    let bends = (0..count).map(|i| {
        let along = lead + (length - 2.0 * lead) * (f64::from(i) + 0.5) / f64::from(count);
        offset(from, to, along, if i % 2 == 0 { 5.0 } else { -5.0 })
    });
    let [start, end] = [lead, length - lead].map(|along| offset(from, to, along, 0.0));
    OUTLINE.draw(vec![[from, start].into_iter().chain(bends).chain([end, to]).collect()])
}

/// A torsion spring around a hinge, whose outer end is on the link that points to `tip`.
pub(super) fn spiral(hinge: Point, tip: Point, radius: f64) -> Vec<Point> {
    const STEPS: u8 = 40;
    let end = (hinge[1] - tip[1]).atan2(tip[0] - hinge[0]);
    let point = |step| {
        let inward = f64::from(step) / f64::from(STEPS);
        polar(hinge, radius * (1.0 - 0.62 * inward), end + 2.0 * TAU * inward)
    };
    (0..=STEPS).map(point).collect()
}

pub(super) fn arrow(tail: Point, head: Point) -> Vec<Shape> {
    let length = distance(tail, head);
    if length < 1.5 {
        return Vec::new();
    }
    let (size, color) = ((0.7 * length).min(12.0), Color::RED);
    let barb = |side: f64| offset(head, tail, size, 0.4 * size * side);
    let shaft = vec![tail, between(head, tail, 0.8 * size / length)];
    vec![
        Pen::solid(color, 0.2 * size).draw(vec![shaft]),
        Shape::Polygon { corners: vec![head, barb(1.0), barb(-1.0)], color },
    ]
}
