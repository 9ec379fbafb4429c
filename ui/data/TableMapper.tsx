import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { ColumnRole, DateOrder, Decimal, TableOptions } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { useSettled } from "../controls/settled";
import { fileName } from "../controls/words";
import { type Details, detailsInWords, importPaths, mappedTable } from "./importing";
import { KeepTable } from "./KeepTable";

const ROLES: [ColumnRole, string][] = [
  ["time", "Time"],
  ["commit", "Commit"],
  ["benchmark", "Benchmark"],
  ["value", "Value"],
  ["metric", "Metric"],
  ["unit", "Unit"],
  ["branch", "Branch"],
  ["job", "Job"],
  ["tag", "Tag"],
  ["commit_time", "Time of commit"],
  ["url", "Link"],
  ["ignore", "Left out"],
];

/** Shows how a table would be read, and lets each column be given its role before anything is stored. */
export function TableMapper({
  path,
  inherited,
}: {
  path: string;
  inherited: Partial<Details>;
}): ReactElement {
  const [given, setGiven] = useKept<TableOptions>(`data/columns of ${path}`, { columns: {} });
  const [options, isSettled] = useSettled(given);
  const { data, error, isPlaceholderData } = useRead("preview_table", { path, options });
  const columns = (data?.head.columns ?? []).map(([name, role], place) => ({ name, role, place }));
  const rows = (data?.head.rows ?? []).map((cells, place) => ({ cells, place }));
  return (
    <section className="card" aria-label="Columns">
      <div className="card-head">
        <h2 className="clip">{fileName(path)}</h2>
        <span className="muted clip grow">{detailsInWords(inherited)}</span>
        <Button onClick={() => mappedTable.set(null)}>Close</Button>
        <Button
          primary
          disabled={!data || data.problem !== null || isPlaceholderData || !isSettled}
          onClick={() => void importPaths([path], options)}
        >
          Import the table
        </Button>
      </div>
      <div className="grid table-head">
        <table>
          <thead>
            <tr>
              {columns.map(({ name, role, place }) => (
                <th key={place}>
                  <div className="clip">{name}</div>
                  <Choice
                    label={`Role of ${name}`}
                    value={given.columns[name] ?? role}
                    options={ROLES}
                    onChange={(own) => setGiven({ ...given, columns: { ...given.columns, [name]: own } })}
                  />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ cells, place: row }) => (
              <tr key={row}>
                {columns.map(({ place, role }) => (
                  <td key={place} className={role === "ignore" ? "muted" : undefined}>
                    {cells[place]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="card-foot">
        <Choice<DateOrder | "">
          label="Dates"
          value={given.dates ?? ""}
          options={[
            ["", "Dates as they show"],
            ["dmy", "Day first"],
            ["mdy", "Month first"],
          ]}
          onChange={(dates) => setGiven({ ...given, dates: dates || undefined })}
        />
        <Choice<Decimal | "">
          label="Decimal mark"
          value={given.decimal ?? ""}
          options={[
            ["", "Decimals as they show"],
            ["point", "Decimal point"],
            ["comma", "Decimal comma"],
          ]}
          onChange={(decimal) => setGiven({ ...given, decimal: decimal || undefined })}
        />
        <Field
          label="Unit"
          size={8}
          placeholder="ms"
          value={given.unit ?? ""}
          onChange={(unit) => setGiven({ ...given, unit: unit || undefined })}
        />
        <span className="grow" role="status">
          {data?.outcome}
        </span>
      </div>
      <FailureNote
        failure={
          error ?? (data?.problem && { ...data.problem, help: "choose above which it is, or mend the file" })
        }
      />
      <KeepTable path={path} />
    </section>
  );
}
