//! Which of the tests' changes of sign are bifurcations, by the multipliers and their errors.
//!
//! A test may change its sign from noise alone. So a bifurcation needs an orbit on each side whose
//! multipliers are clear of the critical value by more than their errors, and on different sides of it.

use super::Kind;
use crate::continuation::arclength::{Event, Test};
use crate::numerics::Complex;
use crate::orbit::family::{DOUBLING, TORUS};
use crate::orbit::floquet::{Floquet, Multiplier};

/// The critical multiplier at a bifurcation is at least this near its value, and this well known.
const NEAR: f64 = 0.05;

/// What a multiplier crosses.
#[derive(Clone, Copy, PartialEq)]
enum Border {
    Real(f64),
    Circle,
}

impl Border {
    /// How many multipliers may be on it, and a number that tells its sides apart.
    fn side(self, floquet: &Floquet) -> (usize, usize) {
        let count = |holds: &dyn Fn(&Multiplier) -> bool| {
            floquet.free.iter().filter(|one| holds(one)).count()
        };
        match self {
            Self::Real(target) => {
                let is_beyond = |one: &Multiplier| one.is_real() && one.value().re * target > 1.0;
                (
                    count(&|one| one.may_be(target)),
                    count(&|one| is_beyond(one) && !one.may_be(target)) % 2,
                )
            }
            // The pairs of an undamped model stay on the circle, which counts as within it.
            Self::Circle => {
                let is_marginal =
                    |one: &Multiplier| one.growth() > 0.0 && one.growth() < 2.0 * one.error;
                (
                    count(&|one| is_marginal(one) || one.is_neutral() && one.error > NEAR),
                    floquet.unstable(),
                )
            }
        }
    }

    /// What the event would be, if it is one of this border.
    fn candidate(
        self,
        event: &Event,
        [before, here, after]: [&Floquet; 3],
    ) -> Option<(Kind, Complex)> {
        let has = |test: Test| event.tests.contains(&test);
        let (kind, one) = match self {
            Self::Real(target) => {
                let kind = match target > 0.0 {
                    true if has(Test::Branch) => Kind::BranchPoint,
                    true if has(Test::Fold) => Kind::Fold,
                    false if has(Test::Own(DOUBLING)) => Kind::PeriodDoubling,
                    _ => return None,
                };
                (
                    kind,
                    here.nearest(target.into())
                        .filter(|one| (one.value() - target).norm() < NEAR)?,
                )
            }
            // The torus test also jumps where a pair outside the circle meets the real axis.
            Self::Circle
                if has(Test::Own(TORUS)) && before.unstable().abs_diff(after.unstable()) >= 2 =>
            {
                let distance = |one: &Multiplier| one.logarithm.re.abs();
                let outside = if before.unstable() > after.unstable() { before } else { after };
                let pairs = outside.pairs().filter(|pair| pair.growth() > 0.0);
                let pair = pairs.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
                (Kind::Torus, here.nearest(pair.value()).filter(|one| distance(one) < NEAR)?)
            }
            Self::Circle => return None,
        };
        (one.error < NEAR).then(|| (kind, one.value()))
    }
}

/// The bifurcation at each point, with its critical multiplier. `around` gives the multipliers just
/// before and just after an event.
pub fn bifurcations<'a>(
    points: &[&'a Floquet],
    events: &[Event],
    is_closed: bool,
    around: impl Fn(&Event) -> [&'a Floquet; 2],
) -> Vec<Option<(Kind, Complex)>> {
    let mut found = vec![None; points.len()];
    for border in [Border::Circle, Border::Real(-1.0), Border::Real(1.0)] {
        let candidate = |event: &Event| {
            let [before, after] = around(event);
            Some((event.index, border.candidate(event, [before, points[event.index], after])?))
        };
        let candidates: Vec<_> = events.iter().filter_map(candidate).collect();
        let sides: Vec<_> = points.iter().map(|floquet| border.side(floquet)).collect();
        // A symmetry may keep some multipliers on the border for good.
        let fewest = sides.iter().map(|side| side.0).min();
        let is_clear =
            |&k: &usize| Some(sides[k].0) == fewest && events.iter().all(|event| event.index != k);
        let clear: Vec<_> = (0..points.len()).filter(is_clear).collect();
        let mut pairs: Vec<_> = clear.windows(2).map(|pair| (pair[0], pair[1])).collect();
        if let (true, Some(&first), Some(&last)) = (is_closed, clear.first(), clear.last()) {
            pairs.push((last, first));
        }
        for (from, to) in pairs {
            let is_between =
                |k: usize| if from < to { from < k && k < to } else { from < k || k < to };
            let mut between = candidates.iter().filter(|(k, _)| is_between(*k));
            let crossed = sides[from].1 != sides[to].1;
            // On the side branch of a pitchfork the multiplier only touches 1, as the branch turns.
            let turns = |k: usize| {
                events
                    .iter()
                    .any(|event| event.index.abs_diff(k) <= 3 && event.tests.contains(&Test::Fold))
            };
            let crossing = between
                .clone()
                .find(|(k, (kind, _))| *kind == Kind::BranchPoint && (crossed || turns(*k)));
            if let Some(&(k, bifurcation)) = crossing.or_else(|| between.next().filter(|_| crossed))
            {
                found[k] = Some(bifurcation);
            }
        }
    }
    found
}
