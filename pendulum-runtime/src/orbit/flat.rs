//! The calls of [`Orbits`](super::Orbits) for a model whose size is known at run time.

use super::collocation::OrbitModel;
use super::sampling::{Cut, Function, Sampler};
use super::solver::OrbitSearch;
use super::{
    Continuation, FloquetMap, FloquetSweep, Lyapunov, Orbit, OrbitSolver, OrbitSweep, Poincare,
};
use crate::Error;
use crate::continuation::{Answer, Bifurcation, Farm, Range, Request};
use crate::model::{Dynamic, Instance, Kernels};
use crate::ode::Method;
use crate::ode::run::Direction;
use crate::progress::Progress;
use crate::settings::require_finite;
use crate::variations::TangentField;

/// A parameter's name, and the ends of its range.
type Named<'a> = (&'a str, f64, f64);
/// Where a section takes its points.
type Event<'a> = (Direction, Box<Function<'a, f64>>);

impl<E: Kernels<Real = f64, Size = Dynamic>> Instance<E> {
    pub fn periodic_orbit(
        &self,
        guess: &[f64],
        period: f64,
        turns: Option<Vec<i32>>,
    ) -> OrbitSolver<f64, 0> {
        let mut search = OrbitSearch::new(self, guess, period);
        search.turns = turns;
        OrbitSolver::of(search)
    }

    /// `q` are the coordinates of the Hopf point.
    pub fn orbit_continuation(
        &self,
        hopf: &Bifurcation<f64, 0>,
        q: &[f64],
        ends: [f64; 2],
    ) -> Continuation<f64, 0> {
        Continuation::at_hopf(OrbitModel::new(self), hopf, [q, &vec![0.0; q.len()]].concat(), ends)
    }

    pub fn floquet_map(&self, axes: [Named<'_>; 2], guess: Vec<f64>) -> FloquetSweep<f64, 0> {
        let mut sweep =
            FloquetSweep::new(OrbitModel::new(self), Range::pair(self.description(), axes));
        sweep.study.guess = guess;
        sweep
    }

    pub fn lyapunov(&self, start: Vec<f64>, [from, to]: [f64; 2]) -> Lyapunov<f64> {
        Lyapunov::new(TangentField::new(self), start, from, to)
    }

    /// `K` is the method of its runs.
    pub fn poincare_section<'a, K: Method<f64> + Default + 'static>(
        &self,
        starts: Vec<Vec<f64>>,
        [from, to]: [f64; 2],
        event: Option<Event<'a>>,
    ) -> Poincare<'a, f64, 0> {
        let mut section = Poincare::new(self.sampler::<K>(event), Vec::new(), from, to);
        section.starts = starts;
        section
    }

    pub fn orbit_diagram<'a, K: Method<f64> + Default + 'static>(
        &self,
        range: Named<'_>,
        start: Vec<f64>,
        event: Option<Event<'a>>,
    ) -> OrbitSweep<'a, f64, 0> {
        let mut sweep =
            OrbitSweep::new(self.sampler::<K>(event), Range::new(self.description(), range));
        sweep.start = start;
        sweep
    }

    fn sampler<'a, K: Method<f64> + Default + 'static>(
        &self,
        event: Option<Event<'a>>,
    ) -> Sampler<'a, f64> {
        let mut sampler = Sampler::new::<K>(self);
        sampler.cut =
            event.map_or(Cut::Period, |(direction, function)| Cut::Event(direction, function));
        sampler
    }
}

#[doc(hidden)]
impl Orbit<f64, 0> {
    pub fn at_flat(&self, t: f64) -> Result<Vec<f64>, Error> {
        Ok(self.cycle.at(require_finite("the time", t)?)?.data.into())
    }

    pub fn state_flat(&self) -> Vec<f64> {
        self.cycle.start().as_slice().to_vec()
    }

    /// The least and the greatest value of each coordinate.
    pub fn ranges(&self) -> &[[f64; 2]] {
        &self.cycle.ranges
    }

    pub fn turns_flat(&self) -> Vec<i32> {
        (0..self.ranges().len()).map(|i| self.turns_of(i)).collect()
    }
}

#[doc(hidden)]
impl FloquetSweep<f64, 0> {
    pub fn run_on(&self, farm: Option<&Farm<'_>>) -> Result<FloquetMap, Error> {
        self.study.run(farm)
    }

    /// The work of one machine in a farm.
    pub fn answer(&self, requests: &[Request]) -> Result<Vec<Answer>, Error> {
        self.study.with_judge(|judge| self.study.grid.answer(judge, requests, &Progress::hidden()))
    }
}
