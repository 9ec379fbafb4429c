import type { ReactElement } from "react";
import { call } from "../api/client";
import { useRead } from "../api/hooks";
import type { TriagedFinding } from "../api/types";
import { CopyButton } from "../controls/CopyButton";
import { Facts } from "../controls/Facts";
import { FailureNote } from "../controls/FailureNote";
import { capitalised, tagged } from "../controls/words";
import { CommitLine } from "./CommitLine";
import { commitOf, described } from "./commits";
import { FindingCard } from "./FindingCard";
import { RemarkField } from "./RemarkField";

/** All that is known of one finding, and its own decision. Give it a key that changes with the finding. */
export function FindingDetail({ finding }: { finding: TriagedFinding }): ReactElement {
  const { id, at, triage_note, triage_link } = finding;
  const charted = useRead("finding", { id });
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
      <FailureNote failure={charted.error} />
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
        <Facts facts={facts} />
        <div>
          <dt>Note</dt>
          <RemarkField id={id} part="note" stored={triage_note ?? ""} />
        </div>
        <div>
          <dt>Link</dt>
          <RemarkField id={id} part="link" stored={triage_link ?? ""} />
        </div>
      </dl>
    </section>
  );
}
