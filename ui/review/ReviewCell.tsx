import "./review.css";
import { type ReactElement, useState } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { Reviewed, RowGroup } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { CopyButton } from "../controls/CopyButton";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { age, capitalised } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { tone } from "../findings/grouping";
import type { CellProps } from "../investigations/cellProps";
import { Picture } from "./Picture";
import { SectionView } from "./SectionView";

const GROUPS: [RowGroup, string][] = [
  ["slowdowns", "Slowdowns"],
  ["speedups", "Speedups"],
  ["noisy", "Noisy rows that pass their threshold"],
];

/** It shows the review as it was last made, and asks the dashboard only at a click. */
export function ReviewCell({ cell, resolved, onChange }: CellProps<"review">): ReactElement {
  const [pr, options] = [Number(resolved?.pr), cell.options.filter((word) => !word.startsWith("pin="))];
  const isNamed = /^\d+$/.test(resolved?.pr ?? "");
  const stored = useRead("stored_review", { pr, options }, { enabled: isNamed });
  const [data, error] = [isNamed ? stored.data : undefined, stored.error];
  const fetching = useAction("review_again");
  const isSimulated = data?.findings.some(({ tags }) => tags.data === "simulated");
  const again = (artifacts: boolean) => ({
    disabled: fetching.isPending || !isNamed,
    onClick: () => fetching.mutate({ pr, options, artifacts }),
  });
  return (
    <div className="card">
      <div className="card-head">
        <h2 className="clip">{data?.review.title ?? "Review"}</h2>
        <span className="muted clip grow">{data && age(data.review.made_at)}</span>
        {!isSimulated && (
          <Field
            label="PR"
            size={6}
            placeholder="number"
            value={cell.pr}
            onChange={(text) => onChange({ ...cell, pr: text.replace(/[^\w@]/g, "") })}
          />
        )}
        {data && (
          <CopyButton text={() => call("review_markdown", { pr, options })}>Copy the comment</CopyButton>
        )}
        {!isSimulated && <Button {...again(false)}>{data ? "Fetch again" : "Fetch"}</Button>}
        {!isSimulated && <Button {...again(true)}>With artifacts</Button>}
      </div>
      <FailureNote failure={fetching.error ?? error} />
      {data && <ReviewBody {...data} />}
      {!isNamed && <p className="card-body muted">Give the number of a pull request.</p>}
    </div>
  );
}

export function ReviewBody({ review, findings }: Reviewed): ReactElement {
  const [chosen, setChosen] = useState<string>();
  const [picture, setPicture] = useState("");
  const position = Math.max(
    findings.findIndex(({ id }) => id === chosen),
    0,
  );
  const [row, finding] = [review.rows[position], findings[position]];
  return (
    <div className="card-body">
      <strong>{review.headline}</strong>
      <p className="muted">{review.notes.join(" ")}</p>
      <Listing title="Missing" lines={review.missing} open />
      {GROUPS.map(([group, title]) => {
        const rows = review.rows.filter((own) => own.group === group);
        return (
          rows.length > 0 && (
            <section key={group} className="card review-rows" aria-label={title}>
              <h3 className="list-heading">{title}</h3>
              {rows.map(({ finding: own, master_class }) => (
                <button
                  key={own.id}
                  type="button"
                  className="list-item finding-row"
                  aria-current={own.id === finding?.id}
                  onClick={() => setChosen(own.id)}
                >
                  <span className="clip grow">
                    {own.title} <span className="muted">{own.metric}</span>
                  </span>
                  <span className="muted clip">{master_class}</span>
                  <span className={`verdict ${tone(own.change)}`}>{capitalised(own.verdict)}</span>
                  <strong className={tone(own.change)}>{own.delta_text}</strong>
                </button>
              ))}
            </section>
          )
        );
      })}
      {row && finding && (
        <>
          <FindingCard finding={finding} chart={row.chart} canTriage />
          <p>
            <strong>{capitalised(finding.verdict)}</strong>, with {finding.confidence} confidence.{" "}
            {finding.next_step}
          </p>
          {row.query && <pre className="review-query">{row.query}</pre>}
          {row.sections.map((section) => (
            <SectionView key={section.title} section={section} />
          ))}
        </>
      )}
      {review.noisy.rows.length > 0 && <SectionView section={review.noisy} />}
      <div className="row">
        {review.pictures.length > 0 && (
          <Choice
            label="Prebuilt flame graph"
            value={picture}
            onChange={setPicture}
            options={[
              ["", "Prebuilt flame graphs"],
              ...review.pictures.map(([name, run]): [string, string] => [run, name]),
            ]}
          />
        )}
        <span className="grow" />
        {findings.length > 0 && <ExportButton what={{ kind: "findings", findings }}>Export CSV</ExportButton>}
      </div>
      {picture && <Picture run={picture} name="Prebuilt flame graph" />}
    </div>
  );
}
