//! DOP853, Dormand and Prince's explicit Runge–Kutta pair, in the form for second-order equations.
//!
//! Only the stages' accelerations are kept. A stage's coordinates then do not depend on the stage
//! before it, so the processor works out their sines while that stage is still being solved.
//!
//! Source: `SciPy`'s `_ivp/rk.py`, after Hairer, Nørsett and Wanner, Solving ODEs I. Besides that
//! form, a coordinate's error is measured against its change over the step, not against its size.

pub mod tableau;

use super::{
    Context, Cursor, Engine, Method, SecondOrder, Statistics, Step, StepController, first_step,
    shortest_step, squared_error, step_end, underflow,
};
use crate::model::{Kernels, Rows, Size};
use crate::numerics::coefficient::Coefficient;
use crate::numerics::{all_finite, largest};
use crate::{Error, Real, Scalar};
use tableau::{
    DENSE, DENSE_NYSTROM, END, ERRORS, ERRORS_NYSTROM, NODES, STAGES, WEIGHTS, WEIGHTS_NYSTROM,
    powers,
};

/// Dormand and Prince's explicit adaptive method of order 8, with dense output of order 7.
///
/// The best choice for a model that is not stiff.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dop853;

impl<R: Real> Method<R> for Dop853 {
    type Engine<E: Kernels<Real = R>> = Explicit<R, E::Size>;

    fn engine<E: Kernels<Real = R>>(self, size: E::Size) -> Self::Engine<E> {
        Explicit::new(size)
    }
}

/// Up to this many coordinates, the loops over the tableau are written out.
const UNROLLED: usize = 12;

/// `Σ weights[j] · a[j]`, where `a` has rows of this size.
// A debug build gains nothing from six copies but a longer compilation.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
fn combine<T: Scalar, S: Size>(
    size: S,
    weights: &[Coefficient],
    a: &[T],
    like: T,
) -> Rows<T, S, 1> {
    // Adding to −0 is exact, so the compiler drops the first addition.
    let (mut sum, n) = (Rows::filled(size, like.constant_f32(-0.0)), size.get());
    if const { S::FIXED.is_some() } {
        accumulate(weights, a, n, &mut sum[..n], like);
    } else {
        let rest = in_registers::<T, 8>(weights, a, n, &mut sum);
        let rest = in_registers::<T, 4>(weights, a, n, rest);
        in_registers::<T, 1>(weights, a, n, rest);
    }
    sum
}

/// Does as much of the end of that sum as comes in groups of `K`, and returns the rest.
#[inline(always)]
fn in_registers<'a, T: Scalar, const K: usize>(
    weights: &[Coefficient],
    a: &[T],
    n: usize,
    end: &'a mut [T],
) -> &'a mut [T] {
    let first = n - end.len();
    let (groups, rest) = end.as_chunks_mut::<K>();
    for (k, group) in groups.iter_mut().enumerate() {
        let mut sum = *group;
        accumulate(weights, &a[first + k * K..], n, &mut sum, group[0]);
        *group = sum;
    }
    rest
}

#[inline(always)]
fn accumulate<T: Scalar>(weights: &[Coefficient], a: &[T], stride: usize, sum: &mut [T], like: T) {
    for j in 0..weights.len() {
        if !weights[j].is_zero() {
            let (weight, row) = (weights[j].like(like), &a[j * stride..][..sum.len()]);
            for i in 0..sum.len() {
                sum[i] = weight.mul_add(row[i], sum[i]);
            }
        }
    }
}

/// Writes the state of a stage, from the accelerations `a` of those before it.
#[inline(always)]
pub fn stage_state<T: Scalar>(
    size: impl Size,
    stage: usize,
    h: T,
    start: &[T],
    a: &[T],
    out: &mut [T],
) {
    let (last, n) = (stage - 1, size.get());
    let (node, newest) = (NODES[stage].like(h), h * WEIGHTS[stage][last].like(h));
    let bend = &combine(size, &WEIGHTS_NYSTROM[stage][..last], a, h)[..n];
    let older = &combine(size, &WEIGHTS[stage][..last], a, h)[..n];
    let (start, out, a) = (&start[..2 * n], &mut out[..2 * n], &a[last * n..][..n]);
    for i in 0..n {
        out[i] = h.mul_add(h.mul_add(bend[i], node * start[n + i]), start[i]);
        out[n + i] = newest.mul_add(a[i], h.mul_add(older[i], start[n + i]));
    }
}

/// The sums of squares of a step's two error estimates, as shares of what the tolerance allows.
///
/// Angles never wrap, so theirs is measured against their change and not against their size.
#[inline(always)]
pub fn error_squares<T: Scalar>(
    size: impl Size,
    h: T,
    [relative, absolute]: [T; 2],
    [start, end]: [&[T]; 2],
    a: &[T],
) -> [T; 2] {
    let n = size.get();
    let of_q: [&[T]; 2] = [
        &combine(size, &ERRORS_NYSTROM[0][..END], a, h),
        &combine(size, &ERRORS_NYSTROM[1][..END], a, h),
    ];
    let of_v: [&[T]; 2] =
        [&combine(size, &ERRORS[0][..END], a, h), &combine(size, &ERRORS[1][..END], a, h)];
    let mut squares = [h.constant_f32(0.0); 2];
    for i in 0..n {
        let q_scale = h * h / relative.mul_add((end[i] - start[i]).abs(), absolute);
        let v_scale = h / relative.mul_add(start[n + i].abs().greater(end[n + i].abs()), absolute);
        for order in 0..2 {
            let (q, v) = (q_scale * of_q[order][i], v_scale * of_v[order][i]);
            squares[order] = squares[order] + q.mul_add(q, v * v);
        }
    }
    squares
}

/// Aligned, since a number that is read back across two cache lines stalls the next stage.
#[repr(C, align(32))]
#[derive(Clone)]
pub struct Explicit<R: Real, S: Size> {
    a: Rows<R, S, STAGES>,
    /// The states of stage 11 and of the end, which share their time.
    ends: [Rows<R, S, 2>; 2],
    pub controller: StepController<R>,
    size: S,
}

impl<R: Real, S: Size> Explicit<R, S> {
    pub fn new(size: S) -> Self {
        let ends = [Rows::zeros(size), Rows::zeros(size)];
        Self { a: Rows::zeros(size), ends, controller: StepController::new(R::ZERO), size }
    }

    #[inline(never)]
    pub fn advance(
        &mut self,
        system: &dyn SecondOrder<R>,
        cursor: &mut Cursor<R, S>,
        limit: R,
    ) -> Result<(), Error> {
        let (t, n) = (cursor.t, cursor.size.get());
        if cursor.continues {
            self.a.copy_within(END * n..(END + 1) * n, 0);
        } else {
            system.accelerations(t, &cursor.state, self.a.row_mut(0));
            cursor.evaluated(1);
            if self.controller.length == R::ZERO {
                self.controller = StepController::new(initial_step(cursor, self.a.row(0)));
            }
        }
        loop {
            let length = self.controller.length.min(cursor.settings.longest());
            if length < shortest_step(t) {
                self.controller = StepController::new(R::ZERO);
                return Err(underflow(length, t));
            }
            let to = step_end(t, length, limit);
            let h = to - t;
            self.stages(system, t, h, &cursor.state);
            cursor.evaluated(END);
            let ends = [&*cursor.state, &self.ends[1]];
            let tolerances = [cursor.settings.tolerance, cursor.settings.absolute()];
            let squares = error_squares(self.size, h, tolerances, ends, &self.a);
            let mut error = squared_error(squares, 2 * n);
            // A branch, so that the next step's length does not wait for the last stage.
            if !all_finite(self.a.row(END)) {
                error = rejection();
            }
            if self.controller.accepts(h.abs(), error) {
                cursor.accept(to, &self.ends[1]);
                return Ok(());
            }
            Statistics::count(&mut cursor.statistics.rejected_steps, 1);
        }
    }

    #[inline(always)]
    fn stage(&mut self, system: &dyn SecondOrder<R>, stage: usize, t: R, h: R, start: &[R]) {
        let state = &mut *self.ends[usize::from(stage == END)];
        stage_state(self.size, stage, h, start, &self.a, state);
        system.accelerations(t + h * NODES[stage].get::<R>(), state, self.a.row_mut(stage));
    }

    #[inline(never)]
    fn any_stage(&mut self, system: &dyn SecondOrder<R>, stage: usize, t: R, h: R, start: &[R]) {
        self.stage(system, stage, t, h, start);
    }

    #[inline(never)]
    fn stages(&mut self, system: &dyn SecondOrder<R>, t: R, h: R, start: &[R]) {
        macro_rules! each_stage {
            ($($stage:literal)*) => {{ $(self.stage(system, $stage, t, h, start);)* }};
        }
        if const { matches!(S::FIXED, Some(..=UNROLLED)) } {
            each_stage!(1 2 3 4 5 6 7 8 9 10 11 12);
        } else {
            (1..=END).for_each(|stage| self.any_stage(system, stage, t, h, start));
        }
    }

    /// The square of `h` times the fastest rate of decay or oscillation in the last step.
    ///
    /// Two stages at the same time differ mostly along the fastest mode.
    pub fn squared_stiffness(&self, h: R) -> R {
        let (mut state_change, mut slope_change, n) = (R::ZERO, R::ZERO, self.a.row(0).len());
        for i in 0..n {
            let q = self.ends[1][i] - self.ends[0][i];
            let v = h * (self.ends[1][n + i] - self.ends[0][n + i]);
            let a = h * h * (self.a[END * n + i] - self.a[(END - 1) * n + i]);
            state_change += q * q + v * v;
            slope_change += v * v + a * a;
        }
        if state_change > R::ZERO { slope_change / state_change } else { R::ZERO }
    }

    #[inline(never)]
    fn sum(&self, weights: &[Coefficient]) -> Rows<R, S, 1> {
        combine(self.size, weights, &self.a, R::ZERO)
    }

    /// The dense output of the step whose stages are at hand. It costs three evaluations.
    #[inline(never)]
    fn dense(&mut self, system: &dyn SecondOrder<R>, step: Step<'_, R>, terms: &mut [R]) -> usize {
        let Step { from, to, start, end } = step;
        let (h, n) = (to - from, self.a.row(0).len());
        (END + 1..STAGES).for_each(|stage| self.any_stage(system, stage, from, h, start));
        terms[..2 * n].copy_from_slice(start);
        let [of_q, of_v] =
            [&DENSE_NYSTROM, &DENSE].map(|rows| rows.each_ref().map(|row| self.sum(row)));
        for i in 0..n {
            let high = of_q.each_ref().map(|sum| h * (h * sum[i]));
            let q = powers(end[i] - start[i], [h * start[n + i], h * end[n + i]], high);
            let slopes = [h * self.a[i], h * self.a[END * n + i]];
            let v =
                powers(end[n + i] - start[n + i], slopes, of_v.each_ref().map(|sum| h * sum[i]));
            for (power, term) in terms[2 * n..16 * n].chunks_exact_mut(2 * n).enumerate() {
                (term[i], term[n + i]) = (q[power], v[power]);
            }
        }
        8
    }
}

#[cold]
#[inline(never)]
fn rejection<R: Real>() -> R {
    R::INFINITY
}

/// The length of the first trial: the user's, or one that suits the accelerations `a`.
pub fn initial_step<R: Real, S: Size>(cursor: &Cursor<R, S>, a: &[R]) -> R {
    let rate = |(v, &a): (&R, &R)| (a / (R::ONE + v.abs())).abs().max(v.abs());
    let rates = cursor.state.row(1).iter().zip(a).map(rate);
    let length = cursor.settings.first_step.unwrap_or_else(|| first_step(largest(rates)));
    length.max(shortest_step(cursor.t))
}

impl<R: Real, Y: SecondOrder<R>> Engine<R, Y> for Explicit<R, Y::Size> {
    const TERMS: usize = 8;

    #[inline]
    fn step(&mut self, context: Context<'_, R, Y>, limit: R) -> Result<(), Error> {
        self.advance(context.system, context.cursor, limit)
    }

    fn polynomial(&mut self, context: Context<'_, R, Y>, terms: &mut [R]) -> usize {
        context.cursor.evaluated(STAGES - END - 1);
        self.dense(context.system, context.cursor.step(), terms)
    }

    fn replay(system: &Y, step: Step<'_, R>, _: R, terms: &mut [R]) -> usize {
        let mut method = Self::new(system.size());
        system.accelerations(step.from, step.start, method.a.row_mut(0));
        method.stages(system, step.from, step.to - step.from, step.start);
        method.dense(system, step, terms)
    }
}
