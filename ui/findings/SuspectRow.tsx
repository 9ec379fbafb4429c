import type { ReactElement } from "react";
import type { EventCommit } from "../api/types";
import { WebLink } from "../controls/WebLink";
import { count, shortCommit } from "../controls/words";

export function SuspectRow({ suspect }: { suspect: EventCommit }): ReactElement {
  const { commit, url, subject, author, files, lines, reasons, is_measured } = suspect;
  const why = reasons.map(({ text }) => text).join("; ");
  const size = [files !== null && count(files, "file"), lines !== null && count(lines, "line")].filter(
    Boolean,
  );
  return (
    <div className="table-row suspect">
      <WebLink url={url}>
        <code>{shortCommit(commit)}</code>
      </WebLink>
      <span className="clip subject" title={subject ?? undefined}>
        {subject}
      </span>
      <span className={`clip reason ${reasons[0]?.kind === "function" ? "worse" : "muted"}`} title={why}>
        {why}
      </span>
      <span className="muted clip optional author">{author}</span>
      <span className="muted size">{[...size, ...(is_measured ? [] : ["not measured"])].join(", ")}</span>
    </div>
  );
}
