import { expect, test } from "vitest";
import { inboxRows } from "./grouping";

function listed(id, group, signal, change = "regression") {
  const at = { commit: group.repeat(20), range: {}, time: "2026-05-18T23:30:00Z" };
  const commit_details = [{ id: "aa".repeat(20), time: null, subject: "Validate every field" }];
  return { finding: { id, group, signal, change, at, commit_details } };
}

test("a group stands where its worst finding would, and only regressions agree", () => {
  const rows = inboxRows([
    listed("1", "aa", "benchmark"),
    listed("2", "bb", "test"),
    listed("3", "aa", "profile"),
    listed("4", "bb", "benchmark", "improvement"),
  ]);
  expect(rows.map((row) => row.heading ?? row.key)).toEqual([
    "aaaaaaa · 18 May 2026 · two signals agree · Validate every field",
    "1",
    "3",
    "bbbbbbb · 18 May 2026",
    "2",
    "4",
  ]);
});
