//! The settings of a continuation of orbits.

use std::sync::Arc;

use super::follow::{OrbitStudy, Origin};
use super::origin::Hopf;
use super::{Continuation, Diagram};
use crate::continuation::{Bifurcation, Range};
use crate::orbit::collocation::OrbitModel;
use crate::orbit::cycle::Cycle;
use crate::settings::options;
use crate::{Error, Real};

impl<R: Real, const N: usize, Output> Continuation<R, N, Output> {
    options! {
        /// Sets the error allowed anywhere along each orbit, in natural scales: 1e-11 by default.
        /// Bifurcations are bracketed to ten times that share of the range.
        tolerance(tolerance: f64) => study.tracer.stepping.steps.tolerance = tolerance;
        /// Sets the first step, by default 1/200 of the range.
        first_step(step: R) => study.tracer.stepping.steps.first_step = Some(step.to_f64());
        /// Sets the longest step: by default 1/50 of the range, or the first step if that is longer.
        max_step(step: R) => study.tracer.stepping.steps.max_step = Some(step.to_f64());
        /// Sets the most steps each way on one branch, 2000 by default.
        max_steps(steps: usize) => study.tracer.stepping.steps.max_steps = Some(steps);
        /// Ends a branch of an autonomous model at this period. By default that is ten times its
        /// first, unless it is bound for a saddle.
        max_period(period: R) => study.tracer.stepping.max_period = Some(period.to_f64());
    }
}

impl<R: Real, const N: usize> Continuation<R, N> {
    pub(in crate::orbit) fn through(cycle: Arc<Cycle>, range: Result<Range, Error>) -> Self {
        Self::of(OrbitStudy::new(cycle.description(), Origin::Orbit(cycle), range))
    }

    pub(crate) fn at_hopf(
        model: OrbitModel,
        point: &Bifurcation<R, N>,
        state: Vec<f64>,
        ends: [R; 2],
    ) -> Self {
        let (description, parameter) =
            (model.tangent.field.system.description, point.parameter.to_f64());
        let &Bifurcation { kind, frequency, varied, .. } = point;
        let hopf = Box::new(Hopf { model, kind, parameter, state, frequency });
        let range = Range::new(description, (varied, ends[0], ends[1]));
        Self::of(OrbitStudy::new(description, Origin::Hopf(hopf), range))
    }
}

impl<R: Real, const N: usize> Continuation<R, N, Diagram<R, N>> {
    options! {
        /// Sets how many times in a row the period may double, 3 by default.
        doublings(count: usize) => study.tracer.doublings = count;
        /// Sets the most steps on all branches together. By default it is 4000, or more in
        /// proportion if `max_steps` is raised or `max_step` lowered.
        total_steps(steps: usize) => study.tracer.total_steps = Some(steps);
    }
}
