//! A film as a GIF, in which each frame holds only what changed.

use std::collections::BTreeMap;

use super::Film;
use crate::Error;
use crate::numerics::sort;
use crate::plot::render::{Canvas, too_large};
use crate::settings::require;

/// The index that lets the frame before show through.
const UNCHANGED: u8 = 0;

pub(super) fn encode(film: &Film) -> Result<Vec<u8>, Error> {
    // Delays are hundredths of a second in 16 bits, and browsers slow down any that is less than 2.
    let count = film.times.len();
    let hundredths = (100.0 * film.duration / count as f64).max(2.0);
    let requirement = "at most 655 s for each frame of a GIF";
    require(hundredths <= 65_500.0, "the duration", film.duration, requirement)?;

    let stage = Canvas::new(&film.stage, 1)?;
    let paint = |index| {
        let mut canvas = stage.clone();
        canvas.draw(&film.frame(index));
        canvas
    };
    let mut palette = Palette::new((0..count).step_by(count.div_ceil(8)).map(paint));

    let [width, height] = film.stage.size.map(|pixels| pixels as u16);
    let colors = palette.colors.as_flattened();
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, colors).map_err(too_large)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(too_large)?;

    let start = |index: usize| (index as f64 * hundredths).round();
    let columns = usize::from(width);
    let background = palette.indices(stage.dots());
    let mut shown = vec![UNCHANGED; background.len()];
    for index in 0..count {
        let (canvas, mut next) = (paint(index), background.clone());
        let rows = canvas.dots().chunks(columns).zip(stage.dots().chunks(columns));
        for (indices, (row, empty)) in next.chunks_mut(columns).zip(rows) {
            if row != empty {
                indices.copy_from_slice(&palette.indices(row));
            }
        }
        let delay = (start(index + 1) - start(index)) as u16;
        let frame = gif::Frame { delay, ..difference(&shown, &next, columns) };
        encoder.write_frame(&frame).map_err(too_large)?;
        shown = next;
    }
    encoder.into_inner().map_err(too_large)
}

/// The smallest box that turns `shown` into `next`.
fn difference(shown: &[u8], next: &[u8], columns: usize) -> gif::Frame<'static> {
    let rows = || shown.chunks(columns).zip(next.chunks(columns));
    let (mut left, mut right, mut top, mut bottom) = (usize::MAX, 0, usize::MAX, 0);
    for (row, (old, new)) in rows().enumerate().filter(|(_, (old, new))| old != new) {
        let differs = |&column: &usize| old[column] != new[column];
        left = left.min((0..columns).find(differs).unwrap_or(0));
        right = right.max((0..columns).rfind(differs).unwrap_or(0));
        (top, bottom) = (top.min(row), row);
    }
    let (left, top) = (left.min(right), top.min(bottom));

    let mut buffer = Vec::new();
    let mut last = UNCHANGED;
    for (old, new) in rows().take(bottom + 1).skip(top) {
        for column in left..=right {
            // An unchanged dot may be written either way; continuing the run compresses best.
            if old[column] != new[column] {
                last = new[column];
            } else if last != new[column] {
                last = UNCHANGED;
            }
            buffer.push(last);
        }
    }
    gif::Frame {
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        dispose: gif::DisposalMethod::Keep,
        transparent: Some(UNCHANGED),
        buffer: buffer.into(),
        ..gif::Frame::default()
    }
}

/// Few colours, since the shades of anti-aliased edges are most of a file.
struct Palette {
    colors: Vec<[u8; 3]>,
    /// The nearest colour to each one met so far, by its top six bits of red, green and blue.
    nearest: Vec<u8>,
}

impl Palette {
    /// The commonest colours of these frames that are not alike.
    fn new(frames: impl Iterator<Item = Canvas>) -> Self {
        const MOST: usize = 128;
        const ALIKE: u32 = 36 * 36;
        let mut counts = BTreeMap::new();
        for canvas in frames {
            for run in canvas.dots().chunk_by(|a, b| a == b) {
                *counts.entry([run[0][0], run[0][1], run[0][2]]).or_insert(0) += run.len();
            }
        }
        let mut candidates = Vec::from_iter(counts);
        sort(&mut candidates, |a, b| b.1.cmp(&a.1));
        let mut colors = vec![[255; 3]];
        for (color, _) in candidates {
            let is_new = colors[1..].iter().all(|&known| squared_distance(known, color) > ALIKE);
            if is_new && colors.len() < MOST {
                colors.push(color);
            }
        }
        Self { colors, nearest: vec![UNCHANGED; 1 << 18] }
    }

    fn indices(&mut self, dots: &[[u8; 4]]) -> Vec<u8> {
        let mut indices = Vec::with_capacity(dots.len());
        for &[red, green, blue, _] in dots {
            let key =
                usize::from(red / 4) << 12 | usize::from(green / 4) << 6 | usize::from(blue / 4);
            if self.nearest[key] == UNCHANGED {
                let away =
                    |&index: &usize| squared_distance(self.colors[index], [red, green, blue]);
                self.nearest[key] = (1..self.colors.len()).min_by_key(away).unwrap_or(1) as u8;
            }
            indices.push(self.nearest[key]);
        }
        indices
    }
}

fn squared_distance(a: [u8; 3], b: [u8; 3]) -> u32 {
    a.into_iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
}
