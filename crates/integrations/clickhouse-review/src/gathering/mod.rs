//! Asks the dashboard for a pull request's rows, and then for the evidence on those that changed.

mod endpoint;
mod freshness;
mod keeping;
mod master;
mod replies;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use crate::dashboard;
use crate::dashboard::{Link, PerfCi, Progress};
use crate::perf_ci::{Frame, History, Known, PerfRow, PrRun, RowKey, TRACE_TYPES};
use crate::verdict::{NOT_MEASURED, RowEvidence, Sighting};
use driftbook_model::{Error, ErrorKind, Remedy, Result, Tags, Work};

use crate::RowFilter;
use endpoint::{Content, Endpoint, FILE_SETS, SIDES};
pub use endpoint::{METRICS, Part};
pub use freshness::runs_address;
pub use keeping::master_records;
pub use master::Count;
pub use replies::{Get, NOT_AVAILABLE, Renewal, Replies};
pub use wording::headline;

pub struct Gathering<'a> {
    pub dashboard: &'a PerfCi,
    pub get: Get<'a>,
    pub work: &'a Work,
    pub replies: Replies,
    /// Newest first.
    pub runs: Vec<PrRun>,
    /// By the run's id.
    progress: BTreeMap<String, Progress>,
    /// By address.
    pub read: BTreeMap<String, (Endpoint, Known<Content>)>,
}

impl<'a> Gathering<'a> {
    pub fn new(dashboard: &'a PerfCi, get: Get<'a>, replies: Replies, work: &'a Work) -> Self {
        Self {
            dashboard,
            get,
            work,
            replies,
            runs: Vec::new(),
            progress: BTreeMap::new(),
            read: BTreeMap::new(),
        }
    }

    pub fn ask(&mut self, activity: &str, endpoints: Vec<Endpoint>) -> Result<()> {
        let addresses: Vec<_> =
            endpoints.iter().map(|endpoint| endpoint.address(self.dashboard)).collect();
        let renewals = endpoints.iter().map(|endpoint| self.renewal(&endpoint.run_id));
        let asked = addresses.iter().cloned().zip(renewals).collect();
        self.replies.fetch(activity, asked, self.get, self.work)?;
        for (address, endpoint) in addresses.into_iter().zip(endpoints) {
            let replies = &self.replies;
            self.read.entry(address).or_insert_with_key(|address| {
                (endpoint.clone(), replies.json(address).and_then(|reply| endpoint.read(&reply)))
            });
        }
        Ok(())
    }

    /// Lists the pull request's runs and reads their overviews. Gives why there are none, where artifacts may yet do.
    pub fn find_runs(
        &mut self,
        pr: u64,
        filter: &RowFilter,
        has_artifacts: bool,
    ) -> Result<Vec<String>> {
        let address = runs_address(self.dashboard, pr);
        let asked = vec![(address.clone(), Renewal::Always)];
        self.replies.fetch("Finding the runs", asked, self.get, self.work)?;
        self.progress = dashboard::progress(&self.replies.json(&address).unwrap_or_default());
        let runs = match self.replies.json(&address).and_then(|reply| dashboard::runs(&reply, pr)) {
            Ok(runs) if runs.is_empty() => {
                Err(Error::input(format!("the dashboard has no run of PR {pr}"))
                    .help(Remedy::TryArtifacts))
            }
            Ok(runs) => Ok(runs),
            Err(why) => Err(Error::new(
                ErrorKind::Unreachable,
                format!("the runs of PR {pr} cannot be listed: {why}"),
            )),
        };
        self.runs = match runs {
            Err(failure) if has_artifacts => return Ok(vec![failure.message]),
            runs => runs?,
        };
        let ids: Vec<_> = self.runs.iter().map(|run| run.run_id.as_str()).collect();
        if let Some(id) = filter.run.as_deref().filter(|id| !ids.contains(id)) {
            return Err(Error::input(format!("PR {pr} has no run {id}"))
                .help(format!("its runs are {}", ids.join(", "))));
        }
        let overviews =
            |id| [Part::Run, Part::RunConfidence].map(|part| part.of(id, &RowKey::default()));
        self.ask("Fetching the runs", ids.into_iter().flat_map(overviews).collect())?;
        Ok(Vec::new())
    }

    /// How many runs have an overview that can be read.
    pub fn readable_runs(&self) -> usize {
        self.runs.iter().filter(|run| self.rows(Part::Run, run, &RowKey::default()).is_ok()).count()
    }

    fn content(&self, part: Part, run: &PrRun, key: &RowKey) -> Known<&Content> {
        let (_, content) = self
            .read
            .get(&part.of(&run.run_id, key).address(self.dashboard))
            .ok_or("it was not asked for")?;
        content.as_ref().map_err(String::clone)
    }

    pub fn rows(&self, part: Part, run: &PrRun, key: &RowKey) -> Known<Vec<PerfRow>> {
        let Content::Rows(rows, _) = self.content(part, run, key)? else { return Ok(Vec::new()) };
        // A run of one architecture need not repeat it in each row.
        let placed = |mut row: PerfRow| {
            if let ([only], "") = (run.arches.as_slice(), row.key.arch.as_str()) {
                row.key.arch = only.clone();
            }
            row
        };
        Ok(rows.iter().cloned().map(placed).collect())
    }

    fn row(&self, part: Part, run: &PrRun, key: &RowKey) -> Known<Option<PerfRow>> {
        let rows = self.rows(part, run, key)?.into_iter().filter(|row| row.key == *key);
        // Of a row that is in two lists, the one that is not called noisy.
        match (
            rows.min_by_key(|row| (!row.is_changed, row.is_unstable)),
            self.content(part, run, key),
        ) {
            (None, Ok(Content::Rows(_, 1..))) => {
                Err("it may be among the rows that cannot be read".into())
            }
            (row, _) => Ok(row),
        }
    }

    /// For each row that any of `runs` marks as changed, the newest such run.
    pub fn changed(&self, runs: &[PrRun], filter: &RowFilter) -> BTreeMap<RowKey, PrRun> {
        let of_run = |run: &PrRun| {
            let rows = self
                .rows(Part::Run, run, &RowKey::default())
                .or_else(|_| self.rows(Part::RunConfidence, run, &RowKey::default()));
            let rows = rows
                .unwrap_or_default()
                .into_iter()
                .filter(|row| row.is_changed && filter.admits(&row.key));
            rows.map(|row| (row.key, run.clone())).collect::<Vec<_>>()
        };
        runs.iter().rev().flat_map(of_run).collect()
    }

    pub fn go_deep(&mut self, changed: &BTreeMap<RowKey, PrRun>) -> Result<()> {
        let mut endpoints = Vec::new();
        for (key, run) in changed {
            let flames = TRACE_TYPES.into_iter().flat_map(|kind| {
                SIDES.map(|side| Part::Flame(kind, side)).into_iter().chain([Part::FlameDiff(kind)])
            });
            let parts = [Part::Test, Part::TestConfidence, Part::Trend, Part::History]
                .into_iter()
                .chain(FILE_SETS.map(Part::Coverage))
                .chain(flames);
            endpoints.extend(parts.map(|part| part.of(&run.run_id, key)));
            endpoints.extend(
                self.runs
                    .iter()
                    .filter(|other| other.covers(&key.arch) || *other == run)
                    .map(|other| Part::Query.of(&other.run_id, key)),
            );
        }
        self.ask("Fetching evidence", endpoints)
    }

    fn sighting(&self, run: &PrRun, key: &RowKey) -> Sighting {
        // The list of confidences may hold only slowdowns, so a row that it lacks is not thereby unchanged.
        let listed = self.row(Part::Run, run, key).or_else(|why| {
            self.row(Part::RunConfidence, run, key).ok().flatten().map(Some).ok_or(why)
        });
        let own = self.row(Part::Query, run, key).ok().flatten();
        // The overview lists only rows that changed, so only the query's own row shows that it was measured.
        let is_changed = match &listed {
            Ok(Some(row)) => Ok(row.is_changed),
            Ok(None) if own.is_some() => Ok(false),
            Ok(None) => Err(NOT_MEASURED.into()),
            Err(why) => Err(why.clone()),
        };
        let row = match (listed.ok().flatten(), own) {
            (Some(listed), Some(own)) if own.old.is_some() && own.new.is_some() => Some(PerfRow {
                old: own.old,
                new: own.new,
                diff: own.diff,
                is_slower: own.diff.map_or(listed.is_slower, |diff| diff > 0.0),
                ..listed
            }),
            (listed, own) => listed.or(own),
        };
        Sighting { run: run.clone(), is_changed, row }
    }

    pub fn history(&self, run: &PrRun, key: &RowKey) -> Known<History> {
        let [history, trend] =
            [Part::History, Part::Trend].map(|part| match self.content(part, run, key)? {
                Content::History(history) if !history.points.is_empty() => Ok(history.clone()),
                _ => Err("it has no points".to_owned()),
            });
        // The trend stands in only for the points.
        let changes = match self.content(Part::History, run, key) {
            Ok(Content::History(own)) => own.clone(),
            _ => History::default(),
        };
        history.or_else(|why| {
            trend.map(|trend| History { points: trend.points, ..changes }).map_err(|_| why)
        })
    }

    fn links(&self, part: Part, run: &PrRun, key: &RowKey) -> Vec<Link> {
        let reply = self.replies.json(&part.of(&run.run_id, key).address(self.dashboard));
        dashboard::links(&reply.unwrap_or_default(), &self.dashboard.origin())
    }

    /// The difference as the dashboard gives it, or else from the two sides.
    fn frames(&self, kind: &'static str, run: &PrRun, key: &RowKey) -> Known<Vec<Frame>> {
        match (
            self.content(Part::FlameDiff(kind), run, key),
            SIDES.map(|side| self.content(Part::Flame(kind, side), run, key)),
        ) {
            (Ok(Content::Frames(frames)), _) => Ok(frames.clone()),
            (_, [Ok(Content::Stacks(baseline)), Ok(Content::Stacks(candidate))]) => {
                Ok(paired(baseline, candidate))
            }
            (difference, _) => Err(difference.err().unwrap_or_default()),
        }
    }

    /// All but the master counts.
    pub fn row_evidence(
        &self,
        key: &RowKey,
        run: &PrRun,
        scope: &str,
        tags: &Tags,
    ) -> Option<RowEvidence> {
        let mut row = self.sighting(run, key).row?;
        let detail = self.replies.json(&Part::Query.of(&run.run_id, key).address(self.dashboard));
        row.query =
            detail.ok().and_then(|detail| dashboard::query_text(&detail)).unwrap_or(row.query);
        let tiers = [Part::TestConfidence, Part::RunConfidence, Part::Run]
            .map(|part| self.row(part, run, key).map(|row| row?.tier));
        let why_not = tiers
            .iter()
            .find_map(|tier| tier.clone().err())
            .unwrap_or("the dashboard gives none for this row".into());
        let is_sibling = |other: &PerfRow| {
            other.key.metric != key.metric
                && RowKey { metric: key.metric.clone(), ..other.key.clone() } == *key
        };
        let mut seen = BTreeSet::new();
        let siblings = self.rows(Part::Query, run, key).or_else(|why| {
            self.rows(Part::Test, run, key)
                .ok()
                .filter(|rows| rows.iter().any(is_sibling))
                .ok_or(why)
        });
        Some(RowEvidence {
            is_local_only: false,
            sightings: self
                .runs
                .iter()
                .filter(|other| other.covers(&key.arch) || *other == run)
                .map(|other| self.sighting(other, key))
                .collect(),
            tier: tiers.into_iter().flatten().flatten().next().ok_or(why_not),
            history: self.history(run, key),
            other_metrics: siblings.map(|rows| {
                rows.into_iter()
                    .filter(|other| is_sibling(other) && seen.insert(other.key.metric.clone()))
                    .collect()
            }),
            coverage: self.content(Part::Coverage(FILE_SETS[0]), run, key).and_then(|content| {
                match content {
                    Content::Coverage(coverage) => Ok(coverage.clone()),
                    _ => Err(String::new()),
                }
            }),
            flames: TRACE_TYPES.map(|kind| (kind, self.frames(kind, run, key))).into(),
            links: [Part::Run, Part::Test, Part::Query]
                .map(|part| Some(part.of(&run.run_id, key).page(self.dashboard))),
            files: self.links(Part::Query, run, key),
            ..RowEvidence::local(scope.into(), tags.clone(), run.clone(), row)
        })
    }
}

pub fn paired(baseline: &[(String, f64)], candidate: &[(String, f64)]) -> Vec<Frame> {
    let old = baseline.iter().map(|(stack, weight)| Frame {
        stack: stack.clone(),
        baseline: *weight,
        candidate: 0.0,
    });
    old.chain(candidate.iter().map(|(stack, weight)| Frame {
        stack: stack.clone(),
        baseline: 0.0,
        candidate: *weight,
    }))
    .collect()
}
