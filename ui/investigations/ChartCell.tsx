import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import type { Cell, ChartKind, ChartSpec } from "../api/types";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Drawing } from "./Drawing";
import { knownColumns, type Running } from "./running";

const KINDS: [ChartKind, string][] = [
  ["line", "Line"],
  ["bar", "Bar"],
  ["scatter", "Scatter"],
  ["histogram", "Histogram"],
  ["heatmap", "Heat map"],
];

type Props = {
  cell: Extract<Cell, { kind: "chart" }>;
  /** The cells that it may draw. */
  tables: string[];
  running: Running;
  onChange: (cell: Cell) => void;
};

/** The file keeps only what was picked, and the rest is guessed from the columns. */
export function ChartCell({ cell, tables, running: { result, failure }, onChange }: Props): ReactElement {
  const chart = result?.shown.kind === "chart" ? result.shown.chart : undefined;
  const known = useShared(knownColumns).get(cell.spec.of);
  const columns = chart?.columns ?? known ?? [];
  const mark = cell.spec.mark ?? chart?.spec.mark ?? "line";
  const pick = (change: Partial<ChartSpec>): void => onChange({ ...cell, spec: { ...cell.spec, ...change } });
  const axis = (role: "x" | "y" | "by", label: string): ReactElement => {
    const value = cell.spec[role] ?? chart?.spec[role] ?? "";
    const options = [...new Set([role === "by" ? "" : value, ...columns, value])];
    return (
      <span className="field">
        <span className="muted">{label}</span>
        <Choice
          label={label}
          value={value}
          options={options.map((name) => [name, name || "none"])}
          onChange={(name) => pick({ [role]: name })}
        />
      </span>
    );
  };
  return (
    <section className="card chart-cell" aria-label="Chart">
      <div className="card-head wrapping">
        <h2>Chart of</h2>
        <Choice
          label="Chart of"
          value={cell.spec.of}
          options={[...new Set([...tables, cell.spec.of])].map((name) => [name, name || "a named cell"])}
          onChange={(of) => pick({ of, mark: null, x: null, y: null, by: null })}
        />
        <span className="grow" />
        <Choice label="Kind of chart" value={mark} options={KINDS} onChange={(mark) => pick({ mark })} />
        {axis("x", "Across")}
        {mark !== "histogram" && axis("y", mark === "heatmap" ? "Colour" : "Up")}
        {mark !== "histogram" && axis("by", mark === "heatmap" ? "Rows" : "Series")}
      </div>
      <FailureNote failure={failure} />
      {result?.stale && !result.is_pinned && <p className="caution">Stale. {result.stale}</p>}
      {chart && <Drawing svg={chart.svg} label={`Chart of ${chart.spec.of}`} />}
      {chart && chart.notes.length > 0 && <p className="card-foot muted">{chart.notes.join(" ")}</p>}
    </section>
  );
}
