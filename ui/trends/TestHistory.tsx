import { type ReactElement, useState } from "react";
import type { RunLink, TestTrend } from "../api/types";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { WebLink } from "../controls/WebLink";
import { count, minute, quantity } from "../controls/words";
import { go } from "../shell/route";
import { RunLinks } from "./RunLinks";
import { TestDays } from "./TestDays";

const MAX_ROWS = 12;
const MAX_MESSAGES = 8;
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
      <TestDays days={trend.days} />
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
        {rows.slice(0, showsAll ? undefined : MAX_ROWS).map((row) => (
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
      {(picked || (rows.length > MAX_ROWS && !showsAll)) && (
        <div className="card-foot">
          <span className="row grow" role="status">
            {picked && <RunLinks run={picked} />}
          </span>
          {rows.length > MAX_ROWS && !showsAll && (
            <button type="button" className="link" onClick={() => setShowsAll(true)}>
              Show all {rows.length} rows
            </button>
          )}
        </div>
      )}
      {messages.slice(0, MAX_MESSAGES).map((group) => (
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
      {messages.length > MAX_MESSAGES && (
        <p className="card-foot muted">And {count(messages.length - MAX_MESSAGES, "rarer message")}.</p>
      )}
    </>
  );
}
