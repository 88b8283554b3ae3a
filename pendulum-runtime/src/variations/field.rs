//! A model as the vector field `ẋ = f(t, x)`, where `x` is the coordinates and then the rates.

use core::f64::consts::TAU;

use crate::model::{Arguments, First, Instance, Kernel, Kernels, Scope, System};
use crate::numerics::{Vector, scattered};
use crate::{Dual, Error};

#[derive(Clone)]
pub struct VectorField {
    pub system: System,
    constants: Vec<f64>,
    hoist: Kernel<f64>,
    accelerations: Kernel<f64>,
    period: Kernel<First>,
}

impl VectorField {
    pub fn new(model: &Instance<impl Kernels>) -> Self {
        let (system, hoist) = (System::new(model), Kernel::constants(model));
        let constants = hoist.call(Arguments::new(&system.parameters, 0.0, &[]));
        let (accelerations, period) = (Kernel::accelerations(model), Kernel::period(model));
        Self { system, constants, hoist, accelerations, period }
    }

    /// The terms of the accelerations that depend on the parameters alone.
    pub fn constants(&self) -> &[f64] {
        &self.constants
    }

    /// Gives this value to a parameter, if one is named.
    pub fn set(&mut self, parameter: Option<usize>, value: f64) {
        self.set_all(parameter.map(|index| (index, value)));
    }

    /// Gives each parameter with these indices its value.
    pub fn set_all(&mut self, values: impl IntoIterator<Item = (usize, f64)>) {
        values.into_iter().for_each(|(index, value)| self.system.parameters[index] = value);
        self.hoist.write(Arguments::new(&self.system.parameters, 0.0, &[]), &mut self.constants);
    }

    pub fn accelerations(&self, t: f64, x: &[f64], out: &mut Vec<f64>) {
        self.accelerations.write(Arguments::new(&self.constants, t, x), out);
    }

    pub fn at(&self, t: f64, x: &[f64]) -> Vector {
        let a = self.accelerations.call(Arguments::new(&self.constants, t, x));
        [&x[a.len()..], &a].concat().into()
    }

    /// The model's `period`, if it states one, with its slope by a parameter.
    pub fn seeded_period(&self, parameter: Option<usize>) -> Option<First> {
        let parameters = self.system.seeded(parameter);
        self.period.call(Arguments::new(&parameters, Dual::fixed(0.0), &[])).pop()
    }

    pub fn period(&self) -> Option<f64> {
        self.seeded_period(None).map(|period| period.value)
    }

    pub fn check(&self, t: f64, x: &[f64]) -> Result<(), Error> {
        self.system.check(t, x, Scope::Mass)?;
        let a = self.accelerations.call(Arguments::new(&self.constants, t, x));
        self.system.description.check_finite("acceleration", t, &a)
    }

    /// The natural scale of each entry of a state, where the motion has this frequency.
    pub fn units(&self, frequency: f64) -> Vector {
        let scales = self.system.natural_scales();
        [scales.as_slice(), (&scales * frequency).as_slice()].concat().into()
    }

    /// About how fast a motion near `x` changes, in radians per unit of time.
    pub fn rate(&self, t: f64, x: &[f64]) -> f64 {
        let (n, scales) = (x.len() / 2, self.units(0.0));
        let rates = scattered_around(x, &scales).filter_map(|x| {
            let slope = self.at(t, x.as_slice()).abs();
            let rate = |i: usize| (slope[i] / scales[i]).max((slope[n + i] / scales[i]).sqrt());
            (0..n).map(rate).filter(|rate| rate.is_finite()).reduce(f64::max)
        });
        rates.reduce(f64::max).filter(|rate| rate.is_normal()).unwrap_or(1.0)
    }

    /// A few states near `x` that share none of its symmetries.
    pub fn probes(&self, x: &[f64]) -> Vec<Vector> {
        scattered_around(x, &self.units(self.rate(0.0, x))).collect()
    }

    /// Whether the equations are the same after `delay`, with `shift` added to the state.
    pub fn repeats(&self, near: &[f64], delay: f64, shift: &Vector) -> bool {
        let (n, scales) = (self.system.size(), self.system.natural_scales());
        let accelerations =
            |t: f64, x: &Vector| self.at(t, x.as_slice()).rows(n, n).component_div(&scales);
        let (mut worst, mut swing, mut size) = (0.0_f64, 0.0_f64, 0.0_f64);
        for (k, x) in self.probes(near).into_iter().enumerate() {
            let t = delay * scattered(k).abs();
            let here = accelerations(t, &x);
            let later =
                |share: f64| accelerations(t + share * delay, &(&x + shift * share)) - &here;
            if later(1.0).norm().is_finite() {
                worst = worst.max(later(1.0).amax());
                swing = swing.max(later(scattered(k + 4).abs()).amax());
                size = size.max(here.amax());
            }
        }
        // The margin lets through a period that was rounded to `f32`. It is a share of what changes
        // on the way, since a weak forcing is still a forcing.
        worst <= 2e-5 * swing.min(size) + 1e-10 * size
    }

    /// Whether a whole turn of this coordinate alone leaves the equations as they are.
    pub fn wraps(&self, near: &[f64], coordinate: usize) -> bool {
        self.system.description.coordinate(coordinate).is_angle()
            && self.ignores(near, coordinate, TAU)
    }

    /// Whether moving one coordinate by so many natural scales leaves the equations as they are.
    fn ignores(&self, near: &[f64], coordinate: usize, scales: f64) -> bool {
        let distance = scales * self.system.natural_scales()[coordinate];
        let shift = Vector::from_fn(near.len(), |i, _| f64::from(i == coordinate) * distance);
        self.repeats(near, 0.0, &shift)
    }

    /// A length that is free at rest near this state, and has no wall further off: a free cart's.
    pub fn free_length(&self, near: &[f64]) -> Option<usize> {
        let description = self.system.description;
        // Spares the probe, which a map would repeat in every cell.
        description.coordinates().find(|coordinate| !coordinate.is_angle())?;
        let stiffness = self.system.stiffness_near(&near[..description.size()], |_, _| {});
        let free = self.system.free_coordinates(stiffness).into_iter();
        let mut lengths = free.filter(|&i| !description.coordinate(i).is_angle());
        lengths.find(|&i| self.ignores(near, i, 1.37) && self.ignores(near, i, -1e3))
    }
}

fn scattered_around(x: &[f64], units: &Vector) -> impl Iterator<Item = Vector> {
    let offset = |k: usize, i: usize| 0.1 * scattered(k * x.len() + i) * units[i];
    (0..4).map(move |k| Vector::from_fn(x.len(), |i, _| x[i] + offset(k, i)))
}
