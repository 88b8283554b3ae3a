//! Periodic orbits, their branches, and curves of their bifurcations.

use numpy::Complex64;
use pendulum_loaded::runtime::orbit::{self, End};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::branch::Bifurcation;
use crate::convert::{Axis, Given, Numbers, Object, axis, halves, matrix, objects, state, vector};
use crate::error::{Fallible, bad_argument, salvage};
use crate::figure::{Figure, figure};
use crate::model::Model;
use crate::table::Table;
use crate::work::long;

#[pymethods]
impl Model {
    /// Finds the periodic orbit, stable or not, that passes near `q` and `v` at `t = 0`.
    ///
    /// `period` is exact for a model that depends on `t`, and a guess for any other. It first simulates
    /// `settle` periods. `turns` are the whole turns of each coordinate in one period.
    #[pyo3(signature = (q, v, period, *, settle=None, turns=None, segments=None, tolerance=None, max_steps=None))]
    fn periodic_orbit(
        &self,
        py: Python<'_>,
        q: Option<Given<'_>>,
        v: Option<Given<'_>>,
        period: f64,
        settle: Option<usize>,
        turns: Option<Vec<i32>>,
        segments: Option<usize>,
        tolerance: Option<f64>,
        max_steps: Option<usize>,
    ) -> Fallible<Py<Orbit>> {
        if turns.as_ref().is_some_and(|turns| turns.len() != self.0.size()) {
            return Err(bad_argument("`turns` needs a number for each coordinate"));
        }
        let guess = state(&self.0, q, v)?;
        let solver = || {
            with_options!(
                self.0.instance.periodic_orbit(&guess, period, turns),
                settle,
                segments,
                tolerance,
                max_steps
            )
        };
        Ok(Orbit::new(py, &long(py, || Ok(solver().run()?))?)?)
    }

    /// Follows the cycles that are born at a Hopf point, while its parameter stays between `start` and `end`.
    ///
    /// The options are `tolerance`, `first_step`, `max_step`, `max_steps` and `max_period`. With
    /// `switch_branches` the result is a `CycleDiagram`, which `doublings` and `total_steps` limit.
    #[pyo3(signature = (hopf, start, end, **options))]
    fn orbit_continuation(
        &self,
        py: Python<'_>,
        hopf: &Bifurcation,
        start: f64,
        end: f64,
        options: Option<&Bound<'_, PyDict>>,
    ) -> Fallible<Object> {
        let seed = hopf.seed_for(&self.0)?;
        follow(py, self.0.instance.orbit_continuation(&seed.point, &seed.q, [start, end]), options)
    }
}

record! {
    /// A motion that repeats, perhaps after whole turns of some links.
    Orbit {
        period: f64,
        /// The coordinates at `t = 0`.
        q: Object,
        /// Their rates.
        v: Object,
        /// What small disturbances do.
        verdict: String,
        /// `ln |μ| / T` for the largest multiplier that is not trivial.
        growth_rate: f64,
        /// The Floquet multipliers, largest first.
        multipliers: Object,
        /// How far each may be from the true one.
        multiplier_errors: Object,
        /// The least value of each coordinate.
        minima: Object,
        maxima: Object,
        amplitudes: Object,
        /// The whole turns of each coordinate in one period.
        turns: Vec<i32>,
        is_equilibrium: bool,
        ; orbit: orbit::Orbit<f64, 0>,
    }
}

record! {
    /// An orbit on a branch.
    CyclePoint {
        parameter: f64,
        verdict: String,
        orbit: Py<Orbit>,
    }
}

record! {
    /// A point where a branch of orbits changes its stability, turns back, or meets another.
    CycleBifurcation {
        /// "fold", "branch point", "period doubling" or "torus".
        kind: String,
        parameter: f64,
        /// The one on the unit circle.
        multiplier: Complex64,
        orbit: Py<Orbit>,
        ; point: orbit::Bifurcation<f64, 0>,
    }
}

record! {
    /// A curve of periodic orbits over one parameter.
    CycleBranch {
        points: Vec<Py<CyclePoint>>,
        bifurcations: Vec<Py<CycleBifurcation>>,
        /// What lies before the first point and after the last, such as "range" or "homoclinic".
        ends: (&'static str, &'static str),
        is_closed: bool,
        ; branch: orbit::Branch<f64, 0>,
    }
}

record! {
    /// A branch of orbits, and those that it leads to through period doublings and branch points.
    CycleDiagram {
        branches: Vec<Py<CycleBranch>>,
        bifurcations: Vec<Py<CycleBifurcation>>,
        ; diagram: orbit::Diagram<f64, 0>,
    }
}

record! {
    /// An orbit on a curve.
    CycleCurvePoint {
        kind: String,
        x: f64,
        y: f64,
        multiplier: Complex64,
        orbit: Py<Orbit>,
    }
}

record! {
    /// A curve of folds, period doublings or torus points in the plane of two parameters.
    CycleCurve {
        points: Vec<Py<CycleCurvePoint>>,
        /// The Bautin points on which it ends.
        bifurcations: Vec<Py<CycleCurvePoint>>,
        ends: (&'static str, &'static str),
        is_closed: bool,
        ; curve: orbit::Curve<f64, 0>,
    }
}

/// Follows a continuation of orbits with these options.
pub fn follow(
    py: Python<'_>,
    study: orbit::Continuation<f64, 0>,
    options: Option<&Bound<'_, PyDict>>,
) -> Fallible<Object> {
    let (mut study, mut switches) = (study, false);
    let (mut doublings, mut total_steps) = (None, None);
    for (name, value) in options.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
        match name.extract::<String>()?.as_str() {
            "tolerance" => study = study.tolerance(value.extract()?),
            "first_step" => study = study.first_step(value.extract()?),
            "max_step" => study = study.max_step(value.extract()?),
            "max_steps" => study = study.max_steps(value.extract()?),
            "max_period" => study = study.max_period(value.extract()?),
            "switch_branches" => switches = value.extract()?,
            "doublings" => doublings = Some(value.extract()?),
            "total_steps" => total_steps = Some(value.extract()?),
            other => {
                return Err(pyo3::exceptions::PyTypeError::new_err(format!(
                    "unexpected keyword argument '{other}'"
                ))
                .into());
            }
        }
    }
    if switches {
        let study = with_options!(study.switch_branches(), doublings, total_steps);
        return Ok(salvage(py, long(py, || Ok(study.run()))?, CycleDiagram::new)?.into_any());
    }
    if doublings.or(total_steps).is_some() {
        return Err(bad_argument("`doublings` and `total_steps` need `switch_branches=True`"));
    }
    Ok(salvage(py, long(py, || Ok(study.run()))?, CycleBranch::new)?.into_any())
}

/// The methods that a branch and a diagram share, and then their own.
macro_rules! branches {
    ($($name:ident.$field:ident { $($own:tt)* })*) => {
        methods! {$($name {
            /// A row for each point.
            fn table(&self) -> Table {
                Table(self.$field.table())
            }

            /// The extremes of a coordinate against the parameter, by default the one that moves most.
            #[pyo3(signature = (coordinate=None))]
            fn plot(&self, coordinate: Option<&str>) -> Fallible<Figure> {
                Ok(Figure(coordinate.map_or_else(|| Ok(self.$field.plot()), |name| self.$field.plot_coordinate(name))?))
            }

            /// The period against the parameter.
            fn plot_period(&self) -> Figure {
                Figure(self.$field.plot_period())
            }

            /// The amplitude of a coordinate against the frequency.
            fn plot_backbone(&self, coordinate: &str) -> Fallible<Figure> {
                Ok(Figure(self.$field.plot_backbone(coordinate)?))
            }

            $($own)*
        })*}
    };
}

branches! {
    CycleDiagram.diagram {}
    CycleBranch.branch {
        /// The multipliers of each point.
        fn multiplier_table(&self) -> Table {
            Table(self.branch.multiplier_table())
        }

        /// The phase portraits of some of the orbits.
        fn plot_phase(&self, py: Python<'_>, coordinate: &str) -> Fallible<Figure> {
            figure(py, || self.branch.plot_phase(coordinate))
        }

        /// The multipliers, coloured by the parameter.
        fn plot_multipliers(&self) -> Figure {
            Figure(self.branch.plot_multipliers())
        }
    }
}

methods! {
    CyclePoint {}
    CycleCurvePoint {}
    Orbit {
        /// `(q, v)` at a time or an array of times. It does not drift off an unstable orbit.
        fn at(&self, py: Python<'_>, t: Given<'_>) -> Fallible<(Object, Object)> {
            let Numbers { shape, values } = Numbers::of(&t)?;
            let states = long(py, || Ok(values.iter().map(|&t| self.orbit.at_flat(t)).collect::<Result<Vec<_>, _>>()?))?;
            Ok(halves(py, self.turns.len(), &shape, &states)?)
        }

        /// The matrix that takes a small disturbance through one period.
        fn monodromy(&self, py: Python<'_>) -> Fallible<Object> {
            Ok(matrix(py, &long(py, || Ok(self.orbit.monodromy()?))?)?)
        }

        /// Follows it both ways while a parameter stays between `start` and `end`.
        ///
        /// The options are those of `Model.orbit_continuation`.
        #[pyo3(signature = (parameter, start, end, **options))]
        fn continuation(&self, py: Python<'_>, parameter: &str, start: f64, end: f64, options: Option<&Bound<'_, PyDict>>) -> Fallible<Object> {
            follow(py, self.orbit.continuation(parameter, start, end), options)
        }

        /// Follows an orbit of a conservative model while its energy stays between `start` and `end`.
        #[pyo3(signature = (start, end, **options))]
        fn family(&self, py: Python<'_>, start: f64, end: f64, options: Option<&Bound<'_, PyDict>>) -> Fallible<Object> {
            follow(py, self.orbit.family(start, end), options)
        }

        /// One period, with the columns of a run.
        fn table(&self) -> Table {
            Table(self.orbit.table())
        }

        /// The coordinates over one period.
        fn plot(&self) -> Figure {
            Figure(self.orbit.plot())
        }

        /// The phase portrait of one coordinate.
        fn plot_phase(&self, coordinate: &str) -> Fallible<Figure> {
            Ok(Figure(self.orbit.plot_phase(coordinate)?))
        }

        /// The multipliers, and the unit circle.
        fn plot_multipliers(&self) -> Figure {
            Figure(self.orbit.plot_multipliers())
        }
    }
    CycleBifurcation {
        /// Follows the branch that starts at this period doubling, or crosses at this branch point.
        #[pyo3(signature = (start, end, **options))]
        fn branch_off(&self, py: Python<'_>, start: f64, end: f64, options: Option<&Bound<'_, PyDict>>) -> Fallible<Object> {
            follow(py, self.point.branch_off(start, end), options)
        }

        /// Follows it through the plane of two parameters, each given as `(name, start, end)`.
        #[pyo3(signature = (x, y, *, tolerance=None, first_step=None, max_step=None, max_steps=None, max_period=None))]
        fn curve(
            &self,
            py: Python<'_>,
            x: Axis,
            y: Axis,
            tolerance: Option<f64>,
            first_step: Option<f64>,
            max_step: Option<f64>,
            max_steps: Option<usize>,
            max_period: Option<f64>,
        ) -> Fallible<Py<CycleCurve>> {
            let tracer = with_options!(self.point.curve(axis(&x), axis(&y)), tolerance, first_step, max_step, max_steps, max_period);
            salvage(py, long(py, || Ok(tracer.run()))?, CycleCurve::new)
        }
    }
    CycleCurve {
        /// A row for each point.
        fn table(&self) -> Table {
            Table(self.curve.table())
        }

        /// The curve in the plane of its parameters.
        fn plot(&self) -> Figure {
            Figure(self.curve.plot())
        }
    }
}

impl Orbit {
    pub fn new(py: Python<'_>, orbit: &orbit::Orbit<f64, 0>) -> PyResult<Py<Self>> {
        let (ranges, (q, v)) =
            (orbit.ranges(), halves(py, orbit.ranges().len(), &[], &[orbit.state_flat()])?);
        let own = Self {
            period: orbit.period(),
            q,
            v,
            verdict: orbit.verdict().to_string(),
            growth_rate: orbit.growth_rate(),
            multipliers: vector(py, orbit.multipliers().iter().copied()),
            multiplier_errors: vector(py, orbit.multiplier_errors().iter().copied()),
            minima: vector(py, ranges.iter().map(|range| range[0])),
            maxima: vector(py, ranges.iter().map(|range| range[1])),
            amplitudes: vector(py, ranges.iter().map(|range| 0.5 * (range[1] - range[0]))),
            turns: orbit.turns_flat(),
            is_equilibrium: orbit.is_equilibrium(),
            orbit: orbit.clone(),
        };
        Py::new(py, own)
    }
}

fn ends(ends: [End; 2]) -> (&'static str, &'static str) {
    let word = |end| match end {
        End::Range => "range",
        End::Equilibrium => "equilibrium",
        End::Parent => "parent",
        End::LongPeriod => "long period",
        End::Closed => "closed",
        End::Homoclinic => "homoclinic",
        End::Resonance => "resonance",
        _ => "interrupted",
    };
    ends.map(word).into()
}

impl CycleBranch {
    fn new(py: Python<'_>, branch: orbit::Branch<f64, 0>) -> Fallible<Self> {
        let points = branch.points().iter().map(|point| {
            let (parameter, verdict) = (point.parameter, point.verdict.to_string());
            Py::new(py, CyclePoint { parameter, verdict, orbit: Orbit::new(py, &point.orbit)? })
        });
        let bifurcations = branch.bifurcations().iter().map(|point| {
            let (kind, orbit) = (point.kind.to_string(), Orbit::new(py, &point.orbit)?);
            Py::new(
                py,
                CycleBifurcation {
                    kind,
                    parameter: point.parameter,
                    multiplier: point.multiplier,
                    orbit,
                    point: point.clone(),
                },
            )
        });
        let (points, bifurcations) =
            (points.collect::<PyResult<_>>()?, bifurcations.collect::<PyResult<_>>()?);
        Ok(Self {
            points,
            bifurcations,
            ends: ends(branch.ends()),
            is_closed: branch.is_closed(),
            branch,
        })
    }
}

impl CycleDiagram {
    fn new(py: Python<'_>, diagram: orbit::Diagram<f64, 0>) -> Fallible<Self> {
        let branches = diagram.branches().iter().map(|branch| CycleBranch::new(py, branch.clone()));
        let branches = branches.collect::<Fallible<Vec<_>>>()?;
        let bifurcations = diagram
            .places()
            .into_iter()
            .map(|(i, k)| branches[i].bifurcations[k].clone_ref(py))
            .collect();
        Ok(Self { branches: objects(py, branches)?, bifurcations, diagram })
    }
}

impl CycleCurve {
    fn new(py: Python<'_>, curve: orbit::Curve<f64, 0>) -> Fallible<Self> {
        let point = |point: &orbit::CurvePoint<f64, 0>| {
            let (kind, orbit) = (point.kind.to_string(), Orbit::new(py, &point.orbit)?);
            Py::new(
                py,
                CycleCurvePoint {
                    kind,
                    x: point.x,
                    y: point.y,
                    multiplier: point.multiplier,
                    orbit,
                },
            )
        };
        let points = curve.points().iter().map(point).collect::<PyResult<_>>()?;
        let bifurcations = curve.bifurcations().iter().map(point).collect::<PyResult<_>>()?;
        Ok(Self {
            points,
            bifurcations,
            ends: ends(curve.ends()),
            is_closed: curve.is_closed(),
            curve,
        })
    }
}
