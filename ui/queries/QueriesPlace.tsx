import type { ReactElement } from "react";
import { cache, useAction, useRead } from "../api/hooks";
import { Shared, useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { age, count } from "../controls/words";
import { Result } from "../sql/Result";
import { SqlEditor } from "../sql/SqlEditor";

export const scratchSql = new Shared("SELECT * FROM runs ORDER BY started_at DESC");

export function QueriesPlace(): ReactElement {
  const sql = useShared(scratchSql);
  const history = useRead("history", {});
  const asking = useAction("sql", () => void cache.invalidateQueries({ queryKey: ["history"] }));
  const isEdited = asking.variables?.sql !== sql;
  return (
    <>
      <section className="pane list" aria-label="History">
        <div className="toolbar">
          <h1>History</h1>
        </div>
        <div className="scroll">
          <FailureNote failure={history.error} />
          {history.data?.map((past) => (
            <button
              key={past.sql}
              type="button"
              className="list-item"
              title={past.sql}
              onClick={() => scratchSql.set(past.sql)}
            >
              <span className="two-lines">
                <span className="clip mono">{past.sql}</span>
                <small>
                  {count(past.rows, "row")} · {age(past.ran_at)}
                </small>
              </span>
            </button>
          ))}
        </div>
      </section>
      <section className="pane" aria-label="Query">
        <div className="toolbar">
          <span className="muted grow">queries / new</span>
          <Button primary disabled={asking.isPending} onClick={() => asking.mutate({ sql })}>
            Run
          </Button>
        </div>
        <div className="scroll">
          <div className="page">
            <div className="card">
              <SqlEditor
                label="SQL"
                value={sql}
                marks={asking.error && !isEdited ? [asking.error] : []}
                onChange={scratchSql.set}
                onRun={() => asking.mutate({ sql })}
              />
              <FailureNote failure={asking.error} />
              {asking.data && (
                <Result answer={asking.data} name="query" visibleRows={18} isStale={isEdited} />
              )}
            </div>
          </div>
        </div>
      </section>
    </>
  );
}
