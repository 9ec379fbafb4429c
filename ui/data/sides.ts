import { Shared } from "../api/shared";
import type { RunId, Selection } from "../api/types";

export const SIDES = ["base", "new"] as const;
type SideName = (typeof SIDES)[number];

/** What is picked for comparison: a typed name, or runs from the table. */
export const sides = new Shared<Record<SideName, Selection>>({ base: "", new: "" });

export function pickedRuns(selection: Selection): RunId[] {
  return typeof selection === "string" ? [] : selection;
}

export function toggleRun(side: SideName, run: RunId): void {
  const picked = pickedRuns(sides.get()[side]);
  const next = picked.includes(run) ? picked.filter((other) => other !== run) : [...picked, run];
  sides.set({ ...sides.get(), [side]: next.length > 0 ? next : "" });
}
