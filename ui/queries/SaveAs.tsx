import { type ReactElement, useState } from "react";
import { useAction } from "../api/hooks";
import type { Ask } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { openQuery } from "./opening";

export function SaveAs({ ask, onClose }: { ask: Ask; onClose: () => void }): ReactElement {
  const [name, setName] = useState("");
  const [title, setTitle] = useState("");
  const saving = useAction("save_query", () => openQuery({ kind: "saved", name: name.trim() }, [], ask.on));
  return (
    <form
      className="card"
      onSubmit={(event) => {
        event.preventDefault();
        saving.mutate({ name: name.trim(), title, ask });
      }}
    >
      <div className="card-body">
        <div className="row">
          <Field label="Name" placeholder="team/weekly" value={name} onChange={setName} />
          <Field label="Title" size={30} value={title} onChange={setTitle} />
          <span className="grow" />
          <Button onClick={onClose}>Cancel</Button>
          <Button primary type="submit" disabled={name.trim() === ""}>
            Save
          </Button>
        </div>
        <p className="muted">
          It goes to queries/ in the workspace, with the present values as its defaults.
        </p>
      </div>
      <FailureNote failure={saving.error} />
    </form>
  );
}
