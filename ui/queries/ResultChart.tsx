import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Answer, ChartKind, ChartSpec } from "../api/types";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { capitalised } from "../controls/words";
import { Drawing } from "../investigations/Drawing";

/** Rust picks whatever suits the columns. */
export const GUESSED: ChartSpec = { of: "the result", mark: null, x: null, y: null, by: null };

type Role = "x" | "y" | "by";

/** What each kind of chart calls the columns that it takes. */
const PLAIN = { x: "Across", y: "Up", by: "Series" };
const ROLES: Record<ChartKind, Partial<Record<Role, string>>> = {
  line: PLAIN,
  bar: PLAIN,
  scatter: PLAIN,
  histogram: { x: "Across" },
  heatmap: { x: "Across", y: "Colour", by: "Rows" },
};

type Props = { answer: Answer; spec: ChartSpec; isStale: boolean; onChange: (spec: ChartSpec) => void };

export function ResultChart({ answer: { result, columns }, spec, isStale, onChange }: Props): ReactElement {
  const { data, error } = useRead("chart_result", { result, spec });
  const mark = spec.mark ?? data?.spec.mark ?? "line";
  const kinds = Object.keys(ROLES) as ChartKind[];
  return (
    <section className={isStale ? "result-chart stale" : "result-chart"} aria-label="Chart">
      <div className="card-foot">
        <Choice
          label="Kind of chart"
          value={mark}
          options={kinds.map((kind) => [kind, kind === "heatmap" ? "Heat map" : capitalised(kind)])}
          onChange={(mark) => onChange({ ...spec, mark })}
        />
        {(Object.entries(ROLES[mark]) as [Role, string][]).map(([role, label]) => {
          const value = spec[role] ?? data?.spec[role] ?? "";
          const names = [...(role === "by" || value === "" ? [""] : []), ...columns.map(({ name }) => name)];
          return (
            <span key={role} className="field">
              <span className="muted">{label}</span>
              <Choice
                label={label}
                value={value}
                options={names.map((name) => [name, name || "none"])}
                onChange={(name) => onChange({ ...spec, [role]: name })}
              />
            </span>
          );
        })}
      </div>
      <FailureNote failure={error} />
      {data && (
        <Drawing
          svg={data.svg}
          narrow={data.narrow_svg}
          label={`Chart of ${data.spec.y ?? "counts"} by ${data.spec.x}`}
        />
      )}
      {data && data.notes.length > 0 && <p className="card-foot muted">{data.notes.join(" ")}</p>}
    </section>
  );
}
