//! A ClickHouse server, which is asked and not fetched from.

use driftbook_model::{Bindings, Error, Remedy, Result};
use driftbook_remote::ClickHouse;

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit};
use crate::{Confirm, FetchPlan};

pub(super) struct ClickHouseService;

impl Service for ClickHouseService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::User]
    }

    fn options(&self) -> &'static [Flag] {
        &[]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        let mut rows = visit.workbench.workspace.results().writer()?;
        visit.probe(|connection| {
            ClickHouse(connection).run("SELECT 1", &Bindings::new(), &mut rows, visit.work)
        })
    }

    fn fetch(&self, _: &Visit, _: &FetchOptions, _: Confirm<FetchPlan>) -> Result<FetchOutcome> {
        Err(Error::input("a clickhouse source has nothing to fetch").help(Remedy::AskInstead))
    }
}
