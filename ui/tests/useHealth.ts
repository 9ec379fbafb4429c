import { useRef } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import type { Failure } from "../api/types";
import { filter, type TestId } from "./state";

/** By the column's name. */
export type HealthRow = Record<string, string | null | undefined>;

export type Health = {
  /** Undefined until they are those of the present filter. */
  rows: HealthRow[] | undefined;
  total: number;
  error: Failure | null;
};

/** The rows of a saved query under `tests/`, within the place's filter. */
export function useHealth(query: string, more: Record<string, string> = {}): Health {
  const parameters = Object.entries({ ...useShared(filter), ...more });
  const { data, error, isPlaceholderData } = useRead("test_health", { query, parameters });
  // While new data is counted, the rows stay. Those of another filter do not.
  const [asked, answered] = [JSON.stringify([query, parameters]), useRef("")];
  if (!isPlaceholderData) answered.current = asked;
  const answer = answered.current === asked ? data : undefined;
  const named = (row: (string | null)[]): HealthRow =>
    Object.fromEntries(answer?.columns.map(({ name }, at) => [name, row[at]]) ?? []);
  return { rows: answer?.rows.map(named), total: answer?.total ?? 0, error };
}

export function idOf({ suite, classname, test }: HealthRow): TestId {
  return { suite: suite ?? "", classname: classname ?? "", test: test ?? "" };
}
