//! Lyapunov exponents, Poincaré sections and orbit diagrams.

use pendulum_loaded::runtime::orbit;
use pyo3::prelude::*;

use crate::convert::{Given, Object, halves, rows, state, vector};
use crate::error::{Fallible, salvage};
use crate::figure::Figure;
use crate::model::Model;
use crate::run::GivenEvent;
use crate::states::States;
use crate::table::Table;
use crate::work::{long, usable_threads};

#[pymethods]
impl Model {
    /// Measures the Lyapunov exponents along a run, or only the `largest` few.
    #[pyo3(signature = (q, v, span, *, transient=None, largest=None, tolerance=None, max_step=None, max_steps=None))]
    fn lyapunov(
        &self,
        py: Python<'_>,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        span: [f64; 2],
        transient: Option<f64>,
        largest: Option<usize>,
        tolerance: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Py<Spectrum>> {
        let study = with_options!(
            self.0.instance.lyapunov(state(&self.0, q, v)?, span),
            transient,
            largest,
            tolerance,
            max_step,
            max_steps
        );
        salvage(py, long(py, || Ok(study.run()))?, |py, spectrum| Ok(Spectrum::new(py, spectrum)))
    }

    /// Samples runs once in each `period` of the model, or `every` interval, or at an `event`.
    ///
    /// A second axis of `q` and `v` gives several starts.
    #[pyo3(signature = (q, v, span, *, event=None, every=None, transient=None, tolerance=None, max_step=None, max_steps=None, threads=None))]
    fn poincare_section(
        &self,
        py: Python<'_>,
        q: Given<'_>,
        v: Option<Given<'_>>,
        span: [f64; 2],
        event: Option<GivenEvent>,
        every: Option<f64>,
        transient: Option<f64>,
        tolerance: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
        threads: Option<usize>,
    ) -> Fallible<Py<Section>> {
        let (model, starts, threads) =
            (&self.0, States::starts(&self.0, &q, v)?, usable_threads(threads));
        let outcome = long(py, || {
            let study = model.poincare_section(
                starts,
                span,
                GivenEvent::cut(event.as_ref(), every, model)?,
            );
            Ok(with_options!(study, every, transient, tolerance, max_step, max_steps, threads)
                .run())
        })?;
        salvage(py, outcome, |py, section| Section::new(py, model, section))
    }

    /// Takes such a section of the settled motion for each of many values of a parameter.
    ///
    /// With `carry_state`, each run starts where the one before ended.
    #[pyo3(signature = (
        parameter, start, end, *, q=None, v=None, event=None, every=None, carry_state=false, samples=None,
        transient=None, duration=None, tolerance=None, max_step=None, max_steps=None, threads=None
    ))]
    fn orbit_diagram(
        &self,
        py: Python<'_>,
        parameter: &str,
        start: f64,
        end: f64,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        event: Option<GivenEvent>,
        every: Option<f64>,
        carry_state: bool,
        samples: Option<usize>,
        transient: Option<f64>,
        duration: Option<f64>,
        tolerance: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
        threads: Option<usize>,
    ) -> Fallible<Py<OrbitDiagram>> {
        let (model, y, threads) = (&self.0, state(&self.0, q, v)?, usable_threads(threads));
        let outcome = long(py, || {
            let study = model.orbit_diagram(
                (parameter, start, end),
                y,
                GivenEvent::cut(event.as_ref(), every, model)?,
            );
            let study = if carry_state { study.carry_state() } else { study };
            Ok(with_options!(
                study, every, samples, transient, duration, tolerance, max_step, max_steps, threads
            )
            .run())
        })?;
        salvage(py, outcome, |py, diagram| OrbitDiagram::new(py, model, diagram))
    }
}

record! {
    /// Lyapunov exponents. One that is positive by several of its errors means chaos.
    Spectrum {
        /// Largest first.
        exponents: Object,
        /// Their standard errors.
        errors: Object,
        ; spectrum: orbit::Spectrum,
    }
}

record! {
    /// The points at which one or more runs cross a section.
    Section {
        t: Object,
        /// With the shape (coordinates, points). Angles are not wrapped.
        q: Object,
        v: Object,
        /// The start that each point came from.
        runs: Object,
        ; section: orbit::Section<f64, 0>,
    }
}

record! {
    /// The points of a section for each value of a parameter.
    OrbitDiagram {
        /// The value at each point.
        parameters: Object,
        /// With the shape (coordinates, points).
        q: Object,
        v: Object,
        ; diagram: orbit::OrbitDiagram<f64, 0>,
    }
}

methods! {
    Spectrum {
        /// The estimates as the run goes on.
        fn table(&self) -> Table {
            Table(self.spectrum.table())
        }

        /// The same as a plot.
        fn plot(&self) -> Figure {
            Figure(self.spectrum.plot())
        }
    }
    Section {
        /// A row for each point.
        fn table(&self) -> Table {
            Table(self.section.table())
        }

        /// Like `plot_phase`, for the coordinate that spreads most.
        fn plot(&self) -> Figure {
            Figure(self.section.plot())
        }

        /// The rate of one coordinate against its value.
        fn plot_phase(&self, coordinate: &str) -> Fallible<Figure> {
            Ok(Figure(self.section.plot_phase(coordinate)?))
        }
    }
    OrbitDiagram {
        /// A row for each point.
        fn table(&self) -> Table {
            Table(self.diagram.table())
        }

        /// A coordinate against the parameter, by default the one that spreads most.
        #[pyo3(signature = (coordinate=None))]
        fn plot(&self, coordinate: Option<&str>) -> Fallible<Figure> {
            Ok(Figure(coordinate.map_or_else(|| Ok(self.diagram.plot()), |name| self.diagram.plot_coordinate(name))?))
        }

        /// The rate of a coordinate against the parameter.
        fn plot_rate(&self, coordinate: &str) -> Fallible<Figure> {
            Ok(Figure(self.diagram.plot_rate(coordinate)?))
        }
    }
}

impl Spectrum {
    pub fn new(py: Python<'_>, spectrum: orbit::Spectrum) -> Self {
        let [exponents, errors] =
            [spectrum.exponents(), spectrum.errors()].map(|all| vector(py, all.iter().copied()));
        Self { exponents, errors, spectrum }
    }
}

impl Section {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        section: orbit::Section<f64, 0>,
    ) -> Fallible<Self> {
        let (q, v) =
            halves(py, model.size(), &[section.times().len()], &rows(model, &section.table(), 2)?)?;
        let runs = vector(py, section.runs().iter().map(|run| run.cast_signed()));
        Ok(Self { t: vector(py, section.times().iter().copied()), q, v, runs, section })
    }
}

impl OrbitDiagram {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        diagram: orbit::OrbitDiagram<f64, 0>,
    ) -> Fallible<Self> {
        let (q, v) = halves(
            py,
            model.size(),
            &[diagram.parameters().len()],
            &rows(model, &diagram.table(), 2)?,
        )?;
        Ok(Self { parameters: vector(py, diagram.parameters().iter().copied()), q, v, diagram })
    }
}
