//! A model in discrete time, with its exact derivatives: what a Kalman filter or a planner calls.

use core::fmt;

use super::Equations;
use super::tangents::{self, Directions, Passes, first_directions, store, units};
use crate::scalar::{Isa, Job, Single, converted, dispatch};
use crate::{Array, Dual, Error, Real, Scalar, State};

/// A copy of a model's parameters, of which `K` are inputs. Made by [`Model::plant`](super::Model::plant).
///
/// A step is one of the classical Runge–Kutta method, with the inputs held. It is not cut at
/// switches, `friction` slides, and `stops` do nothing. No call allocates or checks anything: where
/// the model has no answer, results are not finite or not meaningful.
///
/// ```
/// use pendulum_runtime::prelude::*;
///
/// pendulum! { gravity: 0; params: { u: 0 }; root: l1 { length: 1, mass: 2, torque: u } }
///
/// let plant = Pendulum::default().plant(["u"])?;
/// let step = plant.step_jacobians(0.0, &State::default(), [3.0], 0.1);
/// // The angle is u t² / 4.
/// assert!((step.next().q[0] - 0.0075).abs() < 1e-15);
/// assert!((step.by_input(0, 0) - 0.0025).abs() < 1e-15);
/// assert!((step.by_state(0, 1) - 0.1).abs() < 1e-15);
/// # Ok::<(), pendulum_runtime::Error>(())
/// ```
pub struct Plant<E: Equations<N>, const N: usize, const K: usize> {
    parameters: E::Parameters<E::Real>,
    /// The index of each input among the parameters.
    inputs: [usize; K],
}

/// The state after a step, and its derivatives. Made by [`Plant::step_jacobians`].
///
/// The entries of a state are counted through the `N` coordinates and then their rates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepJacobians<R, const N: usize, const K: usize> {
    next: State<R, N>,
    by_state: [State<[R; N], N>; 2],
    by_inputs: State<[R; K], N>,
}

impl<R: Real, const N: usize, const K: usize> StepJacobians<R, N, K> {
    /// The state after the step.
    pub fn next(&self) -> State<R, N> {
        self.next
    }

    /// The matrix `A`: the derivative of entry `i` of the next state by entry `j` of the state.
    ///
    /// # Panics
    ///
    /// If `i` or `j` is `2 N` or more.
    pub fn by_state(&self, i: usize, j: usize) -> R {
        row(&self.by_state[j / N], i)[j % N]
    }

    /// The matrix `B`: the derivative of entry `i` of the next state by input `k`.
    ///
    /// # Panics
    ///
    /// If `i` is `2 N` or more, or `k` is `K` or more.
    pub fn by_input(&self, i: usize, k: usize) -> R {
        row(&self.by_inputs, i)[k]
    }
}

fn row<Row, const N: usize>(rows: &State<Row, N>, i: usize) -> &Row {
    if i < N { &rows.q[i] } else { &rows.v[i - N] }
}

impl<R: Real, E: Equations<N, Real = R>, const N: usize, const K: usize> Plant<E, N, K> {
    pub(super) fn new(parameters: E::Parameters<R>, names: [&str; K]) -> Result<Self, Error> {
        let mut inputs = [0; K];
        for (k, name) in names.into_iter().enumerate() {
            inputs[k] = E::DESCRIPTION.parameter_index(name)?;
            if inputs[..k].contains(&inputs[k]) {
                let error = Error::cannot("take these inputs", "one is named twice");
                let name = E::DESCRIPTION.parameters[inputs[k]];
                return Err(error.shown_by("the second index of", Some(name), k as f64));
            }
        }
        Ok(Self { parameters, inputs })
    }

    /// The state at `t + h`, from that at `t`.
    pub fn step(&self, t: R, state: &State<R, N>, inputs: [R; K], h: R) -> State<R, N> {
        dispatch(Step { plant: self, t, state, inputs, h })
    }

    /// The same step, with its exact derivatives by the state and by the inputs.
    ///
    /// They take 32 N² bytes of the stack in `f64`, and a few times that during the call.
    pub fn step_jacobians(
        &self,
        t: R,
        state: &State<R, N>,
        inputs: [R; K],
        h: R,
    ) -> StepJacobians<R, N, K> {
        let mut result = const {
            let (square, tall) = ([[R::ZERO; N]; N], [[R::ZERO; K]; N]);
            StepJacobians {
                next: State::at_rest([R::ZERO; N]),
                by_state: [State::new(square, square); 2],
                by_inputs: State::new(tall, tall),
            }
        };
        let step = Step { plant: self, t, state, inputs, h };
        let first = if const { tangents::exist::<E, N>() } { 2 * N } else { 0 };
        for column in first..2 * N + K {
            step.write_column(column, &mut result);
        }
        if const { tangents::exist::<E, N>() } {
            dispatch(ByState { step, result: &mut result });
        }
        result
    }
}

impl<E: Equations<N>, const N: usize, const K: usize> Clone for Plant<E, N, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: Equations<N>, const N: usize, const K: usize> Copy for Plant<E, N, K> {}

impl<E: Equations<N>, const N: usize, const K: usize> fmt::Debug for Plant<E, N, K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.inputs.map(|index| E::DESCRIPTION.parameters[index]);
        let mut fields = formatter.debug_struct("Plant");
        fields.field("model", &E::DESCRIPTION.name).field("inputs", &inputs).finish_non_exhaustive()
    }
}

struct Step<'a, E: Equations<N>, const N: usize, const K: usize> {
    plant: &'a Plant<E, N, K>,
    t: E::Real,
    state: &'a State<E::Real, N>,
    inputs: [E::Real; K],
    h: E::Real,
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
    fn write_column(&self, column: usize, result: &mut StepJacobians<R, N, K>) {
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
struct ByState<'a, E: Equations<N>, const N: usize, const K: usize> {
    step: Step<'a, E, N, K>,
    result: &'a mut StepJacobians<E::Real, N, K>,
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
