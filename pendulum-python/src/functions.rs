//! What a model computes at a state.

use pendulum_loaded::runtime::__evaluate::{Arguments, Kernels, Scope};
use pyo3::prelude::*;

use crate::convert::{Given, Numbers, Object, state};
use crate::error::Fallible;
use crate::figure::Figure;
use crate::model::Model;
use crate::states::States;
use crate::work::long;

#[pymethods]
impl Model {
    /// The accelerations. Here `friction` slides, and `stops` do nothing.
    ///
    /// Like the calls below, it takes many states at once along further axes of `t`, `q` and `v`.
    #[pyo3(signature = (t, q, v=None))]
    fn accelerations(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        States::of(&self.0, &t, &q, v)?
            .map(t.py(), &[self.0.size()], |t, y, out| self.0.instance.accelerations(t, y, out))
    }

    /// `(by_q, by_v, by_p)`: the exact derivatives of the accelerations, which run along the first axis.
    #[pyo3(signature = (t, q, v=None))]
    fn jacobians(
        &self,
        t: Given<'_>,
        q: Given<'_>,
        v: Option<Given<'_>>,
    ) -> Fallible<(Object, Object, Object)> {
        let (states, model, n) = (States::of(&self.0, &t, &q, v)?, &self.0.instance, self.0.size());
        let both = states.map(t.py(), &[2, n, n], |t, y, out| {
            model.jacobians(t, y, out.split_at_mut(n * n).into());
        })?;
        let count = model.parameters().len();
        let by_p = states.map(t.py(), &[n, count], |t, y, out| {
            model.parameter_jacobian(t, y, |i, k, slope| out[i * count + k] = slope);
        })?;
        let half = |k: usize| both.bind(t.py()).get_item(k).map(Bound::unbind);
        Ok((half(0)?, half(1)?, by_p))
    }

    /// Kinetic plus potential energy.
    #[pyo3(signature = (t, q, v=None))]
    fn energy(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        self.energy_of(&t, &q, v, |energies| energies[0] + energies[1])
    }

    /// The kinetic energy, in the fixed frame.
    #[pyo3(signature = (t, q, v=None))]
    fn kinetic_energy(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        self.energy_of(&t, &q, v, |energies| energies[0])
    }

    /// The energy of gravity, of the springs and of each `potential`.
    #[pyo3(signature = (t, q, v=None))]
    fn potential_energy(
        &self,
        t: Given<'_>,
        q: Given<'_>,
        v: Option<Given<'_>>,
    ) -> Fallible<Object> {
        self.energy_of(&t, &q, v, |energies| energies[1])
    }

    /// `M` in `M a = f`.
    #[pyo3(signature = (t, q, v=None))]
    fn mass_matrix(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        let model = &self.0.instance;
        States::of(&self.0, &t, &q, v)?.map(t.py(), &[self.0.size(); 2], |t, y, out| {
            model.kernels.mass_matrix(model.at(t, y), out);
        })
    }

    /// `M a − f`: the forces to add so that the accelerations are `a`.
    fn inverse_dynamics(
        &self,
        t: Given<'_>,
        q: Given<'_>,
        v: Given<'_>,
        a: Given<'_>,
    ) -> Fallible<Object> {
        let (model, n) = (&self.0.instance, self.0.size());
        let states = States::new(
            &self.0,
            Numbers::of(&t)?,
            &[("q", Some(&q)), ("v", Some(&v)), ("a", Some(&a))],
        )?;
        states.map(t.py(), &[n], |t, motion, out| {
            let (y, a) = motion.split_at(2 * n);
            out.copy_from_slice(
                model.kernels.inverse_dynamics(Arguments { a, ..model.at(t, y) }).as_ref(),
            );
        })
    }

    /// x and y of each link's tip, with the shape (links, 2).
    #[pyo3(signature = (t, q, v=None))]
    fn positions(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        States::of(&self.0, &t, &q, v)?
            .map(t.py(), &self.links(), |t, y, out| self.0.instance.positions(t, y, out))
    }

    /// The velocity of each link's tip, likewise.
    #[pyo3(signature = (t, q, v=None))]
    fn velocities(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        States::of(&self.0, &t, &q, v)?
            .map(t.py(), &self.links(), |t, y, out| self.0.instance.velocities(t, y, out))
    }

    /// The force that each link takes at its hinge, likewise.
    #[pyo3(signature = (t, q, v=None))]
    fn hinge_forces(&self, t: Given<'_>, q: Given<'_>, v: Option<Given<'_>>) -> Fallible<Object> {
        States::of(&self.0, &t, &q, v)?
            .map(t.py(), &self.links(), |t, y, out| self.0.instance.hinge_forces(t, y, out))
    }

    /// The value of an expression in the model's language, such as "l2.x".
    #[pyo3(signature = (expression, t, q, v=None))]
    fn evaluate(
        &self,
        expression: &str,
        t: Given<'_>,
        q: Given<'_>,
        v: Option<Given<'_>>,
    ) -> Fallible<Object> {
        let compiled = long(t.py(), || Ok(self.0.expression("expression", expression)?))?;
        States::of(&self.0, &t, &q, v)?
            .map(t.py(), &[], |t, y, out| out[0] = compiled.at(self.0.instance.parameters(), t, y))
    }

    /// Raises unless the model has an answer at this state, and names the cause.
    #[pyo3(signature = (t=0.0, q=None, v=None))]
    fn check(&self, t: f64, q: Option<Given<'_>>, v: Option<Given<'_>>) -> Fallible<()> {
        Ok(self.0.instance.check(t, &state(&self.0, q, v)?, Scope::Mass)?)
    }

    /// The model at one state, to scale.
    #[pyo3(signature = (t=0.0, q=None, v=None))]
    fn draw(&self, t: f64, q: Option<Given<'_>>, v: Option<Given<'_>>) -> Fallible<Figure> {
        Ok(Figure(self.0.instance.draw(t, &state(&self.0, q, v)?)))
    }
}

impl Model {
    fn energy_of(
        &self,
        t: &Given<'_>,
        q: &Given<'_>,
        v: Option<Given<'_>>,
        part: fn(&[f64]) -> f64,
    ) -> Fallible<Object> {
        let model = &self.0.instance;
        States::of(&self.0, t, q, v)?.map(t.py(), &[], |t, y, out| {
            out[0] = part(model.kernels.energies(model.at(t, y)).as_ref());
        })
    }

    fn links(&self) -> [usize; 2] {
        [self.0.description().links.len(), 2]
    }
}
