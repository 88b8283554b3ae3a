//! A vector field with its exact derivatives.

use super::VectorField;
use super::saltation::PieceKernels;
use crate::Dual;
use crate::model::{Arguments, First, Instance, Kernel, Kernels, fixed};
use crate::numerics::{Matrix, Vector};
use crate::scalar::Gradient;

#[derive(Clone)]
pub struct TangentField {
    pub field: VectorField,
    constants: Kernel<First>,
    accelerations: Kernel<First>,
    energies: Kernel<First>,
    momenta: Kernel<First>,
    pub(super) piece: Option<PieceKernels>,
    /// The piece's accelerations for several variations at once, if they were asked for.
    pub(super) gradients: Option<Kernel<Gradient>>,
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
            gradients: None,
        }
    }

    /// With one more kernel to compile, which makes many variations a few times as fast.
    pub fn with_gradients(model: &Instance<impl Kernels>) -> Self {
        Self { gradients: Some(Kernel::accelerations(&model.piece())), ..Self::new(model) }
    }

    /// Those of the piece, which is the model itself if that is smooth.
    pub(super) fn piece_constants(&self, parameters: &[First]) -> Vec<First> {
        let kernel = self.piece.as_ref().map_or(&self.constants, |piece| &piece.constants);
        kernel.call(Arguments::new(parameters, Dual::fixed(0.0), &[]))
    }

    pub(super) fn piece_accelerations(&self, at: Arguments<'_, First>, out: &mut Vec<First>) {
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
