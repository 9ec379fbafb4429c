import { expect, test } from "vitest";
import { beginDraft, drafts, request, setDraft } from "./decisions";

test("a note stays with the event that it was typed for, and an empty one erases nothing", () => {
  beginDraft("one", [{ id: "one", triage: "open" }]);
  setDraft("one", { ...drafts.get().one, note: "the cache" });
  beginDraft("two", [{ id: "two", triage: "fixed", triage_note: "earlier" }]);
  expect(["one", "two"].map((key) => request(drafts.get()[key]))).toEqual([
    { ids: ["one"], triage: { state: "acknowledged", note: "the cache", link: null } },
    { ids: ["two"], triage: { state: "fixed", note: null, link: null } },
  ]);
});
