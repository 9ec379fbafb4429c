//! Comparisons, trends, profiles and the inbox.

use crate::*;

operations! {
    compare(request: CompareRequest) -> Comparison;
    measure(request: MeasureRequest) -> Comparison;
    compare_in_full(request: CompareRequest) -> FullComparison;
    measure_in_full(request: MeasureRequest) -> FullComparison;
    metric_chart(comparison: String, metric: String) -> Chart;
    bisect(request: BisectRequest) -> Bisection;
    recipes() -> Vec<RecipeEntry>;
    is_recipe_approved(recipe: Recipe) -> bool;
    approve_recipe(recipe: Recipe) -> ();
    save_recipe(name: String, recipe: Recipe) -> ();
    scan(request: ScanRequest) -> Scanned;
    first_series(search: String, most: usize) -> SeriesPage;
    trend(of: TrendOf) -> Trend;
    suites() -> Vec<SuiteEntry>;
    heat_map(of: HeatMapOf) -> HeatMap;
    rules() -> Vec<(String, Rule)>;
    set_rule(pattern: String, rule: Rule) -> ();
    flame(pair: ProfilePair, focus: usize) -> Flame;
    changed_functions(pair: ProfilePair, search: String, with_callees: bool) -> Vec<FunctionRow>;
    ranked_functions(pair: ProfilePair, search: String, with_callees: bool, by_cost: bool) -> Vec<FunctionRow>;
    neighbours(pair: ProfilePair, function: String) -> Neighbours;
    findings() -> Vec<ListedFinding>;
    inbox() -> Inbox;
    event(id: String) -> EventPage;
    event_markdown(id: String) -> String;
    triage_events(ids: Vec<String>, triage: Triage) -> EventsDecided;
    investigate_event(id: String) -> OpenInvestigation;
    finding(id: String) -> ChartedFinding;
    finding_markdown(id: String) -> String;
    annotate(id: String, note: Option<String>, link: Option<String>) -> ();
    triage(ids: Vec<String>, triage: Triage) -> Vec<TriagedFinding>;
}
