//! Stable sorting that adds little code for each use, which matters to a browser's download.

use std::cmp::Ordering;

/// The standard library's stable sorts. Each use of those costs some kilobytes of WebAssembly, so
/// there all uses share one sort of indices. Hot loops should call the standard library.
pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if !cfg!(target_family = "wasm") {
            return self.sort_by(compare);
        }
        for [a, b] in swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that put so many items in order.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<[usize; 2]> {
    let (mut sources, mut swaps) = (Vec::from_iter(0..count), Vec::new());
    sources.sort_by(|&a, &b| compare(a, b));
    for first in 0..count {
        // The item at `first` is passed along its cycle, and each place on the way is settled.
        let mut at = first;
        while let source = std::mem::replace(&mut sources[at], at)
            && source != first
            && source != at
        {
            swaps.push([at, source]);
            at = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_swaps_give_the_order_of_a_stable_sort() {
        for count in 0..200 {
            let mut items = Vec::from_iter((0..count).map(|at| (at * at * 31 % 17, at)));
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            for [a, b] in super::swaps(count, &|a, b| items[a].0.cmp(&items[b].0)) {
                items.swap(a, b);
            }
            assert_eq!(items, expected);
        }
    }
}
