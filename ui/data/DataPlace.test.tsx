import { screen } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { run } from "../testing/records";
import { fieldValue, openWindow, press, typeIn, visit } from "../testing/window";
import { importPaths } from "./importing";

const commit = (id, subject) => ({ commit_sha: id, commit: { id, subject } });
const RUNS = [
  run("a", {
    source: "data.js",
    ...commit("9f3c1ab", "Drop the cache"),
    commit_time: "2026-05-17T08:00:00Z",
  }),
  run("b", { source: "data.js", ...commit("77b02de", "Fix a link") }),
  run("c"),
];
const NOTHING = {
  summary: "Done.",
  imported: [],
  already_stored: [],
  tables: [],
  broken: [],
  warnings: [],
  skipped: [],
};
const change = (id, more) => ({
  id,
  title: id,
  at: "2026-05-18T10:00:00Z",
  added: 0,
  removed: 0,
  undoes: null,
  ...more,
});

const open = (operations, item) => openWindow({ place: "data", item }, { runs: () => RUNS, ...operations });
const commitsSent = (rust) => rust.sent("import").map(({ request }) => request.details.commit);

test("an import uses up the details, so the next one does not get them", async () => {
  const rust = open({ import: () => ({ ...NOTHING, imported: [RUNS[0]] }) });
  await typeIn("Commit", "9f3c1ab");
  await importPaths(["one.txt"]);
  await importPaths(["data.js"]);
  expect(commitsSent(rust)).toEqual(["9f3c1ab", undefined]);
  expect(fieldValue("Commit")).toBe("");
});

test("the details wait for another try, and for the table that they were typed for alone", async () => {
  const rust = open({ import: () => NOTHING });
  await typeIn("Commit", "9f3c1ab");
  await importPaths(["broken.txt"]);
  rust.answers.import = () => ({ ...NOTHING, tables: ["mine.csv"] });
  await importPaths(["mine.csv"]);
  await screen.findByText("with commit 9f3c1ab");
  await importPaths(["mine.csv"], { columns: {} });
  await importPaths(["other.txt"]);
  expect(commitsSent(rust)).toEqual(["9f3c1ab", "9f3c1ab", "9f3c1ab", undefined]);
});

test("a removal names its run's commit and time", async () => {
  open();
  await userEvent.click((await screen.findAllByLabelText("Select data.js"))[0]);
  await press("Remove…");
  expect(screen.getByRole("alert").textContent).toContain(
    "Remove 1 run from data.js, of 9f3c1ab (Drop the cache), 2026-05-17 08:00 UTC?",
  );
});

test("the selected runs that the filter shows are removed together, and that is undone", async () => {
  const rust = open({
    remove_runs: () => ({ runs: 2, findings: 1 }),
    changes: () => [change("later import", { added: 2 }), change("removal", { removed: 2 })],
    undo: () => ({}),
  });
  await press("Select all");
  await typeIn("Filter runs", "data.js");
  await press("Remove…");
  expect(screen.getByRole("alert").textContent).toContain(
    "2 runs from data.js, of 2 commits, 2026-05-17 08:00 to 2026-05-18 09:30 UTC",
  );
  await press("Remove");
  await screen.findByText("Removed 2 runs, and with them 1 finding.");
  expect(rust.sent("remove_runs")).toEqual([{ selections: [["a", "b"]] }]);
  await press("Undo the removal");
  expect(rust.sent("undo")).toEqual([{ id: "removal" }]);
});

test("the export has the runs of the filter, which is as it was left", async () => {
  const rust = open({
    runs_as_result: () => "listed",
    export: () => ({ files: ["runs.csv"], failures: [] }),
  });
  await typeIn("Filter runs", "link");
  await visit("Findings");
  await visit("Data");
  await press("Export CSV");
  await screen.findByText("Saved runs.csv");
  expect(rust.sent("runs_as_result")).toEqual([{ ids: ["b"] }]);
  expect(rust.sent("export")[0].what.result).toBe("listed");
});

test("an import's page has only its own runs", async () => {
  open({
    changes: () => [change("import c.txt", { added: 1 })],
    runs_of_change: () => ["c", "removed since"],
  });
  await press(/^Import c.txt/);
  await screen.findByRole("button", { name: "Undo import c.txt" });
  const boxes = await screen.findAllByRole("checkbox");
  expect(boxes.map((box) => box.getAttribute("aria-label"))).toEqual(["Select c.txt"]);
});

test("a run's page has both its times, and says which one Trends uses", async () => {
  open({}, "a");
  const factAfter = async (name) => (await screen.findByText(name)).nextElementSibling.textContent;
  expect(await factAfter("Committed")).toMatch(/^2026-05-17 08:00 UTC. This is its time in Trends/);
  expect(await factAfter("Ran")).toBe("2026-05-18 09:30 UTC");
});

test("tables with rows come before the empty ones", async () => {
  const views = ["ci_jobs", "runs"].map((name) => ({ name, columns: [] }));
  open({ views: () => views, row_counts: () => ({ ci_jobs: 0, runs: 1200 }) }, "tables");
  await screen.findByText("1,200 rows");
  const names = screen
    .getAllByRole("button", { name: /^Query / })
    .map((own) => own.getAttribute("aria-label"));
  expect(names).toEqual(["Query runs", "Query ci_jobs"]);
});

test("a dropped table that is no history can be kept for SQL, and all tables leave as Parquet", async () => {
  const teams = { name: "tables.teams", file: "tables/teams.csv", notes: [], problem: null };
  const rust = open({
    import: () => ({ ...NOTHING, tables: ["/in/teams.csv"] }),
    add_table: () => teams,
    tables: () => [teams],
    export_parquet: () => [{ name: "runs", file: "/out/runs.parquet" }],
  });
  await importPaths(["/in/teams.csv"]);
  await press("Keep as a table");
  await screen.findByText("tables.teams");
  expect(rust.sent("add_table")).toEqual([{ path: "/in/teams.csv", name: "teams" }]);
  await press("Export as Parquet…");
  await screen.findByText("Wrote 1 file to /out/");
});
