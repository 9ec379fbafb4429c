//! The report of a comparison or a scan, as a comment on a pull request: the verdict first, one table, and the rest folded.

use driftbook_model::{Change, Event, EventSection, Finding, Triage, short_commit, units::count};

use crate::markdown::{fenced, inline, link, paragraph};

const MAX_EVENTS: usize = 10;
/// With a full table and every fold, so many lines of notes make a report of 30 lines.
const MAX_NOTES: usize = 6;
const MAX_COMMITS: usize = 5;
/// In characters once escaped, so that what shows has a known greatest size.
const NAME: usize = 240;
const SENTENCE: usize = 1200;
/// GitHub takes 65,536 characters. The rest is left for the marker of a comment and the ends of folds.
const ROOM: usize = 64_000;

/// An event with its findings, worst first.
pub struct ReportedEvent<'a> {
    pub event: &'a Event,
    pub findings: Vec<(&'a Finding, Triage)>,
}

/// All of its text is plain.
#[derive(Default)]
pub struct VerdictReport<'a> {
    pub verdict: String,
    /// What was held against what, and what came of it.
    pub sides: String,
    /// What weakens the verdict. They show unfolded, as far as there are lines for them.
    pub notes: Vec<String>,
    pub events: Vec<ReportedEvent<'a>>,
    /// Names under a heading, such as those that only one side has.
    pub lists: Vec<(&'static str, Vec<&'a str>)>,
    /// A sentence, and the shell commands that accept the regressions.
    pub acceptance: Option<(String, String)>,
    /// Each path of this machine, with what is written in its place.
    pub paths: Vec<(String, String)>,
}

/// As GitHub counts at worst.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// As many whole parts as fit, and how many do not.
fn fitting(mut parts: impl ExactSizeIterator<Item = String>, room: usize) -> (String, usize) {
    let (mut text, mut used) = (String::new(), 0);
    while let Some(part) = parts.next() {
        used += length(&part);
        if used > room {
            return (text, parts.len() + 1);
        }
        text += &part;
    }
    (text, 0)
}

fn left_out(number: usize, noun: &str) -> String {
    match number {
        0 => String::new(),
        _ => format!(
            "\n*Left out to fit a comment: {}. `--format json` has everything.*\n",
            count(number, noun)
        ),
    }
}

fn fold(summary: &str, content: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{}\n\n</details>\n", content.trim_end())
}

fn status((finding, triage): &(&Finding, Triage)) -> String {
    let mut words = vec![finding.change.to_string()];
    words.extend((finding.change == Change::Regression).then(|| finding.severity.to_string()));
    words.extend(finding.recovered.then(|| "recovered".into()));
    words.extend((triage.state != Default::default()).then(|| triage.state.words()));
    words.join(", ")
}

impl ReportedEvent<'_> {
    /// The worst finding that nobody has closed.
    fn open_finding(&self) -> Option<&(&Finding, Triage)> {
        self.findings.iter().find(|(_, triage)| !triage.state.is_closed())
    }
}

impl VerdictReport<'_> {
    /// On one line, and without its middle if it is too long, since names differ most at their ends.
    fn written(&self, text: &str, most: usize, escape: fn(&str) -> String) -> String {
        let text = self
            .paths
            .iter()
            .fold(text.to_owned(), |text, (path, short)| text.replace(path, short));
        let letters: Vec<_> = text.replace(['\n', '\r'], " ").chars().collect();
        let mut kept = letters.len().min(most);
        loop {
            let (start, end) = (&letters[..kept - kept / 3], &letters[letters.len() - kept / 3..]);
            let gap = (kept < letters.len()).then_some(&'…');
            let written = escape(&String::from_iter(start.iter().chain(gap).chain(end)));
            if length(&written) <= most || kept == 0 {
                return written;
            }
            kept = kept * 3 / 4;
        }
    }

    fn name(&self, text: &str) -> String {
        self.written(text, NAME, inline)
    }

    fn sentence(&self, text: &str) -> String {
        self.written(text, SENTENCE, paragraph)
    }

    fn measure(&self, finding: &Finding) -> String {
        self.name(&format!("{}, {}", finding.title, finding.metric.replace('_', " ")))
    }

    fn figures(&self, finding: &Finding) -> String {
        format!("{} | {}", self.name(&finding.levels_text), self.name(&finding.delta_text))
    }

    fn event_row(&self, reported: &ReportedEvent) -> Option<String> {
        let ReportedEvent { event, findings } = reported;
        let worst = reported.open_finding().or(findings.first())?;
        let commit = event.at.commit.as_deref().map(|id| format!(" at {}", short_commit(id)));
        let title = self.name(&format!("{}{}", event.title, commit.unwrap_or_default()));
        let others = (findings.len() > 1).then(|| format!(" (worst of {})", findings.len()));
        let doubt = [EventSection::Machine, EventSection::Unconfirmed]
            .contains(&event.section)
            .then(|| format!("; {}", event.section.heading().to_lowercase()));
        Some(format!(
            "| {title} | {}{} | {} | {}{} |\n",
            self.measure(worst.0),
            others.unwrap_or_default(),
            self.figures(worst.0),
            status(worst),
            doubt.unwrap_or_default()
        ))
    }

    fn event_details(&self, event: &Event) -> String {
        let facts = [("Event", event.id.clone())].into_iter().chain(event.facts());
        let facts = facts.map(|(name, fact)| format!("- **{name}:** {}\n", self.sentence(&fact)));
        let commits = event.commits.iter().take(MAX_COMMITS).map(|commit| {
            let address = commit.url.as_deref().filter(|url| url.len() <= NAME);
            let page = address.map(|url| format!(" ({})", link("open", Some(url))));
            format!("  - {}{}\n", self.sentence(&commit.describe()), page.unwrap_or_default())
        });
        let more = event.commits.len().saturating_sub(MAX_COMMITS);
        let more = (more > 0).then(|| format!("  - and {more} more\n"));
        format!(
            "#### {}\n\n{}\n\n{}\n",
            self.name(&event.heading),
            self.sentence(&event.summary),
            facts.chain(commits).chain(more).collect::<String>()
        )
    }

    fn evidence(&self, (finding, triage): &(&Finding, Triage)) -> String {
        let facts = finding.facts(triage).into_iter().map(|(name, fact)| format!("{name}: {fact}"));
        let evidence = finding.evidence.iter().map(|one| format!("{}: {}", one.effect, one.detail));
        let lines = facts.chain(evidence).map(|line| format!("- {}\n", self.sentence(&line)));
        let summary = self.sentence(&finding.summary);
        format!("##### {}\n\n{summary}\n\n{}\n", self.measure(finding), lines.collect::<String>())
    }

    /// Each part may take a share of the room that is left, so none crowds out the next.
    fn details(&self, room: usize) -> String {
        let mut text = String::new();
        let left = |text: &str| room.saturating_sub(length(text));
        if self.notes.len() > MAX_NOTES {
            let notes = self.notes[MAX_NOTES - 1..].iter();
            let (notes, cut) =
                fitting(notes.map(|note| format!("- {}\n", self.sentence(note))), room / 5);
            text += &format!("#### More notes\n\n{notes}{}\n", left_out(cut, "note"));
        }
        for (heading, names) in self.lists.iter().filter(|(_, names)| !names.is_empty()) {
            let lines =
                names.iter().map(|name| format!("- {}\n", self.written(name, NAME, paragraph)));
            let (lines, cut) = fitting(lines, left(&text) / 8);
            text += &format!("#### {heading}\n\n{lines}{}\n", left_out(cut, "name"));
        }
        let findings: Vec<_> = self.events.iter().flat_map(|own| &own.findings).collect();
        if findings.is_empty() {
            return text;
        }
        let rows = findings.iter().map(|one| {
            let (id, measure) = (self.name(&one.0.id), self.measure(one.0));
            format!("| {id} | {measure} | {} | {} |\n", self.figures(one.0), status(one))
        });
        let (rows, cut) = fitting(rows, left(&text) / 2);
        text += "| Finding | Measure | Before → after | Change | Status |\n| --- | --- | --- | --: | --- |\n";
        text += &format!("{rows}{}\n", left_out(cut, "finding"));
        let events = self.events.iter().map(|own| self.event_details(own.event));
        let (events, cut) = fitting(events, left(&text) / 2);
        text += &format!("{events}{}\n", left_out(cut, "event"));
        let (evidence, cut) = fitting(findings.iter().map(|one| self.evidence(one)), left(&text));
        text + "#### Evidence\n\n" + &evidence + &left_out(cut, "piece")
    }

    pub fn into_markdown(mut self) -> String {
        self.events.sort_by_key(|own| own.open_finding().is_none());
        self.paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        let mut text =
            format!("### {}\n\n{}\n\n", self.name(&self.verdict), self.sentence(&self.sides));

        let shown = if self.notes.len() > MAX_NOTES { MAX_NOTES - 1 } else { self.notes.len() };
        text.extend(self.notes[..shown].iter().map(|note| format!("- {}\n", self.sentence(note))));
        if shown < self.notes.len() {
            text += &format!("- {} more notes are in the details.\n", self.notes.len() - shown);
        }
        text += if self.notes.is_empty() { "" } else { "\n" };

        let rows: String =
            self.events.iter().take(MAX_EVENTS).filter_map(|own| self.event_row(own)).collect();
        if !rows.is_empty() {
            text += "| Event | Measure | Before → after | Change | Status |\n| --- | --- | --- | --: | --- |\n";
            text += &format!("{rows}\n");
        }
        let acceptance = self.acceptance.as_ref().map(|(sentence, commands)| {
            let content = format!("{}\n\n{}", self.sentence(sentence), fenced("sh", commands));
            fold("If this is intended", &content)
        });
        let acceptance = acceptance.filter(|own| length(own) <= ROOM / 4).unwrap_or_default();
        let details = self.details(ROOM.saturating_sub(length(&text) + length(&acceptance)));
        if !details.is_empty() {
            let summary = match self.events.len().saturating_sub(MAX_EVENTS) {
                0 => "Details".into(),
                more => format!("{}, and details", count(more, "more event")),
            };
            text += &fold(&summary, &details);
        }
        format!("{}\n", (text + &acceptance).trim_end())
    }
}
