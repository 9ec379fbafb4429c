import { useMutation } from "@tanstack/react-query";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { call } from "../api/client";
import { useAction, workspaceChanged } from "../api/hooks";
import type { Failure, RunInfo } from "../api/types";
import { Button } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";
import { runsInWords } from "./runs";

type Props = {
  /** The runs to ask about. Null while nothing is asked. */
  doomed: RunInfo[] | null;
  onKeep: () => void;
  onRemoved: () => void;
};

/** Asks before it removes, and offers to undo afterwards. */
export function RunRemoval({ doomed, onKeep, onRemoved }: Props): ReactElement {
  const [done, setDone] = useState<{ words: string; change: string | undefined }>();
  const undo = useAction("undo", () => setDone(undefined));
  const remove = useMutation<void, Failure, RunInfo[]>({
    mutationFn: async (runs) => {
      const { findings } = await call("remove_runs", { selections: [runs.map(({ run_id }) => run_id)] });
      onRemoved();
      const changes = await call("changes", {});
      const change = changes.find(({ removed, is_pulled }) => removed === runs.length && !is_pulled)?.id;
      const gone = findings > 0 ? `, and with them ${count(findings, "finding")}` : "";
      setDone({ words: `Removed ${count(runs.length, "run")}${gone}.`, change });
    },
    onSettled: workspaceChanged,
  });
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (doomed) frame.current?.scrollIntoView({ block: "nearest" });
  }, [doomed]);
  return (
    <div ref={frame}>
      {doomed && (
        <ConfirmRemoval disabled={remove.isPending} onKeep={onKeep} onRemove={() => remove.mutate(doomed)}>
          Remove {runsInWords(doomed)}? You can undo this.
        </ConfirmRemoval>
      )}
      {done && !doomed && (
        <div className="card-foot">
          <p className="grow" role="status">
            {done.words}
          </p>
          {done.change && (
            <Button disabled={undo.isPending} onClick={() => undo.mutate({ id: done.change ?? "" })}>
              Undo the removal
            </Button>
          )}
        </div>
      )}
      <FailureNote failure={remove.error ?? undo.error} />
    </div>
  );
}
