//! The operations that the window may call, as JSON, and the TypeScript that describes them.

use std::{collections::BTreeMap, ops::Range, path::PathBuf};

use driftbook_model::{Error, Progress, Result, Row, RunInfo, Triage, Work};
use driftbook_notebook::Investigation;
use driftbook_store::View;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

/// Each line names a method of [`Workbench`], which takes its arguments by reference, and then the work.
macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) -> $reply:ty;)*) => {
        pub fn call(workbench: &Workbench, operation: &str, arguments: Value, work: &Work) -> Result<Value> {
            match operation {
                $(stringify!($name) => {
                    #[derive(Deserialize)]
                    struct Arguments { $($argument: $type),* }
                    let Arguments { $($argument),* } = serde_json::from_value(arguments).map_err(Error::input)?;
                    let reply: $reply = workbench.$name($(&$argument,)* work)?;
                    serde_json::to_value(reply).map_err(Error::other)
                })*
                _ => Err(Error::input(format!("there is no operation {operation}"))),
            }
        }

        fn signatures(types: &mut Declarations) -> Vec<String> {
            vec![$({
                let arguments: &[String] = &[$(format!("{}: {}", stringify!($argument), types.name::<$type>())),*];
                let arguments = match arguments {
                    [] => "Record<string, never>".into(),
                    _ => format!("{{ {} }}", arguments.join(", ")),
                };
                format!("  {}: {{ request: {arguments}, reply: {} }},", stringify!($name), types.name::<$reply>())
            }),*]
        }
    };
}

operations! {
    status() -> WorkspaceStatus;
    demo() -> Demo;
    import(request: ImportRequest) -> ImportReport;
    preview_table(path: PathBuf, options: TableOptions) -> TablePreview;
    runs() -> Vec<RunInfo>;
    remove_runs(selections: Vec<Selection>) -> Removal;
    changes() -> Vec<PastChange>;
    undo(id: Option<String>) -> PastChange;
    history_remote() -> Option<String>;
    push_history(request: PushRequest) -> Transfer;
    pull_history(request: PullRequest) -> Transfer;
    sync_status() -> SyncStatus;
    plan_sync() -> SyncReport;
    sync(options: SyncOptions) -> SyncReport;
    set_auto_sync(minutes: Option<u32>) -> ();
    remember(request: Remembered) -> String;
    forget_requests(names: Vec<String>) -> Vec<NamedRequest>;
    approve_requests(names: Vec<String>) -> Vec<NamedRequest>;
    compare(request: CompareRequest) -> Comparison;
    measure(request: MeasureRequest) -> Comparison;
    bisect(request: BisectRequest) -> Bisection;
    recipes() -> Vec<RecipeEntry>;
    is_recipe_approved(recipe: Recipe) -> bool;
    approve_recipe(recipe: Recipe) -> ();
    save_recipe(name: String, recipe: Recipe) -> ();
    scan(request: ScanRequest) -> Scanned;
    series(search: String) -> Vec<SeriesEntry>;
    trend(of: TrendOf) -> Trend;
    test_trend(of: TrendOf, by: Option<String>) -> TestTrend;
    suites() -> Vec<SuiteEntry>;
    heat_map(of: HeatMapOf) -> HeatMap;
    rules() -> Vec<(String, Rule)>;
    set_rule(pattern: String, rule: Rule) -> ();
    fetch_runs(request: RunsRequest) -> ImportReport;
    review(request: ReviewRequest) -> Reviewed;
    stored_review(pr: u64, options: Vec<String>) -> Reviewed;
    review_again(pr: u64, options: Vec<String>, artifacts: bool) -> Reviewed;
    review_markdown(pr: u64, options: Vec<String>) -> String;
    picture(run: String) -> String;
    flame(pair: ProfilePair, focus: usize) -> Flame;
    changed_functions(pair: ProfilePair, search: String, with_callees: bool) -> Vec<FunctionRow>;
    neighbours(pair: ProfilePair, function: String) -> Neighbours;
    fetch_merged(request: MergeRequest) -> ImportReport;
    fetch_zstack(source: String, request: ZStackRequest) -> ZStackAnswer;
    findings() -> Vec<ListedFinding>;
    inbox() -> Inbox;
    event(id: String) -> EventPage;
    event_markdown(id: String) -> String;
    triage_events(ids: Vec<String>, triage: Triage) -> EventsDecided;
    investigate_event(id: String) -> OpenInvestigation;
    finding(id: String) -> ChartedFinding;
    finding_markdown(id: String) -> String;
    triage(ids: Vec<String>, triage: Triage) -> Vec<TriagedFinding>;
    views() -> Vec<View>;
    queries() -> Vec<LibraryEntry>;
    describe(ask: Ask) -> SavedQuery;
    preview(ask: Ask) -> Preview;
    ask(ask: Ask) -> Answer;
    earlier_answer(ask: Ask) -> Option<EarlierAnswer>;
    save_query(name: String, title: String, ask: Ask) -> PathBuf;
    cached_results() -> Vec<Cached>;
    remove_cached(names: Vec<String>) -> Vec<Cached>;
    pick_cached(pick: CachePick) -> Vec<Cached>;
    downloads(pick: CachePick) -> Vec<Downloads>;
    remove_downloads(pick: CachePick) -> Vec<Downloads>;
    space() -> Vec<Space>;
    doctor(treatment: Treatment) -> Checkup;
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
    plan_cells(investigation: Investigation) -> Vec<CellPlan>;
    run_cell(investigation: Investigation, index: usize, is_fresh: bool) -> CellResult;
    price_cells(investigation: Investigation, wanted: RemoteCells) -> NotebookPrice;
    ask_cells(investigation: Investigation, wanted: RemoteCells) -> ();
    pin_cell(investigation: Investigation, index: usize) -> String;
    pin_change(investigation: Investigation, index: usize) -> PinChange;
    cell_markdown(name: String, investigation: Investigation, index: Option<usize>) -> String;
    arrange(result: String, arrangement: Arrangement) -> Answer;
    summaries(result: String) -> Vec<String>;
    copy_result(result: String, as_markdown: bool) -> String;
    page(result: String, rows: Range<usize>) -> Vec<Row>;
    history() -> Vec<PastQuery>;
    workspaces() -> Vec<PathBuf>;
    start_from(template: Template, title: Option<String>, parameters: Vec<(String, String)>) -> OpenInvestigation;
    copy_investigation(name: String) -> OpenInvestigation;
    rename_investigation(name: String, to: String) -> OpenInvestigation;
    remove_investigation(name: String) -> ();
    restore_investigation(name: String) -> OpenInvestigation;
    discard_unsaved(name: String) -> ();
    unpack(path: PathBuf) -> Unpacked;
    investigations(search: String) -> Vec<InvestigationEntry>;
    investigation(name: String) -> OpenInvestigation;
    new_investigation(title: Option<String>, findings: Vec<String>) -> OpenInvestigation;
    add_investigation(investigation: Investigation) -> OpenInvestigation;
    save_investigation(name: String, investigation: Investigation, expected: Option<String>) -> String;
}

/// The text of `ui/api/types.ts`.
pub fn typescript() -> String {
    let mut types =
        Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    let operations = signatures(&mut types).join("\n");
    types.visit::<(Error, Progress, Export, Exported)>();
    let declarations =
        types.by_name.into_values().map(|declaration| format!("export {declaration}\n\n"));
    format!(
        "// Generated from the Rust types by `UPDATE_TYPES=1 ./x test typescript`. Do not edit.\n\n\
         {}export type Operations = {{\n{operations}\n}};\n",
        declarations.collect::<String>()
    )
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl Declarations {
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let is_declared = T::output_path().is_some();
        if is_declared
            && self.by_name.insert(T::ident(&self.config), T::decl(&self.config)).is_some()
        {
            return;
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}
