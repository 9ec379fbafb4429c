//! The health of tests and CI jobs, and the workspace's own tables.

use std::path::PathBuf;

use crate::*;

operations! {
    test_trend(of: TrendOf, by: Option<String>) -> TestTrend;
    test_health(query: String, parameters: Vec<(String, String)>) -> HealthRows;
    quarantine() -> Vec<QuarantinedTest>;
    add_to_quarantine(request: QuarantineRequest) -> QuarantineChange;
    release_from_quarantine(pick: TestPick) -> QuarantineChange;
    quarantine_filter(runner: TestRunner, only: bool) -> RunnerFilter;
    tables() -> Vec<TableEntry>;
    add_table(path: PathBuf, name: Option<String>) -> TableEntry;
}
