import type { ReactElement } from "react";
import type { TriagedFinding } from "../api/types";
import { ListItem } from "../controls/ListItem";
import { capitalised } from "../controls/words";
import { tone } from "./tone";

type Props = { finding: TriagedFinding; spark?: number[]; isSelected: boolean; onSelect: () => void };

const KINDS: Partial<Record<TriagedFinding["kind"], string>> = {
  drift: "Drift",
  noise_rise: "Noise",
  job_failing: "Job",
  mass_failure: "Whole run",
  slower: "Test time",
};

export function FindingRow({ finding, spark, isSelected, onSelect }: Props): ReactElement {
  const { signal, metric, change, severity, triage } = finding;
  const facts = [
    (finding.test && finding.test.about !== "test" ? "Job" : KINDS[finding.kind]) ??
      capitalised(signal === "benchmark" && metric !== "time" ? metric : signal),
    change === "regression" ? severity : change,
    ...(finding.recovered ? ["recovered"] : []),
    ...(finding.quarantine ? ["quarantined"] : []),
    ...(triage === "open" ? [] : [triage.replace("_", " ")]),
  ];
  return (
    <ListItem
      className="finding-row"
      name={finding.title}
      detail={facts.join(" · ")}
      title={finding.summary}
      isSelected={isSelected}
      onSelect={onSelect}
    >
      {spark && <Sparkline values={spark} className={tone(change)} />}
      <strong className={tone(change)}>{finding.delta_text}</strong>
    </ListItem>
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
