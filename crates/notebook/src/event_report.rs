//! An event in a report.

use driftbook_model::{Event, EventCommit, Finding, TriageState, short_commit, units::count};

use crate::{
    Report,
    markdown::{inline, link},
};

const MAX_COMMITS: usize = 10;

fn commit_line(commit: &EventCommit) -> String {
    let hash = link(short_commit(&commit.commit), commit.url.as_deref());
    let author = commit.author.as_ref().map(|author| format!("({})", inline(author)));
    let parts = [Some(hash), commit.subject.as_deref().map(inline), author];
    let remarks = Some(commit.remarks())
        .filter(|own| !own.is_empty())
        .map(|own| format!(": {}", inline(&own)));
    format!(
        "  - {}{}\n",
        Vec::from_iter(parts.into_iter().flatten()).join(" "),
        remarks.unwrap_or_default()
    )
}

fn finding_row((finding, triage): &(&Finding, TriageState)) -> String {
    let mut state = vec![finding.change.to_string()];
    state.extend(finding.recovered.then(|| "recovered".into()));
    state.extend((*triage != TriageState::Open).then(|| triage.words()));
    let measure = format!("{} {}", finding.signal, finding.metric.replace('_', " "));
    let cells =
        [&finding.title, &measure, &finding.levels_text, &finding.delta_text, &state.join(", ")];
    format!("| {} |\n", cells.map(|cell| inline(cell)).join(" | "))
}

impl Report {
    /// With a row for each of these findings of it.
    pub fn event(&mut self, event: &Event, findings: &[(&Finding, TriageState)]) {
        self.block(format!("## {}", inline(&event.heading)));
        self.sentence(&event.summary);
        let facts = [("Event", event.id.clone())].into_iter().chain(event.facts());
        let facts = facts.map(|(name, fact)| format!("- **{name}:** {}\n", inline(&fact)));
        let commits = event.commits.iter().take(MAX_COMMITS).map(commit_line);
        let more = event.commits.len().saturating_sub(MAX_COMMITS);
        let more = (more > 0).then(|| format!("  - and {more} more\n"));
        self.block(facts.chain(commits).chain(more).collect());
        if findings.is_empty() {
            return;
        }
        let rows: String = findings.iter().take(self.most_rows()).map(finding_row).collect();
        self.block(format!(
            "| What moved | Measure | Before → after | By | Change |\n| --- | --- | --- | --: | --- |\n{rows}"
        ));
        if findings.len() > self.most_rows() {
            let all = count(findings.len(), "finding");
            self.remark(&format!("The worst {} of {all}.", self.most_rows()));
        }
    }
}
