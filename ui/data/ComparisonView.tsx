import { type ReactElement, useState } from "react";
import { useAction } from "../api/hooks";
import type { CompareRequest, Comparison } from "../api/types";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Listing } from "../controls/Listing";
import { FindingCard } from "../findings/FindingCard";
import { FindingRow } from "../findings/FindingRow";
import { go } from "../shell/route";

const MAX_LISTED = 200;

/** One that is saved already needs no request. */
export type Compared = { comparison: Comparison; request?: CompareRequest };

export function ComparisonView({ comparison: { report, charts }, request }: Compared): ReactElement {
  const [position, setPosition] = useState(0);
  const selected = report.findings[position];
  const show = (): void => go({ place: "findings", item: selected?.id });
  const save = useAction("compare", show);
  return (
    <div className="card-body">
      <div className="row">
        <p className="grow" role="status">
          {report.summary}
        </p>
        {selected && (
          <>
            <ExportButton what={{ kind: "findings", findings: report.findings }}>Export CSV</ExportButton>
            <Button
              primary
              disabled={save.isPending}
              onClick={() => (request ? save.mutate({ request: { ...request, save: true } }) : show())}
            >
              {request ? "Save to the inbox" : "Show in the inbox"}
            </Button>
          </>
        )}
      </div>
      <FailureNote failure={save.error} />
      <Listing title="Notes" lines={report.notes} open />
      <Listing title="Added" lines={report.added.map(({ subject }) => subject)} />
      <Listing title="Removed" lines={report.removed.map(({ subject }) => subject)} />
      {selected && (
        <>
          <div className="card short-list">
            {report.findings.slice(0, MAX_LISTED).map((finding, index) => (
              <FindingRow
                key={finding.id}
                finding={finding}
                isSelected={index === position}
                onSelect={() => setPosition(index)}
              />
            ))}
            {report.findings.length > MAX_LISTED && (
              <p className="card-body muted">
                These are the worst {MAX_LISTED}. The inbox and the CSV have all.
              </p>
            )}
          </div>
          <FindingCard finding={selected} chart={charts[position]} />
        </>
      )}
    </div>
  );
}
