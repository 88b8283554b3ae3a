//! The noise that the rounding of a large time puts into forces that depend on it.
//!
//! No step is short enough to get below that noise, so the tolerance gives way to it, up to a point.

use super::{Cursor, Piecewise};
use crate::model::{Rows, Scope, Size};
use crate::numerics::largest;
use crate::{Error, Real};

/// The steps between two measurements.
const INTERVAL: usize = 4;

/// The error that the clock has lately put into one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClockNoise<R>(R);

impl<R: Real> ClockNoise<R> {
    /// The tolerance for the next step toward `limit`, if it has to give way.
    #[inline]
    pub fn tolerance<Y: Piecewise<R>>(
        &mut self,
        system: &Y,
        cursor: &mut Cursor<R, Y::Size>,
        limit: R,
    ) -> Result<Option<R>, Error> {
        let (tolerance, last) = (cursor.settings.tolerance, (cursor.t - cursor.previous_t).abs());
        let is_coarse = system.tick(cursor.t) > R::from_f32(16.0) * tolerance * last;
        // While steps reach their limits, noise is not what keeps them short.
        if is_coarse && last > R::ZERO && (limit - cursor.t).abs() > R::from_f32(1.5) * last {
            self.measure(system, cursor, last)?;
        } else if self.0 > R::ZERO {
            self.0 *= R::from_f32(0.95);
        }
        Ok(self.above(tolerance))
    }

    #[inline]
    pub fn above(self, tolerance: R) -> Option<R> {
        (self.0 > tolerance).then_some(self.0)
    }

    #[cold]
    fn measure<Y: Piecewise<R>>(
        &mut self,
        system: &Y,
        cursor: &mut Cursor<R, Y::Size>,
        step: R,
    ) -> Result<(), Error> {
        if self.0 > R::ZERO && !cursor.statistics.steps.is_multiple_of(INTERVAL) {
            return Ok(());
        }
        let [now, later] = [cursor.t, cursor.t + system.tick(cursor.t)].map(|t| {
            let mut a = Rows::<R, _, 1>::zeros(cursor.size);
            system.accelerations(t, &cursor.state, &mut a);
            a
        });
        cursor.evaluated(2);
        let (half, unit) = (cursor.size.get(), cursor.settings.unit());
        let share = |i: usize| (later[i] - now[i]) / (unit + cursor.state[half + i].abs());
        // A tick is about six roundings, which leaves room for what error estimates make of them.
        let noise = step * largest((0..system.description().size()).map(share));
        // A force that is at its peak shows no noise, so the last ones count too.
        self.0 = (R::from_f32(0.9) * self.0).max(if noise.is_finite() { noise } else { R::ZERO });
        if self.0 > cursor.settings.tolerance.sqrt() {
            let noise = core::mem::take(&mut self.0).to_f64();
            // Next to a singularity, no clock would be fine enough.
            system.check(cursor.t, &cursor.state, Scope::Neighbourhood)?;
            return Err(Error::CoarseClock { t: system.time(cursor.t).to_f64(), noise });
        }
        Ok(())
    }
}
