//! A model's text, its evaluated kernels, and values for its parameters.

use std::sync::Arc;

use pendulum_codegen::Language;
use pendulum_runtime::__evaluate::{Instance, Kernels};
use pendulum_runtime::__private::Description;
use pendulum_runtime::integrate::{Auto, Direction, Taylor};
use pendulum_runtime::orbit::{OrbitSweep, Poincare};

use crate::error::choose;
use crate::{Error, Evaluated, Expression, Source};

#[derive(Clone)]
pub struct Model {
    source: Arc<Source>,
    /// The studies hang on this.
    pub instance: Instance<Evaluated>,
}

impl Model {
    pub fn load(source: Source) -> Result<Self, Error> {
        let instance =
            Evaluated::load(&source.clone().derive().map_err(Error::of_derivation)?.into_module());
        Ok(Self { source: Arc::new(source), instance })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn description(&self) -> &'static Description {
        self.instance.description()
    }

    /// The number of coordinates.
    pub fn size(&self) -> usize {
        self.description().size()
    }

    /// A copy with these values. Like a field, a parameter takes any, which later calls check.
    pub fn replace(&self, values: &[(String, f64)]) -> Result<Self, Error> {
        let (mut model, mut parameters) = (self.clone(), self.instance.copy_parameters());
        for (name, value) in values {
            parameters[self.description().parameter_index(name)?] = *value;
        }
        model.instance.adopt(parameters);
        Ok(model)
    }

    /// Checks that there is a number for each coordinate. None stands for zeros.
    pub fn per_coordinate(&self, name: &str, values: &[f64]) -> Result<Vec<f64>, Error> {
        match (values.len(), self.description().coordinate_names) {
            (0, names) => Ok(vec![0.0; names.len()]),
            (count, names) if count == names.len() => Ok(values.to_vec()),
            (count, names) => {
                let listed = match names {
                    [first, .., last] if names.len() > 6 => format!("{first} to {last}"),
                    _ => names.join(", "),
                };
                let needed = names.len();
                Err(Error::Argument(format!(
                    "{name} needs a number for each coordinate, which is {needed} ({listed}), but has {count}"
                )))
            }
        }
    }

    /// The coordinates and then the rates.
    pub fn state(&self, q: &[f64], v: &[f64]) -> Result<Vec<f64>, Error> {
        Ok([self.per_coordinate("`q`", q)?, self.per_coordinate("`v`", v)?].concat())
    }

    /// The code, with the present values as its defaults.
    pub fn emit(&self, language: &str) -> Result<String, Error> {
        let languages: Vec<_> = Language::ALL.iter().map(|&one| (one.name(), one)).collect();
        let language = choose("language", language, &languages)?;
        self.instance.check_parameters()?;
        let source =
            Source { defaults: self.instance.parameters().to_vec(), ..self.source().clone() };
        Ok(source.derive()?.emit(language))
    }

    /// Whether it says `taylor: true`, which makes that the method of its runs.
    pub fn has_series(&self) -> bool {
        self.instance.kernels.piece().taylor_row() > 0
    }

    pub fn poincare_section(
        &self,
        starts: Vec<Vec<f64>>,
        span: [f64; 2],
        event: Option<(Direction, Expression)>,
    ) -> Poincare<'static, f64, 0> {
        let event = event.map(cut);
        if self.has_series() {
            self.instance.poincare_section::<Taylor>(starts, span, event)
        } else {
            self.instance.poincare_section::<Auto>(starts, span, event)
        }
    }

    pub fn orbit_diagram(
        &self,
        range: (&str, f64, f64),
        start: Vec<f64>,
        event: Option<(Direction, Expression)>,
    ) -> OrbitSweep<'static, f64, 0> {
        let event = event.map(cut);
        if self.has_series() {
            self.instance.orbit_diagram::<Taylor>(range, start, event)
        } else {
            self.instance.orbit_diagram::<Auto>(range, start, event)
        }
    }
}

type Cut = (Direction, Box<dyn Fn(&[f64], f64, &[f64]) -> f64 + Sync>);

fn cut((direction, expression): (Direction, Expression)) -> Cut {
    (direction, Box::new(move |parameters, t, y| expression.at(parameters, t, y)))
}
