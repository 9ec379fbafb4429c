import type { ReactElement } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { ListedFinding, TriagedFinding } from "../api/types";
import { Button } from "../controls/Button";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { WebLink } from "../controls/WebLink";
import { capitalised, tagged } from "../controls/words";
import { go } from "../shell/route";
import { TrendView } from "../trends/TrendView";
import { CommitLine } from "./CommitLine";
import { commitOf, described } from "./commits";
import { FindingCard } from "./FindingCard";
import { RelatedFindings } from "./RelatedFindings";

type Props = { finding: TriagedFinding; others: ListedFinding[]; onSelect: (id: string) => void };

export function FindingDetail({ finding, others, onSelect }: Props): ReactElement {
  const { id, at, triage, triage_note, triage_link } = finding;
  const charted = useRead("finding", { id });
  const investigate = useAction("new_investigation", ({ name }) =>
    go({ place: "investigations", item: name }),
  );
  const annotate = useAction("triage");
  const trend = charted.data?.chart.trend;
  const remarks = [
    { name: "Note", key: "note", text: triage_note, hint: "Why you decided so. It is kept under triage/" },
    { name: "Link", key: "link", text: triage_link, hint: "To a ticket or a fix" },
  ];
  const facts = {
    Verdict: finding.verdict,
    Confidence: capitalised(finding.confidence),
    "Next step": finding.next_step,
    Compared: finding.compared,
    Since: at.commit && <CommitLine commit={commitOf(finding, at.commit)} />,
    Commits:
      at.range &&
      `after ${described(commitOf(finding, at.range.from))}, up to ${described(commitOf(finding, at.range.to))}`,
    Where: tagged(finding.tags),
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
          <h1 className="page-title">{finding.summary}</h1>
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
            {remarks.map(({ name, key, text, hint }) => (
              <div key={key}>
                <dt>{name}</dt>
                <dd className="row">
                  <input
                    key={text}
                    className="input"
                    aria-label={`Triage ${key}`}
                    placeholder={hint}
                    defaultValue={text ?? ""}
                    onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
                    onBlur={({ target: { value } }) =>
                      value !== (text ?? "") &&
                      annotate.mutate({
                        ids: [id],
                        triage: { state: triage, note: null, link: null, [key]: value },
                      })
                    }
                  />
                  {key === "link" && text && <WebLink url={text}>Open</WebLink>}
                </dd>
              </div>
            ))}
          </dl>
          {others.length > 0 && <RelatedFindings id={id} others={others} onSelect={onSelect} />}
          {trend && (
            <section className="card" aria-label="History">
              <div className="card-head">
                <h2>History</h2>
              </div>
              <TrendView of={trend} finding={id} />
            </section>
          )}
        </div>
      </div>
    </section>
  );
}
