//! A periodic orbit as a boundary value problem, by collocation on an adaptive mesh.
//!
//! The unknowns are the states of a [`Profile`], in [`Collocation::units`], and then:
//!
//! | Regime | Further unknowns | Further equations |
//! | --- | --- | --- |
//! | Forced | | |
//! | Autonomous | `ln T` | The phase |
//! | Conservative | `ln T`, a drag | The phase, the energy |
//!
//! Conservation makes one equation follow from the others. The drag restores a square, regular
//! system, and it comes out as 0, since any other value changes the energy all along the orbit.
//! In the same way a free cart is held in one place, by a kick that must come out as 0.
//! In a continuation, the varied quantities are the last unknowns.
//!
//! The plan is that of AUTO: piecewise polynomials, an integral phase condition, and condensation
//! interval by interval. Here the equations are of second order and implicit, the points are
//! Radau's, and the number of intervals follows from the tolerance.

mod interval;
mod linearization;
mod mesh;
mod multipliers;
mod newton;
mod phase;
mod profile;
mod refine;
mod scheme;
mod strokes;

use core::f64::consts::TAU;
use std::sync::Arc;

pub use linearization::Linearization;
pub use mesh::Resolution;
pub use phase::Phase;
pub use profile::Profile;
pub use refine::{Converged, Resolved};

use crate::Error;
use crate::continuation::Range;
use crate::model::{Instance, Kernel, Kernels};
use crate::numerics::Vector;
use crate::scalar::Gradient;
use crate::settings::Steps;
use crate::variations::{Motion, TangentField, Variational};

/// A looser tolerance would save little, and leave the polynomials too rough to tell where a force
/// sets in or a symmetry breaks.
const LOOSEST: f64 = 1e-8;

pub fn checked(steps: Steps<f64>) -> Result<Steps<f64>, Error> {
    steps.for_newton().map(|steps| Steps { tolerance: steps.tolerance.min(LOOSEST), ..steps })
}

/// What sets the period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Regime {
    /// The period is this multiple of the model's, or of 1 if the model states none.
    Forced(f64),
    Autonomous,
    /// The orbit has this energy.
    Conservative(f64),
}

/// A model with the kernels that collocation calls.
#[derive(Clone)]
pub struct OrbitModel {
    pub tangent: TangentField,
    inverse_dynamics: Kernel<Gradient>,
}

impl OrbitModel {
    pub fn new(model: &Instance<impl Kernels>) -> Self {
        Self {
            tangent: TangentField::new(model),
            inverse_dynamics: Kernel::inverse_dynamics(model),
        }
    }
}

/// The equations of a periodic orbit.
#[derive(Clone)]
pub struct Collocation {
    pub tangent: TangentField,
    pub inverse_dynamics: Kernel<Gradient>,
    pub regime: Regime,
    /// Whether the energy of a conservative regime only picks the orbit, and varies along it.
    pub energy_varies: bool,
    pub varied: Vec<Range>,
    /// A length that no force depends on, such as a free cart's, and its mean.
    pub held: Option<(usize, f64)>,
    /// What one period adds to the state: whole turns.
    pub shift: Vector,
    /// The natural scale of each coordinate, and for each rate that times a typical frequency.
    pub units: Vector,
    /// The budget is for the intervals, and for each use of the integrator.
    pub steps: Steps<f64>,
    pub resolution: Resolution,
}

/// What a unit change of one unknown does to the equations of motion.
#[derive(Clone, Copy, Default)]
struct Sensitivity {
    /// The index of a parameter, and its change.
    parameter: Option<(usize, f64)>,
    /// The change of `ln T`.
    stretch: f64,
    drag: f64,
}

impl Collocation {
    /// With the default settings, and no turns.
    pub fn new(model: OrbitModel, regime: Regime, near: &[f64], period: f64) -> Self {
        let OrbitModel { tangent, inverse_dynamics } = model;
        Self {
            held: tangent.field.free_length(near).map(|i| (i, near[i])),
            units: tangent.field.units(TAU / period),
            tangent,
            inverse_dynamics,
            regime,
            energy_varies: false,
            varied: Vec::new(),
            shift: Vector::zeros(near.len()),
            steps: Steps { max_steps: Some(200_000), ..Steps::new(1e-12) },
            resolution: Resolution::default(),
        }
    }

    /// The length of a state.
    pub fn dimension(&self) -> usize {
        self.units.len()
    }

    /// The inverse of the natural unit of time.
    pub fn frequency(&self) -> f64 {
        self.units[self.dimension() / 2] / self.units[0]
    }

    pub fn is_forced(&self) -> bool {
        matches!(self.regime, Regime::Forced(_))
    }

    pub fn is_conservative(&self) -> bool {
        matches!(self.regime, Regime::Conservative(_))
    }

    /// The number of further equations, which is the index of the first varied quantity.
    pub fn conditions(&self) -> usize {
        [!self.is_forced(), self.is_conservative(), self.held.is_some()]
            .map(usize::from)
            .iter()
            .sum()
    }

    /// The further unknowns for this period, without the varied quantities.
    pub fn unknowns(&self, period: f64) -> Vec<f64> {
        let unknown = |i: usize| if i == 0 && !self.is_forced() { period.ln() } else { 0.0 };
        (0..self.conditions()).map(unknown).collect()
    }

    /// What counts as a unit change of each further unknown.
    pub fn scales(&self) -> impl Iterator<Item = f64> {
        core::iter::repeat_n(1.0, self.conditions()).chain(self.varied.iter().map(Range::length))
    }

    /// A state in the model's units.
    pub fn physical(&self, state: &[f64]) -> Vector {
        Vector::from_fn(state.len(), |i, _| state[i] * self.units[i])
    }

    /// The profile with the states that `states` gives for its times, both in the model's units.
    pub fn sampled(
        &self,
        mesh: Arc<[f64]>,
        period: f64,
        states: impl FnOnce(&[f64]) -> Result<Vec<Vector>, Error>,
    ) -> Result<Profile, Error> {
        let d = self.dimension();
        let mut profile = Profile::from_fn(mesh, d, |time, state| state[0] = time * period);
        let times: Vec<_> = profile.states.iter().step_by(d).copied().collect();
        for (out, state) in profile.states.chunks_exact_mut(d).zip(states(&times)?) {
            (0..d).for_each(|i| out[i] = state[i] / self.units[i]);
        }
        Ok(Profile { unknowns: self.unknowns(period), ..profile })
    }

    /// Takes the varied quantities from a profile.
    pub fn tune(&mut self, profile: &Profile) {
        for (range, &value) in self.varied.iter().zip(&profile.unknowns[self.conditions()..]) {
            match range.parameter {
                None => self.regime = Regime::Conservative(value),
                Some(_) => self.tangent.field.set(range.parameter, value),
            }
        }
    }

    /// The present value of a quantity that is to be varied.
    pub fn value(&self, range: &Range) -> Result<f64, Error> {
        match (range.parameter, self.regime) {
            (Some(index), _) => Ok(self.tangent.field.system.parameters[index]),
            (None, Regime::Conservative(energy)) if !self.energy_varies => Ok(energy),
            (None, _) => {
                let reason = "only a conservative model has a family; use `continuation`";
                Err(Error::cannot("follow the orbits", reason))
            }
        }
    }

    pub fn period(&self, profile: &Profile) -> f64 {
        match self.regime {
            Regime::Forced(multiple) => multiple * self.tangent.field.period().unwrap_or(1.0),
            _ => profile.unknowns[0].exp(),
        }
    }

    /// In natural units.
    pub fn drag(&self, profile: &Profile) -> f64 {
        if self.is_conservative() { profile.unknowns[1] } else { 0.0 }
    }

    /// One for each further unknown.
    fn sensitivities(&self) -> Vec<Sensitivity> {
        let mut all = vec![Sensitivity::default(); self.conditions()];
        if !self.is_forced() {
            all[0].stretch = 1.0;
        }
        if self.is_conservative() {
            all[1].drag = 1.0;
        }
        all.extend(self.varied.iter().map(|range| {
            let period = self.tangent.field.seeded_period(range.parameter);
            let stretch = period.filter(|_| self.is_forced()).map_or(0.0, |t| t.slope / t.value);
            let parameter = range.parameter.map(|index| (index, range.length()));
            Sensitivity { parameter, stretch: stretch * range.length(), drag: 0.0 }
        }));
        all
    }

    /// The motion alone, for stretches of this duration.
    pub fn motion(&self, t: f64, state: &[f64], duration: f64) -> Motion<'_> {
        let system = Variational::new(&self.tangent, &self.units, 0);
        Motion::new(system, t, state, self.steps_over(duration))
    }

    /// From rest, one long step could pass over the whole of a pulse in the forcing.
    fn steps_over(&self, duration: f64) -> Steps<f64> {
        Steps { max_step: Some(duration / 4.0), ..self.steps }
    }

    /// The rate of change of the state at a node of interval `k`, by shares of the period.
    pub fn velocity(&self, profile: &Profile, k: usize, node: usize, out: &mut [f64]) {
        if !self.resolution.is_rough {
            // The forces would magnify the state's error by the stiffness.
            return profile.slope(k, node, out);
        }
        let state = self.physical(&profile.interval(k)[node * out.len()..][..out.len()]);
        let velocity = self.tangent.field.at(0.0, state.as_slice()).component_div(&self.units);
        out.copy_from_slice((velocity * self.period(profile)).as_slice());
    }
}
