import { act, screen, waitFor } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { expect, test } from "vitest";
import { useShared } from "../api/shared";
import { ExportButton, ShownPin } from "../controls/ExportButton";
import { Palette } from "../shell/Palette";
import { go, route } from "../shell/route";
import { Result } from "../sql/Result";
import { backend, failure, show } from "../testing/backend";
import { FrozenFlame } from "./FrozenFlame";
import { outcome, unpackAll } from "./files";
import { InvestigationsPlace } from "./InvestigationsPlace";

const Place = () => <InvestigationsPlace item={useShared(route).item} />;
const press = async (name) => userEvent.click(await screen.findByRole("button", { name }));
const answer = (rows) => ({
  result: `r${rows}`,
  columns: [{ name: "n", kind: "number" }],
  rows,
  ran_at: "2026-05-18T09:30:00Z",
  notes: [],
});

/** One file, which the test may change or remove. Drafts outlive a test, so each takes another name. */
function opening(name, cells, operations = {}, parameters = []) {
  const file = { name, revision: "0", investigation: { title: name, parameters, cells }, unsaved: null };
  const rust = backend({
    investigations: () => (file.isGone ? [] : [{ name, title: name }]),
    removed_investigations: () => [],
    investigation: () => {
      if (file.trouble) throw failure(file.trouble);
      return { ...file };
    },
    save_investigation: ({ investigation }) => {
      if (file.isGone) throw failure("it was removed on disk", "conflict");
      return Object.assign(file, { investigation }).revision;
    },
    discard_unsaved: () => null,
    cancel: () => null,
    plan_cells: ({ investigation }) =>
      investigation.cells.map((cell) => ({ key: cell.kind, reads: [], needs: [], resolved: cell })),
    ...operations,
  });
  go({ place: "investigations", item: name });
  return { file, rust, shown: () => show(<Place />) };
}

test("what is typed after Shift+Enter goes into new prose, and acts on no cell", async () => {
  const chart = { kind: "chart", spec: { of: "a" }, options: ["hide=all"] };
  const prose = (text) => ({ kind: "prose", text });
  const { file, shown } = opening("typing", [prose("First"), chart, prose("Last")]);
  shown();
  await userEvent.dblClick(await screen.findByText("First"));
  await userEvent.keyboard("{Shift>}{Enter}{/Shift}");
  await waitFor(() => expect(document.activeElement).toBe(screen.getByLabelText("Cell 2")));
  await userEvent.keyboard("Next");
  await userEvent.dblClick(screen.getByText("Last"));
  await userEvent.keyboard("{Shift>}{Enter}{/Shift}");
  await waitFor(() => expect(document.activeElement.value).toBe(""));
  await userEvent.keyboard("Next");
  await waitFor(() =>
    expect(file.investigation.cells).toEqual([prose("First"), chart, prose("Last"), prose("Next")]),
  );
});

test("a file that could not be read opens once it is mended, and taking one that is gone closes it", async () => {
  const { file, rust, shown } = opening("mended", [{ kind: "prose", text: "Words." }]);
  file.trouble = "this is not UTF-8";
  shown();
  await screen.findByText("this is not UTF-8");
  file.trouble = null;
  await act(() => rust.touch("files_stamp"));
  await screen.findByText("Words.");
  expect(screen.queryByText("this is not UTF-8")).toBeNull();

  Object.assign(file, { isGone: true, trouble: "there is no investigation" });
  await userEvent.type(screen.getByLabelText("Title"), "!");
  await screen.findByText(/removed on disk/);
  await act(() => rust.touch("files_stamp"));
  await press("Take the file");
  await screen.findByText("No investigations yet");
});

test("a cell waits for a parameter that has no value, and the page asks for it", async () => {
  const chart = { kind: "chart", spec: { of: "a" }, options: [] };
  const plan_cells = () => [{ key: "0", reads: [], needs: ["test"] }];
  const test = { name: "test", kind: "string", choices: [], default: null, label: "" };
  const { rust, shown } = opening("template", [chart], { plan_cells }, [test]);
  shown();
  await screen.findByText("It waits for @test.");
  expect([document.activeElement, rust.sent("run_cell")]).toEqual([screen.getByLabelText("test"), []]);
});

test("a double click makes one file, and any deleted one comes back", async () => {
  const removed = ["old/2", "old/1"].map((id) => ({ id, title: id, removed: "2026-05-18T09:30:00Z" }));
  const made = () => ({ name: "clicks" });
  const { rust, shown } = opening("clicks", [], {
    new_investigation: made,
    restore_investigation: made,
    removed_investigations: () => removed,
  });
  shown();
  await userEvent.dblClick(await screen.findByRole("button", { name: "New investigation" }));
  await press("Restore old/1");
  await waitFor(() => expect(rust.sent("restore_investigation")).toEqual([{ name: "old/1" }]));
  expect(rust.sent("new_investigation")).toHaveLength(1);
});

test("a good bundle opens between two bad ones, which are both named", async () => {
  backend({
    unpack: ({ path }) => {
      if (path !== "good") throw failure(`${path} is damaged`);
      return { name: "unpacked", notes: ["A note."] };
    },
  });
  await unpackAll(["bad", "good", "worse"]);
  expect(route.get().item).toBe("unpacked");
  expect(outcome.get()).toMatchObject({
    notes: ["A note."],
    failure: { message: "bad is damaged\nworse is damaged" },
  });
  outcome.set({});
});

test("the palette exports the open investigation, opens a bundle and switches the workspace", async () => {
  const { rust, shown } = opening("palette", [], {
    export: () => ({ files: ["/a/page.html"], failures: [] }),
    pick: () => [],
    workspaces: () => ["/work/other"],
    switch_workspace: () => false,
  });
  HTMLDialogElement.prototype.showModal ??= () => {};
  shown();
  await screen.findByLabelText("Title");
  show(<Palette onClose={() => {}} />);
  for (const words of ["Export as HTML…", "Open a bundle…", "Switch workspace to other"])
    await userEvent.click(await screen.findByText(words));
  await screen.findByText("Saved page.html.");
  expect(rust.sent("export")[0].what).toMatchObject({ extension: "html", shown: { title: "palette" } });
  expect([rust.sent("pick").length, rust.sent("switch_workspace")]).toEqual([1, [{ known: "/work/other" }]]);
});

test("a filter keeps its box while it is in force, and a rounded number has the exact one as its tip", async () => {
  const rust = backend({
    page: () => [["98.05333333333334"]],
    readable_rows: () => [["98.05"]],
    arrange: () => answer(0),
    export: () => null,
  });
  const result = (rows) => <Result answer={answer(rows)} name="a" visibleRows={5} isStale={false} />;
  const { rerender } = show(result(2));
  expect((await screen.findByText("98.05")).title).toBe("98.05333333333334");
  await userEvent.type(screen.getByLabelText("Filter the rows"), "n > 99");
  rerender(result(1));
  await screen.findByText(/0 of 1 row/);
  await userEvent.clear(screen.getByLabelText("Filter the rows"));
  await screen.findByText(/^1 row/);
  await press("Save the CSV for Excel");
  expect(rust.sent("export")[0].what).toMatchObject({ result: "r1", for_excel: true });
});

test("a pinned trend is saved from its pin, and a pinned flame graph zooms", async () => {
  const rust = backend({ export: () => null });
  const frames = [
    ["all", 0, 0, 1],
    ["a", 1, 0, 0.5],
    ["b", 1, 0.5, 0.5],
    ["c", 2, 0.5, 0.25],
  ].map(([name, depth, left, width]) => ({ name, depth, left, width, detail: "", delta: null }));
  show(
    <ShownPin value="1f">
      <ExportButton what={{ kind: "trend" }}>Export SVG</ExportButton>
      <FrozenFlame frames={frames} />
    </ShownPin>,
  );
  await press("Export SVG");
  expect(rust.sent("export")[0].what.pin).toBe("1f");
  await press("b");
  expect([screen.queryByText("a"), screen.getByText("c").style.width]).toEqual([null, "50%"]);
  await press("all");
  expect(screen.getByText("c").style.width).toBe("25%");
});

test("a reader that was still running when its input ran again shows the new total", async () => {
  let [evaluation, finishFirst] = [1, null];
  const cells = [
    { kind: "prose", text: "It is {{ top.n }}." },
    { kind: "sql", name: "top", sql: "SELECT random()", options: ["hide=code"] },
  ];
  const { shown } = opening("race", cells, {
    sources: () => [],
    page: () => [["1"]],
    run_cell: ({ is_fresh }) => {
      if (is_fresh) evaluation += 1;
      return { shown: { kind: "table", answer: answer(1) }, notes: [] };
    },
    fill_prose: () => {
      const filled = { text: `It is ${evaluation}.`, failures: [] };
      if (finishFirst) return filled;
      return new Promise((resolve) => {
        finishFirst = () => resolve(filled);
      });
    },
  });
  shown();
  await screen.findByText(/^1 row/);
  await press("Run");
  await screen.findByText("It is 2.");
  await act(async () => finishFirst());
  expect(screen.queryByText("It is 1.")).toBeNull();
});
