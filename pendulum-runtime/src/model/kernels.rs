//! The one view of a model: its functions on slices, for any scalar.

use super::{Convolution, Description, Expansion, Size};
#[cfg(feature = "std")]
use crate::scalar::Row;
use crate::{Real, Scalar};

/// What a kernel is given. It reads only what it needs, and the rest may be empty.
#[derive(Clone, Copy)]
pub struct Arguments<'a, T> {
    /// The parameters, or for the accelerations the constants.
    pub p: &'a [T],
    /// The time. Constants are made from it, since SIMD lanes cannot be made from nothing.
    pub t: T,
    pub q: &'a [T],
    pub v: &'a [T],
    pub a: &'a [T],
}

impl<'a, T> Arguments<'a, T> {
    /// At the state `y`: the coordinates and then the rates, or nothing.
    #[inline(always)]
    pub fn new(p: &'a [T], t: T, y: &'a [T]) -> Self {
        let (q, v) = y.split_at(y.len() / 2);
        Self { p, t, q, v, a: &[] }
    }
}

/// What the accelerations are given in an ensemble. The members beyond `width` are idle.
#[cfg(feature = "std")]
#[derive(Clone, Copy)]
pub struct BlockArguments<'a, R> {
    pub width: usize,
    pub constants: &'a [Row<R>],
    pub t: &'a Row<R>,
    /// The value and the rate of each coordinate.
    pub states: &'a [[Row<R>; 2]],
}

/// Generated code provides this, and so does an evaluated module. A kernel is compiled only for
/// the scalars that a program calls it with. Where the model has no answer, results are not finite.
pub trait Kernels: Clone + Send + Sync + 'static {
    /// The float of its runs.
    type Real: Real;
    type Size: Size;
    type Parameters<T: Scalar>: AsRef<[T]> + AsMut<[T]> + Clone + Send + Sync;
    type Constants<T: Scalar>: AsRef<[T]> + AsMut<[T]> + Clone + Send + Sync;
    /// The model between two events, which is smooth. It is what runs integrate. After the user's
    /// parameters it takes the modes and the sides that say which piece it is. A smooth model is its own piece.
    type Piece: Kernels<Real = Self::Real, Size = Self::Size>;
    /// An array of [`Description::guards`] entries.
    type PerGuard<T: Copy>: AsRef<[T]> + AsMut<[T]> + Clone;

    /// False if it is known at compile time to have no hard springs, which spares compiling their checks.
    const MAY_HAVE_LIMITS: bool = true;
    /// Likewise for any switch or contact, for contacts alone, and for prescribed motion.
    const MAY_SWITCH: bool = true;
    const MAY_HAVE_CONTACTS: bool = true;
    const MAY_BE_DRIVEN: bool = true;
    /// Likewise for the two kinds of matrix in an implicit step.
    const MAY_BE_ARTICULATED: bool = true;
    const MAY_BE_DENSE: bool = true;
    /// Whether it has `accelerate_block`. Otherwise an ensemble calls it for each SIMD register.
    const TAKES_BLOCKS: bool = false;
    /// If it has no `accelerate_block`, and its accelerations have a fallback: the constant that is
    /// positive where their usual route holds.
    const MARGIN: Option<usize> = None;

    fn size(&self) -> Self::Size;
    fn description(&self) -> &'static Description;
    /// Room for the parameters, with `value` in every place.
    fn filled_parameters<T: Scalar>(&self, value: T) -> Self::Parameters<T>;
    fn filled_constants<T: Scalar>(&self, value: T) -> Self::Constants<T>;
    fn per_guard<T: Copy>(&self, value: T) -> Self::PerGuard<T>;
    fn piece(&self) -> Self::Piece;

    /// The terms of the accelerations that depend on the parameters alone.
    fn constants<T: Scalar>(&self, at: Arguments<'_, T>) -> Self::Constants<T>;
    /// The solution `a` of `M a = f`.
    fn accelerations<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// Shows `out` those of each coordinate in a whole block. `room` is its own from call to call.
    #[cfg(feature = "std")]
    fn accelerate_block(
        &self,
        _at: BlockArguments<'_, Self::Real>,
        _room: &mut Vec<Row<Self::Real>>,
        _out: &mut dyn FnMut(usize, &Row<Self::Real>),
    ) {
    }
    /// `M a − f`.
    fn inverse_dynamics<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// x and y of the force on each link at its hinge.
    fn hinge_forces<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// Writes `M`, row by row.
    fn mass_matrix<T: Scalar>(&self, at: Arguments<'_, T>, matrix: &mut [T]);
    /// The kinetic and the potential energy.
    fn energies<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// `∂L/∂v`.
    fn momenta<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The power of the non-conservative loads, and that of the support and the prescribed
    /// angles. Along a motion they add up to `dE/dt`.
    fn powers<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The numbers behind a `Pose`.
    fn pose<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// For each coordinate, the share of its inertia that is left once the coordinates beyond it
    /// may give way. The mass matrix is singular where one is 0.
    fn pivots<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// `1 − |x|/a` for each hard spring: 1 when it is relaxed and 0 at its limit.
    fn margins<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The values that [`Description::bounds`] names.
    fn bounds<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The model's `period`, or nothing if it states none.
    fn period<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;

    /// The argument of each of [`Description::switches`]. Only a piece has this and the next two.
    fn switches<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The numbers behind a `Joint`, for each of [`Description::contacts`].
    fn contacts<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The jump in the rates. For each joint, `at.a` is an impulse if it is free, and the jump in
    /// its own rate if it is held. There is none if [`Description::bases`] is empty.
    fn response<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;
    /// The inertia, damping and stiffness of each body and joint: see [`Description::impedances`].
    fn impedances<T: Scalar>(&self, at: Arguments<'_, T>) -> impl AsRef<[T]>;

    /// How many numbers the Taylor recurrences keep for each order: 0 if there are none.
    fn taylor_row(&self) -> usize;
    /// Runs those recurrences.
    fn expand<T: Convolution>(&self, expansion: Expansion<'_, T>);
}

/// Fills a symmetric matrix from its products with the unit vectors, for which `unit` is the room.
pub fn from_products<T: Scalar, Product: AsRef<[T]>>(
    matrix: &mut [T],
    unit: &mut [T],
    times: impl Fn(&[T]) -> Product,
) {
    let n = unit.len();
    for i in 0..n {
        for (j, entry) in unit.iter_mut().enumerate() {
            *entry = entry.constant_f32(f32::from(i == j));
        }
        // Mirroring makes it symmetric to the last bit.
        for (j, &entry) in times(unit).as_ref()[..=i].iter().enumerate() {
            (matrix[i * n + j], matrix[j * n + i]) = (entry, entry);
        }
    }
}
