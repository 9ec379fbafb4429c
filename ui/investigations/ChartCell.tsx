import { type ReactElement, useState } from "react";
import { useShared } from "../api/shared";
import type { Cell, ChartKind, ChartSpec } from "../api/types";
import { Button } from "../controls/Button";
import { Checkbox } from "../controls/Checkbox";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Drawing } from "./Drawing";
import { knownColumns, type Running } from "./running";

const KINDS: [ChartKind, string][] = [
  ["line", "Line"],
  ["bar", "Bar"],
  ["scatter", "Scatter"],
  ["histogram", "Histogram"],
  ["heatmap", "Heat map"],
];

const WORDS = [
  ["title", "Title of the chart", ""],
  ["x_label", "Label of x", ""],
  ["y_label", "Label of y", ""],
  ["x_format", "Format of x", "s, B, %"],
  ["y_format", "Format of y", "s, B, %"],
] as const;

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
  const [showsWords, setShowsWords] = useState(false);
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
        <Button aria-pressed={showsWords} onClick={() => setShowsWords(!showsWords)}>
          Style
        </Button>
      </div>
      {showsWords && (
        <div className="card-body row">
          {WORDS.map(([key, label, placeholder]) => (
            <Field
              key={key}
              {...{ label, placeholder }}
              size={placeholder ? 6 : 14}
              value={cell.spec[key] ?? ""}
              onChange={(text) => pick({ [key]: text || undefined })}
            />
          ))}
          {mark === "bar" && (
            <>
              <Choice
                label="Bars"
                value={String(cell.spec.horizontal ?? "")}
                options={[
                  ["", "Bars as their names fit"],
                  ["true", "Horizontal bars"],
                  ["false", "Upright bars"],
                ]}
                onChange={(text) => pick({ horizontal: text ? text === "true" : undefined })}
              />
              <Checkbox
                label="Stacked"
                checked={cell.spec.stacked === true}
                onChange={(stacked) => pick({ stacked: stacked || undefined })}
              />
            </>
          )}
        </div>
      )}
      <FailureNote failure={failure} />
      {result?.stale && !result.is_pinned && <p className="caution">Stale. {result.stale}</p>}
      {chart && <Drawing svg={chart.svg} narrow={chart.narrow_svg} label={`Chart of ${chart.spec.of}`} />}
      {chart && chart.notes.length > 0 && <p className="card-foot muted">{chart.notes.join(" ")}</p>}
    </section>
  );
}
