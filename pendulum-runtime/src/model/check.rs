//! Finds out why a model has no answer at a state.

use super::{Arguments, Barrier, Bound, Description, Kernels};
use crate::settings::require_finite;
use crate::{Error, Real};

type Checked = Result<(), Error>;

/// How much to check. Each includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// The parameters are finite, and no mass or the like is negative.
    Parameters,
    /// The time and the state are finite, and no [`Barrier`] is passed.
    Forces,
    /// The mass matrix is regular.
    Mass,
    /// Neither a barrier nor a singular mass matrix is near. Steps die out just short of them.
    Neighbourhood,
}

/// Names the first fault, with causes before their consequences.
pub fn check<R: Real, E: Kernels>(kernels: &E, at: Arguments<'_, R>, scope: Scope) -> Checked {
    // A state is only as exact as the model's own float, even where a study widens it.
    let (description, epsilon) = (kernels.description(), R::from_f64(E::Real::EPSILON.to_f64()));
    let own = &at.p[..description.parameters.len()];
    description.check_parameters(own, kernels.bounds(at).as_ref())?;
    if scope == Scope::Parameters {
        return Ok(());
    }
    require_finite("the time", at.t)?;
    description.check_finite("position", at.t, at.q)?;
    description.check_finite("rate", at.t, at.v)?;
    let near = if scope == Scope::Neighbourhood { R::EPSILON.sqrt() } else { R::ZERO };
    // A pivot that should be 0 comes out as a few roundings, and a bob's margin is its pivot.
    let smallest = near.max(epsilon * R::from_f32(16.0));
    let is_passed = |&(&margin, &(_, barrier)): &(&R, &_)| {
        margin <= if barrier == Barrier::Reach { smallest } else { near }
    };
    let margins = kernels.margins(at);
    if let Some((_, &(link, barrier))) =
        margins.as_ref().iter().zip(description.barriers).find(is_passed)
    {
        let t = at.t.to_f64();
        return Err(match barrier {
            Barrier::Spring => Error::SpringLimit { link, spring: "spring", t },
            Barrier::Restraint => Error::SpringLimit { link, spring: "restraint", t },
            Barrier::Reach => Error::BobAtHinge { link, t },
        });
    }
    if scope == Scope::Forces {
        return Ok(());
    }
    // Elimination runs from the last coordinate, so the last bad pivot is the cause of the others.
    let is_bad = |&pivot: &R| pivot <= smallest || !pivot.is_finite();
    let Some(index) = kernels.pivots(at).as_ref().iter().rposition(is_bad) else { return Ok(()) };
    let coordinate = description.coordinate_names[index];
    Err(Error::SingularMassMatrix { coordinate, t: at.t.to_f64() })
}

impl Description {
    fn check_parameters<R: Real>(&self, parameters: &[R], bounded: &[R]) -> Result<(), Error> {
        if let Some(index) = parameters.iter().position(|value| !value.is_finite()) {
            let (name, value) = (self.parameters[index], parameters[index].to_f64());
            return Err(Error::InvalidParameter { name, value, requirement: "finite" });
        }
        for (&Bound { owner, name, strict }, &value) in self.bounds.iter().zip(bounded) {
            if !(value.is_finite() && (value > R::ZERO || value == R::ZERO && !strict)) {
                let requirement =
                    if strict { "finite and positive" } else { "finite and not negative" };
                let value = value.to_f64();
                return Err(match owner {
                    Some(link) => {
                        Error::InvalidProperty { link, property: name, value, requirement }
                    }
                    None => Error::InvalidParameter { name, value, requirement },
                });
            }
        }
        Ok(())
    }

    pub(super) fn beyond_stop(&self, coordinate: usize, overshoot: f64) -> Error {
        let error = Error::cannot("take this state", "a joint is beyond its stop");
        error.shown_by("the overshoot of", Some(self.coordinate_names[coordinate]), overshoot)
    }

    /// Checks `values`, which are one or more columns with a number for each coordinate.
    pub(crate) fn check_finite<R: Real>(
        &self,
        quantity: &'static str,
        t: R,
        values: &[R],
    ) -> Checked {
        let Some(index) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let coordinate = self.coordinate_names[index % self.size()];
        Err(Error::NotFinite { quantity, coordinate, value: values[index].to_f64(), t: t.to_f64() })
    }
}
