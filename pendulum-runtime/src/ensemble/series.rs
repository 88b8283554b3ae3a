//! The Taylor method in SIMD lanes, as in the batch mode of `heyoka`.
//!
//! The series of a whole block would not fit in the cache, so each register takes its step alone.

use core::any::Any;

use super::block::Block;
use super::task::{Batch, Task};
use crate::model::{Arguments, Expansion, Kernels, Rows, Size};
use crate::ode::taylor::length::{AFTER_OVERFLOW, Truncated};
use crate::ode::{Dynamics, Engine, Method, Step, Taylor, shortest_step, step_end};
use crate::scalar::{Isa, Job, Lanes, Register, dispatch_widest};
use crate::{Error, Real, Scalar};

/// Which of a coordinate's stage rows keep what rounding dropped from its value and its rate.
const ROUNDOFF: [usize; 2] = [0, 1];

/// Tries one step for each member, and returns whether any has arrived or failed.
pub type BlockStep<E> =
    fn(&E, &mut Block<<E as Kernels>::Real>, &Control<<E as Kernels>::Real>) -> bool;

/// All that an ensemble compiles for this method. Only one that asks for it names these.
#[allow(clippy::type_complexity, reason = "each is one function's signature")]
pub struct SeriesKernels<E: Kernels> {
    pub step: BlockStep<E>,
    pub replay: fn(&Dynamics<E>, Step<'_, E::Real>, E::Real, &mut [E::Real]) -> usize,
    pub run_member: fn(&Task<'_, E>, &mut Batch<'_, E>, usize) -> Result<(), Error>,
}

impl<R: Real, E: Kernels<Real = R>> SeriesKernels<E> {
    pub const NEW: Self = Self {
        step: |kernels, block, control| dispatch_widest(SeriesStep { kernels, block, control }),
        replay: <Taylor as Method<R>>::Engine::<E>::replay,
        run_member: |task, batch, member| {
            if const { E::MAY_SWITCH || E::MAY_HAVE_LIMITS } {
                task.run_member(batch, member, Taylor)
            } else {
                unreachable!("a smooth model keeps to its lanes")
            }
        },
    };
}

/// The settings of a run from `from` to `to`.
#[derive(Clone, Copy)]
pub struct Control<R> {
    pub from: R,
    pub to: R,
    pub order: usize,
    pub tolerance: R,
    pub unit: R,
    pub first_step: R,
    pub max_step: R,
}

impl<R: Real> Control<R> {
    /// Readies a lane for a new member.
    pub fn open(&self, block: &mut Block<R>, lane: usize, from: R) {
        for rows in &mut block.a {
            ROUNDOFF.iter().for_each(|&row| rows[row].0[lane] = R::ZERO);
        }
        block.set_clock(lane, from, self.first_step, self.first_step);
    }
}

struct SeriesStep<'a, E: Kernels> {
    kernels: &'a E,
    block: &'a mut Block<E::Real>,
    control: &'a Control<E::Real>,
}

impl<R: Real, E: Kernels<Real = R>> Job for SeriesStep<'_, E> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        let Self { kernels, block, control } = self;
        block.take_turns(isa);
        let (zero, one) = (Lanes::new(isa, R::ZERO), Lanes::new(isa, R::ONE));
        let (size, n) = (kernels.size(), kernels.size().get());
        let (to, length) = (zero.splat(control.to), 2 * n * (control.order + 1));
        let [tolerance, unit] = [zero.splat(control.tolerance), zero.splat(control.unit)];
        let mut room = match block.series_room.take().map(<Box<dyn Any>>::downcast) {
            Some(Ok(room)) => room,
            _ => Box::new(vec![zero; length + kernels.taylor_row() * control.order]),
        };
        let (terms, rows) = room.split_at_mut(length);
        let mut end = Rows::<_, _, 2>::filled(size, zero);
        let mut roundoff = end.clone();
        let mut constants = kernels.filled_constants(zero);
        let (mut parameters, mut eventful) = (kernels.filled_parameters(zero), false);
        for index in 0..Register::<I>::count::<R>(block.width) {
            let at = Register { isa, index };
            at.load(&block.parameters, parameters.as_mut());
            at.load(&block.constants, constants.as_mut());
            for i in 0..n {
                [terms[i], terms[n + i]] = [block.now[i][0].get(at), block.now[i][1].get(at)];
            }
            let (t, scale) = (block.t.get(at), block.controller[0].get(at));
            kernels.expand(Expansion { parameters: parameters.as_ref(), t, scale, terms, rows });

            let series = Truncated { terms, size, scale, tolerance, unit };
            let elapsed = block.timed.then_some((t - t.splat(control.from)).abs());
            let mut length = series.longest(t.splat(control.max_step), elapsed);
            let arrival = loop {
                let arrival = step_end(t, length, to);
                for i in 0..n {
                    roundoff[i] = block.a[i][ROUNDOFF[0]].get(at);
                    roundoff[n + i] = block.a[i][ROUNDOFF[1]].get(at);
                }
                series.sum(arrival - t, &mut end, &mut roundoff);
                let meets = series.meets(
                    [t, arrival],
                    &end,
                    #[inline(always)]
                    |t, y, a| {
                        let found = kernels.accelerations(Arguments::new(constants.as_ref(), t, y));
                        a.copy_from_slice(found.as_ref());
                    },
                );
                // An idle lane has no step to halve, and one whose terms overflowed gains nothing by it.
                let tried = length.lesser((arrival - t).abs());
                let excess = zero.mul_add(magnitude(&end), tried - shortest_step(t));
                let fails = zero.less(Lanes::select(meets, zero, excess));
                if !Lanes::<R, I>::any(fails) {
                    break arrival;
                }
                length = Lanes::select(fails, tried * t.constant_f32(0.5), length);
            };
            let is_finite = magnitude(&end).less(t.splat(R::INFINITY));
            let next = Lanes::select(is_finite, length, scale * t.constant_f32(AFTER_OVERFLOW));
            let verdict = Lanes::select(is_finite, one, zero);
            let verdict = Lanes::select(next.less(shortest_step(t)), -one, verdict);
            let good = zero.less(verdict);
            for i in 0..n {
                for half in 0..2 {
                    let (k, kept) = (half * n + i, &mut block.a[i][ROUNDOFF[half]]);
                    block.stage[i][half].set(at, terms[k]);
                    block.now[i][half].set(at, Lanes::select(good, end[k], terms[k]));
                    kept.set(at, Lanes::select(good, roundoff[k], kept.get(at)));
                }
            }
            block.previous_t.set(at, t);
            block.t.set(at, Lanes::select(good, arrival, t));
            block.h.set(at, next);
            block.controller[0].set(at, next);
            block.verdict.set(at, verdict);
            let left = Lanes::select(good, (to - arrival).abs(), verdict + one);
            eventful |= !Lanes::<R, I>::all(zero.less(left));
        }
        block.series_room = Some(room);
        eventful
    }
}

/// The sum of the magnitudes, which is finite only if they all are.
#[inline(always)]
fn magnitude<T: Scalar>(state: &[T]) -> T {
    let mut total = state[0].abs();
    for &value in &state[1..] {
        total = total + value.abs();
    }
    total
}
