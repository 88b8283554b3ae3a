//! The quadratic eigenvalue problem `(λ² M + λ C + K) φ = 0`, by its companion matrix.
//!
//! Compare MATLAB's `polyeig`, which cites Tisseur and Meerbergen (2001) and uses the QZ algorithm.
//! Here `M` is positive definite, so its Cholesky factor leaves an ordinary eigenvalue problem,
//! which has half the size if there is no damping.

use core::cmp::Ordering;

use nalgebra::{Dyn, LU};

use super::spectrum::{Digits, Origin, Spectrum};
use crate::Error;
use crate::analysis::derivatives::Instant;
use crate::model::{By, Scope};
use crate::numerics::{Complex, ComplexMatrix, ComplexVector, Matrix, Vector, power_of_two, sort};

/// The motion `Re(shape · exp(eigenvalue · t))`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mode {
    /// Its imaginary part is not negative.
    pub eigenvalue: Complex,
    /// An amplitude and phase for each coordinate. The largest is 1.
    pub shape: Vec<Complex>,
}

impl Mode {
    /// The imaginary part of the eigenvalue, in rad/s.
    pub fn frequency(&self) -> f64 {
        self.eigenvalue.im
    }

    /// `−Re λ / |λ|`: 0 if undamped, 1 if it decays without oscillating, negative if it grows.
    pub fn damping_ratio(&self) -> f64 {
        if self.eigenvalue.re == 0.0 { 0.0 } else { -self.eigenvalue.re / self.eigenvalue.norm() }
    }
}

#[derive(Clone, Debug)]
pub struct Pencil {
    pub mass: Matrix,
    pub damping: Matrix,
    pub stiffness: Matrix,
    /// `L` in `M = L Lᵀ`.
    factor: Matrix,
}

/// The solved problem.
struct Solved {
    spectrum: Spectrum,
    symmetric: bool,
    /// Each eigenvalue of the pencil, with where in `spectrum` it came from.
    values: Vec<(Complex, Origin)>,
}

impl Pencil {
    pub fn at(instant: &Instant) -> Result<Self, Error> {
        let (system, t, n) = (instant.system, instant.t, instant.system.size());
        instant.check(Scope::Mass)?;
        system.description.check_finite("acceleration", t, &instant.motion[2 * n..])?;
        let [stiffness, damping, mass] =
            [By::Position, By::Rate, By::Acceleration].map(|by| instant.block(by));
        for block in [&stiffness, &damping, &mass] {
            system.description.check_finite("slope of the force", t, block.as_slice())?;
        }
        let mass = (mass.transpose() + mass) * 0.5;
        let coordinate = system.description.coordinate_names.first().copied().unwrap_or_default();
        let factor = mass.clone().cholesky().ok_or(Error::SingularMassMatrix { coordinate, t })?;
        Ok(Self { mass, damping, stiffness, factor: factor.unpack() })
    }

    pub fn is_undamped(&self) -> bool {
        self.damping.iter().all(|&entry| entry == 0.0)
    }

    /// Whether `K` is clearly not singular, so that no eigenvalue is 0.
    pub fn is_regular(&self) -> bool {
        let stiffness = self.equilibrated().0.stiffness;
        // The row of a free link may be all rounding, which the condition number does not see.
        stiffness.row_iter().all(|row| row.amax() > 1e-13 * stiffness.amax())
            && factorised(&stiffness).is_some_and(|found| found.1 * f64::EPSILON < 1e-4)
    }

    /// `s² M + s C + K`.
    pub fn at_rate(&self, s: Complex) -> ComplexMatrix {
        self.mass.zip_zip_map(&self.damping, &self.stiffness, |m, c, k| (s * m + c) * s + k)
    }

    /// The derivative of [`at_rate`](Self::at_rate) by `s`.
    pub fn slope_at_rate(&self, s: Complex) -> ComplexMatrix {
        self.mass.zip_map(&self.damping, |m, c| s * (2.0 * m) + c)
    }

    /// `M⁻¹ matrix`.
    pub fn solve(&self, matrix: &Matrix) -> Matrix {
        let half = self.factor.solve_lower_triangular_unchecked(matrix);
        self.factor.tr_solve_lower_triangular_unchecked(&half)
    }

    pub fn eigenvalues(&self) -> Result<Vec<Complex>, Error> {
        self.eigenvalues_with(Digits::All)
    }

    pub fn eigenvalues_with(&self, digits: Digits) -> Result<Vec<Complex>, Error> {
        Ok(self
            .equilibrated()
            .0
            .solved(digits)?
            .values
            .into_iter()
            .map(|(value, _)| value)
            .collect())
    }

    pub fn modes(&self) -> Result<Vec<Mode>, Error> {
        let (pencil, units) = self.equilibrated();
        let Solved { spectrum, symmetric, mut values } = pencil.solved(Digits::All)?;
        values.retain(|(value, _)| value.im >= 0.0);
        values.dedup();
        let n = self.mass.nrows();
        let mode = |(eigenvalue, origin): (Complex, Origin)| {
            let (eigen, index) = (spectrum.eigen(origin), origin.index);
            let vector = if symmetric {
                eigen.orthogonal(index).map(Complex::from)
            } else {
                eigen.right(index)
            };
            let mut parts = Matrix::from_fn(n, 2, |i, j| [vector[i].re, vector[i].im][j]);
            if self.is_undamped() || !origin.is_inverted {
                pencil.factor.tr_solve_lower_triangular_unchecked_mut(&mut parts);
            }
            let shape = ComplexVector::from_fn(n, |i, _| {
                Complex::new(parts[(i, 0)], parts[(i, 1)]) * units[i]
            });
            Mode { eigenvalue, shape: with_unit_peak(&shape).data.into() }
        };
        Ok(values.into_iter().map(mode).collect())
    }

    /// The same problem in units that make each coordinate's inertia about 1, and those units.
    fn equilibrated(&self) -> (Self, Vector) {
        let units = self.mass.diagonal().map(|inertia| power_of_two(inertia.sqrt().recip()));
        let products = &units * units.transpose();
        let [mass, damping, stiffness] = [&self.mass, &self.damping, &self.stiffness]
            .map(|block| block.component_mul(&products));
        let factor = self.factor.map_with_location(|i, _, entry| entry * units[i]);
        (Self { mass, damping, stiffness, factor }, units)
    }

    /// `L⁻¹ matrix L⁻ᵀ`.
    fn normalized(&self, matrix: &Matrix) -> Matrix {
        let half = self.factor.solve_lower_triangular_unchecked(&matrix.transpose());
        self.factor.solve_lower_triangular_unchecked(&half.transpose())
    }

    /// `T(z) = z M + K` for `z = λ²` if there is no damping, and else `T(λ)` itself.
    fn at_real(&self, z: f64) -> Matrix {
        if self.is_undamped() {
            &self.mass * z + &self.stiffness
        } else {
            (&self.mass * z + &self.damping) * z + &self.stiffness
        }
    }

    /// The matrix whose eigenvalues are `1/(z − shift)`, and the condition number of `T(shift)`.
    ///
    /// With damping it is the companion of `ν² T(shift) + ν T′(shift) + M`, in the coordinates `q`.
    fn inverted(&self, shift: f64, symmetric: bool) -> Option<(Matrix, f64)> {
        let (factors, condition) = factorised(&self.at_real(shift))?;
        let matrix = if self.is_undamped() {
            let matrix = -self.factor.tr_mul(&factors.solve(&self.factor)?);
            if symmetric { (matrix.transpose() + matrix) * 0.5 } else { matrix }
        } else {
            let slope = &self.mass * (2.0 * shift) + &self.damping;
            companion(&factors.solve(&self.mass)?, &factors.solve(&slope)?, shift.recip())
        };
        Some((matrix, condition))
    }

    fn solved(&self, digits: Digits) -> Result<Solved, Error> {
        let mut stiffness = self.normalized(&self.stiffness);
        let skew = (&self.stiffness - self.stiffness.transpose()).amax();
        let symmetric = self.is_undamped() && skew <= 16.0 * f64::EPSILON * self.stiffness.amax();
        if symmetric {
            stiffness = (stiffness.transpose() + stiffness) * 0.5;
        }
        // Without damping the λ² are the eigenvalues of −M⁻¹K: half the size, and exactly in pairs ±λ.
        let matrix = if self.is_undamped() {
            -stiffness
        } else {
            let damping = self.normalized(&self.damping);
            let rate =
                if stiffness.amax() > 0.0 { stiffness.amax().sqrt() } else { damping.amax() };
            companion(&stiffness, &damping, rate)
        };
        let spectrum = Spectrum::new(&matrix, digits, &|shift| self.inverted(shift, symmetric))?;
        let mut values = spectrum.values.clone();
        if self.is_undamped() {
            let roots = |(square, origin)| {
                [square_root(square), Complex::ZERO - square_root(square)]
                    .map(|root| (root, origin))
            };
            values = values.into_iter().flat_map(roots).collect();
        }
        sort(&mut values, |a, b| order(a.0, b.0));
        pair_conjugates(&mut values);
        Ok(Solved { spectrum, symmetric, values })
    }
}

/// The factors of a matrix `A`, and Skeel's condition number `‖ |A⁻¹| |A| ‖∞`.
fn factorised(matrix: &Matrix) -> Option<(LU<f64, Dyn, Dyn>, f64)> {
    let factors = matrix.clone().lu();
    let sizes = factors.try_inverse()?.abs() * matrix.abs().column_sum();
    Some((factors, sizes.max()))
}

/// `[0, I; −stiffness, −damping]`, with the rates in units of about `rate`. Balancing cannot find
/// that unit for a coordinate without stiffness.
pub fn companion(stiffness: &Matrix, damping: &Matrix, rate: f64) -> Matrix {
    let (n, rate) = (stiffness.nrows(), power_of_two(rate));
    Matrix::from_fn(2 * n, 2 * n, |i, j| match (i.checked_sub(n), j.checked_sub(n)) {
        (None, _) => f64::from(j == i + n) * rate,
        (Some(i), None) => 0.0 - stiffness[(i, j)] / rate,
        (Some(i), Some(j)) => 0.0 - damping[(i, j)],
    })
}

/// Scales a shape so that the first of its largest entries is 1.
fn with_unit_peak(shape: &ComplexVector) -> ComplexVector {
    let largest = shape.iter().map(|entry| entry.norm()).fold(0.0, f64::max);
    let peak = shape.iter().find(|entry| entry.norm() >= largest * (1.0 - 1e-12));
    shape.map(|entry| entry / peak.unwrap_or(&Complex::ONE))
}

/// A square root whose small part keeps its digits, and is exactly 0 for a real `z`.
fn square_root(z: Complex) -> Complex {
    let large = z.norm().midpoint(z.re.abs()).sqrt();
    let small = if z.im == 0.0 { 0.0 } else { 0.5 * z.im / large };
    if z.re >= 0.0 { Complex::new(large, small) } else { Complex::new(small, large) }
}

fn order(a: Complex, b: Complex) -> Ordering {
    let by_size = a.norm_sqr().total_cmp(&b.norm_sqr());
    by_size.then(b.re.total_cmp(&a.re)).then(b.im.total_cmp(&a.im))
}

/// Sorting leaves exactly repeated pairs as λ, λ, λ̄, λ̄.
fn pair_conjugates(values: &mut [(Complex, Origin)]) {
    for i in 0..values.len() {
        let (value, rest) = (values[i].0, &mut values[i + 1..]);
        let partner = rest.iter().position(|other| other.0 == value.conj());
        if let Some(place) = partner.filter(|_| value.im > 0.0) {
            rest[..=place].rotate_right(1);
        }
    }
}
