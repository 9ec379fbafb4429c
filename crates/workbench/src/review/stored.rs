//! A review that has been made, and the investigation that shows it.

use driftbook_clickhouse_review::pull_request_name;
use driftbook_model::{Error, Parameter, Remedy, Result, Review, Work};
use driftbook_notebook::{Cell, Investigation, Report};
use driftbook_remote::SourceKind;

use super::{ReviewRequest, Reviewed, request::Choices};
use crate::{TriagedFinding, Workbench, workspace::files};

impl Workbench {
    /// A source tells two reviews apart only where there are several, or have been.
    fn investigation_name(&self, request: &ReviewRequest, work: &Work) -> Result<String> {
        let is_sole = matches!(self.sole_source(SourceKind::PerfCi, "source")?, Some(Ok(_)));
        let first = self.first_dashboard(request.pr, work)?.filter(|first| !first.name.is_empty());
        let is_other =
            first.zip(request.source.as_ref()).is_some_and(|(first, own)| first.name != *own);
        let options = if is_sole && !is_other { request.filter.words() } else { request.options() };
        Ok(files::slug(&format!("pr {} {}", request.pr, options.join(" ")), "-"))
    }

    pub(super) fn start_investigation(&self, request: &ReviewRequest, name: &str) -> Result<()> {
        let (sql, pr) = (include_str!("listed_rows.sql").trim_end().into(), request.pr.to_string());
        let cells = vec![
            Cell::Review { pr: "@pr".into(), options: request.options() },
            Cell::Sql { name: Some("listed_rows".into()), sql, options: Vec::new() },
        ];
        let investigation = Investigation {
            title: [pull_request_name(request.pr)]
                .into_iter()
                .chain(request.filter.words())
                .collect::<Vec<_>>()
                .join(" "),
            parameters: vec![Parameter {
                default: Some(pr.clone()),
                ..Parameter::inferred("pr", &pr)
            }],
            cells,
        };
        files::create_unless_present(
            &self.workspace.investigation_path(name)?,
            &investigation.to_text(""),
        )
        .map(drop)
    }

    pub(super) fn reviewed(
        &self,
        request: &ReviewRequest,
        review: Review,
        work: &Work,
    ) -> Result<Reviewed> {
        let known = self.annotations()?;
        let findings = review
            .rows
            .iter()
            .map(|row| TriagedFinding::new(row.finding.clone(), &known))
            .collect();
        Ok(Reviewed { findings, review, investigation: self.investigation_name(request, work)? })
    }

    /// With its key. It is from any source if the request names none.
    fn find_review(
        &self,
        request: &ReviewRequest,
        work: &Work,
    ) -> Result<Option<(String, Review)>> {
        let session = self.index.read(work)?;
        let exact = session.records("review", Some(&request.key()))?.pop();
        if exact.is_some() || request.source.is_some() {
            return Ok(exact);
        }
        let is_it = |key: &str| {
            key.split_whitespace()
                .filter(|word| !word.starts_with("source="))
                .eq(request.key().split_whitespace())
        };
        let all = session.records::<Review>("review", None)?.into_iter();
        Ok(all.filter(|(key, _)| is_it(key)).max_by_key(|(_, review)| review.made_at))
    }

    /// The review that a cell names, as it was last made, from any source if it names none. It sends nothing.
    pub fn stored_review(&self, pr: &u64, options: &[String], work: &Work) -> Result<Reviewed> {
        let request = ReviewRequest::of_cell(*pr, options);
        let (_, review) = self.find_review(&request, work)?.ok_or_else(|| {
            Error::input(format!("the review of PR {pr} is not in this store"))
                .help(Remedy::MakeReview.of(pr))
        })?;
        self.reviewed(&request, review, work)
    }

    /// Makes the review that a cell names, with the dashboard, the master and the artifacts that it had.
    pub fn review_again(
        &self,
        pr: &u64,
        options: &[String],
        artifacts: &bool,
        work: &Work,
    ) -> Result<Reviewed> {
        let mut request = ReviewRequest {
            artifacts: *artifacts,
            refresh: true,
            ..ReviewRequest::of_cell(*pr, options)
        };
        if let Some((key, review)) = self.find_review(&request, work)? {
            let owner = Choices::owner(&key);
            let kept =
                self.index.read(work)?.records::<Choices>(Choices::RECORD, Some(&owner))?.pop();
            // In format 1, only its pictures tell.
            let guessed = Choices { master: None, artifacts: !review.pictures.is_empty() };
            let choices = kept.map_or(guessed, |(_, choices)| choices);
            let words: Vec<_> = key.split_whitespace().map(String::from).collect();
            request.source = ReviewRequest::of_cell(*pr, &words).source;
            request.master = request.master.or(choices.master);
            request.artifacts |= choices.artifacts;
        }
        let dashboard = match self.first_dashboard(*pr, work)? {
            Some(first) if request.source.is_none() => self.dashboard_again(&first, *pr)?,
            _ => self.dashboard(request.source.as_deref(), *pr)?,
        };
        self.review_on(dashboard, &request, work)
    }

    pub fn review_markdown(&self, pr: &u64, options: &[String], work: &Work) -> Result<String> {
        let mut report = Report::default();
        report.review(&self.stored_review(pr, options, work)?.review);
        Ok(report.into_text())
    }
}
