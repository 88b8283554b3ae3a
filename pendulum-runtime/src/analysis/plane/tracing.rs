//! Follows a bifurcation through the plane of two parameters, in `f64`.

use super::boundary::{Boundary, CROSSING, CUSP, MEETING, SIDE};
use crate::Error;
use crate::analysis::critical::{Condition, Critical, TASK};
use crate::analysis::normal_form::NormalForm;
use crate::analysis::statics::Statics;
use crate::continuation::arclength::{Limit, Scale, Settings, Start, Test, Trace, trace};
use crate::continuation::{End, Kind, Path, Range, Survey};
use crate::model::{By, Kernel, System, Third};
use crate::numerics::{Complex, Matrix, Vector, null_space};
use crate::settings::Steps;

pub struct CurveStudy {
    pub system: System,
    pub kernel: Kernel<Third>,
    pub ranges: Result<[Range; 2], Error>,
    /// The bifurcation, with the value of the parameter `varied` in both places.
    pub seed: CriticalPoint,
    pub varied: &'static str,
    pub multiplicity: usize,
    pub steps: Steps<f64>,
}

/// A [`CurvePoint`](super::CurvePoint) in `f64`.
#[derive(Clone, Debug)]
pub struct CriticalPoint {
    pub kind: Kind,
    pub place: [f64; 2],
    pub q: Vec<f64>,
    pub squared_frequency: f64,
    pub form: NormalForm,
}

impl CriticalPoint {
    pub fn frequency(&self) -> f64 {
        self.squared_frequency.max(0.0).sqrt()
    }

    pub fn is_special(&self) -> bool {
        use Kind::{BranchPoint, Divergence, Flutter, Fold, Hopf, Pitchfork};
        !matches!(self.kind, Fold | Pitchfork | BranchPoint | Hopf | Flutter | Divergence)
    }
}

impl CurveStudy {
    pub fn run(self) -> Survey<CriticalPoint> {
        Survey::run(self.system.description, Ok(Range::UNKNOWN), |survey| self.follow(survey))
    }

    fn follow(mut self, survey: &mut Survey<CriticalPoint>) -> Result<(), Error> {
        let mut critical = self.critical(self.ranges.clone()?)?;
        let (x, settings) = self.unknowns(&critical)?;
        let scaled =
            critical.evaluate(&x)?.jacobian * Matrix::from_diagonal(&settings.scales_at(&x));
        let direction = null_space(&scaled, 1).remove(0);
        if self.is_branch_point() && critical.fixed.is_none() {
            require_broken_symmetry(&critical, &scaled)?;
        }
        let direction = &direction * direction[x.len() - 1].signum();
        let (borders, branching) = (critical.borders.clone(), self.branching(&critical, &settings));
        let mut boundary = Boundary { critical, branching };
        let path = Path::both_ways(|sign| {
            boundary.critical.borders.clone_from(&borders);
            let start = Start { x: x.clone(), direction: &direction * sign };
            let trace = trace(&mut boundary, &start, &settings);
            let points = self.points(&mut boundary, &trace)?;
            Ok(survey.path(points, End::Range, outcome(trace, &settings)))
        })?;
        survey.paths.push(path);
        Ok(())
    }

    fn is_branch_point(&self) -> bool {
        matches!(self.seed.kind, Kind::Pitchfork | Kind::BranchPoint)
    }

    /// Puts the seed into the plane, and chooses the equations.
    fn critical(&mut self, ranges: [Range; 2]) -> Result<Critical, Error> {
        let refusal = |reason| Err(Error::cannot(TASK, reason));
        if ranges.iter().all(|range| range.name != self.varied) {
            return refusal("neither axis is the parameter of the continuation that found it");
        }
        if self.multiplicity > 1 {
            let refusal = Error::cannot(TASK, "several modes are critical at once");
            return Err(refusal.shown_by("their number", None, self.multiplicity as f64));
        }
        for (range, value) in ranges.iter().zip(&mut self.seed.place) {
            if let Some(index) = range.parameter.filter(|_| range.name != self.varied) {
                *value = self.system.parameters[index];
            }
            range.set(&mut self.system, range.require(*value)?);
        }
        let condition = match self.seed.kind {
            Kind::Hopf => Condition::Hopf,
            Kind::Divergence if self.seed.squared_frequency == 0.0 => {
                return refusal("the runaway of a free cart or extension has no such curve");
            }
            Kind::Flutter | Kind::Divergence => Condition::Merging,
            _ => Condition::Singular,
        };
        let statics = Statics::new(self.system.clone(), &self.seed.q, &ranges)?;
        let (q, mut probe) = (statics.units.measured(&self.seed.q), statics.clone());
        let balanced = |seed: usize| {
            Range::scatter(&ranges, &mut probe.system, seed);
            let instant = probe.at_rest(&q);
            instant.forces(None).0.norm() <= 1e-12 * instant.block(By::Position).norm()
        };
        let is_fixed = (0..3).all(balanced);
        // The second mode gives a rate where the critical frequency happens to be near 0.
        let second = statics.pencil(&q)?.eigenvalues()?.get(2).map_or(0.0, Complex::norm_sqr);
        let rate = self.seed.squared_frequency.abs().max(second).sqrt();
        let mut critical = Critical::new(statics, self.kernel.clone(), &ranges, condition, rate);
        critical.fixed = is_fixed.then_some(q);
        Ok(critical)
    }

    /// The unknowns at the seed, and their scales and limits.
    fn unknowns(&self, critical: &Critical) -> Result<(Vector, Settings), Error> {
        let Critical { statics, ranges, rate, .. } = critical;
        let settings = Settings::new(ranges[1].name, Vec::new(), Vec::new());
        let mut settings = Settings { singular_points: false, ..settings }
            .with_steps(self.steps.for_newton()?, 1.0);
        let (mut x, q) = (Vec::new(), statics.units.measured(&self.seed.q));
        if critical.fixed.is_none() {
            x.clone_from(&q);
            settings.scales = statics.coordinate_scales(&q, ranges);
            settings.angles = statics.angles();
        }
        if critical.condition != Condition::Singular {
            if critical.condition == Condition::Hopf {
                settings.limits.push(Limit::new(x.len(), 0.0, f64::INFINITY));
            }
            settings.scales.push(Scale::growing(4.0 * rate * rate, 4.0, 0.0));
            x.push(self.seed.squared_frequency);
        }
        for (range, value) in ranges.iter().zip(self.seed.place) {
            settings.limits.push(Limit::new(x.len(), range.from, range.to));
            settings.scales.push(statics.parameter_scale(&q, range, settings.max_step));
            x.push(value);
        }
        Ok((Vector::from_vec(x), settings))
    }

    /// See [`Boundary::branching`].
    fn branching(&self, critical: &Critical, settings: &Settings) -> Option<(Range, Vec<Scale>)> {
        let q = critical.fixed.as_ref().filter(|_| self.is_branch_point())?;
        let axis = critical.ranges.iter().position(|range| range.name == self.varied)?;
        let mut scales = critical.statics.coordinate_scales(q, &critical.ranges);
        scales.push(settings.scales[axis]);
        Some((critical.ranges[axis], scales))
    }

    fn point(&self, boundary: &mut Boundary, x: &Vector) -> Result<CriticalPoint, Error> {
        let (q, squared_frequency) = boundary.critical.place(x);
        let Critical { statics, condition, fixed, .. } = &boundary.critical;
        let kind = match condition {
            Condition::Hopf if squared_frequency == 0.0 => Kind::FlutterMeetsDivergence,
            Condition::Hopf => Kind::Hopf,
            Condition::Merging if squared_frequency > 0.0 => Kind::Flutter,
            Condition::Merging => Kind::Divergence,
            Condition::Singular if fixed.is_some() => self.seed.kind,
            Condition::Singular => Kind::Fold,
        };
        let form = boundary.normal_form(&q, squared_frequency, &statics.pencil(&q)?)?;
        let (place, q) = ([x[x.len() - 2], x[x.len() - 1]], statics.units.physical(&q));
        Ok(CriticalPoint { kind, place, q, squared_frequency, form })
    }

    fn points(&self, boundary: &mut Boundary, trace: &Trace) -> Result<Vec<CriticalPoint>, Error> {
        let points = trace.nodes.iter().map(|node| self.point(boundary, &node.x));
        let mut points = points.collect::<Result<Vec<_>, _>>()?;
        let fastest = points.iter().map(|point| point.squared_frequency).fold(0.0, f64::max);
        for event in trace.events.iter().rev() {
            let has = |test: usize| event.tests.contains(&Test::Own(test));
            let has_turned = changes_side(&points, event.index);
            let point = &mut points[event.index];
            // At frequency 0 the stiffness is singular too, but that is the meeting.
            let is_oscillating = point.squared_frequency > 1e-5 * fastest;
            point.kind = match point.kind {
                _ if has(CUSP) => Kind::Cusp,
                _ if has(MEETING) => Kind::FlutterMeetsDivergence,
                _ if has(CROSSING) && is_oscillating => Kind::FlutterCrossesDivergence,
                Kind::Hopf if has(SIDE) && has_turned && is_oscillating => Kind::Bautin,
                Kind::Pitchfork if has(SIDE) && has_turned => Kind::DegeneratePitchfork,
                _ => {
                    points.remove(event.index);
                    continue;
                }
            };
            point.form.subcriticality = 0.0;
            if point.kind == Kind::FlutterMeetsDivergence {
                point.squared_frequency = 0.0;
            }
        }
        Ok(points)
    }
}

/// Whether the nearest points with a side differ in it, on either hand of this one.
fn changes_side(points: &[CriticalPoint], index: usize) -> bool {
    let side = |point: &CriticalPoint| point.form.criticality();
    let before = points[..index].iter().rev().find_map(side);
    before.zip(points[index + 1..].iter().find_map(side)).is_some_and(|(a, b)| a != b)
}

/// A branch point lies on a curve of folds only if a parameter pushes along the critical mode.
fn require_broken_symmetry(critical: &Critical, scaled: &Matrix) -> Result<(), Error> {
    let w = critical.null_vectors[0].normalize();
    let loads = scaled.view((0, w.len()), (w.len(), 2));
    if (w.transpose() * loads).amax() > 1e-5 * loads.amax() {
        return Ok(());
    }
    let reason =
        "the equilibrium at this branch point moves with the parameters; use `stability_map`";
    Err(Error::cannot(TASK, reason))
}

/// A failure on the very edge of a range is the end of the curve: the equations may be singular
/// there, as those of a Hopf point are where the damping is 0.
fn outcome(trace: Trace, settings: &Settings) -> Result<End, Error> {
    let Err(error) = trace.end else { return trace.end };
    let on_edge = |x: &Vector| {
        settings.limits.iter().any(|limit| {
            let distance = (x[limit.index] - limit.low).min(limit.high - x[limit.index]);
            distance <= 1e-6 * settings.scales[limit.index].at(x[limit.index])
        })
    };
    match &trace.nodes[..] {
        [_, _, .., last] if on_edge(&last.x) && !matches!(error, Error::StepBudget { .. }) => {
            Ok(End::Range)
        }
        _ => Err(error),
    }
}
