//! The simpler kinds of evidence. Each gives what it comes to, and its part of the review.

use crate::dashboard::Link;
use crate::perf_ci::{MasterCounts, PerfRow, Tier};
use driftbook_model::{
    Effect, Evidence, Section,
    units::{count, percent_change},
};

use super::{
    NOT_MEASURED, RowEvidence, Sighting, diff_text, missing,
    rules::{self, Facts},
    run_name,
};

pub type Part = (Vec<Evidence>, Section);

/// From this many times its threshold, a change is well over it.
const WELL_OVER: f64 = 1.5;
/// From this many times its threshold, the size alone speaks against chance.
const FAR_OVER: f64 = 5.0;
const MAX_FILES: usize = 8;
const MAX_LINKS: usize = 24;

pub fn only(title: &str, evidence: Evidence) -> Part {
    (
        vec![evidence.clone()],
        Section::new(
            title,
            &[],
            Vec::new(),
            vec![format!("{}.", evidence.detail.trim_end_matches('.'))],
        ),
    )
}

/// `page` is the dashboard's, which has them all.
pub fn files_section(title: &str, links: &[Link], page: Option<String>) -> Section {
    let rows = links.iter().take(MAX_LINKS).map(|link| vec![link.label.clone(), link.url.clone()]);
    let more = (links.len() > MAX_LINKS)
        .then(|| format!("The dashboard has {} more.", links.len() - MAX_LINKS));
    let header = ["What", Section::ADDRESS];
    Section { link: page, ..Section::new(title, &header, rows.collect(), Vec::from_iter(more)) }
}

pub fn size(row: &PerfRow) -> Evidence {
    if let Some(stated) = row.contradicted_diff {
        return Evidence::weakens(
            "size",
            format!(
                "The dashboard states {}, but its values give {}",
                percent_change(100.0 * stated),
                diff_text(row)
            ),
        );
    }
    let Some((diff, threshold)) = row.diff.zip(row.threshold) else {
        return missing("size", "size against a threshold", "the row lacks one of them");
    };
    let is_well_over = diff.abs() >= WELL_OVER * threshold.abs();
    let relation = match () {
        () if is_well_over => "well over",
        () if row.is_over_threshold() => "barely over",
        () => "under",
    };
    Evidence::weighed(
        "size",
        is_well_over,
        format!(
            "{} is {relation} its threshold of {}",
            diff_text(row),
            &percent_change(100.0 * threshold.abs())[1..]
        ),
    )
}

pub fn runs(case: &RowEvidence, facts: &mut Facts) -> Part {
    let read: Vec<_> = case.sightings.iter().filter(|seen| seen.is_changed.is_ok()).collect();
    let going = |is_slower: bool| {
        read.iter()
            .filter(|seen| {
                seen.is_changed == Ok(true)
                    && seen.row.as_ref().is_some_and(|row| row.is_slower == is_slower)
            })
            .count()
    };
    let (same_way, runs) = (going(facts.is_slower), count(read.len(), "run"));
    facts.flips = going(!facts.is_slower) > 0;
    facts.is_gone = read.first().is_some_and(|newest| newest.is_changed == Ok(false));
    let mut clean = read.iter().filter(|seen| seen.is_changed == Ok(false));
    facts.is_gone_with_a_commit =
        facts.is_gone && clean.all(|seen| seen.run.new_sha != case.run.new_sha);
    facts.is_far_over = case.row.diff.zip(case.row.threshold).is_some_and(|(diff, threshold)| {
        threshold != 0.0 && diff.abs() >= FAR_OVER * threshold.abs()
    });
    facts.repeats = (read.len() > 1).then_some(same_way > 1);
    let evidence = match facts.repeats {
        None => {
            missing("other_runs", "second run", "no other has a result for it on this architecture")
        }
        _ if facts.flips => {
            Evidence::weakens("other_runs", format!("Its direction flips between the PR's {runs}"))
        }
        _ if facts.is_gone => Evidence::weakens(
            "other_runs",
            format!(
                "It is gone in the newest run, which supersedes the {same_way} of {runs} that showed it"
            ),
        ),
        Some(repeats) => Evidence::weighed(
            "other_runs",
            repeats,
            format!("It shows in {same_way} of the PR's {runs}"),
        ),
    };
    let line = |Sighting { run, is_changed, row }: &Sighting| {
        let state = match is_changed {
            Ok(true) => "changed",
            Ok(false) => "not changed",
            Err(why) if why == NOT_MEASURED => NOT_MEASURED,
            Err(_) => "not available",
        };
        let values = row
            .as_ref()
            .map(|row| [case.shown(row.old), case.shown(row.new), diff_text(row)])
            .unwrap_or_default();
        [run_name(run), run.time.map(|time| time.to_minute()).unwrap_or_default()]
            .into_iter()
            .chain(values)
            .chain([state.into()])
            .collect()
    };
    let table = Section::new(
        "Across the PR's runs",
        &["Commit", "Time (UTC)", "Old", "New", "Change", "CI says"],
        case.sightings.iter().map(line).collect(),
        Vec::new(),
    );
    (vec![evidence], Section { link: case.links[0].clone(), ..table })
}

/// The dashboard words everything for a slowdown.
fn neutral(text: &str) -> String {
    let pairs = [
        ("regression", "change"),
        ("Regression", "Change"),
        ("regressed", "changed"),
        ("slowdown", "change"),
        ("Slowdown", "Change"),
    ];
    pairs.iter().fold(text.into(), |text, (old, new)| text.replace(old, new))
}

pub fn tier(case: &RowEvidence, facts: &mut Facts) -> Part {
    const TITLE: &str = "The dashboard's confidence";
    let Tier { tier, reason, modules } = match &case.tier {
        Ok(tier) => tier,
        Err(why) => return only(TITLE, missing("confidence", "confidence tier", why)),
    };
    let worded = |text: &str| if facts.is_slower { text.to_owned() } else { neutral(text) };
    // The tier decides, whatever its reason mentions.
    let is_signal = ["confirmed", "likely"].iter().any(|word| tier.starts_with(word))
        && !tier.contains("noise");
    let confirms = if is_signal { Some(true) } else { (tier == "noise").then_some(false) };
    // A tier that was given for the opposite direction confirms nothing.
    let confirms = confirms.filter(|_| {
        case.row.contradicted_diff.is_none_or(|stated| (stated > 0.0) == facts.is_slower)
    });
    let reason = if reason.is_empty() { String::new() } else { format!(": {}", worded(reason)) };
    let detail = format!("Its tier is {}{reason}", worded(&tier.replace('_', " ")));
    let rows = modules.iter().map(|module| {
        [&module.title, &module.status, &module.interpretation, &module.facts.join("; ")]
            .map(|text| worded(text))
            .to_vec()
    });
    let rows = rows.collect();
    let (evidence, section) = only(
        TITLE,
        confirms.map_or(Evidence::missing("confidence", &detail), |confirms| {
            Evidence::weighed("confidence", confirms, &detail)
        }),
    );
    (facts.has_tier, facts.tier_confirms) = (true, confirms);
    (
        evidence,
        Section::new(TITLE, &["Check", "Status", "Meaning", "Facts"], rows, section.sentences),
    )
}

pub fn master(case: &RowEvidence, facts: &mut Facts) -> (&'static str, Part) {
    const TITLE: &str = "On master";
    let counts @ MasterCounts { runs, slower, faster, unstable } = match &case.master {
        Ok(counts) => *counts,
        Err(why) => {
            return (
                rules::NO_MASTER_DATA,
                only(TITLE, missing("master_counts", "master counts", why)),
            );
        }
    };
    let class = rules::master_class(facts.is_slower, counts);
    facts.is_unstable_on_master = class == rules::UNSTABLE_ON_MASTER;
    facts.is_flaky_on_master = if facts.is_slower {
        rules::often(slower, runs)
    } else {
        rules::often(faster, runs) && !rules::often(slower, runs)
    };
    let effect = match class {
        rules::NO_MASTER_DATA | rules::TOO_LITTLE_MASTER_HISTORY => Effect::Missing,
        _ if facts.is_unstable_on_master || facts.is_flaky_on_master => Effect::Weakens,
        _ => Effect::Supports,
    };
    let caveat = if !facts.is_slower && faster == 0 && runs > 0 {
        ". Master seldom records a speedup, so that 0 proves little"
    } else {
        ""
    };
    let detail = format!(
        "Class: {class}. In {} of 30 days, \
         master had it slower {slower}, faster {faster} and unstable {unstable} times{caveat}",
        count(runs as usize, "run")
    );
    let detail = if runs == 0 {
        format!("Class: {class}. Master has not run this query in 30 days")
    } else {
        detail
    };
    (class, only(TITLE, Evidence::new("master_counts", effect, detail)))
}

pub fn other_metrics(case: &RowEvidence) -> Evidence {
    let others = match &case.other_metrics {
        Ok(others) if others.is_empty() => {
            return missing("other_metrics", "other metrics", "the query has none");
        }
        Ok(others) => others,
        Err(why) => return missing("other_metrics", "other metrics", why),
    };
    let moved =
        |is_slower| others.iter().any(|other| other.is_changed && other.is_slower == is_slower);
    let (agree, contradict) = (moved(case.row.is_slower), moved(!case.row.is_slower));
    let verb = match (agree, contradict) {
        (_, true) => "contradict it",
        (true, _) => "agree",
        _ => "did not move",
    };
    let shown = |other: &PerfRow| {
        format!(
            "{} {}{}",
            other.key.metric,
            diff_text(other),
            if other.is_changed || !(agree || contradict) { "" } else { " (flat)" }
        )
    };
    let listed: Vec<_> = others.iter().map(shown).collect();
    Evidence::weighed(
        "other_metrics",
        agree && !contradict,
        format!("Other metrics {verb}: {}", listed.join(", ")),
    )
}

pub fn coverage(case: &RowEvidence) -> Part {
    const TITLE: &str = "Coverage";
    let coverage = match &case.coverage {
        Ok(coverage) => coverage,
        Err(why) => return only(TITLE, missing("coverage", "coverage", why)),
    };
    let lines =
        coverage.files.iter().filter_map(|file| file.covered_lines).reduce(|all, more| all + more);
    let of = coverage.touched.map(|touched| format!(" of the {touched}")).unwrap_or_default();
    let in_lines = lines
        .map(|lines| format!(", and {} among them", count(lines, "touched line")))
        .unwrap_or_default();
    let detail = match coverage.intersecting {
        0 => "The test runs no file that the PR touches, \
              which makes it less likely and does not rule it out"
            .into(),
        files => format!(
            "The test runs {files}{of} files that the PR touches{in_lines}, \
             which makes it plausible and proves nothing"
        ),
    };
    let (evidence, section) =
        only(TITLE, Evidence::weighed("coverage", coverage.intersecting > 0, detail));
    let mut files: Vec<_> = coverage.files.iter().collect();
    files.sort_by_key(|file| std::cmp::Reverse(file.covered_lines));
    let shown = |lines: Option<usize>| lines.map_or("unknown".into(), |lines| lines.to_string());
    let rows = files
        .iter()
        .take(MAX_FILES)
        .map(|file| vec![file.path.clone(), shown(file.touched_lines), shown(file.covered_lines)]);
    let table = Section::new(
        TITLE,
        &["File", "Touched lines", "Of those, run"],
        rows.collect(),
        section.sentences,
    );
    (evidence, Section { link: case.links[1].clone(), ..table })
}
