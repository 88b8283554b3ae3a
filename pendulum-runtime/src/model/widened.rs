//! A model's kernels with `f64` as the float of its runs, whatever its own is.

use super::{Arguments, Convolution, Description, Expansion, Kernels};
use crate::Scalar;

/// It has no Taylor series.
#[derive(Clone)]
pub struct Widened<E>(pub E);

macro_rules! forward {
    ($($name:ident)*) => {$(
        #[inline(always)]
        fn $name<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]> {
            self.0.$name(at)
        }
    )*};
}

impl<E: Kernels> Kernels for Widened<E> {
    type Real = f64;
    type Size = E::Size;
    type Parameters<T: Scalar> = E::Parameters<T>;
    type Constants<T: Scalar> = E::Constants<T>;
    type Piece = Widened<E::Piece>;
    type PerGuard<T: Copy> = E::PerGuard<T>;

    const MARGIN: Option<usize> = E::MARGIN;

    #[inline(always)]
    fn size(&self) -> E::Size {
        self.0.size()
    }

    fn description(&self) -> &'static Description {
        self.0.description()
    }

    fn filled_parameters<T: Scalar>(&self, value: T) -> E::Parameters<T> {
        self.0.filled_parameters(value)
    }

    fn filled_constants<T: Scalar>(&self, value: T) -> E::Constants<T> {
        self.0.filled_constants(value)
    }

    fn per_guard<T: Copy>(&self, value: T) -> E::PerGuard<T> {
        self.0.per_guard(value)
    }

    fn piece(&self) -> Self::Piece {
        Widened(self.0.piece())
    }

    fn constants<T: Scalar>(&self, at: Arguments<'_, T>) -> E::Constants<T> {
        self.0.constants(at)
    }

    forward! {
        accelerations inverse_dynamics energies momenta powers pose pivots margins bounds period
        switches contacts response hinge_forces impedances
    }

    fn mass_matrix<T: Scalar>(&self, at: Arguments<'_, T>, matrix: &mut [T]) {
        self.0.mass_matrix(at, matrix);
    }

    fn taylor_row(&self) -> usize {
        0
    }

    fn expand<T: Convolution>(&self, _: Expansion<'_, T>) {}
}
