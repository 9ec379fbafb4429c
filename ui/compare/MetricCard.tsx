import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { OtherMetric } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { FindingChart } from "../findings/FindingChart";

/** The samples and the distributions of a metric that made no finding. Give it the metric's id as its key. */
export function MetricCard({
  comparison,
  metric,
}: {
  comparison: string;
  metric: OtherMetric;
}): ReactElement {
  const { data: chart, error } = useRead("metric_chart", { comparison, metric: metric.id });
  const summary = `${metric.levels_text} (${metric.delta_text}). ${metric.verdict}.`;
  return (
    <article className="card" aria-label={metric.title}>
      <div className="card-head wrapping">
        <h2 className="whole">{metric.title}</h2>
        <span className="muted">
          {metric.metric.replace("_", " ")} {summary}
        </span>
      </div>
      <FailureNote failure={error} />
      <FindingChart
        chart={chart && { ...chart, changed_at: 0, changed_by: null }}
        colour="neutral"
        summary={summary}
      />
    </article>
  );
}
