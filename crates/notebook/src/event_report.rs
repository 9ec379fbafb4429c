//! An event in a report.

use driftbook_model::{Event, EventCommit, Finding, TriageState, short_commit, units::count};

use crate::{
    Report,
    markdown::{inline, link, paragraph},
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

/// It names the first commit that shows the change, which need not be its cause.
fn event_row(event: &Event) -> String {
    let seen_at = event.at.commit.as_ref().map(|id| {
        let known = event.commits.iter().find(|own| own.commit == *id);
        let hash = link(short_commit(id), known.and_then(|own| own.url.as_deref()));
        let subject = known.and_then(|own| own.subject.as_deref());
        subject.map_or(hash.clone(), |subject| format!("{hash} {}", inline(subject)))
    });
    let state = match event.triage {
        TriageState::Open => event.section.heading().into(),
        decided => format!("{}, {}", event.section.heading(), decided.words()),
    };
    let id = event.id.get(..8).unwrap_or(&event.id);
    let [title, size, when, state, id] =
        [&event.title, &event.size_text, &event.place_text, &state, id].map(inline);
    format!("| {title} | {size} | {when} | {} | {state} | {id} |\n", seen_at.unwrap_or_default())
}

impl Report {
    /// A row for each.
    pub fn events(&mut self, events: &[Event]) {
        let rows: String = events.iter().map(event_row).collect();
        if !rows.is_empty() {
            self.block(format!(
                "| Event | By | When | First seen at | State | Id |\n| --- | --: | --- | --- | --- | --- |\n{rows}"
            ));
        }
    }

    /// With a row for each of these findings of it. It repeats neither the report's title nor its prose.
    pub fn event(&mut self, event: &Event, findings: &[(&Finding, TriageState)]) {
        if !self.has_title(&event.heading) {
            self.block(format!("## {}", inline(&event.heading)));
        }
        if !self.says(&paragraph(&event.summary)) {
            self.sentence(&event.summary);
        }
        // Its facts end with the cause, which a reader wants first, with its commits.
        let mut facts = event
            .facts()
            .into_iter()
            .rev()
            .chain([("Event", event.id.clone())])
            .map(|(name, fact)| format!("- **{name}:** {}\n", inline(&fact)));
        let cause = facts.next();
        let commits = event.commits.iter().take(MAX_COMMITS).map(commit_line);
        let more = event.commits.len().saturating_sub(MAX_COMMITS);
        let more = (more > 0).then(|| format!("  - and {more} more\n"));
        self.block(cause.into_iter().chain(commits).chain(more).chain(facts).collect());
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
        } else if findings.len() < event.findings.len() {
            let all = count(event.findings.len(), "finding");
            self.remark(&format!("{} of the event's {all}.", findings.len()));
        }
    }
}
