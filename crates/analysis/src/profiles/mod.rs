//! Which functions got slower or faster. A threshold on the self share picks the candidates, and noise
//! and absolute cost decide.

mod difference;
mod history;
mod moves;
mod names;
mod noise;
mod plain;
mod pool;
mod verdict;

use driftbook_model::{
    Chart, Finding, FindingKind, Severity,
    units::{percent_change, profile_quantity, quantity},
};

use crate::{
    Comparison, Thresholds,
    pairing::Pair,
    thresholds::{reaches, tidy},
};
pub use difference::{Difference, FlameFrame, FunctionRow, Neighbours};
pub use history::scan;
pub use plain::{CheckItem, RegressionCheck, plain_check};
use pool::{Pool, Pools};
use verdict::Contrast;

/// With more than this percentage in frames without names, a profile is called unsymbolised.
const UNNAMED_LIMIT: f64 = 20.0;

/// The threshold that a change of share reaches, with its kind and the severity that it has as a regression.
fn crossed(
    before: f64,
    after: f64,
    thresholds: &Thresholds,
) -> Option<(FindingKind, f64, Severity)> {
    let (kind, least, critical) = match () {
        () if before == 0.0 => {
            (FindingKind::NewHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        }
        () if after == 0.0 => {
            (FindingKind::DisappearedHotspot, thresholds.new_hotspot, thresholds.critical_hotspot)
        }
        () => (FindingKind::ShareChanged, thresholds.function_delta, thresholds.critical_delta),
    };
    let delta = tidy(after - before);
    reaches(delta, least).then_some((
        kind,
        least,
        if reaches(delta, critical) { Severity::Critical } else { Severity::Warning },
    ))
}

/// Compares in each file's default sample type. Returns whether there were any runs to compare.
pub(crate) fn compare(pairs: &[Pair], thresholds: &Thresholds, into: &mut Comparison) -> bool {
    let mut any = false;
    for (pair, sample_type) in pairs.iter().flat_map(|pair| {
        pool::default_types(&pair.base, &pair.new).into_iter().map(move |kind| (pair, kind))
    }) {
        let pools = Pools::new(&pair.base, &pair.new, sample_type, false);
        let ([base, new], name) = (pools.sides(), &sample_type.name);
        let labelled = [(&base, &pair.sides.base.label), (&new, &pair.sides.new.label)];
        if let Some((flaw, label)) =
            labelled.iter().find_map(|(pool, label)| Some((pool.flaw()?, label)))
        {
            into.notes.push(format!("\"{name}\" was not compared: {label} {flaw}."));
            continue;
        }
        any = true;
        for (pool, label) in labelled {
            let unnamed: f64 = (0..pools.names.len())
                .filter(|&function| names::is_unnamed(&pools.names[function]))
                .map(|function| pool.share(function))
                .sum();
            into.notes.extend((unnamed > UNNAMED_LIMIT).then(|| {
                format!("{label} is unsymbolised: {} of it is in frames without a name, which are never blamed. {}", quantity(unnamed, "%"), driftbook_model::SYMBOL_ADVICE)
            }));
        }
        let [before, after] = [&base, &new].map(|pool| pool.total() / pool.runs());
        if !thresholds.by_share && reaches((after / before - 1.0) * 100.0, thresholds.min_effect) {
            let [from, to] =
                [before, after].map(|total| profile_quantity(total, &sample_type.unit));
            into.notes.push(format!(
                "The total of {name} per run went from {from} to {to} ({}).",
                percent_change((after / before - 1.0) * 100.0)
            ));
        }
        into.compared.functions += (0..pools.names.len())
            .filter(|&function| base.cost(function) + new.cost(function) > 0.0)
            .count();
        into.findings.extend(judged(&pools, [base, new], 0..pools.names.len(), pair, thresholds));
    }
    any
}

fn judged(
    pools: &Pools,
    [base, new]: [Pool; 2],
    functions: impl Iterator<Item = usize>,
    pair: &Pair,
    thresholds: &Thresholds,
) -> Vec<(Finding, Chart)> {
    let chances = noise::chances(&base, &new, pools.names.len(), thresholds.by_share);
    let contrast = Contrast { pools, base, new, chances, thresholds };
    let drafts = functions
        .filter(|&function| !names::is_unnamed(&pools.names[function]))
        .filter_map(|function| contrast.draft(function));
    let finish = |draft: crate::draft::Draft| {
        let (mut finding, mut chart) = draft.finish(pair);
        finding.tags.insert("sample_type".into(), pools.sample_type.name.clone());
        [chart.before.runs, chart.after.runs] = [&contrast.base, &contrast.new]
            .map(|pool| pool.0.iter().map(|own| own.run.run_id.clone()).collect());
        (finding, chart)
    };
    drafts.map(finish).collect()
}
