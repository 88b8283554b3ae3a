//! Locates bifurcations: finds and refines the zeros of the test functions within one step.
//!
//! The manual of `BifurcationKit.jl` does this by bisection. Here it is the Illinois method, and a
//! step is first subdivided wherever a parabola through three values hints at a hidden pair of
//! zeros.

use super::corrector::Corrector;
use super::{Event, Node, Settings, Test};
use crate::Error;

/// The most extra points, and the most zeros, in one step. Only noisy tests reach it.
const BUDGET: usize = 200;
/// The most rounds of coming nearer to a branch point.
const APPROACHES: usize = 6;

/// A point, with what happens there.
pub(super) struct Finding {
    pub point: Node,
    pub event: Option<Event>,
}

impl Corrector<'_> {
    /// The points after `a`, up to and with `b`. `previous` is the one before `a`.
    pub fn scan(
        &mut self,
        previous: Option<&Node>,
        a: &Node,
        b: Node,
    ) -> Result<Vec<Finding>, Error> {
        let points = self.split(previous, a, b)?;
        let mut findings = Vec::new();
        for pair in points.windows(2) {
            self.locate(&pair[0], &pair[1], &mut findings, &mut BUDGET.clone())?;
            findings.push(Finding { point: pair[1].clone(), event: None });
        }
        Ok(findings)
    }

    /// `a`, `b`, and enough points between them that no interval seems to hide a pair of zeros.
    fn split(&mut self, previous: Option<&Node>, a: &Node, b: Node) -> Result<Vec<Node>, Error> {
        let settings = self.settings;
        let length = |a: &Node, b: &Node| settings.distance(&a.x, &b.x);
        let shortest = (length(a, &b) * (0.5 - settings.depth as f64).exp2()).max(1e-7);
        let mut points = vec![a.clone(), b];
        let mut i = 0;
        while i + 1 < points.len() && points.len() < BUDGET {
            let (a, b) = (&points[i], &points[i + 1]);
            let (before, after) = (points[..i].last().or(previous), points.get(i + 2));
            let doubtful = (before.is_none() && after.is_none())
                || before.is_some_and(|before| may_hide_zeros(settings, [before, a, b]))
                || after.is_some_and(|after| may_hide_zeros(settings, [after, b, a]));
            if doubtful && length(a, b) > shortest {
                let middle = self.near(a, b, 0.5)?;
                points.insert(i + 1, middle);
            } else {
                i += 1;
            }
        }
        Ok(points)
    }

    /// Adds the events between `a` and `b`, in order.
    fn locate(
        &mut self,
        a: &Node,
        b: &Node,
        findings: &mut Vec<Finding>,
        budget: &mut usize,
    ) -> Result<(), Error> {
        let Some(&test) = changed(self.settings, a, b).first().filter(|_| *budget > 0) else {
            return Ok(());
        };
        *budget -= 1;
        if test == Test::Branch && self.settings.clearance > 0.0 && self.bridge.is_none() {
            let [first, last] = self.approach(a, b);
            self.locate(a, &first, findings, budget)?;
            self.bridge = Some([first.clone(), last.clone()]);
            let outcome = self.locate(&first, &last, findings, budget);
            self.bridge = None;
            return outcome.and_then(|()| self.locate(&last, b, findings, budget));
        }
        let (before, after) = self.bracket(test, a.clone(), b.clone())?;
        self.locate(a, &before, findings, budget)?;
        let nearer = value(&before, test).abs() <= value(&after, test).abs();
        let event = Event {
            index: 0,
            tests: changed(self.settings, &before, &after),
            before: before.reading.clone(),
            after: after.reading.clone(),
        };
        let point = if nearer { before } else { after.clone() };
        findings.push(Finding { point, event: Some(event) });
        self.locate(&after, b, findings, budget)
    }

    /// Points on both sides of a branch point, about the clearance away if they can be found there.
    fn approach(&mut self, a: &Node, b: &Node) -> [Node; 2] {
        let mut ends = [a.clone(), b.clone()];
        for _ in 0..APPROACHES {
            let ([a, b], clearance) = (ends.clone(), self.settings.clearance);
            let margin = (clearance / self.settings.distance(&a.x, &b.x)).max(0.15);
            let zero = a.regularity / (a.regularity - b.regularity);
            for (side, share) in [zero - margin, zero + margin].into_iter().enumerate() {
                let point = (0.1..=0.9)
                    .contains(&share)
                    .then(|| self.between(&a, &b, share).ok())
                    .flatten();
                if let Some(point) =
                    point.filter(|point| point.regularity * ends[side].regularity > 0.0)
                {
                    ends[side] = point;
                }
            }
            if ends[0].x == a.x && ends[1].x == b.x {
                break;
            }
        }
        ends
    }

    /// Closes in on a change of sign by the Illinois method, with bisection as its safeguard.
    fn bracket(&mut self, test: Test, a: Node, b: Node) -> Result<(Node, Node), Error> {
        let mut values = [value(&a, test), value(&b, test)];
        let size = a.x.component_div(&self.settings.scales_at(&a.x)).amax();
        let mut goal = (0.01 * self.settings.tolerance).max(8.0 * f64::EPSILON * size);
        let (mut ends, mut crosses) = ([a, b], !values.contains(&0.0));
        let (mut widths, mut last_side, mut probe) = ([f64::INFINITY; 3], 2, 0.5 * goal);
        for _ in 0..BUDGET {
            if crosses && values.contains(&0.0) {
                // This end is the zero to within rounding. The edge of that blur is no better.
                goal = goal.max(10.0 * self.settings.tolerance);
                (probe, crosses) = (0.5 * goal, false);
            }
            let width = self.settings.distance(&ends[0].x, &ends[1].x);
            if width <= goal {
                break;
            }
            let secant = values[0] / (values[0] - values[1]);
            let share = if values.contains(&0.0) {
                // The test may be 0 over a stretch, so look ever farther from that end.
                let share = (probe / width).min(0.5);
                probe *= 64.0;
                if values[0] == 0.0 { share } else { 1.0 - share }
            } else if secant.is_finite() && width < 0.5 * widths[0] {
                secant.clamp(0.5 * goal / width, 1.0 - 0.5 * goal / width)
            } else {
                0.5
            };
            widths = [widths[1], widths[2], width];
            let point = self.near(&ends[0], &ends[1], share)?;
            let found = value(&point, test);
            let side = usize::from((found > 0.0) == (value(&ends[1], test) > 0.0));
            if side == last_side {
                values[1 - side] *= 0.5;
            }
            (ends[side], values[side], last_side) = (point, found, side);
        }
        Ok(ends.into())
    }
}

fn value(point: &Node, test: Test) -> f64 {
    point.tests().find(|&(other, _)| other == test).map_or(0.0, |(_, value)| value)
}

fn watched(settings: &Settings, point: &Node) -> impl Iterator<Item = (Test, f64)> {
    point.tests().skip(if settings.singular_points { 0 } else { 2 })
}

pub(super) fn changed(settings: &Settings, a: &Node, b: &Node) -> Vec<Test> {
    let pairs = watched(settings, a).zip(watched(settings, b));
    pairs.filter(|((_, a), (_, b))| (*a > 0.0) != (*b > 0.0)).map(|((test, _), _)| test).collect()
}

/// Whether a test may have more zeros between `near` and `far` than its signs there show, to
/// judge by a third point on the other side of `near`.
fn may_hide_zeros(settings: &Settings, [outer, near, far]: [&Node; 3]) -> bool {
    let lead = settings.distance(&outer.x, &near.x);
    let width = settings.distance(&near.x, &far.x);
    let values = |point| {
        let tests = watched(settings, point).map(|(_, value)| value);
        tests.chain(point.reading.guides.iter().copied())
    };
    values(outer).zip(values(near)).zip(values(far)).any(|((outer, near), far)| {
        if near == 0.0 || far == 0.0 {
            return false;
        }
        let [outer, near, far] = [outer, near, far].map(|value| value * near.signum());
        let (incoming, slope) = ((near - outer) / lead, (far - near) / width);
        // How far the parabola through the three values hangs below the middle of the chord.
        let sag = (slope - incoming) / (lead + width) * width * width / 4.0;
        if far < 0.0 {
            8.0 * sag.abs() > near - far
        } else {
            2.0 * sag > near.min(far) || near + incoming * width < 0.0
        }
    })
}

/// Numbers the events, and joins those that only rounding keeps apart.
pub(super) fn collect(settings: &Settings, findings: Vec<Finding>) -> (Vec<Node>, Vec<Event>) {
    let (mut points, mut events) = (Vec::<Node>::new(), Vec::<Event>::new());
    // Along the side branch of a pitchfork the tests vanish to second order, which blurs them.
    let reach = |event: &Event, point: &Node| {
        let blurred = event.tests.contains(&Test::Branch) && point.slope().abs() < 1e-2;
        settings.tolerance.sqrt() * if blurred { 10.0 } else { 1e-3 }
    };
    for Finding { mut point, event } in findings {
        if let Some(mut event) = event {
            while let Some(last) = events.pop_if(|last| {
                let there = &points[last.index];
                let reach = reach(last, there).max(reach(&event, &point));
                settings.distance(&there.x, &point.x) <= reach
            }) {
                let rank =
                    |event: &Event| [Test::Branch, Test::Fold].map(|t| event.tests.contains(&t));
                points.truncate(last.index + 1);
                if let Some(there) = points.pop().filter(|_| rank(&last) >= rank(&event)) {
                    point = there;
                }
                event.before = last.before;
                for test in last.tests {
                    // A test that has changed twice has not changed.
                    match event.tests.iter().position(|&other| other == test) {
                        Some(place) => drop(event.tests.remove(place)),
                        None => event.tests.push(test),
                    }
                }
            }
            events.push(Event { index: points.len(), ..event });
        }
        points.push(point);
    }
    events.retain(|event| !event.tests.is_empty());
    (points, events)
}
