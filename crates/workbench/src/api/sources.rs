//! Sources, what is fetched from them, and what that costs.

use crate::*;

operations! {
    sync_status() -> SyncStatus;
    plan_sync() -> SyncReport;
    sync(options: SyncOptions) -> SyncReport;
    set_auto_sync(minutes: Option<u32>) -> ();
    remember(request: Remembered) -> String;
    forget_requests(names: Vec<String>) -> Vec<NamedRequest>;
    approve_requests(names: Vec<String>) -> Vec<NamedRequest>;
    fetch_runs(request: RunsRequest) -> ImportReport;
    fetch_merged(request: MergeRequest) -> ImportReport;
    fetch_zstack(source: String, request: ZStackRequest) -> ZStackAnswer;
    sources() -> Vec<SourceEntry>;
    add_source(name: String, source: Source) -> ();
    remove_source(name: String) -> ();
    log_in(name: String, secret: Option<String>) -> ();
    test_source(name: String) -> String;
    switch_offline(offline: bool) -> ();
    spending() -> Spending;
    set_budget(period: Period, usd: Option<f64>) -> ();
    mirrored() -> Vec<Held>;
    plan_fetch(request: FetchRequest) -> FetchPlan;
    fetch(request: FetchRequest) -> Fetched;
}
