import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { age } from "../controls/words";
import { Table } from "../sql/Table";

const COLUMNS = [
  { name: "Table", width: 210 },
  { name: "Days", width: 250 },
  { name: "Only", width: 190 },
  { name: "Detail", width: 84 },
  { name: "Fetched", width: 104 },
];

export function MirrorCard(): ReactElement {
  const { data: held = [], error } = useRead("mirrored", {});
  if (held.length === 0) return <FailureNote failure={error} />;
  return (
    <section className="card" aria-label="Mirror">
      <div className="card-head">
        <h2 className="grow">Mirror</h2>
        <ExportButton what={{ kind: "mirror" }}>Export CSV</ExportButton>
      </div>
      <Table
        label="Mirror"
        columns={COLUMNS}
        records={held}
        cells={({ table, days, only, detail, fetched_at }) => [table, days, only, detail, age(fetched_at)]}
      />
    </section>
  );
}
