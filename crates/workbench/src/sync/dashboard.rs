//! ClickHouse's performance dashboard, which a review reads.

use driftbook_clickhouse_review::dashboard::{PerfCi, runs};
use driftbook_model::{Error, ErrorKind, Remedy, Result};

use super::{FetchOptions, FetchOutcome, Flag, Service, Visit};
use crate::{Confirm, FetchPlan};

pub(super) struct DashboardService;

impl Service for DashboardService {
    fn settings(&self) -> &'static [Flag] {
        &[Flag::ArtifactsUrl]
    }

    fn options(&self) -> &'static [Flag] {
        &[]
    }

    fn probe(&self, visit: &Visit) -> Result<Option<String>> {
        let (dashboard, mut body) =
            (PerfCi::new(&visit.workbench.http, &visit.source)?, Vec::new());
        dashboard.download(&dashboard.endpoint(&["runs"], &[("q", "0")]), &mut body, visit.work)?;
        let strange = |_| {
            let message = format!("{} does not answer as the dashboard does", visit.name);
            Error::new(ErrorKind::Unreachable, message).help("its url ends in /api/v1")
        };
        runs(&serde_json::from_slice(&body).unwrap_or_default(), 0).map(|_| None).map_err(strange)
    }

    fn fetch(&self, _: &Visit, _: &FetchOptions, _: Confirm<FetchPlan>) -> Result<FetchOutcome> {
        Err(Error::input("a perf-ci source has nothing to fetch").help(Remedy::ReviewInstead))
    }
}
