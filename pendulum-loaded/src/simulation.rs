//! The settings of a run, with its method chosen by name and its events as expressions.

use std::cell::RefCell;
use std::rc::Rc;

use pendulum_runtime::__evaluate::{Action, Kernels, Plan, Runner, Steps, require_series};
use pendulum_runtime::integrate::{Auto, Direction, Dop853, GaussLegendre, Radau, Rk4, Taylor};

use crate::error::choose;
use crate::{Error, Evaluated, Expression, Model};

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Auto,
    Dop853,
    Radau,
    Taylor,
    Rk4(f64),
    GaussLegendre(f64),
}

impl Method {
    /// Only the last two take a step. A step alone means `rk4`, and neither means the default.
    pub fn named(name: Option<&str>, step: Option<f64>) -> Result<Option<Self>, Error> {
        let Some(name) = name.or(step.map(|_| "rk4")) else { return Ok(None) };
        let length = step.unwrap_or_default();
        let choices = [
            ("auto", Self::Auto),
            ("dop853", Self::Dop853),
            ("radau", Self::Radau),
            ("taylor", Self::Taylor),
            ("rk4", Self::Rk4(length)),
            ("gauss_legendre", Self::GaussLegendre(length)),
        ];
        let method = choose("method", &name.replace('-', "_"), &choices)?;
        match (matches!(method, Self::Rk4(_) | Self::GaussLegendre(_)), step) {
            (true, None) => Err(Error::Argument(format!("the method {name} needs a `step`"))),
            (false, Some(_)) => Err(Error::Argument(format!(
                "the method {name} chooses its own steps, so it takes no `step`"
            ))),
            _ => Ok(Some(method)),
        }
    }
}

/// Changes the state at a time.
pub type Reset<'a> = Box<dyn FnMut(f64, &mut [f64]) + 'a>;
/// The sample period, and the law that sets the parameters from the time and the state.
pub type Control<'a> = (f64, Box<dyn FnMut(f64, &[f64], &mut [f64]) + 'a>);

pub struct Event<'a> {
    pub expression: Expression,
    pub direction: Direction,
    pub stops: bool,
    pub reset: Option<Reset<'a>>,
}

#[derive(Default)]
pub struct Simulation<'a> {
    pub start: Vec<f64>,
    pub span: [f64; 2],
    pub method: Option<Method>,
    pub steps: Steps<f64>,
    pub events: Vec<Event<'a>>,
    pub control: Option<Control<'a>>,
    pub track_energy: bool,
}

impl Model {
    pub fn simulate<'a>(&self, simulation: Simulation<'a>) -> Result<Runner<'a, Evaluated>, Error> {
        let Simulation { start, span: [from, to], method, steps, events, control, track_energy } =
            simulation;
        let (model, mut plan) = (&self.instance, Plan::new(to));
        // An event sees what the law has set.
        let present = Rc::new(RefCell::new(model.copy_parameters()));
        for Event { expression, direction, stops, reset } in events {
            let action =
                if stops { Action::Stop } else { reset.map_or(Action::Record, Action::Reset) };
            let present = Rc::clone(&present);
            plan.watch(direction, action, move |t, y| expression.at(&present.borrow(), t, y));
        }
        if let Some((period, mut law)) = control {
            let law = move |t, y: &[f64], parameters: &mut [f64]| {
                law(t, y, parameters);
                present.borrow_mut().copy_from_slice(parameters);
            };
            plan.control = Some((period, Box::new(law)));
        }
        if track_energy {
            plan.track_energy(model.kernels.piece());
        }
        let (start, usual) = (
            (from, start.as_slice()),
            if self.has_series() { Method::Taylor } else { Method::Auto },
        );
        Ok(match method.unwrap_or(usual) {
            Method::Auto => Runner::new(model, Auto, start, steps, plan),
            Method::Dop853 => Runner::new(model, Dop853, start, steps, plan),
            Method::Radau => Runner::new(model, Radau, start, steps, plan),
            Method::Taylor => {
                require_series(&model.kernels.piece())?;
                Runner::new(model, Taylor, start, steps, plan)
            }
            Method::Rk4(step) => Runner::new(model, Rk4::new(step), start, steps, plan),
            Method::GaussLegendre(step) => {
                Runner::new(model, GaussLegendre::new(step), start, steps, plan)
            }
        })
    }
}
