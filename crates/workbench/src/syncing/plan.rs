//! What a sync would do, and its price. Nothing here is billed.

use std::collections::HashSet;

use driftbook_model::{Error, ErrorKind, Remedy, Result, Work};
use driftbook_remote::Price;

use super::{SyncReport, SyncState, SyncStep, price, tasks::Task};
use crate::{
    NamedRequest, Workbench,
    remembered::{Entry, HISTORY},
    workspace::sync_log::history_key,
};

pub(super) struct PricedTask {
    pub task: Task,
    /// None where it costs nothing.
    pub price: Option<Price>,
}

/// One remembered request, or the history.
pub(super) struct Planned {
    pub step: SyncStep,
    /// Under which its last sync is recorded.
    pub log_key: String,
    pub tasks: Vec<PricedTask>,
    /// The keys of the questions that an earlier task asks for it.
    pub shared: Vec<String>,
}

/// The questions that are priced already, by their key. One that two requests share is paid for once.
type Asked = HashSet<String>;

pub(super) fn prices(plan: &[Planned]) -> Vec<&Price> {
    plan.iter().flat_map(Planned::prices).collect()
}

impl Planned {
    fn new(NamedRequest { name, request }: NamedRequest, log_key: String) -> Self {
        let step = SyncStep {
            name,
            request,
            state: SyncState::Planned,
            summary: "Free".into(),
            runs: 0,
            usd: 0.0,
            warnings: Vec::new(),
            failure: None,
        };
        Self { step, log_key, tasks: Vec::new(), shared: Vec::new() }
    }

    fn prices(&self) -> impl Iterator<Item = &Price> {
        self.tasks.iter().filter_map(|task| task.price.as_ref())
    }
}

impl Workbench {
    fn plan_entry(
        &self,
        entry: &Entry,
        only_free: bool,
        asked: &mut Asked,
        work: &Work,
    ) -> Result<Planned> {
        let mut planned = Planned::new(entry.named(), entry.digest.clone());
        let tasks = match &entry.request {
            Ok(_) if !entry.is_approved => {
                let message =
                    format!("you have not approved this request: {}", planned.step.request);
                let help = Remedy::ApproveRequest.of(&entry.name);
                planned.step.wait("Needs your approval.");
                planned.step.failure = Some(Error::new(ErrorKind::Approval, message).help(help));
                return Ok(planned);
            }
            Ok(request) => self.tasks_of(request, work),
            Err(error) => Err(error.clone()),
        };
        for task in planned.step.note(tasks)?.unwrap_or_default() {
            if only_free && task.may_cost() {
                planned.step.wait("Left out, since it may cost money.");
                continue;
            }
            if let Task::Ask { key, .. } = &task
                && !asked.insert(key.clone())
            {
                planned.shared.push(key.clone());
                continue;
            }
            let Some(priced) = planned.step.note(task.price(self, work))? else { continue };
            let (price, warnings) = priced.unzip();
            planned.step.warnings.extend(warnings.into_iter().flatten());
            planned.tasks.push(PricedTask { task, price });
        }
        if planned.step.state == SyncState::Planned {
            planned.step.summary = match planned.tasks.is_empty() {
                true if planned.shared.is_empty() => "Up to date.".into(),
                true => "Shares the answer of another request.".into(),
                false => price::total(&Vec::from_iter(planned.prices()), &self.limits()?).headline,
            };
        }
        Ok(planned)
    }

    /// The history comes first, so that the runs which a colleague has fetched are not fetched again.
    pub(super) fn sync_plan(&self, only_free: bool, work: &Work) -> Result<Vec<Planned>> {
        let (mut plan, mut asked) = (Vec::new(), Asked::new());
        if let Some(remote) = self.history_remote(work)? {
            let named = NamedRequest { name: HISTORY.into(), request: format!("pull {remote}") };
            let tasks = vec![PricedTask { task: Task::Pull, price: None }];
            plan.push(Planned { tasks, ..Planned::new(named, history_key(&remote)) });
        }
        for entry in self.sync_entries()? {
            plan.push(self.plan_entry(&entry, only_free, &mut asked, work)?);
        }
        Ok(plan)
    }

    pub(super) fn report_of(&self, plan: &[Planned]) -> Result<SyncReport> {
        let price = price::total(&prices(plan), &self.limits()?);
        Ok(SyncReport {
            summary: format!("In all: {}. {}", price.headline, price.advice).trim_end().into(),
            price,
            steps: plan.iter().map(|planned| planned.step.clone()).collect(),
            new_runs: 0,
            new_events: Vec::new(),
            usd: 0.0,
            refusal: None,
        })
    }
}
