import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { TriagedFinding } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { quantity } from "../controls/words";
import { TrendView } from "../trends/TrendView";
import { FindingChart } from "./FindingChart";
import { tone } from "./tone";

/** A finding's whole history, or else its two sides. Give it the finding's id as its key. */
export function EventChart({ finding }: { finding: TriagedFinding }): ReactElement {
  const { data, error } = useRead("finding", { id: finding.id });
  const { id, title, subject, metric, unit, change, summary, history } = finding;
  return (
    <section className="card event-chart" aria-label="Chart">
      <div className="card-head wrapping">
        <h2 className="clip" title={subject}>
          {title}
        </h2>
        <strong className={tone(change)}>{finding.delta_text}</strong>
        <span className="muted clip">
          {metric.replace("_", " ")} {finding.levels_text}
          {history?.measured &&
            ` adjusted; ${history.measured.map((level) => quantity(level, unit)).join(" → ")} as measured`}
        </span>
      </div>
      <FailureNote failure={error} />
      {data?.chart.trend ? (
        <TrendView of={data.chart.trend} finding={id} keptAs={`findings/${id}`} />
      ) : (
        <FindingChart chart={data?.chart} colour={tone(change)} summary={summary} />
      )}
    </section>
  );
}
