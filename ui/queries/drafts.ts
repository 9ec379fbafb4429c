// Keeps the open queries in the workspace, so that they are there when the window opens again.
import { asFailure, call } from "../api/client";
import { Shared } from "../api/shared";
import type { Failure } from "../api/types";
import { isUnsaved, tabs } from "./opening";

const KEEP_WITHIN_MS = 400;

/** Why what was typed is only in this window. */
export const keepingFailure = new Shared<Failure | null>(null);

/** By id, each draft as the workspace has it. */
const written = new Map<string, string>();
/** Writes take turns, so that an old one cannot undo a newer one. */
let queue = Promise.resolve();

async function write(): Promise<void> {
  const drafts = tabs.get().open.flatMap(({ isGlance, ...draft }) => (isGlance ? [] : [draft]));
  for (const draft of drafts) {
    if (written.get(draft.id) === JSON.stringify(draft)) continue;
    await call("keep_query_draft", { draft });
    written.set(draft.id, JSON.stringify(draft));
  }
  for (const id of written.keys()) {
    if (drafts.some((draft) => draft.id === id)) continue;
    await call("discard_query_draft", { id });
    written.delete(id);
  }
}

/** Gives the failure, where typed SQL would be lost by it. */
export async function keepOpenQueries(): Promise<Failure | null> {
  queue = queue.then(write).then(
    () => keepingFailure.set(null),
    (thrown) => keepingFailure.set(asFailure(thrown)),
  );
  await queue;
  return tabs.get().open.some(isUnsaved) ? keepingFailure.get() : null;
}

/** Opens what was open last time, and from then on keeps each change. Gives what stops that. */
export function restoreOpenQueries(): () => void {
  written.clear();
  queue = call("query_drafts", {}).then(
    (drafts) => {
      const last = drafts.at(-1);
      if (!last) return;
      for (const draft of drafts) written.set(draft.id, JSON.stringify(draft));
      const { open, shown, closed } = tabs.get();
      const used = open.filter(({ isGlance, question }) => !isGlance || question.kind === "saved");
      const restored = drafts.map((draft) => ({ ...draft, isGlance: false }));
      tabs.set({
        open: [...restored, ...used],
        shown: used.some(({ id }) => id === shown) ? shown : last.id,
        closed,
      });
    },
    (thrown) => keepingFailure.set(asFailure(thrown)),
  );
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stop = tabs.subscribe(() => {
    timer ??= setTimeout(() => {
      timer = undefined;
      void keepOpenQueries();
    }, KEEP_WITHIN_MS);
  });
  return () => {
    clearTimeout(timer);
    stop();
  };
}
