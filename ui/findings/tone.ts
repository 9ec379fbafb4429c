import type { Change } from "../api/types";

export function tone(change: Change): "worse" | "better" | "neutral" {
  if (change === "regression") return "worse";
  return change === "improvement" ? "better" : "neutral";
}
