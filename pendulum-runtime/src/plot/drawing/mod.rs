//! A model as a picture: its support, links, springs and forces.

mod contacts;
mod links;
mod parts;
mod proportions;
mod sketch;

pub(super) use proportions::Proportions;
pub(super) use sketch::link_color;

use std::sync::Arc;

use super::Figure;
use super::chart::{Picture, View};
use super::geometry::Point;
use super::render::Shape;
use crate::compiled::instance;
use crate::model::{Arguments, Description, Instance, Kernels};
use crate::{Error, Model, Real, State};

/// Pictures of a model.
pub trait Draw<const N: usize>: Model<N> {
    /// The model at one state, to scale, on axes in metres.
    ///
    /// It is a [`Figure`] like any other: add series to it, or put several in a grid.
    ///
    /// ```no_run
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { root: l1; children: [l2, l3] }
    ///
    /// Pendulum::default().draw(0.0, &State::at_rest([0.5, -0.7, 1.2])).save("model.svg")?;
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    fn draw(&self, t: Self::Real, state: &State<Self::Real, N>) -> Figure {
        instance(self).draw(t, [state.q, state.v].as_flattened())
    }
}

impl<M: Model<N>, const N: usize> Draw<N> for M {}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    pub fn draw(&self, t: R, y: &[R]) -> Figure {
        stage(&Drawing::still(self.description(), pose(&self.kernels, self.at(t, y))))
    }
}

/// What a panel shows of a model.
#[derive(Clone, Debug)]
pub(super) struct Drawing {
    pub proportions: Proportions,
    /// The numbers behind a `Pose`. An animation leaves the panel empty, and adds its own.
    pub pose: Option<Vec<f64>>,
}

impl Drawing {
    fn still(description: &'static Description, pose: Vec<f64>) -> Self {
        let proportions = Proportions::new(description, std::slice::from_ref(&pose));
        Self { proportions, pose: Some(pose) }
    }
}

impl Picture for Drawing {
    fn bounds(&self) -> [Point; 2] {
        self.proportions.bounds
    }

    fn check(&self) -> Result<(), Error> {
        self.proportions.check()
    }

    fn shapes(&self, view: &View) -> Vec<Shape> {
        self.pose.iter().flat_map(|pose| self.proportions.shapes(pose, view)).collect()
    }

    fn without_forces(&self) -> Arc<dyn Picture> {
        let Some(mut pose) = self.pose.clone() else { return Arc::new(self.clone()) };
        let description = self.proportions.description;
        pose.truncate(description.pose.arrows);
        Arc::new(Self::still(description, pose))
    }
}

pub(super) fn pose<R: Real>(kernels: &impl Kernels<Real = R>, at: Arguments<'_, R>) -> Vec<f64> {
    kernels.pose(at).as_ref().iter().map(|x| x.to_f64()).collect()
}

pub(super) fn stage(drawing: &Drawing) -> Figure {
    let figure = Figure::new().x_label("x (m)").y_label("y (m)").equal_aspect();
    figure.each(&|panel| panel.drawing = Some(Arc::new(drawing.clone())))
}

/// The links that carry no other.
pub(super) fn free_ends(description: &Description) -> Vec<usize> {
    let links = description.links;
    (0..links.len()).filter(|&i| links.iter().all(|link| link.parent != Some(i))).collect()
}
