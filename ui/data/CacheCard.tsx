import { Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Cached } from "../api/types";
import { IconButton } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { type FittedColumn, FittedTable } from "../controls/FittedTable";
import { useLongNames } from "../controls/LongName";
import { age, count, dollars, size } from "../controls/words";
import { openTable } from "../queries/opening";
import { FreeSpace } from "./FreeSpace";

export function CacheCard(): ReactElement {
  const { data: entries = [], error } = useRead("cached_results", {});
  const [doomed, setDoomed] = useState<Cached[] | null>(null);
  const picking = useAction("pick_cached", setDoomed);
  const remove = useAction("remove_cached", () => setDoomed(null));
  const named = useLongNames(entries.map(({ name }) => name));
  if (error) return <FailureNote failure={error} />;
  if (entries.length === 0) return <p className="muted">No answer is cached.</p>;
  const link = ({ name }: Cached): ReactElement => (
    <button type="button" className="link" title={name} onClick={() => openTable(name)}>
      {named(name)}
    </button>
  );
  const bin = (entry: Cached): ReactElement => (
    <IconButton icon={Trash2} label={`Remove ${entry.name}`} onClick={() => setDoomed([entry])} />
  );
  const columns: FittedColumn<Cached>[] = [
    { name: "Table", width: 180, grows: 1, cell: link },
    { name: "Source", width: 90, optional: 2, cell: (entry) => entry.source },
    {
      name: "Rows",
      width: 90,
      optional: 1,
      isNumber: true,
      cell: (entry) => entry.rows.toLocaleString("en"),
    },
    { name: "Size", width: 80, isNumber: true, cell: (entry) => size(entry.size) },
    { name: "Cost", width: 96, isNumber: true, cell: (entry) => dollars(entry.usd) },
    { name: "Age", width: 104, cell: (entry) => age(entry.ran_at) },
    { name: "", width: 46, cell: bin },
  ];
  return (
    <section className="card" aria-label="Cache">
      <div className="card-head">
        <h2>Cached answers</h2>
        <span className="muted grow">{size(entries.reduce((sum, entry) => sum + entry.size, 0))}</span>
        <FreeSpace
          key={picking.submittedAt}
          label="Free space"
          holders={entries}
          onPick={(pick) => picking.mutate({ pick })}
        />
        <ExportButton what={{ kind: "cache" }}>Export CSV</ExportButton>
      </div>
      {doomed && (
        <ConfirmRemoval
          disabled={doomed.length === 0 || remove.isPending}
          onKeep={() => setDoomed(null)}
          onRemove={() => remove.mutate({ names: doomed.map(({ name }) => name) })}
        >
          Remove {doomed.length === 1 ? doomed[0]?.name : count(doomed.length, "answer")}? That cost{" "}
          {dollars(doomed.reduce((sum, { usd }) => sum + usd, 0))}, and asking again is billed again. Pinned
          results stay.
        </ConfirmRemoval>
      )}
      <FailureNote failure={remove.error ?? picking.error} />
      <FittedTable label="Cached answers" columns={columns} records={entries} rows={20} />
    </section>
  );
}
