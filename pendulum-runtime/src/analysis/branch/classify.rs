//! The bifurcation test functions along a branch of equilibria, and what their zeros mean.
//!
//! As in the manual of `BifurcationKit.jl`, a bifurcation shows as a change in the unstable
//! eigenvalues. Here their sorted real parts are the tests, so a root finder can locate the change.
//! Further tests count the unstable complex pairs, to see flutter turn into divergence.

use super::Singularity;
use crate::Error;
use crate::analysis::normal_form::Neighbourhood;
use crate::continuation::arclength::{Event, Reading, Test};
use crate::continuation::{Kind, Range};
use crate::numerics::{Complex, Vector};

/// The tests are the real parts in falling order, so that test `k` is positive where more than
/// `k` eigenvalues are unstable. Unlike a determinant, they see several cross at once, and see
/// nothing at a neutral saddle.
pub fn reading(spectrum: Vec<Complex>) -> Reading {
    let falling = |part: fn(&Complex) -> f64| {
        let mut parts: Vec<_> = spectrum.iter().map(part).collect();
        parts.sort_by(|a, b| b.total_cmp(a));
        parts
    };
    let (mut tests, n) = (falling(|value| value.re), spectrum.len() / 2);
    // Flutter turns into divergence with no change in the number of unstable eigenvalues.
    let fluttering = Unstable::of(&spectrum).pairs;
    tests.extend((0..n).map(|k| if k < fluttering { 1.0 } else { -1.0 }));
    // With little or no damping, the only warning of flutter is that two frequencies approach.
    let gap = |pair: &[f64]| {
        let gap = (pair[0] - pair[1]) / pair[0];
        if gap > 1e-7 && pair[1] > 0.0 { gap * gap } else { 0.0 }
    };
    // A mode that dies within a radian gives no such warning, and a long chain has a crowd of them.
    let frequency = |value: &Complex| if value.im > -value.re { value.im.max(0.0) } else { 0.0 };
    let guides = falling(frequency)[..n].windows(2).map(gap).collect();
    Reading { tests, guides, spectrum, ..Reading::default() }
}

/// The numbers of growing modes.
#[derive(Clone, Copy)]
struct Unstable {
    real: usize,
    pairs: usize,
}

impl Unstable {
    fn of(spectrum: &[Complex]) -> Self {
        let growing = || spectrum.iter().filter(|value| value.re > 0.0);
        let real = growing().filter(|value| value.im == 0.0).count();
        Self { real, pairs: growing().filter(|value| value.im > 0.0).count() }
    }

    fn total(self) -> usize {
        self.real + 2 * self.pairs
    }
}

pub fn more_stable_side(event: &Event) -> &Reading {
    let total = |reading: &Reading| Unstable::of(&reading.spectrum).total();
    if total(&event.before) <= total(&event.after) { &event.before } else { &event.after }
}

/// The bifurcations at an event. `scales` are those of the unknowns there.
pub fn singularities(
    around: &Neighbourhood,
    event: &Event,
    (range, scales): (Range, &Vector),
) -> Result<Vec<Singularity>, Error> {
    let [before, after] = [&event.before, &event.after].map(|side| Unstable::of(&side.spectrum));
    let (real, pairs) = (before.real.abs_diff(after.real), before.pairs.abs_diff(after.pairs));
    let fluttering = if before.pairs > after.pairs { &event.before } else { &event.after };
    let oscillating =
        || fluttering.spectrum.iter().filter(|value| value.re > 0.0 && value.im > 0.0);
    if pairs > 0 && before.total() == after.total() {
        // With damping this is no bifurcation, and only the verdict changes.
        let slowest = oscillating().min_by(|a, b| a.im.total_cmp(&b.im));
        let singularity =
            |value: &Complex| Singularity::new(Kind::Divergence, value.re.into(), pairs);
        return Ok(slowest
            .filter(|_| around.pencil.is_undamped())
            .map(singularity)
            .into_iter()
            .collect());
    }
    let mut singularities = Vec::from_iter(stationary(around, event, (range, scales), real)?);
    if let Some(&value) = oscillating().min_by(|a, b| a.re.total_cmp(&b.re)).filter(|_| pairs > 0) {
        // Merging frequencies leave the axis as mirror images.
        let mirrors = |other: &Complex| (other + value.conj()).norm() < 0.5 * value.re;
        let kind = if fluttering.spectrum.iter().any(mirrors) { Kind::Flutter } else { Kind::Hopf };
        singularities.push(Singularity::new(kind, Complex::new(0.0, value.im), pairs));
    }
    Ok(singularities)
}

/// The bifurcation with a zero eigenvalue, if any, where `real` eigenvalues change sign.
fn stationary(
    around @ Neighbourhood { statics, pencil, .. }: &Neighbourhood,
    event: &Event,
    (range, scales): (Range, &Vector),
    real: usize,
) -> Result<Option<Singularity>, Error> {
    let singularity = |kind| Singularity::new(kind, Complex::ZERO, real.max(1));
    // If the net force on a free cart changes with the angles, holding the cart hides it.
    let noise = 1e-12 * pencil.stiffness.amax();
    let pushed = statics.held.iter().any(|&(i, _)| pencil.stiffness.row(i).amax() > noise);
    Ok(if pushed {
        (real > 0).then(|| singularity(Kind::Divergence))
    } else if real > 1 {
        Some(Singularity { form: around.unclassified(0.0), ..singularity(Kind::BranchPoint) })
    } else if event.tests.contains(&Test::Branch) {
        let (is_pitchfork, form) = around.branch_point(range, scales)?;
        let kind = if is_pitchfork { Kind::Pitchfork } else { Kind::BranchPoint };
        Some(Singularity { form, ..singularity(kind) })
    } else {
        // A real eigenvalue crosses 0 at each fold and branch point, which have their own tests.
        event.tests.contains(&Test::Fold).then(|| singularity(Kind::Fold))
    })
}
