import type { ReactElement } from "react";
import { useRead } from "../api/hooks";
import type { View } from "../api/types";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { count } from "../controls/words";
import { openTable } from "../queries/opening";
import { OwnTablesCard } from "./OwnTablesCard";
import { ParquetCard } from "./ParquetCard";

type Props = { title: string; views: View[]; counts?: Record<string, number | undefined> };

function Tables({ title, views, counts }: Props): ReactElement | null {
  if (views.length === 0) return null;
  return (
    <section className="card schema" aria-label={title}>
      <div className="card-head">
        <h2>{title}</h2>
        <span className="muted">{views.length}</span>
      </div>
      {views.map(({ name, columns }) => {
        const rows = counts?.[name];
        return (
          <div key={name} className="schema-row">
            <details>
              <summary>
                <span className="mono">{name}</span>
                <span className="muted rows">{rows !== undefined && count(rows, "row")}</span>
              </summary>
              {columns.map(([column, type]) => (
                <p key={column} title={type}>
                  <span className="mono">{column}</span>
                  <span className="muted clip">{type.toLowerCase()}</span>
                </p>
              ))}
            </details>
            <Button aria-label={`Query ${name}`} onClick={() => openTable(name)}>
              Query
            </Button>
          </div>
        );
      })}
    </section>
  );
}

/** What SQL can select from, those with rows first. */
export function TablesPage(): ReactElement {
  const { data: views = [], error } = useRead("views", {});
  const { data: counts, error: uncounted } = useRead("row_counts", {});
  const isEmpty = ({ name }: View): boolean => counts?.[name] === 0;
  const title = counts ? "Tables with rows" : uncounted ? "Tables" : "Counting the rows…";
  return (
    <>
      <FailureNote failure={error ?? uncounted} />
      <OwnTablesCard />
      <ParquetCard />
      <Tables title={title} views={views.filter((view) => !isEmpty(view))} counts={counts} />
      <Tables title="Empty tables" views={views.filter(isEmpty)} />
    </>
  );
}
