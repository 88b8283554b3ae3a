//! One number for each of many pendulums, and the SIMD registers that it falls into.

use super::{Isa, Job, Lanes, PACK, Real, Scalar, dispatch_widest, trig};

/// The members in a block. Registers of them are independent work, which hides the kernel's latency.
pub const WIDTH: usize = 128;

/// One number for each member.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row<R>(pub [R; WIDTH]);

impl<R: Real> Row<R> {
    pub const ZERO: Self = Self([R::ZERO; WIDTH]);

    #[inline(always)]
    pub fn get<I: Isa>(&self, at: Register<I>) -> Lanes<R, I> {
        Lanes::load(at.isa, &self.0[at.first::<R>()..])
    }

    /// The registers of a pack, from the `first` on.
    #[inline(always)]
    pub fn get_pack<I: Isa>(&self, first: Register<I>) -> [Lanes<R, I>; PACK] {
        let mut registers = [self.get(first); PACK];
        for k in 1..PACK {
            registers[k] = self.get(first.after(k));
        }
        registers
    }

    #[inline(always)]
    pub fn set<I: Isa>(&mut self, at: Register<I>, lanes: Lanes<R, I>) {
        self.0[at.first::<R>()..][..Lanes::<R, I>::COUNT].copy_from_slice(lanes.as_slice());
    }

    /// Whether that holds for all of the first `width` members.
    #[inline(never)]
    #[allow(clippy::needless_bitwise_bool, reason = "a branch would keep it from SIMD")]
    pub fn is_positive(&self, width: usize) -> bool {
        self.0[..width].iter().fold(true, |all, &x| all & (x > R::ZERO))
    }

    /// Writes the sines and the cosines of the first `width` members, as [`Lanes`] would find them.
    #[inline(never)]
    pub fn sin_cos(&self, width: usize, [sines, cosines]: [&mut Self; 2]) {
        if !dispatch_widest(NearSines { angles: self, width, sines, cosines }) {
            for (lane, &angle) in self.0[..width].iter().enumerate() {
                if angle.abs() > R::LIMIT {
                    (sines.0[lane], cosines.0[lane]) = angle.sin_cos();
                }
            }
        }
    }
}

/// Returns whether every angle is sure to be within the range of the polynomials.
struct NearSines<'a, R> {
    angles: &'a Row<R>,
    width: usize,
    sines: &'a mut Row<R>,
    cosines: &'a mut Row<R>,
}

impl<R: Real> Job for NearSines<'_, R> {
    type Output = bool;

    /// One loop would be a chain too long for the processor to overlap its turns, so there are two.
    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        let Self { angles, width, sines, cosines } = self;
        let (count, mut sum) = (Register::<I>::count::<R>(width), Lanes::new(isa, R::ZERO));
        for index in 0..count {
            let at = Register { isa, index };
            let (r, marked) = trig::reduce(angles.get(at));
            sum = sum + angles.get(at).abs();
            sines.set(at, r);
            cosines.set(at, marked);
        }
        for index in 0..count {
            let at = Register { isa, index };
            let (sine, cosine) = trig::finish((sines.get(at), cosines.get(at)));
            sines.set(at, sine);
            cosines.set(at, cosine);
        }
        Lanes::<R, I>::all(sum.less(sum.splat(R::LIMIT)))
    }
}

/// Which register's worth of a row.
#[derive(Clone, Copy)]
pub struct Register<I> {
    pub isa: I,
    pub index: usize,
}

impl<I: Isa> Register<I> {
    /// How many registers cover the first `width` members.
    #[inline(always)]
    pub fn count<R: Real>(width: usize) -> usize {
        width.min(WIDTH).div_ceil(Lanes::<R, I>::COUNT)
    }

    #[inline(always)]
    #[must_use]
    pub fn after(self, count: usize) -> Self {
        Self { index: self.index + count, ..self }
    }

    /// The remainder changes nothing, but spares the bounds checks.
    #[inline(always)]
    fn first<R: Real>(self) -> usize {
        self.index % (WIDTH / Lanes::<R, I>::COUNT) * Lanes::<R, I>::COUNT
    }
}
