//! One benchmark or test over time, and the list of those that there are.

use std::{cmp::Reverse, collections::BTreeSet};

use driftbook_analysis::{
    Rule, ci,
    history::{self, ScanConfig},
};
use driftbook_model::{
    Error, Remedy, Result, RunInfo, RunRole, Signal, Tags, TestName, TestTrend, Time, Trend,
    TrendOf, Work,
};
use driftbook_store::StoredMeasure;
use serde::Serialize;
use ts_rs::TS;

use crate::{
    Workbench,
    scan::{BenchmarkRuns, ci_history, earlier_findings, has_tags, variants},
    workspace::settings::Settings,
};

/// Of the series that a name could mean.
const MAX_NAMED: usize = 8;

#[derive(Clone, Debug, Serialize, TS)]
pub struct SeriesEntry {
    #[serde(flatten)]
    pub of: TrendOf,
    pub title: String,
    /// The part of its place that tells it from others of its name.
    pub variant: Tags,
    /// For a benchmark, as are the next two.
    pub runs: Option<usize>,
    pub last_run: Option<Time>,
    pub rule: Option<Rule>,
}

/// The start of the list of series.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct SeriesPage {
    pub entries: Vec<SeriesEntry>,
    /// How many more benchmark metrics and tests there are.
    pub unlisted: usize,
}

fn is_found(name: &str, search: &str) -> bool {
    let name = name.to_lowercase();
    search.to_lowercase().split_whitespace().all(|word| name.contains(word))
}

fn unknown(of: &TrendOf) -> Error {
    let place: Vec<_> = of.place.iter().map(|(key, value)| format!(" {key}={value}")).collect();
    let metric = of.metric.as_ref().map(|metric| format!(" {metric}")).unwrap_or_default();
    Error::input(format!(
        "no stored run{}{} has the {}{metric} \"{}\"",
        if place.is_empty() { "" } else { " with" },
        place.concat(),
        of.signal,
        of.subject
    ))
    .help(Remedy::ListSeries)
}

impl Workbench {
    /// The benchmarks' series and the tests whose names have every word of `search`.
    pub fn series(&self, search: &str, work: &Work) -> Result<Vec<SeriesEntry>> {
        Ok(self.first_series(search, &usize::MAX, work)?.entries)
    }

    /// Those of [`Self::series`] that belong to the first `most` benchmark metrics and tests.
    pub fn first_series(&self, search: &str, &most: &usize, work: &Work) -> Result<SeriesPage> {
        let (Settings { rules, series, thresholds, .. }, session) =
            (self.workspace.settings()?, self.index.read(work)?);
        let (runs, measures) =
            (BenchmarkRuns::of(&session, &series, |_| true)?, session.measures()?);
        let mut entries = Vec::new();
        if search == history::COMMON_LEVEL.benchmark.name {
            let config = ScanConfig { thresholds: &thresholds, rules: &rules };
            let suites = runs.suites(&session, &measures, |_| true, config, None)?;
            entries.extend(suites.values().filter_map(|suite| suite.common_level()).map(
                |common| SeriesEntry {
                    of: common.selector(),
                    title: search.into(),
                    variant: common.variant.clone(),
                    runs: Some(common.runs.len()),
                    last_run: common.runs.last().map(|run| run.time()),
                    rule: Some(rules.of(common.measure)),
                },
            ));
        }
        let mut measures = Vec::from_iter(&measures);
        measures.retain(|StoredMeasure { measure, .. }| {
            search.is_empty()
                || is_found(&format!("{} {}", measure.benchmark, measure.metric), search)
        });
        let found = measures.len();
        measures.truncate(most);
        for places in session
            .series(&measures, &runs.keys, &runs.place_of)?
            .chunk_by(|one, other| one[0] == other[0])
        {
            let measure = &measures[places[0][0]].measure;
            let variants = variants(
                &places.iter().map(|[_, place, ..]| &runs.places[*place]).collect::<Vec<_>>(),
            );
            entries.extend(places.iter().zip(variants).map(
                |([_, place, count, last], variant)| SeriesEntry {
                    of: TrendOf {
                        signal: Signal::Benchmark,
                        subject: measure.benchmark.to_string(),
                        metric: Some(measure.metric.clone()),
                        place: runs.places[*place].clone(),
                    },
                    title: measure.benchmark.title().into(),
                    variant,
                    runs: Some(*count),
                    last_run: Some(runs.infos[*last].time()),
                    rule: Some(rules.of(measure)),
                },
            ));
        }
        entries.sort_by_cached_key(|entry| {
            (
                entry.of.subject.clone(),
                entry.of.metric.as_deref() != Some("time"),
                entry.of.metric.clone(),
                entry.of.place.clone(),
            )
        });
        let tests: BTreeSet<_> = ci_history(&session)?
            .names()
            .map(|name| (name.to_string(), name.title()))
            .filter(|(subject, _)| is_found(subject, search))
            .collect();
        let unlisted = (found + tests.len()).saturating_sub(most);
        entries.extend(tests.into_iter().take(most - measures.len()).map(|(subject, title)| {
            SeriesEntry {
                of: TrendOf { signal: Signal::Test, subject, metric: None, place: Tags::new() },
                title,
                variant: Tags::new(),
                runs: None,
                last_run: None,
                rule: None,
            }
        }));
        Ok(SeriesPage { entries, unlisted })
    }

    /// Without a metric it is `time`, where there is that. The place need only tell the series from the others.
    pub fn trend(&self, of: &TrendOf, work: &Work) -> Result<Trend> {
        let (settings, session) = (self.workspace.settings()?, self.index.read(work)?);
        let (runs, measures) =
            (BenchmarkRuns::having(&session, &settings.series, &of.place)?, session.measures()?);
        let config = ScanConfig { thresholds: &settings.thresholds, rules: &settings.rules };
        let all = &measures;
        let mut measures: Vec<_> = measures
            .iter()
            .filter(|stored| {
                stored.measure.benchmark.to_string() == of.subject
                    || stored.measure.benchmark.name == of.subject
                    || stored.measure.benchmark.title() == of.subject
            })
            .collect();
        let has_time = measures.iter().any(|stored| stored.measure.metric == "time");
        measures.retain(|stored| {
            of.metric
                .as_deref()
                .or(has_time.then_some("time"))
                .is_none_or(|metric| metric == stored.measure.metric)
        });
        let samples = session.samples(&measures, &runs.keys)?;
        let mut histories: Vec<_> = measures
            .iter()
            .zip(samples)
            .flat_map(|(measure, samples)| runs.histories(measure, samples))
            .collect();
        let is_common_level =
            measures.is_empty() && of.subject == history::COMMON_LEVEL.benchmark.name;
        let may_be_meant = |place: &Tags| {
            of.place.iter().all(|(key, value)| place.get(key) == Some(value))
                && (is_common_level || histories.iter().any(|history| history.place == place))
        };
        let suites = runs.suites(&session, all, may_be_meant, config, None)?;
        if is_common_level {
            histories.extend(suites.values().filter_map(|suite| suite.common_level().cloned()));
        }
        let is_exact = histories.iter().any(|history| *history.place == of.place);
        histories.retain(|history| {
            if is_exact {
                *history.place == of.place
            } else {
                of.place.iter().all(|(key, value)| history.place.get(key) == Some(value))
            }
        });
        // Where only the unit changed, the newer series is the one that goes on.
        histories.sort_by_key(|history| Reverse(history.runs.last().map(|run| run.order())));
        histories.dedup_by(|one, other| one.selector() == other.selector());
        let earlier = earlier_findings(&session.findings()?, self.workspace.decided_findings()?);
        match &histories[..] {
            [] => Err(unknown(of)),
            [only] => {
                let mut trend = history::trend(only, &suites[only.place], config, &earlier);
                trend.marks.retain(|mark| !runs.is_borrowed(only, &only.runs[mark.point].run_id));
                Ok(trend)
            }
            several => {
                let name = |history: &history::History| {
                    let variant: String = history
                        .variant
                        .iter()
                        .map(|(key, value)| format!(" {key}={value}"))
                        .collect();
                    format!("{} {}{variant}", history.measure.benchmark, history.measure.metric)
                };
                let names: Vec<_> = several.iter().take(MAX_NAMED).map(name).collect();
                Err(Error::input(format!(
                    "\"{}\" has {} series: {}",
                    of.subject,
                    several.len(),
                    names.join("; ")
                ))
                .help("say which by its metric, branch, job or tags"))
            }
        }
    }

    /// `by` is `job`, or the tag whose values are the grid's rows.
    pub fn test_trend(&self, of: &TrendOf, by: &Option<String>, work: &Work) -> Result<TestTrend> {
        let session = self.index.read(work)?;
        let history = ci_history(&session)?;
        let is_wanted = |run: &RunInfo| {
            has_tags(run, &of.place)
                && !ci::is_left_out(run)
                && (run.role != RunRole::PullRequest
                    || of.place.contains_key("job")
                    || of.place.contains_key("pr"))
        };
        let (keys, runs): (Vec<_>, Vec<_>) = history
            .runs
            .iter()
            .filter(|(_, run)| is_wanted(run))
            .map(|(key, run)| (*key, run))
            .unzip();
        let names = meant(&of.subject, history.names())?;
        let mut results: Vec<_> = history
            .results(&keys, Some(&names))?
            .iter()
            .flat_map(|test| test.results.iter().copied())
            .collect();
        let mut said: Vec<_> = history.messages(&keys, &names)?.into_values().flatten().collect();
        results.sort();
        said.sort();
        if results.is_empty() {
            return Err(unknown(of));
        }
        let seconds: Vec<_> =
            history.times(&keys, &names)?.into_iter().flat_map(|(_, own)| own).collect();
        Ok(ci::trend(of.clone(), &runs, &results, &said, &seconds, by.as_deref()))
    }
}

/// The tests of this whole name, else those of this bare name, if they are one test.
fn meant<'a>(subject: &str, all: impl Iterator<Item = &'a TestName>) -> Result<Vec<&'a TestName>> {
    let (whole, mut bare): (Vec<_>, Vec<_>) = all
        .filter(|name| subject.ends_with(&name.name))
        .partition(|name| name.to_string() == subject);
    bare.retain(|name| name.name == subject);
    let namesakes: BTreeSet<_> = bare.iter().map(ToString::to_string).collect();
    if whole.is_empty() && namesakes.len() > 1 {
        let some = Vec::from_iter(namesakes.iter().take(3).map(String::as_str)).join(", ");
        return Err(Error::input(format!("{} tests are named {subject}", namesakes.len()))
            .help(format!("give the whole name, such as {some}")));
    }
    Ok(if whole.is_empty() { bare } else { whole })
}
