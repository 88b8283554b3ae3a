//! The number of coordinates, fixed at compile time or known at run time.
//!
//! Code that is generic over it works on slices. With a fixed size they lie on the stack, and
//! their lengths are constants to the compiler.

use core::ops::{Deref, DerefMut};

use super::State;
use crate::{Array, Real};

pub trait Size: Copy + Send + Sync + 'static {
    /// The number, if it is known at compile time.
    const FIXED: Option<usize>;
    type Storage<T: Copy, const ROWS: usize>: Clone;
    /// A state as its user holds it.
    type State<R>;

    fn get(self) -> usize;
    fn storage<T: Copy, const ROWS: usize>(self, fill: T) -> Self::Storage<T, ROWS>;
    fn flat<T: Copy, const ROWS: usize>(storage: &Self::Storage<T, ROWS>) -> &[T];
    fn flat_mut<T: Copy, const ROWS: usize>(storage: &mut Self::Storage<T, ROWS>) -> &mut [T];
    /// From the coordinates and then the rates.
    fn state<R: Real>(y: &[R]) -> Self::State<R>;
    fn halves<R: Real>(state: &Self::State<R>) -> [&[R]; 2];
}

#[derive(Clone, Copy)]
pub struct Fixed<const N: usize>;

impl<const N: usize> Size for Fixed<N> {
    const FIXED: Option<usize> = Some(N);
    type Storage<T: Copy, const ROWS: usize> = [[T; N]; ROWS];
    type State<R> = State<R, N>;

    #[inline(always)]
    fn get(self) -> usize {
        N
    }

    #[inline(always)]
    fn storage<T: Copy, const ROWS: usize>(self, fill: T) -> [[T; N]; ROWS] {
        [[fill; N]; ROWS]
    }

    #[inline(always)]
    fn flat<T: Copy, const ROWS: usize>(storage: &[[T; N]; ROWS]) -> &[T] {
        storage.as_flattened()
    }

    #[inline(always)]
    fn flat_mut<T: Copy, const ROWS: usize>(storage: &mut [[T; N]; ROWS]) -> &mut [T] {
        storage.as_flattened_mut()
    }

    #[inline(always)]
    fn state<R: Real>(y: &[R]) -> State<R, N> {
        State::new(*Array::of(y), *Array::of(&y[N..]))
    }

    #[inline(always)]
    fn halves<R: Real>(state: &State<R, N>) -> [&[R]; 2] {
        [&state.q, &state.v]
    }
}

#[cfg(feature = "analysis")]
#[derive(Clone, Copy)]
pub struct Dynamic(pub usize);

#[cfg(feature = "analysis")]
impl Size for Dynamic {
    const FIXED: Option<usize> = None;
    type Storage<T: Copy, const ROWS: usize> = Vec<T>;
    type State<R> = Vec<R>;

    fn get(self) -> usize {
        self.0
    }

    fn storage<T: Copy, const ROWS: usize>(self, fill: T) -> Vec<T> {
        vec![fill; ROWS * self.0]
    }

    fn flat<T: Copy, const ROWS: usize>(storage: &Vec<T>) -> &[T] {
        storage
    }

    fn flat_mut<T: Copy, const ROWS: usize>(storage: &mut Vec<T>) -> &mut [T] {
        storage
    }

    fn state<R: Real>(y: &[R]) -> Vec<R> {
        y.to_vec()
    }

    fn halves<R: Real>(state: &Vec<R>) -> [&[R]; 2] {
        state.split_at(state.len() / 2).into()
    }
}

/// So many rows with an entry for each coordinate, as one slice. A state has two.
#[derive(Clone)]
pub struct Rows<T: Copy, S: Size, const ROWS: usize>(S::Storage<T, ROWS>);

impl<T: Copy, S: Size, const ROWS: usize> Rows<T, S, ROWS> {
    #[inline]
    pub fn filled(size: S, value: T) -> Self {
        Self(size.storage(value))
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[T] {
        let n = self.len() / ROWS;
        &self[index * n..][..n]
    }

    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [T] {
        let n = self.len() / ROWS;
        &mut self[index * n..][..n]
    }
}

impl<R: Real, S: Size, const ROWS: usize> Rows<R, S, ROWS> {
    #[inline]
    pub fn zeros(size: S) -> Self {
        Self::filled(size, R::ZERO)
    }

    #[inline]
    pub fn copied(size: S, values: &[R]) -> Self {
        let mut rows = Self::zeros(size);
        rows.copy_from_slice(values);
        rows
    }
}

impl<R: Real, S: Size> Rows<R, S, 2> {
    #[inline]
    pub fn of(size: S, state: &S::State<R>) -> Self {
        let (mut y, [q, v]) = (Self::zeros(size), S::halves(state));
        y.row_mut(0).copy_from_slice(q);
        y.row_mut(1).copy_from_slice(v);
        y
    }
}

impl<T: Copy, S: Size, const ROWS: usize> Deref for Rows<T, S, ROWS> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        S::flat(&self.0)
    }
}

impl<T: Copy, S: Size, const ROWS: usize> DerefMut for Rows<T, S, ROWS> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        S::flat_mut(&mut self.0)
    }
}
