import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { CellProps } from "../investigations/cellProps";
import { HeatMapCard } from "./HeatMapCard";
import { SuiteChoice } from "./SuiteChoice";

export function HeatMapCell({ cell, resolved, onChange }: CellProps<"trend">): ReactElement {
  const suites = useRead("suites", {}).data ?? [];
  if (!resolved) return <p className="card card-body muted">Give its parameter a value, at the top.</p>;
  const { place, metric, subject } = resolved.of;
  return (
    <HeatMapCard
      key={JSON.stringify(place)}
      of={{ place, metric: metric ?? undefined, first: [subject] }}
      onMetric={(metric) => onChange({ ...cell, of: { ...cell.of, metric } })}
    >
      <SuiteChoice
        suites={suites}
        place={place}
        onChange={(place) => onChange({ ...cell, of: { ...cell.of, place, metric: null } })}
      />
    </HeatMapCard>
  );
}
