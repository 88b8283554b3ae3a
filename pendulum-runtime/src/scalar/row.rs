//! One number for each of many pendulums, and the SIMD registers that it falls into.

use super::{Isa, Job, Lanes, PACK, Real, dispatch_widest, trig};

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
        lanes.store(&mut self.0[at.first::<R>()..]);
    }

    #[inline(always)]
    pub fn set_pack<I: Isa>(&mut self, first: Register<I>, registers: [Lanes<R, I>; PACK]) {
        for k in 0..PACK {
            self.set(first.after(k), registers[k]);
        }
    }

    /// Whether each of the first `width` members is above 0.
    #[inline(never)]
    #[allow(clippy::needless_bitwise_bool, reason = "a branch would keep it from SIMD")]
    pub fn is_positive(&self, width: usize) -> bool {
        self.0[..width].iter().fold(true, |all, &x| all & (x > R::ZERO))
    }

    /// Writes the sines and the cosines of the first `width` members, as [`Lanes`] would find them.
    #[inline(never)]
    pub fn sin_cos(&self, width: usize, [sines, cosines]: [&mut Self; 2]) {
        dispatch_widest(Waves { angles: self, width, sines, cosines });
    }
}

struct Waves<'a, R> {
    angles: &'a Row<R>,
    width: usize,
    sines: &'a mut Row<R>,
    cosines: &'a mut Row<R>,
}

impl<R: Real> Job for Waves<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let count = Register::<I>::count::<R>(self.width) * Lanes::<R, I>::COUNT;
        trig::sin_cos_slice(isa, &self.angles.0[..count], &mut self.sines.0, &mut self.cosines.0);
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

    /// Fills `values` from this register of each of the `rows`.
    #[inline(always)]
    pub fn load<R: Real>(self, rows: &[Row<R>], values: &mut [Lanes<R, I>]) {
        for (value, row) in values.iter_mut().zip(rows) {
            *value = row.get(self);
        }
    }

    /// The remainder changes nothing, but spares the bounds checks.
    #[inline(always)]
    fn first<R: Real>(self) -> usize {
        self.index % (WIDTH / Lanes::<R, I>::COUNT) * Lanes::<R, I>::COUNT
    }
}
