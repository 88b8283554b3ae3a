//! Lays panels out on a page, and turns their data into shapes.

mod axis;
mod crowding;
mod data;
mod frame;
mod layout;
mod legend;
mod shading;
mod ticks;

pub(super) use axis::Axis;
pub(super) use frame::View;
use layout::Layout;

use std::{fmt::Debug, panic::RefUnwindSafe, sync::Arc};

use super::geometry::{Point, Rect};
use super::render::{Scene, Shape, Text};
use super::{HeatMap, Series};
use crate::Error;
use crate::settings::require;

const TITLE_TEXT: f64 = 14.0;
const LABEL_TEXT: f64 = 13.0;
const TICK_TEXT: f64 = 11.5;

/// What a panel may show under its series, such as a model.
pub(super) trait Picture: Debug + Send + Sync + RefUnwindSafe {
    /// The lower left and the upper right corner of the data that it needs to see.
    fn bounds(&self) -> [Point; 2];
    fn check(&self) -> Result<(), Error>;
    fn shapes(&self, view: &View) -> Vec<Shape>;
    fn without_forces(&self) -> Arc<dyn Picture>;
}

/// One pair of axes and what they show.
#[derive(Clone, Debug, Default)]
pub(super) struct Panel {
    pub title: String,
    pub axes: [Axis; 2],
    pub equal_aspect: bool,
    pub series: Vec<Series>,
    pub map: Option<HeatMap>,
    pub drawing: Option<Arc<dyn Picture>>,
}

impl Panel {
    fn check(&self) -> Result<(), Error> {
        self.axes.iter().try_for_each(Axis::check)?;
        self.drawing.iter().try_for_each(|drawing| drawing.check())?;
        for series in &self.series {
            let holds = series.width > 0.0 && series.width <= 100.0;
            require(holds, "the width of a series", series.width, "above 0 and at most 100")?;
            if let Some((_, values)) = &series.shades {
                let (holds, count) = (values.len() == series.points.len(), values.len() as f64);
                require(holds, "the number of values in `color_by`", count, "one for each point")?;
            }
        }
        self.map.as_ref().map_or(Ok(()), |map| shading::check(map, &self.axes))
    }
}

pub(super) fn page(
    panels: &[Panel],
    columns: usize,
    heading: &str,
    size: Option<[u32; 2]>,
) -> Result<(Scene, View), Error> {
    require(columns > 0, "the number of columns", 0.0, "at least 1")?;
    panels.iter().try_for_each(Panel::check)?;
    let rows = panels.len().div_ceil(columns);
    let top = if heading.is_empty() { 0.0 } else { 30.0 };
    let size = size.unwrap_or_else(|| natural_size(panels, columns, rows, top));
    for (setting, pixels) in [("the width", size[0]), ("the height", size[1])] {
        let holds = (100..=8000).contains(&pixels);
        require(holds, setting, f64::from(pixels), "from 100 to 8000 pixels")?;
    }

    let [width, height] = size.map(f64::from);
    let cell = [width / columns as f64, (height - top) / rows as f64];
    let place = |(index, panel)| {
        let corner = [(index % columns) as f64 * cell[0], top + (index / columns) as f64 * cell[1]];
        Layout::new(panel, Rect::new(corner, cell))
    };
    let mut layouts: Vec<_> = panels.iter().enumerate().map(place).collect();
    layout::align(&mut layouts, columns);

    let mut shapes: Vec<_> = layouts.iter().flat_map(Layout::shapes).collect();
    if !heading.is_empty() {
        shapes.push(Shape::Text(Text::fitted(heading, [width / 2.0, 19.0], 15.0, width - 16.0)));
    }
    let title = if panels.len() == 1 { &panels[0].title } else { heading };
    Ok((Scene { size, title: title.into(), shapes }, layouts[0].view()))
}

fn natural_size(panels: &[Panel], columns: usize, rows: usize, top: f64) -> [u32; 2] {
    let square = panels.iter().all(|panel| panel.equal_aspect);
    let [width, height] = match (columns, rows, square) {
        (1, 1, false) => [640, 420],
        (1, 1, true) => [560, 520],
        (1, _, false) => [640, 250],
        (2, ..) => [420, 350],
        _ => [320, 300],
    };
    [width * columns, height * rows + top as usize].map(|pixels| pixels.min(8000) as u32)
}
