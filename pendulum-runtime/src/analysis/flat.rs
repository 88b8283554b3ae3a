//! The calls of [`Analysis`](super::Analysis) for a model whose size is known at run time.

use core::f64::consts::PI;

use super::branch::BranchStudy;
use super::branch::solution::singularities;
use super::equilibrium::{EquilibriumStudy, solve};
use super::plane::MapStudy;
use super::search::BoxSearch;
use super::statics::newton;
use super::{
    Bifurcation, Branch, Continuation, CurveTracer, Diagram, EquilibriumSearch, EquilibriumSolver,
    Linearization, StabilityMap, StabilitySweep, Verdict,
};
use crate::Error;
use crate::continuation::{Answer, Farm, Range, Request};
use crate::model::{Dynamic, Instance, Kernels, System};
use crate::numerics::Complex;
use crate::progress::Progress;

/// A parameter's name, and the ends of its range.
type Named<'a> = (&'a str, f64, f64);

/// A bifurcation with its coordinates.
#[derive(Clone)]
pub struct Seed {
    pub point: Bifurcation<f64, 0>,
    pub q: Vec<f64>,
}

impl<E: Kernels<Real = f64, Size = Dynamic>> Instance<E> {
    pub fn linearize(&self, t: f64, y: &[f64]) -> Linearization {
        Linearization::new(self, t, y)
    }

    pub fn equilibrium(&self, guess: Vec<f64>) -> EquilibriumSolver<f64, 0> {
        EquilibriumSolver::of(EquilibriumStudy {
            system: System::new(self),
            guess,
            newton: newton(),
        })
    }

    /// The corners of a box that holds one turn of each angle, and one reach of the links each way.
    pub fn whole_box(&self) -> [Vec<f64>; 2] {
        let (description, scales) = (self.description(), System::new(self).natural_scales());
        [-1.0, 1.0].map(|side| {
            let edge = |i: usize| match (
                description.periodic.contains(&i),
                description.coordinate(i).is_angle(),
            ) {
                // With both edges, a link that stands up would be found twice.
                (true, _) => side * PI + 0.01,
                (_, true) => side * PI,
                _ => side * scales[i],
            };
            (0..description.size()).map(edge).collect()
        })
    }

    pub fn equilibria(&self, corners: [Vec<f64>; 2]) -> EquilibriumSearch<f64, 0> {
        EquilibriumSearch::of(BoxSearch { system: System::new(self), corners, samples: None })
    }

    /// `guess` holds at the start of the range, or else at `through`.
    pub fn continuation(
        &self,
        range: Named<'_>,
        guess: Vec<f64>,
        through: Option<f64>,
    ) -> Continuation<f64, 0> {
        let mut study = BranchStudy::new(self, range);
        (study.guess, study.through) = (guess, through);
        Continuation::of(study)
    }

    pub fn stability_map(&self, axes: [Named<'_>; 2], guess: Vec<f64>) -> StabilitySweep<f64, 0> {
        let ranges = Range::pair(self.description(), axes);
        StabilitySweep::of(MapStudy { guess, ..MapStudy::new(System::new(self), ranges) })
    }

    pub fn bifurcation_curve(&self, seed: &Seed, axes: [Named<'_>; 2]) -> CurveTracer<f64, 0> {
        CurveTracer::new(self, Range::pair(self.description(), axes), &seed.point, seed.q.clone())
    }
}

#[doc(hidden)]
impl EquilibriumSolver<f64, 0> {
    /// The coordinates, the verdict and the eigenvalues.
    #[allow(clippy::type_complexity)]
    pub fn run_flat(self) -> Result<(Vec<f64>, (Verdict, Vec<Complex>)), Error> {
        solve(self.study)
    }
}

#[doc(hidden)]
impl Continuation<f64, 0, Diagram<f64, 0>> {
    pub fn also_through_flat(mut self, others: Vec<(f64, Vec<f64>)>) -> Self {
        self.study.others.extend(others);
        self
    }
}

#[doc(hidden)]
impl Branch<f64, 0> {
    pub fn seeds(&self) -> Vec<Seed> {
        let each = self.bifurcations().iter().zip(singularities(&self.path));
        each.map(|(&point, (solution, _))| Seed { point, q: solution.q.clone() }).collect()
    }
}

#[doc(hidden)]
impl StabilitySweep<f64, 0> {
    pub fn run_on(&self, farm: Option<&Farm<'_>>) -> Result<StabilityMap, Error> {
        self.study.run(farm)
    }

    /// The work of one machine in a farm.
    pub fn answer(&self, requests: &[Request]) -> Result<Vec<Answer>, Error> {
        self.study
            .with_judge(|judge, _| self.study.grid.answer(judge, requests, &Progress::hidden()))
    }
}
