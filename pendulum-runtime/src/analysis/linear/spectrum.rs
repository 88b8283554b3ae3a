//! Eigenvalues of very different sizes, each with the digits that its own size allows.
//!
//! The QR algorithm errs in proportion to the largest eigenvalue, which drowns the slow modes of a
//! long chain. Where it does, they come from a second matrix with the eigenvalues `1/(z − σ)`, in
//! which they are the largest. This is the shift-and-invert transformation, with the shift `σ` among
//! the slow modes.
//!
//! Compare the `sigma` of `SciPy`'s `eigs`, which finds a few eigenvalues so. Here both solves are
//! dense and whole, and are joined at a gap in the spectrum.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::Error;
use crate::numerics::{Complex, Eigen, Matrix, sort};

/// How many times its estimated rounding error a part of an eigenvalue must be, to count.
const MARGIN: f64 = 8.0;
/// An eigenvalue is slow below this share of the largest. A faster one has few digits to gain.
const SLOW: f64 = 1e-4;
/// How many of the slowest are looked at: enough to get past the double 0 of a free cart.
const SLOWEST: usize = 5;
/// The relative error of the inverted matrix at which it is of no use.
const ROUGH: f64 = 1e-7;
/// The ratio of two moduli between which the two solves may be joined.
const GAP: f64 = 1.01;

/// Gives the inverted matrix for a shift, and the factor by which forming it magnifies rounding.
type Invert<'a> = dyn Fn(f64) -> Option<(Matrix, f64)> + 'a;

/// How much the slow eigenvalues are worth.
#[derive(Clone, Copy, PartialEq)]
pub enum Digits {
    All,
    /// The sign of each part and about seven digits, for which one solve is often enough.
    Enough,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Origin {
    pub is_inverted: bool,
    /// Among the values of its [`Eigen`].
    pub index: usize,
}

pub struct Spectrum {
    /// A part that is within rounding of 0 is exactly 0.
    pub values: Vec<(Complex, Origin)>,
    direct: Solve,
    inverted: Option<Solve>,
}

impl Spectrum {
    pub fn new(matrix: &Matrix, digits: Digits, invert: &Invert<'_>) -> Result<Self, Error> {
        let direct = Solve::new(Eigen::new(matrix)?, None);
        let last = direct.slow_count().min(SLOWEST).checked_sub(1);
        let last = last.filter(|_| digits == Digits::All || !direct.is_enough());
        let mut inverted = last.and_then(|last| direct.shifted(last, invert));
        // The direct solve may have shown only its noise, so that the shift is far too large.
        if let Some((slow, last)) = inverted.as_ref().zip(last)
            && slow.shift.is_some_and(|shift| slow.modulus(last) < SLOW * shift)
            && let Some(slower) = slow.shifted(last, invert)
        {
            inverted = Some(slower);
        }
        let slow_values = |slow: &Solve| slow.cleaned(0..slow.better_than(&direct));
        let mut values = inverted.as_ref().map_or(Vec::new(), slow_values);
        values.extend(direct.cleaned(values.len()..matrix.nrows()));
        Ok(Self { values, direct, inverted })
    }

    pub fn eigen(&self, origin: Origin) -> &Eigen {
        &self.inverted.as_ref().filter(|_| origin.is_inverted).unwrap_or(&self.direct).eigen
    }
}

/// One matrix's view of the eigenvalues `z`. A *rank* counts them from the smallest.
struct Solve {
    eigen: Eigen,
    shift: Option<f64>,
    /// By rank, each `z` and its index in `eigen`.
    ranked: Vec<(Complex, usize)>,
    /// Those of `may_have`, since conjugates ask the same, and so do all real eigenvalues.
    answers: RefCell<BTreeMap<[u64; 2], bool>>,
}

impl Solve {
    fn new(eigen: Eigen, shift: Option<f64>) -> Self {
        let z = |&value: &Complex| match shift {
            None => value,
            Some(_) if value == Complex::ZERO => f64::INFINITY.into(),
            Some(shift) => value.finv() + shift,
        };
        let mut ranked: Vec<_> = eigen.values.iter().map(z).zip(0..).collect();
        sort(&mut ranked, |a, b| a.0.norm_sqr().total_cmp(&b.0.norm_sqr()));
        Self { eigen, shift, ranked, answers: RefCell::default() }
    }

    fn modulus(&self, rank: usize) -> f64 {
        self.ranked[rank].0.norm()
    }

    /// `|dz/dν|`, for the eigenvalue `ν` of the matrix.
    fn magnification(&self, rank: usize) -> f64 {
        self.shift.map_or(1.0, |shift| (self.ranked[rank].0 - shift).norm_sqr())
    }

    /// The rounding error, were the eigenvalue well conditioned.
    fn error(&self, rank: usize) -> f64 {
        self.magnification(rank) * self.eigen.backward_error
    }

    /// Whether rounding may be all that keeps a part from 0. Parts below `least` do not count.
    fn is_doubtful(&self, rank: usize, least: f64) -> bool {
        let z = self.ranked[rank].0;
        let most = MARGIN * self.magnification(rank) * self.eigen.largest_error();
        let is_small = |part: f64| (least..=most).contains(&part.abs());
        is_small(z.re) && self.may_have(Complex::new(0.0, z.im.abs()))
            || z.im != 0.0 && is_small(z.im) && self.may_have(z.re.into())
    }

    /// Whether `z` may be an eigenvalue, for all that rounding tells.
    fn may_have(&self, z: Complex) -> bool {
        let value = self.shift.map_or(z, |shift| (z - shift).finv());
        let mut answers = self.answers.borrow_mut();
        *answers
            .entry([z.re, z.im].map(f64::to_bits))
            .or_insert_with(|| !self.eigen.excludes(value))
    }

    /// Whether the slow eigenvalues have [`Digits::Enough`].
    fn is_enough(&self) -> bool {
        self.error(0) <= 1e-7 * self.modulus(0)
            && !(0..self.slow_count()).any(|rank| self.is_doubtful(rank, 0.0))
    }

    fn slow_count(&self) -> usize {
        let largest = self.ranked.last().map_or(0.0, |entry| entry.0.norm());
        self.ranked.partition_point(|entry| entry.0.norm() < SLOW * largest)
    }

    /// With 0 for each part that is within rounding of it.
    fn cleaned(&self, ranks: core::ops::Range<usize>) -> Vec<(Complex, Origin)> {
        let clean = |rank: usize| {
            let ((value, index), scale) = (self.ranked[rank], MARGIN * self.magnification(rank));
            let least = scale * self.eigen.backward_error;
            let doubtful = self.is_doubtful(rank, least);
            // Conjugates share one estimate, so that they stay conjugates.
            let first = index - usize::from(self.eigen.values[index].im < 0.0);
            let noise = if doubtful { scale * self.eigen.error(first) } else { least };
            let [re, im] =
                [value.re, value.im].map(|part| if part.abs() <= noise { 0.0 } else { part });
            (Complex::new(re, im), Origin { is_inverted: self.shift.is_some(), index })
        };
        ranks.map(clean).collect()
    }

    /// The inverted solve, with a shift near the eigenvalue of this rank and clear of each.
    fn shifted(&self, last: usize, invert: &Invert<'_>) -> Option<Self> {
        let clearance = |&shift: &f64| {
            self.ranked.iter().map(|entry| (entry.0 / shift - 1.0).norm()).fold(f64::MAX, f64::min)
        };
        let shifts = [1.0, 1.5, 2.0].map(|factor| factor * self.modulus(last));
        let best = shifts.into_iter().max_by(|a, b| clearance(a).total_cmp(&clearance(b)));
        let shift = best.filter(|&shift| shift > 0.0)?;
        // Otherwise a mode without stiffness lies at the shift, and nothing is to be gained.
        let (matrix, condition) = invert(shift).filter(|found| found.1 * f64::EPSILON < ROUGH)?;
        let mut eigen = Eigen::new(&matrix).ok()?;
        eigen.backward_error += condition * f64::EPSILON * eigen.norm;
        Some(Self::new(eigen, Some(shift)))
    }

    /// How many of the smallest eigenvalues are better taken from this solve.
    fn better_than(&self, direct: &Self) -> usize {
        let ranks: Vec<_> = (0..self.ranked.len()).collect();
        let count = ranks.partition_point(|&rank| self.error(rank) < direct.error(rank));
        // Both must have the same values below the joint, or one would be lost and another doubled.
        let is_gap = |&rank: &usize| {
            let below = self.modulus(rank - 1).max(direct.modulus(rank - 1));
            GAP * below < self.modulus(rank).min(direct.modulus(rank))
        };
        (1..=count.min(ranks.len() - 1)).rfind(is_gap).unwrap_or(0)
    }
}
