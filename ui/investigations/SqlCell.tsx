import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Result } from "../sql/Result";
import { SqlEditor } from "../sql/SqlEditor";
import type { CellProps } from "./cellProps";

/** It runs when it opens and whenever the store changes, since local SQL is safe and free. */
export function SqlCell({ cell, onChange, onDone }: CellProps<"sql">): ReactElement {
  const [asked, setAsked] = useState(cell.sql);
  const { data, error, isFetching, isPlaceholderData, refetch } = useRead(
    "run_cell",
    { sql: asked },
    { enabled: asked.trim() !== "" },
  );
  const isEdited = asked !== cell.sql;
  const run = (movesOn: boolean): void => {
    if (isEdited) setAsked(cell.sql);
    else void refetch();
    if (movesOn) onDone();
  };
  return (
    <div className="card">
      <div className="card-head">
        <input
          className="cell-name"
          aria-label="Cell name"
          placeholder="unnamed"
          spellCheck={false}
          size={Math.max(cell.name?.length ?? 0, 8)}
          value={cell.name ?? ""}
          onChange={({ target }) =>
            onChange({ ...cell, name: target.value.replace(/[\s`"/\\]/g, "_") || null })
          }
        />
        <span className="muted grow">SQL · local{isFetching && " · running…"}</span>
        <Button title="Ctrl+Enter" onClick={() => run(false)}>
          Run
        </Button>
      </div>
      <SqlEditor
        label="SQL"
        value={cell.sql}
        marks={error && !isEdited ? [error] : []}
        onChange={(sql) => onChange({ ...cell, sql })}
        onRun={run}
      />
      <FailureNote failure={error} />
      {data && !error && (
        <Result
          key={data.result}
          answer={data}
          name={cell.name ?? "result"}
          visibleRows={10}
          isStale={isEdited || (isPlaceholderData && !isFetching)}
        />
      )}
    </div>
  );
}
