import type { ListedFinding } from "../api/types";
import { day, shortCommit } from "../controls/words";
import { commitOf } from "./commits";

export type InboxRow = { key: string; heading: string } | { key: string; listed: ListedFinding };

/** Findings at the same commits go together, and each group stands where its worst finding would. */
export function inboxRows(findings: ListedFinding[]): InboxRow[] {
  const groups = new Map<string, ListedFinding[]>();
  for (const listed of findings) {
    const group = groups.get(listed.finding.group) ?? [];
    groups.set(listed.finding.group, group);
    group.push(listed);
  }
  return [...groups].flatMap(([key, group]) => [
    { key: `group ${key}`, heading: heading(group) },
    ...group.map((listed) => ({ key: listed.finding.id, listed })),
  ]);
}

function heading(group: ListedFinding[]): string {
  const first = group[0]?.finding;
  if (!first) return "";
  const { commit, time } = first.at;
  if (!commit) return group[0]?.is_of_history ? day(time) : first.compared;
  const named = commitOf(first, first.group_range?.to ?? commit);
  const worse = group.filter(({ finding }) => finding.change === "regression");
  const signals = new Set(worse.map(({ finding }) => finding.signal)).size;
  const agreement = signals > 1 ? [`${signals === 2 ? "two" : "three"} signals agree`] : [];
  return [
    shortCommit(named.id),
    day(named.time ?? time),
    ...agreement,
    ...(named.subject ? [named.subject] : []),
  ].join(" · ");
}
