//! Floquet multipliers with their errors, and what they say of stability.

use core::f64::consts::PI;

use crate::numerics::{Complex, Verdict, sort};

/// A multiplier with a larger error is not known to be on the unit circle, even if it may be.
const VAGUE: f64 = 0.1;

/// A multiplier that is not 1 by a symmetry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Multiplier {
    /// `ln μ`, whose imaginary part is 0 or π for a real one.
    pub logarithm: Complex,
    /// Relative to 1, or to `|μ|` if that is more.
    pub error: f64,
}

/// The distance between two multipliers, measured as their errors are, from their logarithms.
pub fn distance(one: Complex, other: Complex) -> f64 {
    let size = one.re.max(0.0);
    (Complex::from_polar((one.re - size).exp(), one.im)
        - Complex::from_polar((other.re - size).exp(), other.im))
    .norm()
}

impl Multiplier {
    pub fn is_real(&self) -> bool {
        self.logarithm.im == 0.0 || self.logarithm.im == PI
    }

    pub fn value(&self) -> Complex {
        let Complex { re, im } = self.logarithm;
        if self.is_real() {
            (re.exp() * im.cos()).into()
        } else {
            Complex::from_polar(re.exp(), im)
        }
    }

    /// Whether it is within its error of the unit circle.
    pub fn is_neutral(&self) -> bool {
        -(-self.logarithm.re.abs()).exp_m1() <= self.error
    }

    /// Whether it is within its error of 1 or −1.
    pub fn may_be(&self, target: f64) -> bool {
        distance(self.logarithm, Complex::from(target).ln()) <= self.error
    }

    /// `ln |μ|`, or 0 if it is neutral.
    pub fn growth(&self) -> f64 {
        if self.is_neutral() { 0.0 } else { self.logarithm.re }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Floquet {
    /// All of them, largest in magnitude first, and the error of each.
    pub multipliers: Vec<Complex>,
    pub errors: Vec<f64>,
    /// Those that no symmetry makes 1.
    pub free: Vec<Multiplier>,
    /// Whether a free cart adds a 1 that counts for the verdict.
    drifts: bool,
}

impl Floquet {
    /// The others of the `count` are 1.
    pub fn new(free: Vec<Multiplier>, count: usize, drifts: bool) -> Self {
        let one = Multiplier { logarithm: Complex::ZERO, error: 0.0 };
        let mut all = free.clone();
        all.resize(count, one);
        sort(&mut all, |a, b| b.logarithm.re.total_cmp(&a.logarithm.re));
        let multipliers = all.iter().map(Multiplier::value).collect();
        let errors = all.iter().map(|one| one.error * one.logarithm.re.max(0.0).exp()).collect();
        Self { multipliers, errors, free, drifts }
    }

    pub fn verdict(&self) -> Verdict {
        let is_vague = |one: &Multiplier| one.is_neutral() && one.error > VAGUE;
        match Verdict::of(&[self.leading()]) {
            Verdict::Marginal if self.free.iter().any(is_vague) => Verdict::Undecided,
            verdict => verdict,
        }
    }

    /// The logarithm of the largest multiplier that is not trivial, with a real part of 0 if it is neutral.
    pub fn leading(&self) -> Complex {
        let logarithms = self.free.iter().map(|one| Complex::new(one.growth(), one.logarithm.im));
        let all = logarithms.chain(self.drifts.then_some(Complex::ZERO));
        all.max_by(|a, b| a.re.total_cmp(&b.re)).unwrap_or(Complex::ZERO)
    }

    /// Changes its sign where a real multiplier passes 1 or −1: `det(I ∓ M)`, kept within ±1.
    pub fn real_test(&self, target: f64) -> f64 {
        let factor = |one: &Multiplier| match 1.0 - one.value() * target {
            gap if one.is_real() => gap.re.clamp(-1.0, 1.0),
            gap => gap.norm().min(1.0),
        };
        self.free.iter().map(factor).product()
    }

    /// Positive where an odd number of complex pairs are outside the unit circle.
    pub fn torus_test(&self) -> f64 {
        let outside = self.pairs().filter(|pair| pair.growth() > 0.0);
        let nearest = |distance: f64, pair: &Multiplier| distance.min(pair.growth().abs());
        if outside.clone().count() % 2 == 1 {
            outside.fold(1.0, nearest)
        } else {
            -self.pairs().fold(1.0, nearest)
        }
    }

    /// The upper multiplier of each complex pair.
    pub fn pairs(&self) -> impl Iterator<Item = &Multiplier> + Clone {
        self.free.iter().filter(|one| !one.is_real() && one.logarithm.im > 0.0)
    }

    /// The multiplier nearest to `target` that is not trivial.
    pub fn nearest(&self, target: Complex) -> Option<&Multiplier> {
        let gap = |one: &Multiplier| (one.value() - target).norm();
        self.free.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// How many multipliers are outside the unit circle by more than their errors.
    pub fn unstable(&self) -> usize {
        self.free.iter().filter(|one| one.growth() > 0.0).count()
    }
}
