//! What every finding in a history of tests has: its id, its start and its tags.

use driftbook_model::{
    At, Chart, Confidence, Digest, Finding, Reach, RunInfo, Signal, Tags, TestFacts, TestName,
    TestSubject, TrendOf,
};

use super::Windows;
use crate::{
    draft::{Draft, Placement, name_of, order_in_doubt, reach},
    pairing::in_brackets,
};

impl Windows<'_> {
    pub(super) fn identity(&self, name: &TestName, what: &str) -> Digest {
        let line = self.line.iter().flat_map(|(key, value)| [key, value]);
        Digest::of("test history")
            .and_all([&name.suite, &name.class, &name.name])
            .and_all(line)
            .and(what)
    }

    /// By the first bad run. `others` are the runs that could as well be the first.
    pub(super) fn id<'b>(
        &self,
        name: &TestName,
        what: &str,
        first: &'b RunInfo,
        others: impl Iterator<Item = &'b RunInfo>,
    ) -> (String, Option<Reach>) {
        let test = self.identity(name, what);
        let at = |anchor: &str| test.clone().and(anchor).id();
        (at(first.anchor()), reach([first].into_iter().chain(others), |anchor| [at(anchor)]))
    }

    /// The commit of the run `first`, if one of the runs that are surely `unchanged` had it too, in the same place.
    pub(super) fn same_commit(
        &self,
        mut unchanged: impl Iterator<Item = usize>,
        first: usize,
    ) -> Option<String> {
        let key = |run: usize| (&self.runs[run].commit_sha, self.cell_of[run]);
        self.runs[first].commit_sha.clone().filter(|_| unchanged.any(|run| key(run) == key(first)))
    }

    pub(super) fn place(
        &self,
        mut draft: Draft,
        (id, reach): (String, Option<Reach>),
        mut at: At,
        terms: &Tags,
        facts: TestFacts,
    ) -> (Finding, Chart) {
        let position = self.runs.iter().position(|run| run.run_id == at.run_id);
        if let Some(commit) = &facts.same_commit {
            draft.clear_commit(commit, &mut at);
        } else if facts.about == TestSubject::JobQueue {
            (at.commit, at.range) = (None, None);
        } else if let Some(doubt) = position.and_then(|first| order_in_doubt(&self.runs, first)) {
            draft.evidence.push(doubt);
            draft.judgement.confidence = draft.judgement.confidence.min(Confidence::Medium);
        }
        let first = position.map(|first| self.runs[first]);
        let place = first.filter(|_| at.commit.is_some()).map_or(at.time.to_minute(), name_of);
        let mut tags = self.line.clone();
        tags.extend(terms.clone());
        tags.extend(first.and_then(|run| Some(("data".into(), run.tags.get("data")?.clone()))));
        let trend = (facts.about == TestSubject::Test).then(|| TrendOf {
            signal: Signal::Test,
            subject: draft.subject.clone(),
            metric: None,
            place: self.line.clone(),
        });
        let labels = [format!("before {place}"), format!("from {place}")];
        let group = format!("tests on {}", at.time.day());
        let (mut finding, mut chart) =
            draft.placed(Placement { id, reach, at, variant: Tags::new(), labels, tags, group });
        // A job's name need not come again after it.
        let mut named = terms.clone();
        named.retain(|key, job| {
            facts.about == TestSubject::Test || key != "job" || *job != facts.name.name
        });
        finding.title += &in_brackets(&named);
        (finding.compared, finding.test, chart.trend) = (self.describe(), Some(facts), trend);
        (finding, chart)
    }
}
