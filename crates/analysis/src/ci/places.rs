//! The ways to say where: everywhere, on one value of a tag, on two together, or in one job.

use std::collections::{BTreeMap, BTreeSet};

use driftbook_model::{RunInfo, Tags};
use indexmap::IndexSet;

/// Between the values of a tag on which a finding shows.
pub const OR: &str = " or ";

pub struct Subset {
    pub terms: Tags,
    pub cells: Vec<usize>,
    /// Its share of the chance of error. The shares of all subsets add up to 1.
    pub weight: f64,
}

/// A tag that has another value in nearly every run says when and not where. Against another release, so
/// does one whose values the two sides do not share.
pub fn cells(
    base: &[&RunInfo],
    recent: &[&RunInfo],
    is_other_release: bool,
) -> (Vec<Tags>, Vec<usize>) {
    let places: Vec<_> = base.iter().chain(recent).map(|run| run.place()).collect();
    let mut values = BTreeMap::<&String, [BTreeSet<&String>; 2]>::new();
    for (run, (key, value)) in
        places.iter().enumerate().flat_map(|(run, place)| place.iter().map(move |tag| (run, tag)))
    {
        values.entry(key).or_default()[usize::from(run >= base.len())].insert(value);
    }
    values.retain(|key, [old, new]| {
        let is_shared =
            !old.is_disjoint(new) || base.is_empty() || *key == "job" && !is_other_release;
        is_shared && 2 * old.union(new).count() <= places.len()
    });
    let mut cells = IndexSet::<Tags>::new();
    let cell = |place: &Tags| {
        place
            .iter()
            .filter(|(key, _)| values.contains_key(key))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    let cell_of = places.iter().map(|place| cells.insert_full(cell(place)).0).collect();
    (cells.into_iter().collect(), cell_of)
}

/// What it costs to name a place, in nats: a narrower one has to explain that much more.
pub fn cost(terms: &Tags) -> f64 {
    terms
        .iter()
        .map(|(key, values)| if key == "job" { 4.0 } else { 3.0 } * values.split(OR).count() as f64)
        .sum()
}

/// Of descriptions that come to the same cells, the plainest is kept.
pub fn subsets(cells: &[Tags]) -> Vec<Subset> {
    let mut described = BTreeMap::<Tags, Vec<usize>>::new();
    for (index, cell) in cells.iter().enumerate() {
        let tags: Vec<_> = cell.clone().into_iter().collect();
        let mut add = |terms: &[&(String, String)]| {
            described.entry(terms.iter().copied().cloned().collect()).or_default().push(index)
        };
        add(&[]);
        for (at, one) in tags.iter().enumerate() {
            add(&[one]);
            tags[..at].iter().for_each(|other| add(&[one, other]));
        }
    }
    let mut described: Vec<_> = described.into_iter().collect();
    described.sort_by(|one, other| cost(&one.0).total_cmp(&cost(&other.0)));
    let mut seen = BTreeSet::new();
    described.retain(|(_, cells)| seen.insert(cells.clone()));

    // Of the chance of error: for everywhere, one tag, two tags, and a job.
    const SHARES: [f64; 4] = [0.4, 0.35, 0.1, 0.15];
    let class = |terms: &Tags| if terms.contains_key("job") { 3 } else { terms.len() };
    let sizes: [usize; 4] = std::array::from_fn(|own| {
        described.iter().filter(|(terms, _)| class(terms) == own).count()
    });
    let total: f64 =
        SHARES.iter().zip(sizes).filter(|(_, size)| *size > 0).map(|(share, _)| share).sum();
    let subset = |(terms, cells)| Subset {
        weight: SHARES[class(&terms)] / total / sizes[class(&terms)] as f64,
        terms,
        cells,
    };
    described.into_iter().map(subset).collect()
}

/// Whether a cell has one of the values of each of these tags that it has at all.
pub fn fits(tags: &Tags, cell: &Tags) -> bool {
    tags.iter().all(|(key, values)| {
        cell.get(key).is_none_or(|own| values.split(OR).any(|value| value == own))
    })
}

/// ` only on Platform=aws`, or nothing.
pub fn in_words(terms: &Tags) -> String {
    let pairs: Vec<_> = terms.iter().map(|(key, value)| format!("{key}={value}")).collect();
    if pairs.is_empty() { String::new() } else { format!(", only on {}", pairs.join(" with ")) }
}
