//! From spans of tests, by run, to the results of each test.
//!
//! Tests get their keys in the order in which they are first met, and most pass. So a report is a few spans
//! of consecutive keys with one outcome, and neighbouring tests mostly have the same results, which they share.

use std::{ops::RangeInclusive, sync::Arc};

use driftbook_model::Tried;

/// What changes at one key.
#[derive(Clone, Default)]
struct Edges {
    starting: Vec<Tried>,
    /// After this key.
    ending: Vec<Tried>,
    /// The spans of this key alone.
    own: Vec<Tried>,
}

pub(super) struct Spans {
    keys: RangeInclusive<i32>,
    edges: Vec<Edges>,
}

impl Spans {
    pub fn within(keys: RangeInclusive<i32>) -> Self {
        Self { edges: vec![Edges::default(); keys.clone().count()], keys }
    }

    /// What lies outside the keys is left out.
    pub fn add(&mut self, first: i32, last: i32, tried: Tried) {
        let (first, last) = (first.max(*self.keys.start()), last.min(*self.keys.end()));
        let place = |key: i32| (key - self.keys.start()) as usize;
        if first == last {
            self.edges[place(first)].own.push(tried);
        } else if first < last {
            self.edges[place(first)].starting.push(tried);
            self.edges[place(last)].ending.push(tried);
        }
    }

    /// Each key that has results, with them in order.
    pub fn by_key(self) -> impl Iterator<Item = (i32, Arc<[Tried]>)> {
        let (mut open, mut shared) = (Vec::new(), None::<Arc<[Tried]>>);
        let results = self.keys.zip(self.edges).map(move |(key, mut edges)| {
            if !edges.starting.is_empty() {
                open.append(&mut edges.starting);
                open.sort();
                shared = None;
            }
            let results = if edges.own.is_empty() {
                shared.get_or_insert_with(|| open.as_slice().into()).clone()
            } else {
                edges.own.extend(&open);
                edges.own.sort();
                edges.own.into()
            };
            if !edges.ending.is_empty() {
                edges.ending.sort_unstable();
                let mut ending = edges.ending.iter().peekable();
                open.retain(|tried| ending.next_if_eq(&tried).is_none());
                shared = None;
            }
            (key, results)
        });
        results.filter(|(_, results)| !results.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use driftbook_model::Outcome;

    use super::*;

    #[test]
    fn spans_that_overlap_or_repeat_give_what_listing_each_key_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut spans, mut listed) = (Spans::within(-3..=12), BTreeMap::<_, Vec<_>>::new());
            for _ in 0..random.usize(..20) {
                let first = random.i32(-6..15);
                let last = first + random.i32(0..3).pow(3);
                let outcome = [Outcome::Pass, Outcome::Fail][random.usize(..2)];
                let tried = Tried::new(random.usize(..4), outcome);
                spans.add(first, last, tried);
                for key in (first..=last).filter(|key| (-3..=12).contains(key)) {
                    listed.entry(key).or_default().push(tried);
                }
            }
            listed.values_mut().for_each(|results| results.sort());
            let found = spans.by_key().map(|(key, results)| (key, results.to_vec()));
            assert_eq!(found.collect::<BTreeMap<_, _>>(), listed);
        }
    }
}
