import type { Recipe } from "../api/types";

export const EMPTY_RECIPE: Recipe = {
  build: null,
  command: "",
  output: null,
  profile: null,
  timeout: null,
  build_timeout: null,
};

/** Each part, its name, and what it is without a value. */
export const PARTS: [keyof Recipe, string, string][] = [
  ["build", "Build", "optional, run once for each revision"],
  ["command", "Command", "go test -run NONE -bench ."],
  ["output", "Output file", "what it prints, else its own times"],
  ["profile", "Profiler", "optional, writes to $DRIFTBOOK_PROFILE"],
  ["timeout", "Timeout", "10m"],
  ["build_timeout", "Build timeout", "1h"],
];

export function isSameRecipe(one: Recipe, other: Recipe): boolean {
  return PARTS.every(([key]) => one[key] === other[key]);
}
