import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import type { PastChange, RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { capitalised, count, minute } from "../controls/words";
import { changeTitle, lastImport } from "./importing";
import { RunsCard } from "./RunsCard";

/** As `added 12 runs, amended 1 run (undone)`. */
export function effectOf({ added, replaced, amended, removed, is_undone, is_pulled }: PastChange): string {
  const counts = Object.entries({ added, replaced, amended, removed }).filter(([, runs]) => runs > 0);
  const effect = counts.map(([verb, runs]) => `${verb} ${count(runs, "run")}`).join(", ");
  return [effect, is_pulled && "(pulled)", is_undone && "(undone)"].filter(Boolean).join(" ");
}

type Props = { change: PastChange; changes: PastChange[]; runs: RunInfo[] };

/** One import, fetch or removal, with those of its runs that are stored. */
export function ChangePage({ change, changes, runs }: Props): ReactElement {
  const { data: ids, error } = useRead("runs_of_change", { id: change.id });
  const undo = useAction("undo", () => lastImport.set({}));
  // What was undone is done again by undoing that.
  const undoing = changes.find(({ undoes, is_undone }) => undoes === change.id && !is_undone);
  const verb = undoing ? "Redo" : "Undo";
  const own = new Set(ids);
  return (
    <>
      <section className="card" aria-label="Import">
        <div className="card-head">
          <h2 className="whole grow">{capitalised(changeTitle(change.title))}</h2>
          <Button
            aria-label={`${verb} ${change.title}`}
            disabled={undo.isPending}
            onClick={() => undo.mutate({ id: (undoing ?? change).id })}
          >
            {verb}
          </Button>
        </div>
        <p className="card-body">
          {minute(change.at)} UTC · {effectOf(change)}
        </p>
        <FailureNote failure={undo.error ?? error} />
      </section>
      {ids && <RunsCard runs={runs.filter(({ run_id }) => own.has(run_id))} keptAs={`data/${change.id}`} />}
    </>
  );
}
