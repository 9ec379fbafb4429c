import type { ReactElement } from "react";
import { call } from "../api/client";
import { useAction, useRead } from "../api/hooks";
import type { TriagedFinding } from "../api/types";
import { CopyButton } from "../controls/CopyButton";
import { FailureNote } from "../controls/FailureNote";
import { WebLink } from "../controls/WebLink";
import { capitalised, tagged } from "../controls/words";
import { CommitLine } from "./CommitLine";
import { commitOf, described } from "./commits";
import { FindingCard } from "./FindingCard";

/** All that is known of one finding, and its own decision. Give it a key that changes with the finding. */
export function FindingDetail({ finding }: { finding: TriagedFinding }): ReactElement {
  const { id, at, triage, triage_note, triage_link } = finding;
  const charted = useRead("finding", { id });
  const annotate = useAction("triage");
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
    Id: <code>{id}</code>,
  };
  return (
    <section className="finding-detail" aria-label="Finding">
      <FailureNote failure={annotate.error ?? charted.error} />
      <p>{finding.summary}</p>
      <FindingCard
        finding={finding}
        chart={charted.data?.chart}
        canTriage
        actions={
          <CopyButton asIcon text={() => call("finding_markdown", { id })}>
            Copy the finding as Markdown
          </CopyButton>
        }
      />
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
    </section>
  );
}
