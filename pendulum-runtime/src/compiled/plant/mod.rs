//! A model in discrete time, with its exact derivatives: what a Kalman filter or a planner calls.

mod step;

use core::fmt;

use super::{Equations, tangents};
use crate::scalar::dispatch;
use crate::{Error, Real, State};
use step::{ByState, Step};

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
                return Err(Error::named_twice(E::DESCRIPTION.parameters[inputs[k]]));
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
