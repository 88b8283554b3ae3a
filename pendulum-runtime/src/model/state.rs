//! Where a model is and how fast it moves.

use crate::Real;

/// The coordinates and their rates: the cart first, then the links as they are written, each
/// with its angle before its extension.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(bound(serialize = "T: serde::Serialize", deserialize = "T: serde::Deserialize<'de>"))
)]
#[repr(C)]
pub struct State<T, const N: usize> {
    /// The coordinates, in radians; the cart's and an extension are in metres. Angles never wrap.
    #[cfg_attr(feature = "serde", serde(with = "serde_arrays"))]
    pub q: [T; N],
    /// Their rates, per second.
    #[cfg_attr(feature = "serde", serde(with = "serde_arrays"))]
    pub v: [T; N],
}

impl<T, const N: usize> State<T, N> {
    /// A state with coordinates `q` and rates `v`.
    pub const fn new(q: [T; N], v: [T; N]) -> Self {
        Self { q, v }
    }
}

impl<R: Real, const N: usize> State<R, N> {
    /// A state with coordinates `q` and no motion.
    pub const fn at_rest(q: [R; N]) -> Self {
        Self { q, v: [R::ZERO; N] }
    }

    /// From the coordinates and then the rates, in `f64`. Rates that are left off are 0.
    pub(crate) fn narrowed(y: &[f64]) -> Self {
        let entry = |i: usize| y.get(i).map_or(R::ZERO, |&x| R::from_f64(x));
        Self::new(core::array::from_fn(entry), core::array::from_fn(|i| entry(N + i)))
    }

    /// The coordinates and then the rates, as the studies hold a state.
    #[cfg(feature = "analysis")]
    pub(crate) fn widened(&self) -> Vec<f64> {
        super::system::widened([self.q, self.v].as_flattened())
    }
}

/// At rest, with every coordinate 0.
impl<R: Real, const N: usize> Default for State<R, N> {
    fn default() -> Self {
        Self::at_rest([R::ZERO; N])
    }
}
