//! One thing that happened, with the findings that show it.

use serde::{Deserialize, Serialize};
use strum::Display;
use ts_rs::TS;

use crate::{
    At, Bisection, Commit, Evidence, Severity, Triage, TriageState, short_commit, units::count,
};

/// The unit of the inbox, of triage and of a report. Every finding is in exactly one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Event {
    /// Derived from where and how it began, so it stays when findings join it.
    pub id: String,
    /// `checkout and pricing got slower`
    pub title: String,
    pub at: At,
    /// That of its least settled finding, so a finding that joins later opens it again.
    pub triage: TriageState,
    pub triage_note: Option<String>,
    pub triage_link: Option<String>,
    pub section: EventSection,
    /// Their ids, worst first.
    pub findings: Vec<String>,
    /// Those in which the cause may lie, as far as known, likeliest first.
    pub commits: Vec<EventCommit>,
    /// That of its worst finding.
    pub severity: Severity,
    /// The title with its day: `checkout and pricing got slower on 18 May 2026`.
    pub heading: String,
    /// The second line of its row in a list: `18 May 2026 · 5 benchmarks, 1 function, 1 test`.
    pub subtitle: String,
    /// For the end of its row: `+31%`, `2.1×`, `8 tests`.
    pub size_text: String,
    pub tone: Tone,
    /// What happened, and whether the machine explains it, in plain words.
    pub summary: String,
    /// What `commits` are: `one of 3 commits, of which 2 were not measured`.
    pub cause_text: String,
    pub next_step: String,
    /// About the event as a whole. Each finding has its own as well.
    pub evidence: Vec<Evidence>,
    /// The ids of the findings that a decision on the event would change.
    pub covers: Vec<String>,
    /// `A decision covers 6 of its 7 findings. 1 keeps its earlier decision.`
    pub covers_text: String,
    /// The start of `summary`: what happened, and nothing of why.
    #[serde(default)]
    pub change_text: String,
    /// The start of `subtitle`: when and where, likewise.
    #[serde(default)]
    pub place_text: String,
    /// What bisecting it has found. `commits` and the words above already say so.
    #[serde(default)]
    pub bisection: Option<Bisection>,
    /// Those of its findings, the worst finding's first.
    #[serde(default)]
    pub owners: Vec<String>,
    /// How many of its findings are on quarantined tests.
    #[serde(default)]
    pub quarantined: usize,
}

impl Event {
    /// Also says so in its row.
    pub fn assign(&mut self, owners: Vec<String>, quarantined: usize) {
        const MAX_NAMED: usize = 2;
        let named = match owners.len().checked_sub(MAX_NAMED + 1) {
            Some(_) => format!("{} and {} more", owners[0], owners.len() - 1),
            None => owners.join(", "),
        };
        let quarantine = match quarantined {
            0 => String::new(),
            all if all == self.findings.len() => "quarantined".into(),
            some => format!("{some} quarantined"),
        };
        let remark = self.subtitle.split_off(self.place_text.len());
        for part in [named, quarantine].iter().filter(|part| !part.is_empty()) {
            self.place_text = format!("{} · {part}", self.place_text);
        }
        self.subtitle = self.place_text.clone() + &remark;
        (self.owners, self.quarantined) = (owners, quarantined);
    }

    pub fn decision(&self) -> Triage {
        Triage {
            state: self.triage,
            note: self.triage_note.clone(),
            link: self.triage_link.clone(),
        }
    }

    /// What the terminal and a report say after the summary, each under a name.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let note = self.triage_note.as_ref().map(|note| format!(": {note}"));
        let link = self.triage_link.as_ref().map(|link| format!(" ({link})"));
        let triage = [Some(self.triage.words()), note, link].into_iter().flatten().collect();
        let facts = [
            Some(("Section", self.section.heading().into())),
            (self.decision() != Triage::default()).then_some(("Triage", triage)),
            (!self.owners.is_empty()).then(|| ("Owner", self.owners.join(", "))),
            (self.quarantined > 0).then(|| {
                (
                    "Quarantine",
                    format!("No gate fails for {}", count(self.quarantined, "quarantined finding")),
                )
            }),
            Some(("Next step", self.next_step.clone())),
            Some(("Cause", self.cause_text.clone())),
        ];
        facts.into_iter().flatten().collect()
    }
}

/// In the order of the inbox.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EventSection {
    Attention,
    /// There is evidence of a cause outside the code.
    Machine,
    Unconfirmed,
    Improvement,
    /// Undone, no longer measured, or itself the return from a few odd runs.
    Over,
}

impl EventSection {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Attention => "Needs a look",
            Self::Machine => "Probably the machines",
            Self::Unconfirmed => "Not yet confirmed",
            Self::Improvement => "Improvements",
            Self::Over => "Over or retired",
        }
    }
}

/// The colour of an event's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Worse,
    Better,
    Neutral,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct EventCommit {
    pub commit: String,
    pub subject: Option<String>,
    pub author: Option<String>,
    pub url: Option<String>,
    /// How many files it changes, where git is there to say.
    pub files: Option<usize>,
    /// How many lines it adds and removes, likewise.
    #[serde(default)]
    pub lines: Option<usize>,
    /// Whether a run of it is stored.
    #[serde(default)]
    pub is_measured: bool,
    /// What it changes that speaks for or against it, the strongest first.
    #[serde(default)]
    pub reasons: Vec<SuspectReason>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct SuspectReason {
    pub kind: ReasonKind,
    /// `changes the lock file Cargo.lock`
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReasonKind {
    /// It changes a function whose cost moved.
    Function,
    /// It changes a file that has the name of the benchmark or the test.
    FileOfSubject,
    LockFile,
    OnlyDocuments,
}

impl EventCommit {
    /// One that was measured, and of whose changes nothing is known.
    pub fn measured(Commit { id, subject, author, url, .. }: Commit) -> Self {
        Self {
            commit: id,
            subject,
            author,
            url,
            files: None,
            lines: None,
            is_measured: true,
            reasons: Vec::new(),
        }
    }

    /// As `changes only documents; 1 file, 2 lines; not measured`. It is empty where git was not asked.
    pub fn remarks(&self) -> String {
        let size = [(self.files, "file"), (self.lines, "line")]
            .into_iter()
            .filter_map(|(number, noun)| Some(count(number?, noun)));
        let size = Some(Vec::from_iter(size).join(", ")).filter(|size| !size.is_empty());
        let reasons = self.reasons.iter().map(|reason| reason.text.clone());
        Vec::from_iter(
            reasons.chain(size).chain((!self.is_measured).then(|| "not measured".into())),
        )
        .join("; ")
    }

    /// As `9f3c1ab Drop the price cache (its author): its remarks`, with as much of that as is known.
    pub fn describe(&self) -> String {
        let author = self.author.as_ref().map(|author| format!("({author})"));
        let parts = [Some(short_commit(&self.commit).to_owned()), self.subject.clone(), author];
        let parts = [Vec::from_iter(parts.into_iter().flatten()).join(" "), self.remarks()];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
    }
}
