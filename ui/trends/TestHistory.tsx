import { type ReactElement, useState } from "react";
import type { Chart, RunLink, TestTrend } from "../api/types";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { WebLink } from "../controls/WebLink";
import { count, minute, quantity } from "../controls/words";
import { TickLabels, TickRules } from "../findings/Ticks";
import { go } from "../shell/route";
import { RunLinks } from "./RunLinks";

const MOST_ROWS = 12;
const MOST_MESSAGES = 8;
const HEIGHT = 96;
const WORDS = { pass: "passed", fail: "failed", flake: "flaked", skip: "skipped" };
const SIGNS = { pass: "", fail: "×", flake: "~", skip: "" };

type Props = { trend: TestTrend; onBy?: (key: string) => void };

export function TestHistory({ trend, onBy }: Props): ReactElement {
  const [picked, setPicked] = useState<RunLink | null>(null);
  const [showsAll, setShowsAll] = useState(false);
  const { rows, messages, by, choices } = trend;
  return (
    <>
      <p className="trend-summary muted">{trend.summary}</p>
      <PassRates days={trend.days} />
      <div className="card-foot">
        <span className="muted">Runs by</span>
        {onBy ? (
          <Choice
            label="Rows"
            value={by}
            options={[...new Set([by, ...choices])].map((key) => [key, key])}
            onChange={onBy}
          />
        ) : (
          by
        )}
        <span className="muted grow">oldest to newest; × failed, ~ flaked</span>
        <ExportButton what={{ kind: "trend", of: trend.of }}>Export SVG</ExportButton>
      </div>
      <div className="run-grid">
        {rows.slice(0, showsAll ? undefined : MOST_ROWS).map((row) => (
          <div key={row.name}>
            <span className="clip" title={row.name}>
              {row.name}
            </span>
            <span className="muted">
              {quantity(row.pass_rate, "%")} of {row.runs}
            </span>
            <span className="outcomes">
              {row.results.map(([outcome, run], place) => (
                <button
                  // biome-ignore lint/suspicious/noArrayIndexKey: a run may hold the test twice
                  key={place}
                  type="button"
                  className={outcome}
                  tabIndex={outcome === "pass" ? -1 : 0}
                  aria-label={`${WORDS[outcome]} at ${minute(run.time)}`}
                  title={`${WORDS[outcome]} at ${minute(run.time)}`}
                  aria-pressed={picked === run}
                  onClick={() => setPicked(run)}
                >
                  {SIGNS[outcome]}
                </button>
              ))}
            </span>
          </div>
        ))}
      </div>
      {(picked || (rows.length > MOST_ROWS && !showsAll)) && (
        <div className="card-foot">
          <span className="row grow" role="status">
            {picked && <RunLinks run={picked} />}
          </span>
          {rows.length > MOST_ROWS && !showsAll && (
            <button type="button" className="link" onClick={() => setShowsAll(true)}>
              Show all {rows.length} rows
            </button>
          )}
        </div>
      )}
      {messages.slice(0, MOST_MESSAGES).map((group) => (
        <div key={group.message} className="card-foot message-group">
          <strong>{group.count} ×</strong>
          <code className="grow">{group.message}</code>
          {group.examples.map((run) =>
            run.url ? (
              <WebLink key={run.run_id} url={run.url}>
                {minute(run.time)}
              </WebLink>
            ) : (
              <button
                key={run.run_id}
                type="button"
                className="link"
                onClick={() => go({ place: "data", item: run.run_id })}
              >
                {minute(run.time)}
              </button>
            ),
          )}
        </div>
      ))}
      {messages.length > MOST_MESSAGES && (
        <p className="card-foot muted">And {count(messages.length - MOST_MESSAGES, "rarer message")}.</p>
      )}
    </>
  );
}

function PassRates({ days }: { days: TestTrend["days"] }): ReactElement {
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
