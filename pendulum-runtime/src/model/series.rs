//! Runs a model's Taylor recurrences, order by order.

use bytemuck::TransparentWrapper;

use crate::scalar::{Isa, Lanes, Single, written_out};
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

/// The entries of the histories after those of the products: `k`, `1/k`, `1/(k + 1)` and order `k`
/// of the time.
pub const COUNTERS: usize = 4;

/// Finds each order from those below it.
///
/// The unknowns are the `n` coordinates and then their companions, which are integrated alike but
/// are no part of the `terms`. The `start` has all their accelerations, and then the companions'
/// values and their rates. `next` is the compiler's recurrence: from order `k` of the unknowns'
/// values and rates, and the histories, it gives order `k` of each product's first series, of its
/// second, and of the accelerations. The `room` is for three numbers to an unknown, and the
/// `histories` start as 0.
#[inline(always)]
pub fn recur<T: Convolution, Row: AsRef<[T]>>(
    (scale, n, terms): (T, usize, &mut [T]),
    factors: &Factors,
    rows: &mut [impl AsRef<[T]> + AsMut<[T]>],
    start: &[T],
    [room, histories]: [&mut [T]; 2],
    next: impl Fn(&[T], &[T]) -> Row,
) {
    let (m, products) = (room.len() / 3, histories.len() - COUNTERS);
    let (y, a) = room.split_at_mut(2 * m);
    a.copy_from_slice(&start[..m]);
    for i in 0..n {
        (y[i], y[m + i]) = (terms[i], terms[n + i]);
    }
    for i in n..m {
        (y[i], y[m + i]) = (start[m + i - n], start[m + (m - n) + i - n]);
    }
    let (one, count) = (T::Real::ONE, terms.len() / (2 * n));
    let (mut order, mut inverse, mut time) = (one, one, scale);
    for k in 1..count {
        let (share, term) = (scale * scale.splat(inverse), &mut terms[2 * n * k..][..2 * n]);
        for i in 0..m {
            (y[i], y[m + i]) = (y[m + i] * share, a[i] * share);
        }
        for i in 0..n {
            (term[i], term[n + i]) = (y[i], y[m + i]);
        }
        if k + 1 == count {
            break;
        }
        T::convolve(factors, &rows[..k - 1], &mut histories[..products]);
        let inverse_next = one / (order + one);
        let counters = [time.splat(order), time.splat(inverse), time.splat(inverse_next), time];
        histories[products..].copy_from_slice(&counters);
        let row = next(y, histories);
        T::keep(factors, &row.as_ref()[..2 * products], rows[k - 1].as_mut());
        a.copy_from_slice(&row.as_ref()[2 * products..]);
        (order, inverse, time) = (order + one, inverse_next, time.constant_f32(0.0));
    }
}

/// How many products of [`Lanes`] are summed at once: those of three links.
const GROUP: usize = 12;

/// Does `$work` for each group of the `$factors`. The first groups are written out, so that the
/// compiler knows their places, and loads a series that serves twice only once.
macro_rules! for_groups {
    ($group:ident at $first:ident in $factors:ident, $work:block) => {
        let groups = $factors.len().div_ceil(GROUP);
        written_out!(index in ..groups, {
            let $first = index * GROUP;
            let $group = &$factors[$first..$factors.len().min($first + GROUP)];
            $work
        }, 0 1 2 3 4 5);
    };
}

/// One pendulum in each lane. The loads bound this, so two rows that mirror each other go together.
/// A square is summed only by half.
impl<R: Real, I: Isa> Convolution for Lanes<R, I> {
    #[inline(always)]
    fn convolve(factors: &Factors, rows: &[impl AsRef<[Self]>], histories: &mut [Self]) {
        let count = rows.len();
        for_groups!(group at first in factors, {
            let half = histories[first].constant_f32(0.5);
            let mut sums = [half.constant_f32(0.0); GROUP];
            if count % 2 == 1 {
                let middle = rows[count / 2].as_ref();
                for i in 0..group.len() {
                    let [a, b] = group[i];
                    sums[i] = middle[a] * if a == b { half * middle[b] } else { middle[b] };
                }
            }
            // The newest row comes last, so that the others need not wait for it.
            for j in (0..count / 2).rev() {
                let (older, newer) = (rows[j].as_ref(), rows[count - 1 - j].as_ref());
                for i in 0..group.len() {
                    let [a, b] = group[i];
                    sums[i] = newer[a].mul_add(older[b], sums[i]);
                    if a != b {
                        sums[i] = older[a].mul_add(newer[b], sums[i]);
                    }
                }
            }
            for i in 0..group.len() {
                let is_square = group[i][0] == group[i][1];
                histories[first + i] = if is_square { sums[i] + sums[i] } else { sums[i] };
            }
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
