import { X } from "lucide-react";
import type { ReactElement } from "react";
import { kept, useKept } from "../api/kept";
import { dismiss, type Step, useLasting } from "../api/lasting";
import { Button, IconButton } from "./Button";
import { FailureNote } from "./FailureNote";

type Change = { words: string; undo?: (step: Step) => Promise<unknown> };

/** Has the `UndoNote` of this name say what was done, until the next change or until it is dismissed. */
export function offerUndo(name: string, change: Change): void {
  dismiss(`undo ${name}`);
  kept<Change | null>(`undo ${name}`, null).set(change);
}

export function UndoNote({ name }: { name: string }): ReactElement | null {
  const [change, setChange] = useKept<Change | null>(`undo ${name}`, null);
  const undoing = useLasting(`undo ${name}`);
  if (!change) return null;
  const { words, undo } = change;
  return (
    <div>
      <div className="caution row">
        <p className="grow" role="status">
          {words}
        </p>
        {undo && (
          <Button
            disabled={undoing.isPending}
            onClick={() => undoing.start((step) => undo(step).then(() => setChange(null)))}
          >
            Undo
          </Button>
        )}
        <IconButton icon={X} label="Dismiss" onClick={() => setChange(null)} />
      </div>
      <FailureNote failure={undoing.error} />
    </div>
  );
}
