import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { useRead } from "../api/hooks";
import { useKept } from "../api/kept";
import type { Answer, Arrangement } from "../api/types";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { Menu } from "../controls/Menu";
import { useSettled } from "../controls/settled";
import { count, minute } from "../controls/words";
import { openTable } from "../queries/opening";
import { Rows } from "./Rows";

/** What an investigation's cell keeps of how its result shows. */
type OfCell = {
  arrangement: Arrangement;
  onArrange: (arrangement: Arrangement) => void;
  formats: string;
  asMarkdown: () => Promise<string>;
};

type Props = {
  answer: Answer;
  name: string;
  visibleRows: number;
  isStale: boolean;
  cell?: OfCell;
  /** Under this key, its sort and filter outlive a visit to another place. */
  keptAs?: string;
};

/** What is copied and exported is what shows: sorted and filtered. */
export function Result({ answer, name, visibleRows, isStale, cell, keptAs }: Props): ReactElement {
  const [own, setOwn] = useKept<Arrangement>(keptAs, { sort: null, filter: "" });
  const [{ sort: wanted, filter: typed }, arrange] = cell
    ? [cell.arrangement, cell.onArrange]
    : [own, setOwn];
  const sort = answer.columns.some((column) => column.name === wanted?.[0]) ? wanted : null;
  const setSort = (sort: Arrangement["sort"]): void => arrange({ sort, filter: typed });
  const [showsSummaries, setShowsSummaries] = useState(false);
  const [filter] = useSettled(typed.trim());
  const isArranged = sort !== null || filter !== "";
  const arranged = useRead(
    "arrange",
    { result: answer.result, arrangement: { sort, filter } },
    { enabled: isArranged },
  );
  const shown = (isArranged && arranged.data) || answer;
  const { result } = shown;
  const { table } = answer;
  const summaries = useRead("summaries", { result }, { enabled: showsSummaries });
  const part = shown.rows === answer.rows ? "" : `${shown.rows.toLocaleString("en")} of `;

  return (
    <div className={isStale ? "result stale" : "result"}>
      <Rows
        answer={shown}
        label={`Result of ${name}`}
        visibleRows={visibleRows}
        formats={cell?.formats ?? ""}
        sort={sort}
        onSort={(column) => setSort(sort?.[0] !== column ? [column, false] : sort[1] ? null : [column, true])}
        summaries={showsSummaries ? (summaries.data ?? []) : undefined}
      />
      <FailureNote failure={arranged.error ?? summaries.error} />
      {answer.notes.length > 0 && <p className="caution">{answer.notes.join("\n")}</p>}
      <div className="card-foot">
        <span className="muted grow origin">
          {part}
          {count(answer.rows, "row")} · {answer.origin} · {minute(answer.ran_at)} UTC
        </span>
        {isStale && <span className="badge">Edited since it ran</span>}
        {(answer.rows > 1 || typed !== "" || filter !== "") && (
          <Input
            label="Filter the rows"
            placeholder="Filter"
            title="Words that a row must have, or comparisons such as seconds > 2 and name <> 'Parse'"
            size={10}
            value={typed}
            onChange={(filter) => arrange({ sort, filter })}
          />
        )}
        {table && (
          <Button title={table} onClick={() => openTable(table)}>
            Query this result
          </Button>
        )}
        <ExportButton what={{ kind: "result", result, name, as_parquet: false }}>Export CSV</ExportButton>
        <Menu label="Table" opens="up">
          <Button onClick={() => setShowsSummaries(!showsSummaries)}>
            {showsSummaries ? "Hide the summaries" : "Sum up the columns"}
          </Button>
          <CopyButton text={() => call("copy_result", { result, as_markdown: false })}>
            Copy as TSV
          </CopyButton>
          <CopyButton text={cell?.asMarkdown ?? (() => call("copy_result", { result, as_markdown: true }))}>
            Copy as Markdown
          </CopyButton>
          <ExportButton what={{ kind: "result", result, name, as_parquet: true }}>
            Export Parquet
          </ExportButton>
        </Menu>
      </div>
    </div>
  );
}
