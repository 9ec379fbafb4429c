import { useMutation } from "@tanstack/react-query";
import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import { useShared } from "../api/shared";
import type { Cell, Failure } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { answersSql } from "../sources/kinds";
import { Result } from "../sql/Result";
import { SqlEditor } from "../sql/SqlEditor";
import { AskSources } from "./AskSources";
import { CellName } from "./CellName";
import { arrangementOf, nameOf, option, withArrangement, withOption } from "./cellOptions";
import type { Draft } from "./draft";
import { renameCell } from "./editing";
import { QueryChoice } from "./QueryChoice";
import { knownColumns, type Planned, type Running, runnable } from "./running";

type Props = {
  cell: Extract<Cell, { kind: "sql" | "query" }>;
  draft: Draft;
  at: number;
  planned: Planned | undefined;
  running: Running;
  onChange: (cell: Cell) => void;
  onDone: () => void;
  asMarkdown: () => Promise<string>;
};

/** A cell of SQL or of a saved query. A local one runs by itself, and a remote one after its price was agreed to. */
export function TableCell({
  cell,
  draft,
  at,
  planned,
  running,
  onChange,
  onDone,
  asMarkdown,
}: Props): ReactElement {
  const [content, columns] = [useShared(draft.state), useShared(knownColumns)];
  const [isPricing, setPricing] = useState(false);
  const sources = useRead("sources", {}).data ?? [];
  const { key, ran } = content.cells[at] ?? {};
  const renaming = useMutation<void, Failure, string>({
    mutationFn: (to) => renameCell(draft, key ?? 0, to),
  });
  const [wantsCode, setWantsCode] = useState(false);
  const hidesCode = option(cell, "hide") === "code";
  const { result, failure, isBusy, isCancelled, isLeftOver } = running;
  const on = option(cell, "on") ?? "";
  const source = planned?.plan.source ?? (on === "" || on === "local" ? null : on);
  const isEdited = cell.kind === "sql" && ran !== undefined && ran !== cell.sql;
  const isWaiting = failure?.kind === "approval" || failure?.kind === "unreachable";
  const run = (movesOn: boolean): void => {
    draft.view(key, { ran: undefined });
    if (source) setPricing(true);
    else if (!isEdited) running.rerun();
    if (movesOn) onDone();
  };
  const engines = new Map([["", cell.kind === "sql" ? "local" : "its own source"]]);
  const asked = sources.filter(answersSql).map(({ name }) => name);
  for (const name of [...(cell.kind === "query" ? ["local"] : []), ...asked, on])
    if (name) engines.set(name, name);
  const others = content.cells.flatMap((other) => (other.key === key ? [] : (nameOf(other.cell) ?? [])));
  const reads = planned?.plan.reads ?? [];

  return (
    <div className={isLeftOver ? "card left-over" : "card"}>
      <div className="card-head">
        <CellName name={cell.name ?? ""} onRename={renaming.mutateAsync} />
        <span className="muted clip grow">
          {cell.kind === "sql" ? "SQL" : "Saved query"}
          {reads.length > 0 && ` · reads ${reads.join(", ")}`}
          {isBusy && <span className="job"> · running…</span>}
        </span>
        {engines.size > 1 && (
          <Choice
            label="Runs on"
            value={on}
            options={[...engines]}
            onChange={(name) => onChange(withOption(cell, "on", name))}
          />
        )}
        {isBusy && (
          <span className="job">
            <Button onClick={running.cancel}>Cancel</Button>
          </span>
        )}
        {hidesCode && (
          <Button aria-pressed={wantsCode} onClick={() => setWantsCode(!wantsCode)}>
            Show SQL
          </Button>
        )}
        <Button title="Ctrl+Enter" data-run onClick={() => run(false)}>
          {source ? "Run…" : "Run"}
        </Button>
      </div>
      <FailureNote failure={renaming.error} />
      {hidesCode && !wantsCode ? null : cell.kind === "sql" ? (
        <SqlEditor
          label="SQL"
          value={cell.sql}
          marks={failure && !isEdited ? [failure] : []}
          tables={Object.fromEntries(others.map((name) => [name, columns.get(name) ?? []]))}
          onChange={(sql) => onChange({ ...cell, sql })}
          onRun={run}
        />
      ) : (
        <QueryChoice cell={cell} shared={content.parameters} onChange={onChange} />
      )}
      {isPricing && (
        <AskSources investigation={runnable(content)} only={at} onClose={() => setPricing(false)} />
      )}
      {isWaiting && !isPricing && (
        <p className="card-foot muted">
          {source
            ? `It waits for a click. Run shows its price on ${source} first.`
            : `It waits, since ${failure.message}.`}
        </p>
      )}
      {!isWaiting && <FailureNote failure={failure} />}
      {isCancelled && <p className="card-foot muted">Cancelled.</p>}
      {result?.stale && !result.is_pinned && <p className="caution">Stale. {result.stale}</p>}
      {result?.shown.kind === "table" && (
        <Result
          key={JSON.stringify(result.shown.answer.columns)}
          answer={result.shown.answer}
          name={cell.name ?? "result"}
          visibleRows={10}
          isStale={isEdited || isCancelled}
          cell={{
            arrangement: arrangementOf(cell),
            onArrange: (arrangement) => onChange(withArrangement(cell, arrangement)),
            formats: option(cell, "format") ?? "",
            asMarkdown,
          }}
        />
      )}
    </div>
  );
}
