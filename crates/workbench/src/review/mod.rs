//! Reviewing a ClickHouse pull request: gather, assess, keep.

mod artifacts;
mod dashboards;
mod gaps;
mod master;
mod request;
mod stored;

use std::collections::BTreeSet;

use driftbook_clickhouse_review::perf_ci::Known;
use driftbook_clickhouse_review::{
    RowFilter,
    dashboard::PerfCi,
    gathering::{Count, Gathering, Get, Replies, headline, master_records},
    pull_request_name,
    verdict::assess,
};
use driftbook_formats::expand;
use driftbook_model::{
    Error, ErrorKind, IoContext, Record, Result, Review, Run, Scope, Tags, Work,
};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    TriagedFinding, Workbench,
    index::Change,
    workspace::{REVIEWS, files},
};
use artifacts::Artifacts;
use dashboards::{DASHBOARD_TAG, Dashboard};
use request::Choices;
pub use request::ReviewRequest;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Reviewed {
    /// One for each of the review's rows, in the same order.
    pub findings: Vec<TriagedFinding>,
    pub review: Review,
    /// The name of the investigation that shows it.
    pub investigation: String,
}

/// Whom a review asks.
pub(crate) struct Services<'a> {
    pub dashboard: PerfCi,
    pub get: Get<'a>,
    /// The address of the server that counts on master, and how to ask it.
    pub master: Known<(String, Count<'a>)>,
    pub is_offline: bool,
    /// For its findings and its runs.
    pub tags: Tags,
    /// What it is stored as a part of.
    pub change: &'a Change,
}

impl Workbench {
    pub fn review(&self, request: &ReviewRequest, work: &Work) -> Result<Reviewed> {
        self.review_on(self.dashboard(request.source.as_deref(), request.pr)?, request, work)
    }

    fn review_on(
        &self,
        Dashboard { source, identity }: Dashboard,
        request: &ReviewRequest,
        work: &Work,
    ) -> Result<Reviewed> {
        let (mut request, mut tags, mut records) = (request.clone(), Tags::new(), Vec::new());
        if self.first_dashboard(request.pr, work)?.is_none_or(|first| first.is_same(&identity)) {
            records.push(identity.record(request.pr));
        } else {
            request.source = Some(identity.name.clone());
            tags.insert(DASHBOARD_TAG.into(), identity.name);
        }
        let (dashboard, master) =
            (PerfCi::new(&self.http, &source)?, self.master_source(&request, &source)?);
        let own_master = master.as_ref().ok().filter(|(_, server)| *server != master::public());
        let choices = Choices {
            master: own_master.map(|(name, _)| name.clone()),
            artifacts: request.artifacts,
        };
        records.push(choices.record(&request.key()));
        let get = |address: &str| {
            let mut bytes = Vec::new();
            let is_there = dashboard.download(address, &mut bytes, work)?;
            let text = expand(&bytes).map_err(|fault| fault.in_file("the reply"))?;
            Ok(is_there.then(|| String::from_utf8_lossy(&text).into_owned()))
        };
        let count = |arch: &str, queries: &[String]| {
            self.count_on(master.as_ref().map_err(Error::input)?, arch, queries, work)
        };
        let services = Services {
            dashboard: PerfCi::new(&self.http, &source)?,
            get: &get,
            master: master
                .clone()
                .map(|(_, server)| (server.origin().unwrap_or_default(), &count as Count)),
            is_offline: self.is_offline(),
            tags,
            change: &Change::untitled(),
        };
        self.make_review(&request, services, records, work)
    }

    pub(crate) fn review_with(
        &self,
        request: &ReviewRequest,
        services: Services,
        work: &Work,
    ) -> Result<Reviewed> {
        self.make_review(request, services, Vec::new(), work)
    }

    /// `records` are stored with it.
    fn make_review(
        &self,
        request: &ReviewRequest,
        services: Services,
        mut records: Vec<(String, Vec<Record>)>,
        work: &Work,
    ) -> Result<Reviewed> {
        let ReviewRequest { pr, filter, .. } = request;
        let Services { dashboard, get, master, is_offline, mut tags, change } = services;
        request.check_metric()?;
        tags.insert("pr".into(), pr.to_string());
        let replies = Replies::new(
            self.workspace.originals(REVIEWS),
            |path, bytes| {
                files::replace_with(path, |out| out.write_all(bytes).cannot("write", path))
            },
            is_offline,
            request.refresh,
        );
        let mut gathering = Gathering::new(&dashboard, get, replies, work);
        let mut missing = gathering.find_runs(*pr, filter, request.artifacts)?;
        let chosen: Vec<_> = gathering
            .runs
            .iter()
            .filter(|run| filter.run.as_ref().is_none_or(|id| run.run_id == *id))
            .cloned()
            .collect();
        let changed = gathering.changed(&chosen, filter);
        gathering.go_deep(&changed)?;

        let dashboard_name = tags.get(DASHBOARD_TAG);
        let on = dashboard_name.map(|name| format!(" on {name}")).unwrap_or_default();
        let scope = format!("pull request {pr}{on}");
        let mut cases: Vec<_> = changed
            .iter()
            .filter_map(|(key, run)| gathering.row_evidence(key, run, &scope, &tags))
            .collect();
        let commit = chosen.first().and_then(|run| run.new_sha.clone());
        let artifacts = if request.artifacts {
            self.artifacts(&mut gathering, (*pr, dashboard_name), commit, filter.arch.as_deref())?
        } else {
            Artifacts::default()
        };
        let overruled =
            self.fill_gaps(&mut gathering, &artifacts, &mut cases, (&scope, &tags), filter)?;
        let readable = gathering.readable_runs();
        if readable == 0 && cases.is_empty() && artifacts.rows.is_empty() {
            let causes = [missing, gathering.missing(), artifacts.missing].concat().join("; ");
            return Err(Error::new(
                ErrorKind::Unreachable,
                format!("nothing of PR {pr} could be read. {causes}"),
            ));
        }

        let keys: BTreeSet<_> = cases.iter().map(|case| case.row.key.clone()).collect();
        let counts = gathering.master_counts(*pr, &keys, &master)?;
        cases.iter_mut().for_each(|case| case.master = counts[&case.row.key].clone());
        let thresholds = self.workspace.settings()?.thresholds;
        let mut rows: Vec<_> = cases.iter().map(|case| assess(case, &thresholds)).collect();

        records.extend(gathering.records(*pr));
        let assessed = cases.iter().zip(&rows);
        records.extend(assessed.map(|(case, (_, row))| master_records(*pr, case, row)));
        records.push((format!("runs of {scope}"), gathering.run_records(*pr)));
        rows.sort_by(|(_, one), (_, other)| one.finding.worst_first(&other.finding));
        missing.extend(gathering.behind(*pr, &cases));
        missing.extend(gathering.missing());
        let uncounted: BTreeSet<_> =
            counts.values().filter_map(|counts| counts.as_ref().err()).collect();
        missing.extend(uncounted.iter().map(|why| format!("Master counts: {why}")));
        missing.extend(artifacts.missing.iter().cloned());
        let is_simulated = tags.contains_key("data");
        let simulated = if is_simulated { " (simulated)" } else { "" };
        let limits = filter.words();
        let headline = headline(
            &rows,
            readable > 0 && readable == gathering.runs.len(),
            gathering.changed(&chosen, &RowFilter::default()).len() - changed.len(),
            gathering.runs.first().and_then(|run| run.new_sha.as_ref()),
        );
        let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
        let review = Review {
            pr: *pr,
            title: format!("Performance review of {}{on}{simulated}", pull_request_name(*pr)),
            headline,
            notes: gathering
                .notes(*pr, &rows)
                .into_iter()
                .chain(overruled)
                .chain(
                    (!limits.is_empty()).then(|| format!("It covers only {}.", limits.join(", "))),
                )
                .collect(),
            missing,
            runs: gathering.runs.clone(),
            noisy: gathering.noisy(filter),
            pictures: artifacts.pictures(),
            made_at: gathering.as_of(*pr),
            reports: gathering.reports(),
            rows,
        };

        records.push((request.key(), vec![Record::of("review", &review)]));
        let histories = cases.iter().filter_map(|case| {
            Some(gathering.series(&case.row.key, case.history.as_ref().ok()?, &tags))
        });
        let runs: Vec<_> = histories.flatten().chain(gathering.profiles(&tags)).collect();
        self.store_review(request, &review, &runs, records, change, work)?;
        let reviewed = self.reviewed(request, review, work)?;
        self.start_investigation(request, &reviewed.investigation)?;
        Ok(reviewed)
    }

    fn store_review(
        &self,
        request: &ReviewRequest,
        review: &Review,
        runs: &[Run],
        records: Vec<(String, Vec<Record>)>,
        change: &Change,
        work: &Work,
    ) -> Result<()> {
        let findings: Vec<_> =
            review.rows.iter().map(|row| (row.finding.clone(), row.chart.clone())).collect();
        work.doing("Storing the review");
        self.index.write(change, work, |transaction| {
            transaction.add_derived_runs(runs)?;
            transaction.put_records(records)?;
            transaction.put_findings(&Scope::Service { name: request.key() }, &findings)
        })
    }
}
