//! A bifurcation, followed through the plane of two parameters.

use super::tracing::{CriticalPoint, CurveStudy};
use crate::analysis::normal_form::NormalForm;
use crate::continuation::{Bifurcation, Criticality, Kind, Path, Range, with_parameters};
use crate::model::{Instance, Kernel, Kernels, System};
use crate::settings::{Steps, builder, options};
use crate::table::Table;
use crate::{Error, Interrupted, Real, State, finished};

builder! {
    /// The settings of [`Analysis::bifurcation_curve`](crate::analysis::Analysis::bifurcation_curve).
    ///
    /// Steps are measured along the curve, with each parameter's range counting as 1.
    CurveTracer<R, N>(CurveStudy)
}

/// A bifurcation on a [`Curve`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CurvePoint<R, const N: usize> {
    /// What happens.
    pub kind: Kind,
    /// The value of the first parameter.
    pub x: R,
    /// The value of the second parameter.
    pub y: R,
    /// The equilibrium.
    pub state: State<R, N>,
    /// The frequency of the critical mode in rad/s, which is 0 unless it oscillates.
    pub frequency: f64,
    /// As for a [`Bifurcation`].
    pub criticality: Option<Criticality>,
    /// As for a [`Bifurcation`]: on a Hopf curve, the first Lyapunov coefficient.
    pub coefficient: Option<f64>,
}

/// A curve of bifurcations in the plane of two parameters.
///
/// It ends on the edges of the ranges or closes. A curve of Hopf points also ends where it meets
/// divergence, since beyond that it would mark only neutral saddles.
#[derive(Clone, Debug)]
pub struct Curve<R, const N: usize> {
    pub(super) path: Path<CriticalPoint>,
    pub(super) ranges: [Range; 2],
    points: Vec<CurvePoint<R, N>>,
    bifurcations: Vec<CurvePoint<R, N>>,
}

impl<R: Real, const N: usize> CurveTracer<R, N> {
    pub(in crate::analysis) fn new(
        model: &Instance<impl Kernels>,
        ranges: Result<[Range; 2], Error>,
        point: &Bifurcation<R, N>,
        q: Vec<f64>,
    ) -> Self {
        let &Bifurcation { kind, squared_frequency, varied, multiplicity, .. } = point;
        let place = [point.parameter.to_f64(); 2];
        let (system, kernel) = (System::new(model), Kernel::inverse_dynamics(model));
        let seed = CriticalPoint { kind, place, q, squared_frequency, form: NormalForm::UNKNOWN };
        let steps = Steps::default();
        Self::of(CurveStudy { system, kernel, ranges, seed, varied, multiplicity, steps })
    }

    options! {
        /// Sets the size of Newton's last correction, 1e-10 by default.
        tolerance(tolerance: f64) => study.steps.tolerance = tolerance;
        /// Sets the first step, 1/200 by default.
        first_step(step: R) => study.steps.first_step = Some(step.to_f64());
        /// Sets the longest step: by default 1/50, or the first step if that is longer.
        max_step(step: R) => study.steps.max_step = Some(step.to_f64());
        /// Sets the most steps each way, 5000 by default.
        max_steps(steps: usize) => study.steps.max_steps = Some(steps);
    }

    /// Follows the curve.
    ///
    /// # Errors
    ///
    /// If a parameter is unknown, the point is outside the ranges, a setting makes no sense, or
    /// the curve cannot be followed to its ends. It cannot if several modes are critical, if
    /// damping enters undamped flutter, or for a branch point on an equilibrium that moves with
    /// the parameters and keeps its symmetry. The error holds the curve so far.
    pub fn run(self) -> Result<Curve<R, N>, Interrupted<Curve<R, N>>> {
        let ranges = self.study.ranges.clone().unwrap_or([Range::UNKNOWN; 2]);
        let mut survey = self.study.run();
        let path = survey.take_first();
        let point = |point: &CriticalPoint| CurvePoint {
            kind: point.kind,
            x: R::from_f64(point.place[0]),
            y: R::from_f64(point.place[1]),
            state: State::narrowed(&point.q),
            frequency: point.frequency(),
            criticality: point.form.criticality(),
            coefficient: point.form.coefficient,
        };
        let points = path.solutions.iter().map(point).collect();
        let bifurcations =
            path.solutions.iter().filter(|point| point.is_special()).map(point).collect();
        finished(Curve { path, ranges, points, bifurcations }, survey.failure)
    }
}

impl<R: Real, const N: usize> Curve<R, N> {
    /// The points in order along the curve, the [`bifurcations`](Self::bifurcations) among them.
    pub fn points(&self) -> &[CurvePoint<R, N>] {
        &self.points
    }

    /// The cusps, the points where the side changes, and those where flutter meets or crosses divergence.
    pub fn bifurcations(&self) -> &[CurvePoint<R, N>] {
        &self.bifurcations
    }

    /// Whether the curve came back to its start.
    pub fn is_closed(&self) -> bool {
        self.path.is_closed()
    }

    /// A row for each point: `x`, `y`, the coordinates, `frequency`, `bifurcation`, `criticality`,
    /// `coefficient`, and `x` and `y` again under the names of their parameters.
    pub fn table(&self) -> Table {
        let (points, coordinates) = (
            &self.path.solutions,
            self.path.description.columns().take(self.path.description.size()),
        );
        let axes = ["x", "y"].into_iter().map(String::from);
        let side = |point: &CriticalPoint| point.form.criticality().map(|side| side.to_string());
        let coefficient = |point: &CriticalPoint| point.form.coefficient.unwrap_or(f64::NAN);
        let table = Table::new()
            .with_entries(axes, points, |point, axis| point.place[axis])
            .with_entries(coordinates, points, |point, i| point.q[i])
            .with_numbers("frequency", points.iter().map(CriticalPoint::frequency))
            .with_text("bifurcation", points.iter().map(|point| point.kind.to_string()))
            .with_text("criticality", points.iter().map(|point| side(point).unwrap_or_default()))
            .with_numbers("coefficient", points.iter().map(coefficient));
        with_parameters(table, self.ranges)
    }
}
