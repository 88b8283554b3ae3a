//! A model's kernels, with values for its parameters.

use bytemuck::TransparentWrapper;

use super::{Arguments, Description, Expansion, Kernels, Rows, Scope, Size, check};
use crate::scalar::{Isa, Job, Single, dispatch};
use crate::{Dual, Error, Real, Scalar};

/// What every study starts from. A state `y` is the coordinates and then the rates.
#[derive(Clone)]
pub struct Instance<E: Kernels> {
    pub kernels: E,
    parameters: E::Parameters<E::Real>,
    constants: E::Constants<E::Real>,
}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    /// There is a value for each parameter.
    pub fn new(kernels: E, values: &[R]) -> Self {
        let mut parameters = kernels.filled_parameters(R::ZERO);
        parameters.as_mut().copy_from_slice(values);
        Self::owning(kernels, parameters)
    }

    pub fn owning(kernels: E, parameters: E::Parameters<R>) -> Self {
        let constants = kernels.constants(Arguments::new(parameters.as_ref(), R::ZERO, &[]));
        Self { kernels, parameters, constants }
    }

    pub fn adopt(&mut self, parameters: E::Parameters<R>) {
        self.constants = self.kernels.constants(Arguments::new(parameters.as_ref(), R::ZERO, &[]));
        self.parameters = parameters;
    }

    pub fn copy_parameters(&self) -> E::Parameters<R> {
        self.parameters.clone()
    }

    #[inline(always)]
    pub fn description(&self) -> &'static Description {
        self.kernels.description()
    }

    #[inline(always)]
    pub fn parameters(&self) -> &[R] {
        self.parameters.as_ref()
    }

    #[inline(always)]
    pub fn constants(&self) -> &[R] {
        self.constants.as_ref()
    }

    #[inline(always)]
    pub fn at<'a>(&'a self, t: R, y: &'a [R]) -> Arguments<'a, R> {
        Arguments::new(self.parameters(), t, y)
    }

    /// Writes the accelerations, with the best instructions that the processor has.
    /// Each caller would otherwise compile the kernel again, for every set of instructions.
    #[inline(never)]
    pub fn accelerations(&self, t: R, y: &[R], out: &mut [R]) {
        dispatch(AtState { model: self, t, y, out });
    }

    /// Fills the terms of a Taylor series, likewise.
    #[inline(never)]
    pub fn expand(&self, t: R, scale: R, terms: &mut [R], rows: &mut [R]) {
        dispatch(Expanded { model: self, t, scale, terms, rows });
    }

    pub fn check_parameters(&self) -> Result<(), Error> {
        check(&self.kernels, self.at(R::ZERO, &[]), Scope::Parameters)
    }

    /// Checks that the model has an answer at this state.
    pub fn check(&self, t: R, y: &[R], scope: Scope) -> Result<(), Error> {
        check(&self.kernels, self.at(t, y), scope)?;
        let mut a = Rows::<R, _, 1>::zeros(self.kernels.size());
        self.accelerations(t, y, &mut a);
        self.description().check_finite("acceleration", t, &a)
    }

    /// Writes `∂a/∂q` and `∂a/∂v` by rows.
    pub fn jacobians(&self, t: R, y: &[R], matrices: [&mut [R]; 2]) {
        let (n, mut columns) = (self.kernels.size().get(), self.jacobian_columns(t, y));
        for matrix in matrices {
            for (j, column) in (0..n).zip(&mut columns) {
                (0..n).for_each(|i| matrix[i * n + j] = column[i]);
            }
        }
    }

    /// The columns of `∂a/∂q` and then of `∂a/∂v`, with one pass of dual numbers for each.
    pub fn jacobian_columns(&self, t: R, y: &[R]) -> impl Iterator<Item = Rows<R, E::Size, 1>> {
        let (size, t) = (self.kernels.size(), Dual::fixed(t));
        let (mut constants, mut point) =
            (self.kernels.filled_constants(t), Rows::<_, _, 2>::filled(size, t));
        fix(constants.as_mut(), self.constants());
        fix(&mut point, y);
        (0..2 * size.get()).map(move |j| {
            let mut column = Rows::zeros(size);
            point[j].slope = R::ONE;
            let at = Arguments::new(constants.as_ref(), t, &point);
            for (i, a) in plain_accelerations(&self.kernels, at).as_ref().iter().enumerate() {
                column[i] = a.slope;
            }
            point[j].slope = R::ZERO;
            column
        })
    }

    /// Gives `store` each `i`, `k` and `∂aᵢ/∂pₖ`.
    pub fn parameter_jacobian(&self, t: R, y: &[R], mut store: impl FnMut(usize, usize, R)) {
        let (t, count) = (Dual::fixed(t), self.parameters().len());
        let mut parameters = self.kernels.filled_parameters(t);
        let mut point = Rows::<_, _, 2>::filled(self.kernels.size(), t);
        fix(parameters.as_mut(), self.parameters());
        fix(&mut point, y);
        for k in 0..count {
            parameters.as_mut()[k].slope = R::ONE;
            let constants = self.kernels.constants(Arguments::new(parameters.as_ref(), t, &[]));
            parameters.as_mut()[k].slope = R::ZERO;
            let a =
                plain_accelerations(&self.kernels, Arguments::new(constants.as_ref(), t, &point));
            a.as_ref().iter().enumerate().for_each(|(i, a)| store(i, k, a.slope));
        }
    }

    /// Writes `∂L/∂q + Q`, the rate of the momenta along a motion.
    ///
    /// Since `M a = f`, it is the forcing plus the change in the momenta at constant rates.
    pub fn momentum_rates(&self, t: R, y: &[R], out: &mut [R]) {
        let (size, time) = (self.kernels.size(), Dual::new(t, R::ONE));
        let (mut parameters, mut point) =
            (self.kernels.filled_parameters(time), Rows::<_, _, 2>::filled(size, time));
        fix(parameters.as_mut(), self.parameters());
        fix(&mut point, y);
        point.iter_mut().zip(&y[size.get()..]).for_each(|(q, &v)| q.slope = v);
        let drift = self.kernels.momenta(Arguments::new(parameters.as_ref(), time, &point));
        let a = &Rows::<R, _, 1>::zeros(size);
        let minus_forcing = self.kernels.inverse_dynamics(Arguments { a, ..self.at(t, y) });
        for ((out, drift), &force) in out.iter_mut().zip(drift.as_ref()).zip(minus_forcing.as_ref())
        {
            *out = drift.slope - force;
        }
    }
}

fn fix<T: Scalar>(duals: &mut [Dual<T>], values: &[T]) {
    duals.iter_mut().zip(values).for_each(|(dual, &value)| *dual = Dual::fixed(value));
}

/// The kernel, compiled once for each scalar however many callers it has.
#[inline(never)]
pub(super) fn plain_accelerations<E: Kernels, T: Scalar>(
    kernels: &E,
    at: Arguments<'_, T>,
) -> impl AsRef<[T]> {
    kernels.accelerations(at)
}

struct AtState<'a, E: Kernels> {
    model: &'a Instance<E>,
    t: E::Real,
    y: &'a [E::Real],
    out: &'a mut [E::Real],
}

impl<E: Kernels> Job for AtState<'_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self { model, t, y, out } = self;
        let y = Single::wrap_slice(&y[..2 * model.kernels.size().get()]);
        let at = Arguments::new(Single::wrap_slice(model.constants()), Single::new(isa, t), y);
        let a = model.kernels.accelerations(at);
        out.copy_from_slice(Single::peel_slice(a.as_ref()));
    }
}

struct Expanded<'a, E: Kernels> {
    model: &'a Instance<E>,
    t: E::Real,
    scale: E::Real,
    terms: &'a mut [E::Real],
    rows: &'a mut [E::Real],
}

impl<E: Kernels> Job for Expanded<'_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        self.model.kernels.expand(Expansion {
            parameters: Single::wrap_slice(self.model.parameters()),
            t: Single::new(isa, self.t),
            scale: Single::new(isa, self.scale),
            terms: Single::wrap_slice_mut(self.terms),
            rows: Single::wrap_slice_mut(self.rows),
        });
    }
}
