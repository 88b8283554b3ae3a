//! The change in energy, against the work that explains it.

use alloc::boxed::Box;

use super::Integration;
use super::driver::{Plan, StepReport};
use crate::Real;
use crate::model::{Arguments, Kernels, Rows};
use crate::numerics::coefficient::{Coefficient, vector};
use crate::ode::Jump;

/// Where a run's energy came from, in joules. Work that adds energy is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct EnergyBalance<R> {
    /// The energy at the start.
    pub start: R,
    /// The energy at the end.
    pub end: R,
    /// The work of the non-conservative loads: dampers, friction, drag, torques, followers and the like.
    pub load_work: R,
    /// The work of the moving support and of prescribed angles, with the jolts at their kinks.
    pub support_work: R,
    /// The jumps in energy where a controller changed a parameter, such as a mass.
    pub parameter_work: R,
    /// The jumps in energy where a joint struck its stop.
    #[cfg_attr(feature = "serde", serde(default))]
    pub impact_work: R,
    /// The jumps in energy where [`reset_when`](crate::integrate::Simulation::reset_when) changed the state.
    #[cfg_attr(feature = "serde", serde(default))]
    pub reset_work: R,
}

impl<R: Real> EnergyBalance<R> {
    /// The change in energy less all the work. Only the error of the integration keeps it from 0.
    pub fn residual(&self) -> R {
        self.end
            - self.start
            - self.load_work
            - self.support_work
            - self.parameter_work
            - self.impact_work
            - self.reset_work
    }
}

/// Brings the balance up to date after a step, or else at the start or a change of the parameters.
/// Behind this closure, the powers are compiled only for runs that ask for them.
pub type Meter<R> = dyn Fn(&mut Balance<R>, &dyn Integration<R>, Option<&StepReport<'_, R>>);
type Balance<R> = Option<EnergyBalance<R>>;

/// Five-point Gauss quadrature on [0, 1], which is exact up to degree 9.
#[allow(clippy::unreadable_literal)]
const QUADRATURE: [[Coefficient; 2]; 5] = [
    vector([0.046910077030668004, 0.11846344252809454]),
    vector([0.23076534494715845, 0.23931433524968324]),
    vector([0.5, 0.28444444444444444]),
    vector([0.7692346550528415, 0.23931433524968324]),
    vector([0.953089922969332, 0.11846344252809454]),
];

impl<R: Real> Plan<'_, R> {
    /// Makes the run keep the energy balance of the model whose piece has these kernels.
    pub fn track_energy(&mut self, kernels: impl Kernels<Real = R>) {
        self.meter = Some(Box::new(move |balance, source, report| {
            let (last, p) = (source.last_step(), source.parameters());
            let (t, y) = report.map_or((last.to, last.end), |report| report.end);
            let energy =
                |t, y| kernels.energies(Arguments::new(p, t, y)).as_ref().iter().copied().sum();
            let (end, description) = (energy(t, y), kernels.description());
            let balance =
                balance.get_or_insert(EnergyBalance { start: end, end, ..Default::default() });
            match report.map(|report| (report, report.jump)) {
                None => balance.parameter_work += end - balance.end,
                Some((_, Some(Jump::Impact))) => balance.impact_work += end - balance.end,
                Some((_, Some(Jump::Reset))) => balance.reset_work += end - balance.end,
                Some((report, kink)) => {
                    if kink.is_none() {
                        let [loads, support] = work(&kernels, source, report);
                        balance.load_work += loads;
                        balance.support_work += support;
                    }
                    // A switch can change the energy and leave the state, as a jolt along a link does.
                    if !description.switches.is_empty() {
                        let after =
                            if kink.is_some() { end } else { energy(last.from, last.start) };
                        let account = if description.driven {
                            &mut balance.support_work
                        } else {
                            &mut balance.load_work
                        };
                        *account += after - balance.end;
                    }
                }
            }
            balance.end = end;
        }));
    }
}

/// The work of the loads and of the support in one step.
fn work<R: Real>(
    kernels: &impl Kernels,
    source: &dyn Integration<R>,
    report: &StepReport<'_, R>,
) -> [R; 2] {
    let StepReport { step, share, .. } = report;
    let (p, size, mut work) = (source.parameters(), kernels.size(), [R::ZERO; 2]);
    let (mut y, mut a) = (Rows::<R, _, 2>::zeros(size), Rows::<R, _, 1>::zeros(size));
    // A method of higher order takes longer steps, which need more points.
    let parts = step.terms.len().div_ceil(4 * y.len());
    let share = *share / R::from_usize(parts);
    for part in 0..parts {
        for [node, weight] in QUADRATURE.map(|point| point.map(Coefficient::get::<R>)) {
            let t = step.at_share(share * (R::from_usize(part) + node), &mut y);
            source.accelerations(t, &y, &mut a);
            let powers = kernels.powers(Arguments { a: &a, ..Arguments::new(p, t, &y) });
            work = [0, 1].map(|kind| work[kind] + weight * powers.as_ref()[kind]);
        }
    }
    work.map(|power| share * (step.ends.to - step.ends.from) * power)
}
