//! Small motions about a state.

use pendulum_loaded::runtime::analysis;
use pyo3::prelude::*;

use crate::convert::{Given, Object, matrix, state, vector};
use crate::error::Fallible;
use crate::figure::{Figure, figure};
use crate::model::Model;
use crate::table::Table;
use crate::work::long;

#[pymethods]
impl Model {
    /// The equations for small departures from a state, which need not be an equilibrium.
    #[pyo3(signature = (t=0.0, q=None, v=None))]
    fn linearize(
        &self,
        py: Python<'_>,
        t: f64,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
    ) -> Fallible<Linearization> {
        let y = state(&self.0, q, v)?;
        let linear = long(py, || Ok(self.0.instance.linearize(t, &y)))?;
        // Rust reports a state without an answer from each later call.
        linear.mass()?;
        Ok(Linearization(linear))
    }
}

/// The equations `M δq̈ + C δq̇ + K δq = F δp` for small departures from one state.
///
/// With `x = (δq, δq̇)` they are `ẋ = A x + B δp`, as in `control.lqr(linear.a, linear.b(["u"]), Q, R)`.
#[pyclass(frozen, module = "pendulum_dynamics")]
pub struct Linearization(pub analysis::Linearization);

record! {
    /// A motion `shape · exp(eigenvalue · t)`.
    Mode {
        eigenvalue: numpy::Complex64,
        shape: Object,
        /// In rad/s.
        frequency: f64,
        damping_ratio: f64,
    }
}

methods!(Mode {});

/// Each coordinate's steady response to a harmonic input.
#[pyclass(frozen, module = "pendulum_dynamics")]
pub struct FrequencyResponse(analysis::FrequencyResponse);

#[pymethods]
impl Linearization {
    /// The state matrix `A`.
    #[getter]
    fn a(&self, py: Python<'_>) -> Fallible<Object> {
        Ok(matrix(py, &self.0.a()?)?)
    }

    /// The input matrix `B`, with a column for each of these parameters.
    fn b(&self, py: Python<'_>, parameters: Vec<String>) -> Fallible<Object> {
        Ok(matrix(py, &self.0.b(&parameters.iter().map(String::as_str).collect::<Vec<_>>())?)?)
    }

    /// `(A, B, C, D)` with the whole state as the output, for `control.ss(*linear.state_space(["u"]))`.
    fn state_space(
        &self,
        py: Python<'_>,
        parameters: Vec<String>,
    ) -> Fallible<(Object, Object, Object, Object)> {
        let (a, inputs) = (self.0.a()?, parameters.len());
        let numpy = py.import("numpy")?;
        let (c, d) = (
            numpy.call_method1("eye", (a.nrows(),))?,
            numpy.call_method1("zeros", ((a.nrows(), inputs),))?,
        );
        Ok((matrix(py, &a)?, self.b(py, parameters)?, c.unbind(), d.unbind()))
    }

    /// `M`.
    #[getter]
    fn mass(&self, py: Python<'_>) -> Fallible<Object> {
        Ok(matrix(py, &self.0.mass()?)?)
    }

    /// `C`, of damping and gyroscopic forces.
    #[getter]
    fn damping(&self, py: Python<'_>) -> Fallible<Object> {
        Ok(matrix(py, &self.0.damping()?)?)
    }

    /// `K`, which a follower force makes unsymmetric.
    #[getter]
    fn stiffness(&self, py: Python<'_>) -> Fallible<Object> {
        Ok(matrix(py, &self.0.stiffness()?)?)
    }

    /// The eigenvalues of `A`, smallest in magnitude first.
    #[getter]
    fn eigenvalues(&self, py: Python<'_>) -> Fallible<Object> {
        Ok(vector(py, long(py, || Ok(self.0.eigenvalues()?))?))
    }

    /// One for each real eigenvalue and each conjugate pair.
    #[getter]
    fn modes(&self, py: Python<'_>) -> Fallible<Vec<Mode>> {
        let mode = |mode: analysis::Mode| {
            let (frequency, damping_ratio) = (mode.frequency(), mode.damping_ratio());
            Mode {
                eigenvalue: mode.eigenvalue,
                shape: vector(py, mode.shape),
                frequency,
                damping_ratio,
            }
        };
        Ok(long(py, || Ok(self.0.modes()?))?.into_iter().map(mode).collect())
    }

    /// "stable", "marginal", "flutter", "divergence" or "undecided". It has a meaning only at an equilibrium.
    #[getter]
    fn verdict(&self, py: Python<'_>) -> Fallible<String> {
        long(py, || Ok(self.0.verdict()?.to_string()))
    }

    /// The response to a small harmonic change of the parameter `input`, from `start` to `end` in rad/s.
    #[pyo3(signature = (input, start, end, *, samples=None))]
    fn frequency_response(
        &self,
        py: Python<'_>,
        input: &str,
        start: f64,
        end: f64,
        samples: Option<usize>,
    ) -> Fallible<FrequencyResponse> {
        long(py, || {
            Ok(FrequencyResponse(
                with_options!(self.0.frequency_response(input, start, end), samples).run()?,
            ))
        })
    }

    /// A row for each mode.
    fn table(&self, py: Python<'_>) -> Fallible<Table> {
        long(py, || Ok(Table(self.0.table()?)))
    }

    /// The shapes of the first modes.
    #[pyo3(signature = (count=4))]
    fn plot_modes(&self, py: Python<'_>, count: usize) -> Fallible<Figure> {
        figure(py, || self.0.plot_modes(count))
    }
}

#[pymethods]
impl FrequencyResponse {
    /// In rad/s.
    #[getter]
    fn frequencies(&self, py: Python<'_>) -> Object {
        vector(py, self.0.frequencies().iter().copied())
    }

    /// The complex response of a coordinate. It is NaN where it is lost in rounding.
    fn values(&self, py: Python<'_>, coordinate: &str) -> Fallible<Object> {
        Ok(vector(py, self.0.values(coordinate)?))
    }

    /// Its amplitude for an input of amplitude 1.
    fn gains(&self, py: Python<'_>, coordinate: &str) -> Fallible<Object> {
        Ok(vector(py, self.0.gains(coordinate)?))
    }

    /// Its lead over the input in radians, without jumps of a whole turn.
    fn phases(&self, py: Python<'_>, coordinate: &str) -> Fallible<Object> {
        Ok(vector(py, self.0.phases(coordinate)?))
    }

    /// The slope `d ln|H| / d ln ω`.
    fn slopes(&self, py: Python<'_>, coordinate: &str) -> Fallible<Object> {
        Ok(vector(py, self.0.slopes(coordinate)?))
    }

    /// A row for each frequency.
    fn table(&self) -> Table {
        Table(self.0.table())
    }

    /// The Bode plot of these coordinates, or of up to eight.
    #[pyo3(signature = (coordinates=None))]
    fn plot(&self, coordinates: Option<Vec<String>>) -> Fallible<Figure> {
        let Some(names) = coordinates else { return Ok(Figure(self.0.plot())) };
        Ok(Figure(self.0.plot_coordinates(&names.iter().map(String::as_str).collect::<Vec<_>>())?))
    }
}
