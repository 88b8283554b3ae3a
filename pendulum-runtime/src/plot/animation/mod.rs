//! A run as a film.

mod gif;
mod html;

use std::path::Path;

use super::chart::View;
use super::drawing::{self, Drawing, Proportions, link_color};
use super::geometry::Point;
use super::render::{Anchor, Pen, Scene, Shape, Text};
use super::{Color, file};
use crate::Error;
use crate::model::{Description, Pose};
use crate::settings::{debug_summary, options, require, require_count, require_positive};

/// The numbers behind the `Pose` at a time.
pub(super) type Poses<'a> = Box<dyn Fn(f64) -> Result<Vec<f64>, Error> + 'a>;

/// A film of a run, to [`save`](Self::save) as a GIF or as an HTML player.
///
/// Made by [`Trajectory::animate`](crate::integrate::Trajectory::animate).
#[must_use = "an animation does nothing until it is saved"]
pub struct Animation<'a> {
    description: &'static Description,
    span: [f64; 2],
    poses: Poses<'a>,
    title: String,
    frames: Option<usize>,
    duration: Option<f64>,
    trail: Option<f64>,
    size: Option<[u32; 2]>,
    hides_forces: bool,
}

impl<'a> Animation<'a> {
    pub(super) fn new(description: &'static Description, span: [f64; 2], poses: Poses<'a>) -> Self {
        let (title, frames, duration, trail, size, hides_forces) = Default::default();
        Self { description, span, poses, title, frames, duration, trail, size, hides_forces }
    }

    options! {
        /// Sets the title.
        title(text: impl Into<String>) => title = text.into();
        /// Sets the number of frames, from 1 to 10,000, which are evenly spaced over the whole run.
        ///
        /// The default is 25 for each second of the film, and at most 750.
        frames(count: usize) => frames = Some(count);
        /// Sets how many seconds the film lasts. The default is real time, within 2 to 30 s.
        ///
        /// A GIF shows at most 50 frames a second, and lasts longer if it has more. It can
        /// hold one frame for at most 655 s.
        duration(seconds: f64) => duration = Some(seconds);
        /// Sets how far back the trails of the free ends reach, in the model's time.
        ///
        /// 0 gives none, and infinity the whole path. The default is one second of the film.
        trail(time: f64) => trail = Some(time);
        /// Sets the size in pixels, from 100 to 8000 each way. The default suits the motion.
        size(width: u32, height: u32) => size = Some([width, height]);
        /// Leaves the force arrows out.
        without_forces() => hides_forces = true;
    }

    /// Writes a looping GIF, or one HTML file with a player, as the path's extension says.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, the run is empty, the extension is neither `gif` nor `html`,
    /// or the file cannot be written; the error then holds the path.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.write(path.as_ref())
    }

    /// The text of the HTML file.
    #[cfg(feature = "_evaluate")]
    #[doc(hidden)]
    pub fn to_html(&self) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&html::encode(&self.film()?)?).into_owned())
    }

    fn write(&self, path: &Path) -> Result<(), Error> {
        let gif = || gif::encode(&self.film()?);
        file::save(path, [("gif", &gif), ("html", &|| html::encode(&self.film()?))])
    }

    fn film(&self) -> Result<Film, Error> {
        let [from, to] = self.span;
        let length = (to - from).abs();
        let duration = self.duration.unwrap_or(length.clamp(2.0, 30.0));
        require_positive("the duration", duration)?;
        let count = self.frames.unwrap_or(((25.0 * duration).round() as usize).clamp(1, 750));
        require_count("the number of frames", count, 1..=10_000, "from 1 to 10,000")?;
        let trail = self.trail.unwrap_or(length / duration);
        require(trail >= 0.0, "the trail", trail, "0 or more")?;

        let time = |index: usize, last: usize| {
            let fraction = index as f64 / last.max(1) as f64;
            (from + fraction * (to - from)).clamp(from.min(to), from.max(to))
        };
        let times: Vec<_> = (0..count).map(|index| time(index, count - 1)).collect();
        let mut poses = times.iter().map(|&t| (self.poses)(t)).collect::<Result<Vec<_>, _>>()?;
        if self.hides_forces {
            poses.iter_mut().for_each(|pose| pose.truncate(self.description.pose.arrows));
        }
        let proportions = Proportions::new(self.description, &poses);
        let [width, height] = self.size.unwrap_or_else(|| self.natural_size(&proportions));
        let stage = drawing::stage(&Drawing { proportions: proportions.clone(), pose: None });
        let (stage, view) = stage.title(&self.title).size(width, height).page()?;

        // Trails are sampled between the frames too, so that they curve.
        let per_frame = (4000 / count).max(2);
        let last = (count - 1) * per_frame;
        let mut ends = drawing::free_ends(self.description);
        ends.truncate(if trail > 0.0 { MOST_TRAILS } else { 0 });
        let color = |&end: &usize| (link_color(self.description, end), Vec::new());
        let mut paths: Vec<_> = ends.iter().map(color).collect();
        for index in 0..=last {
            let values = (self.poses)(time(index, last))?;
            let tips = Pose::new(&values, self.description).tips;
            for (&end, (_, path)) in ends.iter().zip(&mut paths) {
                path.push(view.place(tips[end]));
            }
        }
        let samples = (trail / length * last as f64).round() as usize;
        let trails = Trails { paths, per_frame, samples };
        Ok(Film { stage, view, proportions, times, poses, trails, duration })
    }

    fn natural_size(&self, proportions: &Proportions) -> [u32; 2] {
        let [low, high] = proportions.bounds;
        let shape = ((high[0] - low[0]) / (high[1] - low[1])).clamp(0.7, 2.0).sqrt();
        let heading = if self.title.is_empty() { 0 } else { 24 };
        let [width, height] = [shape, 1.0 / shape].map(|side| ((320.0 * side) as u32).max(100));
        [width + 76, height + 60 + heading]
    }
}

debug_summary!([] Animation<'_> |film| model: film.description.name, span: film.span);

const MOST_TRAILS: usize = 24;

/// The paths of the free ends on the page.
struct Trails {
    paths: Vec<(Color, Vec<Point>)>,
    per_frame: usize,
    /// How many of a path's latest points show.
    samples: usize,
}

/// What every format needs.
struct Film {
    /// All that never moves.
    stage: Scene,
    view: View,
    proportions: Proportions,
    times: Vec<f64>,
    poses: Vec<Vec<f64>>,
    trails: Trails,
    duration: f64,
}

impl Film {
    fn frame(&self, index: usize) -> Vec<Shape> {
        #[cfg(feature = "_evaluate")]
        crate::interruption::checkpoint();
        let (frame, trails) = (self.view.frame, &self.trails);
        let now = index * trails.per_frame;
        let mut shapes = Vec::new();
        // One flat colour changes few dots from frame to frame, where a fade would change all.
        for (color, path) in &trails.paths {
            let lines = frame.clip(&path[now.saturating_sub(trails.samples)..=now]);
            shapes.push(Pen::solid(color.lighter(0.55), 1.4).draw(lines));
        }
        shapes.extend(self.proportions.shapes(&self.poses[index], &self.view));
        let corner = [frame.right, frame.bottom + 34.0];
        shapes.push(Shape::Text(Text::new(&self.clock(index), corner, 13.0, Anchor::End)));
        shapes
    }

    /// The time, with just enough digits to change in each frame.
    fn clock(&self, index: usize) -> String {
        let step = self.times.get(1).map_or(0.0, |second| (second - self.times[0]).abs());
        let decimals =
            if step > 0.0 { (-step.log10() - 1e-6).ceil().min(12.0) as usize } else { 2 };
        format!("t = {:.decimals$} s", self.times[index]).replace('-', "−")
    }
}
