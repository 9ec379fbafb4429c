import { useMutation } from "@tanstack/react-query";
import { type ReactElement, useEffect, useState } from "react";
import { call } from "../api/client";
import { useStatus } from "../api/hooks";
import { useShared } from "../api/shared";
import type { Failure } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { AskSources } from "./AskSources";
import { addCell, CELL_KINDS } from "./arranging";
import { CellView } from "./CellView";
import { option } from "./cellOptions";
import type { Draft } from "./draft";
import { NotebookBar } from "./NotebookBar";
import { Parameters } from "./Parameters";
import { rerunCells, runnable, usePlans } from "./running";
import { Recovered, SaveTrouble } from "./SaveTrouble";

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

  const running = useMutation<unknown, Failure>({
    mutationFn: () => call("run_cells_anew", { investigation: runnable(draft.state.get()) }),
    onSettled: rerunCells,
  });
  const runAll = (): void => {
    draft.view(undefined, { ran: undefined });
    setPricing(cells.some(({ key, cell }) => plans?.get(key)?.plan.source && !option(cell, "pin")));
    running.mutate();
  };
  return (
    <>
      <NotebookBar name={name} draft={draft} onRunAll={runAll} />
      {failure && <SaveTrouble name={name} draft={draft} failure={failure} />}
      {recovered && !failure && <Recovered draft={draft} edits={recovered} />}
      <FailureNote failure={running.error} />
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
