import type { ReactElement } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { ListedFinding, TriagedFinding } from "../api/types";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { capitalised, shortCommit } from "../controls/words";
import { go } from "../shell/route";
import { FindingCard } from "./FindingCard";
import { FindingRow } from "./FindingRow";

type Props = { finding: TriagedFinding; others: ListedFinding[]; onSelect: (id: string) => void };

const MOST_OTHERS = 8;

export function FindingDetail({ finding, others, onSelect }: Props): ReactElement {
  const { id, at, triage, triage_note } = finding;
  const charted = useRead("finding", { id });
  const investigate = useAction("new_investigation", ({ name }) =>
    go({ place: "investigations", item: name }),
  );
  const annotate = useAction("triage");
  const tags = Object.entries(finding.tags).map(([key, value]) => `${key}=${value}`);
  const facts = {
    Verdict: finding.verdict,
    Confidence: capitalised(finding.confidence),
    "Next step": finding.next_step,
    Compared: finding.compared,
    Commits: at.range && `${shortCommit(at.range.from)}..${shortCommit(at.range.to)}`,
    Where: tags.join(", "),
  };
  return (
    <section className="pane" aria-label="Finding">
      <div className="toolbar">
        <span className="muted clip grow">
          findings / <span className="mono">{id}</span>
        </span>
        <CopyButton text={() => call("finding_markdown", { id })}>Copy as Markdown</CopyButton>
        <Button
          primary
          disabled={investigate.isPending}
          onClick={() => investigate.mutate({ title: null, findings: [id] })}
        >
          Investigate
        </Button>
      </div>
      <div className="scroll">
        <div className="page">
          <FailureNote failure={investigate.error ?? annotate.error ?? charted.error} />
          <h1 className="finding-summary">{finding.summary}</h1>
          <FindingCard finding={finding} chart={charted.data?.chart} canTriage />
          <dl className="facts">
            {Object.entries(facts).map(
              ([name, fact]) =>
                fact && (
                  <div key={name}>
                    <dt>{name}</dt>
                    <dd>{fact}</dd>
                  </div>
                ),
            )}
            <div>
              <dt>Note</dt>
              <dd>
                <input
                  key={triage_note}
                  className="input"
                  aria-label="Triage note"
                  placeholder="Why you decided so. It is kept in triage.toml"
                  defaultValue={triage_note ?? ""}
                  onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
                  onBlur={({ target: { value: note } }) =>
                    note !== (triage_note ?? "") && annotate.mutate({ id, triage: { state: triage, note } })
                  }
                />
              </dd>
            </div>
          </dl>
          {others.length > 0 && (
            <div className="card related">
              <div className="card-head">
                <h2>At the same commits</h2>
                {others.length > MOST_OTHERS && (
                  <span className="muted">
                    the worst {MOST_OTHERS} of {others.length}
                  </span>
                )}
              </div>
              {others.slice(0, MOST_OTHERS).map((other) => (
                <FindingRow
                  key={other.finding.id}
                  {...other}
                  isSelected={false}
                  onSelect={() => onSelect(other.finding.id)}
                />
              ))}
            </div>
          )}
        </div>
      </div>
    </section>
  );
}
