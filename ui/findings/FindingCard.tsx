import "./findings.css";
import type { ReactElement, ReactNode } from "react";
import { useAction } from "../api/hooks";
import { useKept } from "../api/kept";
import type { Chart, TriagedFinding } from "../api/types";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { capitalised } from "../controls/words";
import { ProfileView } from "../profiles/ProfileView";
import { EvidenceList } from "./EvidenceList";
import { FindingChart } from "./FindingChart";
import { tone } from "./tone";
import { STATES } from "./triage";

type Props = {
  finding: TriagedFinding;
  chart: Chart | undefined;
  canTriage?: boolean;
  actions?: ReactNode;
  /** False where the page has the flame graph already. */
  offersFlame?: boolean;
};

export function FindingCard({ finding, chart, canTriage, actions, offersFlame = true }: Props): ReactElement {
  const triage = useAction("triage");
  const [showsFlame, setShowsFlame] = useKept(`findings/${finding.id}/shows flame`, false);
  const sides = offersFlame &&
    chart &&
    chart.before.runs.length > 0 &&
    chart.after.runs.length > 0 && { base: chart.before.runs, new: chart.after.runs };
  const colour = tone(finding.change);
  return (
    <article className="card finding-card" aria-label={finding.title}>
      <div className="card-head">
        <h2 className="clip" title={finding.subject}>
          {finding.title}
        </h2>
        <span className="muted optional">{finding.metric.replace("_", " ")}</span>
        <strong className={colour}>
          {capitalised(finding.change)} {finding.delta_text}
        </strong>
        <span className="muted optional">{finding.levels_text}</span>
        {finding.recovered && <span className="badge">Recovered</span>}
        {finding.tags.data === "simulated" && <span className="badge">Simulated</span>}
        <span className="grow" />
        {canTriage && (
          <Choice
            label="Triage"
            value={finding.triage}
            options={STATES}
            onChange={(state) =>
              triage.mutate({ ids: [finding.id], triage: { state, note: null, link: null } })
            }
          />
        )}
        {actions}
      </div>
      <FailureNote failure={triage.error} />
      <div className="finding-body">
        <FindingChart chart={chart} colour={colour} summary={finding.summary} />
        <EvidenceList evidence={finding.evidence} colour={colour} />
      </div>
      {sides && (
        <div className="card-foot">
          <Button aria-pressed={showsFlame} onClick={() => setShowsFlame(!showsFlame)}>
            Flame graph
          </Button>
        </div>
      )}
      {sides && showsFlame && (
        <ProfileView
          key={finding.id}
          keptAs={`findings/${finding.id}`}
          sides={sides}
          sampleType={finding.tags.sample_type}
        />
      )}
    </article>
  );
}
