//! One number for each of many pendulums, and the SIMD registers that it falls into.

use super::{Isa, Lanes, Real};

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

    /// So many registers, from the `first` on.
    #[inline(always)]
    pub fn get_all<I: Isa, const K: usize>(&self, first: Register<I>) -> [Lanes<R, I>; K] {
        let mut registers = [self.get(first); K];
        for k in 1..K {
            registers[k] = self.get(first.after(k));
        }
        registers
    }

    #[inline(always)]
    pub fn set<I: Isa>(&mut self, at: Register<I>, lanes: Lanes<R, I>) {
        self.0[at.first::<R>()..][..Lanes::<R, I>::COUNT].copy_from_slice(lanes.as_slice());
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
