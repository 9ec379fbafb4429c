import { type ReactElement, useState } from "react";
import type { Trend } from "../api/types";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { capitalised, quantity } from "../controls/words";
import { tone } from "../findings/tone";
import { go } from "../shell/route";
import { PointLegend } from "./PointLegend";
import { RunLinks } from "./RunLinks";
import { TrendChart } from "./TrendChart";

/** With `finding`, its first run is picked, and the other changes are not listed. */
export function BenchmarkTrend({ trend, finding }: { trend: Trend; finding?: string }): ReactElement {
  const { points, marks, unit } = trend;
  const [picked, setPicked] = useState<number | null>(null);
  const [range, setRange] = useState<[number, number] | null>(null);
  const selected = picked ?? marks.find((mark) => mark.finding === finding)?.point ?? points.length - 1;
  const point = points[selected];
  const zoomIn = (): void => {
    const [from, to] = range ?? [0, points.length - 1];
    const reach = Math.max(Math.round((to - from) / 4), 2);
    setRange([Math.max(selected - reach, 0), Math.min(selected + reach, points.length - 1)]);
  };
  return (
    <>
      <div className="trend-summary row">
        <span className="muted grow notes">{finding === undefined && trend.summary}</span>
        <PointLegend trend={trend} />
      </div>
      <TrendChart
        trend={trend}
        finding={finding}
        range={range}
        selected={selected}
        onZoom={setRange}
        onSelect={setPicked}
      />
      <div className="card-foot">
        {point && (
          <span className="row grow notes picked-run" role="status">
            <strong>{quantity(point.adjusted ?? point.value, unit)}</strong>
            {point.adjusted !== null && <span>adjusted, {quantity(point.value, unit)} as measured</span>}
            <RunLinks run={point} />
          </span>
        )}
        <span className="row">
          <Button title="Or drag across the chart" onClick={zoomIn}>
            Zoom in
          </Button>
          {range && <Button onClick={() => setRange(null)}>Show all</Button>}
          <ExportButton what={{ kind: "trend", of: trend.of }}>Export SVG</ExportButton>
        </span>
      </div>
      {finding === undefined &&
        marks.map((mark) => (
          <div key={mark.finding} className="card-foot">
            <strong className={tone(mark.change)}>{capitalised(mark.change)}</strong>
            <button
              type="button"
              className="clip grow"
              title={mark.summary}
              onClick={() => setPicked(mark.point)}
            >
              {mark.summary}
            </button>
            <Button onClick={() => go({ place: "findings", item: mark.finding })}>Evidence</Button>
          </div>
        ))}
    </>
  );
}
