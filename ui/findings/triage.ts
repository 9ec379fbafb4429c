import type { TriageState } from "../api/types";

export const STATES: [TriageState, string][] = [
  ["open", "Open"],
  ["acknowledged", "Acknowledged"],
  ["expected", "Expected"],
  ["false_alarm", "False alarm"],
  ["fixed", "Fixed"],
];
