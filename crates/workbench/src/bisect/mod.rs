//! From a change to its commit and its function. The search itself is in `driftbook_runner::bisect`.

mod bench;
mod functions;
mod journal;
mod readings;
mod target;
mod wording;

use std::{fs, time::Instant};

use bench::Checkouts;
use driftbook_model::{Bisection, Digest, IoContext, Record, Result, Signal, Work};
use driftbook_notebook::Report;
use driftbook_runner::bisect::{Goal, search};
use journal::Journal;
use readings::Wanted;
use serde::Deserialize;
use target::Commits;
use ts_rs::TS;
use wording::{Account, is_worse};

use crate::{
    Workbench,
    events::BISECTION_RECORD,
    execution::{Executor, RecipeChoice},
    findings::EventPage,
    index::Change,
    thresholds::ThresholdOverrides,
    workspace::recipe::TimeLimit,
};

/// A test that fails less often than this, as a fraction, takes too many runs to bisect.
const MIN_FAILURE_RATE: f64 = 0.05;

#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct BisectRequest {
    /// The id of a finding or an event, or `BASE..NEW`.
    pub target: String,
    /// The benchmark or test to follow. Otherwise it is the finding's, or the one that got most worse.
    #[serde(skip)]
    pub benchmark: Option<String>,
    #[serde(skip)]
    pub metric: Option<String>,
    pub recipe: RecipeChoice,
    /// For building and measuring. Profiling comes on top.
    pub max_time: Option<TimeLimit>,
    #[serde(skip)]
    pub thresholds: ThresholdOverrides,
}

impl Workbench {
    /// The result joins the event of the change. A search that was cancelled, killed or out of time goes on from its
    /// last pair when it is asked for again.
    pub fn bisect(&self, request: &BisectRequest, work: &Work) -> Result<Bisection> {
        let started = Instant::now();
        let (thresholds, rules) = request.thresholds.with_rules(self.workspace.settings()?)?;
        let target = self.bisect_target(&request.target, work)?;
        let executor = Executor::new(self.approved(&request.recipe, work)?)?;
        let executor = executor.within(request.max_time);
        let commits = Commits::of(executor.repository(), &target.range)?;
        // A name that is given takes the place of the finding's.
        let finding = target.finding.as_ref().filter(|_| request.benchmark.is_none());
        let wanted = Wanted::new(request, finding, &rules);

        let folder = self.workspace.data_folder().join("bisecting");
        fs::create_dir_all(&folder).cannot("create", &folder)?;
        let key = Digest::of("bisection").and_all(commits.ends()).and_all(wanted.key());
        let journal = key.clone().and(executor.recipe().digest()).id();
        let (journal, record) = Journal::open(&folder.join(journal).with_extension("jsonl"))?;
        let deadline = request.max_time.and_then(|limit| started.checked_add(limit.0));
        let mut bench = Checkouts::new(&executor, &commits, (wanted, journal), deadline, work);
        bench.start()?;

        let rule = bench.wanted.only_measure().map(|measure| rules.of(measure));
        let thresholds = rule.map_or(thresholds, |rule| rule.over(&thresholds));
        let expected = finding.filter(|_| request.metric.is_none());
        let failing = expected.filter(|own| own.signal == Signal::Test).and_then(|own| own.delta);
        let goal = Goal {
            min_effect: thresholds.min_effect / 100.0,
            min_failure_rate: failing
                .map_or(0.0, |points| points.abs() / 800.0)
                .max(MIN_FAILURE_RATE),
            rose: expected.and_then(readings::has_risen),
            seed: fastrand::u64(..),
        };
        let conclusion = search(&commits.graph, goal, record, &mut bench)?;

        let account = Account {
            conclusion: &conclusion,
            commits: &commits,
            finding: expected,
            thresholds: &thresholds,
        };
        let (mut culprits, mut profiles) = (Vec::new(), Vec::new());
        for found in &conclusion.culprits {
            let (mut culprit, is_worse) =
                (account.culprit(found, &bench), is_worse(&found.difference));
            profiles.push(functions::name(
                &mut culprit,
                is_worse,
                &mut bench,
                (thresholds, &rules),
            )?);
            culprits.push(culprit);
        }
        let mut bisection = account.bisection(culprits, &bench, started.elapsed());
        bisection.finding = finding.map(|finding| finding.id.clone());

        let change = Change::titled(format!("bisect {}", request.target));
        self.index.write(&change, work, |transaction| {
            for (culprit, runs) in bisection.culprits.iter_mut().zip(profiles) {
                culprit.profiles =
                    runs.map(|runs| functions::store(runs, transaction)).transpose()?;
            }
            let owner = format!("{BISECTION_RECORD} {}", key.id());
            let earlier =
                transaction.session.records::<Bisection>(BISECTION_RECORD, Some(&owner))?;
            // Half an answer does not take the place of a whole one.
            if bisection.is_out_of_time && earlier.iter().any(|(_, own)| !own.is_out_of_time) {
                return Ok(());
            }
            transaction.put_records(vec![(owner, vec![Record::of(BISECTION_RECORD, &bisection)])])
        })?;
        if !bisection.is_out_of_time {
            bench.journal.remove()?;
        }
        Ok(bisection)
    }

    /// Ready to paste into a review: the result, and the event that it has joined.
    pub fn bisection_markdown(&self, bisection: &Bisection, work: &Work) -> Result<String> {
        let mut report = Report::short();
        report.title(&format!("Bisecting {}", bisection.subject));
        report.sentence(&bisection.summary);
        report.bisection(bisection);
        let inbox = self.listing(work)?;
        let findings = inbox.findings.iter().map(|listed| &listed.finding);
        let mut pages = EventPage::all(&inbox.events, findings);
        pages.retain(|page| {
            page.event
                .bisection
                .as_ref()
                .is_some_and(|own| own.finished_at == bisection.finished_at)
        });
        pages.iter().for_each(|page| page.report(&mut report));
        Ok(report.into_text())
    }
}
