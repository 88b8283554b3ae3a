//! Periodic orbits as a curve to follow: over one parameter, or over two with a critical multiplier.
//!
//! The continuation sees of an orbit only its *outline*: its states at a few even times, `ln T` if
//! that is free, and the varied quantities. So the mesh may change at any point, unseen.

mod corrector;
mod critical;
mod ends;
mod predictor;

use core::f64::consts::PI;

pub use critical::Critical;
pub use ends::Parent;

use super::collocation::{Collocation, Phase, Profile, Resolution, checked};
use super::cycle::Cycle;
use super::floquet::Floquet;
use crate::Error;
use crate::continuation::arclength::{
    self, Corrected, Guess, Limit, Locus, Next, Node, Reading, Scale, Settings, Start, Trace,
};
use crate::continuation::{End, Range};
use crate::numerics::Vector;
use crate::settings::{Steps, require};
use ends::Watch;

/// The indices of the tests on a branch.
pub const DOUBLING: usize = 0;
pub const TORUS: usize = 1;

/// By default a branch ends at this multiple of its first period, unless it is bound for a saddle.
const LONG: f64 = 10.0;

/// The whole of a point.
#[derive(Clone)]
pub struct Record {
    pub profile: Profile,
    /// The change for a step of length 1.
    tangent: Profile,
    pub floquet: Floquet,
    resolution: Resolution,
    /// The mesh for the next orbit.
    mesh: std::sync::Arc<[f64]>,
}

#[derive(Clone)]
pub struct OrbitFamily {
    pub collocation: Collocation,
    /// What else each orbit must satisfy, if two parameters vary.
    pub critical: Option<Critical>,
    pub watch: Watch,
    /// The one that was asked for. That of the collocation gives way to rounding.
    tolerance: f64,
    records: Vec<Record>,
    /// The record that a guess beside no point is made from.
    origin: usize,
    phase: Phase,
    /// The last points that were accepted, since the phase condition changed.
    trail: Vec<predictor::Known>,
}

/// The settings that all continuations of orbits share.
#[derive(Clone, Copy)]
pub struct Stepping {
    /// The tolerance is that of the orbits.
    pub steps: Steps<f64>,
    pub max_period: Option<f64>,
}

impl Default for Stepping {
    fn default() -> Self {
        Self { steps: Steps { max_steps: Some(2000), ..Steps::new(1e-11) }, max_period: None }
    }
}

impl Stepping {
    pub fn checked(self) -> Result<Self, Error> {
        crate::settings::require_positive("the longest period", self.max_period.unwrap_or(1.0))?;
        Ok(Self { steps: checked(self.steps)?, ..self })
    }
}

impl OrbitFamily {
    /// It begins at `profile`, which has the varied quantities, and need not be solved.
    pub fn new(collocation: Collocation, profile: Profile, parents: Vec<Parent>) -> Self {
        let (tangent, floquet) = (profile.clone().times(0.0), Floquet::new(Vec::new(), 0, false));
        let (phase, resolution) = (Phase::new(profile.clone()), collocation.resolution);
        let records =
            vec![Record { mesh: profile.mesh.clone(), profile, tangent, floquet, resolution }];
        Self {
            tolerance: collocation.steps.tolerance,
            collocation,
            critical: None,
            watch: Watch::new(parents),
            records,
            origin: 0,
            phase,
            trail: Vec::new(),
        }
    }

    /// Near an orbit, with these quantities free.
    pub fn through(
        cycle: &Cycle,
        varied: &[Range],
        tolerance: f64,
        parents: Vec<Parent>,
    ) -> Result<Self, Error> {
        let (mut collocation, mut profile) = (cycle.collocation.clone(), cycle.profile.clone());
        (collocation.varied, collocation.steps.tolerance) = (varied.into(), tolerance);
        for range in varied {
            profile.unknowns.push(range.require_about(collocation.value(range)?)?);
        }
        Ok(Self::new(collocation, profile, parents))
    }

    /// Leaves the first profile along this change of it. Returns that direction in scaled outlines.
    pub fn aim(&mut self, settings: &Settings, change: Profile) -> Vector {
        let (tangent, direction) = self.normalized(settings, change);
        let first = &mut self.records[0];
        // An equilibrium has no phase, but the orbits beside it have.
        self.phase = Phase::new(first.profile.plus(1e-6, &tangent));
        (first.tangent, self.origin) = (tangent, 0);
        direction
    }

    pub fn first(&self) -> &Profile {
        &self.records[0].profile
    }

    pub fn record(&self, node: &Node) -> &Record {
        &self.records[node.reading.record]
    }

    pub fn floquet(&self, reading: &Reading) -> &Floquet {
        &self.records[reading.record].floquet
    }

    pub fn cycle(&self, node: &Node) -> Result<Cycle, Error> {
        let Record { profile, floquet, resolution, .. } = self.record(node);
        let mut collocation = Collocation { resolution: *resolution, ..self.collocation.clone() };
        collocation.steps.tolerance = profile.reachable(self.tolerance)?;
        Cycle::new(collocation, profile.clone(), floquet.clone())
    }

    /// How many entries of an outline are states.
    pub fn states(&self) -> usize {
        self.collocation.resolution.samples * self.collocation.dimension()
    }

    /// The index of each further unknown that an outline ends with.
    fn shown(&self) -> impl Iterator<Item = usize> + use<> {
        let first = self.collocation.conditions();
        let period = (!self.collocation.is_forced()).then_some(0);
        period.into_iter().chain(first..first + self.collocation.varied.len())
    }

    pub fn outline(&self, profile: &Profile) -> Vector {
        let mut outline = profile.samples(self.collocation.resolution.samples);
        outline.extend(self.shown().map(|i| profile.unknowns[i]));
        outline.into()
    }

    /// A change scaled to a step of length 1, and its outline in scaled unknowns.
    fn normalized(&self, settings: &Settings, change: Profile) -> (Profile, Vector) {
        let outline = self.outline(&change);
        let direction = outline.component_div(&settings.scales_at(&outline));
        let length = direction.norm();
        (change.times(length.recip()), direction / length)
    }

    /// `unit` is the user's measure of a step of length 1.
    pub fn settings(&self, stepping: &Stepping, unit: f64) -> Result<Settings, Error> {
        let (varied, states) = (&self.collocation.varied, self.states());
        let mut sizes = vec![PI * (self.collocation.resolution.samples as f64).sqrt(); states];
        let mut limits = Vec::new();
        if !self.collocation.is_forced() {
            let period = self.collocation.period(self.first());
            let longest = stepping.max_period.unwrap_or(LONG * period);
            require(
                longest >= period,
                "the longest period",
                longest,
                "above that of the first orbit",
            )?;
            let limit = Limit::new(states, f64::NEG_INFINITY, longest.ln());
            limits.push(Limit { end: End::LongPeriod, ..limit });
            sizes.push(2.0);
        }
        for range in varied {
            limits.push(Limit::new(sizes.len(), range.from, range.to));
            sizes.push(range.length());
        }
        let scales = sizes.into_iter().map(Scale::uniform).collect();
        let name = varied[varied.len() - 1].name;
        let settings = Settings::new(name, scales, limits).with_steps(stepping.steps, unit);
        // Newton's error is the square of its last correction.
        let tolerance = (corrector::NOISY_STEP * stepping.steps.tolerance).min(1e-4);
        let (min_step, singular_points) = (settings.first_step.min(1e-7), self.critical.is_none());
        // The error of a cubic goes with the fourth power of its length.
        let clearance = 0.1 * tolerance.powf(0.25);
        Ok(Settings { tolerance, min_step, depth: 5, singular_points, clearance, ..settings })
    }

    /// The start of a curve at a point that was found before.
    pub fn start_at(&mut self, node: Node) -> Start {
        self.origin = node.reading.record;
        self.trail.clear();
        Start { x: node.x, direction: node.tangent }
    }

    /// Follows the curve. Where it is bound for a saddle, the default longest period does not stop it.
    pub fn trace(&mut self, start: &Start, settings: &Settings, stepping: &Stepping) -> Trace {
        let mut trace = arclength::trace(self, start, settings);
        let last = trace.nodes.last().filter(|last| self.lingers(last, ends::BOUND)).cloned();
        if let (Some(last), None, Ok(End::LongPeriod)) = (last, stepping.max_period, &trace.end) {
            let mut settings = settings.clone();
            settings.limits[0].high += 2.0 * LONG.ln();
            settings.max_steps = settings.max_steps.saturating_sub(trace.nodes.len());
            let start = self.start_at(last);
            trace.append(arclength::trace(self, &start, &settings));
        }
        if trace.end.is_err()
            && trace.nodes.last().is_some_and(|last| self.is_as_good_as_homoclinic(last))
        {
            trace.end = Ok(End::Homoclinic);
        }
        trace
    }
}

impl Locus for OrbitFamily {
    fn correct(&mut self, settings: &Settings, guess: Guess<'_>) -> Result<Corrected, Error> {
        match guess.beside {
            [node] if guess.most == 0 && node.x == guess.x => {
                Ok((self.rephased(settings, node), 0))
            }
            _ => self.find(settings, &guess),
        }
    }

    fn accept(&mut self, point: &Node) -> Result<Next, Error> {
        if let Some(end) = self.end_at(point) {
            return Ok(Next::Stop(end));
        }
        let record = &self.records[point.reading.record];
        if let Some(critical) = &mut self.critical {
            critical.follow(&record.floquet);
        }
        Ok(if self.pass(point) { Next::Refresh } else { Next::Continue })
    }
}
