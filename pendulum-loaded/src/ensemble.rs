//! The settings of an ensemble, with its condition and its reductions as expressions.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use pendulum_runtime::__evaluate::{EnsembleSetup, Steps};
use pendulum_runtime::Interrupted;
use pendulum_runtime::ensemble::Report;
use pendulum_runtime::integrate::{Rk4, Taylor};

use crate::{Error, Expression, Method, Model};

/// The least and the greatest value of each expression that is followed.
pub type Extremes = Vec<[f64; 2]>;

/// The cause for each member that failed.
pub type Failures = BTreeMap<usize, String>;

#[derive(Default)]
pub struct Ensemble<'a> {
    pub span: [f64; 2],
    pub method: Option<Method>,
    pub steps: Steps<f64>,
    pub threads: Option<usize>,
    pub varied: Vec<(&'a str, &'a [f64])>,
    /// A member stops where this is positive.
    pub until: Option<Expression>,
    pub followed: Vec<Expression>,
}

impl Model {
    /// Moves the states in place. A member fails too if an expression is NaN on its way.
    pub fn ensemble(
        &self,
        ensemble: &Ensemble<'_>,
        states: &mut [Vec<f64>],
    ) -> Result<(Report<f64, Extremes>, Failures), Error> {
        let Ensemble { span, method, steps, threads, varied, until, followed } = ensemble;
        let indices = varied.iter().map(|(name, _)| self.description().parameter_index(name));
        let indices = &indices.collect::<Result<Vec<_>, _>>()?;
        let value = |expression: &Expression, member: usize, t: f64, y: &[f64]| {
            if indices.is_empty() {
                return expression.at(self.instance.parameters(), t, y);
            }
            let mut parameters = self.instance.copy_parameters();
            indices
                .iter()
                .zip(varied)
                .for_each(|(&index, (_, values))| parameters[index] = values[member]);
            expression.at(&parameters, t, y)
        };
        let undefined = Mutex::new(Failures::new());
        let lock = || undefined.lock().unwrap_or_else(PoisonError::into_inner);
        let checked = &|name: &str, expression: &Expression, member: usize, t: f64, y: &[f64]| {
            let value = value(expression, member, t, y);
            if value.is_nan() {
                lock().entry(member).or_insert_with(|| format!("{name} is NaN at t = {t}"));
            }
            value
        };
        let mut setup = EnsembleSetup::new(self.instance.clone());
        match *method {
            None | Some(Method::Dop853) => {}
            Some(Method::Rk4(step)) => setup.set_method(Rk4::new(step)),
            Some(Method::Taylor) => setup.set_method(Taylor),
            Some(_) => {
                return Err(Error::Argument(
                    "an ensemble's method is dop853, taylor or rk4".into(),
                ));
            }
        }
        (setup.settings, setup.threads) = (*steps, *threads);
        setup.varied.clone_from(varied);
        if let Some(until) = until {
            setup.until = Some(Box::new(move |member, t, y| {
                let value = checked("`until`", until, member, t, y);
                value > 0.0 || value.is_nan()
            }));
        }
        let follow = |extremes: &mut Extremes, member, t, y: &Vec<f64>| {
            for ([least, most], expression) in extremes.iter_mut().zip(followed) {
                let value = checked("one of the `extremes`", expression, member, t, y);
                (*least, *most) = (least.min(value), most.max(value));
            }
        };
        let initial = vec![[f64::NAN; 2]; followed.len()];
        let report = match setup.advance(
            states,
            *span,
            initial,
            (!followed.is_empty()).then_some(&follow),
        ) {
            Err(Interrupted { cause, partial, .. }) if partial.failures().is_empty() => {
                return Err(cause.into());
            }
            outcome => outcome.unwrap_or_else(|failure| *failure.partial),
        };
        let mut failures = std::mem::take(&mut *lock());
        failures.extend(report.failures().iter().map(|one| (one.member, one.cause.to_string())));
        Ok((report, failures))
    }
}
