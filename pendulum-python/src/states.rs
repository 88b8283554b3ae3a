//! Arrays of states.

use pendulum_loaded::Model;
use pendulum_loaded::runtime::__evaluate::Scope;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use crate::convert::{Given, Numbers, Object, shaped};
use crate::error::{Error, Fallible, bad_argument};
use crate::work::long;

/// Fewer numbers than this are not worth a thread.
const FEW: usize = 20_000;

/// Times, and arrays whose first axis runs over the coordinates. One without further axes serves all.
pub struct States<'a> {
    model: &'a Model,
    times: Numbers,
    parts: Vec<Numbers>,
    /// The further axes.
    pub shape: Vec<usize>,
}

impl<'a> States<'a> {
    pub fn new(
        model: &'a Model,
        t: Numbers,
        parts: &[(&str, Option<&Given<'_>>)],
    ) -> Fallible<Self> {
        let zeros = || Ok(Numbers { shape: vec![model.size()], values: vec![0.0; model.size()] });
        let read = |&(name, given): &(&str, Option<_>)| {
            given.map_or_else(zeros, |given| Numbers::per_coordinate(model, name, given))
        };
        let numbers = parts.iter().map(read).collect::<Fallible<Vec<_>>>()?;
        let shapes = || numbers.iter().map(|part| &part.shape[1..]).chain([&t.shape[..]]);
        let shape = shapes().find(|shape| !shape.is_empty()).unwrap_or_default().to_vec();
        if shapes().any(|own| !own.is_empty() && own != shape) {
            let each = parts
                .iter()
                .zip(&numbers)
                .map(|((name, _), part)| format!("`{name}` {}", part.shown_shape()));
            let listed = each.collect::<Vec<_>>().join(", ");
            return Err(bad_argument(format!(
                "the shapes do not match: `t` has {}, {listed}",
                t.shown_shape()
            )));
        }
        Ok(Self { model, times: t, parts: numbers, shape })
    }

    /// The usual three.
    pub fn of(
        model: &'a Model,
        t: &Given<'_>,
        q: &Given<'_>,
        v: Option<Given<'_>>,
    ) -> Fallible<Self> {
        Self::new(model, Numbers::of(t)?, &[("q", Some(q)), ("v", v.as_ref())])
    }

    /// Those of runs, which have one time for all.
    pub fn starts(
        model: &'a Model,
        q: &Given<'_>,
        v: Option<Given<'_>>,
    ) -> Fallible<Vec<Vec<f64>>> {
        let states = Self::new(
            model,
            Numbers { shape: Vec::new(), values: vec![0.0] },
            &[("q", Some(q)), ("v", v.as_ref())],
        )?;
        Ok((0..states.count())
            .map(|k| states.parts.iter().flat_map(|part| states.column(part, k)).collect())
            .collect())
    }

    fn count(&self) -> usize {
        self.shape.iter().product()
    }

    fn column<'b>(&self, part: &'b Numbers, k: usize) -> impl Iterator<Item = f64> + 'b {
        let stride = part.values.len() / self.model.size();
        part.values[k % stride..].iter().step_by(stride).copied()
    }

    /// `function` is given a time and the parts one after another, and writes an array of this shape.
    pub fn map(
        &self,
        py: Python<'_>,
        shape: &[usize],
        function: impl Fn(f64, &[f64], &mut [f64]) + Sync,
    ) -> Fallible<Object> {
        let (count, size) = (self.count(), shape.iter().product::<usize>());
        let work = || {
            self.model.instance.check_parameters()?;
            let (mut results, mut y, mut own) = (Vec::new(), Vec::new(), vec![0.0; size]);
            results.try_reserve_exact(size.saturating_mul(count)).map_err(|_| {
                PyMemoryError::new_err(format!("no room for {count} results of {size} numbers"))
            })?;
            results.resize(size * count, 0.0);
            for k in 0..count {
                let t = self.times.values[k % self.times.values.len()];
                y.clear();
                self.parts.iter().for_each(|part| y.extend(self.column(part, k)));
                function(t, &y, &mut own);
                if own.iter().any(|value| !value.is_finite()) {
                    self.model.instance.check(t, &y[..2 * self.model.size()], Scope::Mass)?;
                    return Err(
                        Error::new_err(format!("the result is not finite at t = {t}")).into()
                    );
                }
                own.iter().enumerate().for_each(|(i, &value)| results[i * count + k] = value);
            }
            Ok(results)
        };
        let results =
            if count * size.max(self.model.size()) < FEW { work() } else { long(py, work) }?;
        Ok(shaped(py, &[shape, &self.shape].concat(), results)?)
    }
}
