import { Trash2 } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useAction, useRead } from "../api/hooks";
import type { Cached } from "../api/types";
import { IconButton } from "../controls/Button";
import { ConfirmRemoval } from "../controls/ConfirmRemoval";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { age, count, dollars, size } from "../controls/words";
import { openTable } from "../queries/opening";
import { Table } from "../sql/Table";
import { FreeSpace } from "./FreeSpace";

const COLUMNS = [
  { name: "Table", width: 340 },
  { name: "Source", width: 80 },
  { name: "Rows", width: 90, isNumber: true },
  { name: "Size", width: 80, isNumber: true },
  { name: "Cost", width: 96, isNumber: true },
  { name: "Age", width: 104 },
  { name: "", width: 46 },
];

export function CacheCard(): ReactElement {
  const { data: entries = [], error } = useRead("cached_results", {});
  const [doomed, setDoomed] = useState<Cached[] | null>(null);
  const picking = useAction("pick_cached", setDoomed);
  const remove = useAction("remove_cached", () => setDoomed(null));
  if (entries.length === 0) return <FailureNote failure={error} />;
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
      <Table
        label="Cached answers"
        columns={COLUMNS}
        records={entries}
        cells={(entry) => [
          <button
            key="name"
            type="button"
            className="link"
            title={entry.name}
            onClick={() => openTable(entry.name)}
          >
            {entry.name}
          </button>,
          entry.source,
          entry.rows.toLocaleString("en"),
          size(entry.size),
          dollars(entry.usd),
          age(entry.ran_at),
          <IconButton
            key="remove"
            icon={Trash2}
            label={`Remove ${entry.name}`}
            onClick={() => setDoomed([entry])}
          />,
        ]}
      />
    </section>
  );
}
