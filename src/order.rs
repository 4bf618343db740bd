//! Sorting with one copy of the algorithm. The standard sorts cost 5 KB of WebAssembly for each type and comparison.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// Stable sorts, as the slice's own `sort`, `sort_by` and `sort_by_key`.
pub trait Sort<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if let Some(positions) = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b])) {
            permute(positions, &mut |a, b| self.swap(a, b));
        }
    }
}

/// `None` if they are in order already.
#[expect(clippy::disallowed_methods, reason = "this is the one copy")]
#[inline(never)]
fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
    (1..length).find(|at| compare(at - 1, *at).is_gt())?;
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|a, b| compare(*a, *b));
    Some(positions)
}

/// Brings to each place the element whose position is listed there.
#[inline(never)]
fn permute(mut positions: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..positions.len() {
        let mut at = start;
        while positions[at] != start {
            let from = std::mem::replace(&mut positions[at], at);
            swap(at, from);
            at = from;
        }
        positions[at] = at;
    }
}

/// `collect` into an ordered collection would bring a sort of its own for each iterator.
pub trait Gather: Iterator + Sized {
    fn into_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        set.extend(self);
        set
    }

    /// The last of equal keys wins.
    fn into_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }

    fn try_into_map<K: Ord, V, E>(mut self) -> Result<BTreeMap<K, V>, E>
    where
        Self: Iterator<Item = Result<(K, V), E>>,
    {
        let mut map = BTreeMap::new();
        self.try_for_each(|pair| pair.map(|(key, value)| drop(map.insert(key, value))))?;
        Ok(map)
    }
}

impl<I: Iterator> Gather for I {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "the second opinion")]
    fn sorts_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut ours: Vec<_> = (0..length).map(|at| (random.u8(..20), at)).collect();
            let mut theirs = ours.clone();
            ours.order_by_key(|pair| pair.0);
            theirs.sort_by_key(|pair| pair.0);
            assert_eq!(ours, theirs);
        }
    }
}
