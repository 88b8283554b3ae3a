//! Arrays whose length only the generated code knows.

/// `[T; N]` for some `N`.
pub trait Array<T: Copy>: Copy + AsRef<[T]> + AsMut<[T]> {
    /// `N`.
    const LEN: usize;

    /// An array with `value` in every place.
    fn filled(value: T) -> Self;

    /// `values`, which has the right length, as such an array.
    #[doc(hidden)]
    fn of(values: &[T]) -> &Self;
}

impl<T: Copy, const N: usize> Array<T> for [T; N] {
    const LEN: usize = N;

    #[inline(always)]
    fn filled(value: T) -> Self {
        [value; N]
    }

    #[inline(always)]
    fn of(values: &[T]) -> &Self {
        values.first_chunk().expect("the arrays of one model have the same lengths for all scalars")
    }
}

/// An array of `convert(x)` for each `x` in `values`. Unlike `array::map`, it is always inlined.
#[inline(always)]
pub fn converted<From: Copy, To: Copy, Out: Array<To>>(
    values: &[From],
    blank: To,
    convert: impl Fn(From) -> To,
) -> Out {
    let mut out = Out::filled(blank);
    for i in 0..Out::LEN {
        out.as_mut()[i] = convert(values[i]);
    }
    out
}

/// A loop whose first turns are written out. The compiler would not unroll so long a body, and so
/// would not know its indices.
macro_rules! written_out {
    ($i:ident in ..$count:ident, $work:block, $($index:literal)*) => {
        $(if $index < $count {
            let $i = $index;
            $work
        })*
        for $i in [$($index),*].len()..$count $work
    };
}
pub(crate) use written_out;
