import type { ReactElement, ReactNode } from "react";
import { FailureNote } from "../controls/FailureNote";
import type { HealthColumn } from "./columns";
import { type HealthRow, useHealth } from "./useHealth";

export type Listing = {
  title: string;
  query: string;
  about: string;
  ifNone: string;
  columns: HealthColumn[];
};

type TableProps = { label: string; columns: HealthColumn[]; rows: HealthRow[] };

export function HealthTable({ label, columns, rows }: TableProps): ReactElement {
  const classOf = ({ isNumber, isOptional }: HealthColumn): string =>
    `${isNumber ? "number" : ""} ${isOptional ? "minor" : ""}`;
  return (
    <table className="health-table" aria-label={label}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column.name} className={classOf(column)} title={column.title}>
              {column.name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={JSON.stringify(row)}>
            {columns.map((column) => (
              <td key={column.name} className={classOf(column)}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

type Props = { listing: Listing; top: number; children?: ReactNode };

/** The first rows of one saved query. Its children stand in its head. */
export function HealthCard({ listing, top, children }: Props): ReactElement {
  const { title, query, about, ifNone, columns } = listing;
  // One more tells whether there are more.
  const { rows, error } = useHealth(query, { top: String(top + 1) });
  return (
    <section className="card" aria-label={title}>
      <div className="card-head">
        <h2>{title}</h2>
        <span className="muted clip grow" title={about}>
          {about}
        </span>
        {children}
      </div>
      <FailureNote failure={error} />
      {rows?.length ? (
        <HealthTable label={title} columns={columns} rows={rows.slice(0, top)} />
      ) : (
        !error && <p className="card-body muted">{rows ? ifNone : "Counting…"}</p>
      )}
      {!children && rows && rows.length > top && (
        <p className="card-foot muted">
          These are the first {top}. The query tests/{query} has them all.
        </p>
      )}
    </section>
  );
}
