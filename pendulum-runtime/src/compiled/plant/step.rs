//! One step of the classical Runge–Kutta method, in floats, in dual numbers and in tangents.
//!
//! `ode/rk4.rs` cannot serve here: it steps floats alone, through a call that is not inlined, and
//! checks every stage.

use super::{Plant, StepJacobians};
use crate::compiled::tangents::{self, Directions, Passes, first_directions, store, units};
use crate::scalar::{Isa, Job, Single, converted};
use crate::{Array, Dual, Equations, Real, Scalar, State};

pub struct Step<'a, E: Equations<N>, const N: usize, const K: usize> {
    pub plant: &'a Plant<E, N, K>,
    pub t: E::Real,
    pub state: &'a State<E::Real, N>,
    pub inputs: [E::Real; K],
    pub h: E::Real,
}

/// How far into a step each stage stands, in halves, and its weight, in sixths.
const HALVES: [f32; 5] = [0.0, 1.0, 1.0, 2.0, 0.0];
const SIXTHS: [f32; 4] = [1.0, 2.0, 2.0, 1.0];

impl<R: Real, E: Equations<N, Real = R>, const N: usize, const K: usize> Step<'_, E, N, K> {
    #[inline(always)]
    fn parameters(&self) -> E::Parameters<R> {
        let mut parameters = self.plant.parameters;
        for k in 0..K {
            parameters.as_mut()[self.plant.inputs[k]] = self.inputs[k];
        }
        parameters
    }

    /// The step from `start`, with the `accelerations` at each stage's index, time and state. It
    /// is linear in those, so it serves the slopes of a step too.
    #[inline(always)]
    fn runge_kutta<T: Scalar<Real = R>>(
        &self,
        start: &State<T, N>,
        mut accelerations: impl FnMut(usize, T, &State<T, N>) -> [T; N],
    ) -> State<T, N> {
        let (like, half) = (start.q[0], self.h * R::from_f32(0.5));
        let zeros = [like.constant_f32(0.0); N];
        let (mut point, mut sum) = (*start, State::new(zeros, zeros));
        for stage in 0..4 {
            let a = accelerations(
                stage,
                like.splat(self.t + R::from_f32(HALVES[stage]) * half),
                &point,
            );
            let weight = like.constant_f32(SIXTHS[stage]);
            let reach = like.splat(R::from_f32(HALVES[stage + 1]) * half);
            for i in 0..N {
                sum.q[i] = weight.mul_add(point.v[i], sum.q[i]);
                sum.v[i] = weight.mul_add(a[i], sum.v[i]);
                point.q[i] = reach.mul_add(point.v[i], start.q[i]);
                point.v[i] = reach.mul_add(a[i], start.v[i]);
            }
        }
        let sixth = like.splat(self.h / R::from_f32(6.0));
        for i in 0..N {
            point.q[i] = sixth.mul_add(sum.q[i], start.q[i]);
            point.v[i] = sixth.mul_add(sum.v[i], start.v[i]);
        }
        point
    }

    #[inline(always)]
    fn take<T: Scalar<Real = R>>(
        &self,
        parameters: &E::Parameters<T>,
        start: &State<T, N>,
    ) -> State<T, N> {
        let constants = E::constants(parameters, start.q[0]);
        self.runge_kutta(
            start,
            #[inline(always)]
            |_, t, at| E::accelerations(&constants, t, &at.q, &at.v),
        )
    }

    /// Takes the step in dual numbers. The columns are the coordinates, the rates and the inputs.
    pub fn write_column(&self, column: usize, result: &mut StepJacobians<R, N, K>) {
        let blank = Dual::fixed(R::ZERO);
        let mut parameters: E::Parameters<_> =
            converted(self.parameters().as_ref(), blank, Dual::fixed);
        let mut start = State::new(self.state.q.map(Dual::fixed), self.state.v.map(Dual::fixed));
        let moving = match column / N {
            0 => &mut start.q[column],
            1 => &mut start.v[column - N],
            _ => &mut parameters.as_mut()[self.plant.inputs[column - 2 * N]],
        };
        moving.slope = R::ONE;
        let State { q, v } = self.take(&parameters, &start);
        result.next = State::new(q.map(|x| x.value), v.map(|x| x.value));
        for i in 0..N {
            if let Some(matrix) = result.by_state.get_mut(column / N) {
                (matrix.q[i][column % N], matrix.v[i][column % N]) = (q[i].slope, v[i].slope);
            } else {
                let (matrix, k) = (&mut result.by_inputs, column - 2 * N);
                (matrix.q[i][k], matrix.v[i][k]) = (q[i].slope, v[i].slope);
            }
        }
    }

    #[inline(always)]
    fn start<I: Isa>(&self) -> State<Single<R, I>, N> {
        State::new(*Single::view(&self.state.q), *Single::view(&self.state.v))
    }
}

#[inline(always)]
fn plain<R: Real, I: Isa, const N: usize>(state: &State<Single<R, I>, N>) -> State<R, N> {
    State::new(converted(&state.q, R::ZERO, |x| x.value), converted(&state.v, R::ZERO, |x| x.value))
}

impl<R: Real, E: Equations<N, Real = R>, const N: usize, const K: usize> Job for Step<'_, E, N, K> {
    type Output = State<R, N>;

    #[inline(always)]
    fn run<I: Isa>(self, _: I) -> State<R, N> {
        plain(&self.take(Single::view(self.parameters().as_ref()), &self.start::<I>()))
    }
}

/// The step and its derivatives by the state, from the generated tangents.
pub struct ByState<'a, E: Equations<N>, const N: usize, const K: usize> {
    pub step: Step<'a, E, N, K>,
    pub result: &'a mut StepJacobians<E::Real, N, K>,
}

impl<R: Real, E: Equations<N, Real = R>, const N: usize, const K: usize> Job
    for ByState<'_, E, N, K>
{
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (parameters, mut stages) = (self.step.parameters(), [Array::filled(R::ZERO); 4]);
        self.result.next = plain(&self.step.runge_kutta(
            &self.step.start::<I>(),
            #[inline(always)]
            |stage, t, at| {
                stages[stage] = tangents::intermediates::<E, I, N>(&parameters, t, at);
                *Single::view(stages[stage].as_ref())
            },
        ));
        tangents::run(isa, (self, &stages));
    }
}

impl<R: Real, E: Equations<N, Real = R>, const N: usize, const K: usize> Passes<R>
    for (ByState<'_, E, N, K>, &[E::Intermediates<R>; 4])
{
    #[inline(always)]
    fn run<T: Directions<Real = R>>(self, like: T) {
        let (ByState { step, result }, stages) = self;
        for of_q in first_directions::<T>(2 * N) {
            let of_v = of_q.wrapping_add(N);
            let start = State::new(units(like, of_q), units(like, of_v));
            let State { q, v } = step.runge_kutta(
                &start,
                #[inline(always)]
                |stage, t, at| {
                    let mut a = E::along_positions(&stages[stage], t, &at.q);
                    let more = E::along_rates(&stages[stage], t, &at.v);
                    for i in 0..N {
                        a[i] = a[i] + more[i];
                    }
                    a
                },
            );
            for (matrix, direction) in result.by_state.iter_mut().zip([of_q, of_v]) {
                store(&q, &mut matrix.q, direction);
                store(&v, &mut matrix.v, direction);
            }
        }
    }
}
