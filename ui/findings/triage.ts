import type { TriageState } from "../api/types";

export const STATES: [TriageState, string][] = [
  ["open", "Open"],
  ["acknowledged", "Acknowledged"],
  ["expected", "Expected"],
  ["false_alarm", "False alarm"],
  ["fixed", "Fixed"],
];

export function stateWords(state: TriageState): string {
  return STATES.find(([own]) => own === state)?.[1] ?? state;
}

/** Whether someone has decided that it needs no more work. */
export function isClosed(state: TriageState): boolean {
  return state !== "open" && state !== "acknowledged";
}
