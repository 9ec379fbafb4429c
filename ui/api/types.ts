// Generated from the Rust types by `UPDATE_TYPES=1 ./x test typescript`. Do not edit.

export type Age = { name: string, kind: AgeKind, 
/**
 * In words.
 */
request: string, remembered: Remembered | null, 
/**
 * When it was last brought up to date. For a query or an investigation, the time of its oldest answer.
 */
updated_at: Time | null, 
/**
 * It was never synced, or not for two days; or today's answer is not held.
 */
is_old: boolean, is_approved: boolean, 
/**
 * What else to know, such as the days that a held answer covers.
 */
note: string | null, 
/**
 * Why it cannot be synced, or why its last sync failed.
 */
problem: string | null, };

export type AgeKind = "history" | "remembered" | "source";

export type AlwaysFlaky = { subject: string, 
/**
 * Of its results.
 */
percent: number, tags: { [key in string]: string }, };

export type Answer = { result: string, columns: Array<Column>, rows: number, ran_at: Time, 
/**
 * Where it came from, and what it cost or how old it is.
 */
origin: string, 
/**
 * What was paid for it just now.
 */
usd: number, 
/**
 * Its name as a table in local SQL, where it is cached.
 */
table: string | null, notes: Array<string>, next: Array<FollowUp>, };

export type Arrangement = { 
/**
 * A column's name, and whether the largest comes first.
 */
sort: [string, boolean] | null, 
/**
 * Words that a row must have, or comparisons such as `seconds > 2`.
 */
filter: string, };

export type Ask = { question: Question, 
/**
 * A source, or `local`. Without one, the only source of the query's engine.
 */
on: string | null, 
/**
 * A name may carry a type, as in `limit:float`, where no header declares it.
 */
parameters: Array<[string, string]>, 
/**
 * The most dollars that the user agrees to.
 */
max_cost: number | null, 
/**
 * Asks anew, though the answer is cached.
 */
refresh: boolean, 
/**
 * Goes on in spite of a check's refusal. Nothing lets anything but a `SELECT` run.
 */
override_checks: boolean, };

export type At = { 
/**
 * The first changed run.
 */
run_id: RunId, commit: string | null, time: Time, range: CommitRange | null, };

export type Auth = "adc" | "gcloud" | "none";

export type Better = "higher" | "lower";

export type BisectOutcome = "found" | "range" | "not_reproduced";

export type BisectRequest = { 
/**
 * The id of a finding or an event, or `BASE..NEW`.
 */
target: string, recipe: RecipeChoice, 
/**
 * For building and measuring. Profiling comes on top.
 */
max_time: TimeLimit | null, };

export type BisectedCommit = { commit: string, subject: string | null, author: string | null, url: string | null, };

export type Bisection = { outcome: BisectOutcome, 
/**
 * Oldest first. Each is confirmed against its parent.
 */
culprits: Array<Culprit>, 
/**
 * The commits that may hold a change which no culprit explains, oldest first.
 */
candidates: Array<BisectedCommit>, 
/**
 * How often the command ran, with warm-ups and with the pairs of a search that was resumed.
 */
executions: number, 
/**
 * The two ends that were measured, as full hashes.
 */
range: CommitRange, 
/**
 * The id of the finding that it started from.
 */
finding: string | null, 
/**
 * The benchmark or test that it followed. Where none changed, the one that came nearest.
 */
subject: string, metric: string, 
/**
 * Between the ends, as a culprit's. None too if they were not measured.
 */
delta: number | null, 
/**
 * None unless something got worse.
 */
severity: Severity | null, 
/**
 * The ends were measured closely enough to rule out the change that was looked for.
 */
is_ruled_out: boolean, 
/**
 * It stopped at `--max-time`, and can be resumed.
 */
is_out_of_time: boolean, summary: string, next_step: string, notes: Array<string>, 
/**
 * What was run: each part of the recipe, with its name.
 */
commands: Array<[string, string]>, finished_at: Time, };

export type CachePick = { names: Array<string>, source: string | null, older_than_days: number | null, };

export type Cached = { 
/**
 * Says what it holds, and is its name as a table in local SQL.
 */
name: string, 
/**
 * The name of its result.
 */
file: string, source: string, sql: string, parameters: Array<[string, string]>, rows: number, 
/**
 * On disk, in bytes.
 */
size: number, billed_bytes: number, usd: number, ran_at: Time, };

export type Cell = { "kind": "prose", text: string, } | { "kind": "sql", name: string | null, sql: string, 
/**
 * The fence's other words, which are kept as they are.
 */
options: Array<string>, } | { "kind": "query", name: string | null, query: string, parameters: Array<[string, string]>, options: Array<string>, } | { "kind": "chart", spec: ChartSpec, options: Array<string>, } | { "kind": "findings", findings: Array<FindingRef>, options: Array<string>, } | { "kind": "profile", base: string, new: string, options: Array<string>, } | { "kind": "trend", of: TrendOf, options: Array<string>, } | { "kind": "review", 
/**
 * A number, or a parameter.
 */
pr: string, options: Array<string>, };

export type CellPlan = { 
/**
 * Changes when the cell, a parameter that it uses, or a cell that it reads does.
 */
key: string, reads: Array<string>, 
/**
 * The source that it asks, at a click.
 */
source: string | null, 
/**
 * With the value of each parameter that it names, unless one has none.
 */
resolved: Cell | null, 
/**
 * The parameters without a value for which it, or a cell that it reads, waits.
 */
needs: Array<string>, };

export type CellResult = { shown: Shown, 
/**
 * A source's name, `local store` or `local mirror`.
 */
source: string, sql: string | null, 
/**
 * As they were bound.
 */
parameters: Array<[string, string]>, time: Time, 
/**
 * What it cost when it was made.
 */
usd: number, 
/**
 * Stands for the cell and the parameters that it was made for.
 */
question: string, is_pinned: boolean, 
/**
 * Why it is not what the cell would give now.
 */
stale: string | null, notes: Array<string>, 
/**
 * Stands for the rows of each cell that it read.
 */
inputs: Array<string>, };

export type Change = "regression" | "unstable" | "changed" | "improvement" | "inconclusive" | "noise";

export type Charge = { job_id: string, source: string, query: string, location: string | null, started_at: Time, 
/**
 * None when the dry run could not tell.
 */
estimated_bytes: number | null, max_bytes: number, 
/**
 * None until the job has been seen to end.
 */
billed_bytes: number | null, 
/**
 * Of the billed bytes. Until those are known, of the estimate or else the cap.
 */
usd: number, };

export type Chart = { 
/**
 * What one point is.
 */
caption: string, 
/**
 * From the bottom of the axis to its top. They enclose every point.
 */
ticks: Array<Tick>, before: ChartSide, after: ChartSide, 
/**
 * Where the change is, as a fraction of the way through `after`.
 */
changed_at: number, 
/**
 * The commit there.
 */
changed_by: string | null, 
/**
 * The whole history that it is a part of.
 */
trend: TrendOf | null, };

export type ChartKind = "line" | "bar" | "scatter" | "histogram" | "heatmap";

export type ChartSide = { label: string, 
/**
 * In the order of history.
 */
points: Array<Point>, 
/**
 * How many points there were before any were left out.
 */
count: number, level: number | null, 
/**
 * The 95% interval of the level.
 */
interval: [number, number] | null, 
/**
 * For a profile's finding, the runs to draw its flame graph from.
 */
runs: Array<RunId>, };

export type ChartSpec = { 
/**
 * The name of a cell.
 */
of: string, mark: ChartKind | null, x: string | null, 
/**
 * The numbers. In a heat map they are the colour.
 */
y: string | null, 
/**
 * A series for each of its values, or the rows of a heat map. Empty for none.
 */
by: string | null, horizontal?: boolean, stacked?: boolean, title?: string, x_label?: string, y_label?: string, x_format?: string, y_format?: string, };

export type ChartedFinding = { finding: TriagedFinding, chart: Chart, };

export type Checkup = { 
/**
 * What was found whole, and what was mended.
 */
notes: Array<string>, 
/**
 * What is still wrong.
 */
problems: Array<Failure>, };

export type Column = { name: string, kind: ColumnKind, };

export type ColumnKind = "number" | "boolean" | "json" | "text";

export type ColumnRole = "time" | "commit_time" | "commit" | "branch" | "job" | "url" | "benchmark" | "metric" | "unit" | "value" | "tag" | "ignore";

export type Commit = { 
/**
 * The longest known spelling of its hash, or any other name that it was given.
 */
id: string, 
/**
 * None where nobody has said, as at the edge of a shallow clone.
 */
parents: Array<string> | null, 
/**
 * When it was committed.
 */
time: Time | null, 
/**
 * The first line of its message.
 */
subject: string | null, author: string | null, 
/**
 * Its page on the web.
 */
url: string | null, };

export type CommitRange = { from: string, to: string, };

export type CompareRequest = { 
/**
 * A name is first taken as a file or a folder, and `-` as standard input.
 */
base: Selection, new: Selection, 
/**
 * The base names a branch, against whose history the new side is judged.
 */
is_history: boolean, 
/**
 * Picks among the branch's machines, where the new side does not say which is its own.
 */
tags: { [key in string]: string }, 
/**
 * Stores the findings, and the runs of a side that was given as files.
 */
save: boolean, 
/**
 * Keeps the findings that the evidence explains away.
 */
with_noise: boolean, 
/**
 * The profiled runs are not comparable in size.
 */
by_share: boolean, };

export type Compared = { benchmark_metrics: number, functions: number, tests: number, };

export type Comparison = { report: ComparisonReport, 
/**
 * One for each finding, in the same order.
 */
charts: Array<Chart>, };

export type ComparisonReport = { 
/**
 * Those of these findings, in the order of the inbox.
 */
events: Array<Event>, 
/**
 * Worst first.
 */
findings: Array<TriagedFinding>, base: SideSummary, new: SideSummary, 
/**
 * What was compared and what came of it, in a sentence.
 */
summary: string, compared: Compared, added: Array<Subject>, removed: Array<Subject>, 
/**
 * How many findings were left out as noise.
 */
noise: number, 
/**
 * The size of regression that it could have shown. Only a comparison against history has it.
 */
detectable: Detectable | null, 
/**
 * Why a regression may have gone unseen. Each is also in the summary or the notes.
 */
gaps: Array<string>, notes: Array<string>, saved: boolean, };

export type Confidence = "low" | "medium" | "high";

export type CostChange = { 
/**
 * In percent of the base's whole profile.
 */
delta: number, is_noise: boolean, 
/**
 * Relative to its own earlier cost.
 */
delta_text: string, };

export type Culprit = { parent: string, 
/**
 * Against its parent: percent for a benchmark, and points of the failure rate for a test. None from or to zero.
 */
delta: number | null, 
/**
 * About the 95% interval of `delta`.
 */
interval: [number, number] | null, 
/**
 * `+23%`
 */
delta_text: string, 
/**
 * `412 ms → 508 ms`
 */
levels_text: string, 
/**
 * How many pairs of it and its parent were run.
 */
pairs: number, 
/**
 * Those whose cost moved the same way, most first. It is empty without a profiler.
 */
functions: Array<MovedFunction>, 
/**
 * The stored profiles of its parent, and of itself.
 */
profiles: [Array<RunId>, Array<RunId>] | null, commit: string, subject: string | null, author: string | null, url: string | null, };

export type DateOrder = "dmy" | "mdy";

export type Day = string;

export type Decimal = "point" | "comma";

export type Demo = { runs: number, findings: number, investigation: string, };

export type Detail = "jobs" | "counts" | "rows" | "messages" | "all";

export type Detectable = { least: number, median: number, most: number, };

export type Downloads = { source: string, files: number, bytes: number, };

export type DrawnChart = { 
/**
 * With every guess filled in.
 */
spec: ChartSpec, columns: Array<string>, svg: string, 
/**
 * The same for a narrow place, where the words of `svg` would be too small.
 */
narrow_svg?: string, 
/**
 * What was averaged or left out.
 */
notes: Array<string>, };

export type EarlierAnswer = { answer: Answer, 
/**
 * The days that it covers, and its age.
 */
sentence: string, };

export type Effect = "supports" | "weakens" | "missing";

export type Ending = "undone" | "retired" | "return";

export type Engine = "local" | "bigquery" | "clickhouse";

export type ErrorKind = "input" | "conflict" | "approval" | "budget" | "unreachable" | "cancelled" | "other";

export type Event = { 
/**
 * Derived from where and how it began, so it stays when findings join it.
 */
id: string, 
/**
 * `checkout and pricing got slower`
 */
title: string, at: At, 
/**
 * That of its least settled finding, so a finding that joins later opens it again.
 */
triage: TriageState, triage_note: string | null, triage_link: string | null, section: EventSection, 
/**
 * Their ids, worst first.
 */
findings: Array<string>, 
/**
 * Those in which the cause may lie, as far as known, likeliest first.
 */
commits: Array<EventCommit>, 
/**
 * That of its worst finding.
 */
severity: Severity, 
/**
 * The title with its day: `checkout and pricing got slower on 18 May 2026`.
 */
heading: string, 
/**
 * The second line of its row in a list: `18 May 2026 · 5 benchmarks, 1 function, 1 test`.
 */
subtitle: string, 
/**
 * For the end of its row: `+31%`, `2.1×`, `8 tests`.
 */
size_text: string, tone: Tone, 
/**
 * What happened, and whether the machine explains it, in plain words.
 */
summary: string, 
/**
 * What `commits` are: `one of 3 commits, of which 2 were not measured`.
 */
cause_text: string, next_step: string, 
/**
 * About the event as a whole. Each finding has its own as well.
 */
evidence: Array<Evidence>, 
/**
 * The ids of the findings that a decision on the event would change.
 */
covers: Array<string>, 
/**
 * `A decision covers 6 of its 7 findings. 1 keeps its earlier decision.`
 */
covers_text: string, 
/**
 * The start of `summary`: what happened, and nothing of why.
 */
change_text: string, 
/**
 * The start of `subtitle`: when and where, likewise.
 */
place_text: string, 
/**
 * What bisecting it has found. `commits` and the words above already say so.
 */
bisection: Bisection | null, 
/**
 * Those of its findings, the worst finding's first.
 */
owners: Array<string>, 
/**
 * How many of its findings are on quarantined tests.
 */
quarantined: number, };

export type EventCommit = { commit: string, subject: string | null, author: string | null, url: string | null, 
/**
 * How many files it changes, where git is there to say.
 */
files: number | null, 
/**
 * How many lines it adds and removes, likewise.
 */
lines: number | null, 
/**
 * Whether a run of it is stored.
 */
is_measured: boolean, 
/**
 * What it changes that speaks for or against it, the strongest first.
 */
reasons: Array<SuspectReason>, };

export type EventPage = { event: Event, findings: Array<TriagedFinding>, };

export type EventSection = "attention" | "machine" | "unconfirmed" | "improvement" | "over";

export type EventsDecided = { 
/**
 * As they are now.
 */
events: Array<Event>, 
/**
 * Those that the decision changed.
 */
findings: Array<TriagedFinding>, 
/**
 * Those that keep an earlier decision.
 */
kept: Array<TriagedFinding>, 
/**
 * `Marked 6 findings as expected. 1 keeps its earlier decision.`
 */
summary: string, };

export type Evidence = { check: string, effect: Effect, detail: string, };

export type Export = { "kind": "investigation", name: string, extension: string, } | { "kind": "result", result: string, name: string, as_parquet: boolean, } | { "kind": "findings", findings: Array<Finding>, } | { "kind": "flame", pair: ProfilePair, focus: number, } | { "kind": "functions", pair: ProfilePair, with_callees: boolean, } | { "kind": "trend", of: TrendOf, } | { "kind": "heat_map", of: HeatMapOf, } | { "kind": "runs" } | { "kind": "charges" } | { "kind": "cache" } | { "kind": "mirror" };

export type ExportRequest = { 
/**
 * CSV starts with a byte-order mark.
 */
for_excel?: boolean, 
/**
 * An investigation with each cell as it last ran.
 */
shown?: Investigation, 
/**
 * The pin from which a trend is drawn.
 */
pin?: string, } & ({ "kind": "investigation", name: string, extension: string, } | { "kind": "result", result: string, name: string, as_parquet: boolean, } | { "kind": "findings", findings: Array<Finding>, } | { "kind": "flame", pair: ProfilePair, focus: number, } | { "kind": "functions", pair: ProfilePair, with_callees: boolean, } | { "kind": "trend", of: TrendOf, } | { "kind": "heat_map", of: HeatMapOf, } | { "kind": "runs" } | { "kind": "charges" } | { "kind": "cache" } | { "kind": "mirror" });

export type Exported = { files: Array<string>, 
/**
 * Cells that could not be shown. A report says so in their place.
 */
failures: Array<Failure>, };

export type Failure = { kind: ErrorKind, message: string, help: string | null, 
/**
 * Where in `sql`, in characters from its start.
 */
position: number | null, sql: string | null, };

export type FetchPlan = { 
/**
 * What is missing. A part of a table of tests takes a job for each day.
 */
parts: Array<string>, warnings: Array<string>, size: FetchSize | null, 
/**
 * As it is sent. The days and the filters are bound values.
 */
sql: Array<string>, 
/**
 * None, as is `usd`, when BigQuery cannot tell.
 */
bytes: number | null, usd: number | null, needs_approval: boolean, 
/**
 * What a yes agrees to.
 */
consent_usd: number, 
/**
 * As `312 GB · $1.95`.
 */
headline: string, advice: string, };

export type FetchRequest = { source: string, wanted: Wanted, 
/**
 * The most dollars that the user agrees to, for all the parts together.
 */
max_cost: number | null, };

export type FetchSize = { rows: number, 
/**
 * As JSON, before the network's compression.
 */
download_bytes: number, 
/**
 * The most that it takes while it runs.
 */
disk_bytes: number, 
/**
 * A job or a test is named, which lowers all of these by an amount that no dry run tells.
 */
is_filtered: boolean, 
/**
 * False where a day may pass BigQuery's limit, or the whole may not fit on the disk.
 */
fits: boolean, };

export type Fetched = { summary: string, parts: Array<string>, rows: number, billed_bytes: number, usd: number, };

export type FilledProse = { 
/**
 * Markdown, with each value in its place.
 */
text: string, 
/**
 * Why some have none.
 */
failures: Array<Failure>, };

export type Finding = { 
/**
 * Derived from content, so it is the same on every machine.
 */
id: string, signal: Signal, subject: string, 
/**
 * The subject without its package or suite, for narrow places.
 */
title: string, metric: string, unit: string, kind: FindingKind, change: Change, severity: Severity, verdict: string, confidence: Confidence, next_step: string, 
/**
 * Who judged it: `driftbook`, or the name of a source.
 */
origin: string, 
/**
 * Shared by findings at the same commits; without commits, by those of one comparison.
 */
group: string, recovered: boolean, before: number | null, after: number | null, 
/**
 * Percent of `before` for a benchmark, points for a share or a rate. None from zero or nothing.
 */
delta: number | null, 
/**
 * The 95% interval of `delta`, for a step in a benchmark's history.
 */
interval: [number, number] | null, 
/**
 * The size of the change as it is shown: `+23.2%`, `+5.5 pt`.
 */
delta_text: string, 
/**
 * Both levels as they are shown: `412 ms → 508 ms`.
 */
levels_text: string, 
/**
 * What was compared with what.
 */
compared: string, at: At, tags: { [key in string]: string }, 
/**
 * One sentence that a reviewer can paste.
 */
summary: string, evidence: Array<Evidence>, 
/**
 * The commits that the ranges of all findings of its group hold.
 */
group_range: CommitRange | null, 
/**
 * What is known of each commit that it names.
 */
commit_details: Array<Commit>, 
/**
 * Only a finding in a benchmark's history has them.
 */
history: HistoryFacts | null, 
/**
 * Only a finding on a test or a CI job has them.
 */
test: TestFacts | null, };

export type FindingKind = "step" | "drift" | "noise_rise" | "share_changed" | "new_hotspot" | "disappeared_hotspot" | "moved" | "newly_failing" | "newly_flaky" | "new_failing_test" | "failing_more" | "fixed" | "stopped_running" | "mass_failure" | "job_failing" | "slower";

export type FindingRef = { id: string, 
/**
 * What the finding said, for whoever reads the file without the store.
 */
note: string, };

export type Flame = { title: string, 
/**
 * The one that is drawn, as `sample_types` spells it.
 */
sample_type: string, sample_types: Array<string>, frames: Array<FlameFrame>, 
/**
 * False where the profiler recorded only callers. The frames are then one row of self costs.
 */
has_stacks: boolean, };

export type FlameFrame = { 
/**
 * What to zoom to.
 */
node: number, depth: number, 
/**
 * As fractions of the view's width.
 */
left: number, width: number, name: string, 
/**
 * Shares in percent, and their difference in points.
 */
before: number, after: number, delta: number, is_noise: boolean, shares_text: string, delta_text: string, 
/**
 * Per run.
 */
costs_text: string, cost: CostChange, 
/**
 * It has no cost of its own, so these figures are with its callees although self costs were asked for.
 */
is_callees_only: boolean, };

export type FollowUp = { name: string, title: string, parameters: Array<[string, string]>, 
/**
 * The parameters that it still needs.
 */
needs: Array<string>, };

export type FullComparison = { 
/**
 * By which its charts are asked for.
 */
id: string, comparison: Comparison, 
/**
 * The benchmark metrics of both sides that made no finding, by name. A branch's history has none.
 */
other_metrics: Array<OtherMetric>, 
/**
 * The two sides of its flame graph, where both have profiles.
 */
profiles: [string, string] | null, };

export type FunctionRow = { name: string, 
/**
 * Shares in percent, and their difference in points.
 */
before: number, after: number, delta: number, is_noise: boolean, shares_text: string, delta_text: string, 
/**
 * Per run.
 */
costs_text: string, cost: CostChange, 
/**
 * It has no cost of its own, so these figures are with its callees although self costs were asked for.
 */
is_callees_only: boolean, };

export type HealthRows = { columns: Array<Column>, 
/**
 * The first of them.
 */
rows: Array<Array<string | null>>, total: number, };

export type HeatColumn = { 
/**
 * Empty where the run records none.
 */
machine: string, run_id: RunId, source: string, commit: string | null, commit_url: string | null, commit_subject: string | null, time: Time, url: string | null, };

export type HeatMap = { place: { [key in string]: string }, metric: string, 
/**
 * All that the suite has in these runs.
 */
metrics: Array<string>, 
/**
 * In the order of history: a run each, or the runs of one commit that measure different benchmarks.
 */
columns: Array<HeatColumn>, rows: Array<HeatRow>, 
/**
 * How many rows there would be without a limit.
 */
benchmarks: number, marks: Array<HeatMark>, 
/**
 * The run before the first column, where there is one.
 */
earlier: RunId | null, 
/**
 * What a colour means.
 */
caption: string, 
/**
 * What was left out or assumed.
 */
notes: Array<string>, };

export type HeatMapOf = { 
/**
 * It need only tell the suite from the others.
 */
place: { [key in string]: string }, 
/**
 * Without one it is `time`, or else the metric that most benchmarks have.
 */
metric?: string, 
/**
 * Only the benchmarks whose names have each of these words.
 */
search?: string, 
/**
 * The benchmarks that come first, and are emphasised.
 */
first?: Array<string>, 
/**
 * The first run of an event. It is marked, and the usual level is that of the runs before it.
 */
event?: RunId, 
/**
 * The last run to draw, in place of the newest.
 */
until?: RunId, max_rows?: number, };

export type HeatMark = { column: number, kind: HeatMarkKind, label: string, detail: string, };

export type HeatMarkKind = "event" | "machine";

export type HeatRow = { of: TrendOf, title: string, 
/**
 * The title, shortened where it equals its neighbours.
 */
label: string, unit: string, usual: number, is_emphasised: boolean, 
/**
 * For each column: the value as measured and its shade, or nothing where the run lacks the benchmark.
 * A shade goes from -7, far better than usual, to 7, far worse.
 */
cells: Array<[number, number] | null>, };

export type Held = { table: string, days: string, 
/**
 * The release, job and test that it is limited to.
 */
only: string, detail: Detail, fetched_at: Time, };

export type HistoryFacts = { 
/**
 * How many runs have had the change, up to the newest or until it was undone.
 */
runs_held: number, 
/**
 * Why it no longer matters.
 */
ending: Ending | null, 
/**
 * Both levels as measured. Only where the finding's own levels are adjusted for the machine.
 */
measured: [number, number] | null, 
/**
 * How many benchmarks its suite timed on both sides of the change, itself included.
 */
suite_size: number, 
/**
 * The move of the whole suite that it is a part of.
 */
suite_move: SuiteMove | null, 
/**
 * What the runs themselves say for a cause outside the code.
 */
machine_evidence: MachineEvidence | null, };

export type ImportReport = { 
/**
 * The counts, in words.
 */
summary: string, imported: Array<RunInfo>, already_stored: Array<RunInfo>, 
/**
 * Those of `imported` that took the place of their earlier form.
 */
replaced: Array<RunId>, 
/**
 * Those of `already_stored` that got new details.
 */
amended: Array<RunId>, 
/**
 * What undoes it. None where it changed no run.
 */
change: string | null, 
/**
 * Files in a folder that are no results.
 */
skipped: Array<string>, 
/**
 * Result files that could not be read. Nothing of them was stored.
 */
broken: Array<Failure>, 
/**
 * Those of them that are tables, and that naming their columns or marks may mend, unless they are no history.
 */
tables: Array<string>, warnings: Array<string>, };

export type ImportRequest = { 
/**
 * Files, folders and web addresses. `-` is standard input.
 */
paths: Array<string>, 
/**
 * Detected from each file's content unless it is given.
 */
format: string | null, details: RunDetails, table?: TableOptions, };

export type Inbox = { 
/**
 * In the order of their sections, and there what is recent and still costs most comes first.
 */
events: Array<Event>, findings: Array<ListedFinding>, 
/**
 * That runs are lacking, or that the findings are of older runs, and why.
 */
notes: Array<string>, };

export type Investigation = { 
/**
 * Empty when the front matter gives none.
 */
title: string, 
/**
 * The default of each is its value.
 */
parameters: Array<Parameter>, cells: Array<Cell>, };

export type InvestigationEntry = { 
/**
 * The path under `investigations/`, without `.md`.
 */
name: string, title: string, modified: Time | null, 
/**
 * The first line that has a word of the search.
 */
line: string | null, };

export type JobState = "success" | "failure" | "error" | "aborted";

export type KeptFrame = { depth: number, 
/**
 * As fractions of the width.
 */
left: number, width: number, name: string, detail: string, 
/**
 * The change in points. None within noise.
 */
delta: number | null, };

export type Level = "refuse" | "warn" | "advise";

export type LibraryEntry = { 
/**
 * The path under `queries/`, without `.sql`.
 */
name: string, built_in: boolean, 
/**
 * It is the workspace's, and takes the place of a built-in one.
 */
replaces_built_in: boolean, 
/**
 * Why it cannot be read.
 */
problem: string | null, title: string, 
/**
 * The header's other comments.
 */
description: string, engine: Engine | null, parameters: Array<Parameter>, 
/**
 * Other saved queries that this one reads as tables: each table's name, and the query's.
 */
with: Array<[string, string]>, 
/**
 * The queries worth asking after this one.
 */
next: Array<string>, sql: string, };

export type ListedFinding = { finding: TriagedFinding, 
/**
 * Whether triage has taken it out of the inbox.
 */
closed: boolean, spark: Array<number>, 
/**
 * A scan found it, and no comparison of two sides.
 */
is_of_history: boolean, };

export type Machine = { 
/**
 * The processor's model.
 */
cpu: string | null, 
/**
 * Logical cores.
 */
cores: number | null, 
/**
 * The operating system, as `linux`, `darwin` or `windows`.
 */
system: string | null, 
/**
 * Most CI runners get a new name each time.
 */
host: string | null, };

export type MachineEvidence = { "kind": "machine_changed", before: Machine, after: Machine, } | { "kind": "same_commit", commit: string, };

export type MeasureRequest = { 
/**
 * A revision that git knows, or `.` for the working tree.
 */
base: string, new: string, recipe: RecipeChoice, 
/**
 * For the warm-up and the pairs. Building and profiling come on top.
 */
max_time: TimeLimit | null, };

export type MergeRequest = { source: string, 
/**
 * As `{service_name="shop"}`.
 */
selector: string, 
/**
 * CPU unless it is named.
 */
profile_type: string | null, 
/**
 * A time, `now`, or so long before now, as in `-90m`, `-2h` and `-1d`.
 */
since: string, until: string, label: string | null, commit: string | null, };

export type MessageGroup = { message: string, count: number, 
/**
 * The newest first.
 */
examples: Array<RunLink>, };

export type MirrorOffer = { sentence: string, missing_days: number, 
/**
 * Of what is missing. None when nothing is.
 */
price: Price | null, };

export type MovedFunction = { function: string, 
/**
 * Without its package.
 */
title: string, 
/**
 * Its self share on both sides: `4.1% → 38%`.
 */
levels_text: string, summary: string, };

export type NamedRequest = { name: string, 
/**
 * In words.
 */
request: string, };

export type Narrower = { since: string, days: number, 
/**
 * The parameter to set to `since`, where there is one.
 */
parameter: string | null, price: Price, };

export type Neighbours = { callers: Array<FunctionRow>, callees: Array<FunctionRow>, };

export type NotebookPrice = { total: Price, 
/**
 * Each cell that would be asked, with its own price and its warnings.
 */
cells: Array<string>, };

export type OpenInvestigation = { name: string, path: string, 
/**
 * Stands for the file's text, so that a save can tell whether someone else has changed it.
 */
revision: string, investigation: Investigation, 
/**
 * Edits that could not be saved, and on which nobody has decided since.
 */
unsaved: Investigation | null, };

export type OtherMetric = { id: string, subject: string, title: string, metric: string, levels_text: string, delta_text: string, 
/**
 * Why it is no finding.
 */
verdict: string, };

export type Outcome = "pass" | "fail" | "flake" | "skip";

export type Parameter = { name: string, kind: ValueType, is_list: boolean, choices: Array<string>, 
/**
 * As a person would write it. Without one, a value must be given.
 */
default: string | null, label: string, };

export type PastChange = { id: string, at: Time, 
/**
 * What was asked for, as `import results/`.
 */
title: string, 
/**
 * Numbers of runs.
 */
added: number, replaced: number, amended: number, removed: number, is_undone: boolean, 
/**
 * The id of the change that it took back.
 */
undoes: string | null, 
/**
 * It was made elsewhere, and came with a pull.
 */
is_pulled: boolean, };

export type PastQuery = { ran_at: Time, 
/**
 * Of a saved query.
 */
name: string | null, sql: string, 
/**
 * Where it was asked to run.
 */
on: string | null, parameters: Array<[string, string]>, rows: number, usd: number, 
/**
 * What its relative days meant when it ran, by parameter. The catalog leaves that to its reader.
 */
days: Array<[string, string]>, };

export type Period = "daily" | "monthly";

export type PinChange = { cell: string, is_same: boolean, summary: string, 
/**
 * Of a table: the rows that went and those that came.
 */
rows: Answer | null, 
/**
 * Of anything else: the lines of its report that did, each after `-` or `+`.
 */
lines: Array<string>, 
/**
 * Why it could not be run again.
 */
failure: Failure | null, };

export type Point = { value: number, 
/**
 * The value in words, and its run.
 */
label: string, };

export type Policy = { price: number, per: PriceUnit, approve_above: number, narrow_above: number, 
/**
 * The lower of the user's and the workspace's, as is the next.
 */
daily_budget: number | null, monthly_budget: number | null, 
/**
 * The user's own budgets, which count the spending in every workspace.
 */
user_daily_budget: number | null, user_monthly_budget: number | null, 
/**
 * What this user has spent in other workspaces.
 */
spent_elsewhere: Spent, };

export type PrRun = { run_id: string, old_sha: string | null, new_sha: string | null, time: Time | null, arches: Array<string>, };

export type Preview = { 
/**
 * As it is sent.
 */
sql: string, parameters: Array<[string, string]>, engine: Engine, 
/**
 * A source, or `local`.
 */
on: string, remarks: Array<Remark>, cached: Cached | null, 
/**
 * The rows that ClickHouse expects to read.
 */
estimated_rows: number | null, narrower: Narrower | null, mirror: MirrorOffer | null, 
/**
 * Why it would not run, whatever the user agrees to.
 */
obstacle: Failure | null, 
/**
 * None, as is `usd`, when BigQuery cannot tell.
 */
bytes: number | null, usd: number | null, needs_approval: boolean, 
/**
 * What a yes agrees to.
 */
consent_usd: number, 
/**
 * As `312 GB · $1.95`.
 */
headline: string, advice: string, };

export type Price = { 
/**
 * None, as is `usd`, when BigQuery cannot tell.
 */
bytes: number | null, usd: number | null, needs_approval: boolean, 
/**
 * What a yes agrees to.
 */
consent_usd: number, 
/**
 * As `312 GB · $1.95`.
 */
headline: string, advice: string, };

export type PriceUnit = "TB" | "TiB";

export type ProfilePair = { base: Selection, new: Selection, 
/**
 * The default one, unless it is named.
 */
sample_type: string | null, 
/**
 * Starts from the leaves.
 */
inverted: boolean, };

export type Progress = { activity: string, 
/**
 * Steps done and steps in all, where they can be counted.
 */
steps: [number, number] | null, 
/**
 * Nothing advances until another process lets go of something.
 */
waiting: boolean, };

export type PullRequest = { 
/**
 * As [`PushRequest::remote`]. One that nobody has pushed to yet is an empty history.
 */
remote: string | null, 
/**
 * Leaves out the imports whose runs are all older.
 */
since: Day | null, 
/**
 * Leaves out the imports whose runs are all of other branches.
 */
branch: string | null, };

export type PushRequest = { 
/**
 * A folder, `REPOSITORY#BRANCH` (as `origin#driftbook-history`), `s3://BUCKET/PREFIX` or `gs://BUCKET/PREFIX`.
 * None is `[history] remote` of `driftbook.toml`.
 */
remote: string | null, };

export type QuarantineChange = { 
/**
 * Those that were written or removed.
 */
entries: Array<QuarantineEntry>, summary: string, warnings: Array<string>, };

export type QuarantineEntry = { test: string, 
/**
 * None stands for any, as in the next.
 */
suite: string | null, classname: string | null, reason: string | null, link: string | null, added: Day, 
/**
 * Its last day, in UTC.
 */
until: Day, };

export type QuarantineRequest = { pick: TestPick, 
/**
 * Without one, a test that is there already keeps its own, as with the link.
 */
reason?: string, link?: string, 
/**
 * A day, or days or weeks from today, as in `14d`.
 */
until?: string, };

export type QuarantineState = "active" | "steady" | "expired";

export type QuarantinedTest = { 
/**
 * Its whole name.
 */
subject: string, owners: Array<string>, state: QuarantineState, 
/**
 * How many of its newest runs passed without a retry, and how many would make it steady.
 */
steady_runs: number, needed_runs: number, 
/**
 * What to do about it, in a sentence.
 */
advice: string, test: string, 
/**
 * None stands for any, as in the next.
 */
suite: string | null, classname: string | null, reason: string | null, link: string | null, added: Day, 
/**
 * Its last day, in UTC.
 */
until: Day, };

export type QueryDraft = { 
/**
 * Drafts are listed in the order of their ids.
 */
id: string, question: Question, on: string | null, parameters: Array<[string, string]>, 
/**
 * The saved query that the question's text is an edit of.
 */
edits: QueryText | null, };

export type QueryText = { name: string, text: string, };

export type QueryUses = { 
/**
 * Without `.sql`.
 */
name: string, 
/**
 * The workspace has a file of this name.
 */
is_own: boolean, 
/**
 * So has Driftbook, whether or not the workspace's takes its place.
 */
is_built_in: boolean, 
/**
 * Those that read it as a table, at any remove.
 */
queries: Array<string>, investigations: Array<string>, 
/**
 * The requests that keep its answer ready.
 */
requests: Array<string>, 
/**
 * All three as a sentence, which is empty when nothing uses it.
 */
summary: string, };

export type Question = { "kind": "saved", name: string, } | { "kind": "text", sql: string, };

export type ReasonKind = "function" | "file_of_subject" | "lock_file" | "only_documents";

export type Recipe = { 
/**
 * Runs once for each revision.
 */
build: string | null, command: string, 
/**
 * The file or folder to which the command writes its results.
 */
output: string | null, 
/**
 * Records a profile.
 */
profile: string | null, 
/**
 * For one run of the command, or of the profiler.
 */
timeout: TimeLimit | null, build_timeout: TimeLimit | null, };

export type RecipeChoice = { 
/**
 * Where there is a `name`, these parts take the place of that recipe's.
 */
given: Recipe, };

export type RecipeEntry = { name: string, recipe: Recipe, digest: string, is_approved: boolean, };

export type Remark = { level: Level, check: string, message: string, fix: string, 
/**
 * In characters from the start of the SQL.
 */
position: number | null, };

export type Remedy = "give_parameter" | "choose_where" | "agree" | "agree_to_more" | "raise_budget" | "see_ledger" | "override_checks" | "shrink_result" | "try_mirror" | "fill_mirror" | "price_cell" | "list_queries" | "list_removed" | "list_cache" | "import_first" | "list_sources" | "add_source" | "add_big_query" | "add_dashboard" | "choose_source" | "sign_in" | "sign_in_to_google" | "sign_in_to_git_hub" | "sign_in_to_git_lab" | "sign_in_to_bucket" | "renew_secret" | "trust_host" | "move_credentials" | "give_git_lab_project" | "give_repository" | "give_address" | "give_project" | "narrow_fetch" | "give_job" | "give_selector" | "choose_fetch" | "ask_instead" | "review_instead" | "ask_or_review" | "make_review" | "try_artifacts" | "approve_request" | "list_requests" | "list_formats" | "choose_decimal" | "mend_number" | "choose_date_order" | "mend_time" | "name_value_if_any" | "name_values" | "name_value" | "name_key" | "separate_runs" | "choose_role" | "choose_column" | "list_imports" | "undo_pulled" | "list_runs" | "import_with" | "accept_machine" | "choose_tags" | "list_tags" | "list_details" | "list_other_tags" | "order_effects" | "list_series" | "list_events" | "list_findings" | "give_finding_or_range" | "give_commits" | "choose_benchmark" | "name_output" | "raise_timeout" | "list_recipes" | "approve_recipe" | "list_investigations" | "pack" | "name_workspace" | "make_room" | "check_workspace" | "rebuild_store" | "close_or_rebuild" | "refill_archive" | "forget_lost";

export type Remembered = { "kind": "fetch", source: string, options: Record<string, unknown>, } | { "kind": "import", url: string, format: string | null, details: RunDetails, table: TableOptions, } | { "kind": "query", name: string, on: string | null, parameters: Array<[string, string]>, } | { "kind": "investigation", name: string, parameters: Array<[string, string]>, };

export type RemoteCells = { 
/**
 * Without it, all that are not pinned.
 */
only: number | null, 
/**
 * Also those whose answer is cached.
 */
refresh: boolean, 
/**
 * The most dollars that the user agrees to, for all together.
 */
max_cost: number | null, };

export type Removal = { runs: number, 
/**
 * Those that are gone with the runs. All others are searched for again.
 */
findings: number, };

export type RemovedInvestigation = { 
/**
 * Tells it from others that had its name.
 */
id: string, name: string, title: string, removed: Time, };

export type Review = { pr: number, title: string, 
/**
 * The likely signal, in a sentence.
 */
headline: string, notes: Array<string>, 
/**
 * What could not be had, and why.
 */
missing: Array<string>, 
/**
 * Newest first.
 */
runs: Array<PrRun>, 
/**
 * Worst first.
 */
rows: Array<ReviewedRow>, 
/**
 * Noisy rows under their threshold, which are context and no findings.
 */
noisy: Section, 
/**
 * Prebuilt flame graphs: each one's name, and the id of its run.
 */
pictures: Array<[string, string]>, 
/**
 * When the dashboard was last asked.
 */
made_at: Time, 
/**
 * The reports and files that the dashboard names for the current candidate.
 */
reports: Section, };

export type ReviewRequest = { pr: number, 
/**
 * A `perf-ci` source. Without one, the workspace's only such, or else the public dashboard.
 */
source: string | null, 
/**
 * A `clickhouse` source for master's counts, found likewise.
 */
master: string | null, filter: RowFilter, artifacts: boolean, 
/**
 * Also asks again for what has been fetched.
 */
refresh: boolean, };

export type Reviewed = { 
/**
 * One for each of the review's rows, in the same order.
 */
findings: Array<TriagedFinding>, review: Review, 
/**
 * The name of the investigation that shows it.
 */
investigation: string, };

export type ReviewedRow = { group: RowGroup, finding: Finding, chart: Chart, query: string, master_class: string, sections: Array<Section>, };

export type RowFilter = { arch?: string, metric?: string, test?: string, 
/**
 * Only the rows that this run marks as changed. The others still count as evidence.
 */
run?: string, };

export type RowGroup = "slowdowns" | "speedups" | "noisy";

export type Rule = { 
/**
 * A pattern too. Without it, the rule holds for every metric.
 */
metric: string | null, min_effect: number | null, critical_effect: number | null, better: Better | null, mute: boolean | null, };

export type RunDetails = { commit?: string, commit_time?: Time, branch?: string, time?: Time, label?: string, job?: string, url?: string, state?: JobState, tags: { [key in string]: string }, };

export type RunId = string;

export type RunInfo = { run_id: RunId, signal: Signal, format: string, 
/**
 * The file's name within what was imported.
 */
source: string, label: string | null, commit_sha: string | null, commit_time: Time | null, branch: string | null, started_at: Time, job: string | null, url: string | null, 
/**
 * How the CI job ended, where that is known.
 */
state: JobState | null, tags: { [key in string]: string }, 
/**
 * How many benchmarks, distinct stacks or tests it holds.
 */
items: number, 
/**
 * Files that belong to this run but could not be read. While there are any, it is partial.
 */
missing_files: Array<string>, 
/**
 * What is known of `commit_sha`.
 */
commit: Commit | null, machine: Machine, role: RunRole, };

export type RunLink = { run_id: RunId, source: string, commit: string | null, commit_url: string | null, commit_subject: string | null, time: Time, url: string | null, };

export type RunRole = "main_line" | "pull_request" | "comparison_side" | "aggregate";

export type RunnerFilter = { text: string, 
/**
 * Which other tests it cannot tell from the quarantined ones.
 */
warnings: Array<string>, };

export type RunsRequest = { source: string, 
/**
 * A day, or days ago as in `-7d`.
 */
since?: string, until?: string, 
/**
 * Prow's jobs, patterns for GitLab's, or the files of GitHub's workflows.
 */
jobs: Array<string>, branch?: string, event?: string, 
/**
 * A pattern for the names of artifacts, on GitHub and GitLab.
 */
artifact?: string, 
/**
 * Only so many of the newest runs of each job.
 */
limit?: number, max_megabytes?: number, };

export type SavedQuery = { title: string, 
/**
 * The header's other comments.
 */
description: string, engine: Engine | null, parameters: Array<Parameter>, 
/**
 * Other saved queries that this one reads as tables: each table's name, and the query's.
 */
with: Array<[string, string]>, 
/**
 * The queries worth asking after this one.
 */
next: Array<string>, sql: string, };

export type ScanRequest = { 
/**
 * Only changes from this time on. Earlier runs are still their baseline.
 */
since?: Time, signal?: Signal, branch?: string, job?: string, tags: { [key in string]: string }, 
/**
 * For tests: the runs with these tags are the base, in place of the weeks before.
 */
base_tags: { [key in string]: string }, recent_days?: number, base_days?: number, 
/**
 * Where the recent window of tests ends.
 */
until?: Time, };

export type Scanned = { 
/**
 * Those of these findings, in the order of the inbox.
 */
events: Array<Event>, 
/**
 * Worst first.
 */
findings: Array<TriagedFinding>, summary: string, 
/**
 * What was searched against what, and what was left out.
 */
notes: Array<string>, always_flaky: Array<AlwaysFlaky>, 
/**
 * Why a regression may have gone unseen.
 */
gaps: Array<string>, };

export type Section = { title: string, link: string | null, header: Array<string>, rows: Array<Array<string>>, sentences: Array<string>, };

export type Selection = string | Array<RunId>;

export type SeriesEntry = { title: string, 
/**
 * The part of its place that tells it from others of its name.
 */
variant: { [key in string]: string }, 
/**
 * For a benchmark, as are the next two.
 */
runs: number | null, last_run: Time | null, rule: Rule | null, 
/**
 * A benchmark or a test.
 */
signal: Signal, subject: string, metric: string | null, 
/**
 * The branch, the job and the tags that its runs have.
 */
place: { [key in string]: string }, };

export type SeriesPage = { entries: Array<SeriesEntry>, 
/**
 * How many more benchmark metrics and tests there are.
 */
unlisted: number, };

export type ServiceKind = "bigquery" | "clickhouse" | "perf-ci" | "zstack" | "pyroscope" | "github" | "gitlab" | "prow";

export type Severity = "info" | "warning" | "critical";

export type Shown = { "kind": "table", answer: Answer, } | { "kind": "chart", chart: DrawnChart, } | { "kind": "findings", findings: Array<ChartedFinding>, missing: Array<FindingRef>, open: number | null, 
/**
 * Those that these findings are in. A result that was pinned without them has none.
 */
events: Array<Event>, 
/**
 * Of a table of events: which those are, and how many there are in all.
 */
caption: string | null, } | { "kind": "trend", trend: Trend, } | { "kind": "test_trend", trend: TestTrend, } | { "kind": "profile", title: string, svg: string, rows: Array<Array<string | null>>, 
/**
 * A result that was pinned without them has only its picture.
 */
frames: Array<KeptFrame>, } | { "kind": "review", reviewed: Reviewed, };

export type SideSummary = { label: string, runs: number, };

export type Signal = "benchmark" | "profile" | "test" | "artifact";

export type Source = { kind: ServiceKind, 
/**
 * The whole base.
 */
url: string | null, 
/**
 * The Google project that pays.
 */
project: string | null, location: string | null, user: string | null, auth: Auth | null, 
/**
 * Where a dashboard's jobs leave their files.
 */
artifacts_url: string | null, tenant: string | null, 
/**
 * On GitHub `owner/name`. On GitLab the project's whole path, or its id.
 */
repo: string | null, 
/**
 * Where Prow leaves its runs.
 */
bucket: string | null, };

export type SourceEntry = { name: string, kind: ServiceKind, url: string, project: string | null, 
/**
 * Whether this user's credentials may go there.
 */
trusted: boolean, tested_at: Time | null, 
/**
 * Why that test failed.
 */
problem: string | null, fetched_at: Time | null, };

export type Space = { part: string, bytes: number, freed_by: string, };

export type Spending = { 
/**
 * As `BigQuery this month $6.40 of $50.00`.
 */
headline: string, 
/**
 * In this workspace. The policy has what was spent in others.
 */
spent: Spent, 
/**
 * This month, by answers from the cache.
 */
saved_bytes: number, saved_usd: number, policy: Policy, 
/**
 * Newest first.
 */
charges: Array<Charge>, };

export type Spent = { today: number, month: number, };

export type Subject = { signal: Signal, subject: string, };

export type SuiteEntry = { place: { [key in string]: string }, 
/**
 * The part of its place that tells it from the other suites.
 */
variant: { [key in string]: string }, runs: number, last_run: Time, };

export type SuiteMove = { 
/**
 * The first run of the move. All findings of one move have the same.
 */
run_id: RunId, 
/**
 * The change of the suite's common level, in percent of the time.
 */
delta: number, 
/**
 * The finding is about the common level itself, and no single benchmark.
 */
is_common_level: boolean, };

export type SuspectReason = { kind: ReasonKind, 
/**
 * `changes the lock file Cargo.lock`
 */
text: string, };

export type SyncOptions = { 
/**
 * The most dollars that the user agrees to, for all together.
 */
max_cost: number | null, 
/**
 * Sends nothing at all to a source that bills.
 */
only_free: boolean, };

export type SyncReport = { 
/**
 * What is new, or in a dry run the price.
 */
summary: string, 
/**
 * Of all steps together, as estimated beforehand.
 */
price: Price, steps: Array<SyncStep>, new_runs: number, 
/**
 * The open events that the inbox did not have, or that did not need a look before.
 */
new_events: Array<Event>, 
/**
 * What was billed.
 */
usd: number, 
/**
 * Why nothing was paid for.
 */
refusal: Failure | null, };

export type SyncState = "planned" | "done" | "waiting" | "failed";

export type SyncStatus = { items: Array<Age>, 
/**
 * What the inbox says where its data is old.
 */
warning: string | null, 
/**
 * None unless the window syncs what is free on opening. It then does so every so many minutes, unless that is 0.
 */
auto_sync_minutes: number | null, };

export type SyncStep = { name: string, request: string, state: SyncState, 
/**
 * What it did, or in a dry run its price.
 */
summary: string, 
/**
 * Those that it added.
 */
runs: number, usd: number, warnings: Array<string>, failure: Failure | null, };

export type TableEntry = { 
/**
 * As SQL has it: `tables.teams`.
 */
name: string, 
/**
 * Within the workspace.
 */
file: string, 
/**
 * Each column's name and SQL type.
 */
columns: Array<[string, string]>, 
/**
 * Why a column was left as text, or a row was left out.
 */
notes: Array<string>, 
/**
 * Why it cannot be read.
 */
problem: Failure | null, };

export type TableHead = { columns: Array<[string, ColumnRole]>, rows: Array<Array<string>>, };

export type TableOptions = { decimal?: Decimal, dates?: DateOrder, 
/**
 * By a column's name, in any letter case.
 */
columns: { [key in string]: ColumnRole }, 
/**
 * Of values that have none.
 */
unit?: string, };

export type TablePreview = { head: TableHead, 
/**
 * What an import would add, in words, unless there is a problem.
 */
outcome: string | null, problem: Failure | null, };

export type Template = "pr_review" | "test_failure" | "profile_regression" | "weekly_ci_health";

export type TestDay = { day: Day, runs: number, failures: number, flakes: number, 
/**
 * In percent. A flake counts as a pass.
 */
pass_rate: number, 
/**
 * The median of the tries that passed.
 */
duration_s: number | null, };

export type TestFacts = { about: TestSubject, 
/**
 * A job has only the last part.
 */
name: TestName, 
/**
 * That of most of its failures.
 */
signature: string | null, 
/**
 * A commit that ran both before and after the change, and so did not cause it.
 */
same_commit: string | null, source: TestSource, };

export type TestName = { suite: string, class: string, name: string, };

export type TestPick = { test: string, suite?: string, classname?: string, };

export type TestRow = { name: string, runs: number, pass_rate: number, 
/**
 * The newest, in order.
 */
results: Array<[Outcome, RunLink]>, };

export type TestRunner = "pytest" | "go" | "nextest" | "jest";

export type TestSource = { file: string | null, 
/**
 * As a property of its case names them.
 */
owners: string | null, };

export type TestSubject = "test" | "job" | "job_duration" | "job_queue";

export type TestTrend = { of: TrendOf, summary: string, days: Array<TestDay>, 
/**
 * What the grid's rows are, such as `job`, and what else they could be.
 */
by: string, choices: Array<string>, 
/**
 * The worst first.
 */
rows: Array<TestRow>, 
/**
 * The most frequent first.
 */
messages: Array<MessageGroup>, };

export type Tick = { value: number, label: string, };

export type Time = string;

export type TimeLimit = string;

export type Tone = "worse" | "better" | "neutral";

export type Transfer = { 
/**
 * The counts, in words.
 */
summary: string, 
/**
 * Without any password.
 */
remote: string, 
/**
 * Records of changes, and the runs that they import.
 */
records: number, runs: number, 
/**
 * Originals and saved results.
 */
files: number, bytes: number, 
/**
 * Records that the limits of a pull left out.
 */
left_out: number, 
/**
 * Each names a file that could not be taken, and why. All else has moved.
 */
problems: Array<string>, };

export type Treatment = "check" | "repair" | "forget_lost";

export type Trend = { of: TrendOf, title: string, unit: string, summary: string, 
/**
 * A run each, in the order of history.
 */
points: Array<TrendPoint>, marks: Array<TrendMark>, };

export type TrendMark = { point: number, finding: string, change: Change, label: string, summary: string, };

export type TrendOf = { 
/**
 * A benchmark or a test.
 */
signal: Signal, subject: string, metric: string | null, 
/**
 * The branch, the job and the tags that its runs have.
 */
place: { [key in string]: string }, };

export type TrendPoint = { 
/**
 * As measured.
 */
value: number, 
/**
 * With the run's machine taken out, where the series is adjusted. The level and the band are then of these.
 */
adjusted: number | null, level: number, 
/**
 * The normal band: p05 to p95 of the runs at this level.
 */
low: number, high: number, run_id: RunId, source: string, commit: string | null, commit_url: string | null, commit_subject: string | null, time: Time, url: string | null, };

export type Triage = { state: TriageState, note: string | null, 
/**
 * To a ticket or a fix.
 */
link: string | null, };

export type TriageState = "open" | "acknowledged" | "expected" | "false_alarm" | "fixed";

export type TriagedFinding = { triage: TriageState, triage_note: string | null, triage_link: string | null, owners: Array<string>, 
/**
 * That of its test, unless it has expired.
 */
quarantine: QuarantineEntry | null, 
/**
 * Derived from content, so it is the same on every machine.
 */
id: string, signal: Signal, subject: string, 
/**
 * The subject without its package or suite, for narrow places.
 */
title: string, metric: string, unit: string, kind: FindingKind, change: Change, severity: Severity, verdict: string, confidence: Confidence, next_step: string, 
/**
 * Who judged it: `driftbook`, or the name of a source.
 */
origin: string, 
/**
 * Shared by findings at the same commits; without commits, by those of one comparison.
 */
group: string, recovered: boolean, before: number | null, after: number | null, 
/**
 * Percent of `before` for a benchmark, points for a share or a rate. None from zero or nothing.
 */
delta: number | null, 
/**
 * The 95% interval of `delta`, for a step in a benchmark's history.
 */
interval: [number, number] | null, 
/**
 * The size of the change as it is shown: `+23.2%`, `+5.5 pt`.
 */
delta_text: string, 
/**
 * Both levels as they are shown: `412 ms → 508 ms`.
 */
levels_text: string, 
/**
 * What was compared with what.
 */
compared: string, at: At, tags: { [key in string]: string }, 
/**
 * One sentence that a reviewer can paste.
 */
summary: string, evidence: Array<Evidence>, 
/**
 * The commits that the ranges of all findings of its group hold.
 */
group_range: CommitRange | null, 
/**
 * What is known of each commit that it names.
 */
commit_details: Array<Commit>, 
/**
 * Only a finding in a benchmark's history has them.
 */
history: HistoryFacts | null, 
/**
 * Only a finding on a test or a CI job has them.
 */
test: TestFacts | null, };

export type Unpacked = { name: string, path: string, notes: Array<string>, };

export type ValueType = "string" | "int" | "float" | "bool" | "date" | "datetime" | "choice";

export type View = { name: string, 
/**
 * Each column's name and SQL type.
 */
columns: Array<[string, string]>, };

export type Wanted = { "kind": "days" } & WantedDays | { "kind": "query", ask: Ask, };

export type WantedDays = { dataset: string, 
/**
 * A day, or one relative to today. Both are included.
 */
since: string, until: string, 
/**
 * An empty list stands for all, as in the next two.
 */
releases: Array<string>, jobs: Array<string>, tests: Array<string>, detail: Detail, };

export type WorkspaceStatus = { name: string, path: string, 
/**
 * Changes whenever what SQL can see may have changed.
 */
data_stamp: string, 
/**
 * Changes whenever a file that people write may have changed.
 */
files_stamp: string, 
/**
 * Changes whenever the ledger, the history, the sources, the limits or what is synced may have changed.
 */
ledger_stamp: string, offline: boolean, };

export type WrittenTable = { 
/**
 * As SQL has it.
 */
name: string, file: string, };

export type ZStackAnswer = { findings: Array<TriagedFinding>, summary: string, };

export type ZStackRequest = { "kind": "check", baseline: string, compare: string, } | { "kind": "baseline", id: string, } | { "kind": "top", session: string, } | { "kind": "trend", function: string, profile_type: string, };

export type Operations = {
  compare: { request: { request: CompareRequest }, reply: Comparison },
  measure: { request: { request: MeasureRequest }, reply: Comparison },
  compare_in_full: { request: { request: CompareRequest }, reply: FullComparison },
  measure_in_full: { request: { request: MeasureRequest }, reply: FullComparison },
  metric_chart: { request: { comparison: string, metric: string }, reply: Chart },
  bisect: { request: { request: BisectRequest }, reply: Bisection },
  recipes: { request: Record<string, never>, reply: Array<RecipeEntry> },
  is_recipe_approved: { request: { recipe: Recipe }, reply: boolean },
  approve_recipe: { request: { recipe: Recipe }, reply: null },
  save_recipe: { request: { name: string, recipe: Recipe }, reply: null },
  scan: { request: { request: ScanRequest }, reply: Scanned },
  first_series: { request: { search: string, most: number }, reply: SeriesPage },
  trend: { request: { of: TrendOf }, reply: Trend },
  suites: { request: Record<string, never>, reply: Array<SuiteEntry> },
  heat_map: { request: { of: HeatMapOf }, reply: HeatMap },
  rules: { request: Record<string, never>, reply: Array<[string, Rule]> },
  set_rule: { request: { pattern: string, rule: Rule }, reply: null },
  flame: { request: { pair: ProfilePair, focus: number }, reply: Flame },
  changed_functions: { request: { pair: ProfilePair, search: string, with_callees: boolean }, reply: Array<FunctionRow> },
  ranked_functions: { request: { pair: ProfilePair, search: string, with_callees: boolean, by_cost: boolean }, reply: Array<FunctionRow> },
  neighbours: { request: { pair: ProfilePair, function: string }, reply: Neighbours },
  findings: { request: Record<string, never>, reply: Array<ListedFinding> },
  inbox: { request: Record<string, never>, reply: Inbox },
  event: { request: { id: string }, reply: EventPage },
  event_markdown: { request: { id: string }, reply: string },
  triage_events: { request: { ids: Array<string>, triage: Triage }, reply: EventsDecided },
  investigate_event: { request: { id: string }, reply: OpenInvestigation },
  finding: { request: { id: string }, reply: ChartedFinding },
  finding_markdown: { request: { id: string }, reply: string },
  annotate: { request: { id: string, note: string | null, link: string | null }, reply: null },
  triage: { request: { ids: Array<string>, triage: Triage }, reply: Array<TriagedFinding> },
  status: { request: Record<string, never>, reply: WorkspaceStatus },
  demo: { request: Record<string, never>, reply: Demo },
  import: { request: { request: ImportRequest }, reply: ImportReport },
  preview_table: { request: { path: string, options: TableOptions }, reply: TablePreview },
  runs: { request: Record<string, never>, reply: Array<RunInfo> },
  runs_of_change: { request: { id: string }, reply: Array<RunId> },
  runs_as_result: { request: { ids: Array<RunId> }, reply: string },
  row_counts: { request: Record<string, never>, reply: { [key in string]: number } },
  remove_runs: { request: { selections: Array<Selection> }, reply: Removal },
  changes: { request: Record<string, never>, reply: Array<PastChange> },
  undo: { request: { id: string | null }, reply: PastChange },
  history_remote: { request: Record<string, never>, reply: string | null },
  push_history: { request: { request: PushRequest }, reply: Transfer },
  pull_history: { request: { request: PullRequest }, reply: Transfer },
  cached_results: { request: Record<string, never>, reply: Array<Cached> },
  remove_cached: { request: { names: Array<string> }, reply: Array<Cached> },
  pick_cached: { request: { pick: CachePick }, reply: Array<Cached> },
  downloads: { request: { pick: CachePick }, reply: Array<Downloads> },
  remove_downloads: { request: { pick: CachePick }, reply: Array<Downloads> },
  space: { request: Record<string, never>, reply: Array<Space> },
  doctor: { request: { treatment: Treatment }, reply: Checkup },
  review: { request: { request: ReviewRequest }, reply: Reviewed },
  stored_review: { request: { pr: number, options: Array<string> }, reply: Reviewed },
  review_again: { request: { pr: number, options: Array<string>, artifacts: boolean }, reply: Reviewed },
  review_markdown: { request: { pr: number, options: Array<string> }, reply: string },
  picture: { request: { run: string }, reply: string },
  plan_cells: { request: { investigation: Investigation }, reply: Array<CellPlan> },
  run_cell: { request: { investigation: Investigation, index: number, is_fresh: boolean }, reply: CellResult },
  run_cells_anew: { request: { investigation: Investigation }, reply: null },
  fill_prose: { request: { investigation: Investigation, text: string }, reply: FilledProse },
  rename_cell: { request: { investigation: Investigation, index: number, to: string }, reply: Investigation },
  price_cells: { request: { investigation: Investigation, wanted: RemoteCells }, reply: NotebookPrice },
  ask_cells: { request: { investigation: Investigation, wanted: RemoteCells }, reply: null },
  pin_cell: { request: { investigation: Investigation, index: number }, reply: string },
  pin_change: { request: { investigation: Investigation, index: number }, reply: PinChange },
  cell_markdown: { request: { name: string, investigation: Investigation, index: number | null }, reply: string },
  arrange: { request: { result: string, arrangement: Arrangement }, reply: Answer },
  summaries: { request: { result: string }, reply: Array<string> },
  copy_result: { request: { result: string, as_markdown: boolean }, reply: string },
  page: { request: { result: string, rows: { start: number, end: number, } }, reply: Array<Array<string | null>> },
  readable_rows: { request: { columns: Array<Column>, rows: Array<Array<string | null>>, formats: string }, reply: Array<Array<string | null>> },
  workspaces: { request: Record<string, never>, reply: Array<string> },
  start_from: { request: { template: Template, title: string | null, parameters: Array<[string, string]> }, reply: OpenInvestigation },
  copy_investigation: { request: { name: string }, reply: OpenInvestigation },
  rename_investigation: { request: { name: string, to: string }, reply: OpenInvestigation },
  remove_investigation: { request: { name: string }, reply: null },
  restore_investigation: { request: { name: string }, reply: OpenInvestigation },
  removed_investigations: { request: Record<string, never>, reply: Array<RemovedInvestigation> },
  discard_unsaved: { request: { name: string }, reply: null },
  keep_unsaved: { request: { name: string }, reply: null },
  discard_recovered: { request: { name: string }, reply: Investigation | null },
  unpack: { request: { path: string }, reply: Unpacked },
  investigations: { request: { search: string }, reply: Array<InvestigationEntry> },
  investigation: { request: { name: string }, reply: OpenInvestigation },
  new_investigation: { request: { title: string | null, findings: Array<string> }, reply: OpenInvestigation },
  add_investigation: { request: { investigation: Investigation }, reply: OpenInvestigation },
  save_investigation: { request: { name: string, investigation: Investigation, expected: string | null }, reply: string },
  views: { request: Record<string, never>, reply: Array<View> },
  queries: { request: Record<string, never>, reply: Array<LibraryEntry> },
  describe: { request: { ask: Ask }, reply: SavedQuery },
  preview: { request: { ask: Ask }, reply: Preview },
  ask: { request: { ask: Ask }, reply: Answer },
  earlier_answer: { request: { ask: Ask }, reply: EarlierAnswer | null },
  save_query: { request: { name: string, title: string, ask: Ask }, reply: string },
  query_file: { request: { name: string }, reply: QueryText },
  query_uses: { request: { name: string }, reply: QueryUses },
  edit_query: { request: { name: string, text: string, expected: string | null }, reply: string },
  rename_query: { request: { name: string, to: string }, reply: string },
  remove_query: { request: { name: string }, reply: QueryUses },
  restore_query: { request: { name: string }, reply: string },
  query_drafts: { request: Record<string, never>, reply: Array<QueryDraft> },
  keep_query_draft: { request: { draft: QueryDraft }, reply: null },
  discard_query_draft: { request: { id: string }, reply: null },
  chart_result: { request: { result: string, spec: ChartSpec }, reply: DrawnChart },
  add_to_investigation: { request: { name: string | null, ask: Ask, chart: ChartSpec | null }, reply: OpenInvestigation },
  day_of: { request: { text: string }, reply: Day },
  history: { request: Record<string, never>, reply: Array<PastQuery> },
  sync_status: { request: Record<string, never>, reply: SyncStatus },
  plan_sync: { request: Record<string, never>, reply: SyncReport },
  sync: { request: { options: SyncOptions }, reply: SyncReport },
  set_auto_sync: { request: { minutes: number | null }, reply: null },
  remember: { request: { request: Remembered }, reply: string },
  forget_requests: { request: { names: Array<string> }, reply: Array<NamedRequest> },
  approve_requests: { request: { names: Array<string> }, reply: Array<NamedRequest> },
  fetch_runs: { request: { request: RunsRequest }, reply: ImportReport },
  fetch_merged: { request: { request: MergeRequest }, reply: ImportReport },
  fetch_zstack: { request: { source: string, request: ZStackRequest }, reply: ZStackAnswer },
  sources: { request: Record<string, never>, reply: Array<SourceEntry> },
  add_source: { request: { name: string, source: Source }, reply: null },
  remove_source: { request: { name: string }, reply: null },
  log_in: { request: { name: string, secret: string | null }, reply: null },
  test_source: { request: { name: string }, reply: string },
  switch_offline: { request: { offline: boolean }, reply: null },
  spending: { request: Record<string, never>, reply: Spending },
  set_budget: { request: { period: Period, usd: number | null }, reply: null },
  mirrored: { request: Record<string, never>, reply: Array<Held> },
  plan_fetch: { request: { request: FetchRequest }, reply: FetchPlan },
  fetch: { request: { request: FetchRequest }, reply: Fetched },
  test_trend: { request: { of: TrendOf, by: string | null }, reply: TestTrend },
  test_health: { request: { query: string, parameters: Array<[string, string]> }, reply: HealthRows },
  quarantine: { request: Record<string, never>, reply: Array<QuarantinedTest> },
  add_to_quarantine: { request: { request: QuarantineRequest }, reply: QuarantineChange },
  release_from_quarantine: { request: { pick: TestPick }, reply: QuarantineChange },
  quarantine_filter: { request: { runner: TestRunner, only: boolean }, reply: RunnerFilter },
  tables: { request: Record<string, never>, reply: Array<TableEntry> },
  add_table: { request: { path: string, name: string | null }, reply: TableEntry },
};
