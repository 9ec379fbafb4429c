//! Bringing all that is remembered up to date, under one price, and saying how old each thing is.

mod ages;
mod plan;
mod price;
mod tasks;

use std::collections::HashSet;

use driftbook_model::{
    Error, ErrorKind, Event, EventSection, Result, TriageState, Work,
    units::{count, dollars},
};
use driftbook_remote::Price;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Confirm, Workbench, workspace::user_settings::UserSettings};
pub use ages::{Age, AgeKind, SyncStatus};
use plan::{Planned, PricedTask};
use price::Allowance;
use tasks::Task;

#[derive(Clone, Copy, Debug, Default, Deserialize, TS)]
#[non_exhaustive]
pub struct SyncOptions {
    /// The most dollars that the user agrees to, for all together.
    pub max_cost: Option<f64>,
    /// Sends nothing at all to a source that bills.
    pub only_free: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SyncState {
    /// In a dry run.
    Planned,
    Done,
    /// For the user to approve the request or its price.
    Waiting,
    Failed,
}

/// What became of one remembered request, or of the team's history.
#[derive(Clone, Debug, Serialize, TS)]
pub struct SyncStep {
    pub name: String,
    pub request: String,
    pub state: SyncState,
    /// What it did, or in a dry run its price.
    pub summary: String,
    /// Those that it added.
    pub runs: usize,
    pub usd: f64,
    pub warnings: Vec<String>,
    pub failure: Option<Error>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SyncReport {
    /// What is new, or in a dry run the price.
    pub summary: String,
    /// Of all steps together, as estimated beforehand.
    pub price: Price,
    pub steps: Vec<SyncStep>,
    pub new_runs: usize,
    /// The open events that the inbox did not have, or that did not need a look before.
    pub new_events: Vec<Event>,
    /// What was billed.
    pub usd: f64,
    /// Why nothing was paid for.
    pub refusal: Option<Error>,
}

impl SyncStep {
    fn wait(&mut self, why: &str) {
        if self.state != SyncState::Failed {
            (self.state, self.summary) = (SyncState::Waiting, why.into());
        }
    }

    fn fail(&mut self, error: Error) {
        (self.state, self.summary) = (SyncState::Failed, "Failed.".into());
        match self.failure {
            None => self.failure = Some(error),
            Some(_) => self.warnings.push(error.message),
        }
    }

    /// Keeps a failure as its own, unless the user cancelled.
    fn note<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.kind != ErrorKind::Cancelled => {
                self.fail(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

impl SyncReport {
    /// Each names its step. A refusal of the price comes first.
    pub fn failures(&self) -> Vec<Error> {
        let own =
            self.steps.iter().filter_map(|step| Some(step.failure.clone()?.within(&step.name)));
        self.refusal.clone().into_iter().chain(own).collect()
    }

    fn sentence(&self) -> String {
        let names = |state, words: &str| {
            let steps = self.steps.iter().filter(|step| step.state == state);
            let names: Vec<_> = steps.map(|step| step.name.as_str()).collect();
            (!names.is_empty()).then(|| format!("{words}: {}.", names.join(", ")))
        };
        let done = self.steps.iter().filter(|step| step.state == SyncState::Done).count();
        let news = match (self.new_runs, self.new_events.len()) {
            (0, 0) => "No new runs or events.".into(),
            (runs, events) => {
                format!("{}, {}.", count(runs, "new run"), count(events, "new event"))
            }
        };
        let parts = [
            Some(format!("Synced {done} of {}. {news}", self.steps.len())),
            (self.usd > 0.0).then(|| format!("Billed {}.", dollars(self.usd))),
            names(SyncState::Failed, "Failed"),
            names(SyncState::Waiting, "Waiting for you"),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(" ")
    }
}

fn is_news(event: &Event, before: &[Event]) -> bool {
    let is_new = before.iter().find(|old| old.id == event.id).is_none_or(|old| {
        event.section == EventSection::Attention
            && (old.section != event.section || old.triage != event.triage)
    });
    is_new && event.triage == TriageState::Open && event.section != EventSection::Over
}

impl Workbench {
    /// What [`Self::sync`] would do, and its price. It bills and changes nothing.
    pub fn plan_sync(&self, work: &Work) -> Result<SyncReport> {
        let mut report = self.report_of(&self.sync_plan(false, work)?)?;
        if let Some(usd) = report.price.usd.filter(|usd| *usd > 0.0) {
            let (policy, spent) = (self.policy()?, self.workspace.catalog(work)?.spent(&[])?);
            report.refusal = policy.within_budget(spent, usd).err();
        }
        Ok(report)
    }

    pub fn sync(&self, options: &SyncOptions, work: &Work) -> Result<SyncReport> {
        self.sync_confirming(options, &|_| None, work)
    }

    /// `confirm` is shown the plan once. A step that fails stops no other, and nor does a price that is refused.
    pub fn sync_confirming(
        &self,
        options: &SyncOptions,
        confirm: Confirm<SyncReport>,
        work: &Work,
    ) -> Result<SyncReport> {
        let _turn = self.workspace.take_turn("sync", work)?;
        let mut plan = self.sync_plan(options.only_free, work)?;
        let mut report = self.report_of(&plan)?;
        let consent = confirm(&report).or(options.max_cost);
        // Only a budget needs the ledger settled, which asks BigQuery.
        let policy = if report.price.usd == Some(0.0) { self.limits()? } else { self.policy()? };
        let spent = self.workspace.catalog(work)?.spent(&[])?;
        let allowance = Allowance::agreed(&plan::prices(&plan), consent, &policy, spent);
        let (before, mut answered) = (self.listing(work)?.events, HashSet::new());
        for planned in &mut plan {
            self.carry_out(planned, allowance.as_ref().ok(), &mut answered, work)?;
        }
        report.steps = plan.into_iter().map(|planned| planned.step).collect();
        report.new_runs = report.steps.iter().map(|step| step.runs).sum();
        report.usd = report.steps.iter().fold(0.0, |sum, step| sum + step.usd);
        report.refusal = allowance.err();
        report.new_events = self.listing(work)?.events;
        report.new_events.retain(|event| is_news(event, &before));
        report.summary = report.sentence();
        Ok(report)
    }

    /// `answered` has the key of each question that this sync has asked.
    fn carry_out(
        &self,
        Planned { step, log_key, tasks, shared }: &mut Planned,
        allowance: Option<&Allowance>,
        answered: &mut HashSet<String>,
        work: &Work,
    ) -> Result<()> {
        let mut said = Vec::new();
        for PricedTask { task, price } in &*tasks {
            work.check()?;
            work.doing(&format!("Syncing {}", step.name));
            let max_cost = match (price, allowance) {
                (Some(price), Some(allowance)) => allowance.share(price),
                (Some(price), None) if price.usd != Some(0.0) => {
                    step.wait("Not paid for.");
                    continue;
                }
                _ => 0.0,
            };
            let Some(done) = step.note(task.run(max_cost, self, work))? else { continue };
            if let Task::Ask { key, .. } = task {
                answered.insert(key.clone());
            }
            (step.runs, step.usd) = (step.runs + done.runs, step.usd + done.usd);
            step.warnings.extend(done.warnings);
            done.failure.into_iter().for_each(|failure| step.fail(failure));
            said.push(done.summary);
        }
        if !shared.iter().all(|key| answered.contains(key)) {
            step.wait("It shares a question with another request, which got no answer.");
        }
        if step.state == SyncState::Planned {
            step.state = SyncState::Done;
            step.summary = if said.is_empty() { "Up to date.".into() } else { String::new() };
        }
        said.push(step.summary.clone());
        step.summary = said.join(" ").trim_end().into();
        match (step.state, &step.failure) {
            (SyncState::Done, _) => self.workspace.record_sync(log_key, None),
            // Being offline says nothing about the source.
            (SyncState::Failed, Some(failure)) if !self.is_offline() => {
                self.workspace.record_sync(log_key, Some(&failure.message))
            }
            _ => Ok(()),
        }
    }

    /// Has this user's window sync what is free on opening, and then every so many minutes unless that is 0.
    /// It is kept outside the workspace, so that no clone can switch it on.
    pub fn set_auto_sync(&self, minutes: &Option<u32>, _: &Work) -> Result<()> {
        UserSettings::set_auto_sync(self.root(), *minutes)
    }
}
