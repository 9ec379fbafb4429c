import { type ReactElement, useState } from "react";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { WebLink } from "../controls/WebLink";
import { minute } from "../controls/words";
import { TestLink } from "./columns";
import { subjectOf } from "./state";
import { idOf, useHealth } from "./useHealth";

const PAGE = 25;

type Props = { only: Record<string, string>; namesTests?: boolean };

/** Each failure, which unfolds to its whole message and its stack trace. */
export function FailedRuns({ only, namesTests }: Props): ReactElement {
  const { rows, total, error } = useHealth("failed-runs", only);
  const [most, setMost] = useState(PAGE);
  const shown = rows?.slice(0, most) ?? [];
  return (
    <section className="card" aria-label="Failed runs">
      <div className="card-head">
        <h2>Failed runs</h2>
        <span className="muted grow">
          {rows &&
            `${shown.length < total ? `The newest ${shown.length} of ` : ""}${total.toLocaleString("en")}`}
        </span>
        {rows && shown.length < rows.length && (
          <Button onClick={() => setMost(most + 4 * PAGE)}>Show more</Button>
        )}
      </div>
      <FailureNote failure={error} />
      {rows?.length === 0 && <p className="card-body muted">None in these runs.</p>}
      {shown.map((row, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a test may fail twice in one run
        <details key={`${row.run_id} ${at}`} className="failed-run" open={at === 0}>
          <summary>
            <span className="muted">{minute(row.started_at ?? "")}</span>
            <span className="clip grow">
              {namesTests ? subjectOf(idOf(row)) : row.message?.split("\n")[0] || "No message"}
            </span>
            <span className="muted clip">
              {[row.job, row.outcome === "flake" && "passed on a retry"].filter(Boolean).join(" · ")}
            </span>
            <code className="muted">{row.commit}</code>
          </summary>
          <pre>
            {[row.details?.includes(row.message ?? "") ? null : row.message, row.details]
              .filter(Boolean)
              .join("\n\n") || "The report gives no message."}
          </pre>
          <p className="row">
            {namesTests && <TestLink id={idOf(row)} />}
            {row.source_file && <code>{[row.source_file, row.line].filter(Boolean).join(":")}</code>}
            {row.url && <WebLink url={row.url}>The run's page</WebLink>}
            {!row.details && <span className="muted">The report has no stack trace.</span>}
          </p>
        </details>
      ))}
    </section>
  );
}
