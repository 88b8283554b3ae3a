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
    /// The largest angle that keeps its turns.
    #[inline(always)]
    pub fn large() -> R {
        R::from_f32(if size_of::<R>() == 4 { 8.0 } else { 1024.0 })
    }

    /// The share of itself by which the rounded turn falls short of 2π.
    fn shortfall() -> R {
        let share = const {
            Coefficient::new(if size_of::<R>() == 4 {
                -2.782_753_4e-8
            } else {
                3.898_171_832_519_375_5e-17
            })
        };
        share.get()
    }

    #[inline]
    pub fn added_to(self, rest: R) -> R {
        if self.angle == R::ZERO { rest } else { self.angle + (rest + self.roundoff) }
    }

    /// Takes whole turns out of a large angle, and returns whether it was one.
    #[inline]
    pub fn take(&mut self, angle: &mut R) -> bool {
        let is_large = angle.abs() > Self::large() && angle.is_finite();
        if is_large {
            *angle = self.reduce(*angle);
        }
        is_large
    }

    #[cold]
    fn reduce(&mut self, mut angle: R) -> R {
        let mut missed = R::ZERO;
        while angle.abs() > Self::large() {
            // A power of 2 times the turn is exact, and so is its difference from the angle.
            let mut whole = TURN.get::<R>() * angle.sign();
            while (whole + whole).abs() <= angle.abs() {
                whole = whole + whole;
            }
            self.transfer(whole, &mut angle);
            missed += whole * Self::shortfall();
            if angle.abs() <= Self::large() {
                self.transfer(core::mem::take(&mut missed), &mut angle);
            }
        }
        angle
    }

    fn transfer(&mut self, part: R, from: &mut R) {
        *from -= part;
        let (before, more) = (self.angle, part + self.roundoff);
        self.angle = before + more;
        self.roundoff = more - (self.angle - before);
    }
}

impl<R: Real, E: Kernels<Real = R>, G: Engine<R, Dynamics<E>>> Integrator<R, Dynamics<E>, G> {
    /// Moves whole turns into `turns`, out of each large angle that they make no difference to.
    /// Returns whether there was one.
    #[inline]
    pub fn take_turns(&mut self, turns: &mut [Turns<R>]) -> bool {
        let mut has_taken = false;
        for &i in self.system.description().periodic {
            has_taken |= turns[i].take(&mut self.cursor.state[i]);
        }
        if has_taken {
            (self.cursor.continues, self.watch.is_settled) = (false, false);
        }
        has_taken
    }
}

/// Adds its turns to each coordinate of the state `y`.
pub fn add_turns<R: Real>(turns: &[Turns<R>], y: &mut [R]) {
    y.iter_mut().zip(turns).for_each(|(q, turns)| *q = turns.added_to(*q));
}
