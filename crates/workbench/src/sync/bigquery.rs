//! BigQuery, from which the OpenShift CI tables are mirrored.

use driftbook_model::{Bindings, Result};
use driftbook_openshift::{DATASETS, WantedDays};
use driftbook_remote::BigQuery;

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit};
use crate::{Ask, Confirm, FetchPlan, FetchRequest, Question, Wanted, query::bound};

pub(super) struct BigQueryService;

impl Service for BigQueryService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::Project, Flag::Location]
    }

    fn options(&self) -> &'static [Flag] {
        &[
            Flag::Since,
            Flag::Until,
            Flag::Release,
            Flag::Job,
            Flag::Test,
            Flag::Detail,
            Flag::Dataset,
            Flag::For,
            Flag::Param,
            Flag::DryRun,
        ]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        let query = bound("test", "SELECT 1", &Bindings::new(), visit.name, &visit.source);
        visit.probe(|connection| BigQuery(connection).dry_run(query, true, visit.work).map(drop))
    }

    fn fetch(
        &self,
        visit: &Visit,
        options: &FetchOptions,
        confirm: Confirm<FetchPlan>,
    ) -> Result<FetchOutcome> {
        let request = FetchRequest {
            source: visit.name.into(),
            wanted: wanted(options.clone()),
            max_cost: options.max_cost,
        };
        if options.dry_run {
            visit.workbench.plan_fetch(&request, visit.work).map(FetchOutcome::Planned)
        } else {
            visit
                .workbench
                .fetch_confirming(&request, confirm, visit.work)
                .map(FetchOutcome::Mirrored)
        }
    }
}

fn wanted(options: FetchOptions) -> Wanted {
    let FetchOptions { parameters, releases, jobs, tests, .. } = options;
    match options.query {
        Some(name) => {
            Wanted::Query { ask: Ask { parameters, ..Ask::new(Question::Saved { name }) } }
        }
        None => Wanted::Days(WantedDays {
            dataset: options.dataset.unwrap_or(DATASETS[0].into()),
            since: options.since.unwrap_or("-7d".into()),
            until: options.until.unwrap_or("-1d".into()),
            detail: options.detail.unwrap_or_default(),
            releases,
            jobs,
            tests,
        }),
    }
}
