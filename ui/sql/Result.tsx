import type { ReactElement, ReactNode } from "react";
import { openLink } from "../api/client";
import { useRead } from "../api/hooks";
import type { Answer } from "../api/types";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { count, minute } from "../controls/words";
import { openQuery } from "../queries/opening";
import { Grid } from "./Grid";
import { useRowWindow } from "./rowWindow";

const PAGE = 200;

type Props = { answer: Answer; name: string; visibleRows: number; isStale: boolean };

export function Result({ answer, name, visibleRows, isStale }: Props): ReactElement {
  const { result, columns, rows: total } = answer;
  const window = useRowWindow(total, visibleRows);
  // Pages overlap, so that one always covers the window.
  const start = Math.floor(window.first / PAGE) * PAGE;
  const pageAt = (from: number) => ({ result, rows: { start: from, end: from + PAGE + visibleRows } });
  const top = useRead("page", pageAt(0), { follows: [] });
  const page = useRead("page", pageAt(start), { follows: [] });
  const loaded = page.isPlaceholderData ? undefined : page.data;

  const sized = columns.map(({ name, kind }, index) => {
    const longest = Math.max(name.length, 4, ...(top.data ?? []).map((row) => row[index]?.length ?? 0));
    return { name, isNumber: kind === "number", width: 26 + 8 * Math.min(longest, 70) };
  });
  return (
    <div className={isStale ? "result stale" : "result"}>
      <Grid
        label={`Result of ${name}`}
        columns={sized}
        total={total}
        window={window}
        cells={(row) => loaded?.[row - start]?.map(shown) ?? []}
      />
      <FailureNote failure={page.error} />
      {answer.notes.length > 0 && <p className="caution">{answer.notes.join("\n")}</p>}
      <div className="card-foot">
        <span className="muted grow">
          {count(total, "row")} · {answer.origin} · {minute(answer.ran_at)} UTC
        </span>
        {isStale && <span className="badge">Edited since it ran</span>}
        {answer.table && (
          <Button
            title={answer.table}
            onClick={() => openQuery({ kind: "text", sql: `SELECT * FROM ${answer.table}` })}
          >
            Query this result
          </Button>
        )}
        <ExportButton what={{ kind: "result", result, name }}>Export CSV</ExportButton>
      </div>
    </div>
  );
}

function shown(value: string | null): ReactNode {
  if (value === null) return <span className="null">NULL</span>;
  if (!/^https?:\/\/\S+$/.test(value)) return <span title={value.slice(0, 2000)}>{value.slice(0, 300)}</span>;
  return (
    <button type="button" className="link" title={value} onClick={() => void openLink(value)}>
      {value}
    </button>
  );
}
