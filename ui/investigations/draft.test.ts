import { expect, test } from "vitest";
import { Draft, keyed } from "./draft";

function opened() {
  const file = { revision: "0", investigation: { title: "first", cells: [] } };
  const put = (investigation) =>
    Object.assign(file, { investigation, revision: `${file.revision}+` }).revision;
  const disk = {
    read: async () => ({ ...file }),
    write: async (investigation, expected) => {
      await new Promise((resolve) => setTimeout(resolve, 5));
      if (expected !== null && expected !== file.revision) throw { kind: "conflict" };
      return put(investigation);
    },
    discard: async () => {},
  };
  return { file, draft: new Draft({ ...file }, disk), editElsewhere: (title) => put({ title, cells: [] }) };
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
