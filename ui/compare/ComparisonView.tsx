import { type ReactElement, useEffect, useRef } from "react";
import { useAction, workspaceChanged } from "../api/hooks";
import { useKept } from "../api/kept";
import type { CompareRequest, FullComparison } from "../api/types";
import { Button } from "../controls/Button";
import { ExportButton } from "../controls/ExportButton";
import { FailureNote } from "../controls/FailureNote";
import { Listing } from "../controls/Listing";
import { count, fileName, withoutFolders } from "../controls/words";
import { FindingCard } from "../findings/FindingCard";
import { ProfileView } from "../profiles/ProfileView";
import { go } from "../shell/route";
import { ComparisonTable } from "./ComparisonTable";
import { MetricCard } from "./MetricCard";

type Props = {
  full: FullComparison;
  /** What saves it. One that is saved already has none. */
  request?: CompareRequest;
  /** What has changed since it was made. */
  outdated?: "sides" | "stored runs";
};

export function ComparisonView({ full, request, outdated }: Props): ReactElement {
  const { id, comparison, other_metrics, profiles } = full;
  const { report, charts } = comparison;
  const keptAs = `compare/${id}`;
  const [picked, setSelected] = useKept<string | null>(`${keptAs}/selected`, null);
  const selected = picked ?? (report.findings[0] ?? other_metrics[0])?.id;
  const [wasSaved, setSaved] = useKept(`${keptAs}/saved`, false);
  const position = report.findings.findIndex((own) => own.id === selected);
  const [finding, metric] = [report.findings[position], other_metrics.find((own) => own.id === selected)];
  const show = (): void => go({ place: "findings", item: (finding ?? report.findings[0])?.id });
  const save = useAction("compare", () => {
    setSaved(true);
    void workspaceChanged().then(show);
  });
  const head = useRef<HTMLElement>(null);
  useEffect(() => head.current?.scrollIntoView({ block: "nearest" }), []);
  const [base, next] = [report.base, report.new].map(({ label, runs }) => {
    const name = fileName(report.base.label) === fileName(report.new.label) ? label : withoutFolders(label);
    return runs > 1 && name !== count(runs, "run") ? `${name} (${count(runs, "run")})` : name;
  });
  const isSaved = wasSaved || !request;
  return (
    <>
      <header ref={head} className="comparison">
        {outdated && (outdated === "sides" || !wasSaved) && (
          <p className="caution">The {outdated} have changed since this result. Compare again to renew it.</p>
        )}
        <div className="row">
          <h2 className="page-title grow notes">
            {base} → {next}
          </h2>
          {report.findings.length > 0 && (
            <>
              <ExportButton what={{ kind: "findings", findings: report.findings }}>
                Export findings
              </ExportButton>
              <Button
                primary
                disabled={save.isPending || (!isSaved && outdated === "stored runs")}
                onClick={() => (isSaved ? show() : save.mutate({ request: { ...request, save: true } }))}
              >
                {isSaved ? "Show in the inbox" : "Save to the inbox"}
              </Button>
            </>
          )}
        </div>
        <p role="status">{report.summary}</p>
        <FailureNote failure={save.error} />
        <Listing title="Notes" lines={report.notes} open />
        <Listing title="Added" lines={report.added.map(({ subject }) => subject)} />
        <Listing title="Removed" lines={report.removed.map(({ subject }) => subject)} />
      </header>
      {selected !== undefined && <ComparisonTable full={full} selected={selected} onSelect={setSelected} />}
      {finding && <FindingCard finding={finding} chart={charts[position]} offersFlame={false} />}
      {metric && <MetricCard key={metric.id} comparison={id} metric={metric} />}
      {profiles && (
        <section className="card" aria-label="Profiles">
          <ProfileView
            sides={{ base: profiles[0], new: profiles[1] }}
            colouring={request?.by_share ? "share" : "cost"}
            keptAs={keptAs}
          />
        </section>
      )}
    </>
  );
}
