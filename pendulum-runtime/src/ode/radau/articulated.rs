//! The linear systems of Newton's method for a long model, in O(n) time and memory.
//!
//! The residual `r_v` is a force here, so the system is `(μ M + C + K/μ) w_v = r_v − K r_q/μ`. That
//! matrix is a sum over bodies and joints, as `M` alone is, and the same sweeps solve it.
//!
//! Source: the articulated-body method, in Featherstone, Rigid Body Dynamics Algorithms. Here the
//! inertias are complex, and not symmetric under a follower force. A body moves by the x and y of
//! its tip and by its angle, in fixed axes.

use super::complex::{Complex, inverse, minus, plus, scaled, times};
use crate::Real;
use crate::model::{CoordinateKind, Description};

/// Where a body's `K` and `C` start among its quantities.
const STIFFNESS: usize = 14;
const DAMPING: usize = 23;
const QUANTITIES: usize = 33;

/// A motion or a force of one body.
type Triple<R> = [Complex<R>; 3];

/// One body's part of `Kernels::impedances`. Body 0 is the support, and the links follow.
#[derive(Clone, Copy)]
struct Body<'a, R>(&'a [R; QUANTITIES]);

/// The motion that a joint gives its body, and its spring and damper.
#[derive(Clone, Copy)]
struct Joint<R> {
    axis: [R; 3],
    stiffness: R,
    damping: R,
}

impl<R: Real> Body<'_, R> {
    /// How the tip moves for each radian that the parent turns.
    fn arm(self) -> [R; 2] {
        [self.0[0], self.0[1]]
    }

    fn joint(self, is_slide: bool) -> Joint<R> {
        let (k, turn) = if is_slide { (2, R::ZERO) } else { (0, R::ONE) };
        let axis = [self.0[2 + k], self.0[3 + k], turn];
        Joint { axis, stiffness: self.0[10 + k], damping: self.0[11 + k] }
    }

    fn mass(self) -> [[R; 3]; 3] {
        let (mass, [x, y, inertia]) = (self.0[6], each(|i| self.0[7 + i]));
        [[mass, R::ZERO, x], [R::ZERO, mass, y], [x, y, inertia]]
    }

    fn stiffness(self, row: usize) -> [R; 3] {
        each(|column| self.0[STIFFNESS + 3 * row + column])
    }

    fn damping(self, row: usize) -> [R; 3] {
        each(|column| self.0[DAMPING + 3 * row + column])
    }

    fn rate(self) -> R {
        self.0[32]
    }

    /// The motion that it has while its joints are locked.
    fn carried(self, [x, y, turn]: Triple<R>) -> Triple<R> {
        let arm = self.arm();
        [plus(x, scaled(arm[0], turn)), plus(y, scaled(arm[1], turn)), turn]
    }

    /// A force on it, as one on its parent.
    fn passed(self, force: Triple<R>) -> Triple<R> {
        let [x, y] = self.arm();
        [force[0], force[1], project([x, y, R::ONE], force)]
    }
}

/// Unlike `array::from_fn`, this is sure to be inlined.
#[inline(always)]
fn each<T>(entry: impl Fn(usize) -> T) -> [T; 3] {
    [entry(0), entry(1), entry(2)]
}

fn project<R: Real>(axis: [R; 3], [x, y, turn]: Triple<R>) -> Complex<R> {
    plus(plus(scaled(axis[0], x), scaled(axis[1], y)), scaled(axis[2], turn))
}

fn sum<R: Real>(a: Triple<R>, b: Triple<R>) -> Triple<R> {
    each(|i| plus(a[i], b[i]))
}

fn opened<R: Real>(motion: Triple<R>, axis: [R; 3], opening: Complex<R>) -> Triple<R> {
    each(|i| plus(motion[i], scaled(axis[i], opening)))
}

fn transposed<R: Real>(matrix: [Triple<R>; 3]) -> [Triple<R>; 3] {
    each(|i| each(|j| matrix[j][i]))
}

/// The lengths of the bodies' quantities, of one mode's factors, and of the room for a sweep.
pub fn lengths(description: &Description) -> [usize; 3] {
    let bodies = description.links.len() + 1;
    [QUANTITIES * bodies, 14 * description.size(), 18 * bodies]
}

/// Spreads the result of `Kernels::impedances`, which has only the quantities that are `present`.
pub fn unpack<R: Real>(present: u64, values: &[R], bodies: &mut [R]) {
    let bodies = bodies.as_chunks_mut::<QUANTITIES>().0;
    bodies.fill([R::ZERO; QUANTITIES]);
    let quantities = (0..QUANTITIES).filter(|quantity| present >> quantity & 1 == 1);
    for (quantity, values) in quantities.zip(values.chunks_exact(bodies.len())) {
        bodies.iter_mut().zip(values).for_each(|(body, &value)| body[quantity] = value);
    }
}

/// Adds to `K` and `C` the centrifugal and Coriolis terms of each body's mass.
///
/// On a long step they cancel the tension's stiffness. They are a sum over bodies only if all the
/// links that move a body turn alike, so each body gets those of the rate that its links share.
pub fn add_turning<R: Real>(description: &Description, bodies: &mut [R], room: &mut [R]) {
    let sense = if description.zero_up { -R::ONE } else { R::ONE };
    let turned = |[x, y]: [R; 2]| [-sense * y, sense * x];
    // For each body, its tip's centripetal acceleration and the range of its free links' rates.
    let (bodies, paths) = (bodies.as_chunks_mut().0, room.as_chunks_mut::<4>().0);
    let unbounded = if description.sprung_cart.is_some() { R::ZERO } else { R::INFINITY };
    paths[0] = [R::ZERO, R::ZERO, unbounded, -unbounded];
    for (index, link) in (1..).zip(description.links) {
        let parent = link.parent.map_or(0, |parent| parent + 1);
        let (body, [x, y, mut least, mut most]) = (Body(&bodies[index]), paths[parent]);
        let (rate, base) = (body.rate(), Body(&bodies[parent]).rate());
        let (arm, swing) = (body.arm(), body.joint(false).axis);
        let inward = [0, 1].map(|i| base * base * (arm[i] - swing[i]) + rate * rate * swing[i]);
        let tip = plus([x, y], turned(inward));
        if !link.driven || link.sliding {
            (least, most) = (least.min(rate), most.max(rate));
        }
        paths[index] = [tip[0], tip[1], least, most];
        let [[mass, _, x], [_, _, y], _] = body.mass();
        if least > most || mass == R::ZERO {
            continue;
        }
        let (shared, [u, v]) = (R::ZERO.max(least).min(most), turned([x, y]));
        let (square, twice, spin) = (shared * shared, shared + shared, sense * mass);
        let centrifugal = [mass, R::ZERO, x, R::ZERO, mass, y, x, y, (x * x + y * y) / mass];
        let coriolis = [R::ZERO, -spin, u, spin, R::ZERO, v, -u, -v, R::ZERO];
        let body = &mut bodies[index];
        for i in 0..9 {
            body[STIFFNESS + i] -= square * centrifugal[i];
            body[DAMPING + i] += twice * coriolis[i];
        }
        // The tension is given as if the mass were at the tip.
        body[STIFFNESS + 8] += u * tip[0] + v * tip[1] + rate * rate * centrifugal[8];
    }
}

/// One mode's matrix.
pub struct Articulated<'a, R> {
    description: &'static Description,
    bodies: &'a [[R; QUANTITIES]],
    /// For each coordinate, with `B` the articulated inertia, `s` the axis and `D` the pivot:
    /// `B s/D`, `sᵀB/D` and `1/D`.
    factors: &'a mut [[Complex<R>; 7]],
    /// For each body its inertia, or else its force and its motion.
    room: &'a mut [[Triple<R>; 3]],
}

const FORCE: usize = 0;
const MOTION: usize = 1;

impl<'a, R: Real> Articulated<'a, R> {
    pub fn new(
        description: &'static Description,
        bodies: &'a [R],
        factors: &'a mut [R],
        room: &'a mut [R],
    ) -> Self {
        Self {
            description,
            bodies: bodies.as_chunks().0,
            factors: factors.as_chunks_mut().0.as_chunks_mut().0,
            room: room.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0,
        }
    }

    /// The parent of a body, and whether its hinge and its slide are free.
    fn place(&self, index: usize) -> (Option<usize>, [bool; 2]) {
        let Some(link) = index.checked_sub(1).map(|link| &self.description.links[link]) else {
            return (None, [false, self.description.sprung_cart.is_some()]);
        };
        (Some(link.parent.map_or(0, |parent| parent + 1)), [!link.driven, link.sliding])
    }

    /// Whether a coordinate is its body's angle, and not its joint's motion.
    fn is_absolute(&self, coordinate: usize) -> bool {
        self.description.coordinate_kinds[coordinate] == CoordinateKind::Angle
    }

    /// Factorises the sum of `M`, `C` and `K` with these weights. A singular one leaves NaN.
    pub fn factorize(&mut self, [mass, damping, stiffness]: [Complex<R>; 3]) {
        self.room.as_flattened_mut().as_flattened_mut().fill([R::ZERO; 2]);
        let (weights, mut coordinate) = ([mass, damping, stiffness], self.factors.len());
        for (index, body) in self.bodies.iter().map(Body).enumerate().rev() {
            let ((parent, is_free), own) = (self.place(index), body.mass());
            let mut inertia: [Triple<R>; 3] = each(|i| {
                let (c, k) = (body.damping(i), body.stiffness(i));
                sum(self.room[index][i], each(|j| project([own[i][j], c[j], k[j]], weights)))
            });
            for is_slide in [true, false] {
                if !is_free[usize::from(is_slide)] {
                    continue;
                }
                coordinate -= 1;
                let Joint { axis, stiffness, damping } = body.joint(is_slide);
                let push = each(|i| project(axis, inertia[i]));
                let feel = each(|j| project(axis, transposed(inertia)[j]));
                let own = project([R::ZERO, damping, stiffness], weights);
                let reciprocal = inverse(plus(project(axis, push), own));
                let [a, b, c] = each(|i| times(push[i], reciprocal));
                let [d, e, f] = each(|j| times(feel[j], reciprocal));
                self.factors[coordinate] = [a, b, c, d, e, f, reciprocal];
                for (row, gain) in inertia.iter_mut().zip([a, b, c]) {
                    *row = each(|j| minus(row[j], times(gain, feel[j])));
                }
            }
            if let Some(parent) = parent {
                let columns = transposed(each(|i| body.passed(inertia[i])));
                let rows = transposed(each(|j| body.passed(columns[j])));
                self.room[parent] = each(|i| sum(self.room[parent][i], rows[i]));
            }
        }
    }

    /// Turns `r` into `w`, for the matrix with this `shift`. Each is the real parts of q and v, and
    /// then the imaginary ones.
    pub fn solve(&mut self, shift: Complex<R>, [q_re, re, q_im, im]: [&mut [R]; 4]) {
        let reciprocal = inverse(shift);
        self.resist::<false>(|i| times([q_re[i], q_im[i]], reciprocal), re, im);
        self.respond(re, im);
        for i in 0..re.len() {
            [q_re[i], q_im[i]] = times([q_re[i] + re[i], q_im[i] + im[i]], reciprocal);
        }
    }

    /// Writes `−M⁻¹ (K q + C v)`, once `M` alone has been factorised. `out` has room for as many again.
    pub fn accelerate(&mut self, q: &[R], v: &[R], out: &mut [R]) {
        let (re, im) = out.split_at_mut(q.len());
        re.fill(R::ZERO);
        im.fill(R::ZERO);
        // The matrix is real, so the two forces can go through it as the parts of one.
        self.resist::<true>(|i| [q[i], v[i]], re, im);
        self.respond(re, im);
        re.iter_mut().zip(im).for_each(|(a, b)| *a += *b);
    }

    /// Sets the forces on the bodies and the joints to those in `re` and `im`, less `K x`. If
    /// `DAMPED`, the imaginary part of `x` meets `C` instead.
    fn resist<const DAMPED: bool>(
        &mut self,
        x: impl Fn(usize) -> Complex<R>,
        re: &mut [R],
        im: &mut [R],
    ) {
        let mut coordinate = 0;
        for (index, body) in self.bodies.iter().map(Body).enumerate() {
            let ((parent, is_free), zero) = (self.place(index), [[R::ZERO; 2]; 3]);
            let mut motion = parent.map_or(zero, |parent| body.carried(self.room[parent][MOTION]));
            let mut couple = [R::ZERO; 2];
            for is_slide in [false, true] {
                if !is_free[usize::from(is_slide)] {
                    continue;
                }
                let (Joint { axis, stiffness, damping }, i) = (body.joint(is_slide), coordinate);
                let mut opening = x(i);
                if self.is_absolute(i) {
                    opening = minus(opening, motion[2]);
                    (couple, re[i], im[i]) = ([re[i], im[i]], R::ZERO, R::ZERO);
                }
                motion = opened(motion, axis, opening);
                re[i] -= stiffness * opening[0];
                im[i] -= if DAMPED { damping } else { stiffness } * opening[1];
                coordinate += 1;
            }
            let resistance = |row: usize| {
                let elastic = project(body.stiffness(row), motion);
                if DAMPED { [elastic[0], project(body.damping(row), motion)[1]] } else { elastic }
            };
            let applied = [zero[0], zero[0], couple];
            self.room[index][FORCE] = each(|row| minus(applied[row], resistance(row)));
            self.room[index][MOTION] = motion;
        }
    }

    /// Turns the forces on the joints, with those on the bodies, into the coordinates' motion.
    fn respond(&mut self, re: &mut [R], im: &mut [R]) {
        let mut coordinate = self.factors.len();
        for (index, body) in self.bodies.iter().map(Body).enumerate().rev() {
            let ((parent, is_free), mut force) = (self.place(index), self.room[index][FORCE]);
            for is_slide in [true, false] {
                if !is_free[usize::from(is_slide)] {
                    continue;
                }
                coordinate -= 1;
                let (i, factors) = (coordinate, &self.factors[coordinate]);
                let drive = plus([re[i], im[i]], project(body.joint(is_slide).axis, force));
                force = each(|k| minus(force[k], times(factors[k], drive)));
                [re[i], im[i]] = times(factors[6], drive);
            }
            if let Some(parent) = parent {
                self.room[parent][FORCE] = sum(self.room[parent][FORCE], body.passed(force));
            }
        }
        for (index, body) in self.bodies.iter().map(Body).enumerate() {
            let ((parent, is_free), zero) = (self.place(index), [[R::ZERO; 2]; 3]);
            let mut motion = parent.map_or(zero, |parent| body.carried(self.room[parent][MOTION]));
            for is_slide in [false, true] {
                if !is_free[usize::from(is_slide)] {
                    continue;
                }
                let (i, factors) = (coordinate, &self.factors[coordinate]);
                let [x, y, turn]: Triple<R> = each(|k| times(factors[3 + k], motion[k]));
                let opening = minus(minus([re[i], im[i]], turn), plus(x, y));
                motion = opened(motion, body.joint(is_slide).axis, opening);
                [re[i], im[i]] = if self.is_absolute(i) { motion[2] } else { opening };
                coordinate += 1;
            }
            self.room[index][MOTION] = motion;
        }
    }
}
