import { EditorView } from "@codemirror/view";
import { act, fireEvent, screen, waitFor } from "@testing-library/react";
import user from "@testing-library/user-event";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cancelAll, jobs } from "../api/client";
import { agreesToLeave, Leaving } from "../shell/Leaving";
import { route } from "../shell/route";
import { backend, failure, show } from "../testing/backend";
import { accessibilityFaults, button, later, price, source, text } from "../testing/places";
import { restoreOpenQueries } from "./drafts";
import { firstTabs, openQuery, openTable, tabs } from "./opening";
import { QueriesPlace } from "./QueriesPlace";

vi.setConfig({ testTimeout: 30_000 });

const SINCE = { name: "since", kind: "date", is_list: false, choices: [], default: "-7d", label: "" };
const FILE = "-- title: Mine\nSELECT 1\n";

function entry(name, built_in = true) {
  const header = { description: "", engine: "bigquery", parameters: [SINCE], with: [], next: [] };
  return { name, built_in, title: `Title of ${name}`, ...header, sql: `SELECT '${name}'`, problem: null };
}

function answer(origin, rest = {}) {
  const columns = [{ name: "n", kind: "number" }];
  const ran = { ran_at: "2026-05-18T09:30:00Z", usd: 0, table: null, notes: [], next: [] };
  return { result: origin, columns, rows: 1, origin, ...ran, ...rest };
}

function preview(usd, rest = {}) {
  const none = { remarks: [], cached: null, narrower: null, mirror: null, obstacle: null };
  return { ...price(usd), sql: "SELECT", parameters: [], engine: "bigquery", on: "ci", ...none, ...rest };
}

function uses(name, rest = {}) {
  return {
    name,
    is_own: false,
    is_built_in: false,
    queries: [],
    investigations: [],
    requests: [],
    summary: "",
    ...rest,
  };
}

function start(operations = {}) {
  const nothing = () => null;
  const rust = backend({
    queries: () => [entry("ci/one"), entry("ci/two"), entry("mine", false)],
    describe: ({ ask: { question } }) =>
      question.kind === "saved"
        ? entry(question.name)
        : { ...entry("typed"), engine: "local", parameters: [] },
    preview: ({ ask }) => preview(2, { parameters: ask.parameters }),
    ask: () => answer("ci · billed 320 GB, $2.00"),
    page: () => [["7"]],
    sources: () => [source("ci", "bigquery")],
    sync_status: () => ({ items: [] }),
    views: () => [],
    history: () => [],
    day_of: ({ text }) => (text === "-7d" ? "2026-05-11" : text),
    query_file: ({ name }) => ({ name, text: FILE }),
    query_uses: ({ name }) => uses(name),
    earlier_answer: nothing,
    cancel: nothing,
    ...operations,
  });
  return { ...rust, ...show(<QueriesPlace />) };
}

const editor = () => EditorView.findFromDOM(screen.getByRole("textbox", { name: "SQL" }));
const typed = () => editor().state.doc.toString();
const type = (insert) => act(() => editor().dispatch({ changes: { from: 0, to: typed().length, insert } }));
const press = async (name) => user.click(await button(name));
const titles = () => screen.getAllByRole("listitem").map((tab) => tab.textContent.trim());

function visitAnotherPlace({ rerender }) {
  rerender(<p />);
  return () => rerender(<QueriesPlace />);
}

beforeEach(() => tabs.set(firstTabs()));
afterEach(() => void vi.useRealTimers());

test("a price that rose is shown after the refusal, and only a new click agrees to it", async () => {
  const rust = start();
  await press(/Title of ci\/one/);
  const run = await button("Run for $2.00");
  rust.answers.preview = () => preview(3);
  rust.answers.ask = ({ ask }) =>
    ask.max_cost < 3 ? Promise.reject(failure("Dearer", "approval")) : answer("paid");
  await user.click(run);
  await text("Dearer");
  await press("Run for $3.00");
  await text(/1 row · paid/);
  expect(rust.sent("ask").map(({ ask }) => ask.max_cost)).toEqual([2, 3]);
});

test("midnight prices the new days, and marks yesterday's answer", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-05-18T23:59:00Z") });
  const rust = start({
    preview: () => preview(new Date().getUTCDate(), { parameters: [["since", Date()]] }),
  });
  await press(/Title of ci\/one/);
  await press("Run for $18.00");
  await text(/billed 320 GB/);
  vi.setSystemTime(new Date("2026-05-19T00:00:01Z"));
  await button("Run for $19.00");
  await text("Edited since it ran");
  expect(rust.sent("ask")).toHaveLength(1);
});

test.each([
  ["was cancelled", () => Promise.reject(failure("cancelled", "cancelled"))],
  ["failed", () => preview(0, { obstacle: failure("cannot reach ci", "unreachable") })],
])("a price that %s can be tried again", async (_, first) => {
  const rust = start({ preview: first });
  await press(/Title of ci\/one/);
  const again = await button("Price it again");
  rust.answers.preview = () => preview(2);
  await user.click(again);
  await button("Run for $2.00");
});

test("a double click asks once, however soon the job ends, and its bill stays on show", async () => {
  const rust = start();
  await press(/Title of ci\/one/);
  const run = await button("Run for $2.00");
  act(() => [run.click(), run.click()].length);
  await text(/billed 320 GB/);
  fireEvent.click(await button("Run for $2.00"), { detail: 2 });
  expect(rust.sent("ask")).toHaveLength(1);

  rust.answers.ask = () => answer("billed again", { table: "t" });
  await press("Run for $2.00");
  rust.answers.preview = () => preview(0, { ...price(0, "Cached, free"), cached: { file: "billed again" } });
  await act(() => rust.touch("ledger_stamp"));
  await text(/Answered/);
  expect([(await button("Run")).disabled, screen.queryByText("Cached, free")]).toEqual([true, null]);
});

test("typed SQL outlives a table, the history, the library and closing its tab", async () => {
  const past = { name: null, sql: "SELECT 'old'", on: null, parameters: [], days: [], rows: 1, usd: 0 };
  start({ history: () => [{ ...past, ran_at: "2026-05-18T09:30:00Z" }] });
  type("SELECT 1 FROM mine");
  act(() => openTable("cached"));
  expect(typed()).toBe("SELECT * FROM cached");
  await press(/Title of ci\/one/);
  await user.selectOptions(screen.getByLabelText("List"), "history");
  await press(/SELECT 'old'/);
  expect(titles()).toEqual(["SQL on mine", "SQL"]);
  await press("Close SQL on mine");
  await press("Reopen SQL on mine");
  expect(typed()).toBe("SELECT 1 FROM mine");
});

test("a result, and a failure that came meanwhile, are there after a visit to another place", async () => {
  const [rust, job] = [start(), later()];
  await press(/Title of ci\/one/);
  await press("Run for $2.00");
  await text(/billed 320 GB/);
  rust.answers.ask = () => job.promise;
  await press(/Title of ci\/two/);
  await press("Run for $2.00");
  const comeBack = visitAnotherPlace(rust);
  job.reject(failure("the job broke", "other"));
  comeBack();
  await text("the job broke");
  expect(titles()).toEqual(["ci/one", "ci/two failed"]);
  await press("ci/one");
  await text(/billed 320 GB/);
});

test("a fetch for the mirror changes only its own query, and its result says what was paid", async () => {
  const job = later();
  const mirror = { sentence: "", missing_days: 2, price: price(0.56) };
  const rust = start({
    preview: ({ ask }) => preview(2, { mirror, on: ask.on ?? "ci" }),
    fetch: () => job.promise,
    ask: () => answer("local mirror · free"),
  });
  await press(/Title of ci\/one/);
  await press("Fetch 2 days · $0.56");
  await press(/Title of ci\/two/);
  job.resolve({ usd: 0.56, summary: "Fetched 2 rows." });
  await waitFor(() => expect(tabs.get().open.map(({ on }) => on)).toEqual(["local", null]));
  expect(rust.sent("ask").map(({ ask }) => ask.question.name)).toEqual(["ci/one"]);
  await press(/^ci\/one/);
  await text(/local mirror, after a fetch billed \$0\.56/);
  expect(screen.queryByText("Edited since it ran")).toBeNull();
});

test("a remedy is a control here, or the way to its place", async () => {
  const rust = start({
    preview: () => preview(0, { obstacle: { ...failure("it lacks"), remedy: "fill_mirror" } }),
  });
  act(() => openQuery({ kind: "saved", name: "ci/one" }, [], "local"));
  const control = await button("Price it on ci");
  rust.answers.preview = () =>
    preview(2, { obstacle: { ...failure("over", "budget"), remedy: "raise_budget" } });
  await user.click(control);
  await press("Open Sources");
  expect([rust.sent("preview").at(-1).ask.on, route.get().place]).toEqual(["ci", "sources"]);
});

test("a built-in's name is taken only after the warning, and a file's extension is no part of a name", async () => {
  const summary = "It is used by 10 other saved queries.";
  const rust = start({
    query_uses: ({ name }) => uses(name.replace(".sql", ""), { is_built_in: name === "ci/one.sql", summary }),
    save_query: () => "",
    remove_query: () => null,
  });
  type("SELECT 2");
  await press("Save as query");
  await user.keyboard("ci/one.sql{Enter}");
  await text(/would take its place\. It is used by 10 other/);
  expect(rust.sent("save_query")).toEqual([]);
  await press("Replace it");
  await text("queries / ci/one.sql");
  await press("Undo");
  await text("queries / not saved");
  expect([typed(), rust.sent("remove_query")]).toEqual(["SELECT 2", [{ name: "ci/one" }]]);
});

test("an edit overwrites a file that changed on disk only when told to", async () => {
  const rust = start({
    edit_query: ({ expected }) =>
      expected === null ? "" : Promise.reject(failure("changed on disk", "conflict")),
  });
  await press(/Title of mine/);
  await press("Edit");
  await text(/You are editing mine\.sql/);
  type("SELECT 2");
  await press("Discard my edits");
  await press("Undo");
  await text(/You are editing mine\.sql/);
  await user.keyboard("{Control>}s{/Control}");
  await press("Overwrite the file");
  await text("Saved mine.sql.");
  expect(rust.sent("edit_query")).toEqual(
    [FILE, null].map((expected) => ({ name: "mine", text: "SELECT 2", expected })),
  );
});

test("deleting says what would fail", async () => {
  start({ query_uses: () => uses("mine", { queries: ["top"], investigations: ["notes"] }) });
  await press(/Title of mine/);
  await press("File");
  await press("Delete…");
  await text(/These would fail: top, notes\./);
});

test("a relative day shows its date, and the keyboard picks another", async () => {
  const rust = start();
  await press(/Title of ci\/one/);
  await press("Pick a day for since, now 11 May 2026");
  expect(await accessibilityFaults()).toEqual([]);
  await user.keyboard("{ArrowUp}{ArrowUp}{ArrowRight}{Enter}");
  expect(screen.getByLabelText("since").value).toBe("2026-04-28");
  await waitFor(() => expect(rust.sent("preview").at(-1).ask.parameters).toEqual([["since", "2026-04-28"]]));
});

test("a long form folds its empty filters, and never hides one that is in use", async () => {
  const filters = [..."abcdef"].map((name) => ({ ...SINCE, name, kind: "string", default: "" }));
  start({ describe: () => ({ ...entry("ci/one"), parameters: [SINCE, ...filters] }) });
  act(() => openQuery({ kind: "saved", name: "ci/one" }, [["c", "aws"]]));
  expect((await text("c=aws")).closest("details").open).toBe(false);
  expect(screen.getByLabelText("since").closest("details")).toBeNull();
});

test("an investigation gets the question that gave the result, with its chart", async () => {
  const rust = start({
    chart_result: ({ spec }) => ({
      spec: { ...spec, mark: "bar", x: "n", y: "n" },
      svg: "<svg/>",
      notes: [],
    }),
    investigations: () => [{ name: "notes", title: "Notes" }],
    add_to_investigation: () => ({ name: "notes", investigation: { title: "Notes" } }),
  });
  await press(/Title of ci\/one/);
  await press("Run for $2.00");
  await press("Chart");
  await user.selectOptions(await screen.findByLabelText("Kind of chart"), "line");
  await user.type(screen.getByLabelText("since"), "x");
  expect(await accessibilityFaults()).toEqual([]);
  await press("Add to an investigation");
  await press("Notes");
  await text(/Added to/);
  expect(rust.sent("add_to_investigation")).toMatchObject([
    { name: "notes", ask: { parameters: [] }, chart: { mark: "line" } },
  ]);
});

test("leaving keeps SQL that was not run, and the next window has it", async () => {
  const files = new Map();
  start({
    query_drafts: () => [...files.values()],
    keep_query_draft: ({ draft }) => void files.set(draft.id, draft),
    discard_query_draft: ({ id }) => void files.delete(id),
  });
  restoreOpenQueries()();
  type("SELECT 'never run'");
  expect(await agreesToLeave()).toBe(true);

  act(() => tabs.set(firstTabs()));
  const stop = restoreOpenQueries();
  await waitFor(() => expect(typed()).toBe("SELECT 'never run'"));
  await press("Close SQL");
  await waitFor(() => expect(files.size).toBe(0));
  stop();
});

test("leaving asks first where SQL cannot be kept or a job runs, and then cancels the job", async () => {
  const job = later();
  const rust = start({
    keep_query_draft: () => Promise.reject(failure("the disk is full")),
    ask: () => job.promise,
    cancel: () => job.reject(failure("cancelled", "cancelled")),
  });
  show(<Leaving />);
  type("SELECT 1");
  const staying = agreesToLeave();
  await text("Your SQL could not be kept");
  await press("Stay");
  expect(await staying).toBe(false);

  rust.answers.keep_query_draft = () => null;
  await press("Run for $2.00");
  const progress = { activity: "Waiting for BigQuery" };
  act(() => jobs.set([{ id: 1, progress, isRead: true }]));
  expect(await agreesToLeave()).toBe(true);
  act(() => jobs.set([{ id: 1, progress, isRead: false }]));
  const leaving = agreesToLeave();
  await press("Cancel it and leave");
  expect(await leaving).toBe(true);
  await cancelAll();
  await text("Cancelled.");
});
