import type { ReactElement } from "react";
import type { Chart, ChartSide } from "../api/types";

const BINS = 21;
const WIDTH = 76;
const MIN_POINTS = 4;

type Props = { chart: Chart; height: number; y: (value: number) => number; colour: string };

/** Both sides' histograms back to back, on the chart's own axis. Each is scaled to its own fullest bin. */
export function Distributions({ chart, height, y, colour }: Props): ReactElement | null {
  const { before, after } = chart;
  if (before.points.length + after.points.length < 2 * MIN_POINTS) return null;
  const size = height / BINS;
  const bars = (side: ChartSide, isLeft: boolean): ReactElement[] => {
    const counts = new Map<number, number>();
    for (const { value } of side.points) {
      const bin = Math.floor(y(value) / size);
      counts.set(bin, (counts.get(bin) ?? 0) + 1);
    }
    const most = Math.max(...counts.values());
    return [...counts].map(([bin, count]) => {
      const width = ((WIDTH / 2 - 1) * count) / most;
      return (
        <rect
          key={bin}
          x={isLeft ? WIDTH / 2 - 1 - width : WIDTH / 2 + 1}
          y={bin * size}
          width={width}
          height={size - 1}
        >
          <title>{`${count} of ${side.points.length} in ${side.label}`}</title>
        </rect>
      );
    });
  };
  return (
    <svg
      className="distributions"
      width={WIDTH}
      height={height}
      role="img"
      aria-label="The two distributions"
    >
      <g className="before">{bars(before, true)}</g>
      <g className={colour}>{bars(after, false)}</g>
    </svg>
  );
}
