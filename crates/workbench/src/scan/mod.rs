//! Findings from what is stored, for each signal, and their place in the inbox.

mod benchmarks;
mod clickhouse;
mod filters;
mod processors;
mod profiles;
mod relatives;
mod remembered;
mod rules;
mod saving;
mod series;
mod test_results;
mod test_times;

use std::{
    collections::{BTreeSet, HashSet},
    mem,
};

use driftbook_analysis::{events::join_bisections, history::ScanConfig};
use driftbook_model::{
    Commit, Error, Event, Finding, Remedy, Result, RunInfo, Scope, SeriesSettings, Signal, Tags,
    TestSelection, Time, Work, units::count,
};
use driftbook_store::Session;
pub(crate) use relatives::{Pasts, is_published};
use remembered::{Inputs, Summary};
use saving::Found;
pub(crate) use saving::{earlier_findings, regroup_stored};
use serde::{Deserialize, Serialize};
pub(crate) use series::{BenchmarkRuns, variants};
pub(crate) use test_results::ci_history;
use ts_rs::TS;

use crate::{
    Workbench,
    events::{bisections, earlier_ids},
    index::{Change, SearchKind, Searched},
    order,
    reading::CommitLookup,
    thresholds::ThresholdOverrides,
    triaged::TriagedFinding,
};

#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct ScanRequest {
    /// Only changes from this time on. Earlier runs are still their baseline.
    pub since: Option<Time>,
    pub signal: Option<Signal>,
    pub branch: Option<String>,
    pub job: Option<String>,
    pub tags: Tags,
    /// For tests: the runs with these tags are the base, in place of the weeks before.
    pub base_tags: Tags,
    pub recent_days: Option<f64>,
    pub base_days: Option<f64>,
    /// Where the recent window of tests ends.
    pub until: Option<Time>,
    #[serde(skip)]
    pub thresholds: ThresholdOverrides,
}

/// `branch` and `job` are tags here too, and a key is in any letter case.
pub(crate) fn has_tags(run: &RunInfo, tags: &Tags) -> bool {
    tags.iter().all(|(key, value)| {
        let own = [("branch", &run.branch), ("job", &run.job)]
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.as_ref()?)));
        own.chain(run.tags.iter().map(|(key, value)| (key.as_str(), value)))
            .any(|own| own.0.eq_ignore_ascii_case(key) && own.1 == value)
    })
}

impl ScanRequest {
    /// Whether it leaves out no run of the signals that it searches.
    fn is_of_all_runs(&self) -> bool {
        self.branch.is_none()
            && self.selection() == TestSelection::default()
            && self.until.is_none()
    }

    fn selection(&self) -> TestSelection {
        TestSelection {
            job: self.job.clone(),
            tags: self.tags.clone(),
            base_tags: self.base_tags.clone(),
        }
    }

    fn searches(&self, signal: Signal) -> bool {
        self.signal.is_none_or(|own| own == signal)
    }

    /// The kinds of search that it is the whole of.
    fn completes(&self) -> Vec<SearchKind> {
        let kinds = [SearchKind::Benchmarks, SearchKind::Profiles, SearchKind::Tests].into_iter();
        let is_whole = self.is_of_all_runs() && self.since.is_none();
        kinds
            .filter(|kind| is_whole && kind.signal().is_some_and(|signal| self.searches(signal)))
            .collect()
    }

    fn admits(&self, run: &RunInfo) -> bool {
        self.selects(run) && self.reaches(run)
    }

    fn reaches(&self, run: &RunInfo) -> bool {
        self.until.is_none_or(|until| run.time() <= until)
    }

    fn selects(&self, run: &RunInfo) -> bool {
        self.signal.is_none_or(|signal| signal == run.signal)
            && [(&self.branch, &run.branch), (&self.job, &run.job)]
                .iter()
                .all(|(wanted, own)| wanted.is_none() || wanted == own)
            && has_tags(run, &self.tags)
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Scanned {
    /// Those of these findings, in the order of the inbox.
    pub events: Vec<Event>,
    /// Worst first.
    pub findings: Vec<TriagedFinding>,
    pub summary: String,
    /// What was searched against what, and what was left out.
    pub notes: Vec<String>,
    pub always_flaky: Vec<AlwaysFlaky>,
    /// Why a regression may have gone unseen.
    pub gaps: Vec<String>,
}

/// A test that fails or flakes at times, and no more than it did.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AlwaysFlaky {
    pub subject: String,
    /// Of its results.
    pub percent: f64,
    pub tags: Tags,
}

/// What each signal's search is given.
struct Search<'a> {
    session: &'a Session,
    request: &'a ScanRequest,
    config: ScanConfig<'a>,
    series: &'a SeriesSettings,
    work: &'a Work,
}

impl Workbench {
    /// A signal that has nothing new is not searched again. `runs` are all that are stored.
    fn search(
        &self,
        request: &ScanRequest,
        session: &Session,
        (searched, runs): (&Searched, &[RunInfo]),
        work: &Work,
    ) -> Result<Found> {
        let settings = self.workspace.settings()?;
        let series = settings.series.clone();
        let (thresholds, rules) = request.thresholds.with_rules(settings)?;
        let stored = session.findings()?;
        let decided = Vec::from_iter(self.workspace.decided_findings()?);
        let inputs = Inputs::of(request, searched, runs, &decided);
        let earlier = earlier_findings(&stored, decided);
        let stale = searched.stale(session, &self.workspace)?;
        let mut unchanged = inputs.unchanged(session, &stored, &stale)?;
        let mut found = Found { stored, earlier, inputs, since: request.since, ..Found::default() };
        let search = Search {
            session,
            request,
            config: ScanConfig { thresholds: &thresholds, rules: &rules },
            series: &series,
            work,
        };
        type Scan = fn(&Search, &mut Found) -> Result<()>;
        let scans: [(Signal, Scan); 3] = [
            (Signal::Benchmark, benchmarks::scan),
            (Signal::Profile, profiles::scan),
            (Signal::Test, test_results::scan),
        ];
        let mut all = Summary::default();
        session.cancellable(work, || {
            if request.searches(Signal::Benchmark) {
                all = found.summarised(&rules, |found| clickhouse::scan(&search, found))?;
            }
            for (signal, scan) in scans.into_iter().filter(|own| request.searches(own.0)) {
                if let Some(summary) = unchanged.remove(&signal) {
                    all.add(summary);
                } else {
                    let summary = found.summarised(&rules, |found| scan(&search, found))?;
                    all.add(summary.clone());
                    found.fresh.insert(signal, summary);
                }
            }
            Ok(())
        })?;
        let muted = (all.muted > 0).then(|| count(all.muted, "finding"));
        all.notes.extend(muted.map(|findings| format!("Muted by a rule: {findings}.")));
        Ok(Found { summary: all, ..found })
    }

    /// Gives all stored findings, worst first.
    fn save_found(
        &self,
        found: &Found,
        searched: &Searched,
        kinds: &[SearchKind],
        work: &Work,
    ) -> Result<Vec<Finding>> {
        work.doing("Saving findings");
        self.index.write(&Change::untitled(), work, |transaction| {
            searched.mark(kinds, transaction.session, &self.workspace, || found.save(transaction))
        })
    }

    /// Searches again with the workspace's settings, for those of these kinds that are scans.
    pub(crate) fn refresh_scans(&self, kinds: &[SearchKind], work: &Work) -> Result<()> {
        for kind in kinds.iter().filter(|kind| kind.signal().is_some()) {
            let session = self.index.read(work)?;
            let searched = Searched::now(&session, &self.workspace)?;
            let stored = session.findings()?.into_iter();
            let selections: BTreeSet<_> = match kind {
                SearchKind::TestSelections => stored
                    .filter_map(|stored| {
                        if let Scope::Tests { selection, .. } = stored.scope {
                            Some(selection)
                        } else {
                            None
                        }
                    })
                    .filter(|selection| *selection != TestSelection::default())
                    .collect(),
                _ => [TestSelection::default()].into(),
            };
            drop(session);
            let last = selections.len().saturating_sub(1);
            if selections.is_empty() {
                self.index.write(&Change::untitled(), work, |own| {
                    searched.mark(&[*kind], own.session, &self.workspace, || Ok(()))
                })?;
            }
            for (place, TestSelection { job, tags, base_tags }) in
                selections.into_iter().enumerate()
            {
                let request = ScanRequest {
                    signal: kind.signal(),
                    job,
                    tags,
                    base_tags,
                    ..ScanRequest::default()
                };
                let session = self.index.read(work)?;
                let found = self.search(&request, &session, (&searched, &session.runs()?), work)?;
                drop(session);
                self.save_found(
                    &found,
                    &searched,
                    Some(*kind).filter(|_| place == last).as_slice(),
                    work,
                )?;
            }
        }
        Ok(())
    }

    /// What git here adds to the commits whose ancestry is unknown, since their runs may have been imported without it.
    fn unknown_commits(&self, session: &Session, runs: &[RunInfo]) -> Result<Vec<Commit>> {
        let mut git = CommitLookup::around(&[self.root().into()]);
        git.ask(
            runs.iter()
                .filter(|run| run.position.is_none())
                .filter_map(|run| run.commit_sha.clone()),
        );
        let (mut commits, known) = (git.take_learnt(), session.timeline()?);
        commits.retain(|commit| {
            known.commit(&commit.id).is_none_or(|own| own.clone().or(commit.clone()) != *own)
        });
        Ok(commits)
    }

    pub fn scan(&self, request: &ScanRequest, work: &Work) -> Result<Scanned> {
        if [request.recent_days, request.base_days]
            .into_iter()
            .flatten()
            .any(|days| days.is_nan() || days <= 0.0)
        {
            return Err(Error::input("a window must be longer than nothing"));
        }
        let mut session = self.index.read(work)?;
        filters::check(&session, request)?;
        let (mut runs, kinds) = (session.runs()?, request.completes());
        if request.until.is_none() {
            let commits = self.unknown_commits(&session, &runs)?;
            // What a part of the history shows under other thresholds must not be swept away by a search that is overdue.
            let overdue =
                match kinds.is_empty() && request.thresholds != ThresholdOverrides::default() {
                    true => Searched::now(&session, &self.workspace)?
                        .stale(&session, &self.workspace)?,
                    false => Vec::new(),
                };
            if !commits.is_empty() || !overdue.is_empty() {
                drop(session);
                self.index.write(&Change::untitled(), work, |transaction| {
                    transaction.add_commits(&commits)
                })?;
                self.refresh_scans(&overdue, work)?;
                session = self.index.read(work)?;
                runs = session.runs()?;
            }
        }
        let searched = Searched::now(&session, &self.workspace)?;
        let mut found = self.search(request, &session, (&searched, &runs), work)?;
        let Summary { ids, searched: subjects, is_any_searched, mut notes, always_flaky, .. } =
            mem::take(&mut found.summary);
        if found.lacks_base {
            return Err(Error::input("no run of tests has the base's tags").help(Remedy::ListTags));
        }
        notes.splice(0..0, order::doubts(runs.iter().filter(|run| request.admits(run))));

        let mut findings = if let Some(until) = request.until {
            notes.push(format!(
                "This is how things stood at {}. Nothing was saved, and the inbox is as it was.",
                until.to_minute()
            ));
            found.unsaved(&runs)
        } else if found.is_known() {
            mem::take(&mut found.stored).into_iter().map(|own| own.finding).collect()
        } else {
            drop(session);
            let mut saved = self.save_found(&found, &searched, &kinds, work)?;
            session = self.index.read(work)?;
            notes.extend(found.taken_away(&saved));
            for own in &found.in_part {
                for one in saved.iter_mut().filter(|one| one.id == own.id) {
                    let Finding { group, group_range, commit_details, .. } = one.clone();
                    *one = Finding { group, group_range, commit_details, ..own.clone() };
                }
            }
            saved
        };
        let ids: HashSet<_> = ids.into_iter().collect();
        findings.retain(|finding| ids.contains(&finding.id));
        let recovered = findings.iter().filter(|finding| finding.recovered).count();
        let recovered =
            if recovered > 0 { format!(" Recovered since: {recovered}.") } else { String::new() };
        let summary = match subjects.is_empty() {
            true => "There is no history to scan: import several runs of a branch first.".into(),
            false => format!(
                "Found {} in {}.{recovered}",
                count(findings.len(), "change"),
                subjects.join(", ")
            ),
        };
        // A report's row is a comparison that someone else made.
        let of_reports: HashSet<_> = (found.batches.iter())
            .filter(|(scope, _)| !scope.is_of_history())
            .flat_map(|(_, own)| own.iter().map(|(finding, _)| &finding.id))
            .collect();
        let own: Vec<_> = findings.iter().map(|own| (own, !of_reports.contains(&own.id))).collect();
        let (ids, bisections) = (earlier_ids(&session)?, bisections(&session)?);
        drop(session);
        let mut events = self.events_of(&own, &runs, &ids)?;
        join_bisections(&mut events, &own, &bisections);
        let known = self.annotations()?;
        let findings =
            findings.into_iter().map(|finding| TriagedFinding::new(finding, &known)).collect();
        Ok(Scanned {
            events,
            findings,
            summary,
            notes,
            gaps: Vec::from_iter(
                (!is_any_searched).then(|| "No series has enough runs to be searched.".into()),
            ),
            always_flaky,
        })
    }
}
