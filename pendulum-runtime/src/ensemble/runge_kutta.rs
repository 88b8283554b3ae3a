//! One Runge–Kutta step of a whole block, stage by stage. Nothing here depends on the model.
//!
//! Each SIMD lane holds one member with its own time and step, which it may have to take back.

use super::block::Block;
use crate::model::Fixed;
use crate::ode::dop853::tableau::{END, NODES};
use crate::ode::dop853::{error_squares, stage_state};
use crate::ode::{Grid, StepController, shortest_step, squared_error, step_end};
use crate::scalar::{Isa, Job, Lanes, Register, Row, dispatch_widest};
use crate::{Real, Scalar};

/// A method with its settings, for a run that ends at `to`.
#[derive(Clone, Copy)]
pub enum RungeKutta<R> {
    Rk4 { to: R, grid: Grid<R> },
    Dop853 { to: R, tolerances: [R; 2], first_step: R, max_step: R },
}

/// [`kernel::accelerate`](super::kernel::accelerate), with its model.
type StageKernel<'a, R> = &'a dyn Fn(&mut Block<R>, usize, Option<R>) -> bool;

impl<R: Real> RungeKutta<R> {
    /// Sets the clock of a new member.
    pub fn open(&self, block: &mut Block<R>, lane: usize, from: R) {
        match *self {
            Self::Rk4 { grid, .. } => block.set_clock(lane, from, grid.interval(), R::ZERO),
            Self::Dop853 { first_step, .. } => block.set_clock(lane, from, first_step, first_step),
        }
    }

    /// Tries one step for each member, and returns whether any has arrived or failed.
    pub fn step(&self, block: &mut Block<R>, accelerate: StageKernel<'_, R>) -> bool {
        dispatch_widest(BlockStep { method: self, block, accelerate })
    }
}

struct BlockStep<'a, R> {
    method: &'a RungeKutta<R>,
    block: &'a mut Block<R>,
    accelerate: StageKernel<'a, R>,
}

impl<R: Real> Job for BlockStep<'_, R> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        let Self { method, block, accelerate } = self;
        block.take_turns(isa);
        match *method {
            RungeKutta::Rk4 { to, grid } => rk4(isa, block, accelerate, to, grid),
            RungeKutta::Dop853 { to, tolerances, max_step, .. } => {
                dop853(isa, block, accelerate, to, max_step);
                let eventful = control_steps(isa, block, tolerances, to);
                core::mem::swap(&mut block.now, &mut block.stage);
                undo_rejected(isa, block);
                eventful
            }
        }
    }
}

/// A loop over the registers of a block. A closure would lose the instructions in a debug build.
macro_rules! for_registers {
    ($at:ident in $isa:ident, $block:ident, $body:block) => {
        for index in 0..Register::<I>::count::<R>($block.width) {
            let $at = Register { isa: $isa, index };
            $body
        }
    };
}

#[inline(always)]
fn rk4<R: Real, I: Isa>(
    isa: I,
    block: &mut Block<R>,
    accelerate: StageKernel<'_, R>,
    to: R,
    grid: Grid<R>,
) -> bool {
    let (zero, to) = (Lanes::new(isa, R::ZERO), Lanes::new(isa, to));
    let (one, infinity) = (zero.constant_f32(1.0), zero.splat(R::INFINITY));
    let sixth = one / zero.constant_f32(6.0);
    // The stores bound this loop and the next ones, so rows are written only where they change.
    let mut all_go_on = zero.less(one);
    for_registers!(at in isa, block, {
        let (t, taken) = (block.t.get(at), block.controller[0].get(at) + one);
        let end = grid.time(taken);
        all_go_on &= zero.less((to - end).abs());
        block.controller[0].set(at, taken);
        block.t.set(at, end);
        block.previous_t.set(at, t);
    });
    let uneventful = Lanes::<R, I>::all(all_go_on);
    if !uneventful {
        for_registers!(at in isa, block, {
            let goes_on = zero.less((to - block.t.get(at)).abs());
            block.h.set(at, Lanes::select(goes_on, block.h.get(at), to - block.previous_t.get(at)));
        });
    }
    if block.timed {
        block.stage_t = block.previous_t;
    }
    rk4_stage::<R, I, 1>(isa, block, accelerate);
    rk4_stage::<R, I, 2>(isa, block, accelerate);
    rk4_stage::<R, I, 3>(isa, block, accelerate);
    accelerate(block, 3, None);
    let mut sum = zero;
    for ((now, out), a) in block.now.iter().zip(&mut block.stage).zip(&block.a) {
        for_registers!(at in isa, block, {
            let (h, v) = (block.h.get(at), now[1].get(at));
            let middle = a[1].get(at) + a[2].get(at);
            let first_three = a[0].get(at) + middle;
            let q = h.mul_add((sixth * h).mul_add(first_three, v), now[0].get(at));
            let v = (sixth * h).mul_add(first_three + middle + a[3].get(at), v);
            out[0].set(at, q);
            out[1].set(at, v);
            sum = sum + (q + v);
        });
    }
    core::mem::swap(&mut block.now, &mut block.stage);
    let failed = !Lanes::<R, I>::all(sum.abs().less(infinity));
    if failed {
        for [q, v] in &block.now {
            for_registers!(at in isa, block, {
                let finite = (q.get(at) + v.get(at)).abs().less(infinity);
                block.verdict.set(at, Lanes::select(finite, block.verdict.get(at), -one));
            });
        }
        undo_rejected(isa, block);
    }
    failed || !uneventful
}

/// Finds the slope of the stage before, and goes along it: half a step for stages 1 and 2, and a
/// whole one for stage 3.
#[inline(always)]
fn rk4_stage<R: Real, I: Isa, const STAGE: usize>(
    isa: I,
    block: &mut Block<R>,
    accelerate: StageKernel<'_, R>,
) {
    let share = R::from_f32(if STAGE == 3 { 1.0 } else { 0.5 });
    let has_advanced = accelerate(block, STAGE - 1, Some(share));
    let share = Lanes::new(isa, share);
    if !has_advanced {
        for ((now, out), a) in block.now.iter().zip(&mut block.stage).zip(&block.a) {
            for_registers!(at in isa, block, {
                let (h, v) = (block.h.get(at), now[1].get(at));
                let rate = if STAGE == 1 { v } else { out[1].get(at) };
                out[0].set(at, (share * h).mul_add(rate, now[0].get(at)));
                out[1].set(at, (share * h).mul_add(a[STAGE - 1].get(at), v));
            });
        }
    }
    if STAGE != 2 && block.timed {
        for_registers!(at in isa, block, {
            block.stage_t.set(at, share.mul_add(block.h.get(at), block.previous_t.get(at)));
        });
    }
}

#[inline(always)]
fn state_of<R: Real, I: Isa>(rows: &[Row<R>; 2], at: Register<I>) -> [Lanes<R, I>; 2] {
    [rows[0].get(at), rows[1].get(at)]
}

#[inline(always)]
fn stages_of<R: Real, I: Isa>(rows: &[Row<R>], at: Register<I>) -> [Lanes<R, I>; END] {
    let mut a = [rows[0].get(at); END];
    for j in 1..rows.len() {
        a[j] = rows[j].get(at);
    }
    a
}

/// Leaves the end of the trial in the stage rows.
#[inline(always)]
fn dop853<R: Real, I: Isa>(
    isa: I,
    block: &mut Block<R>,
    accelerate: StageKernel<'_, R>,
    to: R,
    max_step: R,
) {
    for_registers!(at in isa, block, {
        let t = block.t.get(at);
        let end = step_end(t, block.controller[0].get(at).min(t.splat(max_step)), t.splat(to));
        block.h.set(at, end - t);
        block.t.set(at, end);
        block.previous_t.set(at, t);
        block.stage_t.set(at, t);
    });
    macro_rules! each_stage {
        ($($stage:literal)*) => {$(
            accelerate(block, $stage - 1, None);
            dop853_stage::<R, I, $stage>(isa, block);
        )*};
    }
    each_stage!(1 2 3 4 5 6 7 8 9 10 11 12);
}

#[inline(always)]
fn dop853_stage<R: Real, I: Isa, const STAGE: usize>(isa: I, block: &mut Block<R>) {
    for ((now, stage), a) in block.now.iter().zip(&mut block.stage).zip(&block.a) {
        for_registers!(at in isa, block, {
            let start = state_of(now, at);
            let mut out = start;
            stage_state(Fixed::<1>, STAGE, block.h.get(at), &start, &stages_of(&a[..STAGE], at), &mut out);
            stage[0].set(at, out[0]);
            stage[1].set(at, out[1]);
        });
    }
    for_registers!(at in isa, block, {
        let h = block.h.get(at);
        block.stage_t.set(at, NODES[STAGE].like(h).mul_add(h, block.previous_t.get(at)));
    });
}

/// Gives each trial its verdict, chooses the next length, and returns whether any member is done.
#[inline(always)]
fn control_steps<R: Real, I: Isa>(isa: I, block: &mut Block<R>, tolerances: [R; 2], to: R) -> bool {
    let mut eventful = false;
    let (zero, one) = (Lanes::new(isa, R::ZERO), Lanes::new(isa, R::ONE));
    for_registers!(at in isa, block, {
        let (h, mut squares) = (block.h.get(at), [zero; 2]);
        for ((now, stage), a) in block.now.iter().zip(&block.stage).zip(&block.a) {
            let ends = [&state_of(now, at)[..], &state_of(stage, at)];
            let more = error_squares(Fixed::<1>, h, [h.splat(tolerances[0]), h.splat(tolerances[1])], ends, &stages_of(&a[..END], at));
            squares = [squares[0] + more[0], squares[1] + more[1]];
        }
        let mut controller = StepController { length: block.controller[0].get(at), ideal: block.controller[1].get(at) };
        let good = controller.accepts(h.abs(), squared_error(squares, 2 * block.now.len()));
        let shortest = shortest_step(block.previous_t.get(at));
        block.verdict.set(at, Lanes::select(good, one, Lanes::select(controller.length.less(shortest), -one, zero)));
        block.controller[0].set(at, controller.length.max(shortest));
        block.controller[1].set(at, controller.ideal);
        let left = (h.splat(to) - block.t.get(at)).abs();
        eventful |= !Lanes::<R, I>::all(zero.less(Lanes::select(good, left, controller.length - shortest)));
    });
    eventful
}

/// Returns each member whose trial was not good to where it came from.
#[inline(always)]
fn undo_rejected<R: Real, I: Isa>(isa: I, block: &mut Block<R>) {
    for_registers!(at in isa, block, {
        let good = Lanes::new(isa, R::ZERO).less(block.verdict.get(at));
        if !Lanes::<R, I>::all(good) {
            block.t.set(at, Lanes::select(good, block.t.get(at), block.previous_t.get(at)));
            let before = block.stage.as_flattened();
            for (now, before) in block.now.as_flattened_mut().iter_mut().zip(before) {
                now.set(at, Lanes::select(good, now.get(at), before.get(at)));
            }
        }
    });
}
