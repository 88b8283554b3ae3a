//! Angles that were recorded without their whole turns.

use core::f64::consts::{PI, TAU};

use super::record::{Channel, Record};
use crate::model::{CoordinateKind, Description};
use crate::numerics::largest;

/// Noise that was added after the wrapping widens the range by this much, at most.
const OVERHANG: f64 = 1.0;
/// A pause of so many usual steps may hide a turn.
const PAUSE: f64 = 4.0;

/// The same angle, from −π to π.
pub fn wrapped(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { angle - TAU * (angle / TAU).round() }
}

impl Record {
    /// Puts the turns back into each angle that jumps by more than π and stays within one turn.
    pub fn unwrapped(mut self, description: &Description, guess: Option<&[f64]>) -> Self {
        for index in 0..self.channels.len() {
            let channel = &self.channels[index];
            let (entry, rows) = (channel.entry, self.rows_of(channel));
            let is_angle = entry < description.size() && description.coordinate(entry).is_angle();
            if !(is_angle && is_wrapped(&channel.values, &rows)) {
                continue;
            }
            let is_felt = !description.periodic.contains(&entry);
            let pause = if is_felt { PAUSE * self.spacing(&rows) } else { f64::INFINITY };
            let mut values = channel.values.clone();
            for stretch in rows.chunk_by(|&a, &b| self.times[b] - self.times[a] <= pause) {
                for pair in stretch.windows(2) {
                    values[pair[1]] = values[pair[0]] + wrapped(values[pair[1]] - values[pair[0]]);
                }
                // The turn matters where a spring feels it. The spring is then taken to be least wound.
                let (sum, count) = stretch.iter().fold((0.0, 0.0), |(sum, count), &row| {
                    let offset = values[row] - self.relaxed(description, entry, row, guess);
                    if offset.is_nan() { (sum, count) } else { (sum + offset, count + 1.0) }
                });
                let mean = if is_felt { sum / f64::max(count, 1.0) } else { 0.0 };
                stretch.iter().for_each(|&row| values[row] += wrapped(mean) - mean);
            }
            self.channels[index].unwrapped = Some(values);
        }
        self
    }

    /// The angle at which a hinge is bent as in the guess, or else is straight.
    fn relaxed(
        &self,
        description: &Description,
        entry: usize,
        row: usize,
        guess: Option<&[f64]>,
    ) -> f64 {
        let guessed = |entry: usize| guess.map_or(0.0, |guess| guess[entry]);
        let parent = self.measured_parent(description, entry);
        guessed(entry)
            + parent.map_or(0.0, |parent| parent.continuous()[row] - guessed(parent.entry))
    }

    /// The channel of the nearest link above, where both have absolute angles.
    pub fn measured_parent(&self, description: &Description, entry: usize) -> Option<&Channel> {
        let (coordinate, links) = (description.coordinate(entry), description.links);
        let own = links.iter().find(|link| link.name == coordinate.name);
        let own = own.filter(|_| coordinate.kind == CoordinateKind::Angle);
        core::iter::successors(own, |link| Some(&links[link.parent?])).skip(1).find_map(|link| {
            let entry = description.coordinate_names.iter().position(|&name| name == link.name)?;
            self.channels.iter().find(|channel| channel.entry == entry)
        })
    }
}

fn is_wrapped(values: &[f64], rows: &[usize]) -> bool {
    let least = rows.iter().fold(f64::INFINITY, |least, &row| least.min(values[row]));
    largest(rows.iter().map(|&row| values[row] - least)) <= TAU + OVERHANG
        && rows.windows(2).any(|pair| (values[pair[1]] - values[pair[0]]).abs() > PI)
}
