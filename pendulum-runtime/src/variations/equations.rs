//! The variational equations `δq̈ = (∂a/∂q) δq + (∂a/∂v) δq̇`, with one pass of dual numbers for
//! each variation. Together with the motion they are one second-order system for the integrator.
//!
//! Compare `TangentDynamicalSystem` in `DynamicalSystems.jl`, which multiplies the variations by
//! the Jacobian. Here the equations need no such matrix, and a variation may follow a parameter.

use std::borrow::Cow;
use std::cell::RefCell;

use super::saltation::PieceKernels;
use super::{Contacts, TangentField};
use crate::model::{Arguments, Description, Dynamic, First, Kernel, Scope, fixed};
use crate::numerics::{Vector, power_of_two};
use crate::ode::SecondOrder;
use crate::scalar::Gradient;
use crate::{Dual, Error};

/// The equations of a motion and of `count` variations of it.
///
/// The last variations may be driven, by a change of a parameter or of the drag.
///
/// The integrator's tolerance is partly absolute, so it gets the state and the time in natural
/// units. Those are powers of 2, which round nothing.
pub struct Variational<'a> {
    tangent: Cow<'a, TangentField>,
    count: usize,
    /// Of each coordinate, and then of each rate.
    pub units: Vec<f64>,
    /// The inverse of the unit of time.
    pub frequency: f64,
    /// The inverse of the unit of each acceleration.
    per_acceleration: Vec<f64>,
    /// The side to which each switch is locked.
    pub(super) sides: Vec<f64>,
    /// The numbers that say what each contact is doing.
    pub(super) modes: Vec<f64>,
    /// A model with friction or stops needs these.
    pub contacts: Option<&'a dyn Contacts>,
    /// During an event at a contact, how much later each variation meets it.
    pub(super) delays: Option<Vec<f64>>,
    constants: Vec<First>,
    plain_constants: Vec<f64>,
    /// The constants for each pass of gradients, which take the first variations.
    passes: Vec<Vec<Gradient>>,
    drives: Vec<Drive>,
    /// Takes `drag · v` from the accelerations of a motion with variations.
    pub drag: f64,
    dual: RefCell<Scratch<First>>,
    plain: RefCell<Scratch<f64>>,
    wide: RefCell<Scratch<Gradient>>,
}

/// What a driven variation follows.
struct Drive {
    /// The index of a parameter, and its change.
    parameter: Option<(usize, f64)>,
    /// The constants with their slopes.
    constants: Vec<First>,
    /// The slope of the drag.
    drag: f64,
}

/// Room for a state and its accelerations.
type Scratch<T> = (Vec<T>, Vec<T>);

impl<'a> Variational<'a> {
    /// With `free` variations. `units` are about the natural scales of a state.
    pub fn new(tangent: &'a TangentField, units: &Vector, free: usize) -> Self {
        let (d, n) = (units.len(), units.len() / 2);
        let frequency = power_of_two(units[n] / units[0]);
        let unit = |i: usize| power_of_two(units[i % n]) * if i < n { 1.0 } else { frequency };
        let description = tangent.field.system.description;
        let mut system = Self {
            tangent: Cow::Borrowed(tangent),
            count: free,
            units: (0..d).map(unit).collect(),
            frequency,
            per_acceleration: (n..d).map(|i| (unit(i) * frequency).recip()).collect(),
            sides: vec![0.0; description.switches.len()],
            modes: description.free_modes(),
            contacts: None,
            delays: None,
            constants: fixed(tangent.field.constants()),
            plain_constants: Vec::new(),
            passes: Vec::new(),
            drives: Vec::new(),
            drag: 0.0,
            dual: RefCell::new((vec![Dual::fixed(0.0); d], Vec::new())),
            plain: RefCell::new((vec![0.0; d], Vec::new())),
            wide: RefCell::default(),
        };
        if tangent.piece.is_some() {
            system.update_constants();
        }
        system
    }

    /// Adds the variation for a change of the parameter with some index, and one of the drag.
    pub fn drive(&mut self, parameter: Option<(usize, f64)>, drag: f64) {
        let constants = self.tangent.piece_constants(&self.parameters(&self.sides, parameter));
        self.drives.push(Drive { parameter, constants, drag });
        self.count += 1;
        self.passes.clear();
    }

    /// The drive of the block `j`, where block 0 is the motion's own.
    fn drive_of(&self, j: usize) -> Option<&Drive> {
        (j + self.drives.len()).checked_sub(self.count + 1).and_then(|k| self.drives.get(k))
    }

    pub(super) fn varied_parameter(&self, j: usize) -> Option<(usize, f64)> {
        self.drive_of(j).and_then(|drive| drive.parameter)
    }

    pub(super) fn piece(&self) -> Option<&PieceKernels> {
        self.tangent.piece.as_ref()
    }

    /// Those of the piece with these sides, one of which may have a slope.
    pub(super) fn parameters(&self, sides: &[f64], varied: Option<(usize, f64)>) -> Vec<First> {
        let mut parameters = self.tangent.field.system.seeded(None);
        if let Some((index, change)) = varied {
            parameters[index].slope = change;
        }
        parameters.extend(self.modes.iter().chain(sides).map(|&value| Dual::fixed(value)));
        parameters
    }

    /// Gives each parameter with these indices its value from now on.
    pub fn set_parameters(&mut self, values: impl IntoIterator<Item = (usize, f64)>) {
        self.tangent.to_mut().field.set_all(values);
        self.update_constants();
    }

    /// Follows a change of the parameters, the modes or the sides.
    pub(super) fn update_constants(&mut self) {
        let constants =
            |varied| self.tangent.piece_constants(&self.parameters(&self.sides, varied));
        let driven: Vec<_> = self.drives.iter().map(|drive| constants(drive.parameter)).collect();
        self.constants = constants(None);
        self.plain_constants = self.constants.iter().map(|constant| constant.value).collect();
        self.drives
            .iter_mut()
            .zip(driven)
            .for_each(|(drive, constants)| drive.constants = constants);
        self.passes = self.gather_passes();
    }

    fn gather_passes(&self) -> Vec<Vec<Gradient>> {
        let is_plain = self.drag == 0.0 && self.drives.iter().all(|drive| drive.drag == 0.0);
        // The last one or two variations are quicker alone.
        let count = (self.count + Gradient::SLOPES - 3) / Gradient::SLOPES;
        let pass = |pass: usize| {
            let constant = |(c, constant): (usize, &First)| {
                let slope = |k: usize| {
                    let j = 1 + pass * Gradient::SLOPES + k;
                    self.drive_of(j).map_or(0.0, |drive| drive.constants[c].slope)
                };
                Gradient { value: constant.value, slopes: core::array::from_fn(slope) }
            };
            self.constants.iter().enumerate().map(constant).collect()
        };
        (0..count).filter(|_| is_plain && self.tangent.gradients.is_some()).map(pass).collect()
    }

    /// Writes the accelerations of the motion and of the variations that have a pass of gradients.
    fn accelerate_passes(&self, kernel: &Kernel<Gradient>, t: f64, y: &[f64], out: &mut [f64]) {
        let ((input, output), (q, v)) = (&mut *self.wide.borrow_mut(), y.split_at(out.len()));
        let n = self.per_acceleration.len();
        input.resize(2 * n, Gradient::fixed(0.0));
        for (pass, constants) in self.passes.iter().enumerate() {
            let first = n * (1 + pass * Gradient::SLOPES);
            for (i, (entry, unit)) in input.iter_mut().zip(&self.units).enumerate() {
                let half = if i < n { &q[i..] } else { &v[i - n..] };
                let slope = |k: usize| half.get(first + k * n).map_or(0.0, |slope| slope * unit);
                *entry = Gradient { value: half[0] * unit, slopes: core::array::from_fn(slope) };
            }
            kernel.write(Arguments::new(constants, Gradient::fixed(t), input), output);
            for (i, (a, factor)) in output.iter().zip(&self.per_acceleration).enumerate() {
                out[i] = a.value * factor;
                for (k, slope) in a.slopes.iter().enumerate() {
                    if let Some(out) = out.get_mut(first + k * n + i) {
                        *out = slope * factor;
                    }
                }
            }
        }
    }

    /// The motion's own state in the model's units, from the first block of each half of `y`.
    pub(super) fn state(&self, y: &[f64]) -> Vec<f64> {
        self.column(y, 0)
    }

    /// The same for the block `j`.
    pub(super) fn column(&self, y: &[f64], j: usize) -> Vec<f64> {
        (0..self.units.len()).map(|i| y[self.place(j, i)] * self.units[i]).collect()
    }

    pub(super) fn set_column(&self, y: &mut [f64], j: usize, column: &[f64]) {
        (0..self.units.len()).for_each(|i| y[self.place(j, i)] = column[i] / self.units[i]);
    }

    /// Where the integrator's state has the entry `i` of the block `j`.
    pub fn place(&self, j: usize, i: usize) -> usize {
        let n = self.units.len() / 2;
        j * n + if i < n { i } else { self.count * n + i }
    }
}

impl SecondOrder<f64> for Variational<'_> {
    type Size = Dynamic;

    fn size(&self) -> Dynamic {
        Dynamic((1 + self.count) * self.description().size())
    }

    fn description(&self) -> &'static Description {
        self.tangent.field.system.description
    }

    fn time(&self, t: f64) -> f64 {
        t / self.frequency
    }

    fn accelerations(&self, t: f64, y: &[f64], out: &mut [f64]) {
        let (n, t, units) = (self.description().size(), self.time(t), &self.units);
        if self.count == 0 {
            let (input, output) = &mut *self.plain.borrow_mut();
            (0..2 * n).for_each(|i| input[i] = y[i] * units[i]);
            match self.piece() {
                Some(piece) => piece
                    .plain_accelerations
                    .write(Arguments::new(&self.plain_constants, t, input), output),
                None => self.tangent.field.accelerations(t, input, output),
            }
            return (0..n).for_each(|i| out[i] = output[i] * self.per_acceleration[i]);
        }
        if let Some(kernel) = &self.tangent.gradients {
            self.accelerate_passes(kernel, t, y, out);
        }
        let ((input, output), (q, v)) = (&mut *self.dual.borrow_mut(), y.split_at(out.len()));
        for j in 1 + self.passes.len() * Gradient::SLOPES..=self.count {
            for i in 0..n {
                input[i] = Dual::new(q[i] * units[i], q[j * n + i] * units[i]);
                input[n + i] = Dual::new(v[i] * units[n + i], v[j * n + i] * units[n + i]);
            }
            let (constants, drag) = self
                .drive_of(j)
                .map_or((&self.constants, 0.0), |drive| (&drive.constants, drive.drag));
            let at = Arguments::new(constants, Dual::fixed(t), input);
            self.tangent.piece_accelerations(at, output);
            if (self.drag, drag) != (0.0, 0.0) {
                let drag = Dual::new(self.drag, drag);
                output.iter_mut().zip(&input[n..]).for_each(|(a, &v)| *a = *a - drag * v);
            }
            for (i, (a, factor)) in output.iter().zip(&self.per_acceleration).enumerate() {
                (out[i], out[j * n + i]) = (a.value * factor, a.slope * factor);
            }
        }
    }

    /// They leave out the drag, and the pull of the motion on its variations. Both only cost
    /// Newton's method an iteration, and the matrices stay as small as the model's.
    fn jacobians(&self, t: f64, y: &[f64], matrices: [&mut [f64]; 2]) {
        let (n, (input, output)) = (self.description().size(), &mut *self.dual.borrow_mut());
        let (t, state) = (Dual::fixed(self.time(t)), self.state(y));
        for (half, matrix) in matrices.into_iter().enumerate() {
            for j in 0..n {
                input.iter_mut().zip(&state).for_each(|(dual, &value)| *dual = Dual::fixed(value));
                input[half * n + j].slope = self.units[half * n + j];
                self.tangent.piece_accelerations(Arguments::new(&self.constants, t, input), output);
                (0..n).for_each(|i| matrix[i * n + j] = output[i].slope * self.per_acceleration[i]);
            }
        }
    }

    fn check(&self, t: f64, y: &[f64], scope: Scope) -> Result<(), Error> {
        let (t, x) = (self.time(t), self.state(y));
        self.tangent.field.system.check(t, &x, scope)?;
        self.tangent.field.check(t, &x)
    }
}
