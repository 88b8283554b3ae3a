//! The links in a drawing: rods, bodies, and what they slide on.

use super::parts::{self, INK};
use super::sketch::{SHORTEST_DETAILED, Sketch, link_color};
use crate::plot::Color;
use crate::plot::geometry::{Point, between, distance};
use crate::plot::render::Pen;

/// On the page, a shorter coil is only a blot.
const SHORTEST_COIL: f64 = 24.0;

impl Sketch<'_> {
    pub fn links(&mut self) {
        let description = self.model.description;
        let (mut rods, mut thread) = (Vec::new(), Vec::new());
        for (index, link) in description.links.iter().enumerate() {
            let [hinge, tip] = [self.pose.hinges[index], self.pose.tips[index]];
            let is_thread = self.link < SHORTEST_DETAILED && !link.driven;
            let is_body = (link.rigid || link.driven) && !is_thread;
            // A bob's whole rod gives way. A body keeps its length, and slides away from its hinge.
            let start = match (link.extending && !is_thread, is_body) {
                (false, _) => hinge,
                (true, false) => tip,
                (true, true) => self.pose.along(index, hinge, self.pose.slides[index][2]),
            };
            let [from, to] = [hinge, start].map(|at| self.view.place(at));
            if link.elastic && distance(from, to) >= SHORTEST_COIL {
                // The count holds for a whole film, so that the coil is seen to stretch.
                let bends = if is_body { 8.0 } else { (self.link / 7.0).clamp(8.0, 60.0) };
                self.shapes.push(parts::zigzag(from, to, bends as u8));
            } else if start != hinge {
                rods.push(vec![from, to]);
            }
            let lines = self.skeleton(index, start);
            if is_thread {
                thread.extend(lines);
            } else if is_body {
                let (color, width) = (link_color(description, index), self.link_width(index));
                self.shapes.push(Pen::solid(color, width).draw(lines.clone()));
                self.shapes.push(Pen::solid(color.lighter(0.6), width - 2.4).draw(lines));
            } else {
                rods.extend(lines);
            }
        }
        self.shapes.push(Pen::solid(INK, self.rod_width()).draw(rods));
        self.shapes.push(Pen::solid(Color::BLUE, 2.4).draw(thread));
    }

    /// A link's axis from `start`, as far as its tip, its centre of mass and the hinges on it reach,
    /// and a strut to each of those that is off the axis.
    fn skeleton(&self, index: usize, start: Point) -> Vec<Vec<Point>> {
        let (hinge, tip) = (self.pose.hinges[index], self.pose.tips[index]);
        let children = self.model.description.links.iter().zip(self.pose.hinges);
        let hinges = children.filter(|(link, _)| link.parent == Some(index)).map(|(_, &at)| at);
        let points = [start, tip, self.pose.centres[index]].into_iter().chain(hinges);
        let foot = |point: Point| {
            let along: f64 = (0..2).map(|i| (point[i] - hinge[i]) * (tip[i] - hinge[i])).sum();
            let share = along / distance(hinge, tip).powi(2);
            if share.is_finite() { between(hinge, tip, share) } else { start }
        };
        let farthest = |from: Point| {
            let order = |a: &Point, b: &Point| distance(from, *a).total_cmp(&distance(from, *b));
            points.clone().map(foot).max_by(order).unwrap_or(from)
        };
        let end = farthest(start);
        let on_page = |ends: [Point; 2]| ends.map(|at| self.view.place(at)).to_vec();
        let struts = points.clone().map(|point| on_page([foot(point), point]));
        let struts = struts.filter(|ends| distance(ends[0], ends[1]) >= 0.5);
        [on_page([farthest(end), end])].into_iter().chain(struts).collect()
    }
}
