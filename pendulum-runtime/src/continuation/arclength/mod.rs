//! Pseudo-arclength continuation: follows the curve that `n` equations define in `n + 1` unknowns.
//!
//! The last unknown is the parameter. Lengths, angles and tangents are taken after dividing each
//! unknown by its [scale](Settings::scales). [`trace`] gives the points of the curve and an
//! [`Event`] wherever a test changes sign; [`branches_at`] gives starts on a crossing curve.
//!
//! Source: the manual of `BifurcationKit.jl`, after Keller, Lectures on Numerical Methods in
//! Bifurcation Problems. The scales replace its single weight θ between the state and the
//! parameter.

mod corrector;
mod dense;
mod scale;
mod scan;
mod stepper;
mod switch;
#[cfg(test)]
mod tests;

pub use corrector::STRAIGHT;
pub use dense::{Problem, tangent};
pub use scale::Scale;
pub use stepper::trace;
pub use switch::branches_at;

use super::End;
use crate::Error;
use crate::numerics::{Complex, Vector};
use crate::settings::Steps;

/// A curve whose points can be found. Most are a [`Problem`].
///
/// One with very many unknowns shows only a few, which are enough to tell its points apart.
pub trait Locus {
    /// The point of the curve in the plane of the guess. An error shortens the step.
    fn correct(&mut self, settings: &Settings, guess: Guess<'_>) -> Result<Corrected, Error>;

    /// Called at the first point and after each step. An error ends the curve at `point`.
    fn accept(&mut self, point: &Node) -> Result<Next, Error>;
}

/// Where to look for a point.
pub struct Guess<'a> {
    pub x: Vector,
    /// That of the plane through `x` to look in, in scaled unknowns, and on the side of travel.
    pub normal: &'a Vector,
    /// Up to two points near it, in their order along the curve.
    pub beside: &'a [&'a Node],
    /// The most iterations. With 0, `x` is taken as it is.
    pub most: usize,
}

/// A point of the curve, and the iterations that it took.
pub type Corrected = (Node, usize);

pub fn diverged(iterations: usize, residual: f64) -> Error {
    Error::NoConvergence { task: "the continuation", iterations, residual }
}

/// What to do after a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    Continue,
    /// The equations have changed, though not at this point, as with a new phase condition.
    Refresh,
    Stop(End),
}

/// What a problem measures at a point. `tests` and `guides` keep their lengths along a curve.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// An event lies wherever one of these starts or stops being positive. They may jump. A test
    /// that is within rounding of 0 over a stretch should be exactly 0 there.
    pub tests: Vec<f64>,
    /// These make no events, but like the tests they draw extra points where they dip toward 0.
    pub guides: Vec<f64>,
    /// Eigenvalues, which are only kept.
    pub spectrum: Vec<Complex>,
    /// Where a locus that shows only some of its unknowns keeps the whole point.
    pub record: usize,
}

/// A point of the curve.
#[derive(Clone, Debug)]
pub struct Node {
    pub x: Vector,
    /// The unit tangent in scaled unknowns, in the direction of travel.
    pub tangent: Vector,
    pub reading: Reading,
    /// About the Jacobian's least singular value, signed so that it changes at a branch point.
    pub regularity: f64,
}

impl Node {
    pub fn parameter(&self) -> f64 {
        self.x[self.x.len() - 1]
    }

    /// The parameter's share of the tangent.
    pub fn slope(&self) -> f64 {
        self.tangent[self.x.len() - 1]
    }

    fn tests(&self) -> impl Iterator<Item = (Test, f64)> {
        let slope = if self.slope().abs() < 1e-13 { 0.0 } else { self.slope() };
        let own = self.reading.tests.iter().enumerate().map(|(i, &value)| (Test::Own(i), value));
        [(Test::Branch, self.regularity), (Test::Fold, slope)].into_iter().chain(own)
    }
}

/// A quantity whose change of sign is an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Test {
    /// Another curve crosses this one.
    Branch,
    /// The parameter turns back. With `Branch`, this curve is the side branch of a pitchfork.
    Fold,
    /// One of [`Reading::tests`].
    Own(usize),
}

/// A place where one or more tests change sign.
#[derive(Clone, Debug)]
pub struct Event {
    /// The place is `nodes[index]` of the [`Trace`].
    pub index: usize,
    pub tests: Vec<Test>,
    /// The readings just before and just after it.
    pub before: Reading,
    pub after: Reading,
}

/// A range that an unknown must stay in. The curve ends exactly on its edge.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub index: usize,
    pub low: f64,
    pub high: f64,
    /// What reaching it means.
    pub end: End,
}

impl Limit {
    pub fn new(index: usize, from: f64, to: f64) -> Self {
        Self { index, low: from.min(to), high: from.max(to), end: End::Range }
    }

    /// The edge that `x` is beyond.
    fn passed(&self, x: &Vector) -> Option<f64> {
        Some(x[self.index].clamp(self.low, self.high)).filter(|&edge| edge != x[self.index])
    }
}

/// How to follow a curve. Steps and the tolerance are in scaled unknowns.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The parameter's name, for errors.
    pub variable: &'static str,
    /// A large change in each unknown. A step is measured by the scales at its start.
    pub scales: Vec<Scale>,
    pub limits: Vec<Limit>,
    /// The unknowns that are angles: a curve also closes if they have made whole turns.
    pub angles: Vec<usize>,
    /// The largest last correction. Events are bracketed to a hundredth of it.
    pub tolerance: f64,
    pub first_step: f64,
    pub max_step: f64,
    pub min_step: f64,
    pub max_steps: usize,
    /// How many times a step may be halved in the search for two zeros within it.
    pub depth: usize,
    /// Whether [`Test::Fold`] and [`Test::Branch`] make events.
    pub singular_points: bool,
    /// How far from a branch point to stay, or 0. Equations that are only approximate unfold it, so
    /// that their own curve bends into the other branch. Within this distance the cubic stands in.
    pub clearance: f64,
}

impl Settings {
    pub fn new(variable: &'static str, scales: Vec<Scale>, limits: Vec<Limit>) -> Self {
        Self {
            variable,
            scales,
            limits,
            angles: Vec::new(),
            tolerance: 1e-10,
            first_step: 0.005,
            max_step: 0.02,
            min_step: 1e-10,
            max_steps: 5000,
            depth: 12,
            singular_points: true,
            clearance: 0.0,
        }
    }

    /// Takes over the user's settings. `unit` is their measure of a step of length 1.
    pub fn with_steps(mut self, steps: Steps<f64>, unit: f64) -> Self {
        self.tolerance = steps.tolerance;
        self.first_step = steps.first_step.map_or(self.first_step, |step| step / unit);
        self.max_step =
            steps.max_step.map_or(self.max_step.max(self.first_step), |step| step / unit).min(1.0);
        self.max_steps = steps.max_steps.unwrap_or(self.max_steps);
        self.min_step = self.min_step.min(self.max_step);
        self.first_step = self.first_step.clamp(self.min_step, self.max_step);
        self
    }

    pub fn scales_at(&self, x: &Vector) -> Vector {
        Vector::from_fn(x.len(), |i, _| self.scales[i].at(x[i]))
    }

    /// `to − from` in scaled unknowns.
    pub fn chord(&self, from: &Vector, to: &Vector) -> Vector {
        Vector::from_fn(to.len(), |i, _| (to[i] - from[i]) / self.scales[i].at(from[i]))
    }

    /// The length of the [`chord`](Self::chord).
    pub fn distance(&self, from: &Vector, to: &Vector) -> f64 {
        let square = |i: usize| ((to[i] - from[i]) / self.scales[i].at(from[i])).powi(2);
        (0..to.len()).map(square).sum::<f64>().sqrt()
    }

    /// `x` plus a step in scaled unknowns.
    pub fn moved(&self, x: &Vector, step: &Vector) -> Vector {
        Vector::from_fn(x.len(), |i, _| x[i] + step[i] * self.scales[i].at(x[i]))
    }
}

/// Where a curve begins.
#[derive(Clone, Debug)]
pub struct Start {
    /// A point on the curve, or near enough for a few Newton steps normal to `direction`.
    pub x: Vector,
    /// A vector in scaled unknowns, on the side of the tangent that is to be followed.
    pub direction: Vector,
}

impl Start {
    /// From `x`, with the parameter rising if `sign` is positive and falling otherwise.
    pub fn along_parameter(x: Vector, sign: f64) -> Self {
        let mut direction = Vector::zeros(x.len());
        direction[x.len() - 1] = sign.signum();
        Self { x, direction }
    }
}

/// A curve, as far as it could be followed.
#[derive(Debug)]
pub struct Trace {
    /// In order along the curve, the events among them.
    pub nodes: Vec<Node>,
    pub events: Vec<Event>,
    pub end: Result<End, Error>,
}

impl Trace {
    /// Goes on with a trace that began at the last point of this one.
    pub fn append(&mut self, more: Self) {
        let offset = self.nodes.len() - 1;
        self.nodes.extend(more.nodes.into_iter().skip(1));
        let events =
            more.events.into_iter().map(|event| Event { index: event.index + offset, ..event });
        self.events.extend(events);
        self.end = more.end;
    }
}
