import type { ReactElement } from "react";
import type { Chart } from "../api/types";

type Props = { ticks: Chart["ticks"]; y: (value: number) => number };

/** They stand beside the chart's SVG. */
export function TickLabels({ ticks, y }: Props): ReactElement {
  return (
    <div className="axis" aria-hidden="true">
      {ticks.map(({ value, label }) => (
        <span key={value} style={{ transform: `translateY(${y(value) - 8}px)` }}>
          {label}
        </span>
      ))}
    </div>
  );
}

export function TickRules({ ticks, y }: Props): ReactElement[] {
  return ticks.map(({ value }) => (
    <line key={value} className="rule" x1="0" x2="100%" y1={y(value)} y2={y(value)} />
  ));
}
