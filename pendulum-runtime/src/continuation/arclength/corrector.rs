//! Points of the curve from guesses: beside one known point, or between two.

use super::{Corrected, Guess, Locus, Node, Settings, diverged};
use crate::Error;
use crate::numerics::Vector;

/// A chord so short that it is the curve, to within its square.
pub const STRAIGHT: f64 = 1e-6;

/// A curve with its settings.
pub(super) struct Corrector<'a> {
    pub locus: &'a mut dyn Locus,
    pub settings: &'a Settings,
    /// Two points with a branch point between them, while their cubic stands in for the curve.
    pub bridge: Option<[Node; 2]>,
}

impl Corrector<'_> {
    /// See [`Guess`].
    pub fn correct(
        &mut self,
        x: Vector,
        normal: &Vector,
        beside: &[&Node],
        most: usize,
    ) -> Result<Corrected, Error> {
        self.locus.correct(self.settings, Guess { x, normal, beside, most })
    }

    /// Takes `x` as it is.
    pub fn uncorrected(
        &mut self,
        x: Vector,
        direction: &Vector,
        beside: &[&Node],
    ) -> Result<Node, Error> {
        self.correct(x, direction, beside, 0).map(|(point, _)| point)
    }

    /// The point at `share` of the way from `a` to `b`, from the cubic through their tangents.
    ///
    /// It fails if the curve is not near that cubic, as when `a` and `b` are on different curves.
    pub fn between(&mut self, a: &Node, b: &Node, share: f64) -> Result<Node, Error> {
        if let Some([first, last]) = &self.bridge {
            let span = self.settings.chord(&first.x, &last.x);
            let along = |node: &Node| {
                self.settings.chord(&first.x, &node.x).dot(&span) / span.norm_squared()
            };
            // At these speeds the cubic advances evenly along its chord.
            let speeds = [first, last].map(|end| span.norm_squared() / end.tangent.dot(&span));
            let (x, tangent) = cubic(
                self.settings,
                [first, last],
                speeds,
                along(a) * (1.0 - share) + along(b) * share,
            );
            let guess = Guess { x: x.clone(), normal: &tangent, beside: &[first, last], most: 0 };
            let (point, _) = self.locus.correct(self.settings, guess)?;
            return Ok(Node { x, tangent, ..point });
        }
        let chord = self.settings.chord(&a.x, &b.x);
        let (length, s, r) = (chord.norm(), share, 1.0 - share);
        if length <= STRAIGHT {
            let direction = (&a.tangent * r + &b.tangent * s).normalize();
            let point =
                self.uncorrected(self.settings.moved(&a.x, &(chord * s)), &direction, &[a, b])?;
            // At a branch point the Jacobian no longer tells the two tangents apart.
            let trusted = point.tangent.dot(&direction) > 1.0 - 1e-6;
            return Ok(if trusted { point } else { Node { tangent: direction, ..point } });
        }
        let (guess, direction) = cubic(self.settings, [a, b], [length; 2], share);
        let (point, iterations) = self.correct(guess.clone(), &direction, &[a, b], 8)?;
        let miss = self.settings.distance(&guess, &point.x);
        if miss > 0.1 * length || point.tangent.dot(&direction) < 0.995 {
            return Err(diverged(iterations, miss));
        }
        Ok(point)
    }

    /// Like [`between`](Self::between), but steps aside if a branch point is in the way.
    pub fn near(&mut self, a: &Node, b: &Node, share: f64) -> Result<Node, Error> {
        let inward = (0.5 - share).signum();
        self.between(a, b, share)
            .or_else(|_| self.between(a, b, share + 0.02 * inward))
            .or_else(|_| self.between(a, b, share + 0.2 * inward))
    }
}

/// The point at `share` of the way along the cubic that leaves `a` and reaches `b` at these speeds,
/// and its tangent.
fn cubic(
    settings: &Settings,
    [a, b]: [&Node; 2],
    speeds: [f64; 2],
    share: f64,
) -> (Vector, Vector) {
    let (chord, s, r) = (settings.chord(&a.x, &b.x), share, 1.0 - share);
    let (early, late) = (&a.tangent * speeds[0] - &chord, &chord - &b.tangent * speeds[1]);
    let offset = &chord * s + &early * (s * r * r) + &late * (s * s * r);
    let direction = chord + early * (r * (r - 2.0 * s)) + late * (s * (2.0 * r - s));
    (settings.moved(&a.x, &offset), direction.normalize())
}
