//! A stable sort that is compiled once. That of `core` is a large function for each use.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// Like `sort_by`.
pub fn sort<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (place, source) in
        swaps(items.len(), &|a, b| compare(&items[a], &items[b])).into_iter().enumerate()
    {
        items.swap(place, source);
    }
}

/// For each place in turn, the one to swap it with.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<_> = (0..count).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    for place in 0..count {
        // An item from an earlier place has been swapped on from there.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_stable_sort_of_core() {
        for count in 0..70 {
            let mut items: Vec<_> = (0..count).map(|i| (i * i * 7 % 11, i)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort(&mut items, |a, b| a.0.cmp(&b.0));
            assert_eq!(items, expected);
        }
    }
}
