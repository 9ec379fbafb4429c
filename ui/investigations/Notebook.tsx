import { type ReactElement, useEffect, useState } from "react";
import { asFailure, call } from "../api/client";
import { useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { AskSources } from "./AskSources";
import { addCell, CELL_KINDS } from "./arranging";
import { CellView } from "./CellView";
import { option } from "./cellOptions";
import type { Draft } from "./draft";
import { NotebookBar } from "./NotebookBar";
import { Parameters } from "./Parameters";
import { rerunCells, runnable, usePlans } from "./running";
import { Recovered, SaveTrouble } from "./SaveTrouble";

/** In order, so that a cell reads what those above it have just given. A cell that fails says so in its place. */
async function runLocalCells(draft: Draft): Promise<void> {
  const investigation = runnable(draft.state.get());
  for (const [index, { kind }] of investigation.cells.entries()) {
    if (kind !== "sql" && kind !== "query") continue;
    const failure = await call("run_cell", { investigation, index, is_fresh: true }).then(
      () => null,
      asFailure,
    );
    if (failure?.kind === "cancelled") return;
  }
  await rerunCells();
}

export function Notebook({ name, draft }: { name: string; draft: Draft }): ReactElement {
  const content = useShared(draft.state);
  const { title, parameters, cells, failure, recovered } = content;
  const [isPricing, setPricing] = useState(false);
  const [editsParameters, setEditsParameters] = useState(false);
  const plans = usePlans(content);
  const stamp = useStatus().data?.files_stamp;
  useEffect(() => {
    if (stamp) void draft.reload();
  }, [draft, stamp]);

  const runAll = (): void => {
    draft.view(undefined, { ran: undefined });
    setPricing(cells.some(({ key, cell }) => plans?.get(key)?.plan.source && !option(cell, "pin")));
    void runLocalCells(draft);
  };
  return (
    <>
      <NotebookBar name={name} draft={draft} onRunAll={runAll} />
      {failure && <SaveTrouble draft={draft} failure={failure} />}
      {recovered && !failure && <Recovered draft={draft} edits={recovered} />}
      {isPricing && (
        <AskSources investigation={runnable(content)} only={null} onClose={() => setPricing(false)} />
      )}
      <div className="scroll">
        <div className="page notebook">
          <div className="row">
            <input
              className="title grow"
              aria-label="Title"
              placeholder={name}
              value={title}
              onChange={({ target }) => draft.edit(() => ({ title: target.value }))}
            />
            <Button aria-pressed={editsParameters} onClick={() => setEditsParameters(!editsParameters)}>
              Parameters
            </Button>
          </div>
          <Parameters
            parameters={parameters}
            isEditing={editsParameters}
            onChange={(parameters) => draft.edit(() => ({ parameters }))}
          />
          {cells.map((own, at) => (
            <CellView key={own.key} {...{ name, draft, own, at }} planned={plans?.get(own.key)} />
          ))}
          <div className="row">
            {CELL_KINDS.map(([kind, words]) => (
              <Button key={kind} onClick={() => addCell(draft, kind, cells.length)}>
                + {words}
              </Button>
            ))}
          </div>
        </div>
      </div>
    </>
  );
}
