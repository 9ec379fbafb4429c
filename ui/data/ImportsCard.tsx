import type { ReactElement } from "react";
import { useAction, useRead } from "../api/hooks";
import type { PastChange } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { count, minute } from "../controls/words";
import { Table } from "../sql/Table";
import { lastImport } from "./importing";

const COLUMNS = [
  { name: "", width: 84 },
  { name: "What", width: 340 },
  { name: "Effect", width: 280 },
  { name: "Time (UTC)", width: 140 },
];

function effect({ added, replaced, amended, removed }: PastChange): string {
  const counts = Object.entries({ added, replaced, amended, removed }).filter(([, runs]) => runs > 0);
  return counts.map(([verb, runs]) => `${verb} ${count(runs, "run")}`).join(", ");
}

export function ImportsCard(): ReactElement {
  const { data: changes = [], error } = useRead("changes", {});
  const undo = useAction("undo", () => lastImport.set({}));
  if (changes.length === 0) return <FailureNote failure={error} />;

  /** What was undone is done again by undoing that. */
  const action = (change: PastChange): ReactElement => {
    const undoing = changes.find(({ undoes, is_undone }) => undoes === change.id && !is_undone);
    const verb = undoing ? "Redo" : "Undo";
    return (
      <Button
        key="undo"
        aria-label={`${verb} ${change.title}`}
        disabled={undo.isPending}
        onClick={() => undo.mutate({ id: (undoing ?? change).id })}
      >
        {verb}
      </Button>
    );
  };
  return (
    <section className="card" aria-label="Imports">
      <div className="card-head">
        <h2>Imports</h2>
        <span className="muted grow">Each import, fetch or removal can be taken back as a whole</span>
      </div>
      <FailureNote failure={undo.error} />
      <Table
        label="Imports and removals"
        columns={COLUMNS}
        records={changes.filter(({ undoes }) => undoes === null)}
        cells={(change) => [
          action(change),
          <span key="title" title={change.title}>
            {change.title}
            {change.is_pulled && " (pulled)"}
          </span>,
          effect(change) + (change.is_undone ? " (undone)" : ""),
          minute(change.at),
        ]}
      />
    </section>
  );
}
