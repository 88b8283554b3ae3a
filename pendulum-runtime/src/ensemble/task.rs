//! The work of an ensemble, as its threads are given it.

use super::scheme::{Choice, Scheme};
use super::setup::{Condition, Member};
use crate::model::{Instance, Kernels, Rows, Size};
use crate::numerics::all_finite;
use crate::ode::{DenseStep, out_of_steps};
use crate::settings::Steps;
use crate::threads::PanicFlag;
use crate::{Error, Real};

/// Shows a state to the reduction of the member with this index in its batch.
pub type Observer<'a, E> = dyn FnMut(usize, <E as Kernels>::Real, &Member<E>) + 'a;

/// What all members share.
pub struct Task<'a, E: Kernels> {
    pub model: &'a Instance<E>,
    /// The index of each parameter that differs between members, and its values.
    pub varied: Vec<(usize, &'a [E::Real])>,
    pub method: &'a Choice<E>,
    pub scheme: Scheme<E>,
    pub from: E::Real,
    pub to: E::Real,
    pub settings: Steps<E::Real>,
    pub budget: usize,
    pub until: Option<&'a Condition<'a, E>>,
    /// One batch may be most of the work, so workers look at this after every watched step.
    pub panic: PanicFlag,
}

/// Consecutive members, from the one with index `first`.
pub struct Batch<'a, E: Kernels> {
    pub first: usize,
    pub states: &'a mut [Member<E>],
    pub times: &'a mut [E::Real],
    pub stopped: &'a mut [bool],
    pub observer: Option<&'a mut Observer<'a, E>>,
}

impl<R: Real, E: Kernels<Real = R>> Task<'_, E> {
    /// The model of the member with this index among all, for work outside the lanes.
    pub fn member_model(&self, member: usize) -> Instance<E> {
        let mut parameters = self.model.copy_parameters();
        for &(index, values) in &self.varied {
            parameters.as_mut()[index] = values[member];
        }
        Instance::owning(self.model.kernels.clone(), parameters)
    }

    /// Looks at a member before its first step, and returns whether it has to take one.
    pub fn starts(&self, batch: &mut Batch<'_, E>, member: usize) -> Result<bool, Error> {
        let &Self { model, from, to, until, budget, .. } = self;
        let state = &batch.states[member];
        let [q, v] = E::Size::halves(state);
        model.description().check_finite("position", from, q)?;
        model.description().check_finite("rate", from, v)?;
        if let Some(observer) = &mut batch.observer {
            observer(member, from, state);
        }
        batch.stopped[member] = until.is_some_and(|until| until(batch.first + member, from, state));
        if batch.stopped[member] || from == to {
            return Ok(false);
        }
        if budget == 0 { Err(out_of_steps(0, from)) } else { Ok(true) }
    }

    /// Where in a step the condition came true, by bisection on the dense output.
    pub fn locate(
        &self,
        member: usize,
        step: DenseStep<'_, R>,
        until: &Condition<'_, E>,
    ) -> (R, Member<E>) {
        let (from, to) = (step.ends.from, step.ends.to);
        let mut y = Rows::<R, _, 2>::zeros(self.model.kernels.size());
        let (mut found, mut before, mut width) =
            ((to, E::Size::state(step.ends.end)), R::ZERO, R::ONE);
        while width > R::EPSILON && (width * (to - from)).abs() > R::EPSILON * to.abs() {
            width *= R::from_f32(0.5);
            let middle = (step.at_share(before + width, &mut y), E::Size::state(&y));
            // The dense output of a finite step may still overflow.
            if all_finite(&y) && until(member, middle.0, &middle.1) {
                found = middle;
            } else {
                before += width;
            }
        }
        found
    }
}
