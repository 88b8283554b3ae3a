//! Runs a model's Taylor recurrences, order by order.

use bytemuck::TransparentWrapper;

use crate::scalar::{Isa, Lanes, Single};
use crate::{Real, Scalar};

/// How many registers of histories are summed at once, which hides the latency of the sums.
const REGISTERS: usize = 4;

/// Asks for the states in `terms` that make the motion `Σ terms[k] θᵏ` at `t + θ·scale`. The first
/// is given.
pub struct Expansion<'a, T> {
    pub parameters: &'a [T],
    pub t: T,
    pub scale: T,
    pub terms: &'a mut [T],
    /// Room for a row of `Kernels::taylor_row` numbers for each term.
    pub rows: &'a mut [T],
    /// Whether a model with two recurrences must take the one that holds for all masses.
    pub is_cautious: bool,
    /// Such a model leaves here what is positive in the lanes where the other one holds.
    pub margin: &'a mut T,
}

impl<T: Scalar> Expansion<'_, T> {
    /// Whether to take the recurrence that has this margin.
    #[inline(always)]
    pub fn accepts(&mut self, margin: T) -> bool {
        *self.margin = margin;
        !self.is_cautious && T::any(margin.constant_f32(0.0).less(margin))
    }
}

/// For each product, the first places in a row that hold its two series. Many series serve twice.
pub type Factors = [[usize; 2]];

/// A scalar that the recurrences run on.
pub trait Convolution: Scalar {
    /// `histories[i] = Σ first[i] · second[i]`, over all pairs of rows that mirror each other.
    fn convolve(factors: &Factors, rows: &[impl AsRef<[Self]>], histories: &mut [Self]);

    /// Copies as much of the `series` as that reads.
    fn keep(factors: &Factors, series: &[Self], row: &mut [Self]);
}

/// Finds each order from those below it.
///
/// `y` and `a` start as order 0 of the state and of the accelerations, and the `histories` as 0.
/// `next` is the compiler's recurrence: from order `k` of the state and the histories, it gives
/// order `k` of each product's first series, of its second, and of the accelerations.
#[inline(always)]
pub fn recur<T: Convolution, Row: AsRef<[T]>>(
    (scale, terms): (T, &mut [T]),
    factors: &Factors,
    rows: &mut [impl AsRef<[T]> + AsMut<[T]>],
    [y, a, histories]: [&mut [T]; 3],
    next: impl Fn(&[T], &[T]) -> Row,
) {
    let (n, products) = (a.len(), histories.len() - 3);
    let (zero, one) = (scale.constant_f32(0.0), scale.constant_f32(1.0));
    let (mut order, mut time, count) = (one, scale, terms.len() / (2 * n));
    for k in 1..count {
        let (inverse, term) = (one / order, &mut terms[2 * n * k..][..2 * n]);
        for i in 0..n {
            (y[i], y[n + i]) = (y[n + i] * (scale * inverse), a[i] * (scale * inverse));
            (term[i], term[n + i]) = (y[i], y[n + i]);
        }
        if k + 1 == count {
            break;
        }
        T::convolve(factors, &rows[..k - 1], &mut histories[..products]);
        histories[products..].copy_from_slice(&[order, inverse, time]);
        let row = next(y, histories);
        T::keep(factors, &row.as_ref()[..2 * products], rows[k - 1].as_mut());
        a.copy_from_slice(&row.as_ref()[2 * products..]);
        (order, time) = (order + one, zero);
    }
}

/// How many products of [`Lanes`] are summed at once.
const GROUP: usize = 8;

/// Does `$work` for each group of the `$factors`. The first groups are written out, so that the
/// compiler knows their places, and loads a series that serves twice only once.
macro_rules! for_groups {
    ($group:ident at $first:ident in $factors:ident, $work:block) => {
        for_groups!($group at $first in $factors, $work, 0 1 2 3 4 5);
        for index in 6..$factors.len().div_ceil(GROUP) {
            for_groups!($group at $first in $factors, $work, index);
        }
    };
    ($group:ident at $first:ident in $factors:ident, $work:block, $($index:tt)*) => {$(
        let $first = $index * GROUP;
        if $first < $factors.len() {
            let $group = &$factors[$first..$factors.len().min($first + GROUP)];
            $work
        }
    )*};
}

/// One pendulum in each lane. The loads bound this, so two rows that mirror each other go together.
#[allow(clippy::erasing_op, clippy::identity_op, reason = "the groups are written out")]
impl<R: Real, I: Isa> Convolution for Lanes<R, I> {
    #[inline(always)]
    fn convolve(factors: &Factors, rows: &[impl AsRef<[Self]>], histories: &mut [Self]) {
        let count = rows.len();
        for_groups!(group at first in factors, {
            let mut sums = [histories[first].constant_f32(0.0); GROUP];
            if count % 2 == 1 {
                let middle = rows[count / 2].as_ref();
                for i in 0..group.len() {
                    sums[i] = middle[group[i][0]] * middle[group[i][1]];
                }
            }
            // The newest row comes last, so that the others need not wait for it.
            for j in (0..count / 2).rev() {
                let (older, newer) = (rows[j].as_ref(), rows[count - 1 - j].as_ref());
                for i in 0..group.len() {
                    let [a, b] = group[i];
                    sums[i] = older[a].mul_add(newer[b], newer[a].mul_add(older[b], sums[i]));
                }
            }
            histories[first..][..group.len()].copy_from_slice(&sums[..group.len()]);
        });
    }

    #[inline(always)]
    fn keep(factors: &Factors, series: &[Self], row: &mut [Self]) {
        for_groups!(group at first in factors, {
            for &[a, b] in group {
                (row[a], row[b]) = (series[a], series[b]);
            }
        });
    }
}

/// One product in each lane.
impl<R: Real, I: Isa> Convolution for Single<R, I> {
    #[inline(always)]
    fn convolve(_: &Factors, rows: &[impl AsRef<[Self]>], histories: &mut [Self]) {
        across_products(I::proof(), rows, histories);
    }

    #[inline(always)]
    fn keep(_: &Factors, series: &[Self], row: &mut [Self]) {
        row[..series.len()].copy_from_slice(series);
    }
}

#[inline(always)]
fn across_products<R: Real, I: Isa>(
    isa: I,
    rows: &[impl AsRef<[Single<R, I>]>],
    histories: &mut [Single<R, I>],
) {
    let (width, products) = (Lanes::<R, I>::COUNT, histories.len());
    debug_assert!(products.is_multiple_of(width), "the compiler pads for narrower registers");
    let (registers, zero) = (products / width, Lanes::new(isa, R::ZERO));
    for block in 0..registers.div_ceil(REGISTERS) {
        // A short last block overlaps the one before it, so that every block has the same size.
        let count = REGISTERS.min(registers);
        let from = (block * REGISTERS).min(registers - count) * width;
        let (mut sums, columns) = ([zero; REGISTERS], [from, products + from]);
        // The two pairs with the newest row come last, so that the others need not wait for it.
        if let [oldest, inner @ .., newest] = rows {
            for (first, second) in inner.iter().zip(inner.iter().rev()) {
                add_products(isa, &mut sums[..count], [first.as_ref(), second.as_ref()], columns);
            }
            add_products(isa, &mut sums[..count], [newest.as_ref(), oldest.as_ref()], columns);
        }
        if let (Some(oldest), Some(newest)) = (rows.first(), rows.last()) {
            add_products(isa, &mut sums[..count], [oldest.as_ref(), newest.as_ref()], columns);
        }
        for r in 0..count {
            for lane in 0..width {
                histories[from + r * width + lane].value = sums[r].as_slice()[lane];
            }
        }
    }
}

#[inline(always)]
fn add_products<R: Real, I: Isa>(
    isa: I,
    sums: &mut [Lanes<R, I>],
    rows: [&[Single<R, I>]; 2],
    at: [usize; 2],
) {
    let (first, second) =
        (Single::peel_slice(&rows[0][at[0]..]), Single::peel_slice(&rows[1][at[1]..]));
    for r in 0..sums.len() {
        let at = r * Lanes::<R, I>::COUNT;
        sums[r] = Lanes::load(isa, &first[at..]).mul_add(Lanes::load(isa, &second[at..]), sums[r]);
    }
}
