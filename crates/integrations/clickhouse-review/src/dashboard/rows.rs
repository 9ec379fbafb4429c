//! The rows of a comparison, with the dashboard's confidence in each.

use crate::perf_ci::{Known, Module, PerfRow, RowKey, Tier};
use serde_json::Value;

use super::{expect_list, number, text, words};
use driftbook_formats::items;

/// The rows of every list in the reply. `about` fills in what a row leaves to its address.
/// Also gives how many rows of the `expected` lists cannot be read.
pub fn rows(reply: &Value, expected: &[&str], about: &RowKey) -> Known<(Vec<PerfRow>, usize)> {
    let lists = reply.as_object().ok_or("the reply has an unexpected shape: it is no object")?;
    if !expected.is_empty() {
        expect_list(reply, expected)?;
    }
    let (mut rows, mut unreadable) = (Vec::new(), 0);
    for (list, item) in lists
        .iter()
        .flat_map(|(list, value)| items(value).iter().map(move |item| (list.as_str(), item)))
    {
        match row(list, item, about) {
            Some(row) => rows.push(row),
            None => unreadable += usize::from(expected.contains(&list)),
        }
    }
    if rows.is_empty() && unreadable > 0 {
        return Err("the reply has an unexpected shape: none of its rows can be read".into());
    }
    Ok((rows, unreadable))
}

fn row(list: &str, item: &Value, about: &RowKey) -> Option<PerfRow> {
    let field = |name: &str, otherwise: &String| {
        text(&item[name]).or(Some(otherwise.clone())).filter(|value| !value.is_empty())
    };
    let query_index = number(&item["queryIndex"])
        .map(|index| index as u32)
        .or((!about.test.is_empty()).then_some(about.query_index))?;
    let key = RowKey {
        test: field("test", &about.test)?,
        query_index,
        metric: field("metric", &about.metric)?,
        arch: field("arch", &about.arch).unwrap_or_default(),
    };
    let (old, new, stated) =
        (number(&item["oldValue"]), number(&item["newValue"]), number(&item["diffPercent"]));
    // The scale is never guessed from the size. Where the values contradict it, they decide.
    let implied = old.zip(new).filter(|(old, _)| *old > 0.0).map(|(old, new)| new / old - 1.0);
    let agrees = |stated: &f64| {
        implied.is_none_or(|implied| (stated - implied).abs() <= 0.02 + 0.1 * implied.abs())
    };
    // No fraction describes a change from zero.
    let diff = stated.filter(agrees).or(implied).filter(|_| old != Some(0.0));
    let mut row = PerfRow {
        query: words(&item["queryDisplayName"]),
        is_slower: diff
            .filter(|diff| *diff != 0.0)
            .map_or(item["direction"] != "speedup" && list != "speedups", |diff| diff > 0.0),
        threshold: number(&item["statThreshold"]),
        is_unstable: list.starts_with("unstable"),
        tier: tier(&item["confidence"]),
        is_changed: false,
        contradicted_diff: stated.filter(|stated| !agrees(stated)),
        key,
        old,
        new,
        diff,
    };
    row.is_changed =
        ["slowdowns", "speedups", "changedMetrics"].contains(&list) || row.is_over_threshold();
    Some(row)
}

fn tier(confidence: &Value) -> Option<Tier> {
    let modules = items(&confidence["modules"]);
    let is_code =
        |word: &str| word.strip_prefix('M').is_some_and(|digits| digits.parse::<u8>().is_ok());
    let without_codes = |value: &Value| -> String {
        let named = |piece: &str| {
            let word = piece.trim_end_matches(|letter: char| !letter.is_alphanumeric());
            let module = modules.iter().find(|module| module["code"] == word && !word.is_empty());
            let title = module
                .and_then(|module| text(&module["title"]))
                .filter(|title| !title.contains(word));
            if module.is_none() && !is_code(word) {
                piece.into()
            } else {
                title.unwrap_or("a check".into()) + &piece[word.len()..]
            }
        };
        words(value).split_inclusive(|letter: char| !letter.is_alphanumeric()).map(named).collect()
    };
    let module = |module: &Value| Module {
        title: words(&module["title"])
            .replace(&words(&module["code"]), "")
            .trim_start_matches([' ', ':', '-', '.'])
            .into(),
        status: words(&module["status"]),
        interpretation: without_codes(&module["interpretation"]),
        facts: items(&module["rows"])
            .iter()
            .map(|fact| {
                format!("{}: {}", without_codes(&fact["label"]), without_codes(&fact["value"]))
            })
            .collect(),
    };
    let tier = text(&confidence["tier"]).filter(|tier| !tier.is_empty())?;
    Some(Tier {
        tier,
        reason: without_codes(&confidence["reason"]),
        modules: modules.iter().map(module).collect(),
    })
}
