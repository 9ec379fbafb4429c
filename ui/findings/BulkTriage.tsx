import { type ReactElement, useState } from "react";
import { useAction } from "../api/hooks";
import type { TriageState } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { useFields } from "../controls/useFields";
import { STATES } from "./triage";

/** One decision for many findings. A note or a link that is left empty leaves theirs as they are. */
export function BulkTriage({ ids, onDone }: { ids: string[]; onDone: () => void }): ReactElement {
  const [state, setState] = useState<TriageState>("acknowledged");
  const [typed, field] = useFields({ note: "", link: "" });
  const deciding = useAction("triage", onDone);
  return (
    <form
      className="card-foot bulk-triage"
      onSubmit={(event) => {
        event.preventDefault();
        deciding.mutate({ ids, triage: { state, note: typed.note || null, link: typed.link || null } });
      }}
    >
      <Choice label="State for all" value={state} options={STATES} onChange={setState} />
      <Field label="Note for all" size={16} {...field("note")} />
      <Field label="Link for all" size={16} placeholder="https://…" {...field("link")} />
      <Button primary type="submit" disabled={deciding.isPending || ids.length === 0}>
        Set {ids.length.toLocaleString("en")}
      </Button>
      <Button onClick={onDone}>Cancel</Button>
      <FailureNote failure={deciding.error} />
    </form>
  );
}
