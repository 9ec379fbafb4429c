import type { CostChange, FunctionRow } from "../api/types";

/** What the colours and the table's order follow: a function's share of the profile, or its absolute cost per run. */
export type Colouring = "share" | "cost";

export function changeOf(row: FunctionRow, by: Colouring): CostChange {
  return by === "cost" ? row.cost : row;
}

export function toneOf({ delta, is_noise }: CostChange): "neutral" | "worse" | "better" {
  if (is_noise) return "neutral";
  return delta > 0 ? "worse" : "better";
}

export function inWords({ delta_text, is_noise }: CostChange): string {
  return is_noise ? `${delta_text}, noise` : delta_text;
}
