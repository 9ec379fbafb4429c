import type { ReactElement, ReactNode } from "react";
import { minute, quantity } from "../controls/words";
import { narrow, open, showSection, subjectOf, type TestId } from "./state";
import { type HealthRow, idOf } from "./useHealth";

export type HealthColumn = {
  name: string;
  cell: (row: HealthRow) => ReactNode;
  isNumber?: boolean;
  /** It gives way in a narrow window. */
  isOptional?: boolean;
  title?: string;
};

const NOT_KNOWN = <span className="muted">–</span>;

/** As `42 s`, `3.5 min` or `12 h`. */
export function duration(seconds: number): string {
  if (seconds < 120) return quantity(seconds, "s");
  const [amount, unit] = seconds < 7200 ? [seconds / 60, "min"] : [seconds / 3600, "h"];
  return `${amount.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

function numeric(words: (value: number) => string): (name: string, key: string) => HealthColumn {
  return (name, key) => ({
    name,
    isNumber: true,
    cell: (row) => (row[key] == null ? NOT_KNOWN : words(Number(row[key]))),
  });
}

export const counted = numeric((value) => value.toLocaleString("en"));
export const seconds = numeric(duration);
export const minutes = numeric((value) => duration(60 * value));
export const percent = numeric((value) => quantity(value, "%"));

export function text(name: string, key: string): HealthColumn {
  return { name, cell: (row) => row[key] ?? NOT_KNOWN };
}

export function time(name: string, key: string): HealthColumn {
  return { name, isNumber: true, cell: (row) => minute(row[key] ?? "") };
}

export function optional(column: HealthColumn): HealthColumn {
  return { ...column, isOptional: true };
}

export function TestLink({ id }: { id: TestId }): ReactElement {
  return (
    <button type="button" className="health-link" title={id.suite} onClick={() => open({ kind: "test", id })}>
      {subjectOf(id)}
    </button>
  );
}

export const TEST: HealthColumn = { name: "Test", cell: (row) => <TestLink id={idOf(row)} /> };

export const MESSAGE: HealthColumn = {
  name: "Message",
  cell: ({ signature }) => (
    <button
      type="button"
      className="health-link mono"
      onClick={() => open({ kind: "message", signature: signature ?? "" })}
    >
      {signature}
    </button>
  ),
};

export const OWNER: HealthColumn = {
  name: "Owner",
  cell: ({ owner }) =>
    owner ? (
      <button
        type="button"
        className="health-link"
        onClick={() => {
          narrow({ owner });
          showSection("overview");
        }}
      >
        {owner}
      </button>
    ) : (
      <span className="muted">No owner</span>
    ),
};

export const FLAKE_RATE: HealthColumn = {
  name: "Flakes",
  title: "The share of its runs, and the 95% interval of that",
  isNumber: true,
  cell: ({ flake_percent, low_percent, high_percent, flakes, runs }) => (
    <span title={`${flakes} of ${runs} runs`}>
      <strong>{quantity(Number(flake_percent), "%", 2)}</strong>{" "}
      <span className="muted">
        ({Math.floor(Number(low_percent))} to {Math.ceil(Number(high_percent))}%)
      </span>
    </span>
  ),
};

export const TREND: HealthColumn = {
  name: "Trend",
  title: "The later half of its runs against the earlier",
  cell: ({ trend }) => (
    <span className={trend === "rising" ? "worse" : trend === "falling" ? "better" : "muted"}>{trend}</span>
  ),
};
