//! Generated code as the view of a model that the studies share.

use core::marker::PhantomData;

use super::{Equations, Expander, Model};
use crate::model::{
    Arguments, Convolution, Description, Expansion, Fixed, Instance, Kernels, recur,
};
use crate::{Array, Scalar};

pub struct Compiled<E, const N: usize>(pub PhantomData<fn() -> E>);

impl<E, const N: usize> Clone for Compiled<E, N> {
    fn clone(&self) -> Self {
        Self(PhantomData)
    }
}

/// A copy of the model's parameters, with its kernels.
pub fn instance<M: Model<N>, const N: usize>(model: &M) -> Instance<Compiled<M::Equations, N>> {
    Instance::owning(Compiled(PhantomData), model.parameters())
}

macro_rules! forward {
    ($($name:ident($($input:ident),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name<T: Scalar>(&self, at: Arguments<'_, T>) -> $result {
            E::$name(Array::of(at.p), at.t, $(Array::of(at.$input)),*)
        }
    )*};
}

impl<E: Equations<N>, const N: usize> Kernels for Compiled<E, N> {
    type Real = E::Real;
    type Size = Fixed<N>;
    type Parameters<T: Scalar> = E::Parameters<T>;
    type Constants<T: Scalar> = E::Constants<T>;
    type Piece = Compiled<E::Piece, N>;
    type PerGuard<T: Copy> = E::PerGuard<T>;

    const MAY_HAVE_LIMITS: bool = !E::DESCRIPTION.barriers.is_empty();
    const MAY_SWITCH: bool = E::DESCRIPTION.guards() > 0;
    const MAY_HAVE_CONTACTS: bool = !E::DESCRIPTION.contacts.is_empty();
    const MAY_BE_DRIVEN: bool = E::DESCRIPTION.driven;
    const MAY_BE_ARTICULATED: bool = E::DESCRIPTION.impedances != 0;
    const MAY_BE_DENSE: bool = E::DESCRIPTION.impedances == 0;
    const MARGIN: Option<usize> = E::MARGIN;

    #[inline(always)]
    fn size(&self) -> Fixed<N> {
        Fixed
    }

    #[inline(always)]
    fn description(&self) -> &'static Description {
        E::DESCRIPTION
    }

    #[inline(always)]
    fn filled_parameters<T: Scalar>(&self, value: T) -> E::Parameters<T> {
        Array::filled(value)
    }

    #[inline(always)]
    fn filled_constants<T: Scalar>(&self, value: T) -> E::Constants<T> {
        Array::filled(value)
    }

    #[inline(always)]
    fn per_guard<T: Copy>(&self, value: T) -> E::PerGuard<T> {
        Array::filled(value)
    }

    #[inline(always)]
    fn piece(&self) -> Self::Piece {
        Compiled(PhantomData)
    }

    forward! {
        constants() -> E::Constants<T>;
        accelerations(q, v) -> impl AsRef<[T]>;
        inverse_dynamics(q, v, a) -> impl AsRef<[T]>;
        hinge_forces(q, v, a) -> impl AsRef<[T]>;
        energies(q, v) -> impl AsRef<[T]>;
        momenta(q, v) -> impl AsRef<[T]>;
        powers(q, v, a) -> impl AsRef<[T]>;
        pose(q, v) -> impl AsRef<[T]>;
        pivots(q, v) -> impl AsRef<[T]>;
        margins(q, v) -> impl AsRef<[T]>;
        bounds() -> impl AsRef<[T]>;
        period() -> impl AsRef<[T]>;
        switches(q, v) -> impl AsRef<[T]>;
        contacts(q, v, a) -> impl AsRef<[T]>;
        response(q, v, a) -> impl AsRef<[T]>;
        impedances(q, v, a) -> impl AsRef<[T]>;
    }

    fn mass_matrix<T: Scalar>(&self, at: Arguments<'_, T>, matrix: &mut [T]) {
        let rows = matrix.as_chunks_mut().0;
        E::mass_matrix(Array::of(at.p), at.t, Array::of(at.q), Array::of(at.v), rows);
    }

    #[inline(always)]
    fn taylor_row(&self) -> usize {
        E::TAYLOR_ROW
    }

    #[inline(always)]
    fn expand<T: Convolution>(&self, expansion: Expansion<'_, T>) {
        E::taylor(Array::of(expansion.parameters), expansion);
    }
}

impl<T: Convolution, const N: usize> Expander<T, N> for Expansion<'_, T> {
    #[inline(always)]
    fn expand<
        const ROW: usize,
        const M: usize,
        const BASE: usize,
        const HISTORIES: usize,
        const NEXT: usize,
        P,
    >(
        self,
        parameters: &P,
        factors: &[[usize; 2]],
        start: impl Fn(&P, T, &[T; N], &[T; N]) -> [T; BASE],
        next: impl Fn(&[T; BASE], T, &[T; M], &[T; M], &[T; HISTORIES]) -> [T; NEXT],
    ) {
        let Expansion { t, scale, terms, rows, .. } = self;
        let base = start(parameters, t, Array::of(terms), Array::of(&terms[N..]));
        recur(
            (scale, N, terms),
            factors,
            rows.as_chunks_mut::<ROW>().0,
            &base,
            [[[t; M]; 3].as_flattened_mut(), &mut [t.constant_f32(0.0); HISTORIES]],
            #[inline(always)]
            |y, histories| next(&base, t, Array::of(y), Array::of(&y[M..]), Array::of(histories)),
        );
    }
}
