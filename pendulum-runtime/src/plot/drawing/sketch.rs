//! One pose as shapes.

use super::Proportions;
use super::parts::{self, INK, OUTLINE, STEEL, block, disc};
use crate::model::{Description, Pose};
use crate::plot::Color;
use crate::plot::chart::View;
use crate::plot::geometry::{Rect, distance};
use crate::plot::render::{Pen, Shape};

/// A link shorter than this on the page has no room for a bob, a pin or a spring.
pub(super) const SHORTEST_DETAILED: f64 = 9.0;

/// In a small model, each link has the colour of its angle in the plots of a run.
pub(in crate::plot) fn link_color(description: &Description, index: usize) -> Color {
    let links = description.links;
    match links[index] {
        link if link.driven => Color::GREY,
        _ if links.len() > 6 => Color::BLUE,
        _ => Color::nth(links[..index].iter().filter(|link| !link.driven).count()),
    }
}

impl Proportions {
    pub fn shapes(&self, values: &[f64], view: &View) -> Vec<Shape> {
        let pose = Pose::new(values, self.description);
        let [x, y] = pose.support;
        let reach = distance(view.place([x, y]), view.place([x + self.reach, y]));
        if !reach.is_normal() {
            return Vec::new();
        }
        let link = reach * self.typical_length / self.reach;
        let bob = (0.55 * link).min(8.0 + 0.08 * link).min(26.0);
        let mut sketch = Sketch { model: self, pose, view, reach, link, bob, shapes: Vec::new() };
        sketch.support();
        sketch.restraints();
        sketch.links();
        sketch.joints();
        sketch.contacts();
        sketch.forces();
        sketch.shapes.into_iter().filter_map(|shape| shape.clipped(view.frame)).collect()
    }
}

pub(super) struct Sketch<'a> {
    pub model: &'a Proportions,
    pub pose: Pose<'a, f64>,
    pub view: &'a View,
    /// The model's reach, a typical link and the heaviest bob's width, in pixels.
    reach: f64,
    pub link: f64,
    pub bob: f64,
    pub shapes: Vec<Shape>,
}

impl Sketch<'_> {
    /// Half of the cart's height, and the drop from its middle to the rail.
    pub fn cart_heights(&self) -> [f64; 2] {
        [0.055 * self.reach, 0.1 * self.reach]
    }

    pub fn link_width(&self, index: usize) -> f64 {
        let link = self.model.description.links[index];
        if link.rigid || link.driven { (0.55 * self.bob).max(4.0) } else { self.rod_width() }
    }

    pub fn rod_width(&self) -> f64 {
        (0.14 * self.bob).clamp(1.2, 2.6)
    }

    fn support(&mut self) {
        let (description, view) = (self.model.description, self.view);
        let roots = description.links.iter().zip(self.pose.hinges);
        let roots = roots.filter(|(link, _)| link.parent.is_none()).map(|(_, &at)| view.place(at));
        let Some(sprung) = description.sprung_cart else {
            let side = if description.zero_up { 1.0 } else { -1.0 };
            self.shapes.extend(roots.flat_map(|hinge| parts::bracket(hinge, side)));
            return;
        };

        let [x, y] = self.pose.support;
        let [left, right] = self.model.cart_ends.map(|end| view.place([x + end, y])[0]);
        let middle = view.place([x, y])[1];
        let ([half, drop], wheel) = (self.cart_heights(), 0.06 * self.reach);
        let rail = middle + drop;
        self.shapes.extend(parts::ground([view.frame.left, rail], [view.frame.right, rail]));
        if sprung {
            let wall = view.place([self.pose.pivot[0] + self.model.cart_wall, y])[0];
            self.shapes.extend(parts::ground([wall, middle - 2.0 * half], [wall, rail]));
            self.shapes.push(parts::zigzag([wall, middle], [left, middle], 12));
        }
        let posts = roots.map(|hinge| vec![hinge, [hinge[0], middle]]);
        self.shapes.push(Pen::solid(INK, 3.0).draw(posts.collect()));
        let body = Rect { left, top: middle - half, right, bottom: middle + half };
        self.shapes.extend(block(body.corners(), STEEL));
        for x in [left + 1.2 * wheel, right - 1.2 * wheel] {
            let axle = [x, rail - wheel / 2.0];
            self.shapes.extend([disc(axle, wheel, INK), disc(axle, 0.3 * wheel, STEEL)]);
        }
    }

    /// A restraint is always horizontal, so its far end slides on a guide.
    fn restraints(&mut self) {
        for (link, &tip) in self.model.description.links.iter().zip(self.pose.tips) {
            if link.restrained {
                let [x, y] = self.view.place([self.model.guide, tip[1]]);
                self.shapes.extend(parts::ground([x - 5.0, y - 18.0], [x - 5.0, y + 18.0]));
                self.shapes.push(parts::zigzag([x, y], self.view.place(tip), 12));
                self.shapes.extend([disc([x, y], 9.0, INK), disc([x, y], 6.6, Color::WHITE)]);
            }
        }
    }

    /// Springs, masses and pins.
    fn joints(&mut self) {
        let (description, pose, view) = (self.model.description, self.pose, self.view);
        let detailed = self.link >= SHORTEST_DETAILED;
        let mut pins = Vec::new();
        for (index, link) in description.links.iter().enumerate() {
            let [hinge, tip] = [pose.hinges, pose.tips].map(|points| view.place(points[index]));
            if link.sprung && self.link >= 3.0 * SHORTEST_DETAILED {
                let coil = parts::spiral(hinge, tip, (1.05 * self.bob).min(0.3 * self.link));
                self.shapes.push(Pen { width: 1.0, ..OUTLINE }.draw(vec![coil]));
            }
            let on_bob = link.parent.is_some_and(|parent| {
                !description.links[parent].rigid
                    && !description.links[parent].driven
                    && pose.masses[parent] > 0.0
                    && distance(hinge, view.place(pose.centres[parent])) < 1.0
            });
            if link.parent.is_none() || detailed && !on_bob {
                pins.push(hinge);
            }
        }
        for (index, link) in description.links.iter().enumerate() {
            let (centre, color) = (view.place(pose.centres[index]), link_color(description, index));
            if detailed && pose.masses[index] > 0.0 && (link.sliding || !link.driven) {
                // Bobs are spheres of one density, but none is too small to see.
                let share = (pose.masses[index] / self.model.largest_mass).cbrt().clamp(0.4, 1.0);
                let width = self.bob * if link.rigid { 0.3 } else { share };
                self.shapes.push(disc(centre, width, color));
            }
            if link.weighted {
                let side = (0.7 * self.bob).max(7.0);
                let weight = Rect::around(view.place(pose.tips[index]), [side; 2]);
                self.shapes.extend(block(weight.corners(), Color::GREY));
            }
        }
        let width = (0.36 * self.bob).clamp(4.5, 7.5);
        self.shapes.push(Shape::Dots { centres: pins.clone(), width, color: INK });
        self.shapes.push(Shape::Dots { centres: pins, width: width - 2.4, color: Color::WHITE });
    }

    fn forces(&mut self) {
        let gap = (self.bob / 2.0 + 1.5) * self.model.reach / self.reach;
        for arrow in self.pose.arrows {
            let [tail, head] =
                self.model.arrow(&self.pose, arrow, gap).map(|at| self.view.place(at));
            self.shapes.extend(parts::arrow(tail, head));
        }
    }
}
