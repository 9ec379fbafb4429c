import { asFailure, call, pick } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { Shared } from "../api/shared";
import type { Failure, OpenInvestigation } from "../api/types";
import { type Exporting, save, savedWords } from "../controls/ExportButton";
import { forgetItem, go } from "../shell/route";
import type { Draft } from "./draft";
import { forgetDraft, saved } from "./drafts";
import { rerunCells } from "./running";

/** How the last change to a file went. */
export const outcome = new Shared<{ removed?: string; notes?: string[]; failure?: Failure }>({});

/** Shows the investigation that `change` gives, or why it failed. */
export async function showAfter(
  change: () => Promise<{ name: string; notes?: string[] } | undefined>,
): Promise<void> {
  outcome.set({});
  try {
    const made = await change();
    if (made) outcome.set({ notes: made.notes });
    await workspaceChanged();
    go({ place: "investigations", item: made?.name });
  } catch (thrown) {
    outcome.set({ failure: asFailure(thrown) });
    go({ place: "investigations" });
  }
}

let isCreating = false;

/** As `showAfter`, but a second press while the first is under way makes no second file. */
export async function create(make: () => Promise<{ name: string }>): Promise<void> {
  if (isCreating) return;
  isCreating = true;
  await showAfter(make);
  isCreating = false;
}

/** A bundle that is refused keeps no other from opening, and each says how it went. */
export async function unpackAll(paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const [notes, failures]: [string[], Failure[]] = [[], []];
  for (const path of paths) {
    await showAfter(() => call("unpack", { path }));
    const { notes: own = [], failure } = outcome.get();
    notes.push(...own);
    if (failure) failures.push(failure);
  }
  const message = failures.map((failure) => failure.message).join("\n");
  outcome.set({ notes, failure: failures[0] && { ...failures[0], message } });
  // An open investigation may have lacked one of these pins.
  void rerunCells();
}

export async function pickAndUnpack(): Promise<void> {
  await unpackAll(await pick(false));
}

/** The bundles with which the program was started. Switching the workspace loads the page again, and must not repeat it. */
export function unpackOpened(): void {
  if (sessionStorage.getItem("opened")) return;
  sessionStorage.setItem("opened", "yes");
  void unpackAll((window as { openedWith?: string[] }).openedWith ?? []);
}

export async function rename(name: string, draft: Draft, to: string): Promise<OpenInvestigation> {
  await saved(draft);
  const renamed = await call("rename_investigation", { name, to });
  go({ place: "investigations", item: renamed.name });
  forgetDraft(name);
  return renamed;
}

export async function remove(name: string, draft: Draft): Promise<undefined> {
  await saved(draft);
  await call("remove_investigation", { name });
  outcome.set({ removed: name });
  close(name);
}

/** For a file that has gone. */
export function close(name: string): void {
  forgetItem("investigations");
  forgetDraft(name);
}

/** Of what the screen shows. If the command line has run a cell anew meanwhile, the screen then follows the file. */
export function exporting(name: string, draft: Draft, extension: string): Exporting {
  return {
    what: { kind: "investigation", name, extension, shown: draft.shown },
    before: () => saved(draft),
    after: rerunCells,
  };
}

export function exportAndShow(name: string, draft: Draft, extension: string): Promise<void> {
  return showAfter(async () => {
    const exported = await save(exporting(name, draft, extension));
    return { name, notes: exported ? [`${savedWords(exported)}.`] : [] };
  });
}
