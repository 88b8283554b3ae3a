//! Predictor–corrector steps along a curve, until it leaves its range, closes or fails.
//!
//! Source: pseudo-arclength continuation in the manual of `BifurcationKit.jl`, after Keller. That
//! sizes a step by the number of Newton iterations. Here the turn of the tangent sizes it, and the
//! iterations only limit its growth.

use core::f64::consts::TAU;

use super::corrector::Corrector;
use super::scan::{Finding, changed, collect};
use super::{End, Limit, Locus, Next, Node, Settings, Start, Trace, diverged};
use crate::Error;
use crate::numerics::Vector;
use crate::progress::Progress;

/// The turn of the tangent that a step aims for, in radians. Twice as much is refused.
const TURN: f64 = 0.1;
/// The length of a step around a corner.
const HOP: f64 = 1e-7;

/// Follows the curve from `start`.
pub fn trace(locus: &mut dyn Locus, start: &Start, settings: &Settings) -> Trace {
    let mut findings = Vec::new();
    let end = Corrector { locus, settings, bridge: None }.follow(start, &mut findings);
    let (nodes, events) = collect(settings, findings);
    Trace { nodes, events, end }
}

struct Advance {
    findings: Vec<Finding>,
    end: Option<End>,
    /// The factor for the next step's length.
    growth: f64,
}

impl Corrector<'_> {
    fn follow(&mut self, start: &Start, findings: &mut Vec<Finding>) -> Result<End, Error> {
        let settings = self.settings;
        let mut normal = start.direction.normalize();
        // A start on a limit stays on it, since the equations may have no meaning beyond.
        for &Limit { index: i, low, high, .. } in &settings.limits {
            if [low, high].contains(&start.x[i]) && normal[i].abs() > 1e-3 {
                normal =
                    Vector::from_fn(normal.len(), |j, _| f64::from(j == i) * normal[i].signum());
            }
        }
        let (mut here, _) = self.correct(start.x.clone(), &normal, &[], 12)?;
        if here.regularity == 0.0 {
            // On a singular point the tests have no sign, so take them from just beyond it.
            let beyond = settings.moved(&here.x, &(&here.tangent * 1e-7));
            here.regularity =
                self.uncorrected(beyond, &here.tangent, &[&here]).map_or(0.0, |p| p.regularity);
        }
        findings.push(Finding { point: here.clone(), event: None });
        let (first, mut previous) = (here.clone(), None);
        let mut length = settings.first_step.min(settings.max_step);
        let (progress, mut percent) = (Progress::new("continuation", 100), 0);
        for _ in 0..settings.max_steps {
            while f64::from(percent + 1) <= 100.0 * self.covered(&first, &here) {
                percent += 1;
                progress.advance(1);
            }
            match self.locus.accept(&here)? {
                Next::Continue => {}
                Next::Refresh => {
                    here = self.uncorrected(here.x.clone(), &here.tangent, &[&here])?;
                }
                Next::Stop(end) => return Ok(end),
            }
            let step = loop {
                match self.step(&first, previous.as_ref(), &here, length) {
                    Ok(step) => break step,
                    Err(error) if length <= settings.min_step => {
                        break self.corner(&here).ok_or(error)??;
                    }
                    Err(_) => length *= 0.4,
                }
            };
            findings.extend(step.findings);
            if let Some(end) = step.end {
                return Ok(end);
            }
            length = (length * step.growth).clamp(settings.min_step, settings.max_step);
            let mut plain = findings.iter().rev().filter(|finding| finding.event.is_none());
            here = plain.next().map_or(here, |finding| finding.point.clone());
            previous = plain.next().map(|finding| finding.point.clone());
        }
        let (steps, variable) = (settings.max_steps, settings.variable);
        Err(Error::StepBudget { steps, variable, reached: here.parameter(), option: "max_steps" })
    }

    /// The step around a corner just ahead, if there is one, as where a link meets an elastic stop.
    fn corner(&mut self, here: &Node) -> Option<Result<Advance, Error>> {
        let settings = self.settings;
        let toward = |tangent: &Vector| settings.moved(&here.x, &(tangent * HOP));
        let mut tangent =
            self.uncorrected(toward(&here.tangent), &here.tangent, &[here]).ok()?.tangent;
        if (&tangent - &here.tangent).norm() <= TURN {
            return None;
        }
        // The new tangent may face either way. One of them leads back to the side that `here` is on.
        let next = (0..2).find_map(|_| {
            let found = self.correct(toward(&tangent), &tangent, &[here], 8).ok();
            let is_beyond = |next: &Node| {
                next.tangent.dot(&tangent) > 1.0 - 1e-6
                    && settings.distance(&here.x, &next.x) < 2.0 * HOP
            };
            let next = found.map(|(next, _)| next).filter(is_beyond);
            tangent.neg_mut();
            next
        })?;
        Some(if changed(settings, here, &next).is_empty() {
            let findings = vec![Finding { point: next, event: None }];
            Ok(Advance { findings, end: None, growth: 10.0 * HOP / settings.min_step })
        } else {
            let reason = "it turns back or changes its stability at a corner, where the slope of a force jumps";
            let refusal = Error::cannot("follow the branch", reason);
            Err(refusal.shown_by("the value of", Some(settings.variable), here.parameter()))
        })
    }

    /// The share of the way from the first point to an end of the parameter's range.
    fn covered(&self, first: &Node, here: &Node) -> f64 {
        let (start, change) = (first.parameter(), here.parameter() - first.parameter());
        let range = self.settings.limits.iter().find(|limit| limit.index + 1 == here.x.len());
        let end = range.map_or(start, |range| if change > 0.0 { range.high } else { range.low });
        if end == start { 0.0 } else { change / (end - start) }
    }

    fn step(
        &mut self,
        first: &Node,
        previous: Option<&Node>,
        here: &Node,
        length: f64,
    ) -> Result<Advance, Error> {
        let settings = self.settings;
        let mut guess = settings.moved(&here.x, &(&here.tangent * length));
        let (mut normal, mut end) = (here.tangent.clone(), None);
        // The equations may have no meaning beyond a limit, so aim at the limit itself.
        for limit in &settings.limits {
            let (Some(edge), i) = (limit.passed(&guess), limit.index) else { continue };
            let share = (edge - here.x[i]) / (guess[i] - here.x[i]);
            end = Some(limit.end);
            if share * length <= 4.0 * f64::EPSILON {
                return Ok(Advance { findings: Vec::new(), end, growth: 1.0 });
            }
            guess = &here.x + (guess - &here.x) * share;
            guess[i] = edge;
            normal.fill(0.0);
            normal[i] = here.tangent[i].signum();
        }
        let beside: Vec<_> = previous.into_iter().chain([here]).collect();
        let (mut next, iterations) = self.correct(guess.clone(), &normal, &beside, 8)?;
        if next.regularity == 0.0 && end.is_some() {
            next.tangent = here.tangent.clone();
        }
        let miss = settings.distance(&guess, &next.x);
        let turn = (&next.tangent - &here.tangent).norm().max(2.0 * miss / length);
        if turn > 2.0 * TURN {
            return Err(diverged(iterations, miss));
        }
        if let Some(closing_node) = previous.and_then(|_| self.closing_node(first, here, &next)) {
            (next, end) = (closing_node, Some(End::Closed));
        }
        let findings = self.scan(previous, here, next)?;
        let outside = |x: &Vector| settings.limits.iter().any(|limit| limit.passed(x).is_some());
        if findings.iter().any(|finding| outside(&finding.point.x)) {
            return Err(diverged(iterations, miss));
        }
        let growth = (TURN / turn).min(if iterations <= 4 { 2.0 } else { 0.8 });
        Ok(Advance { findings, end, growth })
    }

    /// The first point again, if the curve passes through it between `a` and `b`.
    fn closing_node(&mut self, first: &Node, a: &Node, b: &Node) -> Option<Node> {
        let settings = self.settings;
        let mut target = first.x.clone();
        for &i in &settings.angles {
            target[i] += TAU * ((a.x[i] - target[i]) / TAU).round();
        }
        let (chord, offset) = (settings.chord(&a.x, &b.x), settings.chord(&a.x, &target));
        let share = offset.dot(&chord) / chord.norm_squared();
        let beside = (offset - &chord * share).norm() <= TURN * chord.norm();
        if !(beside && share > 0.0 && share <= 1.0 && first.tangent.dot(&a.tangent) > 0.9) {
            return None;
        }
        let near = self.between(a, b, share).ok()?;
        let gap = settings.chord(&near.x, &target);
        let guess = settings.moved(&near.x, &(&near.tangent * near.tangent.dot(&gap)));
        let (point, _) = self.correct(guess, &near.tangent, &[&near], 8).ok()?;
        let closed = settings.distance(&point.x, &target) <= 0.1 * settings.tolerance.sqrt();
        closed.then_some(point)
    }
}
