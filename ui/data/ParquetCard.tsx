import { useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { exportParquet } from "../api/client";
import type { Failure, WrittenTable } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";

export function ParquetCard(): ReactElement {
  const saving = useMutation<WrittenTable[] | null, Failure>({ mutationFn: exportParquet });
  const folder = saving.data?.[0]?.file.replace(/[^/\\]*$/, "");
  return (
    <section className="card" aria-label="Outside Driftbook">
      <div className="card-head">
        <h2>Outside Driftbook</h2>
        <span className="muted clip grow" role="status" title={folder}>
          {saving.data
            ? `Wrote ${count(saving.data.length, "file")} to ${folder}`
            : "A file for each table, for pandas or a warehouse"}
        </span>
        <Button disabled={saving.isPending} onClick={() => saving.mutate()}>
          Export as Parquet…
        </Button>
      </div>
      <FailureNote failure={saving.error} />
    </section>
  );
}
