//! All equilibria in a box, by multistart: Newton's method from a low-discrepancy set of starts.
//!
//! Compare `MultiStart` in MATLAB, whose starts are random. These are the same in every run.

use core::cmp::Ordering;

use super::Equilibrium;
use super::statics::{Judgement, Statics, newton};
use crate::continuation::with_verdicts;
use crate::model::{Description, System};
use crate::numerics::{Newton, growth_rate, sort};
use crate::settings::{builder, options, require_count};
use crate::table::Table;
use crate::{Error, Real};

/// Roots nearer than this share of their scale are one. Rounding blurs a triple root to about 1e-5.
const SAME: f64 = 2e-5;
const FEWEST_STARTS: usize = 512;
const MOST_STARTS: usize = 1 << 15;

builder! {
    /// The settings of [`Analysis::equilibria`](super::Analysis::equilibria).
    ///
    /// Newton's method starts from points spread evenly through the box. That is no proof: it can
    /// miss an equilibrium that few starts lead to. A free cart is put in the middle of its range.
    EquilibriumSearch<R, N>(BoxSearch)
}

pub struct BoxSearch {
    pub system: System,
    pub corners: [Vec<f64>; 2],
    pub samples: Option<usize>,
}

/// The equilibria in a box.
#[derive(Clone, Debug)]
pub struct Equilibria<R, const N: usize> {
    points: Vec<Equilibrium<R, N>>,
    /// The coordinates of each.
    positions: Vec<Vec<R>>,
    description: &'static Description,
}

impl<R: Real, const N: usize> EquilibriumSearch<R, N> {
    options! {
        /// Sets the number of starts.
        ///
        /// By default there are at least 512 and at most 32,768, and the search ends once the last
        /// three quarters of them have found nothing new.
        samples(starts: usize) => study.samples = Some(starts);
    }

    /// Searches the box, edges included.
    ///
    /// # Errors
    ///
    /// If the model depends on `t`, a corner is not finite, there are over 1e7 starts, or the
    /// model has no answer at an equilibrium or anywhere in the box. A box with no equilibrium is
    /// no error.
    pub fn run(self) -> Result<Equilibria<R, N>, Error> {
        let description = self.study.system.description;
        let each = self.study.run()?.into_iter().map(|(q, judgement)| {
            (Equilibrium::new(&q, judgement), q.into_iter().map(R::from_f64).collect())
        });
        let (points, positions) = each.unzip();
        Ok(Equilibria { points, positions, description })
    }
}

impl<R: Real, const N: usize> Equilibria<R, N> {
    /// The equilibria, in order of the first coordinate, then the second, and so on.
    pub fn points(&self) -> &[Equilibrium<R, N>] {
        &self.points
    }

    /// A row for each equilibrium: the coordinates, `verdict` and `growth_rate`.
    pub fn table(&self) -> Table {
        let names = self.description.columns().take(self.description.size());
        let table = Table::new().with_entries(names, &self.positions, |q, i| q[i]);
        with_verdicts(
            table,
            self.points.iter().map(|point| (point.verdict, growth_rate(&point.eigenvalues))),
        )
    }
}

type Found = Vec<(Vec<f64>, Judgement)>;

impl BoxSearch {
    fn run(self) -> Result<Found, Error> {
        let most = self.samples.unwrap_or(MOST_STARTS);
        require_count("the number of samples", most, 1..=10_000_000, "from 1 to 1e7")?;
        let [from, to] = &self.corners;
        let middle: Vec<_> = from.iter().zip(to).map(|(a, b)| a.midpoint(*b)).collect();
        let mut statics = Statics::new(self.system.clone(), &middle, &[])?;
        let found = self.search(&statics, &middle, most)?;
        if !found.is_empty() || statics.held.is_empty() {
            return Ok(found);
        }
        // What nothing holds in the middle of the box, as on a slack cord, may be caught further out.
        let count = statics.held.len();
        for corner in &self.corners {
            let free = self.system.free_coordinates(self.system.stiffness_near(corner, |_, _| {}));
            statics.held.retain(|(i, _)| free.contains(i));
        }
        if statics.held.len() < count { self.search(&statics, &middle, most) } else { Ok(found) }
    }

    /// Makes at `most` so many starts.
    fn search(&self, statics: &Statics, middle: &[f64], most: usize) -> Result<Found, Error> {
        let [from, to] = &self.corners;
        let [from, middle, to] = [&from[..], middle, to].map(|q| statics.units.measured(q));
        // A narrow box shows that a length has features finer than its natural scale.
        let scale = |i: usize| match (to[i] - from[i]).abs() {
            width if width > 0.0 && !statics.is_angle(i) => width.min(1.0),
            _ => 1.0,
        };
        let inside = |q: &[f64]| {
            let reach = |i: usize| 0.5 * (to[i] - from[i]).abs() + 1e-9 * scale(i);
            (0..q.len()).all(|i| (q[i] - middle[i]).abs() <= reach(i))
        };
        let (strides, newton) = (strides(middle.len()), Newton { max_iterations: 80, ..newton() });
        let (mut found, mut latest, mut answered, mut refusal) = (Found::new(), 0, false, None);
        for sample in 0..most {
            if self.samples.is_none() && sample >= FEWEST_STARTS.max(4 * latest) {
                break;
            }
            let share = |i: usize| (0.5 + sample as f64 * strides[i]).fract();
            let mut guess: Vec<_> =
                (0..middle.len()).map(|i| from[i] + (to[i] - from[i]) * share(i)).collect();
            statics.held.iter().for_each(|&(i, place)| guess[i] = place);
            let q = match statics.solve(&guess, newton) {
                Ok(q) => Some(q),
                Err(Error::NoConvergence { .. }) => None,
                Err(error) => {
                    refusal = Some(error);
                    continue;
                }
            };
            answered = true;
            let same =
                |a: &[f64], b: &[f64]| (0..a.len()).all(|i| (a[i] - b[i]).abs() < SAME * scale(i));
            let is_new = |q: &Vec<f64>| inside(q) && !found.iter().any(|(known, _)| same(q, known));
            let Some(q) = q.filter(is_new) else { continue };
            match statics.judge(&q) {
                // The forces on a free cart do not balance.
                Err(Error::NotApplicable { .. }) => continue,
                judgement => found.push((q, judgement?)),
            }
            latest = sample;
        }
        if let Some(error) = refusal.filter(|_| !answered) {
            return Err(error);
        }
        // Rounding keeps equal coordinates equal; adding 0 turns −0 into 0.
        let key = |q: &[f64]| {
            (0..q.len()).map(|i| (q[i] / (SAME * scale(i))).round() + 0.0).collect::<Vec<_>>()
        };
        sort(&mut found, |a, b| key(&a.0).partial_cmp(&key(&b.0)).unwrap_or(Ordering::Equal));
        Ok(found.into_iter().map(|(q, values)| (statics.units.physical(&q), values)).collect())
    }
}

/// Square roots of primes: no rational relation links them, so their multiples fill a box evenly.
fn strides(count: usize) -> Vec<f64> {
    let primes = (2_usize..).filter(|&k| (2..=k.isqrt()).all(|divisor| k % divisor != 0));
    primes.take(count).map(|prime| (prime as f64).sqrt().fract()).collect()
}
