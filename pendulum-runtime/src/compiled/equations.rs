//! The interface between generated code and the runtime.

use crate::model::{self, Description};
use crate::ode::Method;
use crate::scalar::converted;
use crate::{Array, Real, Scalar};

/// Declares kernels from the parameters, the time and some arrays. `=` gives a default result.
macro_rules! hidden_kernels {
    ($($name:ident($($input:ident),*) -> $result:ty $(= $default:expr)?;)*) => {$(
        hidden_kernels!([fn $name<T: Scalar>(_: &Self::Parameters<T>, _: T, $($input: &[T; N]),*) -> $result] $($default)?);
    )*};
    ([$($signature:tt)*]) => { #[doc(hidden)] $($signature)*; };
    ([$($signature:tt)*] $default:expr) => { #[doc(hidden)] $($signature)* { $default } };
}

/// A model's equations, for any [`Scalar`]. The macros implement this; nothing else should.
///
/// Everyday calls are on [`Model`](super::Model). Come here to put your own dual numbers through
/// the dynamics: the parameters are scalars too, in the order of
/// [`parameter_names`](super::Model::parameter_names).
///
/// No function here allocates or panics. Where the model has no answer, results are not finite.
pub trait Equations<const N: usize>: 'static {
    /// The float of the model's fields and states.
    type Real: Real;
    /// An array with one `T` for each parameter.
    type Parameters<T: Scalar>: Array<T> + Send + Sync + 'static;
    /// An array of the terms that depend on the parameters alone.
    type Constants<T: Scalar>: Array<T> + Send + Sync + 'static;
    /// An array with one `T` for each link, those with a prescribed angle included.
    type PerLink<T: Copy>: Array<T>;
    /// The accelerations and all else that their slopes need. If it is empty, there are no tangents.
    #[doc(hidden)]
    type Intermediates<T: Scalar>: Array<T>;
    /// The same model between two events: see `Kernels::Piece`.
    #[doc(hidden)]
    type Piece: Equations<N, Real = Self::Real>;
    #[doc(hidden)]
    type PerGuard<T: Copy>: Array<T>;

    /// The method that [`simulate`](crate::integrate::Simulate::simulate) uses unless it is told
    /// otherwise.
    type Method: Method<Self::Real> + Default;

    #[doc(hidden)]
    const TAYLOR_ROW: usize = 0;
    /// See `Kernels::MARGIN`.
    #[doc(hidden)]
    const MARGIN: Option<usize> = None;

    #[doc(hidden)]
    const DESCRIPTION: &'static Description;

    /// The terms of [`accelerations`](Self::accelerations) that depend on the parameters alone.
    /// Constants are made from `like`, whose value is not used.
    fn constants<T: Scalar>(p: &Self::Parameters<T>, like: T) -> Self::Constants<T>;

    /// The solution `a` of `M a = f`. Dry friction has its sliding law, and stops do nothing.
    fn accelerations<T: Scalar>(k: &Self::Constants<T>, t: T, q: &[T; N], v: &[T; N]) -> [T; N];

    /// The kinetic and the potential energy.
    fn energies<T: Scalar>(p: &Self::Parameters<T>, t: T, q: &[T; N], v: &[T; N]) -> [T; 2];

    /// `M a − f`: the generalised forces to add so that the accelerations are `a`.
    fn inverse_dynamics<T: Scalar>(
        p: &Self::Parameters<T>,
        t: T,
        q: &[T; N],
        v: &[T; N],
        a: &[T; N],
    ) -> [T; N];

    // `Kernels` says what the rest compute.
    hidden_kernels! {
        momenta(q, v) -> [T; N];
        powers(q, v, a) -> [T; 2];
        // x and y of the force on each link at its hinge.
        hinge_forces(q, v, a) -> impl Array<T>;
        pose(q, v) -> impl Array<T>;
        pivots(q, v) -> [T; N];
        margins(_q, _v) -> impl Array<T> = [] as [T; 0];
        bounds() -> impl Array<T> = [] as [T; 0];
        period() -> impl Array<T> = [] as [T; 0];
        switches(_q, _v) -> impl Array<T> = [] as [T; 0];
        contacts(_q, _v, _a) -> impl Array<T> = [] as [T; 0];
        response(_q, _v, _a) -> impl Array<T> = [] as [T; 0];
        impedances(_q, _v, _a) -> impl Array<T> = [] as [T; 0];
    }

    #[doc(hidden)]
    fn intermediates<T: Scalar>(
        _: &Self::Parameters<T>,
        t: T,
        _: &[T; N],
        _: &[T; N],
    ) -> Self::Intermediates<T> {
        Array::filled(t)
    }

    /// The slopes of the accelerations as the coordinates move in a direction.
    #[doc(hidden)]
    fn along_positions<T: Scalar>(_: &Self::Intermediates<T::Real>, t: T, _: &[T; N]) -> [T; N] {
        [t; N]
    }

    /// The same as the rates move.
    #[doc(hidden)]
    fn along_rates<T: Scalar>(_: &Self::Intermediates<T::Real>, t: T, _: &[T; N]) -> [T; N] {
        [t; N]
    }

    #[doc(hidden)]
    fn mass_matrix<T: Scalar>(
        p: &Self::Parameters<T>,
        t: T,
        q: &[T; N],
        v: &[T; N],
        rows: &mut [[T; N]],
    );

    /// Hands the Taylor recurrences, if the model has them, to `expander`.
    #[doc(hidden)]
    fn taylor<T: Scalar>(_: &Self::Parameters<T>, _: impl Expander<T, N>) {}
}

/// Runs a model's Taylor recurrences, whose sizes only the generated code knows.
///
/// `recur` says what `start` and `next` give. They integrate `M` unknowns, of which the first `N` are
/// the coordinates, and `ROW` numbers are kept of each order.
#[doc(hidden)]
pub trait Expander<T: Scalar, const N: usize> {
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
    );
}

/// `fast(constants)` where `margin` is positive, and `safe(constants)` elsewhere, lane by lane.
#[doc(hidden)]
#[inline(always)]
pub fn guarded<T: Scalar, const K: usize, const N: usize>(
    constants: &[T; K],
    margin: T,
    fast: impl FnOnce(&[T; K]) -> [T; N],
    safe: impl FnOnce(&[T; K]) -> [T; N],
) -> [T; N] {
    if const { T::UNGUARDED } {
        return fast(constants);
    }
    let usable = margin.constant_f32(0.0).less(margin);
    if !T::any(usable) {
        return rarely(constants, margin, safe);
    }
    let mut result = fast(constants);
    if !T::all(usable) {
        let fallback = rarely(constants, margin, safe);
        for i in 0..N {
            result[i] = T::select(usable, result[i], fallback[i]);
        }
    }
    result
}

/// The copy lets the usual path keep its constants in registers.
#[inline(always)]
fn rarely<T: Scalar, const K: usize, const N: usize>(
    constants: &[T; K],
    like: T,
    work: impl FnOnce(&[T; K]) -> [T; N],
) -> [T; N] {
    let copy = *constants;
    let mut result = like.outlined(
        #[inline(always)]
        || work(&copy),
    );
    // Handed over one by one, a few results need not share memory with those of the usual path,
    // whose copy from there would stall.
    if N <= 20 {
        result = converted(&result, like, core::hint::black_box);
    }
    result
}

/// Fills a symmetric matrix from its products with the unit vectors.
#[doc(hidden)]
pub fn from_products<T: Scalar, const N: usize>(
    rows: &mut [[T; N]],
    like: T,
    times: impl Fn(&[T; N]) -> [T; N],
) {
    model::from_products(rows.as_flattened_mut(), &mut [like; N], |unit| times(Array::of(unit)));
}
