import type { ReactElement } from "react";
import type { Chart, ChartSide } from "../api/types";
import { useLongNames } from "../controls/LongName";
import { Distributions } from "./Distributions";
import { TickLabels, TickRules } from "./Ticks";

const HEIGHT = 168;
const MARGIN = 10;

type Props = { chart: Chart | undefined; colour: string; summary: string };

/** Both sides' measurements in the order of history, each with its level and that level's interval. */
export function FindingChart({ chart, colour, summary }: Props): ReactElement {
  const named = useLongNames(chart ? [chart.before.label, chart.after.label] : []);
  if (!chart) return <figure className="chart" />;
  const { ticks, before, after, caption, changed_at, changed_by } = chart;
  const [low, high] = [ticks[0]?.value ?? 0, ticks.at(-1)?.value ?? 1];
  const y = (value: number): number =>
    HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (value - low)) / (high - low || 1);
  const share = before.points.length / (before.points.length + after.points.length || 1);
  // In percent of the width. Neither side is ever too narrow for its label.
  const split = Math.min(Math.max(100 * share, 30), 70);
  const change = `${split + (100 - split) * changed_at}%`;
  const drawn = before.points.length + after.points.length;
  const thinned =
    drawn < before.count + after.count ? ` (${drawn} of ${before.count + after.count} drawn)` : "";
  return (
    <figure className="chart">
      <TickLabels ticks={ticks} y={y} />
      <svg height={HEIGHT} role="img" aria-label={summary}>
        <TickRules ticks={ticks} y={y} />
        <Side side={before} from={0} to={split} y={y} className="before" />
        <Side side={after} from={split} to={100} y={y} className={colour} />
        <line className={`divide ${colour}`} x1={change} x2={change} y1="0" y2={HEIGHT} />
        <text className={colour} x={change} y={HEIGHT / 2} dx="-5" textAnchor="end">
          {changed_by}
        </text>
      </svg>
      <Distributions chart={chart} height={HEIGHT} y={y} colour={colour} />
      <figcaption style={{ gridTemplateColumns: `${split}% ${100 - split}%` }}>
        <span className="clip" title={before.label}>
          {named(before.label)}
        </span>
        <span className={`clip ${colour}`} title={after.label}>
          {named(after.label)}
        </span>
        <span className="caption">
          {caption}
          {thinned}
        </span>
      </figcaption>
    </figure>
  );
}

type SideProps = {
  side: ChartSide;
  from: number;
  to: number;
  y: (value: number) => number;
  className: string;
};

function Side({ side: { points, level, interval }, from, to, y, className }: SideProps): ReactElement {
  const placed = points.map((point, index) => ({
    ...point,
    x: from + ((to - from) * (index + 0.5)) / points.length,
  }));
  return (
    <g className={className}>
      {interval && (
        <rect
          x={`${from}%`}
          width={`${to - from}%`}
          y={y(interval[1])}
          height={y(interval[0]) - y(interval[1])}
        />
      )}
      {level !== null && <line x1={`${from}%`} x2={`${to}%`} y1={y(level)} y2={y(level)} />}
      {placed.map(({ x, value, label }) => (
        <circle key={x} cx={`${x}%`} cy={y(value)} r={points.length > 40 ? 2 : 2.8}>
          <title>{label}</title>
        </circle>
      ))}
    </g>
  );
}
