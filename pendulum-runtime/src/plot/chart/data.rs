//! Series as shapes.

use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use super::crowding::Crowding;
use super::frame::View;
use super::shading::ColorBar;
use super::{Panel, TICK_TEXT};
use crate::numerics::sort;
use crate::plot::geometry::{Point, Rect, is_finite, polar, simplified};
use crate::plot::render::{Anchor, Pen, Shape, Text, text_width};
use crate::plot::series::Kind;
use crate::plot::{Color, Marker, Series};

/// The colour of each series: its own, that of the same label, or the palette's next.
pub(super) fn colors(series: &[Series]) -> Vec<Color> {
    let mut colors: Vec<Color> = Vec::new();
    let mut palette = (0..).map(Color::nth);
    for (index, this) in series.iter().enumerate() {
        let twin = |other: &Series| !this.label.is_empty() && other.label == this.label;
        let color = (this.color)
            .or_else(|| this.shades.as_ref().map(|_| Color::ramp(0.5)))
            .or_else(|| series[..index].iter().position(twin).map(|twin| colors[twin]));
        colors.extend(color.or_else(|| palette.next()));
    }
    colors
}

pub(super) fn shapes(panel: &Panel, view: &View, bar: Option<&ColorBar>) -> Vec<Shape> {
    let mut layers: Vec<_> = panel.series.iter().zip(colors(&panel.series)).collect();
    let depth = |series: &Series| match series.kind {
        Kind::Rule(_) => 0,
        Kind::Line | Kind::Cloud => 1,
        Kind::Marks(_) => 2,
    };
    sort(&mut layers, |a, b| depth(a.0).cmp(&depth(b.0)));
    // The slack keeps what lies on the frame, whatever the rounding.
    let window = view.frame.grown(0.01);
    let (mut shapes, mut notes) = (Vec::new(), Vec::new());
    for (series, color) in layers {
        let points = match series.kind {
            Kind::Rule(axis) => view.rule(axis, view.scales[axis].fraction(series.points[0][axis])),
            _ => series.points.iter().map(|&point| view.place(point)).collect(),
        };
        match (&series.shades, bar) {
            (Some((_, values)), Some(bar)) if values.len() == points.len() => {
                let mut start = 0;
                for run in values.chunk_by(|&a, &b| bar.color(a) == bar.color(b)) {
                    let end = start + run.len() + usize::from(series.kind == Kind::Line);
                    let color = bar.color(run[0]).unwrap_or(Color::GREY);
                    let stretch = &points[start..end.min(points.len())];
                    shapes.extend(draw(series, stretch, color, window));
                    start += run.len();
                }
            }
            _ => shapes.extend(draw(series, &points, color, window)),
        }
        if !series.note.is_empty() {
            let count = if matches!(series.kind, Kind::Marks(_)) { usize::MAX } else { 1 };
            let shown = points.iter().rev().filter(|&&point| window.contains(point));
            notes.extend(shown.take(count).map(|&point| (series, point)));
        }
    }
    if !notes.is_empty() {
        let mut crowding = Crowding::new(view.frame, &shapes);
        for (series, point) in notes {
            let note = note(series, point, view.frame, &crowding);
            crowding.add(&note);
            shapes.push(note);
        }
    }
    shapes
}

/// The series in its style, through points on the page.
pub(super) fn draw(series: &Series, points: &[Point], color: Color, window: Rect) -> Vec<Shape> {
    let width = series.width;
    let inside = points.iter().copied().filter(|&point| window.contains(point));
    match series.kind {
        Kind::Line | Kind::Rule(_) => {
            let lines = window.clip(points).iter().map(|piece| simplified(piece, 0.04)).collect();
            let mut shapes = vec![Pen { color, width, dashed: series.dashed }.draw(lines)];
            // A point with no neighbour to join would otherwise vanish.
            let alone = points.split(|&point| !is_finite(point)).filter(|run| run.len() == 1);
            let centres: Vec<_> =
                alone.map(|run| run[0]).filter(|&at| window.contains(at)).collect();
            if !centres.is_empty() {
                shapes.push(Shape::Dots { centres, width: 1.5 * width, color });
            }
            shapes
        }
        Kind::Cloud => {
            let mut seen = HashSet::new();
            let centres = inside.filter(|point| seen.insert(point.map(|x| (4.0 * x) as i32)));
            vec![Shape::Dots { centres: centres.collect(), width, color }]
        }
        Kind::Marks(marker) => inside.flat_map(|at| mark(marker, at, width, color)).collect(),
    }
}

/// A mark, on a white rim that parts it from what lies below.
fn mark(marker: Marker, centre: Point, width: f64, color: Color) -> Vec<Shape> {
    let disc = |width, color| Shape::Dots { centres: vec![centre], width, color };
    let corners = |count: u8, radius: f64, first: f64| -> Vec<Point> {
        let angle = |index| first + TAU * f64::from(index) / f64::from(count);
        (0..count).map(|index| polar(centre, radius * width, angle(index))).collect()
    };
    let polygon = |corners: Vec<Point>| {
        let rim = Pen::solid(Color::WHITE, 1.5).outline(corners.clone());
        vec![rim, Shape::Polygon { corners, color }]
    };
    match marker {
        Marker::Circle => vec![disc(width + 1.5, Color::WHITE), disc(width, color)],
        Marker::Ring => vec![disc(width, color), disc(0.65 * width, Color::WHITE)],
        Marker::Square => polygon(corners(4, 0.64, FRAC_PI_4)),
        Marker::Diamond => polygon(corners(4, 0.66, 0.0)),
        Marker::Triangle => polygon(corners(3, 0.7, FRAC_PI_2)),
        Marker::Cross => {
            let ends = corners(4, 0.58, FRAC_PI_4);
            let bars = vec![vec![ends[0], ends[2]], vec![ends[1], ends[3]]];
            vec![Pen::solid(color, 0.21 * width).draw(bars)]
        }
    }
}

/// The series' note, on the least crowded side of a point.
fn note(series: &Series, [x, y]: Point, frame: Rect, crowding: &Crowding) -> Shape {
    const SIDES: [[i8; 2]; 8] =
        [[1, -1], [-1, -1], [1, 1], [-1, 1], [0, -1], [0, 1], [1, 0], [-1, 0]];
    let size = [text_width(&series.note, TICK_TEXT), TICK_TEXT];
    let places = [3.0, 12.0].into_iter().flat_map(|gap| {
        SIDES.map(|side| {
            let reach =
                |axis: usize| f64::from(side[axis]) * (size[axis].midpoint(series.width) + gap);
            Rect::around([x + reach(0), y + reach(1)], size)
        })
    });
    let cost = |place: &Rect| {
        let outside = place.corners().into_iter().filter(|&corner| !frame.contains(corner));
        (outside.count(), crowding.under(*place))
    };
    let centre = places.min_by_key(cost).map_or([x, y], Rect::centre);
    Shape::Text(Text::new(&series.note, centre, TICK_TEXT, Anchor::Middle))
}
