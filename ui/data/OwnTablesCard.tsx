import type { ReactElement } from "react";
import { pick } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Listing } from "../controls/Listing";

/** The files in `tables/`, with what keeps one from being read as it looks. */
export function OwnTablesCard(): ReactElement {
  const { data: tables = [], error } = useRead("tables", {});
  const adding = useAction("add_table");
  const add = async (): Promise<void> => {
    const [path] = await pick(false);
    if (path) adding.mutate({ path, name: null });
  };
  return (
    <section className="card" aria-label="Your own tables">
      <div className="card-head">
        <h2>Your own tables</h2>
        <span className="muted clip grow">A file in tables/ is tables.NAME in SQL</span>
        <Button disabled={adding.isPending} onClick={() => void add()}>
          Add a table…
        </Button>
      </div>
      <FailureNote failure={error ?? adding.error} />
      {tables.map(({ name, file, notes, problem }) => (
        <div key={file} className="card-body">
          <p>
            <span className="mono">{name}</span> <span className="muted">{file}</span>
          </p>
          <FailureNote failure={problem} />
          <Listing title="Notes" lines={notes} open />
        </div>
      ))}
    </section>
  );
}
