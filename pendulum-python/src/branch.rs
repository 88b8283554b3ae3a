//! Equilibria, their branches, and curves of their bifurcations.

use pendulum_loaded::runtime::__evaluate::Seed;
use pendulum_loaded::runtime::analysis::{self, Verdict};
use pyo3::prelude::*;

use crate::convert::{Axis, Given, Object, axis, column, objects, rows, vector};
use crate::error::{Fallible, bad_argument, salvage};
use crate::figure::Figure;
use crate::model::Model;
use crate::table::Table;
use crate::work::long;

#[pymethods]
impl Model {
    /// Finds an equilibrium, stable or not, from the guess `q`.
    #[pyo3(signature = (q=None, *, tolerance=None, max_steps=None))]
    fn equilibrium(
        &self,
        py: Python<'_>,
        q: Option<Given<'_>>,
        tolerance: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Equilibrium> {
        let solver = with_options!(
            self.0.instance.equilibrium(column(&self.0, "q", q.as_ref())?),
            tolerance,
            max_steps
        );
        let (q, (verdict, eigenvalues)) = long(py, || Ok(solver.run_flat()?))?;
        Ok(Equilibrium::new(py, q, verdict, &eigenvalues))
    }

    /// Searches the box with these corners for all equilibria. By default it holds one turn of each angle.
    #[pyo3(signature = (start=None, end=None, *, samples=None))]
    fn equilibria(
        &self,
        py: Python<'_>,
        start: Option<Given<'_>>,
        end: Option<Given<'_>>,
        samples: Option<usize>,
    ) -> Fallible<Equilibria> {
        let [least, most] = self.0.instance.whole_box();
        let corner = |name, given: Option<Given<'_>>, usual| {
            given.map_or(Ok(usual), |given| column(&self.0, name, Some(&given)))
        };
        let search = with_options!(
            self.0.instance.equilibria([corner("start", start, least)?, corner("end", end, most)?]),
            samples
        );
        Equilibria::new(py, &self.0, long(py, || Ok(search.run()?))?)
    }

    /// Follows an equilibrium, around folds too, while a parameter runs between `start` and `end`.
    ///
    /// The guess `q` holds at `start`, or else at the value `through`. With `switch_branches` the result is
    /// a `Diagram`, and `also_through` may list `(value, q)` on further branches.
    #[pyo3(signature = (
        parameter, start, end, *, q=None, through=None, switch_branches=false, also_through=None, tolerance=None,
        first_step=None, max_step=None, max_steps=None
    ))]
    fn continuation(
        &self,
        py: Python<'_>,
        parameter: &str,
        start: f64,
        end: f64,
        q: Option<Given<'_>>,
        through: Option<f64>,
        switch_branches: bool,
        also_through: Option<Vec<(f64, Given<'_>)>>,
        tolerance: Option<f64>,
        first_step: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Object> {
        let model = &self.0;
        let study = model.instance.continuation(
            (parameter, start, end),
            column(model, "q", q.as_ref())?,
            through,
        );
        let study = with_options!(study, tolerance, first_step, max_step, max_steps);
        if switch_branches {
            let others = also_through
                .iter()
                .flatten()
                .map(|(value, q)| Ok((*value, column(model, "also_through", Some(q))?)));
            let study = study.switch_branches().also_through_flat(others.collect::<Fallible<_>>()?);
            return Ok(salvage(py, long(py, || Ok(study.run()))?, |py, all| {
                Diagram::new(py, model, all)
            })?
            .into_any());
        }
        if also_through.is_some() {
            return Err(bad_argument("`also_through` needs `switch_branches=True`"));
        }
        Ok(salvage(py, long(py, || Ok(study.run()))?, |py, branch| Branch::new(py, model, branch))?
            .into_any())
    }

    /// Follows a bifurcation through the plane of two parameters, each given as `(name, start, end)`.
    #[pyo3(signature = (point, x, y, *, tolerance=None, first_step=None, max_step=None, max_steps=None))]
    fn bifurcation_curve(
        &self,
        py: Python<'_>,
        point: &Bifurcation,
        x: Axis,
        y: Axis,
        tolerance: Option<f64>,
        first_step: Option<f64>,
        max_step: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Py<Curve>> {
        let tracer =
            self.0.instance.bifurcation_curve(point.seed_for(&self.0)?, [axis(&x), axis(&y)]);
        let tracer = with_options!(tracer, tolerance, first_step, max_step, max_steps);
        salvage(py, long(py, || Ok(tracer.run()))?, |py, curve| Curve::new(py, &self.0, curve))
    }
}

record! {
    /// A state of rest, and its stability.
    Equilibrium {
        q: Object,
        /// "stable", "marginal", "flutter", "divergence" or "undecided".
        verdict: String,
        eigenvalues: Object,
    }
}

record! {
    /// The equilibria in a box.
    Equilibria {
        points: Vec<Py<Equilibrium>>,
        ; found: analysis::Equilibria<f64, 0>,
    }
}

record! {
    /// An equilibrium on a branch.
    Point {
        parameter: f64,
        q: Object,
        verdict: String,
        eigenvalues: Object,
    }
}

record! {
    /// A point where a branch changes its stability, turns back, or meets another.
    Bifurcation {
        /// "fold", "pitchfork", "branch point", "Hopf", "flutter" or "divergence".
        kind: String,
        parameter: f64,
        q: Object,
        /// Of the critical mode, in rad/s.
        frequency: f64,
        /// How many modes are critical at once.
        multiplicity: usize,
        /// "supercritical" or "subcritical", unless it cannot be told.
        criticality: Option<String>,
        /// At a Hopf point the first Lyapunov coefficient, and at a pitchfork its curvature.
        coefficient: Option<f64>,
        /// False where a force has its kink.
        is_smooth: bool,
        ; seed: Seed, model: &'static str,
    }
}

record! {
    /// A curve of equilibria over one parameter.
    Branch {
        points: Vec<Py<Point>>,
        bifurcations: Vec<Py<Bifurcation>>,
        is_closed: bool,
        ; branch: analysis::Branch<f64, 0>,
    }
}

record! {
    /// A branch, and all those that it leads to.
    Diagram {
        branches: Vec<Py<Branch>>,
        /// Those of all branches, each once.
        bifurcations: Vec<Py<Bifurcation>>,
        ; diagram: analysis::Diagram<f64, 0>,
    }
}

record! {
    /// A bifurcation on a curve.
    CurvePoint {
        kind: String,
        x: f64,
        y: f64,
        q: Object,
        frequency: f64,
        criticality: Option<String>,
        coefficient: Option<f64>,
    }
}

record! {
    /// A curve of bifurcations in the plane of two parameters.
    Curve {
        points: Vec<Py<CurvePoint>>,
        /// The cusps, and the points where the side changes or flutter meets divergence.
        bifurcations: Vec<Py<CurvePoint>>,
        is_closed: bool,
        ; curve: analysis::Curve<f64, 0>,
    }
}

methods! {
    Equilibrium {}
    Point {}
    CurvePoint {}
    Bifurcation {
        fn __str__(&self) -> String {
            self.seed.point.to_string()
        }
    }
    Equilibria {
        /// A row for each equilibrium.
        fn table(&self) -> Table {
            Table(self.found.table())
        }
    }
    Branch {
        /// A row for each point.
        fn table(&self) -> Table {
            Table(self.branch.table())
        }

        /// The eigenvalues of each point.
        fn eigenvalue_table(&self) -> Table {
            Table(self.branch.eigenvalue_table())
        }

        /// The bifurcation diagram of a coordinate, by default the one that moves most.
        #[pyo3(signature = (coordinate=None))]
        fn plot(&self, coordinate: Option<&str>) -> Fallible<Figure> {
            Ok(Figure(coordinate.map_or_else(|| Ok(self.branch.plot()), |name| self.branch.plot_coordinate(name))?))
        }

        /// The eigenvalues in the complex plane, coloured by the parameter.
        fn plot_root_locus(&self) -> Figure {
            Figure(self.branch.plot_root_locus())
        }

        /// The growth rates and the frequencies against the parameter.
        fn plot_eigenvalues(&self) -> Figure {
            Figure(self.branch.plot_eigenvalues())
        }
    }
    Diagram {
        /// The rows of each branch.
        fn table(&self) -> Table {
            Table(self.diagram.table())
        }

        /// The bifurcation diagram of a coordinate, by default the one that moves most.
        #[pyo3(signature = (coordinate=None))]
        fn plot(&self, coordinate: Option<&str>) -> Fallible<Figure> {
            Ok(Figure(coordinate.map_or_else(|| Ok(self.diagram.plot()), |name| self.diagram.plot_coordinate(name))?))
        }
    }
    Curve {
        /// A row for each point.
        fn table(&self) -> Table {
            Table(self.curve.table())
        }

        /// The curve, with its special points marked.
        fn plot(&self) -> Figure {
            Figure(self.curve.plot())
        }
    }
}

impl Equilibrium {
    pub fn new(
        py: Python<'_>,
        q: Vec<f64>,
        verdict: Verdict,
        eigenvalues: &[numpy::Complex64],
    ) -> Self {
        Self {
            q: vector(py, q),
            verdict: verdict.to_string(),
            eigenvalues: vector(py, eigenvalues.iter().copied()),
        }
    }
}

impl Equilibria {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        found: analysis::Equilibria<f64, 0>,
    ) -> Fallible<Self> {
        let each = found.points().iter().zip(rows(model, &found.table(), 1)?);
        let points = objects(
            py,
            each.map(|(point, q)| Equilibrium::new(py, q, point.verdict, &point.eigenvalues)),
        )?;
        Ok(Self { points, found })
    }
}

impl Bifurcation {
    /// Its seed, for a study of the model that it was found in.
    pub fn seed_for(&self, model: &pendulum_loaded::Model) -> Fallible<&Seed> {
        let is_own =
            self.model == model.description().equations && self.seed.q.len() == model.size();
        is_own
            .then_some(&self.seed)
            .ok_or_else(|| bad_argument("the bifurcation was found in another model"))
    }
}

impl Branch {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        branch: analysis::Branch<f64, 0>,
    ) -> Fallible<Self> {
        let points =
            branch.points().iter().zip(rows(model, &branch.table(), 1)?).map(|(point, q)| {
                let Equilibrium { q, verdict, eigenvalues } =
                    Equilibrium::new(py, q, point.verdict, &point.eigenvalues);
                Point { parameter: point.parameter, q, verdict, eigenvalues }
            });
        let bifurcations = branch.seeds().into_iter().map(|seed| Bifurcation {
            kind: seed.point.kind.to_string(),
            parameter: seed.point.parameter,
            q: vector(py, seed.q.iter().copied()),
            frequency: seed.point.frequency,
            multiplicity: seed.point.multiplicity,
            criticality: seed.point.criticality.map(|side| side.to_string()),
            coefficient: seed.point.coefficient,
            is_smooth: seed.point.is_smooth,
            seed,
            model: model.description().equations,
        });
        Ok(Self {
            points: objects(py, points)?,
            bifurcations: objects(py, bifurcations)?,
            is_closed: branch.is_closed(),
            branch,
        })
    }
}

impl Diagram {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        diagram: analysis::Diagram<f64, 0>,
    ) -> Fallible<Self> {
        let branches =
            diagram.branches().iter().map(|branch| Branch::new(py, model, branch.clone()));
        let branches = branches.collect::<Fallible<Vec<_>>>()?;
        let bifurcations = diagram
            .places()
            .into_iter()
            .map(|(i, k)| branches[i].bifurcations[k].clone_ref(py))
            .collect();
        Ok(Self { branches: objects(py, branches)?, bifurcations, diagram })
    }
}

impl Curve {
    pub fn new(
        py: Python<'_>,
        model: &pendulum_loaded::Model,
        curve: analysis::Curve<f64, 0>,
    ) -> Fallible<Self> {
        let points =
            curve.points().iter().zip(rows(model, &curve.table(), 1)?).map(|(point, q)| {
                CurvePoint {
                    kind: point.kind.to_string(),
                    x: point.x,
                    y: point.y,
                    q: vector(py, q),
                    frequency: point.frequency,
                    criticality: point.criticality.map(|side| side.to_string()),
                    coefficient: point.coefficient,
                }
            });
        let points = objects(py, points)?;
        let special = curve
            .points()
            .iter()
            .zip(&points)
            .filter(|(point, _)| curve.bifurcations().contains(point));
        let bifurcations = special.map(|(_, point)| point.clone_ref(py)).collect();
        Ok(Self { points, bifurcations, is_closed: curve.is_closed(), curve })
    }
}
