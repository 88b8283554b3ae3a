//! Stands in for the equations of a model with a mistake, so that the mistake is the only error.

use core::marker::PhantomData;

use super::Equations;
use crate::model::Description;
use crate::{Array, Real, Scalar};

/// It is only ever emitted beside a `compile_error!`, so none of its functions can run.
pub struct Unfinished<R, const PARAMETERS: usize, const LINKS: usize>(PhantomData<R>);

macro_rules! never_run {
    ($($name:ident($($argument:ty),*) -> $result:ty;)*) => {$(
        fn $name<T: Scalar>(_: &[T; PARAMETERS], t: T, $(_: $argument),*) -> $result {
            Array::filled(t)
        }
    )*};
}

#[allow(refining_impl_trait)]
impl<R: Real, const PARAMETERS: usize, const LINKS: usize, const N: usize> Equations<N>
    for Unfinished<R, PARAMETERS, LINKS>
{
    type Real = R;
    type Parameters<T: Scalar> = [T; PARAMETERS];
    type Constants<T: Scalar> = [T; PARAMETERS];
    type PerLink<T: Copy> = [T; LINKS];
    type Intermediates<T: Scalar> = [T; 0];
    type Piece = Self;
    type PerGuard<T: Copy> = [T; 0];
    type Method = crate::ode::Auto;

    const DESCRIPTION: &'static Description = panic!("this model has a mistake");

    never_run! {
        constants() -> [T; PARAMETERS];
        accelerations(&[T; N], &[T; N]) -> [T; N];
        energies(&[T; N], &[T; N]) -> [T; 2];
        inverse_dynamics(&[T; N], &[T; N], &[T; N]) -> [T; N];
        momenta(&[T; N], &[T; N]) -> [T; N];
        powers(&[T; N], &[T; N], &[T; N]) -> [T; 2];
        hinge_forces(&[T; N], &[T; N], &[T; N]) -> [T; 0];
        pose(&[T; N], &[T; N]) -> [T; 0];
        pivots(&[T; N], &[T; N]) -> [T; N];
    }

    fn mass_matrix<T: Scalar>(_: &[T; PARAMETERS], _: T, _: &[T; N], _: &[T; N], _: &mut [[T; N]]) {
    }
}
