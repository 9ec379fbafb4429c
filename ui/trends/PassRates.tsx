import type { ReactElement } from "react";
import type { Chart, TestTrend } from "../api/types";
import { count, quantity } from "../controls/words";
import { TickLabels, TickRules } from "../findings/Ticks";

const HEIGHT = 96;

export function PassRates({ days }: { days: TestTrend["days"] }): ReactElement {
  const low = Math.min(Math.floor(Math.min(...days.map((day) => day.pass_rate)) / 10) * 10, 90);
  const ticks: Chart["ticks"] = [low, 100].map((value) => ({ value, label: `${value}%` }));
  const y = (rate: number): number => 8 + ((HEIGHT - 16) * (100 - rate)) / (100 - low);
  const placed = days.map((day, place) => ({ ...day, x: `${(100 * (place + 0.5)) / days.length}%` }));
  return (
    <figure className="chart pass-rates">
      <TickLabels ticks={ticks} y={y} />
      <svg height={HEIGHT} role="img" aria-label="Pass rate by day">
        <TickRules ticks={ticks} y={y} />
        {placed.map(({ day, x, pass_rate, runs, failures }, place) => {
          const before = placed[place - 1];
          return (
            <g key={day} className={failures > 0 ? "worse" : "neutral"}>
              {before && <line x1={before.x} x2={x} y1={y(before.pass_rate)} y2={y(pass_rate)} />}
              <circle cx={x} cy={y(pass_rate)} r="2.8">
                <title>{`${day}: ${quantity(pass_rate, "%")} of ${count(runs, "run")}`}</title>
              </circle>
            </g>
          );
        })}
      </svg>
      <figcaption>
        <span>{days[0]?.day}</span>
        <span>Pass rate by day</span>
        <span>{days.at(-1)?.day}</span>
      </figcaption>
    </figure>
  );
}
