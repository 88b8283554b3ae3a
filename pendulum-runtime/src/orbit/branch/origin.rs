//! Where a branch begins: on an orbit, at a Hopf point, at a period doubling or at a branch point.
//!
//! This is branch switching to periodic orbits. The manual of `BifurcationKit.jl` predicts the
//! first orbit from a normal form. Here the critical mode alone gives the direction.

use core::f64::consts::TAU;

use super::solution::{Lineage, OrbitPoint};
use crate::Error;
use crate::continuation::arclength::{Guess, Locus, Node, Settings, Start, diverged};
use crate::continuation::{Kind, Range};
use crate::numerics::{Complex, Eigen, null_space};
use crate::orbit::collocation::{Collocation, OrbitModel, Profile, Regime};
use crate::orbit::cycle::Cycle;
use crate::orbit::family::{OrbitFamily, Parent, Stepping};
use crate::orbit::floquet::distance;
use crate::orbit::mirror::Mirror;
use crate::orbit::solver::forced;

const TASK: &str = "follow the orbits";
/// How far from a singular point the first orbit is looked for, in turn.
const DISTANCES: [f64; 5] = [1e-3, 1e-4, 1e-5, 1e-6, 1e-2];
/// No multiplier of the first orbit should be further than this from those at the singular point.
const UNCHANGED: f64 = 0.02;

#[derive(Clone)]
pub struct Hopf {
    pub model: OrbitModel,
    pub kind: Kind,
    pub parameter: f64,
    pub state: Vec<f64>,
    pub frequency: f64,
}

/// A singular point, and the way in which a new branch leaves it.
#[derive(Clone)]
pub struct Fork {
    pub family: OrbitFamily,
    pub lineage: Lineage,
    pub mode: Profile,
    /// The logarithms of the multipliers that the new orbits have at that point.
    logarithms: Vec<Complex>,
}

impl Fork {
    /// The start lies a little way out, where the Jacobian is regular again. It is so near that no
    /// other multiplier has crossed the circle on the way, and the first steps are as short.
    pub fn start(&mut self, settings: &mut Settings) -> Result<Start, Error> {
        let family = &mut self.family;
        let (x, normal) =
            (family.outline(family.first()), &family.aim(settings, self.mode.clone()));
        let unstable = self.logarithms.iter().filter(|logarithm| logarithm.re > 1e-6).count();
        let mut best: Result<(Node, f64), Error> = Err(diverged(0, f64::NAN));
        for (k, length) in DISTANCES.into_iter().enumerate() {
            if length > DISTANCES[0] && best.is_ok() {
                break;
            }
            let guess =
                Guess { x: settings.moved(&x, &(normal * length)), normal, beside: &[], most: 20 };
            let found = family.correct(settings, guess).and_then(|(node, iterations)| {
                let reached = settings.distance(&x, &node.x);
                if reached <= 0.05 { Ok(node) } else { Err(diverged(iterations, reached)) }
            });
            let node = match found {
                Ok(node) => node,
                Err(error) => {
                    best = if k == 0 { Err(error) } else { best };
                    continue;
                }
            };
            let floquet = &family.record(&node).floquet;
            let is_near = floquet.free.iter().all(|one| {
                self.logarithms
                    .iter()
                    .any(|&was| distance(one.logarithm, was) <= UNCHANGED + one.error)
            });
            let is_alike = (unstable..=unstable + 1).contains(&floquet.unstable());
            best = Ok((node, length));
            if is_near && is_alike {
                break;
            }
        }
        let (node, length) = best?;
        let share = (length / DISTANCES[0]).min(1.0);
        settings.first_step = (settings.first_step * share).max(settings.min_step);
        Ok(family.start_at(node))
    }
}

/// What a branch through an orbit could end on.
pub fn parents(cycle: &Cycle) -> Vec<Parent> {
    let collocation = &cycle.collocation;
    match collocation.regime {
        Regime::Forced(multiple)
            if multiple % 2.0 == 0.0 && collocation.tangent.field.period().is_some() =>
        {
            let mirror = Mirror::half_period(collocation);
            let samples = cycle.profile.samples(collocation.resolution.samples);
            let image = mirror.samples(collocation, &samples, 1.0);
            let is_subharmonic = samples.iter().zip(image).any(|(a, b)| (a - b).abs() > 1e-3);
            is_subharmonic.then_some(Parent::Symmetric(mirror)).into_iter().collect()
        }
        Regime::Forced(_) => Vec::new(),
        _ if collocation.shift.amax() > 0.0 => Vec::new(),
        _ => vec![Parent::Equilibrium],
    }
}

/// Checks that the orbit's regime holds elsewhere in the range.
pub fn check_regime(cycle: &Cycle, range: &Range) -> Result<(), Error> {
    let (mut tangent, start) = (cycle.collocation.tangent.clone(), cycle.start());
    tangent.field.set(range.parameter, range.from + 0.382 * (range.to - range.from));
    let repeats = |multiple: f64| {
        let period = multiple * tangent.field.period().unwrap_or(1.0);
        // A period that is not positive is reported when the branch gets there.
        period <= 0.0 || forced(&tangent.field, start.as_slice(), period).is_ok()
    };
    let valid = tangent.field.check(0.0, start.as_slice()).is_ok();
    let free = tangent.field.free_length(start.as_slice()).is_some();
    let reason = match cycle.collocation.regime {
        Regime::Forced(multiple) if valid && !repeats(multiple) => {
            "the parameter changes the period of the forcing, so the model must state its `period`"
        }
        Regime::Conservative(_) if valid && !tangent.is_conservative(start.as_slice()) => {
            "the orbit is one of a conservative family, which this parameter destroys"
        }
        _ if valid && cycle.collocation.held.is_some() && !free => {
            "the orbit has a free cart or extension, which this parameter ties down"
        }
        _ => return Ok(()),
    };
    Err(Error::cannot(TASK, reason))
}

/// The cycles near a Hopf point are `x + ε Re(w e^{iωt})`, where `w` is the critical mode.
pub fn hopf(hopf: &Hopf, range: &Range, tolerance: f64) -> Result<Fork, Error> {
    let Hopf { mut model, kind, parameter, state, frequency } = hopf.clone();
    let tangent = &mut model.tangent;
    if kind != Kind::Hopf {
        return Err(Error::cannot(TASK, "the point is not a Hopf point"));
    }
    tangent.field.system.require_autonomous("the continuation from a Hopf point")?;
    tangent.field.system.description.require_no_contacts()?;
    tangent.field.set(range.parameter, range.require(parameter)?);
    tangent.field.check(0.0, &state)?;
    let eigen = Eigen::new(&tangent.jacobian(0.0, &state))?;
    let miss = |k: usize| (eigen.values[k] - Complex::new(0.0, frequency)).norm();
    let critical = (0..state.len()).min_by(|&a, &b| miss(a).total_cmp(&miss(b)));
    let Some(critical) = critical.filter(|&k| miss(k) <= 1e-3 * frequency) else {
        let reason = "the Hopf point was found with other values of the parameters";
        let quantity = "its frequency, which no mode has here,";
        return Err(Error::cannot(TASK, reason).shown_by(quantity, None, frequency));
    };
    let (d, period, shape) = (state.len(), TAU / frequency, eigen.right(critical));
    let mut collocation = Collocation::new(model, Regime::Autonomous, &state, period);
    (collocation.varied, collocation.steps.tolerance) = (vec![*range], tolerance);
    let (mesh, units) = (collocation.first_mesh(), &collocation.units);
    let mut profile = Profile::from_fn(mesh.clone(), d, |_, out| {
        (0..d).for_each(|i| out[i] = state[i] / units[i]);
    });
    let mut mode = Profile::from_fn(mesh, d, |time, out| {
        (0..d).for_each(|i| out[i] = (shape[i] * Complex::cis(TAU * time)).re / units[i]);
    });
    profile.unknowns = [collocation.unknowns(period), vec![parameter]].concat();
    mode.unknowns = vec![0.0; profile.unknowns.len()];
    let is_critical = |value: &Complex| (value.im.abs() - eigen.values[critical].im).abs() == 0.0;
    let logarithm =
        |value: &Complex| if is_critical(value) { Complex::ZERO } else { value * period };
    let lineage = Lineage { parents: vec![Parent::Equilibrium], ..Lineage::default() };
    let family = OrbitFamily::new(collocation, profile, lineage.parents.clone());
    Ok(Fork { family, lineage, mode, logarithms: eigen.values.iter().map(logarithm).collect() })
}

/// The logarithms of the multipliers at a bifurcation, after so many laps.
fn logarithms(cycle: &Cycle, critical: f64, laps: f64) -> Vec<Complex> {
    let critical = cycle.floquet.nearest(critical.into());
    let others = cycle.floquet.free.iter().filter(|&one| Some(one) != critical);
    others
        .map(|one| Complex::new(one.growth(), one.logarithm.im) * laps)
        .chain([Complex::ZERO])
        .collect()
}

/// The doubled orbit runs twice along the old one, displaced by a mode that changes its sign.
pub fn doubled(point: &OrbitPoint, range: &Range, tolerance: f64) -> Result<Fork, Error> {
    let family = OrbitFamily::through(&point.cycle, &[*range], tolerance, Vec::new())?;
    let (mut collocation, once) = (family.collocation.clone(), family.first());
    let mode = collocation.reversing_mode(once)?;
    let turns = collocation.shift.component_div(&collocation.units);
    let mut profile = once.twice(1.0, turns.as_slice());
    let mode = mode.twice(-1.0, (turns * 0.0).as_slice());
    collocation.shift *= 2.0;
    collocation.resolution.samples *= 2;
    collocation.resolution.longest /= 2.0;
    match &mut collocation.regime {
        Regime::Forced(multiple) => *multiple *= 2.0,
        _ => profile.unknowns[0] += core::f64::consts::LN_2,
    }
    let lineage = Lineage {
        doublings: point.lineage.doublings + 1,
        parents: vec![Parent::Symmetric(Mirror::half_period(&collocation))],
        mirrors: point.lineage.mirrors.iter().map(Mirror::doubled).collect(),
    };
    let family = OrbitFamily::new(collocation, profile, lineage.parents.clone());
    Ok(Fork { family, lineage, mode, logarithms: logarithms(&point.cycle, -1.0, 2.0) })
}

/// The halves of the branch that crosses at a branch point. If they are mirror images, there is one,
/// unless `reflects` is false.
pub fn crossing(
    point: &OrbitPoint,
    range: &Range,
    stepping: &Stepping,
    reflects: bool,
) -> Result<Vec<Fork>, Error> {
    let mut lineage = point.lineage.clone();
    let tolerance = stepping.steps.tolerance;
    let mut family =
        OrbitFamily::through(&point.cycle, &[*range], tolerance, lineage.parents.clone())?;
    let settings = family.settings(stepping, range.length())?;
    // The other branch may have been followed over another range.
    let mut normal = point.direction.component_div(&settings.scales_at(&point.direction));
    normal.normalize_mut();
    let (linearization, bordered) = family.bordered(&settings, &normal)?;
    let z = null_space(&bordered, 1).swap_remove(0);
    let (collocation, first) = (&family.collocation, family.first());
    let mode = collocation.change(first, &linearization, z.as_slice(), 0.0);
    // The half on which the largest component grows comes first.
    let outline = family.outline(&mode);
    let mode =
        mode.times(outline[outline.component_div(&settings.scales_at(&outline)).iamax()].signum());
    let [orbit, samples] =
        [first, &mode].map(|profile| profile.samples(collocation.resolution.samples));
    let is_level =
        mode.unknowns.iter().zip(collocation.scales()).all(|(x, scale)| x.abs() <= 1e-3 * scale);
    let mirror =
        Mirror::broken_by(collocation, range, &orbit, &samples).filter(|_| is_level && reflects);
    let signs: &[f64] = if mirror.is_some() { &[1.0] } else { &[1.0, -1.0] };
    lineage.parents.extend(mirror.clone().map(Parent::Symmetric));
    lineage.mirrors.extend(mirror);
    family.watch.parents.clone_from(&lineage.parents);
    family.watch.is_forked = true;
    let fork = Fork { family, lineage, mode, logarithms: logarithms(&point.cycle, 1.0, 1.0) };
    Ok(signs
        .iter()
        .map(|&sign| Fork { mode: fork.mode.clone().times(sign), ..fork.clone() })
        .collect())
}
