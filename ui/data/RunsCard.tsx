import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { useKept } from "../api/kept";
import type { Export, RunId, RunInfo } from "../api/types";
import { compareAs, SIDES } from "../compare/sides";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { Input } from "../controls/Input";
import { RunRemoval } from "./RunRemoval";
import { RunsTable } from "./RunsTable";
import { runsWith } from "./runs";

/** Its buttons act on the selected runs that the filter shows, and never on one that cannot be seen. */
export function RunsCard({ runs, keptAs }: { runs: RunInfo[]; keptAs: string }): ReactElement {
  const [search, setSearch] = useKept(`${keptAs}/filter`, "");
  const [ticked, setTicked] = useKept(`${keptAs}/selected`, new Set<RunId>());
  const [doomed, setDoomed] = useState<RunInfo[] | null>(null);
  const shown = runsWith(runs, search);
  const selected = shown.filter(({ run_id }) => ticked.has(run_id));
  const idsOf = (own: RunInfo[]): RunId[] => own.map(({ run_id }) => run_id);
  const select = (ids: RunId[]): void => {
    setDoomed(null);
    setTicked(new Set(ids));
  };
  const box = ({ run_id, source }: RunInfo): ReactElement => (
    <input
      type="checkbox"
      aria-label={`Select ${source}`}
      checked={ticked.has(run_id)}
      onChange={({ target }) =>
        select(target.checked ? [...ticked, run_id] : [...ticked].filter((id) => id !== run_id))
      }
    />
  );
  const listed = async (): Promise<Export> => {
    const result = await call("runs_as_result", { ids: idsOf(shown) });
    return { kind: "result", result, name: "runs", as_parquet: false };
  };
  const isIdle = selected.length === 0;
  return (
    <section className="card" aria-label="Runs">
      <div className="card-head wrapping">
        <h2>Runs</h2>
        <span className="muted grow">
          {shown.length < runs.length && `${shown.length.toLocaleString("en")} of `}
          {runs.length.toLocaleString("en")}
        </span>
        <Input label="Filter runs" placeholder="Filter" value={search} onChange={setSearch} />
        <ExportButton what={listed}>Export CSV</ExportButton>
      </div>
      {runs.length === 0 ? (
        <p className="card-body muted">No runs are stored.</p>
      ) : (
        <>
          <RunsTable runs={shown} controls={{ name: "", width: 38, cell: box }} rows={14} />
          <div className="card-foot run-actions">
            <Button disabled={shown.length === 0} onClick={() => select(isIdle ? idsOf(shown) : [])}>
              {isIdle ? "Select all" : "Select none"}
            </Button>
            <span className="muted grow">
              {!isIdle && `${selected.length.toLocaleString("en")} selected`}
            </span>
            {SIDES.map((side) => (
              <Button key={side} disabled={isIdle} onClick={() => compareAs(side, idsOf(selected))}>
                Compare as {side}
              </Button>
            ))}
            <Button disabled={isIdle} onClick={() => setDoomed(selected)}>
              Remove…
            </Button>
          </div>
        </>
      )}
      <RunRemoval doomed={doomed} onKeep={() => setDoomed(null)} onRemoved={() => select([])} />
    </section>
  );
}
