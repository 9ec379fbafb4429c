import { call } from "../api/client";
import { cache } from "../api/hooks";
import type { OpenInvestigation } from "../api/types";
import { Draft } from "./draft";

/** Drafts outlive their view, so that going to another place loses no edit. */
const drafts = new Map<string, Draft>();

export function draftOf(opened: OpenInvestigation): Draft {
  const { name } = opened;
  const draft =
    drafts.get(name) ??
    new Draft(opened, {
      read: () => call("investigation", { name }),
      write: (investigation, expected) => call("save_investigation", { name, investigation, expected }),
      discard: () => call("discard_unsaved", { name }),
      keepRecovered: () => call("keep_unsaved", { name }),
      discardRecovered: () => call("discard_recovered", { name }),
    });
  drafts.set(name, draft);
  return draft;
}

export function openDraft(name: string): Draft | undefined {
  return drafts.get(name);
}

/** For a file that has gone, or has another name. */
export function forgetDraft(name: string): void {
  drafts.delete(name);
  cache.removeQueries({ queryKey: ["investigation", { name }] });
}

/** Throws where the file cannot be brought up to date. */
export async function saved(draft: Draft): Promise<void> {
  await draft.save();
  const { failure } = draft.state.get();
  if (failure) throw failure;
}

/** Writes the draft to a new file, gives that file's name, and lets the draft follow the disk again. */
export async function keepBoth(draft: Draft): Promise<string> {
  const investigation = { ...draft.investigation, title: `${draft.investigation.title} (my copy)` };
  const { name } = await call("add_investigation", { investigation });
  await draft.reload({ discard: true });
  return name;
}

let hasWarned = false;

/** Before the window closes. Names a draft that could not be kept, once, so that a second try closes. */
export async function keepAllDrafts(): Promise<string | undefined> {
  for (const [name, draft] of drafts) {
    await draft.save();
    const isKept = !draft.state.get().isDirty || (await keepBoth(draft).catch(() => false));
    if (!isKept && !hasWarned) {
      hasWarned = true;
      return name;
    }
  }
  return undefined;
}
