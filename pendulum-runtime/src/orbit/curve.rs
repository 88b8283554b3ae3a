//! A bifurcation of orbits, followed through the plane of two parameters.

use std::sync::Arc;

use super::branch::origin::check_regime;
use super::branch::solution::OrbitPoint;
use super::collocation::Collocation;
use super::cycle::Cycle;
use super::family::{Critical, OrbitFamily, Parent, Stepping};
use super::{Kind, Orbit};
use crate::continuation::arclength::{Node, Start, Trace};
use crate::continuation::{End, Path, Range, Survey, with_parameters};
use crate::numerics::{Complex, Vector};
use crate::settings::{builder, options};
use crate::table::Table;
use crate::{Error, Interrupted, Real, State, finished};

const TASK: &str = "follow the bifurcation";
/// The equations of a fold fade with the square of the amplitude, so its curve stops this many times
/// further from an equilibrium than a branch does.
const CAUTION: f64 = 5.0;

builder! {
    /// The settings of [`Bifurcation::curve`](super::Bifurcation::curve).
    ///
    /// Steps are measured along the curve, with each parameter's range counting as 1.
    CurveTracer<R, N>(CurveStudy)
}

pub struct CurveStudy {
    pub(super) point: OrbitPoint,
    /// The name of the parameter with which it was found.
    pub(super) varied: &'static str,
    pub(super) ranges: Result<[Range; 2], Error>,
    pub(super) stepping: Stepping,
}

/// A [`CurvePoint`] in `f64`.
#[derive(Clone, Debug)]
pub struct CriticalOrbit {
    pub kind: Kind,
    pub place: [f64; 2],
    multiplier: Complex,
    cycle: Arc<Cycle>,
}

/// An orbit on a [`Curve`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CurvePoint<R, const N: usize> {
    /// What happens.
    pub kind: Kind,
    /// The value of the first parameter.
    pub x: R,
    /// The value of the second parameter.
    pub y: R,
    /// The state at `t = 0`.
    pub state: State<R, N>,
    /// The multiplier that is on the unit circle; of a pair, the upper one.
    pub multiplier: Complex,
    /// The orbit. At a Bautin point it is the equilibrium, with the period of its critical mode.
    pub orbit: Orbit<R, N>,
}

/// A curve of folds, period doublings or torus points in the plane of two parameters.
#[derive(Clone, Debug)]
pub struct Curve<R, const N: usize> {
    pub(super) path: Path<CriticalOrbit>,
    pub(super) ranges: [Range; 2],
    points: Vec<CurvePoint<R, N>>,
    bifurcations: Vec<CurvePoint<R, N>>,
}

impl<R: Real, const N: usize> CurveTracer<R, N> {
    options! {
        /// Sets the error allowed anywhere along each orbit, in natural scales: 1e-11 by default.
        tolerance(tolerance: f64) => study.stepping.steps.tolerance = tolerance;
        /// Sets the first step, 1/200 by default.
        first_step(step: R) => study.stepping.steps.first_step = Some(step.to_f64());
        /// Sets the longest step: by default 1/50, or the first step if that is longer.
        max_step(step: R) => study.stepping.steps.max_step = Some(step.to_f64());
        /// Sets the most steps each way, 2000 by default.
        max_steps(steps: usize) => study.stepping.steps.max_steps = Some(steps);
        /// Ends the curve at this period, as [for a branch](super::Continuation::max_period).
        max_period(period: R) => study.stepping.max_period = Some(period.to_f64());
    }

    /// Follows the curve.
    ///
    /// # Errors
    ///
    /// If a parameter is unknown, the point is outside the ranges, a setting makes no sense, or the
    /// curve cannot be followed to its ends. It cannot for a branch point, or where a symmetry keeps
    /// other multipliers critical. The error holds the curve so far.
    pub fn run(self) -> Result<Curve<R, N>, Interrupted<Curve<R, N>>> {
        let ranges = self.study.ranges.clone().unwrap_or([Range::UNKNOWN; 2]);
        let description = self.study.point.cycle.description();
        let mut survey =
            Survey::run(description, Ok(Range::UNKNOWN), |survey| self.study.follow(survey));
        let path = survey.take_first();
        let point = |point: &CriticalOrbit| {
            let (orbit, [x, y]) = (Orbit::new(point.cycle.clone()), point.place.map(R::from_f64));
            CurvePoint {
                kind: point.kind,
                x,
                y,
                state: orbit.state(),
                multiplier: point.multiplier,
                orbit,
            }
        };
        let points: Vec<_> = path.solutions.iter().map(point).collect();
        let bifurcations =
            points.iter().filter(|point| point.kind == Kind::Bautin).cloned().collect();
        finished(Curve { path, ranges, points, bifurcations }, survey.failure)
    }
}

impl<R: Real, const N: usize> Curve<R, N> {
    /// The points in order along the curve, the [`bifurcations`](Self::bifurcations) among them.
    pub fn points(&self) -> &[CurvePoint<R, N>] {
        &self.points
    }

    /// The Bautin points on which a curve of folds ends.
    pub fn bifurcations(&self) -> &[CurvePoint<R, N>] {
        &self.bifurcations
    }

    /// What lies before the first point, and after the last.
    pub fn ends(&self) -> [End; 2] {
        self.path.ends
    }

    /// Whether the curve came back to its start.
    pub fn is_closed(&self) -> bool {
        self.path.is_closed()
    }

    /// A row for each point: `x`, `y`, the columns of a [branch](super::Branch::table) from `period`
    /// to the extremes, `bifurcation`, `re` and `im` of the critical multiplier, and `x` and `y`
    /// again under the names of their parameters.
    pub fn table(&self) -> Table {
        let points = &self.path.solutions;
        let cycles: Vec<_> = points.iter().map(|point| &*point.cycle).collect();
        let table = Table::new().with_entries(
            ["x", "y"].into_iter().map(String::from),
            points,
            |point, axis| point.place[axis],
        );
        let table = Cycle::columns(table, Some(self.path.description), &cycles)
            .with_text("bifurcation", points.iter().map(|point| point.kind.to_string()))
            .with_numbers("re", points.iter().map(|point| point.multiplier.re))
            .with_numbers("im", points.iter().map(|point| point.multiplier.im));
        with_parameters(table, self.ranges)
    }
}

impl CurveStudy {
    fn follow(&self, survey: &mut Survey<CriticalOrbit>) -> Result<(), Error> {
        let (ranges, stepping) = (self.ranges.clone()?, self.stepping.checked()?);
        let critical = self.critical()?;
        let Some(found_along) = ranges.iter().position(|range| range.name == self.varied) else {
            return Err(Error::cannot(
                TASK,
                "neither axis is the parameter of the continuation that found it",
            ));
        };
        let OrbitPoint { cycle, lineage, .. } = &self.point;
        ranges.iter().try_for_each(|range| check_regime(cycle, range))?;
        let path = Path::both_ways(|sign| {
            let parents = lineage.parents.clone();
            let mut family =
                OrbitFamily::through(cycle, &ranges, stepping.steps.tolerance, parents)?;
            family.critical = Some(critical);
            if !cycle.description().kinked {
                family.watch.vanished *= CAUTION;
            }
            // The bifurcation is simple along the one parameter, so its curve is a graph over the other.
            let x = family.outline(family.first());
            let direction =
                Vector::from_fn(x.len(), |i, _| sign * f64::from(i == x.len() - 1 - found_along));
            let trace =
                family.trace(&Start { x, direction }, &family.settings(&stepping, 1.0)?, &stepping);
            let Trace { mut nodes, events, mut end } = trace;
            if let Some(resonance) = events.first() {
                nodes.truncate(resonance.index + 1);
                end = Ok(End::Resonance);
            }
            let mut points = points(&family, &nodes, critical)?;
            if critical.kind == Kind::Fold && matches!(end, Ok(End::Equilibrium)) {
                points.push(bautin(&family, &nodes)?);
            }
            Ok(survey.path(points, End::Range, end))
        })?;
        survey.paths.push(path);
        Ok(())
    }

    fn critical(&self) -> Result<Critical, Error> {
        let floquet = &self.point.cycle.floquet;
        let is_lone = |target: f64| {
            floquet.free.iter().filter(|one| (one.value() - target).norm() < 1e-6).count() <= 1
        };
        let neutral = floquet.free.iter().filter(|one| one.logarithm.re.abs() < 1e-3).count();
        let reason = match self.point.bifurcation {
            Some((Kind::Fold, _))
                if !is_lone(1.0) && self.point.cycle.collocation.held.is_some() =>
            {
                "the free cart or extension keeps another multiplier at 1"
            }
            Some((Kind::Torus, multiplier))
                if neutral >= 4
                    && floquet
                        .pairs()
                        .filter(|one| (one.value() - multiplier).norm() < 1e-3)
                        .count()
                        > 1 =>
            {
                "two pairs of multipliers meet there, as in an undamped model"
            }
            Some((kind @ (Kind::Fold | Kind::PeriodDoubling | Kind::Torus), multiplier)) => {
                return Ok(Critical { kind, multiplier });
            }
            _ => "a branch point has no curve of its own; use `floquet_map` or several branches",
        };
        Err(Error::cannot(TASK, reason))
    }
}

fn points(
    family: &OrbitFamily,
    nodes: &[Node],
    mut critical: Critical,
) -> Result<Vec<CriticalOrbit>, Error> {
    let point = |node: &Node| {
        let (cycle, last) = (Arc::new(family.cycle(node)?), node.x.len() - 1);
        critical.follow(&cycle.floquet);
        let multiplier = critical.multiplier_of(&cycle.floquet);
        Ok(CriticalOrbit {
            kind: critical.kind,
            place: [node.x[last - 1], node.x[last]],
            multiplier,
            cycle,
        })
    };
    nodes.iter().map(point).collect()
}

/// The limit of the last folds as their amplitude ε goes to 0, by Lagrange's formula. Smooth forces
/// make everything a series in ε², and a kink one in ε.
fn bautin(family: &OrbitFamily, nodes: &[Node]) -> Result<CriticalOrbit, Error> {
    let last = &nodes[nodes.len().saturating_sub(4)..];
    let cycle = family.cycle(&last[last.len() - 1])?;
    let power = if cycle.description().kinked { 1 } else { 2 };
    let size = |node: &Node| family.departure(&Parent::Equilibrium, &node.x).norm().powi(power);
    let (d, mut limit) = (cycle.collocation.dimension(), cycle.profile.clone());
    let mut sums = Vector::zeros(d + family.first().unknowns.len());
    for (k, node) in last.iter().enumerate() {
        let others = last.iter().enumerate().filter(|&(j, _)| j != k);
        let weight: f64 =
            others.map(|(_, other)| size(other) / (size(other) - size(node))).product();
        let profile = &family.record(node).profile;
        sums += Vector::from([profile.mean(), profile.unknowns.clone()].concat()) * weight;
    }
    limit
        .states
        .iter_mut()
        .zip(sums.as_slice()[..d].iter().cycle())
        .for_each(|(x, mean)| *x = *mean);
    limit.unknowns = sums.as_slice()[d..].into();
    let mut collocation =
        Collocation { resolution: cycle.collocation.resolution, ..family.collocation.clone() };
    let floquet = collocation.multipliers_at_rest(&limit)?;
    let place = [sums[sums.len() - 2], sums[sums.len() - 1]];
    let cycle = Arc::new(Cycle::new(collocation, limit, floquet)?);
    Ok(CriticalOrbit { kind: Kind::Bautin, place, multiplier: Complex::ONE, cycle })
}
