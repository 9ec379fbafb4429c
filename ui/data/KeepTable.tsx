import { type ReactElement, useState } from "react";
import { useAction } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { fileName } from "../controls/words";
import { go } from "../shell/route";
import { lastImport, mappedTable } from "./importing";

/** The offer for a table that is no history, such as a list of teams or prices. */
export function KeepTable({ path }: { path: string }): ReactElement {
  const [name, setName] = useState(fileName(path).replace(/\.[^.]*$/, ""));
  const adding = useAction("add_table", () => {
    mappedTable.set(null);
    lastImport.set({});
    go({ place: "data", item: "tables" });
  });
  return (
    <>
      <div className="card-foot">
        <span className="grow">If it is no history of benchmarks, SQL can read it as it is.</span>
        <Field label="Table name" size={14} value={name} onChange={setName} />
        <Button disabled={adding.isPending} onClick={() => adding.mutate({ path, name })}>
          Keep as a table
        </Button>
      </div>
      <FailureNote failure={adding.error} />
    </>
  );
}
