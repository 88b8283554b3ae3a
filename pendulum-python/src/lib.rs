//! The native part of `pendulum_dynamics`. It converts arguments and results, and holds no numerics.

/// Hands a builder each of these options that is given.
macro_rules! with_options {
    ($builder:expr, $($option:ident),*) => {{
        let builder = $builder;
        $(let builder = match $option {
            Some(value) => builder.$option(value),
            None => builder,
        };)*
        builder
    }};
}

/// A class that only holds its fields. The fields after `;` are not shown to Python.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $type:ty,)* $(; $($hidden:ident: $kept:ty,)*)? }) => {
        $(#[$doc])*
        #[pyclass(frozen, module = "pendulum_dynamics")]
        pub struct $name {
            $($(#[$about])* #[pyo3(get)] pub $field: $type,)*
            $($(pub $hidden: $kept,)*)?
        }

        impl crate::convert::Shown for $name {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];
        }
    };
}

/// The methods of a record, which get a `repr` that lists its fields.
macro_rules! methods {
    ($($name:ident { $($methods:tt)* })*) => {$(
        #[pymethods]
        impl $name {
            fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
                crate::convert::repr(this.as_any(), <Self as crate::convert::Shown>::FIELDS)
            }

            $($methods)*
        }
    )*};
}

mod branch;
mod chaos;
mod convert;
mod cycles;
mod ensemble;
mod error;
mod figure;
mod fit;
mod functions;
mod linear;
mod maps;
mod model;
mod run;
mod states;
mod table;
mod work;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::branch::{
        Bifurcation, Branch, Curve, CurvePoint, Diagram, Equilibria, Equilibrium, Point,
    };
    #[pymodule_export]
    use crate::chaos::{OrbitDiagram, Section, Spectrum};
    #[pymodule_export]
    use crate::cycles::{
        CycleBifurcation, CycleBranch, CycleCurve, CycleCurvePoint, CycleDiagram, CyclePoint, Orbit,
    };
    #[pymodule_export]
    use crate::figure::{Animation, Figure};
    #[pymodule_export]
    use crate::fit::{Fit, Residual};
    #[pymodule_export]
    use crate::linear::{FrequencyResponse, Linearization, Mode};
    #[pymodule_export]
    use crate::maps::{FloquetMap, StabilityMap};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::run::{EnergyBalance, Event, Hit, Statistics, Trajectory};
    #[pymodule_export]
    use crate::table::Table;

    #[pymodule_init]
    #[allow(clippy::unnecessary_wraps, reason = "PyO3 asks for it")]
    fn start(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::work::note_process();
        Ok(())
    }
}
