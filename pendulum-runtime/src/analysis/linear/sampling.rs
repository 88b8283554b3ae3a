//! The response at single frequencies, and a grid of them that no resonance slips through.

use super::Pencil;
use crate::Error;
use crate::numerics::{Complex, ComplexVector, Vector, scattered, sort};

/// The most that `ln H` may change between neighbours, to judge by its slope at either.
const CHANGE: f64 = 0.5;
/// The narrowest interval, as a share of its frequency. An undamped pole or zero has no width.
pub const NARROWEST: f64 = 1e-9;
/// The most frequencies that may be added.
const MOST_ADDED: usize = 200_000;
/// How many times its estimated rounding error a response must be, to count.
const MARGIN: f64 = 100.0;

#[derive(Clone, Debug)]
pub struct Sample {
    pub frequency: f64,
    /// `H` and `dH/dω`, unless this is a pole. An entry that is lost in rounding is NaN.
    pub response: Option<[ComplexVector; 2]>,
    /// Whether it is on the even grid, and was not added to it.
    pub is_even: bool,
}

impl Sample {
    /// `H` of one coordinate, which is infinite on a pole.
    pub fn value(&self, coordinate: usize) -> Complex {
        let pole = Complex::new(f64::INFINITY, f64::NAN);
        self.response.as_ref().map_or(pole, |[values, _]| values[coordinate])
    }
}

pub struct Sampler {
    pencil: Pencil,
    forcing: ComplexVector,
    /// The distinct poles that make a peak, in order of frequency.
    pub poles: Vec<Complex>,
}

impl Sampler {
    pub fn new(pencil: Pencil, forcing: ComplexVector) -> Result<Self, Error> {
        let mut poles = pencil.eigenvalues()?;
        poles.retain(|pole| pole.im > pole.re.abs());
        sort(&mut poles, |a, b| a.im.total_cmp(&b.im));
        poles.dedup_by(|a, b| a.im - b.im < NARROWEST * a.im);
        Ok(Self { pencil, forcing, poles })
    }

    fn at(&self, frequency: f64, is_even: bool) -> Sample {
        Sample { frequency, response: self.respond(frequency), is_even }
    }

    fn respond(&self, frequency: f64) -> Option<[ComplexVector; 2]> {
        let (pencil, s) = (&self.pencil, Complex::new(0.0, frequency));
        let matrix = pencil.at_rate(s);
        let factors = matrix.clone().lu();
        let mut response = factors.solve(&self.forcing)?;
        let slope = factors.solve(&(pencil.slope_at_rate(s) * &response * -Complex::I))?;
        // Each equation holds only to within its residual and the rounding of its terms. The
        // response to errors of that size, in two unrelated patterns, shows what is left of `H`.
        let terms = matrix.map(|entry| entry.l1_norm()) * response.map(|entry| entry.l1_norm());
        let errors = terms * f64::EPSILON
            + (&self.forcing - matrix * &response).map(|entry| entry.l1_norm());
        let mut noise = Vector::zeros(errors.len());
        for pattern in 1..=2 {
            let error =
                |i: usize, _| Complex::from_polar(errors[i], 1e3 * scattered(pattern * i * i));
            noise += factors
                .solve(&ComplexVector::from_fn(errors.len(), error))?
                .map(|entry| entry.l1_norm());
        }
        for (entry, noise) in response.iter_mut().zip(&noise) {
            if entry.l1_norm() < MARGIN * noise {
                *entry = Complex::new(f64::NAN, f64::NAN);
            }
        }
        Some([response, slope])
    }

    /// The samples at the `even` frequencies, and in order among them those that poles and zeros need.
    pub fn refined(&self, even: &[f64]) -> Result<Vec<Sample>, Error> {
        let (from, to) = (even[0], even[even.len() - 1]);
        let mut seeds: Vec<_> = even.iter().map(|&frequency| (frequency, true)).collect();
        let inside = |frequency: &f64| (frequency - from) * (frequency - to) < 0.0;
        seeds.extend(self.landmarks().filter(inside).map(|frequency| (frequency, false)));
        sort(&mut seeds, |a, b| if from < to { b.0.total_cmp(&a.0) } else { a.0.total_cmp(&b.0) });
        let most = seeds.len() + MOST_ADDED;
        // The next sample is the last.
        let mut ahead: Vec<_> =
            seeds.into_iter().map(|(frequency, is_even)| self.at(frequency, is_even)).collect();
        let (mut samples, is_damped) = (Vec::<Sample>::new(), !self.pencil.is_undamped());
        while let Some(next) = ahead.pop() {
            match samples.last().filter(|last| is_damped && is_coarse(last, &next)) {
                Some(last) => {
                    let middle = self.at(last.frequency.sqrt() * next.frequency.sqrt(), false);
                    ahead.extend([next, middle]);
                }
                None => samples.push(next),
            }
            if samples.len() > most {
                return Err(Error::cannot(
                    "resolve the response",
                    "it has too many sharp peaks; narrow the range",
                ));
            }
        }
        Ok(samples)
    }

    /// The frequency of each damped pole, which a zero beside it could hide from its neighbours,
    /// and one between each two poles, so that undamped ones are passed singly.
    fn landmarks(&self) -> impl Iterator<Item = f64> {
        let between = self.poles.windows(2).map(|pair| pair[0].im.midpoint(pair[1].im));
        between.chain(self.poles.iter().filter(|pole| pole.re != 0.0).map(|pole| pole.im))
    }
}

/// Whether the phase or the gain of any coordinate changes too much between two samples.
fn is_coarse(a: &Sample, b: &Sample) -> bool {
    let width = (b.frequency - a.frequency).abs();
    let is_steep = |sample: &Sample| {
        let mut pairs =
            sample.response.iter().flat_map(|[response, slope]| response.iter().zip(slope));
        pairs.any(|(value, slope)| {
            value.norm() >= f64::MIN_POSITIVE && slope.norm() * width > CHANGE * value.norm()
        })
    };
    width > NARROWEST * a.frequency && (is_steep(a) || is_steep(b))
}
