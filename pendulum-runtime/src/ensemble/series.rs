//! The Taylor method in SIMD lanes, as in the batch mode of `heyoka`.
//!
//! The series of a whole block would not fit in the cache, so each register takes its step alone.

use super::block::Block;
use super::task::{Batch, Task};
use crate::model::{Expansion, Kernels, Size};
use crate::ode::taylor::{AFTER_OVERFLOW, reach, sum};
use crate::ode::{Dynamics, Engine, Method, Step, Taylor, shortest_step, step_end};
use crate::scalar::{Isa, Job, Lanes, Register, dispatch_widest};
use crate::{Error, Real, Scalar};

/// Which of a coordinate's stage rows keep what rounding dropped from its value and its rate.
pub const ROUNDOFF: [usize; 2] = [0, 1];

/// All that an ensemble compiles for this method. Only one that asks for it names these.
#[allow(clippy::type_complexity, reason = "each is one function's signature")]
pub struct SeriesKernels<E: Kernels> {
    /// Tries one step for each member, and returns whether any has arrived or failed.
    pub step: fn(&E, &mut Block<E::Real>, &Control<E::Real>) -> bool,
    pub replay: fn(&Dynamics<E>, Step<'_, E::Real>, &mut [E::Real]) -> usize,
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

/// The settings of a run that ends at `to`.
#[derive(Clone, Copy)]
pub struct Control<R> {
    pub to: R,
    pub order: usize,
    pub tolerance: R,
    pub unit: R,
    pub max_step: R,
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
        let (zero, one, n) =
            (Lanes::new(isa, R::ZERO), Lanes::new(isa, R::ONE), kernels.size().get());
        let (to, length) = (zero.splat(control.to), 2 * n * (control.order + 1));
        let mut room = vec![zero; 2 * length + 4 * n + kernels.taylor_row() * control.order];
        let (terms, room) = room.split_at_mut(length);
        let (cautious, room) = room.split_at_mut(length);
        let (end, room) = room.split_at_mut(2 * n);
        let (roundoff, rows) = room.split_at_mut(2 * n);
        let (mut parameters, mut eventful) = (kernels.filled_parameters(zero), false);
        for index in 0..Register::<I>::count::<R>(block.width) {
            let at = Register { isa, index };
            for (value, row) in parameters.as_mut().iter_mut().zip(&block.parameters) {
                *value = row.get(at);
            }
            for (i, half) in (0..n).flat_map(|i| [(i, 0), (i, 1)]) {
                terms[half * n + i] = block.now[i][half].get(at);
                roundoff[half * n + i] = block.a[i][ROUNDOFF[half]].get(at);
            }
            let (t, scale) = (block.t.get(at), block.controller[0].get(at));
            expand(kernels, parameters.as_ref(), [t, scale], [terms, cautious, rows]);

            let share = reach(terms, n, t.splat(control.tolerance), t.splat(control.unit));
            let length = (scale * share).lesser(t.splat(control.max_step));
            let arrival = step_end(t, length, to);
            sum(terms, (arrival - t) / scale, end, roundoff);
            let mut total = zero;
            for &value in &*end {
                total = total + value.abs();
            }
            let is_finite = total.less(t.splat(R::INFINITY));
            let next = Lanes::select(is_finite, length, scale * t.constant_f32(AFTER_OVERFLOW));
            let verdict = Lanes::select(is_finite, one, zero);
            let verdict = Lanes::select(next.less(shortest_step(t)), -one, verdict);
            let good = zero.less(verdict);
            for (i, half) in (0..n).flat_map(|i| [(i, 0), (i, 1)]) {
                let (k, kept) = (half * n + i, &mut block.a[i][ROUNDOFF[half]]);
                block.stage[i][half].set(at, terms[k]);
                block.now[i][half].set(at, Lanes::select(good, end[k], terms[k]));
                kept.set(at, Lanes::select(good, roundoff[k], kept.get(at)));
            }
            block.previous_t.set(at, t);
            block.t.set(at, Lanes::select(good, arrival, t));
            block.h.set(at, next);
            block.controller[0].set(at, next);
            block.verdict.set(at, verdict);
            let left = Lanes::select(good, (to - arrival).abs(), verdict + one);
            eventful |= !Lanes::<R, I>::all(zero.less(left));
        }
        eventful
    }
}

/// Fills the `terms`. Each lane gets the recurrence that its own masses call for, so that no member
/// depends on another.
#[inline(always)]
fn expand<R: Real, I: Isa>(
    kernels: &impl Kernels,
    parameters: &[Lanes<R, I>],
    [t, scale]: [Lanes<R, I>; 2],
    [terms, cautious, rows]: [&mut [Lanes<R, I>]; 3],
) {
    let (zero, margin) = (t.constant_f32(0.0), &mut t.constant_f32(1.0));
    // One call in a loop compiles the recurrences once.
    for is_cautious in [false, true] {
        let target = if is_cautious { &mut *cautious } else { &mut *terms };
        kernels.expand(Expansion {
            parameters,
            t,
            scale,
            terms: target,
            rows,
            is_cautious,
            margin,
        });
        let holds = zero.less(*margin);
        if Lanes::<R, I>::all(holds) || !Lanes::<R, I>::any(holds) {
            return;
        }
        if !is_cautious {
            cautious.copy_from_slice(terms);
        }
    }
    for (term, &other) in terms.iter_mut().zip(&*cautious) {
        *term = Lanes::select(zero.less(*margin), *term, other);
    }
}
