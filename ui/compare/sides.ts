// What is being compared. Other places can pick runs for it.

import { kept } from "../api/kept";
import type { CompareRequest, RunId, RunInfo, Selection } from "../api/types";
import { tagsOf } from "../controls/words";
import { go } from "../shell/route";

export const SIDES = ["base", "new"] as const;
export type SideName = (typeof SIDES)[number];

/** Each side is a typed name or path, or runs from the table. */
export type Form = Record<SideName, Selection> & { branch: string; tags: string; by_share: boolean };

export const form = kept<Form>("compare/form", { base: "", new: "", branch: "", tags: "", by_share: false });

export const showsRuns = kept("compare/shows runs", true);

export function pickedRuns(selection: Selection): RunId[] {
  return typeof selection === "string" ? [] : selection;
}

export function compareAs(side: SideName, runs: RunId[]): void {
  form.set({ ...form.get(), [side]: runs });
  showsRuns.set(true);
  go({ place: "compare", item: "sides" });
}

/** Without the picked runs that are no longer stored. They come back if their removal is undone. */
export function withStoredRuns(typed: Form, runs: RunInfo[]): Form {
  const stored = new Set(runs.map(({ run_id }) => run_id));
  const live = (side: Selection): Selection =>
    typeof side === "string" ? side : side.filter((id) => stored.has(id));
  return { ...typed, base: live(typed.base), new: live(typed.new) };
}

export function requestOf(typed: Form, is_history: boolean): CompareRequest {
  const trimmed = (side: Selection): Selection => (typeof side === "string" ? side.trim() : side);
  return {
    base: trimmed(is_history ? typed.branch : typed.base),
    new: trimmed(typed.new),
    is_history,
    tags: is_history ? tagsOf(typed.tags) : {},
    by_share: typed.by_share,
    save: false,
    with_noise: false,
  };
}
