//! Keeps the angle of a rotor small, since a large one has no digits left for a short step.

use super::{Dynamics, Engine, Integrator, SecondOrder};
use crate::Real;
use crate::model::Kernels;
use crate::numerics::coefficient::Coefficient;

const TURN: Coefficient = Coefficient::new(core::f64::consts::TAU);

/// The whole turns that were taken out of an angle, with what rounding dropped from their sum (Kahan).
#[derive(Clone, Copy, Debug, Default)]
pub struct Turns<R> {
    angle: R,
    roundoff: R,
}

impl<R: Real> Turns<R> {
    #[inline]
    pub fn added_to(self, rest: R) -> R {
        if self.angle == R::ZERO { rest } else { self.angle + (rest + self.roundoff) }
    }

    fn add(&mut self, angle: R) {
        let (before, more) = (self.angle, angle + self.roundoff);
        self.angle = before + more;
        self.roundoff = more - (self.angle - before);
    }
}

impl<R: Real, E: Kernels<Real = R>, G: Engine<R, Dynamics<E>>> Integrator<R, Dynamics<E>, G> {
    /// Moves whole turns into `turns`, out of each large angle that they make no difference to.
    #[inline]
    pub fn take_turns(&mut self, turns: &mut [Turns<R>]) {
        let large = R::from_f32(if size_of::<R>() == 4 { 8.0 } else { 1024.0 });
        for &i in self.system.description().periodic {
            let q = &mut self.cursor.state[i];
            if q.abs() > large {
                // A power of 2 times the turn is exact, and so is its difference from the angle.
                let mut whole = TURN.get::<R>() * q.sign();
                while (whole + whole).abs() <= q.abs() {
                    whole = whole + whole;
                }
                *q -= whole;
                turns[i].add(whole);
                (self.cursor.continues, self.watch.is_settled) = (false, false);
            }
        }
    }
}
