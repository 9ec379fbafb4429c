import type { ReactElement } from "react";
import type { TriagedFinding } from "../api/types";
import { capitalised } from "../controls/words";
import { tone } from "./grouping";

type Props = { finding: TriagedFinding; spark?: number[]; isSelected: boolean; onSelect: () => void };

export function FindingRow({ finding, spark, isSelected, onSelect }: Props): ReactElement {
  const { signal, metric, change, severity, triage } = finding;
  const facts = [
    signal === "benchmark" && metric !== "time" ? capitalised(metric) : capitalised(signal),
    change === "regression" ? severity : change,
    ...(triage === "open" ? [] : [triage.replace("_", " ")]),
  ];
  return (
    <button
      type="button"
      className="list-item finding-row"
      aria-current={isSelected}
      title={finding.summary}
      onClick={onSelect}
    >
      <span className="two-lines">
        <span className="clip">{finding.title}</span>
        <small className="clip">{facts.join(" · ")}</small>
      </span>
      {spark && <Sparkline values={spark} className={tone(change)} />}
      <strong className={tone(change)}>{finding.delta_text}</strong>
    </button>
  );
}

function Sparkline({ values, className }: { values: number[]; className: string }): ReactElement {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const point = (value: number, index: number): string =>
    `${1 + (54 * index) / Math.max(values.length - 1, 1)},${high > low ? 19 - (16 * (value - low)) / (high - low) : 11}`;
  return (
    <svg className={`sparkline ${className}`} width="56" height="22" aria-hidden="true">
      <polyline points={values.map(point).join(" ")} />
    </svg>
  );
}
