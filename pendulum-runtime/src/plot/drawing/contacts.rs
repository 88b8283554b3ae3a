//! Stops and dry friction in a drawing.

use std::f64::consts::TAU;

use super::parts::{block, disc, offset};
use super::sketch::Sketch;
use crate::model::Contact;
use crate::plot::Color;
use crate::plot::geometry::{Rect, distance, polar};
use crate::plot::render::Pen;

const STOP: Color = Color::rgb(150, 20, 60);
const FRICTION: Color = Color::rgb(140, 100, 40);

impl Sketch<'_> {
    pub fn contacts(&mut self) {
        let description = self.model.description;
        for (contact, &ways) in description.contacts.iter().zip(self.pose.limits) {
            let coordinate = description.coordinate(contact.coordinate);
            match description.owner(coordinate) {
                None => self.cart_contact(contact, ways),
                Some(link) if coordinate.is_angle() => self.hinge_contact(link, contact, ways),
                Some(link) => self.extension_contact(link, contact, ways),
            }
        }
    }

    /// Buffers on the rail, and a brake shoe under the cart.
    fn cart_contact(&mut self, contact: &Contact, ways: [f64; 2]) {
        let ([x, y], [half, rail]) = (self.pose.support, self.cart_heights());
        let place = |offset: f64| self.view.place([x + offset, y]);
        for end in (0..2).filter(|&end| contact.has_limits[end]) {
            let [face, middle] = place(self.model.cart_ends[end] + ways[end]);
            let (left, right) = if end == 0 { (face - half, face) } else { (face, face + half) };
            let buffer = Rect { left, top: middle - half, right, bottom: middle + rail };
            self.shapes.extend(block(buffer.corners(), STOP));
        }
        if contact.has_friction {
            let [centre, middle] = place(self.model.cart_ends[0].midpoint(self.model.cart_ends[1]));
            let (left, right) = (centre - 0.6 * half, centre + 0.6 * half);
            let shoe = Rect { left, top: middle + half, right, bottom: middle + rail };
            self.shapes.extend(block(shoe.corners(), FRICTION));
        }
    }

    /// Bars across the link where its tip would stop, and a sleeve next to the hinge.
    fn extension_contact(&mut self, link: usize, contact: &Contact, ways: [f64; 2]) {
        // The corners of a block, in pixels along the link from a point on it and to either side.
        let corners = |point, [from, to]: [f64; 2], side: f64| {
            let ahead = self.pose.along(link, point, self.model.reach);
            let [point, ahead] = [point, ahead].map(|at| self.view.place(at));
            let corners = [(from, -side), (to, -side), (to, side), (from, side)];
            corners.map(|(along, aside)| offset(point, ahead, along, aside)).to_vec()
        };
        let (half, mut blocks) = (0.5 * self.bob, Vec::new());
        for end in (0..2).filter(|&end| contact.has_limits[end]) {
            let face = self.pose.along(link, self.pose.tips[link], ways[end]);
            let thickness = [half, half + 3.0].map(|along| if end == 0 { -along } else { along });
            blocks.extend(block(corners(face, thickness, half.max(4.0)), STOP));
        }
        if contact.has_friction {
            let sleeve = corners(self.pose.hinges[link], [half, 2.0 * half], 0.7 * half);
            blocks.extend(block(sleeve, FRICTION));
        }
        self.shapes.extend(blocks);
    }

    /// Pegs that the link would touch, and a brake drum around the hinge.
    fn hinge_contact(&mut self, link: usize, contact: &Contact, ways: [f64; 2]) {
        let [hinge, tip] = [self.pose.hinges, self.pose.tips].map(|at| self.view.place(at[link]));
        let (length, width) = (distance(hinge, tip), (0.3 * self.bob).max(3.0));
        if contact.has_friction {
            let radius = (0.62 * self.bob).min(0.2 * self.link);
            let rim = (0..=32).map(|k| polar(hinge, radius, f64::from(k) * TAU / 32.0));
            self.shapes.push(Pen::solid(FRICTION, 0.3 * radius).draw(vec![rim.collect()]));
        }
        let radius = (0.4 * length).min(3.0 * self.bob);
        let sense = if self.model.description.zero_up { -1.0 } else { 1.0 };
        let direction = (hinge[1] - tip[1]).atan2(tip[0] - hinge[0]);
        let clearance = (0.5 * (width + self.link_width(link)) / radius).min(1.0).asin();
        for end in (0..2).filter(|&end| contact.has_limits[end] && radius > width) {
            let angle = direction + sense * (ways[end] + [-clearance, clearance][end]);
            self.shapes.push(disc(polar(hinge, radius, angle), width, STOP));
        }
    }
}
