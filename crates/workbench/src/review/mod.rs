//! Reviewing a ClickHouse pull request: gather, judge, keep.

mod artifacts;
mod endpoint;
mod gathering;
mod keeping;
mod master;
mod replies;
mod request;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use driftbook_analysis::review::judge;
use driftbook_model::{
    Error, ErrorKind, Record, Result, Review, Tags, Time, Work,
    perf_ci::{Known, RowKey},
};
use driftbook_notebook::{Cell, Investigation, Report};
use driftbook_remote::{PerfCi, Source, SourceKind};
use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

use crate::{TriagedFinding, Workbench, files, upkeep::Step};
use artifacts::Artifacts;
use endpoint::{METRICS, Part};
use gathering::Gathering;
pub(crate) use master::Count;
pub(crate) use replies::Get;
use replies::Replies;
pub use request::{ReviewRequest, RowFilter};

#[derive(Clone, Debug, Serialize, serde::Deserialize, TS)]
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
}

fn investigation_name(request: &ReviewRequest) -> String {
    files::slug(&format!("pr {} {}", request.pr, request.options().join(" ")), "-")
}

impl Workbench {
    pub fn review(&self, request: &ReviewRequest, work: &Work) -> Result<Reviewed> {
        let source = match (&request.source, self.sole_source(SourceKind::PerfCi, "--source")?) {
            (Some(name), _) => self.source_of_kind(name, SourceKind::PerfCi)?,
            (None, Some(only)) => only?.1,
            (None, None) => Source::usual(SourceKind::PerfCi),
        };
        let (dashboard, master) =
            (PerfCi::new(&self.http, &source)?, self.master_source(request, &source)?);
        let get = |address: &str| {
            let mut bytes = Vec::new();
            let is_there = dashboard.download(address, &mut bytes, work)?;
            let text =
                driftbook_formats::expand(&bytes).map_err(|fault| fault.in_file("the reply"))?;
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
            tags: Tags::new(),
        };
        self.review_with(request, services, work)
    }

    pub(crate) fn review_with(
        &self,
        request: &ReviewRequest,
        services: Services,
        work: &Work,
    ) -> Result<Reviewed> {
        let ReviewRequest { pr, filter, .. } = request;
        let Services { dashboard, get, master, is_offline, mut tags } = services;
        let is_known =
            |metric: &String| request.artifacts || METRICS.split(',').any(|known| known == metric);
        if let Some(metric) = filter.metric.as_ref().filter(|metric| !is_known(metric)) {
            return Err(Error::input(format!("the dashboard has no metric \"{metric}\""))
                .help(format!("it has {}", METRICS.replace(',', ", "))));
        }
        tags.insert("pr".into(), pr.to_string());
        let replies = Replies {
            folder: self.originals(crate::upkeep::REVIEWS),
            is_offline,
            refresh: request.refresh,
            had: BTreeMap::new(),
            stale: BTreeMap::new(),
        };
        let mut gathering = Gathering {
            dashboard: &dashboard,
            get,
            work,
            replies,
            runs: Vec::new(),
            read: BTreeMap::new(),
        };
        let mut missing = gathering.find_runs(request)?;
        let chosen: Vec<_> = gathering
            .runs
            .iter()
            .filter(|run| filter.run.as_ref().is_none_or(|id| run.run_id == *id))
            .cloned()
            .collect();
        let changed = gathering.changed(&chosen, filter);
        gathering.go_deep(&changed)?;

        let scope = format!("pull request {pr}");
        let mut dossiers: Vec<_> = changed
            .iter()
            .filter_map(|(key, run)| gathering.dossier(key, run, &scope, &tags))
            .collect();
        let commit = chosen.first().and_then(|run| run.new_sha.clone());
        let artifacts = if request.artifacts {
            self.artifacts(&mut gathering, *pr, commit, filter.arch.as_deref())?
        } else {
            Artifacts::default()
        };
        let overruled =
            self.fill_gaps(&mut gathering, &artifacts, &mut dossiers, (&scope, &tags), filter)?;
        let readable = gathering
            .runs
            .iter()
            .filter(|run| gathering.rows(Part::Run, run, &RowKey::default()).is_ok())
            .count();
        if readable == 0 && dossiers.is_empty() && artifacts.rows.is_empty() {
            let causes = [missing, gathering.missing(), artifacts.missing].concat().join("; ");
            return Err(Error::new(
                ErrorKind::Unreachable,
                format!("nothing of PR {pr} could be read. {causes}"),
            ));
        }

        let keys: BTreeSet<_> = dossiers.iter().map(|dossier| dossier.row.key.clone()).collect();
        let counts = gathering.master_counts(*pr, &keys, &master)?;
        dossiers.iter_mut().for_each(|dossier| dossier.master = counts[&dossier.row.key].clone());
        let thresholds = self.settings()?.thresholds;
        let mut rows: Vec<_> = dossiers.iter().map(|dossier| judge(dossier, &thresholds)).collect();

        let mut records = gathering.records(*pr);
        for (dossier, row) in dossiers.iter().zip(&rows) {
            let own = dossier.master.iter().map(|counts| {
                keeping::joined(
                    "master_counts",
                    &[
                        json!({ "pr": pr, "class": row.master_class }),
                        json!(dossier.row.key),
                        json!(counts),
                    ],
                )
            });
            records.push((format!("master counts of {}", row.finding.id), own.collect()));
        }
        records.push((
            format!("runs of {scope}"),
            gathering
                .runs
                .iter()
                .map(|run| keeping::joined("review_run", &[json!({ "pr": pr }), json!(run)]))
                .collect(),
        ));
        rows.sort_by(|one, other| one.finding.worst_first(&other.finding));
        missing.extend(gathering.missing());
        missing.extend(
            counts
                .values()
                .filter_map(|counts| counts.as_ref().err())
                .collect::<BTreeSet<_>>()
                .iter()
                .map(|why| format!("Master counts: {why}")),
        );
        missing.extend(artifacts.missing.iter().cloned());
        let simulated = if tags.contains_key("data") { " (simulated)" } else { "" };
        let limits = filter.words();
        let review = Review {
            pr: *pr,
            title: format!("Performance review of PR {pr}{simulated}"),
            headline: wording::headline(
                &rows,
                readable > 0 && readable == gathering.runs.len(),
                gathering.changed(&chosen, &RowFilter::default()).len() - changed.len(),
                gathering.runs.first().and_then(|run| run.new_sha.as_ref()),
            ),
            notes: gathering
                .notes(&rows)
                .into_iter()
                .chain(overruled)
                .chain(
                    (!limits.is_empty()).then(|| format!("It covers only {}.", limits.join(", "))),
                )
                .collect(),
            missing,
            runs: gathering.runs.clone(),
            noisy: gathering.noisy(filter),
            pictures: artifacts
                .runs
                .iter()
                .filter(|run| run.format == "svg")
                .map(|run| (run.source.clone(), run.run_id.0.clone()))
                .collect(),
            made_at: Time::now(),
            rows,
        };

        records.push((request.key(), vec![Record::of("review", &review)]));
        let histories = dossiers.iter().filter_map(|dossier| {
            Some(gathering.series(&dossier.row.key, dossier.history.as_ref().ok()?, &tags))
        });
        let runs: Vec<_> = histories.flatten().chain(gathering.profiles(&tags)).collect();
        let findings: Vec<_> =
            review.rows.iter().map(|row| (row.finding.clone(), row.chart.clone())).collect();
        work.doing("Storing the review");
        self.store().write(work, |session| {
            session.add_runs(&runs)?;
            // The demo's review has no downloads to be made from.
            if !tags.contains_key("data") {
                self.note_step(&Step::Reviewed { pr: request.pr, options: request.options() })?;
            }
            session.put_records(
                &records
                    .iter()
                    .map(|(owner, records)| (owner.as_str(), records.as_slice()))
                    .collect::<Vec<_>>(),
            )?;
            session.save_findings(&request.key(), &[], &findings)
        })?;
        self.start_investigation(request)?;
        self.reviewed(request, review)
    }

    fn start_investigation(&self, request: &ReviewRequest) -> Result<()> {
        let sql = format!(
            "SELECT test, query_index, metric, arch, new_sha[:7] AS commit, old, new\nFROM review_rows JOIN review_runs USING (pr, run_id)\n\
             WHERE pr = {} AND endpoint = 'run'\nORDER BY test, query_index, metric, arch, time",
            request.pr
        );
        let cells = vec![
            request.cell(),
            Cell::Sql { name: Some("listed_rows".into()), sql, options: Vec::new() },
        ];
        let investigation = Investigation {
            title: [format!("PR {}", request.pr)]
                .into_iter()
                .chain(request.filter.words())
                .collect::<Vec<_>>()
                .join(" "),
            parameters: Vec::new(),
            cells,
        };
        files::create_unless_present(
            &self.investigation_path(&investigation_name(request))?,
            &investigation.to_text(""),
        )
        .map(drop)
    }

    fn reviewed(&self, request: &ReviewRequest, review: Review) -> Result<Reviewed> {
        let decisions = self.decisions()?;
        let findings = review
            .rows
            .iter()
            .map(|row| TriagedFinding::new(row.finding.clone(), &decisions))
            .collect();
        Ok(Reviewed { findings, review, investigation: investigation_name(request) })
    }

    /// The review that a cell names, as it was last made, from any source if it names none. It sends nothing.
    pub fn stored_review(&self, pr: &u64, options: &[String], work: &Work) -> Result<Reviewed> {
        let request = ReviewRequest::of_cell(*pr, options);
        let session = self.store().read(work)?;
        let mut stored: Option<(_, Review)> =
            session.records("review", Some(&request.key()))?.pop();
        if stored.is_none() && request.source.is_none() {
            let is_it = |key: &str| {
                key.split_whitespace()
                    .filter(|word| !word.starts_with("source="))
                    .eq(request.key().split_whitespace())
            };
            let all = session.records::<Review>("review", None)?.into_iter();
            stored = all.filter(|(key, _)| is_it(key)).max_by_key(|(_, review)| review.made_at);
        }
        drop(session);
        let (_, review) = stored.ok_or_else(|| {
            Error::input(format!("the review of PR {pr} is not in this store"))
                .help(format!("make it with `driftbook review {pr}`"))
        })?;
        self.reviewed(&request, review)
    }

    /// Makes the review that a cell names.
    pub fn review_again(
        &self,
        pr: &u64,
        options: &[String],
        artifacts: &bool,
        work: &Work,
    ) -> Result<Reviewed> {
        self.review(
            &ReviewRequest {
                artifacts: *artifacts,
                refresh: true,
                ..ReviewRequest::of_cell(*pr, options)
            },
            work,
        )
    }

    pub fn review_markdown(&self, pr: &u64, options: &[String], work: &Work) -> Result<String> {
        let mut report = Report::default();
        report.review(&self.stored_review(pr, options, work)?.review);
        Ok(report.into_text())
    }
}
