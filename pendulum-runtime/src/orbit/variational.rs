//! The variational equations `δq̈ = (∂a/∂q) δq + (∂a/∂v) δq̇`, with one pass of dual numbers for
//! each variation. Together with the motion they are one second-order system for the integrator.
//!
//! Compare `TangentDynamicalSystem` in `DynamicalSystems.jl`, which multiplies the variations by
//! the Jacobian. Here the equations need no such matrix, and a variation may follow a parameter.

use core::cell::RefCell;

use super::field::VectorField;
use super::saltation::PieceKernels;
use crate::model::{
    Arguments, Description, Dynamic, First, Instance, Kernel, Kernels, Scope, fixed,
};
use crate::numerics::{Matrix, Vector, power_of_two};
use crate::ode::SecondOrder;
use crate::{Dual, Error};

/// A vector field with its derivatives.
#[derive(Clone)]
pub struct TangentField {
    pub field: VectorField,
    constants: Kernel<First>,
    accelerations: Kernel<First>,
    energies: Kernel<First>,
    momenta: Kernel<First>,
    piece: Option<PieceKernels>,
}

impl TangentField {
    pub fn new(model: &Instance<impl Kernels>) -> Self {
        let (constants, accelerations) = (Kernel::constants(model), Kernel::accelerations(model));
        let (energies, momenta) = (Kernel::energies(model), Kernel::momenta(model));
        Self {
            field: VectorField::new(model),
            constants,
            accelerations,
            energies,
            momenta,
            piece: PieceKernels::new(model),
        }
    }

    /// Those of the piece, which is the model itself if that is smooth.
    fn piece_constants(&self, parameters: &[First]) -> Vec<First> {
        let kernel = self.piece.as_ref().map_or(&self.constants, |piece| &piece.constants);
        kernel.call(Arguments::new(parameters, Dual::fixed(0.0), &[]))
    }

    fn piece_accelerations(&self, at: Arguments<'_, First>, out: &mut Vec<First>) {
        self.piece
            .as_ref()
            .map_or(&self.accelerations, |piece| &piece.accelerations)
            .write(at, out);
    }

    /// The energy and the momenta, with their slopes along `direction` and one parameter.
    ///
    /// The energy is `p·v − L`, which is conserved even where a `kinetic` term is linear in the rates.
    pub fn mechanics(
        &self,
        t: f64,
        x: &[f64],
        direction: &[f64],
        varied: Option<usize>,
    ) -> (First, Vec<First>) {
        let x: Vec<_> = x.iter().zip(direction).map(|(&x, &dx)| Dual::new(x, dx)).collect();
        let parameters = self.field.system.seeded(varied);
        let at = Arguments::new(&parameters, Dual::fixed(t), &x);
        let (momenta, energies) = (self.momenta.call(at), self.energies.call(at));
        let products = momenta.iter().zip(at.v).map(|(&p, &v)| p * v);
        (products.fold(energies[1] - energies[0], |sum, product| sum + product), momenta)
    }

    /// The energy, with its slope by one parameter.
    pub fn energy(&self, x: &[f64], varied: Option<usize>) -> First {
        self.mechanics(0.0, x, &vec![0.0; x.len()], varied).0
    }

    pub fn energy_gradient(&self, x: &[f64]) -> Vector {
        Vector::from_fn(x.len(), |i, _| {
            let direction: Vec<_> = (0..x.len()).map(|j| f64::from(i == j)).collect();
            self.mechanics(0.0, x, &direction, None).0.slope
        })
    }

    /// `∂f/∂x`.
    pub fn jacobian(&self, t: f64, x: &[f64]) -> Matrix {
        let (n, constants) = (x.len() / 2, fixed(self.field.constants()));
        let (mut input, mut output) = (fixed(x), Vec::new());
        let mut jacobian = Matrix::from_fn(2 * n, 2 * n, |i, j| f64::from(j == n + i));
        for j in 0..2 * n {
            input[j].slope = 1.0;
            self.accelerations
                .write(Arguments::new(&constants, Dual::fixed(t), &input), &mut output);
            input[j].slope = 0.0;
            (0..n).for_each(|i| jacobian[(n + i, j)] = output[i].slope);
        }
        jacobian
    }

    /// Whether energy is conserved with these parameters, as it is with a `damper` of 0.
    pub fn is_conservative(&self, near: &[f64]) -> bool {
        let conserves = |x: Vector| {
            let x = x.as_slice();
            let powers = self.energy_gradient(x).component_mul(&self.field.at(0.0, x));
            powers.sum().abs() <= 1e-12 * powers.abs().sum()
        };
        let description = self.field.system.description;
        !description.time_dependent
            && (description.conservative || self.field.probes(near).into_iter().all(conserves))
    }
}

/// The equations of a motion and of `count` variations of it.
///
/// The last variations may be driven, by a change of a parameter or of the drag.
///
/// The integrator's tolerance is partly absolute, so it gets the state and the time in natural
/// units. Those are powers of 2, which round nothing.
pub struct Variational<'a> {
    tangent: &'a TangentField,
    count: usize,
    /// Of each coordinate, and then of each rate.
    pub units: Vec<f64>,
    /// The inverse of the unit of time.
    pub frequency: f64,
    /// The inverse of the unit of each acceleration.
    per_acceleration: Vec<f64>,
    /// The side to which each switch is locked.
    pub(super) sides: Vec<f64>,
    constants: Vec<First>,
    plain_constants: Vec<f64>,
    drives: Vec<Drive>,
    /// Takes `drag · v` from the accelerations of a motion with variations.
    pub drag: f64,
    dual: RefCell<Scratch<First>>,
    plain: RefCell<Scratch<f64>>,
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
        let mut system = Self {
            tangent,
            count: free,
            units: (0..d).map(unit).collect(),
            frequency,
            per_acceleration: (n..d).map(|i| (unit(i) * frequency).recip()).collect(),
            sides: vec![0.0; tangent.field.system.description.switches.len()],
            constants: fixed(tangent.field.constants()),
            plain_constants: Vec::new(),
            drives: Vec::new(),
            drag: 0.0,
            dual: RefCell::new((vec![Dual::fixed(0.0); d], Vec::new())),
            plain: RefCell::new((vec![0.0; d], Vec::new())),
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
    }

    /// The drive of the block `j`, where block 0 is the motion's own.
    fn drive_of(&self, j: usize) -> Option<&Drive> {
        (j + self.drives.len()).checked_sub(self.count + 1).map(|k| &self.drives[k])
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
        parameters.resize(self.description().first_side(), Dual::fixed(0.0));
        parameters.extend(fixed(sides));
        parameters
    }

    /// Follows a change of the sides.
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
    }

    /// The motion's own state in the model's units, from the first block of each half of `y`.
    pub(super) fn state(&self, y: &[f64]) -> Vec<f64> {
        let n = self.description().size();
        let entries = y[..n].iter().chain(&y[y.len() / 2..]);
        entries.zip(&self.units).map(|(entry, unit)| entry * unit).collect()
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
        let ((input, output), (q, v)) = (&mut *self.dual.borrow_mut(), y.split_at(out.len()));
        for j in 1..=self.count {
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
