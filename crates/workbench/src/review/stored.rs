//! A review that has been made, and the investigation that shows it.

use driftbook_model::{Error, Result, Review, Work};
use driftbook_notebook::{Cell, Investigation, Report};
use driftbook_remote::SourceKind;

use super::{ReviewRequest, Reviewed};
use crate::{TriagedFinding, Workbench, workspace::files};

impl Workbench {
    /// A source tells two reviews apart only where there are several.
    fn investigation_name(&self, request: &ReviewRequest) -> Result<String> {
        let is_sole = matches!(self.sole_source(SourceKind::PerfCi, "--source")?, Some(Ok(_)));
        let options = if is_sole { request.filter.words() } else { request.options() };
        Ok(files::slug(&format!("pr {} {}", request.pr, options.join(" ")), "-"))
    }

    pub(super) fn start_investigation(&self, request: &ReviewRequest) -> Result<()> {
        let sql =
            include_str!("listed_rows.sql").trim_end().replace("{pr}", &request.pr.to_string());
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
            &self.workspace.investigation_path(&self.investigation_name(request)?)?,
            &investigation.to_text(""),
        )
        .map(drop)
    }

    pub(super) fn reviewed(&self, request: &ReviewRequest, review: Review) -> Result<Reviewed> {
        let decisions = self.workspace.decisions()?;
        let findings = review
            .rows
            .iter()
            .map(|row| TriagedFinding::new(row.finding.clone(), &decisions))
            .collect();
        Ok(Reviewed { findings, review, investigation: self.investigation_name(request)? })
    }

    /// The review that a cell names, as it was last made, from any source if it names none. It sends nothing.
    pub fn stored_review(&self, pr: &u64, options: &[String], work: &Work) -> Result<Reviewed> {
        let request = ReviewRequest::of_cell(*pr, options);
        let session = self.index.read(work)?;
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
