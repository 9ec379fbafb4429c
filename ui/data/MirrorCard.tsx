import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { Held } from "../api/types";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { type FittedColumn, FittedTable } from "../controls/FittedTable";
import { age } from "../controls/words";

const whole = (text: string): ReactElement => <span title={text}>{text}</span>;

const COLUMNS: FittedColumn<Held>[] = [
  { name: "Table", width: 130, grows: 2, cell: ({ table }) => whole(table) },
  { name: "Days", width: 170, grows: 2, cell: ({ days }) => whole(days) },
  { name: "Only", width: 110, grows: 2, cell: ({ only }) => whole(only) },
  { name: "Detail", width: 84, optional: 1, cell: ({ detail }) => detail },
  { name: "Fetched", width: 104, cell: ({ fetched_at }) => age(fetched_at) },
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
      <FittedTable label="Mirror" columns={COLUMNS} records={held} rows={20} />
    </section>
  );
}
