import type { ReactElement } from "react";
import { useKept } from "../api/kept";
import type { Trend } from "../api/types";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { digitsFor, quantity } from "../controls/words";
import { PointLegend } from "./PointLegend";
import { RunLinks } from "./RunLinks";
import { TrendChart } from "./TrendChart";
import { TrendMarks } from "./TrendMarks";

/** A point's value is shown to this part of its normal band. */
const BAND_STEPS = 10;
const MAX_DIGITS = 5;

type Props = { trend: Trend; finding?: string; keptAs?: string };

/** With `finding`, its first run is picked, and the other changes are not listed. */
export function BenchmarkTrend({ trend, finding, keptAs }: Props): ReactElement {
  const { points, marks, unit } = trend;
  // Both are positions, which mean other runs once there are more or fewer.
  const key = keptAs && `${keptAs}/${points.length}`;
  const [picked, setPicked] = useKept<number | null>(key && `${key}/picked`, null);
  const [range, setRange] = useKept<[number, number] | null>(key && `${key}/range`, null);
  const selected = picked ?? marks.find((mark) => mark.finding === finding)?.point ?? points.length - 1;
  const point = points[selected];
  const digits = point && Math.min(digitsFor(point.value, (point.high - point.low) / BAND_STEPS), MAX_DIGITS);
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
            <strong>{quantity(point.adjusted ?? point.value, unit, digits)}</strong>
            {point.adjusted !== null && (
              <span>adjusted, {quantity(point.value, unit, digits)} as measured</span>
            )}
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
      {finding === undefined && <TrendMarks marks={marks} onPick={setPicked} />}
    </>
  );
}
