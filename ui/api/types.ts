// Generated from the Rust types by `UPDATE_TYPES=1 ./x test typescript`. Do not edit.

export type Answer = { result: string, columns: Array<Column>, rows: number, ran_at: Time, seconds: number, };

export type At = { 
/**
 * The first changed run.
 */
run_id: RunId, commit: string | null, time: Time, range: CommitRange | null, };

export type Cell = { "kind": "prose", text: string, } | { "kind": "sql", name: string | null, sql: string, 
/**
 * The fence's other words, which are kept as they are.
 */
options: Array<string>, } | { "kind": "findings", findings: Array<FindingRef>, options: Array<string>, };

export type Change = "regression" | "unstable" | "changed" | "improvement" | "inconclusive" | "noise";

export type Chart = { 
/**
 * What one point is.
 */
caption: string, 
/**
 * From the bottom of the axis to its top. They enclose every point.
 */
ticks: Array<Tick>, before: ChartSide, after: ChartSide, };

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
interval: [number, number] | null, };

export type ChartedFinding = { finding: TriagedFinding, chart: Chart, };

export type Column = { name: string, kind: ColumnKind, };

export type ColumnKind = "number" | "boolean" | "json" | "text";

export type CommitRange = { from: string, to: string, };

export type CompareRequest = { 
/**
 * A name is first taken as a file or a folder, and `-` as standard input.
 */
base: Selection, new: Selection, 
/**
 * Stores the findings, and the runs of a side that was given as files.
 */
save: boolean, 
/**
 * Keeps the findings that the evidence explains away.
 */
with_noise: boolean, };

export type Compared = { benchmark_metrics: number, functions: number, tests: number, };

export type Comparison = { report: ComparisonReport, 
/**
 * One for each finding, in the same order.
 */
charts: Array<Chart>, };

export type ComparisonReport = { 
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
noise: number, notes: Array<string>, saved: boolean, };

export type Confidence = "low" | "medium" | "high";

export type Demo = { runs: number, findings: number, investigation: string, };

export type Effect = "supports" | "weakens" | "missing";

export type ErrorKind = "input" | "conflict" | "cancelled" | "other";

export type Evidence = { check: string, effect: Effect, detail: string, };

export type Export = { "kind": "investigation", name: string, } | { "kind": "result", result: string, name: string, } | { "kind": "findings", findings: Array<Finding>, } | { "kind": "runs" };

export type Exported = { files: Array<string>, 
/**
 * Cells that could not be shown. A report says so in their place.
 */
failures: Array<Failure>, };

export type Failure = { kind: ErrorKind, message: string, help: string | null, 
/**
 * Where in the user's SQL, in characters from its start.
 */
position: number | null, };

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
summary: string, evidence: Array<Evidence>, };

export type FindingKind = "step" | "share_changed" | "new_hotspot" | "disappeared_hotspot" | "newly_failing" | "newly_flaky" | "new_failing_test" | "failing_more" | "fixed";

export type FindingRef = { id: string, 
/**
 * What the finding said, for whoever reads the file without the store.
 */
note: string, };

export type ImportReport = { 
/**
 * The counts, in words.
 */
summary: string, imported: Array<RunInfo>, already_stored: Array<RunInfo>, 
/**
 * Files in a folder that are no results.
 */
skipped: Array<string>, 
/**
 * Result files that could not be read. Nothing of them was stored.
 */
broken: Array<Failure>, warnings: Array<string>, };

export type ImportRequest = { 
/**
 * Files and folders. `-` is standard input.
 */
paths: Array<string>, 
/**
 * Detected from each file's content unless it is given.
 */
format: string | null, details: RunDetails, };

export type Investigation = { 
/**
 * Empty when the front matter gives none.
 */
title: string, cells: Array<Cell>, };

export type InvestigationEntry = { 
/**
 * The path under `investigations/`, without `.md`.
 */
name: string, title: string, modified: Time | null, };

export type ListedFinding = { finding: TriagedFinding, 
/**
 * Whether triage has taken it out of the inbox.
 */
closed: boolean, spark: Array<number>, };

export type OpenInvestigation = { name: string, path: string, 
/**
 * Stands for the file's text, so that a save can tell whether someone else has changed it.
 */
revision: string, investigation: Investigation, };

export type PastQuery = { ran_at: Time, sql: string, rows: number, };

export type Point = { value: number, 
/**
 * The value in words, and its run.
 */
label: string, };

export type Progress = { activity: string, 
/**
 * Steps done and steps in all, where they can be counted.
 */
steps: [number, number] | null, 
/**
 * Nothing advances until another process lets go of something.
 */
waiting: boolean, };

export type Removal = { runs: number, 
/**
 * Those that rested on the runs.
 */
findings: number, };

export type RunDetails = { commit?: string, commit_time?: Time, branch?: string, time?: Time, label?: string, job?: string, url?: string, tags: { [key in string]: string }, };

export type RunId = string;

export type RunInfo = { run_id: RunId, signal: Signal, format: string, 
/**
 * The file's name within what was imported.
 */
source: string, label: string | null, commit_sha: string | null, commit_time: Time | null, branch: string | null, started_at: Time, job: string | null, url: string | null, tags: { [key in string]: string }, 
/**
 * How many benchmarks, distinct stacks or tests it holds.
 */
items: number, 
/**
 * Files that belong to this run but could not be read. While there are any, it is partial.
 */
missing_files: Array<string>, };

export type Selection = string | Array<RunId>;

export type Severity = "info" | "warning" | "critical";

export type SideSummary = { label: string, runs: number, };

export type Signal = "benchmark" | "profile" | "test";

export type Subject = { signal: Signal, subject: string, };

export type Tick = { value: number, label: string, };

export type Time = string;

export type Triage = { state: TriageState, note: string | null, };

export type TriageState = "open" | "acknowledged" | "expected" | "false_alarm" | "fixed";

export type TriagedFinding = { triage: TriageState, triage_note: string | null, 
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
summary: string, evidence: Array<Evidence>, };

export type View = { name: string, 
/**
 * Each column's name and SQL type.
 */
columns: Array<[string, string]>, };

export type WorkspaceStatus = { name: string, path: string, 
/**
 * Changes whenever what SQL can see may have changed.
 */
data_stamp: string, 
/**
 * Changes whenever a file that people write may have changed.
 */
files_stamp: string, };

export type Operations = {
  status: { takes: Record<string, never>, gives: WorkspaceStatus },
  demo: { takes: Record<string, never>, gives: Demo },
  import: { takes: { request: ImportRequest }, gives: ImportReport },
  runs: { takes: Record<string, never>, gives: Array<RunInfo> },
  remove_runs: { takes: { selections: Array<Selection> }, gives: Removal },
  compare: { takes: { request: CompareRequest }, gives: Comparison },
  findings: { takes: Record<string, never>, gives: Array<ListedFinding> },
  finding: { takes: { id: string }, gives: ChartedFinding },
  finding_markdown: { takes: { id: string }, gives: string },
  triage: { takes: { id: string, triage: Triage }, gives: TriagedFinding },
  views: { takes: Record<string, never>, gives: Array<View> },
  sql: { takes: { sql: string }, gives: Answer },
  run_cell: { takes: { sql: string }, gives: Answer },
  page: { takes: { result: string, rows: { start: number, end: number, } }, gives: Array<Array<string | null>> },
  history: { takes: Record<string, never>, gives: Array<PastQuery> },
  investigations: { takes: Record<string, never>, gives: Array<InvestigationEntry> },
  investigation: { takes: { name: string }, gives: OpenInvestigation },
  new_investigation: { takes: { title: string | null, findings: Array<string> }, gives: OpenInvestigation },
  add_investigation: { takes: { investigation: Investigation }, gives: OpenInvestigation },
  save_investigation: { takes: { name: string, investigation: Investigation, expected: string | null }, gives: string },
};
