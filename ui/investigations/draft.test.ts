import { expect, test } from "vitest";
import { Draft } from "./draft";
import { setReviewNumber } from "./editing";
import { keyed } from "./reconcile";

const prose = (text) => ({ kind: "prose", text });
const sql = (name, sql, ...options) => ({ kind: "sql", name, sql, options });

function opened(cells = [], unsaved = null) {
  const file = { revision: "0", investigation: { title: "first", parameters: [], cells }, unsaved };
  const put = (investigation) =>
    Object.assign(file, { investigation, revision: `${file.revision}+` }).revision;
  const calls = [];
  const disk = {
    read: async () => {
      if (file.trouble) throw file.trouble;
      return { ...file };
    },
    write: async (investigation, expected) => {
      calls.push("write");
      await new Promise((resolve) => setTimeout(resolve, 5));
      if (file.trouble) throw file.trouble;
      if (expected !== null && expected !== file.revision) throw { kind: "conflict" };
      return put(investigation);
    },
    discard: async () => {},
    keepRecovered: async () => calls.push("keep"),
    discardRecovered: async () => null,
  };
  const draft = new Draft({ ...file }, disk);
  return {
    file,
    draft,
    calls,
    editElsewhere: (title, cells = []) => put({ title, parameters: [], cells }),
    keys: () => draft.state.get().cells.map(({ key }) => key),
  };
}

test("an edit made during a save is saved by the next one", async () => {
  const { file, draft } = opened();
  draft.edit(() => ({ title: "second" }));
  const saving = draft.save();
  await Promise.resolve();
  draft.edit(() => ({ title: "third" }));
  await saving;
  expect([file.investigation.title, draft.state.get().isDirty]).toEqual(["second", true]);
  await draft.save();
  expect([file.investigation.title, draft.state.get().isDirty]).toEqual(["third", false]);
});

test("a change on disk is taken when nothing was edited here", async () => {
  const { draft, editElsewhere } = opened();
  editElsewhere("theirs");
  await draft.reload();
  expect(draft.investigation.title).toBe("theirs");
});

test("when both sides changed, neither is lost until the user chooses", async () => {
  const { file, draft, editElsewhere } = opened();
  draft.edit(() => ({ title: "mine" }));
  editElsewhere("theirs");
  await draft.reload();
  await draft.save();
  expect([draft.investigation.title, file.investigation.title]).toEqual(["mine", "theirs"]);
  expect(draft.state.get().failure.kind).toBe("conflict");
  await draft.save({ overwrite: true });
  expect([file.investigation.title, draft.state.get().failure]).toEqual(["mine", null]);
});

test("undo brings back a cell and keeps what was typed since, and redo loses nothing either", () => {
  const { draft } = opened();
  const [first, second] = ["first", "second"].map((text) => keyed({ kind: "prose", text }));
  const texts = () => draft.investigation.cells.map(({ text }) => text);
  draft.splice("add", 0, 0, first, second);
  draft.splice("delete", 0, 1);
  draft.editCell(second.key, (cell) => ({ ...cell, text: "edited" }));
  draft.undo();
  expect(texts()).toEqual(["first", "edited"]);
  draft.undo();
  expect(texts()).toEqual([]);
  draft.redo();
  expect(texts()).toEqual(["first", "edited"]);
});

test("cells keep their keys when the file adds, edits, moves and renames them", async () => {
  const cells = [prose("Intro."), sql("a", "SELECT 1"), sql("b", "SELECT 2"), prose("End.")];
  const { draft, editElsewhere, keys } = opened(cells);
  const [intro, a, b, end] = keys();
  const moved = [
    sql("new", "SELECT 0"),
    prose("Other."),
    sql("b", "SELECT 3"),
    cells[1],
    prose("End. More."),
  ];
  editElsewhere("first", moved);
  await draft.reload();
  expect(draft.investigation.cells).toEqual(moved);
  expect(keys().slice(1)).toEqual([intro, b, a, end]);
  editElsewhere("first", moved.with(2, sql("c", "SELECT 3")));
  await draft.reload();
  expect(keys().slice(1)).toEqual([intro, b, a, end]);
});

test("what a file cannot hold survives a change on disk: touching prose, blank prose, a last space, an edit not run", async () => {
  const { draft, editElsewhere, keys } = opened([sql("a", "SELECT 1")]);
  const typed = ["One.", "```sql\nx\n```", "Three ", ""];
  draft.splice("add", 1, 0, ...typed.map((text) => keyed(prose(text))));
  draft.editCell(keys()[0], (cell) => ({ ...cell, sql: "SELECT 2" }));
  await draft.save();
  const [before, texts] = [keys(), () => draft.investigation.cells.slice(1).map(({ text }) => text)];
  editElsewhere("theirs", [sql("a", "SELECT 2", "pin=1"), prose("One.\n\n```sql run=no\nx\n```\n\nThree")]);
  await draft.reload();
  expect([keys(), texts(), draft.shown.cells[0]]).toEqual([before, typed, sql("a", "SELECT 1", "pin=1")]);
  editElsewhere("theirs", [sql("a", "SELECT 3"), prose("One.\n\n```sql run=no\nx\n```\n\nThree\n\nFour")]);
  await draft.reload();
  expect([keys(), texts()[2], draft.shown.cells[0].sql]).toEqual([before, "Three \n\nFour", "SELECT 3"]);
});

test("undo outlives a change on disk, and undoes none of that change", async () => {
  const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => sql(name, name));
  const { draft, editElsewhere } = opened([a, b, c]);
  draft.splice("delete", 0, 1);
  await draft.save();
  editElsewhere("first", [d, b]);
  await draft.reload();
  draft.undo();
  expect(draft.investigation.cells.map(({ name }) => name)).toEqual(["d", "a", "b"]);
});

test("an unpin is undone without what was typed since", () => {
  const { draft, keys } = opened([sql("a", "SELECT 1", "pin=1f")]);
  draft.setPin(keys()[0], "");
  draft.editCell(keys()[0], (cell) => ({ ...cell, sql: "SELECT 2" }));
  draft.undo();
  expect(draft.investigation.cells).toEqual([sql("a", "SELECT 2", "pin=1f")]);
  draft.redo();
  expect(draft.investigation.cells).toEqual([sql("a", "SELECT 2")]);
});

test("recovered edits are made safe before the first write, and stay on offer through a conflict", async () => {
  const recovered = { title: "lost", parameters: [], cells: [] };
  const { draft, calls, editElsewhere } = opened([], recovered);
  draft.edit(() => ({ title: "mine" }));
  editElsewhere("theirs");
  await draft.save();
  await draft.reload({ discard: true });
  expect([calls, draft.state.get().recovered]).toEqual([["keep", "write"], recovered]);
});

test("a failure goes once the file is mended, with or without edits that wait", async () => {
  const { file, draft } = opened();
  for (const isEdited of [false, true]) {
    file.trouble = { kind: "input", message: "this is not UTF-8" };
    if (isEdited) draft.edit(() => ({ title: "mine" }));
    await (isEdited ? draft.save() : draft.reload());
    expect(draft.state.get().failure).toBe(file.trouble);
    file.trouble = null;
    await draft.reload();
    expect(draft.state.get()).toMatchObject({ failure: null, isDirty: false });
  }
  expect(file.investigation.title).toBe("mine");
});

test("the SQL of a review follows its number", () => {
  const { draft, keys } = opened([
    { kind: "review", pr: "7", options: [] },
    sql("rows", "FROM review_rows WHERE pr = 7 OR pr = 70"),
  ]);
  for (const typed of ["", "8"]) setReviewNumber(draft, keys()[0], typed);
  expect(draft.shown).toMatchObject({
    parameters: [{ name: "pr", default: "8" }],
    cells: [{ pr: "@pr" }, { sql: "FROM review_rows WHERE pr = @pr OR pr = 70" }],
  });
});
