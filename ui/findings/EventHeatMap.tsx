import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { ListedFinding } from "../api/types";
import { tagged } from "../controls/words";
import { HeatMapCard } from "../trends/HeatMapCard";
import type { ListedEvent } from "./listing";

const MAX_ROWS = 30;

type Props = { listed: ListedEvent; picked: ListedFinding | undefined };

/** The suite of the picked finding, or else of the event's worst benchmark. Nothing where it has none. */
export function EventHeatMap({ listed: { findings }, picked }: Props): ReactElement | null {
  const benchmarks = findings.filter((own) => own.is_of_history && own.finding.signal === "benchmark");
  const leading = (benchmarks.find((own) => own === picked) ?? benchmarks[0])?.finding;
  const { data } = useRead("finding", { id: leading?.id ?? "" }, { enabled: leading !== undefined });
  const trend = data?.chart.trend;
  if (!leading || !trend) return null;
  // All is taken from the one reply, which may still be that of the finding picked before.
  const { at, tags, history } = data.finding;
  const first = benchmarks
    .filter(({ finding }) => tagged(finding.tags) === tagged(tags))
    .map(({ finding }) => finding.subject);
  const metric = history?.suite_move?.is_common_level ? undefined : (trend.metric ?? undefined);
  return (
    <HeatMapCard
      key={JSON.stringify(trend.place)}
      of={{ place: trend.place, metric, first, event: at.run_id, max_rows: MAX_ROWS }}
    />
  );
}
