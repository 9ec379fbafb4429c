import { asFailure, call } from "../api/client";
import { workspaceChanged } from "../api/hooks";
import { Shared } from "../api/shared";
import type { Failure, OpenInvestigation } from "../api/types";
import { forgetItem, go } from "../shell/route";
import type { Draft } from "./draft";
import { forgetDraft, saved } from "./drafts";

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

export async function unpackAll(paths: string[]): Promise<void> {
  for (const path of paths)
    if (!outcome.get().failure || path === paths[0]) await showAfter(() => call("unpack", { path }));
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
  forgetItem("investigations");
  forgetDraft(name);
}
