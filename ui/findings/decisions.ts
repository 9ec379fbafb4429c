// Decisions that are being typed. Each belongs to the events that it was begun for, whatever is selected later.

import { kept } from "../api/kept";
import type { Event, Triage, TriageState } from "../api/types";

export type DraftDecision = { ids: string[]; state: TriageState; note: string; link: string };

/** The key of the decision on all listed events. Any other key is an event's id. */
export const ALL_LISTED = "all listed";

export const drafts = kept<Record<string, DraftDecision | undefined>>("findings/decisions", {});

export function setDraft(key: string, draft: DraftDecision | undefined): void {
  drafts.set({ ...drafts.get(), [key]: draft });
}

export function beginDraft(key: string, events: Event[]): void {
  const state =
    events.length === 1 && events[0] && events[0].triage !== "open" ? events[0].triage : "acknowledged";
  setDraft(key, { ids: events.map(({ id }) => id), state, note: "", link: "" });
}

/** A note or a link that is left empty leaves earlier ones as they are. */
export function request({ ids, state, note, link }: DraftDecision): { ids: string[]; triage: Triage } {
  return { ids, triage: { state, note: note.trim() || null, link: link.trim() || null } };
}
