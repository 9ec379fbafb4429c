import type { RunInfo } from "../api/types";
import { count, hasWords, minute, tagged } from "../controls/words";
import { described } from "../findings/commits";

const NOUNS = { benchmark: "benchmark", profile: "stack", test: "test", artifact: "line" };

/** Where it stands in Trends: at its commit's time, or else at its own. */
export function timeOf(run: RunInfo): string {
  return minute(run.commit_time ?? run.started_at);
}

export function contentsOf({ items, signal, missing_files }: RunInfo): string {
  return count(items, NOUNS[signal]) + (missing_files.length > 0 ? ", partial" : "");
}

export function runsWith(runs: RunInfo[], search: string): RunInfo[] {
  if (search.trim() === "") return runs;
  return runs.filter((run) => {
    const { run_id, source, label, commit_sha, commit, branch, job, format, signal, tags } = run;
    const words = [run_id, source, label, commit_sha, commit?.subject, branch, job, format, signal];
    return hasWords([...words, tagged(tags), timeOf(run)].join(" "), search);
  });
}

/** Enough to know which runs are meant before they are removed. */
export function runsInWords(runs: RunInfo[]): string {
  const sources = new Set(runs.map(({ source }) => source));
  const commits = new Map(runs.flatMap(({ commit }) => (commit ? [[commit.id, commit] as const] : [])));
  const [commit] = commits.values();
  const times = runs.map(timeOf).sort();
  const parts = [
    `${count(runs.length, "run")} from ${sources.size === 1 ? runs[0]?.source : count(sources.size, "file")}`,
    commit && (commits.size === 1 ? `of ${described(commit)}` : `of ${count(commits.size, "commit")}`),
    `${[...new Set([times[0], times.at(-1)])].join(" to ")} UTC`,
  ];
  return parts.filter(Boolean).join(", ");
}
