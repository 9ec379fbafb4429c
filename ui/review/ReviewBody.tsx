import "./review.css";
import { type ReactElement, useState } from "react";
import type { Reviewed, RowGroup } from "../api/types";
import { Choice } from "../controls/Choice";
import { ExportButton } from "../controls/ExportButton";
import { Listing } from "../controls/Listing";
import { capitalised } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { tone } from "../findings/tone";
import { Picture } from "./Picture";
import { SectionView } from "./SectionView";

const GROUPS: [RowGroup, string][] = [
  ["slowdowns", "Slowdowns"],
  ["speedups", "Speedups"],
  ["noisy", "Noisy rows that pass their threshold"],
];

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
      {review.reports.rows.length > 0 && <SectionView section={review.reports} />}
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
      {picture && <Picture key={picture} run={picture} name="Prebuilt flame graph" />}
    </div>
  );
}
