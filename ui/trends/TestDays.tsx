import type { ReactElement } from "react";
import type { Chart, TestDay } from "../api/types";
import { count, quantity } from "../controls/words";
import { TickLabels, TickRules } from "../findings/Ticks";

const HEIGHT = 96;

type Props = {
  title: string;
  unit: string;
  range: [number, number];
  days: TestDay[];
  value: (day: TestDay) => number | null;
};

function DayChart({ title, unit, range: [low, high], days, value }: Props): ReactElement {
  const ticks: Chart["ticks"] = [low, high].map((own) => ({ value: own, label: quantity(own, unit) }));
  const y = (own: number): number => 8 + ((HEIGHT - 16) * (high - own)) / (high - low);
  const placed = days.flatMap((day, place) => {
    const own = value(day);
    return own === null ? [] : [{ ...day, own, x: `${(100 * (place + 0.5)) / days.length}%` }];
  });
  return (
    <figure className="chart pass-rates">
      <TickLabels ticks={ticks} y={y} />
      <svg height={HEIGHT} role="img" aria-label={title}>
        <TickRules ticks={ticks} y={y} />
        {placed.map(({ day, x, own, runs, failures }, place) => {
          const before = placed[place - 1];
          return (
            <g key={day} className={unit === "%" && failures > 0 ? "worse" : "neutral"}>
              {before && <line x1={before.x} x2={x} y1={y(before.own)} y2={y(own)} />}
              <circle cx={x} cy={y(own)} r="2.8">
                <title>{`${day}: ${quantity(own, unit)} in ${count(runs, "run")}`}</title>
              </circle>
            </g>
          );
        })}
      </svg>
      <figcaption>
        <span>{days[0]?.day}</span>
        <span>{title}</span>
        <span>{days.at(-1)?.day}</span>
      </figcaption>
    </figure>
  );
}

/** A test's pass rate by day, and its duration where it was timed. */
export function TestDays({ days }: { days: TestDay[] }): ReactElement {
  const low = Math.min(Math.floor(Math.min(...days.map((day) => day.pass_rate)) / 10) * 10, 90);
  const longest = Math.max(...days.map((day) => day.duration_s ?? 0));
  return (
    <>
      <DayChart
        title="Pass rate by day"
        unit="%"
        range={[low, 100]}
        days={days}
        value={(day) => day.pass_rate}
      />
      {longest > 0 && (
        <DayChart
          title="Median duration of its passes"
          unit="s"
          range={[0, longest]}
          days={days}
          value={(day) => day.duration_s ?? null}
        />
      )}
    </>
  );
}
